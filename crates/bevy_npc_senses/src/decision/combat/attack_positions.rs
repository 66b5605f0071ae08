//! Which places an attacker can stand at, and which of them is best.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;

use super::{AttackSettings, attacker::Order, passes_near};
use crate::{
    navigation::{
        NavAgent, NavStatus,
        mesh::{NavMesh, Place},
    },
    places::{Anchors, Claim, Claims, Duties, Offer, Places, Purpose, Question, Use, ring},
    sim::Pose,
};

/// The shares of its range at which places are tried. The first leaves the enemy room to shift.
const RINGS: [f32; 4] = [0.92, 0.7, 0.45, 0.0];
/// The most of its range that it keeps when it comes close.
const CLOSEST_RING: f32 = 0.7;
/// Places tried on each ring.
const BEARINGS: u16 = 16;
/// Metres to each side of where it stands at which places are tried too.
const SIDESTEPS: [f32; 2] = [1.0, 2.0];
/// Metres by which a new place's line must clear walls and allies, so that it still does on arrival.
const MARGIN: f32 = 0.2;
/// Seconds ahead that it supposes a moving enemy to be.
const LEAD: f32 = 0.4;

/// An attacker's claim holds the line from its place too.
pub(super) fn claim(pose: &Pose, agent: &NavAgent, place: Vec3, order: &Order) -> Claim {
    Claim { user: pose.who(), place, mark: order.feet, radius: agent.radius, height: agent.height }
}

/// Whether a claim's user stands in the line of another.
fn masks(claim: &Claim, line: &Claim) -> bool {
    let (from, to) = (line.place, line.mark);
    let way = (to - from).xz();
    let share = (claim.place - from).xz().dot(way) / way.length_squared();
    let offset = claim.place - from.lerp(to, share);
    (0.0..1.0).contains(&share)
        && offset.xz().length() < claim.radius + 2.0 * MARGIN
        && offset.y.abs() < claim.height
}

/// One attacker's view of the ground round its enemy.
pub(super) struct AttackGround<'a, 'w, 's> {
    pub pose: &'a Pose,
    pub agent: &'a NavAgent,
    pub duties: Duties<'a>,
    pub order: Order,
    pub eye_height: f32,
    /// Metres up or down for each metre ahead that its neck allows.
    pub steepest: f32,
    pub claims: &'a Claims,
    pub places: &'a Places<'w, 's>,
    pub settings: &'a AttackSettings,
}

