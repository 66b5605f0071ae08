//! Reads scenario files.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_npc_senses_defs::{Fault, Faults, Field, Node};
use serde::Deserialize;

use super::{
    Level,
    cast::Cast,
    expect::Expectation,
    fittings::check_range,
    level::forward,
    level_file::{check_box, located_list, named_file, open_mesh},
    town::{PartEntry, read_clock},
};
use crate::{
    defs::{DefName, Defs, apply, documented},
    navigation::DoorState,
    schedule::{DayClock, TimeOfDay},
};

const NEWEST_VERSION: u32 = 1;
const FIELDS: [&str; 11] = [
    "version", "seed", "seconds", "defs", "level", "actors", "timeline", "expect", "detail",
    "clock", "parts",
];
const USUAL_SECONDS: f64 = 30.0;
const MOST_SECONDS: f64 = 86_400.0;
const MOST_WARNINGS: usize = 10;

/// A scenario that has passed every check. Add it to an app as a plugin to run it.
#[derive(Clone, Debug, Resource)]
pub struct Scenario {
    /// The seed of the run.
    pub seed: u64,
    pub(super) seconds: f64,
    /// Metres round each player that have full detail, if not all does.
    pub(super) detail: Option<f32>,
    pub(super) clock: Option<DayClock>,
    pub(super) parts: Vec<PartEntry>,
    pub(super) level: Level,
    pub(super) actors: Vec<Actor>,
    /// In order of time.
    pub(super) timeline: Vec<(f64, Action)>,
    pub(super) expectations: Vec<(Expectation, Node)>,
    /// The whole file, as it is written.
    pub(super) source: Node,
    files: Vec<PathBuf>,
    warnings: Faults,
}

#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum ActorKind {
    /// Holds a post or patrols, looks into what it notices, and fights.
    Guard,
    /// Stands still unless the timeline moves it. It is hostile to guards and gunmen.
    Player,
    /// Grazes with its flock.
    Sheep,
    /// Hunts sheep, and acts as one while it is watched.
    Wolf,
    /// Fights from cover.
    Gunman,
    /// Fears the player, and trusts guards.
    Civilian,
    /// It has nothing but its brain.
    Character,
}

