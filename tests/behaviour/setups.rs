//! The set-ups that the manual recommends: drawing between ticks, other schedules, and a game's own sets.

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::Platform,
    prelude::*,
    sim::{AddToStep, SimId},
};
use bevy_transform_interpolation::prelude::*;
use npc_senses_tests::*;

/// A floor, in an app that has had these plugins and `App::finish`.
fn game(frames_a_second: u32, physics: fn(&mut App), is_eased: bool) -> Stage {
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    physics(&mut app);
    if is_eased && app.is_plugin_added::<TransformInterpolationPlugin>() {
        // Avian has added it.
        app.register_required_components::<Transform, TransformInterpolation>();
    } else if is_eased {
        app.add_plugins(TransformInterpolationPlugin::interpolate_all());
    }
    app.add_plugins(NpcSensesPlugins::default());
    let mut stage = Stage::on(app);
    stage.app.finish();
    stage.at_frame_rate(frames_a_second).block(Vec3::NEG_Y * 0.5, Vec3::new(40.0, 1.0, 40.0));
    stage.settle();
    stage
}

/// Each way to add the engine.
const SCHEDULES: &[fn(&mut App)] = &[
    add_physics,
    #[cfg(not(feature = "avian"))]
    |app| _ = app.add_plugins(bevy_rapier3d::prelude::RapierPhysicsPlugin::<()>::default()),
    #[cfg(not(feature = "avian"))]
    |app| {
        use bevy_rapier3d::prelude::*;
        app.insert_resource(TimestepMode::Interpolated { dt: TICK, time_scale: 1.0, substeps: 1 })
            .add_plugins(RapierPhysicsPlugin::<()>::default());
    },
    #[cfg(feature = "avian")]
    |app| _ = app.add_plugins(avian3d::PhysicsPlugins::new(FixedUpdate)),
];

fn each_game(mut check: impl FnMut(&mut Stage, String)) {
    for (index, physics) in SCHEDULES.iter().enumerate() {
        for (rate, is_eased) in [20, 60, 144].into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let label = format!("schedule {index}, {rate} frames a second, eased: {is_eased}");
            check(&mut game(rate, *physics, is_eased), label);
        }
    }
}

fn play_for(stage: &mut Stage, seconds: f64) {
    let end = stage.now() + seconds;
    while stage.now() < end {
        stage.app.update();
    }
}

fn figure() -> impl Bundle {
    (
        KINEMATIC,
        Shapes::compound(vec![(Vec3::Y * 0.9, Quat::IDENTITY, Shapes::capsule_y(0.6, 0.3))]),
    )
}

#[test]
fn a_kinematic_character_walks_at_its_speed() {
    each_game(|stage, label| {
        let walker = stage.character((NavAgent::default(), figure()), Vec3::ZERO, Vec3::Z);
        play_for(stage, 0.5);
        stage.get_mut::<NavAgent>(walker).go_to(at(15.0, 0.0), 2.0);
        play_for(stage, 5.0);
        let feet = stage.feet_of(walker);
        assert!(apart(feet, at(10.0, 0.0)) < 0.2, "{label}: {feet}");
        assert_eq!(stage.problems(), [""; 0], "{label}");
    });
}

#[test]
fn a_player_that_is_moved_in_update_goes_all_the_way() {
    each_game(|stage, label| {
        let player = stage.character((Perceivable::default(), figure()), Vec3::ZERO, Vec3::Z);
        stage.app.add_systems(Update, move |mut all: Query<&mut Transform>, time: Res<Time>| {
            all.get_mut(player).unwrap().translation.x += 2.0 * time.delta_secs();
        });
        play_for(stage, 5.0);
        let place = stage.position_of(player);
        assert!(apart(place, at(10.0, 0.0)) < 0.15, "{label}: {place}");
    });
}

#[test]
fn a_save_between_ticks_holds_the_true_place_and_a_load_goes_back_to_it() {
    each_game(|stage, label| {
        let walker = stage.character((NavAgent::default(), figure()), Vec3::ZERO, Vec3::X);
        stage.get_mut::<NavAgent>(walker).go_to(at(18.0, 0.0), 2.0);
        for _ in 0..3 {
            play_for(stage, 0.6);
            let (save, then) = (Snapshot::take(stage.world()).unwrap(), stage.now());
            // Its pose is from the start of the last tick.
            let truth = stage.feet_of(walker).x + 2.0 * TICK;
            play_for(stage, 0.5);
            save.restore(stage.world()).unwrap();
            let saved = stage.position_of(walker).x;
            assert!((saved - truth).abs() < 1e-3, "{label}: {saved}, not {truth}");
            play_for(stage, 0.1);
            let expected = truth + 2.0 * ((stage.now() - then) as f32 - TICK);
            assert!((stage.feet_of(walker).x - expected).abs() < 0.04, "{label}");
        }
    });
}

