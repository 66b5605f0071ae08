//! Characters who are badly placed, or cannot do what they are given to do.

use bevy::prelude::*;

use super::Inspector;
use crate::{
    audit::{name_of, written},
    defs::DefName,
    faction::Faction,
    interest::InterestDef,
    navigation::{Motion, NavAgent, mesh::Path},
    schedule::ScheduleDef,
    senses::Eye,
    sim::Pose,
    walls::SightLine,
};

/// Metres above the feet at which a body is tried for being in a wall.
const SHIN: f32 = 0.4;
/// Metres within which a wall fills the view, and the radians to each side that it must fill.
const NOSE: (f32, f32) = (1.5, 0.5);
/// Metres between the points at which a round is tried for trespass.
const PACE: f32 = 0.2;

impl Inspector<'_, '_> {
    pub(super) fn characters(&self) -> impl Iterator<Item = (Entity, String)> {
        self.characters.iter().filter(|(pose, ..)| pose.is_up()).flat_map(|(pose, agent, eye)| {
            let (entity, walker) =
                (pose.who().entity, agent.filter(|it| it.motion != Motion::Rooted));
            let (feet, fixed_eye) = (self.feet_of(pose), eye.filter(|_| walker.is_none()));
            let probe = fixed_eye.map_or(feet + Vec3::Y * SHIN, Eye::position);
            let mut found = Vec::new();
            if let Some(wall) = self.paths.walls().solid_between(probe, probe + Vec3::Y * 1e-3) {
                found.push(format!(
                    "is inside {} at {}",
                    name_of(wall, &self.names),
                    written(feet)
                ));
            } else if let Some(agent) = walker.filter(|agent| self.has_ground(agent, feet)) {
                found.extend(self.faults_of_round(entity, agent, feet));
                found.extend(
                    self.unmet_needs(entity, |slot, _| self.walk(agent, feet, slot).is_some()),
                );
            } else if walker.is_some() {
                found.push(format!("has no ground to walk on at {}", written(feet)));
            } else {
                let wall = fixed_eye.and_then(|eye| self.wall_before(entity, eye));
                found.extend(wall.map(|it| {
                    format!("faces {}, and can see nothing else", name_of(it, &self.names))
                }));
                found.extend(agent.and_then(|_| self.idle_patrol(entity, feet)));
                found.extend(
                    self.unmet_needs(entity, |slot, def| {
                        slot.distance(feet) <= def.arrival_distance
                    }),
                );
            }
            found.into_iter().map(move |what| (entity, what))
        })
    }

    /// Where its transform has it, which is not yet the nearest ground if it has just been put there.
    fn feet_of(&self, pose: &Pose) -> Vec3 {
        self.poses
            .of(pose.who().entity)
            .map_or(pose.position(), |it| pose.feet_under(it.translation))
    }

    fn has_ground(&self, agent: &NavAgent, feet: Vec3) -> bool {
        let navigation = self.paths.navigation();
        agent.boarded_at().is_some()
            || navigation.mesh_for(agent).and_then(|it| navigation.footing(it, feet)).is_some()
    }

    fn faults_of_round(&self, entity: Entity, agent: &NavAgent, mut from: Vec3) -> Vec<String> {
        let (patrol, post) = self.rounds.get(entity).unwrap_or_default();
        let (kind, stops): (_, Vec<_>) = match patrol.filter(|it| !it.0.is_empty()) {
            Some(patrol) => (
                "waypoint",
                patrol.0.iter().chain(patrol.0.first()).map(|it| it.position).collect(),
            ),
            None => (
                "post",
                post.filter(|it| it.is_taken()).map(|it| it.position).into_iter().collect(),
            ),
        };
        let (mut found, mut trespass) = (Vec::new(), None);
        for stop in stops {
            let fault = format!("cannot reach its {kind} at {}", written(stop));
            let gets_there = |path: &Path| {
                path.end().xz().distance(stop.xz()) <= self.paths.settings().snap_sideways
            };
            if let Some(path) = self.walk(agent, from, stop).filter(gets_there) {
                // One who only stands where it was put is a trespasser by design.
                if path.length > PACE {
                    trespass = trespass.or_else(|| Some((self.trespass(entity, &path)?, stop)));
                }
                from = stop;
            } else if !found.contains(&fault) {
                found.push(fault);
            }
        }
        found.extend(trespass.map(|((at, faction), stop)| {
            let (faction, at, stop) = (faction.0, written(at), written(stop));
            format!("crosses ground that is forbidden to \"{faction}\" at {at}, on the way to its {kind} at {stop}")
        }));
        found
    }

    /// The first point of a walk at which the walker may not be, and the faction that it seems to be of.
    fn trespass(&self, entity: Entity, path: &Path) -> Option<(Vec3, Faction)> {
        let (areas, (faction, disguise)) = self.areas.as_ref().zip(self.sides.get(entity).ok())?;
        let faction = disguise.map_or(*faction, |it| Faction(it.faction));
        let points = (0..=(path.length / PACE) as u32).map(|it| path.point_at(it as f32 * PACE));
        Some((points.chain([path.end()]).find(|it| areas.bar(*it, faction))?, faction))
    }

    /// A waypoint at its own place only turns it.
    fn idle_patrol(&self, entity: Entity, feet: Vec3) -> Option<String> {
        let mut stops = self.rounds.get(entity).ok()?.0?.0.iter().map(|it| it.position);
        let stop =
            stops.find(|it| it.xz().distance(feet.xz()) > self.paths.settings().snap_sideways)?;
        Some(format!(
            "is a sentry and never walks, but has a patrol with a waypoint at {}",
            written(stop)
        ))
    }

    /// What its schedule calls for, and no slot that `is_in_reach` gives.
    fn unmet_needs(
        &self,
        entity: Entity,
        is_in_reach: impl Fn(Vec3, &InterestDef) -> bool,
    ) -> Vec<String> {
        let Ok(schedule) = self.schedules.get(entity) else { return Vec::new() };
        let needs = self
            .defs
            .of::<ScheduleDef>()
            .find(schedule.def)
            .into_iter()
            .flat_map(ScheduleDef::needs);
        let unmet = |need: DefName| {
            let props = self
                .props
                .iter()
                .map(|(prop, it)| (prop, self.defs.of::<InterestDef>().get(it.def)));
            let slots = props.filter(|(_, def)| def.need == Some(need)).flat_map(|(prop, def)| {
                let place = self.poses.of(prop);
                def.slots
                    .iter()
                    .filter_map(move |it| Some((place?.translation + place?.rotation * *it, def)))
            });
            let mut slots = slots.peekable();
            let cause = match slots.peek().is_some() {
                true if slots.any(|(slot, def)| is_in_reach(slot, def)) => return None,
                true => "it cannot reach any prop that serves that need",
                false => "no prop in the level serves that need",
            };
            Some(format!("has \"{need}\" in its schedule \"{}\", but {cause}", schedule.def))
        };
        needs.collect::<std::collections::BTreeSet<_>>().into_iter().filter_map(unmet).collect()
    }

    fn wall_before(&self, entity: Entity, eye: &Eye) -> Option<Entity> {
        let blocker = |turn: f32| {
            let end = eye.position() + Quat::from_rotation_y(turn) * eye.forward() * NOSE.0;
            match self.paths.walls().sight(eye.position(), end, &[entity], |_| true) {
                SightLine::Blocked(wall) => Some(wall),
                SightLine::Clear(_) => None,
            }
        };
        blocker(NOSE.1).and(blocker(-NOSE.1)).and(blocker(0.0))
    }
}
