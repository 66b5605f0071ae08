//! Who holds which place. Each holder keeps its own place, and this index is made afresh from those on
//! every tick, so no claim outlives its user.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::{Grid, Who};

/// What a place is held for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Use {
    /// It answered a `PlaceSeeker`.
    Query,
    Overwatch,
    Attack,
    Cover,
}

const USES: [Use; 4] = [Use::Query, Use::Overwatch, Use::Attack, Use::Cover];

/// A place in use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub user: Who,
    pub place: Vec3,
    /// The far end of an attacker's line of fire, or the near end of that from cover.
    pub mark: Vec3,
    /// Of its user's body, in metres, where that matters.
    pub radius: f32,
    pub height: f32,
}

impl Claim {
    pub fn new(user: Who, place: Vec3) -> Self {
        Self { user, place, mark: place, radius: 0.0, height: 0.0 }
    }
}

#[derive(Default)]
struct Held {
    listed: Vec<Claim>,
    grid: Grid<Claim>,
    /// Those taken or let go since.
    changed: Vec<(Who, Option<Claim>)>,
    /// Whether it has been listed on this tick.
    is_fresh: bool,
}

impl Held {
    fn with_changes<'a>(
        &'a self,
        listed: impl Iterator<Item = &'a Claim>,
    ) -> impl Iterator<Item = &'a Claim> {
        let is_current = |it: &&Claim| self.changed.iter().all(|(user, _)| *user != it.user);
        listed.filter(is_current).chain(self.changed.iter().flat_map(|(_, claim)| claim))
    }
}

/// Every place that is held.
#[derive(Resource, Default)]
pub struct Claims([Held; USES.len()]);

impl Claims {
    /// Replaces all that are held for one use. They lapse after the next tick.
    pub fn list(&mut self, usage: Use, claims: impl IntoIterator<Item = Claim>) {
        let Held { listed, grid, changed, is_fresh } = &mut self.0[usage as usize];
        let had_any = !listed.is_empty();
        listed.clear();
        listed.extend(claims);
        if had_any || !listed.is_empty() {
            grid.rebuild(listed.iter().map(|claim| (claim.place.xz(), *claim)));
        }
        changed.clear();
        *is_fresh = true;
    }

    /// Gives one user another place, or none. Call it at most once for each after [`Self::list`].
    pub fn replace(&mut self, usage: Use, user: Who, claim: Option<Claim>) {
        self.0[usage as usize].changed.push((user, claim));
    }

    /// Every claim for one use within `radius` metres and some beyond, in no set order.
    pub fn around(&self, usage: Use, center: Vec3, radius: f32) -> impl Iterator<Item = &Claim> {
        let held = &self.0[usage as usize];
        held.with_changes(held.grid.around(center.xz() - radius, center.xz() + radius))
    }

    /// The same for every use but one.
    pub(super) fn except(
        &self,
        usage: Option<Use>,
        center: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = &Claim> {
        let uses = USES.into_iter().filter(move |it| Some(*it) != usage);
        uses.flat_map(move |usage| self.around(usage, center, radius))
    }
}

pub(super) fn lapse(mut claims: ResMut<Claims>) {
    for usage in USES {
        if !claims.0[usage as usize].is_fresh {
            claims.list(usage, []);
        }
        claims.0[usage as usize].is_fresh = false;
    }
}

/// One use reads what another listed on the tick before, so a save holds that.
pub(super) fn save(world: &mut World) -> Vec<(Use, Claim)> {
    let fresh = USES.into_iter().zip(&world.resource::<Claims>().0).filter(|it| it.1.is_fresh);
    let all = fresh.flat_map(|(usage, held)| {
        held.with_changes(held.listed.iter()).map(move |it| (usage, *it))
    });
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|(usage, claim)| (*usage, claim.user));
    all
}

pub(super) fn restore(world: &mut World, saved: Vec<(Use, Claim)>) {
    let mut claims = world.resource_mut::<Claims>();
    for usage in USES {
        claims.list(usage, saved.iter().filter(|it| it.0 == usage).map(|it| it.1));
    }
}
