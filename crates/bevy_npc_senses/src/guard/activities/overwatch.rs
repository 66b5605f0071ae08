//! Where overwatch stands: the first place on its way that has sight of the point, is its own, and
//! is clear of doorways.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::{Actor, ActorItem, GuardDef, GuardState, Roster, doing};
use crate::{
    attention::Task,
    defs::Defs,
    interest::InterestDef,
    navigation::{
        NavAgent, Paths,
        mesh::{NavMesh, Place},
    },
    senses::PerceiverDef,
    sim::{Grid, Simulation, Who},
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
    mut guards: Query<Actor>,
    roster: Res<Roster>,
    paths: Paths,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    (mut due, mut claims): (Local<Vec<(Who, Option<Vec3>)>>, Local<Claims>),
) {
    let (guard_defs, perceiver_defs, interests) =
        (defs.of::<GuardDef>(), defs.of::<PerceiverDef>(), defs.of::<InterestDef>());
    let aim_of = |task: &Task| task.position + Vec3::Y * interests.get(task.def).height;
    let watchers = doing(&mut guards, &roster, GuardState::Overwatch);
    claims.new.clear();
    claims.held.rebuild(watchers.filter_map(|mut guard| {
        let (who, held) = (guard.pose.who(), guard.work.notes.spot);
        let interval = if held.is_some() { LOOK_INTERVAL.1 } else { LOOK_INTERVAL.0 };
        if guard.machine.elapsed() == 0.0 || sim.every(interval, who.id) {
            due.push((who, held));
        } else if let Some(task) = guard.attention.task() {
            look_on(&mut guard, task, aim_of(task));
        }
        held.map(|spot| (spot.xz(), (who, spot)))
    }));
    due.sort_unstable_by_key(|(who, _)| *who);
    for (who, held) in due.drain(..) {
        let Ok(mut guard) = guards.get_mut(who.entity) else { continue };
        let Some(task) = guard.attention.task() else { continue };
        let aim = aim_of(task);
        let footing = paths.navigation().mesh_for(&guard.agent).zip(guard.agent.place());
        if let Some((mesh, here)) = footing.filter(|_| !guard.is_rooted()) {
            let watch = Watch {
                who,
                point: (aim, task.source.map_or(Entity::PLACEHOLDER, |source| source.entity)),
                def: guard_defs.get(guard.guard.def),
                senses: perceiver_defs.get(guard.perceiver.def),
                mesh,
                paths: &paths,
                claims: &claims,
            };
            watch.review_spot(&mut guard, here);
            let (short, speed) = (watch.def.overwatch_short, watch.def.investigate_speed);
            match guard.work.notes.spot {
                None => guard.agent.go_near(task.position, short, speed),
                Some(spot) if held.is_none() => claims.new.push((who, spot)),
                Some(_) => {}
            }
        }
        look_on(&mut guard, task, aim);
    }
}

fn look_on(guard: &mut ActorItem, task: &Task, aim: Vec3) {
    // Level, since a head bent to the floor would miss whoever made the noise.
    let waist = task.position.y.min(guard.pose.position().y) + guard.agent.height / 2.0;
    let aim = aim.with_y(aim.y.max(waist));
    let (standing, feet) = (is_standing(&guard.agent), guard.pose.position());
    guard.agent.face(standing.then(|| aim - feet));
    if standing { guard.gaze.look_at(aim) } else { guard.gaze.look_ahead() }
}

fn is_standing(agent: &NavAgent) -> bool {
    agent.goal().is_none() || agent.status().is_over()
}

impl Watch<'_, '_, '_> {
    /// Takes a spot, goes back to it, or gives it up.
    fn review_spot(&self, guard: &mut ActorItem, here: Place) {
        let (notes, agent, def) = (&mut guard.work.notes, &mut guard.agent, self.def);
        let will_do = || {
            self.is_free(here.position) && self.sees_from(here.position) && !self.in_doorway(here)
        };
        match notes.spot {
            // A door was shut, or the point has moved.
            Some(spot) if notes.succeeded && !self.sees_from(spot) => notes.spot = None,
            // It has stepped aside for someone.
            Some(spot) if spot.distance(here.position) > agent.radius && is_standing(agent) => {
                agent.stop();
                agent.go_to(spot, def.walk_speed);
            }
            Some(_) => {}
            None if will_do() => {
                (notes.spot, notes.succeeded) = (Some(here.position), true);
                agent.stop();
            }
            None if agent.status().is_over() || guard.machine.elapsed() > def.walk_timeout => {
                let spot = self.spot_near(here);
                (notes.spot, notes.succeeded) = (Some(spot), false);
                agent.go_to(spot, def.investigate_speed);
            }
            None => {}
        }
    }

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
