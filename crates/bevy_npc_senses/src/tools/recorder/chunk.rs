//! A stretch of the recording that can be read without those before it.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::{brain::ProgramId, sim::SimId};

/// Bytes that an entry in a table takes beside its text, with the table's spare room.
const ENTRY_BYTES: usize = 64;

/// An index into a chunk's texts.
pub(super) type Word = usize;

/// Frames and changes are kept as JSON, so their size is known. Each text is kept once.
#[derive(Default)]
pub(super) struct Chunk {
    words: HashMap<Box<str>, Word>,
    /// The characters whose state it has stated.
    cast: BTreeSet<SimId>,
    /// The word that holds each brain's states and rules.
    outlines: Vec<(ProgramId, Word)>,
    frames: String,
    changes: String,
    brain_changes: String,
    table_bytes: usize,
}

impl Chunk {
    pub fn bytes(&self) -> usize {
        let lists = [&self.frames, &self.changes, &self.brain_changes];
        lists.map(String::capacity).iter().sum::<usize>() + self.table_bytes
    }

    pub fn word(&mut self, text: &str) -> Word {
        self.words.get(text).copied().unwrap_or_else(|| {
            let word = self.words.len();
            self.words.insert(text.into(), word);
            self.table_bytes += text.len() + ENTRY_BYTES;
            word
        })
    }

    /// `write` is called only the first time for each program.
    pub fn outline(&mut self, program: ProgramId, write: impl FnOnce() -> String) -> Word {
        let known = self.outlines.iter().find(|(known, _)| *known == program);
        known.map(|(_, word)| *word).unwrap_or_else(|| {
            let word = self.word(&write());
            self.outlines.push((program, word));
            self.table_bytes += ENTRY_BYTES;
            word
        })
    }

    pub fn knows(&self, character: SimId) -> bool {
        self.cast.contains(&character)
    }

    /// True the first time for each character.
    pub fn introduce(&mut self, character: SimId) -> bool {
        let new = self.cast.insert(character);
        self.table_bytes += usize::from(new) * ENTRY_BYTES;
        new
    }

    /// `texts` are the lane, the state and the reason.
    pub fn add_change(&mut self, time: f64, character: SimId, texts: [&str; 3]) {
        let words = texts.map(|text| self.word(text));
        append(&mut self.changes, &(time, character, words));
    }

    pub fn add_brain_change(&mut self, row: &impl Serialize) {
        append(&mut self.brain_changes, row);
    }

    pub fn add_frame(&mut self, frame: &impl Serialize) {
        append(&mut self.frames, frame);
    }

    pub fn to_json(&self) -> String {
        let mut words = vec![""; self.words.len()];
        for (text, &word) in &self.words {
            words[word] = text;
        }
        let (words, frames, changes) = (json(&words), &self.frames, &self.changes);
        let brains = &self.brain_changes;
        format!(
            r#"{{"words":{words},"frames":[{frames}],"changes":[{changes}],"brains":[{brains}]}}"#
        )
    }
}

/// Only a map with keys that are not text can fail, and none is recorded.
pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| "null".into())
}

fn append(list: &mut String, item: &impl Serialize) {
    if !list.is_empty() {
        list.push(',');
    }
    list.push_str(&json(item));
}
