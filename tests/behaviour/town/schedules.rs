//! The clock, duties, the change of the watch, and skipping time.

use bevy_npc_senses::sim::LowDetail;

use super::*;

#[test]
fn the_game_can_pause_the_clock_and_speed_it_up() {
    let mut stage = square("23:00");
    let read = |stage: &mut Stage| {
        (
            stage.world().resource::<DayClock>().day(),
            stage.world().resource::<DayClock>().time().to_string(),
        )
    };
    assert_eq!(read(stage.run_for(2.0)), (0, "23:00".into()));
    stage.world().resource_mut::<DayClock>().rate = 3600.0;
    assert_eq!(read(stage.run_for(2.5)), (1, "01:30".into()));
    stage.world().resource_mut::<DayClock>().rate = f32::NAN;
    assert_eq!(read(stage.run_for(1.0)), (1, "01:30".into()));
    assert!(stage.problems()[0].contains("`rate`"));
}

#[test]
fn a_guard_patrols_and_then_holds_its_post_as_the_hour_says() {
    let mut stage = square("08:00");
    let round = Patrol::through([at(8.0, 0.0), at(8.0, 8.0)]);
    let guard = stage.character(
        (Guard::default(), round, DailySchedule::named("rounds")),
        Vec3::ZERO,
        Vec3::X,
    );
    let is_at = |place| move |it: &mut Stage| apart(it.position_of(guard), place) < 0.4;
    stage.run_until(15.0, is_at(at(8.0, 8.0)));
    stage.set_time("12:00").run_until(10.0, is_at(Vec3::ZERO));
    assert!(is_at(Vec3::ZERO)(stage.run_for(5.0)));
    stage.set_time("18:00").run_until(20.0, is_at(at(8.0, 8.0)));
}

/// At the change of the watch, with the relief asleep 20 m from the gate.
fn gate() -> (Stage, Entity, Entity) {
    let mut stage = square("17:00");
    _ = [at(20.0, 0.0), at(20.0, 4.0)].map(|it| stage.prop("sleeping_spot", it));
    let post = Post { position: Vec3::ZERO, facing: Vec3::NEG_Z };
    let [day, night] = [("day_watch", 0.0), ("night_watch", 20.0)].map(|(watch, x)| {
        stage.character(
            (Guard::default(), post, DailySchedule::named(watch)),
            at(x, 0.0),
            Vec3::NEG_Z,
        )
    });
    stage.run_for(2.0).set_time("18:00");
    (stage, day, night)
}

#[test]
fn a_guard_stays_at_the_gate_until_its_relief_comes() {
    let (mut stage, day, night) = gate();
    let seconds = stage.run_until(19.0, |it| it.position_of(day).length() > 0.5);
    assert!(seconds > 10.0 && stage.position_of(night).length() < 3.0, "{seconds} s");
    stage.run_until(25.0, |it| it.get::<Perceiver>(day).is_asleep());
    assert!(stage.position_of(night).length() < 0.4);
}

#[test]
fn it_waits_for_a_relief_who_never_comes_only_for_the_stated_time() {
    let (mut stage, day, night) = gate();
    stage.teleport(night, at(-25.0, 25.0)).insert(night, Condition::Dead);
    let seconds = stage.run_until(25.0, |it| it.position_of(day).length() > 0.5);
    assert!((20.0..21.5).contains(&seconds), "{seconds} s");
}

#[test]
fn skipping_the_night_puts_a_town_to_work_a_few_on_each_tick_in_any_detail() {
    let mut stage = square("23:00");
    stage.spawn((DetailAnchor::within(1.0), Transform::from_xyz(-29.0, 0.0, -29.0)));
    let places: Vec<_> = (0..100)
        .map(|at_| at((at_ % 10) as f32 * 2.0 - 28.0, (at_ / 10) as f32 * 5.0 - 25.0))
        .collect();
    let folk: Vec<_> = places
        .iter()
        .map(|&place| {
            stage.prop("sleeping_spot", place);
            stage.prop("work_spot", place + at(35.0, 0.0));
            stage.resident("smith", place)
        })
        .collect();
    stage.run_for(4.0);
    assert!(folk.iter().all(|it| stage.get::<Perceiver>(*it).is_asleep()));
    assert!(
        folk.iter().filter(|it| stage.app.world().get::<LowDetail>(**it).is_some()).count() > 80
    );
    stage.world().resource_mut::<DayClock>().skip_to(TimeOfDay::at(7, 0));
    let (mut before, mut most) = (0, 0);
    stage.run_watching(3.0, |stage| {
        let moved = folk.iter().filter(|it| stage.position_of(**it).x > 0.0).count();
        most = most.max(moved - std::mem::replace(&mut before, moved));
    });
    assert!(
        folk.iter()
            .all(|it| stage.get::<PropUser>(*it).in_use().is_some_and(|it| it.need == "work"))
    );
    assert!(most <= 32, "{most} on one tick");
    assert_eq!(stage.world().resource::<DayClock>().day(), 1);
}

#[test]
fn a_skip_takes_nobody_through_a_locked_door_or_out_of_a_fight() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Locked);
    stage.defs(DEFS).set_time("23:00").prop("work_spot", at(6.0, -6.0));
    let smith = stage.resident("smith", WEST_ROOM);
    let guard = stage.character(
        (Guard::default(), DailySchedule::named("smith")),
        at(4.0, 6.0),
        Vec3::NEG_Z,
    );
    stage.player_at(at(4.0, 2.0));
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    stage.world().resource_mut::<DayClock>().skip_to(TimeOfDay::at(7, 0));
    stage.run_for(3.0);
    assert!(stage.position_of(smith).x < 0.0 && stage.position_of(guard).z > 0.0);
}

#[test]
fn an_edit_to_a_schedule_takes_effect_at_once_and_so_does_taking_it_away() {
    let mut stage = square("08:00");
    let (anvil, table) =
        (stage.prop("work_spot", at(3.0, 0.0)), stage.prop("table", at(-4.0, 0.0)));
    let smith = stage.resident("smith", Vec3::ZERO);
    stage
        .run_until_using(smith, anvil)
        .defs(&DEFS.replace(r#""12:00", "eat""#, r#""07:30", "eat""#));
    stage.run_until_using(smith, table).world().entity_mut(smith).remove::<DailySchedule>();
    stage.run_until(6.0, |it| it.prop_of(smith).is_none() && it.position_of(smith).length() < 0.4);
}

#[test]
fn bad_times_and_needs_are_located_at_their_entries() {
    let cases = [
        (r#"("25:00", "work")"#, "no time of day"),
        (r#"("6:60", "work")"#, "no time of day"),
        (r#"("6", "work")"#, "no time of day"),
        (r#"("6:00", "eat")"#, "06:00 is in this day twice"),
        (r#"("22:00", "slep")"#, "did you mean `sleep`"),
        (r#"("22:00", "healing")"#, "no prop"),
    ];
    for (entry, words) in cases {
        let fault = faults_in(&format!(
            "schedules: {{\"smith\": (day: [(\"06:00\", \"work\"),\n{entry}])}}"
        ));
        assert!(fault.starts_with("town.defs.ron:3:1:") && fault.contains(words), "{fault}");
    }
    assert!(faults_in(r#"schedules: {"idler": (day: [])}"#).contains("nothing in its `day`"));
}
