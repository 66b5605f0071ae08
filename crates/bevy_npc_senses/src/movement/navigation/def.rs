//! What ground and links mean to each kind of agent.

use std::collections::BTreeMap;

use crate::defs::{Checked, DefName, def_kind};

/// The least and the most that a metre of an area may count as.
pub(crate) const AREA_COSTS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

def_kind! {
    /// How a kind of agent gets about.
    pub struct NavAgentDef in "nav_agents" {
        /// What a metre counts as in each kind of area, in place of the area's own `cost`.
        area_costs: BTreeMap<DefName, f32> = BTreeMap::new() => Checked("0.01 to 1000 each", check_costs),
        /// The kinds of area that it never enters.
        avoids: Vec<DefName> = vec!["fire".into()],
        /// The kinds of link that it uses, besides those of no kind. With `None` it uses all.
        links: Option<Vec<DefName>> = None,
    }
}

fn check_costs(costs: &BTreeMap<DefName, f32>) -> Result<(), String> {
    match costs.iter().find(|(_, cost)| !AREA_COSTS.contains(*cost)) {
        Some((kind, cost)) => Err(format!(
            "gives \"{kind}\" a cost of {cost}; it must be from 0.01 to 1000, or be in `avoids`"
        )),
        None => Ok(()),
    }
}

impl NavAgentDef {
    /// What a metre counts as in an area of this kind and `usual` cost. Infinite if it avoids it.
    pub(crate) fn cost_of(&self, kind: DefName, usual: f32) -> f32 {
        if self.avoids.contains(&kind) {
            return f32::INFINITY;
        }
        self.area_costs.get(&kind).copied().unwrap_or(usual)
    }

    pub(crate) fn uses(&self, kind: DefName) -> bool {
        kind.as_str().is_empty() || self.links.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }
}
