//! What goes into a save, and under which names.

use std::{collections::BTreeMap, fmt::Display, sync::Arc};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Serialize, de::DeserializeOwned};

use super::{Parts, SaveError};

type Written = Result<Box<RawValue>, ron::Error>;
type Read<T> = ron::error::SpannedResult<T>;
type InsertComponent = Box<dyn FnOnce(&mut EntityWorldMut)>;
type InsertResource = Box<dyn FnOnce(&mut World)>;

#[derive(Resource, Clone, Default)]
pub(super) struct Registry {
    components: BTreeMap<&'static str, ComponentCodec>,
    resources: BTreeMap<&'static str, ResourceCodec>,
}

#[derive(Clone)]
struct ComponentCodec {
    write: fn(EntityRef) -> Option<Written>,
    read: fn(&RawValue) -> Read<InsertComponent>,
    remove: fn(&mut EntityWorldMut),
}

#[derive(Clone)]
struct ResourceCodec {
    write: Arc<dyn Fn(&mut World) -> Written + Send + Sync>,
    read: Arc<dyn Fn(&RawValue) -> Read<InsertResource> + Send + Sync>,
}

/// Adds a game's own state to saves. A `name` must never change, as saves hold it. To refer to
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

impl SaveAppExt for App {
    fn save_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let codec = ComponentCodec {
            write: |entity| entity.get::<T>().map(RawValue::from_rust),
            read: |raw| {
                raw.into_rust::<T>().map(|component| {
                    Box::new(|entity: &mut EntityWorldMut| _ = entity.insert(component))
                        as InsertComponent
                })
            },
            remove: |entity| _ = entity.remove::<T>(),
        };
        self.world_mut().get_resource_or_init::<Registry>().components.insert(name, codec);
        self
    }

    fn save_state<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        take: fn(&mut World) -> T,
        restore: fn(&mut World, T),
    ) -> &mut Self {
        let codec = ResourceCodec {
            write: Arc::new(move |world| RawValue::from_rust(&take(world))),
            read: Arc::new(move |raw| {
                raw.into_rust().map(|state| {
                    Box::new(move |world: &mut World| restore(world, state)) as InsertResource
                })
            }),
        };
        self.world_mut().get_resource_or_init::<Registry>().resources.insert(name, codec);
        self
    }
}

impl Registry {
    pub fn write_components(&self, entity: EntityRef) -> Result<Parts, SaveError> {
        self.components
            .iter()
            .filter_map(|(name, codec)| Some(named(name, (codec.write)(entity)?)))
            .collect()
    }

    pub fn write_resources(&self, world: &mut World) -> Result<Parts, SaveError> {
        self.resources.iter().map(|(name, codec)| named(name, (codec.write)(world))).collect()
    }

    pub fn read_components(&self, parts: &Parts) -> Result<Vec<InsertComponent>, SaveError> {
        read(parts, &self.components, |codec, raw| (codec.read)(raw))
    }

    pub fn read_resources(&self, parts: &Parts) -> Result<Vec<InsertResource>, SaveError> {
        read(parts, &self.resources, |codec, raw| (codec.read)(raw))
    }

    /// Removes the components that could have been saved, but were not.
    pub fn remove_others(&self, entity: &mut EntityWorldMut, saved: &Parts) {
        self.components
            .iter()
            .filter(|(name, _)| !saved.contains_key(**name))
            .for_each(|(_, codec)| (codec.remove)(entity));
    }
}

fn read<C, T>(
    parts: &Parts,
    codecs: &BTreeMap<&'static str, C>,
    decode: impl Fn(&C, &RawValue) -> Read<T>,
) -> Result<Vec<T>, SaveError> {
    let part = |name: &str, raw: &RawValue| {
        let codec = codecs
            .get(name)
            .ok_or_else(|| misfit(name, "the plugin that saves it has not been added"))?;
        decode(codec, raw).map_err(|error| misfit(name, error.code))
    };
    parts.iter().map(|(name, raw)| part(name, raw)).collect()
}

fn named(name: &str, written: Written) -> Result<(String, Box<RawValue>), SaveError> {
    Ok((name.to_owned(), written.map_err(|error| misfit(name, error))?))
}

fn misfit(part: &str, cause: impl Display) -> SaveError {
    SaveError::Part { part: part.to_owned(), cause: cause.to_string() }
}
