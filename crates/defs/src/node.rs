//! A RON value that remembers where it was written.
//!
//! Serde stops at the first error and forgets positions. Splitting a file into nodes, and handing
//! serde one small node at a time, keeps both the positions and all the errors.

use std::{fmt, io::Read, marker::PhantomData, ops::Range, path::Path, sync::Arc};

use ron::{Value, error::SpannedError, extensions::Extensions, value::RawValue};
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer};

use crate::{
    Fault, Faults, MAX_FILE_BYTES, Shape, did_you_mean, shaped::Shaped, source::Source, unsaved,
};

/// A syntactically valid RON value in a file.
#[derive(Clone, Debug)]
pub struct Node {
    source: Arc<Source>,
    span: Range<usize>,
}

/// A struct's field or a map's entry.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// The field's name or the entry's key.
    pub name: String,
    /// Where the name is written.
    pub key: Node,
    /// Its value.
    pub value: Node,
}

impl Node {
    /// Reads a whole file's bytes: UTF-8, or UTF-16 with a byte order mark, with any line ends.
    pub fn read(file_name: &str, bytes: &[u8]) -> Result<Self, Fault> {
        let source = Arc::new(Source::decode(file_name, bytes)?);
        let file = Self { span: 0..source.text.len(), source };
        if file.text().trim().is_empty() {
            return Err(file.fault("the file is empty; write `()` for one that holds nothing"));
        }
        Ok(file.child(file.deserialize()?))
    }

    /// Reads a file from disk, or [its unsaved text](crate::with_unsaved).
    pub fn open(path: &Path) -> Result<Self, Fault> {
        if let Some(text) = unsaved::text_of(path) {
            return Self::read(&path.display().to_string(), text.as_bytes());
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Fault::in_file(path.display(), format!("cannot be read: {error}")))?;
        Self::read(&path.display().to_string(), &bytes)
    }

    /// The value as it is written.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    /// The name before its brackets, as `Some` in `Some(1)`. It is empty if there is none.
    pub fn head(&self) -> &str {
        self.text().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
    }

    /// The one value in those brackets.
    pub fn argument(&self) -> Result<Self, Fault> {
        let brackets = self.slice(&self.text()[self.head().len()..]);
        let value = brackets.deserialize::<(&RawValue,)>().map(|(value,)| self.child(value));
        value.map_err(|_| self.fault(format!("`{}` takes one value in brackets", self.head())))
    }

    /// The name of the file that it is in.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// A fault located at this value.
    pub fn fault(&self, message: impl fmt::Display) -> Fault {
        self.source.fault_at(self.span.start, message.to_string())
    }

    /// Converts the value. `Some` may be left out; NaN and infinity are refused.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        self.parse_with(PhantomData)
    }

    /// Like [`Self::parse`], for a type that is known only by its shape. It gives the value as JSON.
    pub fn parse_as(&self, shape: &Shape) -> Result<serde_json::Value, Fault> {
        self.parse_with(Shaped { shape, outer: None })
    }

    fn parse_with<'a, S: DeserializeSeed<'a>>(&'a self, seed: S) -> Result<S::Value, Fault> {
        let value = self.deserialize_with(seed)?;
        if self.deserialize().is_ok_and(|value| !is_finite(&value)) {
            return Err(self.fault("NaN and infinite numbers are not allowed"));
        }
        Ok(value)
    }

    /// The fields of `(name: value, ...)`. A repeated name is a fault.
    pub fn fields(&self, faults: &mut Faults) -> Vec<Field> {
        let pairs = self.pairs::<&str>(faults, "expected `(name: value, ...)`", '(');
        let fields = pairs.into_iter().map(|(name, value)| Field {
            name: name.to_owned(),
            key: self.slice(name),
            value: self.child(value),
        });
        without_repeats(fields, "field", faults)
    }

    /// The entries of `{"name": value, ...}`. A repeated name is a fault.
    pub fn entries(&self, faults: &mut Faults) -> Vec<Field> {
        let mut entries = Vec::new();
        for (key, value) in
            self.pairs::<&RawValue>(faults, "expected `{\"name\": (...), ...}`", '{')
        {
            let key = self.child(key);
            let name = key.parse().map_err(|_| key.fault("a name is written in double quotes"));
            if let Some(name) = faults.keep(name) {
                entries.push(Field { name, key, value: self.child(value) });
            }
        }
        without_repeats(entries.into_iter(), "name", faults)
    }

    /// The items of `[value, ...]`.
    pub fn items(&self, faults: &mut Faults) -> Vec<Node> {
        let items = faults.keep(self.deserialize::<Vec<&RawValue>>()).unwrap_or_default();
        items.into_iter().map(|item| self.child(item)).collect()
    }

    /// Checks a `version` field against the newest format that this build reads.
    pub fn check_version(&self, newest: u32) -> Result<(), Fault> {
        match self.parse::<u32>()? {
            0 => Err(self.fault("versions start at 1")),
            version if version > newest => Err(self.fault(format!(
                "version {version} is newer than this build reads ({newest}); update the library"
            ))),
            _ => Ok(()),
        }
    }

    fn pairs<'a, K: Deserialize<'a>>(
        &'a self,
        faults: &mut Faults,
        expected: &str,
        opener: char,
    ) -> Vec<(K, &'a RawValue)> {
        // A struct may be written with its type's name in front.
        let body = self.text().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let pairs = if without_leading_comments(body).starts_with(opener) {
            self.deserialize::<Pairs<K>>().ok()
        } else {
            None
        };
        faults
            .keep(pairs.ok_or_else(|| self.fault(expected)))
            .map_or_else(Vec::new, |pairs| pairs.0)
    }

    fn deserialize<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Fault> {
        self.deserialize_with(PhantomData)
    }

    fn deserialize_with<'a, S: DeserializeSeed<'a>>(&'a self, seed: S) -> Result<S::Value, Fault> {
        ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .from_str_seed(self.text(), seed)
            .map_err(|error| self.locate(error))
    }

    fn locate(&self, error: SpannedError) -> Fault {
        use ron::Error::*;
        let ron::error::Position { line, col } = error.span.start;
        let text = self.text();
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let column: usize = text[line_start..].chars().take(col - 1).map(char::len_utf8).sum();
        // RON's span can start in the white space before the token at fault.
        let offset = text.len() - text[line_start + column..].trim_start().len();
        let message = match error.code {
            NoSuchStructField { expected, found, .. } => {
                format!("unknown field `{found}`{}", did_you_mean(&found, expected.iter().copied()))
            }
            NoSuchEnumVariant { expected, found, .. } => {
                format!("unknown value `{found}`{}", did_you_mean(&found, expected.iter().copied()))
            }
            MissingStructField { field, .. } => {
                return self.fault(format!("missing field `{field}`"));
            }
            ExceededRecursionLimit => "nested too deeply; the limit is 63 brackets".to_owned(),
            other => {
                let mut message = other.to_string();
                message.get_mut(..1).map(str::make_ascii_lowercase);
                message + &decimal_comma_near(text, offset).unwrap_or_default()
            }
        };
        self.source.fault_at(self.span.start + offset, message)
    }

    fn child(&self, raw: &RawValue) -> Self {
        self.slice(without_leading_comments(raw.get_ron()))
    }

    /// The node for a piece of this file's own text.
    fn slice(&self, piece: &str) -> Self {
        let start = piece.as_ptr().addr() - self.source.text.as_ptr().addr();
        Self { source: self.source.clone(), span: start..start + piece.len() }
    }
}

