//! When a wolf changes state, why, and what it does then.

use bevy::prelude::*;
use rand::RngExt;

use super::{
    Bite, Disarmed, Flock, Flocking, Flocks, SheepDef, Wolf, WolfDef, WolfState,
    WolfState::*,
    between,
    flocks::Seeker,
    hunt::{Herd, Prey},
    pasture::Pasture,
};
use crate::{
    defs::Defs,
    machine::{Machine, Reason, because},
    navigation::{NavAgent, NavStatus, Navigation},
    senses::{Watcher, Watching},
    sim::{Effort, Neighbours, Outbox, Pose, Simulation, for_each_parallel},
    walls::Walls,
};

/// What all wolves share in a tick.
struct Range<'a, 'w, 's> {
    flocks: &'a Flocks,
    herd: &'a Herd,
    pasture: Pasture<'a>,
    walls: &'a Walls<'w, 's>,
    sim: &'a Simulation,
    bites: &'a Outbox<Bite>,
}

/// One wolf's turn.
struct Turn<'a, 'w, 's> {
    pose: &'a Pose,
    wolf: &'a mut Wolf,
    machine: &'a mut Machine<WolfState>,
    flocking: &'a mut Flocking,
    agent: &'a mut NavAgent,
    def: &'a WolfDef,
    disguise: &'a SheepDef,
    range: &'a Range<'a, 'w, 's>,
}

impl<'a> Turn<'a, '_, '_> {
    fn take(&mut self, watched: bool) {
        let (id, sim) = (self.pose.id(), self.range.sim);
        self.wolf.appetite.get_or_insert_with(|| sim.rng(id, "appetite").random());
        if watched {
            if self.machine.state() != Acting {
                self.machine.enter(Acting, because("watched", "it is being watched"));
            }
        } else if !self.machine.is_new()
            && let Some((state, why)) = self.next()
        {
            self.machine.enter(state, why);
        }
        if self.machine.begin() {
            self.enter();
        }
        match self.machine.state() {
            Acting if self.flocking.flock.is_none() && self.is_rethinking() => self.blend_in(),
            Hunting => self.chase(),
            _ => {}
        }
        self.flocking.unmasked = self.machine.state() != Acting;
    }

    /// The rules for a wolf that is unobserved, or past caring.
    fn next(&mut self) -> Option<(WolfState, Reason)> {
        let (state, elapsed) = (self.machine.state(), self.machine.elapsed());
        let was_acting = state == Acting;
        let was_hungry = self.wolf.time_to_hunt(self.def) <= 0.0;
        self.wolf.hunger += self.range.sim.dt();
        // With no prey about, it looks again only now and then.
        let looks = !was_hungry || was_acting || self.is_rethinking();
        let hungry = self.wolf.time_to_hunt(self.def) <= 0.0;
        match state {
            Hunting => return self.end_of_hunt(),
            _ if hungry && looks && self.find_prey().is_some() => {
                return Some((Hunting, self.why_hunt()));
            }
            Moving if self.flocking.flock.is_some() => {
                let jammed = self.range.pasture.is_jammed(self.pose, self.disguise, elapsed);
                let over = jammed || self.agent.status().is_over() || self.is_thwarted();
                return over
                    .then_some((Idle, because("waits_in_flock", "it waits among the flock")));
            }
            Moving if self.agent.status() == NavStatus::Arrived => {
                self.flocking.flock = self.wolf.bound_for;
                return Some((Idle, because("joined_flock", "it has joined a flock")));
            }
            Moving if self.is_thwarted() => {
                self.wolf.shunned = self.wolf.bound_for;
                return Some((Idle, because("flock_unreachable", "it cannot get to the flock")));
            }
            _ if !was_acting && !self.is_rethinking() => return None,
            _ => {}
        }
        match self.nearest_flock() {
            Some(flock) if self.is_among(flock) => {
                self.flocking.flock = Some(flock.id);
                let restless = elapsed > between(self.disguise.rest, 0.5);
                match state {
                    Moving => Some((Idle, because("joined_flock", "it has joined a flock"))),
                    Idle if restless => {
                        Some((Moving, because("drifts", "it drifts along with its flock")))
                    }
                    _ => None,
                }
            }
            Some(flock) if state == Moving && self.wolf.bound_for == Some(flock.id) => None,
            Some(_) => Some((Moving, because("seeks_flock", "it is making for the nearest flock"))),
            None => {
                (state == Moving).then_some((Idle, because("no_flock", "there is no flock left")))
            }
        }
        .or(was_acting.then_some((Idle, self.why_unmask())))
    }

    fn end_of_hunt(&mut self) -> Option<(WolfState, Reason)> {
        let mut prey = self.wolf.prey.and_then(|id| self.range.herd.get(id));
        if prey.is_none() || self.is_rethinking() {
            prey = self.find_prey();
        }
        let Some(prey) = prey else {
            return Some((Idle, because("no_prey", "there is no sheep left to hunt")));
        };
        self.wolf.prey = Some(prey.who.id);
        let why = if self.can_bite(prey) {
            let bite = Bite { wolf: self.pose.who().entity, sheep: prey.who.entity };
            self.range.bites.push(self.pose.id(), bite);
            self.wolf.shunned = None;
            because("caught_prey", "it has caught a sheep")
        } else if self.is_thwarted() {
            self.wolf.shunned = prey.flock;
            because("prey_unreachable", "it cannot get at its prey")
        } else {
            return None;
        };
        self.wolf.restart_timer();
        Some((Idle, why))
    }

