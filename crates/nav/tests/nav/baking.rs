use std::sync::Arc;

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{
    random_level,
    stage::*,
    truth::{Score, Truth},
};

#[test]
fn both_bakers_match_the_truth_on_random_levels() {
    for seed in 0..seeds(2) {
        let stage = random_level::varied(seed);
        let truth = Truth::sample(&stage, true);
        for baker in BAKERS {
            let mesh = stage.clone().with_baker(baker).bake();
            let mut score = Score::default();
            truth.score(&mesh, &mut score);
            let wrong = score.inside_solid + score.misplaced_beyond_a_cell;
            assert!(
                score.cramped + score.in_the_air <= score.mesh_samples / 5000,
                "{baker:?}, seed {seed}: {score:?}"
            );
            assert!(score.coverage() >= 0.98 && wrong == 0, "{baker:?}, seed {seed}: {score:?}");

            // Halving would get there in the end even if a baker never worked.
            let total =
                |count: fn(&Tile) -> u32| mesh.tiles().map(|(_, tile)| count(tile)).sum::<u32>();
            assert!(
                2 * total(Tile::baker_faults) < total(Tile::baker_runs),
                "{baker:?}, seed {seed}"
            );
        }
    }
}

#[test]
fn there_is_no_floor_inside_a_tall_solid() {
    let solid = Shape::cuboid(Vec3::Y * 3.0, Vec3::splat(3.0), Quat::IDENTITY).unwrap();
    let corners: Vec<_> =
        solid.triangles().iter().flatten().map(|&i| solid.vertices()[i as usize]).collect();
    let separate: Vec<_> = (0..12).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    let inside_out: Vec<_> = separate.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let has_floor = |shape: Result<Shape, _>| {
        Stage::floor(20.0).with_shape(shape.unwrap()).bake().locate(Vec3::ZERO, 2.0, 1.0).is_some()
    };
    assert!(!has_floor(Ok(solid.clone())));
    assert!(!has_floor(Shape::convex(corners.clone(), inside_out.clone())));
    assert!(!has_floor(Shape::mesh(corners.clone(), separate)));
    assert!(has_floor(Shape::mesh(corners, inside_out)), "faces that look inwards make a room");
}

#[test]
fn no_mesh_covers_a_lone_thin_pillar() {
    for baker in BAKERS {
        let pillar = vec3(6.43, 0.0, 6.43);
        let mesh = Stage::floor(30.0)
            .with_box(pillar + Vec3::Y, vec3(0.02, 2.0, 0.02))
            .with_baker(baker)
            .bake();
        assert!(mesh.locate(pillar, 0.2, 1.0).is_none() && mesh.locate(pillar, 0.4, 1.0).is_some());
    }
}

#[test]
fn seams_are_not_walls_even_far_from_the_origin() {
    for (baker, center) in BAKERS.into_iter().zip([Vec3::ZERO, vec3(16000.0, -3000.0, -16000.0)]) {
        let mut stage = Stage::default().with_turned_box(
            center - Vec3::Y,
            vec3(30.0, 2.0, 30.0),
            Quat::from_rotation_y(0.4),
        );
        stage.settings.tile_cells = 32;
        let mesh = stage.with_baker(baker).bake();
        assert!(mesh.walls().all(|wall| wall.a.distance(center) > 14.0
            && wall.outward.dot(wall.a.midpoint(wall.b) - center) > -14.0));
        let across = path(&mesh, center - vec3(9.0, 0.0, 7.0), center + vec3(9.0, 0.0, 7.0), &open);
        assert!(across.complete && across.points().count() == 2);
    }
}

