//! Points from one cause form one incident, which each faction looks into once.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{InterestDef, InterestKind, InterestPoint};
use crate::{
    defs::DefName,
    faction::Faction,
    sim::{SimId, SimIndex, Simulation},
};

/// Seconds between sweeps for incidents that nothing refers to.
const SWEEP: f32 = 0.5;

/// Each incident, under the id of its first point.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Incidents(BTreeMap<SimId, Incident>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Incident {
    began: f64,
    /// The def and place of its first point.
    def: DefName,
    position: Vec3,
    /// An earlier incident of the same noise in the same place.
    repeats: Option<SimId>,
    done_for: Vec<Faction>,
    #[serde(skip)]
    in_use: bool,
}

impl Incidents {
    /// The incident that a new point belongs to: the wanted one, unless anyone has finished with it.
    pub(super) fn join(
        &mut self,
        wanted: Option<SimId>,
        point: &InterestPoint,
        def: &InterestDef,
        now: f64,
    ) -> SimId {
        wanted
            .filter(|id| self.0.get(id).is_some_and(|incident| incident.done_for.is_empty()))
            .unwrap_or_else(|| {
                let (id, name, position) = (point.who().id, point.def(), point.position());
                let is_twin = |other: &Incident| {
                    other.def == name
                        && other.done_for.is_empty()
                        && other.position.distance(position) < def.duplicate_radius
                };
                let repeats = self
                    .0
                    .iter()
                    .find(|(_, other)| is_twin(other))
                    .map(|(id, _)| *id)
                    .filter(|_| def.kind == InterestKind::Noise && def.also.is_empty());
                self.0.insert(
                    id,
                    Incident {
                        began: now,
                        def: name,
                        position,
                        repeats,
                        done_for: Vec::new(),
                        in_use: false,
                    },
                );
                id
            })
    }

    /// Someone who first hears the seventh firecracker joins those who heard the first, instead of
    /// becoming a second investigator of the same place.
    pub fn counted_as(&self, id: SimId, faction: Faction) -> SimId {
        let earlier = self.0.get(&id).and_then(|incident| incident.repeats);
        earlier
            .filter(|earlier| self.0.contains_key(earlier) && !self.is_done(*earlier, faction))
            .unwrap_or(id)
    }

    pub fn began(&self, id: SimId) -> f64 {
        self.0.get(&id).map_or(0.0, |incident| incident.began)
    }

    pub fn is_done(&self, id: SimId, faction: Faction) -> bool {
        self.0.get(&id).is_some_and(|incident| incident.done_for.contains(&faction))
    }

    /// Whether this tick's [`IncidentSweep`] forgets the incidents that are not kept.
    pub fn is_sweep_due(&self, sim: &Simulation) -> bool {
        !self.0.is_empty() && sim.every(SWEEP, SimId::default())
    }

    pub fn keep(&mut self, id: SimId) {
        self.0.entry(id).and_modify(|incident| incident.in_use = true);
    }

    pub fn finish(&mut self, id: SimId, faction: Faction) {
        if let Some(incident) =
            self.0.get_mut(&id).filter(|incident| !incident.done_for.contains(&faction))
        {
            incident.done_for.push(faction);
        }
    }
}

/// Whoever else refers to incidents keeps them before this.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IncidentSweep;

pub(super) fn forget(
    mut incidents: ResMut<Incidents>,
    points: Query<&InterestPoint>,
    (sim, index): (Res<Simulation>, Res<SimIndex>),
) {
    if incidents.is_sweep_due(&sim) {
        points.iter().for_each(|point| incidents.keep(point.incident()));
        incidents
            .0
            .retain(|id, incident| std::mem::take(&mut incident.in_use) || index.is_unloaded(*id));
    }
}
