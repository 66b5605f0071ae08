//! Brings parts that an older build wrote up to date.

use std::sync::Arc;

use ron::value::RawValue;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    SaveError,
    format::{Parts, Versions},
    registry::part_error,
};

/// The parts of one saved entity, or a save's resources, while they are being migrated.
#[derive(Debug)]
pub struct SavedParts<'a>(&'a mut Parts);

impl SavedParts<'_> {
    /// Reads another of the parts, if it is there.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, SaveError> {
        let read = self.0.get(name).map(|raw| raw.into_rust());
        read.transpose().map_err(|error| part_error(name, error.code))
    }

    /// Writes the part of this name.
    pub fn set(&mut self, name: &str, part: &impl Serialize) -> Result<(), SaveError> {
        let raw = RawValue::from_rust(part).map_err(|error| part_error(name, error))?;
        self.0.insert(name.to_owned(), raw);
        Ok(())
    }
}

type Upgrade = dyn Fn(&RawValue, &mut SavedParts) -> Result<(), SaveError> + Send + Sync;

/// The steps for components, or those for resources, in the order in which they were added.
#[derive(Clone, Default)]
pub(super) struct Migrations(Vec<(&'static str, u32, Arc<Upgrade>)>);

impl Migrations {
    pub fn add<Old: DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        from_version: u32,
        upgrade: fn(Old, &mut SavedParts) -> Result<(), SaveError>,
    ) {
        let step = move |raw: &RawValue, parts: &mut SavedParts| {
            upgrade(raw.into_rust().map_err(|error| part_error(name, error.code))?, parts)
        };
        self.0.push((name, from_version, Arc::new(step)));
    }

    /// The version that this build writes.
    pub fn version_of(&self, part: &str) -> u32 {
        let steps = self.0.iter().filter(|(name, ..)| *name == part);
        steps.map(|(_, from, _)| from.saturating_add(1)).max().unwrap_or(1)
    }

    pub fn upgrade(&self, parts: &Parts, written: &Versions) -> Result<Parts, SaveError> {
        let version = |name: &str| written.get(name).copied().unwrap_or(1);
        if let Some(name) = parts.keys().find(|name| version(name) > self.version_of(name)) {
            let cause =
                format!("it has version {}, which is newer than this build reads", version(name));
            return Err(part_error(name, cause));
        }
        let mut parts = parts.clone();
        for (name, _, step) in self.0.iter().filter(|(name, from, _)| *from >= version(name)) {
            if let Some(old) = parts.remove(*name) {
                step(&old, &mut SavedParts(&mut parts))?;
            }
        }
        Ok(parts)
    }
}
