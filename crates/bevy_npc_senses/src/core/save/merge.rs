//! A three-way merge of RON values: what play changed stays, and the rest follows the patch.

use std::fmt;

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, de};

/// One value as the saved level authored it, as play left it, and as today's level authors it.
#[derive(Clone, Copy)]
pub(super) struct Versions<T> {
    pub before: T,
    pub saved: T,
    pub after: T,
}

impl<T> Versions<T> {
    fn try_map<U>(self, convert: impl Fn(T) -> Option<U>) -> Option<Versions<U>> {
        let [before, saved, after] = [self.before, self.saved, self.after].map(convert);
        Some(Versions { before: before?, saved: saved?, after: after? })
    }
}

impl<T: PartialEq + Clone> Versions<T> {
    /// The answer, unless both sides have changed it.
    fn uncontested(&self) -> Option<T> {
        let patched = (self.saved == self.before).then_some(&self.after);
        patched.or((self.after == self.before).then_some(&self.saved)).cloned()
    }
}

impl Versions<&str> {
    /// Structs are merged field by field, and lists of names name by name. Of anything else that
    /// both have changed, play's is kept.
    pub fn merge(self) -> String {
        let whole = self.uncontested().map(str::to_owned);
        let merged = whole.or_else(|| self.structs()).or_else(|| self.wrappers());
        merged.or_else(|| self.names()).unwrap_or_else(|| self.saved.to_owned())
    }

    fn structs(self) -> Option<String> {
        let fields = self.try_map(|text| bracketed::<Fields>(text).map(|fields| fields.0))?;
        // A game's struct may leave out a field that has its default.
        let mut names: Vec<_> = fields.saved.iter().chain(&fields.after).map(|it| it.0).collect();
        names.sort_unstable();
        names.dedup();
        let merged = names.into_iter().filter_map(|name| {
            let [before, saved, after] = [&fields.before, &fields.saved, &fields.after]
                .map(|fields| fields.iter().find(|it| it.0 == name).map(|it| it.1.get_ron()));
            let field = Versions { before, saved, after };
            let value = match field.try_map(|it| it) {
                Some(field) => field.merge(),
                None => field.uncontested().unwrap_or(saved)?.to_owned(),
            };
            Some(format!("r#{name}:{value}"))
        });
        Some(format!("({})", merged.collect::<Vec<_>>().join(",")))
    }

    fn wrappers(self) -> Option<String> {
        let inner = self.try_map(|text| Some(bracketed::<(&RawValue,)>(text)?.0.get_ron()))?;
        Some(format!("({})", inner.merge()))
    }

    fn names(self) -> Option<String> {
        let Versions { before, mut saved, after } =
            self.try_map(|text| ron::from_str::<Vec<String>>(text).ok())?;
        saved.retain(|name| after.contains(name) || !before.contains(name));
        for name in after {
            if !before.contains(&name) && !saved.contains(&name) {
                saved.push(name);
            }
        }
        ron::to_string(&saved).ok()
    }
}

impl Versions<Transform> {
    /// Whatever is still within `leeway` metres of its start has only settled or turned there, so
    /// it goes along with the patch.
    pub fn merge(self, leeway: f32) -> Transform {
        let Self { before, saved, after } = self;
        let scale = if saved.scale == before.scale { after.scale } else { saved.scale };
        let offset = saved.translation - before.translation;
        if offset.length() > leeway {
            return saved.with_scale(scale);
        }
        let [before, saved, after_turn] = [before, saved, after].map(|it| it.rotation);
        let rotation = Versions { before, saved, after: after_turn }.uncontested();
        let rotation = rotation.unwrap_or((after_turn * before.inverse() * saved).normalize());
        Transform { translation: after.translation + offset, rotation, scale }
    }
}

/// An enum's variant has a name before its bracket, and is never taken apart.
fn bracketed<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    text.starts_with('(').then(|| ron::from_str(text).ok()).flatten()
}

struct Fields<'a>(Vec<(&'a str, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a struct")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }
}
