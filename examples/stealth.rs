//! Steal a golden goose from a manor whose guards see, hear and smell.

use bevy::app::AppExit;
use npc_senses_demos::{kit, stealth::Stealth};

fn main() -> AppExit {
    kit::run::<Stealth>()
}
