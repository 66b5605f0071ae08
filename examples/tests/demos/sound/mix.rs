//! What the player hears in the demos.

use std::marker::PhantomData;

use bevy::prelude::*;
use npc_senses_demos::{
    cover::CoverDemo,
    kit::{
        Binding, Demo, Game, Intent, Options, Player,
        view::sound::{self, Mixer, PlaySound, SAMPLE_RATE, Sound, SoundSettings, Speak},
    },
    sheep::SheepDemo,
    stealth::Stealth,
};

use super::{is_clipped, level, peak};

/// Seconds.
const FRAME: f32 = 1.0 / 16.0;

/// A demo with its sound mixed.
struct Audible<D>(PhantomData<D>);

/// The kinds of sound that have been asked for.
#[derive(Resource, Default)]
struct Cued(Vec<Sound>);

impl<D: Demo> Demo for Audible<D> {
    const NAME: &str = D::NAME;
    const TITLE: &str = D::TITLE;
    const GOAL: &str = D::GOAL;
    const KEYS: &[Binding] = D::KEYS;
    type Flags = D::Flags;

    fn rules(app: &mut App) {
        D::rules(app);
        app.add_plugins(sound::mixing_plugin).init_resource::<Cued>().add_systems(Last, note_cues);
    }

    fn visuals(_: &mut App) {}

    fn is_news(event: &bevy_npc_senses::scenario::JournalEvent) -> bool {
        D::is_news(event)
    }
}

fn note_cues(
    mut cues: MessageReader<PlaySound>,
    mut lines: MessageReader<Speak>,
    mut cued: ResMut<Cued>,
) {
    for sound in cues.read().map(|cue| cue.sound).chain(lines.read().map(|_| Sound::Voice)) {
        if !cued.0.contains(&sound) {
            cued.0.push(sound);
        }
    }
}

/// Plays on, and returns what the left and the right ear hear.
fn listen<D: Demo>(game: &mut Game<Audible<D>>, seconds: f32) -> [Vec<f32>; 2] {
    let mut frames = Vec::new();
    for frame in 1..=(seconds / FRAME) as usize {
        let mixer = game.play_for(FRAME).world().resource::<Mixer>();
        while frames.len() < (frame as f32 * FRAME * SAMPLE_RATE as f32) as usize {
            frames.extend(mixer.next_block());
        }
    }
    [0, 1].map(|ear| frames.iter().map(|frame| frame[ear]).collect())
}

/// A demo in which only this sound is played.
fn only<D: Demo>(sound: Sound) -> Game<Audible<D>> {
    let mut game = Game::new(Options::seeded(0));
    game.world_mut().resource_mut::<SoundSettings>().levels.retain(|other, _| *other == sound);
    game
}

fn eye<D: Demo>(game: &mut Game<D>) -> Vec3 {
    let player = game.named("player");
    game.world().get::<Player>(player).unwrap().eye()
}

/// The level in each ear of a bell that rings this far from the player's head.
fn bell(game: &mut Game<Audible<SheepDemo>>, offset: Vec3) -> [f32; 2] {
    let position = eye(game) + offset;
    game.world_mut().write_message(PlaySound::at(Sound::Bell, position));
    listen(game, 2.5).map(|ear| level(&ear))
}

fn check_scripted_round<D: Demo>(seconds: f32, expected: &[Sound]) {
    let mut game = Game::<Audible<D>>::new(Options::seeded(0).autoplay());
    for ear in listen(&mut game, seconds) {
        println!("{}: peak {:.2}, RMS {:.1} dB", D::NAME, peak(&ear), level(&ear));
        assert!((-45.0..-15.0).contains(&level(&ear)) && !is_clipped(&ear));
    }
    let cued = &game.world().resource::<Cued>().0;
    assert!(expected.iter().all(|sound| cued.contains(sound)), "only {cued:?}");
    let mut silent = Game::<D>::new(Options::seeded(0).autoplay());
    assert_eq!(silent.play_until(game.round().seconds()).transcript(), game.transcript());
}

#[test]
fn the_heist_is_heard_and_goes_as_it_does_in_silence() {
    use Sound::*;
    check_scripted_round::<Stealth>(120.0, &[Step, Crash, Flush, Bang, Shot, Door]);
}

#[test]
fn the_farm_is_heard_and_goes_as_it_does_in_silence() {
    check_scripted_round::<SheepDemo>(60.0, &[Sound::Bleat, Sound::Bark, Sound::Shot]);
}

#[test]
fn the_raid_is_heard_and_goes_as_it_does_in_silence() {
    check_scripted_round::<CoverDemo>(30.0, &[Sound::Step, Sound::Shot, Sound::Voice]);
}

#[test]
fn a_sound_is_in_the_nearer_ear_and_fades_with_distance_and_behind_walls() {
    let mut game = only::<SheepDemo>(Sound::Bell);
    game.world_mut().resource_mut::<Intent>().face(Vec3::NEG_Z);
    let [left, right] = bell(&mut game, Vec3::new(-10.0, 3.0, 0.0));
    assert!(left > right + 10.0, "{left} and {right} dB");
    game.world_mut().resource_mut::<Intent>().face(Vec3::Z);
    let [left, right] = bell(&mut game, Vec3::new(-10.0, 3.0, 0.0));
    assert!(right > left + 10.0, "turned round, {left} and {right} dB");

    let [near, far, buried] = [20.0, 40.0, -20.0].map(|up| bell(&mut game, Vec3::Y * up)[0]);
    assert!((near - far - 6.0).abs() < 0.5, "{near} and {far} dB");
    assert!(buried < near - 6.0, "{near} and {buried} dB");
}

#[test]
fn everything_at_once_at_arms_length_does_not_clip() {
    let mut game = Game::<Audible<SheepDemo>>::new(Options::seeded(0));
    let beside = eye(&mut game) + Vec3::X;
    let volley = Sound::ALL.into_iter().chain([Sound::Shot; 9]);
    game.world_mut().write_message_batch(volley.map(|sound| PlaySound::at(sound, beside)));
    let ears = listen(&mut game, 3.0);
    assert!(ears.iter().all(|ear| !is_clipped(ear)));
    assert!(ears.iter().any(|ear| peak(ear) > 0.8));
}

#[test]
fn a_character_says_one_line_at_a_time() {
    let hear = |lines: &[&str]| {
        let mut game = only::<SheepDemo>(Sound::Voice);
        let speaker = game.named("player");
        game.world_mut().write_message_batch(lines.iter().map(|line| Speak::new(speaker, *line)));
        listen(&mut game, 1.0)
    };
    let first = hear(&["halt"]);
    assert!(level(&first[0]) > -30.0);
    assert!(first != hear(&["who_is_there"]));
    assert!(first == hear(&["halt", "who_is_there"]));
}
