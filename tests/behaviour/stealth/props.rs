//! Lamps, beds and things on platforms.

use bevy_npc_senses::{
    evidence::Expected,
    light::FollowLight,
    navigation::{NavSettings, Platform, Shuttle},
    prelude::*,
};
use rand::{RngExt, SeedableRng};

use super::*;

const WATCHMAN: &str = r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0))"#;
const PUT_OUT: &str = r#"(1, SetLamp(name: "lamp", lit: false))"#;
const BED: &str =
    r#"interests: {"bed": (inherit: "health_station", need: "sleep", inspect_time: 6)}"#;

fn lamp(fields: &str) -> String {
    format!(r#"ambient: 0, lamps: [(name: "lamp", range: 8, expected: true, {fields})]"#)
}

fn tire(stage: &mut Stage, character: Entity) {
    stage.insert(character, Needs(vec!["sleep".into()]));
}

#[test]
fn a_lamp_is_lit_again_across_a_table_but_not_across_a_hall() {
    for (side, is_lit) in [(1.8, true), (2.0, true), (3.5, true), (7.0, false)] {
        let boxes = &format!("(center: (0, 0.4, -8), size: ({side}, 0.8, {side}))");
        let level = &lamp("at: (0, 1.1, -8)");
        let stage =
            Story { boxes, level, actors: WATCHMAN, timeline: PUT_OUT, ..default() }.play(12.0);
        assert_eq!(
            stage.times("lamp is lit").len(),
            usize::from(is_lit),
            "{side}\n{}",
            told(&stage)
        );
    }
}

#[test]
fn whoever_stands_in_a_lamps_light_notices_it_go_out() {
    let screen = "(center: (0, 2, 2), size: (8, 4, 0.2))";
    for (fields, boxes, is_noticed) in [
        ("at: (0, 2.5, -1)", "", true),
        ("at: (0, 5, 0), kind: Spot, facing: (0, -1, 0)", "", true),
        ("at: (0, 2.5, 5)", "", true),
        ("at: (0, 2.5, 9)", "", false),
        ("at: (0, 2.5, 5)", screen, false),
        ("at: (0, 2.5, 5), kind: Spot, facing: (0, 0, 1)", "", false),
    ] {
        let stage =
            Story { boxes, level: &lamp(fields), actors: WATCHMAN, timeline: PUT_OUT, ..default() }
                .play(9.0);
        assert_eq!(
            stage.times("lamp is lit").len(),
            usize::from(is_noticed),
            "{fields}\n{}",
            told(&stage)
        );
    }
}

#[test]
fn a_lamp_that_is_shot_out_is_looked_into_and_stays_out() {
    let timeline = r#"(1, SetLamp(name: "lamp", lit: true, broken: true))"#;
    let stage = Story { level: &lamp("at: (0, 2, -6)"), actors: WATCHMAN, timeline, ..default() }
        .play(15.0);
    assert!(stage.when("lamp goes out") < stage.when("it is done with the point"));
    stage.never("lamp is lit");
    stage.never("sees to");
}

#[test]
fn a_light_that_is_hidden_with_its_parent_is_out() {
    let mut stage = Stage::floor(10.0);
    let fitting = stage.spawn((Transform::default(), Visibility::Hidden));
    let lamp = stage.spawn((PointLight::default(), FollowLight::default(), ChildOf(fitting)));
    assert!(!stage.run_for(0.1).get::<Lamp>(lamp).lit);
    assert!(stage.insert(fitting, Visibility::Inherited).run_for(0.1).get::<Lamp>(lamp).lit);
}

#[test]
fn a_prop_on_a_platform_is_missed_only_when_taken_and_one_over_its_way_is_not() {
    let mut stage = Stage::floor(40.0);
    let (first, second) = (Vec3::new(-3.0, 0.3, -12.0), Vec3::new(3.0, 0.3, -12.0));
    let deck = stage.block(first, Vec3::new(3.0, 0.2, 3.0));
    stage.insert(deck, (Platform::default(), Shuttle::between(first, second)));
    let fixed =
        stage.spawn((Expected::default(), Transform::from_xyz(0.0, 0.8, 0.0), ChildOf(deck)));
    let body = (RigidBody::Dynamic, Expected::default());
    let loose = stage.block(first + Vec3::new(0.0, 0.3, 0.8), Vec3::splat(0.4));
    stage.insert(loose, body).spawn((Expected::default(), Transform::from_xyz(0.0, 2.0, -12.0)));
    let guard = stage.character(Guard::from_def("sentry"), Vec3::ZERO, Vec3::NEG_Z);
    stage.run_until(20.0, |stage| stage.position_of(deck).x > 2.5);
    stage.run_until(20.0, |stage| stage.position_of(deck).x < 0.0);
    assert_eq!(stage.noticed_by(guard), [""; 0]);
    stage.despawn(fixed).run_for(1.5);
    assert_eq!(stage.noticed_by(guard), ["item_gone"]);
    let (deck, world) = (stage.position_of(deck), stage.world());
    let point = world.query::<&InterestPoint>().single(world).unwrap().position();
    assert!(deck.x < -0.5 && apart(point, deck) < 0.1, "{point}, {deck}");
}

#[test]
fn of_free_beds_it_takes_the_one_with_the_shortest_walk_whenever_it_tires() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    for round in 0..8 {
        let mut stage = Stage::floor(50.0);
        stage.defs(BED).wall(at(-1.5, -20.0), at(-1.5, 20.0));
        let (mut beds, nearest) = ([at(-3.0, 0.0), at(6.0, 0.0), at(22.0, 22.0)], at(6.0, 0.0));
        beds.rotate_left(round % 3);
        let sleeper = match round % 2 {
            0 => stage.guard_at(Vec3::ZERO),
            _ => stage.character(Civilian::default(), Vec3::ZERO, Vec3::Z),
        };
        beds.into_iter().for_each(|bed| _ = stage.settle().emit("bed", bed).run_for(0.1));
        tire(stage.run_for(rng.random_range(0.5..1.5)), sleeper);
        stage.run_until(15.0, |stage| stage.get::<Needs>(sleeper).0.is_empty());
        assert!(apart(stage.position_of(sleeper), nearest) < 1.3, "{round}");
    }
}