impl Field {
    /// The fault for a field whose name is none of `known`.
    pub fn unknown<'a>(&self, place: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
        let hint = did_you_mean(&self.name, known);
        self.key.fault(format!("unknown field `{}` in {place}{hint}", self.name))
    }
}

/// The end of a message, if the field or the brackets round a syntax error hold a number like `1,5`.
fn decimal_comma_near(text: &str, offset: usize) -> Option<String> {
    let start = text[..offset].rfind(['(', ':']).map_or(0, |it| it + 1);
    let end = text[offset..].find([')', ':', '\n']).map_or(text.len(), |it| offset + it);
    let mut words = text[start..end].split_whitespace().map(|word| word.trim_end_matches(','));
    let is_number =
        |word: &&str| word.contains(',') && word.replacen(',', ".", 1).parse::<f64>().is_ok();
    let word = words.find(is_number)?;
    Some(format!("; `{word}` looks like a decimal comma: write `{}`", word.replace(',', ".")))
}

fn without_leading_comments(value: &str) -> &str {
    let text = value.trim_start();
    let commented = text.starts_with('/').then(|| RawValue::from_ron(text).ok()).flatten();
    commented.map_or(text, |raw| raw.trim().get_ron())
}

fn without_repeats(
    fields: impl Iterator<Item = Field>,
    what: &str,
    faults: &mut Faults,
) -> Vec<Field> {
    let mut first_use = std::collections::HashMap::new();
    fields
        .filter(|field| {
            let first = first_use.entry(field.name.clone()).or_insert_with(|| field.key.clone());
            let repeated = first.span != field.key.span;
            if repeated && !faults.is_full() {
                let (name, line) = (&field.name, first.fault("").line);
                faults.push(field.key.fault(format!(
                    "duplicate {what} \"{name}\"; it is first used on line {line}"
                )));
            }
            !repeated
        })
        .collect()
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Number(number) => (number.into_f64() as f32).is_finite(),
        Value::Seq(items) => items.iter().all(is_finite),
        Value::Map(map) => map.values().all(is_finite),
        Value::Option(inner) => inner.as_deref().is_none_or(is_finite),
        _ => true,
    }
}

/// A struct or map in written order, repeats included.
struct Pairs<'a, K>(Vec<(K, &'a RawValue)>);

impl<'de, K: Deserialize<'de>> Deserialize<'de> for Pairs<'de, K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Pairs(Vec::new()))
    }
}

impl<'de, K: Deserialize<'de>> de::Visitor<'de> for Pairs<'de, K> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("named values")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    // RON reads `( )` as an empty tuple.
    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        match items.next_element::<de::IgnoredAny>()? {
            None => Ok(self),
            Some(_) => Err(de::Error::custom("values need names")),
        }
    }
}
