//! What has been destroyed comes back whole, or the game is told what it lacks.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, sim::BodyFrame};
use npc_senses_tests::*;

use super::{
    Model, count, named,
    patches::{door, guard},
    props::{Vase, with_vases},
    restore, snapshot,
};

#[test]
fn a_guard_a_door_and_a_vase_come_back_with_their_colliders_and_models() {
    let mut stage = with_vases();
    stage.app.add_observer(|added: On<Add, (Guard, Door)>, mut commands: Commands| {
        commands.entity(added.entity).insert((Model("observed"), Condition::Healthy));
    });
    let ann = guard(&mut stage, "ann", at(0.0, 5.0));
    let body = (Shapes::capsule_y(0.6, 0.3), KINEMATIC);
    stage.insert(ann, (body, BodyFrame::centered(1.8))).teleport(ann, Vec3::new(0.0, 0.9, 5.0));
    let gate = door(&mut stage, "gate", Vec3::ZERO, DoorState::Closed);
    let vase = (Vase, Name::new("vase"), Model("vase"), Transform::from_xyz(5.0, 0.2, 5.0));
    let groups = groups(4, u32::MAX);
    let vase = stage.spawn((vase, Shapes::ball(0.2), RigidBody::Dynamic, groups));
    let player = stage.player_at(at(0.0, -3.0));
    let saved = snapshot(stage.insert(gate, Soundproof).settle().insert(ann, Condition::Injured));

    restore(stage.despawn(ann).despawn(gate).despawn(vase).run_for(1.0), &saved);
    let [ann, gate, vase] = ["ann", "gate", "vase"].map(|name| named(&mut stage, name));
    assert_eq!(
        [ann, gate, vase].map(|it| stage.get::<Model>(it).0),
        ["observed", "observed", "vase"]
    );
    assert_eq!(*stage.get::<Condition>(ann), Condition::Injured, "the save outlasts the observer");
    assert!(shape_of(stage.get(ann)).as_capsule().is_some());
    assert!(stage.world().entity(gate).contains::<Soundproof>());
    assert_eq!((*stage.get(vase), *stage.get(vase)), (RigidBody::Dynamic, groups));
    stage.run_for(3.0);
    assert!(stage.feet_of(ann).y.abs() < 0.1 && (stage.position_of(vase).y - 0.2).abs() < 0.02);
    assert!(stage.why(ann, player).to_string().contains("gate"), "{}", stage.why(ann, player));
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_hinged_door_gets_its_leaf_back_and_shuts_again() {
    let mut stage = Stage::two_rooms();
    let leaf = (Shapes::cuboid(0.05, 1.5, 0.7), Transform::from_xyz(0.0, 1.5, 0.7));
    let hinge = (Door::default(), Name::new("door"), Transform::from_xyz(0.0, 0.0, -0.7));
    let hinge = stage.spawn((hinge, children![leaf]));
    let watcher = stage.character(Perceiver::default(), WEST_ROOM, Vec3::X);
    let player = stage.player_at(EAST_ROOM);
    stage.settle().get_mut::<Door>(hinge).set_state(DoorState::Open);
    let saved = snapshot(stage.run_for(1.0));
    let hinge = restore(stage.despawn(hinge).tick(), &saved).made[0].entity;
    assert!(stage.run_for(0.5).sees(watcher, player));
    stage.get_mut::<Door>(hinge).set_state(DoorState::Closed);
    assert!(!stage.run_for(0.5).sees(watcher, player));
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_collider_that_the_game_gives_again_is_not_doubled() {
    let mut stage = Stage::floor(20.0);
    let hitboxes = |guards: Query<Entity, Added<Guard>>, mut commands: Commands| {
        for guard in &guards {
            commands.entity(guard).with_child((Shapes::ball(0.3), Transform::default()));
        }
    };
    stage.app.add_systems(Update, hitboxes);
    let ann = guard(&mut stage, "ann", Vec3::ZERO);
    let saved = snapshot(stage.settle());
    restore(stage.despawn(ann), &saved);
    assert_eq!((count::<Collider>(stage.tick()), stage.problems()), (2, vec![]));
}

#[test]
fn every_shape_comes_back_as_it_was_under_any_scale() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let [a, b, c, _] = corners;
    let shapes = [
        Shapes::ball(0.5),
        Shapes::cuboid(0.1, 0.2, 0.3),
        Shapes::capsule_x(0.5, 0.2),
        Shapes::cylinder(0.5, 0.2),
        Shapes::cone(0.5, 0.2),
        Shapes::segment(a, b),
        Shapes::triangle(a, b, c),
        Shapes::round_cuboid(0.1, 0.2, 0.3, 0.05),
        Shapes::round_cylinder(0.5, 0.2, 0.05),
        Shapes::round_convex_hull(&corners, 0.05).unwrap(),
        Shapes::convex_hull(&corners).unwrap(),
        Shapes::trimesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
        Shapes::polyline(corners.into(), None),
        Shapes::heightfield(vec![0.0, 0.1, 0.5, 0.2, 0.9, 0.3], 2, 3, Vec3::ONE),
        Shapes::voxels(Vec3::splat(0.5), &[IVec3::ZERO, IVec3::ONE]),
        Shapes::compound(vec![(b, Quat::from_rotation_y(1.0), Shapes::cuboid(0.1, 0.2, 0.3))]),
    ];
    let mut stage = with_vases();
    let place = Transform::from_xyz(0.0, 30.0, 0.0).with_scale(Vec3::splat(2.0));
    let vases = shapes.map(|shape| stage.spawn((Vase, shape, place)));
    let measure = |stage: &Stage, vase| {
        let shape = shape_of(stage.get(vase));
        let hit = shape.cast_local_ray(
            &parry::query::Ray::new(Vec3::new(0.1, 9.0, 0.1), -Vec3::Y),
            20.0,
            true,
        );
        (shape.shape_type(), shape.compute_local_aabb(), hit.map(|it| (it * 1e3).round()))
    };
    let saved = snapshot(stage.settle());
    let expected = vases.map(|vase| measure(&stage, vase));
    vases.into_iter().for_each(|vase| _ = stage.despawn(vase));
    let made = restore(&mut stage, &saved).made;
    stage.tick();
    assert_eq!(made.iter().map(|it| measure(&stage, it.entity)).collect::<Vec<_>>(), expected);
}

#[test]
fn what_comes_back_with_less_is_named_with_what_to_register() {
    #[derive(Component, Reflect)]
    struct Paint;
    let level = || {
        let mut stage = Stage::floor(20.0);
        stage.app.register_type::<Paint>();
        let gate = door(&mut stage, "gate", Vec3::ZERO, DoorState::Closed);
        stage.insert(gate, (Paint, Model("gate"))).settle();
        (stage, gate)
    };
    let (mut stage, gate) = level();
    stage.spawn((Guard::default(), children![Model("guard")]));
    let saved = snapshot(stage.tick());
    restore(stage.despawn(gate), &saved);
    assert_eq!(
        stage.tick().problems(),
        [
            "\"gate\" came back from a save without `Paint`, and without 1 of its components: register \
          `respawn_with::<Door>` or an observer of `Add, Door` to give it a model, and \
          `save_component` for its state"
        ]
    );

    // In another run, only the save knows what the guard had.
    let (mut fresh, _) = level();
    restore(&mut fresh, &saved);
    let [problem] = &fresh.tick().problems()[..] else { panic!("{:?}", fresh.problems()) };
    assert!(problem.starts_with("an unnamed guard came back from a save without its children"));
    assert!(problem.contains("`respawn_with::<Guard>`"), "{problem}");
}
