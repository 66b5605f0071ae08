//! Reads and checks level files.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_npc_senses_defs::{Fault, Faults, Field, Node};
use bevy_npc_senses_nav::{
    BakeSettings, Shape,
    import::{ImportError, parse_level, read_level_noting_files},
};
use serde::de::DeserializeOwned;

use super::{
    fittings::{AreaEntry, LampEntry, OpeningEntry, PanelEntry, PropEntry, check_range},
    level::{Block, BlockMaterial, DoorEntry, Level, LinkEntry, Marker, Stairs},
};
use crate::navigation::GeneratedLinks;

const NEWEST_VERSION: u32 = 1;
const FIELDS: [&str; 14] = [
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
    "props",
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
        if !is_ron(path) {
            return Self::of_mesh_file(path);
        }
        let mut level = Self::read_whole(&Node::open(path)?, open_mesh)?;
        level.files.push(path.to_owned());
        Ok(level)
    }

    /// The files that [`Self::open`] read: the level's own, its mesh, and that mesh's buffers.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Like [`Self::open`], where there is no disk, as on the web. `contents` gives the bytes of the
    /// level, and of the mesh that it names. A glTF mesh must hold its own buffers, as a `.glb` does.
    pub fn open_in_memory<'a>(
        path: impl AsRef<Path>,
        contents: impl Fn(&Path) -> Option<&'a [u8]>,
    ) -> Result<Self, Faults> {
        let path = path.as_ref();
        let bytes = contents(path)
            .ok_or_else(|| Fault::in_file(path.display(), "there is no such file"))?;
        if !is_ron(path) {
            return Self::of_meshes(parse_level(path, bytes));
        }
        Self::read_whole(&Node::read(&path.display().to_string(), bytes)?, |name| {
            let path = beside(name)?;
            let bytes = contents(&path).ok_or_else(|| no_file(name, &path))?;
            Self::of_meshes(parse_level(&path, bytes))
        })
    }

    fn of_mesh_file(path: &Path) -> Result<Self, Faults> {
        let mut files = Vec::new();
        let level = Self::of_meshes(read_level_noting_files(path, &mut files))?;
        Ok(Self { files, ..level })
    }

    fn of_meshes(imported: Result<Vec<Shape>, ImportError>) -> Result<Self, Faults> {
        let meshes = imported.map_err(|error| {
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
        Self::read_whole(&Node::read(file_name, text.as_bytes())?, open_mesh)
    }

    /// `open_mesh` is given the string that names a mesh.
    pub(super) fn read_whole(
        node: &Node,
        open_mesh: impl Fn(&Node) -> Result<Self, Faults>,
    ) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        let level = Self::read(node, open_mesh, &mut faults);
        faults.or(level)
    }

    fn read(
        node: &Node,
        open_mesh: impl Fn(&Node) -> Result<Self, Faults>,
        faults: &mut Faults,
    ) -> Self {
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
                    let check = |link: &LinkEntry| {
                        if let Some(cost) = link.cost.filter(|cost| !(1.0..=1000.0).contains(cost))
                        {
                            return Err(format!("`cost` must be from 1 to 1000, not {cost}"));
                        }
                        check_place(link.from).and(check_place(link.to))
                    };
                    for (link, node) in located_list(&field, faults, check) {
                        level.written.push((link.from.midpoint(link.to), node));
                        level.links.push(link);
                    }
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
                "props" => level.fittings.props = located_list(&field, faults, PropEntry::check),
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
                    let mesh = match beside(&field.value).is_ok_and(|path| is_ron(&path)) {
                        true => Err(field
                            .value
                            .fault("`mesh` names an OBJ, glTF or `.map` file")
                            .into()),
                        false => open_mesh(&field.value),
                    };
                    let mesh = faults.keep(mesh).unwrap_or_default();
                    (level.meshes, level.files) = (mesh.meshes, mesh.files);
                }
                _ => faults.push(field.unknown("the level", FIELDS)),
            }
        }
        faults.keep(level.check_extent(&default()).map_err(|cause| node.fault(cause)));
        level
    }
}

fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// The mesh on disk that a string names.
pub(super) fn open_mesh(name: &Node) -> Result<Level, Faults> {
    Level::of_mesh_file(&named_file(name)?)
}

/// The path that a string names, relative to the file that it is written in.
fn beside(name: &Node) -> Result<PathBuf, Fault> {
    Ok(Path::new(name.file()).with_file_name("").join(name.parse::<String>()?.replace('\\', "/")))
}

fn no_file(name: &Node, path: &Path) -> Fault {
    name.fault(format!("there is no file {}", path.display()))
}

/// The file on disk that a string names.
pub(super) fn named_file(name: &Node) -> Result<PathBuf, Fault> {
    let path = beside(name)?;
    if path.is_file() { Ok(path) } else { Err(no_file(name, &path)) }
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
