//! What a civilian does about a threat: it runs for help, tells what it knows, and cowers.

use bevy::prelude::*;

use super::{
    CivilianDef,
    CivilianState::*,
    Person, PersonItem,
    refuge::{Kind, Refuge, Refuges},
};
use crate::{
    alarm::Alarms,
    combat::{Actions, passes_near},
    defs::Defs,
    machine::{Reason, because},
    navigation::NavStatus,
    senses::{Known, Sense},
    sim::{Budgets, Simulation},
};

const CORNERED: Reason = because("cornered", "it has nowhere to run");
const TOLD_GUARD: Reason = because("told_guard", "it has reached a guard");

struct Flight<'a, 'w, 's> {
    refuges: &'a Refuges<'w, 's>,
    def: &'a CivilianDef,
    threat: Known,
    sim: &'a Simulation,
}

pub(super) fn flee(
    mut civilians: Query<Person>,
    refuges: Refuges,
    (defs, sim, budgets): (Res<Defs>, Res<Simulation>, Res<Budgets>),
    (actions, mut alarms): (Res<Actions>, ResMut<Alarms>),
) {
    let afraid =
        civilians.iter_mut().filter(|it| it.pose.is_active() && it.machine.state() != Down);
    let mut afraid: Vec<_> =
        afraid.filter_map(|person| Some((person.memory.threat()?.clone(), person))).collect();
    // Whoever has waited longest plans first.
    afraid.sort_by_key(|(_, person)| (person.work.rethink_at.to_bits(), person.pose.id()));
    let mut plans = budgets.search_picks.max(1);
    for (threat, mut person) in afraid {
        let def = defs.of::<CivilianDef>().get(person.civilian.def);
        person.work.is_witness |= threat.sense != Sense::Report;
        let flight = Flight { refuges: &refuges, def, threat, sim: &sim };
        if matches!(person.machine.state(), Flee | Cower) && !person.machine.is_new() {
            person.tell_guard(&flight, &actions);
            person.run(&flight, &mut alarms);
        }
        if plans > 0 && person.needs_plan(&flight) {
            plans -= 1;
            person.plan(&flight);
        }
        let has_waited =
            person.machine.elapsed().min(sim.since(flight.threat.time)) >= def.calm_time;
        if person.machine.state() == Cower && has_waited {
            person.memory.calm_down(def.wary_time);
        }
    }
}

impl PersonItem<'_, '_> {
    fn needs_plan(&mut self, flight: &Flight) -> bool {
        let is_due = flight.sim.now() >= self.work.rethink_at;
        match (self.machine.state(), self.work.refuge) {
            (Flee, Some(refuge)) if is_due => {
                self.work.rethink_at = flight.sim.now() + f64::from(flight.def.rethink_time);
                let corners = [self.pose.position()].into_iter().chain(self.agent.path());
                let (threat, walls) = (flight.threat.position, flight.refuges.walls());
                passes_near(corners, threat, flight.def.keep_clear, walls)
                    || refuge.kind == Kind::Guard
                    || !self.work.has_found_help && !flight.refuges.guards_in_view(self).is_empty()
            }
            (Flee, Some(_)) => false,
            (Flee, None) => is_due,
            (Cower, _) => {
                is_due
                    && self.is_steady(flight)
                    && (!self.work.has_found_help || self.is_pressed(flight))
            }
            _ => true,
        }
    }

    /// Whether it has been in this state long enough to leave it without seeming to twitch.
    fn is_steady(&self, flight: &Flight) -> bool {
        self.machine.elapsed() >= flight.def.rethink_time
    }

    fn is_pressed(&self, flight: &Flight) -> bool {
        flight.threat.visible
            && flight.threat.position.distance(self.pose.position()) < flight.def.keep_clear
    }

    fn plan(&mut self, flight: &Flight) {
        let (state, was_bound_for) = (self.machine.state(), self.work.refuge);
        // With no help to be had it runs once, and then only from someone who is upon it.
        let may_run = !matches!(state, Flee | Cower)
            || was_bound_for.is_some_and(|refuge| refuge.kind != Kind::Away)
            || self.is_pressed(flight);
        let refuge = flight.refuges.choose(self, flight.threat.position, flight.def, may_run);
        if refuge.map(|it| it.who) != was_bound_for.map(|it| it.who) {
            self.work.timer = None;
        }
        self.work.refuge = refuge;
        self.work.rethink_at = flight.sim.now() + f64::from(flight.def.rethink_time);
        match refuge.map(|refuge| refuge.kind) {
            None if state == Flee && !self.is_steady(flight) => self.stop(),
            None if state != Cower => {
                let why = if self.work.has_found_help { TOLD_GUARD } else { CORNERED };
                self.machine.enter(Cower, why);
            }
            Some(Kind::Away) if state != Flee => {
                self.machine
                    .enter(Flee, because("runs_away", "it knows of a threat, and of no help"));
            }
            Some(_) if state != Flee => {
                self.machine.enter(Flee, because("runs_for_help", "it knows of a threat"));
            }
            _ => {}
        }
    }

    fn tell_guard(&mut self, flight: &Flight, actions: &Actions) {
        if !self.work.has_found_help && flight.refuges.is_by_guard(self, flight.def.tell_distance) {
            actions.emit(self.pose, flight.def.cry.filter(|_| self.work.is_witness));
            self.work.has_found_help = true;
            self.work.rethink_at = flight.sim.now();
            self.stop();
        }
    }

    fn run(&mut self, flight: &Flight, alarms: &mut Alarms) {
        let (def, refuges, elapsed) = (flight.def, flight.refuges, self.machine.elapsed());
        let Some(Refuge { kind, who, position, via }) = self.work.refuge else { return };
        let within =
            if via.is_none() && kind != Kind::Away { 2.0 * self.agent.radius } else { 0.0 };
        self.agent.go_up_to(via.unwrap_or(position), within, def.run_speed);
        let status = self.agent.status();
        if via.is_some() && status == NavStatus::Arrived {
            return self.work.refuge = Some(Refuge { kind, who, position, via: None });
        }
        if kind == Kind::Panel && status == NavStatus::Arrived {
            self.agent.face(Some(position - self.pose.position()));
            if elapsed < *self.work.timer.get_or_insert(elapsed + def.alarm_delay) {
                return;
            }
            if let Some(faction) = refuges.panels.try_out(who.entity) {
                alarms.raise(self.pose.who().entity, faction, flight.threat.position);
                self.work.has_found_help = true;
                let why = because("raised_alarm", "it has raised the alarm");
                return self.machine.enter(Cower, why);
            }
        }
        if status.is_over() {
            self.work.tried.extend((kind != Kind::Away).then_some(who.id));
            self.work.rethink_at = flight.sim.now();
            self.stop();
        }
    }

    fn stop(&mut self) {
        (self.work.refuge, self.work.timer) = (None, None);
        self.agent.stop();
        if self.machine.state() == Flee {
            self.agent.face(None);
        }
    }
}
