//! Finds spots by walking the navmesh's edges, and feeling with rays for what lies beyond them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{CoverHeight, CoverSeeker, CoverSpots, Spot, spot::Generated};
use crate::{
    navigation::{
        Navigation,
        mesh::{NavMesh, Wall},
    },
    walls::Walls,
};

/// Metres between probes along an edge: less than the stretch beside a corner that is high cover.
const PROBE_STEP: f32 = 0.2;
/// Metres that a spot keeps inside the mesh.
const INSET: f32 = 0.03;

/// How spots are generated, and the caps on the work that cover does in a tick.
#[derive(Resource, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct CoverSettings {
    /// Whether spots are generated. If not, there are only those placed by hand.
    pub generate: bool,
    /// Generates them with no [`CoverSeeker`] about, for a game that only asks the
    /// [`CoverFinder`](super::CoverFinder).
    pub always: bool,
    /// The most metres between spots along low cover.
    pub spacing: f32,
    /// Metres beyond the agent's radius within which an obstacle must be.
    pub reach: f32,
    /// Metres. An obstacle at least this high is low cover.
    pub low_height: f32,
    /// Metres. An obstacle at least this high is high cover.
    pub high_height: f32,
    /// Metres from its corner within which high cover has spots.
    pub corner_distance: f32,
    /// Navmesh tiles surveyed in a tick.
    pub tiles_per_tick: usize,
    /// Ticks that a seeker waits for the tiles around it to be surveyed.
    pub survey_patience: u32,
    /// Seekers answered in a tick. Each answer is one flood of the navmesh.
    pub choices_per_tick: usize,
    /// The most spots, best first, that one choice tries with rays.
    pub spots_per_choice: usize,
    /// The most of those that count whose way there is tried for exposure.
    pub routes_per_choice: usize,
    /// Metres between the rays that measure exposure on the way.
    pub exposure_step: f32,
}

impl Default for CoverSettings {
    fn default() -> Self {
        Self {
            generate: true,
            always: false,
            spacing: 1.0,
            reach: 0.5,
            low_height: 0.9,
            high_height: 1.55,
            corner_distance: 0.65,
            tiles_per_tick: 4,
            survey_patience: 64,
            choices_per_tick: 4,
            spots_per_choice: 256,
            routes_per_choice: 16,
            exposure_step: 1.0,
        }
    }
}

pub(super) fn survey(
    seekers: Query<(), With<CoverSeeker>>,
    (navigation, settings): (Res<Navigation>, Res<CoverSettings>),
    walls: Walls,
    mut spots: ResMut<CoverSpots>,
) {
    let spots = &mut spots.generated;
    let wanted = settings.generate && (settings.always || !seekers.is_empty());
    let Some(mesh) = navigation.mesh().filter(|_| wanted) else {
        *spots = Generated::default();
        return;
    };
    let tile_size = mesh.settings().tile_size();
    // Bit for bit, so that a NaN setting does not start the survey afresh on every tick.
    let shape = |settings: &CoverSettings, tile_size: f32| {
        let CoverSettings { spacing, reach, low_height, high_height, corner_distance, .. } =
            *settings;
        [spacing, reach, low_height, high_height, corner_distance, tile_size].map(f32::to_bits)
    };
    if spots.basis.as_ref().map(|(old, size)| shape(old, *size))
        != Some(shape(&settings, tile_size))
    {
        *spots = Generated {
            basis: Some((settings.clone(), tile_size)),
            tiles: default(),
            due: mesh.tiles().map(|(coord, _)| coord).collect(),
            last: None,
        };
    }
    spots.due.extend(navigation.new_tiles());
    let batch = spots.take_due(settings.tiles_per_tick.max(1));
    if batch.is_empty() {
        return;
    }
    batch.iter().for_each(|tile| _ = spots.tiles.remove(tile));
    let surveyor = Surveyor { mesh, walls: &walls, settings: &settings };
    for wall in mesh.walls() {
        let tile = spots.tile_of((wall.a.midpoint(wall.b) - wall.outward * INSET).xz());
        if batch.contains(&tile) {
            surveyor.add_spots(wall, spots.tiles.entry(tile).or_default());
        }
    }
}

struct Surveyor<'a, 'w, 's> {
    mesh: &'a NavMesh,
    walls: &'a Walls<'w, 's>,
    settings: &'a CoverSettings,
}

impl Surveyor<'_, '_, '_> {
    /// Each stretch of cover gets a spot in the middle, for a threat straight ahead, and at each
    /// end, for one off to the side.
    fn add_spots(&self, wall: Wall, spots: &mut Vec<Spot>) {
        let length = wall.a.distance(wall.b);
        let count = (length / PROBE_STEP).ceil().max(1.0);
        let probes: Vec<_> = (0..count as usize)
            .map(|index| {
                self.probe(wall.a.lerp(wall.b, (index as f32 + 0.5) / count), wall.outward)
            })
            .collect();
        let height = |probe: &Option<Spot>| probe.map(|spot| spot.height);
        for stretch in probes.chunk_by(|a, b| height(a) == height(b)) {
            let last = stretch.len() - 1;
            let span = last as f32 * length / count;
            if last < 2 {
                spots.extend(stretch[last]);
                continue;
            }
            let gaps = ((span / self.settings.spacing).ceil() as usize).clamp(2, last);
            spots.extend((0..=gaps).filter_map(|gap| stretch[gap * last / gaps]));
        }
    }

    fn probe(&self, edge: Vec3, outward: Vec3) -> Option<Spot> {
        let (settings, agent) = (self.settings, self.mesh.settings());
        let near = edge - outward * INSET;
        let position = self.mesh.locate(near, PROBE_STEP, agent.agent_height / 2.0)?.position;
        let ahead = outward * (agent.agent_radius + settings.reach);
        let solid = |from: Vec3, by: Vec3| self.walls.solid_between(from, from + by).is_some();
        if !solid(position + Vec3::Y * settings.low_height, ahead) {
            return None;
        }
        let head = position + Vec3::Y * settings.high_height;
        let aside = outward.cross(Vec3::Y) * settings.corner_distance;
        let is_corner = |aside: Vec3| !solid(head + aside, ahead) && !solid(head, aside);
        let height = if !solid(head, ahead) {
            CoverHeight::Low
        } else if is_corner(aside) || is_corner(-aside) {
            CoverHeight::High
        } else {
            return None;
        };
        Some(Spot { position, height, facing: Some(outward), placed: None })
    }
}
