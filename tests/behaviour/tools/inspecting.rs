//! The inspector's panel and its choice of character. Headless, the view is from the origin along
//! negative Z.

use bevy::prelude::*;
use bevy_npc_senses::{
    debug::{DebugView, NpcDebugPlugin},
    recorder::{Recorder, RecorderPlugin},
};
use npc_senses_tests::{Stage, at};

use super::{assert_says, named_guard};

fn inspected_stage() -> Stage {
    let mut stage = Stage::floor(60.0);
    stage.app.add_plugins((NpcDebugPlugin, RecorderPlugin));
    view(&mut stage).inspector = true;
    stage
}

fn view(stage: &mut Stage) -> Mut<'_, DebugView> {
    stage.world().resource_mut()
}

fn panel(stage: &mut Stage) -> Option<String> {
    stage.tick().ask(|panel: Option<Single<&Text>>| panel.map(|text| text.0.clone()))
}

#[test]
fn the_panel_shows_the_recorders_answer_until_it_is_switched_off() {
    let mut stage = inspected_stage();
    named_guard(&mut stage, "ann", at(0.0, -10.0));
    stage.settle().emit("flush", at(5.0, -5.0)).run_for(2.0);
    let text = panel(&mut stage);
    assert_says(text.as_ref().unwrap(), &["Investigate", "gone since"]);
    assert_eq!(text, stage.world().resource::<Recorder>().why("ann"));
    view(&mut stage).inspector = false;
    assert_eq!((panel(&mut stage), view(&mut stage).shown()), (None, None));
}

#[test]
fn it_takes_the_character_nearest_the_aim_unless_one_is_chosen() {
    let mut stage = inspected_stage();
    let aside = named_guard(&mut stage, "aside", at(4.0, -4.0));
    let ahead = named_guard(&mut stage, "ahead", at(1.0, -20.0));
    assert_eq!(view(stage.settle()).shown(), Some(ahead));
    view(&mut stage).inspected = Some(aside);
    assert!(panel(&mut stage).unwrap().starts_with(r#""aside""#));
    assert!(panel(stage.despawn(aside)).unwrap().starts_with(r#""ahead""#));
    assert_says(&panel(stage.despawn(ahead)).unwrap(), &["nobody"]);
}

#[test]
fn turning_to_a_character_after_a_noise_still_explains_the_noise() {
    let mut stage = inspected_stage();
    named_guard(&mut stage, "ahead", at(0.0, -20.0));
    let aside = named_guard(&mut stage, "aside", at(10.0, 0.0));
    stage.settle().emit("flush", at(25.0, 0.0)).run_for(2.0);
    view(&mut stage).inspected = Some(aside);
    assert_says(&panel(&mut stage).unwrap(), &["out of range by 2.0 m"]);
}
