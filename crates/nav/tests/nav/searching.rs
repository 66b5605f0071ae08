use bevy_npc_senses_nav::*;
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{peers::*, random_level, reference::*, stage::*};

#[test]
fn paths_are_as_short_as_brute_force_finds_whichever_doors_are_barred() {
    let (mut scratch, mut detours) = (Scratch::default(), 0);
    for seed in 0..seeds(4) {
        let mesh = random_level::flat(seed).with_baker(BAKERS[seed as usize / 2 % 2]).bake();
        let access = |door: DoorId| door.0 == 0;
        let brute_force = BruteForce::new(&mesh, &access);
        let walls: Vec<_> = mesh.walls().collect();
        let mut places = random_places(&mesh, 100, &mut Pcg32::seed_from_u64(seed));
        places.extend(walls.iter().step_by(9).map(|wall| at(&mesh, wall.a)));
        places.retain(|&place| {
            place.position.y < 1.0
                && !is_pinch(&mesh, place.position)
                && in_no_zone(&mesh, place, &access)
        });
        for pair in places.windows(2) {
            let path = mesh.find_path(&mut scratch, pair[0], pair[1], &access);
            let shortest = brute_force.length(&mesh, pair[0], pair[1], &access);
            assert_eq!(path.complete, shortest.is_finite(), "seed {seed}: {pair:?}");
            assert!(
                !path.complete || (path.length - shortest).abs() < 0.01,
                "seed {seed}: {shortest} {path:?}"
            );
            assert!(!crosses_a_wall(&path, &walls), "seed {seed}: {path:?}");
            detours += usize::from(path.points().count() > 2);
        }
    }
    assert!(detours > 100);
}

#[test]
fn paths_are_as_short_as_polyanya_finds() {
    let mut stage = random_level::flat(2);
    stage.doorways.clear();
    let mesh = stage.bake();
    let places = connected_places(&mesh, 300, 1);
    let reference = polyanya_mesh(&mesh, places[0]);
    let mut compared = 0;
    for pair in places.windows(2).filter(|pair| mesh.connected(pair[0], pair[1])) {
        let length = mesh.find_path(&mut Scratch::default(), pair[0], pair[1], &open).length;
        assert!(
            (length - polyanya_length(&reference, pair[0], pair[1]).unwrap()).abs() < 0.01,
            "{pair:?}"
        );
        compared += 1;
    }
    assert!(compared > 200);
}

#[test]
fn a_flood_agrees_with_a_path_to_each_listener() {
    let (mut flood, mut scratch) = (Flood::default(), Scratch::default());
    for seed in 0..seeds(4) {
        let mesh = random_level::varied(seed).bake();
        let walls: Vec<_> = mesh.walls().collect();
        let places = random_places(&mesh, 200, &mut Pcg32::seed_from_u64(seed));
        for &source in &places[..5] {
            mesh.flood(&mut flood, source, 20.0, &open);
            let mut nearest = (f32::INFINITY, source);
            for &listener in &places[5..] {
                let path = mesh.find_path(&mut scratch, source, listener, &open);
                assert_eq!(
                    path.complete,
                    mesh.connected(source, listener),
                    "seed {seed}: {source:?} {listener:?}"
                );
                assert!(!crosses_a_wall(&path, &walls), "seed {seed}: {path:?}");
                let length = if path.complete { length_from_above(&path) } else { f32::INFINITY };
                match flood.reach(&mesh, listener) {
                    Some(reach) => assert!(
                        (reach.distance - length).abs() < 0.01,
                        "seed {seed}: {reach:?} {path:?}"
                    ),
                    None => assert!(length > 19.99, "seed {seed}: {path:?}"),
                }
                if length < nearest.0 {
                    nearest = (length, listener);
                }
            }
            mesh.flood_until(&mut flood, source, &places[5..], &open);
            assert_eq!(flood.reach(&mesh, nearest.1).is_some(), nearest.0.is_finite());
            assert!(
                places[5..]
                    .iter()
                    .filter_map(|&p| flood.reach(&mesh, p))
                    .all(|reach| reach.distance < nearest.0 + 0.02)
            );
        }
    }
}

#[test]
fn rounding_far_from_the_origin_neither_loses_a_listener_nor_stalls_a_search() {
    for seed in 0..seeds(2) {
        let moved = |shape: &std::sync::Arc<Shape>| {
            let vertices =
                shape.vertices().iter().map(|&vertex| vertex + vec3(9000.0, 0.0, -5000.0));
            Shape::mesh(vertices.collect(), shape.triangles().into()).unwrap()
        };
        let mesh = random_level::varied(seed)
            .shapes
            .iter()
            .map(moved)
            .fold(Stage::default(), Stage::with_shape)
            .bake();
        let places = random_places(&mesh, 200, &mut Pcg32::seed_from_u64(seed));
        let mut flood = Flood::default();
        for &source in &places[..10] {
            mesh.flood(&mut flood, source, f32::INFINITY, &open);
            for &listener in &places {
                let path = mesh.find_path(&mut Scratch::default(), source, listener, &open);
                let reach = flood.reach(&mesh, listener);
                assert_eq!(
                    [reach.is_some(), path.complete],
                    [mesh.connected(source, listener); 2],
                    "seed {seed}: {path:?}"
                );
                assert!(
                    reach.is_none_or(
                        |reach| (reach.distance - length_from_above(&path)).abs() < 0.05
                    ),
                    "seed {seed}: {reach:?} {path:?}"
                );
            }
        }
    }
}

