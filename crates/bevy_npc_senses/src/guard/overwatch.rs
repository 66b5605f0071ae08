//! Where overwatch stands: the first place on its way that has sight of the point, is its own, and
//! is clear of doorways.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_npc_senses_nav::{NavMesh, Place};

use super::{Guard, GuardDef, GuardState};
use crate::{
    attention::Attention,
    defs::Defs,
    interest::InterestDef,
    machine::Machine,
    navigation::{Motion, NavAgent, Paths},
    senses::{Gaze, Perceiver, PerceiverDef},
    sim::{Grid, Pose, Simulation, Who},
};

/// Seconds between looks at the point while walking, and while watching.
const LOOK_INTERVAL: (f32, f32) = (0.1, 1.0);
/// The rings, one spacing apart, and the places on each, that are tried for a spot.
const RINGS: (u16, u16) = (4, 8);

/// The spots that are held: those from earlier ticks, and those taken in this one.
#[derive(Default)]
pub(super) struct Claims {
    held: Grid<(Who, Vec3)>,
    new: Vec<(Who, Vec3)>,
}

struct Watch<'a, 'w, 's> {
    who: Who,
    /// What it wants to see, and the entity that this is on.
    point: (Vec3, Entity),
    def: &'a GuardDef,
    senses: &'a PerceiverDef,
    mesh: &'a NavMesh,
    paths: &'a Paths<'w, 's>,
    claims: &'a Claims,
}

pub(super) fn keep_watch(
    mut guards: Query<(
        &Pose,
        &Machine<GuardState>,
        &Attention,
        &Perceiver,
        &mut Guard,
        &mut NavAgent,
        &mut Gaze,
    )>,
    paths: Paths,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    (mut watchers, mut claims): (Local<Vec<(Who, Option<Vec3>)>>, Local<Claims>),
) {
    watchers.clear();
    let on_watch = guards
        .iter()
        .filter(|(pose, machine, ..)| machine.state() == GuardState::Overwatch && pose.is_active());
    watchers.extend(on_watch.map(|(pose, _, _, _, guard, ..)| (pose.who(), guard.notes.spot)));
    watchers.sort_unstable_by_key(|(who, _)| *who);
    claims.new.clear();
    claims
        .held
        .rebuild(watchers.iter().filter_map(|&(who, spot)| Some((spot?.xz(), (who, spot?)))));

    let (guard_defs, perceiver_defs, interests) =
        (defs.of::<GuardDef>(), defs.of::<PerceiverDef>(), defs.of::<InterestDef>());
    for &(who, held) in watchers.iter() {
        let Ok((pose, machine, attention, perceiver, mut guard, mut agent, mut gaze)) =
            guards.get_mut(who.entity)
        else {
            continue;
        };
        let Some(task) = attention.task() else { continue };
        let (def, aim) =
            (guard_defs.get(guard.def), task.position + Vec3::Y * interests.get(task.def).height);
        let footing = paths
            .navigation()
            .mesh_for(&agent)
            .zip(agent.place())
            .filter(|_| agent.motion != Motion::Rooted);
        let interval = if held.is_some() { LOOK_INTERVAL.1 } else { LOOK_INTERVAL.0 };
        if let Some((mesh, here)) =
            footing.filter(|_| machine.elapsed() == 0.0 || sim.every(interval, who.id))
        {
            let point = (aim, task.source.map_or(Entity::PLACEHOLDER, |source| source.entity));
            let watch = Watch {
                who,
                point,
                def,
                senses: perceiver_defs.get(perceiver.def),
                mesh,
                paths: &paths,
                claims: &claims,
            };
            let notes = &mut guard.notes;
            match held {
                // A door was shut, or the point has moved.
                Some(spot) if notes.succeeded && !watch.sees_from(spot) => notes.spot = None,
                // It has stepped aside for someone.
                Some(spot)
                    if spot.distance(here.position) > agent.radius && is_standing(&agent) =>
                {
                    agent.stop();
                    agent.go_to(spot, def.walk_speed);
                }
                Some(_) => {}
                None if watch.is_free(here.position)
                    && watch.sees_from(here.position)
                    && !watch.in_doorway(here) =>
                {
                    (notes.spot, notes.succeeded) = (Some(here.position), true);
                    agent.stop();
                }
                None if agent.status().is_over() || machine.elapsed() > def.walk_timeout => {
                    let spot = watch.spot_near(here);
                    (notes.spot, notes.succeeded) = (Some(spot), false);
                    agent.go_to(spot, def.investigate_speed);
                }
                None => {}
            }
            match notes.spot {
                None => agent.go_near(task.position, def.overwatch_short, def.investigate_speed),
                Some(spot) if held.is_none() => claims.new.push((who, spot)),
                Some(_) => {}
            }
        }
        let standing = is_standing(&agent);
        agent.face(standing.then(|| aim - pose.position()));
        // Level, since a head bent to the floor would miss whoever made the noise.
        if standing {
            gaze.look_at(aim.with_y(aim.y.max(pose.position().y + agent.height / 2.0)))
        } else {
            gaze.look_ahead()
        }
    }
}

