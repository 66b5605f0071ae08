//! Finds where the name under the cursor is declared, or the file that it names.

use std::{fs, path::PathBuf};

use lsp_types::{Location, Range};
use tempfile::TempDir;

use super::{Cursor, names::Origin, roles::Role};
use crate::schemas;

/// Copies of built-in defs for the editor to show. They are deleted when the server ends.
#[derive(Default)]
pub struct BuiltInCopies(Option<TempDir>);

impl BuiltInCopies {
    fn write(&mut self, name: &str, text: &str) -> Option<PathBuf> {
        if self.0.is_none() {
            self.0 = TempDir::with_prefix("npc-senses-").ok();
        }
        // Not `*.defs.ron`, or the copy would be checked as a change to what it copies.
        let name = format!("{}.ron", name.replace(|it: char| !it.is_alphanumeric(), "-"));
        let path = self.0.as_ref()?.path().join(name);
        fs::write(&path, text).ok().map(|()| path)
    }
}

pub fn definition(cursor: &Cursor, copies: &mut BuiltInCopies) -> Option<Location> {
    let word = cursor.word()?;
    if let Some(Role::File(_)) = word.role {
        let path =
            Some(schemas::beside(cursor.path, &word.token.value())).filter(|it| it.is_file())?;
        return Some(Location::new(cursor.files.uri(&path)?, Range::default()));
    }
    let (outline, mention) = cursor.names.declaration(&word)?;
    let path = match &outline.origin {
        Origin::File(path) => path.clone(),
        Origin::BuiltIn(name) => copies.write(name, &outline.text.content)?,
    };
    Some(Location::new(cursor.files.uri(&path)?, outline.text.range(&mention.span)))
}
