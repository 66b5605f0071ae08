//! Ground where only some factions may be.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Disguise, Memory, SensesPlugin, SightSet, Targets};
use crate::{
    annotate::{Annotate, Annotations},
    defs::{DefName, Defs},
    faction::{Faction, FactionDef},
    navigation::{NavAgent, OffLimits, Outsider, mesh::Volume},
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, PluginNeeds, Poses, PrepareSet, Simulation},
};

/// Metres above its feet at which a character is inside an area or not.
const KNEE: Vec3 = Vec3::new(0.0, 0.3, 0.0);
/// Metres that paths keep from an area, so that a walk along its side is no trespass.
const BERTH: Vec3 = Vec3::new(0.25, 0.0, 0.25);

/// A box round this entity in which only some factions may be. Those who belong there notice anyone
/// else, and guards challenge them. Characters of other factions plan their paths round it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
#[doc(alias = "restricted area", alias = "trespass")]
pub struct Restricted {
    /// Its full size in metres, before its transform's scale.
    pub size: Vec3,
    /// The factions that may be there, with commas between the names.
    pub to: String,
}

/// A cube of 2 m, as an empty is in Blender, for guards only.
impl Default for Restricted {
    fn default() -> Self {
        Self::to(["guards"], Vec3::splat(2.0))
    }
}

impl Restricted {
    /// A box of this full size in metres, for these factions only.
    pub fn to<'a>(factions: impl IntoIterator<Item = &'a str>, size: Vec3) -> Self {
        Self { size, to: factions.into_iter().collect::<Vec<_>>().join(",") }
    }
}

/// On a character who has been told to leave restricted ground. It does, and keeps off for a time.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[doc(hidden)]
pub struct WarnedOff {
    /// By [`Simulation::now`].
    pub until: f64,
}

/// The areas as they are this tick.
#[derive(Resource, Default)]
pub(crate) struct Areas(Vec<Area>);

struct Area {
    place: Isometry3d,
    half_size: Vec3,
    factions: Vec<Faction>,
}

impl Areas {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether someone of this faction is anywhere that it may not be.
    pub fn bar(&self, feet: Vec3, faction: Faction) -> bool {
        self.barring(feet, faction).next().is_some()
    }

    /// The areas that bar someone of this faction from standing here.
    fn barring(&self, feet: Vec3, faction: Faction) -> impl Iterator<Item = &Area> {
        self.0.iter().filter(move |area| {
            let local = Vec3::from(area.place.inverse_transform_point(feet + KNEE));
            local.abs().cmple(area.half_size).all() && !area.factions.contains(&faction)
        })
    }

    /// Whether `theirs` may not stand here, on ground where `ours` belongs.
    pub fn forbid(&self, feet: Vec3, theirs: Faction, ours: Faction) -> bool {
        self.barring(feet, theirs).any(|area| area.factions.contains(&ours))
    }
}

/// [`Restricted`]. Without it, anyone may be anywhere.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct TrespassPlugin {}

impl Plugin for TrespassPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().withdraws::<Restricted>() {
            return;
        }
        let has_areas = |areas: Res<Areas>| !areas.is_empty();
        let is_needed = any_with_component::<Restricted>.or_else(has_areas);
        app.register_type::<Restricted>()
            .init_resource::<Areas>()
            .save_component::<WarnedOff>("npc_warned_off")
            .add_to_step(
                PrepareSet::Bodies,
                (list_areas, keep_agents_off).chain().run_if(is_needed),
            )
            .add_systems(Annotate, annotate)
            .add_to_step(
                NpcStage::Sense,
                mark_trespassers.in_set(SightSet::Describe).run_if(has_areas),
            );
    }
}

fn list_areas(
    restricted: Query<(Entity, &Restricted)>,
    (poses, defs): (Poses, Res<Defs>),
    (mut areas, off_limits): (ResMut<Areas>, Option<ResMut<OffLimits>>),
) {
    areas.0.clear();
    areas.0.extend(restricted.iter().filter_map(|(entity, area)| {
        let pose = poses.of(entity)?;
        let names = DefName::list(&area.to);
        let known = names.filter(|name| defs.of::<FactionDef>().require(*name).is_some());
        Some(Area {
            place: pose.to_isometry(),
            half_size: (area.size * pose.scale).abs() / 2.0,
            factions: known.map(Faction).collect(),
        })
    }));
    // They have no ids, so their places give the order.
    areas.0.sort_by_cached_key(|area| {
        let numbers = [area.place.translation.into(), area.half_size]
            .map(|it| it.to_array().map(f32::to_bits));
        (numbers, area.factions.clone())
    });
    if let Some(mut off_limits) = off_limits {
        let sound = areas.0.iter().filter(|area| area.half_size.is_finite());
        let ground = |area: &Area| {
            let center = Vec3::from(area.place.translation) - KNEE;
            let volume = Volume::new(center, area.half_size + BERTH, area.place.rotation);
            (volume, area.factions.iter().map(|faction| faction.0).collect())
        };
        off_limits.0 = sound.map(ground).collect();
    }
}

/// One who is fighting or fleeing goes wherever it must.
fn keep_agents_off(
    mut agents: Query<(
        Entity,
        &Faction,
        Option<&Disguise>,
        Option<&WarnedOff>,
        &Memory,
        &mut NavAgent,
    )>,
    (areas, sim): (Res<Areas>, Res<Simulation>),
    mut commands: Commands,
) {
    for (entity, faction, disguise, warned, memory, mut agent) in &mut agents {
        let is_warned = warned.is_some_and(|it| sim.now() < it.until);
        if warned.is_some() && !is_warned {
            commands.entity(entity).try_remove::<WarnedOff>();
        }
        let faction = disguise.map_or(faction.0, |it| it.faction);
        let is_outsider = areas.0.iter().any(|area| !area.factions.contains(&Faction(faction)));
        let heeds = is_outsider && memory.threat().is_none();
        NavAgent::heed_bounds(&mut agent, heeds.then_some(Outsider { faction, is_warned }));
    }
}

fn mark_trespassers(areas: Res<Areas>, mut targets: ResMut<Targets>) {
    for (_, target) in targets.iter_mut() {
        let is_barred = |faction| areas.bar(target.position, faction);
        target.stands_out |= target.faction.is_some_and(is_barred);
    }
}

fn annotate(areas: Res<Areas>, mut notes: ResMut<Annotations>) {
    const CORNERS: [(f32, f32); 5] = [(-1., -1.), (1., -1.), (1., 1.), (-1., 1.), (-1., -1.)];
    for area in &areas.0 {
        let corners = CORNERS.map(|(x, z)| area.place * (area.half_size * Vec3::new(x, 0.0, z)));
        for side in corners.windows(2) {
            notes.segment(side[0], side[1], [248, 113, 113, 200]);
        }
    }
}
