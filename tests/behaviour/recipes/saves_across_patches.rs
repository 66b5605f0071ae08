use std::path::Path;

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, sim::SimId};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
#[require(SimId)]
pub struct Chest {
    pub gold: u32,
    /// New in this patch. The attribute lets saves without the field load.
    #[serde(default)]
    pub is_trapped: bool,
}

pub fn plugin(app: &mut App) {
    // Saves hold the name "chest", so never change it.
    app.save_component::<Chest>("chest").add_systems(Startup, spawn_level);
}

fn spawn_level(mut commands: Commands) {
    // This chest used to hold 10 gold, and had no trap.
    let chest = Chest { gold: 25, is_trapped: true };
    commands.spawn((Name::new("chest"), chest, Transform::from_xyz(0.0, 0.0, 8.0)));
    commands.spawn((Name::new("ann"), Guard::default(), Transform::from_xyz(-8.0, 0.0, 0.0)));
    // Bob is new in this patch.
    commands.spawn((Name::new("bob"), Guard::default(), Transform::from_xyz(8.0, 0.0, 0.0)));
}

pub fn save(world: &mut World, file: &Path) -> Result {
    Ok(Snapshot::take(world)?.write(file)?)
}

/// Call this once the level has been spawned.
pub fn load(world: &mut World, file: &Path) -> Result {
    Ok(Snapshot::read(file)?.restore(world)?)
}
