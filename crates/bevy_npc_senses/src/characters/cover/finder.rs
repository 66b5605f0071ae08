//! Which spots count against a threat, and which of them is best.

use std::cell::RefCell;

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    Cover, CoverCandidate, CoverDef, CoverHeight, CoverRequest, CoverSettings, CoverSpots,
    CoverTerms, Spot, score,
};
use crate::{
    combat::passes_near,
    defs::Defs,
    faction::{Relation, Relations},
    navigation::{
        NavAgent, Navigation,
        mesh::{NavMesh, Place},
    },
    places::{Anchors, Claim, Claims, Duties, Offer, Places, Purpose, Question, Use},
    sim::{Pose, Problems},
    walls::Walls,
};

/// The share of a body's height at which its shoulders are.
const SHOULDERS: f32 = 0.8;

/// Why a spot no longer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CoverFault {
    /// It has been taken away, or built over.
    Gone,
    /// The threat has come round it, or the obstacle has been destroyed.
    Exposed,
    /// The threat is nearer than the def's `range`, or stands on the way there.
    TooNear,
    /// The threat is out of range, or cannot be shot at from there.
    NoLineOfFire,
}

/// Answers questions about cover at once, outside the budget that seekers share. It passes over
/// spots that another [`CoverSeeker`](super::CoverSeeker) holds, and claims none itself.
#[derive(SystemParam)]
pub struct CoverFinder<'w, 's> {
    pub(super) spots: Res<'w, CoverSpots>,
    places: Places<'w, 's>,
    claims: Res<'w, Claims>,
    terms: Res<'w, CoverTerms>,
    settings: Res<'w, CoverSettings>,
    navigation: Res<'w, Navigation>,
    defs: Res<'w, Defs>,
    problems: Res<'w, Problems>,
    pub(super) walls: Walls<'w, 's>,
    relations: Relations<'w, 's>,
}

impl<'w, 's> CoverFinder<'w, 's> {
    /// The best free spot that hides this character from the threat, offers a line of fire, and can
    /// be reached.
    pub fn best(&self, pose: &Pose, agent: &NavAgent, request: &CoverRequest) -> Option<Cover> {
        self.best_for((pose, agent), default(), request)
    }

    pub(super) fn best_for(
        &self,
        (pose, agent): (&Pose, &NavAgent),
        duties: Duties,
        request: &CoverRequest,
    ) -> Option<Cover> {
        self.query(agent, request)?.rank(pose, duties, true).first().copied()
    }

    /// All such spots, best first. Nothing caps the work.
    pub fn ranked(&self, pose: &Pose, agent: &NavAgent, request: &CoverRequest) -> Vec<Cover> {
        self.query(agent, request).map_or_else(Vec::new, |query| query.rank(pose, default(), false))
    }

    /// Whether cover that was chosen earlier still counts. It costs about five rays.
    pub fn check(
        &self,
        cover: &Cover,
        agent: &NavAgent,
        request: &CoverRequest,
    ) -> Result<(), CoverFault> {
        let query = self.query(agent, request).ok_or(CoverFault::Gone)?;
        let (spot, range) = (&cover.spot, cover.spot.position.distance(request.threat));
        let listed =
            spot.placed.is_none() || self.spots.within(spot.position, 0.0).any(|it| it == spot);
        if !listed || query.footing(cover.position).is_none() {
            Err(CoverFault::Gone)
        } else if range < query.def.range.0 || query.is_heading_past_enemy() {
            Err(CoverFault::TooNear)
        } else if !query.hides(cover.position, spot.height, request.threat_eye(query.def)) {
            Err(CoverFault::Exposed)
        } else if range > query.def.range.1 || !query.has_line_of_fire(cover.eye) {
            Err(CoverFault::NoLineOfFire)
        } else {
            Ok(())
        }
    }

    fn query<'a>(
        &'a self,
        agent: &'a NavAgent,
        request: &'a CoverRequest,
    ) -> Option<CoverQuery<'a, 'w, 's>> {
        let mesh = self.navigation.mesh_for(agent).filter(|_| request.threat.is_finite())?;
        let def = self.defs.of::<CoverDef>().get(request.def);
        Some(CoverQuery { finder: self, mesh, agent, request, def })
    }
}

/// One character's question.
struct CoverQuery<'a, 'w, 's> {
    finder: &'a CoverFinder<'w, 's>,
    mesh: &'a NavMesh,
    agent: &'a NavAgent,
    request: &'a CoverRequest,
    def: &'a CoverDef,
}

