//! How the heist stands: how visible the player is, the alarm, and winning.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, senses::Disguise};
use serde::{Deserialize, Serialize};

use super::HeistDef;
use crate::kit::{Intent, Layout, Player, Round, Story};

const FOOTSTEPS: &str = "footsteps";

/// How the heist stands. Times are seconds into the round.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Heist {
    /// Whether the player has the goose.
    pub has_loot: bool,
    /// Hits that the player has taken.
    pub wounds: u32,
    /// Shots that the player has fired.
    pub shots: u32,
    pub(super) last_wound: Option<f32>,
    pub(super) last_shot: Option<f32>,
    /// When and where the toilet is going to flush.
    pub(super) flush: Option<(f32, Vec3)>,
    alarm_ends: f32,
}

impl Heist {
    /// Seconds for which the gate stays barred, if it is.
    pub fn alarm(&self, round: &Round) -> Option<f32> {
        Some(self.alarm_ends - round.seconds()).filter(|left| *left > 0.0)
    }
}

pub(super) fn show_or_hide(
    player: Single<(&Player, &Transform, &mut Perceivable)>,
    hiding_places: Query<&Transform, With<HidingPlace>>,
    defs: Res<Defs>,
) {
    let (player, transform, mut perceivable) = player.into_inner();
    let (def, feet) = (HeistDef::of(&defs), transform.translation);
    perceivable.visibility = 1.0.lerp(def.crouch_visibility, player.crouch());
    perceivable.concealed =
        hiding_places.iter().any(|place| place.translation.distance(feet) < def.hiding_radius);
}

/// Creeping is silent, even up steps. In the right clothes, only running feet sound out of place.
pub(super) fn tread(
    player: Single<(&mut Emitter, Has<Disguise>), With<Player>>,
    intent: Res<Intent>,
) {
    let (mut emitter, is_disguised) = player.into_inner();
    match (emitter.emits(FOOTSTEPS), !intent.crouch && (!is_disguised || intent.run)) {
        (false, true) => emitter.start(FOOTSTEPS),
        (true, false) => emitter.stop(FOOTSTEPS),
        _ => {}
    }
}

pub(super) fn flush(mut heist: ResMut<Heist>, round: Res<Round>, mut commands: Commands) {
    if let Some((_, toilet)) = heist.flush.take_if(|(due, _)| *due <= round.seconds()) {
        commands.emit_interest("flush", toilet);
    }
}

pub(super) fn judge(
    mut alarms: MessageReader<AlarmRaised>,
    player: Single<&Transform, With<Player>>,
    (layout, defs): (Res<Layout>, Res<Defs>),
    (mut heist, mut round, mut story): (ResMut<Heist>, ResMut<Round>, ResMut<Story>),
) {
    let def = HeistDef::of(&defs);
    if alarms.read().count() > 0 {
        heist.alarm_ends = round.seconds() + def.alarm_time;
        story.tell("The alarm bars the gate.");
    }
    let at_gate = layout
        .marker("gate")
        .is_some_and(|gate| gate.at.distance(player.translation) < def.gate_reach);
    if heist.wounds >= def.health {
        round.lose("Brought down by the guards.");
    } else if at_gate && heist.has_loot && heist.alarm(&round).is_none() {
        round.win("Out of the gate with the golden goose.");
    }
}
