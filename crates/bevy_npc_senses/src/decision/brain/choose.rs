//! Tries the rules of each character who has anything to decide. Nothing is changed here, so it is
//! shared among threads.

use std::borrow::Cow;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    BrainActivity, BrainState, Progress, Situation, Then,
    activity::AnyActivity,
    condition::Surroundings,
    daily_life::CarryOn,
    program::{Program, Rule},
    sleep::Sleep,
    trace::Fired,
};
use crate::{
    attention::Attention,
    combat::Actions,
    defs::Defs,
    machine::{Reason, because},
    navigation::NavAgent,
    senses::{Eye, Memory},
    sim::{Pose, Problems, Simulation, map_parallel},
};

/// Characters that one thread takes at a time.
const BATCH: usize = 512;

/// What has come of this tick's choices.
#[derive(Default)]
pub(super) struct Choices {
    pub awake: Vec<Turn>,
    /// Those whose clocks stand still.
    pub inactive: Vec<Entity>,
}

/// What one character has chosen.
pub(super) struct Turn {
    pub entity: Entity,
    /// If it stays as it is, what it is doing.
    pub doing: Doings,
    pub change: Option<Box<Change>>,
    pub sleep: Option<Sleep>,
}

/// Indices in the roster.
pub(super) type Doings = SmallVec<[usize; 2]>;

pub(super) struct Change {
    /// Of the brain that changes its state. The outermost is 0.
    pub depth: usize,
    /// Its new state, and then the first state of each brain that runs within that.
    pub entries: Vec<Entry>,
    pub then: Vec<Then>,
    /// The outer state's activity, begun afresh, if the new state carries on with that.
    pub resumed: Option<Box<dyn AnyActivity>>,
}

pub(super) struct Entry {
    pub to: usize,
    pub work: Box<dyn AnyActivity>,
    pub cause: Cause,
    pub fired: Fired,
}

type Decision = (usize, Cause, Vec<Then>, Fired);

