//! Where each character is this tick, and whether it can act.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Effort, Grid, Problems, SimId, Simulation, Who, for_each_parallel};

/// Metres in one tick past which a move is a teleport, and gives no velocity.
const TELEPORT: f32 = 1.5;
/// Metres from the origin past which a position is taken to be garbage.
const FARTHEST: f32 = 1e6;

/// A character's health, as the game reports it. The library never changes it.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
#[non_exhaustive]
pub enum Condition {
    /// Unhurt.
    #[default]
    Healthy,
    /// Able to act, and in need of healing.
    Injured,
    /// Knocked out. It may get up again.
    Down,
    /// Dead.
    Dead,
}

impl Condition {
    /// Neither down nor dead.
    pub fn is_up(self) -> bool {
        matches!(self, Self::Healthy | Self::Injured)
    }
}

/// Stops a character from sensing, deciding and moving, as for a cutscene. Remove it to resume.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct Suspended;

/// A character's place in the world at the start of this tick. Read it instead of
/// `GlobalTransform`, which is stale inside fixed ticks.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, SimId, Condition)]
pub struct Pose {
    who: Who,
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    placed: bool,
    up: bool,
    suspended: bool,
}

impl Pose {
    /// The character itself.
    pub fn who(&self) -> Who {
        self.who
    }

    /// Its [`SimId`].
    pub fn id(&self) -> SimId {
        self.who.id
    }

    /// Its feet.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Its rotation. It faces along negative Z.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// The level direction that its body faces, of length 1.
    pub fn facing(&self) -> Vec3 {
        (self.rotation * Vec3::NEG_Z).with_y(0.0).normalize_or(Vec3::NEG_Z)
    }

    /// Metres a second over the last tick.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether it has a valid position and is neither down nor dead.
    pub fn is_up(&self) -> bool {
        self.placed && self.up
    }

    /// Whether it is neither down nor dead, wherever it is.
    pub fn is_conscious(&self) -> bool {
        self.up
    }

    /// Whether it senses and acts: up, and not [`Suspended`].
    pub fn is_active(&self) -> bool {
        self.is_up() && !self.suspended
    }

    /// False for a character spawned in mid-tick, whose pose is still blank.
    pub fn is_read(&self) -> bool {
        self.who.id != SimId::default()
    }

    /// Whether it is known to be down or dead.
    pub fn has_fallen(&self) -> bool {
        self.is_read() && !self.up
    }
}

/// The world transform of any entity as it is now, where `GlobalTransform` is a frame behind.
#[derive(SystemParam)]
pub struct Poses<'w, 's> {
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl Poses<'_, '_> {
    /// `None` if the entity is gone, or its transform is not a number.
    pub fn of(&self, entity: Entity) -> Option<Transform> {
        let (local, parent) = self.transforms.get(entity).ok()?;
        self.compose(*local, parent)
    }

    fn compose(&self, mut pose: Transform, parent: Option<&ChildOf>) -> Option<Transform> {
        let mut next = parent.map(ChildOf::parent);
        while let Some((above, parent)) = next.and_then(|entity| self.transforms.get(entity).ok()) {
            pose = *above * pose;
            next = parent.map(ChildOf::parent);
        }
        pose.rotation = pose.rotation.normalize();
        (pose.is_finite() && pose.translation.abs().max_element() < FARTHEST).then_some(pose)
    }
}

pub(super) fn read_poses(
    mut characters: Query<(
        Entity,
        &SimId,
        &Transform,
        Option<&ChildOf>,
        &Condition,
        Has<Suspended>,
        &mut Pose,
    )>,
    poses: Poses,
    sim: Res<Simulation>,
    problems: Res<Problems>,
) {
    for_each_parallel(
        &mut characters,
        Effort::Slight,
        |(entity, &id, local, parent, condition, suspended, mut pose)| {
            pose.who = Who { id, entity };
            pose.up = condition.is_up();
            pose.suspended = suspended;
            let Some(world) = poses.compose(*local, parent) else {
                pose.placed = false;
                return problems.report_once("invalid transform", || {
                format!("{entity} has a NaN or far-off `Transform`; it is left out until the game gives it a real one")
            });
            };
            let step = world.translation - pose.position;
            let walked = pose.placed && step.length_squared() < TELEPORT * TELEPORT;
            pose.velocity = if walked { step / sim.dt() } else { Vec3::ZERO };
            pose.position = world.translation;
            pose.rotation = world.rotation;
            pose.placed = true;
        },
    );
}

/// A character that is up, as listed in [`Neighbours`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// The character.
    pub who: Who,
    /// Its feet.
    pub position: Vec3,
}

/// Finds the characters near a place. These are true positions, so a behaviour that plays fair
/// uses them for friends only.
#[derive(Resource, Default)]
pub struct Neighbours(Grid<Neighbour>);

impl Neighbours {
    /// Those who are up and within `radius` metres on the ground plane, in no set order.
    pub fn within(&self, center: Vec3, radius: f32) -> impl Iterator<Item = &Neighbour> {
        let center = center.xz();
        self.0
            .around(center - radius, center + radius)
            .filter(move |other| other.position.xz().distance_squared(center) <= radius * radius)
    }
}

pub(super) fn list_neighbours(characters: Query<&Pose>, mut neighbours: ResMut<Neighbours>) {
    let up = characters.iter().filter(|pose| pose.is_up());
    neighbours.0.rebuild(
        up.map(|pose| (pose.position.xz(), Neighbour { who: pose.who, position: pose.position })),
    );
}
