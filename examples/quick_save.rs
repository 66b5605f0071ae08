//! Quick-saves and loads a level with a door, a carried prop and a component of the game's own.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::*, scenario::headless_app, sim::SimId};
use bevy_rapier3d::prelude::Collider;
use serde::{Deserialize, Serialize};

/// Saved on any entity that has a `SimId`.
#[derive(Component, Serialize, Deserialize)]
#[require(SimId, Transform)]
struct Loot {
    worth: u32,
}

/// Stands for a mesh and a material, which no save holds.
#[derive(Component)]
pub struct Model;

fn spawn_level(world: &mut World) -> [Entity; 3] {
    let size = Vec3::new(1.2, 2.0, 0.1);
    world.spawn((Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    // Names match entities to a save, whatever order they are spawned in.
    let door = (Door::new(size, DoorState::Locked), Transform::from_xyz(0.0, 1.0, -3.0));
    let goblet = (Loot { worth: 50 }, Collider::ball(0.1), Transform::from_xyz(2.0, 1.0, 0.0));
    [
        world.spawn((Name::new("thief"), Perceivable::default())).id(),
        world.spawn((Name::new("vault"), door, Collider::cuboid(0.6, 1.0, 0.05))).id(),
        world.spawn((Name::new("goblet"), goblet)).id(),
    ]
}

fn describe(when: &str, world: &mut World) -> Result {
    let door = world.query::<&Door>().single(world)?.state();
    let mut loot = world.query_filtered::<(&Loot, Has<ChildOf>), With<Collider>>();
    let loot: Vec<_> = loot.iter(world).map(|(loot, carried)| (loot.worth, carried)).collect();
    println!(
        "{when}: the vault is {door:?}, and the loot's worth and whether it is carried are {loot:?}"
    );
    Ok(())
}

/// Plays a little, saves, plays on and loads.
pub fn play(file: &std::path::Path) -> Result<App> {
    let mut app = headless_app(1);
    // Loot is despawned when it is sold. A load gives it its collider again, and this its model.
    app.save_component::<Loot>("loot")
        .add_observer(|loot: On<Add, Loot>, mut commands: Commands| {
            commands.entity(loot.entity).insert(Model);
        })
        .add_observer(|loaded: On<Loaded>| println!("The load {}", *loaded));
    let [thief, vault, goblet] = spawn_level(app.world_mut());
    app.update();

    let world = app.world_mut();
    world.get_mut::<Door>(vault).ok_or("no door")?.set_state(DoorState::Open);
    world.entity_mut(goblet).insert((ChildOf(thief), Transform::from_xyz(0.3, 1.0, -0.3)));
    Snapshot::take(world)?.write(file)?;
    describe("Saved", world)?;

    world.get_mut::<Door>(vault).ok_or("no door")?.set_state(DoorState::Closed);
    world.despawn(goblet);
    describe("Later", world)?;

    Snapshot::read(file)?.restore(world)?;
    describe("Loaded", world)?;
    Ok(app)
}

fn main() -> Result {
    play("quick.save.ron".as_ref()).map(drop)
}
