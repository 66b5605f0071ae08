//! What the players and the game do.

use bevy::prelude::*;
use bevy_npc_senses::prelude::DoorState;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{furniture::LANDING, pick, site::Site};
use crate::playtest::{
    Action, Actor, ActorKind,
    solid::{BODY_RADIUS, HEAD, Solid},
};

/// Where players go at the end, so that the guards search and calm down.
const FAR_AWAY: Vec3 = Vec3::new(300.0, 0.0, 0.0);

struct Story<'a> {
    site: &'a Site,
    npcs: Vec<&'a Actor>,
    /// The crate that is moved, at its other place.
    moved_crate: Option<Solid>,
    actions: Vec<(f32, Action)>,
    rng: &'a mut Pcg32,
}

/// A player, as far as the story has got.
struct Player {
    name: String,
    time: f32,
    room: usize,
    at: Vec3,
}

pub(super) fn write(site: &Site, actors: &[Actor], rng: &mut Pcg32) -> Vec<(f32, Action)> {
    let (players, npcs): (Vec<_>, _) =
        actors.iter().partition(|actor| actor.kind == ActorKind::Player);
    let seconds = rng.random_range(8.0..16.0);
    let mut story = Story { site, npcs, moved_crate: None, actions: Vec::new(), rng };
    if story.rng.random_bool(0.4) {
        story.move_a_crate(&players, seconds);
    }
    for _ in 0..story.rng.random_range(0..=3) {
        story.disturb(seconds);
    }
    for player in players {
        story.play(player, seconds);
    }
    story.actions.sort_by(|a, b| a.0.total_cmp(&b.0));
    story.actions
}

