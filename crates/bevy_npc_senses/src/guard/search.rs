//! A group's search: all who lost the same target share one map, clear what they see, and split up.

use bevy::prelude::*;
use bevy_npc_senses_nav::Flood;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef, GuardState, likelihood, search_map::Search};
use crate::{
    defs::Defs,
    faction::Faction,
    machine::Machine,
    navigation::{NavAgent, Paths},
    senses::{Eye, Known, Memory, Perceiver, PerceiverDef},
    sim::{Budgets, Pose, Poses, SimId, Simulation, Who},
};

/// Seconds between a searcher's updates of the map.
const LOOK_INTERVAL: f32 = 0.25;

/// A place where someone could hide, such as a wardrobe. Searchers walk up to it to check.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, SimId)]
pub struct HidingPlace;

/// The searches under way.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Searches(Vec<Search>);

impl Searches {
    /// Each place where guards think that their target may be, with a likelihood of about 1 for
    /// untouched floor. `now` is [`Simulation::now`].
    pub fn likelihoods(&self, now: f64) -> impl Iterator<Item = (Vec3, f32)> {
        let cells = self.0.iter().flat_map(move |search| {
            search
                .cells
                .iter()
                .map(move |cell| (cell.position, cell.likelihood(now, search.doubt_time)))
        });
        cells.filter(|(_, likelihood)| *likelihood > 0.0)
    }

    fn index_for(&self, faction: Faction, lost: &Known) -> Option<usize> {
        self.0.iter().position(|search| {
            search.faction == faction
                && search.target == lost.who
                && search.origin.distance(lost.position) <= search.radius / 2.0
        })
    }
}

type Searchers<'w, 's> = Query<
    'w,
    's,
    (
        &'static Pose,
        &'static Machine<GuardState>,
        &'static Faction,
        &'static Memory,
        &'static Eye,
        &'static Perceiver,
        &'static mut Guard,
        &'static mut NavAgent,
    ),
>;

pub(super) fn search(
    mut guards: Searchers,
    hiding_places: Query<(Entity, &SimId), With<HidingPlace>>,
    (paths, poses): (Paths, Poses),
    (defs, sim, budgets): (Res<Defs>, Res<Simulation>, Res<Budgets>),
    mut searches: ResMut<Searches>,
    (mut members, mut flood): (Local<Vec<(Who, usize)>>, Local<Flood>),
) {
    let (guard_defs, navigation) = (defs.of::<GuardDef>(), paths.navigation());
    let hunting = guards.iter().filter(|(pose, machine, ..)| {
        machine.state().is_hunting() && machine.state() != GuardState::Combat && pose.is_active()
    });
    members.clear();
    members.extend(hunting.map(|(pose, ..)| (pose.who(), usize::MAX)));
    members.sort_unstable();
    let mut floods = budgets.search_picks.max(1);

    for (who, slot) in members.iter_mut() {
        let Ok((_, machine, &faction, memory, _, _, guard, agent)) = guards.get(who.entity) else {
            continue;
        };
        let (Some(lost), Some(mesh)) = (memory.threat(), navigation.mesh_for(agent)) else {
            continue;
        };
        let (def, known) = (guard_defs.get(guard.def), searches.index_for(faction, lost));
        *slot = known.unwrap_or(usize::MAX);
        let outdated = known.is_none_or(|index| searches.0[index].time < lost.time);
        if outdated
            && floods > 0
            && machine.state() != GuardState::Pursue
            && def.search_time > 0.0
            && def.search_radius > 0.0
        {
            floods -= 1;
            let start = paths.standing_place(mesh, lost.position, agent.place()).or(agent.place());
            let Some(start) = start else { continue };
            mesh.flood(&mut flood, start, def.search_radius, &navigation.unlocked_doors());
            let near = hiding_places
                .iter()
                .sort::<&SimId>()
                .filter_map(|(entity, _)| poses.of(entity))
                .filter(|pose| pose.translation.distance(lost.position) < def.search_radius);
            let hiding: Vec<_> = near
                .filter_map(|pose| paths.standing_place(mesh, pose.translation, Some(start)))
                .collect();
            let cells = likelihood::spread(mesh, &flood, lost, &hiding, def);
            let search = Search {
                faction,
                target: lost.who,
                origin: lost.position,
                time: lost.time,
                radius: def.search_radius,
                doubt_time: def.search_doubt,
                cells,
            };
            *slot = known.unwrap_or(searches.0.len());
            match known {
                Some(index) => searches.0[index] = search,
                None => searches.0.push(search),
            }
        }
    }

    for &(who, slot) in members.iter().filter(|(who, _)| sim.every(LOOK_INTERVAL, who.id)) {
        let Some(search) = searches.0.get_mut(slot) else { continue };
        if let Ok((_, _, _, _, eye, perceiver, mut guard, _)) = guards.get_mut(who.entity)
            && !perceiver.is_blind()
        {
            let senses = defs.of::<PerceiverDef>().get(perceiver.def);
            search.clear_seen(who, eye, senses, paths.walls(), sim.now());
            guard.notes.peek = search.worth_a_look(who, eye, senses, paths.walls(), sim.now());
        }
        let Ok((_, machine, .., guard, agent)) = guards.get(who.entity) else { continue };
        let goal = guard
            .notes
            .spot
            .and_then(|spot| search.cells.iter_mut().find(|cell| cell.position == spot));
        let still_wanted = goal.is_some_and(|cell| {
            if agent.status().is_over() {
                cell.clear(sim.now());
            }
            cell.likelihood(sim.now(), search.doubt_time) > 0.0
        });
        if machine.state() != GuardState::Search || still_wanted || floods == 0 {
            continue;
        }
        floods -= 1;
        let def = guard_defs.get(guard.def);
        let others = members.iter().filter(|(other, theirs)| *theirs == slot && *other != who);
        let taken: Vec<_> =
            others.filter_map(|(other, _)| guards.get(other.entity).ok()?.6.notes.spot).collect();
        let goal = search.pick(agent, &taken, def, &paths, &mut flood, sim.now());
        if let Ok((.., mut guard, mut agent)) = guards.get_mut(who.entity) {
            guard.notes.spot = goal;
            if let Some(goal) = goal {
                agent.stop();
                agent.go_to(goal, def.investigate_speed);
            }
        }
    }

    let mut index = 0..;
    searches.0.retain(|_| {
        index.next().is_some_and(|index| members.iter().any(|(_, slot)| *slot == index))
    });
}
