//! Where a lost target can have got to.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Lost, SearchConfig};
use crate::navigation::mesh::{Flood, NavMesh, Place};

/// Metres of height that make two floors in one column different places.
const STOREY: f32 = 1.5;
/// Metres above and below the last known position that a search covers.
const DEPTH: f32 = 8.0;
/// How much likelier the way that the target was heading is than the way back.
const HEADING_BIAS: f32 = 0.4;
/// A hiding place is as likely as this many cells of open floor.
const HIDING_BIAS: f32 = 6.0;
/// The share of its first likelihood below which a place is not worth a look.
const NEGLIGIBLE: f32 = 0.25;

/// A patch of floor, or a hiding place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cell {
    pub position: Vec3,
    /// Whether it is cleared only from as near as a concealed target is seen.
    pub hiding: bool,
    /// When the target could first be here.
    arrival: f64,
    prior: f32,
    pub looked_at: Option<f64>,
}

impl Cell {
    /// Nothing until the target can have arrived. A look clears it, and doubt slowly returns.
    pub fn likelihood(&self, now: f64, doubt_time: f32) -> f32 {
        let doubt = self
            .looked_at
            .filter(|time| *time >= self.arrival)
            .map_or(1.0, |time| ((now - time) as f32 / doubt_time).min(1.0));
        if now >= self.arrival && doubt >= NEGLIGIBLE { self.prior * doubt } else { 0.0 }
    }

    pub fn clear(&mut self, now: f64) {
        self.looked_at = Some(now);
    }
}

/// The cells that `flood`, spread from the last known position, has reached.
pub(super) fn spread(
    mesh: &NavMesh,
    flood: &Flood,
    lost: &Lost,
    hiding_places: &[Place],
    def: &SearchConfig,
) -> Vec<Cell> {
    let heading = lost.velocity.normalize_or_zero();
    let cell = |place: Place, hiding: bool| {
        let walk =
            flood.reach(mesh, place).filter(|reach| reach.distance < def.search_radius)?.distance;
        let onward =
            1.0 + HEADING_BIAS * heading.dot((place.position - lost.position).normalize_or_zero());
        let prior = onward
            * (1.0 - 0.5 * walk / def.search_radius)
            * if hiding { HIDING_BIAS } else { 1.0 };
        Some(Cell {
            position: place.position,
            hiding,
            arrival: lost.time + f64::from(walk / def.quarry_speed),
            prior,
            looked_at: None,
        })
    };
    let mut cells: Vec<_> = hiding_places.iter().filter_map(|place| cell(*place, true)).collect();
    let span = (def.search_radius / def.search_cell) as i32;
    for (x, z) in (-span..=span)
        .flat_map(|x| (-span..=span).map(move |z| (x, z)))
        .filter(|(x, z)| x * x + z * z <= span * span)
    {
        let column = cells.len();
        let middle = lost.position + Vec3::new(x as f32, 0.0, z as f32) * def.search_cell;
        // Refusing every candidate visits them all, and so finds each storey.
        mesh.locate_where(middle, def.search_cell / 2.0, DEPTH, |place| {
            if cells[column..]
                .iter()
                .all(|known| (known.position.y - place.position.y).abs() > STOREY)
            {
                cells.extend(cell(place, false));
            }
            false
        });
    }
    cells
}
