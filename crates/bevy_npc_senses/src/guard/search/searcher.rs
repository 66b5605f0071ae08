//! Each searcher's part: it joins or starts a map, clears what it sees, and picks where to go.

use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use rand::RngExt;

use super::{HidingPlace, Lost, Search, Searches, likelihood, map::STROLL};
use crate::{
    defs::{DefTable, Defs},
    faction::Faction,
    guard::{
        GuardDef,
        GuardState::{self, LookRound, Pursue},
        activities::{Actor, ActorItem},
        roster::Roster,
    },
    light::Lights,
    navigation::{NavAgent, Paths, with_flood},
    senses::PerceiverDef,
    sim::{Budgets, Poses, SimId, Simulation, Who},
    walls::Walls,
};

/// Seconds between a searcher's updates of the map.
const LOOK_INTERVAL: f32 = 0.25;

/// Who is searching this tick.
pub(super) struct Parties {
    /// Each searcher in order of id, and the index of its map.
    members: Vec<(Who, usize)>,
    /// What is left of the budget.
    floods: usize,
}

#[derive(SystemParam)]
pub(super) struct Level<'w, 's> {
    hiding_places: Query<'w, 's, (Entity, &'static SimId), With<HidingPlace>>,
    paths: Paths<'w, 's>,
    poses: Poses<'w, 's>,
}

/// Gives each hunter the map for its enemy, and makes those that are missing or out of date.
pub(super) fn share_maps(
    mut guards: Query<(Actor, &Faction)>,
    roster: Res<Roster>,
    level: Level,
    (defs, budgets): (Res<Defs>, Res<Budgets>),
    mut searches: ResMut<Searches>,
) -> Parties {
    let states = [Pursue, LookRound, GuardState::Search];
    let is_hunting = |guard: &ActorItem| states.into_iter().any(|state| guard.is_in(state));
    let mut hunters: Vec<_> =
        roster.among(&mut guards, states).filter(|(guard, _)| is_hunting(guard)).collect();
    hunters.sort_by_cached_key(|(guard, _)| guard.pose.id());
    let mut parties = Parties { members: Vec::new(), floods: budgets.search_picks.max(1) };
    for (guard, &faction) in hunters {
        let has_mesh = level.paths.navigation().mesh_for(&guard.agent).is_some();
        let Some(lost) = lost_by(&guard).filter(|_| has_mesh) else { continue };
        let def = defs.of::<GuardDef>().get(guard.guard.def);
        let mut known = searches.index_for(faction, &lost);
        let outdated = known.is_none_or(|index| searches.0[index].time < lost.time);
        let searches_now = !guard.is_in(Pursue) && def.search_time > 0.0 && def.search_radius > 0.0;
        if outdated && searches_now && parties.floods > 0 {
            parties.floods -= 1;
            match (level.map(&guard.agent, faction, &lost, def), known) {
                (Some(search), Some(index)) => searches.0[index] = search,
                (Some(search), None) => {
                    known = Some(searches.0.len());
                    searches.0.push(search);
                }
                (None, _) => {}
            }
        }
        parties.members.extend(known.map(|index| (guard.pose.who(), index)));
    }
    parties
}

fn lost_by(guard: &ActorItem) -> Option<Lost> {
    let enemy = guard.memory.threat();
    let enemy = enemy.map(|it| Lost {
        who: it.who,
        position: it.position,
        velocity: it.velocity,
        time: it.time,
    });
    let nobody = |(position, time)| Lost { who: None, position, velocity: Vec3::ZERO, time };
    enemy.or(guard.work.ordered_search.map(nobody))
}

impl Level<'_, '_> {
    fn map(
        &self,
        agent: &NavAgent,
        faction: Faction,
        lost: &Lost,
        def: &GuardDef,
    ) -> Option<Search> {
        let (paths, navigation) = (&self.paths, self.paths.navigation());
        let mesh = navigation.mesh_for(agent)?;
        let start = paths.standing_place(mesh, lost.position, agent.place()).or(agent.place())?;
        let places = self.hiding_places.iter().sort::<&SimId>();
        let hiding: Vec<_> = places
            .filter_map(|(entity, _)| Some(self.poses.of(entity)?.translation))
            .filter(|position| position.distance(lost.position) < def.search_radius)
            .filter_map(|position| paths.standing_place(mesh, position, Some(start)))
            .collect();
        let cells = with_flood(|flood| {
            mesh.flood(flood, start, def.search_radius, &navigation.unlocked_doors());
            likelihood::spread(mesh, flood, lost, &hiding, def)
        });
        Some(Search {
            faction,
            target: lost.who,
            origin: lost.position,
            time: lost.time,
            radius: def.search_radius,
            doubt_time: def.search_doubt,
            cells,
        })
    }
}

pub(super) fn search(
    In(Parties { members, mut floods }): In<Parties>,
    mut guards: Query<Actor>,
    (paths, lights): (Paths, Lights),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut searches: ResMut<Searches>,
) {
    for &(who, index) in members.iter().filter(|(who, _)| sim.every(LOOK_INTERVAL, who.id)) {
        let search = &mut searches.0[index];
        let Ok(mut guard) = guards.get_mut(who.entity) else { continue };
        look(&mut guard, search, defs.of::<PerceiverDef>(), (paths.walls(), &lights), sim.now());
        set_off(&mut guard, defs.of::<GuardDef>());
        if has_goal(&guard, search, sim.now()) || !guard.is_doing(GuardState::Search) || floods == 0
        {
            continue;
        }
        floods -= 1;
        let others = members.iter().filter(|(other, theirs)| *theirs == index && *other != who);
        let taken: Vec<_> = others
            .filter_map(|(other, _)| guards.get(other.entity).ok()?.work.notes.spot)
            .collect();
        let Ok(mut guard) = guards.get_mut(who.entity) else { continue };
        let def = defs.of::<GuardDef>().get(guard.guard.def);
        let goal =
            with_flood(|flood| search.pick(&guard.agent, &taken, def, &paths, flood, sim.now()));
        let goal = goal.or_else(|| Some((stroll(&guard, &paths, &sim)?, true)));
        guard.work.notes.spot = goal.map(|(goal, _)| goal);
        if let Some((goal, old_ground)) = goal {
            guard.work.notes.old_ground = old_ground;
            // To double back in mid-stride would look like a twitch, so it stops for a moment.
            let way = goal - guard.pose.position();
            let pause = if way.dot(guard.pose.velocity()) < 0.0 { def.steady_time } else { 0.0 };
            guard.work.notes.timer = Some(guard.machine.elapsed() + pause + def.steady_time);
            guard.agent.stop();
            if pause == 0.0 {
                guard.agent.go_to(goal, def.investigate_speed);
            }
        }
    }
    let mut indices = 0..;
    searches
        .0
        .retain(|_| indices.next().is_some_and(|it| members.iter().any(|(_, index)| *index == it)));
}

/// Ends the pause before a walk.
fn set_off(guard: &mut ActorItem, defs: &DefTable<GuardDef>) {
    let (def, notes) = (defs.get(guard.guard.def), &guard.work.notes);
    if let Some((goal, until)) = notes.spot.zip(notes.timer)
        && guard.is_doing(GuardState::Search)
        && guard.agent.goal().is_none()
        && guard.machine.elapsed() + def.steady_time >= until
    {
        guard.agent.go_to(goal, def.investigate_speed);
    }
}

fn look(
    guard: &mut ActorItem,
    search: &mut Search,
    senses: &DefTable<PerceiverDef>,
    (walls, lights): (&Walls, &Lights),
    now: f64,
) {
    if !guard.perceiver.is_blind() {
        let (who, senses) = (guard.pose.who(), senses.get(guard.perceiver.def));
        search.clear_seen(who, guard.eye, senses, (walls, lights), now);
        guard.work.notes.peek = search.worth_a_look(who, guard.eye, senses, walls, now);
    }
}

/// Whether the place that it is making for is still worth it. One that it has got to is cleared.
fn has_goal(guard: &ActorItem, search: &mut Search, now: f64) -> bool {
    let spot = guard.work.notes.spot;
    let (notes, is_there) = (&guard.work.notes, guard.agent.status().is_over());
    let is_fresh = notes.timer.is_some_and(|until| guard.machine.elapsed() < until);
    let is_worth_it = match search.cells.iter_mut().find(|cell| Some(cell.position) == spot) {
        Some(cell) if is_there => {
            cell.clear(now);
            false
        }
        Some(cell) => notes.old_ground || cell.likelihood(now, search.doubt_time) > 0.0,
        None => spot.is_some() && notes.old_ground && !is_there,
    };
    is_fresh || is_worth_it
}

/// Somewhere on its own side, for one who is locked out of all the ground on the map.
fn stroll(guard: &ActorItem, paths: &Paths, sim: &Simulation) -> Option<Vec3> {
    const TRIES: usize = 4;
    let (navigation, mut rng) = (paths.navigation(), sim.rng(guard.pose.id(), "stroll"));
    let (mesh, here) = navigation.mesh_for(&guard.agent).zip(guard.agent.place())?;
    let ends = (0..TRIES).map(|_| {
        let way = Vec2::from_angle(rng.random_range(0.0..TAU)) * STROLL;
        mesh.slide(here, way, &|_| false).position
    });
    ends.max_by_key(|end| FloatOrd(end.distance(here.position)))
}
