//! Who hears a noise, or smells a smell.

use bevy::prelude::*;
use bevy_npc_senses_nav::Flood;

use super::{
    Eye, Leads, Perceiver, PerceiverDef, Sense,
    leads::{Sensed, Sensing},
};
use crate::{
    defs::Defs,
    interest::{InterestDef, InterestKind, InterestPoint, Propagation},
    navigation::Paths,
    sim::{Budgets, Neighbours, Pose, Simulation, Who, map_parallel},
    walls::Walls,
    why::Verdict,
};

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
    obstructed: bool,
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
            obstructed: false,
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

    fn straight(&mut self, point: &InterestPoint, def: &InterestDef, walls: &Walls) {
        let own = [self.who.entity, point.source().unwrap_or(Entity::PLACEHOLDER)];
        let muffling = walls.muffling(point.origin(def), self.ear, &own);
        self.obstructed = muffling != Ok(0);
        match muffling {
            Err(by) => self.verdict = Verdict::SoundStopped { by },
            Ok(count) => {
                let radius = self.radius * def.through_walls.powi(count as i32);
                self.verdict = Verdict::Muffled { walls: count, by: self.distance - radius };
                self.offer(Sense::Hearing, self.distance, radius, point.position());
            }
        }
    }
}

pub(super) fn hear_and_smell(
    points: Query<&InterestPoint>,
    listeners: Query<(&Pose, &Eye, &Perceiver, &Leads)>,
    neighbours: Res<Neighbours>,
    paths: Paths,
    defs: Res<Defs>,
    budgets: Res<Budgets>,
    sim: Res<Simulation>,
    mut sensed: ResMut<Sensed>,
    (mut attempts, mut flood, mut keenest): (Local<Vec<Attempt>>, Local<Flood>, Local<Keenest>),
) {
    let (interest_defs, perceiver_defs) = (defs.of::<InterestDef>(), defs.of::<PerceiverDef>());
    if keenest.revision != defs.revision() {
        let scale =
            perceiver_defs.iter().map(|(_, def)| def.hearing.max(def.smell)).fold(1.0, f32::max);
        *keenest = Keenest { revision: defs.revision(), scale };
    }
    for point in &points {
        let def = interest_defs.get(point.def());
        let due = point.is_new(&sim) || sim.every(budgets.recheck_interval, point.who().id);
        if !due || !point.is_public() || def.kind == InterestKind::Visual {
            continue;
        }
        attempts.clear();
        for neighbour in neighbours.within(point.position(), point.radius(def) * keenest.scale) {
            let Ok((pose, eye, perceiver, leads)) = listeners.get(neighbour.who.entity) else {
                continue;
            };
            let listener =
                Listener { pose, eye, perceiver, def: perceiver_defs.get(perceiver.def) };
            if let Ok(radius) = within_earshot(&listener, point, def)
                && !leads.covers(point, def, sim.now() + f64::from(2.0 * budgets.recheck_interval))
            {
                attempts.push(Attempt::new(&listener, point, radius));
            }
        }
        carry(&mut attempts, point, def, &paths, &mut flood);
        sensed.0.extend(attempts.iter().map(|attempt| Sensing {
            point: point.who(),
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
        map_parallel(attempts, 64, |attempt| attempt.straight(point, def, paths.walls()));
        go_round_corners(attempts, point.position(), paths, flood);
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
fn go_round_corners(attempts: &mut [Attempt], source: Vec3, paths: &Paths, flood: &mut Flood) {
    let farthest = attempts
        .iter()
        .filter(|attempt| attempt.obstructed)
        .map(|attempt| attempt.radius)
        .reduce(f32::max);
    let Some((mesh, start)) = farthest.and_then(|radius| paths.flood_sound(flood, source, radius))
    else {
        return;
    };
    let (flood, to_floor) = (&*flood, start.position.xz().distance(source.xz()));
    map_parallel(attempts, 64, |attempt| {
        let place =
            attempt.obstructed.then(|| paths.navigation().footing(mesh, attempt.feet)).flatten();
        if let Some(reach) = place.and_then(|place| flood.reach(mesh, place)) {
            attempt.offer(
                Sense::Hearing,
                (reach.distance + to_floor).max(attempt.distance),
                attempt.radius,
                reach.via,
            );
        }
    });
}
