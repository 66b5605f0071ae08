//! The colliders of Rapier's default context, as they stood after its last step.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    parry::query::DefaultQueryDispatcher,
    plugin::context::{
        DefaultRapierContext, RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
    },
    prelude::RapierConfiguration,
    rapier::{
        geometry::{Collider, ColliderHandle},
        pipeline::QueryFilter,
    },
};

use crate::physics::{
    BodyKind, Solid, SolidId, WallSettings,
    solids::{SolidSet, Sweep},
};

#[derive(SystemParam)]
pub(crate) struct Colliders<'w, 's> {
    context: Query<
        'w,
        's,
        (
            &'static RapierContextSimulation,
            &'static RapierContextColliders,
            &'static RapierRigidBodySet,
            Option<&'static RapierConfiguration>,
        ),
        With<DefaultRapierContext>,
    >,
}

impl SolidSet for Colliders<'_, '_> {
    fn count(&self) -> usize {
        self.context.single().map_or(0, |it| it.1.colliders.len())
    }

    fn at_index(&self, index: u32, settings: &WallSettings) -> Option<Solid<'_>> {
        let (collider, handle) = self.context.single().ok()?.1.colliders.get_unknown_gen(index)?;
        Some(solid(handle, collider, settings))
    }

    fn any<'a>(
        &'a self,
        sweep: Option<&Sweep>,
        settings: &WallSettings,
        visit: &mut dyn FnMut(Solid<'a>) -> bool,
    ) {
        let Ok((simulation, context, bodies, configuration)) = self.context.single() else {
            return;
        };
        let colliders = &context.colliders;
        let mut visit = |handle, collider| visit(solid(handle, collider, settings));
        // Only a step updates Rapier's tree, so while it is paused any collider may be anywhere.
        let Some(sweep) =
            sweep.filter(|_| configuration.is_none_or(|it| it.physics_pipeline_active))
        else {
            colliders.iter().any(|(handle, collider)| visit(handle, collider));
            return;
        };
        let pipeline = simulation.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &bodies.bodies,
            colliders,
            QueryFilter::new(),
        );
        let leaves = pipeline.bvh.leaves(|node| sweep.touches(node.mins(), node.maxs()));
        let mut found = leaves.filter_map(|leaf| colliders.get_unknown_gen(leaf));
        found.any(|(collider, handle)| visit(handle, collider));
    }

    fn body_of(&self, solid: SolidId) -> Option<(BodyKind, Vec3, f32)> {
        let (_, context, bodies, _) = self.context.single().ok()?;
        let body =
            bodies.bodies.get(context.colliders.get_unknown_gen(solid.index)?.0.parent()?)?;
        let kind = match (body.is_dynamic(), body.is_fixed()) {
            (true, _) => BodyKind::Dynamic,
            (_, true) => BodyKind::Fixed,
            _ => BodyKind::Kinematic,
        };
        Some((kind, body.linvel(), body.angvel().length()))
    }
}

#[inline]
fn solid<'a>(handle: ColliderHandle, collider: &'a Collider, settings: &WallSettings) -> Solid<'a> {
    let ((index, generation), is_enabled) = (handle.into_raw_parts(), collider.is_enabled());
    Solid {
        id: SolidId { index, generation },
        entity: RapierContextColliders::entity_from_collider(collider),
        is_sensor: collider.is_sensor(),
        is_enabled,
        is_admitted: is_enabled
            && settings.groups.is_none_or(|it| collider.collision_groups().test(it.into())),
        form: collider.shared_shape(),
        pose: collider.position(),
    }
}
