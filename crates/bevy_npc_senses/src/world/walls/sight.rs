//! Lines of sight. Those from one eye to one target share a single search of the level.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::Walls;
use crate::{
    faction::{Faction, Party},
    physics::{Segment, Solid},
};

/// The outcome of one line of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SightLine {
    /// The share that gets through smoke and foliage: 1 in clear air.
    Clear(f32),
    /// The collider, or the door that it belongs to, that is in the way.
    Blocked(Entity),
}

impl SightLine {
    /// Whether nothing solid is in the way.
    pub fn is_clear(self) -> bool {
        matches!(self, Self::Clear(_))
    }
}

/// The collider that last blocked a view. It usually still does, and then there is nothing to search
/// for. It is only tried first, so it changes no answer but which of two walls is named.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LastBlocker(Option<u32>);

/// One line while it is being cast.
struct Line {
    ray: Option<Segment>,
    /// Wide, so that the order in which veils are met does not show in the result.
    clarity: f64,
    blocker: Option<Entity>,
}

#[derive(Clone, Copy)]
enum Effect {
    Passes,
    Dims(f32),
    Blocks(Entity),
}

impl Walls<'_, '_> {
    /// A line of sight. It passes glass, triggers, the colliders on or under `own` entities, and
    /// characters whose faction is `see_past`.
    pub fn sight(
        &self,
        from: Vec3,
        to: Vec3,
        own: &[Entity],
        see_past: impl Fn(Faction) -> bool,
    ) -> SightLine {
        self.sight_fan(
            from,
            &[to],
            own,
            |party| see_past(party.faction),
            &mut LastBlocker::default(),
        )[0]
    }

    /// The same for each of several ends that lie close together.
    pub(crate) fn sight_fan(
        &self,
        from: Vec3,
        ends: &[Vec3],
        own: &[Entity],
        see_past: impl Fn(Party) -> bool,
        last_blocker: &mut LastBlocker,
    ) -> SmallVec<[SightLine; 4]> {
        let line = |&to: &Vec3| Line { ray: Segment::new(from, to), clarity: 1.0, blocker: None };
        let mut lines: SmallVec<[Line; 4]> = ends.iter().map(line).collect();
        let tried = last_blocker.0.take();
        let mut blocks_the_rest = |solid: Solid| {
            if self.apply(solid, &mut lines, own, &see_past) {
                last_blocker.0.get_or_insert(solid.id.index);
            }
            lines.iter().all(|line| line.blocker.is_some())
        };
        let again = tried.and_then(|index| self.solids.at_index(index));
        if !again.is_some_and(&mut blocks_the_rest) {
            let (min, max) = ends
                .iter()
                .fold((Vec3::MAX, Vec3::MIN), |(min, max), end| (min.min(*end), max.max(*end)));
            let (way, girth) = (min.midpoint(max) - from, (max - min) / 2.0);
            if way.is_finite() && girth.is_finite() {
                self.solids.any_near(from, way, girth, |solid| {
                    Some(solid.id.index) != tried && blocks_the_rest(solid)
                });
            }
        }
        let outcome = |line: &Line| {
            line.blocker.map_or(SightLine::Clear(line.clarity as f32), SightLine::Blocked)
        };
        lines.iter().map(outcome).collect()
    }

    /// Dims or blocks the open lines that cross a collider. True if it blocked any.
    fn apply(
        &self,
        collider: Solid,
        lines: &mut [Line],
        own: &[Entity],
        see_past: &impl Fn(Party) -> bool,
    ) -> bool {
        if !collider.is_admitted {
            return false;
        }
        let mut effect = None;
        for line in lines.iter_mut().filter(|line| line.blocker.is_none()) {
            if line.ray.is_some_and(|ray| collider.crosses(&ray)) {
                match *effect.get_or_insert_with(|| self.effect(collider, own, see_past)) {
                    Effect::Passes => break,
                    Effect::Dims(clarity) => line.clarity *= f64::from(clarity.clamp(0.0, 1.0)),
                    Effect::Blocks(entity) => line.blocker = Some(entity),
                }
            }
        }
        matches!(effect, Some(Effect::Blocks(_)))
    }

    fn effect(&self, collider: Solid, own: &[Entity], see_past: &impl Fn(Party) -> bool) -> Effect {
        let entity = collider.entity;
        let Some(surface) = self.surface(entity, own) else { return Effect::Passes };
        let is_seen_past = surface.character && surface.party.is_some_and(see_past);
        match surface.veil {
            Some(clarity) => Effect::Dims(clarity),
            None if collider.is_sensor || surface.glass || is_seen_past => Effect::Passes,
            None => Effect::Blocks(surface.closed_door.unwrap_or(entity)),
        }
    }
}
