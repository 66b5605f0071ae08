//! What every armed behaviour shares. The library decides when and where to fire; the game decides
//! what a shot does.

mod actions;
mod attack_positions;
mod attacker;
mod melee;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    actions::{Actions, Calling, is_aimed},
    attacker::{AttackSettings, Attacker, Reach},
    melee::{Melee, Strike, WindUp},
};
pub use crate::firing_line::{FiringLine, passes_near};
use crate::{
    machine::{Reason, because},
    navigation::NavigationPlugin,
    places::PlacesPlugin,
    save::SaveAppExt,
    senses::{Sense, SensesPlugin},
    sim::{AddToStep, DecideSet, NpcStage, PluginNeeds},
};

/// A character has fired.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Who fired.
    pub shooter: Entity,
    /// Who it was meant for.
    pub target: Option<Entity>,
    /// Where it starts.
    pub from: Vec3,
    /// The point aimed at.
    pub toward: Vec3,
}

/// Marks a character whose fighting is done by a behaviour other than the guard's own.
///
/// For a guard it is an [`OwnActivity`](crate::guard::OwnActivity) of `Combat`. The other behaviour moves, aims and
/// fires while [`Self::in_charge`] is true, and leaves the character alone otherwise.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct OwnTactics {
    in_charge: bool,
    #[serde(skip)]
    #[reflect(ignore)]
    shared: bool,
}

impl Default for OwnTactics {
    fn default() -> Self {
        Self { in_charge: true, shared: false }
    }
}

impl OwnTactics {
    /// Always true for a character whose brain never does `Attack`.
    pub fn in_charge(&self) -> bool {
        self.in_charge
    }

    /// Whether its brain runs the character between fights, and does its calling out.
    pub fn is_shared(&self) -> bool {
        self.shared
    }

    /// For the activity `Attack`: gives the tactics charge of the character, or takes it back.
    #[doc(hidden)]
    pub fn hand_over(&mut self, in_charge: bool) {
        (self.in_charge, self.shared) = (in_charge, true);
    }
}

/// Why a character reacts to an enemy that it has sensed in this way.
#[doc(hidden)]
pub fn reason_to_fight(sense: Sense) -> Reason {
    match sense {
        Sense::Sight => because("saw_enemy", "it saw the enemy"),
        Sense::Hearing => because("heard_trouble", "it heard trouble"),
        Sense::Damage => because("was_hit", "it was hit"),
        Sense::Report => because("was_told", "an ally told it of trouble"),
        Sense::Touch => because("felt_enemy", "it felt the enemy"),
        _ => because("sensed_enemy", "it sensed the enemy"),
    }
}

/// Why a character attacks an enemy that it has located in this way.
#[doc(hidden)]
pub fn reason_to_attack(sense: Sense) -> Option<Reason> {
    match sense {
        Sense::Sight => None,
        Sense::Touch => Some(because("feels_enemy", "it feels the enemy")),
        Sense::Hearing => Some(because("hears_enemy", "it hears the enemy")),
        _ => Some(because("senses_enemy", "it senses the enemy")),
    }
}

/// [`Shot`], [`Melee`], [`Actions`] and [`Attacker`]. Each behaviour that fights adds it, and so may a game.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CombatPlugin {}

/// Where what one kind of behaviour has decided takes effect.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum After {
    Lead,
    Tactics,
    Deciding,
}

impl Plugin for CombatPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        let between = |pause: After, before: DecideSet, after: DecideSet| {
            pause.after(before).before(after).in_set(NpcStage::Decide)
        };
        let last = After::Deciding.after(NpcStage::Decide).before(NpcStage::Navigate);
        let pauses = (
            between(After::Lead, DecideSet::Lead, DecideSet::Tactics),
            between(After::Tactics, DecideSet::Tactics, DecideSet::Rest),
            last.run_if(PluginNeeds::are_met()),
        );
        app.configure_sets(FixedUpdate, pauses).add_plugins(PlacesPlugin);
        app.register_type::<(Attacker, AttackSettings, Melee, OwnTactics)>()
            .add_message::<Shot>()
            .add_message::<Strike>()
            .add_message::<WindUp>()
            .init_resource::<Actions>()
            .init_resource::<AttackSettings>()
            .save_component::<Attacker>("attacker")
            .save_component::<Melee>("npc_melee")
            .save_component::<OwnTactics>("own_tactics")
            .add_to_step(After::Lead, actions::carry_out)
            .add_to_step(After::Tactics, actions::carry_out)
            .add_to_step(After::Deciding, attacker::take_places)
            .add_to_step(NpcStage::Navigate, melee::take_turns.run_if(any_with_component::<Melee>))
            .add_to_step(NpcStage::Move, actions::carry_out);
    }
}