impl ActorKind {
    /// The section that holds its defs, and the built-in one.
    pub fn defs(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Guard => Some(("guards", "guard")),
            Self::Sheep => Some(("sheep", "sheep")),
            Self::Wolf => Some(("wolves", "wolf")),
            Self::Gunman => Some(("gunmen", "gunman")),
            Self::Civilian => Some(("civilians", "civilian")),
            Self::Player | Self::Character => None,
        }
    }
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Actor {
    /// What the timeline and expectations call it.
    pub name: String,
    /// What sort of character it is.
    pub kind: ActorKind,
    /// Where its feet are.
    pub at: Vec3,
    /// A direction; negative Z if left out.
    #[serde(default = "forward")]
    pub facing: Vec3,
    /// A def of its kind, in place of the built-in one.
    #[serde(default)]
    pub def: Option<DefName>,
    /// The brain that it runs on.
    #[serde(default)]
    pub brain: Option<DefName>,
    /// Its side.
    #[serde(default)]
    pub faction: Option<DefName>,
    /// The stops of its patrol. With none it holds its post.
    #[serde(default)]
    pub patrol: Vec<Vec3>,
    /// Seconds that it waits at each stop.
    #[serde(default)]
    pub wait: f32,
    /// The keys that it carries.
    #[serde(default)]
    pub keys: Vec<DefName>,
    /// The shots or blows that kill it. If left out, it takes no damage.
    #[serde(default)]
    pub health: Option<u32>,
    /// The faction that it is dressed as.
    #[serde(default)]
    pub disguise: Option<DefName>,
    /// Its post, if that is not where it starts.
    #[serde(default)]
    pub post: Option<Vec3>,
    /// Its day.
    #[serde(default)]
    pub schedule: Option<DefName>,
    /// How it makes conversation.
    #[serde(default)]
    pub talk: Option<DefName>,
    /// The actor that it follows.
    #[serde(default)]
    pub leader: Option<String>,
    /// Whether its steps are heard.
    #[serde(default)]
    pub footsteps: bool,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Action {
    /// Makes a noise or another point of this `def`, `at` a place.
    Emit {
        def: DefName,
        at: Vec3,
        #[serde(default)]
        loudness: Option<f32>,
        #[serde(default)]
        by: Option<String>,
    },
    /// Opens, closes or locks a door.
    SetDoor {
        name: String,
        state: DoorState,
        /// Of several doors with that name, only the one nearest to this.
        #[serde(default)]
        at: Option<Vec3>,
    },
    /// Makes an actor crouch, or stand up again with `on: false`.
    Crouch {
        name: String,
        #[serde(default = "super::fittings::yes")]
        on: bool,
        /// The share of its height that is left.
        #[serde(default)]
        stature: Option<f32>,
    },
    /// Puts an actor, box, door, lamp, panel or prop somewhere else.
    Teleport { name: String, to: Vec3 },
    /// Moves an actor in a straight line, at `speed` metres a second.
    Walk { name: String, to: Vec3, speed: f32 },
    /// Turns an actor to a direction.
    Face { name: String, facing: Vec3 },
    /// Takes away an actor, box, door, lamp, panel or prop.
    Despawn { name: String },
    /// Hits an actor `from` a place. It is an attack if it says `by` whom.
    Hit {
        name: String,
        from: Vec3,
        #[serde(default)]
        by: Option<String>,
    },
    /// Makes an actor injured.
    Injure { name: String },
    /// Kills an actor. It is an attack if it says `by` whom.
    Kill {
        name: String,
        #[serde(default)]
        by: Option<String>,
    },
    /// Stops an actor from sensing and acting.
    Suspend { name: String },
    /// Ends a `Suspend`.
    Resume { name: String },
    /// Knocks an actor out. It is an attack if it says `by` whom.
    KnockOut {
        name: String,
        #[serde(default)]
        by: Option<String>,
    },
    /// Brings round an actor who is knocked out.
    Wake { name: String },
    /// Dresses an actor as one of a `faction`.
    Disguise { name: String, faction: DefName },
    /// Switches a lamp on or off, or breaks it.
    SetLamp {
        name: String,
        lit: bool,
        #[serde(default)]
        broken: bool,
    },
    /// Disables or mends an alarm panel.
    SetPanel { name: String, working: bool },
    /// Opens or shuts an opening.
    SetOpening { name: String, open: bool },
    /// Raises the guards' alarm `at` a place.
    RaiseAlarm { at: Vec3 },
    /// Ends the guards' alarm.
    EndAlarm,
    /// Has an actor commit a crime of this `kind`, perhaps `against` another.
    Crime {
        name: String,
        kind: DefName,
        #[serde(default)]
        against: Option<String>,
    },
    /// Has a `key` stolen from an actor `by` another.
    PickPocket { name: String, key: DefName, by: String },
    /// Has a body or a hostage held `by` another actor.
    Hold { name: String, by: String },
    /// Ends a `Hold`.
    LetGo { name: String },
    /// Puts a layer of defs on, or takes it off.
    SetLayer { name: String, on: bool },
    /// Sets the `time` of day, the clock's `rate`, or both.
    SetClock {
        #[serde(default)]
        time: Option<TimeOfDay>,
        #[serde(default)]
        rate: Option<f32>,
    },
    /// Skips to a `time` of day.
    SkipTo { time: TimeOfDay },
    /// Unloads one of the scenario's `parts`.
    Unload { part: String },
    /// Loads one of the scenario's `parts` again.
    Load { part: String },
}

impl Action {
    /// Whether it moves this actor, or takes it away.
    pub fn moves(&self, actor: &str) -> bool {
        matches!(
            self,
            Self::Teleport { .. } | Self::Walk { .. } | Self::Crouch { .. } | Self::Despawn { .. }
        ) && self.subject() == Some(actor)
    }

    /// The name of the other actor in it, if it has one.
    pub fn other(&self) -> Option<&str> {
        match self {
            Self::Hit { by, .. }
            | Self::Kill { by, .. }
            | Self::KnockOut { by, .. }
            | Self::Crime { against: by, .. } => by.as_deref(),
            Self::PickPocket { by, .. } | Self::Hold { by, .. } => Some(by),
            _ => None,
        }
    }

    /// The name of what it acts on.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Emit { by, .. } => by.as_deref(),
            Self::RaiseAlarm { .. }
            | Self::EndAlarm
            | Self::SetLayer { .. }
            | Self::SetClock { .. }
            | Self::SkipTo { .. }
            | Self::Unload { .. }
            | Self::Load { .. } => None,
            Self::SetDoor { name, .. }
            | Self::SetLamp { name, .. }
            | Self::SetPanel { name, .. }
            | Self::SetOpening { name, .. }
            | Self::Disguise { name, .. }
            | Self::KnockOut { name, .. }
            | Self::Crime { name, .. }
            | Self::PickPocket { name, .. }
            | Self::Hold { name, .. }
            | Self::LetGo { name }
            | Self::Wake { name }
            | Self::Teleport { name, .. }
            | Self::Walk { name, .. }
            | Self::Face { name, .. }
            | Self::Crouch { name, .. }
            | Self::Despawn { name }
            | Self::Hit { name, .. }
            | Self::Injure { name }
            | Self::Kill { name, .. }
            | Self::Suspend { name }
            | Self::Resume { name } => Some(name),
        }
    }
}

