//! A game's own condition and activity are used like the built-in ones.

use bevy_npc_senses::{brain::*, defs::def_kind, machine::because, save::Snapshot};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Component)]
struct Thirst(u32);

#[derive(Deserialize)]
enum Appetite {
    ThirstOver(u32),
}

impl BrainCondition for Appetite {
    fn holds(&self, me: &Situation) -> bool {
        let Self::ThirstOver(least) = self;
        me.get::<Thirst>().is_some_and(|thirst| thirst.0 > *least)
    }
}

def_kind! {
    /// How it drinks.
    pub struct DrinkConfig in "Drink" {
        /// One a tick.
        sips: u32 = 1,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Drink(u32);

impl BrainActivity for Drink {
    type Config = DrinkConfig;

    fn progress(&self, config: &DrinkConfig, _: &Situation) -> Progress {
        Progress::done_if(self.0 >= config.sips, because("drank", "it has had enough"))
    }
}

fn tavern() -> (Stage, Entity) {
    let mut stage = Stage::floor(20.0);
    let drink = |mut drinkers: Doing<Drink, &mut Thirst>| {
        drinkers.for_each(|doer, mut thirst| (doer.work.0, thirst.0) = (doer.work.0 + 1, 0));
    };
    stage.app.add_conditions::<Appetite>().add_activity::<Drink, _>(drink);
    stage.defs(
        r#"brains: {"regular": (states: {
            "Sit": (does: Wait, rules: [(when: ThirstOver(3), to: "Drink")]),
            "Drink": (does: Drink(sips: 64)),
        })}"#,
    );
    let me = stage.character((Brain::named("regular"), Thirst(3)), Vec3::ZERO, Vec3::Z);
    (stage, me)
}

#[test]
fn they_run_from_ron_and_the_activitys_work_is_saved() {
    let (mut stage, me) = tavern();
    assert_eq!(state(stage.settle().run_for(0.5), me), "Sit");
    assert_eq!(state(stage.insert(me, Thirst(4)).run_for(0.75), me), "Drink");
    let saved = Snapshot::from_text(&crate::saves::save(&mut stage)).unwrap();

    let (mut fresh, me) = tavern();
    saved.restore(fresh.world()).unwrap();
    let took = run_until(&mut fresh, me, "Sit", 2.0);
    assert!((took - 0.25).abs() < 0.05, "{took}");
    assert_eq!(reason(&fresh, me), "it has had enough");
}
