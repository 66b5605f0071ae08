//! A group's search: all who lost the same target share one map, clear what they see, and split up.

mod likelihood;
mod map;
mod searcher;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use self::map::Search;
use crate::{
    annotate::Annotations,
    faction::Faction,
    sim::{SimId, Simulation, Who},
};

/// A place where someone could hide, such as a wardrobe. Searchers walk up to it to check.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
pub struct HidingPlace;

/// The searches under way.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Searches(Vec<Search>);

impl Searches {
    /// Each place where guards think that their target may be, with a likelihood of about 1 for
    /// untouched floor. `now` is [`Simulation::now`].
    pub fn likelihoods(&self, now: f64) -> impl Iterator<Item = (Vec3, f32)> {
        let cells = self.0.iter().flat_map(move |search| {
            search
                .cells
                .iter()
                .map(move |cell| (cell.position, cell.likelihood(now, search.doubt_time)))
        });
        cells.filter(|(_, likelihood)| *likelihood > 0.0)
    }

    fn index_for(&self, faction: Faction, lost: &Lost) -> Option<usize> {
        self.0.iter().position(|search| {
            search.faction == faction
                && search.target == lost.who
                && search.origin.distance(lost.position) <= search.radius / 2.0
        })
    }
}

/// The last that is known of whoever is searched for.
struct Lost {
    who: Option<Who>,
    position: Vec3,
    velocity: Vec3,
    time: f64,
}

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    searcher::share_maps.pipe(searcher::search).into_configs()
}

pub(super) fn annotate(
    searches: Res<Searches>,
    sim: Res<Simulation>,
    mut notes: ResMut<Annotations>,
) {
    if !notes.wants_shapes() {
        return;
    }
    for (position, likelihood) in searches.likelihoods(sim.now()) {
        let share = likelihood.min(1.0);
        notes.ring(position, 0.1 + 0.25 * share, [232, 121, 249, (77.0 + 178.0 * share) as u8]);
    }
}
