//! Finds the files in which games describe their own kinds of def, conditions and activities.

use std::{
    collections::BTreeSet,
    path::{self, Component, Path, PathBuf},
};

use bevy_npc_senses::{
    brain::add_schema,
    defs::{Defs, Faults},
    scenario::{FileKind, headless_app},
};
use bevy_npc_senses_defs::{Node, Schema};

/// The folder that a game loads defs from, unless it says otherwise.
pub const DEFS_FOLDER: &str = "defs";

/// The library's kinds and built-in defs.
pub fn library_defs() -> Defs {
    headless_app(1).world_mut().remove_resource::<Defs>().expect("the plugins add it")
}

/// The library's defs, with what these schemas add.
pub fn defs_with(library: &Defs, schemas: &BTreeSet<PathBuf>) -> Result<Defs, Faults> {
    let (mut defs, mut faults) = (library.without_files(), Faults::default());
    for schema in schemas.iter().filter_map(|path| faults.keep(Schema::open(path))) {
        add_schema(&mut defs, &schema);
    }
    faults.or(defs)
}

pub fn is_schema(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == Schema::FILE_NAME)
}

/// The schema that goes with a file: the nearest in a folder above it, or in such a folder's `defs`.
pub fn nearest(file: &Path) -> Option<PathBuf> {
    let goes_up = file.components().any(|part| part == Component::ParentDir);
    let file = if goes_up { file.canonicalize() } else { path::absolute(file) }.ok()?;
    let folders = file.ancestors().skip(1).flat_map(|it| [it.to_owned(), it.join(DEFS_FOLDER)]);
    folders.map(|folder| folder.join(Schema::FILE_NAME)).find(|path| path.is_file())
}

/// The def files that a schema's game loads by name. A broken schema has none.
pub fn listed_files(schema: &Path) -> Vec<PathBuf> {
    let whole = schema.canonicalize();
    let find = |asset: &String| {
        // The schema does not say where the assets are, but it lies among them.
        let asset = asset.split_once("://").map_or(asset.as_str(), |(_, path)| path);
        let folders =
            schema.ancestors().skip(1).chain(whole.iter().flat_map(|it| it.ancestors().skip(1)));
        folders.map(|folder| folder.join(asset)).find(|path| path.is_file())
    };
    Schema::open(schema).iter().flat_map(|schema| &schema.files).filter_map(find).collect()
}

/// What a file holds, going by its name or else by its schema.
pub fn kind_of(file: &Path) -> Option<FileKind> {
    FileKind::of(file).or_else(|| {
        file.extension().filter(|it| it.eq_ignore_ascii_case("ron"))?;
        let is_this = |listed: &PathBuf| same_file::is_same_file(listed, file).unwrap_or(false);
        listed_files(&nearest(file)?).iter().any(is_this).then_some(FileKind::Defs)
    })
}

/// The def files that a scenario names. Any mistake is left for the scenario's own check.
pub fn def_files_of(scenario: &Path) -> Vec<PathBuf> {
    let ignored = &mut Faults::default();
    let fields = Node::open(scenario).map(|file| file.fields(ignored)).unwrap_or_default();
    let Some(defs) = fields.into_iter().find(|it| it.name == "defs") else { return Vec::new() };
    let sources = defs.value.items(ignored).into_iter().chain([defs.value]);
    sources.filter_map(|it| Some(beside(scenario, &it.parse::<String>().ok()?))).collect()
}

/// The file that `name` stands for when it is written in `file`.
pub fn beside(file: &Path, name: &str) -> PathBuf {
    file.with_file_name("").join(name.replace('\\', "/"))
}
