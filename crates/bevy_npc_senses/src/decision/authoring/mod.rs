//! Components for level editors, which hold names where code would hold entities and lists.
//! [`PatrolRoute`](crate::routine::PatrolRoute) and [`PostAt`](crate::routine::PostAt) work the same way.

mod locate;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::locate::{Locate, Locator};
use crate::{
    defs::DefName,
    interest::{Emitter, Needs},
    navigation::{NavAgent, NavLink},
    save::{SaveAppExt, finish_authoring},
    senses::{HeadBone, Perceiver},
    sim::{NpcStage, Poses, PrepareSet, Problems, SimId},
};

/// Keeps this entity's [`NavLink`] between itself and another entity.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, NavLink)]
#[non_exhaustive]
pub struct LinkTo {
    /// The far end.
    #[entities]
    pub end: Locator,
    /// Whether there is no way back, as from a drop.
    pub one_way: bool,
}

impl LinkTo {
    /// A link that can be crossed either way.
    pub fn two_way(end: impl Into<Locator>) -> Self {
        Self { end: end.into(), one_way: false }
    }

    /// A link that can be crossed only towards `end`.
    pub fn one_way(end: impl Into<Locator>) -> Self {
        Self { end: end.into(), one_way: true }
    }
}

/// Makes this entity the [`HeadBone`] of the nearest [`Perceiver`] above it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Eyes;

/// Lists as text, with commas between the names, for editors that cannot edit lists. On its first
/// tick they are added to the entity's own, and this is removed.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(SimId)]
#[non_exhaustive]
pub struct Outfit {
    /// For [`NavAgent::keys`].
    pub keys: String,
    /// For its [`Emitter`].
    pub emits: String,
    /// For its [`Needs`].
    pub needs: String,
}

/// [`LinkTo`], [`Eyes`] and [`Outfit`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AuthoringPlugin {}

impl Plugin for AuthoringPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            lay_links.run_if(any_with_component::<LinkTo>),
            give_eyes.run_if(any_with_component::<Eyes>),
            hand_out.run_if(any_with_component::<Outfit>),
        );
        let systems = systems.chain().in_set(NpcStage::Prepare);
        app.register_type::<(LinkTo, Eyes, Outfit)>()
            .save_component::<Outfit>("outfit")
            .add_systems(FixedUpdate, systems.after(PrepareSet::Poses).before(PrepareSet::Mesh));
        // Or else a load would take the keys in an outfit for ones that were picked up in play.
        finish_authoring(app, |world| _ = world.run_system_cached(hand_out));
    }
}

fn lay_links(mut links: Query<(Entity, &LinkTo, &mut NavLink)>, mut locate: Locate, poses: Poses) {
    for (entity, LinkTo { end, one_way }, mut link) in &mut links {
        let end = locate.find(entity, "LinkTo", end).and_then(|end| poses.of(end));
        let new = if *one_way { NavLink::one_way } else { NavLink::two_way };
        let ends = poses.of(entity).zip(end);
        link.set_if_neq(
            ends.map_or_else(default, |(from, to)| new(from.translation, to.translation)),
        );
    }
}

fn give_eyes(
    eyes: Query<(Entity, Option<&Name>), Added<Eyes>>,
    (parents, perceivers): (Query<&ChildOf>, Query<(), With<Perceiver>>),
    problems: Res<Problems>,
    mut commands: Commands,
) {
    for (entity, name) in &eyes {
        match parents.iter_ancestors(entity).find(|above| perceivers.contains(*above)) {
            Some(owner) => _ = commands.entity(owner).try_insert(HeadBone(entity)),
            None => problems.report(format!(
                "{} has `Eyes`, but is under no character that can see",
                Problems::name(entity, name)
            )),
        }
    }
}

fn hand_out(
    mut outfits: Query<(
        Entity,
        &Outfit,
        Option<&mut NavAgent>,
        (Option<&Emitter>, Option<&Needs>),
        Option<&Name>,
    )>,
    problems: Res<Problems>,
    mut commands: Commands,
) {
    for (entity, outfit, agent, (emitter, needs), name) in &mut outfits {
        let mut commands = commands.entity(entity);
        match agent {
            Some(mut agent) => agent.keys.extend(DefName::list(&outfit.keys)),
            None if DefName::list(&outfit.keys).next().is_none() => {}
            None => problems.report(format!(
                "{} has keys in its `Outfit`, but no `NavAgent` to use them",
                Problems::name(entity, name)
            )),
        }
        if DefName::list(&outfit.emits).next().is_some() {
            let mut emitter = emitter.cloned().unwrap_or_default();
            DefName::list(&outfit.emits).for_each(|def| emitter.start(def));
            commands.try_insert(emitter);
        }
        if DefName::list(&outfit.needs).next().is_some() {
            let had = needs.into_iter().flat_map(|needs| needs.0.iter().copied());
            commands.try_insert(Needs(had.chain(DefName::list(&outfit.needs)).collect()));
        }
        commands.try_remove::<Outfit>();
    }
}
