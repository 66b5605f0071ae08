//! Streaks that show where shots went.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use crate::kit::Round;

/// Seconds for which a streak shows.
const LIFETIME: f32 = 0.25;

/// Draws shots.
#[derive(Resource, Default)]
pub struct Tracers {
    streaks: Vec<(f32, Vec3, Vec3)>,
    now: f32,
}

impl Tracers {
    /// Shows a shot between two points. Call it in `FixedLast`, so that it fades in game time.
    pub fn add(&mut self, from: Vec3, to: Vec3) {
        self.streaks.push((self.now, from, to));
    }
}

pub(super) fn plugin(app: &mut App) {
    // The clock stops when a round ends, so its last streaks would never fade.
    let draw = draw.run_if(|round: Res<Round>| round.outcome().is_none());
    app.init_resource::<Tracers>().add_systems(FixedPostUpdate, collect).add_systems(Update, draw);
}

fn collect(mut shots: MessageReader<Shot>, mut tracers: ResMut<Tracers>, round: Res<Round>) {
    /// Metres from the eye down to the gun.
    const DROP: f32 = 0.2;
    let now = round.seconds();
    tracers.now = now;
    tracers.streaks.retain(|(fired, ..)| (0.0..LIFETIME).contains(&(now - fired)));
    for shot in shots.read() {
        tracers.add(shot.from - Vec3::Y * DROP, shot.toward - Vec3::Y * DROP);
    }
}

fn draw(tracers: Res<Tracers>, mut gizmos: Gizmos) {
    for &(fired, from, to) in &tracers.streaks {
        let color = Color::srgba(1.0, 0.9, 0.45, 1.0 - (tracers.now - fired) / LIFETIME);
        gizmos.line(from, to, color);
        gizmos.cross(to, 0.06, color);
    }
}
