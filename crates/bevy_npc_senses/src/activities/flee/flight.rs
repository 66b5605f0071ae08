//! What a character does about a threat that it will not fight: it runs for help, tells what it knows,
//! and stops.

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    super::panel_run::{PanelRun, PanelStatus},
    Cower, Flee, FleeConfig, PlansAhead,
    refuge::{Kind, Refuge, Refuges},
};
use crate::{
    alarm::Alarms,
    annotate::{Annotations, coordinates},
    brain::BrainState,
    combat::{Actions, passes_near},
    faction::Faction,
    machine::{Reason, because},
    navigation::{NavAgent, NavStatus},
    places::Duties,
    senses::{Eye, Gaze, Known, Memory, Perceiver, Sense},
    sim::{Budgets, LowDetail, Pose, SimId, Simulation},
};

/// How one threat is being fled. It lasts through fleeing and cowering by turns.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Flight {
    /// Whether it has sensed this threat itself. Hearsay is for a guard's ears only, or it would go round for ever.
    pub(super) is_witness: bool,
    pub(super) has_found_help: bool,
    refuge: Option<Refuge>,
    /// The posts and panels that were no help.
    pub(super) tried: Vec<SimId>,
    rethink_at: f64,
    /// Seconds into the state at which it will have worked a panel.
    timer: Option<f32>,
    /// Whether it is still in the state in which it fled, with nowhere more to run.
    pub(super) has_stopped: bool,
    has_planned: bool,
    /// What it has decided on this tick.
    #[serde(skip)]
    pub(in super::super) plan: Option<Plan>,
}

#[derive(Clone, Copy, Debug)]
pub(in super::super) enum Plan {
    Run(Reason),
    Stay(Reason),
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Person {
    pub pose: &'static Pose,
    pub eye: &'static Eye,
    pub faction: &'static Faction,
    pub perceiver: &'static Perceiver,
    pub work: &'static mut Flight,
    pub agent: &'static mut NavAgent,
    pub duties: Duties<'static>,
    brain: &'static BrainState,
    memory: &'static mut Memory,
    gaze: &'static mut Gaze,
    plans_ahead: Has<PlansAhead>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Elsewhere,
    Fleeing,
    Cowering,
}

struct Context<'a, 'w, 's> {
    refuges: &'a Refuges<'w, 's>,
    def: &'a FleeConfig,
    threat: Known,
    stage: Stage,
    elapsed: f32,
    sim: &'a Simulation,
}

pub(super) fn flee(
    mut people: Query<Person, Without<LowDetail>>,
    refuges: Refuges,
    (sim, budgets): (Res<Simulation>, Res<Budgets>),
    (actions, mut alarms): (Res<Actions>, ResMut<Alarms>),
) {
    let afraid = people.iter_mut().filter_map(|mut person| Some((person.take_stock()?, person)));
    let mut afraid: Vec<_> = afraid.collect();
    // Whoever has waited longest plans first.
    afraid.sort_by_key(|(_, person)| (person.work.rethink_at.to_bits(), person.pose.id()));
    let mut plans = budgets.search_picks.max(1);
    for ((threat, stage), mut person) in afraid {
        let (brain, unsensed) = (person.brain, sim.since(threat.time));
        let elapsed = brain.busy_for(&sim);
        person.work.is_witness |= threat.sense != Sense::Report;
        if let Some(def) = brain.config::<Flee>() {
            let flight = Context { refuges: &refuges, def, threat, stage, elapsed, sim: &sim };
            if stage != Stage::Elsewhere {
                person.tell_guard(&flight, &actions);
                person.run(&flight, &mut alarms);
            }
            if plans > 0 && person.work.plan.is_none() && person.needs_plan(&flight) {
                plans -= 1;
                person.plan(&flight);
            }
        }
        let calm_time = match brain.is_doing::<Cower>() {
            true => brain.config::<Cower>().map(|it| it.calm_time),
            false => brain.config::<Flee>().map(|it| it.calm_time),
        };
        if stage == Stage::Cowering
            && person.work.refuge.is_none()
            && calm_time.is_some_and(|seconds| elapsed.min(unsensed) >= seconds)
        {
            person.memory.calm_down(brain.temperament().map_or(0.0, |it| it.wary_time));
        }
    }
}

impl PersonItem<'_, '_> {
    /// Drops what no longer holds. Gives the threat, if it has one to plan for.
    fn take_stock(&mut self) -> Option<(Known, Stage)> {
        let threat = self.memory.threat().filter(|_| self.pose.is_conscious());
        let work = self.work.bypass_change_detection();
        work.plan = None;
        if threat.is_none() {
            *work = Flight { rethink_at: work.rethink_at, ..default() };
        }
        let is_fleeing = self.brain.is_doing::<Flee>();
        if !is_fleeing {
            (work.refuge, work.timer, work.has_stopped) = (None, None, false);
        }
        let stage = match is_fleeing {
            true if !self.brain.is_moved_by::<Flee>() => return None,
            true if !work.has_stopped => Stage::Fleeing,
            _ if is_fleeing || self.brain.is_doing::<Cower>() => Stage::Cowering,
            _ if self.plans_ahead && self.brain.state() != "Down" => Stage::Elsewhere,
            _ => return None,
        };
        Some((threat.filter(|_| self.pose.is_active())?.clone(), stage))
    }

