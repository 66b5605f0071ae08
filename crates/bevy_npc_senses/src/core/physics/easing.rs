//! Gets along with `bevy_transform_interpolation`, which draws bodies between two ticks' places.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_transform_interpolation::{
    LastEasingTick, RotationEasingState, ScaleEasingState, TransformEasingSystems,
    TranslationEasingState, reset_easing_states_on_transform_change,
};

/// Metres past which a move is a teleport, and no step from where a thing was drawn.
const TELEPORT: f32 = 0.5;

/// Where each thing that is between two places has been put to be drawn, and those places.
#[derive(Resource, Default)]
struct Drawn(Vec<(Entity, Transform, TranslationEasingState, RotationEasingState)>);

pub(super) fn plugin(app: &mut App) {
    // Its own check may run after the ticks, and they then undo a move that was made in `Update`.
    let notice_moves = (keep_progress, reset_easing_states_on_transform_change).chain();
    let systems = (
        notice_moves.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        note_drawn.in_set(TransformEasingSystems::UpdateEasingTick),
    );
    app.init_resource::<Drawn>().add_systems(
        RunFixedMainLoop,
        systems.distributive_run_if(resource_exists::<LastEasingTick>),
    );
}

fn note_drawn(
    eased: Query<(Entity, &Transform, AnyOf<(&TranslationEasingState, &RotationEasingState)>)>,
    mut drawn: ResMut<Drawn>,
) {
    let all = eased.iter().map(|(entity, transform, (moves, turns))| {
        (entity, *transform, moves.copied().unwrap_or_default(), turns.copied().unwrap_or_default())
    });
    drawn.0.clear();
    drawn.0.extend(
        all.filter(|(.., moves, turns)| moves.start != moves.end || turns.start != turns.end),
    );
}

/// Any write to a drawn transform makes all of it the truth, so what the last tick did would be partly lost:
/// a rider that is nudged along with its deck could hardly turn.
fn keep_progress(
    mut eased: Query<(
        &mut Transform,
        Option<&mut TranslationEasingState>,
        Option<&mut RotationEasingState>,
    )>,
    mut drawn: ResMut<Drawn>,
) {
    for (entity, drawn, moved, turned) in drawn.0.drain(..) {
        let Ok((mut transform, moves, turns)) = eased.get_mut(entity) else { continue };
        let step = transform.translation - drawn.translation;
        if let Some((mut moves, end)) = moves.zip(moved.end).filter(|_| step.length() < TELEPORT) {
            transform.translation = end + step;
            (moves.start, moves.end) = (moved.start.map(|it| it + step), Some(end + step));
        }
        if let Some((mut turns, end)) =
            turns.zip(turned.end).filter(|_| transform.rotation == drawn.rotation)
        {
            (transform.rotation, *turns) = (end, turned);
        }
    }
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
    world.insert_resource(Drawn::default());
}
