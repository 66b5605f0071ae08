//! Raising the alarm: on the spot, or at a panel, and at the next if that is dead.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    ActivityMemory, Body, BodyItem,
    panel_run::{PanelRun, PanelStatus},
};
use crate::{
    alarm::{Alarms, Panels},
    attention::Attention,
    bark::Voice,
    brain::{BrainActivity, BrainState, Doer, Progress, Roster, Situation, Temperament},
    combat::Actions,
    defs::{DefName, def_kind, named},
    faction::Faction,
    interest::InterestDef,
    machine::because,
    navigation::Paths,
    senses::{Lead, Leads, Memory, Sense, Stimulus},
    sim::{Outbox, SimId, Simulation, Who},
};

/// More than go off in one level before the first is long forgotten.
const REMEMBERED: usize = 8;

def_kind! {
    /// Raises the alarm for its task, its enemy or where it stands. Where its faction has panels, it runs to one.
    pub struct RaiseAlarmConfig in "RaiseAlarm" {
        /// Metres a second on its way to a panel.
        speed: f32 = 4.0 => 0.1..=100.0,
        /// Seconds that it takes.
        alarm_delay: f32 = 2.0 => 0.0..=600.0,
        /// Whether it may. One who may not, or finds no panel that works, makes its `call` instead.
        raises_alarm: bool = true,
        /// That noise.
        call: Option<DefName> = Some("call".into()) => named::<InterestDef>(),
        /// Metres from a panel at which it works it.
        panel_reach: f32 = 0.8 => 0.0..=100.0,
        /// Seconds after which the walk to a panel is given up.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
    }
}

/// Raises the alarm.
#[derive(Default, Serialize, Deserialize)]
pub struct RaiseAlarm {
    /// Where the trouble is.
    pub spot: Option<Vec3>,
    /// The incident that it is about, and when that began.
    pub cause: Option<(SimId, f64)>,
    /// Whether it has raised it, or called out instead.
    pub is_raised: bool,
    /// Its walk to a panel.
    pub errand: Errand,
    /// The panels that it has tried.
    pub tried: Vec<SimId>,
    /// Seconds into the state at which it will have worked the panel.
    pub working_until: Option<f32>,
}

/// How the walk to a panel stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::guard::work"]
pub enum Errand {
    /// It has worked a panel, or needs none.
    #[default]
    Done,
    /// It is making for this panel.
    To(Who, Vec3),
    /// There is no working panel that it can reach.
    Failed,
}

/// Where and when each alarm was raised, oldest first, so that bodies found together are one.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::guard::alarm"]
pub struct HeardAlarms(Vec<(Vec3, f64)>);

impl HeardAlarms {
    /// Remembers one.
    pub fn note(&mut self, position: Vec3, now: f64) {
        if !self.0.contains(&(position, now)) {
            self.0.drain(..self.0.len().saturating_sub(REMEMBERED - 1));
            self.0.push((position, now));
        }
    }

    /// Whether something that appeared at this place and time has had its alarm.
    pub(super) fn cover(&self, position: Vec3, appeared: f64, numbers: &Temperament) -> bool {
        self.0.iter().any(|&(place, time)| {
            place.distance(position) <= numbers.alarm_radius
                && appeared <= time + f64::from(numbers.alarm_time)
        })
    }
}

/// What an alarm tells.
pub fn news_of(position: Vec3) -> Stimulus {
    Stimulus::new(None, position, Sense::Report).with_awareness(1.0)
}

/// A body or the like that it has just seen, and for which no alarm has been raised.
pub(super) fn cause_in_view<'a>(me: &Situation<'a>) -> Option<&'a Lead> {
    me.get::<Leads>()?.iter().find(|lead| {
        let is_covered =
            |it: &ActivityMemory| it.alarms.cover(lead.position, lead.appeared, me.temperament());
        lead.seen_at.is_some()
            && me.defs.of::<InterestDef>().get(lead.def).raises_alarm
            && !me.get().is_some_and(is_covered)
    })
}

impl RaiseAlarm {
    /// Whether it, or another, has raised this alarm.
    fn is_over(&self, heard: &HeardAlarms, numbers: &Temperament) -> bool {
        let cause = self.spot.zip(self.cause);
        self.is_raised
            || cause.is_some_and(|(spot, (_, appeared))| heard.cover(spot, appeared, numbers))
    }
}

impl BrainActivity for RaiseAlarm {
    type Config = RaiseAlarmConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "run_speed")];

    fn start(_: &RaiseAlarmConfig, me: &Situation) -> Self {
        let task = me.task().map(|(task, _)| task);
        let seen = || cause_in_view(me).map(|it| (it.position, (it.incident, it.appeared)));
        let cause = task.map(|it| (it.position, (it.incident, it.appeared))).or_else(seen);
        Self {
            spot: cause.map(|it| it.0).or(me.memory.threat().map(|it| it.position)),
            cause: cause.map(|it| it.1),
            ..default()
        }
    }

    fn progress(&self, _: &RaiseAlarmConfig, me: &Situation) -> Progress {
        let is_over =
            me.get::<ActivityMemory>().is_some_and(|it| self.is_over(&it.alarms, me.temperament()));
        Progress::done_if(is_over, because("raised_alarm", "it has raised the alarm"))
    }
}

