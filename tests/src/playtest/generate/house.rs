//! A grid of rooms with doorways between them, and sometimes a ramp to an upper storey.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::DoorState, scenario::BlockMaterial};
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    pick,
    site::{Room, Site, Way},
};
use crate::playtest::{Block, DoorLeaf};

/// The key to every door that has one.
pub(super) const KEY: &str = "brass";
// Metres.
const WALL_HEIGHT: f32 = 3.0;
const WALL_THICKNESS: f32 = 0.2;
const DOOR_HEIGHT: f32 = 2.2;
const SLAB: f32 = 0.2;
const RAMP: Vec2 = Vec2::new(7.0, 2.0);

pub(super) fn build(rng: &mut Pcg32) -> Site {
    let (columns, rows) = pick(&[(1, 1), (2, 1), (2, 1), (3, 1), (2, 2), (2, 2), (3, 2)], rng);
    let has_upstairs = columns > 1 && rng.random_bool(0.3);
    let mut lines = |count: usize, least_first: f32| {
        let sizes = if count == 1 { 7.0..11.0 } else { 4.5..7.0 };
        let mut lines = vec![0.0, least_first.max(rng.random_range(sizes.clone()))];
        (1..count).for_each(|last| lines.push(lines[last] + rng.random_range(sizes.clone())));
        lines
    };
    let (least_x, least_z) = if has_upstairs { (RAMP.x + 2.0, RAMP.y + 3.5) } else { (0.0, 0.0) };
    let (xs, zs) = (lines(columns, least_x), lines(rows, least_z));
    let corner = |column: usize, row: usize| Vec3::new(xs[column], 0.0, zs[row]);

    let mut site = Site::default();
    let far = corner(columns, rows);
    let floor = far + Vec3::new(WALL_THICKNESS, 1.0, WALL_THICKNESS);
    site.add("floor", Block { center: (far - Vec3::Y) / 2.0, size: floor, ..default() });
    let outline = [corner(0, 0), corner(columns, 0), far, corner(0, rows), corner(0, 0)];
    outline.windows(2).for_each(|ends| wall(&mut site, ends[0], ends[1], 0.0, default()));
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let (room, start) = (site.rooms.len(), corner(column, row));
        site.rooms.push(Room::level(
            Rect::from_corners(start.xz(), corner(column + 1, row + 1).xz()),
            0.0,
        ));
        if column > 0 {
            partition(&mut site, [room - 1, room], (start, corner(column, row + 1)), Vec3::X, rng);
        }
        if row > 0 {
            partition(
                &mut site,
                [room - columns, room],
                (start, corner(column + 1, row)),
                Vec3::Z,
                rng,
            );
        }
    }
    if has_upstairs {
        add_upstairs(&mut site);
    }
    site
}

/// A wall between two places on the ground, from `bottom` metres up.
fn wall(site: &mut Site, from: Vec3, to: Vec3, bottom: f32, material: BlockMaterial) {
    let size = (to - from).abs().max(Vec3::splat(WALL_THICKNESS)).with_y(WALL_HEIGHT - bottom);
    let center = from.midpoint(to).with_y(bottom.midpoint(WALL_HEIGHT));
    let kind = if material == BlockMaterial::Glass { "glass" } else { "wall" };
    site.add(kind, Block { center, size, material, ..default() });
}

/// The wall between two rooms, nearly always with a doorway.
fn partition(
    site: &mut Site,
    rooms: [usize; 2],
    (from, to): (Vec3, Vec3),
    through: Vec3,
    rng: &mut Pcg32,
) {
    let material = if rng.random_bool(0.15) { BlockMaterial::Glass } else { BlockMaterial::Solid };
    if rng.random_bool(0.08) {
        return wall(site, from, to, 0.0, material);
    }
    let (along, width) = ((to - from).normalize(), pick(&[0.9, 1.0, 1.2, 1.6, 2.0], rng));
    let middle = from + along * rng.random_range(1.5..from.distance(to) - 1.5);
    let jambs = (middle - along * width / 2.0, middle + along * width / 2.0);
    wall(site, from, jambs.0, 0.0, material);
    wall(site, jambs.1, to, 0.0, material);

    use DoorState::*;
    let state = pick(
        &[
            None,
            None,
            Some(Open),
            Some(Closed),
            Some(Closed),
            Some(Closed),
            Some(Locked),
            Some(Locked),
        ],
        rng,
    );
    let door = state.map(|state| {
        wall(site, jambs.0, jambs.1, DOOR_HEIGHT, BlockMaterial::Solid);
        let index = site.layout.doors.len();
        site.layout.doors.push(DoorLeaf {
            name: format!("door{index}"),
            center: middle.with_y(DOOR_HEIGHT / 2.0),
            size: (along * width + through * 0.1).with_y(DOOR_HEIGHT),
            state,
            key: rng.random_bool(0.85).then(|| KEY.to_owned()),
            ..default()
        });
        index
    });
    site.ways.push(Way { rooms, middle, through: Some(through), door });
}

/// A floor over the second room, and a ramp up to it along a wall of the first.
fn add_upstairs(site: &mut Site) {
    let (area, height) = (site.rooms[1].area.inflate(WALL_THICKNESS / 2.0), WALL_HEIGHT + SLAB);
    let center = Vec3::new(area.center().x, height - SLAB / 2.0, area.center().y);
    site.add(
        "floor",
        Block { center, size: Vec3::new(area.width(), SLAB, area.height()), ..default() },
    );
    site.rooms.push(Room::level(area, height));
    let upstairs = site.rooms.len() - 1;

    let foot = Vec2::new(area.min.x - RAMP.x, WALL_THICKNESS / 2.0);
    let slope = Vec2::X * height / RAMP.x;
    let ramp = site.add_slope(
        "ramp",
        Room { area: Rect::from_corners(foot, foot + RAMP), height: 0.0, slope },
    );
    for (room, x) in [(0, 0.0), (upstairs, RAMP.x)] {
        let middle = site.rooms[ramp].ground_at(foot + Vec2::new(x, RAMP.y / 2.0));
        site.ways.push(Way { rooms: [room, ramp], middle, through: None, door: None });
    }
}
