//! Which lead a character takes as its task.

use std::cmp::Reverse;

use bevy::prelude::*;

use super::{Attention, Ending, Role, Task, TaskOutcome, Wants, props};
use crate::{
    defs::{DefTable, Defs},
    faction::Faction,
    interest::{Incidents, InterestDef, NeedMet, Needs},
    navigation::{NavAgent, Paths},
    senses::{Lead, Leads, Memory},
    sim::{
        Budgets, Condition, Effort, LowDetail, Outbox, Pose, SimId, SimIndex, Simulation,
        for_each_due,
    },
    verdict::Verdict,
};

impl Attention {
    /// Whether it would take up this lead now, and if not, why. `Ok` also for its own task.
    pub(crate) fn weigh(
        &self,
        lead: &Lead,
        def: &InterestDef,
        fighting: bool,
        in_use: bool,
        now: f64,
    ) -> Result<(), Verdict> {
        let current = self.task.as_ref();
        if current.is_some_and(|task| task.incident == lead.incident) || self.passes_over(def) {
            return Ok(());
        }
        if lead.dismissed {
            return Err(Verdict::Dismissed);
        }
        if fighting && (def.priority < InterestDef::TOP_PRIORITY || def.need.is_some()) {
            return Err(Verdict::Fighting);
        }
        if in_use {
            return Err(Verdict::InUse);
        }
        let dropped =
            self.dropped.filter(|(incident, until)| *incident == lead.incident && now < *until);
        let when_free = |free_at: f64| match dropped.map_or(free_at, |it| it.1.max(free_at)) - now {
            seconds if seconds > 0.0 => Err(Verdict::CoolingDown { seconds: seconds as f32 }),
            _ => Ok(()),
        };
        let Some(task) = current else { return when_free(now) };
        let beats_task = match (def.need, task.need) {
            (Some(_), _) => false,
            (None, Some(_)) => return Ok(()),
            // Only a newer point of the same priority wins, or it would swap back and forth.
            (None, None) => {
                def.priority > task.priority
                    || def.priority == task.priority && lead.appeared > task.taken
            }
        };
        if beats_task { when_free(self.free_at) } else { Err(Verdict::Outranked { by: task.def }) }
    }

    fn passes_over(&self, def: &InterestDef) -> bool {
        self.wants == Some(Wants::Needs) && def.need.is_none()
    }

    /// The incident of the need that it is using, which nobody else may.
    pub(crate) fn occupies(&self) -> Option<SimId> {
        self.task
            .as_ref()
            .filter(|task| task.need.is_some() && task.role == Some(Role::Investigator))
            .map(|task| task.incident)
    }
}

pub(super) fn end_tasks(
    mut characters: Query<
        (&Pose, &Faction, &mut Attention, &mut Leads, Option<&mut Needs>),
        Without<LowDetail>,
    >,
    mut incidents: ResMut<Incidents>,
    sim: Res<Simulation>,
    mut met: MessageWriter<NeedMet>,
) {
    let mut outbox = Outbox::default();
    for (pose, &faction, mut attention, mut leads, needs) in
        characters.iter_mut().filter(|(_, _, attention, ..)| attention.ending.is_some())
    {
        let Some(ending) = attention.ending.take() else { continue };
        let outcome = match ending {
            Ending::Finished => TaskOutcome::Finished,
            Ending::GivenUp => TaskOutcome::GivenUp,
            Ending::Dismissed => TaskOutcome::Dismissed,
        };
        let Some(task) = attention.end_task(outcome, &sim) else { continue };
        let own = leads.0.iter_mut().filter(|lead| lead.incident == task.incident);
        own.for_each(|lead| lead.dismissed = true);
        match (ending, task.need) {
            (Ending::Finished | Ending::GivenUp, None) => incidents.finish(task.incident, faction),
            (Ending::Finished, Some(need)) => {
                needs.into_iter().for_each(|mut needs| needs.0.retain(|other| *other != need));
                outbox.push(
                    pose.id(),
                    NeedMet {
                        user: pose.who().entity,
                        need,
                        source: task.source.map(|source| source.entity),
                    },
                );
            }
            _ => {}
        }
    }
    met.write_batch(outbox.drain());
}

pub(super) fn choose_tasks(
    mut characters: Query<
        (
            &Pose,
            &Faction,
            &Memory,
            (&Condition, Option<&Needs>, Option<&NavAgent>),
            &mut Attention,
            &mut Leads,
        ),
        Without<LowDetail>,
    >,
    (incidents, index, defs, sim): (Res<Incidents>, Res<SimIndex>, Res<Defs>, Res<Simulation>),
    (paths, budgets): (Option<Paths>, Res<Budgets>),
) {
    let defs = defs.of::<InterestDef>();
    let occupied: Vec<_> =
        characters.iter().filter_map(|(.., attention, _)| attention.occupies()).collect();
    for_each_due(
        &mut characters,
        Effort::Slight,
        |(.., attention, leads)| {
            !leads.0.is_empty() || attention.task.is_some() || attention.needy_since.is_some()
        },
        |(pose, &faction, memory, (&condition, needs, agent), mut attention, mut leads)| {
            let fighting = memory.threat().is_some();
            let stands = |lead: &Lead| {
                let wanted = |need| {
                    Needs::include(needs, condition, need) && index.entity(lead.point.id).is_some()
                };
                pose.is_active()
                    && !incidents.is_done(lead.incident, faction)
                    && defs.get(lead.def).need.is_none_or(wanted)
            };
            leads.0.retain(stands);
            let is_done = |task: &Task| incidents.is_done(task.incident, faction);
            attention.review_task(&leads, defs, fighting, is_done, &sim);
            let (distraction, free) =
                attention.sort_out(&mut leads, pose, defs, fighting, &occupied, &sim);
            // Each place makes itself known once in an interval, so it waits to learn of them all.
            attention.needy_since =
                (!free.is_empty()).then(|| attention.needy_since.unwrap_or(sim.now()));
            let has_waited =
                attention.needy_since.is_some_and(|it| sim.since(it) >= budgets.recheck_interval);
            let prop = || props::nearest(free, pose.position(), agent.zip(paths.as_ref()));
            if let Some(lead) = distraction.or_else(|| has_waited.then(prop)?).cloned() {
                attention.take(&lead, &leads, defs, &sim);
            }
            let has_next = !fighting && attention.knows_of_more(&leads, defs, &sim);
            attention.bypass_change_detection().has_next = has_next;
        },
    );
}