impl CoverQuery<'_, '_, '_> {
    /// Best first. With `only_best` it stops once no other spot can win, or the budget is spent.
    fn rank(&self, pose: &Pose, duties: Duties, only_best: bool) -> Vec<Cover> {
        let CoverFinder { navigation, terms, problems, spots, places, claims, .. } = self.finder;
        let (request, agent) = (self.request, self.agent);
        terms.report_unknown(self.def, problems);
        let Some(here) = navigation.footing(self.mesh, pose.position()) else { return Vec::new() };
        let near = spots.within(pose.position(), request.walk_limit(self.def));
        let near = near.filter(|spot| self.is_well_placed(spot));
        let mut spots: Vec<_> =
            near.filter_map(|it| Some((*it, self.footing(it.position)?))).collect();
        // The sort is stable, and generated spots come in a fixed order.
        spots.sort_by_key(|(spot, _)| spot.placed);
        let offers: Vec<_> = spots.iter().map(|(_, place)| Offer::from(*place)).collect();
        let (asker, def, eye_height) = (pose.who(), self.def.place, request.eye_height);
        let anchors = Anchors::of(None, duties).against(request.threat);
        let question = Question { asker, def, agent, here, eye_height, anchors, claims };
        let choice = Choice { query: self, pose, spots, only_best, found: default() };
        let ranking = places.rank(&question, &offers, &choice);
        let scored = choice.found.into_inner().into_iter().filter_map(|(index, cover)| {
            Some((
                ranking.winner != Some(index),
                Cover { score: ranking.verdicts[index].score()?, ..cover },
            ))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|(has_lost, cover)| (*has_lost, FloatOrd(-cover.score)));
        scored.into_iter().map(|(_, cover)| cover).collect()
    }

    /// Its score by the tests that need no ray, if it passes those.
    fn first_score(&self, pose: &Pose, (spot, place): (Spot, Place), walk: f32) -> Option<f32> {
        let (def, seeker, threat) = (self.def, pose.who().entity, self.request.threat);
        let mut ally_distance = def.spacing;
        for claim in self.claims_near(pose, place.position, def.spacing.max(def.personal_space)) {
            let distance = claim.place.distance(place.position);
            if distance < def.personal_space {
                return None;
            }
            if self.is_ally(pose, claim) {
                ally_distance = ally_distance.min(distance);
            }
        }
        let candidate = CoverCandidate { seeker, spot, threat, walk, ally_distance };
        Some(self.finder.terms.first_score(&candidate, def)).filter(|score| score.is_finite())
    }

    fn leads_past_enemy(&self, route: &[Vec3], clearance: f32) -> bool {
        let mut enemies = [self.request.threat].into_iter().chain(self.request.other_threat);
        enemies
            .any(|enemy| passes_near(route.iter().copied(), enemy, clearance, &self.finder.walls))
    }

    /// With less clearance than it set out with, so that a step by the enemy does not turn it back.
    fn is_heading_past_enemy(&self) -> bool {
        let start = self.agent.place().map(|place| place.position);
        let route: Vec<_> = start.into_iter().chain(self.agent.path()).collect();
        self.leads_past_enemy(&route, self.def.keep_clear / 2.0)
    }

    fn is_well_placed(&self, spot: &Spot) -> bool {
        let (def, request) = (self.def, self.request);
        let to_threat = request.threat - spot.position;
        let degrees_off = |way: Vec3| way.xz().angle_to(to_threat.xz()).abs().to_degrees();
        (def.range.0..=def.range.1).contains(&to_threat.length())
            && spot.facing.is_none_or(|facing| degrees_off(facing) <= def.obstacle_angle)
            && request.flank.is_none_or(|front| degrees_off(-front) >= def.flank_angle)
            && request.avoid.is_none_or(|it| it.distance(spot.position) >= def.personal_space)
    }

    fn try_spot(&self, spot: Spot, place: Place) -> Option<Cover> {
        let (def, request, position) = (self.def, self.request, place.position);
        if !self.hides(position, spot.height, request.threat_eye(def)) {
            return None;
        }
        let up = Vec3::Y * request.eye_height;
        let cover = |peek: Vec3, lean: Vec3| {
            let eye = peek + up + lean;
            self.has_line_of_fire(eye).then_some(Cover {
                spot,
                position,
                peek,
                lean,
                eye,
                score: 0.0,
            })
        };
        if spot.height == CoverHeight::Low {
            return cover(position, Vec3::ZERO);
        }
        let ahead = spot.facing.unwrap_or(request.threat - position);
        let right = ahead.cross(Vec3::Y).normalize_or_zero();
        [right, -right].into_iter().find_map(|side| {
            let wanted = position + side * def.step_out;
            let doors = self.finder.navigation.open_doors();
            let peek = self.mesh.slide(place, (wanted - position).xz(), &doors).position;
            let has_room = peek.xz().distance(wanted.xz()) < def.step_out / 3.0
                && self.is_open(peek + up, peek + up + side * def.lean);
            cover(peek, side * def.lean).filter(|_| has_room)
        })
    }

    /// Whether the top of the head and both shoulders are safe from a shot, and the head from sight.
    fn hides(&self, feet: Vec3, height: CoverHeight, threat_eye: Vec3) -> bool {
        let stature = if height == CoverHeight::Low { self.def.crouch } else { 1.0 };
        let up = Vec3::Y * self.agent.height * stature;
        let aside = (threat_eye - feet).cross(Vec3::Y).normalize_or_zero() * self.def.half_width;
        [up, up * SHOULDERS + aside, up * SHOULDERS - aside]
            .into_iter()
            .all(|part| !self.is_open(feet + part, threat_eye))
            && !self.finder.walls.sight(feet + up, threat_eye, &[], |_| true).is_clear()
    }

    fn has_line_of_fire(&self, eye: Vec3) -> bool {
        let marks = self.request.aim.into_iter().chain([self.request.threat_eye(self.def)]);
        marks.filter(|mark| mark.is_finite()).any(|mark| self.is_open(eye, mark))
    }

    /// The score that a spot loses for exposure on the way, and for crossfire.
    fn dangers(&self, pose: &Pose, cover: &Cover, route: &[Vec3]) -> f32 {
        let (def, threat) = (self.def, self.request.threat);
        let shoulders = Vec3::Y * self.agent.height * SHOULDERS;
        let exposed = score::exposed_length(route, self.finder.settings.exposure_step, |feet| {
            self.is_open(feet + shoulders, self.request.threat_eye(def))
        });
        let crossfire = self.claims_near(pose, threat, def.range.1).any(|claim| {
            score::in_line(cover.eye, claim.mark, threat, self.agent.radius * 2.0)
                && self.is_ally(pose, claim)
        });
        def.exposure_weight * exposed + if crossfire { def.crossfire_weight } else { 0.0 }
    }

    fn footing(&self, position: Vec3) -> Option<Place> {
        self.mesh.locate(position, self.mesh.settings().agent_radius, self.agent.height / 2.0)
    }

    fn claims_near(&self, pose: &Pose, center: Vec3, radius: f32) -> impl Iterator<Item = &Claim> {
        let asker = pose.who();
        self.finder
            .claims
            .around(Use::Cover, center, radius)
            .filter(move |claim| claim.user != asker)
    }

    fn is_ally(&self, pose: &Pose, claim: &Claim) -> bool {
        let relation = self.finder.relations.between(pose.who().entity, claim.user.entity);
        relation.is_none_or(|relation| relation == Relation::Friendly)
    }

    fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        self.finder.walls.solid_between(from, to).is_none()
    }
}

