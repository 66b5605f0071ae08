//! Puts right what bevy_rapier gets wrong in its own copy of a collider.

use bevy::{
    ecs::system::SystemChangeTick, prelude::*, transform::components::TransformTreeChanged,
};
use bevy_rapier3d::{
    parry::shape::{Shape, SharedShape, TypedShape},
    plugin::{
        PhysicsSet,
        context::{DefaultRapierContext, RapierContextColliders},
    },
    prelude::{Collider, ColliderDisabled, RapierColliderHandle},
};

type Context<'w, 's> =
    Single<'w, 's, &'static mut RapierContextColliders, With<DefaultRapierContext>>;

pub(super) fn mend(app: &mut App) {
    let after_sync = unmirror.after(PhysicsSet::SyncBackend).before(PhysicsSet::StepSimulation);
    app.add_systems(
        FixedUpdate,
        (
            (mark_moved_trees, keep_disabled).before(PhysicsSet::SyncBackend),
            after_sync.before(PhysicsSet::Writeback),
        ),
    );
}

/// Rapier propagates transforms itself, but skips trees that are not marked as changed. Bevy's system
/// for that also marks all that is in no tree, which costs as much as reading every pose.
fn mark_moved_trees(
    moved: Query<
        Entity,
        (
            Or<(With<ChildOf>, With<Children>)>,
            Or<(Changed<Transform>, Changed<ChildOf>, Added<GlobalTransform>)>,
        ),
    >,
    mut orphans: RemovedComponents<ChildOf>,
    mut trees: Query<(&mut TransformTreeChanged, Option<&ChildOf>)>,
    now: SystemChangeTick,
) {
    for entity in moved.iter().chain(orphans.read()) {
        let mut next = Some(entity);
        while let Some((mut mark, parent)) = next.and_then(|it| trees.get_mut(it).ok())
            && mark.last_changed() != now.this_run()
        {
            mark.set_changed();
            next = parent.map(ChildOf::parent);
        }
    }
}

/// Rapier hears of a removed `ColliderDisabled` again at the end of the frame, though it is back.
fn keep_disabled(
    disabled: Query<&RapierColliderHandle, With<ColliderDisabled>>,
    mut context: Context,
) {
    for &RapierColliderHandle(handle) in &disabled {
        if context.colliders.get(handle).is_some_and(|collider| collider.is_enabled())
            && let Some(collider) = context.colliders.get_mut(handle)
        {
            collider.set_enabled(false);
        }
    }
}

/// A negative scale turns a mesh inside out, and gives a box a negative size, which no ray hits.
fn unmirror(
    changed: Query<(&Collider, &RapierColliderHandle), Changed<Collider>>,
    mut context: Context,
) {
    for (collider, handle) in changed.iter().filter(|(it, _)| it.scale().element_product() < 0.0) {
        if let Some((own, shape)) =
            context.colliders.get_mut(handle.0).zip(righted(&*collider.raw.0))
        {
            own.set_shape(shape);
        }
    }
}

fn righted(shape: &dyn Shape) -> Option<SharedShape> {
    let reversed = |triangles: &[[u32; 3]]| triangles.iter().map(|&[a, b, c]| [b, a, c]).collect();
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            let Vec3 { x, y, z } = cuboid.half_extents.abs();
            Some(SharedShape::cuboid(x, y, z))
        }
        TypedShape::RoundCuboid(round) => {
            let Vec3 { x, y, z } = round.inner_shape.half_extents.abs();
            Some(SharedShape::round_cuboid(x, y, z, round.border_radius))
        }
        TypedShape::TriMesh(mesh) => {
            let (vertices, triangles) = (mesh.vertices().to_vec(), reversed(mesh.indices()));
            SharedShape::trimesh_with_flags(vertices, triangles, mesh.flags()).ok()
        }
        TypedShape::HeightField(field) => {
            let (vertices, triangles) = field.to_trimesh();
            SharedShape::trimesh(vertices, reversed(&triangles)).ok()
        }
        TypedShape::Compound(compound) => {
            let parts = compound
                .shapes()
                .iter()
                .map(|(pose, part)| (*pose, righted(&*part.0).unwrap_or_else(|| part.clone())));
            Some(SharedShape::compound(parts.collect()))
        }
        _ => None,
    }
}
