//! Says how far a search got, and what stopped it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    fmt,
};

use bevy::{math::FloatOrd, prelude::*};

use super::{
    Survey,
    body::Hindrance,
    gait::Risks,
    search::{GOAL, START, Search},
    ways::Way,
    written,
};

/// Metres that a way counts as if it is never open, so that it is blamed only if there is no other.
const NEVER_OPEN: f32 = 1000.0;

/// How far the search got. It tried only some places and times, so there may still be a way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NoneFound {
    /// The nearest to the goal that it got unnoticed.
    pub at: Vec3,
    /// What stopped it there, as the end of a sentence.
    pub cause: String,
}

impl fmt::Display for NoneFound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (at, cause) = (written(self.at), &self.cause);
        write!(
            f,
            "no way was found, though there may be one. The search got as far as {at}, where {cause}"
        )
    }
}

impl std::error::Error for NoneFound {}

fn cost_of(way: &Way) -> f32 {
    way.length + if way.is_ever_open() { 0.0 } else { NEVER_OPEN }
}

impl Survey {
    /// After a search that failed.
    pub(super) fn furthest(&self, search: &Search) -> NoneFound {
        let (spots, left) = (&self.ground.spots, self.metres_to_goal());
        let as_the_crow =
            |spot: usize| FloatOrd(spots[spot].position.distance(spots[GOAL].position));
        let Some(best) =
            search.reached().min_by_key(|&spot| (FloatOrd(left[spot]), as_the_crow(spot)))
        else {
            let cause = self.watcher_of(&[START], 2).map_or_else(
                || "it has no room to start".to_owned(),
                |(watcher, _)| format!("{watcher} notices it at the start"),
            );
            return NoneFound { at: spots[START].position, cause };
        };
        let onward =
            spots[best].ways.iter().min_by_key(|way| FloatOrd(cost_of(way) + left[way.to]));
        let cause = match onward.filter(|_| left[best].is_finite()) {
            Some(way) => self.trouble_with(way, best, left[best] % NEVER_OPEN),
            None => "no way on foot leads on".to_owned(),
        };
        NoneFound { at: spots[best].position, cause }
    }

    fn trouble_with(&self, way: &Way, from: usize, metres: f32) -> String {
        let mut doors = way.doors.iter().map(|it| &self.doors[*it]);
        if let Some(door) = doors.find(|door| matches!(door.states.last(), Some((_, false)))) {
            return format!("it cannot open \"{}\"", door.name);
        }
        let is_blocked = way.blocked_at(self.looks.len() - 1) == Risks::BLOCKED;
        let spots: Vec<_> = [way.to, from].into_iter().chain(way.passes.iter().copied()).collect();
        match (way.hindrance.filter(|_| is_blocked), self.watcher_of(&spots, usize::MAX)) {
            (Some(Hindrance::Solid(entity)), _) => {
                let name =
                    self.blockers.iter().find(|it| it.0 == entity).map_or("something", |it| &it.1);
                format!("{name} blocks the way on")
            }
            (Some(Hindrance::NoFloor), _) => "the way on has no floor".to_owned(),
            (None, Some((watcher, risks))) => {
                let does = match risks {
                    _ if risks.any_of(Risks::SEEN) => "watches",
                    _ if risks.any_of(Risks::BLOCKED) => "stands in",
                    _ => "is in earshot of",
                };
                format!("{watcher} {does} the way on, with {metres:.0} m to go")
            }
            (None, None) => format!("its {} s ran out", self.settings.seconds),
        }
    }

    /// Whoever is most often the risk at these spots, in so many first looks, and what risks.
    fn watcher_of(&self, spots: &[usize], looks: usize) -> Option<(&str, Risks)> {
        let mut counts = BTreeMap::<_, (usize, Risks)>::new();
        let all = self
            .looks
            .iter()
            .take(looks)
            .flat_map(|look| spots.iter().filter_map(|it| look.get(*it)));
        for sighting in all.filter(|it| it.by != 0) {
            let (count, risks) = counts.entry(sighting.by).or_default();
            (*count, *risks) = (*count + 1, *risks | sighting.risks);
        }
        let (watcher, (_, risks)) = counts.into_iter().max_by_key(|(_, (count, _))| *count)?;
        Some((&self.watch.watchers[usize::from(watcher) - 1].name, risks))
    }

    /// For each spot, through any door and past anyone.
    fn metres_to_goal(&self) -> Vec<f32> {
        let mut ways_in = vec![Vec::new(); self.ground.spots.len()];
        for (from, spot) in self.ground.spots.iter().enumerate() {
            spot.ways.iter().for_each(|way| ways_in[way.to].push((from, cost_of(way))));
        }
        let mut left = vec![f32::INFINITY; ways_in.len()];
        let mut open = BinaryHeap::from([Reverse((FloatOrd(0.0), GOAL))]);
        while let Some(Reverse((FloatOrd(metres), spot))) = open.pop() {
            if metres < left[spot] {
                left[spot] = metres;
                open.extend(
                    ways_in[spot]
                        .iter()
                        .map(|(from, cost)| Reverse((FloatOrd(metres + cost), *from))),
                );
            }
        }
        left
    }
}