/// One choice among spots, as a place query sees it.
struct Choice<'a, 'w, 's> {
    query: &'a CoverQuery<'a, 'w, 's>,
    pose: &'a Pose,
    spots: Vec<(Spot, Place)>,
    only_best: bool,
    /// How to fight from each that has suited, by index.
    found: RefCell<Vec<(usize, Cover)>>,
}

impl Purpose for Choice<'_, '_, '_> {
    const USE: Option<Use> = Some(Use::Cover);
    const WALKS_FIRST: bool = true;

    fn extent(&self, _: f32) -> (f32, f32) {
        let limit = self.query.request.walk_limit(self.query.def);
        (limit, limit)
    }

    fn hope(&self, index: usize, walk: f32) -> Option<f32> {
        self.query.first_score(self.pose, self.spots[index], walk)
    }

    fn suits(&self, index: usize, place: Place) -> bool {
        let cover = self.query.try_spot(self.spots[index].0, place);
        self.found.borrow_mut().extend(cover.map(|cover| (index, cover)));
        cover.is_some()
    }

    fn toll(&self, _: usize, _: Place, route: &dyn Fn() -> Vec<Vec3>) -> Option<f32> {
        let (query, route, (_, cover)) = (self.query, route(), *self.found.borrow().last()?);
        (!query.leads_past_enemy(&route, query.def.keep_clear))
            .then(|| query.dangers(self.pose, &cover, &route))
    }

    fn is_done(&self, tried: usize, passed: usize, can_win: bool) -> bool {
        let CoverSettings { spots_per_choice, routes_per_choice, .. } = *self.query.finder.settings;
        self.only_best
            && (!can_win || tried >= spots_per_choice.max(1) || passed >= routes_per_choice.max(1))
    }
}
