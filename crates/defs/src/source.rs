//! The text of a file, however it was saved.

use crate::Fault;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 8 << 20;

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
        let text = match bytes {
            [0xFF, 0xFE, rest @ ..] => utf16(name, rest, u16::from_le_bytes)?,
            [0xFE, 0xFF, rest @ ..] => utf16(name, rest, u16::from_be_bytes)?,
            [0xEF, 0xBB, 0xBF, rest @ ..] | rest => utf8(name, rest)?,
        };
        // RON wants a line break after a closing `//` comment.
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Ok(Self { name: name.to_owned(), text, line_starts })
    }

    pub fn fault_at(&self, offset: usize, message: String) -> Fault {
        // The end of the file is reported on its last written line.
        let offset = offset.min(self.text.trim_end().len());
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        Fault { file: self.name.clone(), line, column, message }
    }
}

fn utf8(name: &str, bytes: &[u8]) -> Result<String, Fault> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let before = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        Fault {
            line: before.matches('\n').count() + 1,
            column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
            ..Fault::in_file(name, "this is not UTF-8; save the file as UTF-8")
        }
    })
}

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Fault> {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units)
        .map_err(|_| Fault::in_file(name, "broken UTF-16; save the file as UTF-8"))
}
