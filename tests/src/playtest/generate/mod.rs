//! Makes up a game that a designer might have built and a player might have played: everyone stands
//! on clear ground, every round can be walked, and players keep out of walls.

mod brains;
mod cast;
mod furniture;
mod house;
mod lived_in;
mod night;
mod site;
mod snags;
mod timeline;
mod town;

use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use ron::value::RawValue;

use self::site::Site;
pub use self::town::generate_town;
use super::Plan;

/// Seconds that guards get, after the last action, to calm down and go back.
const AFTERMATH: f32 = 100.0;

/// How often a game has each of the two groups of features: those of stealth, and those of getting about.
const OFTEN: f64 = 0.75;

/// The game of a seed.
pub fn generate(seed: u64) -> Plan {
    let rng = &mut Pcg32::seed_from_u64(seed);
    let mut site = if rng.random_bool(0.1) { Site::hillside(rng) } else { house::build(rng) };
    furniture::furnish(&mut site, rng);
    let actors = cast::cast(&site, rng);
    let timeline = timeline::write(&site, &actors, rng);
    if rng.random_bool(OFTEN) {
        lived_in::move_in(&mut site, &actors, &timeline, rng);
    }
    let end = timeline.last().map_or(0.0, |(time, _)| *time).ceil();

    let mut plan = Plan::default();
    (plan.seed, plan.defs) = (seed, Some(defs(rng)));
    (plan.seconds, plan.may_end_after) = (end + AFTERMATH, Some(end + 1.0));
    (plan.level, plan.actors, plan.timeline) = (site.layout, actors, timeline);
    // So that walls run any way, and the navmesh's seams fall anywhere.
    let yaw = if rng.random_bool(0.5) { rng.random_range(1..90) as f32 } else { 0.0 };
    let shift = Vec3::new(rng.random_range(-12.0..0.0), 0.0, rng.random_range(-12.0..0.0));
    turn_and_shift(&mut plan, yaw, shift);
    if rng.random_bool(OFTEN) {
        night::fall(&mut plan, rng);
    }
    brains::recast(&mut plan, rng);
    snags::add(&mut plan, rng);
    plan.timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
    plan
}

/// Most games have guards who linger less than the stock ones, as waiting costs time to play.
fn defs(rng: &mut Pcg32) -> Box<RawValue> {
    let sword = r#""sword": (inherit: "guard", attack_range: 1.5, close_range: 1.0, shot: None)"#;
    let (hound, brains) = (brains::HOUND, brains::DEFS);
    let text = if rng.random_bool(0.15) {
        format!("(guards: {{{sword}, {hound}}}, {brains})")
    } else {
        let brief = ["flush", "teapot_crash", "teapot", "firecracker", "glimpse"]
            .map(|def| format!("\"{def}\": (inspect_time: 2.0)"));
        let guard = r#""guard": (search_time: 4.0, look_round_time: 1.5)"#;
        let brief = brief.join(", ");
        format!("(guards: {{{guard}, {sword}, {hound}}}, interests: {{{brief}}}, {brains})")
    };
    RawValue::from_boxed_ron(text.into()).expect("the defs are RON")
}

/// Also rounds to millimetres, for the reader of the file.
fn turn_and_shift(plan: &mut Plan, yaw: f32, shift: Vec3) {
    let round = |vector: Vec3| (vector * 1000.0).round() / 1000.0;
    let turn = Quat::from_rotation_y(yaw.to_radians());
    let place = |point: &mut Vec3| *point = round(turn * *point + shift);
    for block in &mut plan.level.boxes {
        place(&mut block.center);
        (block.size, block.yaw) = (round(block.size), block.yaw + yaw);
        block.moves.iter_mut().for_each(|moves| place(&mut moves.to));
    }
    for area in &mut plan.level.areas {
        place(&mut area.center);
        (area.size, area.yaw) = (round(area.size), area.yaw + yaw);
    }
    plan.level.links.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]).for_each(place);
    for door in &mut plan.level.doors {
        place(&mut door.center);
        (door.size, door.yaw) = (round(door.size), door.yaw + yaw);
    }
    for actor in &mut plan.actors {
        actor.patrol.iter_mut().chain([&mut actor.at]).for_each(place);
        actor.facing = actor.facing.map(|facing| round(turn * facing));
    }
    for (time, action) in &mut plan.timeline {
        *time = (*time * 1000.0).round() / 1000.0;
        action.place_mut().into_iter().for_each(place);
    }
}

fn pick<T: Copy>(items: &[T], rng: &mut Pcg32) -> T {
    items[rng.random_range(0..items.len())]
}