impl Attention {
    /// Whether it has a task, and a distraction besides that will still be in mind on the next tick.
    fn knows_of_more(&self, leads: &Leads, defs: &DefTable<InterestDef>, sim: &Simulation) -> bool {
        let waits = |lead: &Lead, task: &Task| {
            let def = defs.get(lead.def);
            lead.incident != task.incident
                && !lead.dismissed
                && def.need.is_none()
                && !self.passes_over(def)
                && lead.kept_until >= sim.now() + f64::from(sim.dt())
        };
        self.task.as_ref().is_some_and(|task| leads.iter().any(|lead| waits(lead, task)))
    }

    /// Brings its task up to date, or ends it.
    fn review_task(
        &mut self,
        leads: &Leads,
        defs: &DefTable<InterestDef>,
        fighting: bool,
        is_done: impl Fn(&Task) -> bool,
        sim: &Simulation,
    ) {
        let Some(task) = self.task.clone() else { return };
        let outcome =
            if is_done(&task) { TaskOutcome::DoneByAnother } else { TaskOutcome::Interrupted };
        let is_urgent =
            |task: &Task| task.priority == InterestDef::TOP_PRIORITY && task.need.is_none();
        match refresh(task, leads, defs).filter(|task| !fighting || is_urgent(task)) {
            Some(task) => self.task = Some(task),
            None => _ = self.end_task(outcome, sim),
        }
    }

    /// The best distraction that it may switch to, and the places that it may meet a need at. `occupied`
    /// are those in use.
    fn sort_out<'a>(
        &self,
        leads: &'a mut Leads,
        pose: &Pose,
        defs: &DefTable<InterestDef>,
        fighting: bool,
        occupied: &[SimId],
        sim: &Simulation,
    ) -> (Option<&'a Lead>, Vec<&'a Lead>) {
        // A lead is kept through the next tick, when this runs again.
        let next_tick = sim.now() + 1.5 * f64::from(sim.dt());
        let current = self.task.as_ref().map(|task| task.incident);
        let (mut best, mut free) = (None, Vec::new());
        for lead in leads.0.iter_mut().filter(|lead| !self.passes_over(defs.get(lead.def))) {
            let def = defs.get(lead.def);
            let verdict =
                self.weigh(lead, def, fighting, occupied.contains(&lead.incident), sim.now());
            if matches!(verdict, Ok(()) | Err(Verdict::CoolingDown { .. })) {
                lead.kept_until = lead.kept_until.max(next_tick);
            }
            if verdict.is_err() || current == Some(lead.incident) {
                continue;
            }
            // Among equals the newest, then the nearest. Bits order as non-negative floats do.
            let nearness = Reverse(lead.position.distance_squared(pose.position()).to_bits());
            let rank = (def.priority, lead.appeared.to_bits(), nearness, Reverse(lead.incident));
            if def.need.is_some() {
                free.push(&*lead);
            } else if best.is_none_or(|(other, _)| rank > other) {
                best = Some((rank, &*lead));
            }
        }
        (best.map(|(_, lead)| lead), free)
    }

    fn take(&mut self, lead: &Lead, leads: &Leads, defs: &DefTable<InterestDef>, sim: &Simulation) {
        let blank = Task {
            incident: lead.incident,
            def: lead.def,
            position: Vec3::ZERO,
            source: None,
            priority: 0,
            need: None,
            unattended: 0.0,
            appeared: 0.0,
            seen_at: None,
            role: None,
            taken: sim.now(),
        };
        self.end_task(TaskOutcome::Outranked, sim);
        (self.task, self.needy_since) = (refresh(blank, leads, defs), None);
        self.free_at = sim.now() + f64::from(self.cooldown);
    }
}

/// Points a task at the newest thing sensed of its incident. `None` if no lead on it is left.
fn refresh(task: Task, leads: &Leads, defs: &DefTable<InterestDef>) -> Option<Task> {
    let own = || leads.iter().filter(|lead| lead.incident == task.incident);
    let newest = own().max_by_key(|lead| lead.point)?;
    let priority = own().map(|lead| defs.get(lead.def).priority).max()?;
    Some(Task {
        def: newest.def,
        position: newest.position,
        source: newest.source,
        priority,
        need: defs.get(newest.def).need,
        appeared: newest.appeared,
        seen_at: own().filter_map(|lead| lead.seen_at).reduce(f64::min),
        ..task
    })
}
