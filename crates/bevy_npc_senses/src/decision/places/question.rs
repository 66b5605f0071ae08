//! One character's question, and what a behaviour adds to the def that it asks by.

use bevy::prelude::*;

use super::{Anchor, Claims, Use};
use crate::{
    attention::Attention,
    defs::DefName,
    navigation::{NavAgent, mesh::Place},
    routine::Post,
    senses::Memory,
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
    pub anchors: Anchors,
    pub claims: &'a Claims,
}

/// What an asker knows the places of.
#[derive(Clone, Copy, Default)]
pub struct Anchors {
    enemy: Option<Vec3>,
    task: Option<Vec3>,
    post: Option<Vec3>,
    pub(super) leader: Option<Vec3>,
}

/// The components that [`Anchors`] come from, beside the [`Memory`].
pub type Duties<'a> = (Option<&'a Attention>, Option<&'a Post>);

impl Anchors {
    pub fn of(memory: Option<&Memory>, (attention, post): Duties) -> Self {
        Self {
            enemy: memory.and_then(|it| it.threat().or(it.prime_suspect())).map(|it| it.position),
            task: attention.and_then(Attention::task).map(|task| task.position),
            post: post.filter(|post| post.is_taken()).map(|post| post.position),
            leader: None,
        }
    }

    /// For a behaviour that has an enemy of its own in mind.
    pub fn against(self, enemy: Vec3) -> Self {
        Self { enemy: Some(enemy), ..self }
    }
}

impl Question<'_> {
    pub(super) fn anchor(&self, anchor: Anchor) -> Option<Vec3> {
        match anchor {
            Anchor::Me => Some(self.here.position),
            Anchor::Enemy => self.anchors.enemy,
            Anchor::Task => self.anchors.task,
            Anchor::Post => self.anchors.post,
            Anchor::Leader => self.anchors.leader,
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
