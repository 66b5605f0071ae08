//! Each searcher's part: it joins or starts a map, clears what it sees, and picks where to go.

use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use rand::RngExt;

use super::{
    super::{Body, BodyItem, Pursue},
    HidingPlace, LookRound, Lost, Search, SearchConfig, SearchMap, Searches, Seeker, likelihood,
    map::STROLL,
};
use crate::{
    brain::{BrainState, Doer, Roster},
    defs::Defs,
    faction::Faction,
    light::Lights,
    navigation::{NavAgent, Paths, with_flood},
    senses::{Memory, Perceiver, PerceiverDef},
    sim::{Budgets, Pose, Poses, SimId, Simulation, Who},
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
    characters: Query<(&Pose, &BrainState, &Memory, &NavAgent, &Faction)>,
    roster: Res<Roster>,
    level: Level,
    budgets: Res<Budgets>,
    mut searches: ResMut<Searches>,
) -> Parties {
    let hunters = [roster.doing::<Pursue>(), roster.doing::<LookRound>(), roster.doing::<Search>()];
    let mut hunters: Vec<_> = characters.iter_many(hunters.into_iter().flatten()).collect();
    hunters.sort_by_cached_key(|(pose, ..)| pose.id());
    let mut parties = Parties { members: Vec::new(), floods: budgets.search_picks.max(1) };
    for (pose, brain, memory, agent, &faction) in hunters {
        let standing = brain.work::<LookRound>().map(|it| &it.0).zip(brain.config::<LookRound>());
        let seeking =
            standing.or(brain.work::<Search>().map(|it| &it.0).zip(brain.config::<Search>()));
        let has_mesh = level.paths.navigation().mesh_for(agent).is_some();
        let ordered = seeking.and_then(|(seeker, _)| seeker.ordered);
        let Some(lost) = lost_by(memory, ordered).filter(|_| has_mesh) else { continue };
        let mut known = searches.index_for(faction, &lost);
        let outdated = known.is_none_or(|index| searches.0[index].time < lost.time);
        if let Some((_, config)) =
            seeking.filter(|(_, it)| it.search_time > 0.0 && it.search_radius > 0.0)
            && outdated
            && parties.floods > 0
        {
            parties.floods -= 1;
            match (level.map(agent, faction, &lost, config), known) {
                (Some(search), Some(index)) => searches.0[index] = search,
                (Some(search), None) => {
                    known = Some(searches.0.len());
                    searches.0.push(search);
                }
                (None, _) => {}
            }
        }
        parties.members.extend(known.map(|index| (pose.who(), index)));
    }
    parties
}

fn lost_by(memory: &Memory, ordered: Option<(Vec3, f64)>) -> Option<Lost> {
    let enemy = memory.threat().map(|it| Lost {
        who: it.who,
        position: it.position,
        velocity: it.velocity,
        time: it.time,
    });
    let nobody = |(position, time)| Lost { who: None, position, velocity: Vec3::ZERO, time };
    enemy.or(ordered.map(nobody))
}

