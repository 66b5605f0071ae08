//! The player's own state, and what the keys would do.

use bevy::prelude::*;
use bevy_npc_senses::{light::Lights, prelude::*, senses::Disguise};

use super::{GOLD, RED};
use crate::{
    kit::{
        Options, Player, Round,
        view::{Hud, Meter},
    },
    stealth::{
        Flags, Heist, HeistDef, Item,
        fight::Cosh,
        reach::{Reach, STENCH},
        script::Script,
    },
};

/// Seconds for which a wound reddens the view.
const WINCE: f32 = 0.6;

pub(super) fn fill(
    player: Single<(Entity, &Perceivable, &Emitter, Option<&Disguise>), With<Player>>,
    (items, names): (Query<(&Item, &Name)>, Query<&Name>),
    (reach, cosh, lights): (Reach, Cosh, Lights),
    (heist, round, defs): (Res<Heist>, Res<Round>, Res<Defs>),
    (options, flags, script): (Res<Options>, Res<Flags>, Res<Script>),
    mut hud: ResMut<Hud>,
) {
    let (def, (me, perceivable, emitter, disguise)) = (HeistDef::of(&defs), *player);
    let held = items.iter().find(|(item, _)| item.is_held());
    let lines = [
        Some(format!(
            "Health {}   Bullets {}",
            def.health.saturating_sub(heist.wounds),
            def.bullets.saturating_sub(heist.shots)
        )),
        held.map(|(_, name)| format!("Holding the {name}")),
        disguise.map(|it| match it.faction.as_str() {
            "guards" => "Dressed as a guard: keep away from the captain".into(),
            _ => "Dressed as a servant: keep out of the study".into(),
        }),
        emitter.emits(STENCH).then(|| "You stink: wash at the kitchen sink".into()),
        heist.has_loot.then(|| "You have the goose: get to the gate".into()),
        heist.alarm(&round).map(|left| format!("ALARM: the gate is barred for {left:.0} s")),
    ];
    hud.status = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let (word, light) =
        if perceivable.concealed { ("Hidden", 0.0) } else { ("Light", lights.on(me)) };
    hud.meters = vec![(word.into(), Meter::new(light, GOLD))];

    let name = |entity| names.get(entity).map_or("", Name::as_str);
    let prompts = [
        cosh.victim().map(|guard| format!("F: knock out {}", name(guard))),
        reach.focus().map(|(thing, usage)| format!("E: {}", usage.describe(name(thing)))),
    ];
    hud.prompt = prompts.into_iter().flatten().collect::<Vec<_>>().join("\n");
    hud.caption =
        if options.autoplay { script.caption(&defs, flags.plan).into() } else { String::new() };

    let wince = heist.last_wound.map_or(0.0, |time| 1.0 - (round.seconds() - time) / WINCE);
    let siren = heist.alarm(&round).map_or(0.0, |left| 0.03 * (left * 3.0).sin().abs());
    hud.tint = Some(RED.with_alpha((wince * 0.1).max(siren)));
}
