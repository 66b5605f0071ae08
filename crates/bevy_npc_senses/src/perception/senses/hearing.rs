//! Offers each noise and smell, when it is due, to those in range.

use bevy::{math::FloatOrd, prelude::*};

use super::{
    Eye, Leads, Perceiver, PerceiverDef,
    leads::{Sensed, Sensing, is_own_sides},
    sound_propagation::{Attempt, KeptFlood, Listener, Spread, carry, in_hearing_range},
};
use crate::{
    defs::Defs,
    faction::{Faction, Relations},
    interest::{Backlog, InterestDef, InterestKind, InterestPoint},
    navigation::{POLYGONS_AHEAD, Paths, with_flood},
    sim::{Budgets, Neighbours, Pose, Simulation, Who, map_parallel},
    walls::{Openings, Walls},
};

/// The most that a def can sharpen hearing or smell by is found afresh after each reload.
#[derive(Default)]
pub(super) struct BestHearing {
    revision: u64,
    scale: f32,
}

/// A point that is due, and its listeners. Jobs are kept for their buffers.
#[derive(Default)]
pub(super) struct Job {
    point: Who,
    attempts: Vec<Attempt>,
    backlog: Backlog,
    flood: Option<KeptFlood>,
}

pub(super) fn hear_and_smell(
    mut points: Query<&mut InterestPoint>,
    listeners: Query<(&Pose, &Eye, &Perceiver, &Faction, &Leads)>,
    neighbours: Res<Neighbours>,
    (walls, openings, paths, relations): (Walls, Openings, Option<Paths>, Relations),
    (defs, budgets, sim): (Res<Defs>, Res<Budgets>, Res<Simulation>),
    mut sensed: ResMut<Sensed>,
    (mut jobs, mut best_hearing): (Local<Vec<Job>>, Local<BestHearing>),
    mut floods: Local<Vec<(Who, KeptFlood)>>,
) {
    let (interest_defs, perceiver_defs, relations) =
        (defs.of::<InterestDef>(), defs.of::<PerceiverDef>(), relations.table());
    if best_hearing.revision != defs.revision() {
        let scale =
            perceiver_defs.iter().map(|(_, def)| def.hearing.max(def.smell)).fold(1.0, f32::max);
        *best_hearing = BestHearing { revision: defs.revision(), scale };
    }
    let mut count = 0;
    for mut point in &mut points {
        let is_under_way = !point.backlog.listeners.is_empty();
        let due = is_under_way
            || point.is_new(&sim)
            || sim.every(budgets.recheck_interval, point.who().id);
        let carries = |def: &InterestDef| def.kind != InterestKind::Visual && !def.is_prop();
        if due && point.is_public() && carries(interest_defs.get(point.def())) {
            if jobs.len() == count {
                jobs.push(default());
            }
            let job = &mut jobs[count];
            job.point = point.who();
            if is_under_way {
                job.backlog = std::mem::take(&mut point.backlog);
                job.flood = floods.extract_if(.., |it| it.0 == job.point).next().map(|it| it.1);
            }
            count += 1;
        }
    }
    floods.clear();
    let (jobs, best_hearing, most) =
        (&mut jobs[..count], best_hearing.scale, budgets.listeners.max(1));
    let speed = budgets.sound_speed.max(1.0);
    let next_check = sim.now() + f64::from(2.0 * budgets.recheck_interval);
    map_parallel(jobs, 2, |Job { point, attempts, backlog, flood }| {
        let Ok(point) = points.get(point.entity) else { return };
        let def = interest_defs.get(point.def());
        let attempt = |who: Who| {
            let (pose, eye, perceiver, &faction, leads) = listeners.get(who.entity).ok()?;
            let listener =
                Listener { pose, eye, perceiver, def: perceiver_defs.get(perceiver.def) };
            let radius = in_hearing_range(&listener, point, def).ok()?;
            let told_all = leads.covers(point, def, next_check)
                || point.was_sensed_by(pose.who())
                    && is_own_sides(point, def, pose.who(), faction, relations);
            (!told_all).then(|| Attempt::new(&listener, point, radius))
        };
        let (radius, level, paths) =
            (point.radius(def) * best_hearing, (&walls, &openings), paths.as_ref());
        let is_setting_out = backlog.listeners.is_empty();
        if is_setting_out {
            attempts.extend(
                neighbours.within(point.position(), radius).filter_map(|it| attempt(it.who)),
            );
            if attempts.len() <= most {
                return with_flood(|flood| {
                    carry(attempts, point, def, level, paths, Spread::Once(flood))
                });
            }
            let mut all: Vec<_> =
                attempts.drain(..).map(|it| (FloatOrd(-it.distance), it.who)).collect();
            all.sort_unstable();
            let arrival = |distance: f32| sim.now() + f64::from(distance / speed);
            backlog.listeners = all.into_iter().map(|(it, who)| (arrival(-it.0), who)).collect();
            backlog.open_doors = paths.map(|it| it.navigation().doors_open()).unwrap_or_default();
        }
        // A tick's work goes with the ground that it covers, so far listeners are best spread thin.
        let unreached = backlog.listeners.partition_point(|it| !is_setting_out && it.0 > sim.now());
        let nearest = backlog.listeners.len().saturating_sub(most).max(unreached);
        attempts.extend(backlog.listeners.drain(nearest..).filter_map(|(_, who)| attempt(who)));
        let flood = flood.get_or_insert_default();
        flood.spread_ahead(paths, most.saturating_mul(POLYGONS_AHEAD));
        let spread = Spread::Kept(flood, radius, &backlog.open_doors);
        carry(attempts, point, def, level, paths, spread);
    });
    for Job { point, attempts, backlog, flood } in jobs {
        sensed.0.extend(attempts.drain(..).map(|attempt| Sensing {
            point: *point,
            perceiver: attempt.who,
            verdict: attempt.verdict,
            direction: (attempt.from - attempt.feet).normalize_or_zero(),
        }));
        let (backlog, flood) = (std::mem::take(backlog), flood.take());
        if !backlog.listeners.is_empty()
            && let Ok(mut unfinished) = points.get_mut(point.entity)
        {
            unfinished.backlog = backlog;
            floods.extend(flood.map(|it| (*point, it)));
        }
    }
}
