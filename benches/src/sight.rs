//! Sight, beside the loop that a Bevy user would write, and beside its rays alone.

use avian3d::prelude::{SpatialQuery, SpatialQueryFilter};
use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, ParallelSlice},
};
use bevy_npc_senses::{
    prelude::*,
    senses::{Eye, PerceiverDef},
    sim::Budgets,
    walls::PhysicsEngine,
};
use bevy_rapier3d::prelude::{QueryFilter, ReadRapierContext};

use crate::measure::*;

const PERCEIVERS: usize = 2000;
const TARGETS: usize = 200;
const TICKS: usize = 320;
/// Metres a second at which everyone walks, so that no tick repeats the last.
const SPEED: f32 = 1.5;

/// A perceiver and a target.
type Pair = (Entity, Entity);

/// Milliseconds for each peer, the rays needed, and the pairs seen.
type Outcome = (f64, f64, usize, Vec<Pair>);

pub fn run() -> Result {
    PhysicsEngine::ALL.iter().try_for_each(|engine| run_on(*engine))
}

fn run_on(engine: PhysicsEngine) -> Result {
    let mut app = empty_town_on(engine, PERCEIVERS)?;
    app.world_mut().resource_mut::<Budgets>().sight_rays = usize::MAX;
    // The peers have no sense of touch.
    app.world_mut()
        .resource_mut::<Defs>()
        .load("untouched", r#"(perceivers: { "eyes": (touch_distance: 0.0, glimpse: None) })"#)?;
    settle(&mut app, |town, commands| {
        for index in 0..PERCEIVERS + TARGETS {
            let (pose, mut agent) = (town.any_pose(), NavAgent::default());
            agent.go_to(town.near(pose.translation, 2), SPEED);
            match index < PERCEIVERS {
                true => commands.spawn((Perceiver::from_def("eyes"), agent, pose)),
                false => commands.spawn((Perceivable::default(), agent, pose)),
            };
        }
    });
    (0..TICKS / 2).for_each(|_| app.update());
    let (mut ours, mut loops, mut lists, mut needed, mut seen) = (vec![], vec![], vec![], 0, 0);
    for _ in 0..TICKS {
        app.update();
        // Placing the eyes is all that happens in the Emit stage here.
        ours.push(stage_time(&app, NpcStage::Emit) + stage_time(&app, NpcStage::Sense));
        let world = app.world_mut();
        let (by_hand, from_list, rays, theirs) = match engine {
            PhysicsEngine::Avian => world.run_system_cached(peers_on_avian)?,
            _ => world.run_system_cached::<Outcome, _, _>(peers_on_rapier)?,
        };
        let mut pairs = Vec::new();
        for (perceiver, memory) in world.query::<(Entity, &Memory)>().iter(world) {
            let visible = memory.iter().filter(|known| known.visible);
            pairs.extend(visible.filter_map(|known| Some((perceiver, known.entity()?))));
        }
        pairs.sort();
        require(pairs == theirs, "sight differs from the hand-written loop")?;
        loops.push(by_hand);
        lists.push(from_list);
        (needed, seen) = (needed + rays, seen + pairs.len());
    }
    let work = format!(
        "Sight on {engine:?}, {} rays and {} pairs seen a tick",
        needed / TICKS,
        seen / TICKS
    );
    compare(&work, median(&ours), "every pair by hand", median(&loops));
    compare(&work, median(&ours), "the needed rays alone", median(&lists));
    Ok(())
}

type Scene<'w, 's> = (
    Query<'w, 's, (Entity, &'static Eye)>,
    Query<'w, 's, (Entity, &'static Pose, &'static Perceivable)>,
    Res<'w, Defs>,
);

fn peers_on_rapier(scene: Scene, physics: ReadRapierContext) -> Result<Outcome> {
    let physics = physics.single()?;
    Ok(peers(scene, |from, to| {
        physics.cast_ray(from, to - from, 1.0, true, QueryFilter::new()).is_none()
    }))
}

fn peers_on_avian(scene: Scene, physics: SpatialQuery) -> Outcome {
    let all = SpatialQueryFilter::default();
    peers(scene, |from, to| {
        let way = Dir3::new_and_length(to - from).ok();
        way.is_none_or(|(way, length)| physics.cast_ray(from, way, length, true, &all).is_none())
    })
}

fn peers(
    (perceivers, targets, defs): Scene,
    is_clear: impl Fn(Vec3, Vec3) -> bool + Sync,
) -> Outcome {
    let def = defs.of::<PerceiverDef>().get("eyes".into());
    // The far corners of a box of sight are beyond its length.
    let range = def.sight_range() + 1.0;
    let each_ray = |perceiver, eye: &Eye, cast: &mut dyn FnMut(Pair, Vec3, Vec3)| {
        for (target, pose, outline) in &targets {
            if pose.position().distance_squared(eye.feet()) <= range * range {
                for sample in outline.samples_at(pose) {
                    if def.zones.iter().any(|zone| zone.strength_at(eye, sample).is_some()) {
                        cast((perceiver, target), eye.position(), sample);
                    }
                }
            }
        }
    };

    let mut found = bevy::utils::Parallel::<Vec<Pair>>::default();
    let ((), by_hand) = timed(|| {
        perceivers.par_iter().for_each(|(perceiver, eye)| {
            each_ray(perceiver, eye, &mut |pair, from, to| {
                if is_clear(from, to) {
                    found.borrow_local_mut().push(pair);
                }
            });
        });
    });
    let mut seen: Vec<_> = found.drain().collect();
    seen.sort();
    seen.dedup();

    let mut rays = Vec::new();
    for (perceiver, eye) in &perceivers {
        each_ray(perceiver, eye, &mut |_, from, to| rays.push((from, to)));
    }
    let (_, from_list) = timed(|| {
        rays.par_chunk_map(ComputeTaskPool::get(), 512, |_, chunk| {
            chunk.iter().filter(|(from, to)| is_clear(*from, *to)).count()
        })
    });
    (by_hand, from_list, rays.len(), seen)
}
