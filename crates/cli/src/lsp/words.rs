//! Lays a file's tree over its shape, to tell what each word in it is, or could be.

use std::rc::Rc;

use bevy_npc_senses::scenario::FileKind;
use bevy_npc_senses_defs::{Member, Shape};

use super::{
    grammar::Grammar,
    roles::{Role, Trail},
    syntax::{self, Brackets, Item, Value},
    tokens::Token,
};

/// A name, a number or a string, and what belongs where it stands.
pub struct Word<'a> {
    pub token: Token<'a>,
    pub slot: Slot<'a>,
    /// The innermost field or variant that it lies in.
    pub holder: Option<&'a Member>,
    /// What a string here would mean.
    pub role: Option<Role>,
    /// The name of the def that it lies in.
    pub def: Option<Rc<str>>,
    /// The end of the entry that it is the name of, or else of itself.
    pub end: usize,
    pub has_colon: bool,
}

pub enum Slot<'a> {
    /// The name of one of these fields. `written` are those in the same brackets.
    Field { fields: &'a [Member], written: Rc<[&'a str]> },
    /// A value of any of these shapes.
    Value(Vec<&'a Shape>),
}

impl<'a> Word<'a> {
    /// The fields or variants that may stand here.
    pub fn choices(&self) -> Vec<&'a Member> {
        match &self.slot {
            Slot::Field { fields, .. } => fields.iter().collect(),
            Slot::Value(shapes) => variants(shapes).map(|(_, variant)| variant).collect(),
        }
    }
}

pub fn words<'a>(text: &'a str, kind: FileKind, grammar: &'a Grammar) -> Vec<Word<'a>> {
    let mut reader = Reader { trail: Trail::new(kind), within: Vec::new(), words: Vec::new() };
    reader.value(&syntax::parse(text), grammar.file(kind));
    reader.words
}

/// Each variant of the enums among `shapes`, with its enum.
fn variants<'a>(shapes: &[&'a Shape]) -> impl Iterator<Item = (&'a Shape, &'a Member)> {
    let enums = shapes.iter().copied().filter(|shape| matches!(shape, Shape::Enum(_)));
    enums.flat_map(|shape| shape.members().iter().map(move |variant| (shape, variant)))
}

struct Reader<'a> {
    trail: Trail<'a>,
    /// The structs and enums that it is in, for [`Shape::Again`].
    within: Vec<&'a Shape>,
    words: Vec<Word<'a>>,
}

impl<'a> Reader<'a> {
    fn value(&mut self, value: &Value<'a>, shape: &'a Shape) {
        let shapes = self.alternatives(shape);
        let head = value.head.as_ref().map(Token::value).unwrap_or_default();
        if let Some(token) = &value.head {
            let takes_text = shapes.contains(&&Shape::Text);
            let role = takes_text.then(|| self.trail.role_of_value()).flatten();
            self.note(token, Slot::Value(shapes.clone()), role, None);
        }
        let Some(brackets) = &value.brackets else { return };
        let optional = shapes.iter().find_map(|shape| match shape {
            Shape::Option(inner) if head == "Some" => Some(&**inner),
            _ => None,
        });
        if let Some(inner) = optional {
            brackets.items.iter().for_each(|item| self.value(&item.value, inner));
        } else if let Some((of, variant)) = variants(&shapes).find(|it| it.1.name == head) {
            self.enter(of, variant, |reader| _ = reader.brackets(brackets, &variant.shape));
        } else {
            _ = shapes.iter().any(|shape| self.brackets(brackets, shape));
        }
    }

    /// False if the shape is not written in such brackets.
    fn brackets(&mut self, Brackets { opener, items }: &Brackets<'a>, shape: &'a Shape) -> bool {
        match (opener, shape) {
            ('(', Shape::Struct(_)) => self.fields(items, shape),
            ('(', Shape::Tuple(_, shapes)) => {
                for (index, (item, shape)) in items.iter().zip(shapes).enumerate() {
                    self.trail.index_in_tuple = index;
                    self.value(&item.value, shape);
                }
            }
            ('[', Shape::List(shape)) => {
                items.iter().for_each(|item| self.value(&item.value, shape))
            }
            ('{', Shape::Map(key, value)) => {
                items.iter().for_each(|item| self.entry(item, key, value))
            }
            _ => return false,
        }
        true
    }

    fn fields(&mut self, items: &[Item<'a>], shape: &'a Shape) {
        let keys = items.iter().filter_map(|item| Some((item.key.as_ref()?.text, &item.value)));
        let written: Rc<[_]> = keys.clone().map(|(name, _)| name).collect();
        let kind = keys.clone().find(|it| it.0 == "kind").and_then(|it| it.1.head.as_ref());
        for item in items {
            let Some(name) = item.name() else { continue };
            let slot = Slot::Field { fields: shape.members(), written: written.clone() };
            self.note(name, slot, None, Some(item));
            let name = item.key.as_ref().map(Token::value);
            if let Some(field) = shape.members().iter().find(|it| Some(&it.name) == name.as_ref()) {
                self.trail.kind_beside = kind.map(|token| token.text);
                self.enter(shape, field, |reader| reader.value(&item.value, &field.shape));
            }
        }
    }

    fn entry(&mut self, item: &Item<'a>, key: &'a Shape, value: &'a Shape) {
        let outer = self.trail.def.clone();
        if let Some(name) = item.name() {
            if self.trail.is_in_section() {
                self.trail.def = Some(name.value().into());
            }
            self.note(
                name,
                Slot::Value(self.alternatives(key)),
                self.trail.role_of_key(),
                Some(item),
            );
        }
        if item.key.is_some() {
            self.value(&item.value, value);
        }
        self.trail.def = outer;
    }

    fn enter(&mut self, of: &'a Shape, member: &'a Member, read: impl FnOnce(&mut Self)) {
        self.within.push(of);
        self.trail.members.push(member);
        read(self);
        self.trail.members.pop();
        self.within.pop();
    }

    fn note(&mut self, token: &Token<'a>, slot: Slot<'a>, role: Option<Role>, of: Option<&Item>) {
        self.words.push(Word {
            token: token.clone(),
            slot,
            holder: self.trail.members.last().copied(),
            role,
            def: self.trail.def.clone(),
            end: of.map_or(0, |item| item.value.end).max(token.span.end),
            has_colon: of.is_some_and(|item| item.key.is_some()),
        });
    }

    /// The ways in which a shape may be written. `Some` may be left out.
    fn alternatives(&self, shape: &'a Shape) -> Vec<&'a Shape> {
        match shape {
            Shape::Option(inner) => [vec![shape], self.alternatives(inner)].concat(),
            Shape::Either(shapes) => shapes.iter().flat_map(|it| self.alternatives(it)).collect(),
            Shape::Again(name) => {
                self.within.iter().copied().rfind(|it| it.rust_type() == name).into_iter().collect()
            }
            _ => vec![shape],
        }
    }
}
