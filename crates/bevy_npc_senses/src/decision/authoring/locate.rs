//! Finds the entity that an authored component means.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityMapper, MapEntities},
        system::SystemParam,
    },
    prelude::*,
};

use crate::sim::{Problems, Simulation};

/// Ticks between searches for a name that is not there.
const RETRY: u64 = 16;
/// Seconds that the rest of a level may take to load.
const LOADING: f32 = 8.0;

/// Another entity.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Default)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Locator {
    /// The one with this `Name` that is nearest in the hierarchy, so each copy of a prefab finds its own.
    Named(String),
    /// This one.
    Entity(Entity),
}

impl Default for Locator {
    fn default() -> Self {
        Self::Named(String::new())
    }
}

impl From<&str> for Locator {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl From<Entity> for Locator {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl MapEntities for Locator {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Self::Entity(entity) = self {
            *entity = mapper.get_mapped(*entity);
        }
    }
}

/// Looks [`Locator`]s up, one for each entity, and tells [`Problems`] of those that lead nowhere.
#[derive(SystemParam)]
#[doc(hidden)]
pub struct Locate<'w, 's> {
    placed: Query<'w, 's, (Entity, Option<&'static Name>), With<Transform>>,
    parents: Query<'w, 's, &'static ChildOf>,
    sim: Res<'w, Simulation>,
    problems: Res<'w, Problems>,
    /// For each asker, what it found or since when it has found nothing.
    known: Local<'s, EntityHashMap<Result<Entity, f64>>>,
}

impl Locate<'_, '_> {
    /// The entity that the `component` of `asker` means.
    pub fn find(&mut self, asker: Entity, component: &str, locator: &Locator) -> Option<Entity> {
        let known = self.known.get(&asker).copied();
        let found = match (locator, known) {
            (Locator::Entity(entity), _) => Some(*entity).filter(|it| self.placed.contains(*it)),
            (Locator::Named(name), Some(Ok(entity))) if self.is_named(entity, name) => {
                return Some(entity);
            }
            (_, Some(Err(_))) if !self.sim.tick().is_multiple_of(RETRY) => return None,
            (Locator::Named(name), _) => self.nearest(asker, name),
        };
        let since = known.and_then(Result::err).unwrap_or(self.sim.now());
        if found.is_none() && self.sim.since(since) >= LOADING {
            self.complain(
                asker,
                component,
                &format!("is not in the level: there is no {locator:?}"),
            );
        }
        // Once in a while, those who have been despawned are dropped.
        if known.is_none() && self.known.len().is_power_of_two() {
            self.known.retain(|asker, _| self.placed.contains(*asker));
        }
        self.known.insert(asker, found.ok_or(since));
        found
    }

    /// Like [`Self::find`], for a place to walk to. One under `asker` would run away, and is refused.
    pub fn find_apart(
        &mut self,
        asker: Entity,
        component: &str,
        locator: &Locator,
    ) -> Option<Entity> {
        let found = self.find(asker, component, locator)?;
        if self.lineage(found).any(|above| above == asker) {
            self.complain(
                asker,
                component,
                "is under it, and would move with it: put them side by side",
            );
            return None;
        }
        Some(found)
    }

    /// Reports, once, that "the `component` of `asker`" has this fault.
    pub fn complain(&self, asker: Entity, component: &str, fault: &str) {
        self.problems.report_once((asker, component), || {
            let name = self.placed.get(asker).ok().and_then(|(_, name)| name);
            format!("the `{component}` of {} {fault}", Problems::name(asker, name))
        });
    }

    fn is_named(&self, entity: Entity, wanted: &str) -> bool {
        self.placed.get(entity).is_ok_and(|(_, name)| name.is_some_and(|it| it.as_str() == wanted))
    }

    fn nearest(&self, asker: Entity, wanted: &str) -> Option<Entity> {
        let own: Vec<_> = self.lineage(asker).collect();
        let named =
            self.placed.iter().filter(|(_, name)| name.is_some_and(|it| it.as_str() == wanted));
        named.map(|(entity, _)| entity).min_by_key(|&entity| {
            let mut steps = self.lineage(entity).enumerate();
            let meeting =
                steps.find_map(|(down, it)| Some((own.iter().position(|own| *own == it)?, down)));
            (meeting.unwrap_or((usize::MAX, 0)), entity.index())
        })
    }

    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        [entity].into_iter().chain(self.parents.iter_ancestors(entity))
    }
}
