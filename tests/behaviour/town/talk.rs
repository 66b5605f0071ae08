//! Conversations.

use bevy_npc_senses::bark::Barked;

use super::*;

fn gossiping(mut stage: Stage) -> Stage {
    let talks = r#"talks: {"gossip": (lines: ["one", "two", "three"], line_time: 2, chance: 1)}"#;
    stage.record::<Barked>().defs(&format!("{DEFS}{talks}"));
    stage
}

fn lines(stage: &Stage) -> Vec<(Entity, &'static str)> {
    let all = stage.messages::<Barked>().map(|it| (it.speaker, it.line.as_str()));
    all.filter(|it| ["one", "two", "three"].contains(&it.1)).collect()
}

/// Two guards whose rounds meet head on, as they begin to talk.
fn meeting() -> (Stage, Entity, Entity) {
    let mut stage = gossiping(square("08:00"));
    let [a, b] = [-6.0, 6.0].map(|x| {
        let round = Patrol::through([at(x, 0.0), at(-x, 0.0)]);
        stage.character((Guard::default(), round, Talker::about("gossip")), at(x, 0.0), Vec3::NEG_Z)
    });
    stage.run_until(10.0, |it| !lines(it).is_empty());
    (stage, a, b)
}

#[test]
fn two_who_meet_stop_face_each_other_speak_in_turn_and_go_on() {
    let (mut stage, a, b) = meeting();
    stage.run_for(5.0);
    let (first, other) = if lines(&stage)[0].0 == a { (a, b) } else { (b, a) };
    assert_eq!(lines(&stage), [(first, "one"), (other, "two"), (first, "three")]);
    assert!(
        stage.position_of(a).x < stage.position_of(b).x
            && stage.facing_of(a).x > 0.9
            && stage.facing_of(b).x < -0.9
    );
    stage.run_until(10.0, |it| it.position_of(a).x > 5.5);
    assert_eq!(lines(stage.run_for(20.0)).len(), 3);
}

#[test]
fn a_noise_a_fall_or_a_despawn_breaks_it_off() {
    let causes: [fn(&mut Stage, Entity); 3] = [
        |stage, _| _ = stage.emit("flush", at(0.0, 8.0)),
        |stage, other| _ = stage.insert(other, Condition::Down),
        |stage, other| _ = stage.despawn(other),
    ];
    for cause in causes {
        let (mut stage, a, b) = meeting();
        cause(&mut stage, b);
        assert_eq!(stage.run_for(0.5).get::<Talker>(a).partner(), None);
        assert_eq!(lines(stage.run_for(8.0)).len(), 1);
    }
}

#[test]
fn two_at_one_table_talk_without_leaving_their_seats_and_pass_on_a_crime() {
    let mut stage = gossiping(square("12:00"));
    let table = stage.prop("table", at(0.0, 20.0));
    let [witness, friend] = [at(0.0, 8.0), at(0.0, 25.0)].map(|place| {
        stage.character((Guard::default(), DailySchedule::named("smith")), place, Vec3::NEG_Z)
    });
    let thief = stage.passer_by(at(0.0, 6.0));
    stage
        .run_until_using(friend, table)
        .teleport(witness, at(0.0, -10.0))
        .teleport(thief, at(0.0, -6.0))
        .run_for(1.0);
    stage.command(|it| it.commit_crime(Crime::new("theft", thief)));
    stage
        .run_for(3.0)
        .teleport(thief, at(25.0, -25.0))
        .run_until_using(witness, table)
        .forget::<PropUsed>();
    assert!(stage.messages::<Witnessed>().all(|it| it.witness == witness));
    stage
        .insert(witness, Talker::about("gossip"))
        .insert(friend, Talker::about("gossip"))
        .run_for(8.0);
    assert_eq!((lines(&stage).len(), stage.messages::<PropUsed>().count()), (3, 0));
    assert_eq!(
        stage.messages::<Witnessed>().last().map(|it| (it.witness, it.told_by)),
        Some((friend, Some(witness)))
    );
}

#[test]
fn nobody_talks_through_a_wall_or_in_its_sleep() {
    let mut stage = gossiping(square("23:00"));
    stage.wall(at(0.0, -5.0), at(0.0, 5.0));
    for x in [-1.0, 1.0] {
        stage.character((Civilian::default(), Talker::about("gossip")), at(x, 0.0), Vec3::X);
        let bed = stage.prop("sleeping_spot", at(x, 15.0));
        let sleeper = stage.resident("smith", at(x, 15.0));
        stage.run_until_using(sleeper, bed).insert(sleeper, Talker::about("gossip"));
    }
    assert_eq!(lines(stage.run_for(5.0)), []);
}
