//! Set-up mistakes, each told once.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;

/// Keeps a game that repeats a mistake on ever new entities from filling the log.
const MAX_PROBLEMS: usize = 100;

/// Mistakes in how the game uses the library, such as an unknown def name. Each is logged once, as
/// an error that says what to do.
#[derive(Resource, Clone, Debug, Default)]
pub struct Problems(Arc<Mutex<Vec<(u64, String)>>>);

impl Problems {
    /// The subject shared by a missing Rapier and the missing navmesh that follows from it.
    pub(crate) const NO_GROUND: &str = "no ground";

    /// The messages so far, up to a hundred.
    pub fn messages(&self) -> Vec<String> {
        self.lock().iter().map(|(_, message)| message.clone()).collect()
    }

    /// How a message names an entity.
    pub fn name(entity: Entity, name: Option<&Name>) -> String {
        name.map_or_else(|| format!("entity {entity}"), |name| format!("{:?}", name.as_str()))
    }

    pub(crate) fn report(&self, message: impl Into<String>) {
        let message = message.into();
        self.report_once(&message, || message.clone());
    }

    /// Logs a mistake, unless one about the same `subject` has been. Only then is the message built.
    pub fn report_once(&self, subject: impl Hash, message: impl FnOnce() -> String) {
        let mut hasher = DefaultHasher::new();
        subject.hash(&mut hasher);
        let key = hasher.finish();
        let mut reported = self.lock();
        if reported.len() < MAX_PROBLEMS && reported.iter().all(|(known, _)| *known != key) {
            let message = message();
            error!("{message}");
            reported.push((key, message));
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(u64, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
