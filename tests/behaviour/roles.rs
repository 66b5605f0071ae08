//! The investigator and overwatch.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, walls::Walls};
use npc_senses_tests::*;

const CLANG: &str = r#"interests: {"clang": (priority: 3, notice_radius: 60, propagation: Range)}"#;
const INVESTIGATOR: Option<Role> = Some(Role::Investigator);
const OVERWATCH: Option<Role> = Some(Role::Overwatch);

fn ready(mut stage: Stage) -> Stage {
    stage.defs(CLANG).settle();
    stage
}

fn sees(stage: &mut Stage, guard: Entity, point: Vec3) -> bool {
    let eye = stage.position_of(guard) + Vec3::Y * 1.6;
    stage.ask(move |walls: Walls| walls.solid_between(eye, point + Vec3::Y * 0.1).is_none())
}

#[test]
fn the_closest_by_walking_goes_round_the_wall_inspects_and_returns() {
    let mut stage = ready(Stage::two_rooms());
    let point = at(1.5, 7.0);
    let [through_wall, on_foot] = [at(-1.0, 7.0), at(-2.0, -3.0)]
        .map(|place| stage.character(Guard::default(), place, Vec3::NEG_X));
    stage.emit("clang", point).tick();
    assert_eq!(
        [through_wall, on_foot].map(|guard| stage.role_of(guard)),
        [OVERWATCH, INVESTIGATOR]
    );

    stage.run_until_state(on_foot, GuardState::Inspect, 15.0);
    assert!(apart(stage.position_of(on_foot), point) <= 2.0 && sees(&mut stage, on_foot, point));
    let inspected = stage.run_until_state(on_foot, GuardState::Routine, 15.0);
    assert!((inspected - 8.0).abs() < 0.05, "{inspected}");

    stage.run_for(15.0);
    for (guard, post) in [(through_wall, at(-1.0, 7.0)), (on_foot, at(-2.0, -3.0))] {
        assert!(
            apart(stage.position_of(guard), post) < 0.35
                && stage.facing_of(guard).angle_between(Vec3::NEG_X) < 0.01
        );
        assert_eq!(stage.role_of(guard), None);
    }
}

#[test]
fn the_investigator_has_the_shortest_path_on_random_levels() {
    let mut upsets = 0;
    for seed in 0..12 {
        let mut level = RandomLevel::new(seed, 24.0, 30);
        let mut stage = ready(level.stage());
        for _ in 0..8 {
            let (point, places) = (level.clear_place(), [(); 5].map(|()| level.clear_place()));
            let guards = places.map(|place| stage.guard_at(place));
            let walks = stage.ask(move |paths: Paths| {
                places.map(|place| {
                    paths
                        .find(&NavAgent::default(), place, point)
                        .ok()
                        .filter(|path| path.complete)
                        .map_or(f32::MAX, |path| path.length)
                })
            });
            stage.emit("clang", point).tick();
            let chosen: Vec<_> =
                (0..5).filter(|index| stage.role_of(guards[*index]) == INVESTIGATOR).collect();
            assert_eq!(chosen.len(), 1);
            let shortest = walks.into_iter().fold(f32::MAX, f32::min);
            assert!(
                walks[chosen[0]] <= shortest * 1.02 + 0.1,
                "seed {seed}: {chosen:?} of {walks:?}"
            );
            upsets += usize::from(
                places
                    .iter()
                    .any(|place| place.distance(point) < places[chosen[0]].distance(point)),
            );
            guards.into_iter().for_each(|guard| _ = stage.despawn(guard));
            stage.run_for(1.1);
        }
    }
    assert!(upsets >= 3, "walking distance differed from straight distance only {upsets} times");
}

#[test]
fn a_tie_goes_to_the_guard_spawned_first() {
    for side in [1.0, -1.0] {
        let mut stage = ready(Stage::floor(30.0));
        let guards = [stage.guard_at(at(7.0 * side, 0.0)), stage.guard_at(at(-7.0 * side, 0.0))];
        stage.emit("clang", Vec3::ZERO).tick();
        assert_eq!(guards.map(|guard| stage.role_of(guard)), [INVESTIGATOR, OVERWATCH]);
    }
}

