//! A character with nothing to do sleeps, and changes nothing, so a game can use change detection.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy_npc_senses::{
    animation::AnimationCues,
    brain::{BrainCondition, Situation},
    guard::GuardSet,
};

use super::*;

/// The components that a second of play marks as changed.
fn changed(stage: &mut Stage, character: Entity) -> Vec<&'static str> {
    let before = stage.world().increment_change_tick();
    let world = &*stage.run_for(1.0).world();
    let (entity, types) = (world.entity(character), world.resource::<AppTypeRegistry>().read());
    let is_changed = |id: &&_| {
        entity.get_change_ticks_by_id(**id).unwrap().is_changed(before, world.read_change_tick())
    };
    let name = |id: &_| {
        let known = types.get(world.components().get_info(*id)?.type_id()?)?;
        Some(known.type_info().type_path_table().short_path())
    };
    let all = entity.archetype().components().iter().filter(is_changed);
    all.map(|id| name(id).unwrap_or("one that is not reflected")).collect()
}

#[test]
fn an_idle_guard_marks_nothing_changed_and_its_clock_runs_on() {
    for def in ["guard", "watchman", "sentry"] {
        let mut stage = Stage::floor(30.0);
        let guard = (Guard::from_def(def), AnimationCues::default());
        let guard = stage.character(guard, Vec3::ZERO, Vec3::Z);
        let elapsed = |stage: &Stage| stage.get::<Machine<GuardState>>(guard).elapsed();
        let before = elapsed(stage.settle().run_for(1.0));
        assert_eq!(changed(&mut stage, guard), [""; 0], "{def}");
        assert!((elapsed(&stage) - before - 1.0).abs() < 0.02);

        let busy = changed(stage.emit("flush", at(5.0, 0.0)), guard);
        for name in ["Machine<GuardState>", "NavAgent", "Pose", "Eye", "AnimationCues"] {
            assert!(busy.contains(&name), "{def}: {name} is not among {busy:?}");
        }
        if def == "guard" {
            assert_eq!(changed(stage.run_for(25.0), guard), [""; 0], "back at its post");
        }
    }
}

#[test]
fn a_resting_gunman_civilian_or_sheep_sleeps_and_marks_nothing_changed() {
    let mut stage = Stage::floor(90.0);
    stage.defs(r#"gunmen: {"gunman": (rest_time: (9, 9))}, sheep: {"sheep": (rest: (9, 9))}"#);
    let cast = [
        stage.character((Gunman::default(), AnimationCues::default()), at(-40.0, 0.0), Vec3::Z),
        stage.character(Civilian::default(), Vec3::ZERO, Vec3::Z),
        stage.character(Sheep::default(), at(40.0, 0.0), Vec3::Z),
    ];
    stage.settle().run_for(1.0);
    for character in cast {
        assert_eq!(changed(&mut stage, character), [""; 0], "{character}");
        assert!(stage.get::<BrainState>(character).is_asleep(), "{character}");
    }
}

#[derive(Resource, Default)]
struct Bell {
    has_rung: bool,
    tries: AtomicUsize,
}

#[derive(serde::Deserialize)]
enum Chimes {
    BellRang,
}

impl BrainCondition for Chimes {
    fn holds(&self, me: &Situation) -> bool {
        let bell = me.resource::<Bell>().unwrap();
        bell.tries.fetch_add(1, Relaxed);
        bell.has_rung
    }

    fn needs_news(&self) -> bool {
        true
    }
}

#[test]
fn rules_are_not_tried_until_a_timer_or_the_game_wakes_it() {
    let mut stage = Stage::floor(20.0);
    stage.app.init_resource::<Bell>().add_conditions::<Chimes>();
    stage.defs(
        r#"brains: {"test": (rules: [(when: BellRang, to: "C")], states: {
            "A": (does: Wait, rules: [(when: After(10), to: "B")]),
            "B": (does: Wander(rest_time: (1, 2))),
            "C": (does: Wait),
        })}"#,
    );
    let me = stage.character(Brain::named("test"), Vec3::ZERO, Vec3::Z);
    run_until(&mut stage, me, "B", 11.0);
    assert!((stage.now() - 10.0).abs() < 0.04, "{}", stage.now());
    assert!(stage.run_for(10.0).position_of(me).length() > 0.1);
    let tries = stage.world().resource::<Bell>().tries.load(Relaxed);
    assert!(tries < 128, "{tries} tries in 1,280 ticks");
    stage.world().resource_mut::<Bell>().has_rung = true;
    stage.get_mut::<BrainState>(me).wake();
    assert_eq!(state(stage.tick(), me), "C");
}

#[test]
fn a_run_is_the_same_as_one_in_which_nobody_may_sleep() {
    let play = |seed: u64, may_sleep: bool| {
        let mut level = RandomLevel::new(seed, 30.0, 8);
        let mut stage = level.stage();
        if !may_sleep {
            let wake =
                |mut all: Query<&mut BrainState>| all.iter_mut().for_each(|mut it| it.wake());
            let before_acting = wake.after(GuardSet::Choose).before(GuardSet::Act);
            stage.app.add_systems(FixedUpdate, before_acting);
        }
        stage.seed(seed).defs(
            r#"brains: {"idler": (states: {
                "Sit": (does: Wait(seconds: 1.3), rules: [(when: Done, to: "Roam")]),
                "Roam": (runs: "gunman", rules: [(when: All([After(7), Not(KnowsEnemy)]), to: "Amble")]),
                "Amble": (does: Wander(rest_time: (0.2, 1)), rules: [(when: After(4), to: "Sit")]),
            })}"#,
        );
        let mut cast = Vec::new();
        for _ in 0..2 {
            cast.push(stage.character(Guard::default(), level.clear_place(), Vec3::Z));
            cast.push(stage.character(Gunman::default(), level.clear_place(), Vec3::Z));
            cast.push(stage.character(Civilian::default(), level.clear_place(), Vec3::Z));
            cast.push(stage.character(Sheep::default(), level.clear_place(), Vec3::Z));
            cast.push(stage.character(Brain::named("idler"), level.clear_place(), Vec3::Z));
        }
        let mut slept = 0;
        for noise in ["flush", "teapot_crash", "gunshot"] {
            stage.run_watching(10.0, |it| {
                slept += cast.iter().filter(|who| it.get::<BrainState>(**who).is_asleep()).count();
            });
            stage.emit(noise, level.clear_place());
        }
        stage.run_for(3.0);
        (slept, stage.journal(), Vec::from_iter(cast.iter().map(|it| stage.position_of(*it))))
    };
    for seed in 0..3 {
        let (asleep, awake) = (play(seed, true), play(seed, false));
        assert!(asleep.0 > 5000 && awake.0 == 0, "{} and {}", asleep.0, awake.0);
        assert_eq!((asleep.1, asleep.2), (awake.1, awake.2), "seed {seed}");
    }
}
