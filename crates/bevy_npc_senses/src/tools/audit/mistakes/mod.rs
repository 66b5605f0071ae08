//! What is wrong with a level and its cast.

mod characters;
mod fittings;
mod links;

use bevy::{
    ecs::system::{RunSystemOnce, SystemParam},
    prelude::*,
};

use super::name_of;
use crate::{
    alarm::AlarmPanel,
    defs::Defs,
    faction::Faction,
    guard::{Guard, HidingPlace},
    navigation::{Decks, NavAgent, Paths, Shuttle},
    props::Prop,
    routine::{Patrol, Post},
    schedule::DailySchedule,
    senses::{Areas, Disguise, Eye},
    sim::{Pose, Poses},
};

/// One thing that is wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// The character, door, link, panel or hiding place.
    pub entity: Entity,
    /// A sentence that names it.
    pub what: String,
}

/// Looks over a world whose level is baked and whose characters have had their first tick. One with no
/// navigation has no mistakes that can be told.
pub fn find_mistakes(world: &mut World) -> Vec<Mistake> {
    let find = |it: Inspector| {
        let named = it.characters().chain(it.places()).chain(it.doors());
        let named =
            named.map(|(entity, what)| (entity, format!("{} {what}", name_of(entity, &it.names))));
        let mut mistakes: Vec<_> =
            named.chain(it.links()).map(|(entity, what)| Mistake { entity, what }).collect();
        mistakes.sort_by(|a, b| a.what.cmp(&b.what));
        mistakes
    };
    world.run_system_once(find).unwrap_or_default()
}

#[derive(SystemParam)]
struct Inspector<'w, 's> {
    characters: Query<'w, 's, (&'static Pose, Option<&'static NavAgent>, Option<&'static Eye>)>,
    rounds: Query<'w, 's, (Option<&'static Patrol>, Option<&'static Post>)>,
    sides: Query<'w, 's, (&'static Faction, Option<&'static Disguise>)>,
    schedules: Query<'w, 's, &'static DailySchedule>,
    guards: Query<'w, 's, (&'static Pose, &'static NavAgent), With<Guard>>,
    places: Query<'w, 's, (Entity, Has<AlarmPanel>), Or<(With<AlarmPanel>, With<HidingPlace>)>>,
    props: Query<'w, 's, (Entity, &'static Prop)>,
    shuttles: Query<'w, 's, (&'static Shuttle, Has<crate::navigation::Called>)>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
    areas: Option<Res<'w, Areas>>,
    decks: Res<'w, Decks>,
    defs: Res<'w, Defs>,
    poses: Poses<'w, 's>,
    paths: Paths<'w, 's>,
}

impl Inspector<'_, '_> {
    /// The walk to where one would stand for a goal, if it gets there.
    fn walk(&self, agent: &NavAgent, from: Vec3, goal: Vec3) -> Option<bevy_npc_senses_nav::Path> {
        let mesh = self.paths.navigation().mesh_for(agent)?;
        let start = self.paths.standing_place(mesh, from, None)?;
        let end = self.paths.standing_place(mesh, goal, Some(start))?.position;
        self.paths.find(agent, start.position, end).ok().filter(|path| path.complete)
    }
}
