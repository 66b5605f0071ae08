//! Whether a noise or smell carries to a listener: straight, round corners, or by a gap.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Access, DoorId, Flood, NavMesh, Place};

use super::{Eye, Perceiver, PerceiverDef, Sense};
use crate::{
    interest::{InterestDef, InterestKind, InterestPoint, Propagation},
    navigation::Paths,
    sim::{Pose, Who, map_parallel},
    verdict::Verdict,
    walls::{Gap, Muffling, Openings, Walls},
};

/// Solid stretches after which a sound's straight way is left uncounted, until it is known whether
/// the way round is louder anyway.
const FIRST_COUNT: usize = 3;
/// Listeners that are worth waking another thread for.
const BATCH: usize = 32;

/// One perceiver's side of hearing and smelling.
pub(crate) struct Listener<'a> {
    pub pose: &'a Pose,
    pub eye: &'a Eye,
    pub perceiver: &'a Perceiver,
    pub def: &'a PerceiverDef,
}

/// Everything that can be decided without a ray. `Ok` is the point's radius for this listener.
pub(crate) fn in_hearing_range(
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
    } else if listener.perceiver.is_asleep() {
        let radius = radius * listener.def.sleep_hearing;
        (is_noise && distance < radius).then_some(radius).ok_or(Verdict::Asleep)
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
    pub who: Who,
    ear: Vec3,
    pub feet: Vec3,
    radius: f32,
    pub distance: f32,
    pub verdict: Verdict,
    /// Where the sound seems to come from.
    pub from: Vec3,
    muffling: Muffling,
    /// The corners of its way, if that is by a gap.
    detour: Option<Vec<Vec3>>,
}

impl Attempt {
    pub fn new(listener: &Listener, point: &InterestPoint, radius: f32) -> Self {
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
            muffling: Muffling::NONE,
            detour: None,
        }
    }

    /// Keeps the louder of this route and the best so far. True if that is this one.
    fn offer(&mut self, sense: Sense, distance: f32, radius: f32, from: Vec3) -> bool {
        let strength = 1.0 - distance / radius;
        let louder =
            !matches!(self.verdict, Verdict::Sensed { strength: best, .. } if best >= strength);
        if strength >= 0.0 && louder {
            self.verdict = Verdict::Sensed { sense, strength };
            self.from = from;
        }
        strength >= 0.0 && louder
    }

    fn own(&self, point: &InterestPoint) -> [Entity; 2] {
        [self.who.entity, point.source().unwrap_or(Entity::PLACEHOLDER)]
    }

    /// Tries each opening and the way over the top, which takes many rays.
    fn find_gap(&mut self, point: &InterestPoint, def: &InterestDef, walls: &Walls, gaps: &[Gap]) {
        let (origin, own) = (point.origin(def), self.own(point));
        // Only what a way adds to the straight one counts against the radius.
        let most = self.radius + origin.distance(self.ear) - self.distance;
        for gap in gaps {
            let way = [origin, gap.mouth(origin), gap.mouth(self.ear), self.ear];
            let kept = |leg| match walls.muffling(leg, &own, def.through_doors > 0.0, FIRST_COUNT) {
                Muffling::Through(walls, doors) => share_through(def, walls, doors),
                _ => 0.0,
            };
            if length_of(&way) <= most {
                self.offer_detour(way.to_vec(), kept((way[0], way[1])) * kept((way[2], way[3])));
            }
        }
        // It is looked for only as far as it could be the loudest.
        let spare = match self.verdict {
            Verdict::Sensed { strength, .. } => strength * self.radius,
            _ => 0.0,
        };
        if let Some(way) = walls.way_over(origin, self.ear, &own, most - spare) {
            self.offer_detour(way, 1.0);
        }
    }

    fn offer_detour(&mut self, way: Vec<Vec3>, share: f32) {
        let distance = self.distance + length_of(&way) - way[0].distance(self.ear);
        if self.offer(Sense::Hearing, distance, self.radius * share, way[way.len() - 2]) {
            self.detour = Some(way);
        }
    }

    fn is_obstructed(&self) -> bool {
        self.muffling != Muffling::NONE
    }

    fn straight(
        &mut self,
        point: &InterestPoint,
        def: &InterestDef,
        walls: &Walls,
        patience: usize,
    ) {
        let (line, passes_doors) = ((point.origin(def), self.ear), def.through_doors > 0.0);
        self.muffling = walls.muffling(line, &self.own(point), passes_doors, patience);
        match self.muffling {
            Muffling::Uncounted => {}
            Muffling::Stopped(by) => self.verdict = Verdict::SoundStopped { by },
            Muffling::Through(walls, doors) => {
                let radius = self.radius * share_through(def, walls, doors);
                self.verdict =
                    Verdict::Muffled { walls: walls + doors, by: self.distance - radius };
                self.offer(Sense::Hearing, self.distance, radius, point.position());
            }
        }
    }
}