    fn enter(&mut self) {
        self.agent.stop();
        (self.wolf.prey, self.wolf.bound_for) = (None, None);
        match self.machine.state() {
            Idle => {}
            Acting => self.blend_in(),
            Moving => {
                let flock = self.nearest_flock();
                let mut rng = self.range.sim.rng(self.pose.id(), "prowl");
                let pasture = &self.range.pasture;
                let goal =
                    pasture.resting_place(self.pose, self.agent, flock, self.disguise, &mut rng);
                self.wolf.bound_for = flock.map(|flock| flock.id);
                self.flocking.flock = flock.filter(|it| self.is_among(it)).map(|it| it.id);
                let speed = match self.flocking.flock {
                    Some(_) => between(self.disguise.walk_speed, rng.random()),
                    None => self.def.prowl_speed,
                };
                self.agent.go_to(goal.unwrap_or(self.pose.position()), speed);
            }
            Hunting => {
                // A hunt that the game has forced goes on after a watcher has looked away.
                self.wolf.hunger += self.wolf.time_to_hunt(self.def);
                self.wolf.prey = self.find_prey().map(|prey| prey.who.id);
                self.flocking.flock = None;
            }
        }
    }

    /// Joins a flock that is near enough, as a stray sheep would.
    fn blend_in(&mut self) {
        let near = || self.range.flocks.nearest(&self.seeker(), self.disguise.join_distance, None);
        self.flocking.flock = self.flocking.flock.or_else(|| near().map(|flock| flock.id));
    }

    fn chase(&mut self) {
        if let Some(prey) = self.wolf.prey.and_then(|id| self.range.herd.get(id)) {
            // It can arrive among other sheep, and still short of its own.
            if self.agent.status() == NavStatus::Arrived {
                self.agent.stop();
            }
            self.agent.go_to(prey.position, self.def.hunt_speed);
        }
    }

    fn can_bite(&self, prey: &Prey) -> bool {
        let (own, jaw) = (self.pose.position(), Vec3::Y * self.agent.height / 2.0);
        own.distance(prey.position) <= self.agent.radius + prey.radius + self.def.bite_reach
            && self.range.walls.solid_between(own + jaw, prey.position + jaw).is_none()
    }

    fn is_thwarted(&self) -> bool {
        matches!(self.agent.status(), NavStatus::Short | NavStatus::Failed(_))
            || self.machine.elapsed() > self.def.give_up_time
    }

    /// It must get well in, but once it is a member it may stand at the very edge.
    fn is_among(&self, flock: &Flock) -> bool {
        let margin =
            if self.flocking.flock == Some(flock.id) { self.disguise.spacing } else { 0.0 };
        self.pose.position().distance(flock.center) <= flock.reach(self.disguise) + margin
    }

    fn is_rethinking(&self) -> bool {
        self.range.sim.every(self.def.rethink_interval, self.pose.id())
    }

    fn seeker(&self) -> Seeker<'a> {
        Seeker::new(self.pose, self.agent, self.range.pasture.navigation)
    }

    fn nearest_flock(&self) -> Option<&'a Flock> {
        self.range.flocks.nearest(&self.seeker(), self.def.range, self.wolf.shunned)
    }

    /// A shunned flock is tried again when there is no other.
    fn find_prey(&self) -> Option<&'a Prey> {
        let search = |except| self.range.herd.nearest(&self.seeker(), self.def.range, except);
        search(self.wolf.shunned).or_else(|| self.wolf.shunned.and_then(|_| search(None)))
    }

    fn why_hunt(&self) -> Reason {
        if self.wolf.berserk {
            because("berserk", "it is berserk")
        } else {
            because("hungry", "it is hungry, and nobody is watching")
        }
    }

    fn why_unmask(&self) -> Reason {
        if self.wolf.berserk {
            because("went_berserk", "it has gone berserk")
        } else {
            because("unwatched", "nobody is watching")
        }
    }
}

pub(super) fn decide(
    mut wolves: Query<(&Pose, &mut Wolf, &mut Machine<WolfState>, &mut Flocking, &mut NavAgent)>,
    watchers: Query<Has<Disarmed>, With<Watcher>>,
    (watching, walls): (Watching, Walls),
    (flocks, herd): (Res<Flocks>, Res<Herd>),
    (navigation, neighbours): (Res<Navigation>, Res<Neighbours>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut outbox: Local<Outbox<Bite>>,
    mut bites: MessageWriter<Bite>,
) {
    let nothing_to_fear = !watchers.is_empty() && watchers.iter().all(|disarmed| disarmed);
    let (wolf_defs, sheep_defs) = (defs.of::<WolfDef>(), defs.of::<SheepDef>());
    let pasture = Pasture { navigation: &navigation, neighbours: &neighbours };
    let range =
        &Range { flocks: &flocks, herd: &herd, pasture, walls: &walls, sim: &sim, bites: &outbox };
    for_each_parallel(&mut wolves, Effort::Great, |(pose, wolf, machine, flocking, agent)| {
        let (wolf, machine) = (wolf.into_inner(), machine.into_inner());
        let (flocking, agent) = (flocking.into_inner(), agent.into_inner());
        let down = pose.has_fallen();
        if down != std::mem::replace(&mut wolf.fallen, down) {
            machine.enter(
                Idle,
                if down { because("down", "it is down") } else { because("got_up", "it got up") },
            );
            agent.stop();
        }
        if pose.is_active() {
            wolf.berserk |= nothing_to_fear;
            let watched = !wolf.berserk && watching.is_watched(pose.who().entity);
            let def = wolf_defs.get(wolf.def);
            let disguise = sheep_defs.get(def.disguise);
            Turn { pose, wolf, machine, flocking, agent, def, disguise, range }.take(watched);
        }
    });
    bites.write_batch(outbox.drain());
}
