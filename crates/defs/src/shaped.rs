//! Reads a value by its [`Shape`] in place of its type. It asks RON for what the type would, so a
//! mistake gets the same message at the same place.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Mutex, PoisonError},
};

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, VariantAccess, Visitor,
};
use serde_json::{Map, Value};

use crate::{Compound, Member, Shape};

/// Gives the value as the JSON that the type would write.
#[derive(Clone, Copy)]
pub(crate) struct Shaped<'a> {
    pub shape: &'a Shape,
    pub outer: Option<&'a Shaped<'a>>,
}

impl Shaped<'_> {
    fn inner<'a>(&'a self, shape: &'a Shape) -> Shaped<'a> {
        Shaped { shape, outer: Some(self) }
    }
}

impl<'de> DeserializeSeed<'de> for Shaped<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        macro_rules! read {
            ($type:ty) => {
                <$type>::deserialize(from).map(Value::from)
            };
        }
        match self.shape {
            Shape::Any | Shape::Either(_) => {
                ron::Value::deserialize(from).map(|it| serde_json::to_value(it).unwrap_or_default())
            }
            Shape::Unit => read!(()),
            Shape::Bool => read!(bool),
            Shape::U8 => read!(u8),
            Shape::U16 => read!(u16),
            Shape::U32 => read!(u32),
            Shape::U64 => read!(u64),
            Shape::I8 => read!(i8),
            Shape::I16 => read!(i16),
            Shape::I32 => read!(i32),
            Shape::I64 => read!(i64),
            Shape::F32 => f32::deserialize(from).map(|it| short_decimal(it).into()),
            Shape::F64 => read!(f64),
            Shape::Char => char::deserialize(from).map(|it| it.to_string().into()),
            Shape::Text => read!(String),
            Shape::Option(_) => from.deserialize_option(self),
            Shape::List(_) => from.deserialize_seq(self),
            Shape::Map(..) => from.deserialize_map(self),
            Shape::Tuple(name, items) => match items.len() {
                length if name.is_empty() => from.deserialize_tuple(length, self),
                1 => from.deserialize_newtype_struct(intern(name), self),
                length => from.deserialize_tuple_struct(intern(name), length, self),
            },
            Shape::Struct(it) => from.deserialize_struct(intern(&it.name), names(it), self),
            Shape::Enum(it) => from.deserialize_enum(intern(&it.name), names(it), self),
            Shape::Again(rust_type) => std::iter::successors(self.outer, |it| it.outer)
                .find(|it| !rust_type.is_empty() && it.shape.rust_type() == rust_type)
                .map_or(self.inner(&Shape::Any), |it| *it)
                .deserialize(from),
        }
    }
}

impl<'de> Visitor<'de> for Shaped<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.shape {
            Shape::Tuple(_, items) => write!(f, "a tuple of size {}", items.len()),
            _ => f.write_str("another kind of value"),
        }
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let Shape::Option(inner) = self.shape else { return Err(Error::custom("no option")) };
        self.inner(inner).deserialize(from)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let Shape::Tuple(_, items) = self.shape else { return Err(Error::custom("no tuple")) };
        self.inner(items.first().unwrap_or(&Shape::Any)).deserialize(from)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut values = Vec::new();
        match self.shape {
            Shape::List(item) => {
                while let Some(value) = from.next_element_seed(self.inner(item))? {
                    values.push(value);
                }
            }
            Shape::Tuple(_, items) => {
                for item in items {
                    let value = from.next_element_seed(self.inner(item))?;
                    values.push(value.ok_or_else(|| Error::invalid_length(values.len(), &self))?);
                }
            }
            _ => return Err(Error::invalid_type(de::Unexpected::Seq, &self)),
        }
        Ok(values.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut values = Map::new();
        match self.shape {
            Shape::Map(key, value) => {
                while let Some((key, value)) =
                    from.next_entry_seed(self.inner(key), self.inner(value))?
                {
                    values
                        .insert(key.as_str().map_or_else(|| key.to_string(), str::to_owned), value);
                }
            }
            Shape::Struct(fields) => {
                while let Some(field) = from.next_key_seed(Name::Field(fields))? {
                    let Some(Member { name, shape, .. }) = field else {
                        from.next_value::<IgnoredAny>()?;
                        continue;
                    };
                    if values.contains_key(name) {
                        return Err(Error::duplicate_field(intern(name)));
                    }
                    values.insert(name.clone(), from.next_value_seed(self.inner(shape))?);
                }
                let is_missing = |it: &&Member| it.required && !values.contains_key(&it.name);
                if let Some(missing) = fields.members.iter().find(is_missing) {
                    return Err(Error::missing_field(intern(&missing.name)));
                }
            }
            _ => return Err(Error::invalid_type(de::Unexpected::Map, &self)),
        }
        Ok(values.into())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, from: A) -> Result<Value, A::Error> {
        let Shape::Enum(variants) = self.shape else { return Err(Error::custom("no enum")) };
        let (variant, from) = from.variant_seed(Name::Variant(variants))?;
        let Member { name, shape, .. } = variant.ok_or_else(|| Error::custom("no variant"))?;
        let value = match shape {
            Shape::Unit => return from.unit_variant().map(|()| name.as_str().into()),
            Shape::Struct(fields) => from.struct_variant(names(fields), self.inner(shape)),
            Shape::Tuple(_, items) => match &items[..] {
                [only] => from.newtype_variant_seed(self.inner(only)),
                _ => from.tuple_variant(items.len(), self.inner(shape)),
            },
            other => from.newtype_variant_seed(self.inner(other)),
        };
        Ok(Value::from_iter([(name, value?)]))
    }
}

/// Reads the name of a member. It gives `None` for a field that is passed over.
enum Name<'a> {
    Field(&'a Compound),
    Variant(&'a Compound),
}

impl<'de, 'a> DeserializeSeed<'de> for Name<'a> {
    type Value = Option<&'a Member>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl<'a> Visitor<'_> for Name<'a> {
    type Value = Option<&'a Member>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        let (Self::Field(of) | Self::Variant(of)) = self;
        match (of.members.iter().find(|it| it.name == name), self) {
            (None, Self::Variant(_)) => Err(E::unknown_variant(name, names(of))),
            (None, _) if !of.ignores_unknown => Err(E::unknown_field(name, names(of))),
            (member, _) => Ok(member),
        }
    }
}

/// The `f64` that is written as this `f32` is: 0.1, and not 0.10000000149.
fn short_decimal(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// Serde wants names that last for ever. Each is kept once, however often a schema is read.
pub(crate) fn intern(text: &str) -> &'static str {
    static TEXTS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = texts.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
    texts.insert(kept);
    kept
}

fn names(of: &Compound) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeSet<&[&str]>> = Mutex::new(BTreeSet::new());
    let list: Vec<_> = of.members.iter().map(|it| intern(&it.name)).collect();
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = lists.get(&list[..]).copied().unwrap_or_else(|| list.leak());
    lists.insert(kept);
    kept
}
