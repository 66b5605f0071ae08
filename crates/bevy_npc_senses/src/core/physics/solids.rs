//! Finds colliders.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    parry::query::DefaultQueryDispatcher,
    plugin::context::{
        DefaultRapierContext, RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
    },
    prelude::RapierConfiguration,
    rapier::pipeline::QueryFilter,
};

use super::{Solid, SolidId, WallSettings};

/// The colliders of Rapier's default context. Without one there are none.
#[derive(SystemParam)]
pub(crate) struct Solids<'w, 's> {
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
    pub settings: Res<'w, WallSettings>,
}

impl Solids<'_, '_> {
    /// `None` without Rapier.
    pub fn all(&self) -> Option<impl Iterator<Item = Solid<'_>>> {
        let colliders = self.context.single().ok()?.1.colliders.iter();
        Some(colliders.map(|(handle, collider)| Solid { id: SolidId(handle), collider }))
    }

    pub fn at_index(&self, index: u32) -> Option<Solid<'_>> {
        solid_at(self.context.single().ok()?.1, index)
    }

    /// At least those whose boxes come within `girth`, along each axis, of the line from `from` by `way`.
    pub fn near(
        &self,
        from: Vec3,
        way: Vec3,
        girth: Vec3,
    ) -> Option<impl Iterator<Item = Solid<'_>>> {
        let (simulation, colliders, bodies, configuration) = self.context.single().ok()?;
        let (low, high) = (Vec3A::from(from + girth), Vec3A::from(from - girth));
        let inverse = Vec3A::from(way).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let pipeline = simulation.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &bodies.bodies,
            &colliders.colliders,
            QueryFilter::new(),
        );
        // Rapier's own ray queries divide at each node and work out a normal for each hit.
        let leaves = pipeline.bvh.leaves(move |node| {
            let near = (Vec3A::from(node.mins()) - low) * inverse;
            let far = (Vec3A::from(node.maxs()) - high) * inverse;
            near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(1.0)
        });
        // Only a step updates Rapier's tree, so while it is paused any collider may be anywhere.
        let is_paused = configuration.is_some_and(|it| !it.physics_pipeline_active);
        let found = (!is_paused).then_some(leaves).into_iter().flatten();
        let all = is_paused.then(|| self.all()).flatten().into_iter().flatten();
        Some(found.filter_map(|leaf| solid_at(colliders, leaf)).chain(all))
    }

    /// Whether characters take notice of it.
    pub fn admits(&self, solid: Solid) -> bool {
        let groups = self.settings.groups;
        solid.is_enabled()
            && groups.is_none_or(|it| solid.collider.collision_groups().test(it.into()))
    }

    /// Whether it belongs to a body that is not fixed.
    pub fn can_move(&self, solid: Solid) -> bool {
        let body = || self.context.single().ok()?.2.bodies.get(solid.collider.parent()?);
        solid.collider.parent().is_some() && body().is_some_and(|body| !body.is_fixed())
    }

    /// How many there are. `None` without Rapier.
    pub fn count(&self) -> Option<usize> {
        Some(self.context.single().ok()?.1.colliders.len())
    }

    /// Whether it belongs to a dynamic body.
    pub fn is_loose(&self, solid: Solid) -> bool {
        self.motion_if_loose(solid).is_some()
    }

    /// Its metres and radians a second, if it belongs to a dynamic body.
    pub fn motion_if_loose(&self, solid: Solid) -> Option<(Vec3, f32)> {
        let handle = solid.collider.parent()?;
        let body = self.context.single().ok()?.2.bodies.get(handle)?;
        body.is_dynamic().then(|| (body.linvel(), body.angvel().length()))
    }
}

fn solid_at(colliders: &RapierContextColliders, index: u32) -> Option<Solid<'_>> {
    let (collider, handle) = colliders.colliders.get_unknown_gen(index)?;
    Some(Solid { id: SolidId(handle), collider })
}