#[test]
fn listeners_equally_far_in_the_open_tie_exactly() {
    let mesh = Stage::floor(60.0).bake();
    let goals = [(12.0, 5.0), (-5.0, 12.0), (0.0, -13.0)].map(|(x, z)| at(&mesh, vec3(x, 0.0, z)));
    let mut flood = Flood::default();
    mesh.flood_until(&mut flood, at(&mesh, Vec3::ZERO), &goals, &open);
    for goal in goals {
        let reach = flood.reach(&mesh, goal).unwrap();
        assert_eq!((reach.distance, reach.via), (13.0, Vec3::ZERO));
        assert_eq!(flood.route(&mesh, goal), [Vec3::ZERO, goal.position]);
    }
}

#[test]
fn an_unreachable_goal_gives_the_path_to_the_closest_point() {
    let mesh = Stage::floor(20.0).with_box(vec3(4.0, 1.0, 0.0), vec3(4.0, 2.0, 4.0)).bake();
    let partial = path(&mesh, WEST, vec3(5.0, 2.0, 0.0), &open);
    assert!(!partial.complete && partial.end().distance(vec3(6.3, 0.0, 0.0)) < 0.01, "{partial:?}");
}

#[test]
fn a_path_stays_near_the_ground_on_hills_and_stairs() {
    for stage in [random_level::varied(1), Stage::stairs_to_deck()] {
        let mesh = stage.bake();
        for pair in random_places(&mesh, 100, &mut Pcg32::seed_from_u64(2)).windows(2) {
            let path = mesh.find_path(&mut Scratch::default(), pair[0], pair[1], &open);
            for point in
                (0..=100).map(|percent| path.point_at(path.length * percent as f32 / 100.0))
            {
                assert!(mesh.locate(point, 0.005, 0.2).is_some(), "{point} on {path:?}");
            }
        }
    }
}

#[test]
fn sliding_never_jumps_leaves_the_mesh_or_passes_a_barred_door() {
    for seed in 0..seeds(4) {
        let mesh = random_level::flat(seed).bake();
        let mut random = Pcg32::seed_from_u64(seed);
        for mut place in random_places(&mesh, 20, &mut random) {
            for step in 0..500 {
                let angle = if step % 2 == 0 {
                    random.random_range(0..8) as f32 * std::f32::consts::FRAC_PI_4
                } else {
                    random.random_range(0.0..7.0)
                };
                let by = Vec2::from_angle(angle) * 10_f32.powf(random.random_range(-3.5..0.5));
                let next = mesh.slide(place, by, &closed);
                let way = mesh.find_path(&mut Scratch::default(), place, next, &closed);
                assert!(
                    way.complete && way.length <= by.length() + 0.01,
                    "seed {seed}: {place:?} by {by} to {next:?}"
                );
                assert!(mesh.locate(next.position, 1e-3, 0.01).is_some());
                place = next;
            }
        }
    }
}

#[test]
fn sliding_into_a_wall_keeps_the_part_along_it() {
    let mesh = Stage::two_rooms().bake();
    let end = mesh.slide(at(&mesh, vec3(-1.0, 0.0, 2.0)), Vec2::new(3.0, 3.0), &open).position;
    assert!(end.xz().distance(Vec2::new(-0.4, 5.0)) < 1e-3, "{end}");
}

#[test]
fn locating_picks_the_storey_and_respects_its_reach() {
    let mesh = Stage::stairs_to_deck().bake();
    let height =
        |y, vertical| mesh.locate(vec3(4.0, y, 0.0), 0.5, vertical).map(|place| place.position.y);
    assert_eq!(
        [height(1.0, 3.0), height(1.5, 3.0), height(1.2, 1.0)],
        [Some(0.0), Some(2.5), None]
    );
    let upstairs = mesh.locate_where(vec3(4.0, 0.0, 0.0), 0.5, 3.0, |place| place.position.y > 2.0);
    assert_eq!(upstairs.unwrap().position, vec3(4.0, 2.5, 0.0));
    assert!(mesh.locate(vec3(500.0, 0.0, 0.0), 1.0, 1.0).is_none());
    assert!(mesh.locate(vec3(500.0, 0.0, 0.0), f32::INFINITY, 1.0).is_some());
}

