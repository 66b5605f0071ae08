//! Fights in the dark, in smoke and blind, against one who walks away, and into a vent.

use bevy_npc_senses::{animation::AnimationCues, prelude::*};

use super::*;

const BEAST: &str = r#"interests: {"stomp": (notice_radius: 20, starts_combat: true)},
    perceivers: {"blind": (zones: [])}, guards: {"beast": (inherit: "swordsman", senses: "blind")}"#;
const SMOKE: &str = r#"(name: "smoke", center: (0, 1, 80), size: (6, 4, 6), material: Veil(0.0))"#;

fn facing_thief(kind: &str, metres: f32) -> String {
    format!(
        r#"(name: "ann", {kind}, at: (0, 0, 0)), (name: "thief", kind: Player, at: (0, 0, -{metres}))"#
    )
}

/// A noise of the thief's on each half second, wherever `place` has it then.
fn stomps(seconds: u8, place: impl Fn(f32) -> Vec3) -> String {
    let stomp = |time: f32| {
        let Vec3 { x, z, .. } = place(time);
        format!(
            r#"({time}, Teleport(name: "thief", to: ({x}, 0, {z}))), ({time}, Emit(def: "stomp", at: ({x}, 0.2, {z}), by: "thief")),"#
        )
    };
    (1..=2 * seconds).map(|half| stomp(f32::from(half) / 2.0)).collect()
}

#[track_caller]
fn assert_steady(stage: &Stage, attack: &str, least: usize) {
    let (changes, attacks) = (stage.times("ann enters").len(), stage.times(attack).len());
    assert!(changes <= 6 && attacks >= least, "{}", told(stage));
}

