//! Steal a purse in a market town that keeps its hours.

use bevy::app::AppExit;
use npc_senses_demos::{kit, town::TownDemo};

fn main() -> AppExit {
    kit::run::<TownDemo>()
}
