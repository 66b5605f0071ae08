//! The audit, on a game's own app.

mod judge;
mod mistakes;
mod routes;
mod yard;

use bevy::prelude::*;
use bevy_npc_senses::{
    alarm::AlarmPanel,
    audit::{AuditSettings, NoneFound, Route, Step, Survey, SurveyError, find_mistakes},
    light::Ambient,
    prelude::*,
};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};

fn mistakes(stage: &mut Stage) -> Vec<String> {
    find_mistakes(stage.settle().tick().world()).into_iter().map(|it| it.what).collect()
}

#[test]
fn each_kind_of_mistake_is_named_until_it_is_mended() {
    let mut stage = Stage::two_rooms();
    let (door, guard) = (stage.door(DoorState::Locked), stage.settle().guard_at(WEST_ROOM));
    stage.insert(guard, (Name::new("ann"), Patrol::through([WEST_ROOM, EAST_ROOM])));
    stage.spawn((Name::new("bell"), AlarmPanel::default(), Transform::from_xyz(0.2, 1.2, 4.0)));
    stage.spawn((Name::new("chest"), HidingPlace, Transform::from_xyz(6.0, 0.0, 6.0)));
    let screen = stage.wall(at(-3.0, 3.0), at(-3.0, 7.0));
    stage.insert(screen, Name::new("screen"));
    let camera = stage.character((Name::new("eye"), Perceiver::default()), at(-4.0, 5.0), Vec3::X);
    let player =
        stage.character((Name::new("thief"), Perceivable::default()), at(0.0, 0.0), Vec3::X);
    assert_eq!(
        mistakes(&mut stage),
        [
            "\"ann\" cannot reach its waypoint at (4.0, 0.0, 0.0)",
            "\"bell\" at (0.2, 1.2, 4.0) cannot be reached by any guard",
            "\"chest\" at (6.0, 0.0, 6.0) cannot be reached by any guard",
            "\"eye\" faces \"screen\", and can see nothing else",
            "\"thief\" is inside \"door\" at (0.0, 0.0, 0.0)",
        ]
    );
    stage.get_mut::<Door>(door).set_state(DoorState::Closed);
    stage.get_mut::<Transform>(camera).look_to(Vec3::NEG_X, Vec3::Y);
    assert_eq!(mistakes(stage.teleport(player, at(7.0, -7.0))), [""; 0]);
    stage.block(Vec3::new(0.0, 1.5, 0.45), Vec3::new(0.3, 3.0, 1.4));
    assert!(
        mistakes(&mut stage)
            .iter()
            .any(|it| it.starts_with("\"door\" at (0.0, 1.5, 0.0) is too narrow"))
    );
}

#[test]
fn a_place_counts_as_watched_just_if_a_player_who_stands_there_is_seen() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let mut counts = Vec::new();
    for light in [1.0, 0.2] {
        let mut stage = Stage::two_rooms();
        stage.spawn(Ambient::new(light));
        let mut watcher = stage.settle().character(Perceiver::default(), at(-6.0, 0.5), Vec3::X);
        let (player, mut settings) =
            (stage.tick().player_at(at(7.0, 7.0)), AuditSettings::default());
        settings.seconds = 1.0;
        let survey = Survey::take(&mut stage.app, None, &settings, |_| {}).unwrap();
        counts.push(survey.shares().filter(|it| it.1 > 0.0).count());
        for (place, share) in survey.shares().filter(|_| random.random_bool(0.3)) {
            // One who has seen the player already looks more widely.
            stage.despawn(watcher).teleport(player, place);
            watcher = stage.character(Perceiver::default(), at(-6.0, 0.5), Vec3::X);
            let is_seen = stage.run_for(0.1).sees(watcher, player);
            assert_eq!(share, f32::from(is_seen), "at {place} in a light of {light}");
        }
    }
    assert!(counts[0] > counts[1] && counts[1] > 10, "{counts:?}");
}

/// Two rooms, of which a guard walks the east one.
fn game(door: DoorState, round: &[Vec3]) -> (Stage, Entity) {
    let mut stage = Stage::two_rooms();
    stage.door(door);
    let guard =
        stage.settle().character((Guard::default(), Name::new("ann")), round[0], Vec3::NEG_X);
    if round.len() > 1 {
        stage.insert(guard, Patrol(round.iter().map(|it| Waypoint::at(*it).wait(4.0)).collect()));
    }
    let player = stage.player_at(at(-6.0, 6.0));
    stage.tick();
    (stage, player)
}

