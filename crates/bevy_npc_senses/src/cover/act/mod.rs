//! What a gunman does in each state.

mod choose;
mod enemy;
mod fire;
mod spot;
mod walk;

use bevy::{ecs::query::QueryData, prelude::*};
use rand::RngExt;

use super::{
    CoverFinder, CoverSeeker, Gunman, GunmanDef, GunmanState,
    gunman::{Fight, Notes},
};
use crate::{
    combat::{Actions, Attacker, FiringLine, OwnTactics},
    defs::Defs,
    machine::Machine,
    navigation::{NavAgent, Navigation},
    senses::{Eye, Gaze, Known, Memory, Perceiver, PerceiverDef},
    sim::{Effort, Pose, Simulation, for_each_parallel},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct GunmanParts {
    pose: &'static Pose,
    eye: &'static Eye,
    memory: &'static Memory,
    tactics: &'static OwnTactics,
    gunman: &'static mut Gunman,
    machine: &'static mut Machine<GunmanState>,
    seeker: &'static mut CoverSeeker,
    perceiver: &'static mut Perceiver,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
    attacker: &'static mut Attacker,
}

struct Context<'a, 'w, 's> {
    def: &'a GunmanDef,
    eye_height: f32,
    sim: &'a Simulation,
    navigation: &'a Navigation,
    finder: &'a CoverFinder<'w, 's>,
    firing_line: &'a FiringLine<'w, 's>,
    actions: &'a Actions,
}

pub(super) fn decide(
    mut gunmen: Query<GunmanParts>,
    (finder, firing_line): (CoverFinder, FiringLine),
    (defs, sim, navigation): (Res<Defs>, Res<Simulation>, Res<Navigation>),
    actions: Res<Actions>,
) {
    let (gunman_defs, senses) = (defs.of::<GunmanDef>(), defs.of::<PerceiverDef>());
    for_each_parallel(&mut gunmen, Effort::Moderate, |mut gunman| {
        let def = gunman_defs.get(gunman.gunman.def);
        if let Some(senses) = def.senses.filter(|senses| *senses != gunman.perceiver.def) {
            gunman.perceiver.def = senses;
        }
        NavAgent::take_def(&mut gunman.agent, def.nav_agent);
        if gunman.pose.is_active() || gunman.pose.has_fallen() {
            gunman.think(&Context {
                def,
                eye_height: senses.get(gunman.perceiver.def).eye_height,
                sim: &sim,
                navigation: &navigation,
                finder: &finder,
                firing_line: &firing_line,
                actions: &actions,
            });
        }
    });
}

impl GunmanPartsItem<'_, '_> {
    fn think(&mut self, context: &Context) {
        let enemy = self.enemy(context);
        let was_fighting = self.gunman.fight.enemy_stay.is_some();
        if let Ok(enemy) = enemy {
            self.keep_track(enemy, context);
        }
        if !self.machine.is_new() {
            self.choose(enemy, context);
        }
        if self.machine.begin() {
            self.begin(context);
        } else if was_fighting != enemy.is_ok() && self.machine.state() == GunmanState::Wander {
            self.start_afresh();
        }
        match enemy {
            Ok(enemy) => self.fight(enemy, context),
            Err(_) => {
                self.gunman.fight = Fight::default();
                if self.is_in_charge() {
                    self.stroll(context);
                }
            }
        }
    }

    /// Whether it may move the character. A guard keeps to its own routine between fights.
    fn is_in_charge(&self) -> bool {
        self.pose.is_conscious()
            && self.tactics.in_charge()
            && (!self.tactics.is_shared() || self.memory.threat().is_some())
    }

    fn fight(&mut self, enemy: &Known, context: &Context) {
        let (def, state, elapsed) = (context.def, self.machine.state(), self.machine.elapsed());
        self.call_out(enemy, context);
        self.gaze.look_at(enemy.aim);
        match state {
            GunmanState::LookForCover => self.seek_cover(enemy, context),
            GunmanState::TakeCover => self.seek_flank(enemy, context),
            _ => {}
        }
        let cover = self.seeker.cover().copied();
        let is_peeking = matches!(state, GunmanState::LookForEnemy | GunmanState::Shoot);
        match cover {
            Some(cover) => {
                let goal = if is_peeking { cover.peek } else { cover.position };
                let is_there = self.go_to_spot(goal, enemy, context);
                let time = match state {
                    GunmanState::LookForCover => Some(def.walk_timeout),
                    GunmanState::LookForEnemy if is_there => Some(def.peek_time),
                    _ => None,
                };
                let until = &mut self.gunman.notes.until;
                *until = until.or(time.map(|time| elapsed + time));
            }
            None if state == GunmanState::Wander => self.close_in(enemy, context),
            None => self.face(enemy.position),
        }
        let in_the_open = cover.is_none() && !is_peeking;
        self.queue_for_turn(enemy, is_peeking || in_the_open, context);
        if in_the_open || state == GunmanState::Shoot {
            self.fire(enemy, context);
        }
    }

    /// Drops whatever walk it was on, unless that is now the guard's.
    fn start_afresh(&mut self) {
        self.gunman.notes = Notes::default();
        if self.is_in_charge() || !self.tactics.is_shared() {
            self.agent.stop();
            self.agent.face(None);
            self.gaze.look_ahead();
        }
    }

    fn roll(&self, (least, most): (f32, f32), purpose: &str, context: &Context) -> f32 {
        least.lerp(most, context.sim.rng(self.pose.id(), purpose).random())
    }
}
