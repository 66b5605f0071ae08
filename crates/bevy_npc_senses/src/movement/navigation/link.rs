//! Kinds of link, and how a crossing goes.

use bevy::prelude::*;
use bevy_npc_senses_nav::{DoorId, Walker};
use serde::{Deserialize, Serialize};

use super::{LiftCalled, NavAgent, NavLink, NavSettings, Navigation, walk::InTransit};
use crate::{
    defs::DefName,
    sim::{Pose, Problems, Simulation, Who},
};

/// Metres from the far end at which a crossing that the game makes is over.
const THERE: f32 = 0.05;

/// Says more of the [`NavLink`] on the same entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(NavLink)]
#[non_exhaustive]
pub struct LinkKind {
    /// What a [`NavAgentDef`](super::NavAgentDef) calls it, such as "ladder", "drop" or "vault".
    pub kind: DefName,
    /// What a metre of it counts as, from 1 up. The library crosses it that much more slowly.
    pub cost: f32,
    /// What takes an agent across.
    pub mover: LinkMover,
}

impl Default for LinkKind {
    fn default() -> Self {
        Self::named("")
    }
}

impl LinkKind {
    /// A link of this kind that costs its length, and that the library crosses.
    pub fn named(kind: impl Into<DefName>) -> Self {
        Self { kind: kind.into(), cost: 1.0, mover: LinkMover::Library }
    }

    /// Sets what a metre of it counts as.
    pub fn with_cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }

    /// Sets what takes an agent across.
    pub fn moved_by(self, mover: LinkMover) -> Self {
        Self { mover, ..self }
    }
}

/// What takes an agent across a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkMover {
    /// It goes up to the higher end, across, and down. A link of no kind is crossed in a straight line.
    #[default]
    Library,
    /// The game moves its `Transform`. The crossing is over when its feet are at the far end.
    Game,
    /// It waits for a [`Platform`](super::Platform) to stop beside it, and rides that to the far end.
    Platform,
}

/// An agent has started to cross a link, or is off it again.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct LinkUsed {
    /// The agent.
    pub by: Entity,
    /// The entity with the [`NavLink`]. A generated link has none.
    pub link: Option<Entity>,
    /// Its kind.
    pub kind: DefName,
    /// Whether the crossing is over, done or not.
    pub is_over: bool,
}

/// What is known of a link besides its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LinkNote {
    pub who: Option<Who>,
    pub kind: LinkKind,
    /// Metres above its higher end that it passes.
    pub clearance: f32,
}

/// A link on the mesh.
#[derive(Clone, Copy)]
pub(crate) struct LaidLink {
    pub ends: bevy_npc_senses_nav::Link,
    pub kind: LinkKind,
    /// Metres above its higher end that it passes.
    pub clearance: f32,
    /// A generated link has none.
    pub entity: Option<Entity>,
}

/// A crossing under way. See [`NavAgent::crossing`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossing {
    /// Where its feet were at the start.
    pub from: Vec3,
    /// Where they are to be at the end.
    pub to: Vec3,
    /// Seconds since the start.
    pub elapsed: f32,
    /// `None` for a step off a platform that no link led onto.
    pub(super) note: Option<LinkNote>,
    /// How the platform lay beside the end that it was making for, on the last tick.
    pub(super) berth: Option<Vec3>,
    pub(super) has_ridden: bool,
    /// Its place on the deck, in the deck's frame.
    #[serde(default)]
    pub(super) seat: Option<Vec3>,
    /// The door that it is coming to or passing, and whether that holds it up.
    #[serde(default)]
    pub(super) door: Option<DoorId>,
    #[serde(default)]
    pub(super) is_barred: bool,
}

impl Crossing {
    pub(super) fn new(from: Vec3, to: Vec3, note: Option<LinkNote>) -> Self {
        Self {
            from,
            to,
            elapsed: 0.0,
            note,
            berth: None,
            has_ridden: false,
            seat: None,
            door: None,
            is_barred: false,
        }
    }

    /// The link's kind, cost and mover.
    pub fn link(&self) -> LinkKind {
        self.note.map_or_else(|| LinkKind::default().moved_by(LinkMover::Platform), |it| it.kind)
    }
}

/// Notes each crossing that starts or ends, and follows those that the game makes.
pub(super) fn follow_crossings(
    in_transit: Res<InTransit>,
    mut agents: Query<(&Pose, &mut NavAgent, Option<&Name>)>,
    (navigation, settings): (Res<Navigation>, Res<NavSettings>),
    (sim, problems): (Res<Simulation>, Res<Problems>),
    (mut used, mut calls): (MessageWriter<LinkUsed>, MessageWriter<LiftCalled>),
) {
    for &by in &in_transit.0 {
        let Ok((pose, agent, name)) = agents.get_mut(by) else { continue };
        let (mesh, agent) = (navigation.mesh_for(&agent), agent.into_inner());
        let mut tell = |note: LinkNote, is_over| {
            let link = note.who.map(|who| who.entity);
            used.write(LinkUsed { by, link, kind: note.kind.kind, is_over });
        };
        if let Some((crossing, walker)) = agent.crossing.as_mut().zip(agent.walker.as_mut()) {
            let is_paused = crossing.is_barred && crossing.link().mover == LinkMover::Game;
            crossing.elapsed += if pose.is_active() && !is_paused { sim.dt() } else { 0.0 };
            if crossing.link().mover == LinkMover::Game && walker.on_link().is_some() {
                walker.carry_to(pose.position());
                let is_late = crossing.elapsed > settings.link_timeout;
                if is_late {
                    problems.report_once("nobody crosses", || {
                        format!(
                            "{} is on a link with `LinkMover::Game`, but was not moved to its end: \
                         move its feet to `NavAgent::crossing().to`",
                            Problems::name(by, name)
                        )
                    });
                }
                if is_late || pose.position().distance(crossing.to) < THERE {
                    mesh.into_iter().for_each(|mesh| walker.end_link(mesh));
                }
            }
        }
        let end = agent.walker.as_ref().and_then(Walker::link_end);
        let ended = agent.crossing.take_if(|it| it.note.is_some() && end != Some(it.to));
        ended.and_then(|it| it.note).into_iter().for_each(|note| tell(note, true));
        if let Some((walker, to)) =
            agent.walker.as_mut().zip(end).filter(|_| agent.crossing.is_none())
        {
            let (from, link) = (walker.place().position, walker.on_link());
            let note = link.and_then(|it| navigation.link_note(it)).copied().unwrap_or_default();
            match note.kind.mover {
                LinkMover::Library => {}
                LinkMover::Game => walker.carry_to(from),
                LinkMover::Platform => {
                    walker.carry_to(from);
                    calls.write(LiftCalled::new(by, &note, from));
                }
            }
            if !note.kind.kind.as_str().is_empty() {
                walker.cross_link_at(from.y.max(to.y) + note.clearance);
            }
            agent.crossing = Some(Box::new(Crossing::new(from, to, Some(note))));
            tell(note, false);
        }
        if let Some((crossing, walker)) = agent.crossing.as_ref().zip(agent.walker.as_ref())
            && crossing.link().mover != LinkMover::Platform
            && let Some(ahead) = walker.ahead_on_link(settings.door_reach)
            && let (start, feet) = (crossing.from, walker.place().position)
            && !agent.heed_doors(feet, ahead, &navigation)
        {
            agent.walker.iter_mut().for_each(|walker| walker.turn_back(start));
            agent.plan_afresh();
        }
    }
}
