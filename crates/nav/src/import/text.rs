//! Text as editors save it.

use std::borrow::Cow;

/// Reads UTF-8 or UTF-16 and drops byte-order marks. Other encodings differ only in comments and
/// names, which are ignored.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    };
    if text.contains('\u{feff}') { text.replace('\u{feff}', "").into() } else { text }
}

/// The trimmed lines that are not blank, with their numbers, whatever the line ends.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let padding = |c: char| c.is_whitespace() || c.is_control();
    (1..)
        .zip(lines.map(move |line| line.trim_matches(padding)))
        .filter(|(_, line)| !line.is_empty())
}

/// The start of some input, safe to show in a message.
pub(super) fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
