//! A group's search: all who lost the same target share one map, clear what they see, and split up.

use bevy::prelude::*;
use bevy_npc_senses_nav::Flood;
use serde::{Deserialize, Serialize};

use super::{
    Guard, GuardDef, GuardState,
    likelihood::{self, Cell},
};
use crate::{
    defs::Defs,
    faction::Faction,
    machine::Machine,
    navigation::{NavAgent, Paths},
    senses::{Eye, Known, Memory, Perceiver, PerceiverDef},
    sim::{Budgets, Grid, Pose, Poses, SimId, Simulation, Who},
    walls::Walls,
};

/// Seconds between a searcher's updates of the map.
const LOOK_INTERVAL: f32 = 0.25;
/// The most rays that one update casts.
const MOST_RAYS: usize = 48;
/// How many unseen places a searcher tries, nearest first, for one that it can turn its head to.
const MOST_PEEKS: usize = 24;
/// Degrees beyond the neck's limit that the edge of sight still takes in.
const PEEK_PAST_NECK: f32 = 30.0;
/// Metres above the floor that must be in view for it to count as cleared: a crouching target's head.
const LOOK_HEIGHT: f32 = 0.8;
/// Cells around a goal whose likelihood counts towards it, since they are seen from there.
const POOL: f32 = 2.5;
/// Metres added to every walk, so that a near scrap does not always beat a farther room.
const EFFORT: f32 = 4.0;

/// A place where someone could hide, such as a wardrobe. Searchers walk up to it to check.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
#[require(Transform, SimId)]
pub struct HidingPlace;

/// The searches under way.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Searches(Vec<Search>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Search {
    faction: Faction,
    target: Option<Who>,
    origin: Vec3,
    /// When the target was at `origin`.
    time: f64,
    radius: f32,
    doubt_time: f32,
    cells: Vec<Cell>,
}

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

impl Search {
    fn clear_seen(&mut self, who: Who, eye: &Eye, senses: &PerceiverDef, walls: &Walls, now: f64) {
        let doubt_time = self.doubt_time;
        let spot = |cell: &Cell| cell.position + Vec3::Y * LOOK_HEIGHT;
        let in_view = |cell: &&mut Cell| {
            let near_enough = !cell.hiding
                || cell.position.distance(eye.feet()) < senses.concealed_distance / 2.0;
            cell.likelihood(now, doubt_time) > 0.0
                && near_enough
                && senses.zones.iter().any(|zone| zone.strength_at(eye, spot(cell)).is_some())
        };
        let mut candidates: Vec<_> = self.cells.iter_mut().filter(in_view).collect();
        candidates.sort_by(|a, b| {
            a.position
                .distance_squared(eye.feet())
                .total_cmp(&b.position.distance_squared(eye.feet()))
        });
        for cell in candidates.into_iter().take(MOST_RAYS) {
            if walls.sight(eye.position(), spot(cell), &[who.entity], |_| true).is_clear() {
                cell.clear(now);
            }
        }
    }

    /// The nearest likely place that a turn of the head would bring into view.
    fn worth_a_look(
        &self,
        who: Who,
        eye: &Eye,
        senses: &PerceiverDef,
        walls: &Walls,
        now: f64,
    ) -> Option<Vec3> {
        let likely = self
            .cells
            .iter()
            .filter(|cell| !cell.hiding && cell.likelihood(now, self.doubt_time) > 0.0);
        let in_reach = |spot: &Vec3| {
            (*spot - eye.feet()).with_y(0.0).angle_between(eye.body_facing())
                <= (senses.head_yaw + PEEK_PAST_NECK).to_radians()
        };
        let mut spots: Vec<_> =
            likely.map(|cell| cell.position + Vec3::Y * LOOK_HEIGHT).filter(in_reach).collect();
        spots.sort_by(|a, b| {
            a.distance_squared(eye.feet()).total_cmp(&b.distance_squared(eye.feet()))
        });
        spots
            .into_iter()
            .take(MOST_PEEKS)
            .find(|spot| walls.sight(eye.position(), *spot, &[who.entity], |_| true).is_clear())
    }

    /// The place with the most likelihood around it for the least walking, away from others' goals.
    fn pick(
        &self,
        agent: &NavAgent,
        taken: &[Vec3],
        def: &GuardDef,
        paths: &Paths,
        flood: &mut Flood,
        now: f64,
    ) -> Option<Vec3> {
        let (navigation, here) = (paths.navigation(), agent.place()?);
        let mesh = navigation.mesh_for(agent)?;
        let open: Vec<_> = self
            .cells
            .iter()
            .map(|cell| (cell.position, cell.likelihood(now, self.doubt_time)))
            .filter(|(_, likelihood)| *likelihood > 0.0)
            .collect();
        let mut grid = Grid::default();
        grid.rebuild(open.iter().map(|cell| (cell.0.xz(), *cell)));
        mesh.flood(
            flood,
            here,
            here.position.distance(self.origin) + 2.0 * self.radius,
            &navigation.access(agent),
        );
        let pool = POOL * def.search_cell;
        let scores = open.iter().filter_map(|&(position, _)| {
            let walk = flood.reach(mesh, navigation.footing(mesh, position)?)?.distance;
            let around = grid
                .around(position.xz() - pool, position.xz() + pool)
                .filter(|(other, _)| other.distance(position) <= pool);
            let apart: f32 = taken
                .iter()
                .map(|goal| (goal.distance(position) / def.search_spacing).min(1.0).powi(2))
                .product();
            Some((
                around.map(|(_, likelihood)| likelihood).sum::<f32>() * apart / (walk + EFFORT),
                position,
            ))
        });
        scores.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, position)| position)
    }
}
