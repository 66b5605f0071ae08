//! The defs of one kind, by name.

use bevy_npc_senses_defs::{Def, did_you_mean};

use super::DefName;
use crate::problems::Problems;

/// The defs of one kind.
pub struct DefTable<T> {
    by_index: Vec<Option<(DefName, Box<T>)>>,
    fallback: T,
    pub(super) problems: Problems,
}

impl<T: Def> DefTable<T> {
    pub(super) fn new(problems: Problems) -> Self {
        Self { by_index: Vec::new(), fallback: T::default(), problems }
    }

    pub(super) fn insert(&mut self, name: DefName, def: T) {
        if self.by_index.len() <= name.index() {
            self.by_index.resize_with(name.index() + 1, || None);
        }
        self.by_index[name.index()] = Some((name, Box::new(def)));
    }

    /// The def of this name, if there is one.
    pub fn find(&self, name: impl Into<DefName>) -> Option<&T> {
        self.by_index.get(name.into().index())?.as_ref().map(|(_, def)| &**def)
    }

    /// The def of this name. An unknown name is reported once, and gets the defaults.
    #[inline]
    pub fn get(&self, name: DefName) -> &T {
        self.require(name).unwrap_or(&self.fallback)
    }

    /// All defs, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (DefName, &T)> {
        let mut defs: Vec<_> =
            self.by_index.iter().flatten().map(|(name, def)| (*name, &**def)).collect();
        defs.sort_by_key(|(name, _)| *name);
        defs.into_iter()
    }

    /// Like [`Self::find`], but reports an unknown name.
    #[inline]
    pub(crate) fn require(&self, name: DefName) -> Option<&T> {
        self.find(name).or_else(|| {
            self.report(name);
            None
        })
    }

    #[cold]
    fn report(&self, name: DefName) {
        self.problems.report_once((T::SECTION, name), || self.unknown(name));
    }

    pub(crate) fn unknown(&self, name: DefName) -> String {
        let hint = did_you_mean(name.as_str(), self.iter().map(|(known, _)| known.as_str()));
        format!(
            "there is no \"{name}\" in `{}`: add it to a defs file or correct the name{hint}",
            T::SECTION
        )
    }
}
