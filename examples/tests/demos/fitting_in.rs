//! The examples of games that have their own ways.

#![allow(dead_code, reason = "each example's `main` is unused here")]

#[path = "../../avian_body.rs"]
mod avian_body;
#[path = "../../character_controller.rs"]
mod character_controller;
#[path = "../../collision_groups.rs"]
mod collision_groups;
#[path = "../../default_schedule.rs"]
mod default_schedule;
#[path = "../../head_bone.rs"]
mod head_bone;
#[path = "../../ladder.rs"]
mod ladder;
#[path = "../../level_states.rs"]
mod level_states;
#[path = "../../own_inspect.rs"]
mod own_inspect;
#[path = "../../quick_save.rs"]
mod quick_save;

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, walls::WallSettings};
use level_states::Screen;
use npc_senses_tests::*;

fn the<C: Component>(stage: &mut Stage) -> Entity {
    stage.ask(|one: Single<Entity, With<C>>| *one)
}

/// Where the guard is on each tick, until it inspects something.
fn walk_to_inspect(stage: &mut Stage) -> Vec<Vec3> {
    let (guard, mut trail) = (the::<Guard>(stage), Vec::new());
    stage.run_until(15.0, |stage| {
        trail.push(stage.position_of(guard));
        stage.state_of::<GuardState>(guard) == GuardState::Inspect
    });
    assert_eq!(stage.problems(), [""; 0]);
    trail
}

/// The x at which a trail crosses z = 0, where these levels have their walls.
fn crossing(trail: &[Vec3]) -> Option<f32> {
    trail.iter().find(|place| place.z < 0.0).map(|place| place.x)
}

