//! Describes the kinds of def for tools, and takes in those that a game has described.

use std::{panic::Location, path::Path};

use bevy_npc_senses_defs::{BuiltInDefs, Docs, Node, Schema};

use super::Defs;

/// Built-in defs, and who added them.
#[derive(Clone)]
pub(super) struct BuiltIn {
    pub file: Node,
    pub is_the_librarys: bool,
}

/// Whether this code is in the library, and not in a game.
pub(super) fn is_in_library(code: &Location) -> bool {
    let sources = Path::new(file!()).ancestors().nth(3);
    sources.is_some_and(|sources| Path::new(code.file()).starts_with(sources))
}

impl Defs {
    /// The doc comments of the types that fields hold.
    #[doc(hidden)]
    pub fn docs(&self) -> &Docs {
        &self.docs
    }

    /// Defs of the same kinds and with the same built-in ones, that have loaded nothing.
    #[doc(hidden)]
    pub fn without_files(&self) -> Self {
        Self {
            catalog: self.catalog.clone(),
            built_in: self.built_in.clone(),
            docs: self.docs.clone(),
            tables: self.tables.iter().map(|(kind, table)| (*kind, table.emptied())).collect(),
            ..Self::empty(self.problems.clone())
        }
    }

    pub(crate) fn context<T: std::any::Any>(&self) -> Option<&T> {
        self.catalog.context()
    }

    /// Every kind, and the built-in defs with or without the library's.
    pub(crate) fn describe(&self, with_library: bool) -> Schema {
        let mut schema = Schema::default();
        schema.kinds.extend(self.catalog.describe());
        let built_in = self.built_in.iter().filter(|it| with_library || !it.is_the_librarys);
        schema.built_in.extend(built_in.map(|BuiltIn { file, .. }| BuiltInDefs {
            name: file.file().to_owned(),
            text: file.text().trim_end().to_owned(),
        }));
        schema
    }

    /// Takes in a schema's kinds and built-in defs.
    pub(crate) fn add_described(&mut self, schema: &Schema) {
        schema.kinds.iter().for_each(|kind| self.catalog.add_described(kind.clone()));
        // `Schema::open` has refused any text that is no RON.
        let files = schema.built_in.iter().flat_map(|it| Node::read(&it.name, it.text.as_bytes()));
        for file in files {
            // The schemas of two games that share a plugin both hold its defs.
            if self.built_in.iter().all(|it| it.file.text().trim_end() != file.text().trim_end()) {
                self.built_in.push(BuiltIn { file, is_the_librarys: false });
            }
        }
        self.is_current = false;
    }
}
