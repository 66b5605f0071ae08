//! The activity `Graze`: resting, wandering and bolting. It does not know a sheep from an acting wolf.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{
    Flocking, Flocks, Sheep, SheepDef, SheepState, between,
    pasture::{Pasture, is_jammed},
};
use crate::{
    brain::{BrainActivity, BrainState, Character, Next, Progress, Situation, Step, Steps},
    defs::Defs,
    interest::{InterestDef, InterestPoint},
    machine::because,
    navigation::{NavAgent, NavStatus, Navigation},
    senses::{Noticed, Sense},
    sim::{Effort, Neighbours, Pose, Simulation, for_each_parallel},
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum GrazeStep {
    #[default]
    Rest,
    Roam,
}

impl Step for GrazeStep {
    type Def = SheepDef;
    const DOC: &str = "`Rest` stands for a while. `Roam` walks to another place in its flock, or bolts if it is `Scared`. Any field of [`sheep`](sheep.md) may stand beside it, but for those of its body and senses, `join_distance` and `loud_noise`.";
}

/// Its work is kept in `Flocking`, so that a rest can be broken off and go on.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Graze;

impl BrainActivity for Graze {
    type Config = Steps<GrazeStep>;
    const NAME: &str = "Graze";
    const DOC: &str = "Takes one `step` of a sheep's day.";
    const STOPS: bool = false;
    const NOT_PER_STATE: &[&str] =
        &["senses", "nav_agent", "radius", "height", "turn_speed", "join_distance", "loud_noise"];

    fn equip(character: &mut EntityWorldMut) {
        if !character.contains::<Sheep>() {
            Sheep::give(character, Sheep::NAME.into());
        }
    }

    fn progress(&self, Steps { step, def }: &Self::Config, me: &Situation) -> Progress {
        let Some(flocking) = me.get::<Flocking>() else { return Progress::Running };
        let elapsed = flocking.elapsed + me.sim.dt();
        let is_jammed = || me.resource().is_some_and(|it| is_jammed(it, me.pose, def, elapsed));
        match (step, me.agent.status()) {
            (GrazeStep::Rest, _) => Progress::done_if(
                flocking.rest.is_some_and(|share| elapsed >= between(def.rest, share)),
                because("rested", "it has rested"),
            ),
            (_, NavStatus::Arrived) => Progress::Done(because("got_there", "it got there")),
            (_, NavStatus::Walking) if is_jammed() => {
                Progress::Failed(because("jammed", "others are in its way"))
            }
            (_, NavStatus::Planning | NavStatus::Walking) if elapsed > def.walk_timeout => {
                Progress::Failed(because("walk_too_long", "the walk took too long"))
            }
            (_, NavStatus::Planning | NavStatus::Walking) => Progress::Running,
            _ => Progress::Failed(because("no_further", "it can get no further")),
        }
    }

    /// One who walks has to mind the others on each tick.
    fn next(&self, Steps { step, def }: &Self::Config, me: &Situation) -> Next {
        let resting = me.get::<Flocking>().filter(|_| *step == GrazeStep::Rest);
        let left = resting.and_then(|it| Some(between(def.rest, it.rest?) - it.elapsed));
        left.map_or(Next::EachTick, Next::In)
    }
}

pub(super) fn startle(
    mut noticed: MessageReader<Noticed>,
    mut animals: Query<(&mut Flocking, &mut BrainState)>,
    points: Query<&InterestPoint>,
    defs: Res<Defs>,
) {
    for noise in noticed.read().filter(|noticed| noticed.sense == Sense::Hearing) {
        if let (Ok((mut flocking, mut brain)), Ok(point)) =
            (animals.get_mut(noise.perceiver), points.get(noise.point))
            && point.radius(defs.of::<InterestDef>().get(noise.def))
                >= defs.of::<SheepDef>().get(flocking.def).loud_noise
        {
            flocking.scare = Some(-noise.direction.xz());
            brain.wake();
        }
    }
}

pub(super) fn graze(
    mut animals: Query<(&Pose, &BrainState, &mut Flocking, &mut NavAgent)>,
    (flocks, navigation, neighbours): (Res<Flocks>, Res<Navigation>, Res<Neighbours>),
    sim: Res<Simulation>,
) {
    let pasture = Pasture { navigation: &navigation, neighbours: &neighbours };
    for_each_parallel(&mut animals, Effort::Moderate, |(pose, brain, mut flocking, mut agent)| {
        let Some((Steps { step, def }, _, elapsed)) =
            brain.doing::<Graze>(&sim).filter(|_| brain.is_moved_by::<Graze>())
        else {
            if pose.is_read() && (flocking.state.is_some() || flocking.scare.is_some()) {
                flocking.break_off();
            }
            return;
        };
        if !pose.is_active() {
            return;
        }
        flocking.bypass_change_detection().elapsed += sim.dt();
        let state = if *step == GrazeStep::Rest { SheepState::Idle } else { SheepState::Moving };
        let has_begun =
            flocking.state == Some(state) && (*step == GrazeStep::Roam || flocking.rest.is_some());
        if elapsed > 0.0 && has_begun {
            return;
        }
        let mut rng = sim.rng(pose.id(), "graze");
        let resumed = flocking.state.replace(state).is_none() && flocking.rest.is_some();
        agent.stop();
        if state == SheepState::Idle {
            if !resumed {
                (flocking.elapsed, flocking.rest) = (0.0, Some(rng.random()));
            }
            return;
        }
        (flocking.elapsed, flocking.rest) = (0.0, None);
        let (goal, speeds) = match flocking.scare.take() {
            Some(away) => (pasture.refuge(&agent, away, def, &mut rng), def.flee_speed),
            None => {
                let flock = flocking.flock.and_then(|id| flocks.get(id));
                (pasture.resting_place(pose, &agent, flock, def, &mut rng), def.walk_speed)
            }
        };
        // One that is off the mesh asks for a path all the same, which reports the mistake.
        agent.go_to(goal.unwrap_or(pose.position()), between(speeds, rng.random()));
    });
}