impl AttackGround<'_, '_, '_> {
    /// In range but not touching, with no wall in the way.
    pub fn serves(&self, place: Vec3) -> bool {
        let Order { feet, velocity, reach, .. } = self.order;
        let is_in_range = |enemy: Vec3| place.distance(enemy) <= reach.farthest;
        place.distance(feet) >= self.elbow_room() * RINGS[0]
            && (is_in_range(feet) || is_in_range(feet + velocity * LEAD))
            && self.has_line(place)
    }

    /// Metres from the enemy inside which their bodies would meet, unless its range is shorter.
    pub fn elbow_room(&self) -> f32 {
        let clear = 2.0 * self.agent.radius + self.settings.spacing / 2.0;
        clear.min(self.order.reach.farthest * CLOSEST_RING * CLOSEST_RING)
    }

    /// Whether an ally stands in its line now.
    pub fn is_masked(&self, place: Vec3) -> bool {
        !self.places.firing_line.is_clear(
            self.pose.who().entity,
            self.eye_at(place),
            self.order.aim,
        )
    }

    /// Apart from other attackers, and neither in their lines nor behind them.
    fn is_considerate(&self, place: Vec3) -> bool {
        let own = claim(self.pose, self.agent, place, &self.order);
        let radius = self.order.reach.farthest.max(self.settings.detour);
        !self.claims.around(Use::Attack, place, radius).any(|other| {
            let spacing = own.radius + other.radius + self.settings.spacing;
            other.user != own.user
                && (other.place.distance(place) < spacing
                    || masks(other, &own)
                    || masks(&own, other))
        })
    }

    /// Whether it may make the place where it stands its own.
    pub fn may_stay(&self) -> bool {
        self.is_considerate(self.pose.position())
            && self
                .agent
                .place()
                .is_none_or(|here| self.places.allows_here(&self.question(here), self))
    }

    /// Whether it stands still although it is free to walk, and is in no queue.
    pub fn is_held_up(&self) -> bool {
        /// The share of its speed below which it gets nowhere.
        const CRAWL: f32 = 0.1;
        self.pose.velocity().length() < CRAWL * self.order.reach.speed
            && self.agent.status() != NavStatus::Planning
            && !self.agent.is_giving_way()
            && self.agent.crossing().is_none()
    }

    /// The best place that will do, other than those `balked` at.
    pub fn best_place(&self, balked: &[Vec3]) -> Option<Vec3> {
        let (mesh, here) = self.footing()?;
        let is_new =
            |it: &Place| balked.iter().all(|at| at.distance(it.position) > self.agent.radius);
        let offers: Vec<_> =
            self.candidates(mesh, here).into_iter().filter(is_new).map(Offer::from).collect();
        self.places.choose(&self.question(here), &offers, self)
    }

    fn question(&self, here: Place) -> Question<'_> {
        let Self { pose, agent, order, eye_height, claims, duties, .. } = *self;
        let anchors = Anchors::of(None, duties).against(order.feet);
        Question {
            asker: pose.who(),
            def: order.reach.place,
            agent,
            here,
            eye_height,
            anchors,
            claims,
        }
    }

    /// The next corner of a walk round the enemy, if the straight way to a place leads past it, or through
    /// an ally who is at close quarters with it.
    pub fn way_round(&self, place: Vec3) -> Option<Vec3> {
        let (here, enemy) = (self.pose.position(), self.order.feet);
        let behind_ally = self.behind_ally_on_way(place);
        let passes_enemy = self.passes_enemy([here, place].into_iter(), place);
        if behind_ally.is_none() && !passes_enemy {
            return None;
        }
        let (from, to) = ((here - enemy).xz(), (place - enemy).xz());
        let turn = Vec2::from_angle(from.angle_to(to).clamp(-FRAC_PI_4, FRAC_PI_4));
        let radius = self.berth(place).max(to.length()).max(behind_ally.unwrap_or(0.0));
        let corner = enemy.xz() + turn.rotate(from.normalize_or_zero()) * radius;
        let (doors, (mesh, own)) = (self.places.paths.navigation().open_doors(), self.footing()?);
        // A path that bends round walls was checked when the place was chosen.
        mesh.can_walk_straight(own, place, &doors)
            .then(|| mesh.slide(own, corner - here.xz(), &doors).position)
            // With no room behind the ally, it asks its way through.
            .filter(|end| passes_enemy || end.xz().distance(corner) < self.agent.radius)
    }

    /// Metres from the enemy at which it would pass behind the allies who stand in its way to a place.
    fn behind_ally_on_way(&self, place: Vec3) -> Option<f32> {
        let (way, enemy) = (Segment3d::new(self.pose.position(), place), self.order.feet);
        let allies = self.claims.around(Use::Attack, enemy, self.settings.berth);
        let is_close = |it: &Claim| it.place.distance(enemy) < self.settings.berth;
        let behind =
            allies.filter(|it| it.user != self.pose.who() && is_close(it)).filter_map(|ally| {
                let (radii, nearest) =
                    (ally.radius + self.agent.radius, way.closest_point(ally.place));
                (nearest != way.point1() && nearest.distance(ally.place) < radii)
                    .then(|| ally.place.distance(enemy) + radii + self.settings.spacing)
            });
        behind.reduce(f32::max)
    }

    /// Where it waits for a place to come free, if it is well out of range and the way is open.
    pub fn waiting_place(&self) -> Option<Vec3> {
        let (mesh, here) = self.footing()?;
        let (enemy, doors) = (self.order.feet, self.places.paths.navigation().open_doors());
        let distance = self.order.reach.farthest + self.settings.berth;
        (here.position.distance(enemy) > distance + self.settings.berth
            && mesh.can_walk_straight(here, enemy, &doors))
        .then(|| enemy.move_towards(here.position, distance))
    }

    fn candidates(&self, mesh: &NavMesh, here: Place) -> Vec<Place> {
        let Order { feet, velocity, reach, .. } = self.order;
        let enemy = feet + velocity.with_y(0.0) * LEAD;
        let rise = enemy.y - here.position.y;
        let nearest = reach.nearest.min(reach.farthest * CLOSEST_RING);
        let towards_me = (here.position - enemy).xz().normalize_or(Vec2::X);
        let circle = move |center: Vec3, radius: f32, count| {
            ring(radius, count, towards_me).map(move |it| center + it)
        };
        let mut radii = RINGS.map(|share| (reach.farthest * share).max(nearest)).to_vec();
        radii.dedup();
        let middle = enemy - Vec3::Y * rise / 2.0;
        let rings = radii.into_iter().flat_map(|radius| circle(middle, radius, BEARINGS));
        let sidesteps =
            SIDESTEPS.into_iter().flat_map(|metres| circle(here.position, metres, BEARINGS / 2));
        let vertical = rise.abs() / 2.0 + self.agent.height;
        let locate = |point| {
            mesh.locate_where(point, 2.0 * self.agent.radius, vertical, |it| {
                mesh.connected(here, it)
            })
        };
        let is_well_placed = |place: &Place| {
            let distance = place.position.distance(enemy);
            distance <= reach.farthest * RINGS[0].midpoint(1.0)
                && distance >= (nearest * CLOSEST_RING).min(here.position.distance(enemy))
                && place.position.distance(here.position) > self.agent.radius
        };
        rings.chain(sidesteps).filter_map(locate).filter(is_well_placed).collect()
    }

    fn will_do(&self, place: Vec3) -> bool {
        let aside = (self.order.feet - place).cross(Vec3::Y).normalize_or_zero() * MARGIN;
        let can_get_round = || {
            self.way_round(place).is_none_or(|corner| {
                corner.distance(self.order.feet) >= self.berth(place) * CLOSEST_RING
            })
        };
        self.is_considerate(place)
            && self.has_line(place + aside)
            && self.has_line(place - aside)
            && !self.is_masked(place)
            && can_get_round()
    }

    fn has_line(&self, place: Vec3) -> bool {
        let (eye, Order { feet, aim, .. }) = (self.eye_at(place), self.order);
        let offset = feet - place;
        offset.y.abs() <= self.agent.height.max(offset.xz().length() * self.steepest)
            && self.places.paths.walls().solid_between(eye, aim).is_none()
    }

    /// Metres that it keeps from the enemy on its way to a place.
    fn berth(&self, place: Vec3) -> f32 {
        self.settings.berth.min(place.distance(self.order.feet) + 2.0 * self.agent.radius)
    }

    fn passes_enemy(&self, corners: impl Iterator<Item = Vec3>, place: Vec3) -> bool {
        let clearance = self.settings.berth.min(place.distance(self.order.feet) * CLOSEST_RING);
        passes_near(corners, self.order.feet, clearance, self.places.paths.walls())
    }

    fn eye_at(&self, feet: Vec3) -> Vec3 {
        feet + Vec3::Y * self.eye_height
    }

    fn footing(&self) -> Option<(&NavMesh, Place)> {
        self.places.paths.navigation().mesh_for(self.agent).zip(self.agent.place())
    }
}

impl Purpose for AttackGround<'_, '_, '_> {
    const USE: Option<Use> = Some(Use::Attack);

    fn extent(&self, _: f32) -> (f32, f32) {
        let distance = self.pose.position().distance(self.order.feet);
        (self.order.reach.farthest, distance + self.settings.detour)
    }

    fn suits(&self, _: usize, place: Place) -> bool {
        self.will_do(place.position)
    }

    fn toll(&self, _: usize, place: Place, route: &dyn Fn() -> Vec<Vec3>) -> Option<f32> {
        let route = route();
        (route.len() <= 2 || !self.passes_enemy(route.into_iter(), place.position)).then_some(0.0)
    }
}
