//! The guards who have more on their minds than their routine, so that the rest cost little.

use bevy::{
    ecs::{
        entity::EntityIndexSet,
        query::{IterQueryData, QueryItem},
    },
    prelude::*,
};

use super::GuardState;

/// It is drawn up afresh once guards have chosen their states.
#[derive(Resource, Default)]
pub(super) struct Roster {
    pub guards: EntityIndexSet,
    /// What each has chosen.
    pub states: Vec<GuardState>,
}

impl Roster {
    /// Those who have chosen any of these states, none of which may be `Routine`.
    pub fn among<'a, 's, D: IterQueryData, const N: usize>(
        &self,
        query: &'a mut Query<'_, 's, D>,
        wanted: [GuardState; N],
    ) -> impl Iterator<Item = QueryItem<'a, 's, D>> {
        let mut is_wanted = self.states.iter().map(move |state| wanted.contains(state));
        query.iter_many_unique_mut(
            self.guards.iter().filter(move |_| is_wanted.next() == Some(true)),
        )
    }
}

/// A run condition: some guard has chosen one of these states.
pub(super) fn any_in<const N: usize>(wanted: [GuardState; N]) -> impl Fn(Res<Roster>) -> bool {
    move |roster| roster.states.iter().any(|state| wanted.contains(state))
}
