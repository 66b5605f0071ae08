//! The sheep demo, played headless.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_npc_senses::{flock::*, prelude::*, sim::SimId};
use npc_senses_demos::{
    kit::{Game, Intent, Options, Player},
    sheep::{Farm, Flags, Rifle, SheepDemo},
};

type Sheepfold = Game<SheepDemo>;

fn farm(game: &Sheepfold) -> &Farm {
    game.world().resource()
}

fn position(game: &Sheepfold, entity: Entity) -> Vec3 {
    game.world().get::<Transform>(entity).unwrap().translation
}

/// Turns to a point, and presses a key.
fn act(game: &mut Sheepfold, point: Vec3, action: &str) {
    let player = game.named("player");
    let eye = game.world().get::<Player>(player).unwrap().eye();
    let mut intent = game.world_mut().resource_mut::<Intent>();
    intent.face(point - eye);
    intent.press(action);
    game.play_for(0.03);
}

/// Stands an animal in the open, just below the lookout, and gives the middle of its body.
fn bring_near(game: &mut Sheepfold, name: &str) -> (Entity, Vec3) {
    let animal = game.named(name);
    let mesh = game.world().resource::<Navigation>().mesh().unwrap();
    let place = mesh.locate(Vec3::new(3.0, 2.0, 18.0), 1.0, 5.0).unwrap().position;
    game.world_mut().get_mut::<Transform>(animal).unwrap().translation = place;
    game.play_for(0.03);
    (animal, place + Vec3::Y * 0.55)
}

/// Games won, of this many seeds. Every game must end.
fn wins(seeds: u64, autoplay: bool) -> u64 {
    let (mut won, mut sheep, mut seconds) = (0, 0, 0.0);
    for seed in 0..seeds {
        let mut game = Sheepfold::new(Options { autoplay, ..Options::seeded(seed) });
        let outcome = game.play_out().unwrap_or_else(|| panic!("seed {seed} never ended"));
        println!("seed {seed}, {:.0} s: {outcome}", game.round().seconds());
        assert_eq!(game.world().resource::<bevy_npc_senses::sim::Problems>().messages(), [""; 0]);
        won += u64::from(outcome.won);
        sheep += farm(&game).sheep;
        seconds += game.round().seconds();
    }
    let mean = |sum: f32| sum / seeds as f32;
    println!(
        "won {won} of {seeds}, in {:.0} s with {:.1} sheep left",
        mean(seconds),
        mean(sheep as f32)
    );
    won
}

#[test]
fn shepherd_who_watches_and_uses_the_dog_wins_most_games() {
    assert!(wins(4, true) >= 3);
}

#[test]
fn player_who_does_nothing_loses() {
    assert_eq!(wins(2, false), 0);
}

#[test]
#[ignore = "a longer measurement"]
fn over_fifty_seeds_the_shepherd_wins_most_games_and_an_idle_player_none() {
    let (shepherd, idle) = (wins(50, true), wins(50, false));
    assert!(shepherd > 25 && idle == 0);
}

/// The story and every position, bit for bit.
fn record(game: &mut Sheepfold) -> (String, Vec<Vec3>) {
    let places = |all: Query<(&SimId, &Transform)>| {
        all.iter().sort::<&SimId>().map(|(_, place)| place.translation).collect::<Vec<_>>()
    };
    game.play_out();
    (game.transcript(), game.world_mut().run_system_once(places).unwrap())
}

#[test]
fn game_is_the_same_at_any_frame_rate_across_a_pause_and_after_a_restart() {
    let game = |seed| Sheepfold::new(Options::seeded(seed).autoplay());
    let mut first = game(1).at_fps(60.0);
    let expected = record(&mut first);
    assert!(expected.0.contains("The shot") && expected.0.contains("Hunting"), "{}", expected.0);
    assert_eq!(record(&mut game(1).at_fps(15.0)), expected);
    assert_eq!(record(&mut game(1).at_fps(240.0)), expected);
    assert_eq!(record(&mut game(1).with_frames([0.003, 0.11, 0.017, 0.05, 0.2])), expected);
    assert_eq!(record(game(1).at_fps(60.0).play_until(9.3).pause_for(200)), expected);
    assert_eq!(record(first.restart()), expected);
    assert_ne!(record(&mut game(2)), expected);
}

