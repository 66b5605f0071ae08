//! Place queries, against what can be worked out without the library.

use bevy_npc_senses::{places::*, sim::Budgets};

use super::*;

fn seeker(stage: &mut Stage, place: Vec3) -> Entity {
    stage.character((Perceiver::default(), PlaceSeeker::default()), place, Vec3::Z)
}

#[track_caller]
fn ask(stage: &mut Stage, asker: Entity, def: &str) -> PlaceAnswer {
    stage.get_mut::<PlaceSeeker>(asker).ask(def);
    stage.run_until(1.0, |it| it.get::<PlaceSeeker>(asker).status() != PlaceStatus::Asking);
    stage.get::<PlaceSeeker>(asker).answer().unwrap().clone()
}

#[test]
fn the_winner_is_the_best_hidden_place_that_brute_force_finds() {
    let mut found = 0;
    for seed in 0..12 {
        let mut level = RandomLevel::new(seed, 30.0, 14);
        let mut stage = level.stage();
        stage.defs(
            r#"places: {"hiding": (must: [HiddenFrom(Enemy)], prefer: [(FarFrom(Enemy), 1)])}"#,
        );
        let (me, enemy) = (seeker(&mut stage, level.clear_place()), level.clear_place());
        let news = Stimulus::new(None, enemy, Sense::Report).with_awareness(1.0);
        stage.settle().get_mut::<Memory>(me).sense(news);
        let answer = ask(stage.tick(), me, "hiding");

        let is_hidden = |place: &Vec3| {
            [1.6, 0.8].iter().all(|up| level.blocks(enemy + Vec3::Y * 1.6, place + Vec3::Y * *up))
        };
        let score = |place: Vec3| place.distance(enemy).min(20.0);
        let reached = answer.candidates.iter().filter(|it| it.1 != PlaceVerdict::OutOfReach);
        let best = reached.map(|it| it.0).filter(is_hidden).map(score).reduce(f32::max);
        assert!(answer.winner().iter().all(is_hidden), "seed {seed}: {answer}");
        let (ours, best) = (answer.winner().map_or(-1.0, score), best.unwrap_or(-1.0));
        assert!((ours - best).abs() < 1e-3, "seed {seed}: {ours} and not {best}: {answer}");
        found += usize::from(answer.winner().is_some());
    }
    assert!(found >= 10, "{found}");
}

#[test]
fn a_place_is_one_askers_until_it_lets_go_and_the_budget_holds() {
    let mut stage = Stage::floor(30.0);
    stage.defs(r#"places: {"seat": (candidates: Marked("seat"), radius: 20)}"#);
    stage.world().resource_mut::<Budgets>().place_queries = 1;
    let seats = [at(5.0, 5.0), at(8.0, 5.0)];
    for seat in seats {
        stage.spawn((PlaceMark("seat".into()), Transform::from_translation(seat)));
    }
    let askers = [0.0, -2.0, -4.0].map(|x| seeker(&mut stage, at(x, 0.0)));
    stage.settle().tick();
    askers.iter().for_each(|it| stage.get_mut::<PlaceSeeker>(*it).ask("seat"));
    let statuses = |stage: &Stage| askers.map(|it| stage.get::<PlaceSeeker>(it).status());
    let is_at = |status, seat| matches!(status, PlaceStatus::Found(it) if apart(it, seat) < 0.1);
    assert_eq!(statuses(stage.tick())[1..], [PlaceStatus::Asking; 2]);
    let [first, second, third] = statuses(stage.tick().tick());
    assert!(is_at(first, seats[0]) && is_at(second, seats[1]), "{first:?} {second:?}");
    assert_eq!(third, PlaceStatus::NothingFound);
    let why = stage.get::<PlaceSeeker>(askers[2]).answer().unwrap().to_string();
    assert_eq!(why, "\"seat\" found no place; 2 candidates, 2 taken");

    ask(stage.insert(askers[0], Condition::Dead).tick(), askers[2], "seat");
    assert!(is_at(statuses(&stage)[2], seats[0]));
}

#[test]
fn a_place_behind_a_locked_door_is_never_chosen_however_good() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Locked);
    stage.defs(r#"places: {"east": (prefer: [(Custom("east"), 1)])}"#);
    stage.world().resource_mut::<PlaceTests>().set("east", |it| 0.5 + it.position.x / 20.0);
    let me = seeker(&mut stage, at(-4.0, 0.0));
    let place = ask(stage.settle(), me, "east").winner().unwrap();
    assert!((-1.5..0.0).contains(&place.x), "{place}");
}

