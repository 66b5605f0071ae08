//! Has each guard pick its state, and does what entering one calls for.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Guard, GuardDef, GuardState, GuardWork, Notes, OwnActivity,
    alarm::news_of,
    roster::Roster,
    rules::{Closing, Decision, Situation, TOO_MUCH_EVIDENCE},
    surroundings::{Body, Surroundings},
    work::Errand,
};
use crate::{
    alarm::Alarms,
    attention::Attention,
    combat::{Actions, OwnTactics},
    defs::{DefTable, Defs},
    faction::Faction,
    interest::{EmitInterest, InterestDef},
    machine::Machine,
    navigation::{Motion, NavAgent, NavStatus},
    routine::Patrol,
    senses::{Eye, Gaze, Memory},
    sim::{Effort, Outbox, Pose, Simulation, for_each_parallel},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Chooser {
    pose: &'static Pose,
    eye: &'static Eye,
    guard: &'static Guard,
    faction: &'static Faction,
    patrol: Option<&'static Patrol>,
    work: &'static mut GuardWork,
    machine: &'static mut Machine<GuardState>,
    memory: &'static mut Memory,
    attention: &'static mut Attention,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
    own: Option<&'static mut OwnActivity>,
    tactics: Option<&'static mut OwnTactics>,
}

/// What a guard's choice means for others.
pub(super) enum Consequence {
    GotUp(Entity),
    /// Who raises it, where the trouble is, and when its cause appeared.
    Alarm(Entity, Vec3, Option<f64>),
}

struct Context<'a, 'w, 's> {
    surroundings: &'a Surroundings<'w, 's>,
    def: &'a GuardDef,
    interests: &'a DefTable<InterestDef>,
    sim: &'a Simulation,
    actions: &'a Actions,
    consequences: &'a Outbox<Consequence>,
}

pub(super) fn choose(
    mut guards: Query<Chooser>,
    (defs, sim, actions): (Res<Defs>, Res<Simulation>, Res<Actions>),
    surroundings: Surroundings,
    mut outbox: Local<Outbox<Consequence>>,
    (mut alarms, roster): (ResMut<Alarms>, ResMut<Roster>),
    mut commands: Commands,
) {
    let (guard_defs, interests, consequences) = (defs.of::<GuardDef>(), defs.of(), &*outbox);
    for_each_parallel(&mut guards, Effort::Moderate, |mut guard| {
        if guard.has_a_choice() {
            guard.take_turn(&Context {
                surroundings: &surroundings,
                def: guard_defs.get(guard.guard.def),
                interests,
                sim: &sim,
                actions: &actions,
                consequences,
            });
        }
    });
    let Roster { guards: listed, states } = roster.into_inner();
    listed.clear();
    states.clear();
    guards.iter().for_each(|guard| {
        let state = guard.machine.state();
        if state != GuardState::Routine
            && guard.pose.is_read()
            && listed.insert(guard.pose.who().entity)
        {
            states.push(state);
        }
    });
    for consequence in outbox.drain() {
        match consequence {
            Consequence::GotUp(guard) => commands.cancel_interests_on(guard),
            Consequence::Alarm(raiser, position, appeared) => {
                let Ok(guard) = guards.get(raiser) else { continue };
                let (faction, def) = (*guard.faction, guard_defs.get(guard.guard.def));
                // Two who saw the same thing finish on the same tick.
                if appeared.is_some_and(|time| guard.work.alarms.cover(position, time, def)) {
                    continue;
                }
                for mut guard in guards.iter_mut().filter(|guard| *guard.faction == faction) {
                    guard.work.alarms.note(position, sim.now());
                }
                alarms.raise(raiser, faction, position);
            }
        }
    }
}

impl ChooserItem<'_, '_> {
    /// False where it cannot choose, or where every rule would leave it to its routine.
    #[inline]
    fn has_a_choice(&self) -> bool {
        let is_at_ease = self.machine.state() == GuardState::Routine
            && !self.machine.is_new()
            && self.memory.is_blank()
            && self.attention.task().is_none()
            && self.work.ordered_search.is_none()
            && !self.work.mood.wants_search;
        self.pose.has_fallen() || self.pose.is_active() && !is_at_ease
    }

    fn take_turn(&mut self, context: &Context) {
        context.actions.report_fallen(self.pose, &self.memory, context.def.call);
        let own = self.own.as_ref().and_then(|own| own.progress(self.machine.state()));
        let walk = match own.filter(|_| !self.machine.is_new()) {
            Some(true) => NavStatus::Arrived,
            Some(false) => NavStatus::Walking,
            None => self.agent.status(),
        };
        if self.machine.is_new() {
            self.take_order(context.sim);
        } else if let Some(decision) = self.situation(own, walk, context).decide() {
            self.follow(decision, context);
        }
        if self.machine.is_new() {
            self.machine.begin();
            self.begin(walk == NavStatus::Arrived, context);
        }
    }

