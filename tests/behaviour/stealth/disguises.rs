//! Coats, forbidden ground and grudges.

use bevy_npc_senses::{faction::*, prelude::*, why::Verdict};

use super::*;

const IN_UNIFORM: Story = Story {
    defs: "",
    boxes: "",
    level: "",
    actors: r#"(name: "ann", kind: Guard, at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -3), disguise: "guards")"#,
    timeline: "",
};

#[test]
fn a_uniform_fools_a_guard_and_why_says_so() {
    let mut stage = IN_UNIFORM.play(10.0);
    stage.never("Suspicious");
    let (ann, player) = (stage.named("ann"), stage.named("player"));
    let why = stage.why(ann, player);
    assert!(!why.noticed && why.verdict == Verdict::Disguised { seems: "guards".into() }, "{why}");
}

#[test]
fn a_captain_sees_through_it_up_close_and_over_time_and_tells_the_others() {
    let actors = r#"(name: "cap", kind: Guard, def: "captain", at: (0, 0, 0)),
        (name: "ann", kind: Guard, at: (2, 0, 4)), (name: "far", kind: Guard, at: (35, 0, 35)),
        (name: "player", kind: Player, at: (0, 0, -5), disguise: "guards")"#;
    let timeline = r#"(10, Teleport(name: "player", to: (0, 0, -3))), (16, Teleport(name: "player", to: (35, 0, 32)))"#;
    let stage = Story { actors, timeline, ..default() }.play(20.0);
    assert!((12.0..13.0).contains(&stage.when("cap spots player")));
    assert!(stage.when("ann spots player") > stage.when("cap spots player"));
    stage.never("far spots");
}

#[test]
fn a_change_in_plain_view_ends_no_fight_but_another_coat_put_on_unseen_fools_again() {
    let actors = r#"(name: "ann", kind: Guard, def: "sentry", at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -3))"#;
    let timeline = r#"(2, Disguise(name: "player", faction: "guards")), (6, Teleport(name: "player", to: (500, 0, 0))),
        (100, Teleport(name: "player", to: (0, 0, -3))), (104, Teleport(name: "player", to: (500, 0, 0))),
        (106, Disguise(name: "player", faction: "guards")), (108, Teleport(name: "player", to: (0, 0, -3)))"#;
    let stage = Story { actors, timeline, ..default() }.play(120.0);
    assert!(stage.when("enters Pursue") > 6.0);
    assert!(
        matches!(stage.times("enters Combat")[..], [0.0..1.0, 100.0..101.0]),
        "{}",
        told(&stage)
    );
}

#[test]
fn an_attack_blows_it_for_those_who_see_it() {
    let actors = r#"(name: "ann", kind: Guard, at: (0, 0, 0)), (name: "victim", kind: Sheep, at: (3, 0, -3)),
        (name: "player", kind: Player, at: (0, 0, -3), disguise: "guards")"#;
    for timeline in [
        r#"(2, Emit(def: "gunshot", at: (0, 1, -3), by: "player"))"#,
        r#"(2, Hit(name: "victim", from: (0, 1.5, -3)))"#,
    ] {
        assert!(
            (2.0..3.0).contains(&Story { actors, timeline, ..default() }.play(4.0).when("spots"))
        );
    }
    let timeline = r#"(2, Hit(name: "victim", from: (20, 1.5, 20)))"#;
    Story { actors, timeline, ..default() }.play(4.0).never("spots");
}

#[test]
fn the_steps_of_someone_just_seen_in_uniform_distract_nobody() {
    let timeline = r#"(1, Teleport(name: "player", to: (0, 0, 3))), (2, Emit(def: "footsteps", at: (0, 0, 3), by: "player")),
        (20, Emit(def: "footsteps", at: (0, 0, 3), by: "player"))"#;
    assert!(Story { timeline, ..IN_UNIFORM }.play(21.0).when("notices") >= 20.0);
}

const VAULT: &str = r#"areas: [(center: (0, 0, -10), size: (8, 2, 8), restricted_to: ["guards"])]"#;

#[test]
fn a_trespasser_is_walked_up_to_warned_and_attacked_five_seconds_later() {
    for player in [r#"disguise: "household""#, r#"faction: "animals""#] {
        let actors = format!(
            r#"(name: "ann", kind: Guard, at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -10), {player})"#
        );
        let story = Story { level: VAULT, actors: &actors, ..default() };
        let mut stage = story.play(14.0);
        let (challenge, warning) = (stage.when("enters Challenge"), stage.when("ann warns player"));
        assert!(challenge < 1.0 && warning > 3.0);
        assert!((5.0..5.1).contains(&(stage.when("enters Combat") - warning)), "{}", told(&stage));
        let ann = stage.named("ann");
        assert!(apart(stage.position_of(ann), at(0.0, -10.0)) < 2.5);

        let timeline = r#"(6, Walk(name: "player", to: (0, 0, -16), speed: 3))"#;
        let stage = Story { timeline, ..story }.play(20.0);
        stage.when("the trespasser has left");
        stage.never("Combat");
    }
    let actors = IN_UNIFORM.actors.replace("-3", "-10");
    Story { level: VAULT, actors: &actors, ..default() }.play(5.0).never("Challenge");
}

#[test]
fn whoever_hurts_a_watchman_becomes_its_enemy_and_a_favour_spares_an_enemy() {
    for (def, fights) in [("watchman", true), ("guard", false)] {
        let mut stage = Stage::floor(30.0);
        let guard = stage.character(Guard::from_def(def), Vec3::ZERO, Vec3::NEG_Z);
        let [culprit, other] = [0.0, 2.0].map(|x| {
            stage.character(
                (Perceivable::default(), Faction::named("animals")),
                at(x, -5.0),
                Vec3::Z,
            )
        });
        stage.settle().get_mut::<Memory>(guard).hurt_from(at(0.0, -5.0), Some(culprit));
        let targets: Vec<_> =
            stage.run_for(3.0).messages::<Shot>().map(|shot| shot.target).collect();
        assert_eq!(
            (targets.contains(&Some(culprit)), targets.contains(&Some(other))),
            (fights, false)
        );
    }
    let mut stage = Stage::floor(30.0);
    let (guard, player) = (stage.guard_at(Vec3::ZERO), stage.player_at(at(0.0, -5.0)));
    let mut opinions = Opinions::default();
    opinions.set(stage.tick().get::<Pose>(player).who(), Relation::Friendly);
    stage.insert(guard, opinions).run_for(3.0).never("Combat");
}
