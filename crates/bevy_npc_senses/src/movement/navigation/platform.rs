//! Lifts and moving platforms, and where their decks are.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{Door, NavSettings, Shuttle, boarding::Laden, shuttle::move_shuttles};
use crate::{
    physics::Bodies,
    sim::{Carries, Pose, Poses},
};

/// Metres above and below a deck within which feet are on it, and a landing is level with it.
pub(crate) const STEP: f32 = 0.35;
/// Metres in a tick past which a deck has been put somewhere else, and takes nobody along.
pub(super) const TELEPORT: f32 = 1.0;

/// A lift or moving platform. Its colliders, and those below it, are never baked. The top of each
/// one's box is a deck that carries whoever stands on it. A link with
/// [`LinkMover::Platform`](super::LinkMover::Platform) makes it part of a route.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
#[doc(alias = "elevator", alias = "lift", alias = "moving platform")]
pub struct Platform {}

/// Keeps platforms from carrying a character with no `NavAgent`, as the game does that itself. One
/// with a dynamic body or a character controller is left to physics without it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NotCarried;

/// The top of a collider that may move.
#[derive(Clone, Copy)]
pub(crate) struct Deck {
    pub entity: Entity,
    /// The platform or body that it is part of.
    pub root: Entity,
    pub place: Isometry3d,
    /// Where it was on the last tick, and when it last carried those who are no agents.
    pub before: Isometry3d,
    pub carried_to: Isometry3d,
    /// Across, up and along it, each one of the axes of its own frame.
    pub axes: Mat3,
    /// The middle of its top in its own frame, and half its metres across and along.
    pub top: Vec3,
    pub half: Vec2,
    /// False for a kinematic body that is baked like any other collider while it stands.
    pub is_platform: bool,
    /// The way to each stop in the world, if it is a shuttle.
    pub to_stops: Option<[Vec3; 2]>,
}

/// Whether feet are on a deck, given their offset from it.
pub(super) fn is_on(offset: Vec3) -> bool {
    offset.xz() == Vec2::ZERO && offset.y.abs() <= STEP
}

impl Deck {
    /// A point of the world in the frame that it had at `place`.
    pub fn local(place: Isometry3d, point: Vec3) -> Vec3 {
        place.inverse_transform_point(point).into()
    }

    /// The way across, up and along from the nearest point of its top to a point in its own frame.
    pub fn offset_of(&self, local: Vec3) -> Vec3 {
        let from_middle = self.axes.transpose() * (local - self.top);
        let half = Vec3::new(self.half.x, 0.0, self.half.y);
        from_middle - from_middle.clamp(-half, half)
    }

    /// A point in its own frame, moved up or down to the level of its top.
    pub fn level(&self, local: Vec3) -> Vec3 {
        local - self.axes.y_axis * self.offset_of(local).y
    }

    /// Whether one could step between it and a landing.
    pub fn is_beside(&self, landing: Vec3, settings: &NavSettings) -> bool {
        let offset = self.offset_to(landing);
        offset.y.abs() <= STEP && offset.xz().length() <= settings.platform_reach
    }

    /// The same for a point of the world.
    pub fn offset_to(&self, point: Vec3) -> Vec3 {
        self.offset_of(Self::local(self.place, point))
    }

    /// The same with it at each of its stops, or where it is if it is no shuttle.
    pub fn offsets_at_stops(&self, point: Vec3) -> impl Iterator<Item = Vec3> {
        self.to_stops.unwrap_or_default().into_iter().map(move |way| self.offset_to(point - way))
    }

    /// The middle of its top, in the world.
    pub fn middle(&self) -> Vec3 {
        self.place * self.top
    }

    pub fn has_moved(&self) -> bool {
        self.place != self.before
    }
}

/// In order of place, which is the same in every run.
#[derive(Resource, Default)]
pub(crate) struct Decks(pub(super) Vec<Deck>);

impl Decks {
    /// Where a point of the last tick is now, if it was on or just over a deck that has moved since.
    pub fn carry(&self, point: Vec3) -> Option<Vec3> {
        /// Metres above a deck, as for a thing on a table or a shelf.
        const HIGHEST: f32 = 3.0;
        self.0.iter().filter(|deck| deck.has_moved()).find_map(|deck| {
            let local = Deck::local(deck.before, point);
            let offset = deck.offset_of(local);
            (offset.xz() == Vec2::ZERO && (-STEP..=HIGHEST).contains(&offset.y))
                .then(|| deck.place * local)
        })
    }

