//! Where overwatch stands: the first place on its way that has sight of the point, is its own, and
//! is clear of doorways.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Body, BodyItem, equip_with, investigate::NOTHING_LEFT};
use crate::{
    attention::{Attention, Task},
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::{DefName, Defs, def_kind, named},
    interest::InterestDef,
    navigation::{
        NavAgent,
        mesh::{NavMesh, Place},
    },
    places::{Anchors, Claim, Claims, Offer, PlaceDef, Places, Purpose, Question, Use, ring},
    routine::Post,
    senses::{Memory, Perceiver, PerceiverDef},
    sim::{Simulation, Who},
};

def_kind! {
    /// Walks towards the point of its task until it has sight of it, and watches.
    pub struct OverwatchConfig in "Overwatch" {
        /// Metres a second on its way.
        speed: f32 = 2.2 => 0.1..=100.0,
        /// Metres a second back to its spot, when it has stepped aside.
        walk_speed: f32 = 1.5 => 0.1..=100.0,
        /// Metres short of the point at which it stops if it never gets sight of it.
        overwatch_short: f32 = 4.0 => 0.0..=1000.0,
        /// Metres that it keeps from other watchers.
        overwatch_spacing: f32 = 1.2 => 0.1..=100.0,
        /// Metres that it keeps from doorways.
        doorway_clearance: f32 = 1.2 => 0.0..=100.0,
        /// Metres. An opening narrower than this is a doorway.
        doorway_width: f32 = 2.2 => 0.0..=100.0,
        /// The query that chooses its spot.
        place: DefName = "overwatch_spot".into() => named::<PlaceDef>(),
        /// Seconds after which it watches from where it is.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
    }
}

/// Keeps watch over the point of its task.
#[derive(Default, Serialize, Deserialize)]
pub struct Overwatch {
    /// The spot that it holds.
    pub spot: Option<Vec3>,
    /// Whether the point could be seen from there.
    pub has_sight: bool,
}

impl BrainActivity for Overwatch {
    type Config = OverwatchConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Attention>(character);
    }

    fn progress(&self, _: &OverwatchConfig, me: &Situation) -> Progress {
        Progress::done_if(me.task().is_none(), NOTHING_LEFT)
    }
}

/// Seconds between looks at the point while walking, and while watching.
const LOOK_INTERVAL: (f32, f32) = (0.1, 1.0);
/// The rings, one spacing apart, and the places on each, that are tried for a spot.
const RINGS: (u16, u16) = (4, 8);

/// A change in a watcher's walk.
enum Walk {
    Stop,
    To(Vec3),
    /// To the spot that it has stepped aside from.
    Back(Vec3),
}

struct Watch<'a, 'w, 's> {
    question: Question<'a>,
    /// What it wants to see, and the entity that this is on.
    point: (Vec3, Entity),
    def: &'a OverwatchConfig,
    senses: &'a PerceiverDef,
    mesh: &'a NavMesh,
    places: &'a Places<'w, 's>,
}

