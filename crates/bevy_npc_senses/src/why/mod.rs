//! Why a character did or did not notice something. Every answer is either recorded by the code
//! that decides, or comes from calling that same code.

mod verdict;

use std::fmt;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_nav::Flood;

pub use self::verdict::Verdict;
use crate::{
    attention::Attention,
    defs::Defs,
    faction::Faction,
    interest::{Incidents, InterestDef, InterestKind, InterestPoint},
    navigation::Paths,
    senses::{
        Eye, Glances, Leads, Listener, Memory, Perceiver, PerceiverDef, Targets, Viewer,
        within_earshot,
    },
    sim::{Pose, Simulation},
    walls::SightLine,
};

/// The answer about one perceiver and one target or point. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether the target is sensed now, or the point is in mind.
    pub noticed: bool,
    /// The reason. For a point that was noticed but not taken up, it is the reason for that.
    pub verdict: Verdict,
    sentence: String,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

/// Asks why, as of the last tick.
#[derive(SystemParam)]
pub struct Why<'w, 's> {
    perceivers: Query<'w, 's, (&'static Pose, &'static Eye, &'static Perceiver, &'static Faction)>,
    minds: Query<
        'w,
        's,
        (&'static Glances, &'static Leads, &'static Memory, Option<&'static Attention>),
    >,
    points: Query<'w, 's, &'static InterestPoint>,
    names: Query<'w, 's, &'static Name>,
    paths: Paths<'w, 's>,
    targets: Res<'w, Targets>,
    incidents: Res<'w, Incidents>,
    defs: Res<'w, Defs>,
    sim: Res<'w, Simulation>,
}

impl Why<'_, '_> {
    /// Why `perceiver` does or does not notice `subject`, a character or an interest point.
    pub fn explain(&self, perceiver: Entity, subject: Entity) -> Explanation {
        let answer = match self.points.get(subject) {
            Ok(point) => self.point(perceiver, point),
            Err(_) => self
                .sight(perceiver, subject)
                .map(|verdict| (matches!(verdict, Verdict::Sensed { .. }), verdict)),
        };
        let (noticed, verdict) = answer.unwrap_or((false, Verdict::Absent));
        let (verb, joint) = match (noticed, verdict) {
            (true, Verdict::Sensed { .. }) => ("notices", ":"),
            (true, _) => ("notices", ", but"),
            (false, _) => ("does not notice", ":"),
        };
        let reason = verdict.describe(|entity| self.name(entity));
        let sentence =
            format!("{} {verb} {}{joint} {reason}.", self.name(perceiver), self.name(subject));
        Explanation { noticed, verdict, sentence }
    }

    /// The rays that sight casts from the eye to each sample point of `subject`.
    pub fn sight_lines(&self, perceiver: Entity, subject: Entity) -> Vec<(Vec3, SightLine)> {
        let lines =
            self.viewer(perceiver).zip(self.targets.find(subject)).and_then(|(viewer, target)| {
                let samples = self.targets.samples(target);
                let frame = viewer.frame(target, samples).ok()?;
                Some(viewer.lines(frame, target, samples, self.paths.walls()).collect())
            });
        lines.unwrap_or_default()
    }

    /// The walkable way from a noise to a listener, if that is within the noise's range.
    pub fn sound_route(&self, listener: Entity, point: Entity) -> Option<Vec<Vec3>> {
        let (viewer, point) = (self.viewer(listener)?, self.points.get(point).ok()?);
        let def = self.defs.of::<InterestDef>().get(point.def());
        let radius = within_earshot(&listener_of(&viewer), point, def)
            .ok()
            .filter(|_| def.kind == InterestKind::Noise)?;
        let mut flood = Flood::default();
        let (mesh, _) = self.paths.flood_sound(&mut flood, point.position(), radius)?;
        let place = self.paths.navigation().footing(mesh, viewer.eye.feet())?;
        flood
            .reach(mesh, place)
            .filter(|reach| reach.distance <= radius)
            .map(|_| flood.route(mesh, place))
    }

    /// The words for an entity: its `Name`, or a point's def, in quotes.
    pub fn name(&self, entity: Entity) -> String {
        let name = self
            .names
            .get(entity)
            .map(Name::as_str)
            .or(self.points.get(entity).map(|point| point.def().as_str()));
        name.map_or_else(|_| format!("entity {entity}"), |name| format!("\"{name}\""))
    }

    fn viewer(&self, entity: Entity) -> Option<Viewer<'_>> {
        let (pose, eye, perceiver, &faction) = self.perceivers.get(entity).ok()?;
        Some(Viewer {
            pose,
            eye,
            perceiver,
            def: self.defs.of::<PerceiverDef>().get(perceiver.def),
            faction,
            factions: self.defs.of(),
        })
    }

    fn sight(&self, perceiver: Entity, subject: Entity) -> Option<Verdict> {
        let (viewer, target, (glances, ..)) =
            (self.viewer(perceiver)?, self.targets.find(subject)?, self.minds.get(perceiver).ok()?);
        Some(
            glances
                .verdict(target.who)
                .or_else(|| viewer.frame(target, self.targets.samples(target)).err())
                .unwrap_or_default(),
        )
    }

    fn point(&self, perceiver: Entity, point: &InterestPoint) -> Option<(bool, Verdict)> {
        let (viewer, (_, leads, memory, attention)) =
            (self.viewer(perceiver)?, self.minds.get(perceiver).ok()?);
        let defs = self.defs.of::<InterestDef>();
        let (def, recorded) = (defs.get(point.def()), point.verdict(viewer.pose.who()));
        if let (Some(lead), Some(sensed @ Verdict::Sensed { .. })) = (leads.on(point), recorded) {
            let in_use = self
                .minds
                .iter()
                .any(|(.., other)| other.and_then(Attention::occupies) == Some(lead.incident));
            let refusal = attention.and_then(|attention| {
                attention.weigh(lead, def, memory.threat().is_some(), in_use, self.sim.now()).err()
            });
            return Some((true, refusal.unwrap_or(sensed)));
        }
        let unsensed = match def.kind {
            _ if !point.is_live() => Some(Verdict::NotYet),
            _ if self.incidents.is_done(point.incident(), viewer.faction) => {
                Some(Verdict::AlreadyInspected)
            }
            _ if !point.is_public() => recorded.is_none().then_some(Verdict::Private),
            InterestKind::Visual => self
                .sight(perceiver, point.who().entity)
                .filter(|verdict| !matches!(verdict, Verdict::Sensed { .. })),
            _ => within_earshot(&listener_of(&viewer), point, def).err(),
        };
        let newer_part =
            leads.on(point).map(|lead| Verdict::Duplicate { def: lead.def, at: lead.position });
        let refused = recorded.filter(|verdict| !matches!(verdict, Verdict::Sensed { .. }));
        Some((false, unsensed.or(refused).or(newer_part).unwrap_or_default()))
    }
}

fn listener_of<'a>(viewer: &Viewer<'a>) -> Listener<'a> {
    Listener { pose: viewer.pose, eye: viewer.eye, perceiver: viewer.perceiver, def: viewer.def }
}
