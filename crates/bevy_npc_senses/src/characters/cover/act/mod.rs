//! What a gunman does in each step of using cover.

mod enemy;
mod fire;
mod spot;
mod steps;
mod walk;

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use super::{
    CoverFinder, CoverSeeker, Gunman, GunmanDef,
    activity::{CoverStep, UseCover},
    gunman::{Fight, Notes},
};
use crate::{
    activities::Attack,
    brain::{BrainState, Doer},
    combat::{Actions, Attacker, FiringLine},
    defs::Defs,
    navigation::{NavAgent, Navigation},
    senses::{Eye, Gaze, Known, Memory, Perceiver, PerceiverDef},
    sim::{Effort, InTurn, Pose, Simulation},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct GunmanParts {
    pose: &'static Pose,
    eye: &'static Eye,
    memory: &'static Memory,
    perceiver: &'static Perceiver,
    gunman: &'static mut Gunman,
    seeker: &'static mut CoverSeeker,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
    attacker: &'static mut Attacker,
}

#[derive(SystemParam)]
pub(super) struct Battlefield<'w, 's> {
    finder: CoverFinder<'w, 's>,
    firing_line: FiringLine<'w, 's>,
    defs: Res<'w, Defs>,
    sim: Res<'w, Simulation>,
    navigation: Res<'w, Navigation>,
    actions: Res<'w, Actions>,
}

struct Context<'a, 'w, 's> {
    def: &'a GunmanDef,
    step: CoverStep,
    /// Seconds into the step.
    elapsed: f32,
    eye_height: f32,
    sim: &'a Simulation,
    navigation: &'a Navigation,
    finder: &'a CoverFinder<'w, 's>,
    firing_line: &'a FiringLine<'w, 's>,
    actions: &'a Actions,
}

impl<'w, 's> Battlefield<'w, 's> {
    fn context<'a>(&'a self, doer: &Doer<'a, UseCover>, senses: &Perceiver) -> Context<'a, 'w, 's> {
        Context {
            def: &doer.config.def,
            step: doer.config.step,
            elapsed: doer.elapsed,
            eye_height: self.defs.of::<PerceiverDef>().get(senses.def).eye_height,
            sim: &self.sim,
            navigation: &self.navigation,
            finder: &self.finder,
            firing_line: &self.firing_line,
            actions: &self.actions,
        }
    }
}

/// Before rules are tried: how each one's step is going.
pub(super) fn review(
    mut gunmen: InTurn<(&'static mut BrainState, GunmanParts)>,
    field: Battlefield,
) {
    gunmen.for_each_due(
        Effort::Moderate,
        |_| true,
        |(mut brain, mut gunman)| {
            if brain.is_asleep() && gunman.memory.is_blank() {
                return;
            }
            let doer = brain.bypass_change_detection().doer::<UseCover>(&field.sim);
            if let Some(doer) =
                doer.filter(|it| it.handed_over.is_none() && gunman.pose.is_active())
            {
                doer.work.outcome = gunman.review(&field.context(&doer, gunman.perceiver));
            }
        },
    );
}

pub(super) fn act(mut gunmen: InTurn<(&'static mut BrainState, GunmanParts)>, field: Battlefield) {
    gunmen.for_each_due(
        Effort::Moderate,
        |_| true,
        |(mut brain, mut gunman)| {
            if brain.is_asleep() && gunman.agent.home.is_some() {
                return;
            }
            // `Attack` calls out whoever does its fighting.
            let calls = !brain.is_doing::<Attack>();
            let doer = brain.bypass_change_detection().doer::<UseCover>(&field.sim);
            let Some(doer) = doer.filter(|it| it.handed_over.is_none()) else {
                return gunman.leave_fight();
            };
            if !gunman.pose.is_active() {
                return;
            }
            let context = &field.context(&doer, gunman.perceiver);
            let enemy = gunman.enemy(context);
            if let Some(enemy) = enemy.ok().filter(|_| gunman.gunman.fight.enemy_stay.is_none()) {
                gunman.keep_track(enemy, context);
            }
            if doer.elapsed == 0.0 {
                gunman.begin(doer.work.came_from, context);
            }
            match enemy {
                Ok(enemy) => {
                    if calls {
                        gunman.call_out(enemy, context);
                    }
                    gunman.fight(enemy, context);
                }
                Err(_) => {
                    gunman.leave_fight();
                    gunman.stroll(context);
                }
            }
        },
    );
}

impl GunmanPartsItem<'_, '_> {
    fn leave_fight(&mut self) {
        if self.gunman.fight != Fight::default() {
            self.leave_spot();
            self.gunman.fight = Fight::default();
        }
    }

    fn fight(&mut self, enemy: &Known, context: &Context) {
        let (def, step, elapsed) = (context.def, context.step, context.elapsed);
        self.gaze.look_at(enemy.aim);
        match step {
            CoverStep::Seek => self.seek_cover(enemy, context),
            CoverStep::Hide => self.seek_flank(enemy, context),
            _ => {}
        }
        let cover = self.seeker.cover().copied();
        let is_peeking = matches!(step, CoverStep::Peek | CoverStep::Shoot);
        match cover {
            Some(cover) => {
                let goal = if is_peeking { cover.peek } else { cover.position };
                let is_there = self.go_to_spot(goal, enemy, context);
                let time = match step {
                    CoverStep::Seek => Some(def.walk_timeout),
                    CoverStep::Peek if is_there => Some(def.peek_time),
                    _ => None,
                };
                let until = &mut self.gunman.notes.until;
                *until = until.or(time.map(|time| elapsed + time));
            }
            None if step == CoverStep::InTheOpen => self.close_in(enemy, context),
            None => self.face(enemy.position),
        }
        let in_the_open = cover.is_none() && !is_peeking;
        self.queue_for_turn(enemy, is_peeking || in_the_open, context);
        if in_the_open || step == CoverStep::Shoot {
            self.fire(enemy, context);
        }
    }

    /// Drops whatever walk it was on.
    fn start_afresh(&mut self) {
        self.gunman.notes = Notes::default();
        self.agent.stop();
        self.agent.face(None);
        self.gaze.look_ahead();
    }
}
