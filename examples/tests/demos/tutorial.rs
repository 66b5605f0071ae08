//! The tutorial's game does what its page says.

#[allow(dead_code, reason = "its `main` is unused here")]
#[path = "../../tutorial.rs"]
mod example;

use bevy::prelude::*;
use bevy_npc_senses::{light::Lamp, prelude::*, save::Snapshot};
use npc_senses_tests::*;

#[test]
fn the_page_quotes_the_example() {
    let (page, source) =
        (include_str!("../../../docs/tutorial.md"), include_str!("../../tutorial.rs"));
    let quotes: Vec<_> =
        page.split("```rust").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert_eq!(quotes.len(), 6);
    quotes.iter().for_each(|quote| assert!(source.contains(quote), "{quote}"));
}

fn game() -> Stage {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), example::game))
        .init_asset::<Mesh>()
        .init_asset::<StandardMaterial>()
        .init_resource::<ButtonInput<KeyCode>>();
    let mut stage = Stage::on(app);
    stage.at_frame_rate(64).settle();
    stage
}

fn hold(stage: &mut Stage, key: KeyCode, seconds: f32) {
    stage.world().resource_mut::<ButtonInput<KeyCode>>().press(key);
    stage.run_for(seconds).world().resource_mut::<ButtonInput<KeyCode>>().reset_all();
}

fn press(stage: &mut Stage, key: KeyCode) {
    hold(stage, key, TICK);
}

#[test]
fn a_coin_that_is_taken_comes_back_with_its_model_or_stays_taken() {
    let coins = |stage: &mut Stage| stage.ask(|models: Query<&Mesh3d>| models.iter().count());
    let mut stage = game();
    press(&mut stage, KeyCode::F5);
    hold(&mut stage, KeyCode::ArrowRight, 1.6);
    assert_eq!(coins(&mut stage), 0);
    let taken = Snapshot::take(stage.world()).unwrap();
    assert!(taken.to_text().unwrap().contains(r#""purse":Some((1))"#));
    press(&mut stage, KeyCode::F9);
    assert_eq!((coins(stage.tick()), stage.problems()), (1, vec![]));

    let mut fresh = game();
    taken.restore(fresh.world()).unwrap();
    assert_eq!(coins(&mut fresh), 0);
}

#[test]
fn each_key_does_its_step() {
    let mut stage = game();
    let guard = stage.ask(|one: Single<Entity, With<Guard>>| *one);
    stage.run_until(20.0, |stage| stage.position_of(guard).x > 3.9);
    press(&mut stage, KeyCode::F9);
    press(&mut stage, KeyCode::F5);
    press(&mut stage, KeyCode::KeyL);
    assert!(!stage.ask(|lamp: Single<&Lamp>| lamp.lit));
    press(&mut stage, KeyCode::Space);
    stage.run_until_state(guard, GuardState::Inspect, 10.0);
    press(&mut stage, KeyCode::F9);
    assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Routine);
    assert!(stage.ask(|lamp: Single<&Lamp>| lamp.lit));
}
