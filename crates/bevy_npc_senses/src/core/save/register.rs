//! How plugins and games add their state to saves.

use std::any::TypeId;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    SaveError, SaveSettings, SavedParts,
    registry::{ComponentCodec, Finish, Registry, ResourceCodec, Respawn},
};

/// Adds a game's own state to saves. A `name` must never change, as saves hold it. Names that
/// start with `npc_` are kept for the library. To refer to
/// another entity, hold a [`Who`](crate::sim::Who).
pub trait SaveAppExt {
    /// Saves this component on every entity that has a [`SimId`](crate::sim::SimId).
    fn save_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// Saves this resource, if it is there.
    fn save_resource<T: Resource + Clone + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        self.save_state(
            name,
            |world| world.get_resource::<T>().cloned(),
            |world, saved| saved.into_iter().for_each(|resource| world.insert_resource(resource)),
        )
    }

    /// Saves whatever `take` returns, and hands it to `restore` once the entities are back.
    fn save_state<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        take: fn(&mut World) -> T,
        restore: fn(&mut World, T),
    ) -> &mut Self;
}

/// Tells loads how to treat what [`SaveAppExt`] has registered.
pub trait LoadAppExt {
    /// Makes a saved component part of what an entity is: one that has it is never taken for an
    /// unnamed or same-named one that lacks it. Of several on one entity, the last given counts.
    fn identify_by<T: Component>(&mut self) -> &mut Self;

    /// Says that entities with this saved component come and go in play. When a load has to spawn
    /// one, `rebuild` gives it its model, after all saved state is back. If it gives no collider,
    /// the entity gets the one that it was saved with.
    fn respawn_with<T: Component>(&mut self, rebuild: fn(&mut EntityWorldMut)) -> &mut Self;

    /// Reads the component `name` as version `from_version` wrote it, and has `upgrade` set the
    /// parts that take its place. A part starts at version 1, and each step raises that by one.
    /// Add steps oldest first.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_npc_senses::save::*;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Deserialize)]
    /// struct PurseV1(u32);
    ///
    /// #[derive(Component, Serialize, Deserialize)]
    /// struct Purse { gold: u32, gems: u32 }
    ///
    /// App::new().save_component::<Purse>("purse").migrate_component("purse", 1, |PurseV1(gold), parts| {
    ///     parts.set("purse", &Purse { gold, gems: 0 })
    /// });
    /// ```
    fn migrate_component<Old: DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        from_version: u32,
        upgrade: fn(Old, &mut SavedParts) -> Result<(), SaveError>,
    ) -> &mut Self;

    /// The same for a state, or for a resource, which is saved as an `Option`.
    fn migrate_resource<Old: DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        from_version: u32,
        upgrade: fn(Old, &mut SavedParts) -> Result<(), SaveError>,
    ) -> &mut Self;
}

fn registry(app: &mut App) -> Mut<'_, Registry> {
    #[derive(Resource)]
    struct Installed;
    if !app.world().contains_resource::<Installed>() {
        app.insert_resource(Installed).init_resource::<SaveSettings>();
        app.register_type::<SaveSettings>();
        super::level::plugin(app);
        super::losses::plugin(app);
        super::streaming::plugin(app);
    }
    app.world_mut().get_resource_or_init()
}

impl SaveAppExt for App {
    fn save_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        registry(self).components.insert(name, ComponentCodec::of::<T>());
        self
    }

    fn save_state<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        take: fn(&mut World) -> T,
        restore: fn(&mut World, T),
    ) -> &mut Self {
        registry(self).resources.insert(name, ResourceCodec::new(take, restore));
        self
    }
}

impl LoadAppExt for App {
    fn identify_by<T: Component>(&mut self) -> &mut Self {
        registry(self).kinds.push((TypeId::of::<T>(), Respawn::Unexpected));
        self
    }

    fn respawn_with<T: Component>(&mut self, rebuild: fn(&mut EntityWorldMut)) -> &mut Self {
        registry(self).kinds.push((TypeId::of::<T>(), Respawn::With(rebuild)));
        self
    }

    fn migrate_component<Old: DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        from_version: u32,
        upgrade: fn(Old, &mut SavedParts) -> Result<(), SaveError>,
    ) -> &mut Self {
        registry(self).component_migrations.add(name, from_version, upgrade);
        self
    }

    fn migrate_resource<Old: DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        from_version: u32,
        upgrade: fn(Old, &mut SavedParts) -> Result<(), SaveError>,
    ) -> &mut Self {
        registry(self).resource_migrations.add(name, from_version, upgrade);
        self
    }
}

/// Has every load despawn the entities with this saved component, and spawn the save's. One that is
/// spawned with a level is the level's if it `lasts`.
pub(crate) fn replace_on_load<T: Component>(app: &mut App, lasts: fn(&World, Entity) -> bool) {
    registry(app).kinds.push((TypeId::of::<T>(), Respawn::Always(lasts)));
}

/// Keeps a level from counting as ready while `is_loading`.
pub(crate) fn wait_for_level(app: &mut App, is_loading: fn(&World) -> bool) {
    registry(app).is_loading.push(is_loading);
}

/// Calls `finish` before noting how a level's things were authored.
pub(crate) fn finish_authoring(app: &mut App, finish: fn(&mut World)) {
    registry(app).finish_authoring.push(finish);
}

/// Calls `before` just before a load changes anything, and what it returns once all is back.
pub(crate) fn around_load(app: &mut App, before: fn(&mut World) -> Finish) {
    registry(app).around_load.push((before, true));
}

/// The same, but not for the load of one part of the world.
pub(crate) fn around_whole_load(app: &mut App, before: fn(&mut World) -> Finish) {
    registry(app).around_load.push((before, false));
}
