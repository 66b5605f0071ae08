//! Moves agents along their paths.

use std::cell::RefCell;

use bevy::prelude::*;
use bevy_npc_senses_nav::{Access, Body, Crowd, DoorId, NavMesh, Progress, Walker};
use smallvec::SmallVec;

use super::{
    DoorState, LinkMover, Motion, NavAgent, NavFailure, NavSettings, NavStatus, Navigation,
    RootMotion, access::Keyring, loose::LooseThings,
};
use crate::sim::{Budgets, Effort, LowDetail, Outbox, Pose, Simulation, for_each_parallel};

/// Metres a second below which an agent does not turn to face its way.
const CREEPING: f32 = 0.2;
/// Radians that are not worth turning.
const ALIGNED: f32 = 1e-3;

/// Those who are on a link or a platform or in the air, or have just been, in order of id.
#[derive(Resource, Default)]
pub(super) struct InTransit(pub Vec<Entity>);

pub(super) fn walk(
    mut agents: Query<
        (&Pose, &mut NavAgent, &mut Transform, Option<&mut RootMotion>),
        Without<LowDetail>,
    >,
    (navigation, settings, sim): (Res<Navigation>, Res<NavSettings>, Res<Simulation>),
    (loose, budgets, mut in_transit): (Res<LooseThings>, Res<Budgets>, ResMut<InTransit>),
    (mut crowd, mut fixed, mut crossers): (Local<Crowd>, Local<Vec<Body>>, Local<Outbox<Entity>>),
) {
    fixed.clone_from(&loose.bodies);
    // The crowd takes the walkers first, so one pass finds both.
    let fixed = RefCell::new(&mut *fixed);
    let walkers = agents.iter().filter_map(|(pose, agent, ..)| {
        let is_mobile = pose.is_active() && agent.motion != Motion::Rooted;
        if !is_mobile && pose.is_up() {
            let (id, position, radius, height) =
                (pose.id().get(), pose.position(), agent.radius, agent.height);
            fixed.borrow_mut().push(Body {
                id,
                position,
                velocity: Vec3::ZERO,
                radius,
                height,
                walking: false,
            });
        }
        agent.walker.as_ref().filter(|_| is_mobile)
    });
    crowd.gather(walkers, std::iter::from_fn(|| fixed.borrow_mut().pop()));
    crowd.allow_coasting((agents.iter().len() > budgets.crowd).then_some(budgets.top_speed));
    let (crowd, navigation, settings, dt) = (&*crowd, &*navigation, &*settings, sim.dt());
    let has_locks = navigation.locks.iter().any(|lock| lock.at_rest == DoorState::Locked);
    for_each_parallel(&mut agents, Effort::Great, |(pose, mut marked, mut transform, root)| {
        let was_moving = marked.velocity != Vec3::ZERO || marked.status == NavStatus::Walking;
        let agent = marked.bypass_change_detection();
        agent.velocity = Vec3::ZERO;
        let pace = root.map(|mut root| root.take_pace(dt));
        // A platform or the game moves these.
        let is_carried = agent.ride.is_some()
            || agent.crossing.as_ref().is_some_and(|it| it.link().mover != LinkMover::Library);
        if pose.is_active()
            && let Some(position) = step(agent, pace, crowd, (navigation, has_locks), settings, dt)
            && position != agent.expected
            && !is_carried
        {
            agent.expected = position;
            if agent.motion == Motion::Library {
                put(&mut transform, pose, (pose.position(), position));
            }
        }
        if agent.is_in_transit() {
            crossers.push(pose.id(), pose.who().entity);
        }
        if was_moving || agent.velocity != Vec3::ZERO {
            marked.set_changed();
        }
        if !pose.is_active() {
            return;
        }
        let (agent, facing) = (&*marked, pose.facing());
        let walking = (agent.velocity.xz().length_squared() > CREEPING * CREEPING
            && agent.order.is_some()
            && !agent.status.is_over())
        .then(|| agent.walker.as_ref().map(|walker| way_to_face(walker, facing)))
        .flatten();
        let way = agent.facing.or(walking).map(Vec3::xz).filter(|way| !is_ahead(*way, facing.xz()));
        if let Some(wanted) = way.and_then(Vec2::try_normalize) {
            turn(&mut transform, pose, wanted, agent.turn_speed.to_radians() * dt);
        }
    });
    in_transit.0.clear();
    in_transit.0.extend(crossers.drain());
}

/// A quick test, true only where [`turn`] would do nothing.
fn is_ahead(way: Vec2, facing: Vec2) -> bool {
    way.perp_dot(facing).abs() < 0.7 * ALIGNED * way.dot(facing)
}

