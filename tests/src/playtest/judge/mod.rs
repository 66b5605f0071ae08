//! Looks through a recording for what a player would call a bug. Each kind is one function.

mod alarms;
mod bodies;
mod doors;
mod fights;
mod flips;
mod links;
mod props;
mod rounds;
mod shots;
mod trespass;
mod walking;

use std::fmt;

use super::{Recording, tick_at};
use crate::TICK;

/// Ticks between looks at anything that must last a while to count.
const STRIDE: usize = 8;

/// A kind of bug.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// Its name, in reports and file names.
    pub kind: &'static str,
    /// Finds a case of it: the tick by which it is plain, and a sentence.
    pub find: fn(&Recording) -> Option<(usize, String)>,
}

/// Every kind of bug that the judge knows.
pub const CHECKS: &[Check] = &[
    Check { kind: "frozen", find: walking::frozen },
    Check { kind: "shaking", find: walking::shaking },
    Check { kind: "idle_searcher", find: walking::idle_searcher },
    Check { kind: "state_flips", find: flips::state_flips },
    Check { kind: "role_flips", find: flips::role_flips },
    Check { kind: "heading_flips", find: flips::heading_flips },
    Check { kind: "door_flips", find: doors::door_flips },
    Check { kind: "door_shut_on_body", find: doors::door_shut_on_body },
    Check { kind: "door_left_open", find: doors::door_left_open },
    Check { kind: "overlap", find: bodies::overlap },
    Check { kind: "inside_wall", find: bodies::inside_wall },
    Check { kind: "in_fire", find: bodies::in_fire },
    Check { kind: "displaced", find: bodies::displaced },
    Check { kind: "shot_through_wall", find: shots::through_wall },
    Check { kind: "shot_through_ally", find: shots::through_ally },
    Check { kind: "enemy_ignored", find: fights::enemy_ignored },
    Check { kind: "hit_ignored", find: fights::hit_ignored },
    Check { kind: "never_attacks", find: fights::never_attacks },
    Check { kind: "never_hits", find: fights::never_hits },
    Check { kind: "friendly_fire", find: shots::friendly_fire },
    Check { kind: "false_alarm", find: alarms::false_alarm },
    Check { kind: "body_ignored", find: alarms::body_ignored },
    Check { kind: "news_lost", find: alarms::news_lost },
    Check { kind: "link_misused", find: links::link_misused },
    Check { kind: "trespass_ignored", find: trespass::trespass_ignored },
    Check { kind: "warning_ignored", find: trespass::warning_ignored },
    Check { kind: "prop_misused", find: props::prop_misused },
    Check { kind: "never_back", find: rounds::never_back },
];

/// A bug in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The name of its [`Check`].
    pub kind: &'static str,
    /// Seconds into the run by which it is plain.
    pub seconds: f32,
    /// What a player would see.
    pub what: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {:.2} s: {}", self.kind, self.seconds, self.what)
    }
}

impl Check {
    /// A case of this kind, if the run has one.
    pub fn run(&self, recording: &Recording) -> Option<Finding> {
        let (tick, what) = (self.find)(recording)?;
        Some(Finding { kind: self.kind, seconds: tick as f32 * TICK, what })
    }
}

/// One finding for each kind of bug that a run has.
pub fn judge(recording: &Recording) -> Vec<Finding> {
    CHECKS.iter().filter_map(|check| check.run(recording)).collect()
}

/// The first tick by which something has held for `seconds` on end. `holds` is given the tick on
/// which the spell began, and the tick to look at.
fn lasting(
    run: &Recording,
    seconds: f32,
    mut holds: impl FnMut(usize, usize) -> bool,
) -> Option<usize> {
    let mut since = None;
    (0..run.frames.len()).step_by(STRIDE).find(|&tick| {
        since =
            since.filter(|&since| holds(since, tick)).or_else(|| holds(tick, tick).then_some(tick));
        since.is_some_and(|since| tick - since >= tick_at(seconds))
    })
}

/// Every pair of one from each list.
fn pairs(
    firsts: impl Iterator<Item = usize>,
    seconds: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = (usize, usize)> {
    firsts.flat_map(move |first| seconds.clone().map(move |second| (first, second)))
}