    pub fn platforms(&self) -> impl Iterator<Item = &Deck> {
        self.0.iter().filter(|deck| deck.is_platform)
    }

    pub(super) fn of(&self, entity: Entity) -> Option<&Deck> {
        self.0.iter().find(|deck| deck.entity == entity)
    }

    /// The platform's deck that is at a landing: the widest, where it has walls or a rail as well.
    pub(super) fn at(&self, landing: Vec3, settings: &NavSettings) -> Option<&Deck> {
        let beside = self.0.iter().filter(|it| it.is_platform && it.is_beside(landing, settings));
        beside.max_by(|a, b| a.half.min_element().total_cmp(&b.half.min_element()))
    }
}

pub(super) fn list_decks(
    platforms: Query<Entity, With<Platform>>,
    others: Query<(), Or<(With<Pose>, With<Carries>, With<Door>, With<Platform>)>>,
    shuttles: Query<(&Shuttle, &Transform, Option<&ChildOf>)>,
    (bodies, poses): (Bodies, Poses),
    (children, parents): (Query<&Children>, Query<&ChildOf>),
    (mut decks, mut loaded): (ResMut<Decks>, ResMut<LoadedDecks>),
    mut earlier: Local<EntityHashMap<Deck>>,
) {
    earlier.clear();
    earlier.extend(decks.0.drain(..).map(|deck| (deck.entity, deck)));
    let upwards = |entity| [entity].into_iter().chain(parents.iter_ancestors(entity));
    // A character's hitbox is no deck, and neither is a door's leaf.
    let kinematic = bodies.kinematic().filter(|it| !upwards(*it).any(|it| others.contains(it)));
    for (root, is_platform) in
        platforms.iter().map(|it| (it, true)).chain(kinematic.map(|it| (it, false)))
    {
        let to_stops = shuttles.get(root).ok().map(|(shuttle, transform, parent)| {
            let way_to =
                |stop| poses.space_of(parent).transform_vector3(stop - transform.translation);
            [shuttle.stops.0, shuttle.stops.1].map(way_to)
        });
        let is_own =
            |part| !upwards(part).take_while(|it| *it != root).any(|it| others.contains(it));
        let parts = [root].into_iter().chain(children.iter_descendants(root));
        decks.0.extend(parts.filter(|&it| bodies.is_solid(it) && is_own(it)).filter_map(
            |entity| {
                let ((center, size), world) = (bodies.bounds(entity)?, poses.of(entity)?);
                let (place, axes) = (world.to_isometry(), upright(world.rotation));
                let half = (axes.transpose() * (size * world.scale)).abs() / 2.0;
                let is_near =
                    |old: &Isometry3d| old.translation.distance(place.translation) < TELEPORT;
                let old = earlier.get(&entity);
                let before = old.map(|it| it.place).or_else(|| loaded.nearest(place));
                let before = before.filter(is_near).unwrap_or(place);
                let carried_to = old.map(|it| it.carried_to).filter(is_near).unwrap_or(before);
                let top = center * world.scale + axes.y_axis * half.y;
                let is_level = (place.rotation * axes.y_axis).y > 0.7 && half.is_finite();
                let half = half.xz();
                is_level.then_some(Deck {
                    entity,
                    root,
                    place,
                    before,
                    carried_to,
                    axes,
                    top,
                    half,
                    is_platform,
                    to_stops,
                })
            },
        ));
    }
    loaded.0.clear();
    decks.0.sort_by_key(|deck| {
        (!deck.is_platform, deck.place.translation.to_array().map(f32::to_bits))
    });
}

/// A turned frame's own axes, with the one that points most nearly up in the middle.
fn upright(rotation: Quat) -> Mat3 {
    let up = rotation.inverse() * Vec3::Y;
    let axis = up.abs().max_position();
    let [across, along] = [2, 1].map(|step| Vec3::AXES[(axis + step) % 3]);
    Mat3::from_cols(across, Vec3::AXES[axis] * up[axis].signum(), along)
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