#[derive(Clone)]
pub(super) enum Cause {
    /// It has just been given its brain.
    Arrived,
    Reason(Reason),
    Forced(Cow<'static, str>),
    /// The game has forced it on the machine, which shows it already.
    Shown(Cow<'static, str>),
}

pub(super) fn choose(
    In(mut choices): In<Choices>,
    world: &World,
    brains: Query<(&BrainState, &Pose, &Memory, Option<&Attention>, &Eye, &NavAgent)>,
    around: Surroundings,
    (sim, defs, actions): (Res<Simulation>, Res<Defs>, Res<Actions>),
) -> Choices {
    map_parallel(&mut choices.awake, BATCH, |Turn { entity, doing, change, sleep }| {
        let Ok((brain, pose, memory, attention, eye, agent)) = brains.get(*entity) else { return };
        let Some(program) = brain.program.as_deref() else { return };
        actions.report_fallen(pose, memory, program.temperament.call);
        let (sim, defs, around, is_forced) = (&*sim, &*defs, &around, brain.order.is_some());
        let me = Situation {
            pose,
            eye,
            memory,
            agent,
            brain,
            sim,
            defs,
            is_forced,
            is_on_hold: false,
            attention,
            level: brain,
            program,
            around,
            world,
        };
        let levels = || std::iter::successors(Some(me), Situation::within);
        *change = levels()
            .enumerate()
            .find_map(|(depth, me)| Some(Box::new(prepare(depth, decide(me.program, &me)?, &me))));
        if let Some(change) =
            change.as_mut().filter(|it| it.entries[0].work.name() == CarryOn::NAME)
            && let Some(outer) = change.depth.checked_sub(1).and_then(|depth| levels().nth(depth))
        {
            change.resumed =
                outer.level.current().map(|it| (it.activity.start)(&*it.config, &outer));
        }
        if change.is_none() && pose.is_active() {
            (*doing, *sleep) = (brain.doings(), Sleep::for_now(&me));
        }
    });
    choices
}

impl BrainState {
    pub(super) fn doings(&self) -> Doings {
        let mut doings = Doings::new();
        for state in self.levels().filter_map(Self::current) {
            if !doings.contains(&state.activity.index) {
                doings.push(state.activity.index);
            }
        }
        doings
    }
}

/// Ends each activity that is left, and starts each that is entered.
fn prepare(depth: usize, (to, cause, mut then, fired): Decision, me: &Situation) -> Change {
    for me in std::iter::successors(Some(*me), Situation::within) {
        let leaving = me.level.current().zip(me.level.activity());
        then.extend(leaving.and_then(|(state, work)| work.end(&*state.config, &me)));
    }
    let mut state = &me.program.states[to];
    let mut entries =
        vec![Entry { to, work: (state.activity.start)(&*state.config, me), cause, fired }];
    let fresh = BrainState { entered_at: me.sim.now(), ..default() };
    while let Some(program) = state.inner.as_deref() {
        let me = Situation { level: &fresh, program, is_forced: false, ..*me };
        let (to, cause, more, fired) = arrive(program, &me);
        state = &program.states[to];
        entries.push(Entry { to, work: (state.activity.start)(&*state.config, &me), cause, fired });
        then.extend(more);
    }
    Change { depth, entries, then, resumed: None }
}

/// The first rule that holds, and its index.
fn first_to_hold<'a>(rules: &'a [Rule], me: &Situation) -> (Option<&'a Rule>, Option<u8>) {
    rules.iter().zip(0..=u8::MAX).find(|(rule, _)| rule.when.holds(me)).unzip()
}

fn arrive(program: &Program, me: &Situation) -> Decision {
    let (rule, instead) = first_to_hold(&program.states[program.start].instead, me);
    let fired = Fired { instead, ..default() };
    match rule {
        Some(rule) => (rule.to, Cause::Reason(reason_for(rule, me)), rule.then.clone(), fired),
        None => (program.start, Cause::Arrived, Vec::new(), fired),
    }
}

fn decide(program: &Program, me: &Situation) -> Option<Decision> {
    let plain = |to, reason| Some((to, Cause::Reason(reason), Vec::new(), default()));
    if let Some(order) = &me.level.order {
        let Some(to) = program.index_of(order.state) else {
            return refuse(program, order.state, me);
        };
        let cause = if order.is_shown { Cause::Shown } else { Cause::Forced };
        return Some((to, cause(order.reason.clone()), Vec::new(), default()));
    }
    let Some(index) = me.level.index else {
        return match program.index_of(me.level.state) {
            _ if me.level.state == "" => Some(arrive(program, me)),
            kept => {
                plain(kept.unwrap_or(program.start), because("new_brain", "its brain has changed"))
            }
        };
    };
    if !me.pose.is_conscious() {
        return plain(program.down, because("down", "it is down"))
            .filter(|_| index != program.down);
    }
    let own = &program.states[index].rules;
    let mut fired = Fired::default();
    let mut first;
    (first, fired.any) = first_to_hold(&program.rules, me);
    let me = &if first.is_some() { *me } else { me.for_own_rules() };
    if first.is_none() {
        (first, fired.own) = first_to_hold(own, me);
    }
    let Some(rule) = first else {
        // A state with no rules of its own lasts as long as its activity.
        return match (index == program.down, own.is_empty() && index != program.start) {
            (true, _) => plain(program.start, because("got_up", "it got up")),
            (_, true) => match me.progress() {
                Progress::Done(reason) | Progress::Failed(reason) => plain(program.start, reason),
                Progress::Running => None,
            },
            _ => None,
        };
    };
    if rule.to == index && !rule.restart {
        return None;
    }
    let instead;
    (instead, fired.instead) = first_to_hold(&program.states[rule.to].instead, me);
    let then = rule.then.iter().chain(instead.into_iter().flat_map(|it| &it.then)).copied();
    let last = instead.unwrap_or(rule);
    Some((last.to, Cause::Reason(reason_for(last, me)), then.collect(), fired))
}

fn reason_for(rule: &Rule, me: &Situation) -> Reason {
    let (key, sentence) = match rule.because {
        Some(sentence) => ("", sentence.as_str()),
        None => {
            rule.when.reason(me).map_or(("", rule.text.as_str()), |it| (it.key(), it.sentence()))
        }
    };
    because(rule.key.map_or(key, |key| key.as_str()), sentence)
}

/// For an order to enter a state that the brain lacks.
fn refuse(program: &Program, state: crate::defs::DefName, me: &Situation) -> Option<Decision> {
    me.resource::<Problems>()?.report(format!(
        "the game has forced the state \"{state}\", which the brain \"{}\" does not have",
        program.name
    ));
    let reason = because("no_such_state", "it was told to do something that it cannot");
    Some((me.level.index.unwrap_or(program.start), Cause::Reason(reason), Vec::new(), default()))
}
