//! Why a character did or did not notice something. Every answer is either recorded by the code
//! that decides, or comes from calling that same code.

mod account;

use std::fmt;

use bevy::{ecs::system::SystemParam, prelude::*};

pub(crate) use self::account::{Account, AccountReader};
pub use crate::verdict::Verdict;
use crate::{
    attention::Attention,
    defs::Defs,
    faction::{Relation, Relations},
    interest::{Incidents, InterestDef, InterestKind, InterestPoint},
    navigation::Paths,
    senses::{
        Leads, Listener, Memory, Perceivable, SightChecks, Sighted, Targets, Viewer,
        in_hearing_range, retrace,
    },
    sim::{LowDetail, Neighbour, Pose, SimId, Simulation},
    walls::{Openings, SightLine, Walls},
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
    perceivers: Query<'w, 's, Sighted<'static>>,
    minds: Query<
        'w,
        's,
        (&'static SightChecks, &'static Leads, &'static Memory, Option<&'static Attention>),
    >,
    points: Query<'w, 's, &'static InterestPoint>,
    poses: Query<'w, 's, &'static Pose>,
    /// Of these, only those whom someone looks out for are targets.
    distant: Query<'w, 's, (), (With<LowDetail>, With<Perceivable>)>,
    names: Query<'w, 's, (Option<&'static Name>, Option<&'static SimId>)>,
    walls: Walls<'w, 's>,
    openings: Openings<'w, 's>,
    paths: Option<Paths<'w, 's>>,
    relations: Relations<'w, 's>,
    targets: Res<'w, Targets>,
    incidents: Res<'w, Incidents>,
    defs: Res<'w, Defs>,
    sim: Res<'w, Simulation>,
}

impl Why<'_, '_> {
    /// Why `perceiver` does or does not notice `subject`, a character or an interest point.
    pub fn explain(&self, perceiver: Entity, subject: Entity) -> Explanation {
        let (noticed, verdict) = self.judge(perceiver, subject);
        let verb = if noticed { "notices" } else { "does not notice" };
        let reason = self.reason(noticed, verdict);
        let sentence = format!("{} {verb} {}{reason}.", self.name(perceiver), self.name(subject));
        Explanation { noticed, verdict, sentence }
    }

    /// The rays that sight casts from the eye to each sample point of `subject`.
    pub fn sight_lines(&self, perceiver: Entity, subject: Entity) -> Vec<(Vec3, SightLine)> {
        let target = self.place(subject).and_then(|place| self.targets.find_at(subject, place));
        let lines = self.viewer(perceiver).zip(target).and_then(|(viewer, target)| {
            let samples = self.targets.samples(target);
            let frame = viewer.frame(target, samples).ok()?;
            Some(viewer.lines(frame, target, samples, &self.walls, &mut default()).collect())
        });
        lines.unwrap_or_default()
    }

    /// The way by which a noise reaches a listener now: straight, or the corners of a way round, over
    /// or through an opening. `None` if it does not.
    pub fn sound_route(&self, listener: Entity, point: Entity) -> Option<Vec<Vec3>> {
        let (viewer, point) = (self.viewer(listener)?, self.points.get(point).ok()?);
        let def = self.defs.of::<InterestDef>().get(point.def());
        let audible = def.kind == InterestKind::Noise && point.is_public();
        audible.then(|| {
            retrace(
                &listener_of(&viewer),
                point,
                def,
                (&self.walls, &self.openings),
                self.paths.as_ref(),
            )
        })?
    }

    /// The words for an entity: its `Name` or a point's def, in quotes, or else its [`SimId`], as
    /// in `#7`. Control characters are escaped, so it is safe to print.
    pub fn name(&self, entity: Entity) -> String {
        let (name, id) = self.names.get(entity).unwrap_or_default();
        let def = self.points.get(entity).ok().map(|point| point.def().as_str());
        match (name.map(Name::as_str).or(def), id) {
            (Some(name), _) => format!("{name:?}"),
            (None, Some(id)) => format!("#{}", id.get()),
            (None, None) => format!("entity {entity}"),
        }
    }

    fn judge(&self, perceiver: Entity, subject: Entity) -> (bool, Verdict) {
        let answer = match self.points.get(subject) {
            Ok(point) => self.point(perceiver, point),
            Err(_) => self.character(perceiver, subject),
        };
        answer.unwrap_or((false, Verdict::Absent))
    }

    /// The end of a sentence that says whether something is noticed.
    fn reason(&self, noticed: bool, verdict: Verdict) -> String {
        let passed_over = noticed && !verdict.is_sensed() && verdict != Verdict::Remembered;
        let joint = if passed_over { ", but" } else { ":" };
        format!("{joint} {}", verdict.describe(|entity| self.name(entity)))
    }

