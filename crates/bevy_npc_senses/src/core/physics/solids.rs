//! Finds colliders.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{BodyKind, Solid, SolidId, WallSettings};

/// An engine's colliders.
pub(super) trait SolidSet {
    /// How many there are.
    fn count(&self) -> usize;

    fn at_index(&self, index: u32, settings: &WallSettings) -> Option<Solid<'_>>;

    /// Visits at least those whose boxes a sweep touches, or with none all, until `visit` gives true.
    fn any<'a>(
        &'a self,
        sweep: Option<&Sweep>,
        settings: &WallSettings,
        visit: &mut dyn FnMut(Solid<'a>) -> bool,
    );

    /// The kind of body that it belongs to, with its metres and radians a second.
    fn body_of(&self, solid: SolidId) -> Option<(BodyKind, Vec3, f32)>;
}

/// A box that is moved along a line.
pub(super) struct Sweep {
    low: Vec3A,
    high: Vec3A,
    inverse: Vec3A,
}

impl Sweep {
    /// The engines' own ray queries divide at each node and work out a normal for each hit.
    #[inline]
    pub fn touches(&self, min: Vec3, max: Vec3) -> bool {
        let near = (Vec3A::from(min) - self.low) * self.inverse;
        let far = (Vec3A::from(max) - self.high) * self.inverse;
        near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(1.0)
    }
}

/// The colliders of the engine that the app has. Without one there are none.
#[derive(SystemParam)]
pub(crate) struct Solids<'w, 's> {
    #[cfg(feature = "rapier")]
    rapier: super::rapier::Colliders<'w, 's>,
    #[cfg(feature = "avian")]
    avian: Option<Res<'w, super::avian::Colliders>>,
    pub settings: Res<'w, WallSettings>,
    /// Only Rapier's half uses `'s`.
    _state: Local<'s, ()>,
}

impl Solids<'_, '_> {
    #[inline]
    fn engine(&self) -> Option<&dyn SolidSet> {
        #[cfg(feature = "avian")]
        if let Some(colliders) = self.avian.as_deref() {
            return Some(colliders);
        }
        #[cfg(feature = "rapier")]
        return Some(&self.rapier);
        #[cfg(not(feature = "rapier"))]
        None
    }

    pub fn count(&self) -> usize {
        self.engine().map_or(0, SolidSet::count)
    }

    pub fn for_each(&self, mut visit: impl FnMut(Solid)) {
        if let Some(engine) = self.engine() {
            engine.any(None, &self.settings, &mut |solid| {
                visit(solid);
                false
            });
        }
    }

    pub fn at_index(&self, index: u32) -> Option<Solid<'_>> {
        self.engine()?.at_index(index, &self.settings)
    }

    /// Visits at least those whose boxes come within `girth`, along each axis, of the line from `from`
    /// by `way`, until `visit` gives true.
    pub fn any_near(
        &self,
        from: Vec3,
        way: Vec3,
        girth: Vec3,
        mut visit: impl FnMut(Solid) -> bool,
    ) {
        let sweep = Sweep {
            low: (from + girth).into(),
            high: (from - girth).into(),
            inverse: Vec3A::from(way).recip().clamp(Vec3A::MIN, Vec3A::MAX),
        };
        if let Some(engine) = self.engine() {
            engine.any(Some(&sweep), &self.settings, &mut |solid| visit(solid));
        }
    }

    /// Whether it belongs to a body that is not fixed.
    pub fn can_move(&self, solid: Solid) -> bool {
        self.engine().and_then(|it| it.body_of(solid.id)).is_some_and(|it| it.0 != BodyKind::Fixed)
    }

    /// Whether it belongs to a dynamic body.
    pub fn is_loose(&self, solid: Solid) -> bool {
        self.motion_if_loose(solid).is_some()
    }

    /// Its metres and radians a second, if it belongs to a dynamic body.
    pub fn motion_if_loose(&self, solid: Solid) -> Option<(Vec3, f32)> {
        let (kind, velocity, spin) = self.engine()?.body_of(solid.id)?;
        (kind == BodyKind::Dynamic).then_some((velocity, spin))
    }
}

/// Makes [`SolidChanges`] work.
pub(crate) fn watch_changes(app: &mut App) {
    #[cfg(feature = "rapier")]
    super::rapier::watch_changes(app);
    #[cfg(feature = "avian")]
    app.init_resource::<super::avian::Changes>();
}

/// Which colliders are worth a look on this tick. Most of a level never changes.
#[derive(SystemParam)]
pub(crate) struct SolidChanges<'w, 's> {
    #[cfg(feature = "rapier")]
    rapier: super::rapier::Changes<'w, 's>,
    #[cfg(feature = "avian")]
    avian: (ResMut<'w, super::avian::Changes>, Option<Res<'w, super::avian::Colliders>>),
    _state: Local<'s, ()>,
}

impl SolidChanges<'_, '_> {
    /// The indices of those that may differ from the last tick, besides any on a body that moves, in no
    /// set order. `None` if any may, or if some have come or gone.
    pub fn since_last_tick(&mut self) -> Option<Vec<u32>> {
        #[cfg(feature = "avian")]
        if self.avian.1.is_some() {
            return self.avian.0.take();
        }
        #[cfg(feature = "rapier")]
        return self.rapier.since_last_tick();
        #[cfg(not(feature = "rapier"))]
        None
    }
}
