//! What a guard does in each state.

use std::f32::consts::TAU;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    AlarmRaised, Guard, GuardDef, GuardState, Notes, Patrol, Post, routine,
    rules::{Closing, Decision, Situation},
};
use crate::{
    attention::Attention,
    combat::{FiringLine, OwnTactics, Shot},
    defs::{DefName, DefTable, Defs},
    faction::Faction,
    interest::{EmitInterest, Interest, InterestDef},
    machine::Machine,
    navigation::{Motion, NavAgent, NavStatus},
    senses::{Eye, Gaze, Known, Memory, Sense, Stimulus},
    sim::{Effort, Outbox, Pose, Simulation, for_each_parallel},
};

/// The share of a distance that a guard aims to stop at, so that it ends up safely inside it.
const WELL_WITHIN: f32 = 0.85;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct GuardParts {
    pose: &'static Pose,
    eye: &'static Eye,
    faction: &'static Faction,
    post: Option<&'static Post>,
    patrol: Option<&'static Patrol>,
    guard: &'static mut Guard,
    machine: &'static mut Machine<GuardState>,
    memory: &'static mut Memory,
    attention: &'static mut Attention,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
    tactics: Option<&'static mut OwnTactics>,
}

/// What a guard does to the rest of the world.
pub(super) enum Deed {
    Emit(Interest),
    GetUp(Entity),
    Fire(Shot),
    Alarm(AlarmRaised),
}

struct Surroundings<'a, 'w, 's> {
    def: &'a GuardDef,
    interests: &'a DefTable<InterestDef>,
    sim: &'a Simulation,
    firing_line: &'a FiringLine<'w, 's>,
    deeds: &'a Outbox<Deed>,
}

pub(super) fn decide(
    mut guards: Query<GuardParts>,
    firing_line: FiringLine,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut outbox: Local<Outbox<Deed>>,
    (mut shots, mut alarms): (MessageWriter<Shot>, MessageWriter<AlarmRaised>),
    mut commands: Commands,
) {
    let (guard_defs, interests, deeds) = (defs.of::<GuardDef>(), defs.of(), &*outbox);
    for_each_parallel(&mut guards, Effort::Moderate, |mut guard| {
        if guard.pose.is_active() || guard.pose.has_fallen() {
            let around = Surroundings {
                def: guard_defs.get(guard.guard.def),
                interests,
                sim: &sim,
                firing_line: &firing_line,
                deeds,
            };
            if !guard.machine.is_new() {
                guard.choose(&around);
            }
            if guard.machine.begin() {
                guard.begin(&around);
            }
            guard.act(&around);
        }
    });
    for deed in outbox.drain() {
        match deed {
            Deed::Emit(interest) => _ = commands.emit(interest),
            Deed::GetUp(guard) => commands.cancel_interests_on(guard),
            Deed::Fire(shot) => _ = shots.write(shot),
            Deed::Alarm(alarm) => {
                for mut guard in guards.iter_mut().filter(|guard| *guard.faction == alarm.faction) {
                    guard.memory.sense(
                        Stimulus::new(None, alarm.position, Sense::Report).with_awareness(1.0),
                    );
                }
                alarms.write(alarm);
            }
        }
    }
}

impl GuardPartsItem<'_, '_> {
    fn choose(&mut self, around: &Surroundings) {
        let task = self.attention.task().zip(self.attention.role());
        let situation = Situation {
            state: self.machine.state(),
            elapsed: self.machine.elapsed(),
            is_up: self.pose.is_conscious(),
            rooted: self.is_rooted(),
            own_tactics: self.tactics.is_some(),
            walk: self.agent.status(),
            notes: &self.guard.notes,
            memory: &self.memory,
            task: task.map(|(task, role)| (task, role, around.interests.get(task.def))),
            def: around.def,
            sim: around.sim,
        };
        match situation.decide() {
            None => {}
            Some(Decision::Enter(state, why)) => {
                if self.machine.state().is_hunting() && state == GuardState::Routine {
                    self.memory.stand_down(around.def.wary_time);
                }
                self.machine.go(state, why);
            }
            Some(Decision::Close(closing, why)) => {
                match closing {
                    Closing::Finish => self.attention.finish(),
                    Closing::GiveUp => self.attention.give_up(),
                    Closing::Dismiss => self.attention.dismiss(),
                }
                self.machine.go(GuardState::Routine, why);
            }
            Some(Decision::SoundAlarm) => {
                let position = self.guard.notes.spot.unwrap_or(self.pose.position());
                let alarm =
                    AlarmRaised { guard: self.pose.who().entity, faction: *self.faction, position };
                around.deeds.push(self.pose.id(), Deed::Alarm(alarm));
                self.guard.notes.succeeded = true;
                if self
                    .attention
                    .task()
                    .is_some_and(|task| Some(task.incident) == self.guard.notes.incident)
                {
                    self.attention.finish();
                }
            }
        }
    }

    fn begin(&mut self, around: &Surroundings) {
        let (state, task) = (self.machine.state(), self.attention.task());
        self.guard.notes = Notes {
            incident: task.map(|task| task.incident),
            spot: task
                .map(|task| task.position)
                .filter(|_| matches!(state, GuardState::Inspect | GuardState::RaiseAlarm)),
            succeeded: state == GuardState::Inspect && self.agent.status() == NavStatus::Arrived,
            news: self.memory.threat().map_or(0.0, |threat| threat.time),
            timer: None,
            peek: None,
            waypoint: self
                .patrol
                .map_or(0, |patrol| routine::nearest_waypoint(patrol, self.pose.position())),
        };
        self.agent.stop();
        self.agent.face(None);
        self.gaze.look_ahead();
        if let Some(tactics) = &mut self.tactics {
            tactics.in_charge = state == GuardState::Combat;
        }
        match (std::mem::replace(&mut self.guard.fallen, state == GuardState::Down), state) {
            (false, GuardState::Down) => self.emit(around.def.body, around),
            (true, GuardState::Down) | (false, _) => {}
            (true, _) => around.deeds.push(self.pose.id(), Deed::GetUp(self.pose.who().entity)),
        }
    }

