//! Doors. They block sight and sound with or without navigation, which is what works them.

mod fit;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    defs::{DefName, apply, documented},
    physics,
    save::{LoadAppExt, Patched, SaveAppExt},
    sim::{AddToStep, NpcStage, Problems, SimId, Simulation, Who},
};

/// Whether a door can be passed.
#[apply(documented)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::navigation::door"]
pub enum DoorState {
    /// Anyone passes, and so do sight and sound.
    Open,
    /// Agents that open doors pass.
    #[default]
    Closed,
    /// Only those of them that have its key pass.
    Locked,
}

/// A door. Its doorway is where the colliders on it and under it are while it is shut, so its origin
/// may be on the hinge. With no collider, its transform is the centre of the closed leaf, and it
/// blocks neither sight nor sound.
///
/// While it is open, its own collider is switched off. So is any under it that is still in the
/// doorway, unless the door was given a size and has its origin in the middle: then a leaf under it is
/// the game's to move. The default is closed, and as big as its colliders.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::navigation::door"]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
pub struct Door {
    pub(crate) size: Vec3,
    pub(crate) state: DoorState,
    /// The key that unlocks it, as listed in [`NavAgent::keys`](crate::navigation::NavAgent::keys).
    pub key: Option<DefName>,
    /// Who will shut it, and the state that they found it in.
    pub(crate) held_by: Option<(Who, DoorState)>,
    /// Seconds that its leaf takes to swing; 0.4 unless changed. An agent needs that long to open it.
    #[serde(default = "usual_swing_time")]
    #[reflect(default = "usual_swing_time")]
    pub swing_time: f32,
    #[serde(default)]
    #[reflect(ignore)]
    pub(crate) leaf: Leaf,
    #[serde(default)]
    #[reflect(ignore)]
    fit: Option<fit::Fit>,
    /// Ticks that it has had no size.
    #[serde(skip)]
    #[reflect(ignore)]
    waited: u32,
}

impl Default for Door {
    fn default() -> Self {
        Self::new(Vec3::ZERO, DoorState::Closed)
    }
}

fn usual_swing_time() -> f32 {
    0.4
}

/// How a door is moving. The default is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Leaf {
    /// The share of a swing by which the leaf is away from where the door's state has it.
    pub offset: f32,
    pub opener: Option<Who>,
    /// Seconds since the door last opened, shut or was held open, while that is recent.
    pub since_used: Option<f32>,
}

impl Door {
    /// A door whose leaf has this full size, in metres. Its thinner side is the way through.
    /// With a size of zero, it is as big as its colliders.
    pub fn new(size: Vec3, state: DoorState) -> Self {
        Self {
            size,
            state,
            key: None,
            held_by: None,
            swing_time: usual_swing_time(),
            leaf: default(),
            fit: None,
            waited: 0,
        }
    }

    /// Names the key that unlocks it.
    pub fn with_key(self, key: impl Into<DefName>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// The leaf's full size, in metres.
    pub fn size(&self) -> Vec3 {
        self.fit.map_or(self.size, |fit| fit.size)
    }

    /// Its state.
    pub fn state(&self) -> DoorState {
        self.state
    }

    /// Whether it is open.
    pub fn is_open(&self) -> bool {
        self.state == DoorState::Open
    }

    /// Whether one who has these keys could open it.
    pub(crate) fn opens_with(&self, keys: &[DefName]) -> bool {
        self.state != DoorState::Locked || self.key.is_some_and(|key| keys.contains(&key))
    }

    /// How far to draw its leaf open, from 0 to 1. While an agent opens it this rises, and the door
    /// is open once it is 1. After any other change of state it catches up over `swing_time`.
    pub fn openness(&self) -> f32 {
        if self.is_open() { 1.0 - self.leaf.offset } else { self.leaf.offset }
    }

    /// The agent that is opening it now.
    pub fn opener(&self) -> Option<Entity> {
        self.leaf.opener.map(|who| who.entity)
    }

    /// Takes its lock off. If it stands open, whoever shuts it leaves it unlocked.
    pub fn unlock(&mut self) {
        let found = self.held_by.as_mut().map(|(_, found)| found);
        for state in
            found.into_iter().chain([&mut self.state]).filter(|it| **it == DoorState::Locked)
        {
            *state = DoorState::Closed;
        }
    }

    /// Opens, closes or locks it. An agent that was going to shut it leaves it so.
    pub fn set_state(&mut self, state: DoorState) {
        if self.is_open() != (state == DoorState::Open) {
            self.leaf =
                Leaf { offset: 1.0 - self.leaf.offset, opener: None, since_used: Some(0.0) };
        }
        self.state = state;
        self.held_by = None;
    }
}

/// Both the senses and navigation add it.
pub(crate) struct DoorPlugin;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Fitting;

impl Plugin for DoorPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        app.init_resource::<Problems>()
            .register_type::<Door>()
            .save_component::<Door>("door")
            .identify_by::<Door>()
            .register_type::<fit::InDoorway>()
            .add_observer(follow_patch)
            .configure_sets(
                FixedUpdate,
                Fitting.before(physics::PhysicsStep::Sync).before(NpcStage::Prepare),
            )
            .add_to_step(Fitting, (fit::measure, fit::switch_colliders).chain())
            .add_to_step(NpcStage::Move, swing_leaves);
    }
}

/// An open door remembers how it was when shut, and it is that which the patch has changed.
fn follow_patch(patched: On<Patched>, mut doors: Query<&mut Door, Allow<Disabled>>) {
    let door = patched.entity.and_then(|entity| doors.get_mut(entity).ok());
    let (Some(mut door), Some((before, after))) = (door, patched.parts::<Door>("door")) else {
        return;
    };
    if let Some((_, found)) = door.held_by.as_mut().filter(|(_, found)| *found == before.state) {
        *found = after.state;
    }
    if let Some((fit, (was, now))) = door.fit.as_mut().zip(patched.parts("transform")) {
        fit.follow(was, now);
        if after.size != before.size && !after.is_measured() {
            fit.size = after.size;
        }
    }
}

fn swing_leaves(mut doors: Query<&mut Door>, sim: Res<Simulation>) {
    for mut door in &mut doors {
        let Leaf { offset, opener, .. } = door.leaf;
        if opener.is_some() || offset > 0.0 {
            let step = sim.dt() / door.swing_time.max(sim.dt());
            door.leaf.offset =
                (offset + if opener.is_some() { step } else { -step }).clamp(0.0, 1.0);
        }
    }
}