#[test]
fn nonsense_arguments_do_no_harm() {
    let mut stage = Stage::two_rooms();
    stage.doorways.push(Doorway { center: Vec3::NAN, ..stage.doorways[0] });
    stage
        .doorways
        .push(Doorway { rotation: glam::Quat::from_array([0.0; 4]), ..stage.doorways[0] });
    stage.links.push(Link { from: WEST, to: Vec3::INFINITY, two_way: true });
    let mesh = stage.bake();
    let (west, mut flood) = (at(&mesh, WEST), Flood::default());
    for bad in [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX] {
        let mut lost = west;
        lost.position = Vec3::splat(bad);
        assert!(mesh.locate(lost.position, 1.0, 1.0).is_none() && !mesh.connected(west, lost));
        assert_eq!(mesh.slide(west, Vec2::splat(bad), &open), west);
        assert!(!mesh.can_walk_straight(west, lost.position, &open));
        assert!(!mesh.find_path(&mut Scratch::default(), west, lost, &open).complete);
        mesh.flood(&mut flood, lost, bad, &open);
        assert!(flood.reach(&mesh, west).is_none());

        let (mut walker, mut crowd) = (Walker::new(0, 0.3, 1.8, west), Crowd::default());
        let other = Body { id: 1, ..walker.body() };
        crowd.rebuild([
            Body { radius: bad, ..other },
            Body { position: lost.position, ..other },
            Body { velocity: lost.position, ..other },
        ]);
        for (speed, dt) in [(bad, TICK), (SPEED, bad), (SPEED, TICK)] {
            walker.follow(path(&mesh, WEST, EAST, &open), bad);
            walker.step(&mesh, &crowd, &open, speed, dt);
            assert!(
                walker.place().position.is_finite() && walker.velocity().is_finite(),
                "{walker:?}"
            );
        }
    }
}

#[test]
fn a_flood_that_spreads_as_it_is_needed_gives_what_a_whole_one_does() {
    let (mut whole, mut lazy, mut spared) = (Flood::default(), Flood::default(), 0);
    for seed in 0..seeds(3) {
        let mesh = crate::random_level::flat(seed).bake();
        let places = crate::places::connected_places(&mesh, 60, seed);
        for &from in &places[..6] {
            mesh.flood(&mut whole, from, 20.0, &open);
            mesh.begin_flood(&mut lazy, from, 20.0, &open);
            lazy.spread_to(&mesh, &[from], &open);
            spared += places
                .iter()
                .filter(|it| lazy.reach(&mesh, **it) != whole.reach(&mesh, **it))
                .count();
            for &place in &places {
                lazy.spread_to(&mesh, &[place], &open);
                assert_eq!(lazy.reach(&mesh, place), whole.reach(&mesh, place), "seed {seed}");
            }
        }
    }
    assert!(spared > 100, "{spared}");
}

#[test]
fn a_flood_that_spreads_ahead_gets_further_by_steps_and_changes_no_answer() {
    let (mut whole, mut early) = (Flood::default(), Flood::default());
    for seed in 0..seeds(3) {
        let mesh = random_level::flat(seed).bake();
        let places = crate::places::connected_places(&mesh, 60, seed);
        let reached =
            |flood: &Flood| places.iter().filter_map(|it| flood.reach(&mesh, *it)).count();
        mesh.flood(&mut whole, places[0], 100.0, &open);
        let counts = [0, 10, 40, usize::MAX].map(|polygons| {
            mesh.begin_flood(&mut early, places[0], 100.0, &open);
            early.spread_ahead(&mesh, polygons, &open);
            let count = reached(&early);
            for &place in &places {
                early.spread_to(&mesh, &[place], &open);
                assert_eq!(early.reach(&mesh, place), whole.reach(&mesh, place), "seed {seed}");
            }
            count
        });
        assert!(counts[0] < counts[2] && counts[1] < counts[3], "seed {seed}: {counts:?}");
        assert_eq!(counts[3], reached(&whole), "seed {seed}");

        mesh.begin_flood(&mut early, places[0], 100.0, &open);
        let before = reached(&early);
        early.spread_ahead(&Stage::floor(4.0).bake(), usize::MAX, &open);
        assert_eq!(reached(&early), before, "it must not spread over another mesh");
    }
}

#[test]
fn ground_is_level_only_where_nothing_that_is_joined_to_it_rises() {
    let far = vec3(40.0, 0.0, 0.0);
    let with_yard = |stage: Stage| stage.with_box(far - Vec3::Y / 2.0, vec3(6.0, 1.0, 6.0)).bake();
    let (flat, stepped) = (with_yard(Stage::floor(12.0)), with_yard(Stage::stairs_to_deck()));
    let is_level = |mesh: &NavMesh, near| mesh.is_level_around(at(mesh, near), 0.4);
    assert!(is_level(&flat, WEST) && is_level(&flat, far));
    assert!(!is_level(&stepped, WEST) && is_level(&stepped, far));
    let on_the_deck = at(&stepped, vec3(4.0, 2.5, 0.0));
    assert!(!flat.is_level_around(on_the_deck, 0.4), "there is no such ground on this mesh");
}
