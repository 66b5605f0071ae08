//! What an engine's components say of an entity.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::solid::Form;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyKind {
    Fixed,
    Kinematic,
    Dynamic,
}

/// An entity's own collider.
pub(super) struct Outline<'a> {
    pub form: &'a dyn Form,
    /// What to divide its lengths by, to have them before its transform's scale.
    pub scale: Vec3,
    pub is_sensor: bool,
}

/// An engine's components. [`Bodies`] says what each question means.
pub(super) trait BodySet {
    fn kind(&self, entity: Entity) -> Option<BodyKind>;
    fn has_controller(&self, entity: Entity) -> bool;
    fn has_body(&self, entity: Entity) -> bool;
    fn velocity(&self, entity: Entity) -> Option<Vec3>;
    fn outline(&self, entity: Entity) -> Option<Outline<'_>>;
    fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands);
    fn unseen(&self) -> Vec<Entity>;
    fn kinematic(&self) -> Vec<Entity>;
    fn reshaped(&self) -> Vec<Entity>;
}

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    #[cfg(feature = "rapier")]
    rapier: super::rapier::Bodies<'w, 's>,
    #[cfg(feature = "avian")]
    avian: super::avian::Bodies<'w, 's>,
    children: Query<'w, 's, &'static Children>,
}

impl Bodies<'_, '_> {
    fn engines(&self) -> impl Iterator<Item = &dyn BodySet> {
        let engines: [&dyn BodySet; _] = [
            #[cfg(feature = "rapier")]
            &self.rapier,
            #[cfg(feature = "avian")]
            &self.avian,
        ];
        engines.into_iter()
    }

    /// Whether the engine has taken in a rigid body for it.
    pub fn has_body(&self, entity: Entity) -> bool {
        self.engines().any(|it| it.has_body(entity))
    }

    /// Metres a second, if it is a dynamic body that is switched on.
    pub fn velocity(&self, entity: Entity) -> Option<Vec3> {
        self.engines().find_map(|it| it.velocity(entity))
    }

    /// Whether it is dynamic, or has a character controller.
    pub fn is_moved_by_physics(&self, entity: Entity) -> bool {
        self.engines()
            .any(|it| it.kind(entity) == Some(BodyKind::Dynamic) || it.has_controller(entity))
    }

    /// The entities with a solid collider, not of a dynamic body, that the engine has yet to take in.
    pub fn unseen(&self) -> impl Iterator<Item = Entity> {
        self.engines().flat_map(|engine| {
            engine.unseen().into_iter().filter(|it| engine.kind(*it) != Some(BodyKind::Dynamic))
        })
    }

    /// The bodies that the game moves.
    pub fn kinematic(&self) -> impl Iterator<Item = Entity> {
        self.engines().flat_map(BodySet::kinematic)
    }

    /// Switches its collider on or off, if it has one.
    pub fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands) {
        self.engines().for_each(|it| it.switch_collider(entity, on, commands));
    }

    /// The centre and size of the box round its collider, in its own frame and before its transform's scale.
    pub fn bounds(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        let Outline { form, scale, .. } = self.outline(entity)?;
        let (center, size) = form.bounds();
        Some((center / scale, (size / scale).abs()))
    }

    /// Whether it has a collider that is no sensor.
    pub fn is_solid(&self, entity: Entity) -> bool {
        self.solid_form(entity).is_some()
    }

    /// Those whose colliders are new or have changed.
    pub fn reshaped(&self) -> impl Iterator<Item = Entity> {
        self.engines().flat_map(BodySet::reshaped)
    }

    /// Whether it looks like someone's body: a capsule or a moving body, upright and narrow.
    pub fn is_figure(&self, entity: Entity) -> bool {
        /// Metres.
        const WIDEST: f32 = 1.5;
        let moves = self.engines().any(|it| {
            it.has_controller(entity) || it.kind(entity).is_some_and(|kind| kind != BodyKind::Fixed)
        });
        if !moves && !self.solid_form(entity).is_some_and(Form::is_capsule) {
            return false;
        }
        let parts = self.children.get(entity).into_iter().flatten().copied().chain([entity]);
        let sizes = parts.filter_map(|it| self.solid_form(it)).map(|form| form.bounds().1.abs());
        let size = sizes.fold(Vec3::ZERO, Vec3::max);
        size.xz().max_element() < size.y.min(WIDEST)
    }

    fn outline(&self, entity: Entity) -> Option<Outline<'_>> {
        self.engines().find_map(|it| it.outline(entity))
    }

    fn solid_form(&self, entity: Entity) -> Option<&dyn Form> {
        self.outline(entity).filter(|it| !it.is_sensor).map(|it| it.form)
    }
}
