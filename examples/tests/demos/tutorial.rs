//! The tutorial's game does what its page says.

#[allow(dead_code, reason = "its `main` is unused here")]
#[path = "../../tutorial.rs"]
mod example;

use bevy::prelude::*;
use bevy_npc_senses::{light::Lamp, prelude::*};
use npc_senses_tests::*;

#[test]
fn the_page_quotes_the_example() {
    let (page, source) =
        (include_str!("../../../docs/tutorial.md"), include_str!("../../tutorial.rs"));
    let quotes: Vec<_> =
        page.split("```rust").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert_eq!(quotes.len(), 5);
    quotes.iter().for_each(|quote| assert!(source.contains(quote), "{quote}"));
}

#[test]
fn each_key_does_its_step() {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, example::game))
        .init_resource::<ButtonInput<KeyCode>>();
    let mut stage = Stage::on(app);
    stage.at_frame_rate(64).settle();
    let guard = stage.ask(|one: Single<Entity, With<Guard>>| *one);
    let press = |stage: &mut Stage, key| {
        stage.world().resource_mut::<ButtonInput<KeyCode>>().press(key);
        stage.tick().world().resource_mut::<ButtonInput<KeyCode>>().reset_all();
    };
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