    fn act(&mut self, around: &Surroundings) {
        let (def, elapsed) = (around.def, self.machine.elapsed());
        let task =
            self.attention.task().map(|task| (task.position, around.interests.get(task.def)));
        match (self.machine.state(), task) {
            (GuardState::Routine, _) => {
                match (
                    self.patrol.filter(|patrol| !patrol.0.is_empty() && !self.is_rooted()),
                    self.post.filter(|post| post.is_taken()),
                ) {
                    (Some(patrol), _) => routine::walk_patrol(
                        patrol,
                        &mut self.agent,
                        &mut self.guard.notes,
                        elapsed,
                        def.walk_speed,
                    ),
                    (None, Some(post)) => routine::hold_post(
                        post,
                        self.pose,
                        &mut self.agent,
                        &mut self.guard.notes,
                        elapsed,
                        def.walk_speed,
                    ),
                    (None, None) => {}
                }
                self.sweep(def.routine_sweep, def);
            }
            (GuardState::Suspicious, _) => {
                if let Some(aim) = self.memory.prime_suspect().map(|suspect| suspect.aim) {
                    self.turn_to(aim);
                }
            }
            (GuardState::Investigate, Some((point, interest))) => {
                self.agent.go_near(
                    point,
                    interest.arrival_distance * WELL_WITHIN,
                    def.investigate_speed,
                );
            }
            (GuardState::Inspect, Some((point, interest))) => {
                self.turn_to(point + Vec3::Y * interest.height);
                // It looks the thing over, and then looks about for whoever did it.
                if interest.need.is_none() && elapsed > interest.inspect_time / 2.0 {
                    self.sweep(def.search_sweep, def);
                }
            }
            (GuardState::Combat | GuardState::Pursue, _) => {
                if let Some(threat) = self.memory.threat().cloned() {
                    self.call_out(&threat, around);
                    match self.machine.state() {
                        GuardState::Pursue => self.pursue(&threat, def),
                        _ if self.tactics.is_none() => self.attack(&threat, around),
                        _ => {}
                    }
                }
            }
            (GuardState::LookRound | GuardState::Search, _) => match self.guard.notes.peek {
                Some(place) => self.gaze.look_at(place.with_y(self.eye.position().y)),
                None => self.sweep(def.search_sweep, def),
            },
            _ => {}
        }
    }

    fn call_out(&mut self, threat: &Known, around: &Surroundings) {
        // Second-hand news is not passed on, or two guards would keep each other alerted for ever.
        let first_hand = threat.in_sights()
            || threat.sense == Sense::Damage
                && around.sim.since(threat.time) <= around.def.lose_time;
        if first_hand && around.sim.now() >= self.guard.next_call {
            self.guard.next_call = around.sim.now() + f64::from(around.def.call_interval);
            self.emit(around.def.call, around);
        }
    }

    fn pursue(&mut self, threat: &Known, def: &GuardDef) {
        if self.is_rooted() {
            return self.turn_to(threat.aim);
        }
        let radius = self.agent.radius;
        self.agent.go_near(threat.position, radius, def.run_speed);
        if threat.visible { self.gaze.look_at(threat.aim) } else { self.gaze.look_ahead() }
    }

    fn attack(&mut self, threat: &Known, around: &Surroundings) {
        let (def, me, from) = (around.def, self.pose.who().entity, self.eye.position());
        let offset = threat.position - self.pose.position();
        let has_shot = def.armed
            && threat.visible
            && offset.length() <= def.attack_range
            && around.firing_line.is_clear(me, from, threat.aim);
        self.turn_to(threat.aim);
        if has_shot || self.is_rooted() {
            self.agent.stop();
        } else {
            self.agent.go_near(threat.position, def.close_range, def.run_speed);
        }
        let elapsed = self.machine.elapsed();
        let aimed = offset.xz().try_normalize().is_none_or(|way| {
            way.angle_to(self.pose.facing().xz()).abs() <= def.aim_tolerance.to_radians()
        });
        if has_shot && aimed && elapsed >= self.guard.notes.timer.unwrap_or(def.aim_time) {
            self.guard.notes.timer = Some(elapsed + def.shot_interval);
            around.deeds.push(
                self.pose.id(),
                Deed::Fire(Shot { shooter: me, target: threat.entity(), from, toward: threat.aim }),
            );
            self.emit(def.shot, around);
        }
    }

    fn turn_to(&mut self, point: Vec3) {
        self.agent.face(Some(point - self.pose.position()));
        self.gaze.look_at(point);
    }

    fn sweep(&mut self, degrees: f32, def: &GuardDef) {
        let angle = if degrees > 0.0 {
            degrees * (TAU * self.machine.elapsed() / def.sweep_time).sin()
        } else {
            0.0
        };
        self.gaze.look_aside(angle);
    }

    fn emit(&self, def: Option<DefName>, around: &Surroundings) {
        if let Some(def) = def {
            around
                .deeds
                .push(self.pose.id(), Deed::Emit(Interest::on(def, self.pose.who().entity)));
        }
    }

    fn is_rooted(&self) -> bool {
        self.agent.motion == Motion::Rooted
    }
}
