//! What becomes of a point once it has been seen, heard or smelt.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Memory, Perceiver, PerceiverDef, Sense, Stimulus, trespass::Areas};
use crate::{
    defs::{DefName, Defs},
    faction::{Faction, Party, Relation, RelationTable, Relations},
    interest::{Incidents, InterestDef, InterestKind, InterestPoint, Needs},
    navigation::{Door, NavAgent},
    sim::{Condition, Pose, SimId, Simulation, Who},
    verdict::Verdict,
};

/// A character has noticed an interest point.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Noticed {
    /// Who noticed.
    pub perceiver: Entity,
    /// The point's entity.
    pub point: Entity,
    /// The point's def.
    pub def: DefName,
    /// Where the point is.
    pub position: Vec3,
    /// The way that it seemed to come from, of length 1: for a sound, round the last corner.
    pub direction: Vec3,
    /// How it was noticed.
    pub sense: Sense,
}

/// A point that a character has in mind. For a trail it is the newest part sensed.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lead {
    /// The point, which may have expired.
    pub point: Who,
    /// The id of the first point of its incident.
    pub incident: SimId,
    /// The point's def.
    pub def: DefName,
    /// Where it was when last sensed.
    pub position: Vec3,
    /// The way that it seemed to come from, of length 1.
    pub direction: Vec3,
    /// The entity that it was emitted on.
    pub source: Option<Who>,
    /// When its incident began, by [`Simulation::now`].
    pub appeared: f64,
    /// When it was first seen, if it was noticed by sight.
    #[serde(default)]
    #[reflect(default)]
    pub seen_at: Option<f64>,
    pub(crate) kept_until: f64,
    /// The character has had enough of it, and lets it be while it stays in mind.
    pub(crate) dismissed: bool,
}

impl Lead {
    fn is_on(&self, point: &InterestPoint) -> bool {
        self.point == point.who() || self.incident == point.incident() && self.def == point.def()
    }
}

/// The interest points that a character has in mind.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Leads(pub(crate) Vec<Lead>);

impl Leads {
    /// The leads, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Lead> {
        self.0.iter()
    }

    pub(crate) fn on(&self, point: &InterestPoint) -> Option<&Lead> {
        self.0.iter().find(|lead| lead.is_on(point))
    }

    /// Whether sensing this point again before `time` would tell nothing new.
    pub(super) fn covers(&self, point: &InterestPoint, def: &InterestDef, time: f64) -> bool {
        self.on(point).is_some_and(|lead| {
            let unchanged = lead.point == point.who() && lead.position == point.position();
            lead.point > point.who() || unchanged && lead.kept_until >= time.min(point.expiry(def))
        })
    }
}

/// What the senses made of points this tick.
#[derive(Resource, Default)]
pub(super) struct Sensed(pub Vec<Sensing>);

pub(super) struct Sensing {
    pub point: Who,
    pub perceiver: Who,
    pub verdict: Verdict,
    pub direction: Vec3,
}

pub(super) fn keep_incidents(
    leads: Query<&Leads>,
    mut incidents: ResMut<Incidents>,
    sim: Res<Simulation>,
) {
    if incidents.is_sweep_due(&sim) {
        leads.iter().flat_map(Leads::iter).for_each(|lead| incidents.keep(lead.incident));
    }
}

