//! Turns a search's chain of views into a path over the ground.

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{Path, any_angle::Search};
use crate::{
    Place,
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
}

/// The path from the search's start to `goal`, which is seen in view `last`.
pub(super) fn follow_views(
    graph: &Graph,
    search: &Search,
    last: u32,
    goal: Place,
    buffers: &mut Buffers,
) -> Path {
    let Buffers { chain, crossed } = buffers;
    chain.clear();
    let mut at = last;
    while let Some(view) = search.views.get(at as usize) {
        chain.push(at);
        at = if view.parent == NONE {
            search.roots[view.root as usize].seen_in
        } else {
            view.parent
        };
    }
    chain.reverse();

    let root_of = |view: &u32| search.views[*view as usize].root;
    let mut path = Path::starting_at(graph.place(search.roots[0].polygon, search.roots[0].point));
    let mut legs = chain.chunk_by(|a, b| root_of(a) == root_of(b)).peekable();
    while let Some(views) = legs.next() {
        let next = legs.peek().map(|views| &search.roots[root_of(&views[0]) as usize]);
        let link = next
            .and_then(|root| graph.links.get((root.slot as usize).checked_sub(graph.turns.len())?));
        let end = match (link, next) {
            (Some(link), _) => link.from,
            (None, Some(root)) => graph.place(root.polygon, root.point),
            (None, None) => goal,
        };
        cross(graph, search, views, end, crossed);
        add_leg(&mut path, graph, crossed, end.position);
        if let Some(link) = link {
            path.add_corner(link.to.position, Some(link.id));
        }
    }
    path
}

/// The polygons on a straight leg, each with the metres walked to reach it.
fn cross(graph: &Graph, search: &Search, views: &[u32], end: Place, crossed: &mut Vec<(u32, f32)>) {
    let root = &search.roots[search.views[views[0] as usize].root as usize];
    let heading = (end.position.xz() - root.point).normalize_or_zero();
    crossed.clear();
    crossed.extend(views.iter().map(|&view| &search.views[view as usize]).map(|view| {
        let entrance = graph.edges.get(view.entrance as usize);
        (view.polygon, entrance.map_or(0.0, |edge| edge.crossing(root.point, heading)))
    }));
    // Neither a leap nor a joined view records the polygons that it passes.
    if search.joins_views || (views.len() == 1 && root.polygon != end.polygon) {
        crossed.truncate(1);
        graph.trace_with(
            root.polygon,
            root.point,
            end.position.xz(),
            &every_door,
            |polygon, along| crossed.push((polygon, along)),
        );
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
    path.add_corner(end, None);
    let stretch = if length > 0.0 { (path.length - walked) / length } else { 0.0 };
    for (door, from, to) in doors {
        path.add_door(door, walked + from * stretch, walked + to * stretch);
    }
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
