//! What a field's value must satisfy.

use std::{collections::BTreeSet, fmt::Display, ops::RangeInclusive};

use crate::did_you_mean;

/// A condition on a field of type `T`.
pub trait Rule<T> {
    /// The allowed values, for a manual: "0 to 10".
    fn describe(&self) -> String;

    /// On failure, the rest of a sentence that starts with the field's name.
    fn check(&self, value: &T, names: &Names) -> Result<(), String>;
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
pub struct Names(pub(crate) BTreeSet<(&'static str, String)>);

impl Names {
    /// Fails, in the manner of [`Rule::check`], unless `section` has a def called `name`.
    pub fn require(&self, section: &'static str, name: &str) -> Result<(), String> {
        if self.0.contains(&(section, name.to_owned())) {
            return Ok(());
        }
        let known =
            self.0.iter().filter(|(other, _)| *other == section).map(|(_, name)| name.as_str());
        Err(format!("names \"{name}\", which is not in `{section}`{}", did_you_mean(name, known)))
    }
}
