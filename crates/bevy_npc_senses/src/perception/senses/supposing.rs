//! What a character would make of someone who is not there.

use bevy::{math::bounding::BoundingSphere, prelude::*};
use smallvec::SmallVec;

use super::{Perceivable, Viewer, targets::Target, trespass::Areas};
use crate::{
    faction::{Faction, Party, Relation},
    light::Lights,
    walls::Walls,
};

/// Someone who is tried at one place after another.
#[derive(Clone, Copy)]
pub(crate) struct Supposed<'a> {
    pub party: Party,
    /// The faction that it is disguised as.
    pub disguise: Option<Faction>,
    pub areas: Option<&'a Areas>,
}

impl Supposed<'_> {
    fn trespasses(&self, feet: Vec3, seems: Faction, viewer: &Viewer) -> bool {
        self.areas.is_some_and(|areas| areas.forbid(feet, seems, viewer.faction))
    }
}

impl Viewer<'_> {
    /// The faction that it would wrongly take someone at `feet` to be of.
    fn would_mistake(&self, other: Supposed, feet: Vec3) -> Option<Faction> {
        other.disguise.filter(|_| feet.distance(self.eye.feet()) >= self.def.unmask_distance)
    }

    /// Whether it would take someone whom it saw at `feet` for a friend.
    pub(crate) fn would_trust(&self, other: Supposed, feet: Vec3) -> bool {
        let seems = self.would_mistake(other, feet);
        seems.is_some_and(|it| self.relations.of_factions(self.faction, it) == Relation::Friendly)
    }

    /// Whether it would do anything about someone whom it saw at `feet`.
    pub(crate) fn would_mind(&self, other: Supposed, feet: Vec3) -> bool {
        let (seems, is_sought) = match self.would_mistake(other, feet) {
            Some(seems) => {
                (seems, self.relations.of_factions(self.faction, seems) == Relation::Hostile)
            }
            None => (other.party.faction, self.def.looks_out_for(self.regard(other.party))),
        };
        is_sought || other.trespasses(feet, seems, self)
    }

    /// Whether it would take notice of an everyday noise that someone made at `feet`.
    pub(crate) fn would_mind_noise(&self, other: Supposed, feet: Vec3) -> bool {
        let me = Party { entity: self.pose.who().entity, faction: self.faction };
        let is_let_be = self.relations.tolerates(me, other.party)
            && !other.trespasses(feet, other.party.faction, self);
        !is_let_be && self.regard(other.party) != Relation::Friendly
    }

    /// Whether it would see or feel this body if it stood at `feet` now, whoever that is.
    pub(crate) fn would_sense(
        &self,
        body: &Perceivable,
        feet: Vec3,
        (walls, lights): (&Walls, &Lights),
    ) -> bool {
        let scale = Vec3::new(1.0, body.stature, 1.0);
        let samples: SmallVec<[Vec3; 4]> =
            body.samples.iter().map(|it| feet + *it * scale).collect();
        let middle = samples.iter().sum::<Vec3>() / samples.len().max(1) as f32;
        let girth = samples.iter().map(|it| it.distance(middle)).fold(0.0, f32::max);
        let mut target =
            Target::supposed(body, self.faction, feet, BoundingSphere::new(middle, girth));
        target.stands_out = true;
        // Light takes rays, so it is measured only for what is in view.
        if self.frame(&target, &samples).is_err() {
            return false;
        }
        target.light = lights.at(middle);
        let frame = self.frame(&target, &samples);
        frame.is_ok_and(|it| self.look(it, &target, &samples, walls, &mut default()).1.is_some())
    }
}
