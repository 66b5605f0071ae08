//! Which of several places that meet a need a character goes to.

use bevy::{math::FloatOrd, prelude::*};

use crate::{
    navigation::{NavAgent, Paths},
    senses::Lead,
};

/// The one with the shortest walk. With no way to any, or no navigation, the nearest as the crow flies.
pub(super) fn nearest<'a>(
    mut props: Vec<&'a Lead>,
    here: Vec3,
    walker: Option<(&NavAgent, &Paths)>,
) -> Option<&'a Lead> {
    props.sort_by_key(|it| (FloatOrd(it.position.distance(here)), it.incident));
    let on_foot = walker
        .filter(|_| props.len() > 1)
        .and_then(|(agent, paths)| paths.shortest_walk(agent, props.iter().map(|it| it.position)));
    props.get(on_foot.map_or(0, |(index, _)| index)).copied()
}
