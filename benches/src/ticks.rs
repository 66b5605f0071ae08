//! The whole AI tick for crowds of each kind and size, under the default budgets.

use bevy::{
    ecs::{change_detection::ComponentTicks, schedule::MultiThreadedExecutor},
    prelude::*,
};
use bevy_npc_senses::{
    diagnostics::NpcDiagnosticsPlugin, prelude::*, senses::SightLoad, sim::AddToStep,
};
use bevy_npc_senses_nav::Scratch;
use bevy_rapier3d::plugin::PhysicsSet;

use crate::{
    HEAP,
    measure::*,
    places::open,
    town::{Kind, Town},
    trouble::{is_engaged, make_trouble},
};

/// Ticks for everyone to get a first path, and then with nobody engaged.
const WAKING: usize = 1280;
const CALM: usize = 320;
/// Ticks for the engaged share to level off, and then with it level. A small crowd runs up to ten
/// times as long, since one intruder engages far more than a tenth of it.
const STIRRING: usize = 640;
const STEADY: usize = 1216;
/// Ticks from the explosion on. For a large crowd they are a twentieth of those timed.
const AFTERMATH: usize = 64;
/// Milliseconds that a game gives its AI.
pub const ALLOWANCE: f64 = 2.0;

/// One crowd's ticks, in milliseconds.
pub struct Run {
    pub kind: Kind,
    pub count: usize,
    pub median: f64,
    pub high: f64,
}

/// Heap allocations by the AI's stages in the last tick.
#[derive(Resource, Default)]
struct Allocations(usize);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Counting {
    Start,
    Stop,
}

#[derive(Resource)]
struct Trouble;

pub fn run(
    kinds: &[Kind],
    counts: &[usize],
    default_executor: bool,
    rounds: usize,
) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for &kind in kinds {
        let own = counts
            .iter()
            .map(|&count| time_rounds(kind, count, default_executor, rounds))
            .collect::<Result<Vec<_>>>()?;
        if let Some([a, b]) =
            own.array_windows().find(|[a, b]| (a.median..b.median).contains(&ALLOWANCE))
        {
            let fit = (a.count as f64)
                .lerp(b.count as f64, (ALLOWANCE - a.median) / (b.median - a.median));
            println!("About {fit:.0} {kind:?} fit in {ALLOWANCE} ms");
        }
        runs.extend(own);
    }
    Ok(runs)
}

/// Rounds do the same work tick for tick, so the least time of each is the least that the machine added.
fn time_rounds(kind: Kind, count: usize, default_executor: bool, rounds: usize) -> Result<Run> {
    let mut least = time_crowd(kind, count, default_executor)?;
    for _ in 1..rounds {
        let again = time_crowd(kind, count, default_executor)?;
        least.iter_mut().zip(again).for_each(|(least, time)| *least = time.min(*least));
    }
    if rounds > 1 {
        println!("{count} {kind:?}, each tick's least of {rounds} rounds: {}", spread(&least));
    }
    Ok(Run { kind, count, median: median(&least), high: quantile(&least, 0.99) })
}

fn spread(times: &[f64]) -> String {
    let (median, high, worst) = (median(times), quantile(times, 0.99), quantile(times, 1.0));
    let ratio = high / median;
    format!("median {median:.3} ms, 99th percentile {high:.3} ({ratio:.1} times), worst {worst:.3}")
}

