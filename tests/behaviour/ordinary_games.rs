//! Ways of putting a Bevy game together that the library must take as they come.

use std::{fs, sync::mpsc};

use bevy::{
    ecs::entity_disabling::Disabled, prelude::*, tasks::AsyncComputeTaskPool,
    time::TimeUpdateStrategy,
};
use bevy_npc_senses::{interest::InterestDef, prelude::*};
use npc_senses_tests::*;

#[test]
fn a_player_who_moves_in_update_has_one_speed_and_loudness_at_any_frame_rate() {
    let stride = |mut player: Single<&mut Transform, With<Perceivable>>, time: Res<Time>| {
        player.translation.x += 1.5 * time.delta_secs();
    };
    let radii = [20, 30, 64, 144].map(|frames_a_second| {
        let mut stage = Stage::floor(40.0);
        let player = stage.spawn((Perceivable::default(), Emitter::of("footsteps")));
        stage.at_frame_rate(frames_a_second).app.add_systems(Update, stride);
        let check = move |poses: Query<&Pose>| {
            let speed = poses.get(player).unwrap().velocity().x;
            assert!((speed - 1.5).abs() < 0.01, "{speed} at {frames_a_second}");
        };
        stage.run_for(0.2).app.add_systems(FixedPostUpdate, check);
        let mut radii = Vec::new();
        stage.run_watching(2.0, |stage| {
            radii.extend(stage.ask(|points: Query<&InterestPoint>, defs: Res<Defs>| {
                let radius =
                    |point: &InterestPoint| point.radius(defs.of::<InterestDef>().get(point.def()));
                points.iter().map(radius).collect::<Vec<_>>()
            }));
        });
        assert!(!radii.is_empty());
        radii
    });
    assert!(radii.concat().iter().all(|radius| (radius - radii[2][0]).abs() < 0.05), "{radii:?}");
}

fn with_assets(assets: AssetPlugin) -> Stage {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, assets, NpcSensesPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_plugins(add_physics);
    Stage::on(app)
}

#[test]
fn processed_defs_load_without_their_sources() {
    const META: &str = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_npc_senses::defs::files::DefsLoader", settings: ()))"#;
    let shipped = tempfile::tempdir().unwrap();
    let defs = shipped.path().join("defs");
    fs::create_dir(&defs).unwrap();
    fs::write(defs.join("a.defs.ron"), r#"(interests: {"flush": (notice_radius: 2.0)})"#).unwrap();
    fs::write(defs.join("a.defs.ron.meta"), META).unwrap();
    let mut stage = with_assets(AssetPlugin {
        mode: AssetMode::Processed,
        file_path: shipped.path().join("absent").display().to_string(),
        processed_file_path: shipped.path().display().to_string(),
        ..default()
    });
    let defs = stage.tick().world().resource::<Defs>();
    assert_eq!(defs.of::<InterestDef>().get("flush".into()).notice_radius, 2.0);
}

#[test]
fn nothing_falls_while_defs_load() {
    let height_after_a_second = |mut stage: Stage| {
        let ball = stage.spawn((RigidBody::Dynamic, Shapes::ball(0.1), Transform::default()));
        stage.run_until(600.0, |stage| stage.now() >= 1.0);
        stage.position_of(ball).y
    };
    let loading = with_assets(default());
    assert_eq!(height_after_a_second(loading), height_after_a_second(Stage::bare()));
}

#[test]
fn tiles_land_while_the_game_holds_the_task_pool() {
    let mut stage = Stage::floor(20.0);
    // Avian itself would wait for the pool.
    #[cfg(feature = "avian")]
    {
        use avian3d::collider_tree::ColliderTreeOptimization;
        stage.world().resource_mut::<ColliderTreeOptimization>().use_async_tasks = false;
    }
    let revision = stage.settle().world().resource::<Navigation>().revision();
    let (release, held) = mpsc::channel::<()>();
    // The limit only ends a test that would otherwise hang.
    let hog = AsyncComputeTaskPool::get()
        .spawn(async move { held.recv_timeout(std::time::Duration::from_secs(60)) });
    stage.block(Vec3::Y * 0.5, Vec3::ONE);
    assert!(stage.settle().world().resource::<Navigation>().revision() > revision);
    assert!(
        release.send(()).is_ok() && bevy::tasks::block_on(hog).is_ok(),
        "the tick waited for the pool"
    );
}

#[test]
#[cfg(not(feature = "avian"))]
fn a_door_that_shuts_and_opens_within_a_frame_is_not_solid() {
    use bevy_rapier3d::prelude::*;
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Open);
    let flap = |mut door: Single<&mut Door>, mut ticks: Local<u32>| {
        *ticks += 1;
        door.set_state(if *ticks == 1 { DoorState::Closed } else { DoorState::Open });
    };
    stage
        .settle()
        .app
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(3))
        .add_systems(FixedPreUpdate, flap);
    let handle = stage.run_for(0.1).get::<RapierColliderHandle>(door).0;
    let is_solid =
        move |context: Single<&RapierContextColliders>| context.colliders[handle].is_enabled();
    stage.app.add_systems(FixedPostUpdate, is_solid.map(|is_solid| assert!(!is_solid)));
    assert!(stage.tick().get::<Door>(door).is_open());
}

