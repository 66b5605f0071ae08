//! A town that keeps schedules, through a change of shift and a skipped night.

use bevy::{ecs::schedule::MultiThreadedExecutor, prelude::*};
use bevy_npc_senses::{
    diagnostics::NpcDiagnosticsPlugin, prelude::*, props::PropUser, schedule::CatchingUp,
    sim::LowDetail,
};

use crate::{measure::*, town::Town};

const DEFS: &str = r#"(
    interests: {"table": (inherit: "eating_spot", slots: [(0, 0, 0.6), (0, 0, -0.6), (0.8, 0, 0), (-0.8, 0, 0)])},
    schedules: {
        "worker": (day: [("06:00", "work"), ("12:00", "eat"), ("22:00", "sleep")]),
        "morning": (day: [("06:00", "post"), ("12:00", "eat"), ("22:00", "sleep")]),
        "afternoon": (day: [("06:00", "work"), ("12:00", "post"), ("22:00", "sleep")]),
    },
)"#;
/// With the margin, this holds about 200 people.
const RADIUS: f32 = 29.0;
/// Metres a second.
const SPEED: f32 = 1.5;

pub fn run() -> Result {
    let mut app = populate(20_000)?;
    play(&mut app, 1920);
    report("20000 at work", &play(&mut app, 640), &mut app);
    app.world_mut().resource_mut::<DayClock>().set(TimeOfDay::at(12, 0));
    report("20000 through the change of shift", &play(&mut app, 3840), &mut app);
    play(&mut app, 1280);
    require(share_at(&mut app, "eat") > 0.85, "they have not gone to eat")?;

    let mut app = populate(2000)?;
    app.world_mut().resource_mut::<DayClock>().set(TimeOfDay::at(23, 0));
    play(&mut app, 2560);
    app.world_mut().resource_mut::<DayClock>().skip_to(TimeOfDay::at(7, 0));
    let mut ticks = play(&mut app, 8);
    while app.world_mut().query::<&CatchingUp>().iter(app.world()).next().is_some()
        && ticks.len() < 1280
    {
        ticks.extend(play(&mut app, 1));
    }
    report(&format!("2000 skip eight hours, over {} ticks", ticks.len()), &ticks, &mut app);
    play(&mut app, 128);
    require(share_at(&mut app, "work") > 0.85, "they are not at work")
}

/// One in ten is a guard, and two guards share each post.
fn populate(count: usize) -> Result<App> {
    let mut app = empty_town(count)?;
    app.edit_schedule(FixedUpdate, |it| _ = it.set_executor(MultiThreadedExecutor::new()));
    app.world_mut().resource_mut::<Defs>().load("town life", DEFS)?;
    app.insert_resource(DayClock::new(TimeOfDay::at(8, 0), 1.0));
    settle(&mut app, |town, commands| {
        let mut post = Post::default();
        for index in 0..count {
            let home = if index % 20 == 1 { town.near(post.position, 1) } else { town.anywhere() };
            let mut place = || Transform::from_translation(town.near(home, 1));
            commands.spawn((Prop::from_def("work_spot"), place()));
            commands.spawn((Prop::from_def("sleeping_spot"), place()));
            if index % 3 == 0 {
                commands.spawn((Prop::from_def("table"), place()));
            }
            let mut person = commands.spawn((Transform::from_translation(home), Talker::default()));
            match index % 20 {
                0 => {
                    post = Post { position: home, facing: Vec3::X };
                    person.insert((
                        Guard::default(),
                        post,
                        DailySchedule::named("morning").in_place(),
                    ))
                }
                1 => person.insert((
                    Guard::default(),
                    post,
                    DailySchedule::named("afternoon").in_place(),
                )),
                _ => {
                    person.insert((Civilian::default(), DailySchedule::named("worker").in_place()))
                }
            };
        }
    });
    let start = Vec3::new(0.2, 0.0, 0.5) * app.world().resource::<Town>().side();
    let player =
        (Perceivable::default(), Faction::named("passer_by"), DetailAnchor::within(RADIUS));
    app.world_mut().spawn((player, Transform::from_translation(start)));
    Ok(app)
}

/// The milliseconds of each tick, and then of each of its stages.
fn play(app: &mut App, ticks: usize) -> Vec<Vec<f64>> {
    let mut players = app.world_mut().query_filtered::<&mut Transform, With<DetailAnchor>>();
    let times = (0..ticks).map(|_| {
        players.iter_mut(app.world_mut()).for_each(|mut it| it.translation.x += SPEED * TICK);
        app.update();
        let stages = NpcStage::ALL.iter().map(|stage| stage_time(app, *stage));
        [latest(app, &NpcDiagnosticsPlugin::TICK)].into_iter().chain(stages).collect()
    });
    times.collect()
}

fn report(what: &str, times: &[Vec<f64>], app: &mut App) {
    let column = |index: usize| Vec::from_iter(times.iter().map(|it| it[index]));
    let (middle, high, worst) =
        (median(&column(0)), quantile(&column(0), 0.99), quantile(&column(0), 1.0));
    println!(
        "{what}: median {middle:.2} ms, 99th percentile {high:.2}, worst {worst:.2} ({:.1} times the median)",
        worst / middle
    );
    let near = app
        .world_mut()
        .query_filtered::<(), (With<Brain>, Without<LowDetail>)>()
        .iter(app.world())
        .count();
    let stages = NpcStage::ALL.iter().zip(1..).map(|(stage, index)| {
        format!(" {stage:?} {:.2}/{:.2}", median(&column(index)), quantile(&column(index), 1.0))
    });
    println!("  {near} in full detail at the end; median/worst ms:{}", stages.collect::<String>());
}

fn share_at(app: &mut App, need: &str) -> f32 {
    let mut users = app.world_mut().query::<&PropUser>();
    let users = users.iter(app.world());
    let all = users.len();
    users.filter(|it| it.in_use().is_some_and(|seat| seat.need == need)).count() as f32 / all as f32
}
