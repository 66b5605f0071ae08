//! Pairs saved entities with those in the game, whatever order the game spawned them in.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    hash::Hash,
};

use bevy::platform::collections::{HashMap, HashSet};

use crate::sim::SimId;

/// What an entity is known by, in the save or in the game.
#[derive(Default)]
pub(super) struct Identity {
    /// 0 for an entity in the game that has none.
    pub id: SimId,
    pub key: Option<String>,
    pub name: Option<String>,
    /// The names of its ancestors.
    pub path: Vec<String>,
    /// Whether one of them is saved, as when it is carried.
    pub is_attached: bool,
    /// The parts that tell what it is, most telling last.
    pub kinds: Vec<&'static str>,
    /// Whether it got its id in play.
    pub is_adopted: bool,
    /// It has no use for an id but to be referred to. It is no stand-in for another.
    pub is_prop: bool,
}

impl Identity {
    pub fn label(&self) -> Option<&str> {
        self.key.as_deref().or(self.name.as_deref())
    }

    /// How a message names it.
    pub fn describe(&self) -> String {
        let unnamed = || format!("an unnamed {}", self.kinds.last().unwrap_or(&"entity"));
        self.label().map_or_else(unnamed, |label| format!("{label:?}"))
    }

    fn group(&self) -> Group<'_> {
        (self.name.as_deref(), self.kinds.last().copied(), self.is_prop && self.name.is_none())
    }

    fn could_be(&self, other: &Self) -> bool {
        let same_key = self.key.as_ref().zip(other.key.as_ref()).is_none_or(|(a, b)| a == b);
        let shares_kind = self.kinds.iter().any(|kind| other.kinds.contains(kind));
        let lacks_kind = |one: &Self| one.kinds.is_empty();
        let kindless = match self.label() {
            Some(_) => lacks_kind(self) || lacks_kind(other),
            None => lacks_kind(self) && lacks_kind(other),
        };
        same_key && (shares_kind || kindless)
    }

    fn is_namesake(&self, other: &Self) -> bool {
        self.name == other.name && self.could_be(other)
    }
}

/// A name, a kind, and whether it is an unnamed prop.
type Group<'a> = (Option<&'a str>, Option<&'static str>, bool);

/// The pairs found so far. Both sides are in order of id.
pub(super) struct Matching<'a> {
    saved: &'a [Identity],
    present: &'a [Identity],
    /// For each saved entity, its index in `present`.
    pub partners: Vec<Option<usize>>,
    pub taken: Vec<bool>,
    /// The keys that several entities share.
    pub ambiguous: BTreeSet<String>,
    /// Those among them for which order settles nothing, as the two sides differ in number.
    pub uneven: BTreeMap<String, usize>,
}

impl<'a> Matching<'a> {
    pub fn new(saved: &'a [Identity], present: &'a [Identity]) -> Self {
        let mut matching = Self {
            saved,
            present,
            partners: vec![None; saved.len()],
            taken: vec![false; present.len()],
            ambiguous: BTreeSet::new(),
            uneven: BTreeMap::new(),
        };
        matching.pair_unique(|one| one.key.as_deref());
        matching.pair_unique(|one| one.name.as_deref());
        matching.pair_unique(|one| Some(one.group()).filter(|(.., is_prop)| !is_prop));
        matching.pair_by_path();
        matching.note_ambiguous();
        matching.pair_by_id(matching.first_renumbered());
        matching.pair_in_order();
        matching.pair_by_id(SimId(u64::MAX));
        matching
    }

    fn pair(&mut self, saved: usize, present: usize) {
        let is_free = self.partners[saved].is_none() && !self.taken[present];
        if is_free && self.saved[saved].could_be(&self.present[present]) {
            (self.partners[saved], self.taken[present]) = (Some(present), true);
        }
    }

