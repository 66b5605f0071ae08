//! What a machine tells of its states and reasons.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_npc_senses::{machine::StateChanged, prelude::*};
use npc_senses_tests::*;
use serde::{Deserialize, Serialize};

#[test]
fn a_state_that_holds_a_changing_number_has_few_names() {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
    enum Fuse {
        #[default]
        Phase2,
        Burning(u32),
    }
    let mut stage = Stage::bare();
    stage.app.add_machine::<Fuse>("fuse");
    let fuse = stage.record::<StateChanged>().spawn(Machine::<Fuse>::default());
    for left in 99..400 {
        stage.get_mut::<Machine<Fuse>>(fuse).go(Fuse::Burning(left), "it is lit");
        stage.tick();
    }
    let names: BTreeSet<_> =
        stage.messages::<StateChanged>().map(|it| it.to.state.as_str()).collect();
    assert_eq!(names, ["Burning", "Burning(99)", "Phase2"].into());
}

#[test]
fn entering_a_state_gives_the_key_of_the_reason() {
    #[derive(Resource, Default)]
    struct Keys(Vec<String>);
    let mut stage = Stage::floor(20.0);
    stage.app.init_resource::<Keys>().add_observer(
        |it: On<Entered<GuardState>>, mut keys: ResMut<Keys>| {
            keys.0.push(it.reason_key.to_string());
        },
    );
    stage.guard_at(Vec3::ZERO);
    stage.settle().emit("flush", at(5.0, 0.0)).run_for(11.0);
    assert_eq!(
        stage.world().resource::<Keys>().0,
        ["arrived", "is_closest", "reached_point", "done_with_point"]
    );
}

/// A key that leaves the page breaks games that match on it.
#[test]
fn the_manual_lists_every_key() {
    let mut rows = BTreeSet::new();
    for (module, _, code) in crate::layers::sources() {
        for call in code.split("because(").skip(1).filter(|it| it.trim_start().starts_with('"')) {
            let texts: Vec<_> = call.split('"').collect();
            rows.insert(format!("| {module} | `{}` | {} |", texts[1], texts[3]));
        }
    }
    let brain = include_str!("../../crates/bevy_npc_senses/src/characters/guard/brain.defs.ron");
    for rule in brain.split("key: ").skip(1) {
        let texts: Vec<_> = rule.split('"').collect();
        rows.insert(format!("| guard | `{}` | {} |", texts[1], texts[3]));
    }
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reasons.md");
    let page = std::fs::read_to_string(page).unwrap();
    let listed: BTreeSet<_> =
        page.lines().filter(|line| line.contains("| `")).map(String::from).collect();
    assert_eq!(rows.symmetric_difference(&listed).collect::<Vec<_>>(), [""; 0]);
}
