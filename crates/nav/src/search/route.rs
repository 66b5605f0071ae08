//! Turns a search's chain of views into a path over the ground.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{ChokepointCrossing, Path, any_angle::Search};
use crate::{
    Access, LinkId, Place,
    access::every_door,
    mesh::{Graph, NONE},
};

/// How often uneven ground is sampled, in metres.
const SAMPLE_SPACING: f32 = 0.15;

/// How far a path may be above or below a sample, in metres.
const HEIGHT_ERROR: f32 = 0.08;

#[derive(Debug, Clone, Default)]
pub(super) struct Buffers {
    chain: Vec<u32>,
    crossed: Vec<(u32, f32)>,
    pub legs: Vec<Leg>,
}

/// A straight part of a path.
#[derive(Debug, Clone)]
pub(super) struct Leg {
    pub from: Place,
    pub to: Place,
    /// The views that it passes through, in the chain. Empty if they are not known.
    pub views: Range<usize>,
    /// What a metre of it counts as, and what all of it does.
    pub cost: f32,
    pub price: f32,
    /// The ways that its start can slide, if that is a ford.
    pub border: [Vec2; 2],
    /// The link that follows it, and that link's far end.
    link: Option<(LinkId, Vec3)>,
}

impl Buffers {
    /// Finds the legs from the search's start to `goal`, which is seen in view `last`, at `distance`.
    pub fn list_legs(
        &mut self,
        graph: &Graph,
        search: &Search,
        last: u32,
        (goal, distance): (Place, f32),
    ) {
        let Self { chain, legs, .. } = self;
        chain.clear();
        let mut at = last;
        while let Some(view) = search.views.get(at as usize) {
            chain.push(at);
            // Joined views do not tell which polygons a leg crosses, so one for each root is enough.
            at = if view.parent == NONE || search.joins_views {
                search.roots[view.root as usize].seen_in
            } else {
                view.parent
            };
        }
        chain.reverse();

        legs.clear();
        let root_of = |view: &u32| search.views[*view as usize].root;
        let mut done = 0;
        for views in chain.chunk_by(|a, b| root_of(a) == root_of(b)) {
            let root = &search.roots[root_of(&views[0]) as usize];
            let first = done;
            done += views.len();
            let next = chain.get(done).map(|view| &search.roots[root_of(view) as usize]);
            let link = next.and_then(|root| {
                graph.links.get((root.slot as usize).checked_sub(graph.turns.len())?)
            });
            let to = match (link, next) {
                (Some(link), _) => link.from,
                (None, Some(root)) => graph.place(root.polygon, root.point),
                (None, None) => goal,
            };
            // Neither a leap nor a joined view records the polygons that it passes.
            let is_known =
                !(search.joins_views || (views.len() == 1 && root.polygon != to.polygon));
            let (from, cost) =
                (graph.place(root.polygon, root.point), search.cost_in(graph, root.polygon));
            // A leap to the goal may have passed over other ground, so the search must be asked.
            let price = match next {
                None if search.is_weighted() => distance - root.distance,
                _ => cost * root.point.distance(to.position.xz()),
            };
            legs.push(Leg {
                from,
                to,
                views: if is_known { first..done } else { 0..0 },
                cost,
                price,
                border: graph.ford_in(root.slot).map_or([Vec2::ZERO; 2], |ford| ford.along),
                link: link.map(|link| (link.id, link.to.position)),
            });
        }
    }

    /// The path along the legs.
    pub fn lay_path(&mut self, graph: &Graph, search: &Search) -> Path {
        let Self { chain, crossed, legs } = self;
        let mut path = Path::starting_at(legs[0].from);
        for leg in legs.iter() {
            cross(graph, search, &chain[leg.views.clone()], leg, crossed);
            add_leg(&mut path, graph, crossed, leg.to.position);
            if let Some((link, end)) = leg.link {
                path.add_link(link, end);
            }
        }
        path
    }

    /// The path along the legs, from their end to their start.
    pub fn lay_path_back(&mut self, graph: &Graph, search: &Search, end: Place) -> Path {
        let Self { chain, crossed, legs } = self;
        let mut path = Path::starting_at(end);
        for leg in legs.iter().rev() {
            if let Some((link, _)) = leg.link {
                path.add_link(link, leg.to.position);
            }
            cross(graph, search, &chain[leg.views.clone()], leg, crossed);
            crossed.reverse();
            let (length, mut entry) = (leg.from.position.xz().distance(leg.to.position.xz()), 0.0);
            for (_, along) in crossed.iter_mut() {
                entry = length - std::mem::replace(along, entry);
            }
            add_leg(&mut path, graph, crossed, leg.from.position);
        }
        path
    }

