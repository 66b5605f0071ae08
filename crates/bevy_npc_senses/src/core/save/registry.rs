//! What goes into a save, and under which names.

use std::{any::TypeId, collections::BTreeMap, fmt::Display, sync::Arc};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    SaveError,
    format::{Parts, Schema},
    migration::Migrations,
};
use crate::{
    defs::Defs,
    sim::{Condition, Pose, Simulation, Suspended},
};

type Written = Result<Box<RawValue>, ron::Error>;
type Read<T> = ron::error::SpannedResult<T>;
pub(super) type InsertComponent = Box<dyn FnOnce(&mut EntityWorldMut)>;
pub(super) type Finish = Box<dyn FnOnce(&mut World)>;

#[derive(Resource, Clone)]
pub(super) struct Registry {
    pub components: BTreeMap<&'static str, ComponentCodec>,
    pub resources: BTreeMap<&'static str, ResourceCodec>,
    pub component_migrations: Migrations,
    pub resource_migrations: Migrations,
    /// The components that tell what an entity is, least telling first.
    pub kinds: Vec<(TypeId, Respawn)>,
    /// Each with whether it is for the load of one part of the world too.
    pub around_load: Vec<(fn(&mut World) -> Finish, bool)>,
    /// While any of these holds, the level is not ready.
    pub is_loading: Vec<fn(&World) -> bool>,
    /// These turn what editors write into the saved components that it stands for.
    pub finish_authoring: Vec<fn(&mut World)>,
}

/// What a load may do about an entity of one kind.
#[derive(Clone, Copy)]
pub(super) enum Respawn {
    /// It is the level's. Having to make or remove one is a misfit.
    Unexpected,
    /// They come and go, and this gives a new one its body.
    With(fn(&mut EntityWorldMut)),
    /// It has no body, so it is never matched, and never reported. This tells whether one that has
    /// just been spawned may be the level's.
    Always(fn(&World, Entity) -> bool),
}

#[derive(Clone)]
pub(super) struct ComponentCodec {
    pub type_id: TypeId,
    pub type_name: &'static str,
    rewrite: fn(&RawValue) -> Written,
    write: fn(EntityRef) -> Option<Written>,
    read: fn(&RawValue) -> Read<InsertComponent>,
    pub remove: fn(&mut EntityWorldMut),
}

#[derive(Clone)]
pub(super) struct ResourceCodec {
    write: Arc<dyn Fn(&mut World) -> Written + Send + Sync>,
    read: Arc<dyn Fn(&RawValue) -> Read<Finish> + Send + Sync>,
}

impl ComponentCodec {
    pub fn of<T: Component + Serialize + DeserializeOwned>() -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            type_name: std::any::type_name::<T>(),
            rewrite: |raw| RawValue::from_rust(&raw.into_rust::<T>()?),
            write: |entity| entity.get::<T>().map(RawValue::from_rust),
            read: |raw| {
                let component = raw.into_rust::<T>()?;
                Ok(Box::new(|entity| _ = entity.insert(component)))
            },
            remove: |entity| _ = entity.remove::<T>(),
        }
    }
}

impl ResourceCodec {
    pub fn new<T: Serialize + DeserializeOwned + 'static>(
        take: fn(&mut World) -> T,
        restore: fn(&mut World, T),
    ) -> Self {
        Self {
            write: Arc::new(move |world| RawValue::from_rust(&take(world))),
            read: Arc::new(move |raw| {
                let state = raw.into_rust()?;
                Ok(Box::new(move |world| restore(world, state)))
            }),
        }
    }
}

/// It starts with the clock and what every character has.
impl Default for Registry {
    fn default() -> Self {
        let clock = ResourceCodec::new(
            |world| world.get_resource::<Simulation>().cloned(),
            |world, saved| saved.into_iter().for_each(|sim| world.insert_resource(sim)),
        );
        let layers = ResourceCodec::new(
            |world| {
                world.get_resource::<Defs>().map_or_else(Vec::new, |defs| defs.layers().to_vec())
            },
            |world, saved| {
                if let Some(mut defs) =
                    world.get_resource_mut::<Defs>().filter(|it| it.layers() != saved)
                {
                    defs.restore_layers(saved);
                }
            },
        );
        Self {
            components: BTreeMap::from([
                (
                    "transform",
                    ComponentCodec {
                        write: |entity| {
                            crate::physics::true_transform(entity).as_ref().map(RawValue::from_rust)
                        },
                        ..ComponentCodec::of::<Transform>()
                    },
                ),
                ("pose", ComponentCodec::of::<Pose>()),
                ("condition", ComponentCodec::of::<Condition>()),
                ("suspended", ComponentCodec::of::<Suspended>()),
                ("npc_never_unloaded", ComponentCodec::of::<super::NeverUnloaded>()),
            ]),
            resources: BTreeMap::from([("simulation", clock), ("npc_layers", layers)]),
            component_migrations: default(),
            resource_migrations: default(),
            kinds: vec![(TypeId::of::<Pose>(), Respawn::Unexpected)],
            around_load: Vec::new(),
            is_loading: Vec::new(),
            finish_authoring: Vec::new(),
        }
    }
}

