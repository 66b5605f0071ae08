//! Which of Rapier's colliders may have changed.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use bevy_rapier3d::prelude::{
    Collider, ColliderDisabled, CollisionGroups, RapierColliderHandle, RapierRigidBodyHandle,
    RigidBody, RigidBodyDisabled, Sensor,
};

/// Rapier hears of a change within the frame after it, in whichever schedule it runs.
const FRAMES: u8 = 3;

/// What has changed lately, and for how many more frames it counts.
#[derive(Resource, Default)]
struct Recent {
    entities: EntityHashMap<u8>,
    /// For a change that may affect any collider.
    everything: u8,
    has_ticked: bool,
}

pub(crate) fn watch_changes(app: &mut App) {
    type Own = (ColliderDisabled, CollisionGroups, Sensor);
    type Wider = (RapierColliderHandle, RapierRigidBodyHandle, RigidBodyDisabled, Disabled);
    app.init_resource::<Recent>()
        .add_observer(|it: On<Insert, Own>, mut recent: ResMut<Recent>| {
            _ = recent.entities.insert(it.entity, FRAMES)
        })
        .add_observer(|it: On<Remove, Own>, mut recent: ResMut<Recent>| {
            _ = recent.entities.insert(it.entity, FRAMES)
        })
        .add_observer(|_: On<Insert, Wider>, mut recent: ResMut<Recent>| recent.everything = FRAMES)
        .add_observer(|_: On<Remove, Wider>, mut recent: ResMut<Recent>| recent.everything = FRAMES)
        .add_systems(RunFixedMainLoop, age.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

/// Only a frame with a tick counts, as nobody has looked in any other.
fn age(mut recent: ResMut<Recent>) {
    if std::mem::take(&mut recent.has_ticked) {
        recent.everything = recent.everything.saturating_sub(1);
        recent.entities.values_mut().for_each(|frames| *frames -= 1);
        recent.entities.retain(|_, frames| *frames > 0);
    }
}

#[derive(SystemParam)]
pub(crate) struct Changes<'w, 's> {
    recent: ResMut<'w, Recent>,
    changed: Query<
        'w,
        's,
        Entity,
        (
            With<Collider>,
            Or<(Changed<GlobalTransform>, Changed<Collider>, Changed<CollisionGroups>)>,
        ),
    >,
    retyped: Query<'w, 's, (), Changed<RigidBody>>,
    handles: Query<'w, 's, &'static RapierColliderHandle, Allow<Disabled>>,
}

impl Changes<'_, '_> {
    pub fn since_last_tick(&mut self) -> Option<Vec<u32>> {
        self.recent.has_ticked = true;
        self.recent.entities.extend(self.changed.iter().map(|entity| (entity, FRAMES)));
        if !self.retyped.is_empty() {
            self.recent.everything = FRAMES;
        }
        let handles = self.handles.iter_many(self.recent.entities.keys());
        (self.recent.everything == 0).then(|| handles.map(|it| it.0.into_raw_parts().0).collect())
    }
}
