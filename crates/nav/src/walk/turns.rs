//! Whose turn it is at each narrow way and link.
//!
//! It is worked out afresh on each tick from what the walkers remember, so no claim can go stale.

use std::{cmp::Ordering, ops::Range};

use glam::Vec3;

use super::{Body, held_up::HeldUp, right_of_way::RightOfWay};
use crate::search::{ChokepointCrossing, Path};

/// Metres before a narrow way at which a walker joins the queue.
const QUEUE_FROM: f32 = 6.0;
/// Metres before it at which a walker may be given its turn, and at which it waits.
const AT_GAP: (f32, f32) = (2.6, 1.7);
/// The same for a link. It is slow to cross, so it is not kept for one who is still walking up to it.
const AT_LINK: (f32, f32) = (1.4, 1.0);
/// Metres before it at which a walker is as good as in it.
const MOUTH: f32 = 0.4;
/// Metres beyond it at which a walker has left it free, and at which it is clear of those who wait.
const FREED: f32 = 0.5;
const AWAY: f32 = 2.5;
/// Metres of space between one walker and the next, as they file in.
const HEADROOM: f32 = 0.1;
/// Seconds of waiting after which no more join the batch that is coming the other way.
const PATIENCE: f32 = 4.0;

/// The part of a path on which two cannot pass.
pub(super) struct ChokepointRun<'a> {
    /// Those that it has yet to leave free. Empty once it is through.
    chokepoints: &'a [ChokepointCrossing],
    pub last: &'a ChokepointCrossing,
    walked: f32,
    starts_at_link: bool,
}

impl<'a> ChokepointRun<'a> {
    /// The one that matters to a walker who is so many metres along a path.
    pub fn at(path: &'a Path, walked: f32) -> Option<Self> {
        let chokepoints = &path.chokepoints;
        let (behind, ahead) =
            chokepoints.split_at(chokepoints.partition_point(|it| it.at + FREED < walked));
        let is_joined = ahead.first().is_some_and(|next| next.is_joined);
        let starts_at_link = ahead.get(1).is_some_and(|end| {
            path.points.iter().any(|it| it.link.is_some() && it.position == end.place)
        });
        // A link may come so soon that it must queue there before it is clear of the last.
        let is_due = is_joined || starts_at_link && ahead[0].at - walked < AT_LINK.0 + MOUTH;
        if let Some(last) = behind.last().filter(|it| !is_due && walked - it.at < AWAY) {
            return Some(Self { chokepoints: &[], last, walked, starts_at_link: false });
        }
        ahead.first().filter(|next| is_joined || next.at - walked < QUEUE_FROM)?;
        let chokepoints = &ahead[..=ahead[1..].iter().take_while(|it| it.is_joined).count()];
        Some(Self { chokepoints, last: chokepoints.last()?, walked, starts_at_link })
    }

    pub fn is_through(&self) -> bool {
        self.chokepoints.is_empty()
    }

    /// Metres to its far end; negative beyond that.
    pub fn left(&self) -> f32 {
        self.last.at - self.walked
    }
}

/// What a walker at a narrow way is told.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn {
    pub is_given: bool,
    /// Metres that it may go on for now.
    pub allowance: f32,
}

#[derive(Debug, Clone)]
struct Claim {
    id: u64,
    radius: f32,
    desperation: u8,
    is_inside: bool,
    had_turn: bool,
    waited: f32,
    /// Metres to the way's first chokepoint, and to its last.
    distance: f32,
    left: f32,
    starts_at_link: bool,
    /// Its entries in `lanes`.
    lanes: Range<usize>,
    /// The first of those that it has not reached, and the metres to it.
    next: Option<(usize, f32)>,
    turn: Turn,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Turns {
    /// In order of id, once settled.
    claims: Vec<Claim>,
    /// Each claim's chokepoints, with their index here.
    chokepoints: Vec<([u32; 3], bool, usize)>,
    /// For each of those, a number for its place, doubled, plus one if it is passed forwards.
    lanes: Vec<usize>,
    is_taken: Vec<bool>,
    is_overdue: Vec<bool>,
}

impl Turns {
    pub fn clear(&mut self) {
        self.claims.clear();
        self.chokepoints.clear();
    }