    fn viewer(&self, entity: Entity) -> Option<Viewer<'_>> {
        Some(Viewer::new(self.perceivers.get(entity).ok()?, self.defs.of(), self.relations.table()))
    }

    fn place(&self, subject: Entity) -> Option<Vec3> {
        let point = self.points.get(subject).map(InterestPoint::position);
        point.or_else(|_| self.poses.get(subject).map(Pose::position)).ok()
    }

    fn looks_out_for(&self, viewer: &Viewer, other: &Neighbour) -> bool {
        self.targets
            .find_at(other.who.entity, other.position)
            .is_some_and(|target| viewer.frame(target, &[]).err() != Some(Verdict::NotAnEnemy))
    }

    fn sight(&self, perceiver: Entity, subject: Entity) -> Option<Verdict> {
        let (viewer, (checks, ..)) = (self.viewer(perceiver)?, self.minds.get(perceiver).ok()?);
        let target = self.targets.find_at(subject, self.place(subject)?).filter(|it| !it.fallen)?;
        Some(
            checks
                .verdict(target.who)
                .or_else(|| viewer.frame(target, self.targets.samples(target)).err())
                .unwrap_or_default(),
        )
    }

    fn character(&self, perceiver: Entity, subject: Entity) -> Option<(bool, Verdict)> {
        let (.., memory, _) = self.minds.get(perceiver).ok()?;
        if self.distant.contains(subject) && self.sight(perceiver, subject).is_none() {
            return Some((false, Verdict::NotAnEnemy));
        }
        let believed = memory.impression_of(subject).filter(|it| it.is_fooled());
        let disguise = believed.filter(|it| it.relation != Relation::Hostile).map(|it| it.seems.0);
        Some(match self.sight(perceiver, subject)? {
            // A save holds what the last look showed, but not its verdict.
            Verdict::NotYet if memory.of(subject).is_some_and(|known| known.visible) => {
                (true, Verdict::Remembered)
            }
            Verdict::Sensed { .. } if let Some(seems) = disguise => {
                (false, Verdict::Disguised { seems })
            }
            verdict => (verdict.is_sensed(), verdict),
        })
    }

    fn point(&self, perceiver: Entity, point: &InterestPoint) -> Option<(bool, Verdict)> {
        let (viewer, (_, leads, memory, attention)) =
            (self.viewer(perceiver)?, self.minds.get(perceiver).ok()?);
        if !point.is_live() {
            return Some((false, Verdict::NotYet));
        }
        let def = self.defs.of::<InterestDef>().get(point.def());
        let recorded = point.verdict(viewer.pose.who());
        let sensed = recorded.filter(|verdict| verdict.is_sensed());
        let out_of_reach = match def.kind {
            _ if !viewer.pose.is_active() => Some(Verdict::Inactive),
            _ if !point.is_public() && !point.is_told_to(viewer.pose.who()) => {
                Some(Verdict::Private)
            }
            _ if !point.is_public() => sensed.map(|_| Verdict::Forgotten),
            InterestKind::Visual => {
                self.sight(perceiver, point.who().entity).filter(|verdict| !verdict.is_sensed())
            }
            _ => in_hearing_range(&listener_of(&viewer), point, def).err(),
        };
        // The lead on a trail is its newest part, and stands for the older ones too.
        let lead = leads.on(point).filter(|lead| lead.point >= point.who());
        if let Some(lead) = lead.filter(|lead| lead.point == point.who() || sensed.is_some()) {
            let mut occupied = self.minds.iter().filter_map(|(.., other)| other?.occupies());
            let in_use = def.need.is_some() && occupied.any(|used| used == lead.incident);
            let refusal = attention.and_then(|attention| {
                attention.weigh(lead, def, memory.threat().is_some(), in_use, self.sim.now()).err()
            });
            let still_sensed = sensed.filter(|_| out_of_reach.is_none());
            return Some((true, refusal.or(still_sensed).unwrap_or(Verdict::Remembered)));
        }
        let done = self.incidents.is_done(point.incident(), viewer.faction);
        let verdict = done
            .then_some(Verdict::AlreadyInspected)
            .or(out_of_reach)
            .or(recorded.filter(|verdict| !verdict.is_sensed()))
            .or(lead.map(|lead| Verdict::Duplicate { def: lead.def, at: lead.position }));
        Some((false, verdict.unwrap_or_default()))
    }
}

fn listener_of<'a>(viewer: &Viewer<'a>) -> Listener<'a> {
    Listener { pose: viewer.pose, eye: viewer.eye, perceiver: viewer.perceiver, def: viewer.def }
}
