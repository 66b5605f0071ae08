//! The wolves' latest kills, which stay on show for a moment.

use bevy::prelude::*;
use bevy_npc_senses::flock::Bite;

use crate::kit::Round;

/// Seconds for which a carcass is marked.
const FRESH: f32 = 6.0;
/// Seconds that a wolf takes to pull its fleece back on, unless it is looked at.
const GLIMPSE: f32 = 1.5;

struct Kill {
    wolf: Entity,
    place: Vec3,
    time: f32,
}

#[derive(Resource, Default)]
pub struct Kills {
    fresh: Vec<Kill>,
    now: f32,
}

impl Kills {
    pub fn places(&self) -> impl Iterator<Item = Vec3> {
        self.fresh.iter().map(|kill| kill.place)
    }

    pub fn has_just_killed(&self, wolf: Entity) -> bool {
        self.fresh.iter().any(|kill| kill.wolf == wolf && self.now - kill.time < GLIMPSE)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Kills>().add_systems(FixedPostUpdate, note);
}

fn note(
    mut bites: MessageReader<Bite>,
    (places, round): (Query<&Transform>, Res<Round>),
    mut kills: ResMut<Kills>,
) {
    let time = round.seconds();
    kills.now = time;
    kills.fresh.retain(|kill| (0.0..FRESH).contains(&(time - kill.time)));
    for bite in bites.read() {
        if let Ok(sheep) = places.get(bite.sheep) {
            kills.fresh.push(Kill { wolf: bite.wolf, place: sheep.translation, time });
        }
    }
}
