//! Where one character is in its brain.

use std::{any::Any, borrow::Cow};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    BrainActivity, Doer, Temperament,
    activity::AnyActivity,
    cast::Cast,
    program::{Shared, State},
    sleep::Sleep,
    trace::Transition,
};
use crate::{
    combat::Shot,
    defs::DefName,
    machine::{Machine, MachineState},
    save::{SaveError, SavedParts},
    sim::{SimId, Simulation},
};

/// The state that a character's [`Brain`](super::Brain) is in, and its flags.
#[derive(Component, Default, Reflect, Serialize, Deserialize)]
// A scene holds none of it. A character from one takes up the state that its machine shows.
#[reflect(Component, Default)]
#[serde(default)]
#[doc(alias = "blackboard")]
pub struct BrainState {
    /// Blank before its first tick.
    #[reflect(ignore)]
    pub(super) state: DefName,
    /// By [`Simulation::now`], less any time spent suspended.
    #[reflect(ignore)]
    pub(super) entered_at: f64,
    /// Seconds in the state, from a save that did not say when it was entered.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    pub(super) age: Option<f32>,
    /// The incident of the task that it had on entering the state.
    #[reflect(ignore)]
    pub(super) incident: Option<SimId>,
    /// When and where the enemy had last been sensed then.
    #[reflect(ignore)]
    pub(super) news: Option<(f64, Vec3)>,
    #[reflect(ignore)]
    pub(super) shots: u32,
    /// Drawn on entering the state, from 0 to 1.
    #[reflect(ignore)]
    pub(super) luck: f32,
    #[reflect(ignore)]
    pub(super) flags: Vec<DefName>,
    #[reflect(ignore)]
    pub(super) order: Option<Box<Order>>,
    /// The def that its brain has given it.
    #[reflect(ignore)]
    pub(super) lent_def: Option<DefName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    pub(super) loans: Option<Box<Loans>>,
    #[reflect(ignore)]
    pub(super) work: Work,
    /// Where it is in the brain that its state runs. Flags are kept by the outermost alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    pub(super) inner: Option<Box<Self>>,
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) program: Option<Shared>,
    /// Of its state in `program`. `None` while it has yet to enter one there.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) index: Option<usize>,
    /// What it was when it was given its program.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) cast: Cast,
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) handed_over: Option<bool>,
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) sleep: Option<Sleep>,
    /// Ticks in a row on which it has changed state.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) flips: u8,
    /// How it came to this state. It counts in `program`, so it is not saved.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) transition: Option<Transition>,
}

/// The defs that its brain has put in place of its own.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Loans {
    pub senses: Option<Loan>,
    pub nav_agent: Option<Loan>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Loan {
    pub own: DefName,
    pub lent: DefName,
}

/// A state that the game has forced.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub state: DefName,
    pub reason: Cow<'static, str>,
    /// Whether its machine shows the state already.
    pub is_shown: bool,
}

/// What it has in mind for its activity. A save names the activity, which is looked up on the next tick.
#[derive(Default)]
pub(super) enum Work {
    #[default]
    None,
    Live(Box<dyn AnyActivity>),
    Loaded(String, Box<RawValue>),
}

impl Serialize for Work {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Live(work) => {
                let raw = work.to_ron().map_err(serde::ser::Error::custom)?;
                serializer.serialize_some(&(work.name(), raw))
            }
            Self::Loaded(name, raw) => serializer.serialize_some(&(name, raw)),
        }
    }
}

impl<'de> Deserialize<'de> for Work {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?
            .map_or(Self::None, |(name, raw)| Self::Loaded(name, raw)))
    }
}

impl BrainState {
    /// The name of its state. It is blank before the first tick.
    pub fn state(&self) -> DefName {
        self.state
    }

    /// Where it is in the brain that its state `runs`, if there is one.
    pub fn inner(&self) -> Option<&Self> {
        self.inner.as_deref()
    }

    /// Seconds in this state, not counting time spent suspended.
    pub fn elapsed(&self, sim: &Simulation) -> f32 {
        self.age.unwrap_or(sim.since(self.entered_at).max(0.0))
    }

    /// Forces a state on the next tick. From there, its rules go on as usual.
    pub fn go(&mut self, state: impl Into<DefName>, reason: impl Into<Cow<'static, str>>) {
        let order = Order { state: state.into(), reason: reason.into(), is_shown: false };
        self.order = Some(Box::new(order));
        self.wake();
    }

    /// Sets or clears a flag, which rules read with `Flag("name")`. Flags are saved.
    pub fn set_flag(&mut self, name: impl Into<DefName>, is_set: bool) {
        let name = name.into();
        match (self.flags.binary_search(&name), is_set) {
            (Err(slot), true) => self.flags.insert(slot, name),
            (Ok(slot), false) => _ = self.flags.remove(slot),
            _ => return,
        }
        self.wake();
    }

    /// Whether a flag is set.
    pub fn has_flag(&self, name: impl Into<DefName>) -> bool {
        !self.flags.is_empty() && self.flags.contains(&name.into())
    }

    /// Whether its state, or one within that, does the activity `A`.
    pub fn is_doing<A: BrainActivity>(&self) -> bool {
        self.work::<A>().is_some()
    }

    /// Whether it is doing `A`, and neither the game nor a brain within that state has taken over.
    #[doc(hidden)]
    pub fn is_moved_by<A: BrainActivity>(&self) -> bool {
        let innermost = self.levels().find(|it| !it.is_led_from_within()).unwrap_or(self);
        innermost.handed_over.is_none() && innermost.is_doing::<A>()
    }