#[test]
fn a_disabled_wall_is_as_solid_as_the_engine_has_it_and_a_disabled_guard_is_not_there() {
    let mut stage = Stage::floor(20.0);
    let (lookout, thief) = (stage.perceiver_at(at(0.0, 4.0)), stage.player_at(at(0.0, -4.0)));
    let wall = stage.wall(at(-3.0, 0.0), at(3.0, 0.0));
    let body = Shapes::compound(vec![(Vec3::Y, Quat::IDENTITY, Shapes::capsule_y(0.6, 0.4))]);
    let other = stage.character((Gunman::default(), body), at(0.0, 2.0), Vec3::X);
    let revision = stage.settle().world().resource::<Navigation>().revision();
    stage.insert(wall, Disabled).insert(other, Disabled);
    // A new character has every collider looked at afresh.
    stage.player_at(at(9.0, 9.0));
    // Avian takes the wall away, and Rapier keeps it.
    let is_gone = cfg!(feature = "avian");
    assert_eq!(stage.run_for(1.0).sees(lookout, thief), is_gone);
    assert_eq!(stage.world().resource::<Navigation>().revision() != revision, is_gone);
    assert!(stage.despawn(wall).run_for(0.2).sees(lookout, thief));
}

#[test]
fn a_fan_keeps_nobody_waiting_and_hides_no_mistake() {
    let mut stage = Stage::floor(10.0);
    let fan = stage.block(Vec3::new(2.0, 0.5, 2.0), Vec3::new(2.0, 1.0, 0.1));
    stage.insert(fan, KINEMATIC).app.add_systems(
        FixedPreUpdate,
        move |mut all: Query<&mut Transform>| {
            all.get_mut(fan).unwrap().rotate_y(0.05);
        },
    );
    let guard = stage.guard_at(at(2.0, 4.0));
    stage.character((Guard::default(), Name::new("Bob")), at(30.0, 0.0), Vec3::X);
    stage.settle().emit("flush", at(-4.0, -4.0)).run_until_state(guard, GuardState::Inspect, 8.0);
    assert!(stage.run_for(8.0).problems()[0].contains("\"Bob\" is off the navmesh"));
}

#[test]
fn walls_hide_while_physics_is_paused() {
    let mut stage = Stage::bare();
    pause_physics(stage.tick().world());
    let wall = stage.wall(at(-3.0, 0.0), at(3.0, 0.0));
    let (lookout, thief) = (stage.perceiver_at(at(0.0, 4.0)), stage.player_at(at(0.0, -4.0)));
    assert!(!stage.run_for(0.5).sees(lookout, thief));
    assert!(stage.teleport(wall, at(20.0, 0.0)).run_for(0.2).sees(lookout, thief));
}

#[test]
fn a_floor_that_comes_late_is_no_mistake() {
    for has_other_ground in [false, true] {
        let mut stage = Stage::bare();
        if has_other_ground {
            stage.block(at(50.0, 0.0), Vec3::splat(5.0));
        }
        let guard = stage.spawn((Guard::default(), Patrol::through([at(4.0, 0.0), at(-4.0, 0.0)])));
        stage.run_for(5.0).block(Vec3::NEG_Y * 0.5, Vec3::new(20.0, 1.0, 20.0));
        stage.run_until(8.0, |stage| stage.feet_of(guard).x.abs() > 3.9);
        assert_eq!(stage.run_for(10.0).problems(), [""; 0]);
    }
}

#[test]
fn agents_keep_to_the_surface_of_big_curved_colliders() {
    let mut stage = Stage::floor(70.0);
    stage.spawn((Shapes::cylinder(3.0, 30.0), Transform::default()));
    let agent = stage.character(NavAgent::default(), at(31.0, 0.0), Vec3::X);
    stage.settle().get_mut::<NavAgent>(agent).go_to(at(0.0, 31.0), 8.0);
    stage.run_watching(7.0, |stage| assert!(stage.feet_of(agent).length() > 30.2));
    assert_eq!(stage.get::<NavAgent>(agent).status(), NavStatus::Arrived);

    let mut stage = Stage::bare();
    stage.spawn((Shapes::ball(20.0), Transform::from_xyz(0.0, -20.0, 0.0)));
    let agent = stage.spawn(NavAgent::default());
    stage.settle().get_mut::<NavAgent>(agent).go_to(Vec3::new(7.0, -1.7, 4.0), 3.0);
    stage.run_watching(4.0, |stage| {
        let above = stage.feet_of(agent).distance(Vec3::NEG_Y * 20.0) - 20.0;
        assert!(above.abs() < 0.15, "{above}");
    });
    assert!(stage.feet_of(agent).x > 6.5);
}
