//! Sound through and round walls, and smell.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, why::Verdict};
use npc_senses_tests::*;

/// The least radius, to 0.25 m, at which a noise at `from` is heard at `to`.
fn radius_needed(stage: &mut Stage, from: Vec3, to: Vec3) -> f32 {
    let listener = stage.settle().perceiver_at(to);
    stage.defs(r#"interests: {"ping": (notice_radius: 0.25, duplicate_radius: 0, lifetime: Seconds(0), height: 1.6)}"#);
    let heard = (1..=200_u8).find(|&steps| {
        stage.point(Interest::at("ping", from).loudness(steps.into()));
        !stage.tick().noticed_by(listener).is_empty()
    });
    stage.despawn(listener);
    heard.map_or(f32::INFINITY, |steps| f32::from(steps) * 0.25)
}

fn sealed_rooms(walls: &[f32]) -> Stage {
    let mut stage = Stage::floor(16.0);
    stage.indoors();
    walls.iter().for_each(|&x| _ = stage.wall(at(x, -9.0), at(x, 9.0)));
    stage
}

#[test]
fn each_wall_halves_the_range_equally_in_both_directions() {
    for (walls, radius) in
        [(&[][..], 8.0), (&[3.0], 16.0), (&[3.0, 2.7], 16.0), (&[3.0, -1.0], 32.0)]
    {
        let mut stage = sealed_rooms(walls);
        assert_eq!(
            [
                radius_needed(&mut stage, WEST_ROOM, EAST_ROOM),
                radius_needed(&mut stage, EAST_ROOM, WEST_ROOM)
            ],
            [radius; 2],
            "{walls:?}"
        );
    }
}

#[test]
fn the_walls_of_one_mesh_count_one_by_one() {
    let mut stage = sealed_rooms(&[]);
    let faces = [-2.0, -1.7, 2.0, 2.3]
        .map(|x| [Vec3::new(x, -9.0, -30.0), Vec3::new(x, -9.0, 30.0), Vec3::new(x, 30.0, 0.0)]);
    let mesh = Shapes::trimesh(faces.concat(), vec![[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11]])
        .unwrap();
    stage.spawn((mesh, Transform::default()));
    assert_eq!(radius_needed(&mut stage, WEST_ROOM, EAST_ROOM), 32.0);
}

#[test]
fn a_floor_muffles_like_a_wall() {
    let mut stage = sealed_rooms(&[]);
    stage.block(Vec3::Y * 2.85, Vec3::new(16.0, 0.3, 16.0));
    let [up, down] =
        [(WEST_ROOM.with_y(0.8), EAST_ROOM.with_y(3.0)), (EAST_ROOM.with_y(3.8), WEST_ROOM)]
            .map(|(from, to)| radius_needed(&mut stage, from, to));
    assert_eq!(up, down);
    assert!((16.0..17.5).contains(&up), "{up}");
}

#[test]
fn a_soundproof_wall_stops_everything() {
    let mut stage = sealed_rooms(&[]);
    let wall = stage.wall(at(0.0, -9.0), at(0.0, 9.0));
    assert_eq!(radius_needed(stage.insert(wall, Soundproof), WEST_ROOM, EAST_ROOM), f32::INFINITY);
}

#[test]
fn the_way_round_counts_through_an_open_door_and_the_louder_route_wins() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Open);
    let round = radius_needed(&mut stage, at(-4.0, 4.0), at(4.0, 4.0));
    assert!((10.25..=11.5).contains(&round), "{round}");
    assert_eq!(
        radius_needed(&mut stage, at(-1.0, 7.0), at(1.0, 7.0)),
        4.0,
        "far from the door, straight through is louder"
    );
    stage.get_mut::<Door>(door).set_state(DoorState::Closed);
    assert_eq!(radius_needed(&mut stage, at(-4.0, 4.0), at(4.0, 4.0)), 16.0);
}

