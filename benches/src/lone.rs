//! What a guard costs who is far from every target, point and neighbour.

use bevy::prelude::*;
use bevy_npc_senses::{
    diagnostics::NpcDiagnosticsPlugin, prelude::*, scenario::headless_app, sim::Budgets,
};
use bevy_rapier3d::prelude::Collider;

use crate::measure::*;

/// Guards along a side of the field, and the metres between them.
const ROWS: u16 = 45;
const SPACING: f32 = 10.0;
/// Rounds in which the two sides take turns, and the ticks in each.
const ROUNDS: usize = 8;
const TICKS: usize = 128;

pub fn run() -> Result {
    for (name, beat) in [("at posts", None), ("on patrol", Some(Vec3::new(5.0, 0.0, 4.0)))] {
        let mut app = field(beat);
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (times, crowd) in times.iter_mut().zip([Budgets::default().crowd, usize::MAX]) {
                app.world_mut().resource_mut::<Budgets>().crowd = crowd;
                times.extend((0..TICKS).map(|_| {
                    app.update();
                    latest(&app, &NpcDiagnosticsPlugin::TICK)
                }));
            }
        }
        let ([ours, theirs], count) = (times.map(|times| median(&times)), ROWS * ROWS);
        compare(&format!("{count} lone guards {name}"), ours, "with no crowd rule", theirs);
        println!("  {:.0} ns each", ours * 1e6 / f64::from(count));
        let world = app.world_mut();
        let moving =
            world.query::<&Pose>().iter(world).filter(|it| it.velocity() != Vec3::ZERO).count();
        require(
            (moving > usize::from(count) / 2) == beat.is_some(),
            "they do not keep their routines",
        )?;
    }
    Ok(())
}

/// Guards in rows, who walk to and fro by `beat`, and a player well away from them.
fn field(beat: Option<Vec3>) -> App {
    let mut app = headless_app(1);
    app.add_plugins(NpcDiagnosticsPlugin::default());
    let (world, half) = (app.world_mut(), f32::from(ROWS + 1) * SPACING / 2.0);
    world.spawn((Collider::cuboid(half, 0.5, half), Transform::from_xyz(half, -0.5, half)));
    world.spawn((Perceivable::default(), Transform::from_xyz(-50.0, 0.0, -50.0)));
    for (x, z) in (1..=ROWS).flat_map(|x| (1..=ROWS).map(move |z| (x, z))) {
        let place = Vec3::new(x.into(), 0.0, z.into()) * SPACING;
        let mut guard = world.spawn((Guard::default(), Transform::from_translation(place)));
        if let Some(beat) = beat {
            guard.insert(Patrol::through([place, place + beat]));
        }
    }
    while !app.world().resource::<Navigation>().is_settled() {
        app.update();
    }
    app
}
