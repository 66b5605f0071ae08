//! A scenario as plain data, which can be made up, cut down and written out.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::DoorState, scenario::BlockMaterial};
use ron::{extensions::Extensions, ser::PrettyConfig, value::RawValue};
use serde::{Deserialize, Serialize, de::IgnoredAny};

/// The parts of a scenario file that the playtester knows. `docs/scenarios.md` explains the fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Plan {
    pub seed: u64,
    pub seconds: f32,
    pub defs: Option<Box<RawValue>>,
    pub level: Layout,
    pub parts: Vec<Part>,
    pub actors: Vec<Actor>,
    /// In order of time.
    pub timeline: Vec<(f32, Action)>,
    /// Seconds after which the run ends as soon as every guard is back on its round.
    #[serde(skip)]
    pub may_end_after: Option<f32>,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "expect")]
    _expect: IgnoredAny,
}

/// A level.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    /// The first is the ground.
    pub boxes: Vec<Block>,
    /// Its doors.
    pub doors: Vec<DoorLeaf>,
    /// The light away from lamps, if it is night.
    pub ambient: Option<f32>,
    /// Its lamps.
    pub lamps: Vec<Fitting>,
    /// Its alarm panels.
    pub panels: Vec<Fitting>,
    /// Its ponds, fires and restricted ground.
    pub areas: Vec<Area>,
    /// Its ladders and lifts.
    pub links: Vec<Link>,
    /// Its props.
    pub props: Vec<Prop>,
}

/// Something to use, with one slot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Prop {
    pub name: String,
    pub def: String,
    pub at: Vec3,
}

/// A box whose actors are unloaded with it. They must be loaded again on the same tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Part {
    pub name: String,
    pub center: Vec3,
    pub size: Vec3,
}

/// A way between two storeys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Link {
    pub from: Vec3,
    pub to: Vec3,
    pub kind: String,
    pub cost: f32,
}

/// How a lift goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moves {
    /// Its centre at its other stop.
    pub to: Vec3,
}

/// A lamp or a panel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Fitting {
    pub name: String,
    pub at: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub expected: bool,
}

/// Ground of a kind of its own, or for some factions only.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Area {
    pub center: Vec3,
    pub size: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub yaw: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub restricted_to: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<f32>,
}

/// A box of a level.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Block {
    pub name: String,
    pub center: Vec3,
    pub size: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub yaw: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub pitch: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub material: BlockMaterial,
    #[serde(skip_serializing_if = "is_default")]
    pub dynamic: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub moves: Option<Moves>,
}

/// A door of a level.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct DoorLeaf {
    pub name: String,
    pub center: Vec3,
    pub size: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub yaw: f32,
    pub state: DoorState,
    #[serde(skip_serializing_if = "is_default")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub expected: bool,
}

/// What an actor is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants are those of the file")]
pub enum ActorKind {
    #[default]
    Guard,
    Gunman,
    Player,
    Civilian,
    Character,
}

/// One of the cast.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are those of the file")]
pub struct Actor {
    pub name: String,
    pub kind: ActorKind,
    pub at: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub facing: Option<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub def: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub brain: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub faction: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub patrol: Vec<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub wait: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub health: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub disguise: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub schedule: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub talk: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub leader: Option<String>,
}

/// A step of the timeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the variants are those of the file")]
pub enum Action {
    Emit {
        def: String,
        at: Vec3,
        #[serde(default, skip_serializing_if = "is_default")]
        by: Option<String>,
    },
    SetDoor {
        name: String,
        state: DoorState,
    },
    Teleport {
        name: String,
        to: Vec3,
    },
    Walk {
        name: String,
        to: Vec3,
        speed: f32,
    },
    Hit {
        name: String,
        from: Vec3,
        #[serde(default, skip_serializing_if = "is_default")]
        by: Option<String>,
    },
    Injure {
        name: String,
    },
    Kill {
        name: String,
    },
    KnockOut {
        name: String,
    },
    SetLamp {
        name: String,
        lit: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        broken: bool,
    },
    SetPanel {
        name: String,
        working: bool,
    },
    Crime {
        name: String,
        kind: String,
    },
    SetLayer {
        name: String,
        on: bool,
    },
    SetClock {
        time: String,
        rate: f32,
    },
    Unload {
        part: String,
    },
    Load {
        part: String,
    },
}

impl Action {
    /// The name of the actor, or the part of the level, that it needs.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Emit { by, .. } => by.as_deref(),
            Self::SetDoor { name, .. }
            | Self::Teleport { name, .. }
            | Self::Walk { name, .. }
            | Self::Hit { name, .. }
            | Self::SetLamp { name, .. }
            | Self::SetPanel { name, .. }
            | Self::Injure { name }
            | Self::KnockOut { name }
            | Self::Crime { name, .. }
            | Self::Kill { name } => Some(name),
            Self::SetLayer { .. }
            | Self::SetClock { .. }
            | Self::Unload { .. }
            | Self::Load { .. } => None,
        }
    }

    pub(super) fn place_mut(&mut self) -> Option<&mut Vec3> {
        match self {
            Self::Emit { at: place, .. }
            | Self::Teleport { to: place, .. }
            | Self::Walk { to: place, .. }
            | Self::Hit { from: place, .. } => Some(place),
            _ => None,
        }
    }
}

impl Plan {
    /// Reads a scenario. One with a part that the playtester cannot judge is refused.
    pub fn parse(text: &str) -> Result<Self, ron::error::SpannedError> {
        let mut plan: Self = dialect().from_str(text)?;
        plan.timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(plan)
    }

    /// The scenario file, with one item on each line.
    pub fn to_text(&self) -> String {
        let defs = self.defs.as_ref().map(|defs| format!("    defs: {},\n", defs.trim().get_ron()));
        format!(
            "(\n    seed: {},\n    seconds: {},\n{}    level: (\n{}{}{}{}{}{}{}{}    ),\n{}{}{})\n",
            self.seed,
            self.seconds,
            defs.unwrap_or_default(),
            list("        ", "boxes", &self.level.boxes),
            list("        ", "doors", &self.level.doors),
            self.level.ambient.map(|it| format!("        ambient: {it},\n")).unwrap_or_default(),
            list("        ", "lamps", &self.level.lamps),
            list("        ", "panels", &self.level.panels),
            list("        ", "areas", &self.level.areas),
            list("        ", "links", &self.level.links),
            list("        ", "props", &self.level.props),
            list("    ", "parts", &self.parts),
            list("    ", "actors", &self.actors),
            list("    ", "timeline", &self.timeline),
        )
    }
}

fn dialect() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn list(indent: &str, name: &str, items: &[impl Serialize]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let line = |item| {
        let text = dialect().to_string_pretty(item, PrettyConfig::new().depth_limit(0));
        format!("{indent}    {},\n", text.expect("plain data can be written"))
    };
    format!("{indent}{name}: [\n{}{indent}],\n", items.iter().map(line).collect::<String>())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
