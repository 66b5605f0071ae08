//! Defs: the tunable descriptions of noises, senses and characters, written in RON.
//!
//! Every `*.defs.ron` file under `assets/defs` is loaded. A game adds kinds of its own with
//! [`def_kind!`] and [`DefsAppExt::add_def_kind`].

mod files;
mod layers;
mod name;
mod name_reflect;
mod reader;
mod schema;
mod table;

use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_npc_senses_defs::{Catalog, Docs, Node, Resolved};
#[doc(hidden)]
pub use bevy_npc_senses_defs::{Checked, apply, file_name};
pub use bevy_npc_senses_defs::{
    Def, Documented, Fault, Faults, FieldInfo, Interval, Limit, Names, Rule, def_kind, documented,
};

use self::schema::BuiltIn;
pub use self::{
    files::DefsPlugin,
    name::{DefName, named},
    table::DefTable,
};
use crate::problems::Problems;

/// All defs in force. A load swaps them whole, or not at all.
#[derive(Resource)]
pub struct Defs {
    catalog: Catalog,
    built_in: Vec<BuiltIn>,
    docs: Docs,
    texts: Texts,
    /// The def files as they were last read, broken or not.
    assets: Vec<Result<Node, Fault>>,
    /// The last `assets` that had no fault.
    good_assets: Vec<Node>,
    tables: HashMap<TypeId, Box<dyn AnyTable>>,
    resolved: Resolved,
    faults: Faults,
    revision: u64,
    /// Whether `resolved` takes in every kind and built-in def.
    is_current: bool,
    ready: bool,
    problems: Problems,
}

/// What [`Defs::load`] was given, by file name. A scenario file can hold several sets of defs.
type Texts = BTreeMap<String, Vec<Node>>;

trait AnyTable: Any + Send + Sync {
    fn refill(&mut self, resolved: &Resolved);

    fn emptied(&self) -> Box<dyn AnyTable>;
}

impl<T: Def> AnyTable for DefTable<T> {
    fn refill(&mut self, resolved: &Resolved) {
        resolved.defs::<T>().for_each(|(name, def)| self.insert(name.into(), def.clone()));
    }

    fn emptied(&self) -> Box<dyn AnyTable> {
        Box::new(Self::new(self.problems.clone()))
    }
}

impl FromWorld for Defs {
    fn from_world(world: &mut World) -> Self {
        Self::empty(world.get_resource_or_init::<Problems>().clone())
    }
}

impl Defs {
    fn empty(problems: Problems) -> Self {
        Self {
            catalog: default(),
            built_in: default(),
            docs: default(),
            texts: default(),
            assets: default(),
            good_assets: default(),
            tables: default(),
            resolved: default(),
            faults: default(),
            revision: 0,
            is_current: false,
            ready: false,
            problems,
        }
    }

    /// The defs of one kind.
    ///
    /// # Panics
    /// If the kind was never added with [`DefsAppExt::add_def_kind`].
    pub fn of<T: Def>(&self) -> &DefTable<T> {
        let table = self
            .tables
            .get(&TypeId::of::<T>())
            .and_then(|table| (table.as_ref() as &dyn Any).downcast_ref());
        table.unwrap_or_else(|| {
            panic!("`{}` defs are unknown; call `add_def_kind` for them", T::SECTION)
        })
    }

    /// Loads defs from text, replacing any loaded under the same `file_name`.
    /// On an error nothing changes.
    pub fn load(&mut self, file_name: &str, text: impl AsRef<[u8]>) -> Result<(), Faults> {
        self.load_all([Node::read(file_name, text.as_ref())?])
    }

    pub(crate) fn load_all(&mut self, files: impl IntoIterator<Item = Node>) -> Result<(), Faults> {
        let mut loaded = Texts::new();
        for file in files {
            loaded.entry(file.file().to_owned()).or_default().push(file);
        }
        let mut texts = self.texts.clone();
        texts.extend(loaded);
        let resolved = self.resolve(&self.good_assets, &texts)?;
        self.texts = texts;
        self.install(resolved);
        if !self.faults.is_empty() {
            // The new text may hold the parent that a broken file was missing.
            self.apply_assets();
        }
        Ok(())
    }

