//! Searches place and time for a way past everyone.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    fmt,
};

use bevy::{math::FloatOrd, prelude::*};

use super::{Route, Seen, Step, Survey, ground::Way, written};
use crate::navigation::DoorState;

/// The first two spots are the trip's ends.
const START: usize = 0;
const GOAL: usize = 1;
const UNREACHED: u32 = u32::MAX;
/// The metres and seconds round a sighting that later routes keep out of.
const BERTH: (f32, f32) = (1.2, 1.5);

/// How far the search got. It tried only some places and times, so there may still be a way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NoneFound {
    /// The nearest to the goal that it got unseen.
    pub at: Vec3,
    /// What stopped it there, as the end of a sentence.
    pub cause: String,
}

impl fmt::Display for NoneFound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "no way was found, though there may be one. The search got as far as {}, where {}",
            written(self.at),
            self.cause
        )
    }
}

impl std::error::Error for NoneFound {}

impl Survey {
    /// The earliest route for the settings' `trip` on which nobody sees or touches the sneak. Each
    /// candidate is given to `prove`, and the search goes round wherever one was seen.
    pub fn sneak(
        &self,
        mut prove: impl FnMut(&Route) -> Result<(), Seen>,
    ) -> Result<Route, NoneFound> {
        let Some((start, _)) = self.settings.trip else {
            return Err(NoneFound {
                at: Vec3::ZERO,
                cause: "it stayed, as the settings have no `trip`".into(),
            });
        };
        let (mut search, mut was_seen_at_end) = (Search::new(self), false);
        let mut failure = NoneFound { at: start, cause: "it stayed, as `attempts` is 0".into() };
        for attempt in 0..self.settings.attempts {
            let mut route = match search.run() {
                Some(arrival) => search.route(arrival),
                None if attempt == 0 => return Err(search.furthest()),
                None => break,
            };
            route.is_end_watched |= was_seen_at_end;
            let Err(seen) = prove(&route) else { return Ok(route) };
            if seen.seconds > route.arrival && !route.is_end_watched {
                was_seen_at_end = true;
            } else {
                search.avoid(&seen);
            }
            failure = NoneFound {
                at: seen.at,
                cause: format!("{} sees it after {:.1} s", seen.by, seen.seconds),
            };
        }
        Err(failure)
    }
}

struct Search<'a> {
    survey: &'a Survey,
    /// For each look and spot: whether it is unwatched then, and at the looks on either side.
    is_safe: Vec<Vec<bool>>,
    /// For each look and spot: the spot that it came from, which is itself if it waited.
    came_from: Vec<Vec<u32>>,
}

impl<'a> Search<'a> {
    fn new(survey: &'a Survey) -> Self {
        let (looks, spots) = (survey.seen_by.len(), survey.ground.spots.len());
        let safe_at = |look: usize| {
            let near = &survey.seen_by[look.saturating_sub(1)..looks.min(look + 2)];
            (0..spots).map(|spot| near.iter().all(|it| it[spot] == 0)).collect()
        };
        Self {
            survey,
            is_safe: (0..looks).map(safe_at).collect(),
            came_from: vec![vec![UNREACHED; spots]; looks],
        }
    }

    fn looks_for(&self, way: &Way) -> usize {
        let settings = &self.survey.settings;
        ((way.length / (settings.speed * settings.interval) - 1e-3).ceil() as usize).max(1)
    }

    /// The first look at which the goal is reached.
    fn run(&mut self) -> Option<usize> {
        self.came_from.iter_mut().for_each(|look| look.fill(UNREACHED));
        self.came_from[0][START] = if self.is_safe[0][START] { START as u32 } else { return None };
        let (survey, looks) = (self.survey, self.came_from.len());
        for look in 0..looks {
            if self.came_from[look][GOAL] != UNREACHED {
                return Some(look);
            }
            for (spot, ways) in survey.ground.ways.iter().enumerate() {
                if self.came_from[look][spot] == UNREACHED {
                    continue;
                }
                // Waiting replaces any other way of being there, so a route does not wander.
                if self.is_safe.get(look + 1).is_some_and(|it| it[spot]) {
                    self.came_from[look + 1][spot] = spot as u32;
                }
                for way in ways {
                    let end = look + self.looks_for(way);
                    if end < looks
                        && self.came_from[end][way.to] == UNREACHED
                        && self.may_take(spot, way, look..=end)
                    {
                        self.came_from[end][way.to] = spot as u32;
                    }
                }
            }
        }
        None
    }

    fn may_take(&self, from: usize, way: &Way, looks: std::ops::RangeInclusive<usize>) -> bool {
        let stays_passable = |door: usize| {
            let states = &self.survey.doors[door].states[looks.clone()];
            states.iter().all(|it| it.1 && it.0 == states[0].0)
        };
        self.is_safe[looks.clone()].iter().all(|it| it[from] && it[way.to])
            && way.door.is_none_or(stays_passable)
    }