fn share_through(def: &InterestDef, walls: u32, doors: u32) -> f32 {
    def.through_walls.powi(walls as i32) * def.through_doors.powi(doors as i32)
}

fn length_of(way: &[Vec3]) -> f32 {
    way.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// A sound's way over the floor.
pub(super) enum Spread<'a> {
    /// Found afresh, through the doors that are open now.
    Once(&'a mut Flood),
    /// Spread further for each tick's listeners: to so many metres, through these doors.
    Kept(&'a mut KeptFlood, f32, &'a [bool]),
}

/// A flood, and what it was made from. It changes no result.
#[derive(Default)]
pub(super) struct KeptFlood(Flood, Option<(Place, f32, Vec<bool>)>);

impl KeptFlood {
    pub fn spread_ahead(&mut self, paths: Option<&Paths>, polygons: usize) {
        if let Some((mesh, (.., open))) =
            paths.and_then(|it| it.navigation().mesh()).zip(self.1.as_ref())
        {
            self.0.spread_ahead(mesh, polygons, &through(open));
        }
    }
}

/// Takes whether each door is open, by its id.
fn through(open: &[bool]) -> impl Access {
    |door: DoorId| open.get(door.0 as usize) == Some(&true)
}

impl<'a> Spread<'a> {
    fn flood<'m>(
        self,
        paths: &'m Paths,
        (source, farthest): (Vec3, f32),
        listeners: impl Iterator<Item = Vec3>,
    ) -> Option<(&'a Flood, &'m NavMesh, Place)> {
        match self {
            Self::Once(flood) => {
                let (mesh, start) = paths.flood_sound(flood, source, farthest)?;
                Some((flood, mesh, start))
            }
            Self::Kept(KeptFlood(flood, made_from), radius, open) => {
                let mesh = paths.navigation().mesh()?;
                let start = paths.standing_place(mesh, source, None)?;
                let basis = Some((start, radius, open.to_vec()));
                let doors = through(open);
                if *made_from != basis || flood.reach(mesh, start).is_none() {
                    mesh.begin_flood(flood, start, radius, &doors);
                    *made_from = basis;
                }
                let places = listeners.filter_map(|feet| paths.navigation().footing(mesh, feet));
                flood.spread_to(mesh, &places.collect::<Vec<_>>(), &doors);
                Some((flood, mesh, start))
            }
        }
    }
}

pub(super) fn carry(
    attempts: &mut [Attempt],
    point: &InterestPoint,
    def: &InterestDef,
    (walls, openings): (&Walls, &Openings),
    paths: Option<&Paths>,
    spread: Spread,
) {
    if def.kind == InterestKind::Smell || def.propagation == Propagation::Range {
        for attempt in attempts {
            attempt.offer(def.kind.into(), attempt.distance, attempt.radius, point.position());
        }
    } else {
        map_parallel(attempts, BATCH, |attempt| attempt.straight(point, def, walls, FIRST_COUNT));
        let obstructed = attempts.iter().filter(|attempt| attempt.is_obstructed());
        let Some(farthest) = obstructed.map(|it| it.radius).reduce(f32::max) else { return };
        go_round_corners(attempts, (point, def, farthest), walls, paths, spread);
        let gaps = openings.near(point.origin(def), farthest);
        map_parallel(attempts, BATCH, |attempt| {
            if attempt.is_obstructed() {
                attempt.find_gap(point, def, walls, &gaps);
            }
        });
    }
}

