//! What a gunman does in each state.

mod fire;
mod walk;

use bevy::{ecs::query::QueryData, prelude::*};
use rand::RngExt;

use super::{
    CoverFinder, CoverRequest, CoverSeeker, CoverStatus, Gunman, GunmanDef, GunmanState,
    gunman::{Fight, Flank, Notes},
    rules::{self, Situation, Verdict},
};
use crate::{
    combat::{FiringLine, OwnTactics, Shot},
    defs::Defs,
    guard::Guard,
    interest::{EmitInterest, Interest},
    machine::Machine,
    navigation::{NavAgent, Navigation},
    senses::{Eye, Gaze, Known, Memory, Perceiver, PerceiverDef, Sense},
    sim::{Effort, Outbox, Pose, Simulation, for_each_parallel},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct GunmanParts {
    pose: &'static Pose,
    eye: &'static Eye,
    memory: &'static Memory,
    tactics: &'static OwnTactics,
    is_guard: Has<Guard>,
    gunman: &'static mut Gunman,
    machine: &'static mut Machine<GunmanState>,
    seeker: &'static mut CoverSeeker,
    perceiver: &'static mut Perceiver,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
}

/// What a gunman does to the rest of the world.
pub(super) enum Deed {
    Emit(Interest),
    Fire(Shot),
}

struct Surroundings<'a, 'w, 's> {
    def: &'a GunmanDef,
    eye_height: f32,
    sim: &'a Simulation,
    navigation: &'a Navigation,
    finder: &'a CoverFinder<'w, 's>,
    firing_line: &'a FiringLine<'w, 's>,
    deeds: &'a Outbox<Deed>,
}

pub(super) fn decide(
    mut gunmen: Query<GunmanParts>,
    (finder, firing_line): (CoverFinder, FiringLine),
    (defs, sim, navigation): (Res<Defs>, Res<Simulation>, Res<Navigation>),
    mut outbox: Local<Outbox<Deed>>,
    mut shots: MessageWriter<Shot>,
    mut commands: Commands,
) {
    let (gunman_defs, senses, deeds) =
        (defs.of::<GunmanDef>(), defs.of::<PerceiverDef>(), &*outbox);
    for_each_parallel(&mut gunmen, Effort::Moderate, |mut gunman| {
        let def = gunman_defs.get(gunman.gunman.def);
        if let Some(senses) = def.senses.filter(|senses| *senses != gunman.perceiver.def) {
            gunman.perceiver.def = senses;
        }
        if gunman.pose.is_active() || gunman.pose.has_fallen() {
            gunman.think(&Surroundings {
                def,
                eye_height: senses.get(gunman.perceiver.def).eye_height,
                sim: &sim,
                navigation: &navigation,
                finder: &finder,
                firing_line: &firing_line,
                deeds,
            });
        }
    });
    for deed in outbox.drain() {
        match deed {
            Deed::Emit(interest) => _ = commands.emit(interest),
            Deed::Fire(shot) => _ = shots.write(shot),
        }
    }
}

