//! Where the player looks from, and what they point at.

use std::cmp::Reverse;

use bevy::{
    ecs::system::SystemParam,
    math::FloatOrd,
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

#[derive(SystemParam)]
pub(super) struct Viewpoint<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>,
    windows: Query<'w, 's, (&'static Window, &'static CursorOptions), With<PrimaryWindow>>,
}

impl Viewpoint<'_, '_> {
    /// The largest view, so that a minimap or a mirror is passed over.
    fn camera(&self) -> Option<(&Camera, &GlobalTransform)> {
        self.cameras.iter().filter(|(camera, _)| camera.is_active).max_by_key(|(camera, _)| {
            (camera.physical_viewport_size().map(UVec2::element_product), Reverse(camera.order))
        })
    }

    pub fn transform(&self) -> Transform {
        self.camera().map(|(_, transform)| transform.compute_transform()).unwrap_or_default()
    }

    /// Ranks positions by their distance from the camera.
    pub fn remoteness(&self) -> impl Fn(Vec3) -> FloatOrd + use<> {
        let camera = self.transform().translation;
        move |position| FloatOrd(position.distance_squared(camera))
    }

    /// The ray through the cursor if it is free, and else through the middle of the screen.
    pub fn aim(&self) -> Ray3d {
        let through_cursor = self.camera().and_then(|(camera, transform)| {
            let (window, cursor) = self.windows.single().ok()?;
            let free = cursor.visible && cursor.grab_mode != CursorGrabMode::Locked;
            camera.viewport_to_world(transform, window.cursor_position().filter(|_| free)?).ok()
        });
        let camera = self.transform();
        through_cursor.unwrap_or(Ray3d::new(camera.translation, camera.forward()))
    }
}
