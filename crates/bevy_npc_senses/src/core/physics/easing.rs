//! Gets along with `bevy_transform_interpolation`, which draws bodies between two ticks' places.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_transform_interpolation::{
    LastEasingTick, RotationEasingState, ScaleEasingState, TranslationEasingState,
    reset_easing_states_on_transform_change,
};

pub(super) fn plugin(app: &mut App) {
    // Its own check may run after the ticks, and they then undo a move that was made in `Update`.
    let notice_moves = reset_easing_states_on_transform_change
        .run_if(resource_exists::<LastEasingTick>)
        .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop);
    app.add_systems(RunFixedMainLoop, notice_moves);
}

/// An entity's transform as the next tick will find it, and not as it is drawn.
pub(crate) fn true_transform(entity: EntityRef) -> Option<Transform> {
    let mut transform = *entity.get::<Transform>()?;
    // Whatever is off the way between its ends has been moved by the game since.
    if let Some(&TranslationEasingState { start: Some(start), end: Some(end) }) = entity.get() {
        let nearest = Segment3d::new(start, end).closest_point(transform.translation);
        if nearest.abs_diff_eq(transform.translation, 1e-6 * end.length().max(10.0)) {
            transform.translation = end;
        }
    }
    if let Some(&RotationEasingState { start: Some(start), end: Some(end) }) = entity.get() {
        let round = start.angle_between(transform.rotation) + transform.rotation.angle_between(end);
        if round < start.angle_between(end) + 2e-3 {
            transform.rotation = end;
        }
    }
    Some(transform)
}

/// For a load, after which nothing is on its way from where it was.
pub(crate) fn forget_easing(world: &mut World) {
    fn clear<C: Component<Mutability = bevy::ecs::component::Mutable> + Default>(
        world: &mut World,
    ) {
        let mut states = world.query_filtered::<&mut C, Allow<Disabled>>();
        states.iter_mut(world).for_each(|mut state| *state = C::default());
    }
    clear::<TranslationEasingState>(world);
    clear::<RotationEasingState>(world);
    clear::<ScaleEasingState>(world);
}
