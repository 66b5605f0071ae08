//! Which of the library's happenings make which sounds.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_npc_senses::{
    bark::Barked,
    interest::{InterestDef, InterestKind},
    navigation::DoorUsed,
    prelude::*,
};
use rand::RngExt;

use super::{PlaySound, Sound, SoundSettings, Speak};
use crate::kit::{Player, Round};

type Armed = Or<(With<Guard>, With<Gunman>)>;

pub(super) fn plugin(app: &mut App) {
    let cues = (barks, noises, shots, doors, alarms, steps, bleats).chain();
    app.add_systems(FixedPostUpdate, cues.run_if(|round: Res<Round>| round.has_begun()));
}

/// Whatever a character could hear, the player hears too.
fn noises(
    points: Query<&InterestPoint>,
    (characters, armed): (Query<(), With<Pose>>, Query<(), Armed>),
    (defs, sim, settings): (Res<Defs>, Res<Simulation>, Res<SoundSettings>),
    (mut cues, mut lines): (MessageWriter<PlaySound>, MessageWriter<Speak>),
) {
    for point in points.iter().filter(|point| point.is_new(&sim)) {
        let def = defs.of::<InterestDef>().get(point.def());
        if def.kind != InterestKind::Noise {
            continue;
        }
        let sound = settings.noises.get(&point.def()).copied().unwrap_or(Sound::Thud);
        let cue = match (sound, point.source().filter(|source| characters.contains(*source))) {
            (Sound::Voice, Some(speaker)) => {
                lines.write(Speak::new(speaker, point.def().as_str()));
                continue;
            }
            (Sound::Shot, Some(shooter)) if armed.contains(shooter) => continue,
            (_, Some(character)) => PlaySound::on(sound, character),
            (_, None) => PlaySound::at(sound, point.position() + Vec3::Y * def.height),
        };
        let loudness = point.radius(def) / def.notice_radius;
        cues.write(cue.loudness(if loudness.is_finite() { loudness } else { 1.0 }));
    }
}

/// A shot's noise appears a tick later, which is never for the shot that ends the round.
fn shots(mut shots: MessageReader<Shot>, mut cues: MessageWriter<PlaySound>) {
    cues.write_batch(shots.read().map(|shot| PlaySound::at(Sound::Shot, shot.from)));
}

fn doors(mut doors: MessageReader<DoorUsed>, mut cues: MessageWriter<PlaySound>) {
    cues.write_batch(doors.read().map(|used| PlaySound::on(Sound::Door, used.by)));
}

fn alarms(mut alarms: MessageReader<AlarmRaised>, mut cues: MessageWriter<PlaySound>) {
    cues.write_batch(alarms.read().map(|alarm| PlaySound::on(Sound::Bell, alarm.guard)));
}

/// For people whose steps are not already noises.
fn steps(
    people: Query<(Entity, &Pose, Option<&Emitter>), Or<(Armed, With<Player>)>>,
    (sim, settings): (Res<Simulation>, Res<SoundSettings>),
    mut strides: Local<EntityHashMap<f32>>,
    mut cues: MessageWriter<PlaySound>,
) {
    strides.retain(|person, _| people.contains(*person));
    for (person, pose, emitter) in &people {
        if !pose.is_up() || emitter.is_some_and(|emitter| emitter.emits("footsteps")) {
            continue;
        }
        let (speed, stride) = (pose.velocity().xz().length(), strides.entry(person).or_default());
        *stride += (speed / settings.stride).min(settings.most_steps) * sim.dt();
        if *stride >= 1.0 {
            *stride -= 1.0;
            let loudness = (speed / settings.running_speed).min(1.0);
            cues.write(PlaySound::on(Sound::Step, person).loudness(loudness));
        }
    }
}

/// A wolf in disguise bleats like the rest, or its silence would give it away.
fn bleats(
    herd: Query<(Entity, &Pose, Option<&Wolf>), With<Flocking>>,
    mut bites: MessageReader<Bite>,
    (sim, settings): (Res<Simulation>, Res<SoundSettings>),
    mut cues: MessageWriter<PlaySound>,
) {
    cues.write_batch(bites.read().map(|bite| PlaySound::on(Sound::Bleat, bite.sheep)));
    let share = sim.dt() / herd.iter().len() as f32;
    for (animal, pose, wolf) in &herd {
        let is_bolting = pose.velocity().length() > settings.bolting_speed;
        let rate = if is_bolting { settings.scared_bleats } else { settings.calm_bleats };
        let is_due = sim.rng(pose.id(), "bleat").random::<f32>() < rate * share;
        if is_due && pose.is_up() && !wolf.is_some_and(Wolf::is_berserk) {
            cues.write(PlaySound::on(Sound::Bleat, animal));
        }
    }
}

fn barks(mut barks: MessageReader<Barked>, mut lines: MessageWriter<Speak>) {
    lines.write_batch(barks.read().map(|bark| Speak::new(bark.speaker, bark.line.as_str())));
}
