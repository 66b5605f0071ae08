//! One guard has an `Inspect` of its own: it kneels for as long as the game says. Its colleague,
//! who hears another noise, stays stock.

use bevy::prelude::*;
use bevy_npc_senses::{
    guard::{GuardSet, OwnActivity},
    prelude::*,
    scenario::headless_app,
};
use bevy_rapier3d::prelude::Collider;

/// Seconds that it kneels for.
#[derive(Component)]
pub struct Kneels(pub f32);

fn kneel(mut guards: Query<(&Kneels, &Machine<GuardState>, &mut Gaze, &mut OwnActivity)>) {
    for (kneels, machine, mut gaze, mut activity) in &mut guards {
        let is_kneeling = machine.state() == GuardState::Inspect;
        gaze.offset.y = if is_kneeling { -0.7 } else { 0.0 };
        if is_kneeling && machine.elapsed() >= kneels.0 {
            activity.finish();
        }
    }
}

fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(20.0, 0.5, 20.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    let guard = |name, x| (Guard::default(), Name::new(name), Transform::from_xyz(x, 0.0, 0.0));
    commands.spawn((guard("tracker", -15.0), OwnActivity::of(GuardState::Inspect), Kneels(15.0)));
    commands.spawn(guard("stock", 15.0));
    for x in [-15.0, 15.0] {
        commands.emit_interest("flush", Vec3::new(x, 0.0, -5.0));
    }
}

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    app.add_systems(Startup, set_up).add_systems(FixedUpdate, kneel.in_set(GuardSet::Act));
    app
}

fn main() {
    let mut app = game();
    app.add_observer(|it: On<Entered<GuardState>>, names: Query<&Name>, sim: Res<Simulation>| {
        if let Ok(name) = names.get(it.entity) {
            println!("{:4.1} s  {name}: {:?} ({})", sim.now(), it.state, it.reason_key);
        }
    });
    (0..20 * 64).for_each(|_| app.update());
}
