//! A town of patrolling guards, of whom a few are near a moving player.

use bevy::{ecs::schedule::MultiThreadedExecutor, prelude::*};
use bevy_npc_senses::{diagnostics::NpcDiagnosticsPlugin, prelude::*, sim::LowDetail};

use crate::{
    measure::*,
    town::{Kind, Town},
};

const GUARDS: usize = 20_000;
/// With the margin, this holds about 200 guards.
const RADIUS: f32 = 29.0;
/// Ticks for everyone to get a first path, and then ticks that are timed.
const WAKING: usize = 1280;
const TIMED: usize = 640;
/// Metres a second.
const SPEED: f32 = 4.0;

pub fn run() -> Result {
    let mut app = empty_town(GUARDS)?;
    app.edit_schedule(FixedUpdate, |it| _ = it.set_executor(MultiThreadedExecutor::new()));
    settle(&mut app, |town, commands| town.populate(commands, Kind::Guards, GUARDS));
    let middle = Vec3::new(0.4, 0.0, 0.5) * app.world().resource::<Town>().side();
    // Of the guards' own side, so that they keep to their patrols.
    let body =
        (Perceivable::default(), Faction::named("guards"), Transform::from_translation(middle));
    let player = app.world_mut().spawn((DetailAnchor::within(RADIUS), body)).id();
    let play = |app: &mut App, ticks: usize| {
        let times = (0..ticks).map(|_| {
            let walk = |mut it: Mut<Transform>| it.translation.x += SPEED * TICK;
            app.world_mut().get_mut(player).into_iter().for_each(walk);
            app.update();
            let stages = NpcStage::ALL.iter().map(|stage| stage_time(app, *stage));
            [latest(app, &NpcDiagnosticsPlugin::TICK)].into_iter().chain(stages).collect()
        });
        times.collect::<Vec<Vec<f64>>>()
    };
    let column =
        |times: &[Vec<f64>], index: usize| Vec::from_iter(times.iter().map(|it| it[index]));
    play(&mut app, WAKING);
    let low = play(&mut app, TIMED);
    let world = app.world_mut();
    let near = world.query_filtered::<(), (With<Guard>, Without<LowDetail>)>().iter(world).count();
    let moving =
        world.query::<&Pose>().iter(world).filter(|it| it.velocity() != Vec3::ZERO).count();
    world.entity_mut(player).remove::<DetailAnchor>();
    play(&mut app, 128);
    let full = column(&play(&mut app, 128), 0);

    let ticks = column(&low, 0);
    compare(
        &format!("{GUARDS} guards with level of detail"),
        median(&ticks),
        "without",
        median(&full),
    );
    let stages = NpcStage::ALL.iter().zip(1..);
    let stages =
        stages.map(|(stage, index)| format!(" {stage:?} {:.2}", median(&column(&low, index))));
    println!(
        "  {near} in full detail, {moving} moving; 99th percentile {:.2} ms;{}",
        quantile(&ticks, 0.99),
        stages.collect::<String>()
    );
    require(moving > GUARDS * 9 / 10, "they do not keep their patrols")
}
