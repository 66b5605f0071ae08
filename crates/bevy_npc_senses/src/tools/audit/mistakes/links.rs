//! Ladders, lifts and other links that lead nowhere.

use bevy::prelude::*;

use super::Inspector;
use crate::{
    audit::{name_of, written},
    navigation::{AMBLE, Deck, LaidLink, LinkMover, STEP},
};

/// Metres that one must walk to get onto a deck, however near it stops.
const LEAST_STEP: f32 = 0.25;

impl Inspector<'_, '_> {
    /// Each with a whole sentence, as links often have no name.
    pub(super) fn links(&self) -> impl Iterator<Item = (Entity, String)> {
        self.paths.navigation().laid_links().filter_map(|link| {
            let (entity, mesh) = link.entity.zip(self.paths.navigation().mesh())?;
            let ends = [link.ends.from, link.ends.to];
            let fault = match ends.into_iter().find(|end| mesh.link_end(*end).is_none()) {
                Some(end) => {
                    format!("ends in the air, or in a wall: there is no ground at {}", written(end))
                }
                None if link.kind.mover == LinkMover::Platform => self.fault_of_lift(&link)?,
                None => return None,
            };
            let kind = Some(link.kind.kind.as_str()).filter(|it| !it.is_empty()).unwrap_or("link");
            let name = self.names.get(entity).ok().filter(|it| !it.is_empty());
            let name = name.map_or_else(String::new, |it| format!(" {:?}", it.as_str()));
            let [from, to] = ends.map(written);
            Some((entity, format!("the {kind}{name} from {from} to {to} {fault}")))
        })
    }

    fn fault_of_lift(&self, link: &LaidLink) -> Option<String> {
        let (ends, reach) = ([link.ends.from, link.ends.to], self.paths.settings().platform_reach);
        // Metres by which it misses a landing, at the stop that is nearest to that.
        let miss = |offset: &Vec3| {
            (offset.y.abs() - STEP).max(0.0) + (offset.xz().length() - reach).max(0.0)
        };
        let berths = |deck: &Deck| {
            ends.map(|end| {
                deck.offsets_at_stops(end)
                    .min_by(|a, b| miss(a).total_cmp(&miss(b)))
                    .unwrap_or_default()
            })
        };
        let span = ends[0].xz().distance(ends[1].xz()) + reach;
        let near = self
            .decks
            .platforms()
            .filter(|deck| berths(deck).iter().any(|it| it.xz().length() <= span));
        let near: Vec<_> = near.collect();
        // Only the game knows where it will take a platform of its own.
        if near.iter().any(|deck| deck.to_stops.is_none()) {
            return None;
        }
        let misses = |deck: &Deck| berths(deck).iter().map(miss).sum::<f32>();
        let Some(deck) = near.into_iter().min_by(|a, b| misses(a).total_cmp(&misses(b))) else {
            return Some(
                "has no platform to ride on: no moving box or `Platform` is near it".to_owned(),
            );
        };
        let (name, berths) = (name_of(deck.root, &self.names), berths(deck));
        if let Some((offset, end)) =
            berths.into_iter().zip(ends).find(|(offset, _)| miss(offset) > 0.0)
        {
            let (metres, side) = match offset.y {
                up if up > STEP => (up, "below"),
                up if up < -STEP => (-up, "above"),
                _ => (offset.xz().length(), "away from"),
            };
            return Some(format!(
                "cannot be ridden: {name} stops {metres:.2} m {side} the landing at {}",
                written(end)
            ));
        }
        let (shuttle, is_called) = self.shuttles.get(deck.root).ok()?;
        let needed = berths.iter().map(|it| it.xz().length()).fold(LEAST_STEP, f32::max) / AMBLE;
        (!is_called && shuttle.wait < needed).then(|| {
            let wait = shuttle.wait;
            format!("cannot be ridden: {name} does not wait long enough, as it stands for {wait} s and stepping on takes {needed:.1} s")
        })
    }
}
