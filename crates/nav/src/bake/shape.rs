//! Checked input geometry.

use std::sync::OnceLock;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{BakeError, solid};

/// Triangles share a bounding box in runs of this many, so that a tile skips most of a big mesh.
const RUN: usize = 32;

/// A piece of level: triangles in world space, in metres.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Shape {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    convex: bool,
    #[serde(skip)]
    bounds: (Vec3, Vec3),
    #[serde(skip)]
    run_bounds: Vec<(Vec3, Vec3)>,
    /// For each triangle of a mesh, whether it is part of a closed surface. It is slow to work
    /// out, and so is left to the thread that first bakes it.
    #[serde(skip)]
    closed: OnceLock<Vec<bool>>,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        (&self.vertices, &self.triangles, self.convex)
            == (&other.vertices, &other.triangles, other.convex)
    }
}

#[derive(Deserialize)]
#[serde(rename = "Shape")]
struct Unchecked {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    convex: bool,
}

impl TryFrom<Unchecked> for Shape {
    type Error = BakeError;

    fn try_from(Unchecked { vertices, triangles, convex }: Unchecked) -> Result<Self, BakeError> {
        if triangles.len() > Self::MAX_TRIANGLES {
            return Err(BakeError::TooManyTriangles { count: triangles.len() });
        }
        if !vertices.iter().all(|vertex| vertex.is_finite()) {
            return Err(BakeError::NotFinite);
        }
        if let Some(&index) = triangles.iter().flatten().find(|&&i| i as usize >= vertices.len()) {
            return Err(BakeError::BadIndex { index, vertices: vertices.len() });
        }
        let bounds_of = |run: &[[u32; 3]]| {
            let corners = run.iter().flatten().map(|&index| vertices[index as usize]);
            corners.map(|corner| (corner, corner)).reduce(union).unwrap_or_default()
        };
        let run_bounds: Vec<_> = triangles.chunks(RUN).map(bounds_of).collect();
        let bounds = run_bounds.iter().copied().reduce(union).unwrap_or_default();
        Ok(Self { vertices, triangles, convex, bounds, run_bounds, closed: OnceLock::new() })
    }
}

impl Shape {
    /// The most triangles in one shape.
    pub const MAX_TRIANGLES: usize = 4_000_000;

    /// A filled convex solid, from its surface in any winding.
    pub fn convex(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, BakeError> {
        Unchecked { vertices, triangles, convex: true }.try_into()
    }

    /// Any triangles: a soup, a heightfield or a closed mesh. Either side of a triangle can be
    /// floor. Parts that are closed and face outwards (anticlockwise) are filled.
    pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, BakeError> {
        Unchecked { vertices, triangles, convex: false }.try_into()
    }

    /// A filled box.
    pub fn cuboid(center: Vec3, half_size: Vec3, rotation: Quat) -> Result<Self, BakeError> {
        let corner = |bits: u32| {
            let sign = |bit: u32| if bits & bit == 0 { -1.0 } else { 1.0 };
            center + rotation * (half_size * Vec3::new(sign(1), sign(2), sign(4)))
        };
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::convex((0..8).map(corner).collect(), triangles.collect())
    }

    /// The lowest and highest corners of the box round its triangles.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.bounds
    }

    /// Its vertices, as given.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its triangles, as given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Whether it was made by [`Shape::convex`] or [`Shape::cuboid`].
    pub fn is_convex(&self) -> bool {
        self.convex
    }

    /// The triangles of runs whose bounds are `wanted`, and whether each is on a closed surface.
    pub(super) fn triangles_where(
        &self,
        wanted: impl Fn((Vec3, Vec3)) -> bool,
    ) -> impl Iterator<Item = ([Vec3; 3], bool)> {
        let closed = self.closed.get_or_init(|| match self.convex {
            true => Vec::new(),
            false => solid::closed_triangles(&self.vertices, &self.triangles),
        });
        (0..self.run_bounds.len())
            .filter(move |&run| wanted(self.run_bounds[run]))
            .flat_map(|run| run * RUN..self.triangles.len().min((run + 1) * RUN))
            .map(|index| {
                let corners = self.triangles[index].map(|vertex| self.vertices[vertex as usize]);
                (corners, closed.get(index) == Some(&true))
            })
    }
}

fn union(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}