#[test]
fn a_torch_stays_lit_through_a_fight_and_until_the_guard_calms_down() {
    let story = Story {
        boxes: "(center: (0, 0.45, -9), size: (80, 0.9, 0.2))",
        level: "ambient: 0",
        actors: &facing_thief(r#"kind: Guard, def: "watchman""#, 14.0),
        timeline: r#"(1, RaiseAlarm(at: (0, 0, -8))), (20, Teleport(name: "thief", to: (0, 0, -900)))"#,
        ..default()
    };
    let mut stage = story.play(19.0);
    assert_steady(&stage, "ann fires", 10);
    let ann = stage.named("ann");
    stage.run_until(40.0, |stage| {
        let is_calm = stage.state_of::<GuardState>(ann) == GuardState::Routine;
        assert!(is_calm || stage.get::<Lamp>(ann).lit, "{}", told(stage));
        is_calm
    });
    assert!(!stage.run_for(0.1).get::<Lamp>(ann).lit);
}

#[test]
fn one_who_goes_into_smoke_fights_on_by_touch() {
    for (def, attack) in [("guard", "ann fires"), ("swordsman", "ann strikes thief")] {
        let actors = &facing_thief(&format!(r#"kind: Guard, def: "{def}""#), 9.0);
        let timeline = r#"(1.5, Teleport(name: "smoke", to: (0, 1, -8)))"#;
        let stage = Story { boxes: SMOKE, actors, timeline, ..default() }.play(22.0);
        assert_steady(&stage, attack, 9);
        stage.when("it feels the enemy");
    }
}

#[test]
fn a_blind_swordsman_fights_by_ear_one_who_stands_or_circles() {
    let circling = |time: f32| at(0.0, -6.0) + Quat::from_rotation_y(time / 2.0) * Vec3::X * 1.5;
    for (timeline, least) in [(stomps(20, |_| at(0.0, -6.0)), 10), (stomps(20, circling), 7)] {
        let actors = &facing_thief(r#"kind: Guard, def: "beast""#, 6.0);
        let story = Story { defs: BEAST, actors, timeline: &timeline, ..default() };
        let stage = story.play(20.0);
        assert_steady(&stage, "ann strikes thief", least);
        stage.never("it sees the enemy");
        story.assert_saves_repeat(8.0);
    }
}

#[test]
fn a_blow_struck_by_ear_misses_one_who_has_crept_away() {
    let timeline =
        stomps(5, |_| at(0.0, -6.0)) + r#"(5.1, Teleport(name: "thief", to: (9, 0, -6)))"#;
    let actors = &facing_thief(r#"kind: Guard, def: "beast""#, 6.0);
    let stage = Story { defs: BEAST, actors, timeline: &timeline, ..default() }.play(12.0);
    let (hits, misses) = (stage.times("ann strikes thief"), stage.times("and misses"));
    assert!(
        hits.iter().all(|it| *it < 5.2) && misses.iter().any(|it| *it > 5.2),
        "{}",
        told(&stage)
    );
    assert!(stage.when("it hears the enemy") < stage.when("it lost track of the enemy"));
}

#[test]
fn guards_and_gunmen_fire_at_noises_in_the_dark_or_in_smoke_but_never_through_a_wall() {
    let smoke = "(center: (0, 1, -9), size: (6, 4, 6), material: Veil(0.0))";
    let cell = "(center: (0, 2, -5), size: (80, 4, 0.3))";
    for kind in ["kind: Guard", "kind: Gunman"] {
        for (level, boxes, fires) in
            [("ambient: 0", "", true), ("", smoke, true), ("ambient: 0", cell, false)]
        {
            let (actors, timeline) = (&facing_thief(kind, 9.0), &stomps(12, |_| at(0.0, -9.0)));
            let stage = Story { defs: BEAST, boxes, level, actors, timeline }.play(12.0);
            let shots = stage.times("ann fires").len();
            // Walking up and firing by touch would give as many.
            if fires && kind == "kind: Guard" {
                assert!(stage.when("it hears the enemy") < stage.when("ann fires"));
            }
            assert!(
                if fires { shots >= 4 } else { shots == 0 },
                "{kind} {level}\n{}",
                told(&stage)
            );
        }
    }
}

#[test]
fn a_sword_lands_on_one_who_walks_away_and_misses_one_who_bolts() {
    let actors = &facing_thief(r#"kind: Guard, def: "swordsman""#, 3.0);
    for speed in [0.7, 1.5, 2.5] {
        let timeline = &format!(r#"(0.3, Walk(name: "thief", to: (0, 0, -38), speed: {speed}))"#);
        let stage = Story { actors, timeline, ..default() }.play(13.0);
        let (hits, misses) = (stage.times("ann strikes thief").len(), stage.times("misses").len());
        assert!(hits >= 4 && misses == 0, "{speed}\n{}", told(&stage));
    }
    let mut stage = Story { actors, ..default() }.begin();
    let (ann, thief) = (stage.named("ann"), stage.named("thief"));
    stage.run_until(5.0, |it| it.get::<bevy_npc_senses::combat::Melee>(ann).is_winding_up());
    stage.run_watching(0.7, |it| it.get_mut::<Transform>(thief).translation.z -= 2.5 * TICK);
    stage.when("and misses");
}

#[test]
fn a_guard_crouches_and_fires_into_the_vent_that_it_saw_the_thief_crawl_into() {
    let duct =
        "(center: (-2.5, 1.5, -10), size: (4, 3, 8)), (center: (2.5, 1.5, -10), size: (4, 3, 8)),
        (center: (0, 1.9, -10), size: (1, 2.2, 8))";
    for (aside, stature) in [(0.0, 0.35), (3.0, 0.35), (-5.0, 0.35), (0.0, 1.0)] {
        let actors = &format!(
            r#"(name: "ann", kind: Guard, at: ({aside}, 0, 1), facing: ({}, 0, -5)), (name: "thief", kind: Player, at: (0, 0, -4))"#,
            -aside
        );
        let timeline = r#"(2, Walk(name: "thief", to: (0, 0, -10), speed: 1.5))"#;
        let story = Story { boxes: duct, actors, timeline, ..default() };
        let mut stage = story.begin();
        let (ann, thief) = (stage.named("ann"), stage.named("thief"));
        stage.insert(ann, AnimationCues::default()).get_mut::<Perceivable>(thief).stature = stature;
        stage.run_for(25.0);
        let late = |words| stage.times(words).into_iter().filter(|time| *time > 15.0).count();
        assert!(late("ann fires") >= 9 && late("ann enters") == 0, "{aside}\n{}", told(&stage));
        assert_eq!(stage.get::<AnimationCues>(ann).crouch, 1.0);
        stage.command(|it| it.end_hunt(thief));
        assert_eq!(stage.despawn(thief).run_for(1.5).get::<Gaze>(ann).offset, Vec3::ZERO);
        if stature == 1.0 {
            story.assert_saves_repeat(12.0);
        }
    }
}

#[test]
fn an_enemy_who_is_despawned_is_hunted_like_one_who_got_away() {
    let actors = &format!(
        r#"{}, (name: "bob", kind: Guard, at: (8, 0, 8), facing: (1, 0, 1)), (name: "eve", kind: Civilian, at: (-9, 0, -6), facing: (1, 0, 0))"#,
        facing_thief("kind: Guard", 6.0)
    );
    let [despawned, gone] =
        [r#"(3, Despawn(name: "thief"))"#, r#"(3, Teleport(name: "thief", to: (0, 0, -900)))"#]
            .map(|timeline| Story { actors, timeline, ..default() });
    let changes = |story: Story| story.play(40.0).times(" enters ");
    assert_eq!(changes(despawned), changes(gone));
    despawned.play(12.0).when("ann enters Search");
    despawned.assert_saves_repeat(12.0);
}

#[test]
fn no_shot_passes_through_an_ally_of_any_size() {
    for (radius, height, ally_at) in [(1.0, 1.8, at(0.9, -4.0)), (0.3, 3.5, at(0.0, -4.0))] {
        let mut stage = Stage::floor(30.0);
        let perch = if height > 2.0 { 1.5 } else { 0.0 };
        let sentry = stage.character(Guard::from_def("sentry"), Vec3::Y * perch, Vec3::NEG_Z);
        let body = (Faction::named("guards"), NavAgent::sized(radius, height));
        let ally = stage.character(body, ally_at, Vec3::X);
        stage.player_at(at(0.0, -9.0));
        stage.run_until_state(sentry, GuardState::Combat, 12.0);
        assert_eq!(stage.run_for(5.0).messages::<Shot>().count(), 0, "{radius}");
        *stage.get_mut::<NavAgent>(ally) = NavAgent::default();
        assert!(stage.run_for(3.0).messages::<Shot>().count() > 1, "{radius}");
    }
}
