//! Holding a post, or walking a patrol.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ActivityMemory, Body};
use crate::{
    brain::{BrainActivity, BrainState, Doer, Next, Situation},
    defs::{DefName, def_kind, named},
    interest::InterestDef,
    navigation::NavStatus,
    routine::{Pacing, Patrol, Post},
    sim::{Budgets, Effort, InTurn, LowDetail, Outbox, Simulation},
};

def_kind! {
    /// Holds its post, or walks its patrol.
    pub struct RoutineConfig in "Routine" {
        /// Metres a second.
        speed: f32 = 1.5 => 0.1..=100.0,
        /// Degrees to each side that its head sweeps.
        routine_sweep: f32 = 0.0 => 0.0..=180.0,
/// Whether it walks its patrol, if it has one.
patrols: bool = true,
        /// Seconds for one sweep to both sides.
        sweep_time: f32 = 4.0 => 0.1..=600.0,
        /// The noise with which it calls for a key, when a locked door is in its way.
        help: Option<DefName> = Some("locked_in".into()) => named::<InterestDef>(),
        /// Seconds between such calls.
        help_interval: f32 = 20.0 => 1.0..=3600.0,
    }
}

/// Holds its post, or walks its patrol.
#[derive(Default, Serialize, Deserialize)]
pub struct Routine {
    /// The index of the one that it is making for.
    pub waypoint: usize,
    /// Seconds into the state at which a wait ends.
    pub wait_until: Option<f32>,
}

impl BrainActivity for Routine {
    type Config = RoutineConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "walk_speed")];

    fn equip(character: &mut EntityWorldMut) {
        super::equip_with::<Post>(character);
    }

    fn start(_: &RoutineConfig, me: &Situation) -> Self {
        let leg = me.get::<ActivityMemory>().and_then(|memory| memory.leg);
        let waypoint = me.get::<Patrol>().map_or(0, |it| it.resume(leg, me.pose.position()));
        Self { waypoint, wait_until: None }
    }

    fn next(&self, _: &RoutineConfig, _: &Situation) -> Next {
        Next::Endless
    }
}

/// Gives those whose walks have fallen short, and who may call for help, in order of id.
pub(super) fn keep_routine(
    mut characters: InTurn<(
        &'static mut BrainState,
        Body,
        &'static mut ActivityMemory,
        (Option<&'static Post>, Option<&'static Patrol>),
        Option<&'static mut LowDetail>,
    )>,
    (budgets, sim): (Res<Budgets>, Res<Simulation>),
    commands: ParallelCommands,
) -> Vec<Entity> {
    let mut balked = Outbox::default();
    let is_crowd = characters.count() > budgets.crowd;
    let is_due = sim.turns(budgets.routine_interval);
    characters.for_each_due(
        Effort::Slight,
        |_| true,
        #[inline(always)]
        |(mut brain, mut body, mut memory, (post, patrol), low)| {
            // What would show as a hitch cannot wait: setting out, passing a waypoint, or a turning head.
            let can_wait = is_crowd
                && !is_due(body.pose.id())
                && low.is_none()
                && !(patrol.is_some() && body.agent.status().is_over())
                && body.gaze.is_aimed_ahead()
                && (brain.is_asleep() || brain.busy_for(&sim) > 0.0);
            if can_wait || !body.pose.is_active() {
                return;
            }
            let doer = brain.bypass_change_detection().doer::<Routine>(&sim);
            let Some(Doer { config, work, elapsed, handed_over: None, .. }) = doer else { return };
            let patrol =
                patrol.filter(|patrol| config.patrols && !patrol.0.is_empty() && !body.is_rooted());
            if body.agent.status() == NavStatus::Short && sim.now() >= memory.next_help {
                balked.push(body.pose.id(), body.pose.who().entity);
            }
            let speed = config.speed * memory.pace;
            let pacing = Pacing::new(&mut work.wait_until, elapsed, speed);
            let leg = match (patrol, post.filter(|post| post.is_taken())) {
                (Some(patrol), _) => patrol.walk(work.waypoint, &mut body.agent, pacing),
                (None, Some(post)) if post.is_held(body.pose, &body.agent, speed) => None,
                (None, Some(post)) => {
                    post.hold(body.pose, &mut body.agent, pacing);
                    None
                }
                // The game has taken its post away, so it takes this place.
                (None, None) => {
                    let here = Post { position: body.pose.position(), facing: body.pose.facing() };
                    commands.command_scope(|mut it| {
                        _ = it.entity(body.pose.who().entity).try_insert(here)
                    });
                    None
                }
            };
            if let Some((mut low, until)) = low.zip(work.wait_until) {
                low.turn_within(until - elapsed, sim.dt());
            }
            if memory.leg != leg {
                memory.leg = leg;
            }
            work.waypoint = leg.map_or(work.waypoint, |(index, _)| index);
            body.sweep(config.routine_sweep, config.sweep_time, elapsed);
        },
    );
    balked.drain().collect()
}