    /// What is wrong with the def files as they are now saved. While there is any fault, the last
    /// good defs stay in force.
    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    /// What looks like a mistake in the defs in force, such as a state that no rule leads to.
    pub fn warnings(&self) -> &Faults {
        self.resolved.warnings()
    }

    /// Gives kinds of def something that they need to check their fields.
    pub(crate) fn set_context(&mut self, context: impl Any + Send + Sync) {
        self.catalog.set_context(context);
        self.is_current = false;
    }

    /// Whether the first load has finished, well or badly. Characters wait for it.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Counts successful loads, so that a game can tell when defs have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Each section's name and its fields, with their documentation and defaults.
    pub fn schema(&self) -> impl Iterator<Item = (&'static str, Vec<FieldInfo>)> {
        self.catalog.schema()
    }

    /// The defs with inheritance applied, as JSON: `{section: {name: {field: value}}}`.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.resolved.to_json())
    }

    /// The names of the defs in one section, in order.
    pub fn names(&self, section: &str) -> Vec<&str> {
        self.resolved.names(section)
    }

    fn resolve(&self, assets: &[Node], texts: &Texts) -> Result<Resolved, Faults> {
        let files: Vec<_> = assets.iter().chain(texts.values().flatten()).cloned().collect();
        let built_in: Vec<_> = self.built_in.iter().map(|it| it.file.clone()).collect();
        self.catalog.resolve(&built_in, &files)
    }

    /// A def that is no longer in the files stays in its table, for those who still use it.
    fn install(&mut self, resolved: Resolved) {
        self.tables.values_mut().for_each(|table| table.refill(&resolved));
        let is_new = |warning: &&Fault| !self.warnings().contains(warning);
        resolved.warnings().iter().filter(is_new).for_each(|warning| warn!("{warning}"));
        self.resolved = resolved;
        self.revision += 1;
        self.is_current = true;
    }

    /// Puts in force what there is without any file.
    pub(crate) fn start_without_files(&mut self) {
        if !self.ready && !self.is_current {
            self.apply_assets();
        }
        self.ready = true;
        self.check_layers();
    }

    fn apply_assets(&mut self) {
        let mut faults = Faults::default();
        let files: Vec<_> =
            self.assets.iter().filter_map(|file| faults.keep(file.clone())).collect();
        // With a file unread, its defs would be reported as missing from the others.
        if faults.is_empty()
            && let Some(resolved) = faults.keep(self.resolve(&files, &self.texts))
        {
            self.install(resolved);
            self.good_assets = files;
        } else if self.revision == 0
            && let Ok(built_in) = self.resolve(&[], &self.texts)
        {
            self.install(built_in);
        }
        if !faults.is_empty() && faults != self.faults {
            error!("the last good defs stay in force:\n{faults}");
        }
        self.faults = faults;
    }
}

/// Registers kinds of def and built-in defs.
pub trait DefsAppExt {
    /// Lets defs files hold a section of `T`.
    fn add_def_kind<T: Def>(&mut self) -> &mut Self;

    /// Adds defs that are there without any file. A file may amend them by using the same names.
    fn add_built_in_defs(&mut self, file_name: &str, text: &str) -> &mut Self;

    /// Lets an editor show the doc comments of `T`, which is an enum of conditions or a type that a
    /// def's field holds. Declare it within [`documented!`].
    fn add_def_docs<T: Documented>(&mut self) -> &mut Self;
}

impl DefsAppExt for App {
    fn add_def_kind<T: Def>(&mut self) -> &mut Self {
        let mut defs = self.world_mut().get_resource_or_init::<Defs>();
        let table = DefTable::<T>::new(defs.problems.clone());
        defs.catalog.add::<T>();
        defs.is_current = false;
        defs.tables.entry(TypeId::of::<T>()).or_insert(Box::new(table));
        self
    }

    fn add_def_docs<T: Documented>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Defs>().docs.add::<T>();
        self
    }

    #[track_caller]
    fn add_built_in_defs(&mut self, file_name: &str, text: &str) -> &mut Self {
        let is_the_librarys = schema::is_in_library(std::panic::Location::caller());
        let mut defs = self.world_mut().get_resource_or_init::<Defs>();
        defs.is_current = false;
        match Node::read(file_name, text.as_bytes()) {
            Ok(file) => defs.built_in.push(BuiltIn { file, is_the_librarys }),
            Err(fault) => defs.problems.report(fault.to_string()),
        }
        self
    }
}
