//! What is said within earshot, in words.

use bevy::prelude::*;
use bevy_npc_senses::{bark::Barked, prelude::*};

use crate::{
    kit::{Player, Round, view::Hud},
    stealth::{HeistDef, def::SubtitleDef},
};

/// The lines on screen, each with the second of the round at which it was said.
#[derive(Resource, Default)]
struct Subtitles(Vec<(f32, String)>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Subtitles>()
        .add_systems(FixedLast, listen)
        .add_systems(Update, show.run_if(|round: Res<Round>| round.has_begun()));
}

fn listen(
    mut barks: MessageReader<Barked>,
    (player, speakers): (Single<&Player>, Query<(&Name, &Pose)>),
    (defs, round): (Res<Defs>, Res<Round>),
    mut subtitles: ResMut<Subtitles>,
) {
    for bark in barks.read() {
        let Ok((name, pose)) = speakers.get(bark.speaker) else { continue };
        if pose.position().distance(player.eye()) <= HeistDef::of(&defs).earshot {
            let words = defs.of::<SubtitleDef>().find(bark.line);
            let words = words.map_or(bark.line.as_str(), |it| it.text.as_str());
            subtitles.0.push((round.seconds(), format!("{name}: \"{words}\"")));
        }
    }
}

fn show(
    mut subtitles: ResMut<Subtitles>,
    (defs, round): (Res<Defs>, Res<Round>),
    mut hud: ResMut<Hud>,
) {
    let shown = 0.0..HeistDef::of(&defs).subtitle_time;
    subtitles.0.retain(|(time, _)| shown.contains(&(round.seconds() - time)));
    hud.subtitles =
        subtitles.0.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n");
}