    /// A search that the game forces needs no enemy, and leaves any task to others.
    fn take_order(&mut self, sim: &Simulation) {
        let is_search = matches!(self.machine.state(), GuardState::LookRound | GuardState::Search);
        self.work.ordered_search = is_search.then(|| (self.pose.position(), sim.now()));
        if is_search && self.attention.task().is_some() {
            self.attention.dismiss();
        }
    }

    fn situation<'a>(
        &'a self,
        own: Option<bool>,
        walk: NavStatus,
        context: &Context<'a, '_, '_>,
    ) -> Situation<'a> {
        let task = self.attention.task().zip(self.attention.role());
        Situation {
            state: self.machine.state(),
            elapsed: self.machine.elapsed(),
            is_up: self.pose.is_conscious(),
            rooted: self.agent.motion == Motion::Rooted,
            own_tactics: self.tactics.is_some()
                || self.own.as_ref().is_some_and(|own| own.covers(GuardState::Combat)),
            own,
            walk,
            work: &self.work,
            memory: &self.memory,
            task: task.map(|(task, role)| (task, role, context.interests.get(task.def))),
            def: context.def,
            surroundings: context.surroundings,
            body: Body { pose: self.pose, eye: self.eye, agent: &self.agent },
            sim: context.sim,
        }
    }

    fn follow(&mut self, decision: Decision, context: &Context) {
        match decision {
            Decision::Enter(state, why) => {
                if self.machine.state().is_hunting() && state == GuardState::Routine {
                    self.memory.calm_down(context.def.wary_time);
                }
                if why == TOO_MUCH_EVIDENCE {
                    self.search_here(context.sim);
                } else {
                    self.machine.enter(state, why);
                }
            }
            Decision::Close(closing, why) => {
                match closing {
                    Closing::Finish => self.attention.finish(),
                    Closing::GiveUp => self.attention.give_up(),
                    Closing::Dismiss => self.attention.dismiss(),
                }
                if self.work.mood.wants_search && self.memory.threat().is_none() {
                    self.search_here(context.sim);
                } else {
                    self.machine.enter(GuardState::Routine, why);
                }
            }
            Decision::GoCloser => self.work.notes.closer = true,
            Decision::SoundAlarm => self.sound_alarm(context),
        }
    }

    fn search_here(&mut self, sim: &Simulation) {
        self.work.mood.wants_search = false;
        self.work.ordered_search = Some((self.pose.position(), sim.now()));
        self.machine.enter(GuardState::LookRound, TOO_MUCH_EVIDENCE);
    }

    /// One who cannot raise it calls out instead.
    fn sound_alarm(&mut self, context: &Context) {
        let GuardWork { notes, alarms, .. } = &mut *self.work;
        let position = notes.spot.unwrap_or(self.pose.position());
        if context.def.raises_alarm && notes.errand != Errand::Failed {
            let alarm = Consequence::Alarm(self.pose.who().entity, position, notes.appeared);
            context.consequences.push(self.pose.id(), alarm);
        } else {
            alarms.note(position, context.sim.now());
            self.memory.sense(news_of(position));
            context.actions.tell(self.pose, context.def.call, news_of(position));
        }
        notes.succeeded = true;
        if self.attention.task().is_some_and(|task| Some(task.incident) == notes.incident) {
            self.attention.finish();
        }
    }

    /// `arrived` tells how the last state's walk ended.
    fn begin(&mut self, arrived: bool, context: &Context) {
        let (state, task) = (self.machine.state(), self.attention.task());
        let is_at_point = matches!(state, GuardState::Inspect | GuardState::RaiseAlarm);
        self.work.notes = Notes {
            incident: task.map(|task| task.incident),
            spot: task.map(|task| task.position).filter(|_| is_at_point),
            succeeded: state == GuardState::Inspect && arrived,
            news: self.memory.threat().map_or(0.0, |threat| threat.time),
            waypoint: self.patrol.map_or(0, |it| it.resume(self.work.leg, self.pose.position())),
            news_at: self.memory.threat().map(|threat| threat.position),
            appeared: task.map(|task| task.appeared),
            ..default()
        };
        if !matches!(state, GuardState::LookRound | GuardState::Search) {
            self.work.ordered_search = None;
        }
        self.agent.stop();
        self.agent.face(None);
        self.gaze.look_ahead();
        self.own.iter_mut().for_each(|own| own.restart());
        self.tactics.iter_mut().for_each(|tactics| tactics.hand_over(state == GuardState::Combat));
        let is_down = state == GuardState::Down;
        match (std::mem::replace(&mut self.work.fallen, is_down), is_down) {
            (false, true) => context.actions.emit(self.pose, context.def.body),
            (true, false) => {
                let got_up = Consequence::GotUp(self.pose.who().entity);
                context.consequences.push(self.pose.id(), got_up);
                if context.def.wakes_alerted {
                    self.memory.hurt_from(self.pose.position(), None);
                }
            }
            _ => {}
        }
    }
}
