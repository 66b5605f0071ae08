//! A brain as it is written, and how an heir amends it.

use std::collections::{BTreeMap, BTreeSet};

use bevy_npc_senses_defs::{Field, Names, Node, support};

use super::{program::Program, vocabulary::Vocabulary};
use crate::{
    defs::{Def, DefName, Fault, Faults, FieldInfo, named},
    faction::FactionDef,
    senses::PerceiverDef,
};

/// The most brains that run one within another, the outermost included.
pub(super) const DEEPEST: usize = 4;

/// A state machine: its states, and the rules that lead between them.
#[derive(Clone, Debug, Default)]
pub struct BrainDef {
    pub(super) def: Option<DefName>,
    pub(super) senses: Option<DefName>,
    pub(super) faction: Option<DefName>,
    pub(super) start: Option<Node>,
    pub(super) states: Vec<StateDef>,
    /// An heir's come before those that it inherits.
    pub(super) rules: Vec<Node>,
    /// What is wrong with the shape of its states and rules.
    faults: Faults,
}

#[derive(Clone, Debug)]
pub(super) struct StateDef {
    pub name: DefName,
    pub key: Node,
    pub does: Option<Node>,
    pub runs: Option<Node>,
    pub rules: Vec<Node>,
    pub instead: Vec<Node>,
}

impl BrainDef {
    /// The brains that its states run, and where each is named.
    pub(super) fn nested(&self) -> impl Iterator<Item = (DefName, &Node)> {
        let nodes = self.states.iter().filter_map(|state| state.runs.as_ref());
        nodes.filter_map(|node| Some((node.parse().ok()?, node)))
    }

    /// An heir that gives both an activity and rules replaces the state. With only an activity it
    /// keeps the rules, and with only rules it puts them first. With only `runs` it keeps both.
    fn amend_state(&mut self, Field { name, key, value, .. }: Field) {
        let name = DefName::new(&name);
        let mut state =
            StateDef { name, key, does: None, runs: None, rules: vec![], instead: vec![] };
        let mut has_rules = false;
        for field in value.fields(&mut self.faults) {
            match field.name.as_str() {
                "does" => state.does = Some(field.value),
                "runs" => state.runs = Some(field.value),
                "rules" => (state.rules, has_rules) = (field.value.items(&mut self.faults), true),
                "instead" => state.instead = field.value.items(&mut self.faults),
                _ => {
                    let place = format!("the state \"{name}\"");
                    self.faults.push(field.unknown(&place, ["does", "runs", "rules", "instead"]));
                }
            }
        }
        match self.states.iter_mut().find(|old| old.name == name) {
            None => self.states.push(state),
            Some(old) if has_rules && (state.does.is_some() || state.runs.is_some()) => {
                *old = state
            }
            Some(old) => {
                old.runs = state.runs.or(old.runs.take().filter(|_| state.does.is_none()));
                old.does = state.does.or(old.does.take());
                old.rules.splice(0..0, state.rules);
                old.instead.splice(0..0, state.instead);
            }
        }
    }
}

impl Def for BrainDef {
    const SECTION: &'static str = "brains";
    const DOC: &str = "A state machine: its states, and the rules that lead between them.";
    const ADDS_UP: &[&str] = &["states", "rules"];

    fn fields(&self) -> Vec<FieldInfo> {
        let states = self
            .states
            .iter()
            .map(|it| (it.name, it.does.as_ref().map_or("", Node::head).to_owned()));
        let start = self.start.as_ref().and_then(|node| node.parse::<DefName>().ok());
        let rules = self.rules.iter().filter_map(|rule| {
            let fields = rule.fields(&mut Faults::default());
            fields.into_iter().find(|it| it.name == "to")?.value.parse::<DefName>().ok()
        });
        vec![
            support::describe(
                "def",
                "The def of a guard, gunman, civilian, sheep or wolf. The character becomes one, and takes its numbers from it.",
                &self.def,
                &[],
            ),
            support::describe(
                "senses",
                "The senses that it is given. With `None` it has those of its `def`, or of its `Perceiver`.",
                &self.senses,
                &[&named::<PerceiverDef>()],
            ),
            support::describe(
                "faction",
                "Its side, unless the game names another.",
                &self.faction,
                &[&named::<FactionDef>()],
            ),
            support::describe(
                "start",
                "The state that it starts in. With `None` that is the first.",
                &start,
                &[],
            ),
            support::describe(
                "states",
                "Each state by name: what it `does`, any brain that it `runs`, its `rules`, and the rules to try `instead` of entering it.",
                &states.collect::<BTreeMap<_, _>>(),
                &[],
            ),
            support::describe(
                "rules",
                "The rules that are tried in every state, before the state's own. Here each is shown by the state that it leads to.",
                &rules.collect::<Vec<_>>(),
                &[],
            ),
        ]
    }

    fn set(&mut self, name: &str, field: &Field, names: &Names) -> Result<(), Fault> {
        match field.name.as_str() {
            "def" => {
                let rule = names.context::<Vocabulary>().cloned().unwrap_or_default();
                self.def = support::read(name, field, names, &[&rule])?;
            }
            "senses" => {
                self.senses = support::read(name, field, names, &[&named::<PerceiverDef>()])?
            }
            "faction" => {
                self.faction = support::read(name, field, names, &[&named::<FactionDef>()])?
            }
            "start" => self.start = Some(field.value.clone()),
            "states" => field
                .value
                .entries(&mut self.faults)
                .into_iter()
                .for_each(|it| self.amend_state(it)),
            "rules" => _ = self.rules.splice(0..0, field.value.items(&mut self.faults)),
            _ => {
                let known = ["inherit", "def", "senses", "faction", "start", "states", "rules"];
                return Err(field.unknown(&format!("\"{name}\""), known));
            }
        }
        Ok(())
    }

    fn check_all(defs: &BTreeMap<String, Self>, faults: &mut Faults) {
        let links = defs.iter().flat_map(|(name, def)| def.nested().map(move |it| (name, it)));
        let mut links: Vec<_> = links.collect();
        // Each round keeps the links that lead on to yet another.
        for _ in 1..DEEPEST {
            let outer: BTreeSet<_> = links.iter().map(|(name, _)| name.as_str()).collect();
            links.retain(|(_, (inner, _))| outer.contains(inner.as_str()));
        }
        for (_, (inner, node)) in links {
            faults.push(node.fault(format!(
                "running \"{inner}\" here goes round in a circle, or nests over {DEEPEST} brains deep"
            )));
        }
    }

    fn check(&self, key: &Node, names: &Names, faults: &mut Faults, warnings: &mut Faults) {
        self.faults.iter().for_each(|fault| faults.push(fault.clone()));
        if self.states.is_empty() && self.faults.is_empty() {
            faults.push(key.fault(format!("the brain {} has no `states`", key.text())));
        }
        let Some(vocabulary) = names.context::<Vocabulary>() else { return };
        let Some(program) = faults.keep(Program::compile(self, vocabulary, &[], names)) else {
            return;
        };
        for (_, state) in self.states.iter().enumerate().filter(|(at, _)| !program.leads_to(*at)) {
            // A built-in state that an heir has no more use for is no mistake.
            if !state.key.file().starts_with("built-in") {
                warnings.push(
                    state.key.fault(format!("no rule leads to the state \"{}\"", state.name)),
                );
            }
        }
    }
}