pub(super) fn keep_watch(
    mut watchers: Doing<Overwatch, (Body, &Attention, (&Perceiver, &Memory, Option<&Post>))>,
    (places, mut claims): (Places, ResMut<Claims>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut due: Local<Vec<Who>>,
) {
    let (perceiver_defs, interests) = (defs.of::<PerceiverDef>(), defs.of::<InterestDef>());
    let aim_of = |task: &Task| task.position + Vec3::Y * interests.get(task.def).height;
    let mut held = Vec::new();
    watchers.for_each(|doer, (mut body, attention, _)| {
        let (who, spot) = (body.pose.who(), doer.work.spot);
        let interval = if spot.is_some() { LOOK_INTERVAL.1 } else { LOOK_INTERVAL.0 };
        if doer.elapsed == 0.0 || sim.every(interval, who.id) {
            due.push(who);
        } else if let Some(task) = attention.task() {
            look_on(&mut body, task, aim_of(task), spot);
        }
        held.extend(spot.map(|spot| Claim::new(who, spot)));
    });
    claims.list(Use::Overwatch, held);
    due.sort_unstable();
    for who in due.drain(..) {
        let Some((doer, (mut body, attention, (perceiver, memory, post)))) =
            watchers.get_mut(who.entity)
        else {
            continue;
        };
        let Some(task) = attention.task() else { continue };
        let (aim, config, held) = (aim_of(task), doer.config, doer.work.spot);
        let footing = places.paths.navigation().mesh_for(&body.agent).zip(body.agent.place());
        if let Some((mesh, here)) = footing.filter(|_| !body.is_rooted()) {
            let senses = perceiver_defs.get(perceiver.def);
            let question = Question {
                asker: who,
                def: config.place,
                agent: &body.agent,
                here,
                eye_height: senses.eye_height,
                anchors: Anchors::of(Some(memory), (Some(attention), post)),
                claims: &claims,
            };
            let watch = Watch {
                question,
                point: (aim, task.source.map_or(Entity::PLACEHOLDER, |source| source.entity)),
                def: config,
                senses,
                mesh,
                places: &places,
            };
            match watch.review_spot(doer.work, doer.elapsed) {
                Some(Walk::Stop) => body.agent.stop(),
                Some(Walk::Back(spot)) => {
                    body.agent.stop();
                    body.agent.go_to(spot, config.walk_speed);
                }
                Some(Walk::To(spot)) => body.agent.go_to(spot, config.speed),
                None => {}
            }
            match doer.work.spot {
                None => body.agent.go_near(task.position, config.overwatch_short, config.speed),
                Some(spot) if held.is_none() => {
                    claims.replace(Use::Overwatch, who, Some(Claim::new(who, spot)))
                }
                Some(_) => {}
            }
        }
        look_on(&mut body, task, aim, doer.work.spot);
    }
}

fn look_on(body: &mut BodyItem, task: &Task, aim: Vec3, spot: Option<Vec3>) {
    /// Metres to its spot that it goes without turning away.
    const SIDESTEP: f32 = 1.0;
    // Level, since a head bent to the floor would miss whoever made the noise.
    let waist = task.position.y.min(body.pose.position().y) + body.agent.height / 2.0;
    let aim = aim.with_y(aim.y.max(waist));
    let feet = body.pose.position();
    let standing = is_standing(&body.agent) || spot.is_some_and(|it| it.distance(feet) < SIDESTEP);
    body.agent.face(standing.then(|| aim - feet));
    if standing { body.gaze.look_at(aim) } else { body.gaze.look_ahead() }
}

fn is_standing(agent: &NavAgent) -> bool {
    agent.goal().is_none() || agent.status().is_over()
}

impl Watch<'_, '_, '_> {
    /// Takes a spot, goes back to it, or gives it up.
    fn review_spot(&self, work: &mut Overwatch, elapsed: f32) -> Option<Walk> {
        let Question { agent, here, .. } = self.question;
        let will_do = || {
            self.is_free(here.position)
                && self.sees_from(here.position)
                && !self.in_doorway(here)
                && self.places.allows_here(&self.question, self)
        };
        match work.spot {
            // A door was shut, or the point has moved.
            Some(spot) if work.has_sight && !self.sees_from(spot) => {
                work.spot = None;
                None
            }
            Some(spot) => (spot.distance(here.position) > agent.radius && is_standing(agent))
                .then_some(Walk::Back(spot)),
            None if will_do() => {
                (work.spot, work.has_sight) = (Some(here.position), true);
                Some(Walk::Stop)
            }
            None if agent.status().is_over() || elapsed > self.def.walk_timeout => {
                (work.spot, work.has_sight) = (Some(self.spot_near(here)), false);
                work.spot.map(Walk::To)
            }
            None => None,
        }
    }

    fn sees_from(&self, feet: Vec3) -> bool {
        let (eye, (point, source)) = (feet + Vec3::Y * self.senses.eye_height, self.point);
        eye.distance(point) <= self.senses.sight_range()
            && self
                .places
                .paths
                .walls()
                .sight(eye, point, &[self.question.asker.entity, source], |_| true)
                .is_clear()
    }

    fn is_free(&self, spot: Vec3) -> bool {
        let (spacing, Question { asker, claims, .. }) = (self.def.overwatch_spacing, self.question);
        let mut near = claims.around(Use::Overwatch, spot, spacing);
        near.all(|it| it.user == asker || it.place.distance(spot) >= spacing)
    }

    fn in_doorway(&self, place: Place) -> bool {
        self.places.paths.is_in_doorway(
            self.mesh,
            place,
            self.def.doorway_clearance,
            self.def.doorway_width,
        )
    }

    /// The best place round about, or else where it stands.
    fn spot_near(&self, here: Place) -> Vec3 {
        let open = self.places.paths.navigation().open_doors();
        let radii = (1..=RINGS.0).map(|at| f32::from(at) * self.def.overwatch_spacing);
        let offsets = radii.flat_map(|radius| ring(radius, RINGS.1, Vec2::X));
        let around = offsets.map(|offset| self.mesh.slide(here, offset.xz(), &open));
        let offers: Vec<_> = [here].into_iter().chain(around).map(Offer::from).collect();
        self.places.choose(&self.question, &offers, self).unwrap_or(here.position)
    }
}

impl Purpose for Watch<'_, '_, '_> {
    const USE: Option<Use> = Some(Use::Overwatch);

    fn extent(&self, detour: f32) -> (f32, f32) {
        let radius = f32::from(RINGS.0) * self.def.overwatch_spacing;
        (radius, radius + detour)
    }

    fn suits(&self, _: usize, place: Place) -> bool {
        let distance = self.question.here.position.distance(self.point.0);
        let keep_back = distance.min(self.def.overwatch_short) - self.def.overwatch_spacing;
        self.is_free(place.position)
            && place.position.distance(self.point.0) >= keep_back
            && !self.in_doorway(place)
    }
}
