//! What every armed behaviour shares. The library decides when and where to fire; the game decides
//! what a shot does.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    defs::Defs,
    faction::{Faction, FactionDef, Relation},
    navigation::NavAgent,
    sim::Neighbours,
    walls::Walls,
};

/// Metres that a shot keeps clear of an ally's body.
const MARGIN: f32 = 0.15;

/// A character has fired.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Who fired.
    pub shooter: Entity,
    /// Who it was meant for.
    pub target: Option<Entity>,
    /// Where it starts.
    pub from: Vec3,
    /// The point aimed at.
    pub toward: Vec3,
}

/// Marks a character whose fighting is done by a behaviour other than the guard's own.
///
/// A guard with this component stands aside during combat. The other behaviour moves, aims and
/// fires while [`Self::in_charge`] is true, and leaves the character alone otherwise.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct OwnTactics {
    pub(crate) in_charge: bool,
}

impl Default for OwnTactics {
    fn default() -> Self {
        Self { in_charge: true }
    }
}

impl OwnTactics {
    /// Always true for a character that is not also a guard.
    pub fn in_charge(&self) -> bool {
        self.in_charge
    }
}

/// Checks that a shot would pass no wall and no ally.
#[derive(SystemParam)]
pub struct FiringLine<'w, 's> {
    walls: Walls<'w, 's>,
    factions: Query<'w, 's, &'static Faction>,
    neighbours: Res<'w, Neighbours>,
    defs: Res<'w, Defs>,
}

impl FiringLine<'_, '_> {
    /// Whether `shooter` may fire from one point at another.
    pub fn is_clear(&self, shooter: Entity, from: Vec3, toward: Vec3) -> bool {
        self.ally_in_the_way(shooter, from, toward).is_none()
            && self.walls.solid_between(from, toward).is_none()
    }

    /// An ally of `shooter` who stands on the line. Allies are taken to be of the default agent size.
    pub(crate) fn ally_in_the_way(
        &self,
        shooter: Entity,
        from: Vec3,
        toward: Vec3,
    ) -> Option<Entity> {
        let (&ours, factions) = (self.factions.get(shooter).ok()?, self.defs.of::<FactionDef>());
        let is_ally = |other| {
            other != shooter
                && self
                    .factions
                    .get(other)
                    .is_ok_and(|&theirs| factions.relation(ours, theirs) == Relation::Friendly)
        };
        let line = toward - from;
        let on_line = |feet: Vec3, radius: f32, height: f32| {
            let share = ((feet - from).xz().dot(line.xz())
                / line.xz().length_squared().max(f32::EPSILON))
            .clamp(0.0, 1.0);
            let nearest = from + line * share;
            nearest.xz().distance(feet.xz()) < radius + MARGIN
                && (-MARGIN..height + MARGIN).contains(&(nearest.y - feet.y))
        };
        let usual = NavAgent::default();
        let near = self
            .neighbours
            .within(from.midpoint(toward), line.length() / 2.0 + usual.radius + MARGIN);
        let blockers = near.filter(|other| {
            on_line(other.position, usual.radius, usual.height) && is_ally(other.who.entity)
        });
        blockers.map(|other| other.who).min().map(|who| who.entity)
    }
}
