//! Points from one cause form one incident, which each faction looks into once.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::InterestPoint;
use crate::{
    faction::Faction,
    senses::Leads,
    sim::{SimId, Simulation},
};

/// Seconds between sweeps for incidents that nothing refers to.
const SWEEP: f32 = 0.5;

/// Each incident, under the id of its first point.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Incidents(BTreeMap<SimId, Incident>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Incident {
    began: f64,
    done_for: Vec<Faction>,
    #[serde(skip)]
    in_use: bool,
}

impl Incidents {
    /// The incident that a new point belongs to: the wanted one, unless anyone has finished with it.
    pub(super) fn join(&mut self, wanted: Option<SimId>, point: SimId, now: f64) -> SimId {
        wanted
            .filter(|id| self.0.get(id).is_some_and(|incident| incident.done_for.is_empty()))
            .unwrap_or_else(|| {
                self.0.insert(point, Incident { began: now, done_for: Vec::new(), in_use: false });
                point
            })
    }

    pub fn began(&self, id: SimId) -> f64 {
        self.0.get(&id).map_or(0.0, |incident| incident.began)
    }

    pub fn is_done(&self, id: SimId, faction: Faction) -> bool {
        self.0.get(&id).is_some_and(|incident| incident.done_for.contains(&faction))
    }

    pub fn finish(&mut self, id: SimId, faction: Faction) {
        if let Some(incident) =
            self.0.get_mut(&id).filter(|incident| !incident.done_for.contains(&faction))
        {
            incident.done_for.push(faction);
        }
    }
}

pub(super) fn forget(
    mut incidents: ResMut<Incidents>,
    points: Query<&InterestPoint>,
    leads: Query<&Leads>,
    sim: Res<Simulation>,
) {
    if incidents.0.is_empty() || !sim.every(SWEEP, SimId::default()) {
        return;
    }
    let in_mind = leads.iter().flat_map(Leads::iter).map(|lead| lead.incident);
    for id in points.iter().map(InterestPoint::incident).chain(in_mind) {
        incidents.0.entry(id).and_modify(|incident| incident.in_use = true);
    }
    incidents.0.retain(|_, incident| std::mem::take(&mut incident.in_use));
}
