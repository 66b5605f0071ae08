//! Which slot a character takes: the one that it had before if that is free, and else the free one with
//! the shortest walk.

use bevy::{math::FloatOrd, prelude::*};

use super::{
    PropSettings, PropUser, Seat,
    index::{PropIndex, Slot, Supply},
    user::Asker,
};
use crate::{
    defs::{DefName, Defs},
    interest::InterestDef,
    navigation::{Motion, NavAgent, Paths},
    sim::{Budgets, Pose, SimId, Simulation},
};

/// Metres round the asker in which slots are looked for first.
const FIRST_RADIUS: f32 = 12.0;

pub(super) fn choose(
    In(mut askers): In<Vec<Asker>>,
    mut users: Query<(&Pose, &mut NavAgent, &mut PropUser)>,
    (paths, defs, sim): (Paths, Res<Defs>, Res<Simulation>),
    (budgets, settings, mut index): (Res<Budgets>, Res<PropSettings>, ResMut<PropIndex>),
) {
    askers.sort_unstable();
    let mut choices = budgets.prop_choices.max(1);
    for Asker { who, need, .. } in askers {
        let Ok((pose, mut agent, mut user)) = users.get_mut(who.entity) else { continue };
        let is_rooted = agent.motion == Motion::Rooted;
        let supply = index.supply(need);
        // With nothing free, and a place to wait, there is nothing to work out.
        let is_costly = supply.is_some_and(|it| it.free > 0 || user.waits_at.is_none());
        if is_costly && choices == 0 || agent.place().is_none() && !is_rooted {
            continue;
        }
        choices -= usize::from(is_costly);
        user.refused.retain(|(_, until)| *until > sim.now());
        user.ask_at = sim.now() + f64::from(settings.retry_time);
        let here = pose.position();
        let Some(supply) = supply.filter(|_| is_costly) else {
            user.waits_at.get_or_insert(here);
            continue;
        };
        let search =
            Search { slots: &index.slots, supply, here, most: settings.most_compared.max(1) };
        let is_open = |slot: &Slot| {
            let reach = || defs.of::<InterestDef>().get(slot.def).arrival_distance;
            slot.user.is_none()
                && user.refused.iter().all(|(prop, _)| *prop != slot.prop.id)
                && (!is_rooted || slot.position.distance(here) <= reach())
        };
        let usual = user.usual_slot(need).and_then(|(prop, slot)| index.find(need, prop, slot));
        let usual = usual.map(|at| &index.slots[at]).filter(|slot| is_open(slot));
        let (mut found, mut tried) = (None, Vec::new());
        for round in 0..4 {
            let is_new = |slot: &Slot| !user.recent.contains(&slot.prop.id);
            let is_last = |slot: &Slot| user.recent.first() == Some(&slot.prop.id);
            let slots = match round {
                _ if supply.free == 0 => break,
                0 => Vec::from_iter(usual),
                1 => search.nearest(|slot| is_open(slot) && is_new(slot)),
                _ if user.recent.is_empty() => break,
                2 => search.nearest(|slot| is_open(slot) && !is_new(slot) && !is_last(slot)),
                _ => search.nearest(|slot| is_open(slot) && is_last(slot)),
            };
            let best = match is_rooted {
                true => slots.first().map(|_| (0, here)),
                false => paths.shortest_walk(&agent, slots.iter().map(|it| it.position)),
            };
            found = best.map(|(at, ground)| Seat::on(slots[at], ground));
            if found.is_some() {
                break;
            }
            tried.extend(
                slots.iter().map(|it| (it.prop.id, sim.now() + f64::from(settings.refusal_time))),
            );
        }
        user.refused.extend(tried);
        match found {
            Some(seat) => {
                index.claim(&seat, who.entity);
                user.take(seat);
                agent.stop();
            }
            None if user.waits_at.is_some() => {}
            None => {
                let taken = search.nearest(|slot| slot.user.is_some());
                let near =
                    paths.shortest_walk(&agent, taken.first().map(|it| it.position).into_iter());
                user.waits_at = Some(near.map_or(here, |(_, ground)| ground));
            }
        }
    }
}

impl PropUser {
    fn usual_slot(&self, need: DefName) -> Option<(SimId, usize)> {
        self.usual.iter().find(|it| it.0 == need).map(|&(_, prop, slot)| (prop, slot))
    }
}

struct Search<'a> {
    slots: &'a [Slot],
    supply: &'a Supply,
    here: Vec3,
    most: usize,
}

impl<'a> Search<'a> {
    /// The nearest few that it knows of and that `suit`, nearest first.
    fn nearest(&self, suit: impl Fn(&Slot) -> bool) -> Vec<&'a Slot> {
        let (center, bounds) = (self.here.xz(), self.supply.bounds);
        let farthest = (center - bounds.min).abs().max((center - bounds.max).abs()).length();
        let mut radius = FIRST_RADIUS;
        loop {
            let around = self.supply.grid.around(center - radius, center + radius);
            let around = around.map(|at| &self.slots[*at as usize]).filter(|slot| {
                suit(slot)
                    && slot.position.xz().distance(center) <= radius
                    && slot.position.distance(self.here) <= slot.known_within
            });
            let mut found: Vec<_> = around.collect();
            found.sort_unstable_by_key(|it| {
                (FloatOrd(it.position.distance(self.here)), it.prop, it.index)
            });
            if found.len() >= self.most || radius > farthest {
                found.truncate(self.most);
                return found;
            }
            radius *= 2.0;
        }
    }
}
