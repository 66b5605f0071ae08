//! What a guard can tell by looking, when its choice needs it.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    attention::Task,
    combat::passes_near,
    interest::{InterestDef, InterestKind, InterestPoint},
    navigation::NavAgent,
    senses::{Eye, Known},
    sim::Pose,
    walls::Walls,
};

#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    walls: Walls<'w, 's>,
    characters: Query<'w, 's, &'static Pose>,
    points: Query<'w, 's, &'static InterestPoint>,
}

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub pose: &'a Pose,
    pub eye: &'a Eye,
    pub agent: &'a NavAgent,
}

/// The rules' questions, apart from the lifetimes of a system's parameters.
pub(super) trait Look {
    /// Whether no wall, floor or door is between the guard and a task's point.
    fn is_beside(&self, body: Body, task: &Task, def: &InterestDef) -> bool;
    /// Whether the point's place is in range, with nothing in the way of sight.
    fn can_see(&self, body: Body, task: &Task, def: &InterestDef) -> bool;
    /// Whether the task is about a body, and the guard can see that it has got up.
    fn sees_body_gone(&self, body: Body, task: &Task, def: &InterestDef) -> bool;
    /// Whether its walk leads within `clearance` metres of an enemy.
    fn leads_past(&self, body: Body, enemy: &Known, clearance: f32) -> bool;
}

impl Look for Surroundings<'_, '_> {
    fn is_beside(&self, body: Body, task: &Task, def: &InterestDef) -> bool {
        let in_the_way = self.walls.solid_between(body.eye.position(), origin(task, def));
        in_the_way.is_none() || in_the_way == task.source.map(|source| source.entity)
    }

    fn can_see(&self, body: Body, task: &Task, def: &InterestDef) -> bool {
        let own = [body.pose.who().entity, task.source.unwrap_or_default().entity];
        task.position.distance(body.pose.position()) <= def.notice_radius
            && self.walls.sight(body.eye.position(), origin(task, def), &own, |_| true).is_clear()
    }

    fn sees_body_gone(&self, body: Body, task: &Task, def: &InterestDef) -> bool {
        let source = task.source.and_then(|source| self.characters.get(source.entity).ok());
        def.kind == InterestKind::Visual
            && source.is_some_and(Pose::is_conscious)
            && self.points.iter().all(|point| point.incident() != task.incident)
            && self.can_see(body, task, def)
    }

    fn leads_past(&self, body: Body, enemy: &Known, clearance: f32) -> bool {
        let corners = [body.pose.position()].into_iter().chain(body.agent.path());
        passes_near(corners, enemy.position, clearance, &self.walls)
    }
}

fn origin(task: &Task, def: &InterestDef) -> Vec3 {
    task.position + Vec3::Y * def.height
}
