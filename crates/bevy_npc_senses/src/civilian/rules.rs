//! A civilian's life while it knows of no threat, and what entering any state calls for.

use bevy::prelude::*;

use super::{CivilianDef, CivilianState::*, CivilianWork, Person, PersonItem};
use crate::{
    combat::Actions,
    defs::{DefTable, Defs},
    interest::{EmitInterest, InterestDef},
    machine::because,
    routine::{Pacing, Post},
    senses::{Alertness, Sense, Stimulus},
};

/// The bodies that it remembers having run from.
const MOST_BODIES: usize = 32;

pub(super) fn carry_on(
    mut civilians: Query<Person>,
    (defs, actions): (Res<Defs>, Res<Actions>),
    mut commands: Commands,
) {
    for mut person in civilians.iter_mut().filter(|it| it.pose.is_active() || it.pose.has_fallen())
    {
        let def = defs.of::<CivilianDef>().get(person.civilian.def);
        person.settle_in(def);
        if !person.machine.is_new() {
            person.decide(def, defs.of());
        }
        if person.machine.begin() {
            person.begin(def, &actions, &mut commands);
        }
        person.act(def);
    }
}

impl PersonItem<'_, '_> {
    fn settle_in(&mut self, def: &CivilianDef) {
        if !self.post.is_taken() {
            *self.post = Post { position: self.pose.position(), facing: self.pose.facing() };
        }
        if let Some(senses) = def.senses.filter(|senses| *senses != self.perceiver.def) {
            self.perceiver.def = senses;
        }
        crate::navigation::NavAgent::take_def(&mut self.agent, def.nav_agent);
    }

    fn decide(&mut self, def: &CivilianDef, interests: &DefTable<InterestDef>) {
        let (state, elapsed) = (self.machine.state(), self.machine.elapsed());
        let is_startled = self.take_in(interests);
        let (next, why) = match state {
            Down if self.pose.is_up() => (Routine, because("got_up", "it got up")),
            Down => return,
            _ if !self.pose.is_up() => (Down, because("down", "it is down")),
            _ if self.memory.threat().is_some() => return,
            Flee | Cower => (Routine, because("danger_over", "the danger is over")),
            Routine if is_startled => (Startled, because("was_startled", "something startled it")),
            Startled if is_startled => return self.work.timer = Some(elapsed + def.startle_time),
            Startled if elapsed >= self.work.timer.unwrap_or(def.startle_time) => {
                (Routine, because("was_nothing", "it was nothing"))
            }
            Routine | Startled => return,
        };
        self.machine.enter(next, why);
    }

    /// Takes a body for a threat. True if anything else has startled it.
    fn take_in(&mut self, interests: &DefTable<InterestDef>) -> bool {
        let (work, mut is_startled) = (&mut *self.work, false);
        for lead in self.leads.iter() {
            let def = interests.get(lead.def);
            if def.raises_alarm && !work.bodies.contains(&lead.incident) {
                work.bodies.truncate(MOST_BODIES);
                work.bodies.insert(0, lead.incident);
                let danger = Stimulus::new(None, lead.position, Sense::Sight);
                self.memory.sense(danger.with_awareness(1.0));
            } else if !def.raises_alarm && def.need.is_none() && lead.point.id > work.startled_by {
                (work.startled_by, work.stares_at) = (lead.point.id, lead.position + Vec3::Y);
                is_startled = true;
            }
        }
        let suspect = self.memory.prime_suspect();
        let suspect = suspect.filter(|it| it.visible && it.alertness > Alertness::Unaware);
        work.stares_at = suspect.map_or(work.stares_at, |it| it.aim);
        is_startled || suspect.is_some()
    }

    fn begin(&mut self, def: &CivilianDef, actions: &Actions, commands: &mut Commands) {
        let state = self.machine.state();
        self.work.timer = None;
        self.agent.stop();
        self.agent.face(None);
        self.gaze.look_ahead();
        if state != Flee {
            self.work.refuge = None;
        }
        if state == Routine {
            let CivilianWork { leg, is_witness, has_found_help, tried, .. } = &mut *self.work;
            let index = self.patrol.map(|it| (it, it.resume(*leg, self.pose.position())));
            *leg = index.and_then(|(it, index)| Some((index, it.0.get(index)?.position)));
            (*is_witness, *has_found_help, *tried) = default();
        }
        match (std::mem::replace(&mut self.work.has_left_body, state == Down), state == Down) {
            (false, true) => actions.emit(self.pose, def.body),
            (true, false) => {
                commands.cancel_interests_on(self.pose.who().entity);
                self.memory.hurt_from(self.pose.position(), None);
            }
            _ => {}
        }
    }

    fn act(&mut self, def: &CivilianDef) {
        let work = &mut *self.work;
        let pacing = Pacing::new(&mut work.timer, self.machine.elapsed(), def.walk_speed);
        let stares_at = match (self.machine.state(), self.patrol.filter(|it| !it.0.is_empty())) {
            (Routine, Some(patrol)) => {
                let index = work.leg.map_or(0, |(index, _)| index);
                return work.leg = patrol.walk(index, &mut self.agent, pacing);
            }
            (Routine, None) => return self.post.hold(self.pose, &mut self.agent, pacing),
            (Startled, _) => Some(work.stares_at),
            (Cower, _) => self.memory.threat().map(|threat| threat.aim),
            (Flee | Down, _) => None,
        };
        if let Some(place) = stares_at {
            self.agent.face(Some(place - self.pose.position()));
            self.gaze.look_at(place);
        }
    }
}
