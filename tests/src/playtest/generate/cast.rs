//! Who is in the level.

use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{house::KEY, pick, site::Site};
use crate::playtest::{Actor, ActorKind};

/// Metres between any two posts, waypoints or starting places.
const SPACING: f32 = 1.2;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Guard,
    Sword,
    Sentry,
    Gunman,
    Player,
}

pub(super) fn cast(site: &Site, rng: &mut Pcg32) -> Vec<Actor> {
    use Part::*;
    let troupes: [&[Part]; 5] = [
        &[Guard],
        &[Guard, Guard, Guard, Sentry],
        &[Sword, Sword, Guard],
        &[Gunman],
        &[Guard, Guard, Sword, Sentry, Gunman],
    ];
    let troupe = pick(&troupes, rng);
    let mut parts: Vec<_> =
        (0..pick(&[1, 2, 2, 3, 3, 4, 5], rng)).map(|_| pick(troupe, rng)).collect();
    parts.extend(vec![Player; pick(&[1, 1, 1, 2], rng)]);

    let (mut actors, mut taken) = (Vec::new(), Vec::new());
    let mut claim = |rooms: &[usize], rng: &mut Pcg32| {
        let is_free = |place: Vec3| taken.iter().all(|other| place.distance(*other) >= SPACING);
        site.place(rooms, rng, is_free).inspect(|(_, place)| taken.push(*place))
    };
    for part in parts {
        let Some((room, at)) = claim(&site.all_rooms(), rng) else { continue };
        let (name, kind, def) = match part {
            Guard => ("guard", ActorKind::Guard, None),
            Sword => ("sword", ActorKind::Guard, Some("sword".to_owned())),
            Sentry => ("sentry", ActorKind::Guard, Some("sentry".to_owned())),
            Gunman => ("gunman", ActorKind::Gunman, None),
            Player => ("player", ActorKind::Player, None),
        };
        let mut actor =
            Actor { name: format!("{name}{}", actors.len()), kind, def, at, ..default() };
        if part != Player {
            actor.facing = Some(Quat::from_rotation_y(rng.random_range(0.0..TAU)) * Vec3::Z);
        }
        if part == Gunman && troupe.len() > 1 {
            actor.faction = Some("guards".to_owned());
        }
        if matches!(part, Guard | Sword | Gunman) && rng.random_bool(0.5) {
            actor.keys.push(KEY.to_owned());
        }
        if matches!(part, Guard | Sword) && rng.random_bool(0.55) {
            let rooms = site.reachable(room, !actor.keys.is_empty());
            let stops = (0..rng.random_range(1..=3)).filter_map(|_| claim(&rooms, rng));
            actor.patrol = [at].into_iter().chain(stops.map(|(_, place)| place)).collect();
            actor.wait = pick(&[0.0, 1.0, 2.0], rng);
        }
        actors.push(actor);
    }
    // Left to chance, few would start with a player in sight.
    if let Some((player, others)) = actors.split_last_mut() {
        for actor in
            others.iter_mut().filter(|actor| actor.facing.is_some() && rng.random_bool(0.25))
        {
            actor.facing = (player.at - actor.at).with_y(0.0).try_normalize();
        }
    }
    actors
}
