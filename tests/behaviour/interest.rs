//! Making, following, repeating and cancelling points.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

fn open_floor() -> Stage {
    let mut stage = Stage::floor(50.0);
    stage.settle();
    stage
}

fn points(stage: &mut Stage) -> Vec<(&'static str, Vec3)> {
    stage.ask(|points: Query<&InterestPoint>| {
        points.iter().map(|point| (point.def().as_str(), point.position())).collect::<Vec<_>>()
    })
}

fn teapot(position: Vec3) -> impl Bundle {
    (
        Transform::from_translation(position),
        RigidBody::Dynamic,
        Shapes::cuboid(0.1, 0.1, 0.1),
        ImpactNoise::new("teapot_crash"),
    )
}

fn inspections(stage: &Stage) -> usize {
    stage.journal().iter().filter(|line| line.contains("enters Inspect")).count()
}

#[test]
fn a_noise_is_noticed_and_roles_are_given_on_the_tick_that_it_is_made() {
    let mut stage = open_floor();
    let guard = stage.guard_at(at(0.0, 0.0));
    stage.tick().emit("flush", at(0.0, 12.0)).tick();
    assert_eq!(
        (stage.noticed_by(guard), stage.role_of(guard)),
        (vec!["flush"], Some(Role::Investigator))
    );
}

#[test]
fn loudness_scales_the_radius() {
    let mut stage = open_floor();
    let listener = stage.perceiver_at(at(0.0, 0.0));
    for (distance, loudness, heard) in
        [(12.9, 1.0, true), (13.1, 1.0, false), (19.0, 1.5, true), (7.0, 0.5, false)]
    {
        stage.point(Interest::at("flush", at(distance, 0.0)).loudness(loudness));
        stage.forget::<Noticed>().run_for(3.0);
        assert_eq!(
            stage.noticed_by(listener).len(),
            usize::from(heard),
            "at {distance} m and loudness {loudness}"
        );
    }
}

#[test]
fn a_noise_cannot_be_heard_once_it_is_over_but_its_investigation_goes_on() {
    let mut stage = open_floor();
    let early = stage.guard_at(at(12.0, 0.0));
    stage.emit("flush", at(0.0, 0.0)).run_for(0.4);
    let in_time = stage.perceiver_at(at(0.0, 5.0));
    stage.run_for(0.7);
    let late = stage.perceiver_at(at(0.0, -5.0));
    stage.run_until_state(early, GuardState::Inspect, 10.0);
    assert_eq!((stage.noticed_by(in_time), stage.noticed_by(late)), (vec!["flush"], vec![]));
    assert_eq!(points(&mut stage), []);
}

#[test]
fn a_dropped_teapot_is_one_incident_with_one_inspection() {
    let mut stage = open_floor();
    let guards = [stage.guard_at(at(0.0, 8.0)), stage.guard_at(at(2.0, 11.0))];
    let teapot = stage.spawn(teapot(at(0.0, 0.0).with_y(0.1)));
    stage.run_for(3.0).teleport(teapot, Vec3::Y * 2.0).run_for(3.0);
    assert_eq!(stage.noticed_by(guards[0])[..2], ["teapot_crash", "teapot"]);
    assert_eq!(
        guards.map(|guard| stage.role_of(guard)),
        [Some(Role::Investigator), Some(Role::Overwatch)]
    );

    stage.run_for(40.0);
    assert_eq!(inspections(&stage), 1);
    assert_eq!(points(&mut stage).len(), 1, "the teapot still lies there");

    stage.insert(teapot, moving(Vec3::new(2.0, 5.0, 0.0))).run_for(40.0);
    assert_eq!(inspections(&stage), 2, "thrown again, it is a new incident");
    assert_eq!(points(&mut stage), [("teapot", stage.position_of(teapot))]);
}

#[test]
fn a_guard_who_comes_by_later_sees_the_teapot_unless_it_was_picked_up() {
    for picked_up in [false, true] {
        let mut stage = open_floor();
        let teapot = stage.spawn(Transform::default());
        stage.point(Interest::on("teapot_crash", teapot));
        stage.run_for(5.0);
        if picked_up {
            stage.command(|commands| commands.cancel_interests_on(teapot));
        }
        let guard = stage.guard_at(at(0.0, 9.0));
        stage.run_for(1.0);
        assert_eq!(stage.task_of(guard), (!picked_up).then_some("teapot"));
    }
}