impl Story<'_> {
    /// Puts a crate down on or near someone's round, and takes it back a little later.
    fn move_a_crate(&mut self, players: &[&Actor], seconds: f32) -> Option<()> {
        let home = self.site.solids.iter().find(|solid| solid.name.starts_with("crate"))?;
        let npc = pick(&self.npcs, self.rng);
        let stop = if npc.patrol.is_empty() { npc.at } else { pick(&npc.patrol, self.rng) };
        let aside =
            Vec3::new(self.rng.random_range(-0.6..0.6), 0.0, self.rng.random_range(-0.6..0.6));
        let moved = Solid { center: stop + aside + Vec3::Y * home.half_size.y, ..home.clone() };
        // A sentry cannot step aside, any more than a scripted player can.
        let sentries = self.npcs.iter().filter(|npc| npc.def.as_deref() == Some("sentry"));
        let mut rooted = players.iter().chain(sentries);
        let is_fair = rooted.all(|actor| moved.distance_to_body(actor.at) > BODY_RADIUS)
            && self.site.ways.iter().all(|way| moved.distance(way.middle) >= LANDING)
            && self.site.solids.iter().all(|solid| {
                solid.is_under(stop) || moved.distance(solid.nearest(moved.center)) > 0.0
            });
        let time = self.rng.random_range(0.5..seconds / 3.0);
        is_fair.then(|| {
            for (time, to) in [(time, moved.center), (time + 4.0, home.center)] {
                self.actions.push((time, Action::Teleport { name: home.name.clone(), to }));
            }
            self.moved_crate = Some(moved);
        })
    }

    /// A noise anywhere, or a door worked from afar.
    fn disturb(&mut self, seconds: f32) {
        let (time, doors) = (self.rng.random_range(0.5..seconds), &self.site.layout.doors);
        if !doors.is_empty() && self.rng.random_bool(0.25) {
            let name = doors[self.rng.random_range(0..doors.len())].name.clone();
            let state = pick(&[DoorState::Open, DoorState::Closed, DoorState::Locked], self.rng);
            self.actions.push((time, Action::SetDoor { name, state }));
        } else if let Some((_, place)) = self.site.place(&self.site.all_rooms(), self.rng, |_| true)
        {
            let def = pick(&["flush", "flush", "teapot_crash", "firecracker", "stench"], self.rng);
            let at = place + Vec3::Y * pick(&[0.0, 0.5, 2.0], self.rng);
            self.actions.push((time, Action::Emit { def: def.to_owned(), at, by: None }));
        }
    }

    fn play(&mut self, actor: &Actor, seconds: f32) {
        let is_home = |room: &usize| {
            self.site.rooms[*room].ground_at(actor.at.xz()) == actor.at
                && self.site.rooms[*room].area.contains(actor.at.xz())
        };
        let room = self.site.all_rooms().into_iter().find(is_home).expect("actors start in rooms");
        let player = &mut Player { name: actor.name.clone(), time: 0.0, room, at: actor.at };
        loop {
            player.time += pick(&[0.2, 0.5, 1.0, 2.0, 4.0, 7.0], self.rng);
            if player.time >= seconds {
                break;
            }
            match self.rng.random_range(0..10) {
                0..3 => self.stroll(player),
                3..6 => self.change_rooms(player),
                6..8 => self.teleport(player),
                _ => self.attack(player),
            }
        }
        let name = player.name.clone();
        self.actions
            .push((player.time.min(seconds + 4.0), Action::Teleport { name, to: FAR_AWAY }));
    }

    fn stroll(&mut self, player: &mut Player) {
        let (site, moved, from) = (self.site, &self.moved_crate, player.at);
        let is_clear = |to| !site.solids.iter().chain(moved).any(|solid| solid.bars_walk(from, to));
        if let Some((_, to)) = site.place(&[player.room], self.rng, is_clear) {
            let speed = pick(&[1.5, 3.0, 5.0], self.rng);
            self.walk(player, to, speed);
        }
    }

    /// Goes through a doorway, opening any door and perhaps shutting it again.
    fn change_rooms(&mut self, player: &mut Player) {
        let ways = self.site.ways.iter().filter(|way| way.rooms.contains(&player.room));
        let doorways: Vec<_> = ways.filter_map(|way| Some((way, way.through?))).collect();
        if doorways.is_empty() {
            return;
        }
        let (way, through) = pick(&doorways, self.rng);
        let (room, step) = if way.rooms[0] == player.room {
            (way.rooms[1], through)
        } else {
            (way.rooms[0], -through)
        };
        let (near, far) = (way.middle - step, way.middle + step);
        let mut solids = self.site.solids.iter().chain(&self.moved_crate);
        if solids.any(|solid| solid.bars_walk(player.at, near) || solid.bars_walk(near, far)) {
            return;
        }
        let door = way.door.map(|door| &self.site.layout.doors[door].name);
        let set_door =
            |time, state| door.map(|name| (time, Action::SetDoor { name: name.clone(), state }));
        self.walk(player, near, 4.0);
        self.actions.extend(set_door(player.time, DoorState::Open));
        self.walk(player, far, 4.0);
        self.actions
            .extend(set_door(player.time, DoorState::Closed).filter(|_| self.rng.random_bool(0.5)));
        player.room = room;
        self.stroll(player);
    }

    fn teleport(&mut self, player: &mut Player) {
        let moved = &self.moved_crate;
        let is_clear = |to| moved.iter().all(|solid| solid.distance_to_body(to) > BODY_RADIUS);
        if let Some((room, to)) = self.site.place(&self.site.all_rooms(), self.rng, is_clear) {
            (player.room, player.at) = (room, to);
            self.actions.push((player.time, Action::Teleport { name: player.name.clone(), to }));
        }
    }

    /// A hit or a kill, with a gun or in silence.
    fn attack(&mut self, player: &Player) {
        let name = pick(&self.npcs, self.rng).name.clone();
        if self.rng.random_bool(0.5) {
            self.make_noise(player, "gunshot");
        }
        let from = player.at + Vec3::Y * HEAD;
        let blow = if self.rng.random_bool(0.35) {
            Action::Kill { name }
        } else {
            Action::Hit { name, from, by: None }
        };
        self.actions.push((player.time, blow));
    }

    fn walk(&mut self, player: &mut Player, to: Vec3, speed: f32) {
        self.actions.push((player.time, Action::Walk { name: player.name.clone(), to, speed }));
        player.time += player.at.distance(to) / speed + 0.05;
        player.at = to;
        if speed > 2.0 && self.rng.random_bool(0.5) {
            self.make_noise(player, "footsteps");
        }
    }

    fn make_noise(&mut self, player: &Player, def: &str) {
        let by = Some(player.name.clone());
        self.actions.push((player.time, Action::Emit { def: def.to_owned(), at: player.at, by }));
    }
}
