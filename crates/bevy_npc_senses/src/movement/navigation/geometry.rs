//! Keeps a copy of the colliders that are baked, and notes what has changed.

use std::sync::{Arc, OnceLock};

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_npc_senses_nav::{BakeError, Shape};

use super::{
    Door, NavSettings, Platform,
    boarding::Laden,
    likeness::Likeness,
    loose::{Loose, LooseThings},
};
use crate::{
    physics::{Bodies, Part, PlacedShape, Solid, SolidChanges, SolidId, Solids, watch_changes},
    sim::{Carries, Pose, Problems, mix},
    walls::Veil,
};

/// Overrides whether a collider, and those below it, go into the navmesh. Without it, all do but
/// dynamic bodies, sensors, veils, characters, doors and platforms.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[component(immutable)]
#[reflect(Component, Default)]
pub enum NavBaking {
    /// Baked, and baked again whenever it moves.
    Always,
    /// Left out. Agents do not go round it even if it is dynamic.
    #[default]
    Never,
}

/// Triangles, and a hash of them that orders them the same way in every run.
#[derive(Clone)]
pub(super) struct Piece {
    pub hash: u64,
    pub bounds: (Vec3, Vec3),
    part: Arc<dyn Part>,
    likeness: Arc<OnceLock<Likeness>>,
}

impl Piece {
    /// It is worked out only for baked files, as it needs the triangles.
    pub fn likeness(&self) -> Likeness {
        *self.likeness.get_or_init(|| self.shape().map(|it| Likeness::of(&it)).unwrap_or_default())
    }

    pub fn shape(&self) -> Result<Arc<Shape>, BakeError> {
        self.part.to_triangles()
    }
}

#[derive(Resource, Default)]
pub(super) struct Geometry {
    /// By their ids' indices.
    slots: Vec<Option<Slot>>,
    markers_changed: bool,
    /// How many there were at the last look at them all.
    count: usize,
    /// Those that are looked at on every tick: on bodies that move, or with a change held back.
    restless: Vec<u32>,
    /// Ticks in a row on which there were colliders that the engine had not seen.
    unseen_for: u32,
    pub added: Vec<Piece>,
    pub removed: Vec<Piece>,
}

struct Slot {
    id: SolidId,
    rule: Option<NavBaking>,
    present: bool,
    baked: Option<Baked>,
}

struct Baked {
    shape: PlacedShape,
    pieces: Vec<Piece>,
}

impl Geometry {
    /// In its default schedule, Rapier sees a new collider only after the frame's ticks.
    pub fn awaits_physics(&self) -> bool {
        /// More than a frame has. A game that adds a collider on every tick is not waited for.
        const MOST_TICKS: u32 = 32;
        (1..=MOST_TICKS).contains(&self.unseen_for)
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.slots.iter().flatten().flat_map(|slot| &slot.baked).flat_map(|baked| &baked.pieces)
    }
}

/// Which rule a collider falls under is cached, until any of the markers comes or goes.
pub(super) fn watch_markers(app: &mut App) {
    type Markers = (NavBaking, Door, Veil, Pose, Carries, Platform);
    app.add_plugins(watch_changes)
        .add_observer(|_: On<Insert, Markers>, mut geometry: ResMut<Geometry>| {
            geometry.markers_changed = true
        })
        .add_observer(|_: On<Remove, Markers>, mut geometry: ResMut<Geometry>| {
            geometry.markers_changed = true
        });
}

