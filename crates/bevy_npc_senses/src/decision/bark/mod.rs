//! What characters say. The library picks the moment, the speaker and the line's key; the words and
//! the sound are the game's.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::bark::Barked;
//! fn subtitle(mut barks: MessageReader<Barked>) {
//!     for bark in barks.read() {
//!         info!("{} says {}", bark.speaker, bark.line);
//!     }
//! }
//! ```

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    annotate::{Annotate, Annotations},
    attention::Attention,
    defs::{DefName, Defs, DefsAppExt, def_kind, named},
    interest::{InterestDef, InterestKind, InterestPlugin},
    machine::StateChanged,
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, Outbox, PluginNeeds, Pose, Simulation},
};

def_kind! {
    /// Something to say. Its name is the key of its line.
    pub struct BarkDef in "bark_lines" {
        /// It is said on entering a state for any of the reasons with these keys.
        reasons: Vec<String> = Vec::new(),
        /// If any are listed, only by one whose task is such a point. It then comes before other lines.
        about: Vec<DefName> = Vec::new() => named::<InterestDef>(),
        /// If given, only by one whose task is a `Noise`, `Smell` or `Visual`.
        kind: Option<InterestKind> = None,
        /// Seconds in which it is not said again, by the speaker or by anyone within `radius`.
        cooldown: f32 = 10.0 => 0.0..=3600.0,
        /// Metres.
        radius: f32 = 25.0 => 0.0..=10_000.0,
    }
}

/// Barks when its state changes. A guard has one if its def `barks`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose)]
#[doc(alias = "voice line")]
pub struct Voice {
    #[reflect(ignore)]
    wanted: Vec<DefName>,
    /// The lines that are cooling down: where each was said, and until when.
    #[reflect(ignore)]
    said: Vec<(DefName, Vec3, f64)>,
}

impl Voice {
    /// Says the line of this [`BarkDef`] at the end of the tick, unless that is cooling down.
    pub fn say(&mut self, line: impl Into<DefName>) {
        let line = line.into();
        if !self.wanted.contains(&line) {
            self.wanted.push(line);
        }
    }
}

/// A character says something.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Barked {
    /// Who.
    pub speaker: Entity,
    /// The name of the [`BarkDef`], such as `lost_him`. Built-in names never change.
    pub line: DefName,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Speaking;

/// [`Voice`]. Without it, nobody says anything.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BarkPlugin {}

impl Plugin for BarkPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<InterestPlugin>().withdraws::<Voice>() {
            return;
        }
        let speaking = Speaking.after(NpcStage::Move).run_if(PluginNeeds::are_met());
        let systems = (
            pick_lines.run_if(on_message::<StateChanged>),
            speak.run_if(any_with_component::<Voice>),
        );
        app.register_type::<Voice>()
            .add_def_kind::<BarkDef>()
            .add_built_in_defs("built-in barks", include_str!("barks.defs.ron"))
            .add_message::<StateChanged>()
            .add_message::<Barked>()
            .save_component::<Voice>("npc_voice")
            .add_systems(Annotate, annotate)
            .configure_sets(FixedUpdate, speaking)
            .add_to_step(Speaking, systems.chain());
    }
}

fn pick_lines(
    mut changes: MessageReader<StateChanged>,
    mut speakers: Query<(&mut Voice, Option<&Attention>)>,
    defs: Res<Defs>,
) {
    for change in changes.read() {
        let Ok((mut voice, attention)) = speakers.get_mut(change.entity) else { continue };
        let about = attention.and_then(Attention::task).map(|task| task.def);
        let kind = about.map(|name| defs.of::<InterestDef>().get(name).kind);
        let fitting = defs.of::<BarkDef>().iter().filter(|(_, def)| {
            def.reasons.iter().any(|key| *key == change.to.reason_key)
                && (def.about.is_empty() || about.is_some_and(|it| def.about.contains(&it)))
                && (def.kind.is_none() || def.kind == kind)
        });
        let best = fitting.min_by_key(|(_, def)| (def.about.is_empty(), def.kind.is_none()));
        best.into_iter().for_each(|(line, _)| voice.say(line));
    }
}

fn speak(
    mut speakers: ParamSet<(
        Query<(&Pose, &mut Voice), Changed<Voice>>,
        Query<(&Pose, &mut Voice)>,
    )>,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut barked: MessageWriter<Barked>,
) {
    let mut wanted = Outbox::default();
    for (pose, mut voice) in &mut speakers.p0() {
        let voice = voice.bypass_change_detection();
        for line in voice.wanted.drain(..).filter(|_| pose.is_active()) {
            wanted.push(pose.id(), (pose.who(), pose.position(), line));
        }
    }
    let mut speakers = speakers.p1();
    for (who, position, line) in wanted.drain() {
        let Some(def) = defs.of::<BarkDef>().require(line) else { continue };
        let is_said = speakers.iter().any(|(other, voice)| {
            let is_near =
                |place: Vec3| other.who() == who || place.distance(position) <= def.radius;
            voice
                .said
                .iter()
                .any(|&(said, place, until)| said == line && until >= sim.now() && is_near(place))
        });
        if !is_said && let Ok((_, mut voice)) = speakers.get_mut(who.entity) {
            voice.said.retain(|(.., until)| *until >= sim.now());
            voice.said.push((line, position, sim.now() + f64::from(def.cooldown)));
            barked.write(Barked { speaker: who.entity, line });
        }
    }
}

fn annotate(
    speakers: Query<(Entity, &Voice)>,
    sim: Res<Simulation>,
    mut notes: ResMut<Annotations>,
) {
    for (speaker, voice) in &speakers {
        if let Some((line, ..)) = voice.said.iter().rfind(|(.., until)| *until >= sim.now()) {
            notes.line(speaker, format_args!("Said: {line}"));
        }
    }
}
