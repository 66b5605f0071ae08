//! One search's map: what a searcher's look clears of it, and where to go next.

use bevy::{math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use super::{SearchConfig, likelihood::Cell};
use crate::{
    faction::Faction,
    light::Lights,
    navigation::{
        NavAgent, Paths,
        mesh::{Flood, Place},
    },
    senses::{Eye, PerceiverDef},
    sim::{Grid, Who},
    walls::Walls,
};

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
/// Metres that old ground must be from a searcher to be worth a walk, if there is any so far off.
pub(super) const STROLL: f32 = 4.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SearchMap {
    pub faction: Faction,
    pub target: Option<Who>,
    pub origin: Vec3,
    /// When the target was at `origin`.
    pub time: f64,
    pub radius: f32,
    pub doubt_time: f32,
    pub cells: Vec<Cell>,
}

impl SearchMap {
    /// Each place where the target may be.
    pub fn likelihoods(&self, now: f64) -> impl Iterator<Item = (Vec3, f32)> {
        let cells =
            self.cells.iter().map(move |it| (it.position, it.likelihood(now, self.doubt_time)));
        cells.filter(|(_, likelihood)| *likelihood > 0.0)
    }

    pub fn clear_seen(
        &mut self,
        who: Who,
        eye: &Eye,
        senses: &PerceiverDef,
        (walls, lights): (&Walls, &Lights),
        now: f64,
    ) {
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
            let distance = cell.position.distance(eye.feet());
            let is_lit = || {
                distance <= senses.range_in(lights.ambient().unwrap_or(1.0))
                    || distance <= senses.range_in(lights.at(spot(cell)))
            };
            if walls.sight(eye.position(), spot(cell), &[who.entity], |_| true).is_clear()
                && is_lit()
            {
                cell.clear(now);
            }
        }
    }

    /// The nearest likely place that a turn of the head would bring into view.
    pub fn worth_a_look(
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
            .map(|spot| spot - Vec3::Y * LOOK_HEIGHT)
    }

    /// The place with the most likelihood around it for the least walking, away from others' goals.
    /// With none left, it is old ground, which the flag tells.
    pub fn pick(
        &self,
        agent: &NavAgent,
        taken: &[Vec3],
        def: &SearchConfig,
        paths: &Paths,
        flood: &mut Flood,
        now: f64,
    ) -> Option<(Vec3, bool)> {
        let (navigation, here) = (paths.navigation(), agent.place()?);
        let mesh = navigation.mesh_for(agent)?;
        let limit = here.position.distance(self.origin) + 2.0 * self.radius;
        let access = navigation.access(agent);
        mesh.begin_flood(flood, here, limit, &access);
        let mut walk = |place: Place| {
            flood.spread_to(mesh, &[place], &access);
            Some(flood.reach(mesh, place)?.distance)
        };
        let goal = |position: Vec3, worth: f32| {
            Some(Goal { position, place: navigation.footing(mesh, position)?, worth })
        };
        let apart = |position: Vec3| {
            let shares =
                taken.iter().map(|goal| (goal.distance(position) / def.search_spacing).min(1.0));
            shares.map(|share| share.powi(2)).product::<f32>()
        };
        let is_free =
            |position: Vec3, metres| taken.iter().all(|goal| goal.distance(position) > metres);

        let open: Vec<_> = self.likelihoods(now).collect();
        let mut grid = Grid::default();
        grid.rebuild(open.iter().map(|cell| (cell.0.xz(), *cell)));
        let pool = POOL * def.search_cell;
        let likely = open.iter().filter(|cell| is_free(cell.0, def.search_cell)).filter_map(
            |&(position, _)| {
                let around = grid.around(position.xz() - pool, position.xz() + pool);
                let around = around.filter(|(other, _)| other.distance(position) <= pool);
                let likelihood: f32 = around.map(|(_, likelihood)| likelihood).sum();
                goal(position, likelihood * apart(position))
            },
        );
        let old = self.cells.iter().filter(|cell| is_free(cell.position, def.search_cell / 2.0));
        let old = old.filter_map(|cell| {
            let unseen_for = (now - cell.looked_at.unwrap_or(self.time)) as f32;
            goal(cell.position, (1.0 + unseen_for) * apart(cell.position))
        });
        let if_far_enough =
            |walk: f32| (walk > def.search_cell).then(|| (walk / STROLL).min(1.0).powi(2));
        let start = (here.position, navigation.cheapest_ground(agent));
        let likely = best(likely, start, &mut walk, |_| Some(1.0)).map(|goal| (goal, false));
        likely.or_else(|| Some((best(old, start, &mut walk, if_far_enough)?, true)))
    }
}

struct Goal {
    position: Vec3,
    place: Place,
    worth: f32,
}

/// The goal with the most worth for its walk, of which `share` counts. Walks are asked for only
/// while a straight one over the `cheapest` ground could win, so that the flood stays small.
fn best(
    goals: impl Iterator<Item = Goal>,
    (here, cheapest): (Vec3, f32),
    walk: &mut impl FnMut(Place) -> Option<f32>,
    share: impl Fn(f32) -> Option<f32>,
) -> Option<Vec3> {
    /// For rounding.
    const SLACK: f32 = 0.99;
    let straight = |goal: &Goal| SLACK * cheapest * goal.place.position.xz().distance(here.xz());
    let hope = |goal: &Goal| FloatOrd(goal.worth / (straight(goal) + EFFORT));
    let mut goals: Vec<_> = goals.enumerate().map(|(at, goal)| (hope(&goal), at, goal)).collect();
    goals.sort_unstable_by_key(|(hope, index, _)| (*hope, *index));
    let mut best: Option<((FloatOrd, usize), Vec3)> = None;
    while let Some((hope, index, goal)) = goals.pop()
        && best.is_none_or(|((score, _), _)| hope >= score)
    {
        let score = walk(goal.place).and_then(|it| Some(goal.worth * share(it)? / (it + EFFORT)));
        let rank = score.map(|score| (FloatOrd(score), index));
        if rank > best.map(|(rank, _)| rank) {
            best = rank.zip(Some(goal.position));
        }
    }
    best.map(|(_, position)| position)
}