    pub fn claim(
        &mut self,
        body: &Body,
        way: &ChokepointRun,
        (right_of_way, held_up): (&RightOfWay, &HeldUp),
        is_carried: bool,
    ) {
        let Some(first) = way.chokepoints.first() else { return };
        let (start, distance) = (self.chokepoints.len(), first.at - way.walked);
        let bits = |place: Vec3| place.to_array().map(f32::to_bits);
        let numbered = || (start..).zip(way.chokepoints);
        self.chokepoints.extend(numbered().map(|(index, it)| (bits(it.place), it.forwards, index)));
        let next = if is_carried {
            // One who waits at a landing heads its file. On a deck, it is in none.
            numbered()
                .find(|(_, it)| it.place.distance(body.position) < MOUTH)
                .map(|it| (it.0, 0.0))
        } else {
            numbered().map(|(index, it)| (index, it.at - way.walked)).find(|it| it.1 > 0.0)
        };
        self.claims.push(Claim {
            id: body.id,
            radius: body.radius,
            desperation: held_up.desperation,
            is_inside: first.is_joined || distance < MOUTH,
            had_turn: right_of_way.turn == Some((way.last.place, way.last.forwards)),
            waited: held_up.waited,
            distance,
            left: way.left(),
            starts_at_link: way.starts_at_link,
            lanes: start..self.chokepoints.len(),
            next,
            turn: Turn { is_given: false, allowance: f32::MAX },
        });
    }

    pub fn settle(&mut self) {
        self.number_lanes();
        self.give_turns();
        self.form_files();
        self.claims.sort_unstable_by_key(|claim| claim.id);
    }

    pub fn of(&self, id: u64) -> Option<Turn> {
        let index = self.claims.binary_search_by_key(&id, |claim| claim.id).ok()?;
        Some(self.claims[index].turn)
    }

    fn number_lanes(&mut self) {
        self.chokepoints.sort_unstable();
        self.lanes.resize(self.chokepoints.len(), 0);
        for (number, same) in self.chokepoints.chunk_by(|a, b| a.0 == b.0).enumerate() {
            for &(_, forwards, index) in same {
                self.lanes[index] = 2 * number + usize::from(forwards);
            }
        }
        for flags in [&mut self.is_taken, &mut self.is_overdue] {
            flags.clear();
            flags.resize(2 * self.chokepoints.len(), false);
        }
    }

    /// No two who have their turn pass one place in opposite directions.
    fn give_turns(&mut self) {
        let Self { claims, lanes, is_taken, is_overdue, .. } = self;
        let standing = |it: &Claim| {
            // Of two who meet inside, the one with further to go backs out.
            let merit = if it.is_inside && it.had_turn { -it.left } else { it.waited };
            (it.desperation, it.is_inside, it.had_turn, merit, -it.distance)
        };
        claims.sort_unstable_by(|a, b| {
            standing(b).partial_cmp(&standing(a)).unwrap_or(Ordering::Equal).then(a.id.cmp(&b.id))
        });
        for claim in claims {
            let is_under_way = claim.is_inside || claim.had_turn;
            let (turn_from, wait_at) = if claim.starts_at_link { AT_LINK } else { AT_GAP };
            let is_near = is_under_way || claim.distance <= turn_from;
            let lanes = &lanes[claim.lanes.clone()];
            let is_opposed =
                |&lane: &usize| is_taken[lane ^ 1] || !is_under_way && is_overdue[lane ^ 1];
            claim.turn.is_given = is_near && !lanes.iter().any(is_opposed);
            if claim.turn.is_given {
                lanes.iter().for_each(|&lane| is_taken[lane] = true);
                continue;
            }
            claim.turn.allowance = if claim.is_inside { 0.0 } else { claim.distance - wait_at };
            if is_near && claim.waited > PATIENCE {
                lanes.iter().for_each(|&lane| is_overdue[lane] = true);
            }
        }
    }

    /// Each keeps a body's length further from the next chokepoint than the one before it, so that they
    /// come to it in single file, from whatever side.
    fn form_files(&mut self) {
        let lanes = &self.lanes;
        let place = |claim: &Claim| {
            claim
                .next
                .map(|(index, distance)| (lanes[index], !claim.turn.is_given, distance.to_bits()))
        };
        self.claims.sort_unstable_by_key(|claim| (place(claim), claim.id));
        for index in 1..self.claims.len() {
            let [ahead, own] = &mut self.claims[index - 1..=index] else { continue };
            if let Some((theirs, ours)) = ahead.next.zip(own.next)
                && lanes[theirs.0] == lanes[ours.0]
            {
                let spare = ours.1 - theirs.1 - own.radius - ahead.radius - HEADROOM;
                own.turn.allowance = own.turn.allowance.min(spare);
            }
        }
    }
}
