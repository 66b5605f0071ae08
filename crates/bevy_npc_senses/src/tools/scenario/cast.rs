//! Checks that the names and numbers in a scenario's actors and timeline make sense.

use bevy::prelude::*;
use bevy_npc_senses_defs::did_you_mean;

use super::{
    Scenario,
    level::DoorEntry,
    level_file::check_place,
    script::{Action, Actor, ActorKind},
    town::check_rate,
};
use crate::{
    defs::{DefName, Defs},
    interest::InterestDef,
};

/// What the names in a scenario may refer to.
pub(super) struct Cast<'a> {
    pub scenario: &'a Scenario,
    /// Every actor written, so that a fault in one is not reported again at each use of its name.
    pub actors: Vec<String>,
    /// `None` if the defs are broken, for the same reason.
    pub defs: Option<&'a Defs>,
    pub level_is_whole: bool,
}

impl Cast<'_> {
    pub fn actor(&self, name: &str) -> Result<(), String> {
        one_of("actor", name, self.actors.iter().map(String::as_str))
    }

    pub fn def(&self, section: &str, name: DefName) -> Result<(), String> {
        self.defs.map_or(Ok(()), |defs| {
            one_of(&format!("def in `{section}`"), name.as_str(), defs.names(section).into_iter())
        })
    }

    pub fn check_prop(&self, name: DefName) -> Result<(), String> {
        self.def("interests", name)?;
        match self.defs.and_then(|defs| defs.of::<InterestDef>().find(name)) {
            Some(def) if !def.is_prop() || def.need.is_none() => Err(format!(
                "\"{name}\" is no prop: it must inherit from \"usable_prop\", and have a `need`"
            )),
            _ => Ok(()),
        }
    }

    pub fn check_actor(&self, actor: &Actor) -> Result<(), String> {
        actor.patrol.iter().chain([&actor.at]).try_for_each(|place| check_place(*place))?;
        if actor.facing.xz().try_normalize().is_none() {
            return Err("`facing` must point somewhere other than straight up or down".to_owned());
        }
        actor.post.map_or(Ok(()), check_place)?;
        actor.schedule.map_or(Ok(()), |it| self.def("schedules", it))?;
        actor.talk.map_or(Ok(()), |it| self.def("talks", it))?;
        actor.leader.as_ref().map_or(Ok(()), |it| self.actor(it))?;
        if actor.leader.as_ref() == Some(&actor.name) {
            return Err("an actor cannot be its own `leader`".to_owned());
        }
        let has_day = actor.schedule.is_some()
            || actor.talk.is_some()
            || actor.leader.is_some()
            || actor.post.is_some();
        if has_day && actor.kind == ActorKind::Player {
            return Err("a `Player` takes no `schedule`, `talk`, `post` or `leader`".to_owned());
        }
        let has_brain = matches!(actor.kind, ActorKind::Guard | ActorKind::Civilian)
            || actor.schedule.is_some();
        if !actor.patrol.is_empty() && !has_brain && actor.brain.is_none() {
            return Err(
                "only a `Guard` or a `Civilian` has a `patrol`, or one with a `brain`".to_owned()
            );
        }
        match (actor.kind, actor.brain) {
            (ActorKind::Character, None) if actor.leader.is_none() => {
                return Err("a `Character` needs a `brain`".to_owned());
            }
            (ActorKind::Player, Some(_)) => {
                return Err("a `Player` takes no `brain`; use the kind `Character`".to_owned());
            }
            (_, brain) => brain.map_or(Ok(()), |brain| self.def("brains", brain))?,
        }
        if actor.wait < 0.0 {
            return Err(format!("`wait` must not be negative, but is {}", actor.wait));
        }
        actor.faction.iter().chain(&actor.disguise).try_for_each(|it| self.def("factions", *it))?;
        match (actor.def, actor.kind.defs()) {
            (Some(def), Some((section, _))) => self.def(section, def),
            (Some(_), None) => Err(format!("a `{:?}` has no `def`", actor.kind)),
            (None, _) => Ok(()),
        }
    }

    pub fn check_action(&self, (time, action): &(f64, Action)) -> Result<(), String> {
        if *time < 0.0 {
            return Err(format!("a time must not be negative, but this is {time}"));
        }
        match action {
            Action::Emit { loudness: Some(loudness), .. } if *loudness < 0.0 => {
                return Err("`loudness` must not be negative".to_owned());
            }
            Action::Walk { speed, .. } if *speed <= 0.0 => {
                return Err("`speed` must be more than 0".to_owned());
            }
            Action::Emit { def, at, .. } => self.def("interests", *def).and(check_place(*at))?,
            Action::Disguise { faction, .. } => self.def("factions", *faction)?,
            Action::Crime { kind, .. } => self.def("crimes", *kind)?,
            Action::SetLayer { name, .. } => self.def("layers", name.as_str().into())?,
            Action::Crouch { stature: Some(stature), .. } if !(0.3..=1.0).contains(stature) => {
                return Err(format!("`stature` must be from 0.3 to 1, not {stature}"));
            }
            Action::SetClock { rate, .. } => check_rate(*rate)?,
            Action::Unload { part } | Action::Load { part } => {
                one_of("part", part, self.scenario.parts.iter().map(|it| it.name.as_str()))?
            }
            Action::SetDoor { at: Some(to), .. }
            | Action::Teleport { to, .. }
            | Action::RaiseAlarm { at: to }
            | Action::Walk { to, .. }
            | Action::Hit { from: to, .. } => check_place(*to)?,
            _ => {}
        }
        action.other().map_or(Ok(()), |name| self.actor(name))?;
        let level = &self.scenario.level;
        let (doors, boxes) = (
            level.doors.iter().map(DoorEntry::name),
            level.boxes.iter().map(|block| block.name.as_str()),
        );
        let lamps = level.fittings.lamps.iter().map(|lamp| lamp.name.as_str());
        let panels = level.fittings.panels.iter().map(|panel| panel.name.as_str());
        match action {
            Action::SetDoor { .. }
            | Action::SetLamp { .. }
            | Action::SetPanel { .. }
            | Action::SetOpening { .. }
            | Action::Despawn { .. }
            | Action::Teleport { .. }
                if !self.level_is_whole =>
            {
                Ok(())
            }
            Action::SetDoor { name, .. } => one_of("door", name, doors),
            Action::SetLamp { name, .. } => one_of("lamp", name, lamps),
            Action::SetPanel { name, .. } => one_of("panel", name, panels),
            Action::SetOpening { name, .. } => {
                one_of("opening", name, level.fittings.openings.iter().map(|it| it.name.as_str()))
            }
            Action::Despawn { name } | Action::Teleport { name, .. } => one_of(
                "actor, door or box",
                name,
                self.actors
                    .iter()
                    .map(String::as_str)
                    .chain(doors)
                    .chain(boxes)
                    .chain(lamps)
                    .chain(panels)
                    .chain(level.fittings.props.iter().map(|it| it.0.name.as_str())),
            ),
            _ => action.subject().map_or(Ok(()), |name| self.actor(name)),
        }
    }
}

fn one_of<'a>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), String> {
    let known = known.filter(|other| !other.is_empty());
    if known.clone().any(|other| other == name) {
        Ok(())
    } else {
        Err(format!("there is no {what} called \"{name}\"{}", did_you_mean(name, known)))
    }
}
