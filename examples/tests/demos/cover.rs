//! The cover demo.

use bevy::prelude::*;
use bevy_npc_senses::{
    cover::{CoverSpots, Gunman},
    prelude::*,
    sim::Problems,
};
use npc_senses_demos::{
    cover::{CoverDemo, Objective, Officer, RELOAD, SHOOT, Smoke, THROW, Toughness},
    kit::{Game, Intent, Options, Player},
};

type Raid = Game<CoverDemo>;

fn scripted(seed: u64) -> Raid {
    Game::new(Options::seeded(seed).autoplay())
}

/// A round in which the officer stands at `(x, z)`, and only the gunmen named are alive.
fn staged(x: f32, z: f32, alive: &[&str]) -> Raid {
    let mut game = Raid::new(Options::seeded(1));
    let world = game.world_mut();
    let mut gunmen = world.query_filtered::<(&Name, &mut Condition), With<Gunman>>();
    for (_, mut condition) in gunmen.iter_mut(world).filter(|it| !alive.contains(&it.0.as_str())) {
        *condition = Condition::Dead;
    }
    place(&mut game, "player", x, z);
    game.play_for(0.1);
    game
}

fn place(game: &mut Raid, name: &str, x: f32, z: f32) {
    get::<Transform>(game, name).translation = Vec3::new(x, 0.0, z);
}

fn get<'a, C: Component<Mutability = bevy::ecs::component::Mutable>>(
    game: &'a mut Raid,
    name: &str,
) -> Mut<'a, C> {
    let entity = game.named(name);
    game.world_mut().get_mut(entity).unwrap()
}

/// Turns to a point, presses a key, and waits until the pistol could fire again.
fn act(game: &mut Raid, action: &str, toward: Vec3) {
    let eye = get::<Player>(game, "player").eye();
    game.world_mut().resource_mut::<Intent>().face(toward - eye);
    game.play_for(0.02).world_mut().resource_mut::<Intent>().press(action);
    game.play_for(0.3);
}

#[test]
fn the_scripted_officer_wins_a_real_fight() {
    for seed in 0..3 {
        let mut game = scripted(seed);
        assert!(game.play_out().is_some_and(|outcome| outcome.won), "{}", game.transcript());
        let story = game.transcript();
        let mut gunmen = game.world_mut().query_filtered::<&Condition, With<Gunman>>();
        assert_eq!(gunmen.iter(game.world()).filter(|it| **it == Condition::Dead).count(), 9);
        for line in ["enters TakeCover", "enters Shoot", "The officer is hit", "throws smoke"] {
            assert!(story.contains(line), "seed {seed} has no \"{line}\"");
        }
        assert_eq!(game.world().resource::<Problems>().messages(), Vec::<String>::new());
    }
}

#[test]
#[ignore = "a long measurement"]
fn the_scripted_officer_wins_on_nine_seeds_in_ten() {
    let wins = (0..20).filter(|&seed| scripted(seed).play_out().is_some_and(|it| it.won)).count();
    println!("he wins {wins} of 20");
    assert!(wins >= 18);
}

#[test]
fn the_journal_is_the_same_at_any_frame_rate_and_across_a_pause_and_a_restart() {
    const SECONDS: f32 = 25.0;
    let mut game = scripted(4).at_fps(60.0);
    let journal = game.play_until(SECONDS).transcript();
    assert!(journal.contains("fires towards"));
    for frames in [vec![1.0 / 15.0], vec![1.0 / 240.0], vec![0.003, 0.11, 0.016, 0.047]] {
        assert_eq!(scripted(4).with_frames(frames).play_until(SECONDS).transcript(), journal);
    }
    game.restart().play_until(9.0).pause_for(50);
    assert_eq!(game.play_until(SECONDS).transcript(), journal);
    assert_ne!(scripted(5).play_until(SECONDS).transcript(), journal);
}

#[test]
fn an_officer_who_stands_in_the_open_loses() {
    let mut game = staged(-4.0, 12.0, &["Rico", "Chuy", "Nando", "Beto"]);
    act(&mut game, SHOOT, Vec3::Y * 100.0);
    assert_eq!(game.play_until(60.0).round().outcome().unwrap().why, "The officer is down.");
}

