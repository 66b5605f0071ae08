//! How guards answer alarms.

use bevy::prelude::*;

use super::{Guard, GuardDef};
use crate::{
    activities::{ActivityMemory, news_of},
    alarm::{AlarmEnded, AlarmRaised, Alarms},
    defs::Defs,
    faction::Faction,
    senses::Memory,
    sim::{Pose, SimId, Simulation},
};

/// Seconds between checks that anyone is still hunting.
const REVIEW: f32 = 1.0;

pub(super) fn is_due(
    alarms: Res<Alarms>,
    (mut raised, mut ended): (MessageReader<AlarmRaised>, MessageReader<AlarmEnded>),
) -> bool {
    raised.read().count() + ended.read().count() + alarms.iter().count() > 0
}

pub(super) fn answer(
    mut guards: Query<(&Pose, &Guard, &Faction, &mut ActivityMemory, &mut Memory)>,
    (mut raised, mut ended): (MessageReader<AlarmRaised>, MessageReader<AlarmEnded>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut alarms: ResMut<Alarms>,
) {
    let defs = defs.of::<GuardDef>();
    // A game that sends the message itself only tells its own systems.
    for alarm in raised.read().filter(|it| alarms.is_on(it.faction)) {
        for (_, guard, _, mut work, mut memory) in
            guards.iter_mut().filter(|it| *it.2 == alarm.faction)
        {
            work.alarms.note(alarm.position, sim.now());
            if defs.get(guard.def).answers_alarm {
                memory.sense(news_of(alarm.position));
            }
        }
    }
    for alarm in ended.read() {
        for (_, guard, .., mut memory) in guards.iter_mut().filter(|it| *it.2 == alarm.faction) {
            if memory.threat().is_some() {
                memory.calm_down(defs.get(guard.def).wary_time);
            }
        }
    }
    let is_hunting = |side: Faction| {
        guards.iter().any(|(pose, _, faction, _, memory)| {
            *faction == side && pose.is_up() && memory.threat().is_some()
        })
    };
    let is_due = sim.every(REVIEW, SimId::default());
    let old = alarms.iter().filter(|alarm| is_due && sim.since(alarm.raised_at) > REVIEW);
    let over: Vec<_> = old.map(|alarm| alarm.faction).filter(|side| !is_hunting(*side)).collect();
    over.into_iter().for_each(|faction| alarms.end(faction));
}
