//! Carries out the changes of state that have been chosen, and draws up the roster.

use bevy::{ecs::query::QueryData, prelude::*};
use rand::RngExt;

use super::{
    BrainState, Roster, Then,
    choose::{Cause, Change, Choices, Entry, Turn},
    program::{DOWN, Program},
    state::Work,
    trace::Transition,
    view::Entries,
};
use crate::{
    attention::Attention,
    combat::Actions,
    interest::EmitInterest,
    navigation::NavAgent,
    places::PlaceSeeker,
    senses::{Gaze, Memory},
    sim::{Outbox, Pose, Problems, Simulation},
};

/// Ticks in a row with a change of state that are a mistake in the rules.
const MOST_FLIPS: u8 = 16;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Character {
    pose: &'static Pose,
    brain: &'static mut BrainState,
    memory: &'static mut Memory,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
    attention: Option<&'static mut Attention>,
    seeker: Option<&'static mut PlaceSeeker>,
}

pub(super) fn enter(
    In(Choices { awake, inactive }): In<Choices>,
    mut characters: Query<Character>,
    (mut roster, mut entries): (ResMut<Roster>, ResMut<Entries>),
    (sim, actions, problems): (Res<Simulation>, Res<Actions>, Res<Problems>),
    mut commands: Commands,
) {
    entries.0.clear();
    let mut got_up = Outbox::default();
    for Turn { entity, mut doing, change, sleep } in awake {
        if sleep.is_some()
            && let Ok(mut character) = characters.get_mut(entity)
        {
            character.brain.bypass_change_detection().sleep = sleep;
        }
        if let Some(change) = change
            && let Ok(mut character) = characters.get_mut(entity)
            && let Some(program) = character.brain.program.clone()
        {
            let was_down = character.brain.state == DOWN;
            character.change(*change, &sim, &problems, &mut entries);
            match (was_down, character.brain.state == DOWN) {
                (false, true) => actions.emit(character.pose, program.temperament.body),
                (true, false) => {
                    got_up.push(character.pose.id(), entity);
                    if program.temperament.wakes_alerted {
                        character.memory.hurt_from(character.pose.position(), None);
                    }
                }
                _ => {}
            }
            if character.pose.is_active() {
                doing = character.brain.doings();
            }
        }
        doing.into_iter().for_each(|activity| roster.doers[activity].push(entity));
    }
    got_up.drain().for_each(|entity| commands.cancel_interests_on(entity));
    for entity in inactive {
        if let Ok(mut character) = characters.get_mut(entity) {
            let brain = character.brain.bypass_change_detection();
            brain.for_each_level(|level| level.entered_at += f64::from(sim.dt()));
        }
    }
}

impl CharacterItem<'_, '_> {
    fn change(
        &mut self,
        change: Change,
        sim: &Simulation,
        problems: &Problems,
        shown: &mut Entries,
    ) {
        let Change { depth, entries, then, resumed } = change;
        if let Some(work) = resumed
            && let Some(outer) = self.brain.level_mut(depth - 1)
        {
            (outer.work, outer.entered_at) = (Work::Live(work), sim.now());
        }
        let mut next = self.brain.level_mut(depth).and_then(|level| level.program.clone());
        let (Some(program), Some(first)) = (next.clone(), entries.first()) else { return };
        then.into_iter().for_each(|then| self.carry_out(then, &program));
        let (entity, cause, mut stops) = (self.pose.who().entity, first.cause.clone(), false);
        for (depth, entry) in (depth..).zip(entries) {
            let Some((level, program)) = self.brain.level_mut(depth).zip(next.take()) else {
                break;
            };
            level.watch_for_flips(&program, &entry, sim, problems);
            level.transition = Some(Transition::new(sim.now(), level.index, &entry));
            let state = &program.states[entry.to];
            (level.state, level.index, level.work) =
                (state.name, Some(entry.to), Work::Live(entry.work));
            (level.entered_at, level.shots, level.order, level.handed_over) =
                (sim.now(), 0, None, None);
            level.incident = self.attention.as_ref().and_then(|it| it.task()).map(|it| it.incident);
            level.news = self.memory.threat().map(|threat| (threat.time, threat.position));
            let mut rng = sim.rng(self.pose.id(), "luck");
            (0..=depth).for_each(|_| level.luck = rng.random());
            next.clone_from(&state.inner);
            level.inner =
                next.clone().map(|it| Box::new(BrainState { program: Some(it), ..default() }));
            stops |= state.activity.stops;
            shown.note(entity, program.view, state.name, entry.cause);
        }
        shown.note_names(entity, &self.brain, depth, cause);
        if stops {
            self.agent.stop();
            self.agent.face(None);
            self.gaze.look_ahead();
        }
        self.seeker.iter_mut().for_each(|seeker| seeker.release());
    }

    fn carry_out(&mut self, then: Then, program: &Program) {
        // A task that has just been ended one way is not ended again in another.
        let attention = self.attention.as_mut().filter(|it| it.task().is_some());
        match (then, attention) {
            (Then::FinishTask, Some(attention)) => attention.finish(),
            (Then::GiveUpTask, Some(attention)) => attention.give_up(),
            (Then::DismissTask, Some(attention)) => attention.dismiss(),
            (Then::CalmDown, _) => self.memory.calm_down(program.temperament.wary_time),
            (Then::SetFlag(name), _) => self.brain.set_flag(name, true),
            (Then::ClearFlag(name), _) => self.brain.set_flag(name, false),
            _ => {}
        }
    }
}

impl BrainState {
    fn watch_for_flips(
        &mut self,
        program: &Program,
        change: &Entry,
        sim: &Simulation,
        problems: &Problems,
    ) {
        let is_flip = matches!(change.cause, Cause::Reason(_))
            && self.elapsed(sim) < 1.5 * sim.dt()
            && ![Some(change.to), self.index].contains(&Some(program.down));
        self.flips = if is_flip { self.flips.saturating_add(1) } else { 0 };
        if self.flips == MOST_FLIPS {
            let mut pair = [self.state, program.states[change.to].name];
            pair.sort();
            problems.report_once(("flips", program.name), || {
                format!(
                    "the brain \"{}\" changes state on every tick, between \"{}\" and \"{}\": add a \
                     condition such as `After(1)` to one of their rules",
                    program.name, pair[0], pair[1]
                )
            });
        }
    }
}
