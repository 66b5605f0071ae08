//! Speech, signs and the HUD.

use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use bevy_npc_senses::{
    bark::Barked, crime::Witness, diagnostics::NpcDiagnosticsPlugin, prelude::*, sim::LowDetail,
};

use crate::{
    kit::{
        Layout, Player, Round,
        view::{Hud, Label, Labels},
    },
    town::{Folk, MarketDef, Thief, def::LineDef, script::Script, thief::Hands},
};

/// Seconds for which a line is shown.
const SHOWN_FOR: f64 = 2.5;

/// Who has said what, and when.
#[derive(Resource, Default)]
pub(super) struct Speech(Vec<(Entity, DefName, f64)>);

pub(super) fn listen(
    mut barks: MessageReader<Barked>,
    sim: Res<Simulation>,
    mut speech: ResMut<Speech>,
) {
    speech.0.retain(|(.., time)| (0.0..SHOWN_FOR).contains(&(sim.now() - time)));
    speech.0.extend(barks.read().map(|it| (it.speaker, it.line, sim.now())));
}

pub(super) fn show_speech(
    (player, poses): (Single<&Player>, Query<&Pose>),
    (speech, defs, layout): (Res<Speech>, Res<Defs>, Res<Layout>),
    mut labels: ResMut<Labels>,
) {
    for &(speaker, line, _) in &speech.0 {
        if let Some((pose, line)) = poses.get(speaker).ok().zip(defs.of::<LineDef>().find(line))
            && pose.position().distance(player.eye()) < MarketDef::of(&defs).earshot
        {
            labels.show(
                Label::new(pose.position() + Vec3::Y * 1.95, &line.text, Color::WHITE).size(13.0),
            );
        }
    }
    for marker in layout.markers() {
        let sign = match marker.name.as_str() {
            "merchant's house" => "Merchant",
            "way out" => "Gate",
            name => name.strip_prefix("roof: ").unwrap_or_default(),
        };
        if !sign.is_empty() {
            labels.show(
                Label::new(marker.at + Vec3::Y * 7.0, sign, Color::srgb(1.0, 0.85, 0.4))
                    .size(13.0)
                    .through_walls(),
            );
        }
    }
}

pub(super) fn fill_hud(
    (thief, hands): (Single<&Thief>, Hands),
    folk: Query<(&Pose, Has<LowDetail>, Has<Witness>), With<Folk>>,
    (clock, defs, diagnostics): (Res<DayClock>, Res<Defs>, Res<DiagnosticsStore>),
    (round, script, mut hud): (Res<Round>, Res<Script>, ResMut<Hud>),
) {
    let tick =
        diagnostics.get(&NpcDiagnosticsPlugin::TICK).and_then(|it| it.average()).unwrap_or(0.0);
    hud.status = format!(
        "Day {}, {} | Difficulty {} | Health {} | Purse {} | Witnesses {}\n{} people, {} in full detail | AI tick {tick:.2} ms",
        clock.day() + 1,
        clock.time(),
        defs.layers().first().map_or("normal", String::as_str),
        thief.health,
        if thief.has_purse { "taken" } else { "not taken" },
        folk.iter().filter(|(pose, _, is_witness)| *is_witness && pose.is_up()).count(),
        folk.iter().len(),
        folk.iter().filter(|(_, is_distant, _)| !is_distant).count(),
    );
    let offers = [
        (hands.purse(), "E: take the purse"),
        (hands.door(), "E: the door"),
        (hands.victim(), "F: knock out"),
    ];
    hud.prompt = offers.iter().find(|it| it.0.is_some()).map_or("", |it| it.1).into();
    hud.caption = if round.is_playing() { script.caption.into() } else { String::new() };
}
