//! Whom a character takes someone in view to be, and whether they should be there.

use super::{Memory, PerceiverDef, sight::View, trespass::Areas};
use crate::{
    faction::{Party, Relation, RelationTable},
    sim::{Simulation, Who},
};

/// One observer's side of recognising.
pub(super) struct Recognition<'a> {
    pub me: Party,
    pub def: &'a PerceiverDef,
    pub relations: RelationTable<'a>,
    pub areas: &'a Areas,
    pub sim: &'a Simulation,
}

/// Someone in view.
pub(super) struct Sighting<'a> {
    pub who: Who,
    pub party: Party,
    pub view: &'a View,
    /// Metres.
    pub distance: f32,
    /// The awareness that this tick's look is worth.
    pub gain: f32,
}

impl Recognition<'_> {
    /// How it regards whom it sees. `None` if that is nobody to keep in mind.
    pub fn size_up(&self, memory: &mut Memory, seen: &Sighting) -> Option<Relation> {
        let (view, truly) = (seen.view, self.relations.regard(self.me, seen.party));
        let trespasses = |faction| self.areas.forbid(view.position, faction, self.me.faction);
        let offence = self.relations.offence(self.me.entity, seen.who.entity);
        let is_plain = view.guise.is_none()
            && offence.is_none()
            && memory.impression_of(seen.who.entity).is_none()
            && (truly == Relation::Hostile || !trespasses(seen.party.faction));
        if is_plain {
            return self.def.looks_out_for(truly).then_some(truly);
        }
        let (def, sim) = (self.def, self.sim);
        let known = memory.of(seen.who.entity);
        let was_in_view = known.is_some_and(|it| it.was_seen_within(def.change_time, sim));
        let impression = memory.impression(seen.who, seen.party.faction);
        let coat = view.guise.map_or(0, |guise| guise.coat);
        if coat != impression.coat {
            let saw_change = was_in_view || sim.since(impression.seen_at) < def.change_time;
            impression.scrutiny = if saw_change { 1.0 } else { 0.0 };
        }
        if seen.distance < def.unmask_distance {
            impression.scrutiny += sim.dt() / def.unmask_time.max(f32::EPSILON);
        }
        let attacked_at = view.guise.and_then(|guise| guise.attacked_at);
        if impression.scrutiny >= 1.0
            || attacked_at.is_some_and(|time| sim.since(time) < def.culprit_time)
        {
            (impression.blown, impression.scrutiny) = (impression.blown.max(coat), 0.0);
        }
        (impression.coat, impression.position, impression.seen_at) =
            (coat, view.position, sim.now());
        let guise = view.guise.filter(|_| impression.is_fooled());
        (impression.seems, impression.relation) = match guise {
            Some(it) => (it.faction, self.relations.of_factions(self.me.faction, it.faction)),
            None => (seen.party.faction, truly),
        };
        let is_enemy = impression.relation == Relation::Hostile;
        impression.crime = offence.filter(|_| guise.is_none());
        let is_at_fault = impression.crime.is_some() || trespasses(impression.seems);
        impression.trespass = match !is_enemy && is_at_fault {
            true => (impression.trespass + seen.gain / def.suspicious_at).min(1.0),
            false => 0.0,
        };
        impression.is_excused &= impression.trespass > 0.0;
        (is_enemy || guise.is_none() && def.looks_out_for(truly)).then_some(impression.relation)
    }

    /// Lets go of those out of sight. A coat that is blown is never forgotten.
    pub fn fade(&self, memory: &mut Memory, is_there: impl Fn(Who) -> bool) {
        memory.impressions.retain_mut(|impression| {
            let unseen = self.sim.since(impression.seen_at);
            // A step behind a pillar must not earn a fresh warning.
            let is_caught = impression.trespass >= 1.0;
            if unseen > if is_caught { self.def.trespass_time } else { self.def.hold_time } {
                impression.trespass = 0.0;
            }
            if unseen > self.def.hold_time {
                impression.scrutiny =
                    (impression.scrutiny - self.def.decay * self.sim.dt()).max(0.0);
            }
            is_there(impression.who) && (impression.blown != 0 || unseen <= self.def.forget_after)
        });
    }
}
