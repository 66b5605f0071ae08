//! Finds a type's [`Shape`] by watching what its `Deserialize` asks for.
//!
//! Each probe leads the type down one path of fields, variants and items, and stops with an "error"
//! that says what is there. So few values have to be made up, and one field that cannot be followed
//! leaves the others known.

use std::{any::type_name, fmt};

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};

use crate::{Compound, Member, Shape};

/// Anything deeper is [`Shape::Any`]. This keeps a schema within RON's limit on nesting.
const DEEPEST: usize = 9;
/// Both a name and a time of day, so the types that are read from text take it.
const SAMPLE_TEXT: &str = "12:00";

type Words = &'static [&'static str];

impl Shape {
    /// The shape that `T` is read from.
    pub fn of<T: DeserializeOwned>() -> Self {
        explore(&|probe| T::deserialize(probe).err().unwrap_or(Stop::Lost), &[], &[])
    }
}

/// The shape at `path`. `within` holds the structs and enums on the way there.
fn explore(run: &dyn Fn(Probe) -> Stop, path: &[usize], within: &[&str]) -> Shape {
    if path.len() > DEEPEST {
        return Shape::Any;
    }
    let child = |index, within: &[&str]| explore(run, &[path, &[index]].concat(), within);
    let compound = |rust_type: &str, name: &str, names: Words| {
        let within = [within, &[rust_type]].concat();
        let members = names.iter().enumerate();
        let members = members.map(|(at, name)| Member::new(name, "", child(at, &within))).collect();
        Compound { name: name.into(), rust_type: rust_type.into(), members, ignores_unknown: false }
    };
    match run(Probe::Follow(path, None)) {
        Stop::Plain(shape) => shape,
        Stop::Option => Shape::Option(Box::new(child(0, within))),
        Stop::List => child(0, within).list(),
        Stop::Map => Shape::Map(Box::new(child(0, within)), Box::new(child(1, within))),
        Stop::Tuple(name, length) => {
            Shape::Tuple(name.into(), (0..length).map(|index| child(index, within)).collect())
        }
        Stop::Struct(rust_type, ..) | Stop::Enum(rust_type, ..)
            if !rust_type.is_empty() && within.contains(&rust_type) =>
        {
            Shape::Again(rust_type.into())
        }
        Stop::Enum(rust_type, name, variants) => Shape::Enum(compound(rust_type, name, variants)),
        Stop::Struct(rust_type, name, fields) => {
            let mut compound = compound(rust_type, name, fields);
            let give = |fields: &[&'static str]| run(Probe::Follow(path, Some(fields)));
            compound.ignores_unknown = !matches!(give(&["no such field"]), Stop::Unknown);
            let mut required = Vec::new();
            while let Stop::Missing(field) = give(&required)
                && !required.contains(&field)
            {
                required.push(field);
            }
            for member in &mut compound.members {
                member.required = required.contains(&member.name.as_str());
            }
            Shape::Struct(compound)
        }
        Stop::Missing(_) | Stop::Unknown | Stop::Lost => Shape::Any,
    }
}

/// What a probe found. A struct and an enum have their name in Rust, their name in RON and their members.
#[derive(Debug)]
enum Stop {
    Plain(Shape),
    Option,
    List,
    Map,
    Tuple(&'static str, usize),
    Struct(&'static str, &'static str, Words),
    Enum(&'static str, &'static str, Words),
    Missing(&'static str),
    Unknown,
    Lost,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Lost
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }

    fn unknown_field(_: &str, _: Words) -> Self {
        Self::Unknown
    }
}

#[derive(Clone, Copy)]
enum Probe<'a> {
    /// Goes down this path. With some fields, it gives the struct at the end just those.
    Follow(&'a [usize], Option<&'a [&'static str]>),
    /// Makes up a value, to get past it. The number is how deep that has gone.
    Sample(usize),
}

impl Probe<'_> {
    /// The index of the child to go to, and the probe for it. At the path's end it stops with `here`.
    fn step(self, here: Stop) -> Result<(usize, Self), Stop> {
        match self {
            Self::Follow([], _) => Err(here),
            Self::Follow([index, rest @ ..], given) => Ok((*index, Self::Follow(rest, given))),
            Self::Sample(DEEPEST) => Err(Stop::Lost),
            Self::Sample(depth) => Ok((0, Self::Sample(depth + 1))),
        }
    }

    fn is_sample(self) -> bool {
        matches!(self, Self::Sample(_))
    }

    fn tuple<'de, V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let (index, next) = self.step(Stop::Tuple(name, length))?;
        let item = |at| if at < index { Self::Sample(0) } else { next };
        visitor.visit_seq(SeqDeserializer::new((0..length).map(item)))
    }

    fn fields<'de, V: Visitor<'de>>(
        self,
        here: Stop,
        fields: Words,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let pairs: Vec<_> = match self {
            Self::Sample(_) => return self.tuple("", fields.len(), visitor),
            Self::Follow([], Some(given)) => {
                given.iter().map(|it| (*it, Self::Sample(0))).collect()
            }
            Self::Follow(..) => {
                let (index, next) = self.step(here)?;
                fields.get(index).map(|name| (*name, next)).into_iter().collect()
            }
        };
        visitor.visit_map(MapDeserializer::new(pairs.into_iter()))
    }
}

impl IntoDeserializer<'_, Stop> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! plain {
    ($($method:ident: $shape:ident, $visit:ident($($sample:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            if self.is_sample() { visitor.$visit($($sample)?) } else { Err(Stop::Plain(Shape::$shape)) }
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    plain! {
        deserialize_any: Any, visit_unit();
        deserialize_unit: Unit, visit_unit();
        deserialize_bool: Bool, visit_bool(false);
        deserialize_u8: U8, visit_u8(1);
        deserialize_u16: U16, visit_u16(1);
        deserialize_u32: U32, visit_u32(1);
        deserialize_u64: U64, visit_u64(1);
        deserialize_i8: I8, visit_i8(1);
        deserialize_i16: I16, visit_i16(1);
        deserialize_i32: I32, visit_i32(1);
        deserialize_i64: I64, visit_i64(1);
        deserialize_f32: F32, visit_f32(1.0);
        deserialize_f64: F64, visit_f64(1.0);
        deserialize_char: Char, visit_char('a');
        deserialize_str: Text, visit_str(SAMPLE_TEXT);
        deserialize_string: Text, visit_str(SAMPLE_TEXT);
    }

    serde::forward_to_deserialize_any!(i128 u128 bytes byte_buf unit_struct identifier ignored_any);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let (_, next) = self.step(Stop::Option)?;
        if self.is_sample() { visitor.visit_none() } else { visitor.visit_some(next) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let (_, next) = self.step(Stop::List)?;
        visitor.visit_seq(SeqDeserializer::new((!self.is_sample()).then_some(next).into_iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let (index, next) = self.step(Stop::Map)?;
        let entry = (if index == 0 { next } else { Self::Sample(0) }, next);
        visitor.visit_map(MapDeserializer::new((!self.is_sample()).then_some(entry).into_iter()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.tuple("", length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.tuple(name, length, visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self.step(Stop::Tuple(name, 1))?.1)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Words,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.fields(Stop::Struct(type_name::<V::Value>(), name, fields), fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Words,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let (index, next) = self.step(Stop::Enum(type_name::<V::Value>(), name, variants))?;
        visitor.visit_enum(Variant(variants.get(index).ok_or(Stop::Lost)?, next))
    }
}

struct Variant<'a>(&'static str, Probe<'a>);

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Stop;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Stop> {
        seed.deserialize(self.0.into_deserializer()).map(|name| (name, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        self.step(Stop::Plain(Shape::Unit)).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.step(Stop::Tuple("", 1))?.1)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        self.tuple("", length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Words, visitor: V) -> Result<V::Value, Stop> {
        self.fields(Stop::Struct("", "", fields), fields, visitor)
    }
}
