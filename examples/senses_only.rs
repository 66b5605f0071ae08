//! Senses with no behaviour: a lookout stands still while a thief creeps out from behind a crate.
//! The game reads messages and memory, and can ask why.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::headless_app};
use bevy_rapier3d::prelude::Collider;

#[derive(Component)]
struct Thief;

fn main() {
    let mut app = headless_app(1);
    app.add_systems(Startup, set_up)
        .add_systems(FixedPreUpdate, creep)
        .add_systems(FixedPostUpdate, (report_messages, report_memory).chain());
    while app.world().resource::<Simulation>().now() < 8.0 {
        app.update();
    }
}

fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(15.0, 0.5, 15.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    let crate_shape = Collider::cuboid(1.0, 1.0, 0.5);
    commands.spawn((Name::new("crate"), crate_shape, Transform::from_xyz(0.0, 1.0, -6.0)));
    // Characters face along negative Z. The two default factions are enemies.
    commands.spawn((Name::new("lookout"), Perceiver::from_def("guard")));
    let hidden = Transform::from_xyz(0.0, 0.0, -8.0);
    commands.spawn((Name::new("thief"), Thief, Perceivable::default(), hidden));
}

fn creep(thief: Single<&mut Transform, With<Thief>>, sim: Res<Simulation>, mut commands: Commands) {
    let position = &mut thief.into_inner().translation;
    position.x += 0.7 * sim.dt();
    if sim.tick() == 32 {
        commands.emit_interest("teapot_crash", *position);
    }
}

fn report_messages(
    mut noticed: MessageReader<Noticed>,
    mut changed: MessageReader<AlertnessChanged>,
    mut spotted: MessageReader<Spotted>,
    sim: Res<Simulation>,
) {
    for Noticed { def, sense, position, .. } in noticed.read() {
        println!("{:4.1} s  Noticed \"{def}\" at {position:.1} by {sense:?}.", sim.now());
    }
    for AlertnessChanged { from, to, .. } in changed.read() {
        println!("{:4.1} s  From {from:?} to {to:?}.", sim.now());
    }
    for Spotted { position, .. } in spotted.read() {
        println!("{:4.1} s  Spotted at {position:.1}!", sim.now());
    }
}

fn report_memory(
    lookout: Single<(Entity, &Memory)>,
    thief: Single<Entity, With<Thief>>,
    (why, sim): (Why, Res<Simulation>),
) {
    let (lookout, memory) = *lookout;
    if sim.tick().is_multiple_of(64) {
        let percent = memory.of(*thief).map_or(0.0, |known| known.awareness * 100.0);
        println!("{:4.1} s  Awareness {percent:3.0}%. {}", sim.now(), why.explain(lookout, *thief));
    }
}