    /// The metres that areas and links add to the legs' length.
    pub fn surcharge(&self, access: &impl Access) -> f32 {
        let of_leg = |leg: &Leg| {
            let [from, to] = [leg.from.position, leg.to.position];
            let on_link = |(link, end)| to.distance(end) * (access.link_cost(link).max(1.0) - 1.0);
            leg.price - from.xz().distance(to.xz()) + leg.link.map_or(0.0, on_link)
        };
        self.legs.iter().map(of_leg).sum()
    }
}

/// The polygons on a straight leg, each with the metres walked to reach it.
fn cross(graph: &Graph, search: &Search, views: &[u32], leg: &Leg, crossed: &mut Vec<(u32, f32)>) {
    let (from, to) = (leg.from.position.xz(), leg.to.position.xz());
    let heading = (to - from).normalize_or_zero();
    crossed.clear();
    crossed.extend(views.iter().map(|&view| &search.views[view as usize]).map(|view| {
        let entrance = graph.edges.get(view.entrance as usize);
        (view.polygon, entrance.map_or(0.0, |edge| edge.crossing(from, heading)))
    }));
    if views.is_empty() {
        crossed.push((leg.from.polygon, 0.0));
        let enter = |polygon, along| crossed.push((polygon, along));
        graph.trace_with(leg.from.polygon, from, to, &every_door, enter);
    }
}

fn add_leg(path: &mut Path, graph: &Graph, crossed: &[(u32, f32)], end: Vec3) {
    let (start, walked) = (path.end(), path.length);
    let length = start.xz().distance(end.xz());
    let heading = (end - start).xz().normalize_or_zero();
    let entry =
        |index: usize| crossed.get(index).map_or(length, |&(_, along)| along.max(0.0).min(length));

    let mut profile = Profile::new(start.y);
    let mut doors = SmallVec::<[_; 4]>::new();
    let mut level = Some(start.y);
    for (index, &(polygon, _)) in crossed.iter().enumerate() {
        for side in graph.doors_of(polygon) {
            let before = index.checked_sub(1).map(|before| graph.doors_of(crossed[before].0));
            if before.is_some_and(|before| !before.contains(side)) {
                doors.push((side.door, entry(index), entry(index + 1)));
            }
        }
        let previous = std::mem::replace(&mut level, graph.polygons[polygon as usize].level);
        if level.is_some() && level == previous {
            continue;
        }
        let from = entry(index);
        if let Some(height) = previous {
            profile.add(from - SAMPLE_SPACING / 2.0, height);
        }
        let to = if level.is_some() { from } else { entry(index + 1) };
        for step in 0..=((to - from) / SAMPLE_SPACING) as u32 {
            let along = from + step as f32 * SAMPLE_SPACING;
            profile.add(along, graph.height(polygon, start.xz() + heading * along));
        }
    }
    profile.add(length, end.y);
    for Vec2 { x: along, y: height } in profile.kept {
        path.add_ground_point(crate::plane::lift(start.xz() + heading * along, height));
    }
    path.add_corner(end);
    let stretch = if length > 0.0 { (path.length - walked) / length } else { 0.0 };
    for (door, from, to) in doors {
        path.add_door(door, walked + from * stretch, walked + to * stretch);
    }
    let first = path.chokepoints.len();
    for chokepoint in crossed.iter().flat_map(|&(polygon, _)| graph.chokepoints_near(polygon)) {
        if let Some((share, forwards)) = chokepoint.crossing(start.xz(), end.xz())
            && path.chokepoints[first..].iter().all(|it| it.place != chokepoint.middle)
        {
            let at = walked + share * length * stretch;
            path.chokepoints.push(ChokepointCrossing {
                place: chokepoint.middle,
                forwards,
                at,
                is_joined: false,
            });
        }
    }
    path.chokepoints[first..].sort_by(|a, b| a.at.total_cmp(&b.at));
}

/// Thins (distance, height) samples to those needed to stay near the ground.
struct Profile {
    kept: SmallVec<[Vec2; 16]>,
    anchor: Vec2,
    last: Vec2,
    /// The gradients from the anchor that pass near every sample since.
    gradients: (f32, f32),
}

impl Profile {
    const ANY: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);

    fn new(height: f32) -> Self {
        let start = Vec2::new(0.0, height);
        Self { kept: SmallVec::new(), anchor: start, last: start, gradients: Self::ANY }
    }

    fn add(&mut self, along: f32, height: f32) {
        if along <= self.last.x + 1e-3 {
            return;
        }
        let sample = Vec2::new(along, height);
        let gradient = (height - self.anchor.y) / (along - self.anchor.x);
        if gradient < self.gradients.0 || gradient > self.gradients.1 {
            self.kept.push(self.last);
            (self.anchor, self.gradients) = (self.last, Self::ANY);
        }
        let Vec2 { x: run, y: rise } = sample - self.anchor;
        self.gradients.0 = self.gradients.0.max((rise - HEIGHT_ERROR) / run);
        self.gradients.1 = self.gradients.1.min((rise + HEIGHT_ERROR) / run);
        self.last = sample;
    }
}