#[test]
fn cancelling_a_point_takes_those_emitted_with_it() {
    let mut stage = open_floor();
    let [first, _] = [0.0, 9.0].map(|x| stage.point(Interest::at("teapot_crash", at(x, 0.0))));
    stage.run_for(2.0).command(|commands| commands.cancel_interest(first));
    assert_eq!(points(&mut stage), [("teapot", at(9.0, 0.0))]);
}

#[test]
fn a_point_follows_its_source_only_if_its_def_says_so() {
    let mut stage = open_floor();
    let cart = stage.spawn(Transform::default());
    stage.point(Interest::on("teapot_crash", cart));
    stage.tick().teleport(cart, at(3.0, 0.0)).tick();
    let mut found = points(&mut stage);
    found.sort_by_key(|(def, _)| *def);
    assert_eq!(found, [("teapot", at(3.0, 0.0)), ("teapot_crash", at(0.0, 0.0))]);
    stage.despawn(cart).tick();
    assert_eq!(points(&mut stage), [("teapot_crash", at(0.0, 0.0))]);
}

#[test]
fn footsteps_are_louder_with_speed() {
    for (speed, heard) in [(0.2, false), (2.0, false), (6.0, true)] {
        let mut stage = open_floor();
        let listener = stage.perceiver_at(at(0.0, 0.0));
        let player = stage.character(
            (Perceivable::default(), Emitter::of("footsteps")),
            at(-3.0, 6.0),
            Vec3::X,
        );
        stage.run_watching(1.0, |stage| {
            stage.get_mut::<Transform>(player).translation.x += speed * TICK
        });
        assert_eq!(!stage.noticed_by(listener).is_empty(), heard, "at {speed} m/s");
    }
}

#[test]
fn a_trail_is_one_incident_and_only_its_end_is_inspected() {
    let mut stage = open_floor();
    let guard = stage.guard_at(at(-14.0, 0.0));
    let skunk = stage.spawn((Transform::from_translation(at(-10.0, 0.0)), Emitter::of("stench")));
    stage.run_watching(8.0, |stage| stage.get_mut::<Transform>(skunk).translation.x += 2.5 * TICK);
    let newest = points(&mut stage)
        .into_iter()
        .map(|(_, place)| place)
        .max_by(|a, b| a.x.total_cmp(&b.x))
        .unwrap();
    assert_eq!(points(&mut stage).len(), 8, "one a second, each lasting 8 s");
    stage.get_mut::<Emitter>(skunk).stop("stench");
    stage.run_until_state(guard, GuardState::Inspect, 10.0);
    assert!(apart(stage.position_of(guard), newest) <= 2.0);
    stage.run_for(30.0);
    assert_eq!(inspections(&stage), 1);
    assert_eq!(stage.messages::<RoleChanged>().filter(|change| change.role.is_some()).count(), 1);
}

#[test]
fn ten_explosions_in_one_place_are_one_thing_to_look_into() {
    let mut stage = open_floor();
    let guard = stage.guard_at(at(20.0, 0.0));
    for count in 0..10_u8 {
        stage.emit("explosion", at(0.0, 0.3 * f32::from(count))).run_for(0.5);
    }
    assert_eq!(stage.noticed_by(guard), ["explosion"]);
    stage.run_until_state(guard, GuardState::Routine, 30.0);
    stage.tick().emit("explosion", at(0.0, 0.0)).tick();
    assert_eq!(
        stage.role_of(guard),
        Some(Role::Investigator),
        "a point that is done suppresses nothing"
    );
}

#[test]
fn someone_who_first_hears_a_later_firecracker_joins_the_same_investigation() {
    let mut stage = open_floor();
    let early = stage.guard_at(at(20.0, 0.0));
    stage.emit("firecracker", at(0.0, 0.0)).run_for(2.0);
    let late = stage.guard_at(at(-5.0, 0.0));
    stage.emit("firecracker", at(1.0, 0.0)).run_for(30.0);
    let roles: Vec<_> = stage
        .messages::<RoleChanged>()
        .filter_map(|change| Some((change.entity, change.role?)))
        .collect();
    assert_eq!(roles, [(early, Role::Investigator), (late, Role::Overwatch)]);
}

#[test]
fn a_duplicate_is_of_the_same_def_and_strictly_inside_the_radius() {
    for (second, x, noticed) in [("flush", 3.24, 1), ("flush", 3.25, 2), ("firecracker", 0.5, 2)] {
        let mut stage = open_floor();
        let guard = stage.guard_at(at(0.0, 10.0));
        stage.emit("flush", at(0.0, 0.0)).run_for(2.0).emit(second, at(x, 0.0)).tick();
        assert_eq!(stage.noticed_by(guard).len(), noticed, "{second} at {x}");
    }
}

