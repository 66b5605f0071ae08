//! What may be written for a type: its fields, variants and items, as data.

use serde::{Deserialize, Serialize};

use crate::{Def, Docs, FieldInfo};

/// The form of a value in RON. [`Shape::of`] finds it for any type that serde can read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the plain variants are Rust's types of the same names")]
pub enum Shape {
    /// Nothing is known of it, as for an untagged enum.
    #[default]
    Any,
    /// `()`, or a variant with no brackets.
    Unit,
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Char,
    Text,
    Option(Box<Shape>),
    List(Box<Shape>),
    /// Keys, and values.
    Map(Box<Shape>, Box<Shape>),
    /// The name that may stand before its brackets, if it has one, and its items.
    Tuple(String, Vec<Shape>),
    /// Its members are fields.
    Struct(Compound),
    /// Its members are variants.
    Enum(Compound),
    /// The struct or enum with this [`Compound::rust_type`], which this lies within.
    Again(String),
    /// One of several that start differently, such as a level or the name of its file.
    Either(Vec<Shape>),
}

/// A struct or an enum.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compound {
    /// Its name in RON.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its full name in Rust.
    #[serde(skip_serializing_if = "is_default")]
    pub rust_type: String,
    /// Whether a struct passes over fields that it does not know.
    #[serde(skip_serializing_if = "is_default")]
    pub ignores_unknown: bool,
    /// Its fields or variants.
    pub members: Vec<Member>,
}

/// A field or a variant. A kind of def, a condition and an activity are each described as one too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    /// Its name in RON.
    pub name: String,
    /// Its documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: String,
    /// Whether a field must be written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// A field's default as RON; empty if that is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: String,
    /// The allowed values, in words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allowed: String,
    /// The allowed values, as far as data can say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: Limit,
    /// What it holds.
    pub shape: Shape,
}

/// The part of a [`Rule`](crate::Rule) that can be checked without the game's code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Limit {
    /// There is none.
    #[default]
    Free,
    /// A number from the first to the second.
    Range(f64, f64),
    /// A `(least, most)` pair in this range.
    Interval(f32, f32),
    /// Each text in the value names a def in this section.
    Names(String),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Member {
    /// One with no default or limit.
    pub fn new(name: &str, doc: &str, shape: Shape) -> Self {
        Self { name: name.to_owned(), doc: doc.to_owned(), shape, ..Self::default() }
    }

    /// A kind of def, under the name of its section.
    pub fn of_kind<T: Def>() -> Self {
        let members = T::default().fields().into_iter().map(Self::from).collect();
        let rust_type = std::any::type_name::<T>().to_owned();
        let fields = Compound { rust_type, members, ..Compound::default() };
        Self::new(T::SECTION, T::DOC.trim(), Shape::Struct(fields))
    }
}

impl From<FieldInfo> for Member {
    fn from(FieldInfo { name, doc, allowed, ron, limit, shape, .. }: FieldInfo) -> Self {
        Self { default: ron, allowed, limit, ..Self::new(name, &doc, shape()) }
    }
}

impl Shape {
    /// A struct with these fields.
    pub fn fields(members: impl IntoIterator<Item = Member>) -> Self {
        Self::Struct(Compound { members: members.into_iter().collect(), ..Compound::default() })
    }

    /// A list of this.
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    /// A map from names to this.
    pub fn by_name(self) -> Self {
        Self::Map(Box::new(Self::Text), Box::new(self))
    }

    /// What a variant with this one value holds.
    pub fn in_brackets(self) -> Self {
        Self::Tuple(String::new(), vec![self])
    }

    /// A struct's fields or an enum's variants. Others have none.
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Struct(compound) | Self::Enum(compound) => &compound.members,
            _ => &[],
        }
    }

    /// The full name in Rust of a struct or an enum. It is empty for others.
    pub fn rust_type(&self) -> &str {
        match self {
            Self::Struct(compound) | Self::Enum(compound) => &compound.rust_type,
            _ => "",
        }
    }

    /// Fills in the documentation of each type within it that `docs` knows.
    pub fn document(&mut self, docs: &Docs) {
        match self {
            Self::Option(inner) | Self::List(inner) => inner.document(docs),
            Self::Map(key, value) => [key, value].into_iter().for_each(|it| it.document(docs)),
            Self::Tuple(_, items) | Self::Either(items) => {
                items.iter_mut().for_each(|it| it.document(docs))
            }
            Self::Struct(compound) | Self::Enum(compound) => {
                for member in &mut compound.members {
                    docs.fill(&compound.rust_type, member);
                    member.shape.document(docs);
                }
            }
            _ => {}
        }
    }
}
