//! One-way links, and doors that would shut a walker out.

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::stage::*;

fn middle(room: u8) -> Vec3 {
    vec3(f32::from(room) * 4.0 - 10.0, 0.0, 0.0)
}

/// Six rooms in a row with doors between them, and links from room to room at random.
fn rooms(random: &mut Pcg32) -> Stage {
    let mut stage = Stage::default().with_box(Vec3::NEG_Y * 0.5, vec3(24.0, 1.0, 6.0));
    for room in 0..5 {
        let center = middle(room) + vec3(2.0, 1.0, 0.0);
        let half_size = vec3(0.05, 1.0, 3.0);
        stage.doorways.push(Doorway { center, half_size, rotation: Quat::IDENTITY });
        let mut end =
            || middle(random.random_range(0..6)) + Vec3::Z * random.random_range(-2.0..2.0);
        stage.links.push(Link { from: end(), to: end(), two_way: room == 0 });
    }
    stage
}

#[test]
fn a_flood_towards_a_place_measures_the_walks_that_end_there() {
    let (mut flood, mut lopsided) = (Flood::default(), 0);
    for seed in 0..5 * seeds(4) {
        let mesh = rooms(&mut Pcg32::seed_from_u64(seed)).bake();
        let access = |door: DoorId| seed >> door.0 & 1 == 1;
        for (from, to) in (0..36).map(|pair| (middle(pair / 6), middle(pair % 6))) {
            let walk = path(&mesh, from, to, &access);
            mesh.flood_towards(&mut flood, at(&mesh, to), &[at(&mesh, from)], &access);
            let reach = flood.reach(&mesh, at(&mesh, from));
            assert_eq!(reach.is_some(), walk.complete, "seed {seed}: {walk:?}");
            assert!(reach.is_none_or(|reach| (reach.distance - walk.length).abs() < 0.01));
            lopsided += usize::from(walk.complete != path(&mesh, to, from, &access).complete);
        }
    }
    assert!(lopsided > 20, "{lopsided}");
}

#[test]
fn there_is_no_way_back_from_just_the_doors_and_links_that_a_search_finds_none_from() {
    let mut traps_seen = (0, 0);
    for seed in 0..5 * seeds(4) {
        let stage = rooms(&mut Pcg32::seed_from_u64(seed));
        let (mesh, access) = (stage.bake(), |door: DoorId| seed >> door.0 & 1 == 1);
        for (from, home) in (0..36).map(|pair| (middle(pair / 6), middle(pair % 6))) {
            let safe = |place| path(&mesh, place, home, &access).complete;
            let door = |&room: &u8| safe(from) && safe(middle(room)) != safe(middle(room + 1));
            let link = |(_, link): &(u32, &Link)| safe(from) && safe(link.from) && !safe(link.to);
            let traps = mesh.no_way_back(at(&mesh, from), at(&mesh, home), &access);
            assert_eq!(
                traps.doors,
                Vec::from_iter((0..5).filter(door).map(|id| DoorId(id.into())))
            );
            let links = (0..).zip(&stage.links).filter(link).map(|(id, _)| LinkId(id));
            assert_eq!(traps.links, Vec::from_iter(links), "seed {seed}");
            traps_seen = (traps_seen.0 + traps.doors.len(), traps_seen.1 + traps.links.len());
        }
    }
    assert!(traps_seen.0 > 20 && traps_seen.1 > 20, "{traps_seen:?}");
}

#[test]
fn paths_that_share_a_search_are_those_that_each_would_have_found() {
    let (mut flood, mut with_links, mut with_doors) = (Flood::default(), 0, 0);
    for seed in 0..10 * seeds(4) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (mesh, access) = (rooms(&mut random).bake(), |door: DoorId| seed >> door.0 & 1 == 1);
        let mut place = || {
            let aside = vec3(random.random_range(-1.0..1.0), 0.0, random.random_range(-2.0..2.0));
            at(&mesh, middle(random.random_range(0..6)) + aside)
        };
        let (goal, starts) = (place(), [(); 12].map(|()| place()));
        mesh.begin_paths_to(&mut flood, goal, &access);
        for start in starts {
            flood.spread_to(&mesh, &[start], &access);
            let shared = flood.path_from(&mesh, start, &access);
            let own = path(&mesh, start.position, goal.position, &access);
            assert_eq!(shared.is_some(), own.complete, "seed {seed}");
            let Some(shared) = shared else { continue };
            assert!(own.links().eq(shared.links()), "seed {seed}");
            for distance in [0.0, 0.3 * own.length, 0.7 * own.length, 99.0] {
                assert!(own.point_at(distance).distance(shared.point_at(distance)) < 0.02);
            }
            assert_eq!(own.doors().count(), shared.doors().count(), "seed {seed}");
            assert!(
                own.doors()
                    .zip(shared.doors())
                    .all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 0.05)
            );
            with_links += own.links().count();
            with_doors += own.doors().count();
        }
    }
    assert!(with_links > 20 && with_doors > 20, "{with_links} {with_doors}");
}
