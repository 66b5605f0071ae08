//! Who hears a noise, or smells a smell.

use std::cell::Cell;

use bevy::prelude::*;
use bevy_npc_senses_nav::Flood;

use super::{
    Eye, Leads, Perceiver, PerceiverDef, Sense,
    leads::{Sensed, Sensing, is_own_sides},
};
use crate::{
    defs::Defs,
    faction::Faction,
    interest::{InterestDef, InterestKind, InterestPoint, Propagation},
    navigation::Paths,
    sim::{Budgets, Neighbours, Pose, Simulation, Who, map_parallel},
    walls::{Muffling, Walls},
    why::Verdict,
};

/// Solid stretches after which a sound's straight way is left uncounted, until it is known whether
/// the way round is louder anyway.
const FIRST_COUNT: usize = 3;
/// Listeners that are worth waking another thread for.
const BATCH: usize = 256;

/// The most that a def can sharpen hearing or smell by is found afresh after each reload.
#[derive(Default)]
pub(super) struct Keenest {
    revision: u64,
    scale: f32,
}

/// One perceiver's side of hearing and smelling.
pub(crate) struct Listener<'a> {
    pub pose: &'a Pose,
    pub eye: &'a Eye,
    pub perceiver: &'a Perceiver,
    pub def: &'a PerceiverDef,
}

/// Everything that can be decided without a ray. `Ok` is the point's radius for this listener.
pub(crate) fn within_earshot(
    listener: &Listener,
    point: &InterestPoint,
    def: &InterestDef,
) -> Result<f32, Verdict> {
    let is_noise = def.kind == InterestKind::Noise;
    let radius =
        point.radius(def) * if is_noise { listener.def.hearing } else { listener.def.smell };
    let distance = distance_to_body(point.position(), listener.eye);
    if !listener.pose.is_active() {
        Err(Verdict::Inactive)
    } else if is_noise && listener.perceiver.is_deaf() {
        Err(Verdict::Deaf)
    } else if distance > radius || radius <= 0.0 {
        Err(Verdict::OutOfRange { by: distance - radius })
    } else {
        Ok(radius)
    }
}

/// Measured to the nearest part of the body, so that a radius means what it shows on a floor plan.
fn distance_to_body(point: Vec3, eye: &Eye) -> f32 {
    let feet = eye.feet();
    point.distance(feet.with_y(point.y.min(eye.position().y).max(feet.y)))
}

pub(super) struct Attempt {
    who: Who,
    ear: Vec3,
    feet: Vec3,
    radius: f32,
    distance: f32,
    verdict: Verdict,
    /// Where the sound seems to come from.
    from: Vec3,
    muffling: Muffling,
}

impl Attempt {
    fn new(listener: &Listener, point: &InterestPoint, radius: f32) -> Self {
        let (who, eye, from) = (listener.pose.who(), listener.eye, point.position());
        let distance = distance_to_body(from, eye);
        Self {
            who,
            ear: eye.position(),
            feet: eye.feet(),
            radius,
            distance,
            verdict: default(),
            from,
            muffling: Muffling::Walls(0),
        }
    }

    /// Keeps the louder of this route and the best so far.
    fn offer(&mut self, sense: Sense, distance: f32, radius: f32, from: Vec3) {
        let strength = 1.0 - distance / radius;
        let louder =
            !matches!(self.verdict, Verdict::Sensed { strength: best, .. } if best >= strength);
        if strength >= 0.0 && louder {
            self.verdict = Verdict::Sensed { sense, strength };
            self.from = from;
        }
    }

    fn is_obstructed(&self) -> bool {
        self.muffling != Muffling::Walls(0)
    }

    fn straight(
        &mut self,
        point: &InterestPoint,
        def: &InterestDef,
        walls: &Walls,
        patience: usize,
    ) {
        let own = [self.who.entity, point.source().unwrap_or(Entity::PLACEHOLDER)];
        self.muffling = walls.muffling(point.origin(def), self.ear, &own, patience);
        match self.muffling {
            Muffling::Uncounted => {}
            Muffling::Stopped(by) => self.verdict = Verdict::SoundStopped { by },
            Muffling::Walls(count) => {
                let radius = self.radius * def.through_walls.powi(count as i32);
                self.verdict = Verdict::Muffled { walls: count, by: self.distance - radius };
                self.offer(Sense::Hearing, self.distance, radius, point.position());
            }
        }
    }
}

/// A point that is due, and its listeners. Jobs are kept for their buffers.
#[derive(Default)]
pub(super) struct Job {
    point: Who,
    attempts: Vec<Attempt>,
}

