//! Shares the tick's rays among the pairs that want them, and casts them.

use std::cmp::Reverse;

use bevy::prelude::*;

use super::{
    Alertness, Glances, Memory, PerceiverDef, Sighted, Targets, Viewer,
    leads::{Sensed, Sensing},
    sight::{Frame, View},
};
use crate::{
    defs::Defs,
    sim::{Budgets, Pose, SimId, Simulation, Who, map_parallel},
    walls::{Suspect, Walls},
    why::Verdict,
};

/// How hard sight is working.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct SightLoad {
    /// Rays cast this tick.
    pub rays: usize,
    /// Pairs that wanted rays this tick and got none.
    pub waiting: usize,
    /// The longest that any pair has had to wait for its rays, in seconds. Set it to 0 to start afresh.
    pub worst_delay: f32,
    /// The same for near or alert pairs.
    pub worst_urgent_delay: f32,
}

pub(super) struct Request {
    /// Waiting raises it without bound, so nobody starves.
    claim: u32,
    urgent: bool,
    perceiver: Who,
    target_id: SimId,
    glance: usize,
    target: u32,
    frame: Frame,
    suspect: Suspect,
    outcome: (Verdict, Option<View>),
}

pub(super) fn cast_rays(
    mut glancers: Query<(&Pose, &Memory, &mut Glances)>,
    viewers: Query<Sighted>,
    targets: Res<Targets>,
    walls: Walls,
    defs: Res<Defs>,
    budgets: Res<Budgets>,
    sim: Res<Simulation>,
    mut load: ResMut<SightLoad>,
    mut sensed: ResMut<Sensed>,
    mut requests: Local<Vec<Request>>,
) {
    requests.clear();
    for (pose, memory, mut glances) in &mut glancers {
        for (index, glance) in glances.bypass_change_detection().0.iter_mut().enumerate() {
            let target = targets.get(glance.target);
            let is_point = target.faction.is_none();
            let resting = is_point
                && glance.age.is_some_and(|age| (age as f32) * sim.dt() < budgets.recheck_interval);
            let Some(frame) = glance.frame.filter(|_| !resting) else { continue };
            let near =
                target.position.distance_squared(pose.position()) <= budgets.near_distance.powi(2);
            let urgent = !is_point
                && (near
                    || memory
                        .of(target.who.entity)
                        .is_some_and(|known| known.alertness > Alertness::Unaware));
            glance.waited += 1;
            requests.push(Request {
                claim: if frame.touching {
                    u32::MAX
                } else {
                    glance.waited.saturating_mul(if urgent {
                        budgets.urgent_share.max(1)
                    } else {
                        1
                    })
                },
                urgent,
                perceiver: pose.who(),
                target_id: target.who.id,
                glance: index,
                target: glance.target,
                frame,
                suspect: glance.suspect,
                outcome: default(),
            });
        }
    }
    let wanted = requests.len();
    load.rays = keep_within(&mut requests, budgets.sight_rays);
    load.waiting = wanted - requests.len();

    let (perceiver_defs, factions) = (defs.of::<PerceiverDef>(), defs.of());
    map_parallel(&mut requests, 256, |request| {
        if let Ok(sighted) = viewers.get(request.perceiver.entity) {
            let viewer = Viewer::new(sighted, perceiver_defs, factions);
            let target = targets.get(request.target);
            request.outcome = viewer.look(
                request.frame,
                target,
                targets.samples(target),
                &walls,
                &mut request.suspect,
            );
        }
    });

    for request in requests.iter() {
        let Ok((pose, _, mut glances)) = glancers.get_mut(request.perceiver.entity) else {
            continue;
        };
        let glance = &mut glances.0[request.glance];
        let delay = (glance.waited - 1) as f32 * sim.dt();
        load.worst_delay = load.worst_delay.max(delay);
        load.worst_urgent_delay =
            load.worst_urgent_delay.max(if request.urgent { delay } else { 0.0 });
        (glance.verdict, glance.view) = request.outcome;
        (glance.age, glance.waited, glance.suspect) = (Some(0), 0, request.suspect);
        let target = targets.get(request.target);
        if target.faction.is_none() && glance.view.is_some() {
            let direction = (target.position - pose.position()).normalize_or_zero();
            sensed.0.push(Sensing {
                point: target.who,
                perceiver: request.perceiver,
                verdict: glance.verdict,
                direction,
            });
        }
    }
}

/// Keeps the strongest claims that fit the budget, and returns their rays. The first always fits.
fn keep_within(requests: &mut Vec<Request>, budget: usize) -> usize {
    let wanted: usize = requests.iter().map(|request| request.frame.rays()).sum();
    if wanted <= budget {
        return wanted;
    }
    let order =
        |request: &Request| (Reverse(request.claim), request.perceiver.id, request.target_id);
    let most = budget.max(1);
    if requests.len() > most {
        requests.select_nth_unstable_by_key(most, order);
        requests.truncate(most);
    }
    requests.sort_unstable_by_key(order);
    let (mut rays, mut kept) = (0, 0);
    while let Some(next) = requests
        .get(kept)
        .map(|request| request.frame.rays())
        .filter(|next| kept == 0 || rays + next <= budget)
    {
        rays += next;
        kept += 1;
    }
    requests.truncate(kept);
    rays
}