#[test]
fn a_character_controller_takes_a_guard_round_a_wall_up_a_step_and_home() {
    let mut stage = Stage::on(character_controller::game());
    let trail = walk_to_inspect(stage.tick());
    assert!(crossing(&trail).unwrap().abs() > 2.2);
    let guard = the::<Guard>(&mut stage);
    let end = stage.feet_of(guard);
    assert!(apart(end, at(0.0, -7.0)) < 2.0 && (0.19..0.26).contains(&end.y), "{end}");
    assert!(stage.run_for(25.0).feet_of(guard).distance(at(0.0, 4.0)) < 0.4);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_dynamic_avian_body_takes_a_guard_round_a_wall_and_home() {
    let mut stage = Stage::on(avian_body::game());
    let trail = walk_to_inspect(stage.tick());
    assert!(crossing(&trail).unwrap().abs() > 2.2);
    let guard = the::<Guard>(&mut stage);
    let (end, facing) = (stage.feet_of(guard), stage.facing_of(guard));
    assert!(apart(end, at(0.0, -7.0)) < 2.0 && end.y.abs() < 0.05, "{end}");
    assert!(facing.angle_between(at(0.0, -7.0) - end) < 0.2, "{facing}");
    assert!(stage.run_for(25.0).feet_of(guard).distance(at(0.0, 4.0)) < 0.4);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn sight_turns_with_an_animated_head() {
    let mut stage = Stage::on(head_bone::game());
    let (lookout, thief) = (the::<Perceiver>(stage.tick()), the::<Perceivable>(&mut stage));
    assert_eq!(stage.run_for(2.0).awareness(lookout, thief), 0.0);
    assert!(stage.run_for(4.0).sees(lookout, thief));
    assert_eq!(stage.messages::<Spotted>().count(), 1);
    assert!(!stage.run_for(3.0).sees(lookout, thief));
    assert_eq!(stage.facing_of(lookout), Vec3::NEG_Z);
}

#[test]
fn a_level_is_spawned_late_replaced_and_unloaded() {
    let mut stage = Stage::on(level_states::game());
    let go_to = |stage: &mut Stage, screen| {
        stage.app.insert_resource(NextState::Pending(screen));
        stage.tick();
    };
    go_to(stage.run_for(2.0), Screen::Cellar);
    assert!(crossing(&walk_to_inspect(&mut stage)).unwrap() > 2.2);
    go_to(&mut stage, Screen::Attic);
    let trail = walk_to_inspect(&mut stage);
    assert!(crossing(&trail).unwrap() < -2.2);
    assert!(trail.iter().all(|place| place.x < 0.05), "it set off by the old level's way");

    go_to(&mut stage, Screen::Menu);
    assert!(stage.run_for(1.0).world().resource::<Navigation>().mesh().is_none());
    assert_eq!(stage.ask(|left: Query<(), Or<(With<Pose>, With<InterestPoint>)>>| left.count()), 0);
    go_to(&mut stage, Screen::Cellar);
    assert!(crossing(&walk_to_inspect(&mut stage)).unwrap() > 2.2);
}

#[test]
fn rapier_in_its_default_schedule_serves_a_late_level_at_any_frame_rate() {
    for frames_a_second in [10, 30, 240] {
        let mut stage = Stage::on(default_schedule::game(frames_a_second));
        stage.run_for(1.0).ask(default_schedule::set_up);
        let guard = the::<Guard>(&mut stage);
        // A patrol asks for a path at once, before Rapier has seen the floor.
        stage.insert(guard, Patrol::through([at(1.0, 3.0), at(-1.0, 3.0)]));
        assert!(crossing(&walk_to_inspect(&mut stage)).unwrap().abs() > 2.2);
    }
}

#[test]
fn colliders_outside_the_games_groups_stop_neither_sight_nor_feet() {
    let mut stage = Stage::on(collision_groups::game());
    assert!(crossing(&walk_to_inspect(stage.tick())).unwrap().abs() < 0.1);
    let lookout = stage.perceiver_at(at(5.0, 5.0));
    let thief = stage.player_at(at(5.0, -5.0));
    assert!(stage.run_for(0.1).sees(lookout, thief));
    stage.world().resource_mut::<WallSettings>().groups = None;
    assert!(!stage.run_for(0.1).sees(lookout, thief));
}

#[test]
fn a_quick_load_reopens_the_door_and_gives_the_thief_its_loot_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut stage = Stage::on(quick_save::play(&folder.path().join("quick.save.ron")).unwrap());
    let (door, thief) = (the::<Door>(&mut stage), the::<Perceivable>(&mut stage));
    assert!(stage.get::<Door>(door).is_open());
    let goblet = stage.get::<Children>(thief)[0];
    assert_eq!(stage.get::<Name>(goblet).as_str(), "goblet");
    assert!(stage.get::<bevy_rapier3d::prelude::Collider>(goblet).as_ball().is_some());
    assert!(stage.world().entity(goblet).contains::<quick_save::Model>());
    assert_eq!(stage.tick().problems(), [""; 0]);
}

#[test]
fn one_guard_kneels_for_as_long_as_the_game_says_and_its_colleague_stays_stock() {
    let mut stage = Stage::on(own_inspect::game());
    let tracker = the::<own_inspect::Kneels>(stage.tick());
    let stock = stage.ask(|it: Single<Entity, (With<Guard>, Without<own_inspect::Kneels>)>| *it);
    let mut seconds = [0.0; 2];
    stage.run_watching(20.0, |stage| {
        for (total, guard) in seconds.iter_mut().zip([tracker, stock]) {
            *total += TICK * f32::from(stage.state_of::<GuardState>(guard) == GuardState::Inspect);
        }
    });
    assert_eq!(seconds.map(f32::round), [15.0, 8.0]);
}

/// A guard with the example's controller, in Rapier's default schedule, sent 8 m along negative Z.
fn controlled(frames_a_second: u32, height: f32, build: fn(&mut Stage)) -> (Stage, Entity) {
    use bevy_rapier3d::prelude::*;
    let mut stage = Stage::on(default_schedule::game(frames_a_second));
    stage.app.add_systems(FixedUpdate, character_controller::drive.after(NpcStage::Move));
    stage.block(Vec3::NEG_Y * 0.5, Vec3::new(6.0, 1.0, 20.0));
    build(&mut stage);
    let body = (Collider::cylinder(0.9, 0.25), bevy_npc_senses::sim::BodyFrame::centered(1.8));
    let mover =
        (NavAgent::default().with_motion(Motion::Game), KinematicCharacterController::default());
    let agent = stage.character((body, mover), Vec3::new(0.0, 0.95, 4.0), Vec3::NEG_Z);
    stage.settle().get_mut::<NavAgent>(agent).go_to(Vec3::new(0.0, height, -4.0), 2.0);
    (stage, agent)
}

/// Seconds until its walk is over.
fn walk(stage: &mut Stage, agent: Entity) -> f64 {
    let start = stage.now();
    stage.run_until(30.0, |stage| stage.get::<NavAgent>(agent).status().is_over());
    stage.now() - start
}

#[test]
fn the_controller_keeps_its_pace_climbs_and_gives_up_at_any_frame_rate() {
    for frames_a_second in [20, 30, 144] {
        let (mut stage, agent) = controlled(frames_a_second, 0.0, |_| {});
        let seconds = walk(&mut stage, agent);
        assert!((seconds - 4.0).abs() < 0.3, "{seconds} s at {frames_a_second}");

        let (mut stage, agent) = controlled(frames_a_second, 2.5, |stage| {
            stage.block(Vec3::new(0.0, 1.25, -5.0), Vec3::new(6.0, 2.5, 8.0));
            stage.spawn(NavLink::two_way(at(0.0, -0.5), Vec3::new(0.0, 2.5, -1.5)));
        });
        walk(&mut stage, agent);
        let feet = stage.feet_of(agent);
        assert!(feet.distance(Vec3::new(0.0, 2.5, -4.0)) < 0.2, "{feet} at {frames_a_second}");

        let (mut stage, agent) = controlled(frames_a_second, 0.0, |stage| {
            let unbaked = stage.wall(at(-3.0, 0.0), at(3.0, 0.0));
            stage.insert(unbaked, bevy_npc_senses::navigation::NavBaking::Never);
        });
        walk(&mut stage, agent);
        let stuck = NavStatus::Failed(bevy_npc_senses::navigation::NavFailure::Stuck);
        assert_eq!(stage.get::<NavAgent>(agent).status(), stuck);
    }
}

#[test]
fn a_character_controller_rides_a_lift_on_its_deck() {
    use bevy_npc_senses::navigation::{LinkKind, LinkMover, Shuttle};
    for frames_a_second in [20, 144] {
        let mut stage = Stage::on(character_controller::game());
        let guard = the::<Guard>(stage.tick());
        stage.world().entity_mut(guard).remove::<Guard>().remove::<Brain>();
        stage.block(Vec3::new(7.0, 1.5, 6.0), Vec3::new(6.0, 3.0, 6.0));
        let stops = [-0.05, 2.9].map(|y| Vec3::new(2.95, y, 6.0));
        let lift = stage.block(stops[0], Vec3::new(2.0, 0.2, 2.0));
        let body = bevy_rapier3d::prelude::RigidBody::KinematicPositionBased;
        let link = NavLink::two_way(at(1.5, 6.0), Vec3::new(4.5, 3.0, 6.0));
        stage.insert(lift, (body, Shuttle::between(stops[0], stops[1])));
        stage.spawn((link, LinkKind::named("lift").moved_by(LinkMover::Platform)));
        stage.settle().at_frame_rate(frames_a_second);
        for goal in [Vec3::new(7.0, 3.0, 6.0), at(-2.0, 6.0)] {
            stage.get_mut::<NavAgent>(guard).go_to(goal, 2.0);
            stage.run_until(40.0, |stage| {
                let (feet, top) = (stage.feet_of(guard), stage.position_of(lift).y + 0.1);
                let is_riding = stage.get::<NavAgent>(guard).boarded_at().is_some();
                assert!(!is_riding || (feet.y - top).abs() < 0.1, "{feet} on a deck at {top}");
                feet.distance(goal) < 0.3
            });
        }
    }
}

#[test]
fn the_game_takes_a_guard_up_a_ladder_and_down_again_at_its_own_pace() {
    let mut stage = Stage::on(ladder::game());
    let guard = the::<Guard>(stage.tick());
    for height in [3.0, 0.0] {
        stage.run_until(10.0, |stage| stage.get::<NavAgent>(guard).is_on_link());
        let seconds = stage.run_until(4.0, |stage| !stage.get::<NavAgent>(guard).is_on_link());
        assert!(
            (seconds - 3.0).abs() < 0.15 && (stage.feet_of(guard).y - height).abs() < 0.06,
            "{seconds}"
        );
    }
    assert_eq!(stage.problems(), [""; 0]);
}
