//! The figures in `docs/navigation.md`. These need public levels, in the folder that `NAV_LEVELS`
//! names, and take minutes.

use std::{path::PathBuf, time::Instant};

use bevy_npc_senses_nav::{import::read_level, *};
use glam::{Vec2, Vec3Swizzles, vec3};

use crate::{
    peers::*,
    random_level,
    stage::*,
    truth::{Score, Truth},
};

const OBJ_LEVELS: [&str; 3] = ["dungeon.obj", "nav_test.obj", "undulating.obj"];
const MAZE: &str = "maze512-32-9.map";

fn file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("NAV_LEVELS").expect("NAV_LEVELS names the levels' folder"))
        .join(name)
}

fn level(name: &str) -> Stage {
    read_level(&file(name)).unwrap().into_iter().fold(Stage::default(), Stage::with_shape)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f32) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f32())
}

#[test]
#[ignore = "needs public levels"]
fn bakers_against_the_truth() {
    let real = OBJ_LEVELS.map(|name| (name, vec![level(name)]));
    let random = ("20 random levels", (0..20).map(random_level::varied).collect());
    let mut all_right = true;
    for (name, stages) in real.into_iter().chain([random]) {
        let truths: Vec<_> =
            stages.iter().map(|stage| Truth::sample(stage, stages.len() > 1)).collect();
        for baker in BAKERS {
            let (mut score, mut seconds, mut runs, mut faults, mut polygons) =
                (Score::default(), 0.0, 0, 0, 0);
            for (stage, truth) in stages.iter().zip(&truths) {
                let stage = stage.clone().with_baker(baker);
                seconds += (0..3).map(|_| timed(|| stage.bake()).1).fold(f32::MAX, f32::min);
                let mesh = stage.bake();
                truth.score(&mesh, &mut score);
                runs += mesh.tiles().map(|(_, tile)| tile.baker_runs()).sum::<u32>();
                faults += mesh.tiles().map(|(_, tile)| tile.baker_faults()).sum::<u32>();
                polygons += mesh.polygons().count();
            }
            let covered = score.coverage() * 100.0;
            println!(
                "{name}, {baker:?}: {covered:.2}% covered, {seconds:.3} s, {faults} of {runs} runs wrong, {polygons} polygons, {score:?}"
            );
            all_right &= covered >= 98.0 && score.inside_solid + score.misplaced_beyond_a_cell == 0;
        }
    }
    assert!(all_right);
}

#[test]
#[ignore = "slow"]
fn how_often_each_baker_is_wrong() {
    for baker in BAKERS {
        let (mut runs, mut faults) = (0, 0);
        for stage in
            (0..200).flat_map(|seed| [random_level::varied(seed), random_level::flat(seed)])
        {
            for (_, tile) in stage.with_baker(baker).bake().tiles() {
                (runs, faults) = (runs + tile.baker_runs(), faults + tile.baker_faults());
            }
        }
        println!("{baker:?}: {faults} of {runs} runs wrong on 400 random levels");
        assert!(faults * 20 < runs);
    }
}

#[test]
#[ignore = "needs public levels"]
fn maze_queries() {
    let stage = level(MAZE);
    let (mut mesh, baking) = timed(|| stage.bake());
    let one_tile = mesh.tiles().take(1).map(|(coord, tile)| (coord, tile.clone())).collect();
    let ((), updating) = timed(|| mesh.update(one_tile, &[], &[]));
    println!(
        "{} polygons, baked in {baking:.2} s, one tile updated in {:.2} ms",
        mesh.polygons().count(),
        updating * 1e3
    );

    let map = std::fs::read_to_string(file(MAZE)).unwrap();
    let rows: Vec<&[u8]> = map.lines().skip(4).map(str::as_bytes).collect();
    let blocked = |point: Vec2| rows[point.y as usize][point.x as usize] != b'.';
    let reference = polyanya_mesh(&mesh, at(&mesh, vec3(16.0, 0.0, 16.0)));
    let (mut ratios, mut scratch) = (Vec::new(), Scratch::default());
    for query in std::fs::read_to_string(file(&format!("{MAZE}.scen"))).unwrap().lines().skip(1) {
        let numbers: Vec<f32> =
            query.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
        let [from, to] = [0, 2].map(|i| vec3(numbers[i] + 0.5, 0.0, numbers[i + 1] + 0.5));
        let path = mesh.find_path(&mut scratch, at(&mesh, from), at(&mesh, to), &open);
        assert!(path.complete && path.length <= numbers[4] + 0.01, "{query}: {path:?}");
        assert!(
            (0..(path.length * 10.0) as u32)
                .all(|step| !blocked(path.point_at(step as f32 / 10.0).xz())),
            "{query}"
        );
        let shortest = polyanya_length(&reference, at(&mesh, from), at(&mesh, to)).unwrap();
        ratios.push(if shortest > 0.0 { path.length / shortest } else { 1.0 + path.length });
    }
    let count = ratios.len() as f32;
    let (mean, worst) =
        (ratios.iter().sum::<f32>() / count, ratios.iter().copied().fold(0.0, f32::max));
    println!("{count} queries: {mean:.5} of polyanya's length on average, {worst:.5} at worst");
    assert!(mean <= 1.01 && worst <= 1.05);
}

#[test]
#[ignore = "needs public levels"]
fn two_hundred_cross_each_level() {
    for name in OBJ_LEVELS.into_iter().chain([MAZE]) {
        let mesh = level(name).bake();
        for seed in 0..seeds(1) {
            let mut walk = Walk::across(&mesh, 200, seed);
            let longest =
                walk.walkers.iter().map(Walker::distance_left).fold(0.0, f32::max) / SPEED;
            walk.finish(longest * 1.5 + 30.0, |_| {});
            println!(
                "{name}: all arrived after {:.0} s (the longest walk alone is {longest:.0} s), {} replans",
                walk.seconds, walk.replans
            );
        }
    }
}