#[test]
fn the_listener_learns_the_direction_that_the_sound_came_from() {
    let mut stage = Stage::two_rooms();
    stage.settle().perceiver_at(at(4.0, 4.0));
    stage.emit("flush", at(-4.0, 4.0)).tick().emit("door", at(4.0, 7.0)).tick();
    let directions: Vec<_> = stage.messages::<Noticed>().map(|noticed| noticed.direction).collect();
    assert!(
        directions[0].angle_between(at(-1.0, -1.0)) < 0.15,
        "from the doorway, not {}",
        directions[0]
    );
    assert_eq!(directions[1], Vec3::Z);
}

#[test]
fn a_closed_door_stops_noise_but_not_smell_or_plain_range() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Closed);
    stage.defs(r#"interests: {"reek": (inherit: "stench", notice_radius: 9), "buzz": (inherit: "flush", propagation: Range)}"#);
    let listener = stage.settle().perceiver_at(WEST_ROOM);
    for def in ["explosion", "reek", "buzz"] {
        stage.emit(def, EAST_ROOM).run_for(1.0);
    }
    assert_eq!(stage.noticed_by(listener), ["reek", "buzz"]);
}

#[test]
fn smell_passes_walls_at_full_range() {
    let mut stage = sealed_rooms(&[-1.0, 1.0]);
    let [near, far] = [2.9, 3.1].map(|x| stage.perceiver_at(at(x, 0.0)));
    stage.emit("stench", at(-2.0, 0.0)).tick();
    assert_eq!((stage.noticed_by(near), stage.noticed_by(far)), (vec!["stench"], vec![]));
}

#[test]
fn without_a_navmesh_hearing_takes_the_straight_route() {
    let mut stage = Stage::bare();
    stage.indoors().wall(at(0.0, -1.0), at(0.0, 1.0));
    assert_eq!(radius_needed(&mut stage, WEST_ROOM, EAST_ROOM), 16.0);
}

