//! What a rule's `when` is made of, and what it may look at.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_defs::{Node, Shape, did_you_mean};
use serde::de::DeserializeOwned;

use super::{
    BrainActivity, BrainState, Progress, Temperament,
    program::{Program, Reader},
};
use crate::{
    attention::{Attention, Task},
    defs::Defs,
    faction::Relations,
    interest::{InterestDef, InterestPoint},
    light::Lights,
    machine::Reason,
    navigation::{Motion, NavAgent, NavStatus},
    senses::{Eye, Memory, Watching},
    sim::{Neighbours, Pose, Simulation},
    walls::Walls,
};

/// An enum whose variants are conditions.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_npc_senses::brain::*;
/// #[derive(Component)]
/// struct Ammo(u32);
///
/// #[derive(serde::Deserialize)]
/// enum Supplies {
///     AmmoUnder(u32),
/// }
///
/// impl BrainCondition for Supplies {
///     fn holds(&self, me: &Situation) -> bool {
///         let Self::AmmoUnder(least) = self;
///         me.get::<Ammo>().is_some_and(|ammo| ammo.0 < *least)
///     }
/// }
///
/// # fn build(app: &mut App) {
/// // A rule can now say `when: AmmoUnder(3)`.
/// app.add_conditions::<Supplies>();
/// # }
/// ```
pub trait BrainCondition: DeserializeOwned + Send + Sync + 'static {
    /// Whether it holds for this character now.
    fn holds(&self, me: &Situation) -> bool;

    /// Why it holds, for a rule that has no `because`.
    fn reason(&self, _me: &Situation) -> Option<Reason> {
        None
    }

    /// True if it cannot come to hold for one who knows of nobody and has no task, unless
    /// [`BrainState::wake`] is called. A character whose rules all need such news sleeps until it has some.
    fn needs_news(&self) -> bool {
        false
    }

    /// True if it neither comes to hold nor ceases to without a call of [`BrainState::wake`].
    #[doc(hidden)]
    fn is_steady(&self) -> bool {
        false
    }

    /// Gives a character whose brain has this condition any component that it reads.
    fn equip(&self, _character: &mut EntityWorldMut) {}
}

pub(super) trait AnyCondition: Send + Sync {
    fn holds(&self, me: &Situation) -> bool;
    fn reason(&self, me: &Situation) -> Option<Reason>;
    fn needs_news(&self) -> bool;
    fn is_steady(&self) -> bool;
    fn equip(&self, character: &mut EntityWorldMut);
}

impl<C: BrainCondition> AnyCondition for C {
    fn holds(&self, me: &Situation) -> bool {
        BrainCondition::holds(self, me)
    }

    fn reason(&self, me: &Situation) -> Option<Reason> {
        BrainCondition::reason(self, me)
    }

    fn needs_news(&self) -> bool {
        BrainCondition::needs_news(self)
    }

    fn is_steady(&self) -> bool {
        BrainCondition::is_steady(self)
    }

    fn equip(&self, character: &mut EntityWorldMut) {
        BrainCondition::equip(self, character);
    }
}

#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    pub walls: Walls<'w, 's>,
    pub lights: Lights<'w, 's>,
    pub watching: Watching<'w, 's>,
    pub relations: Relations<'w, 's>,
    pub neighbours: Res<'w, Neighbours>,
    pub characters: Query<'w, 's, &'static Pose>,
    pub points: Query<'w, 's, &'static InterestPoint>,
}

/// All that one character's choice may rest on. Of enemies it holds only memories.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Situation<'a> {
    /// Where it is.
    pub pose: &'a Pose,
    /// Where it looks from.
    pub eye: &'a Eye,
    /// What it knows of others.
    pub memory: &'a Memory,
    /// Its walk.
    pub agent: &'a NavAgent,
    /// Its state, and its flags.
    pub brain: &'a BrainState,
    /// The clock.
    pub sim: &'a Simulation,
    /// The defs in force.
    pub defs: &'a Defs,
    /// Whether the game has forced the state that it is entering.
    pub is_forced: bool,
    /// Whether its state's timers and the end of its activity count for nothing, as its daily life has it.
    pub(super) is_on_hold: bool,
    pub(super) attention: Option<&'a Attention>,
    /// The brain whose rules are being tried, which may be within another, and its program.
    pub(super) level: &'a BrainState,
    pub(super) program: &'a Program,
    pub(super) around: &'a Surroundings<'a, 'a>,
    pub(super) world: &'a World,
}