#[test]
fn flag_sets_the_size_of_the_herd() {
    for (count, flocks) in [(1, 1), (7, 4), (300, 4)] {
        let mut game = Sheepfold::with_flags(Options::seeded(0), Flags { sheep: Some(count) });
        assert_eq!(farm(game.play_for(1.0)).sheep, count as usize);
        assert_eq!(game.world().resource::<Flocks>().iter().count(), flocks);
    }
}

#[test]
fn scope_narrows_what_counts_as_observed() {
    let mut game = Sheepfold::new(Options::seeded(0));
    let (wolf, flank) = bring_near(&mut game, "wolf 1");
    let mut acts_after = |action| {
        // About 8 degrees to its side.
        act(&mut game, flank + Vec3::X * 2.3, action);
        game.world().get::<Machine<WolfState>>(wolf).unwrap().state() == WolfState::Acting
    };
    assert_eq!(["nothing", "scope", "scope"].map(&mut acts_after), [true, false, true]);
}

#[test]
fn shot_kills_what_it_hits_and_startles_the_flocks() {
    let mut game = Sheepfold::new(Options::seeded(0));
    let (player, bystander) = (game.named("player"), game.named("sheep 2"));
    let (_, flank) = bring_near(&mut game, "sheep 1");
    let range = |game: &Sheepfold| position(game, bystander).distance(position(game, player));
    let before = range(&game);
    act(&mut game, flank, "fire");
    act(&mut game, flank, "fire");
    assert_eq!(game.world().get::<Rifle>(player).unwrap().bullets, 4, "it must reload first");
    assert_eq!((farm(&game).sheep, farm(&game).wolves), (31, 3));
    assert!(range(game.play_for(1.5)) > before + 1.5);
}

#[test]
fn killing_the_last_wolf_with_the_last_bullet_wins() {
    let mut game = Sheepfold::new(Options::seeded(0));
    let player = game.named("player");
    game.world_mut().get_mut::<Rifle>(player).unwrap().bullets = 3;
    for name in ["wolf 1", "wolf 2", "wolf 3"] {
        assert!(game.play_for(1.1).round().is_playing());
        let (_, flank) = bring_near(&mut game, name);
        act(&mut game, flank, "fire");
    }
    assert!(game.round().outcome().is_some_and(|outcome| outcome.won), "{}", game.transcript());
}

#[test]
fn running_out_of_bullets_loses_after_a_berserk_finale() {
    let mut game = Sheepfold::new(Options::seeded(0));
    for _ in 0..5 {
        act(game.play_for(1.1), Vec3::Y * 100.0, "fire");
    }
    let last_shot = game.round().seconds();
    let outcome = game.play_out().unwrap();
    assert!(!outcome.won && outcome.why.contains("bullets"));
    assert!((game.round().seconds() - last_shot - 8.0).abs() < 0.1);
    assert!(farm(&game).sheep <= 32 - 6, "{}", game.transcript());
}

#[test]
fn dog_goes_down_the_steps_to_the_place_aimed_at_and_comes_back_up() {
    let mut game = Sheepfold::new(Options::seeded(0));
    act(&mut game, Vec3::Y * 100.0, "dog");
    assert!(game.transcript().contains("Aim at the pasture"));
    let (_, flank) = bring_near(&mut game, "wolf 1");
    act(&mut game, flank, "dog");
    let (dog, player) = (game.named("dog"), game.named("player"));
    assert!(game.world().get::<Dog>(dog).unwrap().place().distance(flank) < 1.0);
    let mut last = position(&game, dog);
    while game.play_for(0.05).world().get_entity(dog).is_ok() && game.round().seconds() < 40.0 {
        last = position(&game, dog);
    }
    assert!(game.transcript().contains("The dog has found a wolf!"), "{}", game.transcript());
    assert!(last.distance(position(&game, player)) < 2.5, "{last}");
}
