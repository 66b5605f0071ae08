//! The right of way.
//!
//! A walker that has its turn at a narrow way, or has been held up, claims the lane ahead of it.
//! Whoever is in that lane and ranks lower steps aside or, if there is no room, backs away. It does
//! so with the other's rank, and so those behind it make room too.

use std::f32::consts::FRAC_PI_6;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Body, Crowd,
    avoid::parting_direction,
    crowd::{Member, Neighbours},
    held_up::HeldUp,
    steer::CLOSEST,
};

/// Metres of lane that a walker claims, beyond its own body.
pub(super) const LANE: f32 = 1.0;
/// Metres of space that one who steps aside leaves, and the further metres within which it then
/// stands still rather than walk back in.
const BERTH: f32 = 0.04;
const VERGE: f32 = 0.15;
/// Through how many bodies a claim is handed on.
const MOST_HOPS: u8 = 24;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) enum Standing {
    Idle,
    Walking,
    HeldUp,
    /// With the metres that it is beyond the narrow way's far end.
    InTurn(f32),
    OnLink,
}

/// The greater goes first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct Rank {
    desperation: u8,
    standing: Standing,
    id: u64,
    hops_left: u8,
}

/// A claim to the lane ahead.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Push {
    pub rank: Rank,
    /// A unit vector.
    pub way: Vec2,
    /// Metres from its middle to where its middle is to be.
    pub length: f32,
    /// Whether idlers must move too. Until then it tries to go round them.
    pub insists: bool,
}

impl Push {
    /// Whether it is for the other to keep clear.
    pub fn moves(&self, other: &Member, crowd: &Crowd) -> bool {
        let makes_way = other.is_solid && (self.insists || other.is_waiting);
        crowd.push_of(other).map_or(makes_way, |theirs| theirs.rank < self.rank)
    }

    /// The metres by which a body is clear of the lane of `pusher`; negative if it is in it.
    pub fn clearance(&self, pusher: &Body, body: &Body) -> f32 {
        let offset = (body.position - pusher.position).xz();
        let along = offset.dot(self.way);
        if along < 0.0 && self.rank.standing != Standing::OnLink {
            return f32::MAX;
        }
        offset.distance(self.way * along.clamp(0.0, self.length))
            - pusher.radius
            - body.radius
            - BERTH
    }
}

/// What a walker does about a claim.
pub(super) enum Response {
    /// It is going the same way, and goes on with the other's rank.
    GoOn(Push),
    /// It is just clear, and stays so.
    Stand,
    /// It moves along the push's way, by this share of its speed.
    MakeRoom(Push, f32),
}

/// What a walker remembers of its dealings with others.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct RightOfWay {
    pub push: Option<Push>,
    pub is_waiting: bool,
    /// The far end of the narrow way at which it has its turn, and which way it passes that.
    pub turn: Option<(Vec3, bool)>,
}

impl Rank {
    pub fn of(id: u64, standing: Standing, held_up: &HeldUp) -> Self {
        Self { desperation: held_up.desperation, standing, id, hops_left: MOST_HOPS }
    }
}

impl RightOfWay {
    /// `room` tells the metres of ground along a vector, up to its length.
    pub fn respond(
        &self,
        held_up: &mut HeldUp,
        (own, rank, wish): (&Body, Rank, Vec2),
        (crowd, neighbours): (&Crowd, &Neighbours),
        room: impl Fn(Vec2) -> f32,
        dt: f32,
    ) -> Option<Response> {
        let blocked = std::mem::take(&mut held_up.blocked);
        let is_waiting = own.walking && wish == Vec2::ZERO;
        let claims = neighbours.iter().filter_map(|other| {
            let push = crowd.push_of(other)?;
            let clearance = push.clearance(other, own);
            let applies = push.rank > rank && push.rank.id != own.id && push.rank.hops_left > 0;
            (applies && clearance < VERGE && (push.insists || is_waiting || self.is_waiting))
                .then_some((clearance < 0.0, push, other))
        });
        let (is_in_lane, push, other) =
            claims.reduce(|a, b| if (b.0, b.1.rank) > (a.0, a.1.rank) { b } else { a })?;
        let rank = Rank { hops_left: push.rank.hops_left - 1, ..push.rank };
        let handed_on = |way, length| Push { rank, way, length, insists: true };
        let (away, heading) = (parting_direction(own, other), wish.normalize_or_zero());
        if heading.dot(push.way) > 0.5 && heading.dot(away) > 0.0 {
            return is_in_lane.then(|| Response::GoOn(handed_on(heading, LANE)));
        }
        let offset = (own.position - other.position).xz();
        if !is_in_lane {
            let outwards = offset - push.way * offset.dot(push.way).clamp(0.0, push.length);
            return (heading.dot(outwards) <= 0.0).then_some(Response::Stand);
        }

        let (is_touching, is_stuck) = (own.gap(other) < VERGE, own.velocity.length() < 0.2);
        held_up.blocked = blocked;
        if held_up.note_making_room(is_touching && is_stuck, dt) && own.walking {
            held_up.outrank(push.rank.desperation);
        }
        let (aside, has_room) = step_aside(own, other, push.way, &room);
        let back = if has_room && !held_up.backs_off() { 0.0 } else { 1.0 };
        let (way, share) = (aside + push.way * back).clamp_length_max(1.0).normalize_and_length();
        let is_wedged = held_up.backs_off() && room(way * own.radius) < own.radius / 3.0;
        let (way, share) =
            if is_wedged { (way_out(away, push.way, room), 1.0) } else { (way, share) };
        Some(match share > 0.0 {
            true => Response::MakeRoom(handed_on(way, LANE * 0.3), share),
            false => Response::Stand,
        })
    }
}

/// For one who is pressed into a wall: the most open way that leads no nearer to the other.
fn way_out(away: Vec2, onwards: Vec2, room: impl Fn(Vec2) -> f32) -> Vec2 {
    let ways = (-3..=3).map(|step| Vec2::from_angle(step as f32 * FRAC_PI_6).rotate(away));
    let scored = ways.map(|way| (room(way * LANE) * (2.0 + way.dot(onwards)), way));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(away, |(_, way)| way)
}

/// The way out of a lane, of length 1 unless it is against the wall already, and whether the other
/// can then get past.
fn step_aside(own: &Body, other: &Body, way: Vec2, room: impl Fn(Vec2) -> f32) -> (Vec2, bool) {
    let (radii, offset) = (own.radius + other.radius, (own.position - other.position).xz());
    let near_side = way.perp() * way.perp_dot(offset).signum();
    let off = near_side.dot(offset);
    let [near, far] = [near_side, -near_side].map(|side| room(side * 2.0 * radii));
    let has_room = near + far > radii * CLOSEST + BERTH / 2.0;
    // It crosses the lane only if the other could not pass on that side.
    let crosses = has_room && off + near < radii / 2.0 && far - off > off + near;
    let (side, room) = if crosses { (-near_side, far) } else { (near_side, near) };
    (if room > 0.005 { side } else { Vec2::ZERO }, has_room)
}
