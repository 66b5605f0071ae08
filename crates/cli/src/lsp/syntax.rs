//! Builds a tree from tokens, and carries on past missing commas, values and brackets.

use super::tokens::{CURSOR, Token, TokenKind, tokens};

/// Deeper brackets are passed over. RON refuses them too.
const DEEPEST: usize = 64;

/// `head`, `head(..)`, or brackets alone.
#[derive(Default)]
pub struct Value<'a> {
    pub head: Option<Token<'a>>,
    pub brackets: Option<Brackets<'a>>,
    /// The offset at which it ends.
    pub end: usize,
}

pub struct Brackets<'a> {
    pub opener: char,
    pub items: Vec<Item<'a>>,
}

/// `key: value`, or a value alone.
pub struct Item<'a> {
    pub key: Option<Token<'a>>,
    pub value: Value<'a>,
}

impl<'a> Item<'a> {
    /// Its key, or the word that will be its key once a colon is typed.
    pub fn name(&self) -> Option<&Token<'a>> {
        self.key.as_ref().or(self.value.head.as_ref())
    }
}

pub fn parse(text: &str) -> Value<'_> {
    let mut parser = Parser { tokens: tokens(text).collect(), next: 0, open: Vec::new() };
    // An `#![enable(..)]` line leaves its closing bracket.
    while parser.peek(0) == Some(TokenKind::Mark(']')) {
        parser.next += 1;
    }
    parser.value()
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    /// The brackets that have yet to be closed.
    open: Vec<char>,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.next + ahead).map(|token| token.kind)
    }

    fn take_word(&mut self) -> Option<Token<'a>> {
        let word = self.tokens.get(self.next).filter(|it| !matches!(it.kind, TokenKind::Mark(_)));
        word.cloned().inspect(|_| self.next += 1)
    }

    fn is_at_key(&self) -> bool {
        !matches!(self.peek(0), Some(TokenKind::Mark(_)))
            && self.peek(1) == Some(TokenKind::Mark(':'))
    }

    fn value(&mut self) -> Value<'a> {
        if self.is_at_key() {
            return Value::default();
        }
        let head = self.take_word();
        let is_name = |it: &Token| it.kind == TokenKind::Bare && !it.text.chars().eq([CURSOR]);
        let brackets = match self.peek(0) {
            _ if self.open.len() >= DEEPEST => None,
            Some(TokenKind::Mark('(')) if head.as_ref().is_none_or(is_name) => {
                Some(self.brackets('('))
            }
            Some(TokenKind::Mark(opener @ ('[' | '{'))) if head.is_none() => {
                Some(self.brackets(opener))
            }
            _ => None,
        };
        let end = self.tokens[..self.next].last().map_or(0, |token| token.span.end);
        Value { head, brackets, end }
    }

    fn brackets(&mut self, opener: char) -> Brackets<'a> {
        self.next += 1;
        self.open.push(opener);
        let mut items = Vec::new();
        while let Some(kind) = self.peek(0) {
            let owner = self.owner_of_next(kind).filter(|it| self.open.contains(it));
            if owner.is_some_and(|owner| owner != opener) {
                break;
            }
            if owner.is_some() && matches!(kind, TokenKind::Mark(_)) {
                self.next += 1;
                break;
            }
            let start = self.next;
            let key = self.is_at_key().then(|| self.take_word()).flatten();
            self.next += usize::from(key.is_some());
            let value = self.value();
            match self.next == start {
                true => self.next += 1,
                false => items.push(Item { key, value }),
            }
        }
        self.open.pop();
        Brackets { opener, items }
    }

    /// The kind of brackets that the next token must belong to, if it tells. Any within those lack their end.
    fn owner_of_next(&self, kind: TokenKind) -> Option<char> {
        match kind {
            TokenKind::Mark(')') => Some('('),
            TokenKind::Mark(']') => Some('['),
            TokenKind::Mark('}') => Some('{'),
            TokenKind::Quoted if self.is_at_key() => Some('{'),
            TokenKind::Bare if self.is_at_key() && self.open.last() == Some(&'[') => Some('('),
            _ => None,
        }
    }
}
