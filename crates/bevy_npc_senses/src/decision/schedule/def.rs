//! What a schedule calls for at each hour.

use bevy_npc_senses_defs::{Field, Node, did_you_mean, support};

use super::TimeOfDay;
use crate::{
    defs::{Def, DefName, Fault, Faults, FieldInfo, Names},
    interest::InterestDef,
};

/// The duties that are no needs.
pub(super) const POST: &str = "post";
pub(super) const PATROL: &str = "patrol";
const FREE: &str = "free";
const MOST_ENTRIES: usize = 256;

/// A character's day.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScheduleDef {
    /// When each duty begins, in order of time. A duty is a need, `"post"`, `"patrol"` or `"free"`.
    pub day: Vec<(TimeOfDay, DefName)>,
    /// Seconds of play for which it stays at a post or on a patrol until its relief comes.
    pub relief_wait: f32,
    /// Metres within which the relief has come.
    pub relief_distance: f32,
    faults: Faults,
}

impl Default for ScheduleDef {
    fn default() -> Self {
        Self {
            day: Vec::new(),
            relief_wait: 120.0,
            relief_distance: 3.0,
            faults: Faults::default(),
        }
    }
}

impl ScheduleDef {
    /// The duty at this time, and when it began. The last goes on past midnight.
    pub fn at(&self, time: TimeOfDay) -> Option<(TimeOfDay, DefName)> {
        self.day.iter().rfind(|(start, _)| *start <= time).or(self.day.last()).copied()
    }

    /// The duties of its day that props must serve.
    pub(crate) fn needs(&self) -> impl Iterator<Item = DefName> {
        self.day.iter().filter_map(|(_, duty)| need_of(*duty))
    }

    fn read_day(&mut self, list: &Node, names: &Names) {
        (self.day, self.faults) = Default::default();
        let entries = list.items(&mut self.faults);
        if let Some(entry) = entries.get(MOST_ENTRIES) {
            return self
                .faults
                .push(entry.fault(format!("a day has at most {MOST_ENTRIES} entries")));
        }
        let known: Vec<_> =
            needs_of_props(names).chain([POST, PATROL, FREE].map(DefName::new)).collect();
        for entry in entries {
            let read = entry.parse::<(String, DefName)>().and_then(|(time, duty)| {
                let time = time.parse().map_err(|cause| entry.fault(cause))?;
                if self.day.iter().any(|(other, _)| *other == time) {
                    return Err(entry.fault(format!("{time} is in this day twice")));
                }
                known.contains(&duty).then_some((time, duty)).ok_or_else(|| {
                    let hint = did_you_mean(duty.as_str(), known.iter().map(|it| it.as_str()));
                    entry.fault(format!("no prop in `interests` has `need: \"{duty}\"`{hint}"))
                })
            });
            self.day.extend(self.faults.keep(read));
        }
        self.day.sort();
    }
}

fn needs_of_props(names: &Names) -> impl Iterator<Item = DefName> {
    let written = |name, field| names.written(InterestDef::SECTION, name, field);
    let props = names.of(InterestDef::SECTION).filter(move |name| written(name, "slots").is_some());
    let needs =
        props.filter_map(move |name| written(name, "need")?.parse::<Option<DefName>>().ok()?);
    needs.collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// The need that a duty stands for, if it is one.
pub(super) fn need_of(duty: DefName) -> Option<DefName> {
    (![POST, PATROL, FREE].contains(&duty.as_str())).then_some(duty)
}

const WAITS: std::ops::RangeInclusive<f32> = 0.0..=86_400.0;
const DISTANCES: std::ops::RangeInclusive<f32> = 1.0..=1000.0;

impl Def for ScheduleDef {
    const SECTION: &'static str = "schedules";
    const DOC: &str = "A character's day.";

    fn fields(&self) -> Vec<FieldInfo> {
        vec![
            support::describe(
                "day",
                "When each duty begins, as `(\"06:00\", \"work\")`. A duty is a prop's need, `\"post\"`, `\"patrol\"`, or `\"free\"` for what its brain does by itself.",
                &self.day,
                &[],
            ),
            support::describe(
                "relief_wait",
                "Seconds of play for which it stays at a post or on a patrol until its relief comes.",
                &self.relief_wait,
                &[&WAITS],
            ),
            support::describe(
                "relief_distance",
                "Metres within which the relief has come.",
                &self.relief_distance,
                &[&DISTANCES],
            ),
        ]
    }

    fn set(&mut self, name: &str, field: &Field, names: &Names) -> Result<(), Fault> {
        match field.name.as_str() {
            "day" => self.read_day(&field.value, names),
            "relief_wait" => self.relief_wait = support::read(name, field, names, &[&WAITS])?,
            "relief_distance" => {
                self.relief_distance = support::read(name, field, names, &[&DISTANCES])?
            }
            _ => {
                return Err(field.unknown(
                    &format!("\"{name}\""),
                    ["inherit", "day", "relief_wait", "relief_distance"],
                ));
            }
        }
        Ok(())
    }

    fn check(&self, key: &Node, _: &Names, faults: &mut Faults, _: &mut Faults) {
        self.faults.iter().for_each(|fault| faults.push(fault.clone()));
        if self.day.is_empty() && self.faults.is_empty() {
            faults.push(key.fault(format!("the schedule {} has nothing in its `day`", key.text())));
        }
    }
}
