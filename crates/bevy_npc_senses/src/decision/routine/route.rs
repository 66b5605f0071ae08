//! Patrols and posts that are entities in the level, and move with it.

use bevy::prelude::*;

use super::{Patrol, Post, Waypoint};
use crate::{
    authoring::{Locate, Locator},
    sim::Poses,
};

/// Keeps a guard's [`Patrol`] on the children of another entity, in order of their names: `Stop.2`
/// comes before `Stop.10`. Children without names keep their order.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Patrol)]
pub struct PatrolRoute(#[entities] pub Locator);

/// What a guard does at this child of a [`PatrolRoute`]. Without it, it walks straight on.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct PatrolStop {
    /// Seconds to wait.
    pub wait: f32,
    /// Whether it faces along this entity's negative Z meanwhile.
    pub faces: bool,
}

impl PatrolStop {
    /// Waits for this many seconds, facing along this entity's negative Z.
    pub fn watch_for(wait: f32) -> Self {
        Self { wait, faces: true }
    }
}

/// Keeps a guard's [`Post`] on another entity, facing along its negative Z.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Post)]
pub struct PostAt(#[entities] pub Locator);

pub(super) fn lay_patrols(
    mut guards: Query<(Entity, &PatrolRoute, &mut Patrol)>,
    (children, stops): (Query<&Children>, Query<(Entity, Option<&Name>, Option<&PatrolStop>)>),
    (mut locate, poses): (Locate, Poses),
) {
    for (guard, PatrolRoute(route), mut patrol) in &mut guards {
        let Some(route) = locate.find_apart(guard, "PatrolRoute", route) else { continue };
        let mut stops: Vec<_> =
            stops.iter_many(children.get(route).into_iter().flatten()).collect();
        stops.sort_by_key(|(_, name, _)| name.map(|name| stem_and_number(name)));
        let waypoints = stops.into_iter().filter(|(stop, ..)| *stop != guard).filter_map(
            |(entity, _, stop)| {
                let (place, stop) = (poses.of(entity)?, stop.copied().unwrap_or_default());
                let waypoint = Waypoint::at(place.translation).wait(stop.wait);
                Some(if stop.faces { waypoint.facing(*place.forward()) } else { waypoint })
            },
        );
        let waypoints: Vec<_> = waypoints.collect();
        if waypoints.is_empty() {
            locate.complain(guard, "PatrolRoute", "has no children to stop at");
        }
        if patrol.0 != waypoints {
            patrol.0 = waypoints;
        }
    }
}

fn stem_and_number(name: &str) -> (&str, Option<u64>) {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, name[stem.len()..].parse().ok())
}

pub(super) fn lay_posts(
    mut guards: Query<(Entity, &PostAt, &mut Post)>,
    mut locate: Locate,
    poses: Poses,
) {
    for (guard, PostAt(marker), mut post) in &mut guards {
        if let Some(place) = locate.find_apart(guard, "PostAt", marker).and_then(|it| poses.of(it))
        {
            *post = Post { position: place.translation, facing: *place.forward() };
        }
    }
}
