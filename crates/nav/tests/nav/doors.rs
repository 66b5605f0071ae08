use bevy_npc_senses_nav::*;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{reference::round_segments, stage::*};

#[test]
fn a_one_metre_doorway_is_walkable_at_any_angle_and_shuts_tight() {
    for baker in BAKERS {
        for turn in 0..30 {
            let rotation = Quat::from_rotation_y((turn as f32 * 7.5).to_radians());
            let center = vec3(0.037, 0.0, 0.413) * turn as f32;
            let mesh = Stage::two_rooms_turned(rotation, center).with_baker(baker).bake();
            let (from, to) = (center + rotation * WEST, center + rotation * EAST);
            let through = path(&mesh, from, to, &open);
            assert!(through.complete && through.length < 8.05, "{baker:?} {turn}: {through:?}");
            assert_eq!(through.doors().map(|door| door.0).collect::<Vec<_>>(), [DoorId(0)]);

            let barred = path(&mesh, from, to, &closed);
            let short_of_leaf = -(rotation.inverse() * (barred.end() - center)).x;
            assert!(
                !barred.complete && (0.3..0.4).contains(&short_of_leaf),
                "{baker:?} {turn}: {barred:?}"
            );
        }
    }
}

#[test]
fn a_barred_door_sends_a_path_the_long_way_round() {
    let mut stage = Stage::floor(20.0);
    stage.doorways.push(Doorway {
        center: Vec3::Y,
        half_size: vec3(0.1, 1.0, 2.0),
        rotation: Quat::IDENTITY,
    });
    let mesh = stage.bake();
    assert!((path(&mesh, WEST, EAST, &open).length - 8.0).abs() < 1e-3);
    let round = path(&mesh, WEST, EAST, &closed);
    assert!(round.complete && round.doors().count() == 0);
    assert!((round.length - (2.0 * 3.6_f32.hypot(2.3) + 0.8)).abs() < 0.01, "{round:?}");
}

#[test]
fn one_caught_in_a_closing_door_stays_on_its_own_side() {
    let mesh = Stage::two_rooms().bake();
    for side in [-1.0, 1.0] {
        let caught = at(&mesh, vec3(0.1 * side, 0.0, 0.0));
        assert!(mesh.slide(caught, Vec2::X * -3.0 * side, &closed).position.x * side >= -1e-4);
        assert!(mesh.slide(caught, Vec2::X * 3.0 * side, &closed).position.x * side > 3.0);
        assert!(
            !mesh
                .find_path(&mut Scratch::default(), caught, at(&mesh, WEST * side), &closed)
                .complete
        );
    }
}

#[test]
fn one_caught_in_a_closing_door_walks_no_further_into_the_leaf() {
    let mesh = Stage::two_rooms().bake();
    let caught = vec3(-0.25, 0.0, 0.0);
    assert!(path(&mesh, caught, EAST, &closed).end().x < -0.34);

    let mut walk = Walk::between(&mesh, [(caught, EAST)]);
    walk.run_for(1.0, &closed);
    assert_eq!((walk.progress[0], walk.position(0)), (Progress::AtDoor(DoorId(0)), caught));
    walk.finish(5.0, |_| {});

    let mut leaving = Walk::between(&mesh, [(caught, WEST)]);
    leaving.run_for(3.0, &closed);
    assert!(leaving.arrived[0]);
}

#[test]
fn a_flood_stops_at_the_leaf_of_a_closed_door() {
    let mesh = Stage::two_rooms().bake();
    let mut flood = Flood::default();
    mesh.flood(&mut flood, at(&mesh, WEST), 30.0, &closed);
    assert!(flood.reach(&mesh, at(&mesh, vec3(-0.1, 0.0, 0.0))).is_some());
    assert!(flood.reach(&mesh, at(&mesh, vec3(0.1, 0.0, 0.0))).is_none());
    mesh.flood(&mut flood, at(&mesh, WEST), 30.0, &open);
    let round_the_corner = flood.reach(&mesh, at(&mesh, vec3(1.0, 0.0, 5.0))).unwrap();
    assert!(round_the_corner.via.length() < 0.7, "{round_the_corner:?}");
}

