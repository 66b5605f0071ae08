//! Characters and levels under scaled and mirrored parents, and bodies whose origin is not at their feet.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, senses::Eye, sim::BodyFrame, walls::Walls};
use npc_senses_tests::*;

const SCALES: [Vec3; 6] = [
    Vec3::splat(0.01),
    Vec3::new(3.0, 1.0, 0.5),
    Vec3::new(-1.0, 1.0, 1.0),
    Vec3::new(2.0, 2.0, -2.0),
    Vec3::new(-1.0, 1.0, -1.0),
    Vec3::NEG_ONE,
];

/// Blender exports a mirror image as a scale of -1 on every axis, and a half turn.
fn upright(scale: Vec3) -> Transform {
    let turn = if scale.y < 0.0 { std::f32::consts::PI } else { 0.0 };
    Transform::from_scale(scale).with_rotation(Quat::from_rotation_x(turn))
}

#[test]
fn under_any_parent_an_agent_walks_at_its_speed_and_faces_its_way() {
    for (scale, frame) in SCALES.into_iter().flat_map(|scale| [(scale, false), (scale, true)]) {
        let mut stage = Stage::floor(20.0);
        let tilted = Transform::from_xyz(1.0, 0.0, 1.0).with_rotation(Quat::from_rotation_y(0.7));
        let root = stage.spawn(tilted * upright(scale));
        let agent = stage.spawn((
            NavAgent::default(),
            ChildOf(root),
            Transform::from_rotation(Quat::from_rotation_y(1.0)),
        ));
        let mut body = BodyFrame::default();
        if frame {
            body = body.facing(Vec3::Z);
            body.feet = Vec3::new(0.2, -0.9, 0.1);
            stage.insert(agent, body);
        }
        let start = stage.settle().run_for(0.1).feet_of(agent);
        stage.get_mut::<NavAgent>(agent).go_to(start + Vec3::X * 8.0, 1.5);
        let walked = stage.run_for(3.0).feet_of(agent) - start;
        assert!(
            walked.distance(Vec3::X * 4.5) < 0.1 && start.y.abs() < 0.1,
            "{walked} under {scale}"
        );
        let drawn = stage.get::<GlobalTransform>(agent).affine().transform_vector3(body.forward);
        assert!(drawn.normalize().x > 0.99, "{drawn} under {scale}");
        assert!(stage.get::<Pose>(agent).facing().x > 0.99);
    }
}

/// A closed room, 10 m square, whose faces look inwards.
fn room() -> Collider {
    let (vertices, triangles) = parry::shape::Cuboid::new(Vec3::new(5.0, 1.5, 5.0)).to_trimesh();
    Shapes::trimesh(vertices, triangles.into_iter().map(|[a, b, c]| [b, a, c]).collect()).unwrap()
}

#[test]
fn a_mirrored_room_has_a_floor_and_a_mirrored_box_hides() {
    for scale in &SCALES[2..] {
        let mut stage = Stage::bare();
        let root = stage.spawn(upright(*scale));
        stage.spawn((room(), ChildOf(root), Transform::from_xyz(0.0, 1.5, 0.0)));
        let pillar = stage.spawn((
            Shapes::cuboid(0.5, 1.5, 0.5),
            ChildOf(root),
            Transform::from_xyz(0.0, 1.5, 0.0),
        ));
        let agent = stage.character(NavAgent::default(), at(0.0, 3.0), Vec3::X);
        stage.settle().get_mut::<NavAgent>(agent).go_to(at(0.0, -3.0), 3.0);
        stage.run_watching(3.0, |stage| assert!(stage.feet_of(agent).length() > 0.7));
        assert!(stage.feet_of(agent).distance(at(0.0, -3.0)) < 0.15, "under {scale}");
        let across =
            |walls: Walls| walls.solid_between(Vec3::new(3.0, 1.0, 0.0), Vec3::new(-3.0, 1.0, 0.0));
        assert_eq!(stage.ask(across), Some(pillar));
    }
}

#[test]
fn a_centred_capsule_stands_on_the_floor_or_is_told_how_to() {
    let mut stage = Stage::floor(20.0);
    let body =
        || (Guard::default(), Shapes::capsule_y(0.6, 0.3), Transform::from_xyz(0.0, 0.9, 0.0));
    let guard = stage.spawn((body(), BodyFrame::centered(1.8)));
    stage.emit("flush", at(6.0, 0.0)).run_until_state(guard, GuardState::Inspect, 5.0);
    assert!((stage.position_of(guard).y - 0.9).abs() < 0.05);
    assert!((stage.get::<Eye>(guard).position().y - 1.62).abs() < 0.05);
    assert_eq!(stage.problems(), [""; 0]);
    stage.spawn(body());
    assert!(stage.tick().problems()[0].contains("`BodyFrame::centered(1.80)`"));
}

#[test]
fn a_target_under_its_body_is_seen_and_not_baked_but_a_cart_under_it_still_hides() {
    let mut stage = Stage::floor(30.0);
    let lookout = stage.perceiver_at(Vec3::ZERO);
    let body = stage.spawn((
        Shapes::capsule_y(0.6, 0.3),
        moved_by_physics(),
        Transform::from_xyz(0.0, 0.9, -6.0),
    ));
    let thief =
        stage.spawn((Perceivable::default(), ChildOf(body), Transform::from_xyz(0.0, -0.9, 0.0)));
    let revision = stage.settle().world().resource::<Navigation>().revision();
    stage.run_watching(1.0, |stage| stage.get_mut::<Transform>(body).translation.x += TICK);
    assert!(stage.sees(lookout, thief));
    assert_eq!(stage.world().resource::<Navigation>().revision(), revision);

    let cart = stage.block(Vec3::new(-2.0, 1.0, -6.0), Vec3::new(3.0, 2.0, 2.0));
    stage.insert(cart, KINEMATIC).insert(thief, ChildOf(cart));
    assert!(!stage.run_for(1.0).sees(lookout, thief));
    assert_eq!(stage.problems(), [""; 0]);
}