    /// Leaves its activity to the game, which says whether that is finished; `None` takes it back.
    /// It holds until the next change of state.
    #[doc(hidden)]
    pub fn hand_over(&mut self, is_finished: Option<bool>) {
        if std::mem::replace(&mut self.handed_over, is_finished) != is_finished {
            self.wake();
        }
    }

    #[doc(hidden)]
    pub fn is_handed_over(&self) -> bool {
        self.handed_over.is_some()
    }

    /// [`Self::is_doing`], for the layers below the activities.
    pub(crate) fn is_doing_one_called(&self, activity: &str) -> bool {
        self.levels().any(|it| it.activity().is_some_and(|work| work.name() == activity))
    }

    /// Whether any of its states does the activity of this name.
    pub(crate) fn can_do(&self, activity: &str) -> bool {
        self.program.as_ref().is_some_and(|it| it.does(activity))
    }

    /// `None` while no brain runs it.
    #[doc(hidden)]
    pub fn temperament(&self) -> Option<&Temperament> {
        Some(&self.program.as_ref()?.temperament)
    }

    /// For an activity whose system looks at every character.
    #[doc(hidden)]
    pub fn doer<A: BrainActivity>(&mut self, sim: &Simulation) -> Option<Doer<'_, A>> {
        if self.inner().is_some_and(Self::is_doing::<A>) {
            return self.inner.as_mut()?.doer(sim);
        }
        let handed_over = self.handed_over.or(self.is_led_from_within().then_some(false));
        let (elapsed, Work::Live(work)) = (self.elapsed(sim), &mut self.work) else { return None };
        let work = (&mut **work as &mut dyn Any).downcast_mut()?;
        let config = self.program.as_ref()?.states[self.index?].config.downcast_ref()?;

        Some(Doer { config, work, elapsed, handed_over })
    }

    /// The numbers of `A`, its work and the seconds spent at it, if it is doing that.
    #[doc(hidden)]
    pub fn doing<A: BrainActivity>(&self, sim: &Simulation) -> Option<(&A::Config, &A, f32)> {
        self.inner().and_then(|inner| inner.doing(sim)).or_else(|| {
            let work = (self.activity()? as &dyn Any).downcast_ref()?;
            Some((self.current()?.config.downcast_ref()?, work, self.elapsed(sim)))
        })
    }

    /// The numbers of `A` in its state, or else in the first state that does it.
    #[doc(hidden)]
    pub fn config<A: BrainActivity>(&self) -> Option<&A::Config> {
        let own = || self.program.as_ref()?.config::<A>(self.index);
        self.inner().and_then(Self::config::<A>).or_else(own)
    }

    #[doc(hidden)]
    pub fn work<A: BrainActivity>(&self) -> Option<&A> {
        let own = || (self.activity()? as &dyn Any).downcast_ref();
        self.inner().and_then(Self::work).or_else(own)
    }

    /// Seconds in its innermost state.
    #[doc(hidden)]
    pub fn busy_for(&self, sim: &Simulation) -> f32 {
        self.levels().last().unwrap_or(self).elapsed(sim)
    }

    /// Whether it will enter a state on this tick, whatever its rules say.
    #[doc(hidden)]
    pub fn is_entering(&self) -> bool {
        self.order.is_some() || self.index.is_none() || self.state == super::program::DOWN
    }

    /// For a migration: one who is in the state that a machine shows, with the incident and the news
    /// of the enemy that it had on entering.
    #[doc(hidden)]
    pub fn resumed<S: MachineState>(
        machine: &Machine<S>,
        incident: Option<SimId>,
        news: Option<(f64, Vec3)>,
    ) -> Self {
        // A state that has not begun is begun on the next tick.
        let state = if machine.is_new() { String::new() } else { format!("{:?}", machine.state()) };
        Self {
            state: DefName::new(&state),
            age: Some(machine.elapsed()),
            incident,
            news,
            ..default()
        }
    }

    /// For a migration: a character that has none yet takes up the state that its components show.
    #[doc(hidden)]
    pub fn add_to(parts: &mut SavedParts) -> Result<(), SaveError> {
        let known = parts.get::<Self>("npc_brain_work")?;
        parts.set("npc_brain_work", &known.unwrap_or_default())
    }

    #[doc(hidden)]
    pub fn with<A: BrainActivity>(self, work: A) -> Self {
        Self { work: Work::Live(Box::new(work)), ..self }
    }

    /// Itself, and then each brain within it.
    pub(super) fn levels(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::successors(Some(self), |level| level.inner())
    }

    pub(super) fn for_each_level(&mut self, mut change: impl FnMut(&mut Self)) {
        let mut next = Some(self);
        while let Some(level) = next {
            change(level);
            next = level.inner.as_deref_mut();
        }
    }

    pub(super) fn level_mut(&mut self, depth: usize) -> Option<&mut Self> {
        (0..depth).try_fold(self, |level, _| level.inner.as_deref_mut())
    }

    /// How deep the brain is that this kind of character's machine shows.
    pub(super) fn depth_of(&self, view: usize) -> Option<usize> {
        self.levels().position(|it| it.program.as_ref().is_some_and(|it| it.view == Some(view)))
    }

    pub(super) fn current(&self) -> Option<&State> {
        Some(&self.program.as_ref()?.states[self.index?])
    }

    pub(super) fn activity(&self) -> Option<&dyn AnyActivity> {
        match &self.work {
            Work::Live(work) if self.index.is_some() => Some(&**work),
            _ => None,
        }
    }
}

pub(super) fn count_shots(mut shots: MessageReader<Shot>, mut brains: Query<&mut BrainState>) {
    for shot in shots.read() {
        if let Ok(mut brain) = brains.get_mut(shot.shooter) {
            brain.for_each_level(|level| level.shots = level.shots.saturating_add(1));
        }
    }
}
