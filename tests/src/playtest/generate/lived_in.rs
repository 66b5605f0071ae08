//! Gives a game ponds, fires and loose crates, and a ladder or a lift to its upper storey.

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    furniture::fits,
    pick,
    site::{Room, Site},
};
use crate::playtest::{Action, Actor, Area, Block, Link, Moves, solid::Solid};

pub(super) fn move_in(
    site: &mut Site,
    actors: &[Actor],
    timeline: &[(f32, Action)],
    rng: &mut Pcg32,
) {
    let stops: Vec<_> =
        actors.iter().flat_map(|it| it.patrol.iter().chain([&it.at])).copied().collect();
    for block in site.layout.boxes.iter_mut().filter(|it| it.name.starts_with("crate")) {
        // One that is dug into a slope would jump out of it.
        let is_on_level =
            |room: &Room| (block.center.y - block.size.y / 2.0 - room.height).abs() < 0.001;
        // Nor may it be put on one, as the judge does not follow a crate that slides.
        let is_moved = timeline.iter().any(|(_, it)| it.subject() == Some(&block.name));
        block.dynamic = site.rooms.iter().any(is_on_level) && rng.random_bool(0.6) && !is_moved;
    }
    add_way_up(site, &stops, rng);
    for room in site.all_rooms().repeat(2) {
        let (center, size) = (
            site.rooms[room].anywhere(0.5, rng),
            Vec3::new(rng.random_range(1.0..3.0), 2.0, rng.random_range(1.0..3.0)),
        );
        let area = Area { center, size, yaw: rng.random_range(0..90) as f32, ..default() };
        let solid = Solid::of_area(&area);
        if fits(site, room, &solid) && stops.iter().all(|stop| solid.distance(*stop) > 0.6) {
            site.solids.push(solid);
            site.layout.areas.push(Area { kind: Some("fire".into()), ..area });
        } else if rng.random_bool(0.4) {
            site.layout.areas.push(Area {
                kind: Some("water".into()),
                cost: Some(pick(&[2.0, 5.0], rng)),
                ..area
            });
        }
    }
}

/// Against the wall that the upper storey stands on.
fn add_way_up(site: &mut Site, stops: &[Vec3], rng: &mut Pcg32) {
    let Some(upstairs) = site.rooms.iter().find(|room| room.height > 0.0) else { return };
    let (area, height) = (upstairs.area, upstairs.height);
    let is_clear = |place: Vec3, metres: f32| {
        site.solids.iter().all(|solid| solid.distance_to_body(place) >= metres)
            && site.ways.iter().all(|way| way.middle.distance(place) >= 1.0 + metres)
    };
    let has_room_for_lift = |z| {
        let shaft = Vec3::new(area.min.x - 0.8, 0.0, z);
        is_clear(shaft, 0.79)
            && is_clear(shaft - Vec3::X * 1.2, 0.5)
            && stops.iter().all(|it| it.distance(shaft) > 1.5)
    };
    let z = rng.random_range(area.min.y + 3.0..area.max.y - 1.0);
    let (foot, top) = (Vec3::new(area.min.x - 0.5, 0.0, z), Vec3::new(area.min.x + 0.5, height, z));
    if !is_clear(top, 0.5) || !is_clear(foot, 0.45) {
        return;
    }
    if has_room_for_lift(z) && rng.random_bool(0.5) {
        let (center, size) = (Vec3::new(area.min.x - 0.8, -0.05, z), Vec3::new(1.5, 0.2, 1.5));
        let moves = Some(Moves { to: center.with_y(height - 0.1) });
        site.add("lift", Block { center, size, moves, ..default() });
        site.layout.links.push(Link {
            from: foot - Vec3::X * 1.5,
            to: top,
            kind: "lift".into(),
            cost: 1.0,
        });
    } else {
        site.layout.links.push(Link { from: foot, to: top, kind: "ladder".into(), cost: 1.5 });
    }
}
