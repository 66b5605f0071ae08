//! Lifts and moving platforms, and where their decks are.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{Door, riding::Laden};
use crate::{
    physics::Bodies,
    sim::{Carries, Pose, Poses, Simulation},
};

/// Metres in a tick past which a deck has been put somewhere else, and takes nobody along.
const TELEPORT: f32 = 1.0;

/// A lift or moving platform. Its colliders, and those below it, are never baked. The top of each
/// one's box is a deck that carries whoever stands on it. A link with
/// [`LinkMover::Platform`](super::LinkMover::Platform) makes it part of a route.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct Platform {}

/// Moves a [`Platform`] to and fro by the simulation's clock, for a game with no mover of its own.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Platform)]
#[non_exhaustive]
pub struct Shuttle {
    /// Its translation at each end.
    pub stops: (Vec3, Vec3),
    /// Metres a second.
    pub speed: f32,
    /// Seconds for which it stands at each end.
    pub wait: f32,
}

impl Default for Shuttle {
    fn default() -> Self {
        Self::between(Vec3::ZERO, Vec3::ZERO)
    }
}

impl Shuttle {
    /// At 1 m a second, standing for 3 s at each end.
    pub fn between(first: Vec3, second: Vec3) -> Self {
        Self { stops: (first, second), speed: 1.0, wait: 3.0 }
    }

    /// Its translation at a time by [`Simulation::now`].
    pub fn at(&self, time: f64) -> Vec3 {
        let trip = f64::from(self.stops.0.distance(self.stops.1) / self.speed);
        let half = trip + f64::from(self.wait);
        let share = ((time % half - f64::from(self.wait)) / trip).clamp(0.0, 1.0) as f32;
        let share = if time % (2.0 * half) < half { share } else { 1.0 - share };
        self.stops.0.lerp(self.stops.1, if share.is_finite() { share } else { 0.0 })
    }
}

pub(super) fn move_shuttles(mut shuttles: Query<(&Shuttle, &mut Transform)>, sim: Res<Simulation>) {
    for (shuttle, transform) in &mut shuttles {
        transform.map_unchanged(|it| &mut it.translation).set_if_neq(shuttle.at(sim.now()));
    }
}

/// The top of a collider that may move.
#[derive(Clone, Copy)]
pub(super) struct Deck {
    pub entity: Entity,
    pub place: Isometry3d,
    /// Where it was on the last tick.
    pub before: Isometry3d,
    /// The middle of its top and half its width and depth, in metres in its own frame.
    pub top: Vec3,
    pub half: Vec2,
    /// False for a kinematic body that is baked like any other collider while it stands.
    pub is_platform: bool,
}

impl Deck {
    /// A point of the world in the frame that it had at `place`.
    pub fn local(place: Isometry3d, point: Vec3) -> Vec3 {
        place.inverse_transform_point(point).into()
    }

    /// The way from the nearest point of its top to a point in its own frame.
    pub fn offset_of(&self, local: Vec3) -> Vec3 {
        let half = Vec3::new(self.half.x, 0.0, self.half.y);
        local - local.clamp(self.top - half, self.top + half)
    }

    /// The same for a point of the world.
    pub fn offset_to(&self, point: Vec3) -> Vec3 {
        self.offset_of(Self::local(self.place, point))
    }

    pub fn has_moved(&self) -> bool {
        self.place != self.before
    }
}

/// In order of place, which is the same in every run.
#[derive(Resource, Default)]
pub(super) struct Decks(pub Vec<Deck>);

impl Decks {
    pub fn of(&self, entity: Entity) -> Option<&Deck> {
        self.0.iter().find(|deck| deck.entity == entity)
    }
}

pub(super) fn list_decks(
    platforms: Query<Entity, With<Platform>>,
    others: Query<(), Or<(With<Pose>, With<Carries>, With<Door>, With<Platform>)>>,
    (bodies, children, poses): (Bodies, Query<&Children>, Poses),
    (mut decks, mut loaded): (ResMut<Decks>, ResMut<LoadedDecks>),
    mut before: Local<EntityHashMap<Isometry3d>>,
) {
    before.clear();
    before.extend(decks.0.drain(..).map(|deck| (deck.entity, deck.place)));
    let kinematic = bodies.kinematic().filter(|entity| !others.contains(*entity));
    for (root, is_platform) in
        platforms.iter().map(|it| (it, true)).chain(kinematic.map(|it| (it, false)))
    {
        let parts = [root].into_iter().chain(children.iter_descendants(root));
        let parts = parts.filter(|&it| bodies.is_solid(it) && (it == root || !others.contains(it)));
        decks.0.extend(parts.filter_map(|entity| {
            let ((center, size), world) = (bodies.bounds(entity)?, poses.of(entity)?);
            let (place, half) = (world.to_isometry(), (size * world.scale).abs() / 2.0);
            let is_near = |old: &Isometry3d| old.translation.distance(place.translation) < TELEPORT;
            let before = before.get(&entity).copied().or_else(|| loaded.nearest(place));
            let before = before.filter(is_near).unwrap_or(place);
            let top = center * world.scale + Vec3::Y * half.y;
            let is_level = (place.rotation * Vec3::Y).y > 0.7 && half.is_finite();
            is_level.then_some(Deck { entity, place, before, top, half: half.xz(), is_platform })
        }));
    }
    loaded.0.clear();
    decks.0.sort_by_key(|deck| {
        (!deck.is_platform, deck.place.translation.to_array().map(f32::to_bits))
    });
}

/// Where each deck was on the last tick before a save, until the first tick after loading it.
#[derive(Resource, Default)]
pub(super) struct LoadedDecks(Vec<Isometry3d>);

impl LoadedDecks {
    /// Decks have no ids, but each has moved little in one tick.
    fn nearest(&self, place: Isometry3d) -> Option<Isometry3d> {
        let away = |old: &Isometry3d| old.translation.distance_squared(place.translation);
        self.0.iter().copied().min_by(|a, b| away(a).total_cmp(&away(b)))
    }
}

pub(super) fn save(world: &mut World) -> Vec<Isometry3d> {
    let listed = world.resource::<Decks>().0.iter().map(|deck| deck.place);
    listed.chain(world.resource::<LoadedDecks>().0.iter().copied()).collect()
}

pub(super) fn restore(world: &mut World, places: Vec<Isometry3d>) {
    world.resource_mut::<LoadedDecks>().0 = places;
}

/// A load is no movement, and nobody is carried until the decks have been listed afresh.
pub(super) fn around_load(world: &mut World) -> Box<dyn FnOnce(&mut World)> {
    world.resource_mut::<Decks>().0.clear();
    world.resource_mut::<LoadedDecks>().0.clear();
    world.resource_mut::<Laden>().0.clear();
    Box::new(|world| _ = world.run_system_cached(move_shuttles))
}
