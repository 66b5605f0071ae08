//! Props, schedules, talk, crime, a companion, layers and streaming.

mod companion;
mod crime;
mod layers;
mod props;
mod repeating;
mod schedules;
mod streaming;
mod talk;

use bevy::prelude::*;
use bevy_npc_senses::{
    crime::Witnessed, faction::Relation, faction::Relations, prelude::*, props::PropUser,
};
use npc_senses_tests::*;

const DEFS: &str = r#"
    interests: {
        "table": (inherit: "usable_prop", need: "eat", slots: [(0, 0, 1), (0, 0, -1)]),
        "stall": (inherit: "usable_prop", need: "shop", inspect_time: 2),
    },
    schedules: {
        "smith": (day: [("6:00", "work"), ("12:00", "eat"), ("22:00", "sleep")]),
        "shopper": (day: [("00:00", "shop")]),
        "day_watch": (day: [("06:00", "post"), ("18:00", "sleep")], relief_wait: 20),
        "night_watch": (day: [("18:00", "post"), ("06:00", "sleep")]),
        "rounds": (day: [("06:00", "patrol"), ("12:00", "post"), ("18:00", "free")]),
    },
    brains: {"fidget": (states: {
        "Sit": (does: Wait(seconds: 1), rules: [(when: Any([Done, After(2)]), to: "Pace")]),
        "Pace": (does: Wander, rules: [(when: After(1), to: "Sit")]),
    })},
"#;

/// An empty square, 60 m across, at a time of day that stands still.
fn square(time: &str) -> Stage {
    let mut stage = Stage::floor(60.0);
    stage.defs(DEFS).record::<PropUsed>().record::<Witnessed>();
    stage.app.insert_resource(DayClock::new(time.parse().unwrap(), 0.0));
    stage.settle();
    stage
}

/// What is wrong with the sections of a defs file, which start on its second line.
fn faults_in(sections: &str) -> String {
    let mut stage = Stage::bare();
    let loaded =
        stage.world().resource_mut::<Defs>().load("town.defs.ron", format!("(\n{sections})"));
    loaded.expect_err("it has a fault").to_string()
}

/// The words that these tests add to the stage.
trait TownLife {
    fn prop(&mut self, def: &str, place: Vec3) -> Entity;
    /// A civilian who keeps a schedule.
    fn resident(&mut self, schedule: &str, place: Vec3) -> Entity;
    fn passer_by(&mut self, place: Vec3) -> Entity;
    fn set_time(&mut self, time: &str) -> &mut Self;
    fn prop_of(&self, user: Entity) -> Option<Entity>;
    fn run_until_using(&mut self, user: Entity, prop: Entity) -> &mut Self;
    fn is_enemy(&mut self, observer: Entity, other: Entity) -> bool;
}

impl TownLife for Stage {
    fn prop(&mut self, def: &str, place: Vec3) -> Entity {
        self.character(Prop::from_def(def), place, Vec3::NEG_Z)
    }

    fn resident(&mut self, schedule: &str, place: Vec3) -> Entity {
        self.character((Civilian::default(), DailySchedule::named(schedule)), place, Vec3::NEG_Z)
    }

    fn passer_by(&mut self, place: Vec3) -> Entity {
        self.character(
            (Perceivable::default(), Faction::named("passer_by"), Name::new("player")),
            place,
            Vec3::NEG_Z,
        )
    }

    fn set_time(&mut self, time: &str) -> &mut Self {
        self.world().resource_mut::<DayClock>().set(time.parse().unwrap());
        self
    }

    fn prop_of(&self, user: Entity) -> Option<Entity> {
        Some(self.app.world().get::<PropUser>(user)?.in_use()?.prop.entity)
    }

    #[track_caller]
    fn run_until_using(&mut self, user: Entity, prop: Entity) -> &mut Self {
        self.run_until(45.0, |stage| stage.prop_of(user) == Some(prop));
        self
    }

    fn is_enemy(&mut self, observer: Entity, other: Entity) -> bool {
        self.ask(move |it: Relations| it.between(observer, other)) == Some(Relation::Hostile)
    }
}
