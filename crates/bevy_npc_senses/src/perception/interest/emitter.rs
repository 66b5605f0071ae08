//! Things that make points by themselves: trails and impacts.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use serde::{Deserialize, Serialize};

use super::{EmitInterest, Interest, InterestDef, InterestPoint};
use crate::{
    defs::{DefName, Defs},
    physics::Bodies,
    save::Patched,
    sim::{Condition, Drift, LowDetail, Outbox, Pace, Pose, Poses, SimId, Simulation},
};

/// Repeats points on its entity, such as footsteps or a smell. Each trail is one incident.
///
/// The def's `repeat`, `least_speed` and `full_speed` say how often and how loudly. A character who
/// is down or dead emits nothing.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId, Drift)]
pub struct Emitter {
    trails: Vec<Trail>,
    last_position: Option<Vec3>,
    #[serde(default)]
    #[reflect(ignore)]
    pace: Pace,
}

#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
struct Trail {
    def: DefName,
    next: f64,
    incident: Option<SimId>,
}

impl Emitter {
    /// An emitter of one def.
    pub fn of(def: impl Into<DefName>) -> Self {
        let mut emitter = Self::default();
        emitter.start(def);
        emitter
    }

    /// Starts repeating a def, unless it already is.
    pub fn start(&mut self, def: impl Into<DefName>) {
        let def = def.into();
        if !self.emits(def) {
            self.trails.push(Trail { def, next: 0.0, incident: None });
        }
    }

    /// Stops repeating a def. The points already left run their course.
    pub fn stop(&mut self, def: impl Into<DefName>) {
        let def = def.into();
        self.trails.retain(|trail| trail.def != def);
    }

    /// After a teleport, which is no stride.
    pub(crate) fn forget_place(&mut self) {
        (self.last_position, self.pace) = default();
    }

    /// Whether it is repeating a def.
    pub fn emits(&self, def: impl Into<DefName>) -> bool {
        let def = def.into();
        self.trails.iter().any(|trail| trail.def == def)
    }
}

/// Each trail's timer has run on, so a load takes the whole list for something that play has changed.
pub(super) fn follow_patch(
    patched: On<Patched>,
    mut emitters: Query<&mut Emitter, Allow<Disabled>>,
) {
    let emitter = patched.entity.and_then(|entity| emitters.get_mut(entity).ok());
    let (Some(mut emitter), Some(after)) = (emitter, &patched.after) else { return };
    let [before, after] =
        [&patched.before, after].map(|it| it.part::<Emitter>("emitter").unwrap_or_default());
    before.trails.iter().filter(|it| !after.emits(it.def)).for_each(|it| emitter.stop(it.def));
    after.trails.iter().filter(|it| !before.emits(it.def)).for_each(|it| emitter.start(it.def));
}

/// Emits a point when this dynamic body hits something. It keeps quiet while it settles after
/// being spawned, and its bounces are one incident.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
pub struct ImpactNoise {
    def: DefName,
    age: f32,
    velocity: Vec3,
    last_impact: Option<f64>,
    incident: Option<SimId>,
}

impl Default for ImpactNoise {
    fn default() -> Self {
        Self::new("teapot_crash")
    }
}

impl ImpactNoise {
    /// For a prop that is part of the level.
    pub fn new(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), age: 0.0, velocity: Vec3::ZERO, last_impact: None, incident: None }
    }

    /// For a prop that is being thrown: its very next impact is heard, as a new incident.
    pub fn thrown(def: impl Into<DefName>) -> Self {
        Self { age: f32::MAX, ..Self::new(def) }
    }
}

/// The incident of the newest point of a def on `source`.
fn latest_incident(points: &Query<&InterestPoint>, source: Entity, def: DefName) -> Option<SimId> {
    let own = points
        .iter()
        .filter(|point| point.is_live() && point.source() == Some(source) && point.def() == def);
    own.max_by_key(|point| point.who()).map(InterestPoint::incident)
}

