//! The text of a file, however it was saved.

use std::borrow::Cow;

use crate::Fault;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 8 << 20;

/// The text in a file's bytes: UTF-8, or UTF-16 after a byte order mark. Also whether some bytes
/// were neither, and became U+FFFD.
pub fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, malformed)
}

#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Fault> {
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Fault::in_file(
                name,
                format!("larger than the limit of {limit} MiB; split it"),
            ));
        }
        let (text, malformed) = decode_text(bytes);
        // RON wants a line break after a closing `//` comment.
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let source = Self { name: name.to_owned(), text, line_starts };
        if malformed {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(source.fault_at(offset, "this is not UTF-8; save the file as UTF-8".into()));
        }
        Ok(source)
    }

    pub fn fault_at(&self, offset: usize, message: String) -> Fault {
        // The end of the file is reported on its last written line.
        let offset = offset.min(self.text.trim_end().len());
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        Fault { file: self.name.clone(), line, column, message }
    }
}
