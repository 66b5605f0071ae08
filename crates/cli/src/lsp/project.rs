//! One file together with all that it is read with: other files, and its game.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
    rc::Rc,
};

use bevy_npc_senses::scenario::FileKind;

use super::{
    def_sets,
    files::Files,
    game::{Game, Games},
    names::{Mention, Names, Origin, Outline},
    roles::{Group, Role},
};
use crate::schemas;

pub struct Project {
    pub kind: FileKind,
    /// What `check` would be given: a set of def files, or one level or scenario.
    pub checked: Vec<PathBuf>,
    /// Those, the files that they name and the schemas, whether or not they are there.
    pub inputs: BTreeSet<PathBuf>,
    pub game: Rc<Game>,
    /// Of each file, without the built-in defs.
    pub outlines: Vec<Rc<Outline>>,
}

impl Project {
    /// `None` unless it is a def, level or scenario file.
    pub fn of(file: &Path, files: &Files, games: &mut Games) -> Option<Self> {
        let is_served =
            |it: &_| matches!(it, FileKind::Defs | FileKind::Level | FileKind::Scenario);
        let kind = schemas::kind_of(file).filter(is_served)?;
        let schema_of = |path: &Path| schemas::nearest(path).filter(|_| path.is_absolute());
        let mut schemas = BTreeSet::from_iter(schema_of(file));
        let checked = match kind {
            FileKind::Defs => def_sets::set_of(file, files),
            _ => vec![file.to_owned()],
        };
        if kind == FileKind::Scenario {
            let plain = Self::read(kind, &checked, files, games.with(&schemas, files));
            let named = plain.outlines.iter().flat_map(|outline| named_files(outline));
            schemas.extend(
                named.filter(|it| it.1 == FileKind::Defs).filter_map(|it| schema_of(&it.0)),
            );
        }
        let mut project = Self::read(kind, &checked, files, games.with(&schemas, files));
        project.inputs.extend(schemas);
        if kind == FileKind::Defs {
            project.add_needed_folders(file, files);
        }
        Some(project)
    }

    /// What its files can refer to.
    pub fn names(&self, files: &Files) -> Names {
        let levels = self.checked.iter().filter(|_| self.kind == FileKind::Level);
        let defs = levels.flat_map(|level| def_sets::near_level(level, files));
        let defs = defs.filter_map(|path| self.outline(&path, FileKind::Defs, files));
        Names(self.outlines.iter().cloned().chain(defs).chain(self.game.built_in.clone()).collect())
    }

    fn read(kind: FileKind, checked: &[PathBuf], files: &Files, game: Rc<Game>) -> Self {
        let (inputs, outlines) = Default::default();
        let mut project = Self { kind, checked: checked.to_vec(), inputs, game, outlines };
        checked.iter().for_each(|path| project.add(path, kind, files));
        project
    }

    /// Adds a file, and those that it names.
    fn add(&mut self, path: &Path, kind: FileKind, files: &Files) {
        let is_new = self.inputs.insert(path.to_owned());
        let is_ron = kind != FileKind::Mesh && FileKind::of(path) != Some(FileKind::Mesh);
        if is_new
            && is_ron
            && let Some(outline) = self.outline(path, kind, files)
        {
            self.outlines.push(outline.clone());
            named_files(&outline).for_each(|(path, kind)| self.add(&path, kind, files));
        }
    }

    fn outline(&self, path: &Path, kind: FileKind, files: &Files) -> Option<Rc<Outline>> {
        let origin = Origin::File(path.to_owned());
        Some(Rc::new(Outline::new(origin, files.text(path)?, kind, &self.game.grammar)))
    }

    /// Joins each neighbouring folder that has a def which the set lacks, unless the two also have a
    /// name in common: then they belong to different games.
    fn add_needed_folders(&mut self, file: &Path, files: &Files) {
        if self.lacking().is_empty() {
            return;
        }
        let mut others = def_sets::neighbours(file, files);
        others.retain(|path| !self.inputs.contains(path));
        let read = |path: &PathBuf| self.outline(path, FileKind::Defs, files);
        let mut folders: Vec<(&[PathBuf], Vec<_>)> = others
            .chunk_by(|a, b| a.parent() == b.parent())
            .map(|paths| (paths, paths.iter().filter_map(read).collect()))
            .collect();
        loop {
            let (lacking, own) = (self.lacking(), declared(&self.outlines));
            let fits = |(_, outlines): &(_, Vec<_>)| {
                let theirs = declared(outlines);
                theirs.is_disjoint(&own) && !theirs.is_disjoint(&lacking)
            };
            let Some(index) = folders.iter().position(fits) else { return };
            let (paths, outlines) = folders.remove(index);
            self.checked.extend_from_slice(paths);
            self.inputs.extend(paths.iter().cloned());
            self.outlines.extend(outlines);
        }
    }

    /// The section and the name of each def that is used, but is not there.
    fn lacking(&self) -> HashSet<(String, String)> {
        let known = declared(self.outlines.iter().chain(&self.game.built_in));
        let meanings = |Mention { name, role, .. }: &Mention| -> Vec<_> {
            let is_fixed = role.fixed_names().iter().any(|it| it.0 == name);
            let def = |group| match group {
                Group::Defs(section) if !is_fixed => Some((section, name.clone())),
                _ => None,
            };
            role.groups().into_iter().filter_map(def).collect()
        };
        let used = self.outlines.iter().flat_map(|outline| &outline.mentions).map(meanings);
        used.filter(|defs| !defs.iter().any(|def| known.contains(def))).flatten().collect()
    }
}

fn declared<'a>(outlines: impl IntoIterator<Item = &'a Rc<Outline>>) -> HashSet<(String, String)> {
    let defs = outlines.into_iter().flat_map(|outline| outline.declared_defs());
    defs.map(|(section, name)| (section.to_owned(), name.to_owned())).collect()
}

fn named_files(outline: &Outline) -> impl Iterator<Item = (PathBuf, FileKind)> {
    outline.mentions.iter().filter_map(|mention| match (&outline.origin, &mention.role) {
        (Origin::File(file), Role::File(kind)) => {
            Some((schemas::beside(file, &mention.name), *kind))
        }
        _ => None,
    })
}
