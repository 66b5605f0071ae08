//! What areas, loose crates and a large heightfield cost, each beside the same work without them.

use bevy::prelude::*;
use bevy_npc_senses::{
    diagnostics::NpcDiagnosticsPlugin, navigation::NavSettings, prelude::*, scenario::headless_app,
};
use bevy_npc_senses_nav::{Access, AreaId, DoorId, Overlay, Scratch, Volume};
use bevy_rapier3d::prelude::{Collider, RigidBody, Velocity};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{levels::Level, measure::*, places::connected_places, town::Kind};

struct Ponds;

impl Access for Ponds {
    fn may_pass(&self, _: DoorId) -> bool {
        true
    }

    fn area_cost(&self, _: AreaId) -> f32 {
        5.0
    }
}

/// Paths on a level with twelve ponds of 6 m square, beside the same trips with none.
pub fn areas(Level { name, mesh, .. }: &Level) -> Result {
    const TRIPS: usize = 1000;
    let mut overlay = Overlay::default();
    let ponds = connected_places(mesh, 12, 5).into_iter();
    overlay
        .areas
        .extend(ponds.map(|it| Volume::new(it.position, Vec3::new(3.0, 1.0, 3.0), Quat::IDENTITY)));
    let (wet, ends) = (mesh.changed(Vec::new(), &overlay), connected_places(mesh, 2 * TRIPS, 3));
    let [dry, wet] = [mesh, &wet].map(|mesh| {
        let ends: Vec<_> =
            ends.iter().filter_map(|it| mesh.locate(it.position, 0.1, 0.1)).collect();
        let mut scratch = Scratch::default();
        let mut all = || {
            ends.chunks_exact(2)
                .map(|it| mesh.find_path(&mut scratch, it[0], it[1], &Ponds).cost)
                .sum::<f32>()
        };
        let runs = [(); 5].map(|()| timed(&mut all));
        (runs[0].0, median(&runs.map(|run| run.1)) / TRIPS as f64)
    });
    compare(&format!("A path among ponds, {name}"), wet.1, "with none", dry.1);
    require(wet.0 > dry.0, "the ponds cost nothing")
}

/// 300 areas that overlap at random on the town's floor, beside 100.
pub fn overlaps() -> Result {
    const TRIPS: usize = 40;
    let app = empty_town(200)?;
    let mesh = app.world().resource::<Navigation>().mesh().ok_or("the town has no mesh")?;
    let ends = connected_places(mesh, 2 * TRIPS, 3);
    let [few, many] = [100, 300].map(|count| {
        let (mut overlay, half) = (Overlay::default(), Vec3::new(3.0, 1.0, 3.0));
        let places = connected_places(mesh, count, 5).into_iter().zip(0..);
        let turned = |index: u16| Quat::from_rotation_y(index.into());
        overlay
            .areas
            .extend(places.map(|(it, index)| Volume::new(it.position, half, turned(index))));
        let (wet, layout) = timed(|| mesh.changed(Vec::new(), &overlay));
        let mut scratch = Scratch::default();
        let trip = |it: &[_]| wet.find_path(&mut scratch, it[0], it[1], &Ponds).cost;
        (layout, timed(|| ends.chunks_exact(2).map(trip).sum::<f32>()).1 / TRIPS as f64)
    });
    compare("Laying out 300 overlapping areas", many.0, "100", few.0);
    compare("A path among them", many.1, "100", few.1);
    Ok(())
}

/// 200 guards among 100 crates, a tenth of which are kicked every half second.
pub fn crates() -> Result {
    const TICKS: usize = 1280;
    let mut towns = [empty_town(200)?, empty_town(200)?];
    let mut crates = Vec::new();
    settle(&mut towns[1], |town, commands| {
        let mut town = town.clone();
        let place = |_| Transform::from_translation(town.anywhere() + Vec3::Y * 0.5);
        crates.extend((0..100).map(place).map(|it| {
            commands.spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), it)).id()
        }));
    });
    towns
        .iter_mut()
        .for_each(|app| settle(app, |town, commands| town.populate(commands, Kind::Guards, 200)));
    let baked = towns[1].world().resource::<Navigation>().tiles_baked();
    let (mut times, mut random) = ([Vec::new(), Vec::new()], Pcg32::seed_from_u64(1));
    for tick in 0..TICKS {
        for &kicked in crates.iter().skip(tick / 32 % 10).step_by(10).filter(|_| tick % 32 == 0) {
            let mut any = || Vec3::from([(); 3].map(|()| random.random_range(-3.0..3.0)));
            towns[1]
                .world_mut()
                .entity_mut(kicked)
                .insert(Velocity { linear: any().with_y(4.0), angular: any() });
        }
        for (app, times) in towns.iter_mut().zip(&mut times) {
            app.update();
            times.push(latest(app, &NpcDiagnosticsPlugin::TICK));
        }
        // The mesh is laid out on another thread, in the time that a game leaves between ticks.
        std::thread::sleep(std::time::Duration::from_secs_f32(TICK / 2.0));
    }
    let [without, with] = times.each_ref().map(|times| &times[TICKS / 4..]);
    compare(
        "A tick of 200 guards among 100 tumbling crates",
        median(with),
        "with none",
        median(without),
    );
    println!(
        "  mean {:.3} against {:.3} ms; worst {:.3} against {:.3}",
        mean(with),
        mean(without),
        quantile(with, 1.0),
        quantile(without, 1.0)
    );
    require(towns[1].world().resource::<Navigation>().tiles_baked() == baked, "a tile was baked")
}

/// Whole frames while a heightfield of 1025 by 1025, 512 m square, is baked in a game that does not wait.
pub fn heightfield() -> Result {
    const SIDE: usize = 1025;
    let height =
        |index: usize| ((index / SIDE) as f32 / 40.0).sin() * ((index % SIDE) as f32 / 55.0).cos();
    let ground = Collider::heightfield(
        (0..SIDE * SIDE).map(height).collect(),
        SIDE,
        SIDE,
        Vec3::new(512.0, 4.0, 512.0),
    );
    let mut app = headless_app(1);
    app.world_mut().resource_mut::<NavSettings>().wait_for_tiles = false;
    (0..4).for_each(|_| app.update());
    let heap = || heap_bytes() / 1e6;
    let (before, start, mut frames, mut most) =
        (heap(), std::time::Instant::now(), Vec::new(), 0.0_f64);
    app.world_mut().spawn((ground, Transform::default()));
    while app.world().resource::<Navigation>().mesh().is_none() {
        frames.push(timed(|| app.update()).1);
        most = most.max(heap());
        std::thread::sleep(std::time::Duration::from_secs_f32(TICK));
    }
    frames.extend((0..8).map(|_| timed(|| app.update()).1));
    println!(
        "A heightfield is walkable after {:.1?}: first frame {:.1} ms, worst {:.1}, median {:.2}; at most {:.0} MB, then {:.0}",
        start.elapsed(),
        frames[0],
        quantile(&frames, 1.0),
        median(&frames),
        most - before,
        heap() - before
    );
    Ok(())
}
