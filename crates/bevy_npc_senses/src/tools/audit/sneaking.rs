//! Plans a route, has it played, and plans again round whatever went wrong.

use bevy::prelude::*;

use super::{
    NoneFound, Route, Seen, Step, Survey,
    body::Stance,
    gait::Risks,
    ground::STOREY,
    proof::Mishap,
    search::{GOAL, Leg, Plan, START, Search},
};
use crate::navigation::DoorState;

/// Seconds to each side of a first failure that later routes keep clear of.
const BERTH: f32 = 1.5;

impl Survey {
    /// The earliest route for the settings' `trip` on which nobody sees, hears or touches the sneak.
    /// Each candidate is given to `prove`, and the search goes round wherever one has failed.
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
        let (mut search, mut failures, mut was_seen_at_end) =
            (Search::new(self), Vec::new(), false);
        let mut failure = NoneFound { at: start, cause: "it stayed, as `attempts` is 0".into() };
        for attempt in 0..self.settings.attempts {
            let plan = match search.run() {
                Some(plan) => plan,
                None if attempt == 0 => return Err(self.furthest(&search)),
                None => break,
            };
            let mut route = self.route(&plan, &search);
            route.is_end_watched |= was_seen_at_end;
            let Err(seen) = prove(&route) else { return Ok(route) };
            failure = NoneFound { at: seen.at, cause: seen.to_string() };
            if seen.seconds > route.arrival && !route.is_end_watched {
                was_seen_at_end = true;
            } else {
                self.avoid(&mut search, &plan, &seen, &failures);
                failures.push(seen);
            }
        }
        Err(failure)
    }

    fn route(&self, plan: &Plan, search: &Search) -> Route {
        let (mut steps, mut stance) = (Vec::new(), Stance::Upright);
        let mut take_stance = |steps: &mut Vec<_>, time: f32, wanted: Stance| {
            if std::mem::replace(&mut stance, wanted) != wanted {
                steps.push((time, Step::Crouch { on: wanted == Stance::Crouched }));
            }
        };
        take_stance(&mut steps, 0.0, plan.stance);
        let mut before = None;
        for leg in &plan.legs {
            take_stance(&mut steps, leg.start, leg.gait.stance);
            self.add_steps(
                leg,
                *search.looks_round(leg.start, leg.end).end(),
                &mut steps,
                &mut before,
            );
        }
        let arrival = plan.legs.last().map_or(0.0, |leg| leg.end);
        let later = &search.risks[GOAL][*search.looks_round(arrival, arrival).start()..];
        Route {
            start: self.ground.spots[START].position,
            end: self.ground.spots[GOAL].position,
            steps,
            arrival,
            is_end_watched: later.iter().any(|it| it.any_of(Risks::of_waiting(stance))),
            settings: self.settings.clone(),
        }
    }

    /// `before` is the velocity of the last walk, and when that ends.
    fn add_steps(
        &self,
        leg: &Leg,
        look: usize,
        steps: &mut Vec<(f32, Step)>,
        before: &mut Option<(Vec3, f32)>,
    ) {
        let doors =
            leg.way.doors.iter().map(|it| (&self.doors[*it], self.ground.doorways[*it].center));
        let shut = doors.filter(|(door, _)| door.states[look].0 != DoorState::Open);
        let set = |time: f32, state: Option<DoorState>| {
            shut.clone().map(move |(door, center)| {
                let state = state.unwrap_or(door.states[look].0);
                (time, Step::SetDoor { name: door.name.clone(), center, state })
            })
        };
        steps.extend(set(leg.start, Some(DoorState::Open)));
        let seconds = leg.end - leg.start;
        let mut speed = self.paces[leg.gait.pace];
        if let Some(link) = leg.way.link.as_deref() {
            let (kind, ends) = (link.kind.kind, (link.ends.from, link.ends.to));
            steps.push((leg.start, Step::Cross { kind, ends, seconds }));
            speed /= link.kind.cost.max(1.0);
        }
        let mut time = leg.start;
        for (from, to) in leg.way.legs().filter(|(from, to)| from != to) {
            let velocity = (to - from).normalize() * speed;
            let goes_on =
                before.is_some_and(|(it, end)| it.distance(velocity) < 1e-3 && time - end < 1e-4);
            match steps.last_mut() {
                Some((_, Step::Walk { to: end, .. })) if goes_on => *end = to,
                _ => steps.push((time, Step::Walk { to, speed })),
            }
            time = (time + from.distance(to) / speed).min(leg.end);
            *before = Some((velocity, time));
        }
        steps.extend(set(leg.end, None));
    }

    /// Rules out doing the same at about that place and time. Where it has failed before at that place,
    /// the cause lasts, so it keeps away for longer; where at that time, it keeps further away.
    fn avoid(&self, search: &mut Search, plan: &Plan, seen: &Seen, earlier: &[Seen]) {
        let (spacing, ground) = (self.settings.spacing, &self.ground);
        let here = earlier.iter().filter(|it| it.at.distance(seen.at) < 2.0 * spacing).count();
        let now = earlier.iter().filter(|it| (it.seconds - seen.seconds).abs() < BERTH).count();
        let (seconds, metres) = (BERTH * 4f32.powi(here as i32), spacing * now as f32);

        let leg = plan.legs.iter().rfind(|leg| leg.start <= seen.seconds);
        let stance = leg.map_or(plan.stance, |leg| leg.gait.stance);
        let risks = match seen.mishap {
            Mishap::Seen => Risks::seen(Stance::Upright) | Risks::seen(stance),
            Mishap::Heard => Risks::heard(leg.map_or(0, |leg| leg.gait.pace)),
            _ => Risks::BLOCKED,
        };
        // A footstep may be heard some time after it fell.
        let since = seen.seconds - if seen.mishap == Mishap::Heard { self.echo } else { 0.0 };
        let taken = plan.legs.iter().filter(|leg| leg.start <= seen.seconds && leg.end >= since);
        let own = taken.chain(leg).map(|leg| leg.way.to).chain(leg.is_none().then_some(START));
        let is_level = |spot: &usize| (ground.spots[*spot].position.y - seen.at.y).abs() < STOREY;
        for spot in ground.around(seen.at, metres).filter(is_level).chain(own) {
            let looks = search.risks[spot].iter_mut().enumerate();
            let near =
                looks.filter(|(look, _)| (self.time_of(*look) - seen.seconds).abs() <= seconds);
            near.for_each(|(_, known)| *known |= risks);
        }
    }
}
