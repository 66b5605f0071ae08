//! Names of defs, interned so that using one every tick costs an array index.

use std::{
    collections::BTreeMap,
    fmt,
    marker::PhantomData,
    sync::{Mutex, PoisonError},
};

use bevy::prelude::*;
use bevy_npc_senses_defs::{Def, Limit, Names, Rule};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The name of a def, faction, key or need. It is cheap to copy and compare, and sorts by its text.
#[derive(Clone, Copy, TypePath)]
pub struct DefName(&'static Interned);

struct Interned {
    text: &'static str,
    index: usize,
}

impl DefName {
    /// The name with this text. Making one takes a lock, so keep it out of hot loops.
    pub fn new(text: &str) -> Self {
        static NAMES: Mutex<BTreeMap<&str, &Interned>> = Mutex::new(BTreeMap::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = names.get(text) {
            return Self(known);
        }
        let interned =
            Box::leak(Box::new(Interned { text: text.to_owned().leak(), index: names.len() }));
        names.insert(interned.text, interned);
        Self(interned)
    }

    /// The names in a text that has commas between them.
    pub(crate) fn list(text: &str) -> impl Iterator<Item = Self> {
        text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Self::new)
    }

    /// Its text.
    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// Differs from run to run, so it must never order anything.
    pub(super) fn index(self) -> usize {
        self.0.index
    }
}

impl Default for DefName {
    fn default() -> Self {
        Self::new("")
    }
}

impl From<&str> for DefName {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl PartialEq for DefName {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for DefName {}

impl PartialEq<&str> for DefName {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl std::hash::Hash for DefName {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Ord for DefName {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        if self == other { std::cmp::Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for DefName {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for DefName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for DefName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for DefName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DefName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

/// The rule for a def's field that names defs of kind `T`: they must exist.
pub fn named<T: Def>() -> impl Rule<DefName> + Rule<Option<DefName>> + Rule<Vec<DefName>> {
    Named::<T>(PhantomData)
}

struct Named<T>(PhantomData<T>);

macro_rules! names_in {
    ($holder:ty, $names:expr) => {
        impl<T: Def> Rule<$holder> for Named<T> {
            fn describe(&self) -> String {
                format!("from `{}`", T::SECTION)
            }

            fn check(&self, value: &$holder, known: &Names) -> Result<(), String> {
                $names(value).iter().try_for_each(|name| known.require(T::SECTION, name.as_str()))
            }

            fn limit(&self) -> Limit {
                Limit::Names(T::SECTION.to_owned())
            }
        }
    };
}

names_in!(DefName, std::slice::from_ref);
names_in!(Option<DefName>, Option::as_slice);
names_in!(Vec<DefName>, Vec::as_slice);
