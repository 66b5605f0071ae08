//! Tells `npc-senses` of a game's own kinds of def, conditions and activities.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_npc_senses_defs::{Member, Schema, Shape};

use super::{BrainDef, shape, vocabulary::Vocabulary};
use crate::{
    defs::{Def, Defs, DefsPlugin},
    sim::Problems,
};

/// Writes `npc-senses.schema.ron` when the game starts. From that file, `npc-senses check` and the
/// language server learn the game's own kinds of def, built-in defs, conditions and activities.
///
/// The file is written only if it would change. A failure is listed in `Problems`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_npc_senses::brain::SchemaPlugin;
/// # fn build(app: &mut App) {
/// #[cfg(debug_assertions)]
/// app.add_plugins(SchemaPlugin::in_folder("assets/defs"));
/// # }
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "lsp", alias = "language server", alias = "completion")]
pub struct SchemaPlugin {
    folder: PathBuf,
}

impl SchemaPlugin {
    /// Writes into this folder on disk, which is the one that holds the game's defs. A relative path
    /// starts at the working directory.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }
}

impl Plugin for SchemaPlugin {
    fn build(&self, app: &mut App) {
        let folder = self.folder.clone();
        app.init_resource::<Problems>().add_systems(PostStartup, move |world: &mut World| {
            if let Err(error) = write_schema(world, &folder) {
                world.resource::<Problems>().report(error.to_string());
            }
        });
    }
}

/// Does at once what [`SchemaPlugin`] does, as in a test or a build tool.
pub fn write_schema(world: &World, folder: impl AsRef<Path>) -> io::Result<()> {
    let path = folder.as_ref().join(Schema::FILE_NAME);
    let write = || {
        let defs = world.get_resource::<Defs>();
        let defs = defs.ok_or_else(|| io::Error::other("add `NpcSensesPlugins` first"))?;
        let mut schema = describe(defs, false);
        schema
            .files
            .extend(world.get_resource::<DefsPlugin>().into_iter().flat_map(DefsPlugin::files));
        let text = schema.to_ron().map_err(io::Error::other)?;
        if fs::read_to_string(&path).is_ok_and(|old| old.replace("\r\n", "\n") == text) {
            return Ok(());
        }
        fs::create_dir_all(&folder)?;
        fs::write(&path, text)
    };
    write().map_err(|error: io::Error| {
        io::Error::new(error.kind(), format!("{}: cannot be written: {error}", path.display()))
    })
}

/// All that may be written in these defs' files, the library's part included. The kind `brains`
/// holds the conditions and activities where they may stand.
pub fn whole_schema(defs: &Defs) -> Schema {
    let mut schema = describe(defs, true);
    let brain = shape::brain(&schema.conditions, &schema.activities);
    for kind in schema.kinds.iter_mut().filter(|kind| kind.name == BrainDef::SECTION) {
        kind.shape = brain.clone();
    }
    schema
}

/// Lets `defs` check files that use what a game has described. Such defs cannot be played.
pub fn add_schema(defs: &mut Defs, schema: &Schema) {
    defs.add_described(schema);
    let mut vocabulary = defs.context::<Vocabulary>().cloned().unwrap_or_default();
    vocabulary.described_conditions.extend_from_slice(&schema.conditions);
    vocabulary.described_activities.extend_from_slice(&schema.activities);
    defs.set_context(vocabulary);
}

fn describe(defs: &Defs, with_library: bool) -> Schema {
    let mut schema = defs.describe(with_library);
    if let Some(vocabulary) = defs.context::<Vocabulary>() {
        schema.conditions.extend(vocabulary.condition_shapes.iter().map(|shape| shape()));
        schema.conditions.extend_from_slice(&vocabulary.described_conditions);
        schema.activities.extend(vocabulary.activities.iter().map(|it| (it.describe)()));
        schema.activities.extend_from_slice(&vocabulary.described_activities);
    }
    let library = concat!(env!("CARGO_CRATE_NAME"), "::");
    let keep = |shape: &mut Shape| {
        shape.document(defs.docs());
        with_library || !shape.rust_type().starts_with(library)
    };
    let keep_member = |member: &mut Member| keep(&mut member.shape);
    schema.kinds.retain_mut(keep_member);
    schema.activities.retain_mut(keep_member);
    schema.conditions.retain_mut(keep);
    schema
}
