//! A level's lamps, panels, openings, areas and props.

use bevy::prelude::*;
use bevy_npc_senses_defs::Node;
use serde::Deserialize;

use super::level_file::{check_box, check_place};
use crate::{
    alarm::AlarmPanel,
    defs::{DefName, apply, documented},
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

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LampEntry {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// Where it is.
    at: Vec3,
    /// How its light spreads.
    #[serde(default)]
    kind: LampKind,
    /// The direction in which a `Spot` or a `Sun` shines.
    #[serde(default = "down")]
    facing: Vec3,
    /// Metres that its light reaches.
    #[serde(default)]
    range: Option<f32>,
    /// How much light it gives.
    #[serde(default)]
    brightness: Option<f32>,
    /// The angle of a `Spot`'s cone.
    #[serde(default)]
    degrees: Option<f32>,
    /// Whether it starts switched on.
    #[serde(default = "yes")]
    lit: bool,
    /// Whether its state at the start is how it should be, so that a change is evidence.
    #[serde(default)]
    expected: bool,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PanelEntry {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// Where it is.
    pub at: Vec3,
    /// Whether an alarm can be raised at it.
    #[serde(default = "yes")]
    working: bool,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OpeningEntry {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// The position of its middle.
    pub center: Vec3,
    /// Its full size, in metres.
    pub size: Vec3,
    /// Degrees that it is turned about the vertical.
    #[serde(default)]
    yaw: f32,
    /// Whether it starts open.
    #[serde(default = "yes")]
    open: bool,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreaEntry {
    /// What explanations call it.
    #[serde(default)]
    pub name: String,
    /// The position of its middle.
    center: Vec3,
    /// Its full size, in metres.
    size: Vec3,
    /// Degrees that it is turned about the vertical.
    #[serde(default)]
    yaw: f32,
    /// The factions that may be in it. Anyone else trespasses.
    #[serde(default)]
    pub restricted_to: Vec<DefName>,
    /// The kind of ground, which an agent's def may give a cost or avoid.
    #[serde(default)]
    kind: Option<DefName>,
    /// What distance within it is multiplied by when a path is chosen.
    #[serde(default)]
    cost: Option<f32>,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PropEntry {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// Its def in `interests`, which inherits from `"usable_prop"` and has a `need`.
    pub def: DefName,
    /// Where it is.
    pub at: Vec3,
    /// A direction; negative Z if left out.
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
