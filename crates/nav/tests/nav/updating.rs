use bevy_npc_senses_nav::*;
use glam::{Vec3, vec3};
use serde::{Serialize, de::DeserializeOwned};

use crate::{random_level, stage::*};

fn saved_and_loaded<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// Rebakes only the tiles that the stage's last shape touches.
fn add_last_shape(mesh: &mut NavMesh, stage: &Stage) {
    let (min, max) = stage.shapes.last().unwrap().bounds();
    let coords = stage.settings.tiles_touching(min, max).unwrap().into_iter();
    let tiles =
        coords.map(|coord| (coord, bake_tile(coord, &stage.shapes, &stage.settings).unwrap()));
    mesh.update(tiles.collect(), &stage.doorways, &stage.links);
}

#[test]
fn a_mesh_built_piece_by_piece_is_the_same_as_one_built_at_once() {
    let whole = random_level::flat(5);
    let mut growing = Stage { shapes: Vec::new(), ..random_level::flat(6) };
    let mut mesh = growing.bake();
    for shape in &whole.shapes {
        growing.shapes.push(shape.clone());
        add_last_shape(&mut mesh, &growing);
    }
    mesh.update(Vec::new(), &whole.doorways, &[]);
    assert!(format!("{mesh:?}") == format!("{:?}", whole.bake()));
}

#[test]
fn a_saved_walk_continues_exactly_in_any_crowd_order() {
    let stage = Stage::two_rooms().with_box(vec3(2.0, 0.0, 0.0), vec3(1.0, 0.4, 3.0));
    let mesh = stage.bake();
    let starts = (0..8).map(|i| vec3(if i % 2 == 0 { -4.0 } else { 4.0 }, 0.0, (i / 2) as f32));
    let mut walk = Walk::between(&mesh, starts.map(|start| (start, -start)));
    walk.run_for(2.5, &open);

    let mut loaded = NavMesh::new(saved_and_loaded(mesh.settings()));
    loaded.update(
        mesh.tiles().map(|(coord, tile)| (coord, saved_and_loaded(tile))).collect(),
        &stage.doorways,
        &[],
    );
    let mut resumed = Walk::between(&loaded, []);
    resumed.walkers = walk.walkers.iter().rev().map(saved_and_loaded).collect();
    resumed.goals = walk.goals.iter().rev().copied().collect();
    (resumed.progress, resumed.arrived) = (walk.progress.clone(), walk.arrived.clone());
    walk.run_for(5.0, &open);
    resumed.run_for(5.0, &open);
    assert!(walk.walkers.iter().eq(resumed.walkers.iter().rev()));
}

#[test]
fn a_walker_carries_on_after_a_rebake_unless_its_path_is_blocked() {
    for (crate_at, expected) in
        [(vec3(2.0, 0.5, 3.0), Progress::Walking), (vec3(2.0, 0.5, 0.0), Progress::OffPath)]
    {
        let stage = Stage::floor(20.0);
        let mut mesh = stage.bake();
        let mut walker = Walker::new(0, 0.3, 1.8, at(&mesh, WEST));
        walker.follow(path(&mesh, WEST, EAST, &open), 0.0);
        walker.step(&mesh, &Crowd::default(), &open, SPEED, TICK);
        add_last_shape(&mut mesh, &stage.with_box(crate_at, Vec3::ONE));
        assert_eq!(walker.step(&mesh, &Crowd::default(), &open, SPEED, TICK), expected);
    }
}

#[test]
fn stale_places_and_floods_are_harmless() {
    let mut mesh = random_level::flat(1).bake();
    let corner = mesh.locate(vec3(11.0, 0.0, 11.0), 2.0, 0.5).unwrap();
    let mut flood = Flood::default();
    mesh.flood(&mut flood, corner, 10.0, &open);

    let plain = Stage::floor(30.0).bake();
    assert!(plain.find_path(&mut Scratch::default(), corner, at(&plain, WEST), &open).complete);
    assert_eq!(flood.reach(&plain, corner), None);

    mesh.update(mesh.tiles().map(|(coord, _)| (coord, Tile::default())).collect(), &[], &[]);
    assert!(mesh.is_empty() && !mesh.connected(corner, corner));
    assert!(!mesh.find_path(&mut Scratch::default(), corner, corner, &open).complete);
    assert_eq!(mesh.slide(corner, glam::Vec2::X, &open), corner);
}

#[test]
fn the_ways_out_from_under_a_crate_are_on_the_same_floor_and_side_of_a_door() {
    let stage = Stage::two_rooms();
    let mut mesh = stage.bake();
    let from = at(&mesh, vec3(-0.5, 0.0, 0.0));
    let crated = stage.with_box(vec3(-1.65, 0.5, 0.0), vec3(3.0, 1.0, 3.0));
    let tiles = bake_level(&crated.shapes, &crated.settings).unwrap();
    let ways = mesh.replace(tiles, &crated.doorways, &[]).ways_out(&mesh, from, 4.0);
    assert!(ways[0].position.distance(from.position) < 2.0, "{ways:?}");
    assert!(ways.iter().all(|way| way.position.x < 0.0 && way.position.y == 0.0), "{ways:?}");
}
