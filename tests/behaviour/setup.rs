//! Each set-up mistake gives one message that says what to do.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{prelude::*, walls::WallSettings};
use npc_senses_tests::*;

#[track_caller]
fn assert_one_problem(stage: &mut Stage, words: &str) {
    let problems = stage.run_for(10.0).problems();
    assert!(
        problems.len() == 1 && problems[0].contains(words),
        "{problems:?} should be one about {words}"
    );
}

fn stage_with<M>(physics: impl bevy::app::Plugins<M>) -> Stage {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, NpcSensesPlugins::default()))
        .add_plugins(physics)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let mut stage = Stage::on(app);
    stage.block(Vec3::NEG_Y * 0.5, Vec3::new(30.0, 1.0, 30.0));
    stage
}

#[test]
fn a_missing_physics_plugin() {
    let mut stage = stage_with(());
    stage.guard_at(Vec3::ZERO);
    assert_one_problem(stage.emit("flush", at(5.0, 0.0)), "add `RapierPhysicsPlugin");
    assert_one_problem(&mut stage, "or `PhysicsPlugins::default()`");
}

#[test]
#[cfg(not(feature = "avian"))]
fn a_rapier_step_that_differs_from_the_fixed_one() {
    use bevy_rapier3d::prelude::*;
    assert_one_problem(
        &mut stage_with(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule()),
        "TimestepMode::Fixed { dt: 0.015625",
    );
}

#[test]
#[cfg(not(feature = "avian"))]
fn rapier_in_its_default_schedule_is_no_mistake() {
    use bevy_rapier3d::prelude::*;
    let mut stage = stage_with(RapierPhysicsPlugin::<NoUserData>::default());
    stage.wall(at(2.0, -3.0), at(2.0, 3.0));
    let guard = stage.guard_at(Vec3::ZERO);
    stage.emit("flush", at(5.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);
    assert!(stage.position_of(guard).x > 2.0);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn an_unknown_def_name() {
    let mut stage = Stage::floor(20.0);
    assert_one_problem(
        stage.emit("flsh", Vec3::ZERO).emit("flsh", Vec3::X),
        "did you mean `flush`?",
    );
    let mut stage = Stage::floor(20.0);
    stage.character(Guard::from_def("gaurd"), Vec3::ZERO, Vec3::X);
    assert_one_problem(&mut stage, "there is no \"gaurd\" in `guards`");
}

#[test]
fn a_guard_off_the_mesh() {
    let mut stage = Stage::floor(10.0);
    stage.character((Guard::default(), Name::new("Bob")), at(9.0, 0.0), Vec3::X);
    assert_one_problem(&mut stage, "\"Bob\" is off the navmesh");
}

#[test]
fn a_level_with_no_floor() {
    let mut stage = Stage::bare();
    stage.guard_at(Vec3::ZERO);
    assert_one_problem(stage.emit("flush", at(5.0, 0.0)), "give the level a floor");
}

#[test]
fn a_nan_transform() {
    let mut stage = Stage::floor(20.0);
    let guard = stage.settle().guard_at(Vec3::ZERO);
    assert_one_problem(stage.tick().teleport(guard, Vec3::NAN), "NaN");
    stage.teleport(guard, Vec3::X).emit("flush", at(6.0, 0.0)).run_until_state(
        guard,
        GuardState::Inspect,
        5.0,
    );
}

#[test]
fn the_plugins_before_bevys_own() {
    let mut stage = stage_with((add_physics, AssetPlugin::default()));
    assert_one_problem(&mut stage, "add `NpcSensesPlugins` after `DefaultPlugins`");
}

#[test]
fn collision_groups_that_leave_out_the_floor() {
    let mut stage = Stage::floor(20.0);
    heed_only(&mut stage.world().resource_mut::<WallSettings>(), groups(u32::MAX, 0));
    stage.guard_at(Vec3::ZERO);
    assert_one_problem(
        stage.emit("flush", at(5.0, 0.0)),
        if cfg!(feature = "avian") {
            "match `WallSettings::layers`"
        } else {
            "match `WallSettings::groups`"
        },
    );
}

#[test]
fn a_body_that_physics_and_the_library_both_move() {
    let mut stage = Stage::floor(20.0);
    let guard = stage.guard_at(Vec3::ZERO);
    stage.insert(guard, moved_by_physics());
    assert_one_problem(stage.emit("flush", at(9.0, 0.0)), "with_motion(Motion::Game)");
}

#[test]
fn a_body_that_nobody_moves() {
    let mut stage = Stage::floor(20.0);
    let guard = stage.guard_at(Vec3::ZERO);
    stage.insert(guard, (NavAgent::default().with_motion(Motion::Game), Name::new("Bob")));
    assert_one_problem(
        stage.emit("flush", at(9.0, 0.0)),
        "\"Bob\" has `Motion::Game`, but nothing moves it",
    );
}

#[test]
fn a_head_bone_that_is_gone() {
    let mut stage = Stage::floor(20.0);
    let (lookout, thief) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -5.0)));
    let bone = stage.spawn(Transform::default());
    assert_one_problem(stage.insert(lookout, HeadBone(bone)).despawn(bone), "`HeadBone`");
    assert!(stage.sees(lookout, thief));
}

#[test]
#[cfg(not(feature = "avian"))]
fn colliders_that_keep_coming_do_not_keep_a_guard_waiting() {
    use bevy_rapier3d::prelude::*;
    let mut stage = stage_with(RapierPhysicsPlugin::<NoUserData>::default());
    stage.app.add_systems(FixedPreUpdate, |mut commands: Commands| {
        commands
            .spawn((Shapes::segment(Vec3::ZERO, Vec3::Y), Transform::from_xyz(100.0, 0.0, 0.0)));
    });
    let guard = stage.guard_at(Vec3::ZERO);
    stage.emit("flush", at(5.0, 0.0)).run_until_state(guard, GuardState::Inspect, 4.0);
}
