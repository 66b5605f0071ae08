//! Files as the editor has them: the text of those that are open, and the disk for the rest.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bevy_npc_senses_defs::{MAX_FILE_BYTES, decode_text, with_unsaved};
use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::text::Text;

pub struct Document {
    /// For a buffer that is no file, this is its URI, and so not absolute.
    pub path: PathBuf,
    real_path: PathBuf,
    pub text: Text,
    pub version: i32,
}

/// Changes whenever a file's text does.
#[derive(PartialEq)]
pub enum Stamp {
    Open(Arc<str>),
    Saved { length: u64, time: Option<SystemTime> },
    Missing,
}

#[derive(Default)]
pub struct Files {
    /// The editor's workspace folders.
    pub roots: Vec<PathBuf>,
    pub open: BTreeMap<Url, Document>,
}

impl Files {
    pub fn open(&mut self, TextDocumentItem { uri, text, version, .. }: TextDocumentItem) {
        let path = path_of(&uri).unwrap_or_else(|| uri.as_str().into());
        let document = Document { real_path: real(&path), path, text: Text::new(&text), version };
        self.open.insert(uri, document);
    }

    pub fn change(
        &mut self,
        uri: &Url,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        let Some(document) = self.open.get_mut(uri) else { return };
        document.version = version;
        for TextDocumentContentChangeEvent { range, text, .. } in changes {
            let old = &document.text;
            let [start, end] = range.map_or([0, old.content.len()], |range| {
                [range.start, range.end.max(range.start)].map(|position| old.offset(position))
            });
            document.text =
                Text::new(&[&old.content[..start], &text, &old.content[end..]].concat());
        }
    }

    pub fn text(&self, path: &Path) -> Option<Text> {
        if let Some((_, document)) = self.find_open(path) {
            return Some(document.text.clone());
        }
        fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_BYTES as u64)?;
        Some(Text::new(&decode_text(&fs::read(path).ok()?).0))
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        match (self.find_open(path), fs::metadata(path)) {
            (Some((_, document)), _) => Stamp::Open(document.text.content.clone()),
            (None, Ok(file)) => Stamp::Saved { length: file.len(), time: file.modified().ok() },
            (None, Err(_)) => Stamp::Missing,
        }
    }

    /// An open file keeps the URI that the editor gave it.
    pub fn uri(&self, path: &Path) -> Option<Url> {
        if let Some((uri, _)) = self.find_open(path) {
            return Some(uri.clone());
        }
        let goes_up = path.iter().any(|part| part == "..");
        Url::from_file_path(if goes_up { real(path) } else { path.to_owned() }).ok()
    }

    /// Runs `read` with the library's readers seeing the open files' text.
    pub fn as_edited<T>(&self, read: impl FnOnce() -> T) -> T {
        let texts = self.open.values().flat_map(|document| {
            [&document.path, &document.real_path]
                .map(|it| (it.clone(), document.text.content.clone()))
        });
        with_unsaved(texts.collect(), read)
    }

    fn find_open(&self, path: &Path) -> Option<(&Url, &Document)> {
        self.open.iter().find(|(_, it)| it.path == path).or_else(|| {
            let real_path = real(path);
            self.open.iter().find(|(_, it)| it.real_path == real_path)
        })
    }
}

pub fn path_of(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}

/// The one path that all of a file's paths lead to, even if it has yet to be saved.
pub fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}
