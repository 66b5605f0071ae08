//! Levels come and go with Bevy states. The navmesh follows the colliders, so there is nothing to
//! load or reset.

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_npc_senses::{prelude::*, scenario::headless_app};
use bevy_rapier3d::prelude::Collider;

/// Where the player is.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    /// No level at all.
    #[default]
    Menu,
    /// A level with a way round the east end of its wall.
    Cellar,
    /// A level in the same place, with a way round the west end.
    Attic,
}

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    app.add_plugins(StatesPlugin).init_state::<Screen>();
    for (screen, wall_x) in [(Screen::Cellar, -4.0), (Screen::Attic, 4.0)] {
        app.add_systems(OnEnter(screen), move |commands: Commands| build(screen, wall_x, commands));
    }
    app
}

fn build(screen: Screen, wall_x: f32, mut commands: Commands) {
    commands.spawn((
        DespawnOnExit(screen),
        Transform::default(),
        children![
            (Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)),
            (Collider::cuboid(6.0, 1.5, 0.2), Transform::from_xyz(wall_x, 1.5, 0.0)),
            (Guard::default(), Transform::from_xyz(0.0, 0.0, 0.8)),
        ],
    ));
    // A point is an entity too. One that lasts must leave with its level.
    let noise = commands.emit_interest("firecracker", Vec3::new(0.0, 0.0, -5.0));
    commands.entity(noise).insert(DespawnOnExit(screen));
}

fn main() {
    let mut app = game();
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("  {:?} at {:.1}", entered.state, guard.position());
    });
    for screen in [Screen::Menu, Screen::Cellar, Screen::Attic, Screen::Menu] {
        println!("{screen:?}");
        app.insert_resource(NextState::Pending(screen));
        (0..8 * 64).for_each(|_| app.update());
    }
}
