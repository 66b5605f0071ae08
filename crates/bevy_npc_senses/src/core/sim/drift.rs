//! Speeds for what the game moves once a frame. Measured by the tick, such a thing would leap on
//! some and stand on others.

use bevy::prelude::*;

use super::{LowDetail, Pace, Poses};

/// Metres a second past which a move between ticks is a teleport.
const FASTEST: f32 = 96.0;

/// How an entity has moved outside the fixed schedule.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct Drift {
    /// Where the last frame's ticks left it, and how many seconds that frame was.
    #[reflect(ignore)]
    left: Option<(Vec3, f32)>,
    /// Metres moved since the last tick.
    #[reflect(ignore)]
    step: Vec3,
    /// Metres a second.
    #[reflect(ignore)]
    velocity: Vec3,
    /// The same, unless it has only just set off, and this may be too much.
    #[reflect(ignore)]
    paced: Option<Vec3>,
    #[reflect(ignore)]
    pace: Pace,
}

impl Drift {
    /// The velocity of something that has moved by `step` since the last tick, `dt` seconds ago.
    #[inline]
    pub fn velocity(drift: Option<&Self>, step: Vec3, dt: f32) -> Vec3 {
        drift.map_or(step / dt, |drift| (step - drift.step) / dt + drift.velocity)
    }

    /// The same, for something that may be moved on only some ticks, too. It is zero until it can be told.
    pub fn paced_velocity(drift: Option<&Self>, pace: &mut Pace, step: Vec3, dt: f32) -> Vec3 {
        let (outside, velocity) = drift.map(|it| (it.step, it.paced)).unwrap_or_default();
        pace.advance(step - outside, dt).unwrap_or_default() + velocity.unwrap_or_default()
    }

    /// Whether it is moved once a frame, and has not been since the last tick.
    pub fn is_mid_frame(&self) -> bool {
        self.velocity != Vec3::ZERO && self.step == Vec3::ZERO
    }

    /// For a load, which is no movement.
    pub fn forget_all(world: &mut World) {
        world.query::<&mut Self>().iter_mut(world).for_each(|mut drift| *drift = default());
    }
}

pub(super) fn plugin(app: &mut App) {
    use RunFixedMainLoopSystems::*;
    app.register_type::<Drift>().add_systems(FixedLast, use_up).add_systems(
        RunFixedMainLoop,
        (measure.after(BeforeFixedMainLoop).before(FixedMainLoop), mark.after(AfterFixedMainLoop)),
    );
}

/// One in low detail has not been moved by the game, or it would be back in full.
type Drifters<'w, 's> = Query<
    'w,
    's,
    (&'static Transform, Option<&'static ChildOf>, &'static mut Drift),
    Without<LowDetail>,
>;

fn mark(mut drifters: Drifters, poses: Poses, time: Res<Time<Virtual>>) {
    for (local, parent, mut drift) in &mut drifters {
        drift.bypass_change_detection().left =
            poses.compose(*local, parent).map(|pose| (pose.translation, time.delta_secs()));
    }
}

fn measure(mut drifters: Drifters, poses: Poses) {
    for (local, parent, mut drift) in &mut drifters {
        let Some(((left, seconds), pose)) = drift.left.zip(poses.compose(*local, parent)) else {
            continue;
        };
        let step = pose.translation - left;
        let drift = drift.bypass_change_detection();
        drift.step += step;
        let walked = Some(step).filter(|it| it.length() < FASTEST * seconds).unwrap_or_default();
        drift.paced = drift.pace.advance(walked, seconds);
        drift.velocity =
            drift.paced.or(Some(walked / seconds).filter(|it| it.is_finite())).unwrap_or_default();
    }
}

fn use_up(mut drifters: Query<&mut Drift, Without<LowDetail>>) {
    for mut drift in drifters.iter_mut().filter(|drift| drift.step != Vec3::ZERO) {
        drift.step = Vec3::ZERO;
    }
}