    fn pair_unique<K: Hash + Eq>(&mut self, key: impl Fn(&'a Identity) -> Option<K>) {
        let (saved, present) = (group_by(self.saved, &key), group_by(self.present, &key));
        for (key, ours) in &saved {
            if let Some(theirs) = present.get(key).filter(|it| it.len() == 1 && ours.len() == 1) {
                self.pair(ours[0], theirs[0]);
            }
        }
    }

    /// Where some of a group are carried and some are not, a path tells nothing of which is which.
    fn pair_by_path(&mut self) {
        let everyone = self.saved.iter().chain(self.present);
        let states: HashSet<_> = everyone.map(|one| (one.group(), one.is_attached)).collect();
        self.pair_unique(|one| {
            let is_mixed = states.contains(&(one.group(), !one.is_attached));
            let has_names = one.path.iter().any(|name| !name.is_empty());
            (has_names && !is_mixed).then(|| (one.group(), &one.path))
        });
    }

    fn note_ambiguous(&mut self) {
        let by_group = |one: &'a Identity| Some(one.group());
        let (saved, present) = (group_by(self.saved, by_group), group_by(self.present, by_group));
        for (group, ours) in &saved {
            let theirs = present.get(group).map_or(0, VecDeque::len);
            if ours.len().max(theirs) > 1 && theirs > 0 {
                let left = ours.iter().filter(|index| self.partners[**index].is_none());
                self.ambiguous.extend(left.map(|index| self.saved[*index].describe()));
            }
        }
    }

    /// The least id that means one entity in the save and another in the game. Below it, the game
    /// still has the save's numbering, as it does after a quick save.
    fn first_renumbered(&self) -> SimId {
        let renumbered = self.saved.iter().zip(&self.partners).filter_map(|(saved, partner)| {
            let moved = partner.map(|index| self.present[index].id).filter(|id| *id != saved.id);
            let usurped =
                self.with_id(saved.id).filter(|it| !saved.is_namesake(&self.present[*it]));
            moved.map(|id| id.min(saved.id)).or(usurped.map(|_| saved.id))
        });
        renumbered.min().unwrap_or(SimId(u64::MAX))
    }

    fn with_id(&self, id: SimId) -> Option<usize> {
        self.present.binary_search_by_key(&id, |one| one.id).ok()
    }

    fn pair_by_id(&mut self, below: SimId) {
        for (index, saved) in self.saved.iter().enumerate().filter(|(_, one)| one.id < below) {
            let fits =
                |twin: &Identity| saved.is_namesake(twin) && (saved.is_adopted || !twin.is_prop);
            if let Some(twin) = self.with_id(saved.id).filter(|twin| fits(&self.present[*twin])) {
                self.pair(index, twin);
            }
        }
    }

    fn pair_in_order(&mut self) {
        let by_group = |one: &'a Identity| Some(one.group()).filter(|_| !one.is_prop);
        let mut present = group_by(self.present, by_group);
        for (group, mut ours) in group_by(self.saved, by_group) {
            let mut theirs = present.remove(&group).unwrap_or_default();
            ours.retain(|index| self.partners[*index].is_none());
            theirs.retain(|index| !self.taken[*index]);
            if let Some(&first) = ours.front().filter(|_| ![0, ours.len()].contains(&theirs.len()))
            {
                self.uneven.insert(self.saved[first].describe(), first);
            }
            for index in ours {
                let next =
                    theirs.iter().position(|it| self.saved[index].could_be(&self.present[*it]));
                if let Some(partner) = next.and_then(|next| theirs.remove(next)) {
                    self.pair(index, partner);
                }
            }
        }
    }
}

/// The indices of those that share each key, in order.
fn group_by<'a, K: Hash + Eq>(
    all: &'a [Identity],
    key: impl Fn(&'a Identity) -> Option<K>,
) -> HashMap<K, VecDeque<usize>> {
    let mut groups = HashMap::<_, VecDeque<_>>::new();
    for (index, one) in all.iter().enumerate() {
        if let Some(key) = key(one) {
            groups.entry(key).or_default().push_back(index);
        }
    }
    groups
}
