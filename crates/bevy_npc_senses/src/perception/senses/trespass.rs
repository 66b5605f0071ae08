//! Ground where only some factions may be.

use bevy::prelude::*;

use super::{SensesPlugin, SightSet, Targets};
use crate::{
    annotate::{Annotate, Annotations},
    defs::{DefName, Defs},
    faction::{Faction, FactionDef},
    sim::{AddToStep, NpcStage, PluginNeeds, Poses},
};

/// Metres above its feet at which a character is inside an area or not.
const KNEE: Vec3 = Vec3::new(0.0, 0.3, 0.0);

/// A box round this entity in which only some factions may be. Those who belong there notice anyone
/// else, and guards challenge them.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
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

/// The areas as they are this tick.
#[derive(Resource, Default)]
pub(super) struct Areas(Vec<Area>);

struct Area {
    place: Isometry3d,
    half_size: Vec3,
    factions: Vec<Faction>,
}

impl Areas {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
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
        let is_needed =
            any_with_component::<Restricted>.or_else(|areas: Res<Areas>| !areas.is_empty());
        app.register_type::<Restricted>()
            .init_resource::<Areas>()
            .add_systems(Annotate, annotate)
            .add_to_step(
                NpcStage::Sense,
                mark_trespassers.in_set(SightSet::Describe).run_if(is_needed),
            );
    }
}

fn mark_trespassers(
    restricted: Query<(Entity, &Restricted)>,
    (poses, defs): (Poses, Res<Defs>),
    (mut areas, mut targets): (ResMut<Areas>, ResMut<Targets>),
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
    if !areas.is_empty() {
        for (_, target) in targets.iter_mut() {
            let is_barred = |faction| areas.barring(target.position, faction).next().is_some();
            target.is_out_of_bounds = target.faction.is_some_and(is_barred);
        }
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
