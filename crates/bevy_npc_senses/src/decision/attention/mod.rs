//! Who looks into what. A character with [`Attention`] takes the most urgent of its leads as a
//! task, and is given a role in it. Guards use this, and so can a game's own behaviour.

mod choice;
mod props;
mod roles;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    defs::{DefName, apply, documented},
    save::SaveAppExt,
    senses::{Perceiver, SensesPlugin},
    sim::{AddToStep, NpcStage, PluginNeeds, SimId, Simulation, Who},
};

/// A character's part in an investigation.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// The one who goes to look: the closest, by walking distance, of those who noticed.
    Investigator,
    /// One of the others, who keep watch.
    Overwatch,
}

/// An incident that a character is dealing with. It outlives the points that started it.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// The id of the incident's first point.
    pub incident: SimId,
    /// The def of the newest point that the character has sensed of it.
    pub def: DefName,
    /// Where that point was.
    pub position: Vec3,
    /// The entity that the point was on.
    pub source: Option<Who>,
    /// The highest priority among the points sensed.
    pub priority: u8,
    /// The need that it meets, if it is no distraction.
    pub need: Option<DefName>,
    /// Seconds for which nobody has been its investigator.
    pub unattended: f32,
    /// When the incident began, by [`Simulation::now`](crate::sim::Simulation::now).
    #[serde(default)]
    #[reflect(default)]
    pub appeared: f64,
    /// When the character first saw any point of it.
    #[serde(default)]
    #[reflect(default)]
    pub seen_at: Option<f64>,
    role: Option<Role>,
    taken: f64,
}

/// Takes tasks, and is given roles.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceiver)]
pub struct Attention {
    /// Seconds after taking a task in which it takes no other. It goes back to one that it has dropped
    /// only after twice as long.
    pub cooldown: f32,
    task: Option<Task>,
    ending: Option<Ending>,
    /// When it may switch again.
    free_at: f64,
    /// The incident that it last left, and when it may go back to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    dropped: Option<(SimId, f64)>,
    announced: Option<(SimId, Role)>,
    /// Since when it has known of a place that meets a need, while it has yet to choose one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    needy_since: Option<f64>,
    /// Whether it has a lead that it will take up once its task is over.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(crate) has_next: bool,
    /// What its brain's rules ask about, if any do.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(crate) wants: Option<Wants>,
    /// What has ended in this tick's `Assign`, until it is announced there.
    #[serde(skip)]
    #[reflect(ignore)]
    ended: Option<Box<(Task, TaskOutcome)>>,
}

/// The tasks that a character takes. It must not hold one that it would never act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wants {
    Needs,
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
enum Ending {
    Finished,
    GivenUp,
    Dismissed,
}

impl Default for Attention {
    fn default() -> Self {
        Self {
            cooldown: 1.0,
            task: None,
            ending: None,
            free_at: 0.0,
            dropped: None,
            announced: None,
            needy_since: None,
            has_next: false,
            wants: None,
            ended: None,
        }
    }
}

impl Attention {
    /// Its task, once it has a role in it.
    pub fn task(&self) -> Option<&Task> {
        self.task.as_ref().filter(|task| task.role.is_some() && self.ending.is_none())
    }

    /// Its role. Where there is navigation, only a character with a
    /// [`NavAgent`](crate::navigation::NavAgent) that can walk is ever the investigator. One who
    /// goes straight from one task to the next keeps its role in between.
    pub fn role(&self) -> Option<Role> {
        self.task.as_ref().filter(|_| self.ending.is_none() || self.has_next)?.role
    }

    /// Ends the task for its whole faction, as inspected; or, for a need, as met.
    pub fn finish(&mut self) {
        self.ending = Some(Ending::Finished);
    }

    /// Ends the task for its whole faction, as hopeless. A need stays unmet.
    pub fn give_up(&mut self) {
        self.ending = Some(Ending::GivenUp);
    }

    /// Leaves the task to others, and ignores it for as long as it goes on sensing it.
    pub fn dismiss(&mut self) {
        self.ending = Some(Ending::Dismissed);
    }

    /// A task in which it never had a role was never told of, so neither is its end.
    fn end_task(&mut self, outcome: TaskOutcome, sim: &Simulation) -> Option<Task> {
        let task = self.task.take()?;
        let is_over = matches!(
            outcome,
            TaskOutcome::Finished | TaskOutcome::GivenUp | TaskOutcome::DoneByAnother
        );
        if task.need.is_none() && !is_over {
            self.dropped = Some((task.incident, sim.now() + 2.0 * f64::from(self.cooldown)));
        }
        if task.role.is_some() {
            self.ended = Some(Box::new((task.clone(), outcome)));
        }
        Some(task)
    }
}

/// How a task ended for one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TaskOutcome {
    /// It inspected the point, or met its need.
    Finished,
    /// It found it hopeless.
    GivenUp,
    /// It left it to others.
    Dismissed,
    /// Another of its faction finished it, or gave it up.
    DoneByAnother,
    /// It took something more urgent.
    Outranked,
    /// It was drawn into a fight, went down, was suspended, or no longer had the need.
    Interrupted,
}

/// Triggered on a character when a task in which it had a role ends: in the next
/// [`NpcStage::Assign`], so a tick after a behaviour finishes it.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct TaskEnded {
    /// The character.
    pub entity: Entity,
    /// The task, with its def, place and source.
    pub task: Task,
    /// How it ended.
    pub outcome: TaskOutcome,
}

/// A character has a new role, a new task, or none.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct RoleChanged {
    /// The character.
    pub entity: Entity,
    /// Its role now.
    pub role: Option<Role>,
    /// The task that the role is in.
    pub task: Option<Task>,
}

/// Tasks and roles. Needs the senses.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AttentionPlugin;

impl Plugin for AttentionPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>();
        let assign = (choice::end_tasks, choice::choose_tasks, roles::give_roles, roles::announce);
        app.register_type::<Attention>()
            .add_message::<RoleChanged>()
            .save_component::<Attention>("attention")
            .add_to_step(NpcStage::Assign, assign.chain());
    }
}
