//! Converts between byte offsets, the protocol's UTF-16 positions, and the places of faults.

use std::{ops::Range, sync::Arc};

use lsp_types::Position;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// A file's text, with any line ends.
#[derive(Clone)]
pub struct Text {
    pub content: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl Text {
    pub fn new(content: &str) -> Self {
        let ends = content.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = ends.filter(|at| !content[*at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        Self { content: content.into(), line_starts }
    }

    /// A position past the end of its line, or of the file, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(position.line as usize);
        let mut units = 0;
        let is_past = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > position.character as usize
        };
        start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
    }

    /// Faults count lines and characters from 1, and do not count a byte order mark.
    pub fn offset_of_fault(&self, line: usize, column: usize) -> usize {
        let (start, text) = self.line(line.saturating_sub(1));
        let marks = usize::from(start == 0 && text.starts_with(BYTE_ORDER_MARK));
        let mut letters = text.char_indices().skip(marks);
        start + letters.nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let before = self.content.get(self.line_starts[line]..offset).unwrap_or_default();
        Position::new(line as u32, before.encode_utf16().count() as u32)
    }

    pub fn range(&self, span: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(span.start), self.position(span.end))
    }

    /// Where a line starts, and its text without the line end.
    fn line(&self, index: usize) -> (usize, &str) {
        let start_of = |index| self.line_starts.get(index).copied().unwrap_or(self.content.len());
        let (start, end) = (start_of(index), start_of(index.saturating_add(1)));
        (start, self.content[start..end].trim_end_matches(['\n', '\r']))
    }
}