    fn needs_plan(&mut self, flight: &Context) -> bool {
        let is_due = flight.sim.now() >= self.work.rethink_at;
        match (flight.stage, self.work.refuge) {
            (Stage::Fleeing, Some(refuge)) if is_due => {
                self.work.rethink_at = flight.sim.now() + f64::from(flight.def.rethink_time);
                let corners = [self.pose.position()].into_iter().chain(self.agent.path());
                let (threat, walls) = (flight.threat.position, flight.refuges.walls());
                passes_near(corners, threat, flight.def.keep_clear, walls)
                    || refuge.kind == Kind::Guard
                    || !self.work.has_found_help && !flight.refuges.guards_in_view(self).is_empty()
            }
            (Stage::Fleeing, Some(_)) => false,
            (Stage::Fleeing, None) => is_due,
            (Stage::Cowering, _) => {
                is_due
                    && flight.is_steady()
                    && (!self.work.has_found_help || self.is_pressed(flight))
            }
            (Stage::Elsewhere, _) => true,
        }
    }

    fn is_pressed(&self, flight: &Context) -> bool {
        flight.threat.visible
            && flight.threat.position.distance(self.pose.position()) < flight.def.keep_clear
    }

    fn plan(&mut self, flight: &Context) {
        let (stage, was_bound_for) = (flight.stage, self.work.refuge);
        // With no help to be had it runs once, and then only from someone who is upon it.
        let is_first = stage == Stage::Elsewhere || !self.plans_ahead && !self.work.has_planned;
        let may_run = is_first
            || was_bound_for.is_some_and(|refuge| refuge.kind != Kind::Away)
            || self.is_pressed(flight);
        let refuge = flight.refuges.choose(self, &flight.threat, flight.def, may_run);
        if refuge.map(|it| it.who) != was_bound_for.map(|it| it.who) {
            self.work.timer = None;
        }
        (self.work.refuge, self.work.has_planned) = (refuge, true);
        self.work.rethink_at = flight.sim.now() + f64::from(flight.def.rethink_time);
        match refuge.map(|refuge| refuge.kind) {
            None if stage == Stage::Fleeing && !flight.is_steady() => self.stop(stage),
            None if stage == Stage::Cowering => {}
            None if self.work.has_found_help => {
                self.stay(because("told_guard", "it has reached a guard"))
            }
            None => self.stay(because("cornered", "it has nowhere to run")),
            Some(_) if stage == Stage::Fleeing => {}
            Some(Kind::Away) => {
                self.set_off(because("runs_away", "it knows of a threat, and of no help"))
            }
            Some(_) => self.set_off(because("runs_for_help", "it knows of a threat")),
        }
    }

    fn set_off(&mut self, why: Reason) {
        self.work.plan = Some(Plan::Run(why));
        if std::mem::take(&mut self.work.has_stopped) {
            self.agent.face(None);
            self.gaze.look_ahead();
        }
    }

    fn stay(&mut self, why: Reason) {
        let is_fleeing = self.brain.is_doing::<Flee>();
        (self.work.plan, self.work.refuge, self.work.has_stopped) =
            (Some(Plan::Stay(why)), None, is_fleeing);
        if is_fleeing {
            self.agent.stop();
        }
    }

    fn tell_guard(&mut self, flight: &Context, actions: &Actions) {
        if self.work.has_found_help {
            return;
        }
        let guards = flight.refuges.guards_within(self, flight.def.tell_distance);
        if !guards.is_empty() {
            let beside = || guards.iter().map(|(guard, _)| guard.entity).collect();
            match self.work.is_witness {
                true => actions.emit(self.pose, flight.def.cry),
                false => actions.emit_to(self.pose, flight.def.cry, beside()),
            }
            self.work.has_found_help = true;
            self.work.rethink_at = flight.sim.now();
            self.stop(flight.stage);
        }
    }

    fn run(&mut self, flight: &Context, alarms: &mut Alarms) {
        let (def, refuges, elapsed) = (flight.def, flight.refuges, flight.elapsed);
        let Some(Refuge { kind, who, position, via }) = self.work.refuge else { return };
        let within =
            if via.is_none() && kind != Kind::Away { 2.0 * self.agent.radius } else { 0.0 };
        if kind == Kind::Panel && via.is_none() {
            let FleeConfig { speed, alarm_delay: delay, .. } = *def;
            let run = PanelRun { panel: who.entity, place: position, reach: within, speed, delay };
            match run.step(
                (&mut self.work.timer, elapsed),
                (self.pose, &mut self.agent),
                &refuges.panels,
            ) {
                PanelStatus::Working => return,
                PanelStatus::Worked(faction) => {
                    alarms.raise(self.pose.who().entity, faction, flight.threat.position);
                    self.work.has_found_help = true;
                    return self.stay(because("raised_alarm", "it has raised the alarm"));
                }
                PanelStatus::Away | PanelStatus::Dead => {}
            }
        } else {
            self.agent.go_up_to(via.unwrap_or(position), within, def.speed);
        }
        let status = self.agent.status();
        if via.is_some() && status == NavStatus::Arrived {
            return self.work.refuge = Some(Refuge { kind, who, position, via: None });
        }
        if status.is_over() {
            self.work.tried.extend((kind != Kind::Away).then_some(who.id));
            self.work.rethink_at = flight.sim.now();
            self.stop(flight.stage);
        }
    }

    fn stop(&mut self, stage: Stage) {
        (self.work.refuge, self.work.timer) = (None, None);
        self.agent.stop();
        if stage == Stage::Fleeing {
            self.agent.face(None);
        }
    }
}

impl Context<'_, '_, '_> {
    /// Whether it has been in this state long enough to leave it without seeming to twitch.
    fn is_steady(&self) -> bool {
        self.elapsed >= self.def.rethink_time
    }
}

pub(super) fn annotate(people: Query<(Entity, &Flight)>, mut notes: ResMut<Annotations>) {
    for (person, flight) in &people {
        if let Some(Refuge { kind, position, .. }) = flight.refuge {
            notes.line(person, format_args!("Refuge: {kind:?} at {}", coordinates(position)));
            notes.ring(position, 0.8, [125, 211, 252, 255]);
        }
    }
}