impl<'a> Situation<'a> {
    /// One of its own components.
    pub fn get<C: Component>(&self) -> Option<&'a C> {
        self.world.get(self.pose.who().entity)
    }

    /// One of the game's resources.
    pub fn resource<R: Resource>(&self) -> Option<&'a R> {
        self.world.get_resource()
    }

    /// The colliders round it.
    pub fn walls(&self) -> &'a Walls<'a, 'a> {
        &self.around.walls
    }

    /// Seconds in its state, not counting time spent suspended.
    pub fn elapsed(&self) -> f32 {
        self.level.elapsed(self.sim)
    }

    /// Its task, and the def of that task's point.
    pub fn task(&self) -> Option<(&'a Task, &'a InterestDef)> {
        let task = self.attention?.task()?;
        Some((task, self.defs.of::<InterestDef>().get(task.def)))
    }

    /// Whether its task is another than the one that it had on entering its state.
    pub fn has_new_task(&self) -> bool {
        self.task().is_some_and(|(task, _)| Some(task.incident) != self.level.incident)
    }

    /// When and where the enemy had last been sensed as it entered its state.
    pub fn news_on_entering(&self) -> Option<(f64, Vec3)> {
        self.level.news
    }

    /// Whether it has sensed the enemy since it entered its state.
    pub fn has_fresh_news(&self) -> bool {
        let before = self.level.news.map_or(0.0, |(time, _)| time);
        self.memory.threat().is_some_and(|threat| threat.time > before)
    }

    /// Whether it only turns, as a sentry does.
    pub fn is_rooted(&self) -> bool {
        self.agent.motion == Motion::Rooted
    }

    /// Whether the game has finished this activity, if the game has taken it over.
    pub fn handed_over(&self) -> Option<bool> {
        self.level.handed_over
    }

    /// An activity's own timer, or the game's word if it has taken over.
    pub fn is_over_after(&self, seconds: f32) -> bool {
        self.handed_over().unwrap_or(self.elapsed() >= seconds)
    }

    /// How its walk is going, or the game's word if it has taken over.
    pub fn walk(&self) -> NavStatus {
        match self.handed_over() {
            Some(true) => NavStatus::Arrived,
            Some(false) => NavStatus::Walking,
            None => self.agent.status(),
        }
    }

    /// What it has in mind for the activity `A`, if it is doing that.
    pub fn doing<A: BrainActivity>(&self) -> Option<&'a A> {
        self.brain.work()
    }

    #[doc(hidden)]
    pub fn temperament(&self) -> &'a Temperament {
        &self.program.temperament
    }

    /// The numbers of `A` in its state, or else in the first state that does it.
    #[doc(hidden)]
    pub fn config<A: BrainActivity>(&self) -> Option<&'a A::Config> {
        self.program.config::<A>(self.level.index)
    }

    pub(super) fn for_own_rules(&self) -> Self {
        Self { is_on_hold: self.level.is_on_hold(), ..*self }
    }

    /// The same, for the brain that its state runs.
    pub(super) fn within(&self) -> Option<Self> {
        let level = self.level.inner()?;
        Some(Self {
            level,
            program: level.program.as_deref()?,
            is_forced: level.order.is_some(),
            ..*self
        })
    }

    /// A state that only runs a brain ends as a state of that brain does from which no rule leads.
    pub(super) fn progress(&self) -> Progress {
        match self.level.current().zip(self.level.activity()) {
            _ if self.is_on_hold => Progress::Running,
            Some((state, work)) if state.has_activity => work.progress(&*state.config, self),
            _ => self
                .within()
                .filter(|it| it.level.current().is_some_and(|state| state.rules.is_empty()))
                .map_or(Progress::Running, |it| it.progress()),
        }
    }
}

