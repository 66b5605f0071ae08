//! Offers each noise and smell, when it is due, to those in range.

use bevy::prelude::*;

use super::{
    Eye, Leads, Perceiver, PerceiverDef,
    carrying::{Attempt, Listener, carry, in_hearing_range},
    leads::{Sensed, Sensing, is_own_sides},
};
use crate::{
    defs::Defs,
    faction::{Faction, Relations},
    interest::{InterestDef, InterestKind, InterestPoint},
    navigation::{Paths, with_flood},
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
}

pub(super) fn hear_and_smell(
    points: Query<&InterestPoint>,
    listeners: Query<(&Pose, &Eye, &Perceiver, &Faction, &Leads)>,
    neighbours: Res<Neighbours>,
    (walls, openings, paths, relations): (Walls, Openings, Option<Paths>, Relations),
    (defs, budgets, sim): (Res<Defs>, Res<Budgets>, Res<Simulation>),
    mut sensed: ResMut<Sensed>,
    (mut jobs, mut best_hearing): (Local<Vec<Job>>, Local<BestHearing>),
) {
    let (interest_defs, perceiver_defs, relations) =
        (defs.of::<InterestDef>(), defs.of::<PerceiverDef>(), relations.table());
    if best_hearing.revision != defs.revision() {
        let scale =
            perceiver_defs.iter().map(|(_, def)| def.hearing.max(def.smell)).fold(1.0, f32::max);
        *best_hearing = BestHearing { revision: defs.revision(), scale };
    }
    let mut count = 0;
    for point in &points {
        let due = point.is_new(&sim) || sim.every(budgets.recheck_interval, point.who().id);
        if due && point.is_public() && interest_defs.get(point.def()).kind != InterestKind::Visual {
            if jobs.len() == count {
                jobs.push(default());
            }
            jobs[count].point = point.who();
            count += 1;
        }
    }
    let (jobs, best_hearing) = (&mut jobs[..count], best_hearing.scale);
    let next_check = sim.now() + f64::from(2.0 * budgets.recheck_interval);
    map_parallel(jobs, 4, |Job { point, attempts }| {
        let Ok(point) = points.get(point.entity) else { return };
        let def = interest_defs.get(point.def());
        let near = neighbours.within(point.position(), point.radius(def) * best_hearing);
        attempts.extend(near.filter_map(|neighbour| {
            let (pose, eye, perceiver, &faction, leads) =
                listeners.get(neighbour.who.entity).ok()?;
            let listener =
                Listener { pose, eye, perceiver, def: perceiver_defs.get(perceiver.def) };
            let radius = in_hearing_range(&listener, point, def).ok()?;
            let told_all = leads.covers(point, def, next_check)
                || point.was_sensed_by(pose.who())
                    && is_own_sides(point, def, pose.who(), faction, relations);
            (!told_all).then(|| Attempt::new(&listener, point, radius))
        }));
        with_flood(|flood| carry(attempts, point, def, (&walls, &openings), paths.as_ref(), flood));
    });
    for Job { point, attempts } in jobs {
        sensed.0.extend(attempts.drain(..).map(|attempt| Sensing {
            point: *point,
            perceiver: attempt.who,
            verdict: attempt.verdict,
            direction: (attempt.from - attempt.feet).normalize_or_zero(),
        }));
    }
}
