//! Ground with costs, and loose obstacles.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy_npc_senses_nav::*;
use glam::{IVec2, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::stage::*;

pub struct Costs(pub Vec<f32>);

impl Access for Costs {
    fn may_pass(&self, _: DoorId) -> bool {
        true
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        self.0[area.0 as usize]
    }
}

fn patch(x: f32, z: f32, size: Vec2, yaw: f32) -> Volume {
    Volume::new(vec3(x, 0.0, z), vec3(size.x, 2.0, size.y) / 2.0, Quat::from_rotation_y(yaw))
}

fn holds(volume: &Volume, point: Vec3, margin: f32) -> bool {
    let local = volume.rotation.inverse() * (point - volume.center);
    local.abs().cmple(volume.half_size + margin).all()
}

fn with_areas(mesh: &NavMesh, areas: &[Volume]) -> NavMesh {
    let mut overlay = Overlay::default();
    overlay.areas = areas.into();
    mesh.changed(Vec::new(), &overlay)
}

/// What a straight line costs, by samples. One that runs along a border is on the cheaper side.
fn price(areas: &[Volume], costs: &Costs, from: Vec3, to: Vec3, spacing: f32) -> f32 {
    let cost_at = |point: Vec3| {
        let within = areas.iter().zip(&costs.0).filter(|(area, _)| holds(area, point, 0.0));
        within.map(|(_, cost)| *cost).reduce(f32::max).unwrap_or(1.0)
    };
    let (steps, aside) =
        ((from.distance(to) / spacing).ceil().max(1.0), (to - from).cross(Vec3::Y));
    let aside = aside.normalize_or_zero() * 0.004;
    let samples = (0..steps as u32).map(|step| from.lerp(to, (step as f32 + 0.5) / steps));
    samples.map(|it| cost_at(it + aside).min(cost_at(it - aside))).sum::<f32>() * from.distance(to)
        / steps
}

/// The cost from the middle of a floor 24 m square to each point of a fine grid, with moves in 32
/// directions.
fn grid_costs(
    mesh: &NavMesh,
    areas: &[Volume],
    costs: &Costs,
    start: IVec2,
) -> impl Fn(IVec2) -> f32 + use<> {
    let index = |cell: IVec2| ((cell.y + HALF) * (2 * HALF + 1) + cell.x + HALF) as usize;
    let mut best = vec![f32::INFINITY; index(IVec2::splat(HALF)) + 1];
    let moves = (-3..=3).flat_map(|x| (-3..=3).map(move |z| IVec2::new(x, z)));
    let is_new = |it: &IVec2| (2..=3).all(|n| *it % n != IVec2::ZERO);
    let moves: Vec<_> = moves.filter(is_new).collect();
    let mut queue = BinaryHeap::from([(Reverse(0), start.to_array())]);
    best[index(start)] = 0.0;
    while let Some((Reverse(bits), cell)) = queue.pop() {
        let (cell, so_far) = (IVec2::from(cell), f32::from_bits(bits));
        let place = mesh.locate(point_of(cell), 0.0, 0.1).filter(|_| so_far <= best[index(cell)]);
        let Some(place) = place else { continue };
        for next in moves.iter().map(|step| cell + step).filter(|it| it.abs().max_element() <= HALF)
        {
            if best[index(next)] > so_far && mesh.can_walk_straight(place, point_of(next), &open) {
                let total = so_far + price(areas, costs, place.position, point_of(next), 0.05);
                if total < best[index(next)] {
                    best[index(next)] = total;
                    queue.push((Reverse(total.to_bits()), next.to_array()));
                }
            }
        }
    }
    move |cell| best[index(cell)]
}

const HALF: i32 = 57;

fn point_of(cell: IVec2) -> Vec3 {
    vec3(cell.x as f32, 0.0, cell.y as f32) * 0.2
}

#[test]
fn paths_cost_within_three_percent_of_a_fine_grid() {
    let (mut worst, mut worst_flood, mut count) = (0.0_f32, 0.0_f32, 0);
    for seed in 0..seeds(3) {
        let random = &mut Pcg32::seed_from_u64(seed);
        let mut anywhere = |sizes: std::ops::Range<f32>| {
            let [x, z, yaw] = [(); 3].map(|()| random.random_range(-9.0..9.0));
            patch(x, z, Vec2::from([(); 2].map(|()| random.random_range(sizes.clone()))), yaw)
        };
        let mut stage = Stage::floor(24.0);
        for wall in [(); 8].map(|()| anywhere(0.3..3.0)) {
            stage =
                stage.with_turned_box(wall.center + Vec3::Y, wall.half_size * 2.0, wall.rotation);
        }
        let areas = [(); 4].map(|()| anywhere(1.0..10.0));
        let costs = Costs(vec![
            5.0,
            2.0,
            [0.5, 1.5][seed as usize % 2],
            [f32::INFINITY, 10.0, 3.0][seed as usize % 3],
        ]);
        let mesh = with_areas(&stage.bake(), &areas);
        let mut cells = std::iter::repeat_with(|| {
            IVec2::from([(); 2].map(|()| random.random_range(-HALF..HALF)))
        })
        .filter(|cell| mesh.locate(point_of(*cell), 0.0, 0.1).is_some())
        .filter(|cell| costs.0[3].is_finite() || !holds(&areas[3], point_of(*cell), 0.1));
        let start = cells.next().unwrap();
        let (reference, mut flood) = (grid_costs(&mesh, &areas, &costs, start), Flood::default());
        mesh.flood(&mut flood, at(&mesh, point_of(start)), 1e4, &costs);
        for goal in cells.take(60).filter(|goal| reference(*goal).is_finite() && *goal != start) {
            let path = path(&mesh, point_of(start), point_of(goal), &costs);
            let points: Vec<_> = path.points().collect();
            let paid: f32 =
                points.windows(2).map(|leg| price(&areas, &costs, leg[0], leg[1], 0.005)).sum();
            let about =
                format!("seed {seed}, {goal}: {paid} against {}, {path:?}", reference(goal));
            assert!(path.complete && paid < 1.03 * reference(goal), "{about}");
            assert!((path.cost - paid).abs() < 0.1 + 0.01 * paid, "{about}");
            assert!(
                points.windows(2).all(|leg| mesh.can_walk_straight(
                    at(&mesh, leg[0]),
                    leg[1],
                    &open
                )),
                "{about}"
            );
            let flooded = flood.reach(&mesh, at(&mesh, point_of(goal))).unwrap().distance;
            assert!((paid - 0.15..1.03 * paid + 2.5).contains(&flooded), "{flooded}, {about}");
            (worst, worst_flood) =
                (worst.max(paid / reference(goal)), worst_flood.max(flooded / paid));
            count += 1;
        }
    }
    println!(
        "{count} paths cost at most {worst} of the grid's; floods at most {worst_flood} of the paths'"
    );
    assert!(count > 100);
}

#[test]
fn areas_that_cost_nothing_more_change_no_path() {
    let plain = crate::random_level::flat(1).bake();
    let mesh = with_areas(&plain, &[patch(0.0, 0.0, Vec2::new(9.0, 5.0), 0.3)]);
    for ends in connected_places(&plain, 200, 1).chunks(2) {
        let [before, after] =
            [&plain, &mesh].map(|it| path(it, ends[0].position, ends[1].position, &open));
        assert!(
            (before.length - after.length).abs() < 0.01 && after.cost == after.length,
            "{after:?}"
        );
    }
}

#[test]
fn a_crowd_keeps_out_of_a_forbidden_area_and_an_idler_leaves_it_by_the_shortest_way() {
    let (fire, costs) = (patch(0.0, 0.0, Vec2::splat(4.0), 0.0), Costs(vec![f32::INFINITY]));
    let mesh = with_areas(&Stage::floor(20.0).bake(), &[fire]);
    let into = path(&mesh, WEST, vec3(-1.0, 0.0, 0.5), &costs);
    assert!(!into.complete && into.end().distance(vec3(-2.3, 0.0, 0.5)) < 0.02, "{into:?}");
    let out = path(&mesh, vec3(-1.5, 0.0, 0.0), EAST, &costs);
    assert!(out.complete && out.point_at(0.5).distance(vec3(-2.0, 0.0, 0.0)) < 0.05, "{out:?}");

    let starts = (0..8).map(|i| vec3(if i < 4 { 5.0 } else { -5.0 }, 0.0, (i % 4) as f32 - 1.0));
    let idler = vec3(0.5, 0.0, -1.0);
    let mut walk = Walk::between(
        &mesh,
        starts.map(|it| (it, it * vec3(-1.4, 1.0, 1.0))).chain([(idler, idler)]),
    );
    for (walker, goal) in walk.walkers.iter_mut().zip(&walk.goals).take(8) {
        walker.follow(path(&mesh, walker.place().position, goal.position, &costs), 0.0);
    }
    for tick in 0..20 * 64 {
        walk.tick(&costs);
        assert!((0..8).all(|it| !holds(&fire, walk.position(it), -0.01)));
        assert!(tick != 80 || walk.position(8).xz().distance(Vec2::new(0.5, -2.3)) < 0.1);
    }
    assert!(!walk.arrived.contains(&false));
}

#[test]
fn a_dear_link_is_passed_over_and_crossed_slowly() {
    struct Toll(f32);
    impl Access for Toll {
        fn may_pass(&self, _: DoorId) -> bool {
            true
        }

        fn link_cost(&self, _: LinkId) -> f32 {
            self.0
        }
    }
    let mut stage = Stage::floor(20.0).with_box(Vec3::Y, vec3(0.3, 2.0, 8.0));
    stage.links.push(Link { from: Vec3::NEG_X, to: Vec3::X, two_way: true });
    let mesh = stage.bake();
    let [cheap, dear] = [2.0, 4.0].map(|toll| path(&mesh, WEST, EAST, &Toll(toll)));
    assert_eq!((cheap.links().count(), cheap.cost, dear.links().count()), (1, 10.0, 0));
    let mut walk = Walk::between(&mesh, [(WEST, EAST)]);
    while !walk.arrived[0] {
        walk.tick(&Toll(2.0));
    }
    assert!((walk.seconds - 10.0 / SPEED).abs() < 0.2, "{}", walk.seconds);
}

#[test]
fn obstacles_leave_the_ground_that_baking_them_would() {
    for seed in 0..seeds(3) {
        let random = &mut Pcg32::seed_from_u64(seed);
        let mut overlay = Overlay::default();
        overlay.obstacles.extend((0..25).map(|_| {
            let [x, z, yaw] = [(); 3].map(|()| random.random_range(-9.0..9.0));
            patch(x, z, Vec2::from([(); 2].map(|()| random.random_range(0.4..2.0))), yaw)
        }));
        let plain = Stage::floor(24.0).bake();
        let mesh = plain.changed(Vec::new(), &overlay);
        let add = |stage: Stage, it: &Volume| {
            stage.with_turned_box(it.center, it.half_size * 2.0, it.rotation)
        };
        let baked = overlay.obstacles.iter().fold(Stage::floor(24.0), add).bake();
        for point in
            (-HALF..HALF).flat_map(|x| (-HALF..HALF).map(move |z| point_of(IVec2::new(x, z))))
        {
            for (one, other) in [(&mesh, &baked), (&baked, &mesh)] {
                let is_roomy = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z]
                    .iter()
                    .all(|way| one.locate(point + way * 0.2, 0.0, 0.1).is_some());
                assert!(
                    !is_roomy || other.locate(point, 0.1, 0.1).is_some(),
                    "seed {seed}: {point}"
                );
            }
        }
        Walk::across(&mesh, 30, seed).finish(60.0, |_| {});
        assert!(mesh.changed(Vec::new(), &Overlay::default()).polygons().eq(plain.polygons()));
    }
}
