//! Room on a deck: a place for each rider, and steps that go into nobody.

use bevy::prelude::*;

use super::platform::Deck;

/// Metres between the bodies of two riders.
const ELBOW_ROOM: f32 = 0.05;
/// The most places along a side. More would only take longer to try.
const MOST_IN_A_ROW: f32 = 12.0;

/// Another agent on or beside a deck.
pub(super) struct Other {
    pub feet: Vec3,
    /// Where it is making for on the deck, or else its feet.
    pub seat: Vec3,
    pub radius: f32,
    /// One who is down takes room, but is stepped over.
    pub is_up: bool,
    /// Where it gets off, if it is a rider with an earlier id (true) or a later one.
    pub exit: Option<(Vec3, bool)>,
}

/// The free place that leaves most room for those who follow, in the deck's frame.
pub(super) fn free_seat(deck: &Deck, feet: Vec3, radius: f32, others: &[Other]) -> Option<Vec3> {
    let reach = (deck.half - radius).max(Vec2::ZERO);
    let gaps = (2.0 * reach / (2.0 * radius + ELBOW_ROOM)).floor().min(Vec2::splat(MOST_IN_A_ROW));
    let share =
        |step: u32, gaps: f32| if gaps > 0.0 { 2.0 * step as f32 / gaps - 1.0 } else { 0.0 };
    let seats = (0..=gaps.x as u32).flat_map(|x| {
        (0..=gaps.y as u32).map(move |z| {
            let offset = Vec2::new(share(x, gaps.x), share(z, gaps.y)) * reach;
            deck.top + deck.axes * offset.extend(0.0).xzy()
        })
    });
    let is_free = |seat: &Vec3| {
        let place = (deck.place * *seat).xz();
        others.iter().all(|it| it.seat.xz().distance(place) >= it.radius + radius)
    };
    let merit = |seat: &Vec3| {
        let way = Segment2d::new(feet.xz(), (deck.place * *seat).xz());
        let is_in_the_way = |it: &Other| {
            it.is_up && way.closest_point(it.seat.xz()).distance(it.seat.xz()) < it.radius + radius
        };
        (!others.iter().any(is_in_the_way), bevy::math::FloatOrd(way.length()))
    };
    seats.filter(is_free).max_by_key(merit)
}

/// The metres that a rider may go towards an exit, so that they come to it in single file.
pub(super) fn headway(feet: Vec3, exit: Vec3, radius: f32, others: &[Other]) -> f32 {
    let own = feet.xz().distance(exit.xz());
    let ahead = others.iter().filter_map(|other| {
        let (theirs, is_earlier) = other.exit.filter(|it| it.0.distance(exit) < 2.0 * radius)?;
        let lead = own - other.feet.xz().distance(theirs.xz());
        (lead > 0.0 || lead == 0.0 && is_earlier).then_some(lead - radius - other.radius)
    });
    ahead.fold(f32::MAX, f32::min).max(0.0)
}

/// Where a step from `from` to `to` ends, if it slides round those who stand in the way.
pub(super) fn step_among(from: Vec3, to: Vec3, radius: f32, others: &[Other]) -> Vec3 {
    /// Metres, for rounding.
    const SLACK: f32 = 1e-3;
    let standing = || others.iter().filter(|other| other.is_up);
    // Those who were put inside each other must be free to get out.
    let least = |other: &Other| (other.radius + radius).min(other.feet.xz().distance(from.xz()));
    let end = standing().fold(to.xz(), |end, other| {
        let (away, distance) = (end - other.feet.xz()).normalize_and_length();
        if distance >= least(other) {
            return end;
        }
        // It goes round at its full pace, even from head on.
        let step = end - from.xz();
        let round = away.perp() * step.length().copysign(away.perp_dot(step));
        let aside = (from.xz() + round - other.feet.xz()).normalize_or(away);
        other.feet.xz() + aside * (from.xz() + round).distance(other.feet.xz()).max(least(other))
    });
    let fits = standing().all(|other| other.feet.xz().distance(end) >= least(other) - SLACK);
    if fits { Vec3::new(end.x, to.y, end.y) } else { from }
}
