//! A brain made ready to run: its names looked up, and its numbers taken from one def.

use std::{any::Any, sync::Arc};

use bevy::prelude::*;
use bevy_npc_senses_defs::{DescribedDef, Names, Node, did_you_mean};
use serde::Deserialize;

use super::{
    BrainActivity, BrainDef, Temperament,
    activity::{ActivityKind, Wait, inherit, own_fields},
    condition::When,
    def::StateDef,
    vocabulary::Vocabulary,
};
use crate::defs::{self, Def, DefName, Faults, FieldInfo, apply, documented, named};

/// The state that every brain has, for one who is knocked out or dead.
pub(super) const DOWN: &str = "Down";
/// The most states in one brain, and the most rules that are tried in one state.
const MOST: usize = 256;
/// The most states of one brain that run others.
const MOST_NESTED: usize = 16;

/// What a rule does beside changing the state.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub enum Then {
    /// Ends the task for the whole faction, as inspected.
    FinishTask,
    /// Ends it as hopeless.
    GiveUpTask,
    /// Leaves it to others.
    DismissTask,
    /// Gives up on enemies that are out of sight, and stays wary for a while.
    CalmDown,
    /// Sets one of its flags.
    SetFlag(DefName),
    /// Clears one.
    ClearFlag(DefName),
}

pub(super) struct Program {
    pub name: DefName,
    /// `Down` is among them.
    pub states: Vec<State>,
    pub rules: Vec<Rule>,
    pub start: usize,
    pub down: usize,
    pub temperament: Temperament,
    /// The kind of character whose machine shows its states.
    pub view: Option<usize>,
    /// Whether it, or a brain within it, has no such kind.
    pub shows_names: bool,
    pub is_daily_life: bool,
}

pub(super) struct State {
    pub name: DefName,
    pub activity: ActivityKind,
    pub config: Box<dyn Any + Send + Sync>,
    /// False if it only runs another brain.
    pub has_activity: bool,
    /// The name of that brain, and then its program.
    pub runs: Option<DefName>,
    pub inner: Option<Shared>,
    pub rules: Vec<Rule>,
    pub instead: Vec<Rule>,
}

pub(super) struct Rule {
    pub when: When,
    pub to: usize,
    /// Whether it enters the state afresh even if it is in it.
    pub restart: bool,
    pub then: Vec<Then>,
    pub key: Option<DefName>,
    pub because: Option<DefName>,
    /// A reason for when neither it nor its condition gives one.
    pub text: DefName,
    /// Its `when`, as written.
    pub condition: DefName,
}

/// What reading one brain needs.
pub(super) struct Reader<'a> {
    pub vocabulary: &'a Vocabulary,
    pub states: Vec<DefName>,
    pub names: &'a Names,
    pub faults: Faults,
}

impl Program {
    /// `numbers` are the fields of the def that it goes by.
    pub fn compile(
        brain: &BrainDef,
        vocabulary: &Vocabulary,
        numbers: &[FieldInfo],
        names: &Names,
    ) -> Result<Self, Faults> {
        let mut states: Vec<_> = brain.states.iter().map(|state| state.name).collect();
        let written_down = states.iter().position(|name| *name == DOWN);
        states.extend(written_down.is_none().then(|| DefName::new(DOWN)));
        let down = written_down.unwrap_or(brain.states.len());
        let mut reader = Reader { vocabulary, states, names, faults: default() };
        if let Some(state) = brain.states.get(MOST) {
            return Err(state.key.fault(format!("a brain has at most {MOST} states")).into());
        }
        if let Some((_, node)) = brain.nested().nth(MOST_NESTED) {
            let message = format!("at most {MOST_NESTED} states of a brain run other brains");
            reader.faults.push(node.fault(message));
        }
        if let Some(state) = written_down.map(|at| &brain.states[at]) {
            let message = "every brain has the state \"Down\" already, and needs no rule for it";
            reader.faults.push(state.key.fault(message));
        }
        let start = brain.start.as_ref().and_then(|node| reader.state(node)).unwrap_or(0);
        let rules = reader.rules(&brain.rules);
        let states = brain.states.iter().filter_map(|state| reader.read_state(state, numbers));
        let mut states: Vec<_> = states.collect();
        states.push(State::waiting(DefName::new(DOWN)));
        let temperament = inherit(&[], numbers, &mut reader.faults);
        let (name, view, shows_names, is_daily_life) = default();
        let program = Self {
            name,
            states,
            rules,
            start,
            down,
            temperament,
            view,
            shows_names,
            is_daily_life,
        };
        reader.faults.or(program)
    }

    pub fn index_of(&self, state: DefName) -> Option<usize> {
        self.states.iter().position(|it| it.name == state)
    }