    fn route(&self, arrival: usize) -> Route {
        let (ground, mut legs) = (&self.survey.ground, Vec::new());
        let (mut look, mut spot) = (arrival, GOAL);
        while look > 0 {
            let from = self.came_from[look][spot] as usize;
            let way = ground.ways[from].iter().find(|way| way.to == spot);
            look -= way.map_or(1, |way| self.looks_for(way));
            legs.extend(way.map(|way| (look, ground.spots[from].position, way)));
            spot = from;
        }
        Route {
            start: ground.spots[START].position,
            steps: legs
                .into_iter()
                .rev()
                .flat_map(|(look, from, way)| self.steps(look, from, way))
                .collect(),
            arrival: self.survey.time_of(arrival),
            is_end_watched: self.is_safe[arrival..].iter().any(|it| !it[GOAL]),
        }
    }

    fn steps(&self, look: usize, from: Vec3, way: &Way) -> Vec<(f32, Step)> {
        let (start, end) =
            (self.survey.time_of(look), self.survey.time_of(look + self.looks_for(way)));
        let legs = || [from].into_iter().chain(way.points.iter().copied()).zip(&way.points);
        let speed = (legs().map(|(a, b)| a.distance(*b)).sum::<f32>() / (end - start)).max(0.01);
        let door = way
            .door
            .map(|it| &self.survey.doors[it])
            .filter(|it| it.states[look].0 != DoorState::Open);
        let set = |time, state: Option<DoorState>| {
            door.map(|it| {
                (
                    time,
                    Step::SetDoor {
                        name: it.name.clone(),
                        center: it.center,
                        state: state.unwrap_or(it.states[look].0),
                    },
                )
            })
        };
        let walks = legs().scan(start, |time, (a, &to)| {
            Some((
                std::mem::replace(time, *time + a.distance(to) / speed).min(end),
                Step::Walk { to, speed },
            ))
        });
        set(start, Some(DoorState::Open)).into_iter().chain(walks).chain(set(end, None)).collect()
    }

    fn avoid(&mut self, seen: &Seen) {
        let ground = &self.survey.ground;
        let is_level = |spot: &usize| (ground.spots[*spot].position.y - seen.at.y).abs() < BERTH.0;
        for spot in
            ground.around(seen.at, BERTH.0.max(self.survey.settings.spacing)).filter(is_level)
        {
            for (look, is_safe) in self.is_safe.iter_mut().enumerate() {
                is_safe[spot] &= (self.survey.time_of(look) - seen.seconds).abs() > BERTH.1;
            }
        }
    }

    /// After a search that failed.
    fn furthest(&self) -> NoneFound {
        let (ground, left) = (&self.survey.ground, self.metres_to_goal());
        let reached =
            (0..left.len()).filter(|spot| self.came_from.iter().any(|it| it[*spot] != UNREACHED));
        let as_the_crow = |spot: usize| {
            FloatOrd(ground.spots[spot].position.distance(ground.spots[GOAL].position))
        };
        let Some(best) = reached.min_by_key(|&spot| (FloatOrd(left[spot]), as_the_crow(spot)))
        else {
            let cause = format!(
                "{} sees it at the start",
                self.watcher_of(&[START], 2).unwrap_or_default()
            );
            return NoneFound { at: ground.spots[START].position, cause };
        };
        let onward = ground.ways[best].iter().min_by_key(|way| FloatOrd(way.length + left[way.to]));
        let door = onward.and_then(|way| way.door).map(|it| &self.survey.doors[it]);
        let cause = match (
            onward.filter(|_| left[best].is_finite()),
            door.filter(|it| it.states.iter().all(|it| !it.1)),
        ) {
            (None, _) => "no way on foot leads on".to_owned(),
            (_, Some(door)) => format!("it cannot open \"{}\"", door.name),
            (Some(way), _) => match self.watcher_of(&[way.to, best], usize::MAX) {
                Some(watcher) => {
                    format!("{watcher} watches the way on, with {:.0} m to go", left[best])
                }
                None => format!("its {} s ran out", self.survey.settings.seconds),
            },
        };
        NoneFound { at: ground.spots[best].position, cause }
    }

    /// Whoever sees these spots most often, in so many first looks.
    fn watcher_of(&self, spots: &[usize], looks: usize) -> Option<&str> {
        let mut counts = BTreeMap::<_, usize>::new();
        let all = self
            .survey
            .seen_by
            .iter()
            .take(looks)
            .flat_map(|look| spots.iter().map(|it| look[*it]));
        all.filter(|it| *it != 0).for_each(|it| *counts.entry(it).or_default() += 1);
        let (watcher, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        Some(&self.survey.watchers[usize::from(watcher) - 1].1)
    }

    /// For each spot, through any door and past anyone.
    fn metres_to_goal(&self) -> Vec<f32> {
        let ways = &self.survey.ground.ways;
        let (mut left, mut open) =
            (vec![f32::INFINITY; ways.len()], BinaryHeap::from([Reverse((FloatOrd(0.0), GOAL))]));
        while let Some(Reverse((FloatOrd(metres), spot))) = open.pop() {
            if metres < left[spot] {
                left[spot] = metres;
                open.extend(
                    ways[spot].iter().map(|way| Reverse((FloatOrd(metres + way.length), way.to))),
                );
            }
        }
        left
    }
}
