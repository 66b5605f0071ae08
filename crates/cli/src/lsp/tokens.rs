//! Splits RON into tokens. Unlike the `ron` crate, it takes any text, however half-typed.

use std::ops::Range;

/// Stands for the cursor in a text that is being completed, so that there is always a word there.
pub const CURSOR: char = '\u{1}';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// A name or a number.
    Bare,
    /// A string or a character.
    Quoted,
    /// A string whose closing quote has yet to be typed.
    Unclosed,
    /// A bracket, a comma or a colon.
    Mark(char),
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub span: Range<usize>,
    /// As it is written.
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_string(&self) -> bool {
        matches!(self.kind, TokenKind::Quoted | TokenKind::Unclosed)
    }

    /// What it says: a string without its quotes and escapes, or a name without any `r#`.
    pub fn value(&self) -> String {
        let plain = || self.text.trim_matches('"').to_owned();
        match self.kind {
            TokenKind::Quoted if self.text.starts_with('r') || self.text.contains('\\') => {
                ron::from_str(self.text).unwrap_or_else(|_| plain())
            }
            TokenKind::Bare => self.text.trim_start_matches("r#").to_owned(),
            _ => plain(),
        }
    }
}

/// The tokens of a text, without its comments and its `#![enable(..)]` lines.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (kind, length) = first_piece(&text[at..])?;
            let span = at..at + length;
            at = span.end;
            if let Some(kind) = kind {
                return Some(Token { kind, text: &text[span.clone()], span });
            }
        }
    })
}

/// The kind and length of what a text starts with. What is passed over has no kind.
fn first_piece(text: &str) -> Option<(Option<TokenKind>, usize)> {
    let first = text.chars().next()?;
    let length_of = |is_part: fn(char) -> bool| text.find(|it| !is_part(it)).unwrap_or(text.len());
    if let Some(length) = raw_string(text).or_else(|| character(text)) {
        return Some((Some(TokenKind::Quoted), length));
    }
    Some(match first {
        '/' if text.starts_with("//") => (None, length_of(|it| !is_line_end(it))),
        '/' if text.starts_with("/*") => (None, block_comment(text)),
        '#' if text.starts_with("#!") => (None, length_of(|it| it != ']' && !is_line_end(it))),
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' => (Some(TokenKind::Mark(first)), 1),
        '"' => string(text),
        _ if is_in_word(first) => (Some(TokenKind::Bare), length_of(is_in_word)),
        _ => (None, first.len_utf8()),
    })
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.' | '+' | '-' | '#' | CURSOR)
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

fn string(text: &str) -> (Option<TokenKind>, usize) {
    let mut is_escaped = false;
    let mut letters = text.char_indices().skip(1);
    let closing = letters.find(|&(_, letter)| {
        let closes = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        closes
    });
    // A quote that no comma, colon or closing bracket follows is the start of the next string.
    let is_end = |end: &usize| {
        let rest = text[*end..].trim_start_matches([' ', '\t']);
        let is_one_line = !text[..*end].contains(is_line_end);
        rest.chars().next().is_none_or(|next| {
            ",:)]}\r\n".contains(next) || is_one_line && (next == '/' || next == CURSOR)
        })
    };
    match closing.map(|(at, _)| at + 1).filter(is_end) {
        Some(end) => (Some(TokenKind::Quoted), end),
        None => {
            let end = text[1..].find([',', ')', ']', '}', '"', '\n', '\r']);
            let end = end.map_or(text.len(), |at| at + 1);
            // With only its comma missing, a string is whole.
            match text[end..].starts_with('"') && !text[..end].contains(CURSOR) {
                true => (Some(TokenKind::Quoted), end + 1),
                false => (Some(TokenKind::Unclosed), end),
            }
        }
    }
}

fn raw_string(text: &str) -> Option<usize> {
    let body = text.strip_prefix('r')?.trim_start_matches('#').strip_prefix('"')?;
    let start = text.len() - body.len();
    let closing = format!("\"{}", "#".repeat(start - 2));
    Some(body.find(&closing).map_or(text.len(), |at| start + at + closing.len()))
}

fn character(text: &str) -> Option<usize> {
    let body = text.strip_prefix('\'')?;
    let mut letters = body.strip_prefix('\\').unwrap_or(body).chars();
    letters.next()?;
    Some(text.len() - letters.as_str().strip_prefix('\'')?.len())
}

/// RON's block comments nest.
fn block_comment(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        let change = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        depth += change;
        at += if change == 0 { 1 } else { 2 };
        if depth == 0 {
            return at;
        }
    }
    text.len()
}