type Mind = (&'static mut Memory, &'static mut ActivityMemory, Option<&'static mut Attention>);

pub(super) fn raise_alarm(
    mut characters: Query<(&mut BrainState, Body, Mind, &Faction, Option<&mut Voice>)>,
    (roster, panels, paths): (Res<Roster>, Panels, Paths),
    (sim, actions, mut alarms): (Res<Simulation>, Res<Actions>, ResMut<Alarms>),
) {
    let mut raisers = Outbox::default();
    for &entity in roster.doing::<RaiseAlarm>() {
        let Ok((mut brain, mut body, (mut memory, mut own, attention), &faction, voice)) =
            characters.get_mut(entity)
        else {
            continue;
        };
        let Some(mut doer) = brain.doer::<RaiseAlarm>(&sim).filter(|it| !it.work.is_raised) else {
            continue;
        };
        let is_ready =
            !matches!(doer.work.errand, Errand::To(..)) && doer.elapsed >= doer.config.alarm_delay;
        if doer.elapsed == 0.0 || !doer.handed_over.unwrap_or(is_ready) {
            if doer.handed_over.is_none() {
                run_to_panel(&mut doer, &mut body, (faction, voice), &panels, &paths);
            }
            continue;
        }
        let position = doer.work.spot.unwrap_or(body.pose.position());
        if doer.config.raises_alarm && doer.work.errand != Errand::Failed {
            raisers.push(body.pose.id(), (entity, faction, position, doer.work.cause));
        } else {
            own.alarms.note(position, sim.now());
            memory.sense(news_of(position));
            actions.tell(body.pose, doer.config.call, news_of(position));
        }
        doer.work.is_raised = true;
        let is_cause =
            |it: &Mut<Attention>| it.task().map(|it| it.incident) == doer.work.cause.map(|it| it.0);
        attention
            .filter(|it| it.task().is_some() && is_cause(it))
            .into_iter()
            .for_each(|mut it| it.finish());
    }
    for (raiser, faction, position, cause) in raisers.drain() {
        // Two who saw the same thing finish on the same tick.
        let is_raised = characters.get(raiser).is_ok_and(|(brain, _, (_, own, _), ..)| {
            cause
                .zip(brain.temperament())
                .is_some_and(|((_, time), it)| own.alarms.cover(position, time, it))
        });
        if !is_raised {
            for (_, _, (_, mut own, _), ..) in characters.iter_mut().filter(|it| *it.3 == faction) {
                own.alarms.note(position, sim.now());
            }
            alarms.raise(raiser, faction, position);
        }
    }
}

fn run_to_panel(
    doer: &mut Doer<RaiseAlarm>,
    body: &mut BodyItem,
    (faction, voice): (Faction, Option<Mut<Voice>>),
    panels: &Panels,
    paths: &Paths,
) {
    let (config, work, elapsed) = (doer.config, &mut *doer.work, doer.elapsed);
    let mut own = panels.iter().filter(|(.., theirs)| *theirs == faction).peekable();
    let needs_next = match work.errand {
        Errand::To(panel, place) => {
            let RaiseAlarmConfig { panel_reach: reach, speed, alarm_delay: delay, .. } = *config;
            let run = PanelRun { panel: panel.entity, place, reach, speed, delay };
            let status =
                run.step((&mut work.working_until, elapsed), (body.pose, &mut body.agent), panels);
            if status != PanelStatus::Away {
                body.gaze.look_at(place);
            }
            match status {
                PanelStatus::Away => {}
                PanelStatus::Working => return,
                PanelStatus::Worked(_) => return work.errand = Errand::Done,
                PanelStatus::Dead => voice.into_iter().for_each(|mut it| it.say("panel_dead")),
            }
            body.agent.status().is_over() || elapsed > config.walk_timeout
        }
        _ if own.peek().is_none() || !config.raises_alarm => false,
        // A sentry or a camera is wired to them.
        _ if body.is_rooted() => {
            let works = own.any(|(panel, ..)| panels.try_out(panel.entity).is_some());
            return work.errand = if works { Errand::Done } else { Errand::Failed };
        }
        errand => errand == Errand::Done && work.tried.is_empty(),
    };
    if needs_next {
        let suits = |panel: Who, theirs| theirs == faction && !work.tried.contains(&panel.id);
        let next = panels.nearest(&body.agent, paths, suits);
        work.tried.extend(next.map(|(panel, _)| panel.id));
        work.errand = next.map_or(Errand::Failed, |(panel, place)| Errand::To(panel, place));
        work.working_until = None;
        body.agent.stop();
        body.agent.face(None);
        body.gaze.look_ahead();
    }
}