/// Where a character ends up who faces a player to the south, if its query has these fields.
fn fights_from(character: impl Bundle, query: &str) -> Vec3 {
    let mut stage = Stage::floor(40.0);
    stage.defs(&format!("places: {{{query}}}"));
    stage.world().resource_mut::<PlaceTests>().set("east", |it| f32::from(it.position.x > 3.0));
    for x in [-2.0, 6.0] {
        stage.block(Vec3::new(x, 0.55, 2.0), Vec3::new(2.0, 1.1, 1.0));
    }
    let me = stage.character(character, Vec3::ZERO, Vec3::Z);
    stage.settle().player_at(at(0.0, 9.0));
    stage.run_for(8.0).position_of(me)
}

#[test]
fn a_def_changes_where_attackers_and_gunmen_stand() {
    let east = |name| format!(r#""{name}": (must: [Custom("east")])"#);
    assert!(fights_from(Guard::default(), "").x < 3.0);
    assert!(fights_from(Guard::default(), &east("attack_position")).x > 2.9);
    assert!(fights_from(Gunman::default(), "").x < 3.0);
    assert!(fights_from(Gunman::default(), &east("cover_spot")).x > 3.0);
}

#[test]
fn a_def_changes_where_a_civilian_runs_and_overwatch_stands() {
    assert!(fights_from(Civilian::default(), "").z < -5.0);
    let near = r#""refuge_spot": (must: [Custom("east"), Within(Me, 8)])"#;
    let refuge = fights_from(Civilian::default(), near);
    assert!(refuge.x > 3.0 && refuge.length() < 8.0, "{refuge}");

    let watches_from = |query: &str| {
        let mut stage = Stage::floor(40.0);
        stage.defs(&format!(r#"places: {{"overwatch_spot": ({query})}}"#));
        let [_, far] = [3.0, 11.0].map(|x| stage.guard_at(at(x, 0.0)));
        stage.settle().emit("flush", Vec3::ZERO).run_for(3.5).position_of(far).x
    };
    assert!(watches_from("") > 10.5);
    assert!((6.5..8.0).contains(&watches_from("must: [Within(Task, 8)]")));
}

#[test]
fn a_query_among_cover_spots_passes_over_the_one_that_a_gunman_holds() {
    let mut stage = Stage::floor(40.0);
    stage.defs(r#"places: {"spot": (candidates: Cover, radius: 15, prefer: [(ShortWalk, 1)])}"#);
    stage.block(Vec3::new(0.0, 0.55, 10.0), Vec3::new(4.0, 1.1, 1.0));
    let gunman = stage.character(Gunman::default(), at(0.0, 6.0), Vec3::Z);
    let me = stage.character(PlaceSeeker::default(), at(0.0, 0.0), Vec3::Z);
    stage.settle().player_at(at(0.0, 18.0));
    stage.run_until(15.0, |stage| stage.get::<Stance>(gunman).taking_cover);
    let (answer, held) = (ask(&mut stage, me, "spot"), stage.position_of(gunman));
    assert!(answer.candidates.iter().any(|it| it.1 == PlaceVerdict::Taken), "{answer}");
    assert!((0.5..3.0).contains(&apart(answer.winner().unwrap(), held)), "{answer}");
}

#[test]
fn a_search_offers_its_likely_places_to_its_own_faction_alone() {
    let mut stage = Stage::two_rooms();
    stage.defs(r#"places: {"lead": (candidates: Search, radius: 30, prefer: [(Likely, 1)])}"#);
    let guard = stage.guard_at(at(-4.0, 0.0));
    let [friend, stranger] = [("guards", 2.0), ("animals", -2.0)].map(|(side, z)| {
        stage.character((Faction::named(side), PlaceSeeker::default()), at(-6.0, z), Vec3::Z)
    });
    stage.settle().tick().get_mut::<Machine<GuardState>>(guard).go(GuardState::Search, "a drill");
    assert!(ask(stage.run_for(2.0), friend, "lead").winner().is_some());
    assert!(ask(&mut stage, stranger, "lead").candidates.is_empty());
}

#[test]
fn every_built_in_query_knows_the_askers_post() {
    let by_post = |name| format!(r#""{name}": (must: [Beyond(Post, 5)])"#);
    assert!(fights_from(Guard::default(), &by_post("attack_position")).length() > 4.9);
    let post = Post { position: at(-2.0, 0.0), facing: Vec3::Z };
    assert!(fights_from((Gunman::default(), post), &by_post("cover_spot")).x > 3.0);
    let near_post = r#""refuge_spot": (must: [Within(Post, 8)])"#;
    assert!((3.0..8.0).contains(&fights_from(Civilian::default(), near_post).length()));
}
