//! Going after an enemy that is out of sight.

use bevy::prelude::*;

use super::{Actor, ActorItem, GuardDef, GuardState, Roster, doing};
use crate::{
    defs::Defs,
    faction::{Relation, Relations},
    senses::Known,
    sim::{Neighbours, Simulation},
};

/// Metres from a place within which a guard who runs there looks ahead, and not at its own feet.
const UPON_IT: f32 = 2.0;
/// Degrees off its way within which it keeps its eyes on the place.
const AHEAD: f32 = 60.0;
/// Metres around the place in which allies who got there first take up room.
const HUDDLE: f32 = 4.0;

pub(super) fn pursue(
    mut guards: Query<Actor>,
    roster: Res<Roster>,
    (neighbours, relations): (Res<Neighbours>, Relations),
    (defs, sim): (Res<Defs>, Res<Simulation>),
) {
    let defs = defs.of::<GuardDef>();
    for mut guard in doing(&mut guards, &roster, GuardState::Pursue) {
        let Some(threat) = guard.memory.threat() else { continue };
        let def = defs.get(guard.guard.def);
        let is_turning_to_hit = guard.machine.elapsed() < def.hit_look_time
            && threat.has_hurt_within(def.hit_look_time, &sim);
        if guard.is_rooted() || is_turning_to_hit {
            guard.turn_to(threat.aim);
        } else {
            let within = room_to_leave(&guard, threat.position, &neighbours, &relations);
            // Were it to shrink again, two who overtake each other would stop and start by turns.
            let within = within.max(guard.work.notes.room);
            guard.work.notes.room = within;
            guard.agent.face(None);
            guard.agent.go_near(threat.position, within, def.run_speed);
            let way = (threat.position - guard.pose.position()).xz();
            match way.length() > UPON_IT
                && way.angle_to(guard.pose.facing().xz()).abs() < AHEAD.to_radians()
            {
                true => guard.look_towards(threat.position),
                false => guard.gaze.look_ahead(),
            }
        }
        if let Some(enemy) = in_view(&guard).filter(|_| !is_turning_to_hit) {
            guard.gaze.look_at(enemy.aim);
        }
    }
}

/// Metres short of a place that it stops, so that those who run there together do not pile up.
fn room_to_leave(
    guard: &ActorItem,
    place: Vec3,
    neighbours: &Neighbours,
    relations: &Relations,
) -> f32 {
    let (me, distance) = (guard.pose.who().entity, guard.pose.position().distance(place));
    let ahead =
        (distance < HUDDLE).then(|| neighbours.within(place, distance)).into_iter().flatten();
    let allies = ahead.filter(|other| {
        other.who.entity != me
            && relations.between(me, other.who.entity) == Some(Relation::Friendly)
    });
    guard.agent.radius * (1.0 + 4.0 * (allies.count() as f32).sqrt())
}

/// An enemy that it is still making out.
fn in_view<'w>(guard: &ActorItem<'w, '_>) -> Option<&'w Known> {
    let seen =
        guard.memory.iter().filter(|known| known.visible && known.relation == Relation::Hostile);
    seen.max_by(|a, b| a.awareness.total_cmp(&b.awareness))
}

/// The head of a guard who looks round or searches.
pub(super) fn look_round(mut guards: Query<Actor>, roster: Res<Roster>, defs: Res<Defs>) {
    let defs = defs.of::<GuardDef>();
    for mut guard in roster.among(&mut guards, [GuardState::LookRound, GuardState::Search]) {
        if guard.is_doing(GuardState::LookRound) || guard.is_doing(GuardState::Search) {
            let def = defs.get(guard.guard.def);
            match (in_view(&guard), guard.work.notes.peek) {
                (Some(enemy), _) => guard.gaze.look_at(enemy.aim),
                (None, Some(place)) => guard.look_towards(place),
                (None, None) => guard.sweep(def.search_sweep, def),
            }
        }
    }
}