#[test]
fn a_crate_that_is_shot_to_pieces_takes_its_spots_with_it() {
    let (mut game, target) = (staged(-2.0, 12.0, &[]), Vec3::new(-2.0, 0.6, 8.5));
    let spots = |game: &Raid| game.world().resource::<CoverSpots>().within(target, 2.0).count();
    (0..4).for_each(|_| act(&mut game, SHOOT, target));
    assert!(spots(&game) > 0);
    act(&mut game, SHOOT, target);
    assert_eq!(spots(game.play_for(0.2)), 0);
}

#[test]
fn smoke_hides_the_officer_until_it_clears() {
    let mut game = staged(-17.5, 23.0, &["Rico"]);
    place(&mut game, "Rico", -7.0, 23.0);
    get::<Transform>(&mut game, "Rico").look_to(Vec3::NEG_X, Vec3::Y);
    let (player, rico) = (game.named("player"), game.named("Rico"));
    // He has seen his colleagues' bodies, and would turn to them.
    let afresh = (NavAgent::default().with_motion(Motion::Rooted), Memory::default());
    game.world_mut().entity_mut(rico).insert(afresh);
    let sees =
        |game: &mut Raid| get::<Memory>(game, "Rico").of(player).is_some_and(|it| it.visible);
    assert!(sees(game.play_for(1.0)));

    act(&mut game, THROW, Vec3::new(-13.5, 0.0, 23.0));
    assert!(!sees(game.play_for(1.0)));
    assert_eq!(get::<Officer>(&mut game, "player").grenades, 2);
    assert!(sees(game.play_for(14.0)));
    assert_eq!(game.world_mut().query::<&Smoke>().iter(game.world()).count(), 0);
}

#[test]
fn three_hits_kill_reloading_takes_spare_rounds_and_the_fallen_leave_more() {
    let mut game = staged(-10.0, 22.0, &["Rico"]);
    place(&mut game, "Rico", -14.0, 22.0);
    let rico = game.named("Rico");
    game.world_mut().entity_mut(rico).insert(Suspended);
    for left in [2, 1, 0] {
        act(&mut game, SHOOT, Vec3::new(-14.0, 1.2, 22.0));
        assert_eq!(get::<Toughness>(&mut game, "Rico").0, left);
    }
    assert_eq!(*get::<Condition>(&mut game, "Rico"), Condition::Dead);

    act(&mut game, RELOAD, Vec3::ZERO);
    act(&mut game, SHOOT, Vec3::ZERO);
    place(&mut game, "player", -13.5, 22.0);
    let officer = get::<Officer>(game.play_for(1.5), "player");
    assert_eq!((officer.loaded, officer.spare), (12, 48 - 3 + 6));
}

#[test]
fn a_gunman_takes_an_objective_back_and_the_round_is_won_only_when_all_are_held() {
    let mut game = staged(13.5, 6.0, &["Rico"]);
    let rico = game.named("Rico");
    game.world_mut().entity_mut(rico).insert(Suspended);
    assert!(get::<Objective>(game.play_for(3.1), "the truck").held);
    place(&mut game, "Rico", 13.5, 6.0);
    for x in [14.0, -14.5] {
        place(&mut game, "player", x, -20.5);
        game.play_for(3.1);
    }
    assert!(!get::<Objective>(&mut game, "the truck").held);

    *get::<Condition>(&mut game, "Rico") = Condition::Dead;
    assert!(game.play_for(1.0).round().is_playing());
    place(&mut game, "player", 13.5, 6.0);
    assert!(game.play_for(3.1).round().outcome().is_some_and(|outcome| outcome.won));
}

#[test]
fn running_out_of_rounds_loses_only_once_there_are_none_to_find() {
    let mut game = staged(1.0, 21.5, &["Paco"]);
    let mut officer = get::<Officer>(&mut game, "player");
    (officer.loaded, officer.spare) = (0, 0);
    assert!(game.play_for(1.0).round().is_playing());
    for name in ["the truck", "the cash", "the lab"] {
        get::<Objective>(&mut game, name).searched = true;
    }
    assert!(game.play_for(0.1).round().outcome().is_some_and(|outcome| !outcome.won));
}
