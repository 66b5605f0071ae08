//! One character's question, and what a behaviour adds to the def that it asks by.

use bevy::prelude::*;

use super::{Anchor, Claims, Use};
use crate::{
    defs::DefName,
    navigation::{NavAgent, mesh::Place},
    sim::Who,
};

/// All that an answer may rest on.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub asker: Who,
    /// The name of its `PlaceDef`.
    pub def: DefName,
    pub agent: &'a NavAgent,
    /// Where it stands.
    pub here: Place,
    /// Metres above its feet.
    pub eye_height: f32,
    pub enemy: Option<Vec3>,
    pub task: Option<Vec3>,
    pub post: Option<Vec3>,
    pub claims: &'a Claims,
}

impl Question<'_> {
    pub(super) fn anchor(&self, anchor: Anchor) -> Option<Vec3> {
        match anchor {
            Anchor::Me => Some(self.here.position),
            Anchor::Enemy => self.enemy,
            Anchor::Task => self.task,
            Anchor::Post => self.post,
        }
    }
}

/// What a behaviour wants a place for. Candidates go by their index among those that it offered.
pub trait Purpose {
    /// It keeps clear of the claims for this use by itself.
    const USE: Option<Use>;
    /// True if [`Self::hope`] needs the real walk. Or else walks are found only for places that suit.
    const WALKS_FIRST: bool = false;

    /// Metres within which its candidates lie, and of the longest walk, given the def's `detour`.
    fn extent(&self, detour: f32) -> (f32, f32);

    /// Its own score at best, by cheap tests. `None` rules the place out.
    fn hope(&self, _index: usize, _walk: f32) -> Option<f32> {
        Some(0.0)
    }

    /// Its costly tests of the place itself.
    fn suits(&self, _index: usize, _place: Place) -> bool {
        true
    }

    /// The score that a place loses for the way there. `None` rules it out.
    fn toll(&self, _index: usize, _place: Place, _route: &dyn Fn() -> Vec<Vec3>) -> Option<f32> {
        Some(0.0)
    }

    /// Whether to stop, after trying so many of which so many passed, when no other `can_win` or not.
    fn is_done(&self, _tried: usize, _passed: usize, can_win: bool) -> bool {
        !can_win
    }
}
