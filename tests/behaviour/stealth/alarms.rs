//! Alarms, panels and blows.

use bevy_npc_senses::{alarm::*, combat::*, prelude::*};

use super::*;

const MURDER: Story = Story {
    defs: "",
    boxes: "",
    level: r#"panels: [(name: "near", at: (12, 1.2, 0)), (name: "far", at: (-20, 1.2, 0))]"#,
    actors: r#"(name: "ann", kind: Guard, at: (0, 0, 0)), (name: "bob", kind: Guard, at: (0, 0, -6)),
        (name: "cid", kind: Guard, at: (35, 0, 35))"#,
    timeline: r#"(1, Kill(name: "bob"))"#,
};

/// Where the raiser stands as the alarm goes, and where responders are sent.
fn alarm_in(story: Story) -> Option<(Vec3, Vec3)> {
    let mut stage = story.begin();
    let (ann, cid) = (stage.named("ann"), stage.named("cid"));
    stage.time_until(25.0, |stage| stage.world().resource::<Alarms>().iter().count() > 0)?;
    let raiser = stage.position_of(ann);
    Some((raiser, stage.run_for(0.2).get::<NavAgent>(cid).goal().unwrap()))
}

#[test]
fn the_raiser_must_reach_a_working_panel_and_responders_go_to_the_trouble() {
    let (raiser, goal) = alarm_in(MURDER).unwrap();
    assert!(apart(raiser, at(12.0, 0.0)) < 1.0 && apart(goal, at(0.0, -6.0)) < 0.1);

    let timeline = r#"(0, SetPanel(name: "near", working: false)), (1, Kill(name: "bob"))"#;
    assert!(apart(alarm_in(Story { timeline, ..MURDER }).unwrap().0, at(-20.0, 0.0)) < 1.0);
    let timeline =
        r#"(1, Kill(name: "bob")), (2, Despawn(name: "near")), (2, Despawn(name: "far"))"#;
    assert_eq!(alarm_in(Story { timeline, ..MURDER }), None);
    let timeline = r#"(1, Kill(name: "bob")), (3, KnockOut(name: "ann"))"#;
    assert_eq!(alarm_in(Story { timeline, ..MURDER }), None);
}

#[test]
fn a_dog_calls_those_in_earshot_and_raises_no_alarm() {
    let actors = r#"(name: "dog", kind: Guard, def: "guard_dog", at: (0, 0, 0)), (name: "bob", kind: Guard, at: (0, 0, -6)),
        (name: "ann", kind: Guard, at: (0, 0, 10), facing: (0, 0, 1)), (name: "cid", kind: Guard, at: (35, 0, 35))"#;
    let stage = Story { level: "", actors, ..MURDER }.play(8.0);
    stage.when("ann enters Pursue");
    stage.never("raises the alarm");
    stage.never("cid enters Pursue");
}

#[test]
fn the_game_raises_and_ends_an_alarm_and_one_that_is_left_ends_with_the_hunt() {
    let timeline =
        "(1, RaiseAlarm(at: (0, 0, 10))), (3, EndAlarm), (6, RaiseAlarm(at: (0, 0, 10)))";
    let mut stage = Story { timeline, ..MURDER }.begin();
    stage.record::<AlarmEnded>().run_for(5.0);
    assert!(stage.when("cid enters Pursue") < 1.1);
    assert!((3.0..3.1).contains(&stage.when("cid enters Routine: the enemy is gone")));
    let is_on =
        |stage: &mut Stage| stage.world().resource::<Alarms>().is_on(Faction::named("guards"));
    assert!(!is_on(&mut stage) && is_on(stage.run_for(20.0)) && !is_on(stage.run_for(30.0)));
    assert_eq!(stage.messages::<AlarmEnded>().count(), 2);
}

#[test]
fn swordsmen_wind_up_take_turns_and_miss_one_who_steps_away() {
    let mut stage = Stage::floor(30.0);
    stage.record::<WindUp>().record::<Strike>();
    let player = stage.player_at(at(0.0, -6.0));
    let swords = [-1.5, 0.0, 1.5]
        .map(|x| stage.character(Guard::from_def("swordsman"), at(x, 0.0), Vec3::NEG_Z));
    stage.run_for(15.0);
    let (wind_ups, strikes) = (stage.timed_messages::<WindUp>(), stage.timed_messages::<Strike>());
    for (index, (time, strike)) in strikes.iter().enumerate() {
        assert!((0.6..0.62).contains(&(time - wind_ups[index].0)) && strike.lands);
        assert!(wind_ups.get(index + 1).is_none_or(|(next, _)| next > time));
    }
    let blows = swords.map(|it| strikes.iter().filter(|(_, strike)| strike.attacker == it).count());
    assert!(blows.iter().all(|count| *count >= 4), "{blows:?}");
    assert_eq!(stage.messages::<Shot>().count(), 0);

    stage.despawn(swords[0]).despawn(swords[2]).forget::<WindUp>();
    stage.run_until(3.0, |stage| stage.messages::<WindUp>().count() > 0);
    let away = stage.position_of(player) + stage.facing_of(swords[1]) * 2.0;
    stage.forget::<Strike>().teleport(player, away).run_for(0.7);
    assert_eq!(stage.messages::<Strike>().map(|it| it.lands).collect::<Vec<_>>(), [false]);
}
