//! Each recipe in the manual does what its page says. The modules are the page's Rust, word for word.

mod difficulty;
mod hiding_a_body;
mod multiplayer;
mod neutral_town;
mod new_enemy;
mod saves_across_patches;
mod streaming;

use bevy::{ecs::system::RunSystemOnce, prelude::*, state::app::StatesPlugin};
use bevy_npc_senses::{guard::Warned, network::ClientView, prelude::*, sim::SimId};
use bevy_replicon::{prelude::RepliconPlugins, test_app::ServerTestAppExt};
use npc_senses_tests::*;
use serde::{Deserialize, Serialize};

use self::{difficulty::Difficulty, new_enemy::Health, saves_across_patches::Chest};

fn page() -> String {
    include_str!("../../../docs/recipes.md").replace("\r\n", "\n")
}

/// The block of code in one language under a heading.
fn block(heading: &str, language: &str) -> String {
    let page = page();
    let recipe = page.split("\n## ").find(|it| it.starts_with(heading)).expect(heading);
    let code = recipe.split_once(&format!("```{language}\n")).expect(language).1;
    code.split("```").next().unwrap().to_owned()
}

/// A floor, in a game that has loaded a recipe's def file.
fn with_defs_of(heading: &str) -> Stage {
    let mut stage = Stage::floor(40.0);
    stage.world().resource_mut::<Defs>().load("recipe.defs.ron", block(heading, "ron")).unwrap();
    stage
}

fn named(stage: &mut Stage, name: &'static str) -> Option<Entity> {
    stage.ask(move |all: Query<(Entity, &Name)>| {
        all.iter().find(|it| it.1.as_str() == name).map(|it| it.0)
    })
}

#[test]
fn the_pages_rust_is_what_is_compiled_here() {
    let recipes = [
        ("Hiding a body", include_str!("hiding_a_body.rs")),
        ("A neutral town", include_str!("neutral_town.rs")),
        ("Difficulty", include_str!("difficulty.rs")),
        ("Streaming", include_str!("streaming.rs")),
        ("Saves across patches", include_str!("saves_across_patches.rs")),
        ("A new enemy", include_str!("new_enemy.rs")),
        ("Multiplayer", include_str!("multiplayer.rs")),
    ];
    assert_eq!(page().matches("```rust").count(), recipes.len());
    for (heading, source) in recipes {
        assert_eq!(block(heading, "rust"), source.replace("\r\n", "\n"), "{heading}");
    }
}

#[test]
fn a_body_that_is_dragged_into_a_haystack_is_not_seen_but_one_left_beside_it_is() {
    for (place, is_seen) in [(at(0.0, -8.0), false), (at(2.0, -8.0), true)] {
        let mut stage = Stage::floor(40.0);
        stage.app.add_plugins(hiding_a_body::plugin);
        stage.spawn((hiding_a_body::Haystack, Transform::from_translation(at(0.0, -8.0))));
        let (victim, player) = (stage.guard_at(at(-10.0, -8.0)), stage.player_at(at(-10.0, -6.5)));
        stage.settle().insert(victim, Condition::Dead).run_for(0.2);

        let body = stage.get::<Pose>(victim).clone();
        stage.command(|it| hiding_a_body::pick_up(it, player, &body));
        stage.teleport(player, place).run_for(0.2);
        stage.command(|it| hiding_a_body::put_down(it, player));
        stage.teleport(player, at(-15.0, 15.0)).run_for(2.0);
        assert!(apart(stage.position_of(victim), place) < 0.1);

        let guard = stage.guard_at(Vec3::ZERO);
        assert_eq!(stage.run_for(3.0).noticed_by(guard).contains(&"body"), is_seen, "{place}");
    }
}

/// A guard, and a player whom it has been looking at for 5 s.
fn town() -> (Stage, Entity, Entity) {
    let mut stage = with_defs_of("A neutral town");
    let guard = stage.record::<Warned>().guard_at(Vec3::ZERO);
    let player = stage.command(|it| neutral_town::spawn_visitor(it, at(0.0, -6.0)));
    assert_eq!(stage.settle().run_for(5.0).state_of::<GuardState>(guard), GuardState::Routine);
    (stage, guard, player)
}

#[test]
fn a_visitor_is_left_alone_then_warned_for_a_theft_and_attacked_for_a_second() {
    let (mut stage, guard, player) = town();
    stage.command(|it| neutral_town::steal(it, player));
    stage.run_until(5.0, |it| it.messages::<Warned>().count() == 1);
    assert_eq!(stage.run_for(0.5).state_of::<GuardState>(guard), GuardState::Challenge);
    stage.command(|it| neutral_town::steal(it, player));
    stage.run_until_state(guard, GuardState::Combat, 1.0);
}

#[test]
fn a_visitor_is_attacked_at_once_for_the_games_own_crime() {
    let (mut stage, guard, player) = town();
    stage.command(|it| neutral_town::cast_spell(it, player));
    stage.run_until_state(guard, GuardState::Combat, 1.0);
}

fn at_difficulty(layer: Option<&'static str>) -> Stage {
    let mut stage = with_defs_of("Difficulty");
    stage.app.add_plugins(difficulty::plugin).insert_resource(Difficulty(layer));
    stage.settle();
    stage
}