fn is_standing(agent: &NavAgent) -> bool {
    agent.goal().is_none() || agent.status().is_over()
}

impl Watch<'_, '_, '_> {
    fn sees_from(&self, feet: Vec3) -> bool {
        let (eye, (point, source)) = (feet + Vec3::Y * self.senses.eye_height, self.point);
        eye.distance(point) <= self.senses.sight_range()
            && self.paths.walls().sight(eye, point, &[self.who.entity, source], |_| true).is_clear()
    }

    fn is_free(&self, spot: Vec3) -> bool {
        let spacing = self.def.overwatch_spacing;
        let mut near = self
            .claims
            .held
            .around(spot.xz() - spacing, spot.xz() + spacing)
            .chain(&self.claims.new);
        near.all(|(who, theirs)| *who == self.who || theirs.distance(spot) >= spacing)
    }

    /// Near a door, or near where the way narrows. A long corridor is no doorway.
    fn in_doorway(&self, place: Place) -> bool {
        let open = self.paths.navigation().unlocked_doors();
        let slide = |from: Place, by: Vec2| self.mesh.slide(from, by, &open);
        let is_narrow = |at: Place, across: Vec2| {
            let reach = across * self.def.doorway_width;
            let room = (slide(at, reach).position - slide(at, -reach).position).xz().dot(across);
            room + 2.0 * self.mesh.settings().agent_radius < self.def.doorway_width
        };
        let is_pinch = |place: Place, across: Vec2| {
            let step = across.perp() * self.def.doorway_clearance / 3.0;
            let narrow = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0]
                .map(|steps| is_narrow(slide(place, step * steps), across));
            narrow.contains(&true) && narrow.contains(&false)
        };
        // From beside the jamb, the opening is reached only after a step sideways.
        let by_pinch = |across: Vec2| {
            let aside = across * self.def.doorway_clearance / 2.0;
            [place, slide(place, aside), slide(place, -aside)]
                .into_iter()
                .any(|from| is_pinch(from, across))
        };
        self.paths.navigation().near_door(place.position, self.def.doorway_clearance)
            || [Vec2::X, Vec2::Y].into_iter().any(by_pinch)
    }

    /// The nearest place that will do, or else where it stands.
    fn spot_near(&self, here: Place) -> Vec3 {
        let open = self.paths.navigation().open_doors();
        let rings = (1..=RINGS.0).flat_map(|ring| (0..RINGS.1).map(move |step| (ring, step))).map(
            |(ring, step)| {
                let way = Vec2::from_angle(TAU * f32::from(step) / f32::from(RINGS.1));
                self.mesh.slide(here, way * f32::from(ring) * self.def.overwatch_spacing, &open)
            },
        );
        let keep_back = here.position.distance(self.point.0).min(self.def.overwatch_short)
            - self.def.overwatch_spacing;
        let will_do = |place: &Place| {
            self.is_free(place.position)
                && place.position.distance(self.point.0) >= keep_back
                && !self.in_doorway(*place)
        };
        std::iter::once(here).chain(rings).find(will_do).unwrap_or(here).position
    }
}