impl<'w> GunmanPartsItem<'w, '_> {
    fn think(&mut self, around: &Surroundings) {
        let enemy = self.enemy(around);
        let was_fighting = self.gunman.fight.enemy_stay.is_some();
        if let Ok(enemy) = enemy {
            self.keep_track(enemy, around);
        }
        if !self.machine.is_new() {
            self.choose(enemy, around);
        }
        if self.machine.begin() {
            self.begin(around);
        } else if was_fighting != enemy.is_ok() && self.machine.state() == GunmanState::Wander {
            self.start_afresh();
        }
        match enemy {
            Ok(enemy) => self.fight(enemy, around),
            Err(_) => {
                self.gunman.fight = Fight::default();
                if self.is_in_charge() {
                    self.stroll(around);
                }
            }
        }
    }

    /// Whether it may move the character. A guard keeps to its own routine between fights.
    fn is_in_charge(&self) -> bool {
        self.pose.is_conscious()
            && self.tactics.in_charge()
            && (!self.is_guard || self.memory.threat().is_some())
    }

    /// The enemy to fight, or why there is none.
    fn enemy(&self, around: &Surroundings) -> Result<&'w Known, &'static str> {
        let (def, fight) = (around.def, &self.gunman.fight);
        if !self.pose.is_conscious() {
            return Err("it is down");
        }
        let threat = self.memory.threat().ok_or("the enemy is dead or forgotten")?;
        let margin = if fight.enemy_stay.is_some() { def.disengage_margin } else { 0.0 };
        let is_far = threat.position.distance(self.pose.position()) > def.engage_distance + margin;
        if !self.is_in_charge() {
            Err("it has a guard's work to do")
        } else if is_far && around.sim.now() >= fight.grudge_until {
            Err("the enemy is too far away")
        } else {
            Ok(threat)
        }
    }

    /// Notes whether the enemy stays put, and whether its own spot still counts.
    fn keep_track(&mut self, enemy: &Known, around: &Surroundings) {
        let hit_at = (enemy.sense == Sense::Damage).then_some(enemy.time);
        if hit_at != self.gunman.fight.sniper.map(|(time, _)| time) {
            self.gunman.fight.sniper = hit_at.map(|time| (time, self.trace_back(enemy, around)));
        }
        if let Some(time) = hit_at {
            self.gunman.fight.grudge_until = time + f64::from(around.def.grudge_time);
        }
        let (request, def) = (self.request(enemy, around), around.def);
        let fight = &mut self.gunman.fight;
        if fight.enemy_stay.is_none_or(|(at, _)| at.distance(enemy.position) > def.stay_put_radius)
        {
            fight.enemy_stay = Some((enemy.position, around.sim.now()));
            if fight.flank == Flank::Taken {
                fight.flank = Flank::No;
            }
        }
        if around.sim.every(def.check_interval, self.pose.id()) {
            let check = |cover| around.finder.check(cover, &self.agent, &request).err();
            fight.fault = self.seeker.cover().and_then(check);
        }
    }

    fn choose(&mut self, enemy: Result<&Known, &'static str>, around: &Surroundings) {
        let situation = Situation {
            state: self.machine.state(),
            elapsed: self.machine.elapsed(),
            now: around.sim.now(),
            enemy,
            seeker: &self.seeker,
            walk: self.agent.status(),
            walk_left: self.walk_left(),
            notes: &self.gunman.notes,
            fight: &self.gunman.fight,
            def: around.def,
        };
        let Some((state, why, verdict)) = situation.decide() else { return };
        let fight = &mut self.gunman.fight;
        match verdict {
            Verdict::Nothing => {}
            Verdict::EmptyPeek => fight.empty_peeks += 1,
            Verdict::Useless => fight.avoid = self.seeker.cover().map(|cover| cover.position),
            Verdict::NoCover => {
                fight.retry_at = around.sim.now() + f64::from(around.def.retry_time);
                fight.avoid = None;
            }
        }
        self.machine.go(state, why);
    }

    fn begin(&mut self, around: &Surroundings) {
        self.gunman.notes = Notes::default();
        let found_flank =
            self.gunman.fight.flank == Flank::Asked && self.seeker.status() == CoverStatus::Found;
        match self.machine.state() {
            GunmanState::LookForCover if found_flank => {
                let fight = &mut self.gunman.fight;
                (fight.flank, fight.fault, fight.empty_peeks) = (Flank::Taken, None, 0);
                self.start_afresh();
            }
            GunmanState::Wander | GunmanState::LookForCover => {
                self.leave_spot();
                self.start_afresh();
            }
            GunmanState::TakeCover => {
                self.gunman.notes.until = Some(self.roll(around.def.hide_time, "hide", around));
            }
            GunmanState::LookForEnemy => self.gunman.fight.avoid = None,
            GunmanState::Shoot => {}
        }
    }

    fn fight(&mut self, enemy: &Known, around: &Surroundings) {
        let (def, state, elapsed) = (around.def, self.machine.state(), self.machine.elapsed());
        self.call_out(enemy, around);
        self.gaze.look_at(enemy.aim);
        match state {
            GunmanState::LookForCover => self.seek_cover(enemy, around),
            GunmanState::TakeCover => self.seek_flank(enemy, around),
            _ => {}
        }
        let cover = self.seeker.cover().copied();
        let is_peeking = matches!(state, GunmanState::LookForEnemy | GunmanState::Shoot);
        match cover {
            Some(cover) => {
                let goal = if is_peeking { cover.peek } else { cover.position };
                let is_there = self.go_to_spot(goal, enemy, around);
                let time = match state {
                    GunmanState::LookForCover => Some(def.walk_timeout),
                    GunmanState::LookForEnemy if is_there => Some(def.peek_time),
                    _ => None,
                };
                let until = &mut self.gunman.notes.until;
                *until = until.or(time.map(|time| elapsed + time));
            }
            None if state == GunmanState::Wander => self.close_in(enemy, def),
            None => self.face(enemy.position),
        }
        let in_the_open = cover.is_none() && !is_peeking;
        self.queue_for_turn(enemy, is_peeking || in_the_open, around);
        if in_the_open || state == GunmanState::Shoot {
            self.fire(enemy, around);
        }
    }

    /// A spot that stops counting on the way there is swapped for another without a change of state.
    fn seek_cover(&mut self, enemy: &Known, around: &Surroundings) {
        if let Some(position) = self.seeker.cover().map(|cover| cover.position) {
            if rules::is_blocked(self.agent.status()) {
                self.gunman.fight.avoid = Some(position);
            } else if self.gunman.fight.fault.is_none() {
                return;
            }
            self.leave_spot();
            self.agent.stop();
        }
        let avoid = self.gunman.fight.avoid;
        let request = CoverRequest { avoid, ..self.request(enemy, around) };
        self.seeker.seek(request);
    }

    fn seek_flank(&mut self, enemy: &Known, around: &Surroundings) {
        match self.gunman.fight.flank {
            Flank::Sent(front) => {
                let avoid = self.seeker.cover().map(|cover| cover.position);
                let request =
                    CoverRequest { flank: Some(front), avoid, ..self.request(enemy, around) };
                self.seeker.seek(request);
                self.gunman.fight.flank = Flank::Asked;
            }
            Flank::Asked if self.seeker.status() != CoverStatus::Seeking => {
                self.gunman.fight.flank = Flank::No;
            }
            _ => {}
        }
    }

    fn leave_spot(&mut self) {
        self.seeker.release();
        let fight = &mut self.gunman.fight;
        (fight.flank, fight.fault, fight.empty_peeks) = (Flank::No, None, 0);
    }

    /// Drops whatever walk it was on, unless that is now the guard's.
    fn start_afresh(&mut self) {
        self.gunman.notes = Notes::default();
        if self.is_in_charge() || !self.is_guard {
            self.agent.stop();
            self.agent.face(None);
            self.gaze.look_ahead();
        }
    }

    fn request(&self, enemy: &Known, around: &Surroundings) -> CoverRequest {
        let request = CoverRequest::new(around.def.cover, enemy, around.eye_height);
        match self.gunman.fight.sniper {
            Some((_, threat)) => CoverRequest { threat, aim: None, ..request },
            None => request,
        }
    }

    /// A hit tells only a direction. Cover is sought from the far end of the clear line that way,
    /// since the memory's guess may be short of good cover, or behind a wall.
    fn trace_back(&self, enemy: &Known, around: &Surroundings) -> Vec3 {
        let (feet, up) = (self.pose.position(), Vec3::Y * around.eye_height);
        let way = (enemy.position - feet).with_y(0.0).normalize_or_zero();
        let line = (1..=around.def.unseen_range as u32).map(|metres| feet + way * metres as f32);
        let is_open = |end: &Vec3| around.finder.walls.solid_between(feet + up, end + up).is_none();
        line.take_while(is_open).last().unwrap_or(enemy.position)
    }

    fn roll(&self, (least, most): (f32, f32), purpose: &str, around: &Surroundings) -> f32 {
        least.lerp(most, around.sim.rng(self.pose.id(), purpose).random())
    }
}