#[test]
fn only_a_guard_with_the_key_counts_a_locked_door_as_a_way() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Locked);
    stage.get_mut::<Door>(door).key = Some("brass".into());
    let mut stage = ready(stage);
    let keyless = stage.guard_at(at(-2.0, 0.0));
    let warden = stage.character(
        (Guard::default(), NavAgent::default().with_key("brass")),
        at(-7.0, 5.0),
        Vec3::X,
    );
    stage.emit("clang", EAST_ROOM).tick();
    assert_eq!([keyless, warden].map(|guard| stage.role_of(guard)), [OVERWATCH, INVESTIGATOR]);
}

#[test]
fn overwatch_stops_at_first_sight_on_its_own_spot_clear_of_the_doorway() {
    let mut stage = Stage::floor(32.0);
    stage.wall(at(0.0, -16.0), at(0.0, -0.7));
    stage.wall(at(0.0, 0.7), at(0.0, 16.0));
    let (mut stage, point) = (ready(stage), at(4.0, 13.0));
    let with_a_view = stage.guard_at(at(14.0, -3.0));
    stage.guard_at(at(8.0, 13.0));
    let watchers = [at(-3.0, 3.0), at(-4.0, 4.0), at(-5.0, 3.0), at(-3.0, 6.0)]
        .map(|place| stage.guard_at(place));
    stage.defs(&CLANG.replace("priority", "inspect_time: 60, priority"));
    stage.emit("clang", point).run_for(15.0);

    assert!(apart(stage.position_of(with_a_view), at(14.0, -3.0)) < 0.01);
    for (index, guard) in watchers.into_iter().enumerate() {
        let place = stage.position_of(guard);
        assert_eq!(
            (stage.role_of(guard), stage.get::<NavAgent>(guard).desired_velocity()),
            (OVERWATCH, Vec3::ZERO)
        );
        assert!(
            sees(&mut stage, guard, point)
                && stage.facing_of(guard).angle_between((point - place).with_y(0.0)) < 0.05
        );
        assert!(
            (1.2..7.5).contains(&place.length()),
            "{place} should be past the doorway, but not far"
        );
        assert!(
            watchers[..index].iter().all(|other| apart(stage.position_of(*other), place) > 1.0),
            "{place} is shared"
        );
    }
}

#[test]
fn overwatch_that_never_gets_sight_stops_four_metres_short() {
    let mut stage = ready(Stage::floor(40.0));
    stage.spawn((
        Transform::default(),
        Shapes::ball(1.0),
        bevy_npc_senses::navigation::NavBaking::Never,
    ));
    stage.guard_at(at(-5.0, 0.0));
    let watchers = [at(12.0, 0.0), at(13.5, 0.0)].map(|place| stage.guard_at(place));
    stage.emit("clang", Vec3::ZERO).run_for(8.0);
    let places = watchers.map(|guard| stage.position_of(guard));
    assert!(
        (places[0].length() - 4.0).abs() < 0.4
            && (2.8..6.0).contains(&places[1].length())
            && apart(places[0], places[1]) > 1.0,
        "{places:?}"
    );
}