impl Registry {
    pub fn schema(&self) -> Schema {
        let version = |name: &str, steps: &Migrations| (name.to_owned(), steps.version_of(name));
        let (components, resources) = (self.components.keys(), self.resources.keys());
        Schema {
            components: components.map(|name| version(name, &self.component_migrations)).collect(),
            resources: resources.map(|name| version(name, &self.resource_migrations)).collect(),
        }
    }

    /// The kinds that are saved, by the names of their parts, least telling first.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, Respawn)> {
        self.kinds.iter().filter_map(|&(type_id, respawn)| {
            let (name, _) = self.components.iter().find(|(_, codec)| codec.type_id == type_id)?;
            Some((*name, respawn))
        })
    }

    /// Whether every load replaces it.
    pub fn is_replaced(&self, entity: EntityRef) -> bool {
        self.may_be_the_levels(entity).is_some()
    }

    /// Whether it is replaced by every load, and is none of the level's.
    pub fn is_fleeting(&self, world: &World, entity: Entity) -> bool {
        self.may_be_the_levels(world.entity(entity)).is_some_and(|may| !may(world, entity))
    }

    fn may_be_the_levels(&self, entity: EntityRef) -> Option<fn(&World, Entity) -> bool> {
        self.kinds.iter().find_map(|&(kind, respawn)| match respawn {
            Respawn::Always(may) if entity.contains_type_id(kind) => Some(may),
            _ => None,
        })
    }

    /// Reads a component, and writes it as this build does.
    pub fn rewrite(&self, name: &str, raw: &RawValue) -> Result<Box<RawValue>, SaveError> {
        (codec(&self.components, name)?.rewrite)(raw).map_err(|error| part_error(name, error))
    }

    pub fn write_components(&self, entity: EntityRef) -> Result<Parts, SaveError> {
        self.components
            .iter()
            .filter_map(|(name, codec)| Some(named(name, (codec.write)(entity)?)))
            .collect()
    }

    pub fn write_resources(&self, world: &mut World) -> Result<Parts, SaveError> {
        self.resources.iter().map(|(name, codec)| named(name, (codec.write)(world))).collect()
    }

    /// What inserts the parts, and removes those that the entity could have been saved with but was not.
    pub fn read_components(
        &self,
        parts: &Parts,
        schema: &Schema,
    ) -> Result<Vec<InsertComponent>, SaveError> {
        let mut changes = read(parts, &self.components, |codec, raw| (codec.read)(raw))?;
        for (name, codec) in &self.components {
            if schema.components.contains_key(*name) && !parts.contains_key(*name) {
                changes.push(Box::new(codec.remove));
            }
        }
        Ok(changes)
    }

    pub fn read_resources(&self, parts: &Parts, schema: &Schema) -> Result<Vec<Finish>, SaveError> {
        let parts = self.resource_migrations.upgrade(parts, &schema.resources)?;
        read(&parts, &self.resources, |codec, raw| (codec.read)(raw))
    }
}

fn read<C, T>(
    parts: &Parts,
    codecs: &BTreeMap<&'static str, C>,
    decode: impl Fn(&C, &RawValue) -> Read<T>,
) -> Result<Vec<T>, SaveError> {
    let part = |name: &str, raw: &RawValue| {
        decode(codec(codecs, name)?, raw).map_err(|error| part_error(name, error.code))
    };
    parts.iter().map(|(name, raw)| part(name, raw)).collect()
}

fn codec<'a, C>(codecs: &'a BTreeMap<&'static str, C>, name: &str) -> Result<&'a C, SaveError> {
    codecs.get(name).ok_or_else(|| part_error(name, "the plugin that saves it has not been added"))
}

fn named(name: &str, written: Written) -> Result<(String, Box<RawValue>), SaveError> {
    Ok((name.to_owned(), written.map_err(|error| part_error(name, error))?))
}

pub(super) fn part_error(part: &str, cause: impl Display) -> SaveError {
    SaveError::Part { part: part.to_owned(), cause: cause.to_string() }
}