/// It does not turn further than to where its path leads, and turns about to there. Otherwise it would
/// swing to and fro at each kink, and while it backs round a corner.
#[inline]
fn way_to_face(walker: &Walker, facing: Vec3) -> Vec3 {
    /// Metres along the path.
    const AHEAD: f32 = 1.0;
    /// The tangent of an angle that is only steering.
    const SLIGHT: f32 = 0.25;
    let (bearing, start) = (walker.bearing(), walker.place().position);
    if bearing.xz().perp_dot(facing.xz()).abs() <= SLIGHT * bearing.dot(facing) {
        return bearing;
    }
    let (mut end, mut left) = (start, AHEAD);
    for to in walker.remaining() {
        (end, left) = (end.move_towards(to, left), left - end.distance(to));
        if left <= 0.0 {
            break;
        }
    }
    let [now, soon] = [bearing, end - start].map(|way| facing.xz().angle_to(way.xz()));
    match () {
        _ if bearing.dot(facing) < 0.0 => end - start,
        _ if now * soon < 0.0 => facing,
        _ if soon.abs() < now.abs() => end - start,
        _ => bearing,
    }
}

/// Moves a character's feet from one place to another.
pub(crate) fn put(transform: &mut Transform, pose: &Pose, (from, to): (Vec3, Vec3)) {
    match pose.mount() {
        Some(mount) => mount.shift(transform, to - from),
        None => transform.translation = to,
    }
}

/// Gives the agent's new position, if it is on a mesh. `pace` is its animation's, in metres a second.
fn step(
    agent: &mut NavAgent,
    pace: Option<f32>,
    crowd: &Crowd,
    (navigation, has_locks): (&Navigation, bool),
    settings: &NavSettings,
    dt: f32,
) -> Option<Vec3> {
    /// Metres a second at which one with no order steps aside for others.
    const SHUFFLE: f32 = 1.0;
    let mesh = navigation.mesh_for(agent)?;
    let speed = agent.order.map_or(SHUFFLE, |order| pace.unwrap_or(order.speed));
    let coasted = agent.walker.as_mut()?.coast(mesh, speed, dt);
    let progress =
        coasted.or_else(|| steer(agent, mesh, crowd, (navigation, has_locks), speed, dt))?;
    let walker = agent.walker.as_ref()?;
    let position = walker.place().position;
    let is_waiting = walker.is_giving_way() || walker.on_link().is_some();
    agent.velocity = walker.velocity();
    let is_uneventful = progress == Progress::Walking && agent.motion != Motion::Game;
    if is_uneventful || agent.status != NavStatus::Walking || agent.waiting.is_some() {
        return Some(position);
    }
    let barred =
        matches!(progress, Progress::AtDoor(door) if !navigation.access(agent).may_pass(door));
    let order = agent.order.as_mut()?;
    let is_pushing =
        agent.motion == Motion::Game && progress == Progress::Walking && speed > 0.0 && !is_waiting;
    let progress =
        if is_pushing && order.is_held(agent.expected, dt) { Progress::Stuck } else { progress };
    match progress {
        Progress::Arrived => {
            let status = if order.falls_short { NavStatus::Short } else { NavStatus::Arrived };
            agent.end(status);
        }
        Progress::Stuck if order.setbacks >= settings.retries => {
            agent.end(NavStatus::Failed(NavFailure::Stuck))
        }
        Progress::Stuck => {
            order.setbacks += 1;
            agent.ask_for_path();
        }
        Progress::OffPath | Progress::Idle => agent.ask_for_path(),
        _ if barred => agent.ask_for_path(),
        _ => {}
    }
    Some(position)
}

#[inline(never)]
fn steer(
    agent: &mut NavAgent,
    mesh: &NavMesh,
    crowd: &Crowd,
    (navigation, has_locks): (&Navigation, bool),
    speed: f32,
    dt: f32,
) -> Option<Progress> {
    let speed = if agent.crossing.as_ref().is_some_and(|it| it.is_barred) { 0.0 } else { speed };
    let habits = agent.habits();
    let walker = agent.walker.as_mut()?;
    // One with a home is not to be jostled through a door that will be locked behind it.
    let keyring = Keyring { opens_doors: agent.opens_doors, keys: &agent.keys };
    let may_be_shut_out = agent.home.is_some() && (has_locks || !agent.opens_doors);
    let planned: Option<SmallVec<[_; 8]>> =
        may_be_shut_out.then(|| walker.doors_ahead(f32::MAX).collect());
    let open = |door: DoorId| {
        navigation.lock(door).is_some_and(|lock| {
            lock.state == DoorState::Open
                && (keyring.can_pass(lock.at_rest, lock.key)
                    || planned.as_ref().is_none_or(|planned| planned.contains(&door)))
        })
    };
    Some(walker.step(mesh, crowd, &navigation.access_by(habits, open), speed, dt))
}

/// Turns about the world's up axis, by at most `limit` radians.
pub(super) fn turn(transform: &mut Mut<Transform>, pose: &Pose, wanted: Vec2, limit: f32) {
    let angle = wanted.angle_to(pose.facing().xz());
    if angle.abs() > ALIGNED && limit > 0.0 {
        let angle = angle.clamp(-limit, limit);
        match pose.mount() {
            Some(mount) => mount.turn(transform, pose.facing(), angle),
            None => {
                transform.rotation = (Quat::from_rotation_y(angle) * transform.rotation).normalize()
            }
        }
    }
}