#[test]
fn steps_slopes_and_ceilings_are_walked_up_to_their_limits() {
    let climbs = |height: f32| {
        let mesh = Stage::floor(12.0).with_box(EAST, vec3(4.0, 2.0 * height, 4.0)).bake();
        path(&mesh, WEST, EAST.with_y(height), &open).complete
    };
    assert!(climbs(0.35) && !climbs(0.38));
    let stands_on = |degrees: f32| {
        let slope = Stage::default().with_turned_box(
            Vec3::ZERO,
            vec3(8.0, 0.01, 8.0),
            Quat::from_rotation_z(degrees.to_radians()),
        );
        !slope.bake().is_empty()
    };
    assert!(stands_on(45.0) && !stands_on(47.0));
    let fits_under = |height: f32| {
        let mesh =
            Stage::floor(12.0).with_box(Vec3::Y * (height + 0.5), vec3(1.0, 1.0, 14.0)).bake();
        path(&mesh, WEST, EAST, &open).complete
    };
    assert!(fits_under(1.8) && !fits_under(1.75));
}

#[test]
fn a_doorway_lets_small_agents_through_but_not_large_ones() {
    for (radius, fits) in [(0.1, true), (0.25, true), (0.4, true), (0.6, false), (1.5, false)] {
        let mesh =
            Stage { settings: BakeSettings::for_agent(radius, 1.0), ..Stage::two_rooms() }.bake();
        assert_eq!(path(&mesh, WEST, EAST, &open).complete, fits, "radius {radius}");
    }
}

#[test]
fn a_gap_is_passed_or_not_by_its_width_whichever_way_the_wall_runs() {
    let mut random = Pcg32::seed_from_u64(5);
    for round in 0..30 * seeds(4) {
        let degrees = if round % 3 == 0 { 45.0 } else { random.random_range(0.0..180.0_f32) };
        let rotation = Quat::from_rotation_y(degrees.to_radians());
        // Four tiles meet at the origin.
        let center = vec3(random.random_range(-0.5..0.5), 0.0, random.random_range(-0.5..0.5));
        let thickness = random.random_range(0.05..1.5);
        for (width, fits) in [(0.8, true), (0.45, false)] {
            let mut stage = Stage::floor(6.0).with_baker(BAKERS[round as usize % 2]);
            stage.settings.tile_cells = 32;
            for side in [-1.0, 1.0] {
                let middle = center + rotation * vec3(0.0, 1.5, side * (4.0 + width / 2.0));
                stage = stage.with_turned_box(middle, vec3(thickness, 3.0, 8.0), rotation);
            }
            let across = rotation * Vec3::X * 1.6;
            assert_eq!(
                path(&stage.bake(), center - across, center + across, &open).complete,
                fits,
                "round {round}: {width} m wide and {thickness} m deep, at {degrees} degrees"
            );
        }
    }
}

#[test]
fn two_sided_faces_bake_like_one_sided_ones() {
    // A warped quad's two sides are cut along different diagonals, and enclose a sliver.
    for warp in [0.0, 0.1, -0.1] {
        let square = |half: f32, y: f32| {
            [(-half, y, -half), (-half, y, half), (half, y, half), (half, y + warp, -half)]
        };
        let vertices = [square(6.0, 0.0), square(3.0, 3.0), square(3.0, 6.0)];
        let vertices: Vec<_> = vertices.as_flattened().iter().map(|&v| Vec3::from(v)).collect();
        let sides =
            |i| [[i, i + 1, i + 2], [i, i + 2, i + 3], [i + 3, i + 2, i + 1], [i + 3, i + 1, i]];
        let level = Shape::mesh(vertices, [0, 4, 8].map(sides).as_flattened().into()).unwrap();
        let mesh = Stage::default().with_shape(level).bake();
        assert!(path(&mesh, WEST, EAST, &open).length < 8.05, "warp {warp}");
        assert!(path(&mesh, vec3(-2.0, 3.0, 1.0), vec3(2.0, 3.0, -1.0), &open).complete);
    }
}

