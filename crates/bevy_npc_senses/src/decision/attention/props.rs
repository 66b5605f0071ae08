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
    let on_foot = walker.filter(|_| props.len() > 1).and_then(|(agent, paths)| {
        let (mesh, start) = paths.navigation().mesh_for(agent).zip(agent.place())?;
        let (cheapest, mut best) =
            (paths.navigation().cheapest_ground(agent), None::<(f32, &Lead)>);
        for &prop in &props {
            let is_shorter = |walk: f32| best.is_none_or(|(least, _)| walk < least);
            if !is_shorter(cheapest * prop.position.xz().distance(here.xz())) {
                continue;
            }
            let Some(goal) = paths.standing_place(mesh, prop.position, Some(start)) else {
                continue;
            };
            let path =
                paths.find(agent, start.position, goal.position).ok().filter(|it| it.complete);
            let walk = path.map(|it| it.cost + goal.position.xz().distance(prop.position.xz()));
            best = walk.filter(|walk| is_shorter(*walk)).map(|walk| (walk, prop)).or(best);
        }
        best.map(|(_, prop)| prop)
    });
    on_foot.or(props.first().copied())
}