pub(super) fn find_changes(
    (solids, bodies, mut changes): (Solids, Bodies, SolidChanges),
    markers: Query<
        (
            Option<&ChildOf>,
            Option<&NavBaking>,
            Has<Door>,
            Has<Veil>,
            (Has<Pose>, Has<Carries>, Has<Platform>),
        ),
        Allow<Disabled>,
    >,
    (settings, problems): (Res<NavSettings>, Res<Problems>),
    (mut geometry, mut loose, laden): (ResMut<Geometry>, ResMut<LooseThings>, Res<Laden>),
) {
    loose.all.clear();
    let total = solids.count();
    let rule_of = |mut entity: Entity| loop {
        let (parent, rule, door, veil, (character, body, platform)) = markers.get(entity).ok()?;
        if let Some(rule) = rule
            .copied()
            .or((door || veil || character || body || platform).then_some(NavBaking::Never))
        {
            break Some(rule);
        }
        entity = parent?.parent();
    };
    let Geometry { slots, markers_changed, count, restless, unseen_for, added, removed } =
        &mut *geometry;
    let any_unseen = bodies.unseen().any(|entity| rule_of(entity) != Some(NavBaking::Never));
    *unseen_for = if any_unseen { unseen_for.saturating_add(1) } else { 0 };
    let markers_changed = std::mem::take(markers_changed);
    let is_same_set = std::mem::replace(count, total) == total;
    let few = changes
        .since_last_tick()
        .filter(|_| is_same_set && !markers_changed && !solids.settings.is_changed());
    let mut due = std::mem::take(restless);
    due.extend(few.iter().flatten());
    due.sort_unstable();
    due.dedup();
    let look_at = |solid: Solid| {
        let (id, index, rule) = (solid.id, solid.id.index as usize, || rule_of(solid.entity));
        if slots.len() <= index {
            slots.resize_with(index + 1, || None);
        }
        let slot = slots[index].get_or_insert_with(|| Slot {
            id,
            rule: rule(),
            present: true,
            baked: None,
        });
        if markers_changed || slot.id != id {
            (slot.id, slot.rule) = (id, rule());
        }
        slot.present = few.is_none();
        let is_laden = laden.0.contains(&solid.entity);
        if is_laden || solids.can_move(solid) && slot.rule != Some(NavBaking::Never) {
            restless.push(id.index);
        }
        let wanted = match slot.rule {
            Some(rule) => rule == NavBaking::Always && solid.is_enabled,
            None if solid.is_sensor || !solid.is_admitted => false,
            None => {
                let motion = solids.motion_if_loose(solid);
                if let Some((velocity, spin)) = motion {
                    let volume = solid.volume();
                    let speed = velocity.length() + spin * volume.half_size.length();
                    loose.all.push(Loose { volume, velocity, speed });
                }
                motion.is_none()
            }
        };
        let is_kept = |baked: &Baked| is_laden || baked.shape.is_current(solid);
        if slot.baked.as_ref().map_or(!wanted, |baked| wanted && is_kept(baked)) {
            return;
        }
        removed.extend(slot.baked.take().into_iter().flat_map(|baked| baked.pieces));
        if wanted {
            let baked = Baked::new(solid, &settings, &problems);
            added.extend_from_slice(&baked.pieces);
            slot.baked = Some(baked);
        }
    };
    if few.is_some() {
        return due.into_iter().filter_map(|index| solids.at_index(index)).for_each(look_at);
    }
    solids.for_each(look_at);
    for slot in slots {
        if let Some(gone) = slot.take_if(|slot| !std::mem::take(&mut slot.present)) {
            removed.extend(gone.baked.into_iter().flat_map(|baked| baked.pieces));
        }
    }
}

impl Baked {
    fn new(solid: Solid, settings: &NavSettings, problems: &Problems) -> Self {
        let (shape, entity) = (solid.placed_shape(), solid.entity);
        let parts = shape.parts(settings.half_space_extent).unwrap_or_else(|error| {
            problems
                .report(format!("the collider of {entity} is left out of the navmesh: {error}"));
            Vec::new()
        });
        let pieces = parts.into_iter().map(|part| Piece {
            hash: part.fold_bits(mix),
            bounds: part.corners(),
            part,
            likeness: default(),
        });
        Self { shape, pieces: pieces.collect() }
    }
}
