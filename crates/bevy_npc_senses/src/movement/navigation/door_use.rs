//! How agents open doors, hold them, and leave them as they were found.

use bevy::{
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use bevy_npc_senses_nav::{DoorId, Doorway, Volume};

use super::{
    Door, DoorState, DoorUsed, NavAgent, NavSettings, Navigation, access::Lock, door::distance_to,
    loose::LooseThings,
};
use crate::sim::{Effort, InTurn, Pose, SimIndex, Simulation, Who};

/// The share of its radius that an agent must be from a leaf to be clear of it. One that waits at a
/// door stands at just its radius.
const CLEAR: f32 = 0.9;

/// Metres. A loose thing that is smaller every way is swept aside.
const TRIFLE: f32 = 0.2;
/// Metres by which a crate that leans on a leaf may sink into it.
const LEANING: f32 = 0.02;

type Agents<'w, 's> = InTurn<'w, 's, (&'static Pose, &'static mut NavAgent)>;

/// One door, and what is round it.
struct Scene<'a, 'w, 's> {
    doorway: &'a Doorway,
    /// Those within reach of it whose paths lead through it, in order of id.
    arrivals: &'a [(DoorId, Who)],
    agents: &'a Agents<'w, 's>,
    characters: &'a Query<'w, 's, &'static Pose>,
    loose: &'a LooseThings,
    settings: &'a NavSettings,
    index: &'a SimIndex,
}

pub(super) fn work_doors(
    mut agents: Agents,
    characters: Query<&'static Pose>,
    mut doors: Query<&mut Door>,
    mut navigation: ResMut<Navigation>,
    (settings, sim, loose): (Res<NavSettings>, Res<Simulation>, Res<LooseThings>),
    ids: Res<SimIndex>,
    mut used: MessageWriter<DoorUsed>,
) {
    let Navigation { passages, locks, .. } = &mut *navigation;
    if passages.doors.is_empty() {
        return;
    }
    let mut arrivals = Vec::new();
    agents.visit(
        |(pose, agent)| pose.is_active() && agent.opens_doors,
        |(pose, agent)| {
            arrivals.extend(agent.doors_ahead(settings.door_reach).map(|door| (door, pose.who())))
        },
    );
    arrivals.sort_unstable();

    for (index, (who, doorway)) in passages.doors.iter().zip(&passages.doorways).enumerate() {
        let Ok(mut door) = doors.get_mut(who.entity) else { continue };
        let id = DoorId(index as u32);
        let arrivals = &arrivals[arrivals.partition_point(|(door, _)| *door < id)..];
        let arrivals = &arrivals[..arrivals.partition_point(|(door, _)| *door == id)];
        if let Some(seconds) = door.leaf.since_used {
            door.leaf.since_used =
                Some(seconds + sim.dt()).filter(|&sum| sum < settings.door_pause);
        }
        let scene = Scene {
            doorway,
            arrivals,
            agents: &agents,
            characters: &characters,
            loose: &loose,
            settings: &settings,
            index: &ids,
        };
        let worked_by = if door.is_open() { scene.shut(&mut door) } else { scene.open(&mut door) };
        locks[index] = Lock::of(&door);
        if let Some(by) = worked_by {
            used.write(DoorUsed { door: who.entity, by: by.entity, state: door.state });
            if door.is_open() {
                reconsider_paths(&mut agents, id, locks[index]);
            }
        }
    }
}

/// A path made before the door was locked leads its agent in behind the key holder.
fn reconsider_paths(agents: &mut Agents, door: DoorId, lock: Lock) {
    agents.for_all_due(
        Effort::Slight,
        |(_, agent)| {
            !agent.keyring().can_pass(lock.at_rest, lock.key)
                && agent.doors_ahead(f32::MAX).any(|ahead| ahead == door)
        },
        |(_, mut agent)| agent.ask_for_path(),
    );
}

