//! Things that are not as they should be: a door open, a lamp out, a statue gone. Each is an interest
//! point, and its investigator puts it right.

mod ledger;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    annotate::Annotate,
    attention::AttentionPlugin,
    defs::DefName,
    navigation::DoorUsed,
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, PluginNeeds, SimId},
};

/// How this door or lamp is on its first tick, or where anything else is, is how it should be.
///
/// Any change is an outsider's, unless a friend of the faction works the door or the game calls
/// [`Self::accept`]. Remove this before despawning a thing that nobody should miss.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
pub struct Expected {
    /// The name of the faction that knows how it should be. Its friends do too.
    pub faction: DefName,
    /// Metres that a thing may be moved without being missed.
    pub leeway: f32,
    /// The name of the visual point that a change makes. If it is empty, that is `"door_open"`,
    /// `"door_shut"`, `"lamp_out"`, `"lamp_on"` or `"item_gone"`.
    pub point: DefName,
    #[reflect(ignore)]
    is_accepted: bool,
}

/// The guards know how it should be.
impl Default for Expected {
    fn default() -> Self {
        Self { faction: "guards".into(), leeway: 0.5, point: default(), is_accepted: false }
    }
}

impl Expected {
    /// How it is on the next tick is how it should be from then on.
    pub fn accept(&mut self) {
        self.is_accepted = true;
    }
}

/// On a door, a lamp or a character: [`PutRight`] is sent, but the library leaves it as it is.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct LeftToGame;

/// A character shuts a door, lights a lamp or wakes a colleague.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct PutRight {
    /// Who does it.
    pub by: Entity,
    /// The door, the lamp or the colleague.
    pub thing: Entity,
}

impl PutRight {
    /// For a behaviour that puts things right itself.
    pub fn new(by: Entity, thing: Entity) -> Self {
        Self { by, thing }
    }
}

/// [`Expected`]. Without it, nobody minds what has changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct EvidencePlugin {}

impl Plugin for EvidencePlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<AttentionPlugin>().withdraws::<Expected>() {
            return;
        }
        let compare =
            ledger::compare.run_if(any_with_component::<Expected>.or_else(ledger::is_open));
        app.register_type::<(Expected, LeftToGame)>()
            .init_resource::<ledger::Ledger>()
            .add_message::<DoorUsed>()
            .add_message::<PutRight>()
            .save_component::<Expected>("npc_expected")
            .save_resource::<ledger::Ledger>("npc_evidence")
            .add_observer(ledger::put_right)
            .add_observer(ledger::follow_patch)
            .add_systems(Annotate, ledger::annotate)
            .add_to_step(NpcStage::Move, compare);
    }
}
