//! What is known of each game: the library's kinds and built-in defs, and those of its schemas.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    rc::Rc,
};

use bevy_npc_senses::{
    defs::{Defs, Faults},
    scenario::FileKind,
};

use super::{
    files::{Files, Stamp},
    grammar::Grammar,
    names::{Origin, Outline},
    text::Text,
};
use crate::schemas;

pub struct Game {
    /// With no file loaded.
    pub defs: Defs,
    pub grammar: Grammar,
    pub built_in: Vec<Rc<Outline>>,
    /// What is wrong with its schemas. With any fault, the rest is only the library's.
    pub faults: Faults,
}

/// Each game by its schemas, which are read again when they change.
pub struct Games {
    library: Defs,
    known: BTreeMap<BTreeSet<PathBuf>, (Vec<Stamp>, Rc<Game>)>,
}

impl Games {
    pub fn new() -> Self {
        Self { library: schemas::library_defs(), known: BTreeMap::new() }
    }

    pub fn with(&mut self, schemas: &BTreeSet<PathBuf>, files: &Files) -> Rc<Game> {
        let stamps: Vec<_> = schemas.iter().map(|path| files.stamp(path)).collect();
        if let Some((_, game)) = self.known.get(schemas).filter(|(old, _)| *old == stamps) {
            return game.clone();
        }
        let mut faults = Faults::default();
        let defs = faults.keep(files.as_edited(|| schemas::defs_with(&self.library, schemas)));
        let defs = defs.unwrap_or_else(|| self.library.without_files());
        let grammar = Grammar::of(&defs);
        // Later built-in defs amend earlier ones, so they count first.
        let built_in = grammar.built_in.iter().rev().map(|it| {
            let origin = Origin::BuiltIn(it.name.clone());
            Rc::new(Outline::new(origin, Text::new(&it.text), FileKind::Defs, &grammar))
        });
        let game = Rc::new(Game { built_in: built_in.collect(), defs, grammar, faults });
        self.known.insert(schemas.clone(), (stamps, game.clone()));
        game
    }
}
