//! What a field's value must satisfy.

use std::{any::Any, collections::BTreeMap, fmt::Display, ops::RangeInclusive, sync::Arc};

use crate::{
    Limit, Node, did_you_mean,
    inherit::{Patches, lineage},
};

/// A condition on a field of type `T`.
pub trait Rule<T> {
    /// The allowed values, for a manual: "0 to 10".
    fn describe(&self) -> String;

    /// On failure, the rest of a sentence that starts with the field's name.
    fn check(&self, value: &T, names: &Names) -> Result<(), String>;

    /// What `npc-senses` can check of it, in a game's own kind of def.
    fn limit(&self) -> Limit {
        Limit::Free
    }
}

impl<T: PartialOrd + Display> Rule<T> for RangeInclusive<T> {
    fn describe(&self) -> String {
        format!("{} to {}", self.start(), self.end())
    }

    fn check(&self, value: &T, _: &Names) -> Result<(), String> {
        if self.contains(value) {
            Ok(())
        } else {
            Err(format!("must be from {}, not {value}", self.describe()))
        }
    }

    fn limit(&self) -> Limit {
        let [least, most] =
            [self.start(), self.end()].map(|end| end.to_string().parse().map(finite));
        least.and_then(|least| Ok(Limit::Range(least, most?))).unwrap_or_default()
    }
}

/// The rule for a `(least, most)` pair: both in this range, and in order.
#[derive(Clone, Debug)]
pub struct Interval(pub RangeInclusive<f32>);

impl Rule<(f32, f32)> for Interval {
    fn describe(&self) -> String {
        format!("(least, most), {}", self.0.describe())
    }

    fn check(&self, (least, most): &(f32, f32), names: &Names) -> Result<(), String> {
        self.0.check(least, names)?;
        self.0.check(most, names)?;
        if least <= most {
            Ok(())
        } else {
            Err(format!("must give the smaller number first: ({most}, {least})"))
        }
    }

    fn limit(&self) -> Limit {
        let [least, most] = [self.0.start(), self.0.end()].map(|end| finite((*end).into()) as f32);
        Limit::Interval(least, most)
    }
}

/// A file cannot hold infinity, so an open end is written as the largest number that it can.
fn finite(end: f64) -> f64 {
    end.clamp(f32::MIN.into(), f32::MAX.into())
}

/// A rule made of its description and a function.
#[derive(Debug)]
pub struct Checked<T>(pub &'static str, pub fn(&T) -> Result<(), String>);

impl<T> Rule<T> for Checked<T> {
    fn describe(&self) -> String {
        self.0.to_owned()
    }

    fn check(&self, value: &T, _: &Names) -> Result<(), String> {
        self.1(value)
    }
}

/// The names of all defs being loaded, for fields that refer to another def.
#[derive(Debug, Default)]
pub struct Names {
    pub(crate) patches: BTreeMap<&'static str, Patches>,
    pub(crate) context: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) allows_any: bool,
}

impl Names {
    /// Allows every name, for reading again what has been checked.
    pub fn any() -> Self {
        Self { allows_any: true, ..Self::default() }
    }

    /// What [`Catalog::set_context`](crate::Catalog::set_context) was given, if that is a `T`.
    pub fn context<T: Any>(&self) -> Option<&T> {
        self.context.as_ref()?.downcast_ref()
    }

    /// The names in one section.
    pub fn of(&self, section: &'static str) -> impl Iterator<Item = &str> {
        self.patches.get(section).into_iter().flat_map(Patches::keys).map(String::as_str)
    }

    /// A field of another def, as that or its nearest ancestor has it written.
    pub fn written(&self, section: &str, name: &str, field: &str) -> Option<&Node> {
        lineage(self.patches.get(section)?, name).find_map(|(_, patch)| patch.written(field))
    }

    /// Fails, in the manner of [`Rule::check`], unless `section` has a def called `name`.
    pub fn require(&self, section: &'static str, name: &str) -> Result<(), String> {
        if self.allows_any || self.patches.get(section).is_some_and(|it| it.contains_key(name)) {
            return Ok(());
        }
        let hint = did_you_mean(name, self.of(section));
        Err(format!("names \"{name}\", which is not in `{section}`{hint}"))
    }
}
