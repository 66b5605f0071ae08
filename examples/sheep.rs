//! Find the wolves that hide among the sheep, with a rifle and a dog.

use npc_senses_demos::{kit, sheep::SheepDemo};

fn main() -> bevy::app::AppExit {
    kit::run::<SheepDemo>()
}