#[test]
fn the_order_of_shapes_makes_no_difference() {
    let Stage { mut shapes, settings, .. } = random_level::varied(3);
    let forwards = bake_level(&shapes, &settings).unwrap();
    shapes.reverse();
    assert!(
        forwards
            .iter()
            .all(|(coord, tile)| bake_tile(*coord, &shapes, &settings).unwrap() == *tile)
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    assert_eq!(Shape::mesh(vec![Vec3::NAN], vec![]), Err(BakeError::NotFinite));
    assert_eq!(
        Shape::convex(vec![Vec3::ZERO], vec![[0, 0, 1]]),
        Err(BakeError::BadIndex { index: 1, vertices: 1 })
    );
    let too_many = vec![[0; 3]; Shape::MAX_TRIANGLES + 1];
    assert!(matches!(
        Shape::mesh(vec![Vec3::ZERO], too_many),
        Err(BakeError::TooManyTriangles { .. })
    ));
    assert!(
        serde_json::from_str::<Shape>(r#"{"vertices":[],"triangles":[[0,1,2]],"convex":true}"#)
            .is_err()
    );

    let settings = BakeSettings::default();
    let touching = |reach: f32| settings.tiles_touching(Vec3::splat(-reach), Vec3::splat(reach));
    assert_eq!(touching(f32::NAN), Err(BakeError::NotFinite));
    assert_eq!(touching(1e9), Err(BakeError::TooFar { distance: 1e9 }));
    assert!(matches!(touching(4000.0), Err(BakeError::TooManyTiles { .. })));
    let error =
        bake_tile(TileCoord { x: 0, z: 0 }, &[], &BakeSettings::for_agent(-1.0, 1.8)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "navmesh setting `agent_radius` is -1; it must be from 0.02 to 20"
    );
}

#[test]
fn degenerate_and_enormous_triangles_bake_without_panic() {
    let points = [
        Vec3::ZERO,
        Vec3::X,
        Vec3::X * 2.0,
        Vec3::splat(3e38),
        vec3(-3e38, 0.0, 3e38),
        vec3(5.0, -3e38, 9.0),
        vec3(0.0, 1e9, -1e30),
    ];
    let triangles: Vec<_> = (0..343).map(|i| [i % 7, i / 7 % 7, i / 49]).collect();
    for triangles in triangles.chunks(7) {
        let shapes = [Shape::mesh, Shape::convex]
            .map(|new| Arc::new(new(points.into(), triangles.into()).unwrap()));
        let mut mesh = NavMesh::new(BakeSettings::default());
        let coords = [TileCoord { x: 0, z: 0 }, TileCoord { x: i32::MAX, z: i32::MIN }];
        mesh.update(
            coords.map(|coord| (coord, bake_tile(coord, &shapes, mesh.settings()).unwrap())).into(),
            &[],
            &[],
        );
        assert!(mesh.polygons().flatten().all(|corner| corner.is_finite()));
    }
}

#[test]
fn the_side_of_a_ramp_is_not_joined_to_the_floor_that_passes_under_it() {
    for degrees in (0..90).step_by(2).chain([134]) {
        let yaw = Quat::from_rotation_y((degrees as f32).to_radians());
        let (middle, slope) = (vec3(3.595, 1.509, -3.351), yaw * Quat::from_rotation_x(-0.4288));
        let ramp = Shape::cuboid(middle, vec3(1.0, 0.1, 3.85), slope).unwrap();
        let floor = Shape::cuboid(vec3(4.0, -0.5, -3.0), vec3(8.0, 0.5, 8.0), yaw).unwrap();
        let mesh = Stage::default().with_shape(floor).with_shape(ramp).bake();
        for side in [-2.0, 2.0] {
            let (high, low) =
                (middle + slope * vec3(0.0, 0.1, 1.3), middle + yaw * vec3(side, 0.0, 1.3));
            let down = path(&mesh, high, low.with_y(0.0), &open);
            assert!(down.complete && down.length > 6.0, "{} m at {degrees} degrees", down.length);
        }
    }
}