#[test]
fn on_easy_a_guard_takes_twice_as_long_to_spot_and_three_times_to_aim_and_on_hard_half() {
    let times = |layer| {
        let mut stage = at_difficulty(layer);
        let guard = stage.guard_at(Vec3::ZERO);
        stage.player_at(at(0.0, -8.0));
        let to_spot = stage.run_until_state(guard, GuardState::Combat, 5.0);
        Vec2::new(to_spot, stage.run_until(5.0, |it| it.messages::<Shot>().count() > 0))
    };
    let [easy, normal, hard] = [Some("easy"), None, Some("hard")].map(times);
    assert!((easy / normal).abs_diff_eq(Vec2::new(2.0, 3.0), 0.25), "{easy} and {normal}");
    assert!((hard / normal).abs_diff_eq(Vec2::splat(0.5), 0.15), "{hard} and {normal}");
}

#[test]
fn the_menus_difficulty_wins_over_a_saves() {
    let mut stage = at_difficulty(Some("easy"));
    let saved = Snapshot::take(stage.world()).unwrap();
    stage.world().resource_mut::<Difficulty>().0 = Some("hard");
    saved.restore(stage.tick().world()).unwrap();
    assert_eq!(stage.tick().world().resource::<Defs>().layers(), ["hard"]);
}

#[test]
fn the_smithy_goes_when_the_player_leaves_and_comes_back_as_it_was_left() {
    let mut stage = Stage::floor(60.0);
    stage.app.add_plugins(streaming::plugin);
    let player = stage.spawn((streaming::LoadsChunks, Transform::default()));
    let forge = named(stage.settle().run_for(0.5), "forge").unwrap();
    stage.get_mut::<Lamp>(forge).lit = false;

    stage.tick().teleport(player, at(-25.0, 0.0)).run_for(0.5);
    assert_eq!([named(&mut stage, "smith"), named(&mut stage, "forge")], [None, None]);

    let forge = named(stage.teleport(player, Vec3::ZERO).run_for(0.5), "forge").unwrap();
    assert!(!stage.get::<Lamp>(forge).lit && named(&mut stage, "smith").is_some());
    assert_eq!(stage.problems(), [""; 0]);
}

/// A chest as it was before the patch.
#[derive(Component, Serialize, Deserialize)]
#[require(SimId)]
struct OldChest {
    gold: u32,
}

#[test]
fn an_old_save_keeps_what_play_changed_and_takes_the_rest_from_the_patch() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("quick.save.ron");
    for (gold_left, gold_after) in [(0, 0), (10, 25)] {
        let mut old = Stage::floor(30.0);
        old.app.save_component::<OldChest>("chest");
        let chest = (Name::new("chest"), OldChest { gold: 10 });
        let chest = old.character(chest, at(0.0, 8.0), Vec3::NEG_Z);
        let ann = old.character((Name::new("ann"), Guard::default()), at(-8.0, 0.0), Vec3::NEG_Z);
        old.settle().run_for(0.5).insert(ann, Condition::Injured);
        old.get_mut::<OldChest>(chest).gold = gold_left;
        saves_across_patches::save(old.run_for(0.5).world(), &file).unwrap();

        let mut new = Stage::floor(30.0);
        new.app.add_plugins(saves_across_patches::plugin);
        saves_across_patches::load(new.settle().world(), &file).unwrap();
        let [chest, ann, bob] = ["chest", "ann", "bob"].map(|it| named(&mut new, it).expect(it));
        let chest = new.get::<Chest>(chest);
        assert_eq!((chest.gold, chest.is_trapped), (gold_after, true));
        assert_eq!(*new.get::<Condition>(ann), Condition::Injured);
        assert!(apart(new.position_of(bob), at(8.0, 0.0)) < 0.1);
    }
}

#[test]
fn a_ghoul_sees_to_its_side_in_the_dark_strikes_and_runs_away_when_hurt() {
    let mut stage = with_defs_of("A new enemy");
    stage.app.add_plugins(new_enemy::plugin);
    stage.spawn(Ambient::new(0.0));
    let ghoul = stage.command(|it| new_enemy::spawn_ghoul(it, Vec3::ZERO));
    let player = stage.character((Perceivable::default(), Health(100)), at(7.0, -3.0), Vec3::Z);
    stage.settle().run_until(8.0, |it| it.get::<Health>(player).0 == 90);
    stage.insert(ghoul, Condition::Injured);
    stage.run_until(1.0, |it| it.get::<BrainState>(ghoul).state() == "Run");
    assert_eq!((stage.messages::<Shot>().count(), stage.problems()), (0, vec![]));
}

#[test]
fn a_clients_meter_fills_when_its_player_steps_in_front_of_a_guard_on_the_server() {
    let (mut server, mut client) = (Stage::floor(40.0), App::new());
    client.add_plugins(MinimalPlugins);
    for app in [&mut client, &mut server.app] {
        app.add_plugins((StatesPlugin, RepliconPlugins, multiplayer::plugin)).finish();
    }
    server.app.connect_client(&mut client);
    server.command(|it| multiplayer::spawn_guard(it, Vec3::ZERO));
    let player = server.command(|it| multiplayer::spawn_player(it, at(0.0, 10.0)));
    server.settle();

    let mut meter_after_standing_at = |place| {
        server.teleport(player, place).run_watching(3.0, |server| {
            server.app.exchange_with_client(&mut client);
            client.update();
        });
        let meter =
            |guards: Query<&ClientView>,
             me: Single<Entity, (With<Transform>, Without<ClientView>)>| {
                multiplayer::detection_meter(&guards, *me)
            };
        client.world_mut().run_system_once::<_, f32, _>(meter).unwrap()
    };
    assert_eq!(meter_after_standing_at(at(0.0, 10.0)), 0.0);
    assert_eq!(meter_after_standing_at(at(0.0, -6.0)), 1.0);
}
