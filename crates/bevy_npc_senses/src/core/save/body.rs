//! What an entity has beside its saved parts: its colliders, which a load can give back, and the
//! game's other components, which a load can only miss.

use std::{any::TypeId, collections::BTreeSet};

use bevy::{
    ecs::{component::ComponentId, entity_disabling::Disabled},
    platform::collections::HashSet,
    prelude::*,
    reflect::{
        PartialReflect, TypeRegistration, TypeRegistry,
        serde::{ReflectSerializerProcessor, TypedReflectDeserializer, TypedReflectSerializer},
    },
};
use ron::value::RawValue;
use serde::{Deserialize, Serialize, Serializer, de::DeserializeSeed};

use super::{PartOfLevel, SaveKey, format::Parts, registry::Registry};
use crate::{
    physics::{self, ComponentRole, SavedShape},
    sim::{Carries, SimId},
};

const LIBRARY_PREFIX: &str = "bevy_npc_senses::";

/// All that is known of an entity but its saved parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    own: Piece,
    /// The colliders under it, such as a door's leaf, each with its name and its place in the
    /// entity's frame.
    below: Vec<(Option<String>, Transform, Piece)>,
    pub belongings: Belongings,
}

/// One entity's collider and markers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Piece {
    shape: Option<SavedShape>,
    /// The engine's and the library's components, such as `Sensor` and `Glass`, by type path.
    components: Parts,
}

/// The components that no save holds, such as a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Belongings {
    /// The type paths of those that are reflected.
    pub named: BTreeSet<String>,
    /// How many are not. Only their number means the same in another run.
    pub unnamed: usize,
    /// Whether any entity under it has such components.
    pub below: bool,
}

/// On a child that a load has made to carry a saved collider.
#[derive(Component)]
pub(super) struct StandIn;

impl Body {
    pub fn of(world: &World, entity: Entity) -> Self {
        let types = world.resource::<AppTypeRegistry>().read();
        let reader = Reader { world, registry: world.resource(), types: &types };
        let (own, mut belongings) = reader.read(entity);
        let mut below = Vec::new();
        for (child, place) in unsaved_below(world, entity) {
            let (piece, theirs) = reader.read(child);
            belongings.below |= theirs != Belongings::default();
            if piece.shape.is_some() {
                below.push((world.get::<Name>(child).map(Name::to_string), place, piece));
            }
        }
        Self { own, below, belongings }
    }

    /// Gives an entity whatever of this the game has not given it.
    pub fn give_to(&self, world: &mut World, entity: Entity) {
        let types = world.resource::<AppTypeRegistry>().clone();
        let has_own = !colliders_below(world, entity).is_empty();
        let Ok(mut found) = world.get_entity_mut(entity) else { return };
        self.own.give_to(&mut found, &types.read());
        for (name, place, piece) in self.below.iter().filter(|_| !has_own) {
            let mut child = world.spawn((StandIn, *place, ChildOf(entity)));
            name.iter().for_each(|name| _ = child.insert(Name::new(name.clone())));
            piece.give_to(&mut child, &types.read());
        }
    }

    /// Whether it had a collider on it or under it.
    pub fn has_collider(&self) -> bool {
        self.own.shape.is_some() || !self.below.is_empty()
    }

    /// The type paths of the components that [`Self::give_to`] gives the entity itself.
    pub fn markers(&self) -> impl Iterator<Item = &String> {
        self.own.components.keys()
    }
}

impl Piece {
    /// What this build cannot read is left out, and the check for losses reports it.
    fn give_to(&self, entity: &mut EntityWorldMut, types: &TypeRegistry) {
        // Before anything is given, as one component may bring another with its default.
        let known = self
            .components
            .iter()
            .filter_map(|(path, raw)| Some((types.get_with_type_path(path)?, raw)));
        let missing: Vec<_> = known.filter(|it| !entity.contains_type_id(it.0.type_id())).collect();
        self.shape.iter().for_each(|shape| shape.give_to(entity));
        for (kind, raw) in missing {
            if let Some(component) = kind.data::<ReflectComponent>()
                && let Some(value) = read_reflected(raw, kind, types)
            {
                component.insert(entity, value.as_partial_reflect(), types);
            }
        }
    }
}

