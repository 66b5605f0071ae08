//! Checks a set of files without running anything.

use std::path::{Path, PathBuf};

use bevy_npc_senses_defs::{Fault, Faults, Node, file_name};

use super::{Level, Scenario};
use crate::{defs::Defs, navigation::BakedNavMesh};

/// What a file holds, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum FileKind {
    /// `*.defs.ron`
    Defs,
    /// `*.level.ron`
    Level,
    /// `*.obj`, `*.gltf`, `*.glb` or `*.map`
    Mesh,
    /// `*.scenario.ron`
    Scenario,
    /// `*.navmesh`
    NavMesh,
}

impl FileKind {
    /// `None` for a name that is none of these.
    pub fn of(path: &Path) -> Option<Self> {
        if file_name::is_defs(path) {
            return Some(Self::Defs);
        }
        let name = format!(".{}", path.file_name()?.to_string_lossy().to_lowercase());
        let endings = [
            (".level.ron", Self::Level),
            (".scenario.ron", Self::Scenario),
            (".obj", Self::Mesh),
            (".gltf", Self::Mesh),
            (".glb", Self::Mesh),
            (".map", Self::Mesh),
            (".navmesh", Self::NavMesh),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, kind)| kind)
    }
}

/// Checks files, and returns the defs that they hold. The defs files count as one set, so they may
/// inherit from each other. Each scenario gets fresh defs from `new_defs`, as it does when it is run.
/// `warn` is given each of [`Defs::warnings`] and [`Scenario::warnings`].
#[doc(hidden)]
pub fn check_files(
    files: &[(PathBuf, FileKind)],
    new_defs: impl Fn() -> Defs,
    mut warn: impl FnMut(&Fault),
) -> Result<Defs, Faults> {
    let (mut faults, mut defs) = (Faults::default(), new_defs());
    let def_files = files.iter().filter(|(_, kind)| *kind == FileKind::Defs);
    let nodes: Vec<_> = def_files.filter_map(|(path, _)| faults.keep(Node::open(path))).collect();
    faults.keep(defs.load_all(nodes));
    defs.warnings().iter().for_each(&mut warn);
    for (path, kind) in files {
        match kind {
            FileKind::Defs => {}
            FileKind::NavMesh => {
                _ = faults.keep(
                    BakedNavMesh::open(path)
                        .map_err(|it| Fault::in_file(path.display(), it.to_string())),
                )
            }
            FileKind::Level | FileKind::Mesh => _ = faults.keep(Level::open_to_play(path)),
            FileKind::Scenario => {
                let defs = if files.len() == 1 { &mut defs } else { &mut new_defs() };
                if let Some(scenario) = faults.keep(Scenario::open(path, defs)) {
                    defs.warnings().iter().chain(scenario.warnings()).for_each(&mut warn);
                }
            }
        }
    }
    faults.or(defs)
}
