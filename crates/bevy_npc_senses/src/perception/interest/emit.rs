//! Making and cancelling points from game code.

use bevy::prelude::*;

use super::{InterestPoint, point::Draft};
use crate::{
    defs::DefName,
    faction::Faction,
    memory::Stimulus,
    sim::{Problems, SimId, SimIndex},
};

/// A point to be made. Pass it to [`EmitInterest::emit`].
#[derive(Clone, Debug)]
#[doc(alias = "distraction", alias = "noise")]
pub struct Interest {
    def: DefName,
    position: Vec3,
    loudness: f32,
    on: Option<Entity>,
    by: Option<Entity>,
    told_to: Option<Vec<Entity>>,
    meant_for: Option<Faction>,
    is_placed: bool,
    incident: Option<SimId>,
    report: Option<Stimulus>,
}

impl Interest {
    /// A point at a position.
    pub fn at(def: impl Into<DefName>, position: Vec3) -> Self {
        Self {
            def: def.into(),
            position,
            loudness: 1.0,
            on: None,
            by: None,
            told_to: None,
            meant_for: None,
            is_placed: false,
            incident: None,
            report: None,
        }
    }

    /// A point on an entity, whose colliders neither hide nor muffle it. If the entity is a
    /// character, the point is its doing.
    pub fn on(def: impl Into<DefName>, entity: Entity) -> Self {
        Self { on: Some(entity), by: Some(entity), ..Self::at(def, Vec3::ZERO) }
    }

    /// Scales its notice radius.
    pub fn loudness(self, loudness: f32) -> Self {
        Self { loudness, ..self }
    }

    /// Names the character whose doing it is. Allies are not distracted by it, and enemies who hear
    /// it take that character to be there.
    pub fn by(self, character: Entity) -> Self {
        Self { by: Some(character), ..self }
    }

    /// Makes this perceiver notice it at once, wherever it is, and nobody else: for a game's own
    /// senses and for scripts.
    pub fn told_to(self, perceiver: Entity) -> Self {
        self.told_to_all([perceiver])
    }

    /// The same for several, as by radio. To them it is one incident.
    pub fn told_to_all(self, perceivers: impl IntoIterator<Item = Entity>) -> Self {
        Self { told_to: Some(perceivers.into_iter().collect()), ..self }
    }

    /// Makes it mean something only to this faction and its friends.
    pub fn meant_for(self, faction: Faction) -> Self {
        Self { meant_for: Some(faction), ..self }
    }

    /// Puts a point that is on an entity somewhere other than at its origin.
    pub fn placed(self, position: Vec3) -> Self {
        Self { position, is_placed: true, ..self }
    }

    /// What its maker's allies learn from it, in place of what the maker knows of its enemy.
    pub(crate) fn telling(self, report: Stimulus) -> Self {
        Self { report: Some(report), ..self }
    }

    /// Joins an incident, unless that is over.
    pub(super) fn part_of(self, incident: Option<SimId>) -> Self {
        Self { incident, ..self }
    }

    fn place(self, point: Entity, world: &mut World) {
        let valid = self.position.is_finite() && self.loudness.is_finite();
        if !valid && let Some(problems) = world.get_resource::<Problems>() {
            problems.report(format!(
                "\"{}\" was emitted with a NaN or infinite position or loudness, and is dropped",
                self.def
            ));
        }
        let mut who = |entity: Option<Entity>| SimIndex::adopt(world, entity?);
        let (anchor, by) = (who(self.on), who(self.by));
        let mut told = self.told_to.iter().flatten().filter_map(|it| who(Some(*it)));
        let (told_to, also_told) = (told.next(), told.collect());
        let orphaned =
            self.on.is_some() && anchor.is_none() || self.told_to.is_some() && told_to.is_none();
        let Ok(mut point) = world.get_entity_mut(point) else { return };
        if valid && !orphaned {
            let Self { def, position, loudness, incident, report, meant_for, is_placed, .. } = self;
            point.insert(InterestPoint::waiting(
                Draft {
                    def,
                    position,
                    loudness,
                    anchor,
                    by,
                    told_to,
                    incident,
                    also_told,
                    meant_for,
                    is_placed,
                },
                report,
            ));
        } else {
            point.despawn();
        }
    }
}

/// Adds interest points to `Commands`. A point can be noticed from the next
/// [`NpcStage::Emit`](crate::sim::NpcStage::Emit) on.
pub trait EmitInterest {
    /// Makes a point, and returns its entity.
    fn emit(&mut self, interest: Interest) -> Entity;

    /// Makes a point at a position, and returns its entity.
    fn emit_interest(&mut self, def: impl Into<DefName>, position: Vec3) -> Entity {
        self.emit(Interest::at(def, position))
    }

    /// Removes a point and those emitted with it, even if the point itself has expired. Whoever
    /// has already noticed it does not know, and carries on.
    fn cancel_interest(&mut self, point: Entity);

    /// Removes every point on an entity, as when it is picked up.
    fn cancel_interests_on(&mut self, entity: Entity);
}

impl EmitInterest for Commands<'_, '_> {
    fn emit(&mut self, interest: Interest) -> Entity {
        let point = self.spawn_empty().id();
        self.queue(move |world: &mut World| interest.place(point, world));
        point
    }

    fn cancel_interest(&mut self, point: Entity) {
        self.queue(move |world: &mut World| {
            cancel(world, |entity, other| entity == point || other.emitted_with() == Some(point))
        });
    }

    fn cancel_interests_on(&mut self, entity: Entity) {
        self.queue(move |world: &mut World| {
            cancel(world, |_, point| point.source() == Some(entity))
        });
    }
}

fn cancel(world: &mut World, doomed: impl Fn(Entity, &InterestPoint) -> bool) {
    let mut points = world.query::<(Entity, &InterestPoint)>();
    let entities: Vec<_> = points
        .iter(world)
        .filter(|(entity, point)| doomed(*entity, point))
        .map(|(entity, _)| entity)
        .collect();
    for entity in entities {
        world.despawn(entity);
    }
}
