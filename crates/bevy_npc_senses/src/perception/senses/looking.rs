//! Shares the tick's rays among the pairs that want them, and casts them.

use std::cmp::Reverse;

use bevy::prelude::*;

use super::{
    Alertness, Memory, PerceiverDef, SightChecks, Sighted, Targets, Viewer,
    leads::{Sensed, Sensing},
    sight::{Frame, View},
};
use crate::{
    defs::Defs,
    faction::Relations,
    sim::{Budgets, LowDetail, Pose, SimId, Simulation, Who, map_parallel},
    verdict::Verdict,
    walls::{LastBlocker, Walls},
};

/// How hard sight is working.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct SightLoad {
    /// Rays cast this tick, for sight and for light.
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
    check: usize,
    target: u32,
    frame: Frame,
    last_blocker: LastBlocker,
    outcome: (Verdict, Option<View>),
}

pub(super) fn cast_rays(
    mut perceivers: Query<(&Pose, &Memory, &mut SightChecks), Without<LowDetail>>,
    viewers: Query<Sighted>,
    targets: Res<Targets>,
    (walls, relations): (Walls, Relations),
    defs: Res<Defs>,
    budgets: Res<Budgets>,
    sim: Res<Simulation>,
    mut load: ResMut<SightLoad>,
    mut sensed: ResMut<Sensed>,
    mut requests: Local<Vec<Request>>,
) {
    requests.clear();
    for (pose, memory, mut checks) in &mut perceivers {
        for (index, check) in checks.bypass_change_detection().0.iter_mut().enumerate() {
            let target = targets.get(check.target);
            let is_point = target.faction.is_none();
            let resting = is_point
                && check.age.is_some_and(|age| (age as f32) * sim.dt() < budgets.recheck_interval);
            let Some(frame) = check.frame.filter(|_| !resting) else { continue };
            let near =
                target.position.distance_squared(pose.position()) <= budgets.near_distance.powi(2);
            let urgent = !is_point
                && (near
                    || memory
                        .of(target.who.entity)
                        .is_some_and(|known| known.alertness > Alertness::Unaware));
            check.waited += 1;
            requests.push(Request {
                claim: if frame.touching {
                    u32::MAX
                } else {
                    check.waited.saturating_mul(if urgent {
                        budgets.urgent_share.max(1)
                    } else {
                        1
                    })
                },
                urgent,
                perceiver: pose.who(),
                target_id: target.who.id,
                check: index,
                target: check.target,
                frame,
                last_blocker: check.last_blocker,
                outcome: default(),
            });
        }
    }
    let wanted = requests.len();
    let budget = budgets.sight_rays.saturating_sub(targets.light_rays);
    load.rays = targets.light_rays + keep_within(&mut requests, budget);
    load.waiting = wanted - requests.len();

    let (perceiver_defs, relations) = (defs.of::<PerceiverDef>(), relations.table());
    map_parallel(&mut requests, 64, |request| {
        if let Ok(sighted) = viewers.get(request.perceiver.entity) {
            let viewer = Viewer::new(sighted, perceiver_defs, relations);
            let target = targets.get(request.target);
            request.outcome = viewer.look(
                request.frame,
                target,
                targets.samples(target),
                &walls,
                &mut request.last_blocker,
            );
        }
    });

    for request in requests.iter() {
        let Ok((pose, _, mut checks)) = perceivers.get_mut(request.perceiver.entity) else {
            continue;
        };
        let check = &mut checks.0[request.check];
        let delay = (check.waited - 1) as f32 * sim.dt();
        load.worst_delay = load.worst_delay.max(delay);
        load.worst_urgent_delay =
            load.worst_urgent_delay.max(if request.urgent { delay } else { 0.0 });
        (check.verdict, check.view) = request.outcome;
        (check.age, check.waited, check.last_blocker) = (Some(0), 0, request.last_blocker);
        let target = targets.get(request.target);
        if target.faction.is_none() && check.view.is_some() {
            let direction = (target.position - pose.position()).normalize_or_zero();
            sensed.0.push(Sensing {
                point: target.who,
                perceiver: request.perceiver,
                verdict: check.verdict,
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
