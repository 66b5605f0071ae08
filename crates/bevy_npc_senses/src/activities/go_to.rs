//! Walking to one place.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Body, equip_with,
    investigate::{NO_NEARER, NOTHING_LEFT, TOO_LONG, WELL_WITHIN, is_in_reach},
};
use crate::{
    attention::{Attention, Task},
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::{DefName, Defs, Names, Rule, apply, def_kind, documented, named},
    interest::InterestDef,
    machine::because,
    navigation::NavStatus,
    places::{PlaceDef, PlaceSeeker, PlaceStatus},
    routine::Post,
    senses::Memory,
    sim::SimId,
    walls::Walls,
};

/// Where to walk.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    /// The point of its task. Arriving finishes the task.
    Task,
    /// Where it last knew its enemy to be.
    Enemy,
    /// Its post.
    Post,
    /// The answer to the place query of this name.
    Place(DefName),
    /// This position.
    At(Vec3),
}

struct PlaceExists;

impl Rule<Destination> for PlaceExists {
    fn describe(&self) -> String {
        String::new()
    }

    fn check(&self, destination: &Destination, names: &Names) -> Result<(), String> {
        match destination {
            Destination::Place(name) => named::<PlaceDef>().check(name, names),
            _ => Ok(()),
        }
    }
}

def_kind! {
    /// Walks somewhere, and stands there.
    pub struct GoToConfig in "GoTo" {
        /// Where to.
        to: Destination = Destination::Post => PlaceExists,
        /// Metres a second.
        speed: f32 = 1.5 => 0.1..=100.0,
        /// Metres short of it at which it stops. A task's own def says that for it.
        within: f32 = 0.0 => 0.0..=1000.0,
        /// Seconds after which the walk has failed.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct GoTo {
    outcome: Option<Outcome>,
    /// The incident that it is walking to.
    incident: Option<SimId>,
    /// Seconds into the state at which it set out for that.
    since: f32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Outcome {
    Arrived,
    NothingLeft,
    Nowhere,
    FellShort,
    TooLong,
}

impl BrainActivity for GoTo {
    type Config = GoToConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "walk_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<PlaceSeeker>(character);
        equip_with::<Post>(character);
    }

    fn progress(&self, _: &GoToConfig, _: &Situation) -> Progress {
        match self.outcome {
            None => Progress::Running,
            Some(Outcome::Arrived) => Progress::Done(because("got_there", "it got there")),
            Some(Outcome::NothingLeft) => Progress::Done(NOTHING_LEFT),
            Some(Outcome::Nowhere) => {
                Progress::Failed(because("nowhere_to_go", "it has nowhere to go"))
            }
            Some(Outcome::FellShort) => Progress::Failed(NO_NEARER),
            Some(Outcome::TooLong) => Progress::Failed(TOO_LONG),
        }
    }
}

type Knowledge = (&'static Memory, Option<&'static mut Attention>, Option<&'static Post>);

pub(super) fn go_to(
    mut walkers: Doing<GoTo, (Body, Knowledge, &mut PlaceSeeker)>,
    (defs, walls): (Res<Defs>, Walls),
) {
    walkers.for_each(|doer, (mut body, (memory, mut attention, post), mut seeker)| {
        let (config, work) = (doer.config, doer.work);
        let task =
            attention.as_ref().and_then(|it| it.task()).filter(|_| config.to == Destination::Task);
        let goal = match config.to {
            Destination::Task => task.map(|task| task.position).ok_or(Some(Outcome::NothingLeft)),
            Destination::Enemy => {
                memory.threat().map(|it| it.position).ok_or(Some(Outcome::Nowhere))
            }
            Destination::Post => {
                post.filter(|it| it.is_taken()).map(|it| it.position).ok_or(Some(Outcome::Nowhere))
            }
            Destination::At(place) => Ok(place),
            Destination::Place(name) => match seeker.status() {
                PlaceStatus::Found(place) => Ok(place),
                PlaceStatus::NothingFound => Err(Some(Outcome::Nowhere)),
                PlaceStatus::Idle => {
                    seeker.ask(name);
                    Err(None)
                }
                _ => Err(None),
            },
        };
        let goal = match goal {
            Ok(goal) if !body.is_rooted() => goal,
            Ok(_) => return work.outcome = Some(Outcome::FellShort),
            Err(outcome) => {
                body.agent.stop();
                return work.outcome = work.outcome.or(outcome);
            }
        };
        match task {
            Some(task) => {
                if work.incident.replace(task.incident) != Some(task.incident) {
                    work.since = doer.elapsed;
                    body.agent.stop();
                }
                let within = defs.of::<InterestDef>().get(task.def).arrival_distance * WELL_WITHIN;
                body.agent.go_up_to(goal, within, config.speed);
            }
            None => body.agent.go_near(goal, config.within, config.speed),
        }
        let reaches = |task: &Task| {
            is_in_reach(body.eye, task, defs.of::<InterestDef>().get(task.def), &walls)
        };
        work.outcome = match body.agent.status() {
            NavStatus::Arrived => Some(Outcome::Arrived),
            NavStatus::Short if task.is_some_and(reaches) => Some(Outcome::Arrived),
            status if status.is_over() => Some(Outcome::FellShort),
            _ => (doer.elapsed - work.since > config.walk_timeout).then_some(Outcome::TooLong),
        };
        match attention.as_mut().filter(|_| config.to == Destination::Task).zip(work.outcome) {
            Some((attention, Outcome::Arrived)) => attention.finish(),
            Some((attention, _)) => attention.give_up(),
            None => {}
        }
    });
}