impl Scene<'_, '_, '_> {
    /// Returns who has opened it, once the leaf has swung.
    fn open(&self, door: &mut Mut<Door>) -> Option<Who> {
        let pause_left = door.leaf.since_used.map_or(0.0, |since| self.settings.door_pause - since);
        let opener = self
            .first_who_can_pass(door.state, door)
            .filter(|_| pause_left <= door.swing_time.max(0.0));
        if door.leaf.opener != opener {
            door.leaf.opener = opener;
        }
        let opener =
            opener.filter(|_| door.leaf.offset >= 1.0 && door.leaf.since_used.is_none())?;
        let found = door.state;
        door.set_state(DoorState::Open);
        door.held_by = Some((opener, found));
        Some(opener)
    }

    /// Returns who has shut it: the last one through who could have opened it.
    fn shut(&self, door: &mut Mut<Door>) -> Option<Who> {
        let (holder, found) = door.held_by?;
        let mut holder = self.first_who_can_pass(found, door).unwrap_or(holder);
        // One who is streamed out comes back as another entity.
        if self.index.follow(&mut holder) && self.index.is_unloaded(holder.id) {
            return None;
        }
        let Some((pose, agent)) =
            self.agents.get(holder.entity).ok().filter(|(pose, _)| pose.is_up())
        else {
            door.held_by = None;
            return None;
        };
        door.held_by = Some((holder, found));
        let is_due = door.leaf.since_used.is_none() && pose.is_active();
        if !self.arrivals.is_empty()
            || self.looks_through(pose, agent)
            || is_due && self.is_blocked()
        {
            door.leaf.since_used = Some(0.0);
            return None;
        }
        is_due.then(|| {
            let can_restore = agent.keyring().can_pass(found, door.key);
            door.set_state(if can_restore { found } else { DoorState::Closed });
            holder
        })
    }

    fn first_who_can_pass(&self, state: DoorState, door: &Door) -> Option<Who> {
        self.arrivals.iter().map(|&(_, who)| who).find(|who| {
            self.agents
                .get(who.entity)
                .is_ok_and(|(_, agent)| agent.keyring().can_pass(state, door.key))
        })
    }

    /// Whether it has turned to something beyond the doorway, such as an enemy. The way that it
    /// faces at home is only habit.
    fn looks_through(&self, pose: &Pose, agent: &NavAgent) -> bool {
        let (doorway, feet) = (self.doorway, pose.position());
        let hip = feet + Vec3::Y * agent.height / 3.0;
        let at_home = agent.home.is_some_and(|home| home.distance(feet) < 2.0 * agent.radius);
        let local = |vector: Vec3| doorway.rotation.inverse() * vector;
        let way = agent.facing.and_then(|facing| Dir3::new(local(facing)).ok());
        way.filter(|_| !at_home && distance_to(doorway, feet).is_finite()).is_some_and(|way| {
            let sight = RayCast3d::new(local(hip - doorway.center), way, f32::MAX);
            sight.aabb_intersection_at(&Aabb3d::new(Vec3::ZERO, doorway.half_size)).is_some()
        })
    }

    /// Whether the leaf would hit a loose crate, or anyone, standing or fallen.
    fn is_blocked(&self) -> bool {
        let Doorway { center, half_size, rotation } = *self.doorway;
        let leaf = Volume::new(center, half_size, rotation);
        let is_hit = |it: &Volume| {
            2.0 * it.half_size.max_element() > TRIFLE
                && !is_beside(it, &leaf)
                && !is_beside(&leaf, it)
        };
        self.loose.all.iter().any(|it| is_hit(&it.volume))
            || self.characters.iter().any(|pose| {
                let clearance = if pose.is_up() {
                    let radius =
                        self.agents.get(pose.who().entity).map_or(0.0, |(_, it)| it.radius);
                    self.settings.door_clearance.max(radius * CLEAR)
                } else if pose.has_fallen() {
                    self.settings.door_body_clearance
                } else {
                    return false;
                };
                distance_to(self.doorway, pose.position()) < clearance
            })
    }
}

/// Whether one box lies wholly beyond a face of another.
fn is_beside(one: &Volume, other: &Volume) -> bool {
    let to_local = other.rotation.inverse();
    let reach = Mat3::from_quat(to_local * one.rotation).abs() * one.half_size + other.half_size;
    (to_local * (one.center - other.center)).abs().cmpgt(reach - LEANING).any()
}
