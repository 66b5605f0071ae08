//! The game's collision groups decide what characters take notice of. Here a barrier that only
//! stops the player neither hides anyone from the guard nor stands in its way.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::headless_app, walls::WallSettings};
use bevy_rapier3d::prelude::*;

const SCENERY: Group = Group::GROUP_1;
const PLAYER_ONLY: Group = Group::GROUP_2;
const CHARACTERS: Group = Group::GROUP_3;

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    // As in any Rapier query: a collider counts if it would collide with a body in these groups.
    app.world_mut().resource_mut::<WallSettings>().groups =
        Some(CollisionGroups::new(CHARACTERS, SCENERY));
    app.add_systems(Startup, set_up);
    app
}

fn set_up(mut commands: Commands) {
    let only = |group| CollisionGroups::new(group, Group::ALL);
    commands.spawn((
        Collider::cuboid(10.0, 0.5, 10.0),
        only(SCENERY),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    commands.spawn((
        Collider::cuboid(10.0, 1.5, 0.2),
        only(PLAYER_ONLY),
        Transform::from_xyz(0.0, 1.5, 0.0),
    ));
    commands.spawn((Guard::default(), Transform::from_xyz(0.0, 0.0, 4.0)));
    commands.emit_interest("teapot_crash", Vec3::new(0.0, 0.0, -6.0));
}

fn main() {
    let mut app = game();
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("{:?} at {:.1}", entered.state, guard.position());
    });
    (0..25 * 64).for_each(|_| app.update());
}
