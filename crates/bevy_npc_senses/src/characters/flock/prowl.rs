//! The activity `Prowl`: what a wolf would do next, why, and how it goes about it.

use bevy::{ecs::system::SystemParam, prelude::*};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use self::ProwlStep::*;
use super::{
    Bite, Disarmed, Flock, Flocking, Flocks, SheepDef, Wolf, WolfDef, between,
    flocks::Seeker,
    hunt::{Herd, Prey},
    pasture::{Pasture, is_jammed},
};
use crate::{
    brain::{BrainActivity, BrainState, Progress, Situation, Step, Steps},
    defs::Defs,
    machine::{Reason, because},
    navigation::{NavAgent, NavStatus, Navigation},
    senses::{Watcher, Watching},
    sim::{Effort, Neighbours, Outbox, Pose, Simulation, for_each_parallel},
    walls::Walls,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum ProwlStep {
    #[default]
    Lurk,
    Drift,
    BlendIn,
    Hunt,
}

impl Step for ProwlStep {
    type Def = WolfDef;
    const DOC: &str = "`Lurk` stands, `Drift` walks into a flock, `BlendIn` joins one that is near, and `Hunt` runs down a sheep. Any field of [`wolves`](wolves.md) but `disguise` may stand beside it.";
}

/// Its work is kept in the `Wolf`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Prowl;

impl BrainActivity for Prowl {
    type Config = Steps<ProwlStep>;
    const NAME: &str = "Prowl";
    const DOC: &str = "Takes one `step` of a wolf's day.";
    const STOPS: bool = false;
    const NOT_PER_STATE: &[&str] = &["disguise"];

    fn equip(character: &mut EntityWorldMut) {
        character.insert_if_new(Wolf::default());
    }

    fn progress(&self, _: &Self::Config, me: &Situation) -> Progress {
        urge_to(Lurk, me).map_or(Progress::Running, Progress::Done)
    }
}

/// Why it would take this step now, if it would.
pub(super) fn urge_to(step: ProwlStep, me: &Situation) -> Option<Reason> {
    me.get::<Wolf>()?.urge.filter(|it| it.0 == step).map(|it| it.1)
}

/// What all wolves share in a tick.
#[derive(SystemParam)]
pub(super) struct Range<'w, 's> {
    flocks: Res<'w, Flocks>,
    herd: Res<'w, Herd>,
    navigation: Res<'w, Navigation>,
    neighbours: Res<'w, Neighbours>,
    walls: Walls<'w, 's>,
    sim: Res<'w, Simulation>,
    defs: Res<'w, Defs>,
}

type Wolves<'w, 's> = Query<
    'w,
    's,
    (
        &'static Pose,
        &'static BrainState,
        &'static mut Wolf,
        &'static mut Flocking,
        &'static mut NavAgent,
    ),
>;

/// One wolf's turn.
struct Turn<'a, 'w, 's> {
    pose: &'a Pose,
    wolf: &'a mut Wolf,
    flocking: &'a mut Flocking,
    agent: &'a mut NavAgent,
    step: ProwlStep,
    /// Seconds into the step.
    elapsed: f32,
    def: &'a WolfDef,
    disguise: &'a SheepDef,
    range: &'a Range<'w, 's>,
}

impl<'a> Turn<'a, '_, '_> {
    fn act(&mut self) {
        if self.elapsed == 0.0 {
            self.enter();
        }
        match self.step {
            BlendIn if self.flocking.flock.is_none() && self.is_rethinking() => self.blend_in(),
            Hunt => self.chase(),
            _ => {}
        }
    }

    /// What a wolf would do that is unobserved, or past caring.
    fn next(&mut self, bites: &Outbox<Bite>) -> Option<(ProwlStep, Reason)> {
        let (step, elapsed) = (self.step, self.elapsed);
        let was_acting = step == BlendIn;
        let was_hungry = self.wolf.time_to_hunt(self.def) <= 0.0;
        self.wolf.hunger += self.range.sim.dt();
        // With no prey about, it looks again only now and then.
        let looks = !was_hungry || was_acting || self.is_rethinking();
        let hungry = self.wolf.time_to_hunt(self.def) <= 0.0;
        match step {
            Hunt => return self.end_of_hunt(bites),
            _ if hungry && looks && self.find_prey().is_some() => {
                return Some((Hunt, self.why_hunt()));
            }
            Drift if self.flocking.flock.is_some() => {
                let jammed = is_jammed(&self.range.neighbours, self.pose, self.disguise, elapsed);
                let over = jammed || self.agent.status().is_over() || self.is_thwarted();
                return over
                    .then_some((Lurk, because("waits_in_flock", "it waits among the flock")));
            }
            Drift if self.agent.status() == NavStatus::Arrived => {
                self.flocking.flock = self.wolf.bound_for;
                return Some((Lurk, because("joined_flock", "it has joined a flock")));
            }
            Drift if self.is_thwarted() => {
                self.wolf.shunned = self.wolf.bound_for;
                return Some((Lurk, because("flock_unreachable", "it cannot get to the flock")));
            }
            _ if !was_acting && !self.is_rethinking() => return None,
            _ => {}
        }
        match self.nearest_flock() {
            Some(flock) if self.is_among(flock) => {
                self.flocking.flock = Some(flock.id);
                let restless = elapsed > between(self.disguise.rest, 0.5);
                match step {
                    Drift => Some((Lurk, because("joined_flock", "it has joined a flock"))),
                    Lurk if restless => {
                        Some((Drift, because("drifts", "it drifts along with its flock")))
                    }
                    _ => None,
                }
            }
            Some(flock) if step == Drift && self.wolf.bound_for == Some(flock.id) => None,
            Some(_) => Some((Drift, because("seeks_flock", "it is making for the nearest flock"))),
            None => {
                (step == Drift).then_some((Lurk, because("no_flock", "there is no flock left")))
            }
        }
        .or(was_acting.then_some((Lurk, self.why_unmask())))
    }

