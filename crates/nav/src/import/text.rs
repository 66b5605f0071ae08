//! Text as editors save it.

use std::borrow::Cow;

use bevy_npc_senses_defs::decode_text;

use super::Fault;

/// Bytes of another encoding are let through: they can only be in comments and names.
pub(super) fn read(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let (text, _) = decode_text(bytes);
    if text.chars().take(2).any(|c| c == '\0') {
        let cause = "it is not text, or is UTF-16 without a byte order mark; save it as UTF-8";
        return Err(Fault::at(1, cause));
    }
    Ok(text)
}

/// The trimmed lines that are not blank, with their numbers, whatever the line ends.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Files that were joined end to end have a byte order mark at each join.
    let padding = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
    (1..)
        .zip(lines.map(move |line| line.trim_matches(padding)))
        .filter(|(_, line)| !line.is_empty())
}

/// The start of some input, safe to show in a message.
pub(super) fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
