//! Running to a panel to raise the alarm, and on to the next if that is dead.

use bevy::prelude::*;

use super::{Actor, ActorItem, GuardDef, GuardState};
use crate::{
    alarm::Panels,
    bark::Voice,
    defs::Defs,
    faction::Faction,
    guard::work::Errand,
    navigation::{NavStatus, Paths},
};

pub(super) fn run_to_panel(
    mut guards: Query<(Actor, &Faction, Option<&mut Voice>)>,
    roster: Res<super::Roster>,
    (panels, paths, defs): (Panels, Paths, Res<Defs>),
) {
    for (mut guard, &faction, voice) in roster
        .among(&mut guards, [GuardState::RaiseAlarm])
        .filter(|(guard, ..)| guard.is_doing(GuardState::RaiseAlarm))
    {
        let (def, elapsed) = (defs.of::<GuardDef>().get(guard.guard.def), guard.machine.elapsed());
        let mut own = panels.iter().filter(|(.., theirs)| *theirs == faction).peekable();
        match guard.work.notes.errand {
            Errand::To(panel, place) => {
                guard.agent.go_up_to(place, def.panel_reach, def.run_speed);
                let status = guard.agent.status();
                if status == NavStatus::Arrived {
                    guard.turn_to(place);
                    let due = *guard.work.notes.timer.get_or_insert(elapsed + def.alarm_delay);
                    if elapsed < due {
                        continue;
                    }
                    if panels.try_out(panel.entity).is_some() {
                        guard.work.notes.errand = Errand::Done;
                        continue;
                    }
                    voice.into_iter().for_each(|mut voice| voice.say("panel_dead"));
                }
                if status.is_over() || elapsed > def.walk_timeout {
                    pick_next(&mut guard, faction, &panels, &paths);
                }
            }
            _ if own.peek().is_none() || !def.raises_alarm => {}
            // A sentry or a camera is wired to them.
            _ if guard.is_rooted() => {
                let works = own.any(|(panel, ..)| panels.try_out(panel.entity).is_some());
                guard.work.notes.errand = if works { Errand::Done } else { Errand::Failed };
            }
            Errand::Done if guard.work.notes.tried.is_empty() => {
                pick_next(&mut guard, faction, &panels, &paths);
            }
            _ => {}
        }
    }
}

fn pick_next(guard: &mut ActorItem, faction: Faction, panels: &Panels, paths: &Paths) {
    let notes = &mut guard.work.notes;
    let next = panels.nearest(&guard.agent, paths, |panel, theirs| {
        theirs == faction && !notes.tried.contains(&panel.id)
    });
    notes.tried.extend(next.map(|(panel, _)| panel.id));
    notes.errand = next.map_or(Errand::Failed, |(panel, place)| Errand::To(panel, place));
    notes.timer = None;
    guard.agent.stop();
    guard.agent.face(None);
    guard.gaze.look_ahead();
}
