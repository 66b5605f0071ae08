//! Crates and slanted screens. Each has a way round it on every side, so none cuts a room in two.

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{pick, site::Site};
use crate::playtest::{Block, solid::Solid};

/// Metres kept clear round each piece.
const AISLE: f32 = 1.0;
/// Metres kept clear round the middle of a doorway, or the end of a ramp.
pub(super) const LANDING: f32 = 1.6;

pub(super) fn furnish(site: &mut Site, rng: &mut Pcg32) {
    /// Square metres of room for each try at placing a piece.
    const AREA_PER_TRY: f32 = 12.0;
    for room in 0..site.rooms.len() {
        let tries = site.rooms[room].area.size().element_product() / AREA_PER_TRY;
        for _ in 0..tries as usize {
            let (kind, size) = if rng.random_bool(0.3) {
                ("screen", Vec3::new(rng.random_range(1.5..3.5), 2.5, 0.2))
            } else {
                let height = pick(&[1.1, 1.1, 2.0], rng);
                ("crate", Vec3::new(rng.random_range(0.8..2.0), height, rng.random_range(0.8..1.4)))
            };
            let center = site.rooms[room].anywhere(AISLE, rng) + Vec3::Y * size.y / 2.0;
            let mut piece =
                Block { center, size, yaw: rng.random_range(0..180) as f32, ..default() };
            if fits(site, room, &Solid::of_block(&piece)) {
                // On a slope it is dug in, and leaves no gap below.
                let depth = site.rooms[room].slope.length() * size.xz().length() / 2.0;
                (piece.center.y, piece.size.y) = (center.y - depth / 2.0, size.y + depth);
                site.add(kind, piece);
            }
        }
    }
}

pub(super) fn fits(site: &Site, room: usize, piece: &Solid) -> bool {
    let room = &site.rooms[room];
    let steps = [-1.0, -0.5, 0.0, 0.5, 1.0];
    let mut footprint =
        steps.iter().flat_map(|&x| steps.map(|z| Vec3::new(x, 0.0, z))).map(|share| {
            room.ground_at((piece.center + piece.rotation * (share * piece.half_size)).xz())
        });
    site.ways.iter().all(|way| piece.distance(way.middle) >= LANDING)
        && footprint.all(|place| {
            let mut others = site.solids.iter().filter(|solid| !solid.is_under(place));
            room.area.inflate(-AISLE).contains(place.xz())
                && others.all(|solid| solid.distance_to_body(place) >= AISLE)
        })
}