pub(super) fn notice_points(
    mut sensed: ResMut<Sensed>,
    mut points: Query<&mut InterestPoint>,
    mut perceivers: Query<(
        &Pose,
        &Perceiver,
        &Faction,
        &Condition,
        Option<&Needs>,
        &mut Leads,
        &mut Memory,
    )>,
    (incidents, relations, areas): (Res<Incidents>, Relations, Res<Areas>),
    (agents, doors): (Query<&NavAgent>, Query<&Door>),
    defs: Res<Defs>,
    sim: Res<Simulation>,
    mut noticed: MessageWriter<Noticed>,
) {
    let (interest_defs, perceiver_defs, relations) =
        (defs.of::<InterestDef>(), defs.of::<PerceiverDef>(), relations.table());
    for (_, _, faction, _, _, mut leads, _) in
        perceivers.iter_mut().filter(|(.., leads, _)| !leads.0.is_empty())
    {
        leads.0.retain(|lead| {
            lead.kept_until >= sim.now() && !incidents.is_done(lead.incident, *faction)
        });
    }
    for point in points.iter().filter(|point| point.is_new(&sim)) {
        let verdict =
            Verdict::Sensed { sense: interest_defs.get(point.def()).kind.into(), strength: 1.0 };
        let told = point.told_to().filter_map(|who| perceivers.get(who.entity).ok());
        sensed.0.extend(told.filter(|(pose, ..)| pose.is_up()).map(|(pose, ..)| {
            let direction = (point.position() - pose.position()).normalize_or_zero();
            Sensing { point: point.who(), perceiver: pose.who(), verdict, direction }
        }));
    }
    sensed.0.sort_unstable_by_key(|sensing| (sensing.point, sensing.perceiver));

    for Sensing { point, perceiver: who, verdict, direction } in sensed.0.drain(..) {
        let (Ok(mut point), Ok(character)) =
            (points.get_mut(point.entity), perceivers.get_mut(who.entity))
        else {
            continue;
        };
        let (_, perceiver, &faction, &condition, needs, mut leads, mut memory) = character;
        let Verdict::Sensed { sense, .. } = verdict else {
            point.record(who, verdict);
            continue;
        };
        let def = interest_defs.get(point.def());
        let me = Party { entity: who.entity, faction };
        let senses = perceiver_defs.get(perceiver.def);
        let relation = point.culprit().map(|culprit| relations.regard(me, culprit));
        let is_trusted = !def.starts_combat && trusts_maker(&memory, &point, senses, &sim);
        if point.first_sensed_by(who) && !is_trusted {
            memory.extend(news(&point, def, who, relation, sense));
        }
        let is_theirs = |side| relations.of_factions(faction, side) != Relation::Friendly;
        let has_key = || {
            let door = point.source().and_then(|source| doors.get(source).ok());
            door.zip(agents.get(who.entity).ok())
                .is_some_and(|(door, agent)| agent.has_key_to(door))
        };
        let is_let_be = |maker: Party| {
            relations.tolerates(me, maker)
                && !areas.forbid(point.position(), maker.faction, faction)
        };
        let refusal = if is_trusted && !def.distracts_allies
            || is_own_sides(&point, def, who, faction, relations)
        {
            Some(Verdict::FromAlly)
        } else if def.everyday && point.culprit().is_some_and(is_let_be) {
            Some(Verdict::Tolerated)
        } else if point.meant_for().is_some_and(is_theirs) {
            Some(Verdict::Private)
        } else if def.need.is_some_and(|need| !Needs::include(needs, condition, need)) {
            Some(Verdict::NotNeeded)
        } else if def.unlocks && relation != Some(Relation::Friendly) {
            Some(Verdict::Private)
        } else if def.unlocks && !has_key() {
            Some(Verdict::NoKey)
        } else if incidents.is_done(point.incident(), faction) {
            Some(Verdict::AlreadyInspected)
        } else {
            duplicate(&leads, &point, def)
                .map(|lead| Verdict::Duplicate { def: lead.def, at: lead.position })
        };
        point.record(who, refusal.unwrap_or(verdict));
        let incident = incidents.counted_as(point.incident(), faction);
        let fresh = Lead {
            point: point.who(),
            incident,
            def: point.def(),
            position: point.position(),
            direction,
            source: point.anchor(),
            appeared: incidents.began(incident),
            seen_at: (sense == Sense::Sight && point.is_public()).then(|| sim.now()),
            kept_until: sim.now() + f64::from(senses.lead_time),
            dismissed: false,
        };
        if refusal.is_none() && follow(&mut leads, &point, fresh) {
            noticed.write(Noticed {
                perceiver: who.entity,
                point: point.who().entity,
                def: point.def(),
                position: point.position(),
                direction,
                sense,
            });
        }
    }
}

/// Whether a point is no distraction, since the character or an ally made it.
pub(super) fn is_own_sides(
    point: &InterestPoint,
    def: &InterestDef,
    who: Who,
    faction: Faction,
    relations: RelationTable,
) -> bool {
    let me = Party { entity: who.entity, faction };
    let is_ally = |culprit| relations.regard(me, culprit) == Relation::Friendly;
    point.is_made_by(who) || !def.distracts_allies && point.culprit().is_some_and(is_ally)
}

/// Whether it has lately seen the point's maker in a friend's coat.
fn trusts_maker(
    memory: &Memory,
    point: &InterestPoint,
    def: &PerceiverDef,
    sim: &Simulation,
) -> bool {
    point.culprit().and_then(|culprit| memory.impression_of(culprit.entity)).is_some_and(|it| {
        it.is_fooled()
            && it.relation == Relation::Friendly
            && sim.since(it.seen_at) < def.trust_time
    })
}

/// What a point tells of an enemy. Priority and duplicates never stand in the way of this.
fn news(
    point: &InterestPoint,
    def: &InterestDef,
    hearer: Who,
    relation: Option<Relation>,
    sense: Sense,
) -> Option<Stimulus> {
    match (relation, point.report()) {
        _ if point.is_made_by(hearer) => None,
        (Some(Relation::Friendly), Some(report)) => Some(report.clone()),
        (Some(Relation::Hostile), _) if def.starts_combat || def.kind == InterestKind::Noise => {
            let awareness = if def.starts_combat { 1.0 } else { 0.0 };
            Some(
                Stimulus::new(point.culprit().map(|it| it.entity), point.position(), sense)
                    .with_awareness(awareness),
            )
        }
        (Some(Relation::Friendly) | None, _) if def.starts_combat => {
            Some(Stimulus::new(None, point.position(), sense).with_awareness(1.0))
        }
        _ => None,
    }
}

fn duplicate<'a>(leads: &'a Leads, point: &InterestPoint, def: &InterestDef) -> Option<&'a Lead> {
    let twin = |lead: &&Lead| {
        lead.def == point.def()
            && !lead.dismissed
            && lead.position.distance(point.position()) < def.duplicate_radius
    };
    leads.iter().find(twin).filter(|_| leads.on(point).is_none())
}

/// Takes up or renews the lead on a point. True if the point is new to the character.
fn follow(leads: &mut Leads, point: &InterestPoint, fresh: Lead) -> bool {
    let Some(lead) = leads.0.iter_mut().find(|lead| lead.is_on(point)) else {
        leads.0.reserve_exact(1);
        leads.0.push(fresh);
        return true;
    };
    let newer = fresh.point > lead.point;
    if fresh.point >= lead.point {
        *lead = Lead {
            dismissed: lead.dismissed,
            seen_at: lead.seen_at.or(fresh.seen_at),
            kept_until: fresh.kept_until.max(lead.kept_until),
            ..fresh
        };
    }
    newer
}
