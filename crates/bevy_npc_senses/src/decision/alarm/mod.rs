//! Alarms, and the panels that raise them.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{alarm::Alarms, prelude::*};
//! fn trip(mut alarms: ResMut<Alarms>, wire: Entity, place: Vec3) {
//!     alarms.raise(wire, Faction::named("guards"), place);
//! }
//! ```

mod panel;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::panel::{AlarmPanel, Panels};
use crate::{
    annotate::{Annotate, Annotations},
    faction::Faction,
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, NpcStage, Problems, Simulation},
};

/// The alarm has been raised, and every guard of a faction is alerted.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlarmRaised {
    /// Who or what raised it.
    pub guard: Entity,
    /// Who is alerted.
    pub faction: Faction,
    /// Where the trouble is.
    pub position: Vec3,
}

/// The game has ended an alarm, or the last guard has given up the hunt.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlarmEnded {
    /// Whose alarm it was.
    pub faction: Faction,
}

/// An alarm that is on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alarm {
    /// Whose it is.
    pub faction: Faction,
    /// Where the trouble was when it was last raised.
    pub position: Vec3,
    /// When that was, by [`Simulation::now`].
    pub raised_at: f64,
}

/// The alarms that are on. Orders are carried out in the next [`NpcStage::Navigate`].
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Alarms {
    on: Vec<Alarm>,
    orders: Vec<Order>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Order {
    faction: Faction,
    /// `None` ends it.
    position: Option<Vec3>,
    #[serde(skip)]
    by: Option<Entity>,
}

impl Alarms {
    /// Alerts a faction's guards, and sends them to a place. `by` is passed on in [`AlarmRaised`].
    pub fn raise(&mut self, by: Entity, faction: Faction, position: Vec3) {
        self.orders.push(Order { faction, position: Some(position), by: Some(by) });
    }

    /// Ends a faction's alarm, if it is on. Its guards give up on any enemy that is out of sight.
    pub fn end(&mut self, faction: Faction) {
        self.orders.push(Order { faction, position: None, by: None });
    }

    /// Whether a faction's alarm is on.
    pub fn is_on(&self, faction: Faction) -> bool {
        self.on.iter().any(|alarm| alarm.faction == faction)
    }

    /// Each alarm that is on: at most one for a faction.
    pub fn iter(&self) -> impl Iterator<Item = &Alarm> {
        self.on.iter()
    }
}

/// [`Alarms`] and [`AlarmPanel`]. Each behaviour that raises alarms adds it, and so may a game.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AlarmPlugin {}

impl Plugin for AlarmPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        let has_orders = |alarms: Res<Alarms>| !alarms.orders.is_empty();
        app.register_type::<AlarmPanel>()
            .init_resource::<Alarms>()
            .add_message::<AlarmRaised>()
            .add_message::<AlarmEnded>()
            .save_resource::<Alarms>("npc_alarms")
            .save_component::<AlarmPanel>("npc_alarm_panel")
            .identify_by::<AlarmPanel>()
            .add_systems(Annotate, (annotate, panel::annotate).chain())
            .add_to_step(NpcStage::Navigate, carry_out.run_if(has_orders));
    }
}

fn carry_out(
    mut alarms: ResMut<Alarms>,
    (sim, problems): (Res<Simulation>, Res<Problems>),
    (mut raised, mut ended): (MessageWriter<AlarmRaised>, MessageWriter<AlarmEnded>),
) {
    for Order { faction, position, by } in std::mem::take(&mut alarms.orders) {
        if position.is_some_and(|position| !position.is_finite()) {
            problems.report("an alarm was raised at a NaN or infinite position, and is dropped");
            continue;
        }
        let was_on = alarms.is_on(faction);
        alarms.on.retain(|alarm| alarm.faction != faction);
        if let Some(position) = position {
            alarms.on.push(Alarm { faction, position, raised_at: sim.now() });
            raised.write(AlarmRaised {
                guard: by.unwrap_or(Entity::PLACEHOLDER),
                faction,
                position,
            });
        } else if was_on {
            ended.write(AlarmEnded { faction });
        }
    }
}

fn annotate(alarms: Res<Alarms>, mut notes: ResMut<Annotations>) {
    for alarm in alarms.iter() {
        notes.ring(alarm.position, 1.5, [239, 68, 68, 255]);
    }
}