impl Scenario {
    /// Reads a scenario file, and loads the defs that it brings into `defs`.
    pub fn open(path: impl AsRef<Path>, defs: &mut Defs) -> Result<Self, Faults> {
        let mut scenario = Self::read(&Node::open(path.as_ref())?, defs)?;
        scenario.files.push(path.as_ref().to_owned());
        Ok(scenario)
    }

    /// Like [`Self::open`], from text. Files that it names are looked for beside `file_name`.
    pub fn parse(file_name: &str, text: &str, defs: &mut Defs) -> Result<Self, Faults> {
        Self::read(&Node::read(file_name, text.as_bytes())?, defs)
    }

    /// Seconds that it runs for.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The files that were read for it: its own, its def files, and [its level's](Level::files).
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(self.level.files())
    }

    /// What is allowed but is surely a mistake, such as an action after the end.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// The actors' names.
    pub fn actors(&self) -> impl Iterator<Item = &str> {
        self.actors.iter().map(|actor| actor.name.as_str())
    }

    pub(super) fn read(file: &Node, defs: &mut Defs) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        let fields = file.fields(&mut faults);
        let field = |name: &str| fields.iter().find(|field| field.name == name);
        for unknown in fields.iter().filter(|field| !FIELDS.contains(&field.name.as_str())) {
            faults.push(unknown.unknown("the scenario", FIELDS));
        }
        if let Some(version) = field("version") {
            version.value.check_version(NEWEST_VERSION)?;
        }
        let seed = field("seed").and_then(|seed| faults.keep(seed.value.parse())).unwrap_or(0);
        let seconds = field("seconds")
            .map_or(Some(USUAL_SECONDS), |seconds| faults.keep(read_seconds(&seconds.value)))
            .unwrap_or(MOST_SECONDS);
        let detail = field("detail").and_then(|detail| {
            let metres = faults.keep(detail.value.parse())?;
            let checked = check_range("detail", Some(metres), 10_000.0);
            faults.keep(checked.map(|()| metres).map_err(|cause| detail.value.fault(cause)))
        });
        let clock = field("clock").and_then(|clock| faults.keep(read_clock(&clock.value)));
        let parts = field("parts").map(|list| {
            located_list(list, &mut faults, |it: &PartEntry| check_box(it.center, it.size))
        });
        let parts = parts.into_iter().flatten().map(|(part, _)| part).collect();
        let def_files = faults.keep(load_defs(field("defs"), defs));
        let defs_are_whole = def_files.is_some();
        let level = field("level")
            .map_or_else(|| Some(Level::default()), |level| faults.keep(read_level(&level.value)));
        let level_is_whole = level.is_some();
        let mut scenario = Self {
            seed,
            seconds,
            detail,
            clock,
            parts,
            level: level.unwrap_or_default(),
            actors: Vec::new(),
            timeline: Vec::new(),
            expectations: Vec::new(),
            source: file.clone(),
            files: def_files.unwrap_or_default(),
            warnings: default(),
        };

        let names =
            field("actors").map_or_else(Vec::new, |actors| actor_names(actors, &mut faults));
        let cast = Cast {
            scenario: &scenario,
            actors: names,
            defs: defs_are_whole.then_some(&*defs),
            level_is_whole,
        };
        for (faction, node) in &scenario.level.factions {
            faults.keep(cast.def("factions", *faction).map_err(|cause| node.fault(cause)));
        }
        for (prop, node) in &scenario.level.fittings.props {
            faults.keep(cast.check_prop(prop.def).map_err(|cause| node.fault(cause)));
        }
        let actors = field("actors")
            .map(|list| located_list(list, &mut faults, |actor| cast.check_actor(actor)));
        let timeline = field("timeline")
            .map(|list| located_list(list, &mut faults, |action| cast.check_action(action)));
        let expectations = field("expect").map(|list| {
            located_list(list, &mut faults, |expectation: &Expectation| expectation.check(&cast))
        });
        for ((time, _), node) in
            timeline.iter().flatten().filter(|it| it.0.0 > seconds).take(MOST_WARNINGS)
        {
            scenario.warnings.push(node.fault(format!(
                "warning: this is due at {time} s, but the scenario ends at {seconds} s"
            )));
        }
        for (actor, node) in actors.into_iter().flatten() {
            scenario.level.written.push((actor.at, node));
            scenario.actors.push(actor);
        }
        scenario.timeline = timeline.into_iter().flatten().map(|(action, _)| action).collect();
        scenario.timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
        scenario.expectations = expectations.unwrap_or_default();
        faults.or(scenario)
    }
}

