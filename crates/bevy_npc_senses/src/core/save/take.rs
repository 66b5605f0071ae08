//! Makes a snapshot.

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap, prelude::*};
use ron::value::RawValue;

use super::{
    SaveError, SaveKey, Snapshot,
    body::Body,
    entities_with,
    format::{Adopted, SavedEntity, SavedLevel},
    hierarchy::parent_of,
    level::{self, LevelRecord},
    registry::{Registry, part_error},
    streaming,
    thing::Table,
};
use crate::sim::{Pose, SimId, SimIndex, Who};

impl Snapshot {
    /// Copies the state. Call it between ticks: anywhere but inside `FixedUpdate`.
    pub fn take(world: &mut World) -> Result<Self, SaveError> {
        let registry = world.get_resource_or_init::<Registry>().clone();
        streaming::restore_parts(world);
        mark_level(world);
        level::catch_up(world);
        let saved = with_ids(world);
        Who::translating(saved.iter().copied(), || {
            let resources = registry.write_resources(world)?;
            let (index, names) = (world.resource::<SimIndex>(), count_names(world));
            let mut bodies = Table::default();
            let entities = saved.iter().map(|&(id, entity)| {
                let mut saved = describe(world, &registry, entity)?;
                if let Some((adopted, name)) = saved.adopted.as_mut().zip(saved.name.as_deref()) {
                    adopted.unique_name = names[name].all == 1;
                }
                if !registry.is_replaced(world.entity(entity)) {
                    let body = RawValue::from_rust(&Body::of(world, entity));
                    saved.body = Some(bodies.index_of(body.map_err(|it| part_error("body", it))?));
                }
                Ok((id, saved))
            });
            let entities = entities.collect::<Result<_, SaveError>>()?;
            // A prop of that name stands in the level, so one that was despawned is an earlier level's.
            let is_gone = |name: &&String| names.get(name.as_str()).is_none_or(|it| it.plain == 0);
            Ok(Self {
                schema: Some(registry.schema()),
                despawned: index.despawned.iter().filter(is_gone).cloned().collect(),
                level: Some(pack(world.resource())),
                bodies: bodies.values,
                world_parts: streaming::save(world),
                entities,
                resources,
            })
        })
    }
}

/// An entity's saved parts, and where it hangs.
pub(super) fn describe(
    world: &World,
    registry: &Registry,
    entity: Entity,
) -> Result<SavedEntity, SaveError> {
    let (entity, index) = (world.entity(entity), world.resource::<SimIndex>());
    let is_adopted = index.adopted.contains(&entity.id()) && !entity.contains::<Pose>();
    Ok(SavedEntity {
        name: entity.get::<Name>().map(Name::to_string),
        key: entity.get::<SaveKey>().map(|key| key.0.clone()),
        parent: parent_of(world, entity.id(), |above| world.get(above).copied()),
        adopted: is_adopted.then_some(Adopted { unique_name: false }),
        disabled: entity.contains::<Disabled>(),
        body: None,
        components: registry.write_components(entity)?,
    })
}

fn pack(level: &LevelRecord) -> SavedLevel {
    let mut parts = Table::default();
    let things = level.members().iter().map(|member| &member.thing);
    let things = things.filter_map(|it| it.map_parts(|part| Some(parts.index_of(part.clone()))));
    SavedLevel { is_ready: level.is_ready(), things: things.collect(), parts: parts.values }
}

/// Whatever has no id now is the game's, even if it gets one later.
pub(super) fn mark_level(world: &mut World) {
    world.increment_change_tick();
    let now = world.change_tick();
    world.get_resource_or_init::<SimIndex>().last_seen = now;
}

/// In order of id.
pub(super) fn with_ids(world: &World) -> Vec<(SimId, Entity)> {
    let mut found: Vec<_> = entities_with::<SimId>(world)
        .filter_map(|entity| Some((*world.get(entity)?, entity)))
        .collect();
    found.sort_unstable();
    found
}

/// How many entities have one name.
#[derive(Default)]
struct Namesakes {
    all: usize,
    /// Those with no id.
    plain: usize,
}

fn count_names(world: &World) -> HashMap<&str, Namesakes> {
    let mut counts = HashMap::<_, Namesakes>::new();
    for entity in entities_with::<Name>(world).map(|entity| world.entity(entity)) {
        let count = counts.entry(entity.get::<Name>().map_or("", Name::as_str)).or_default();
        count.all += 1;
        count.plain += usize::from(!entity.contains::<SimId>());
    }
    counts
}
