//! The town demo.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, props::PropUser, sim::LowDetail};
use npc_senses_demos::{
    kit::{Game, Intent, Options},
    town::{DIFFICULTY, Flags, Folk, TownDemo, USE},
};

type Town = Game<TownDemo>;

fn at_time(time: &str) -> Town {
    Game::with_flags(Options::seeded(1), Flags { time: time.parse().ok() })
}

fn press(game: &mut Town, action: &str) {
    game.world_mut().resource_mut::<Intent>().press(action);
    game.play_for(0.1);
}

#[test]
fn the_scripted_thief_wins_after_a_day_and_a_night() {
    let mut game = Town::new(Options::seeded(0).autoplay());
    assert!(game.play_out().is_some_and(|outcome| outcome.won), "{}", game.transcript());
    let story = game.transcript();
    let beats = [
        "night porter stops using bunks",
        "merchant's house is loaded",
        "merchant witnesses theft",
        "merchant is down",
        "merchant's house is unloaded",
    ];
    beats.iter().fold(0, |from, beat| {
        from + story[from..].find(beat).unwrap_or_else(|| panic!("no \"{beat}\" in\n{story}"))
    });
    assert_eq!(game.world().resource::<DayClock>().day(), 1);
    assert_eq!(game.world().resource::<Problems>().messages(), [""; 0]);
}

#[test]
fn three_hundred_are_where_the_hour_has_them_and_the_far_ones_are_in_low_detail() {
    // At night, some finish a chat by their beds first.
    for (time, seconds, least_asleep, most_asleep) in
        [("09:00", 4.0, 2, 5), ("01:00", 16.0, 300, 310)]
    {
        let mut game = at_time(time);
        let world = game.play_for(seconds).world_mut();
        let mut folk =
            world.query_filtered::<(Option<&PropUser>, &Perceiver, Has<LowDetail>), With<Folk>>();
        // Shoppers are often between stalls.
        let using = folk.iter(world).filter(|it| it.0.and_then(PropUser::seat).is_some()).count();
        let (asleep, distant) = (
            folk.iter(world).filter(|it| it.1.is_asleep()).count(),
            folk.iter(world).filter(|it| it.2).count(),
        );
        assert!(
            using >= 295 && distant > 50 && (least_asleep..=most_asleep).contains(&asleep),
            "{time}: {using}, {distant}, {asleep}"
        );
    }
}

#[test]
fn a_witness_who_is_let_go_brings_the_watch() {
    let mut game = at_time("23:00");
    let player = game.named("player");
    let go = |game: &mut Town, x, z, seconds| {
        game.world_mut().get_mut::<Transform>(player).unwrap().translation = Vec3::new(x, 0.0, z);
        game.play_for(seconds);
    };
    game.world_mut().resource_mut::<Intent>().face(Vec3::Z);
    go(&mut game, 1.0, -21.8, 3.0);
    press(&mut game, USE);
    go(&mut game, -3.0, -23.5, 90.0);
    assert!(
        game.round().outcome().is_some_and(|it| it.why.contains("heard of the theft")),
        "{}",
        game.transcript()
    );
}

#[test]
fn the_difficulty_key_goes_round_and_a_restart_plays_the_same() {
    let mut game = Town::new(Options::seeded(2).autoplay());
    let story = game.play_until(12.0).transcript();
    for layers in [&["hard"][..], &["easy"], &[], &["hard"]] {
        press(&mut game, DIFFICULTY);
        assert_eq!(game.world().resource::<Defs>().layers(), layers);
    }
    assert_eq!(game.restart().play_until(12.0).transcript(), story);
}
