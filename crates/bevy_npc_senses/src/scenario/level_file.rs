//! Reads and checks level files.

use std::path::Path;

use bevy::prelude::*;
use bevy_npc_senses_defs::{Fault, Faults, Field, Node};
use bevy_npc_senses_nav::{BakeSettings, import::read_level};
use serde::de::DeserializeOwned;

use super::{
    fittings::{AreaEntry, LampEntry, OpeningEntry, PanelEntry, check_range},
    level::{Block, BlockMaterial, DoorEntry, Level, LinkEntry, Marker, Stairs},
};
use crate::navigation::GeneratedLinks;

const NEWEST_VERSION: u32 = 1;
const FIELDS: [&str; 13] = [
    "version",
    "boxes",
    "stairs",
    "doors",
    "links",
    "markers",
    "mesh",
    "ambient",
    "lamps",
    "panels",
    "openings",
    "areas",
    "generated_links",
];
/// Metres from the origin. Past this, `f32` positions are too coarse to walk on.
const FARTHEST: f32 = 10_000.0;
/// Metres that one flight of stairs may rise.
const TALLEST_FLIGHT: f32 = 100.0;
/// Steps in all of a level's stairs. Each becomes a collider.
const MOST_STEPS: usize = 10_000;

impl Level {
    /// Reads a level in RON, or a mesh: OBJ, glTF, or a Moving AI `.map`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Faults> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            let mut faults = Faults::default();
            let level = Self::read(&Node::open(path)?, &mut faults);
            return faults.or(level);
        }
        let meshes = read_level(path).map_err(|error| {
            let mut fault = Fault::in_file(error.file.display(), error.cause);
            (fault.line, fault.column) = error.line.map_or((0, 0), |line| (line, 1));
            fault
        })?;
        Ok(Self { meshes, ..default() })
    }

    /// Like [`Self::open`], but also refuses a mesh that is too large for the default settings.
    pub(super) fn open_to_play(path: &Path) -> Result<Self, Faults> {
        let level = Self::open(path)?;
        level.check_extent(&default()).map_err(|cause| Fault::in_file(path.display(), cause))?;
        Ok(level)
    }

    /// Reads a level from RON text. A mesh that it names is looked for beside `file_name`.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        let level = Self::read(&Node::read(file_name, text.as_bytes())?, &mut faults);
        faults.or(level)
    }

    pub(super) fn read(node: &Node, faults: &mut Faults) -> Self {
        let mut level = Self::default();
        for field in node.fields(faults) {
            match field.name.as_str() {
                "version" => _ = faults.keep(field.value.check_version(NEWEST_VERSION)),
                "boxes" => level.boxes.extend(list(&field, faults, check_block)),
                "stairs" => {
                    let flights = list(&field, faults, check_stairs);
                    let mut steps = flights.iter().flat_map(Stairs::steps);
                    level.boxes.extend(steps.by_ref().take(MOST_STEPS));
                    if steps.next().is_some() {
                        faults.push(field.key.fault(format!("the stairs have more than {MOST_STEPS} steps between them, which is the limit")));
                    }
                }
                "doors" => {
                    let check = |door: &DoorEntry| check_box(door.center, door.size);
                    for (door, node) in located_list(&field, faults, check) {
                        level.written.push((door.center, node));
                        level.doors.push(door);
                    }
                }
                "links" => {
                    level.links = list(&field, faults, |link: &LinkEntry| {
                        if let Some(cost) = link.cost.filter(|cost| !(1.0..=1000.0).contains(cost))
                        {
                            return Err(format!("`cost` must be from 1 to 1000, not {cost}"));
                        }
                        check_place(link.from).and(check_place(link.to))
                    })
                }
                "markers" => {
                    level.markers = list(&field, faults, |marker: &Marker| check_place(marker.at))
                }
                "ambient" => {
                    let light = field.value.parse().and_then(|light| {
                        let checked = check_range("ambient", light, 1.0);
                        checked.map(|()| light).map_err(|cause| field.value.fault(cause))
                    });
                    level.fittings.ambient = faults.keep(light).flatten();
                }
                "generated_links" => {
                    let limits = field.value.parse().and_then(|limits: GeneratedLinks| {
                        limits.check().map(|()| limits).map_err(|cause| field.value.fault(cause))
                    });
                    level.fittings.generated_links = faults.keep(limits);
                }
                "lamps" => level.fittings.lamps = list(&field, faults, LampEntry::check),
                "panels" => {
                    for (panel, node) in
                        located_list(&field, faults, |it: &PanelEntry| check_place(it.at))
                    {
                        level.written.push((panel.at, node));
                        level.fittings.panels.push(panel);
                    }
                }
                "openings" => {
                    level.fittings.openings =
                        list(&field, faults, |it: &OpeningEntry| check_box(it.center, it.size))
                }
                "areas" => {
                    for (area, node) in located_list(&field, faults, AreaEntry::check) {
                        level
                            .factions
                            .extend(area.restricted_to.iter().map(|it| (*it, node.clone())));
                        level.fittings.areas.push(area);
                    }
                }
                "mesh" => {
                    let mesh =
                        named_file(&field.value).map_err(Faults::from).and_then(|path| match path
                            .extension()
                        {
                            Some(extension) if extension.eq_ignore_ascii_case("ron") => Err(field
                                .value
                                .fault("`mesh` names an OBJ, glTF or `.map` file")
                                .into()),
                            _ => Self::open(path),
                        });
                    level.meshes = faults.keep(mesh).unwrap_or_default().meshes;
                }
                _ => faults.push(field.unknown("the level", FIELDS)),
            }
        }
        faults.keep(level.check_extent(&default()).map_err(|cause| node.fault(cause)));
        level
    }
}

