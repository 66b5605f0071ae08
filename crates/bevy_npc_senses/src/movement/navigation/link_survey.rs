//! Finds drops and vaults by walking the navmesh's edges.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use bevy_npc_senses_nav::{Link, NavMesh, TileCoord, Wall};
use serde::{Deserialize, Serialize};

use super::{LinkKind, Navigation, link::LinkNote, tile_at};
use crate::{
    defs::{apply, documented},
    sim::Problems,
    walls::Walls,
};

const TILES_PER_TICK: usize = 4;
/// Metres between the places that are tried beyond an edge.
const PROBE_STEP: f32 = 0.2;

/// While an entity has this, links of the kinds "drop" and "vault" are found all over the level.
#[apply(documented)]
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GeneratedLinks {
    /// The most metres that an agent jumps down. At 0 there are no drops.
    pub drop: f32,
    /// The most metres of height that it vaults. At 0 there are no vaults.
    pub vault: f32,
    /// The most metres across that it vaults.
    pub vault_width: f32,
    /// About the metres between links along an edge, from 0.5 up.
    pub spacing: f32,
    /// What a metre of such a link counts as.
    pub cost: f32,
}

impl Default for GeneratedLinks {
    fn default() -> Self {
        Self { drop: 3.0, vault: 1.2, vault_width: 0.8, spacing: 2.0, cost: 2.0 }
    }
}

impl GeneratedLinks {
    pub(crate) fn check(&self) -> Result<(), String> {
        let limits = [
            ("drop", self.drop, 0.0..=100.0),
            ("vault", self.vault, 0.0..=10.0),
            ("vault_width", self.vault_width, 0.0..=10.0),
            ("spacing", self.spacing, 0.5..=100.0),
            ("cost", self.cost, 1.0..=1000.0),
        ];
        let wrong = limits.into_iter().find(|(_, value, range)| !range.contains(value));
        wrong.map_or(Ok(()), |(name, value, range)| {
            Err(format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end()))
        })
    }
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct LinkSurvey {
    basis: Option<GeneratedLinks>,
    tiles: BTreeMap<TileCoord, Vec<(Link, LinkNote)>>,
    due: BTreeSet<TileCoord>,
    /// Those in force. They change together, as each change lays the mesh out again.
    pub links: Vec<(Link, LinkNote)>,
}

pub(super) fn is_wanted(wanted: Query<(), With<GeneratedLinks>>, survey: Res<LinkSurvey>) -> bool {
    survey.basis.is_some() || !wanted.is_empty()
}

pub(super) fn survey(
    wanted: Query<&GeneratedLinks>,
    (walls, problems): (Walls, Res<Problems>),
    (mut survey, mut navigation): (ResMut<LinkSurvey>, ResMut<Navigation>),
) {
    let is_sound = |limits: &&GeneratedLinks| {
        let report =
            |cause: &String| problems.report(format!("`GeneratedLinks` is left out: {cause}"));
        limits.check().inspect_err(report).is_ok()
    };
    let limits = wanted.iter().filter(is_sound).max_by(|a, b| a.drop.total_cmp(&b.drop));
    let Some((limits, mesh)) = limits.zip(navigation.mesh()) else {
        *survey = LinkSurvey::default();
        return;
    };
    if survey.basis.as_ref() != Some(limits) {
        (survey.basis, survey.tiles) = (Some(limits.clone()), default());
        survey.due = mesh.tiles().map(|(coord, _)| coord).collect();
    }
    for &TileCoord { x, z } in navigation.new_tiles() {
        let around = (x - 1..=x + 1).flat_map(|x| (z - 1..=z + 1).map(move |z| TileCoord { x, z }));
        survey.due.extend(around);
    }
    let batch: Vec<_> =
        std::iter::from_fn(|| survey.due.pop_first()).take(TILES_PER_TICK).collect();
    if batch.is_empty() {
        return;
    }
    batch.iter().for_each(|tile| _ = survey.tiles.remove(tile));
    let surveyor = Surveyor { mesh, walls: &walls, limits };
    for wall in mesh.walls() {
        let inside = wall.a.midpoint(wall.b) - wall.outward * 0.01;
        let tile = tile_at(inside.xz(), mesh.settings().tile_size());
        if batch.contains(&tile) {
            survey.tiles.entry(tile).or_default().extend(surveyor.links_along(wall));
        }
    }
    if survey.due.is_empty() {
        let found: Vec<_> = survey.tiles.values().flatten().copied().collect();
        navigation.is_settled &= found == survey.links;
        survey.links = found;
    } else {
        navigation.is_settled = false;
    }
}

