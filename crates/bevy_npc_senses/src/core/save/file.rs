//! A save as text: a header line with a version and a checksum, then the snapshot in RON.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use super::{SaveError, Snapshot};
use crate::sim::mix;

/// The largest save that is read, in bytes.
pub const MAX_SAVE_BYTES: u64 = 512 << 20;

const HEADER: &str = "// bevy_npc_senses save, version ";
const CHECKSUM: &str = ", checksum ";
const VERSION: u32 = 3;

impl Snapshot {
    /// The save as text.
    pub fn to_text(&self) -> Result<String, SaveError> {
        let body = ron::to_string(self).map_err(|error| SaveError::Damaged(error.to_string()))?;
        Ok(format!("{HEADER}{VERSION}{CHECKSUM}{:016x}\n{body}\n", checksum(&body)))
    }

    /// Reads what [`Self::to_text`] wrote.
    pub fn from_text(text: &str) -> Result<Self, SaveError> {
        let damaged = |cause: &str| SaveError::Damaged(cause.to_owned());
        let parts = text
            .trim_start_matches('\u{feff}')
            .strip_prefix(HEADER)
            .and_then(|rest| rest.split_once(['\n', '\r']));
        let (header, body) = parts.ok_or_else(|| damaged("line 1 is not a save's header"))?;
        let (version, sum) =
            header.split_once(CHECKSUM).ok_or_else(|| damaged("line 1 has no checksum"))?;
        match version.parse() {
            Ok(1..=VERSION) => {}
            Ok(newer @ 1..) => return Err(SaveError::TooNew(newer)),
            _ => return Err(damaged("line 1 has no valid version")),
        }
        if u64::from_str_radix(sum.trim(), 16) != Ok(checksum(body.trim())) {
            return Err(damaged("its content does not match the checksum on line 1"));
        }
        ron::from_str(body).map_err(|error| damaged(&error.code.to_string()))
    }

    /// Writes the file whole or not at all: a crash leaves the old one in place.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let (path, text) = (path.as_ref(), self.to_text()?);
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let written = tempfile::NamedTempFile::new_in(folder).and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        });
        written.map_err(|source| SaveError::Io { path: path.to_owned(), source })
    }

    /// Reads a file that [`Self::write`] wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = path.as_ref();
        let mut text = String::new();
        let read = File::open(path).and_then(|file| match file.metadata()?.len() {
            ..=MAX_SAVE_BYTES => file.take(MAX_SAVE_BYTES).read_to_string(&mut text),
            _ => Err(std::io::Error::other(format!(
                "larger than the limit of {} MiB",
                MAX_SAVE_BYTES >> 20
            ))),
        });
        read.map_err(|source| SaveError::Io { path: path.to_owned(), source })?;
        Self::from_text(&text).map_err(|error| match error {
            SaveError::Damaged(cause) => SaveError::Damaged(format!("{}: {cause}", path.display())),
            other => other,
        })
    }
}

fn checksum(body: &str) -> u64 {
    body.bytes().map(u64::from).fold(0, mix)
}
