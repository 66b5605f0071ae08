//! Where a companion's enemies were looking when it last saw them, and what ground that covers.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{CompanionSettings, Leader};
use crate::{
    defs::{DefName, Defs},
    navigation::{NavAgent, Paths},
    senses::{Eye, Memory, Perceiver, PerceiverDef},
    sim::{Pose, Simulation, Who},
    walls::Walls,
};

/// Seconds between its judgements of its way, and metres between the places on that which it judges.
const INTERVAL: f32 = 0.1;
const STEP: f32 = 0.75;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Lookout {
    who: Who,
    eye: Vec3,
    forward: Vec2,
    velocity: Vec3,
    senses: DefName,
}

/// From the feet of one who stands to its head and its waist.
const SHOWN: [Vec3; 2] = [Vec3::new(0.0, 1.6, 0.0), Vec3::new(0.0, 0.6, 0.0)];

impl Lookout {
    fn has_line(&self, from: Vec3, place: Vec3, me: Entity, walls: &Walls) -> bool {
        SHOWN.iter().any(|part| {
            walls.sight(from, place + *part, &[me, self.who.entity], |_| true).is_clear()
        })
    }
}

impl Leader {
    /// Whether an enemy that it knows of has a place in its field of view, or is about to.
    pub(crate) fn is_watched(
        &self,
        (me, place): (Entity, Vec3),
        walls: &Walls,
        defs: &Defs,
        settings: &CompanionSettings,
    ) -> bool {
        let allowance = (settings.slack, settings.sway.to_radians());
        self.lookouts.iter().any(|it| {
            let zones = &defs.of::<PerceiverDef>().get(it.senses).zones;
            let moments: &[f32] = if it.velocity == Vec3::ZERO { &[0.0] } else { &[0.0, 0.5, 1.0] };
            moments.iter().map(|share| it.eye + it.velocity * settings.foresight * *share).any(
                |eye| {
                    zones
                        .iter()
                        .any(|zone| zone.may_hold((place - eye).xz(), it.forward, allowance))
                        && it.has_line(eye, place, me, walls)
                },
            )
        })
    }

    /// Whether none of them would see a place, whichever way it turned.
    pub(crate) fn is_hidden(&self, (me, place): (Entity, Vec3), walls: &Walls) -> bool {
        self.lookouts.iter().all(|it| !it.has_line(it.eye, place, me, walls))
    }

    /// Places along a way, a short step apart, but for its start.
    pub(crate) fn steps(way: &[Vec3]) -> impl Iterator<Item = Vec3> {
        way.array_windows().flat_map(|[from, to]| {
            let count = (from.distance(*to) / STEP).ceil() as u32;
            (1..=count).map(move |step| from.lerp(*to, step as f32 / count as f32))
        })
    }
}

pub(super) fn look_out(
    mut companions: Query<(&Pose, &Memory, &NavAgent, &mut Leader)>,
    enemies: Query<(&Eye, &Perceiver)>,
    (paths, defs, sim): (Paths, Res<Defs>, Res<Simulation>),
    settings: Res<CompanionSettings>,
) {
    for (pose, memory, agent, mut leader) in &mut companions {
        let count = leader.lookouts.len();
        let known = memory.threats().filter_map(|known| {
            let who = known.who?;
            match enemies.get(who.entity).ok().filter(|_| known.visible) {
                Some((eye, perceiver)) => {
                    let forward = eye.forward().xz().normalize_or(eye.body_facing().xz());
                    Some(Lookout {
                        who,
                        eye: eye.position(),
                        forward,
                        velocity: known.velocity,
                        senses: perceiver.def,
                    })
                }
                None => leader.lookouts.iter().find(|it| it.who == who).copied(),
            }
        });
        leader.lookouts = known.collect();
        if !sim.every(INTERVAL, pose.id()) && leader.lookouts.len() == count {
            continue;
        }
        let (me, here) = (pose.who().entity, pose.position());
        let is_watched = |place| leader.is_watched((me, place), paths.walls(), &defs, &settings);
        let is_way_watched = !leader.lookouts.is_empty()
            && leader.seen.is_some_and(|seen| {
                let first = leader.trail.get(1).copied().unwrap_or(seen.position);
                let to_trail = paths
                    .find(agent, here, first)
                    .map_or_else(|_| vec![here, first], |it| it.points().collect());
                let way = [&to_trail[..], leader.trail.get(2..).unwrap_or_default()].concat();
                // It takes more to set off than to keep on, or it would start and stop at once.
                let reach = settings.look_ahead
                    + if leader.is_way_watched { settings.worth_a_dash } else { 0.0 };
                let mut ahead = Leader::steps(&way).take((reach / STEP) as usize);
                // It stops short of the leader in any case.
                ahead.any(|place| {
                    place.distance(seen.position) > 2.0 * settings.clearance && is_watched(place)
                })
            });
        let is_exposed = is_watched(here);
        if is_way_watched || is_exposed {
            leader.wary_until = sim.now() + f64::from(settings.wariness);
        }
        let is_wary = leader.is_way_watched && sim.now() < leader.wary_until;
        (leader.is_exposed, leader.is_way_watched) = (is_exposed, is_way_watched || is_wary);
    }
}