struct Surveyor<'a, 'w, 's> {
    mesh: &'a NavMesh,
    walls: &'a Walls<'w, 's>,
    limits: &'a GeneratedLinks,
}

impl Surveyor<'_, '_, '_> {
    fn links_along(&self, wall: Wall) -> impl Iterator<Item = (Link, LinkNote)> {
        let length = wall.a.distance(wall.b);
        let radius = self.mesh.settings().agent_radius;
        // The short sides that round a corner would give several links to one place.
        let is_short = length <= 2.0 * radius;
        let count = (length / self.limits.spacing).ceil();
        let link_at = move |share: f32| {
            let from = self.mesh.locate(wall.a.lerp(wall.b, share), PROBE_STEP, 0.5)?.position;
            match is_short {
                true => self.vault(from, wall.outward).filter(|it| self.is_in_window(it)),
                false => self.drop(from, wall.outward).or_else(|| self.vault(from, wall.outward)),
            }
        };
        let tries = (length / count / radius).ceil();
        (0..count as u32).filter_map(move |index| {
            link_at((index as f32 + 0.5) / count).or_else(|| {
                // A window or a gap in a rail may be anywhere along the stretch.
                let shares =
                    (0..tries as u32).map(|it| (index as f32 + (it as f32 + 0.5) / tries) / count);
                let links = shares.map(link_at).skip_while(Option::is_none).map_while(|link| link);
                let links: Vec<_> = links.collect();
                links.get(links.len() / 2).copied()
            })
        })
    }

    /// Whether a vault has walls to both sides.
    fn is_in_window(&self, (link, note): &(Link, LinkNote)) -> bool {
        let aside = (link.to - link.from).cross(Vec3::Y).normalize_or_zero();
        let aside = aside * 3.0 * self.mesh.settings().agent_radius;
        [aside, -aside]
            .iter()
            .all(|it| !self.is_clear(link.from + it, link.to + it, note.clearance))
    }

    fn drop(&self, from: Vec3, outward: Vec3) -> Option<(Link, LinkNote)> {
        let (size, most) = (self.mesh.settings(), self.limits.drop);
        let beyond = from + outward * (2.0 * size.agent_radius + PROBE_STEP);
        let depth = (most + size.max_step) / 2.0;
        let below = beyond - Vec3::Y * depth;
        let is_open = |to: Vec3| self.is_clear(from, to, size.max_step);
        let to =
            self.mesh.locate_where(below, PROBE_STEP, most - depth, |it| is_open(it.position))?;
        Some((Link { from, to: to.position, two_way: false }, self.note("drop", 0.0)))
    }

    fn vault(&self, from: Vec3, outward: Vec3) -> Option<(Link, LinkNote)> {
        let (size, limits) = (self.mesh.settings(), self.limits);
        // It leads both ways, so it is found from one side only.
        if limits.vault <= size.max_step || outward.xz().dot(Vec2::new(0.8, 0.61)) < 0.0 {
            return None;
        }
        let steps = 1..=((limits.vault_width + 2.0 * size.agent_radius) / PROBE_STEP) as u32 + 1;
        let mut probes = steps.map(|step| from + outward * PROBE_STEP * step as f32);
        let to = probes.find_map(|it| self.mesh.locate(it, 0.0, size.max_step))?.position;
        let knee = Vec3::Y * size.max_step;
        self.walls.solid_between(from + knee, to + knee)?;
        let heights = (0..=(limits.vault / 0.1) as u32)
            .rev()
            .map(|step| limits.vault + 0.01 - step as f32 * 0.1);
        let clearance =
            heights.into_iter().find(|&it| it > size.max_step && self.is_clear(from, to, it))?;
        Some((Link { from, to, two_way: true }, self.note("vault", clearance)))
    }

    /// Whether a crouching body gets from one to the other, by going this far up, across and down.
    fn is_clear(&self, from: Vec3, to: Vec3, rise: f32) -> bool {
        let (size, over) = (self.mesh.settings(), from.y.max(to.y) + rise);
        let is_open = |a, b| self.walls.solid_between(a, b).is_none();
        let aside = (to - from).cross(Vec3::Y).normalize_or_zero() * size.agent_radius * 0.5;
        [aside, -aside, Vec3::Y * size.agent_height / 2.0]
            .into_iter()
            .all(|part| is_open(from.with_y(over) + part, to.with_y(over) + part))
            && is_open(to.with_y(over), to + Vec3::Y * size.max_step)
    }

    fn note(&self, kind: &str, clearance: f32) -> LinkNote {
        LinkNote { who: None, kind: LinkKind::named(kind).with_cost(self.limits.cost), clearance }
    }
}