pub(super) fn hear_and_smell(
    points: Query<&InterestPoint>,
    listeners: Query<(&Pose, &Eye, &Perceiver, &Faction, &Leads)>,
    neighbours: Res<Neighbours>,
    paths: Paths,
    (defs, budgets, sim): (Res<Defs>, Res<Budgets>, Res<Simulation>),
    mut sensed: ResMut<Sensed>,
    (mut jobs, mut keenest): (Local<Vec<Job>>, Local<Keenest>),
) {
    thread_local!(static FLOOD: Cell<Flood> = Cell::default());
    let (interest_defs, perceiver_defs, factions) =
        (defs.of::<InterestDef>(), defs.of::<PerceiverDef>(), defs.of());
    if keenest.revision != defs.revision() {
        let scale =
            perceiver_defs.iter().map(|(_, def)| def.hearing.max(def.smell)).fold(1.0, f32::max);
        *keenest = Keenest { revision: defs.revision(), scale };
    }
    let mut count = 0;
    for point in &points {
        let due = point.is_new(&sim) || sim.every(budgets.recheck_interval, point.who().id);
        if due && point.is_public() && interest_defs.get(point.def()).kind != InterestKind::Visual {
            if jobs.len() == count {
                jobs.push(default());
            }
            jobs[count].point = point.who();
            count += 1;
        }
    }
    let (jobs, keenest) = (&mut jobs[..count], keenest.scale);
    let next_check = sim.now() + f64::from(2.0 * budgets.recheck_interval);
    map_parallel(jobs, 4, |Job { point, attempts }| {
        let Ok(point) = points.get(point.entity) else { return };
        let def = interest_defs.get(point.def());
        let near = neighbours.within(point.position(), point.radius(def) * keenest);
        attempts.extend(near.filter_map(|neighbour| {
            let (pose, eye, perceiver, &faction, leads) =
                listeners.get(neighbour.who.entity).ok()?;
            let listener =
                Listener { pose, eye, perceiver, def: perceiver_defs.get(perceiver.def) };
            let radius = within_earshot(&listener, point, def).ok()?;
            let told_all = leads.covers(point, def, next_check)
                || point.was_sensed_by(pose.who())
                    && is_own_sides(point, def, pose.who(), faction, factions);
            (!told_all).then(|| Attempt::new(&listener, point, radius))
        }));
        // Taken, not borrowed: while this waits for its batches, the thread may run another job.
        let mut flood = FLOOD.take();
        carry(attempts, point, def, &paths, &mut flood);
        FLOOD.set(flood);
    });
    for Job { point, attempts } in jobs {
        sensed.0.extend(attempts.drain(..).map(|attempt| Sensing {
            point: *point,
            perceiver: attempt.who,
            verdict: attempt.verdict,
            direction: (attempt.from - attempt.feet).normalize_or_zero(),
        }));
    }
}

fn carry(
    attempts: &mut [Attempt],
    point: &InterestPoint,
    def: &InterestDef,
    paths: &Paths,
    flood: &mut Flood,
) {
    if def.kind == InterestKind::Smell || def.propagation == Propagation::Range {
        for attempt in attempts {
            attempt.offer(def.kind.into(), attempt.distance, attempt.radius, point.position());
        }
    } else {
        map_parallel(attempts, BATCH, |attempt| {
            attempt.straight(point, def, paths.walls(), FIRST_COUNT)
        });
        go_round_corners(attempts, point, def, paths, flood);
    }
}

/// The way by which a noise or smell would reach a listener now, if any does.
pub(crate) fn retrace(
    listener: &Listener,
    point: &InterestPoint,
    def: &InterestDef,
    paths: &Paths,
) -> Option<Vec<Vec3>> {
    let radius = within_earshot(listener, point, def).ok()?;
    let (mut attempts, mut flood) = ([Attempt::new(listener, point, radius)], Flood::default());
    carry(&mut attempts, point, def, paths, &mut flood);
    let [Attempt { verdict: Verdict::Sensed { .. }, from, ear, feet, .. }] = attempts else {
        return None;
    };
    if from == point.position() {
        return Some(vec![point.origin(def), ear]);
    }
    let mesh = paths.navigation().mesh()?;
    Some(flood.route(mesh, paths.navigation().footing(mesh, feet)?))
}

/// One flood serves every listener whose straight route has something in the way.
fn go_round_corners(
    attempts: &mut [Attempt],
    point: &InterestPoint,
    def: &InterestDef,
    paths: &Paths,
    flood: &mut Flood,
) {
    let obstructed = attempts.iter().filter(|attempt| attempt.is_obstructed());
    let Some(farthest) = obstructed.map(|attempt| attempt.radius).reduce(f32::max) else { return };
    let flooded = paths.flood_sound(flood, point.position(), farthest);
    let flood = &*flood;
    map_parallel(attempts, BATCH, |attempt| {
        let way_round = flooded.filter(|_| attempt.is_obstructed()).and_then(|(mesh, start)| {
            let reach = flood.reach(mesh, paths.navigation().footing(mesh, attempt.feet)?)?;
            let to_floor = start.position.xz().distance(point.position().xz());
            Some(((reach.distance + to_floor).max(attempt.distance), reach.via))
        });
        let beats_one_wall = way_round.is_some_and(|(distance, _)| {
            distance <= attempt.radius && distance * def.through_walls < attempt.distance
        });
        if attempt.muffling == Muffling::Uncounted && !beats_one_wall {
            attempt.straight(point, def, paths.walls(), usize::MAX);
        }
        if let Some((distance, via)) = way_round {
            attempt.offer(Sense::Hearing, distance, attempt.radius, via);
        }
    });
}