fn read_seconds(node: &Node) -> Result<f64, Fault> {
    match node.parse()? {
        seconds @ 0.0..=MOST_SECONDS => Ok(seconds),
        seconds => {
            Err(node.fault(format!("`seconds` must be from 0 to {MOST_SECONDS}, not {seconds}")))
        }
    }
}

fn read_level(node: &Node) -> Result<Level, Faults> {
    if node.parse::<String>().is_ok() {
        return Level::open_to_play(&named_file(node)?);
    }
    Level::read_whole(node, open_mesh)
}

/// `defs` is written in place, or names a file or a list of them. A file named twice counts once.
/// Returns the files that it read.
fn load_defs(field: Option<&Field>, defs: &mut Defs) -> Result<Vec<PathBuf>, Faults> {
    let mut faults = Faults::default();
    let sources = match field.map(|field| &field.value) {
        Some(list) if list.text().starts_with('[') => list.items(&mut faults),
        other => other.into_iter().cloned().collect(),
    };
    let mut seen = std::collections::BTreeSet::new();
    let mut read = |node: Node| {
        if node.parse::<String>().is_err() {
            return Ok(Some(node));
        }
        let path = named_file(&node)?;
        let real = path.canonicalize().map_err(|error| node.fault(error))?;
        seen.insert(real).then(|| Node::open(&path)).transpose()
    };
    let files: Vec<_> = sources.into_iter().filter_map(|node| faults.keep(read(node))?).collect();
    defs.load_all(faults.or(files)?)?;
    Ok(seen.into_iter().collect())
}

fn actor_names(actors: &Field, faults: &mut Faults) -> Vec<String> {
    let mut names = std::collections::BTreeSet::new();
    // The actors' own faults are found when they are read whole.
    let mut later = Faults::default();
    for actor in actors.value.items(&mut later) {
        let written = actor.fields(&mut later).into_iter().find(|field| field.name == "name");
        if let Some((name, node)) =
            written.and_then(|field| Some((field.value.parse::<String>().ok()?, field.value)))
            && !names.insert(name.clone())
        {
            faults.push(node.fault(format!("duplicate actor name \"{name}\"")));
        }
    }
    names.into_iter().collect()
}