/// The way by which a noise or smell would reach a listener now, if any does.
pub(crate) fn retrace(
    listener: &Listener,
    point: &InterestPoint,
    def: &InterestDef,
    level: (&Walls, &Openings),
    paths: Option<&Paths>,
) -> Option<Vec<Vec3>> {
    let radius = in_hearing_range(listener, point, def).ok()?;
    let (mut attempts, mut flood) = ([Attempt::new(listener, point, radius)], Flood::default());
    carry(&mut attempts, point, def, level, paths, Spread::Once(&mut flood));
    let [Attempt { verdict: Verdict::Sensed { .. }, from, ear, feet, detour, .. }] = attempts
    else {
        return None;
    };
    if detour.is_some() || from == point.position() {
        return Some(detour.unwrap_or_else(|| vec![point.origin(def), ear]));
    }
    let navigation = paths?.navigation();
    let mesh = navigation.mesh()?;
    Some(flood.route(mesh, navigation.footing(mesh, feet)?))
}

/// The least share of its loudness at which a noise would still reach a listener. `by_floor` gives
/// the metres of its way round corners.
pub(crate) fn least_audible(
    listener: &Listener,
    (point, def): (&InterestPoint, &InterestDef),
    (walls, gaps): (&Walls, &[Gap]),
    by_floor: impl FnOnce() -> Option<f32>,
) -> Option<f32> {
    let mut attempt = Attempt::new(listener, point, in_hearing_range(listener, point, def).ok()?);
    if def.propagation == Propagation::Range {
        return Some(attempt.distance / attempt.radius);
    }
    attempt.straight(point, def, walls, usize::MAX);
    if attempt.is_obstructed() {
        if let Some(metres) = by_floor() {
            attempt.offer(
                Sense::Hearing,
                metres.max(attempt.distance),
                attempt.radius,
                point.position(),
            );
        }
        attempt.find_gap(point, def, walls, gaps);
    }
    let Verdict::Sensed { strength, .. } = attempt.verdict else { return None };
    Some(1.0 - strength)
}

/// One flood serves every listener whose straight route has something in the way.
fn go_round_corners(
    attempts: &mut [Attempt],
    (point, def, farthest): (&InterestPoint, &InterestDef, f32),
    walls: &Walls,
    paths: Option<&Paths>,
    spread: Spread,
) {
    let listeners = attempts.iter().filter(|it| it.is_obstructed()).map(|it| it.feet);
    let flooded = paths.and_then(|it| spread.flood(it, (point.position(), farthest), listeners));
    map_parallel(attempts, BATCH, |attempt| {
        let way_round =
            flooded.filter(|_| attempt.is_obstructed()).and_then(|(flood, mesh, start)| {
                let reach = flood.reach(mesh, paths?.navigation().footing(mesh, attempt.feet)?)?;
                let to_floor = start.position.xz().distance(point.position().xz());
                Some(((reach.distance + to_floor).max(attempt.distance), reach.via))
            });
        let beats_one_wall = way_round.is_some_and(|(distance, _)| {
            distance <= attempt.radius && distance * def.through_walls < attempt.distance
        });
        if attempt.muffling == Muffling::Uncounted && !beats_one_wall {
            attempt.straight(point, def, walls, usize::MAX);
        }
        if let Some((distance, via)) = way_round {
            attempt.offer(Sense::Hearing, distance, attempt.radius, via);
        }
    });
}
