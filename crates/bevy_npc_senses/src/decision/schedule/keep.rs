//! Turns each character to the duty that the hour calls for, a few on each tick.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{CatchingUp, DailySchedule, DayClock, ScheduleDef, def::need_of, relief::Rota};
use crate::{
    annotate::Annotations,
    brain::BrainState,
    defs::Defs,
    faction::Relations,
    navigation::NavAgent,
    props::PropUser,
    routine::{Patrol, Post},
    sim::{Budgets, Pose, Simulation, TurnTakers},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Keeper {
    pub pose: &'static Pose,
    pub schedule: &'static mut DailySchedule,
    pub post: Option<&'static Post>,
    pub patrol: Option<&'static Patrol>,
}

pub(super) type Keepers<'w, 's> = Query<'w, 's, Keeper>;

pub(super) fn keep_schedules(
    (takers, mut keepers): (TurnTakers<DailySchedule>, Keepers),
    mut doers: Query<(&mut PropUser, &mut BrainState, &mut NavAgent)>,
    (clock, defs, sim): (Res<DayClock>, Res<Defs>, Res<Simulation>),
    (budgets, relations): (Res<Budgets>, Relations),
    mut commands: Commands,
) {
    let (defs, time) = (defs.of::<ScheduleDef>(), clock.time());
    let due = takers.iter().filter_map(|(entity, is_distant)| {
        let keeper = keepers.get(entity).ok()?;
        let (schedule, def) = (keeper.schedule, defs.require(keeper.schedule.def)?);
        let (duty, away) = (def.at(time)?.1, schedule.time_to_make_up(&clock));
        let is_held =
            || schedule.relief.is_some_and(|it| it.is_awaited(&keeper, def, &keepers, &sim));
        let is_due = away.is_some()
            || match schedule.duty == Some(duty) {
                true => schedule.relief.is_some(),
                false => !is_held(),
            };
        (is_due && keeper.pose.is_active()).then(|| (is_distant, keeper.pose.who(), duty, away))
    });
    let mut due: Vec<_> = due.collect();
    due.sort_unstable_by_key(|(is_distant, who, ..)| (*is_distant, *who));

    let (mut changes, mut jumps) = (budgets.schedule_changes.max(1), budgets.prop_choices.max(1));
    let mut rota = None;
    for (_, who, duty, away) in due {
        let budget = if away.is_some() { &mut jumps } else { &mut changes };
        let Some(left) = budget.checked_sub(1) else { continue };
        *budget = left;
        let outgoing = keepers.get(who.entity).ok().filter(|it| {
            away.is_none()
                && it.schedule.relief.is_none()
                && it.schedule.duty != Some(duty)
                && it.is_on_watch()
        });
        let relief = outgoing.and_then(|it| {
            let rota = rota.get_or_insert_with(|| Rota::at(time, &keepers, defs));
            let def = defs.get(it.schedule.def);
            rota.relief_of(&it, &relations, sim.now())
                .filter(|relief| relief.is_awaited(&it, def, &keepers, &sim))
        });
        let Ok(KeeperItem { mut schedule, .. }) = keepers.get_mut(who.entity) else { continue };
        schedule.relief = relief;
        if relief.is_some() {
            continue;
        }
        let before = schedule.duty.replace(duty);
        (schedule.skips, schedule.away) = (clock.skips, None);
        let Ok((mut user, mut brain, mut agent)) = doers.get_mut(who.entity) else { continue };
        user.scheduled = need_of(duty);
        // From one need to another its state stays the same, and so it may sleep on.
        if before.and_then(need_of).is_none() || user.scheduled.is_none() {
            brain.wake();
        }
        if let Some(seconds) = away {
            if before != Some(duty) && brain.daily_life().is_some() {
                agent.stop();
            }
            commands.entity(who.entity).try_insert(CatchingUp::with(seconds));
        }
    }
}

impl DailySchedule {
    /// Seconds of walking that it has missed, if any.
    fn time_to_make_up(&self, clock: &DayClock) -> Option<f32> {
        let has_missed_all = match self.duty {
            None => self.starts_in_place,
            Some(_) => self.skips != clock.skips,
        };
        has_missed_all.then_some(f32::MAX).or(self.away)
    }
}

pub(super) fn drop_duty(
    removed: On<Remove, DailySchedule>,
    mut characters: Query<(&mut PropUser, &mut BrainState)>,
) {
    if let Ok((mut user, mut brain)) = characters.get_mut(removed.entity) {
        user.scheduled = None;
        brain.wake();
    }
}

pub(super) fn annotate(
    keepers: Query<(Entity, &DailySchedule)>,
    (names, clock, defs): (Query<&Name>, Res<DayClock>, Res<Defs>),
    mut notes: ResMut<Annotations>,
) {
    for (entity, schedule) in &keepers {
        let called_for =
            defs.of::<ScheduleDef>().find(schedule.def).and_then(|it| it.at(clock.time()));
        let Some((duty, (start, next))) =
            schedule.duty.zip(called_for).filter(|_| notes.is_about(entity))
        else {
            continue;
        };
        let reason = match schedule.relief {
            Some(relief) => {
                let name = names.get(relief.who.entity).map_or("its relief", Name::as_str);
                format!("it stays on until {name} comes")
            }
            None => format!("its schedule {:?} calls for {next} from {start}", schedule.def),
        };
        notes.lane(entity, "schedule", duty, reason);
    }
}