    fn end_of_hunt(&mut self, bites: &Outbox<Bite>) -> Option<(ProwlStep, Reason)> {
        let mut prey = self.wolf.prey.and_then(|id| self.range.herd.get(id));
        if prey.is_none() || self.is_rethinking() {
            prey = self.find_prey();
        }
        let Some(prey) = prey else {
            return Some((Lurk, because("no_prey", "there is no sheep left to hunt")));
        };
        self.wolf.prey = Some(prey.who.id);
        let why = if self.can_bite(prey) {
            let bite = Bite { wolf: self.pose.who().entity, sheep: prey.who.entity };
            bites.push(self.pose.id(), bite);
            self.wolf.shunned = None;
            because("caught_prey", "it has caught a sheep")
        } else if self.is_thwarted() {
            self.wolf.shunned = prey.flock;
            because("prey_unreachable", "it cannot get at its prey")
        } else {
            return None;
        };
        self.wolf.restart_timer();
        Some((Lurk, why))
    }

    fn enter(&mut self) {
        self.agent.stop();
        (self.wolf.prey, self.wolf.bound_for) = (None, None);
        match self.step {
            Lurk => {}
            BlendIn => self.blend_in(),
            Drift => {
                let flock = self.nearest_flock();
                let mut rng = self.range.sim.rng(self.pose.id(), "prowl");
                let pasture = Pasture {
                    navigation: &self.range.navigation,
                    neighbours: &self.range.neighbours,
                };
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
            Hunt => {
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
            || self.elapsed > self.def.give_up_time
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
        Seeker::new(self.pose, self.agent, &self.range.navigation)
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

/// Takes the turn of each wolf that is up. In a state that does something else, it counts as lurking.
fn take_turns(
    wolves: &mut Wolves,
    range: &Range,
    take: impl Fn(&mut Turn, &BrainState) + Send + Sync,
) {
    for_each_parallel(wolves, Effort::Great, |(pose, brain, wolf, flocking, agent)| {
        let (wolf, flocking, agent) =
            (wolf.into_inner(), flocking.into_inner(), agent.into_inner());
        wolf.fallen = pose.has_fallen();
        let Some(config) = brain.config::<Prowl>().filter(|_| pose.is_active()) else { return };
        let doing = brain.doing::<Prowl>(&range.sim);
        let (step, elapsed) =
            doing.map_or((Lurk, brain.elapsed(&range.sim)), |it| (it.0.step, it.2));
        let (def, disguise) = (&config.def, range.defs.of::<SheepDef>().get(config.def.disguise));
        take(&mut Turn { pose, wolf, flocking, agent, step, elapsed, def, disguise, range }, brain);
    });
}

/// Before rules are tried: hunger grows, prey is bitten, and each wolf finds what it would do.
pub(super) fn feel_urges(
    mut wolves: Wolves,
    watchers: Query<Has<Disarmed>, With<Watcher>>,
    (watching, range): (Watching, Range),
    mut outbox: Local<Outbox<Bite>>,
    mut bites: MessageWriter<Bite>,
) {
    let nothing_to_fear = !watchers.is_empty() && watchers.iter().all(|disarmed| disarmed);
    take_turns(&mut wolves, &range, |turn, brain| {
        turn.wolf.berserk |= nothing_to_fear;
        turn.wolf
            .appetite
            .get_or_insert_with(|| range.sim.rng(turn.pose.id(), "appetite").random());
        turn.wolf.urge = match !turn.wolf.berserk && watching.is_watched(turn.pose.who().entity) {
            true => Some((BlendIn, because("watched", "it is being watched"))),
            false if brain.is_entering() => None,
            false => turn.next(&outbox),
        };
    });
    bites.write_batch(outbox.drain());
}

pub(super) fn prowl(mut wolves: Wolves, range: Range) {
    take_turns(&mut wolves, &range, |turn, brain| {
        // Joining a flock takes no step, so that goes on beside a brain that the state runs.
        if turn.step == BlendIn || brain.is_moved_by::<Prowl>() {
            turn.act();
        }
    });
}