pub(super) enum When {
    Always,
    Done,
    Failed,
    After(f32),
    In(Vec<usize>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Named(Box<dyn AnyCondition>),
}

impl When {
    pub fn read(node: &Node, reader: &mut Reader) -> Option<Self> {
        const OWN: [&str; 8] = ["Always", "Done", "Failed", "After", "In", "Not", "All", "Any"];
        let items = |reader: &mut Reader| {
            reader.faults.keep(node.argument()).map(|list| list.items(&mut reader.faults))
        };
        // Each is read, so that every fault shows.
        let all = |reader: &mut Reader| {
            let read: Vec<_> = items(reader)?.iter().map(|it| Self::read(it, reader)).collect();
            read.into_iter().collect::<Option<Vec<_>>>()
        };
        let name = node.head();
        Some(match name {
            "Always" | "Done" | "Failed" if node.text().trim_end() != name => {
                reader.faults.push(node.fault(format!("`{name}` takes nothing in brackets")));
                return None;
            }
            "Always" => Self::Always,
            "Done" => Self::Done,
            "Failed" => Self::Failed,
            "After" => {
                #[derive(serde::Deserialize)]
                enum Timer {
                    After(f32),
                }
                let Timer::After(seconds) = reader.faults.keep(node.parse())?;
                Self::After(seconds)
            }
            "In" => Self::In(items(reader)?.iter().filter_map(|it| reader.state(it)).collect()),
            "Not" => {
                Self::Not(Box::new(Self::read(&reader.faults.keep(node.argument())?, reader)?))
            }
            "All" => Self::All(all(reader)?),
            "Any" => Self::Any(all(reader)?),
            _ => {
                let known = &reader.vocabulary.conditions;
                let described = &reader.vocabulary.described_conditions;
                let has_it = |shape: &&Shape| shape.members().iter().any(|it| it.name == name);
                if let Some(shape) = described.iter().rfind(has_it) {
                    return reader.faults.keep(node.parse_as(shape)).map(|_| Self::Always);
                }
                let Some(read) = known.get(name) else {
                    let described = described.iter().flat_map(Shape::members).map(|it| &*it.name);
                    let hint =
                        did_you_mean(name, known.keys().copied().chain(OWN).chain(described));
                    reader.faults.push(node.fault(format!("unknown condition `{name}`{hint}")));
                    return None;
                };
                Self::Named(reader.faults.keep(read(node))?)
            }
        })
    }

    pub fn holds(&self, me: &Situation) -> bool {
        match self {
            Self::Always => true,
            Self::Done => matches!(me.progress(), Progress::Done(_)),
            Self::Failed => matches!(me.progress(), Progress::Failed(_)),
            Self::After(seconds) => !me.is_on_hold && me.elapsed() >= *seconds,
            Self::In(states) => me.level.index.is_some_and(|index| states.contains(&index)),
            Self::Not(inner) => !inner.holds(me),
            Self::All(all) => all.iter().all(|it| it.holds(me)),
            Self::Any(any) => any.iter().any(|it| it.holds(me)),
            Self::Named(condition) => condition.holds(me),
        }
    }

    /// The reason of the first part that holds and has one.
    pub fn reason(&self, me: &Situation) -> Option<Reason> {
        match self {
            Self::Done | Self::Failed => match me.progress() {
                Progress::Done(reason) | Progress::Failed(reason) => Some(reason),
                Progress::Running => None,
            },
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().filter(|it| it.holds(me)).find_map(|it| it.reason(me))
            }
            Self::Named(condition) => condition.reason(me),
            _ => None,
        }
    }

    /// What it comes to while the character sleeps, if that is certain. It shortens `seconds` to the
    /// time for which that holds.
    pub fn while_asleep(&self, me: &Situation, seconds: &mut f32) -> Option<bool> {
        let mut either = |parts: &[Self], decisive: bool| {
            let mut is_certain = true;
            for part in parts {
                match part.while_asleep(me, seconds) {
                    Some(value) if value == decisive => return Some(decisive),
                    value => is_certain &= value.is_some(),
                }
            }
            is_certain.then_some(!decisive)
        };
        match self {
            Self::Always | Self::In(_) => Some(self.holds(me)),
            // It does not sleep past the end of its activity.
            Self::Done | Self::Failed => Some(false),
            Self::All(all) => either(all, false),
            Self::Any(any) => either(any, true),
            Self::After(_) if me.is_on_hold => Some(false),
            Self::After(_) if self.holds(me) => Some(true),
            Self::After(time) => {
                *seconds = seconds.min(time - me.elapsed());
                Some(false)
            }
            Self::Not(inner) => inner.while_asleep(me, seconds).map(|value| !value),
            Self::Named(it) if it.is_steady() => Some(it.holds(me)),
            Self::Named(it) => (it.needs_news() && !it.holds(me)).then_some(false),
        }
    }

    pub fn equip(&self, character: &mut EntityWorldMut) {
        match self {
            Self::Not(inner) => inner.equip(character),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|it| it.equip(character)),
            Self::Named(condition) => condition.equip(character),
            _ => {}
        }
    }
}
