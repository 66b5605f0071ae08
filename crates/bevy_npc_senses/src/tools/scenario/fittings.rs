//! A level's lamps, panels, openings, areas and props.

use bevy::prelude::*;
use bevy_npc_senses_defs::Node;
use serde::Deserialize;

use super::level_file::{check_box, check_place};
use crate::{
    alarm::AlarmPanel,
    defs::DefName,
    evidence::Expected,
    light::{Ambient, Lamp, LampKind},
    navigation::{AREA_COSTS, GeneratedLinks, NavArea},
    props::Prop,
    senses::Restricted,
    walls::Opening,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Fittings {
    pub ambient: Option<f32>,
    pub lamps: Vec<LampEntry>,
    pub panels: Vec<PanelEntry>,
    pub openings: Vec<OpeningEntry>,
    pub areas: Vec<AreaEntry>,
    pub props: Vec<(PropEntry, Node)>,
    pub generated_links: Option<GeneratedLinks>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LampEntry {
    #[serde(default)]
    pub name: String,
    at: Vec3,
    #[serde(default)]
    kind: LampKind,
    #[serde(default = "down")]
    facing: Vec3,
    #[serde(default)]
    range: Option<f32>,
    #[serde(default)]
    brightness: Option<f32>,
    #[serde(default)]
    degrees: Option<f32>,
    #[serde(default = "yes")]
    lit: bool,
    #[serde(default)]
    expected: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PanelEntry {
    #[serde(default)]
    pub name: String,
    pub at: Vec3,
    #[serde(default = "yes")]
    working: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OpeningEntry {
    #[serde(default)]
    pub name: String,
    pub center: Vec3,
    pub size: Vec3,
    #[serde(default)]
    yaw: f32,
    #[serde(default = "yes")]
    open: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreaEntry {
    #[serde(default)]
    pub name: String,
    center: Vec3,
    size: Vec3,
    #[serde(default)]
    yaw: f32,
    #[serde(default)]
    pub restricted_to: Vec<DefName>,
    #[serde(default)]
    kind: Option<DefName>,
    #[serde(default)]
    cost: Option<f32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PropEntry {
    #[serde(default)]
    pub name: String,
    pub def: DefName,
    pub at: Vec3,
    #[serde(default = "super::level::forward")]
    facing: Vec3,
}

impl PropEntry {
    pub fn check(&self) -> Result<(), String> {
        check_place(self.at)?;
        self.facing
            .xz()
            .try_normalize()
            .map(drop)
            .ok_or("`facing` must point somewhere other than straight up or down".to_owned())
    }
}

fn turned(center: Vec3, yaw: f32) -> Transform {
    Transform::from_translation(center).with_rotation(Quat::from_rotation_y(yaw.to_radians()))
}

pub(super) fn yes() -> bool {
    true
}

fn down() -> Vec3 {
    Vec3::NEG_Y
}

pub(super) fn check_range(field: &str, value: Option<f32>, most: f32) -> Result<(), String> {
    match value {
        Some(value) if !(0.0..=most).contains(&value) => {
            Err(format!("`{field}` must be from 0 to {most}, not {value}"))
        }
        _ => Ok(()),
    }
}

impl LampEntry {
    pub fn check(&self) -> Result<(), String> {
        check_place(self.at)?;
        check_range("range", self.range, 10_000.0)?;
        check_range("brightness", self.brightness, 1.0)?;
        check_range("degrees", self.degrees, 360.0)?;
        self.facing.try_normalize().map(drop).ok_or("`facing` must point somewhere".to_owned())
    }

    fn lamp(&self) -> Lamp {
        let mut lamp = Lamp::default();
        (lamp.kind, lamp.lit) = (self.kind, self.lit);
        lamp.range = self.range.unwrap_or(lamp.range);
        lamp.brightness = self.brightness.unwrap_or(lamp.brightness);
        lamp.degrees = self.degrees.unwrap_or(lamp.degrees);
        lamp
    }
}

impl AreaEntry {
    pub fn check(&self) -> Result<(), String> {
        if self.restricted_to.is_empty() && self.ground().is_none() {
            return Err(
                "an area needs a `cost`, a `kind`, or a faction in `restricted_to`".to_owned()
            );
        }
        if let Some(cost) = self.cost.filter(|cost| !AREA_COSTS.contains(cost)) {
            return Err(format!("`cost` must be from 0.01 to 1000, not {cost}"));
        }
        check_box(self.center, self.size)
    }

    /// `None` if it is only restricted.
    pub fn ground(&self) -> Option<NavArea> {
        (self.kind.is_some() || self.cost.is_some()).then(|| {
            NavArea::new(self.kind.unwrap_or_default(), self.size, self.cost.unwrap_or(1.0))
        })
    }

    pub fn transform(&self) -> Transform {
        turned(self.center, self.yaw)
    }
}

impl Fittings {
    pub fn spawn(&self, commands: &mut Commands) -> Vec<Entity> {
        let name =
            |name: &str, or: &str| Name::new(if name.is_empty() { or } else { name }.to_owned());
        let mut spawned = Vec::new();
        spawned.extend(
            self.ambient.map(|it| commands.spawn((Name::new("ambient"), Ambient::new(it))).id()),
        );
        for lamp in &self.lamps {
            let place = Transform::from_translation(lamp.at).looking_to(lamp.facing, Vec3::Y);
            let mut entity = commands.spawn((name(&lamp.name, "a lamp"), place, lamp.lamp()));
            spawned.push(entity.insert_if(Expected::default(), || lamp.expected).id());
        }
        for entry in &self.panels {
            let panel = AlarmPanel { working: entry.working, ..default() };
            spawned.push(
                commands.spawn((name(&entry.name, "a panel"), turned(entry.at, 0.0), panel)).id(),
            );
        }
        for &OpeningEntry { name: ref called, center, size, yaw, open } in &self.openings {
            let parts = (name(called, "an opening"), turned(center, yaw), Opening { size, open });
            spawned.push(commands.spawn(parts).id());
        }
        for area in &self.areas {
            let only = Restricted::to(area.restricted_to.iter().map(|it| it.as_str()), area.size);
            let mut entity = commands.spawn((name(&area.name, "an area"), area.transform()));
            entity.insert_if(only, || !area.restricted_to.is_empty());
            area.ground().into_iter().for_each(|ground| _ = entity.insert(ground));
            spawned.push(entity.id());
        }
        for (prop, _) in &self.props {
            let place =
                Transform::from_translation(prop.at).looking_to(prop.facing.with_y(0.0), Vec3::Y);
            spawned.push(
                commands
                    .spawn((name(&prop.name, prop.def.as_str()), place, Prop::from_def(prop.def)))
                    .id(),
            );
        }
        let generated = self.generated_links.iter().cloned();
        spawned.extend(generated.map(|it| commands.spawn((Name::new("generated links"), it)).id()));
        spawned
    }
}