#[test]
fn a_flood_goes_round_closed_leaves_as_brute_force_does() {
    for seed in 0..5 * seeds(4) {
        let (mut random, mut stage) = (Pcg32::seed_from_u64(seed), Stage::floor(24.0));
        stage.settings.tile_cells = 50;
        let mut leaves = Vec::new();
        for cell in 0..16_u8 {
            let mut jitter = || random.random_range(-0.5..0.5);
            let center = vec3(
                f32::from(cell % 4) + jitter() / 4.0,
                0.0,
                f32::from(cell / 4) + jitter() / 4.0,
            ) * 4.0
                - vec3(6.0, 0.0, 6.0);
            let rotation = Quat::from_rotation_y(jitter() * 4.0 * (seed % 2) as f32);
            let half_size = vec3(0.05, 1.0, 1.0);
            stage.doorways.push(Doorway { center: center + Vec3::Y, half_size, rotation });
            // A leaf bars the whole width of its zone.
            leaves.push([-1.3, 1.3].map(|end| (center + rotation * Vec3::Z * end).xz()));
        }
        let (mesh, mut flood) = (stage.bake(), Flood::default());
        let mut places = random_places(&mesh, 40, &mut random);
        // The reference cannot tell which side of a leaf a place right against it is on.
        places.retain(|place| {
            let point = place.position.xz();
            leaves.iter().all(|[a, b]| a.distance(point) + b.distance(point) > 2.601)
        });
        mesh.flood(&mut flood, places[0], 60.0, &closed);
        for place in &places {
            let shortest = round_segments(places[0].position.xz(), place.position.xz(), &leaves);
            let flooded = flood.reach(&mesh, *place).unwrap().distance;
            assert!((flooded - shortest).abs() < 0.01, "seed {seed}: {flooded}, not {shortest}");
        }
    }
}

#[test]
fn a_door_does_not_bar_the_storey_above() {
    let mut stage = Stage::stairs_to_deck();
    stage.doorways.push(Doorway {
        center: vec3(4.0, 1.15, 0.0),
        half_size: vec3(0.05, 1.15, 5.0),
        rotation: Quat::IDENTITY,
    });
    let mesh = stage.bake();
    let crosses =
        |y| mesh.can_walk_straight(at(&mesh, vec3(2.0, y, 0.0)), vec3(6.0, y, 0.0), &closed);
    assert!(crosses(2.5) && !crosses(0.0));
}

#[test]
fn a_walker_waits_at_a_closed_door_and_goes_on_when_it_opens() {
    let mesh = Stage::two_rooms().bake();
    let mut walk = Walk::between(&mesh, [(vec3(-4.0, 0.0, 3.0), vec3(4.0, 0.0, 3.0))]);
    assert_eq!(walk.walkers[0].doors_ahead(1.0).next(), None);
    walk.run_for(12.0, &closed);
    assert_eq!(walk.progress, [Progress::AtDoor(DoorId(0))]);
    assert_eq!(walk.walkers[0].doors_ahead(0.5).next(), Some(DoorId(0)));
    assert!((walk.position(0).x + 0.35).abs() < 0.02);
    walk.run_for(1.5, &open);
    assert_eq!(walk.walkers[0].doors_ahead(9.0).next(), None);
    walk.finish(17.0, |_| {});
}

#[test]
fn a_crowd_cannot_push_anyone_through_a_closed_door() {
    let mesh = Stage::two_rooms().bake();
    let starts = (0..16).map(|i| vec3(-2.0 - (i / 4) as f32, 0.0, (i % 4) as f32 - 1.5));
    let mut walk = Walk::between(&mesh, starts.map(|start| (start, start + Vec3::X * 9.0)));
    walk.run_for(15.0, &closed);
    assert!((0..16).all(|walker| walk.position(walker).x < -0.34));
    assert!(walk.closest_pair() > 0.45, "they queue without piling up: {}", walk.closest_pair());
    walk.finish(50.0, |_| {});
}