fn sneak(door: DoorState, round: &[Vec3]) -> Result<Route, NoneFound> {
    let mut settings = AuditSettings::default().with_trip(at(-6.0, 6.0), at(7.0, 7.0));
    settings.seconds = 30.0;
    let (mut stage, player) = game(door, round);
    let survey = Survey::take(&mut stage.app, Some(player), &settings, |_| {}).unwrap();
    survey.sneak(|route| {
        let (mut stage, player) = game(door, round);
        route.play(&mut stage.app, player)?;
        assert!(apart(stage.position_of(player), at(7.0, 7.0)) < 0.1);
        Ok(())
    })
}

#[test]
fn a_route_waits_for_a_patrol_to_turn_its_back_and_shuts_the_door_behind_it() {
    let route = sneak(DoorState::Closed, &[at(3.0, 0.0), at(3.0, -7.0)]).unwrap();
    let doors = route.steps.iter().filter_map(|(time, step)| match step {
        Step::SetDoor { state, .. } => Some((*time > 3.9, *state)),
        _ => None,
    });
    assert_eq!(doors.collect::<Vec<_>>(), [(true, DoorState::Open), (true, DoorState::Closed)]);
}

#[test]
fn with_no_route_it_says_how_far_it_got_and_what_stopped_it() {
    let none = sneak(DoorState::Open, &[at(3.0, 0.0)]).unwrap_err();
    assert!(
        none.cause.starts_with("\"ann\" watches the way on") && apart(none.at, Vec3::ZERO) < 2.0,
        "{none}"
    );
    let none = sneak(DoorState::Locked, &[at(3.0, -7.0)]).unwrap_err();
    assert!(
        none.to_string().contains("there may be one") && none.cause == "it cannot open \"door\"",
        "{none}"
    );
}

#[test]
fn playing_a_route_fails_in_a_game_that_is_not_the_one_surveyed() {
    let (from, to) = (at(-6.0, 0.0), at(6.0, 0.0));
    let game = |change: fn(&mut Stage, Entity)| {
        let mut stage = Stage::two_rooms();
        let (door, player) =
            (stage.door(DoorState::Closed), stage.settle().player_at(at(-6.0, 6.0)));
        change(&mut stage, door);
        stage.tick();
        (stage, player)
    };
    let ((mut stage, player), mut settings) =
        (game(|_, _| {}), AuditSettings::default().with_trip(from, to));
    settings.seconds = 8.0;
    let route = Survey::take(&mut stage.app, Some(player), &settings, |_| {})
        .unwrap()
        .sneak(|_| Ok(()))
        .unwrap();
    let play = |change| {
        let (mut stage, player) = game(change);
        route
            .play(&mut stage.app, player)
            .map_or_else(|seen| seen.to_string(), |()| "it is there".into())
    };
    let changes: [(fn(&mut Stage, Entity), _); 5] = [
        (|_, _| {}, "it is there"),
        (
            |stage, door| stage.get_mut::<Door>(door).set_state(DoorState::Locked),
            "it finds \"door\" locked",
        ),
        (|stage, _| _ = stage.block(at(3.0, 0.0), Vec3::new(1.0, 1.0, 4.0)), "it runs into"),
        (|stage, _| _ = stage.character(Guard::default(), at(3.0, 2.0), Vec3::Z), "hears it"),
        (|stage, _| _ = stage.character(Guard::default(), at(6.0, 7.0), Vec3::NEG_Z), "sees it"),
    ];
    for (change, outcome) in changes {
        assert!(play(change).contains(outcome), "{outcome}: {}", play(change));
    }
}

#[test]
fn a_survey_that_cannot_work_says_why() {
    let error = |stage: &mut Stage, change: fn(&mut AuditSettings)| {
        let mut settings = AuditSettings::default();
        change(&mut settings);
        Survey::take(&mut stage.app, None, &settings, |_| {}).err().unwrap()
    };
    let mut stage = Stage::floor(30.0);
    assert!(matches!(error(&mut stage, |_| {}), SurveyError::NotRunning));
    assert!(matches!(
        error(stage.settle(), |it| it.spacing = f32::NAN),
        SurveyError::Setting("spacing")
    ));
    assert!(matches!(error(&mut stage, |it| it.seconds = 80_000.0), SurveyError::TooLarge));
    assert!(matches!(
        error(&mut stage, |it| it.trip = Some((Vec3::ZERO, Vec3::X * 99.0))),
        SurveyError::OffMesh(_)
    ));
    stage.world().resource_mut::<Time<Virtual>>().pause();
    assert!(matches!(error(&mut stage, |_| {}), SurveyError::NotRunning));
}