    /// The numbers of `A` in the `present` state, or else in the first state that does it.
    pub fn config<A: BrainActivity>(&self, present: Option<usize>) -> Option<&A::Config> {
        let mut states = present.map(|at| &self.states[at]).into_iter().chain(&self.states);
        states.find(|state| state.activity.name == A::NAME)?.config.downcast_ref()
    }

    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules
            .iter()
            .chain(self.states.iter().flat_map(|it| it.rules.iter().chain(&it.instead)))
    }

    /// Whether it, or a brain within it, has a state that does the activity of this name.
    pub fn does(&self, activity: &str) -> bool {
        self.states.iter().any(|it| {
            it.activity.name == activity || it.inner.as_ref().is_some_and(|it| it.does(activity))
        })
    }

    pub fn leads_to(&self, state: usize) -> bool {
        state == self.start || self.all_rules().any(|rule| rule.to == state)
    }

    /// The first that it, or a brain within it, gives.
    pub fn find(&self, name: fn(&Temperament) -> Option<DefName>) -> Option<DefName> {
        let mut within = self.states.iter().filter_map(|state| state.inner.as_ref());
        name(&self.temperament).or_else(|| within.find_map(|inner| inner.find(name)))
    }

    /// Gives a character the components that its activities and conditions work on.
    pub fn equip(&self, character: &mut EntityWorldMut) {
        for state in &self.states {
            (state.activity.equip)(character);
            state.inner.iter().for_each(|inner| inner.equip(character));
        }
        self.all_rules().for_each(|rule| rule.when.equip(character));
    }
}

impl State {
    fn waiting(name: DefName) -> Self {
        let config = Box::new(<Wait as BrainActivity>::Config::default());
        let activity = ActivityKind::of::<Wait>(0);
        let (has_activity, runs, inner, rules, instead) = default();
        Self { name, activity, config, has_activity, runs, inner, rules, instead }
    }
}

impl Reader<'_> {
    /// The index of the state that a node names.
    pub fn state(&mut self, node: &Node) -> Option<usize> {
        let name: DefName = self.faults.keep(node.parse())?;
        let found = self.states.iter().position(|state| *state == name);
        if found.is_none() {
            let hint = did_you_mean(name.as_str(), self.states.iter().map(|it| it.as_str()));
            self.faults.push(node.fault(format!("unknown state \"{name}\"{hint}")));
        }
        found
    }

    fn read_state(&mut self, state: &StateDef, numbers: &[FieldInfo]) -> Option<State> {
        let (rules, instead) = (self.rules(&state.rules), self.rules(&state.instead));
        let runs = state.runs.as_ref().and_then(|node| {
            let name: DefName = self.faults.keep(node.parse())?;
            let known = defs::Rule::check(&named::<BrainDef>(), &name, self.names);
            self.faults.keep(known.map_err(|rest| node.fault(format!("`runs` {rest}"))))?;
            Some(name)
        });
        let waiting = State { runs, rules, instead, ..State::waiting(state.name) };
        let Some(does) = &state.does else {
            if state.runs.is_some() {
                return Some(waiting);
            }
            let message =
                format!("the state \"{}\" needs an activity, as in `does: Wait`", state.name);
            self.faults.push(state.key.fault(message));
            return None;
        };
        let (known, described) =
            (&self.vocabulary.activities, &self.vocabulary.described_activities);
        if let Some(activity) = described.iter().rfind(|it| it.name == does.head()) {
            let mut config = DescribedDef::new(activity);
            for field in own_fields(does, &mut self.faults) {
                self.faults.keep(config.set(does.head(), &field, self.names));
            }
            return Some(waiting);
        }
        let Some(&activity) = known.iter().find(|it| it.name == does.head()) else {
            let names = known.iter().map(|it| it.name).chain(described.iter().map(|it| &*it.name));
            let hint = did_you_mean(does.head(), names);
            self.faults.push(does.fault(format!("unknown activity `{}`{hint}", does.head())));
            return None;
        };
        let config = (activity.configure)(numbers, does, self.names, &mut self.faults);
        Some(State { activity, config, has_activity: true, ..waiting })
    }

    fn rules(&mut self, nodes: &[Node]) -> Vec<Rule> {
        if let Some(node) = nodes.get(MOST) {
            self.faults.push(node.fault(format!("a list has at most {MOST} rules")));
            return Vec::new();
        }
        nodes.iter().filter_map(|node| self.rule(node)).collect()
    }

    fn rule(&mut self, node: &Node) -> Option<Rule> {
        const FIELDS: [&str; 6] = ["when", "to", "because", "key", "then", "restart"];
        let (faults_before, fields) = (self.faults.len(), node.fields(&mut self.faults));
        for field in fields.iter().filter(|field| !FIELDS.contains(&field.name.as_str())) {
            self.faults.push(field.unknown("a rule", FIELDS));
        }
        let field = |name: &str| fields.iter().find(|it| it.name == name).map(|it| &it.value);
        for name in ["when", "to"].into_iter().filter(|name| field(name).is_none()) {
            if self.faults.len() == faults_before {
                self.faults.push(node.fault(format!("missing field `{name}` in a rule")));
            }
        }
        let when = field("when").and_then(|node| When::read(node, self));
        let to = field("to").and_then(|node| self.state(node));
        let [key, because] =
            ["key", "because"].map(|name| field(name).and_then(|it| self.faults.keep(it.parse())));
        let then = field("then").and_then(|it| self.faults.keep(it.parse())).unwrap_or_default();
        let restart = field("restart").and_then(|it| self.faults.keep(it.parse())) == Some(true);
        let words: Vec<_> = field("when")?.text().split_whitespace().collect();
        let condition = DefName::new(&words.join(" "));
        let text = DefName::new(&format!("the rule `{condition}` held"));
        Some(Rule { when: when?, to: to?, restart, then, key, because, text, condition })
    }
}

/// A program is shared by all who have the same brain and def.
pub(super) type Shared = Arc<Program>;
