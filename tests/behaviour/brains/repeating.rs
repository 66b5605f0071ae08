//! The example characters do the same at any frame rate, and across a save.

use bevy_npc_senses::{
    save::Snapshot,
    scenario::{Happening, Scenario, ScenarioRun},
};

use super::*;
use crate::replay::assert_same;

fn open(name: &str) -> Stage {
    let mut stage = Stage::bare();
    let file = format!("{}/../assets/scenarios/{name}.scenario.ron", env!("CARGO_MANIFEST_DIR"));
    let scenario = Scenario::open(file, &mut stage.world().resource_mut()).unwrap();
    stage.app.add_plugins(scenario);
    stage
}

fn play_out(stage: &mut Stage) -> Vec<Happening> {
    stage.forget::<Happening>();
    while !stage.world().resource::<ScenarioRun>().is_over() {
        stage.app.update();
    }
    assert_eq!(stage.problems(), [""; 0]);
    stage.messages::<Happening>().cloned().collect()
}

#[test]
fn at_any_frame_rate() {
    for name in ["hunter", "sniper", "coward"] {
        let expected = play_out(&mut open(name));
        for rate in [20, 144] {
            let found = play_out(open(name).at_frame_rate(rate));
            // A slow frame runs on past the end.
            assert_same(&found[..expected.len()], &expected, name);
        }
    }
}

#[test]
fn across_a_save_in_each_state() {
    for (name, seconds) in
        [("hunter", 3.0), ("hunter", 12.4), ("sniper", 3.5), ("sniper", 5.3), ("coward", 6.0)]
    {
        let mut stage = open(name);
        let saved = Snapshot::from_text(&crate::saves::save(stage.run_for(seconds))).unwrap();
        let mut fresh = open(name);
        saved.restore(fresh.tick().world()).unwrap();
        assert_same(&play_out(&mut fresh), &play_out(&mut stage), name);
    }
}