/// Gives the milliseconds of each timed tick.
fn time_crowd(kind: Kind, count: usize, default_executor: bool) -> Result<Vec<f64>> {
    let mut app = empty_town(count)?;
    count_allocations(&mut app);
    app.add_systems(FixedPreUpdate, make_trouble.run_if(resource_exists::<Trouble>));
    if default_executor {
        app.edit_schedule(FixedUpdate, |schedule| {
            _ = schedule.set_executor(MultiThreadedExecutor::new())
        });
    }
    let cold = heap_bytes();
    fill_search_cache(&mut app, count);
    let empty = heap_bytes();
    settle(&mut app, |town, commands| town.populate(commands, kind, count));
    Ticks::run(&mut app, WAKING);
    let calm = Ticks::run(&mut app, CALM);
    app.insert_resource(Trouble);
    Ticks::run(&mut app, STIRRING);
    app.insert_resource(SightLoad::default());
    let steady = Ticks::run(&mut app, STEADY * (1000 / count.max(1)).clamp(1, 10));
    let bytes = (heap_bytes() - empty - calm.bytes() - steady.bytes()) / count as f64;

    let middle = Vec3::new(0.47, 0.0, 0.48) * app.world().resource::<Town>().side();
    app.world_mut().commands().emit_interest("explosion", middle);
    app.world_mut().flush();
    let aftermath = Ticks::run(&mut app, AFTERMATH);

    let times = [&steady.times[..], &aftermath.times[..]].concat();
    println!("{count} {kind:?}: {}", spread(&times));
    println!("  worst tick before the explosion: {}", steady.worst());
    println!("  and from it on: {}", aftermath.worst());
    let sight = app.world().resource::<SightLoad>();
    println!(
        "  {bytes:.0} bytes each, and {:.0} of the level's cache; worst sight delay {:.3} s near, {:.3} s anywhere",
        (empty - cold) / count as f64,
        sight.worst_urgent_delay + TICK,
        sight.worst_delay + TICK
    );
    let (row, agent) = (bytes_in_tables(app.world_mut(), count), size_of::<NavAgent>());
    println!("  {row} of those bytes are components, and {agent} are `NavAgent`");
    let heard = aftermath.heard.iter().sum::<usize>();
    let last = aftermath.heard.iter().rposition(|count| *count > 0).map_or(0, |index| index + 1);
    println!("  {heard} heard the explosion, within {last} ticks; digest {:08x}", digest(&mut app));
    for (name, ticks) in [("calm", calm), ("steady", steady), ("explosion", aftermath)] {
        println!("  {name:<9} {}", ticks.summary());
    }
    Ok(times)
}

/// What was measured in each of a stretch of ticks.
#[derive(Default)]
struct Ticks {
    times: Vec<f64>,
    stages: Vec<Vec<f64>>,
    allocations: Vec<f64>,
    engaged: Vec<f64>,
    moving: Vec<f64>,
    /// Of those who have somewhere to go, the percentage who had a path to walk, when last sampled.
    under_way: f64,
    heard: Vec<usize>,
}

impl Ticks {
    fn run(app: &mut App, count: usize) -> Self {
        let mut ticks = Self { stages: vec![Vec::new(); NpcStage::ALL.len()], ..default() };
        let mut notices = app.world().resource::<Messages<Noticed>>().get_cursor_current();
        for tick in 0..count {
            app.update();
            ticks.times.push(latest(app, &NpcDiagnosticsPlugin::TICK));
            for (times, &stage) in ticks.stages.iter_mut().zip(NpcStage::ALL) {
                times.push(stage_time(app, stage));
            }
            let world = app.world_mut();
            ticks.allocations.push(world.resource::<Allocations>().0 as f64);
            ticks
                .heard
                .push(notices.read(world.resource()).filter(|it| it.def == "explosion").count());
            if tick % 16 == 15 {
                let all: Vec<_> =
                    world.query_filtered::<EntityRef, With<Perceiver>>().iter(world).collect();
                let percent = |test: fn(EntityRef) -> bool| {
                    100.0 * all.iter().filter(|it| test(**it)).count() as f64 / all.len() as f64
                };
                ticks.engaged.push(percent(is_engaged));
                ticks.moving.push(percent(|it| {
                    it.get::<Pose>().is_some_and(|it| it.velocity().length() > 0.1)
                }));
                let bound = all.iter().filter_map(|it| it.get::<NavAgent>());
                let bound = bound.filter(|it| it.goal().is_some() && !it.status().is_over());
                let walking = bound.clone().filter(|it| it.path().next().is_some());
                ticks.under_way = 100.0 * walking.count() as f64 / bound.count().max(1) as f64;
            }
        }
        ticks
    }

