//! Raid a depot held by gunmen who fight from cover.

use bevy::app::AppExit;
use npc_senses_demos::{cover::CoverDemo, kit};

fn main() -> AppExit {
    kit::run::<CoverDemo>()
}
