//! Pairs saved entities with those in the game, whatever order the game spawned them in.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    hash::Hash,
};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{identity::Identity, thing::Standing};
use crate::sim::{Grid, SimId};

/// What tells that two are the same, from the least to the most telling.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Proof {
    /// Their order, or that no other is left.
    Order,
    /// They start near each other.
    Nearness,
    /// A key, a name or the very same place.
    Sure,
}

/// The pairs found so far. Both sides are in order of id.
pub(super) struct Matching<'a> {
    saved: &'a [Identity],
    present: &'a [Identity],
    /// For each saved entity, its index in `present`.
    pub partners: Vec<Option<usize>>,
    pub proofs: Vec<Proof>,
    pub taken: Vec<bool>,
    /// The keys that several entities share.
    pub ambiguous: BTreeSet<String>,
    /// Those among them for which order settles nothing, as the two sides differ in number.
    pub uneven: BTreeMap<String, usize>,
}

impl<'a> Matching<'a> {
    /// Pairs the things of two versions of a level. One may have been moved by `reach` metres.
    pub fn of_levels(saved: &'a [Identity], present: &'a [Identity], reach: f32) -> Self {
        let mut matching = Self::by_labels(saved, present, []);
        matching.pair_by_path();
        matching.note_ambiguous();
        matching.pair_alike(Proof::Sure, |one| Some((one.group(), rounded(one.start?))));
        matching.pair_unique(Proof::Sure, |one| {
            Some((one.group(), rounded(one.local_start?))).filter(|(_, at)| *at != IVec3::ZERO)
        });
        matching.pair_newly_named();
        matching.pair_nearest(reach, |_, _| true);
        matching.pair_by_turn();
        matching
    }

    /// Pairs entities in play, given those that their level has paired.
    pub fn in_play(
        (saved, present): (&'a [Identity], &'a [Identity]),
        known: impl IntoIterator<Item = (usize, usize)>,
        reach: f32,
    ) -> Self {
        let mut matching = Self::by_labels(saved, present, known);
        matching.pair_unique(Proof::Order, |one| Some(one.group()).filter(|(.., prop)| !prop));
        matching.pair_by_path();
        matching.note_ambiguous();
        matching.pair_alike(Proof::Sure, |one| Some((one.group(), rounded(one.start?))));
        matching.pair_nearest(reach, |ours, theirs| ours != theirs);
        matching.pair_by_id(matching.first_renumbered());
        matching.pair_in_order();
        matching.pair_by_id(SimId(u64::MAX));
        matching
    }

    fn by_labels(
        saved: &'a [Identity],
        present: &'a [Identity],
        known: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        let mut matching = Self {
            saved,
            present,
            partners: vec![None; saved.len()],
            proofs: vec![Proof::Order; saved.len()],
            taken: vec![false; present.len()],
            ambiguous: BTreeSet::new(),
            uneven: BTreeMap::new(),
        };
        for (saved, present) in known {
            (matching.partners[saved], matching.taken[present]) = (Some(present), true);
        }
        matching.pair_unique(Proof::Sure, |one| one.key.as_deref());
        matching.pair_unique(Proof::Sure, |one| one.name.as_deref());
        matching
    }

    /// A level's thing is taken for one spawned in play only on sure proof, or if it is the player.
    fn may_pair(&self, saved: usize, present: usize, proof: Proof) -> bool {
        let (ours, theirs) = (&self.saved[saved], &self.present[present]);
        let fits = match (ours.is_levels, theirs.is_levels) {
            (false, false) => true,
            (true, true) => false,
            _ => proof == Proof::Sure || ours.standing != Standing::Fixture,
        };
        fits && self.partners[saved].is_none() && !self.taken[present] && ours.could_be(theirs)
    }

    fn pair(&mut self, saved: usize, present: usize, proof: Proof) {
        if self.may_pair(saved, present, proof) {
            (self.partners[saved], self.taken[present]) = (Some(present), true);
            self.proofs[saved] = proof;
        }
    }