impl Level<'_, '_> {
    fn map(
        &self,
        agent: &NavAgent,
        faction: Faction,
        lost: &Lost,
        def: &SearchConfig,
    ) -> Option<SearchMap> {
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
        Some(SearchMap {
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
    mut characters: Query<(&mut BrainState, Body, &Perceiver)>,
    (paths, lights): (Paths, Lights),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut searches: ResMut<Searches>,
) {
    let (walls, now) = (paths.walls(), sim.now());
    for &(who, index) in members.iter().filter(|(who, _)| sim.every(LOOK_INTERVAL, who.id)) {
        let search = &mut searches.0[index];
        let Ok((mut brain, mut body, perceiver)) = characters.get_mut(who.entity) else { continue };
        if !perceiver.is_blind() {
            let senses = defs.of::<PerceiverDef>().get(perceiver.def);
            search.clear_seen(who, body.eye, senses, (walls, &lights), now);
            let peek = || search.worth_a_look(who, body.eye, senses, walls, now);
            brain.doer::<LookRound>(&sim).into_iter().for_each(|it| it.work.0.peek = peek());
            brain.doer::<Search>(&sim).into_iter().for_each(|it| it.work.0.peek = peek());
        }
        let Some(doer) = brain.doer::<Search>(&sim).filter(|it| it.handed_over.is_none()) else {
            continue;
        };
        set_off(&doer, &mut body);
        if has_goal(&doer, &body, search, now) || floods == 0 {
            continue;
        }
        floods -= 1;
        let others = members.iter().filter(|(other, theirs)| *theirs == index && *other != who);
        let taken: Vec<_> = others
            .filter_map(|(other, _)| characters.get(other.entity).ok()?.0.work::<Search>()?.0.goal)
            .collect();
        let Ok((mut brain, mut body, _)) = characters.get_mut(who.entity) else { continue };
        let Some(Doer { config, work: Search(seeker), elapsed, .. }) = brain.doer(&sim) else {
            continue;
        };
        let goal = with_flood(|flood| search.pick(&body.agent, &taken, config, &paths, flood, now));
        let goal = goal.or_else(|| Some((stroll(&body, &paths, &sim)?, true)));
        seeker.goal = goal.map(|(goal, _)| goal);
        if let Some((goal, old_ground)) = goal {
            seeker.old_ground = old_ground;
            // To double back in mid-stride would look like a twitch, so it stops for a moment.
            let way = goal - body.pose.position();
            let pause = if way.dot(body.pose.velocity()) < 0.0 { config.steady_time } else { 0.0 };
            seeker.keep_until = Some(elapsed + pause + config.steady_time);
            body.agent.stop();
            if pause == 0.0 {
                body.agent.go_to(goal, config.speed);
            }
        }
    }
    let mut indices = 0..;
    searches
        .0
        .retain(|_| indices.next().is_some_and(|it| members.iter().any(|(_, index)| *index == it)));
}

/// Ends the pause before a walk.
fn set_off(doer: &Doer<Search>, body: &mut BodyItem) {
    if let Seeker { goal: Some(goal), keep_until: Some(until), .. } = doer.work.0
        && body.agent.goal().is_none()
        && doer.elapsed + doer.config.steady_time >= until
    {
        body.agent.go_to(goal, doer.config.speed);
    }
}

/// Whether the place that it is making for is still worth it. One that it has got to is cleared.
fn has_goal(doer: &Doer<Search>, body: &BodyItem, search: &mut SearchMap, now: f64) -> bool {
    let Seeker { goal, keep_until, old_ground, .. } = doer.work.0;
    let is_there = body.agent.status().is_over();
    let is_worth_it = match search.cells.iter_mut().find(|cell| Some(cell.position) == goal) {
        Some(cell) if is_there => {
            cell.clear(now);
            false
        }
        Some(cell) => old_ground || cell.likelihood(now, search.doubt_time) > 0.0,
        None => goal.is_some() && old_ground && !is_there,
    };
    keep_until.is_some_and(|until| doer.elapsed < until) || is_worth_it
}

/// Somewhere on its own side, for one who is locked out of all the ground on the map.
fn stroll(body: &BodyItem, paths: &Paths, sim: &Simulation) -> Option<Vec3> {
    const TRIES: usize = 4;
    let (navigation, mut rng) = (paths.navigation(), sim.rng(body.pose.id(), "stroll"));
    let (mesh, here) = navigation.mesh_for(&body.agent).zip(body.agent.place())?;
    let ends = (0..TRIES).map(|_| {
        let way = Vec2::from_angle(rng.random_range(0.0..TAU)) * STROLL;
        mesh.slide(here, way, &|_| false).position
    });
    ends.max_by_key(|end| FloatOrd(end.distance(here.position)))
}