    /// The heap that the samples themselves take.
    fn bytes(&self) -> f64 {
        let series = [&self.times, &self.allocations, &self.engaged, &self.moving];
        let samples: usize = series.into_iter().chain(&self.stages).map(Vec::capacity).sum();
        (samples * size_of::<f64>() + self.heard.capacity() * size_of::<usize>()) as f64
    }

    fn worst(&self) -> String {
        let worst = quantile(&self.times, 1.0);
        let tick = self.times.iter().position(|time| *time == worst).unwrap_or_default();
        let stages = NpcStage::ALL.iter().zip(&self.stages);
        let stages = stages.map(|(stage, times)| format!(" {stage:?} {:.2}", times[tick]));
        format!("{worst:.2} ms, at {tick}:{}", stages.collect::<String>())
    }

    fn summary(&self) -> String {
        let stages = NpcStage::ALL.iter().zip(&self.stages).map(|(stage, times)| {
            format!(" {stage:?} {:.2}/{:.2}", median(times), quantile(times, 0.99))
        });
        format!(
            "{:.0}% engaged, {:.0}% moving, {:.0}% under way at the end, {} allocations; median/99th ms {:.2}/{:.2}:{}",
            mean(&self.engaged),
            mean(&self.moving),
            self.under_way,
            median(&self.allocations),
            median(&self.times),
            quantile(&self.times, 0.99),
            stages.collect::<String>()
        )
    }
}

/// Path search keeps what each corner of the level sees, whether for one character or for thousands.
fn fill_search_cache(app: &mut App, count: usize) {
    const PATHS_EACH: usize = 20;
    let (mut town, mut scratch) = (app.world().resource::<Town>().clone(), Scratch::default());
    let Some(mesh) = app.world().resource::<Navigation>().mesh() else { return };
    for _ in 0..PATHS_EACH * count {
        let from = town.anywhere();
        if let [Some(from), Some(to)] =
            [from, town.near(from, 2)].map(|end| mesh.locate(end, 1.0, 1.0))
        {
            mesh.find_path(&mut scratch, from, to, &open);
        }
    }
}

/// What the characters' components take in Bevy's tables, for each.
fn bytes_in_tables(world: &mut World, count: usize) -> usize {
    let mut characters = world.query_filtered::<EntityRef, With<Perceiver>>();
    let size = |id| world.components().get_info(id).map_or(0, |info| info.layout().size());
    let row = |it: EntityRef| -> usize {
        it.archetype().iter_components().map(|id| size(id) + size_of::<ComponentTicks>()).sum()
    };
    characters.iter(world).map(row).sum::<usize>() / count
}

/// Of where everyone ends up. It must be the same whatever the number of threads.
fn digest(app: &mut App) -> u32 {
    let world = app.world_mut();
    let mut poses = world.query::<&Pose>();
    poses
        .iter(world)
        .flat_map(|pose| pose.position().to_array())
        .map(f32::to_bits)
        .fold(0, u32::wrapping_add)
}

fn count_allocations(app: &mut App) {
    let so_far = || HEAP.stats().allocations + HEAP.stats().reallocations;
    let start = move |mut count: ResMut<Allocations>| count.0 = so_far();
    let stop = move |mut count: ResMut<Allocations>| count.0 = so_far() - count.0;
    let first = Counting::Start.after(PhysicsSet::Writeback).before(NpcStage::Prepare);
    // As steps, or the wait for another thread to run them would be timed as part of the tick.
    app.init_resource::<Allocations>()
        .configure_sets(FixedUpdate, (first, Counting::Stop.after(NpcStage::Move)))
        .add_to_step(Counting::Start, start)
        .add_to_step(Counting::Stop, stop);
}