#[test]
fn an_incident_is_done_for_one_faction_only() {
    let mut stage = open_floor();
    let first = stage.guard_at(at(0.0, 5.0));
    stage.emit("teapot", at(0.0, 0.0)).run_until_state(first, GuardState::Inspect, 5.0);
    stage.run_until_state(first, GuardState::Routine, 10.0);
    let colleague = stage.guard_at(at(1.0, 9.0));
    let stranger =
        stage.character((Guard::default(), Faction::named("cartel")), at(-1.0, 9.0), Vec3::NEG_Z);
    stage.run_for(1.0);
    assert_eq!(
        [first, colleague, stranger].map(|guard| stage.role_of(guard)),
        [None, None, Some(Role::Investigator)]
    );
}

#[test]
fn a_prop_that_settles_as_the_level_loads_distracts_nobody() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.guard_at(at(0.0, 6.0));
    let teapot = stage.spawn(teapot(Vec3::Y * 2.0));
    stage.run_for(6.0);
    assert!(stage.position_of(teapot).y < 0.2);
    assert_eq!(stage.noticed_by(guard), [""; 0]);
}

#[test]
fn an_allys_doors_and_footsteps_distract_nobody_but_an_enemys_do() {
    let mut stage = open_floor();
    let listener = stage.guard_at(at(0.0, 0.0));
    let patrol = Patrol::through([at(-2.0, 1.5), at(2.0, 1.5)]);
    let ally = stage.character(
        (Guard::default(), patrol, Emitter::of("footsteps")),
        at(-2.0, 1.5),
        Vec3::X,
    );
    stage.point(Interest::at("door", at(0.0, 3.0)).by(ally));
    stage.run_for(5.0);
    assert!(!points(&mut stage).is_empty(), "the ally does make footsteps");
    assert_eq!(stage.messages::<Noticed>().count(), 0);
    let player = stage.player_at(at(20.0, 20.0));
    stage.point(Interest::at("door", at(0.0, 3.0)).by(player));
    assert_eq!(stage.tick().noticed_by(listener), ["door"]);
}

#[test]
fn a_health_station_is_for_the_injured_one_at_a_time_and_again() {
    let mut stage = open_floor();
    stage.record::<NeedMet>().app.add_systems(
        FixedPostUpdate,
        |mut met: MessageReader<NeedMet>, mut commands: Commands| {
            met.read().for_each(|met| _ = commands.entity(met.user).insert(Condition::Healthy));
        },
    );
    let station = stage.spawn(Transform::default());
    stage.point(Interest::on("health_station", station));
    let [healthy, near, far] =
        [at(3.0, 0.0), at(0.0, 5.0), at(0.0, -8.0)].map(|place| stage.guard_at(place));
    stage.run_for(1.0).insert(near, Condition::Injured).insert(far, Condition::Injured);
    stage.run_watching(20.0, |stage| {
        let roles: Vec<_> =
            [healthy, near, far].into_iter().filter_map(|guard| stage.role_of(guard)).collect();
        assert!(roles.is_empty() || roles == [Role::Investigator], "{roles:?}");
    });
    stage.insert(near, Condition::Injured).run_for(10.0);
    let users: Vec<_> = stage.messages::<NeedMet>().map(|met| (met.user, met.source)).collect();
    assert_eq!(users, [near, far, near].map(|user| (user, Some(station))));
}

#[test]
fn any_real_distraction_outranks_a_games_own_need() {
    let mut stage = open_floor();
    stage.defs(r#"interests: {"kettle": (inherit: "health_station", need: "tea", priority: 9)}"#);
    let guard =
        stage.character((Guard::default(), Needs(vec!["tea".into()])), at(0.0, 0.0), Vec3::X);
    stage.emit("kettle", at(10.0, 0.0)).run_for(0.5);
    assert_eq!(stage.task_of(guard), Some("kettle"));
    assert_eq!(stage.emit("flush", at(-4.0, 0.0)).tick().task_of(guard), Some("flush"));
    stage.run_until(40.0, |stage| stage.get::<Needs>(guard).0.is_empty());
    assert!(apart(stage.position_of(guard), at(10.0, 0.0)) < 1.3);
}