#[test]
fn riders_keep_their_places_on_a_moving_deck_and_turn_as_they_would_on_the_ground() {
    each_game(|stage, label| {
        let deck = stage.block(Vec3::Y * 0.1, Vec3::new(6.0, 0.2, 6.0));
        stage.insert(deck, (KINEMATIC, Platform::default()));
        let seats = [Vec3::new(2.0, 0.2, 0.0), Vec3::new(-2.0, 0.2, 0.0)];
        let rider = stage.character((NavAgent::default(), figure()), seats[0], Vec3::NEG_Z);
        let player = stage.character((Perceivable::default(), figure()), seats[1], Vec3::NEG_Z);
        play_for(stage, 0.5);
        let sail = move |mut all: Query<&mut Transform>| {
            all.get_mut(deck).unwrap().translation.z += 2.0 * TICK
        };
        stage.app.add_systems(FixedPreUpdate, sail);
        play_for(stage, 2.0);
        stage.get_mut::<NavAgent>(rider).turn_speed = 90.0;
        stage.get_mut::<NavAgent>(rider).face(Some(Vec3::new(-0.1, 0.0, 1.0)));
        let began = stage.now();
        play_for(stage, 1.5);
        let turned = stage.get::<Pose>(rider).facing().angle_between(Vec3::NEG_Z).to_degrees();
        assert!(
            (turned - 90.0 * (stage.now() - began) as f32).abs() < 3.0,
            "{label}: {turned} degrees"
        );
        for (entity, seat) in [rider, player].into_iter().zip(seats) {
            let place = stage.position_of(entity) - stage.position_of(deck);
            assert!(apart(place, seat) < 0.08, "{label}: {place}");
        }
    });
}

#[test]
fn bodies_under_a_turned_parent_are_where_they_were_placed() {
    each_game(|stage, label| {
        let frame = Transform::from_xyz(2.0, 0.0, -1.0)
            .with_rotation(Quat::from_rotation_y(90f32.to_radians()))
            .with_scale(Vec3::splat(2.0));
        let parent = stage.spawn(frame);
        let under = |place| {
            let local = frame.compute_affine().inverse().transform_point3(place);
            (Transform::from_translation(local).with_scale(Vec3::splat(0.5)), ChildOf(parent))
        };
        let walker = stage.spawn((NavAgent::default(), figure(), under(at(6.0, 1.0))));
        let places =
            [(FIXED, Vec3::new(-5.0, 0.5, 3.0)), (RigidBody::Dynamic, Vec3::new(-5.0, 0.5, 7.0))];
        let crates = places.map(|(body, place)| {
            (
                stage.spawn((body, Shapes::cuboid(0.5, 0.5, 0.5), SimId::default(), under(place))),
                place,
            )
        });
        play_for(stage, 1.0);
        assert!(
            apart(stage.feet_of(walker), at(6.0, 1.0)) < 0.01,
            "{label}: {}",
            stage.feet_of(walker)
        );
        stage.get_mut::<NavAgent>(walker).go_to(at(9.0, 5.0), 2.0);
        play_for(stage, 3.5);
        assert!(
            apart(stage.feet_of(walker), at(9.0, 5.0)) < 0.05,
            "{label}: {}",
            stage.feet_of(walker)
        );
        for (entity, place) in crates {
            let now = frame * stage.position_of(entity);
            assert!(now.distance(place) < 0.05, "{label}: {now}, not {place}");
        }
    });
}

#[test]
fn a_system_in_a_step_heeds_the_conditions_of_the_games_own_sets() {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    enum Game {
        Playing,
        Thinking,
    }
    #[derive(Resource, Default)]
    struct Runs {
        is_on: bool,
        counts: [u32; 3],
    }
    let count = |index: usize| move |mut runs: ResMut<Runs>| runs.counts[index] += 1;
    let mut stage = Stage::floor(10.0);
    let systems = (count(0).in_set(Game::Playing), count(1).in_set(Game::Thinking), count(2));
    stage
        .app
        .init_resource::<Runs>()
        .add_to_step(NpcStage::Decide, systems)
        .configure_sets(FixedUpdate, Game::Playing.run_if(|runs: Res<Runs>| runs.is_on))
        .configure_sets(FixedUpdate, Game::Thinking.in_set(Game::Playing));
    for (is_on, counts) in [(false, [0, 0, 1]), (true, [1, 1, 2]), (false, [1, 1, 3])] {
        stage.world().resource_mut::<Runs>().is_on = is_on;
        assert_eq!(stage.tick().world().resource::<Runs>().counts, counts);
    }
}