fn read_reflected(
    raw: &RawValue,
    kind: &TypeRegistration,
    types: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let mut text = ron::Deserializer::from_str(raw.get_ron()).ok()?;
    let value = TypedReflectDeserializer::new(kind, types).deserialize(&mut text).ok()?;
    kind.data::<ReflectFromReflect>()?.from_reflect(&*value)
}

/// The descendants that are not saved themselves, each with its place in the entity's frame.
fn unsaved_below(world: &World, entity: Entity) -> Vec<(Entity, Transform)> {
    let (mut found, mut next) = (vec![(entity, Transform::IDENTITY)], 0);
    while let Some(&(parent, frame)) = found.get(next) {
        let children = world.get::<Children>(parent).into_iter().flatten();
        let children = children.filter_map(|child| world.get_entity(*child).ok());
        found.extend(children.filter(|child| !child.contains::<SimId>()).map(|child| {
            (child.id(), frame * child.get::<Transform>().copied().unwrap_or_default())
        }));
        next += 1;
    }
    found.split_off(1)
}

pub(super) fn colliders_below(world: &World, entity: Entity) -> Vec<Entity> {
    let below = unsaved_below(world, entity).into_iter().map(|(child, _)| child);
    below.filter(|child| physics::has_collider(world.entity(*child))).collect()
}

struct Reader<'a> {
    world: &'a World,
    registry: &'a Registry,
    types: &'a TypeRegistry,
}

impl Reader<'_> {
    fn read(&self, entity: Entity) -> (Piece, Belongings) {
        let entity = self.world.entity(entity);
        let mut piece = Piece { shape: SavedShape::of(entity), components: default() };
        let mut belongings = Belongings::default();
        let infos = entity.archetype().iter_components();
        let infos = infos.filter_map(|id| self.world.components().get_info(id));
        let infos: Vec<_> = infos.collect();
        let required: HashSet<ComponentId> =
            infos.iter().flat_map(|info| info.required_components().iter_ids()).collect();
        for info in &infos {
            let Some(type_id) = info.type_id().filter(|it| !self.comes_back(*it)) else { continue };
            let role = physics::role_of(type_id);
            if required.contains(&info.id()) && role != Some(ComponentRole::Setting)
                || role == Some(ComponentRole::Shape) && piece.shape.is_some()
            {
                continue;
            }
            let Some(kind) = self.types.get(type_id) else {
                belongings.unnamed += 1;
                continue;
            };
            let path = kind.type_info().type_path().to_owned();
            match self.write_reflected(entity, kind) {
                Some(raw) => _ = piece.components.insert(path, raw),
                None => _ = belongings.named.insert(path),
            }
        }
        (piece, belongings)
    }

    /// Whether a load gives it back in some other way, or it comes by itself.
    fn comes_back(&self, component: TypeId) -> bool {
        let always = [
            TypeId::of::<Name>(),
            TypeId::of::<ChildOf>(),
            TypeId::of::<Children>(),
            TypeId::of::<Disabled>(),
            TypeId::of::<SimId>(),
            TypeId::of::<SaveKey>(),
            TypeId::of::<PartOfLevel>(),
            TypeId::of::<StandIn>(),
            TypeId::of::<Carries>(),
        ];
        always.contains(&component)
            || physics::role_of(component) == Some(ComponentRole::Derived)
            || self.registry.components.values().any(|codec| codec.type_id == component)
    }

    fn write_reflected(&self, entity: EntityRef, kind: &TypeRegistration) -> Option<Box<RawValue>> {
        let path = kind.type_info().type_path();
        physics::TYPE_PREFIXES
            .into_iter()
            .chain([LIBRARY_PREFIX])
            .find(|it| path.starts_with(it))?;
        let is_refilled = physics::role_of(kind.type_id()) == Some(ComponentRole::Refilled);
        let blank = kind.data::<ReflectDefault>().filter(|_| is_refilled);
        let blank = blank.map(ReflectDefault::default);
        let value = blank.as_deref().or(kind.data::<ReflectComponent>()?.reflect(entity))?;
        let value = value.as_partial_reflect();
        RawValue::from_rust(&TypedReflectSerializer::with_processor(value, self.types, &NoEntities))
            .ok()
    }
}

/// Refuses a value that holds an `Entity`, which would mean another after a load.
struct NoEntities;

impl ReflectSerializerProcessor for NoEntities {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        _: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        match value.represents::<Entity>() {
            true => Err(serde::ser::Error::custom("it holds an entity")),
            false => Ok(Err(serializer)),
        }
    }
}