#[test]
fn a_civilian_takes_no_task_but_its_needs_and_a_brain_that_heeds_none_is_reported() {
    let mut stage = Stage::floor(30.0);
    let eve =
        stage.defs(BED).character((Civilian::default(), Attention::default()), Vec3::ZERO, Vec3::Z);
    stage.settle().emit("bed", at(5.0, 0.0)).emit("teapot_crash", at(-3.0, 0.0));
    tire(&mut stage, eve);
    stage.run_until(15.0, |stage| {
        assert!(matches!(stage.task_of(eve), None | Some("bed")));
        stage.state_of::<CivilianState>(eve) == CivilianState::UseProp
    });
    assert_eq!(stage.problems(), [""; 0]);
    let gunman = stage.character(Gunman::default(), at(9.0, 9.0), Vec3::Z);
    tire(&mut stage, gunman);
    assert!(matches!(&stage.run_for(0.1).problems()[..], [it] if it.contains("`HasNeed`")));
}

#[test]
fn one_who_uses_a_prop_still_sees_a_thief_ahead() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.defs(BED).guard_at(Vec3::ZERO);
    tire(stage.settle().emit("bed", at(0.0, -3.0)), guard);
    stage.run_until_state(guard, GuardState::Inspect, 5.0);
    stage.run_for(1.0).player_at(at(0.0, -7.0));
    stage.run_until_state(guard, GuardState::Combat, 1.5);
}

#[test]
fn a_guard_that_is_given_its_first_def_again_has_its_own_senses_back() {
    let mut stage = Stage::floor(10.0);
    let defs =
        r#"perceivers: {"own": ()}, guards: {"other": (senses: "camera", nav_agent: "dog")}"#;
    let guard = stage.defs(defs).character(
        (Guard::default(), Perceiver::from_def("own")),
        Vec3::ZERO,
        Vec3::Z,
    );
    for (def, expected) in [
        ("other", ["camera", "dog"]),
        ("captain", ["captain", "person"]),
        ("guard", ["own", "person"]),
    ] {
        stage.tick().get_mut::<Guard>(guard).def = def.into();
        stage.tick();
        assert_eq!([stage.get::<Perceiver>(guard).def, stage.get::<NavAgent>(guard).def], expected);
    }
}

#[test]
fn a_sheep_keeps_its_flanks_out_of_a_fence_unless_the_game_bakes_no_mesh_for_it() {
    for (adds_sizes, gap) in [(true, 0.4..0.6), (false, 0.2..0.4)] {
        let mut stage = Stage::floor(16.0);
        stage.world().resource_mut::<NavSettings>().adds_sizes = adds_sizes;
        stage.wall(at(0.95, -8.0), at(0.95, 8.0));
        stage.wall(at(-0.95, -8.0), at(-0.95, 8.0));
        stage.settle().defs(r#"sheep: {"sheep": (rest: (0.0, 0.1))}"#);
        let flock =
            [0.0, 1.0, 2.0, 3.0].map(|z| stage.character(Sheep::default(), at(0.45, z), Vec3::X));
        let mut least = f32::MAX;
        // They start too near, and their own mesh takes a moment.
        stage.run_for(0.5).run_watching(25.0, |stage| {
            let gaps = flock.iter().map(|it| 0.8 - stage.position_of(*it).x.abs());
            least = gaps.fold(least, f32::min);
        });
        assert!(gap.contains(&least), "{adds_sizes}: {least}");
    }
}