#[test]
fn the_closest_overwatch_takes_over_however_the_investigator_is_lost() {
    let losses: [fn(&mut Stage, Entity); 4] = [
        |stage, guard| _ = stage.despawn(guard),
        |stage, guard| _ = stage.insert(guard, Condition::Dead),
        |stage, guard| _ = stage.insert(guard, Suspended),
        |stage, guard| _ = stage.point(Interest::at("firecracker", at(-9.0, -9.0)).told_to(guard)),
    ];
    for lose in losses {
        let mut stage = ready(Stage::floor(50.0));
        let [first, far, near] =
            [at(-8.0, 0.0), at(0.0, 15.0), at(0.0, -12.0)].map(|place| stage.guard_at(place));
        stage
            .defs(&format!(r#"{CLANG}, guards: {{"guard": (body: None)}}"#))
            .emit("clang", Vec3::ZERO)
            .run_for(1.5);
        assert_eq!(stage.role_of(first), INVESTIGATOR);
        lose(&mut stage, first);
        stage.tick();
        assert_eq!([near, far].map(|guard| stage.role_of(guard)), [INVESTIGATOR, OVERWATCH]);
        stage.run_until_state(near, GuardState::Inspect, 10.0);
    }
}

#[test]
fn an_unreachable_point_is_approached_looked_at_and_given_up() {
    for point in [EAST_ROOM, at(-4.0, 30.0), Vec3::new(-3.0, 12.0, 5.0)] {
        let mut stage = Stage::two_rooms();
        stage.door(DoorState::Locked);
        let mut stage = ready(stage);
        let guard = stage.guard_at(at(-7.0, -5.0));
        stage.emit("clang", point).run_until_state(guard, GuardState::Inspect, 15.0);
        let nearest = point.clamp(at(-7.6, -7.6), at(-0.4, 7.6));
        assert!(
            apart(stage.position_of(guard), nearest) < 1.8,
            "{} for {point}",
            stage.position_of(guard)
        );
        let looked = stage.run_until_state(guard, GuardState::Routine, 9.0);
        assert!((looked - 1.5).abs() < 0.05, "{looked} s for {point}");
    }
}

#[test]
fn a_walk_that_gets_nowhere_times_out() {
    let mut stage = ready(Stage::floor(30.0));
    // A game that never applies the desired velocity.
    let guard = stage.character(
        (Guard::default(), NavAgent::default().with_motion(Motion::Game)),
        Vec3::ZERO,
        Vec3::X,
    );
    stage.emit("clang", at(10.0, 0.0)).run_until_state(guard, GuardState::Investigate, 1.0);
    stage.run_until_state(guard, GuardState::Routine, 95.0);
    assert!(stage.get::<Machine<GuardState>>(guard).reason().contains("gave up"));
}

#[test]
fn a_sentry_turns_but_never_leaves_its_place_or_investigates() {
    let mut stage = ready(Stage::floor(30.0));
    let sentry = stage.character(Guard::from_def("sentry"), Vec3::ZERO, Vec3::NEG_Z);
    let camera = stage.character(Guard::from_def("camera"), Vec3::new(40.0, 5.0, 0.0), Vec3::NEG_X);
    stage.emit("clang", at(3.0, 0.0)).run_for(2.0);
    assert_eq!(stage.role_of(sentry), OVERWATCH);
    assert!(stage.facing_of(sentry).angle_between(Vec3::X) < 0.01);
    stage.run_until_state(sentry, GuardState::Routine, 10.0);

    let guard = stage.guard_at(at(-12.0, 0.0));
    stage.emit("clang", at(3.0, 3.0)).run_for(5.0);
    assert_eq!([sentry, guard].map(|guard| stage.role_of(guard)), [OVERWATCH, INVESTIGATOR]);
    assert_eq!(
        [sentry, camera].map(|guard| stage.position_of(guard)),
        [Vec3::ZERO, Vec3::new(40.0, 5.0, 0.0)]
    );
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn each_change_of_role_and_state_is_announced_once() {
    #[derive(Resource, Default)]
    struct Barks(Vec<String>);
    let mut stage = ready(Stage::floor(30.0));
    stage.app.init_resource::<Barks>();
    stage.app.add_observer(|on: On<Exited<GuardState>>, mut barks: ResMut<Barks>| {
        barks.0.push(format!("-{:?}", on.state))
    });
    stage.app.add_observer(|on: On<Entered<GuardState>>, mut barks: ResMut<Barks>| {
        barks.0.push(format!("+{:?}", on.state))
    });
    let guard = stage.guard_at(Vec3::ZERO);
    stage.tick().emit("clang", at(5.0, 0.0)).run_for(20.0);
    let roles: Vec<_> = stage
        .messages::<RoleChanged>()
        .map(|change| (change.entity, change.role, change.task.as_ref().map(|task| task.position)))
        .collect();
    assert_eq!(roles, [(guard, INVESTIGATOR, Some(at(5.0, 0.0))), (guard, None, None)]);
    assert_eq!(
        stage.world().resource::<Barks>().0.join(" "),
        "+Routine -Routine +Investigate -Investigate +Inspect -Inspect +Routine"
    );
}