    fn pair_unique<K: Hash + Eq>(&mut self, proof: Proof, key: impl Fn(&'a Identity) -> Option<K>) {
        for (ours, theirs) in self.groups(key) {
            if (ours.len(), theirs.len()) == (1, 1) {
                self.pair(ours[0], theirs[0], proof);
            }
        }
    }

    /// Pairs those that share a key, in order.
    fn pair_alike<K: Hash + Eq>(&mut self, proof: Proof, key: impl Fn(&'a Identity) -> Option<K>) {
        for (ours, mut theirs) in self.groups(key) {
            theirs.retain(|index| !self.taken[*index]);
            for index in ours {
                let next = theirs.iter().position(|it| self.may_pair(index, *it, proof));
                if let Some(partner) = next.and_then(|next| theirs.remove(next)) {
                    self.pair(index, partner, proof);
                }
            }
        }
    }

    /// Where some of a group are carried and some are not, a path tells nothing of which is which.
    fn pair_by_path(&mut self) {
        let everyone = self.saved.iter().chain(self.present);
        let states: HashSet<_> = everyone.map(|one| (one.group(), one.is_attached)).collect();
        self.pair_unique(Proof::Nearness, |one| {
            let is_mixed = states.contains(&(one.group(), !one.is_attached));
            let has_names = one.path.iter().any(|name| !name.is_empty());
            (has_names && !is_mixed).then(|| (one.group(), &one.path))
        });
    }

    fn pair_newly_named(&mut self) {
        for (ours, theirs) in self.groups(|one| Some((one.kinds.last(), rounded(one.start?)))) {
            if (ours.len(), theirs.len()) == (1, 1) && self.saved[ours[0]].name.is_none() {
                self.pair(ours[0], theirs[0], Proof::Sure);
            }
        }
    }

    /// The nearest two first, in each group whose sizes on the two sides are `wanted`.
    fn pair_nearest(&mut self, reach: f32, wanted: impl Fn(usize, usize) -> bool) {
        for (ours, theirs) in self.groups(|one| Some(one.group())) {
            if !wanted(ours.len(), theirs.len()) {
                continue;
            }
            let (mut free, mut pairs) = (Grid::default(), Vec::new());
            let theirs = theirs.into_iter().filter(|index| !self.taken[*index]);
            let theirs = theirs.filter_map(|index| Some((self.present[index].start?, index)));
            free.rebuild(theirs.filter(|it| it.0.is_finite()).map(|it| (it.0.xz(), it)));
            for index in ours.into_iter().filter(|index| self.partners[*index].is_none()) {
                let Some(start) = self.saved[index].start.filter(|it| it.is_finite()) else {
                    continue;
                };
                let near = free.around(start.xz() - reach, start.xz() + reach);
                let near = near.map(|&(place, other)| (place.distance(start), index, other));
                pairs.extend(near.filter(|(distance, ..)| *distance <= reach));
            }
            pairs.sort_by_key(|&(distance, ours, theirs)| (distance.to_bits(), ours, theirs));
            pairs
                .into_iter()
                .for_each(|(_, ours, theirs)| self.pair(ours, theirs, Proof::Nearness));
        }
    }

    /// One that has been moved far still has its turn: it comes after the same neighbour, or first.
    fn pair_by_turn(&mut self) {
        // Where the patch has changed the order, a turn is chance.
        if !self.partners.iter().flatten().is_sorted() {
            return;
        }
        for (ours, theirs) in self.groups(|one| Some(one.group())) {
            // The runs that are left over on each side, by the paired one that they follow.
            let mut runs = HashMap::<Option<usize>, [Vec<usize>; 2]>::new();
            let mut last = None;
            for index in ours {
                match self.partners[index] {
                    Some(partner) => last = Some(partner),
                    None => runs.entry(last).or_default()[0].push(index),
                }
            }
            last = None;
            for index in theirs {
                match self.taken[index] {
                    true => last = Some(index),
                    false => runs.entry(last).or_default()[1].push(index),
                }
            }
            for [ours, theirs] in runs.into_values().filter(|[a, b]| a.len() == b.len()) {
                ours.into_iter().zip(theirs).for_each(|(a, b)| self.pair(a, b, Proof::Order));
            }
        }
    }

    fn note_ambiguous(&mut self) {
        for (ours, theirs) in self.groups(|one| Some(one.group())) {
            if ours.len().max(theirs.len()) > 1 {
                let left = ours.iter().filter(|index| self.partners[**index].is_none());
                self.ambiguous.extend(left.map(|index| self.saved[*index].describe()));
            }
        }
    }

    /// The least id that means one entity in the save and another in the game. Below it, the game
    /// still has the save's numbering, as it does after a quick save.
    pub fn first_renumbered(&self) -> SimId {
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
                self.pair(index, twin, Proof::Order);
            }
        }
    }

    fn pair_in_order(&mut self) {
        let by_group = |one: &'a Identity| Some(one.group()).filter(|_| !one.is_prop);
        for (mut ours, mut theirs) in self.groups(by_group) {
            ours.retain(|index| self.partners[*index].is_none() && !self.saved[*index].is_levels);
            theirs.retain(|index| !self.taken[*index] && !self.present[*index].is_levels);
            if let Some(&first) = ours.front().filter(|_| ![0, ours.len()].contains(&theirs.len()))
            {
                self.uneven.insert(self.saved[first].describe(), first);
            }
        }
        self.pair_alike(Proof::Order, by_group);
    }

    /// For each key that both sides have, the indices of those that share it, in order.
    fn groups<K: Hash + Eq>(
        &self,
        key: impl Fn(&'a Identity) -> Option<K>,
    ) -> Vec<(VecDeque<usize>, VecDeque<usize>)> {
        let mut groups = HashMap::<K, (VecDeque<_>, VecDeque<_>)>::new();
        for (index, key) in self.saved.iter().map(&key).enumerate() {
            key.into_iter().for_each(|key| groups.entry(key).or_default().0.push_back(index));
        }
        for (index, key) in self.present.iter().map(&key).enumerate() {
            let group = key.and_then(|key| groups.get_mut(&key));
            group.into_iter().for_each(|group| group.1.push_back(index));
        }
        groups.into_values().filter(|(_, theirs)| !theirs.is_empty()).collect()
    }
}

/// To the centimetre.
fn rounded(place: Vec3) -> IVec3 {
    (place * 100.0).round().as_ivec3()
}