pub(super) fn repeat(
    mut emitters: Query<(Entity, &SimId, Option<&Condition>, Option<&Drift>, &mut Emitter)>,
    points: Query<&InterestPoint>,
    (poses, parents, distant): (Poses, Query<&ChildOf>, Query<&Pose, With<LowDetail>>),
    defs: Res<Defs>,
    sim: Res<Simulation>,
    mut commands: Commands,
) {
    for point in points.iter().filter(|point| point.appeared_last_tick(&sim)) {
        let emitter = point.source().and_then(|source| emitters.get_mut(source).ok());
        if let Some((.., mut emitter)) = emitter
            && let Some(trail) = emitter.trails.iter_mut().find(|trail| trail.def == point.def())
        {
            trail.incident = trail.incident.max(Some(point.incident()));
        }
    }
    let (mut outbox, has_distant) = (Outbox::default(), !distant.is_empty());
    for (entity, &id, condition, drift, mut emitter) in &mut emitters {
        let position = poses.of(entity).map(|pose| pose.translation);
        let moved = position.zip(std::mem::replace(&mut emitter.last_position, position));
        let speed = moved.map_or(0.0, |(now, before)| {
            Drift::paced_velocity(drift, &mut emitter.pace, now - before, sim.dt()).length()
        });
        // One in low detail moves in leaps, and its pose has its true pace.
        let mut owners = [entity].into_iter().chain(parents.iter_ancestors(entity));
        let owner = has_distant.then(|| owners.find_map(|it| distant.get(it).ok())).flatten();
        let speed = owner.map_or(speed, |pose| pose.velocity().length());
        for trail in emitter.trails.iter_mut().filter(|trail| {
            trail.next <= sim.now() && condition.is_none_or(|condition| condition.is_up())
        }) {
            let def = defs.of::<InterestDef>().get(trail.def);
            if let Some(loudness) = def.loudness_at(speed) {
                trail.next = sim.now() + f64::from(def.repeat);
                outbox.push(
                    id,
                    Interest::on(trail.def, entity).loudness(loudness).part_of(trail.incident),
                );
            }
        }
    }
    outbox.drain().for_each(|interest| _ = commands.emit(interest));
}

pub(super) fn detect_impacts(
    mut props: Query<(Entity, &SimId, &mut ImpactNoise)>,
    bodies: Bodies,
    points: Query<&InterestPoint>,
    defs: Res<Defs>,
    sim: Res<Simulation>,
    mut commands: Commands,
) {
    /// Metres a second. A smaller jolt is gravity or friction, whatever the def says.
    const LEAST_JOLT: f32 = 1.0;
    let mut outbox = Outbox::default();
    for (entity, &id, mut prop) in props.iter_mut().filter(|(entity, ..)| bodies.has_body(*entity))
    {
        let def = defs.of::<InterestDef>().get(prop.def);
        let body = bodies.velocity(entity);
        let velocity = body.unwrap_or_default();
        let before = std::mem::replace(&mut prop.velocity, velocity);
        prop.age += sim.dt();
        let bouncing = prop.last_impact.is_some_and(|time| sim.since(time) < def.settle_time);
        prop.incident = bouncing
            .then(|| latest_incident(&points, entity, prop.def).or(prop.incident))
            .flatten();
        // Being thrown speeds a prop up; only a collision stops or turns it this sharply.
        let jolt = before.distance(velocity);
        let hit = body.is_some() && jolt >= LEAST_JOLT && velocity.length() < before.length();
        if let Some(loudness) = def.loudness_at(jolt).filter(|_| hit && prop.age > def.settle_time)
        {
            prop.last_impact = Some(sim.now());
            outbox
                .push(id, Interest::on(prop.def, entity).loudness(loudness).part_of(prop.incident));
        }
    }
    outbox.drain().for_each(|interest| _ = commands.emit(interest));
}
