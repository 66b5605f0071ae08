//! Tells `Problems` of whatever a load has spawned with less than it had.

use bevy::prelude::*;

use super::body::{Belongings, Body, StandIn, colliders_below};
use crate::sim::Problems;

/// Bevy adds its own components to a model some time after the game has added that.
const ADDED_BY_BEVY: [&str; 2] = ["bevy_camera::", "bevy_render::"];

/// An entity that a load has spawned.
pub(super) struct Returned {
    pub entity: Entity,
    pub had: Body,
    /// How a message names it.
    pub label: String,
    /// The name of the component that tells what it is.
    pub kind: String,
}

/// A game may give models in any system, so each entity is looked at after one whole frame.
#[derive(Resource, Default)]
pub(super) struct Returns {
    pub waiting: Vec<Returned>,
    due: Vec<Returned>,
}

pub(super) fn plugin(app: &mut App) {
    let start_frame = |mut returns: ResMut<Returns>| {
        returns.due = std::mem::take(&mut returns.waiting);
    };
    app.init_resource::<Returns>()
        .init_resource::<Problems>()
        .add_systems(First, start_frame.run_if(|it: Res<Returns>| !it.waiting.is_empty()))
        .add_systems(Last, check.run_if(|it: Res<Returns>| !it.due.is_empty()));
}

fn check(world: &mut World) {
    for returned in std::mem::take(&mut world.resource_mut::<Returns>().due) {
        if world.get_entity(returned.entity).is_err() {
            continue;
        }
        drop_stand_ins(world, returned.entity);
        let lost = returned.lost(world);
        if !lost.is_empty() {
            let (label, kind, lost) =
                (&returned.label, &returned.kind, lost.join(", and without "));
            world.resource::<Problems>().report(format!(
                "{label} came back from a save without {lost}: register `respawn_with::<{kind}>` or \
                 an observer of `Add, {kind}` to give it a model, and `save_component` for its state"
            ));
        }
    }
}

/// The game's own colliders take the place of those from the save.
fn drop_stand_ins(world: &mut World, entity: Entity) {
    let (stand_ins, own): (Vec<_>, Vec<_>) = colliders_below(world, entity)
        .into_iter()
        .partition(|child| world.entity(*child).contains::<StandIn>());
    if !own.is_empty() {
        stand_ins.into_iter().for_each(|child| _ = world.despawn(child));
    }
}

impl Returned {
    fn lost(&self, world: &World) -> Vec<String> {
        let (now, types) = (Body::of(world, self.entity), world.resource::<AppTypeRegistry>());
        let (had, has) = (&self.had.belongings, &now.belongings);
        let is_bare = *has == Belongings::default();
        let is_missing = |path: &&String| {
            // A type that this build does not know has been renamed or dropped.
            let known = types.read().get_with_type_path(path).map(|kind| kind.type_id());
            known.is_some_and(|kind| !world.entity(self.entity).contains_type_id(kind))
                && (is_bare || !ADDED_BY_BEVY.iter().any(|it| path.starts_with(it)))
        };
        let named = had.named.iter().chain(self.had.markers()).filter(is_missing);
        let mut lost: Vec<_> = named.map(|path| format!("`{}`", ShortName(path))).collect();
        if had.unnamed > has.unnamed {
            lost.push(format!("{} of its components", had.unnamed - has.unnamed));
        }
        // A scene that the game has asked for may take any time to bring its children.
        if had.below && is_bare {
            lost.push("its children".to_owned());
        }
        if self.had.has_collider() && !now.has_collider() {
            lost.push("its collider".to_owned());
        }
        lost
    }
}
