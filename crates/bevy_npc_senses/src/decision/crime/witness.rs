//! The crimes that a character knows of, and how it regards their culprits.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{CrimeDef, Response};
use crate::{
    annotate::{Annotations, coordinates},
    brain::BrainState,
    defs::{DefName, DefTable, Defs},
    faction::{OpinionIndex, Relation},
    senses::Memory,
    sim::{Pose, SimIndex, Simulation, Who},
};

/// The crimes that one character keeps in mind.
const MOST_OFFENCES: usize = 16;

/// A crime that a character knows of.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offence {
    /// The name of its [`CrimeDef`].
    pub kind: DefName,
    /// Who did it.
    pub culprit: Who,
    /// Where the culprit was.
    pub position: Vec3,
    /// When, by [`Simulation::now`].
    pub time: f64,
    /// Who told of it, if it was not seen.
    pub told_by: Option<Who>,
    /// When the culprit was warned about it.
    pub warned_at: Option<f64>,
    pub(super) number: u64,
    pub(super) victim: Option<Who>,
    /// The disguise that it was done in. 0 is none.
    pub(super) coat: u64,
    /// Whether it was done after a warning.
    pub(super) is_defiant: bool,
}

/// On a character who knows of a crime. Remove it, or call [`Self::forgive`], to have it forget.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Witness(pub(super) Vec<Offence>);

/// What a witness makes of a culprit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stance {
    Enemy,
    /// For this kind of crime.
    Warns(DefName),
    HasWarned,
}

impl Witness {
    /// The crimes that it knows of, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Offence> {
        self.0.iter()
    }

    /// Forgets what one character has done, as for a bribe or a fine.
    pub fn forgive(&mut self, culprit: Entity) {
        self.0.retain(|offence| offence.culprit.entity != culprit);
    }

    /// True if it did not know of it. One that it did may have gone on past a warning.
    pub(super) fn learn(&mut self, mut offence: Offence, def: &CrimeDef) -> bool {
        let warnings =
            self.0.iter().filter(|it| it.culprit == offence.culprit).filter_map(|it| it.warned_at);
        let warned_at = warnings.reduce(f64::min);
        if let Some(known) = self.0.iter_mut().find(|it| it.number == offence.number) {
            known.is_defiant |= offence.is_defiant
                || warned_at.is_some_and(|it| offence.time > it + f64::from(def.grace));
            (known.time, known.warned_at) =
                (known.time.max(offence.time), known.warned_at.or(offence.warned_at));
            return false;
        }
        offence.is_defiant |= warned_at.is_some_and(|it| offence.time > it);
        self.0.drain(..self.0.len().saturating_sub(MOST_OFFENCES - 1));
        self.0.push(offence);
        true
    }

    pub(super) fn stance(
        &self,
        culprit: Who,
        brain: Option<&BrainState>,
        defs: &DefTable<CrimeDef>,
    ) -> Stance {
        let mut known = self.0.iter().filter(|offence| offence.culprit == culprit);
        let is_grave =
            |it: &Offence| it.is_defiant || defs.get(it.kind).response == Response::Attack;
        if !warns(brain) || known.clone().any(is_grave) {
            return Stance::Enemy;
        }
        known
            .find(|it| it.warned_at.is_none())
            .map_or(Stance::HasWarned, |it| Stance::Warns(it.kind))
    }
}

pub(super) fn warns(brain: Option<&BrainState>) -> bool {
    brain.is_some_and(|brain| brain.can_do("Challenge"))
}

impl Stance {
    pub fn note(self, pair: (Entity, Entity), index: &mut OpinionIndex) {
        match self {
            Self::Enemy => _ = index.relations.insert(pair, Relation::Hostile),
            Self::Warns(kind) => _ = index.offences.insert(pair, kind),
            Self::HasWarned => {}
        }
    }
}

/// Forgets what is old, and enters the rest among this tick's opinions.
pub(super) fn regard(
    mut witnesses: Query<(Entity, &mut Witness, &Memory, Option<&BrainState>)>,
    (defs, sim, living): (Res<Defs>, Res<Simulation>, Res<SimIndex>),
    mut index: ResMut<OpinionIndex>,
    mut commands: Commands,
) {
    let defs = defs.of::<CrimeDef>();
    for (entity, mut witness, memory, brain) in &mut witnesses {
        witness.bypass_change_detection().0.retain_mut(|offence| {
            let is_hunted =
                |culprit| warns(brain) && memory.of(culprit).is_some_and(|it| it.is_threat);
            living.follow(&mut offence.culprit)
                && (sim.since(offence.time) < defs.get(offence.kind).remember
                    || is_hunted(offence.culprit.entity))
        });
        for offence in &witness.0 {
            witness
                .stance(offence.culprit, brain, defs)
                .note((entity, offence.culprit.entity), &mut index);
        }
        if witness.0.is_empty() {
            commands.entity(entity).try_remove::<Witness>();
        }
    }
}

pub(super) fn annotate(
    witnesses: Query<(&Pose, &Witness)>,
    names: Query<&Name>,
    mut notes: ResMut<Annotations>,
) {
    let name = |who: Who| {
        names
            .get(who.entity)
            .map_or_else(|_| format!("#{}", who.id.get()), |it| format!("{:?}", it.as_str()))
    };
    for (pose, witness) in witnesses.iter().sort_by_key::<&Pose, _>(|it| it.id()) {
        notes.ring(pose.position(), 0.45, [244, 114, 182, 220]);
        for offence in witness.iter() {
            let source = offence
                .told_by
                .map_or("saw it".to_owned(), |it| format!("was told by {}", name(it)));
            let warned =
                if offence.warned_at.is_some() { ", and a warning has been given" } else { "" };
            let (kind, culprit, place) =
                (offence.kind, name(offence.culprit), coordinates(offence.position));
            notes.line(
                pose.who().entity,
                format_args!("Knows of {kind} by {culprit} at {place}: it {source}{warned}"),
            );
        }
    }
}