#[test]
fn keener_ears_hear_farther() {
    let mut stage = Stage::bare();
    stage.defs(r#"perceivers: {"hare": (hearing: 2)}"#);
    let [hare, guard] =
        ["hare", "guard"].map(|def| stage.character(Perceiver::from_def(def), Vec3::ZERO, Vec3::X));
    stage.emit("flush", at(25.0, 0.0)).tick();
    assert_eq!((stage.noticed_by(hare), stage.noticed_by(guard)), (vec!["flush"], vec![]));
}

#[test]
fn every_wall_on_a_long_way_counts_unless_the_way_round_is_louder() {
    let hear = |through_walls: f32, wall_length: f32| {
        let mut stage = Stage::floor(30.0);
        stage.indoors().defs(&format!(
            "interests: {{\"gong\": (notice_radius: 40.0, through_walls: {through_walls})}}"
        ));
        for x in [-5.0, -3.0, -1.0, 1.0, 3.0, 5.0] {
            stage.wall(at(x, -15.0), at(x, wall_length - 15.0));
        }
        let listener = stage.settle().perceiver_at(at(7.0, 0.0));
        let gong = stage.point(Interest::at("gong", at(-7.0, 0.0)));
        let verdict = stage.tick().why(listener, gong).verdict;
        (verdict, stage.messages::<Noticed>().next().map(|noticed| noticed.direction))
    };
    assert!(matches!(hear(0.5, 30.0), (Verdict::Muffled { walls: 6, .. }, None)));
    assert!(hear(0.5, 20.0).1.unwrap().z > 0.9, "it comes round the walls' ends");
    assert!(hear(0.99, 20.0).1.unwrap().x < -0.99, "it comes straight through them");
}

#[test]
fn someone_who_is_down_is_told_nothing() {
    let mut stage = Stage::bare();
    let [awake, down] = [Vec3::ZERO, Vec3::X].map(|place| stage.perceiver_at(place));
    stage.insert(down, Condition::Down).tick();
    stage.point(Interest::at("flush", at(5.0, 5.0)).told_to_all([awake, down]));
    assert_eq!((stage.tick().noticed_by(awake), stage.noticed_by(down)), (vec!["flush"], vec![]));
}

#[test]
fn a_noise_reaches_a_crowd_nearest_first_within_its_budget_and_across_a_load() {
    use bevy_npc_senses::{save::Snapshot, sim::Budgets};
    let start = |listeners| {
        let mut stage = Stage::two_rooms();
        stage.defs(r#"interests: {"bang": (notice_radius: 14, lifetime: Seconds(0.02))}"#);
        stage.world().resource_mut::<Budgets>().listeners = listeners;
        let door = stage.door(DoorState::Open);
        for index in 0..60 {
            stage.perceiver_at(at((index / 6) as f32 * 1.5 - 6.75, (index % 6) as f32 * 2.1 - 5.0));
        }
        stage.settle().emit("bang", Vec3::new(-7.0, 1.0, 0.0)).tick();
        stage.get_mut::<Door>(door).set_state(DoorState::Closed);
        stage
    };
    let heard = |stage: &mut Stage| {
        let all = stage.run_for(0.5).timed_messages::<Noticed>().to_vec();
        let entry = |(time, it): (f64, Noticed)| {
            (time, stage.position_of(it.perceiver).to_array(), it.direction)
        };
        all.into_iter().map(entry).collect::<Vec<_>>()
    };
    let (at_once, mut stage) = (heard(&mut start(usize::MAX)), start(8));
    let save = Snapshot::take(stage.world()).unwrap();
    let in_turn = heard(&mut stage);
    assert!(at_once.len() > 40 && at_once.iter().all(|it| it.0 == at_once[0].0));
    assert_eq!(in_turn.len(), at_once.len());
    for (_, place, direction) in &in_turn {
        let other = at_once.iter().find(|it| it.1 == *place).unwrap().2;
        // Once the door has shut, it seems to come from the jamb.
        assert!(direction.xz().angle_to(other.xz()).abs() < 0.2, "{place:?} {direction} {other}");
    }
    let ticks: Vec<_> = in_turn.chunk_by(|a, b| a.0 == b.0).collect();
    assert!(ticks[0].len() == 8 && ticks[0][0].0 == at_once[0].0 && ticks.len() <= 8);
    let distance = |it: &(f64, [f32; 3], Vec3)| apart(it.1.into(), at(-7.0, 0.0));
    for [sooner, later] in ticks.array_windows() {
        assert!(sooner.iter().all(|a| later.iter().all(|b| distance(a) <= distance(b))));
    }
    save.restore(stage.forget::<Noticed>().world()).unwrap();
    assert_eq!(heard(&mut stage), in_turn[8..]);
}

#[test]
fn past_the_budget_a_noise_comes_as_sound_would() {
    use bevy_npc_senses::sim::Budgets;
    let mut stage = Stage::bare();
    stage.defs(r#"interests: {"bang": (notice_radius: 400, lifetime: Seconds(0.02))}"#);
    stage.world().resource_mut::<Budgets>().listeners = 2;
    let metres = [20.0, 60.0, 100.0, 200.0, 340.0];
    let listeners = metres.map(|x| stage.perceiver_at(at(x, 0.0)));
    stage.tick().emit("bang", Vec3::Y);
    let heard = stage.run_for(1.5).timed_messages::<Noticed>().to_vec();
    assert_eq!(Vec::from_iter(heard.iter().map(|it| it.1.perceiver)), listeners);
    assert_eq!(heard[1].0, heard[0].0);
    for (metres, (time, _)) in metres.iter().zip(&heard).skip(2) {
        let late = (time - heard[0].0) as f32 - metres / 343.0;
        assert!((0.0..=TICK).contains(&late), "{late} s late at {metres} m");
    }
}
