//! The earliest way through place and time, by safe interval path planning: a state is a spot, a
//! stance, and one stretch of looks for which it is safe to wait there. Times are not rounded to looks.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    ops::RangeInclusive,
};

use bevy::math::FloatOrd;

use super::{
    Survey,
    body::Stance,
    gait::{Gait, Risks},
    ways::Way,
};

/// The first two spots are the trip's ends.
pub(super) const START: usize = 0;
pub(super) const GOAL: usize = 1;
/// Looks, for rounding.
const SLACK: f32 = 1e-3;

/// A spot, a stance, and the last look of the stretch.
type State = (usize, Stance, usize);

/// One way taken. Seconds.
#[derive(Clone, Copy)]
pub(super) struct Leg<'a> {
    pub from: usize,
    pub way: &'a Way,
    pub gait: Gait,
    pub start: f32,
    pub end: f32,
}

pub(super) struct Plan<'a> {
    /// As it waits for its first leg.
    pub stance: Stance,
    pub legs: Vec<Leg<'a>>,
}

pub(super) struct Search<'a> {
    survey: &'a Survey,
    /// For each spot and look: its risks then, and at the looks on either side.
    pub risks: Vec<Vec<Risks>>,
    /// How each state was first reached. Those at the start have `None`.
    visits: BTreeMap<State, Option<(State, Leg<'a>)>>,
}

impl<'a> Search<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let echo = (survey.echo / survey.settings.interval).ceil() as usize;
        let of_spot = |spot: usize| {
            let noted =
                survey.looks.iter().map(|it| it.get(spot).map_or(Risks::BLOCKED, |it| it.risks));
            let noted: Vec<_> = noted.collect();
            let all = |looks: &[Risks]| looks.iter().fold(Risks::NONE, |all, it| all | *it);
            let upto = |look: usize| noted.len().min(look + 1);
            let widened = |look: usize| {
                all(&noted[look.saturating_sub(1)..upto(look + 1)])
                    | all(&noted[look..upto(look + echo)]).only(Risks::HEARD)
            };
            (0..noted.len()).map(widened).collect()
        };
        Self {
            survey,
            risks: (0..survey.ground.spots.len()).map(of_spot).collect(),
            visits: BTreeMap::new(),
        }
    }

    /// The spots that the last run got to.
    pub fn reached(&self) -> impl Iterator<Item = usize> {
        self.visits.keys().map(|(spot, ..)| *spot)
    }

    /// The looks that a span of seconds lies between.
    pub fn looks_round(&self, start: f32, end: f32) -> RangeInclusive<usize> {
        let interval = self.survey.settings.interval;
        (start / interval + SLACK) as usize..=(end / interval - SLACK).ceil() as usize
    }

    /// The last look of the safe stretch that holds this one.
    fn safe_until(&self, spot: usize, stance: Stance, look: usize) -> Option<usize> {
        let is_safe = |it: &&Risks| !it.any_of(Risks::of_waiting(stance));
        let count = self.risks[spot].get(look..)?.iter().take_while(is_safe).count();
        (count > 0).then(|| look + count - 1)
    }

    pub fn run(&mut self) -> Option<Plan<'a>> {
        let (survey, mut open) = (self.survey, BinaryHeap::new());
        self.visits.clear();
        for stance in [Stance::Upright, Stance::Crouched] {
            if let Some(last) = self.safe_until(START, stance, 0) {
                self.visits.insert((START, stance, last), None);
                open.push(Reverse((FloatOrd(0.0), (START, stance, last))));
            }
        }
        while let Some(Reverse((FloatOrd(time), state @ (spot, _, last)))) = open.pop() {
            if self.arrival(state) < time {
                continue;
            } else if spot == GOAL {
                return Some(self.plan(state));
            }
            for (way, gait) in survey.ground.spots[spot]
                .ways
                .iter()
                .flat_map(|it| Gait::ALL.map(|gait| (it, gait)))
            {
                let cost = way.link.as_ref().map_or(1.0, |link| link.kind.cost.max(1.0));
                let seconds = way.length * cost / survey.paces[gait.pace];
                let mut start = time;
                while start <= survey.time_of(last) && way.is_ever_open() {
                    let leg = Leg { from: spot, way, gait, start, end: start + seconds };
                    let looks = self.looks_round(leg.start, leg.end);
                    if *looks.end() >= survey.looks.len() {
                        break;
                    }
                    // It tries again after whatever is in the way, or else for the next safe stretch.
                    let passed = self.last_risk(&leg, looks.clone()).unwrap_or_else(|| {
                        let until = self
                            .safe_until(way.to, gait.stance, *looks.end())
                            .unwrap_or(*looks.end());
                        let next = (way.to, gait.stance, until);
                        if leg.end < self.arrival(next) {
                            self.visits.insert(next, Some((state, leg)));
                            open.push(Reverse((FloatOrd(leg.end), next)));
                        }
                        until
                    });
                    start = survey.time_of(passed.max(*looks.start()) + 1);
                }
            }
        }
        None
    }

    fn arrival(&self, state: State) -> f32 {
        self.visits.get(&state).map_or(f32::INFINITY, |visit| visit.map_or(0.0, |(_, leg)| leg.end))
    }

    /// The last of these looks that rules a leg out.
    fn last_risk(&self, leg: &Leg, looks: RangeInclusive<usize>) -> Option<usize> {
        let (way, risks, last) = (leg.way, leg.gait.risks(), *looks.end());
        let spots = || [&leg.from, &way.to].into_iter().chain(&way.passes);
        let is_barred = |door: &usize, look: usize| {
            let states = &self.survey.doors[*door].states;
            // It may have been unlocked only just before the look.
            !states[look].1 || !states[look.saturating_sub(1)].1 || states[look].0 != states[last].0
        };
        looks.rev().find(|&look| {
            spots().any(|spot| self.risks[*spot][look].any_of(risks))
                || way.blocked_at(look).any_of(risks)
                || way.doors.iter().any(|door| is_barred(door, look))
        })
    }

    fn plan(&self, mut state: State) -> Plan<'a> {
        let mut legs = Vec::new();
        while let Some((before, leg)) = self.visits[&state] {
            legs.push(leg);
            state = before;
        }
        legs.reverse();
        Plan { stance: state.1, legs }
    }
}
