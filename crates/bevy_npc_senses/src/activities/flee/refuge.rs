//! Where one who flees runs to, and by which way.

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use super::{FleeConfig, flight::PersonItem};
use crate::{
    alarm::Panels,
    combat::{Attacker, passes_near},
    defs::Defs,
    faction::{Faction, FactionDef, Relation, Relations},
    light::Lights,
    navigation::{
        Paths, Sentry,
        mesh::{Path, Place},
    },
    places::{Anchors, Claims, Offer, Places, Purpose, Question, Use, ring},
    routine::Post,
    senses::{Eye, Known, Perceiver, PerceiverDef, Sense},
    sim::{Neighbours, Pose, Problems, Who},
    walls::Walls,
};

/// The guards, and the posts and panels, that one plan weighs: the nearest as the crow flies.
const MOST_TRIED: usize = 4;
/// The places that a way round is tried through: this many rings, with this many on each.
const RINGS: (u16, u16) = (4, 8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    Guard,
    Post,
    Panel,
    Away,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Refuge {
    pub kind: Kind,
    /// The guard or the panel.
    pub who: Who,
    pub position: Vec3,
    /// A place to go to first, to keep clear of the threat.
    pub via: Option<Vec3>,
}

/// A guard, to one who flees, is any friend who fights.
#[derive(SystemParam)]
pub(super) struct Refuges<'w, 's> {
    guards: Query<'w, 's, (&'static Pose, &'static Eye, Option<&'static Post>), With<Attacker>>,
    helpers: Query<'w, 's, (&'static Pose, &'static Perceiver, Has<Sentry>), With<Attacker>>,
    pub panels: Panels<'w, 's>,
    places: Places<'w, 's>,
    claims: Res<'w, Claims>,
    lights: Lights<'w, 's>,
    relations: Relations<'w, 's>,
    neighbours: Res<'w, Neighbours>,
    defs: Res<'w, Defs>,
    problems: Res<'w, Problems>,
}

impl<'w, 's> Refuges<'w, 's> {
    pub fn walls(&self) -> &Walls<'w, 's> {
        self.places.paths.walls()
    }

    fn trusts(&self, person: &PersonItem, guard: &Pose) -> bool {
        let (me, guard) = (person.pose.who().entity, guard.who().entity);
        let is_friend = |a, b| self.relations.between(a, b) == Some(Relation::Friendly);
        if is_friend(me, guard) && !is_friend(guard, me) {
            self.problems.report_once(("unheeded", person.faction.0), || {
                format!(
                    "civilians of {:?} run to guards who will not heed them: list that faction as \
                     `friendly` in the guards' own",
                    person.faction.0
                )
            });
        }
        me != guard && is_friend(me, guard)
    }

    /// Whether a guard would hear it, and could act. A sentry will do only if no guard walks.
    fn can_help(&self, person: &PersonItem, guard: &Pose) -> bool {
        let senses = self.defs.of::<PerceiverDef>();
        let heeds = |(pose, perceiver, _): &(&Pose, &Perceiver, bool)| {
            senses.get(perceiver.def).hearing > 0.0 && self.trusts(person, pose)
        };
        self.helpers.get(guard.who().entity).ok().filter(heeds).is_some_and(|(.., is_rooted)| {
            !is_rooted || !self.helpers.iter().any(|other| !other.2 && heeds(&other))
        })
    }

    /// Those within some metres, whichever way it faces.
    pub fn guards_within(&self, person: &PersonItem, metres: f32) -> Vec<(Who, Vec3)> {
        let (me, eye) = (person.pose, person.eye.position());
        let senses = self.defs.of::<PerceiverDef>().get(person.perceiver.def);
        let near = self.neighbours.within(me.position(), metres).map(|other| other.who.entity);
        let seen = self.guards.iter_many(near).filter(|(pose, their_eye, _)| {
            let (distance, face) = (pose.position().distance(me.position()), their_eye.position());
            pose.is_active()
                && distance <= metres
                && self.can_help(person, pose)
                && self.walls().solid_between(eye, face).is_none()
                && distance <= senses.range_in(self.lights.at(face))
        });
        seen.map(|(pose, ..)| (pose.who(), pose.position())).collect()
    }

    pub fn guards_in_view(&self, person: &PersonItem) -> Vec<(Who, Vec3)> {
        let range = self.defs.of::<PerceiverDef>().get(person.perceiver.def).sight_range();
        let mut guards = self.guards_within(person, range);
        guards.retain(|(who, _)| !person.work.tried.contains(&who.id));
        guards
    }

    /// It knows where the posts are, but not who is at them.
    fn places(&self, person: &PersonItem, def: &FleeConfig) -> Vec<(Kind, Who, Vec3)> {
        let posts = self.guards.iter().filter_map(|(pose, _, post)| {
            let post = post.filter(|post| post.is_taken() && self.can_help(person, pose))?;
            Some((Kind::Post, pose.who(), post.position))
        });
        let is_ours = |theirs: Faction| {
            let ours = self.defs.of::<FactionDef>().get(person.faction.0);
            theirs == *person.faction || ours.friendly.contains(&theirs.0)
        };
        let may_raise = def.raises_alarm && person.work.is_witness;
        let panels = self.panels.iter().filter(|(.., faction)| may_raise && is_ours(*faction));
        let all = posts.chain(panels.map(|(who, place, _)| (Kind::Panel, who, place)));
        all.filter(|(_, who, _)| !person.work.tried.contains(&who.id)).collect()
    }

    /// A guard in view, else the post or panel with the shortest safe way, else just away.
    pub fn choose(
        &self,
        person: &PersonItem,
        threat: &Known,
        def: &FleeConfig,
        may_just_run: bool,
    ) -> Option<Refuge> {
        let (here, paths) = (person.agent.place()?.position, &self.places.paths);
        let routes = |clearance| Routes {
            paths,
            person,
            here,
            threat: threat.position,
            clearance,
            def,
            ways_out: None,
        };
        // A body, or word of one, is kept clear of if it can be, but bars no way.
        let is_body = threat.who.is_none() && matches!(threat.sense, Sense::Sight | Sense::Report);
        let mut tries: Vec<_> =
            [def.keep_clear].into_iter().chain(is_body.then_some(0.0)).map(routes).collect();
        let guards = || {
            let seen = self.guards_in_view(person).into_iter();
            seen.map(|(who, place)| (Kind::Guard, who, place)).collect()
        };
        let help = match person.work.has_found_help {
            true => None,
            false => tries
                .iter_mut()
                .find_map(|it| it.best(guards()).or_else(|| it.best(self.places(person, def)))),
        };
        help.or_else(|| tries.iter().filter(|_| may_just_run).find_map(|it| it.away(self)))
    }
}

/// The ways from where one character stands.
struct Routes<'a, 'w, 's, 'p, 'q> {
    paths: &'a Paths<'w, 's>,
    person: &'a PersonItem<'p, 'q>,
    here: Vec3,
    threat: Vec3,
    /// Metres that a safe way keeps from the threat.
    clearance: f32,
    def: &'a FleeConfig,
    /// Safe paths to places round about, once they have been needed.
    ways_out: Option<Vec<Path>>,
}

impl Routes<'_, '_, '_, '_, '_> {
    fn best(&mut self, mut places: Vec<(Kind, Who, Vec3)>) -> Option<Refuge> {
        places.sort_by_key(|(_, who, place)| (FloatOrd(place.distance(self.here)), *who));
        let safe = places.into_iter().take(MOST_TRIED).filter_map(|(kind, who, position)| {
            let (length, via) = self.route_to(position)?;
            Some((FloatOrd(length), Refuge { kind, who, position, via }))
        });
        safe.min_by_key(|(length, _)| *length).map(|(_, refuge)| refuge)
    }

    /// Its length, and the place to go by if the shortest way will not do.
    fn route_to(&mut self, place: Vec3) -> Option<(f32, Option<Vec3>)> {
        let agent = &self.person.agent;
        let mesh = self.paths.navigation().mesh_for(agent)?;
        let goal = self.paths.standing_place(mesh, place, agent.place())?.position;
        let direct = self.path(self.here, goal)?;
        if self.is_safe(&[&direct]) {
            return Some((direct.cost, None));
        }
        self.find_ways_out();
        let detours = self.ways_out.iter().flatten().filter_map(|first| {
            let via = first.end();
            let second = self.path(via, goal)?;
            self.is_safe(&[first, &second]).then_some((first.cost + second.cost, Some(via)))
        });
        detours.min_by_key(|(length, _)| FloatOrd(*length))
    }

    fn away(&self, refuges: &Refuges) -> Option<Refuge> {
        let PersonItem { pose, eye, agent, duties, .. } = self.person;
        let question = Question {
            asker: pose.who(),
            def: self.def.place,
            agent,
            here: agent.place()?,
            eye_height: eye.position().y - eye.feet().y,
            anchors: Anchors::of(None, *duties).against(self.threat),
            claims: &refuges.claims,
        };
        let offers: Vec<_> = self.round_about().into_iter().map(Offer::from).collect();
        let position = refuges.places.choose(&question, &offers, self)?;
        Some(Refuge { kind: Kind::Away, who: default(), position, via: None })
    }

    fn round_about(&self) -> Vec<Place> {
        let Some(mesh) = self.paths.navigation().mesh_for(&self.person.agent) else {
            return Vec::new();
        };
        let spacing = self.def.detour / f32::from(RINGS.0);
        let offsets = (1..=RINGS.0).flat_map(|at| ring(spacing * f32::from(at), RINGS.1, Vec2::X));
        offsets.filter_map(|it| mesh.locate(self.here + it, spacing, spacing)).collect()
    }

    fn find_ways_out(&mut self) {
        if self.ways_out.is_none() {
            let paths =
                self.round_about().into_iter().filter_map(|it| self.path(self.here, it.position));
            self.ways_out = Some(paths.filter(|path| self.is_safe(&[path])).collect());
        }
    }

    fn path(&self, from: Vec3, to: Vec3) -> Option<Path> {
        self.paths.find(&self.person.agent, from, to).ok().filter(|path| path.complete)
    }

    fn is_safe(&self, legs: &[&Path]) -> bool {
        let corners = legs.iter().flat_map(|leg| leg.points());
        !passes_near(corners, self.threat, self.clearance, self.paths.walls())
    }
}

impl Purpose for Routes<'_, '_, '_, '_, '_> {
    const USE: Option<Use> = None;

    fn extent(&self, detour: f32) -> (f32, f32) {
        (self.def.detour + self.here.distance(self.threat), self.def.detour + detour)
    }

    /// It must be worth the run.
    fn suits(&self, _: usize, place: Place) -> bool {
        place.position.distance(self.threat) - self.here.distance(self.threat)
            > self.def.keep_clear / 2.0
    }

    fn toll(&self, _: usize, _: Place, route: &dyn Fn() -> Vec<Vec3>) -> Option<f32> {
        (!passes_near(route().into_iter(), self.threat, self.clearance, self.paths.walls()))
            .then_some(0.0)
    }
}
