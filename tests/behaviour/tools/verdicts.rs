//! Each kind of verdict, and its sentence.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::Snapshot, sim::Budgets, why::Verdict};
use npc_senses_tests::{EAST_ROOM, Sensor, Shapes, Stage, WEST_ROOM, at};

use super::{assert_says, named_guard};

/// Asserts whether the subject is noticed, the kind of verdict and a part of the sentence.
macro_rules! assert_why {
    ($answer:expr, $noticed:expr, $verdict:pat $(if $guard:expr)?, $words:expr) => {{
        let answer = $answer;
        assert!(matches!(answer.verdict, $verdict $(if $guard)?), "{answer:?}");
        assert_eq!(answer.noticed, $noticed, "{answer}");
        assert_says(&answer.to_string(), &[$words]);
    }};
}

use Verdict::*;

#[test]
fn a_target_is_seen_or_the_reason_is_given() {
    let mut stage = Stage::floor(80.0);
    let ann = stage.character((Perceiver::default(), Name::new("ann")), Vec3::ZERO, Vec3::NEG_Z);
    let thief = stage.player_at(at(0.0, -10.0));
    stage.insert(thief, Name::new("thief")).settle();
    let why = |stage: &mut Stage| stage.tick().why(ann, thief);
    assert_eq!(why(&mut stage).to_string(), r#""ann" notices "thief": it is 100% in view."#);

    assert_why!(why(stage.teleport(thief, at(0.0, -30.0))), false, OutOfRange { .. }, "by 4.0 m");
    assert_why!(why(stage.teleport(thief, at(0.0, 5.0))), false, OutsideShape, "outside the shape");
    stage.teleport(thief, at(0.0, 0.5));
    assert_why!(why(&mut stage), true, Sensed { sense: Sense::Touch, .. }, "touching");

    stage.teleport(thief, at(0.0, -10.0)).get_mut::<Perceivable>(thief).concealed = true;
    assert_why!(why(&mut stage), false, Concealed, "concealed");
    stage.insert(thief, (Perceivable::default(), Faction::named("animals")));
    assert_why!(why(&mut stage), false, NotAnEnemy, "no enemy");
    stage.insert(thief, Faction::named("player")).get_mut::<Perceiver>(ann).blind_for(9.0);
    assert_why!(why(&mut stage), false, Blind, "blinded");
    stage.insert(ann, (Perceiver::default(), Suspended));
    assert_why!(why(&mut stage), false, Inactive, "suspended");
    stage.world().entity_mut(ann).remove::<Suspended>();

    let smoke = (Shapes::ball(3.0), Sensor, Veil { clarity: 0.01 });
    stage.spawn((smoke, Transform::from_xyz(0.0, 1.0, -5.0)));
    assert_why!(why(stage.tick()), false, TooFaint, "smoke");
    let wall = stage.wall(at(-2.0, -8.0), at(2.0, -8.0));
    stage.insert(wall, Name::new("screen")).tick();
    assert_why!(why(&mut stage), false, Blocked { by } if by == wall, r#"blocked by "screen""#);
    assert_why!(why(stage.despawn(thief)), false, Absent, "not there");
}

#[test]
fn a_target_waits_its_turn_when_rays_run_short() {
    let mut stage = Stage::floor(40.0);
    stage.settle().world().resource_mut::<Budgets>().sight_rays = 3;
    let ann = stage.perceiver_at(Vec3::ZERO);
    let [_, second] = [-1.0, 1.0].map(|x| stage.player_at(at(x, -6.0)));
    assert_why!(stage.tick().why(ann, second), false, NotYet, "its turn");
    assert_why!(stage.tick().why(ann, second), true, Sensed { .. }, "in view");
}

#[test]
fn a_noise_is_heard_or_the_reason_is_given() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Closed);
    let ann = stage.perceiver_at(WEST_ROOM);
    stage.settle();
    let flush = |stage: &mut Stage, position: Vec3, loudness: f32| {
        let point = stage.run_for(3.0).point(Interest::at("flush", position).loudness(loudness));
        stage.tick().why(ann, point)
    };
    let stopped = flush(&mut stage, EAST_ROOM, 1.0);
    assert_why!(stopped, false, SoundStopped { by } if by == door, r#"stopped by "door""#);
    let muffled = flush(&mut stage, at(4.0, 6.0), 1.0);
    assert_why!(muffled, false, Muffled { walls: 1, .. }, "a wall leaves the sound 3.5 m short");
    assert_why!(flush(&mut stage, at(-4.0, 7.5), 0.5), false, OutOfRange { .. }, "by 1.0 m");
    assert_why!(flush(&mut stage, at(-4.0, 6.5), 1.0), true, Sensed { .. }, "50% of its range");
    stage.get_mut::<Perceiver>(ann).deafen_for(9.0);
    assert_why!(flush(&mut stage, at(-4.0, 6.5), 1.0), false, Deaf, "deafened");
}

#[test]
fn a_sound_takes_the_straight_way_or_goes_through_the_doorway() {
    let mut stage = Stage::two_rooms();
    let ann = stage.perceiver_at(at(-3.0, 4.0));
    stage.settle();
    let mut route = |position: Vec3| {
        let point = stage.point(Interest::at("flush", position));
        stage.tick().ask(move |why: Why| why.sound_route(ann, point))
    };
    let round = route(at(4.0, 4.0)).expect("it is heard");
    assert!(round.iter().any(|corner| corner.xz().length() < 1.0), "{round:?}");
    assert_eq!(route(at(-6.0, -4.0)).map(|route| route.len()), Some(2));
    let through_the_wall = route(at(0.6, 6.0)).map(|route| route.len());
    assert_eq!(through_the_wall, Some(2), "the way round is in range, but fainter");
    assert_eq!(route(at(7.5, 7.5)).map(|route| route.len()), None, "it is not heard");
}

#[test]
fn a_point_that_is_sensed_may_still_be_passed_over() {
    let mut stage = Stage::floor(30.0);
    let (ann, bob) = (stage.perceiver_at(Vec3::ZERO), stage.perceiver_at(at(2.0, 0.0)));
    stage.settle().emit("flush", at(5.0, 5.0)).tick();
    let mut why = |interest: Interest| {
        let point = stage.point(interest);
        stage.tick().why(ann, point)
    };
    let twin = why(Interest::at("flush", at(6.0, 5.0)));
    assert_why!(twin, false, Duplicate { .. }, r#"the "flush" at (5.0, 0.0, 5.0)"#);
    assert_why!(why(Interest::on("door", bob)), false, FromAlly, "its own side");
    assert_why!(why(Interest::at("door", Vec3::X).told_to(bob)), false, Private, "someone else");
    assert_why!(why(Interest::at("health_station", Vec3::X)), false, NotNeeded, "no need");
}

#[test]
fn a_point_stays_in_mind_for_a_while_and_is_then_let_go() {
    let mut stage = Stage::floor(30.0);
    let ann = stage.perceiver_at(Vec3::ZERO);
    let seen = stage.settle().point(Interest::at("teapot", at(0.0, -6.0)));
    let told = stage.point(Interest::at("teapot", at(9.0, 9.0)).told_to(ann));
    assert_why!(stage.tick().why(ann, seen), true, Sensed { .. }, "in view");
    stage.get_mut::<Transform>(ann).look_to(Vec3::Z, Vec3::Y);
    assert_why!(stage.tick().why(ann, seen), true, Remembered, "still in mind");
    assert_why!(stage.run_for(1.5).why(ann, seen), false, OutsideShape, "outside the shape");
    assert_why!(stage.why(ann, told), false, Forgotten, "let it go");
}

#[test]
fn a_busy_guard_says_why_it_does_not_switch() {
    let mut stage = Stage::floor(40.0);
    let ann = named_guard(&mut stage, "ann", Vec3::ZERO);
    stage.settle().emit("firecracker", at(0.0, 10.0)).run_for(0.25);
    let lower = stage.point(Interest::at("flush", at(5.0, 0.0)));
    let higher = stage.point(Interest::at("explosion", at(-15.0, 0.0)));
    let but = r#"notices "flush", but it is outranked by "firecracker""#;
    assert_why!(stage.tick().why(ann, lower), true, Outranked { .. }, but);
    assert_why!(stage.why(ann, higher), true, CoolingDown { .. }, "another 0.8 s");
}

#[test]
fn a_fighting_guard_says_that_a_noise_can_wait() {
    let mut stage = Stage::floor(40.0);
    let ann = stage.guard_at(Vec3::ZERO);
    stage.player_at(at(0.0, -4.0));
    stage.settle().run_until_state(ann, GuardState::Combat, 3.0);
    let noise = stage.point(Interest::at("firecracker", at(5.0, 5.0)));
    assert_why!(stage.tick().why(ann, noise), true, Fighting, "leaving a fight");
}

#[test]
fn a_point_that_was_dealt_with_says_so() {
    let mut stage = Stage::floor(30.0);
    let ann = stage.character((Attention::default(), NavAgent::default()), Vec3::ZERO, Vec3::NEG_Z);
    let first = stage.settle().point(Interest::at("teapot", at(0.0, -6.0)));
    stage.run_for(0.25).get_mut::<Attention>(ann).finish();
    assert_why!(stage.run_for(0.5).why(ann, first), false, AlreadyInspected, "already been");
    let second = stage.point(Interest::at("teapot", at(0.0, -12.0)));
    stage.run_for(1.0).get_mut::<Attention>(ann).dismiss();
    assert_why!(stage.run_for(0.5).why(ann, second), true, Dismissed, "had enough");
}

#[test]
fn an_injured_guard_says_that_the_station_is_taken() {
    let mut stage = Stage::floor(40.0);
    let [near, far] = [4.0, 12.0].map(|x| stage.guard_at(at(x, 0.0)));
    let station = stage.settle().point(Interest::at("health_station", Vec3::ZERO));
    stage.insert(near, Condition::Injured).run_for(0.5).insert(far, Condition::Injured);
    assert_why!(stage.run_for(0.5).why(far, station), true, InUse, "someone else is using it");
}

#[test]
fn what_was_in_mind_at_a_save_is_still_explained_as_noticed() {
    let mut stage = Stage::floor(30.0);
    let ann = stage.guard_at(Vec3::ZERO);
    stage.settle().emit("stench", at(0.0, 4.0)).run_for(0.5);
    let snapshot = Snapshot::take(stage.world()).unwrap();
    snapshot.restore(stage.world()).unwrap();
    let smell = stage.ask(|point: Single<Entity, With<InterestPoint>>| *point);
    assert_eq!(stage.tick().task_of(ann), Some("stench"));
    assert!(stage.why(ann, smell).noticed);
}