/// The file that a string names, relative to the file that it is written in.
pub(super) fn named_file(node: &Node) -> Result<std::path::PathBuf, Fault> {
    let name = node.parse::<String>()?.replace('\\', "/");
    let path = Path::new(node.file()).with_file_name("").join(name);
    if path.is_file() {
        Ok(path)
    } else {
        Err(node.fault(format!("there is no file {}", path.display())))
    }
}

/// The items of a list that parse and pass `check`, each with where it is written.
pub(super) fn located_list<T: DeserializeOwned>(
    field: &Field,
    faults: &mut Faults,
    mut check: impl FnMut(&T) -> Result<(), String>,
) -> Vec<(T, Node)> {
    let mut items = Vec::new();
    for node in field.value.items(faults) {
        if faults.is_full() {
            break;
        }
        let item = node
            .parse()
            .and_then(|item| check(&item).map(|()| item).map_err(|cause| node.fault(cause)));
        items.extend(faults.keep(item).map(|item| (item, node)));
    }
    items
}

fn list<T: DeserializeOwned>(
    field: &Field,
    faults: &mut Faults,
    check: impl FnMut(&T) -> Result<(), String>,
) -> Vec<T> {
    located_list(field, faults, check).into_iter().map(|(item, _)| item).collect()
}

pub(super) fn check_place(place: Vec3) -> Result<(), String> {
    if place.abs().max_element() <= FARTHEST {
        Ok(())
    } else {
        Err(format!("{place} is more than {FARTHEST} m from the origin"))
    }
}

pub(super) fn check_box(center: Vec3, size: Vec3) -> Result<(), String> {
    if size.min_element() <= 0.0 {
        return Err(format!("each part of `size` must be more than 0, but it is {size}"));
    }
    let (min, max) = (center - size / 2.0, center + size / 2.0);
    check_place(min).and(check_place(max))?;
    BakeSettings::default().tiles_touching(min, max).map(drop).map_err(|error| error.to_string())
}

fn check_block(block: &Block) -> Result<(), String> {
    if let Some(moves) = block.moves {
        if block.dynamic {
            return Err("a box cannot both be `dynamic` and have `moves`".to_owned());
        }
        if moves.speed.is_some_and(|speed| speed <= 0.0) {
            return Err("`speed` must be more than 0".to_owned());
        }
        check_range("speed", moves.speed, 50.0).and(check_range("wait", moves.wait, 86_400.0))?;
        check_place(moves.to)?;
    }
    match block.material {
        BlockMaterial::Veil(clarity) if !(0.0..=1.0).contains(&clarity) => {
            Err(format!("a `Veil` lets through from 0 to 1, not {clarity}"))
        }
        _ => check_box(block.center, block.size),
    }
}

fn check_stairs(stairs: &Stairs) -> Result<(), String> {
    /// Bytes. Each step has a copy.
    const LONGEST_NAME: usize = 1000;
    if stairs.name.len() > LONGEST_NAME {
        return Err(format!("the `name` of stairs is at most {LONGEST_NAME} bytes long"));
    }
    let span = (stairs.to - stairs.from).abs();
    if stairs.width <= 0.0 || span.y <= 0.0 || span.xz().length() <= 0.0 {
        return Err("stairs need a `width` of more than 0, and a `to` that is both above or below `from` and away from it".to_owned());
    }
    if span.y > TALLEST_FLIGHT {
        return Err(format!("one flight of stairs rises at most {TALLEST_FLIGHT} m"));
    }
    check_box(stairs.from.midpoint(stairs.to), span + stairs.width)
}
