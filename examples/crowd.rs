//! Thousands of characters, with the time of each stage on screen. Run it with `--release`.

fn main() -> bevy::app::AppExit {
    npc_senses_demos::crowd::run()
}
