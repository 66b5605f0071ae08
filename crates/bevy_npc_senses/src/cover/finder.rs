//! Which spots count against a threat, and which of them is best.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    Cover, CoverCandidate, CoverDef, CoverHeight, CoverRequest, CoverSettings, CoverSpots,
    CoverTerms, Spot, score,
    seeker::{Claim, Claims},
};
use crate::{
    combat::passes_near,
    defs::Defs,
    faction::{Relation, Relations},
    navigation::{
        NavAgent, Navigation,
        mesh::{Flood, NavMesh, Place},
        with_flood,
    },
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
        self.query(agent, request)?.rank(pose, true).first().copied()
    }

    /// All such spots, best first. Nothing caps the work.
    pub fn ranked(&self, pose: &Pose, agent: &NavAgent, request: &CoverRequest) -> Vec<Cover> {
        self.query(agent, request).map_or_else(Vec::new, |query| query.rank(pose, false))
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
    fn rank(&self, pose: &Pose, only_best: bool) -> Vec<Cover> {
        let CoverFinder { navigation, settings, terms, problems, .. } = self.finder;
        terms.report_unknown(self.def, problems);
        let Some(start) = navigation.footing(self.mesh, pose.position()) else { return Vec::new() };
        with_flood(|flood| {
            let limit = self.request.walk_limit(self.def);
            self.mesh.flood(flood, start, limit, &navigation.access(self.agent));
            let mut found: Vec<Cover> = Vec::new();
            for (tried, (score, spot, place)) in
                self.candidates(pose, flood).into_iter().enumerate()
            {
                let done = found.first().is_some_and(|best| best.score >= score)
                    || tried >= settings.spots_per_choice.max(1)
                    || found.len() >= settings.routes_per_choice.max(1);
                if only_best && done {
                    break;
                }
                let Some(mut cover) = self.try_spot(spot, place) else { continue };
                let route = flood.route(self.mesh, place);
                if !self.leads_past_enemy(&route, self.def.keep_clear) {
                    cover.score = score - self.dangers(pose, &cover, &route);
                    found.insert(found.partition_point(|it| it.score >= cover.score), cover);
                }
            }
            found
        })
    }

    /// The spots that pass every test that needs no ray, with their first scores, best first.
    fn candidates(&self, pose: &Pose, flood: &Flood) -> Vec<(f32, Spot, Place)> {
        let (def, seeker, threat) = (self.def, pose.who().entity, self.request.threat);
        let candidate = |&spot: &Spot| {
            let place = self.footing(spot.position)?;
            let walk = flood.reach(self.mesh, place)?.distance;
            let mut ally_distance = def.spacing;
            for claim in self.claims_near(pose, place.position, def.spacing.max(def.personal_space))
            {
                let distance = claim.position.distance(place.position);
                if distance < def.personal_space {
                    return None;
                }
                if self.is_ally(pose, claim) {
                    ally_distance = ally_distance.min(distance);
                }
            }
            let candidate = CoverCandidate { seeker, spot, threat, walk, ally_distance };
            let score = self.finder.terms.first_score(&candidate, def);
            score.is_finite().then_some((score, spot, place))
        };
        let near = self.finder.spots.within(pose.position(), self.request.walk_limit(def));
        let mut candidates: Vec<_> =
            near.filter(|spot| self.is_well_placed(spot)).filter_map(candidate).collect();
        // The sort is stable, and generated spots come in a fixed order.
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.placed.cmp(&b.1.placed)));
        candidates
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
            score::in_line(cover.eye, claim.eye, threat, self.agent.radius * 2.0)
                && self.is_ally(pose, claim)
        });
        def.exposure_weight * exposed + if crossfire { def.crossfire_weight } else { 0.0 }
    }

    fn footing(&self, position: Vec3) -> Option<Place> {
        self.mesh.locate(position, self.mesh.settings().agent_radius, self.agent.height / 2.0)
    }

    fn claims_near(&self, pose: &Pose, center: Vec3, radius: f32) -> impl Iterator<Item = &Claim> {
        let asker = pose.who();
        self.finder.claims.around(center, radius).filter(move |claim| claim.user != asker)
    }

    fn is_ally(&self, pose: &Pose, claim: &Claim) -> bool {
        let relation = self.finder.relations.between(pose.who().entity, claim.user.entity);
        relation.is_none_or(|relation| relation == Relation::Friendly)
    }

    fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        self.finder.walls.solid_between(from, to).is_none()
    }
}
