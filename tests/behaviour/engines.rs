//! What differs between the physics engines, and apps with neither or both.

use avian3d::prelude as avian;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_npc_senses::{
    scenario::{Scenario, ScenarioRun, headless_app_on},
    walls::{PhysicsEngine, WallSettings, Walls},
};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};

fn on(engine: PhysicsEngine) -> Stage {
    drop(Stage::bare());
    Stage::on(headless_app_on(engine, 1))
}

#[test]
fn on_avian_rays_meet_what_a_test_of_every_collider_does_whatever_has_just_changed() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    let (mut stage, mut all, mut blocked) = (on(PhysicsEngine::Avian), Vec::<Entity>::new(), 0);
    stage.world().resource_mut::<WallSettings>().layers =
        Some(avian::CollisionLayers::from_bits(1, 1));
    let groups = [(); 3].map(|()| stage.spawn(Transform::default()));
    stage.insert(groups[2], ChildOf(groups[1]));
    for round in 0..400 {
        let mut point = || Vec3::from_array(rng.random::<[f32; 3]>()) * 12.0 - 6.0;
        let (rays, place) =
            ([(); 20].map(|()| (point(), point())), Transform::from_translation(point()));
        let place = place.with_rotation(Quat::from_rotation_y(rng.random_range(0.0..6.0)));
        let place = place.with_scale(Vec3::splat(rng.random_range(0.7..1.4)));
        let (group, one) = (groups[rng.random_range(0..3)], rng.random_range(0..all.len().max(1)));
        match if all.len() < 8 { 0 } else { rng.random_range(0..14) } {
            0 | 1 => all.push(stage.spawn((avian::Collider::cuboid(3.0, 2.0, 1.0), place))),
            2 => _ = stage.despawn(all.swap_remove(one)),
            3 => _ = stage.insert(all[one], place),
            4 => _ = stage.insert(group, place.with_translation(place.translation / 4.0)),
            5 => _ = stage.insert(all[one], ChildOf(group)),
            6 => _ = stage.world().entity_mut(all[one]).remove::<ChildOf>(),
            7 if round % 2 == 0 => _ = stage.insert(all[one], avian::Collider::sphere(1.5)),
            7 => _ = stage.insert(all[one], avian::Collider::cuboid(0.5, 4.0, 3.0)),
            8 => _ = stage.insert(all[one], avian::ColliderDisabled),
            9 => _ = stage.insert(all[one], avian::Sensor),
            10 => _ = stage.insert(all[one], avian::CollisionLayers::from_bits(2, 1)),
            11 => _ = stage.insert(all[one], Disabled),
            _ => {
                let mut entity = stage.world().entity_mut(all[one]);
                // Avian panics if both go at once.
                entity.remove::<Disabled>().remove::<(avian::ColliderDisabled, avian::Sensor)>();
                entity.insert(avian::CollisionLayers::DEFAULT);
            }
        }
        // Avian's own trees go stale while it is paused.
        use avian::PhysicsTime;
        let mut time = stage.world().resource_mut::<Time<avian::Physics>>();
        if round % 100 < 50 {
            time.unpause()
        } else {
            time.pause()
        }
        type Solid = (Without<avian::ColliderDisabled>, Without<avian::Sensor>);
        type Parts<'a> = (&'a avian::Collider, &'a avian::CollisionLayers, Entity);
        blocked += stage.tick().ask(
            move |walls: Walls, places: TransformHelper, solids: Query<Parts, Solid>| {
                let is_hit = |&(from, to): &(Vec3, Vec3)| {
                    let is_hit = solids.iter().filter(|it| it.1.memberships == 1).any(
                        |(collider, _, entity)| {
                            let world = places.compute_global_transform(entity).unwrap();
                            let [from, to] =
                                [from, to].map(|it| world.affine().inverse().transform_point3(it));
                            let ray = avian3d::parry::query::Ray::new(from, to - from);
                            collider.shape().intersects_local_ray(&ray, 1.0)
                        },
                    );
                    assert_eq!(walls.solid_between(from, to).is_some(), is_hit, "round {round}");
                    is_hit
                };
                rays.iter().filter(|it| is_hit(it)).count()
            },
        );
    }
    assert!((800..7200).contains(&blocked), "{blocked}");
}

#[test]
fn with_no_loose_crates_a_scenario_goes_the_same_way_on_each_engine() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/version-2/murder.scenario.ron");
    let [rapier, avian] = [PhysicsEngine::Rapier, PhysicsEngine::Avian].map(|engine| {
        let mut stage = on(engine);
        let scenario = Scenario::open(file, &mut stage.world().resource_mut()).unwrap();
        stage.app.add_plugins(scenario);
        stage.run_until(300.0, |stage| stage.world().resource::<ScenarioRun>().is_over());
        assert_eq!(stage.problems(), [""; 0]);
        stage.journal()
    });
    assert!(rapier.len() > 100);
    assert_eq!(rapier.iter().zip(&avian).find(|(a, b)| a != b), None);
}

#[test]
fn an_app_with_both_engines_or_with_the_other_engines_filter_is_told() {
    let mut stage = on(PhysicsEngine::Avian);
    stage.world().resource_mut::<WallSettings>().groups = Some(default());
    assert_eq!(
        stage.tick().problems(),
        ["`WallSettings::groups` does nothing, as it is for Rapier and the app has Avian"]
    );
    let mut stage = on(PhysicsEngine::Rapier);
    stage.app.add_plugins(avian::PhysicsPlugins::default()).finish();
    assert_eq!(
        stage.tick().problems(),
        ["the app has both Rapier and Avian, and characters heed only Rapier's colliders"]
    );
}

#[test]
fn a_shuttle_carries_a_loose_crate_up_and_along() {
    let mut stage = Stage::floor(30.0);
    let (first, second) = (Vec3::new(0.0, 0.3, 0.0), Vec3::new(4.0, 2.3, 0.0));
    let deck = stage.block(first, Vec3::new(3.0, 0.2, 3.0));
    stage.insert(deck, (KINEMATIC, bevy_npc_senses::navigation::Shuttle::between(first, second)));
    let load = stage.block(first + Vec3::Y * 0.4, Vec3::splat(0.6));
    stage.insert(load, RigidBody::Dynamic).run_for(9.0);
    assert_eq!(stage.position_of(deck), second);
    assert!(
        stage.position_of(load).distance(second + Vec3::Y * 0.4) < 0.3,
        "{}",
        stage.position_of(load)
    );
}
