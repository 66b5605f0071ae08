//! Which of several enemies a character deals with.

use bevy::math::FloatOrd;

use super::{Eye, Known, Memory, PerceiverDef};
use crate::{sim::Simulation, walls::Walls};

/// Most dangerous first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Danger {
    Hurting,
    InTheOpen,
    /// In view, but behind glass or out of reach.
    Shielded,
    Unseen,
}

pub(super) fn choose(
    memory: &mut Memory,
    eye: &Eye,
    def: &PerceiverDef,
    walls: &Walls,
    sim: &Simulation,
) {
    if memory.threats().nth(1).is_none() {
        let only = memory.threats().next().map(Known::id);
        memory.focus = only;
        return;
    }
    // Among those in view the nearer is the worse, and among the rest the last sensed.
    let rank = |known: &Known| match danger(known, eye, def, walls, sim) {
        Danger::Unseen => (Danger::Unseen, FloatOrd(sim.since(known.time)), known.id()),
        danger => (danger, FloatOrd(known.position.distance(eye.feet())), known.id()),
    };
    let (mut worst, mut current) = (None, None);
    for ranked in memory.threats().map(rank) {
        worst = worst.into_iter().chain([ranked]).min();
        current = current.or((Some(ranked.2) == memory.focus).then_some(ranked));
    }
    let Some((danger, FloatOrd(measure), id)) = worst else { return };
    let keeps = current.is_some_and(|(held, FloatOrd(held_measure), _)| match held {
        _ if danger < held => false,
        Danger::Unseen => held_measure - measure <= def.focus_time,
        _ => measure >= (held_measure * def.focus_share).min(held_measure - def.focus_margin),
    });
    if !keeps {
        memory.focus = Some(id);
    }
}

fn danger(known: &Known, eye: &Eye, def: &PerceiverDef, walls: &Walls, sim: &Simulation) -> Danger {
    let is_shielded = known.out_of_reach_until > sim.now()
        || known.visible && walls.solid_between(eye.position(), known.aim).is_some();
    match known.was_seen_within(def.focus_time, sim) {
        _ if !is_shielded && known.has_hurt_within(def.hurt_time, sim) => Danger::Hurting,
        true if is_shielded => Danger::Shielded,
        true => Danger::InTheOpen,
        false => Danger::Unseen,
    }
}

/// Whether the enemies in view account for somebody unknown. They do for anything but a recent hit
/// from elsewhere. One who stands where the hit came from gets the blame.
pub(super) fn blame(memory: &mut Memory, eye: &Eye, def: &PerceiverDef, sim: &Simulation) -> bool {
    let [unknown @ Known { who: None, .. }, others @ ..] = &mut memory.known[..] else {
        return false;
    };
    let in_view = others.iter_mut().filter(|known| known.is_threat && known.in_sights());
    let way = unknown.position - eye.feet();
    let off_line = |known: &Known| FloatOrd((known.position - eye.feet()).angle_between(way));
    let Some(likeliest) = in_view.min_by_key(|known| off_line(known)) else { return false };
    if !unknown.has_hurt_within(def.hurt_time, sim) {
        return true;
    }
    let is_to_blame = off_line(likeliest).0 <= def.blame_angle.to_radians();
    if is_to_blame {
        likeliest.hurt_at = unknown.hurt_at;
    }
    is_to_blame
}
