//! Level of detail: who is far from all that matters, and whose turn it is.

use bevy::{
    ecs::{
        query::{IterQueryData, QueryEntityError, QueryItem, ROQueryItem},
        system::SystemParam,
    },
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Condition, Effort, Suspended, for_each_due};

/// Keeps characters in full detail round this entity, such as a player. While any entity has one,
/// calm characters who are far from them all get [`LowDetail`].
#[derive(Component, Clone, Copy, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform)]
#[doc(alias = "LOD", alias = "level of detail", alias = "significance")]
#[non_exhaustive]
pub struct DetailAnchor {
    /// Metres, on the ground plane.
    pub radius: f32,
}

impl Default for DetailAnchor {
    fn default() -> Self {
        Self::within(50.0)
    }
}

impl DetailAnchor {
    /// Full detail within this many metres.
    pub fn within(radius: f32) -> Self {
        Self { radius }
    }
}

/// How characters far from every [`DetailAnchor`] are run.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct DetailSettings {
    /// The most seconds between one's turns to walk, look and think.
    pub interval: f32,
    /// Metres beyond an anchor's radius at which they return to full detail, and so have time to part.
    pub margin: f32,
}

impl Default for DetailSettings {
    fn default() -> Self {
        Self { interval: 1.0, margin: 10.0 }
    }
}

/// On a calm character who is far from every [`DetailAnchor`]. It moves in long steps, so a game may
/// as well hide its model. The library adds and removes it.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct LowDetail {
    /// Ticks since its last turn, and how many there are to be until its next.
    ticks: u32,
    due: u32,
    /// Its translation after that turn. Any other is the game's doing.
    translation: Vec3,
}

impl LowDetail {
    /// Its first turn is on the next tick.
    pub(crate) fn at(translation: Vec3) -> Self {
        Self { ticks: 0, due: 0, translation }
    }

    /// On its turn, the seconds since its last, given those in a tick.
    pub(crate) fn elapsed(&self, dt: f32) -> f32 {
        self.ticks.max(1) as f32 * dt
    }

    /// Has its next turn come at most this many seconds after its last.
    #[doc(hidden)]
    pub fn turn_within(&mut self, seconds: f32, dt: f32) {
        self.due = self.due.min((seconds / dt).ceil() as u32);
    }

    pub(crate) fn end_turn(&mut self, translation: Vec3) {
        (self.ticks, self.translation) = (0, translation);
    }
}

/// Those in low detail who have their turn on this tick, in no set order.
#[derive(Resource, Default)]
#[doc(hidden)]
pub struct Turns(pub(crate) Vec<Entity>);

/// One whom the game has moved, struck down or suspended is seen to at once.
pub(super) fn wake_the_disturbed(
    disturbed: Query<
        (Entity, &LowDetail, &Transform, &Condition, Has<Suspended>),
        Or<(Changed<Transform>, Changed<Condition>, With<Suspended>)>,
    >,
    mut commands: Commands,
) {
    for (entity, low, transform, condition, is_suspended) in &disturbed {
        if transform.translation != low.translation || !condition.is_up() || is_suspended {
            commands.entity(entity).try_remove::<LowDetail>();
        }
    }
}

pub(super) fn list_turns(mut distant: Query<(Entity, &mut LowDetail)>, mut turns: ResMut<Turns>) {
    turns.0.clear();
    distant.iter_mut().for_each(|(entity, mut low)| {
        let low = low.bypass_change_detection();
        low.ticks += 1;
        if low.ticks >= low.due {
            low.due = u32::MAX;
            turns.0.push(entity);
        }
    });
}

/// The entities with a `C` that are in full detail or have their turn, for a system that must be able
/// to look the others up too.
#[derive(SystemParam)]
pub(crate) struct TurnTakers<'w, 's, C: Component> {
    near: Query<'w, 's, Entity, (With<C>, Without<LowDetail>)>,
    far: Query<'w, 's, (), (With<C>, With<LowDetail>)>,
    turns: Res<'w, Turns>,
}

impl<C: Component> TurnTakers<'_, '_, C> {
    /// In no set order, each with whether it is in low detail.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, bool)> {
        let far = self.turns.0.iter().filter(|it| self.far.contains(**it));
        self.near.iter().map(|it| (it, false)).chain(far.map(|it| (*it, true)))
    }
}

/// A query that passes over those in low detail, but on their turns.
#[derive(SystemParam)]
#[doc(hidden)]
pub struct InTurn<'w, 's, D: IterQueryData + 'static> {
    near: Query<'w, 's, D, Without<LowDetail>>,
    far: Query<'w, 's, D, With<LowDetail>>,
    turns: Res<'w, Turns>,
}

impl<'s, D: IterQueryData> InTurn<'_, 's, D> {
    /// How many it holds, in any detail.
    pub fn count(&self) -> usize {
        self.near.count() + self.far.count()
    }

    /// See [`for_each_due`].
    pub fn for_each_due(
        &mut self,
        effort: Effort,
        is_due: impl Fn(&QueryItem<'_, 's, D>) -> bool + Send + Sync,
        work: impl Fn(QueryItem<'_, 's, D>) + Send + Sync,
    ) {
        self.for_each_far(|item| {
            if is_due(&item) {
                work(item);
            }
        });
        for_each_due(&mut self.near, effort, is_due, work);
    }

    /// The same for all, whether it is their turn or not.
    pub(crate) fn for_all_due(
        &mut self,
        effort: Effort,
        is_due: impl Fn(&QueryItem<'_, 's, D>) -> bool + Send + Sync,
        work: impl Fn(QueryItem<'_, 's, D>) + Send + Sync,
    ) {
        for_each_due(&mut self.far, effort, &is_due, &work);
        for_each_due(&mut self.near, effort, &is_due, &work);
    }

    /// The same on one thread.
    pub(crate) fn visit(
        &mut self,
        is_due: impl Fn(&QueryItem<'_, 's, D>) -> bool,
        mut work: impl FnMut(QueryItem<'_, 's, D>),
    ) {
        self.for_each_far(|item| {
            if is_due(&item) {
                work(item);
            }
        });
        for item in self.near.iter_mut().filter(|item| is_due(item)) {
            work(item);
        }
    }

    fn for_each_far(&mut self, mut work: impl FnMut(QueryItem<'_, 's, D>)) {
        let mut items = self.far.iter_many_mut(&self.turns.0);
        while let Some(item) = items.fetch_next() {
            work(item);
        }
    }

    pub(crate) fn get(&self, entity: Entity) -> Result<ROQueryItem<'_, 's, D>, QueryEntityError> {
        self.near.get(entity).or_else(|_| self.far.get(entity))
    }

    pub(crate) fn get_mut(
        &mut self,
        entity: Entity,
    ) -> Result<QueryItem<'_, 's, D>, QueryEntityError> {
        self.near.get_mut(entity).or_else(|_| self.far.get_mut(entity))
    }
}
