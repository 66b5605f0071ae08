//! Wavefront OBJ: its vertices and faces. Materials, normals and groups do not affect walking.

use glam::Vec3;

use super::{
    Fault,
    text::{excerpt, numbered_lines},
};
use crate::{BakeError, Shape, plane::sides};

const MAX_FACE_CORNERS: usize = 1024;

const IGNORED: &str = "vt vn vp p l o g s mg usemtl mtllib usemap maplib lod bevel c_interp d_interp \
    shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con";

pub(super) fn read(text: &str) -> Result<Shape, Fault> {
    let (mut vertices, mut corners) = (Vec::new(), Vec::new());
    let mut faces = Vec::new();
    let mut words = Vec::new();
    let mut lines = numbered_lines(text).peekable();
    while let Some((number, line)) = lines.next() {
        let line = line.split('#').next().unwrap_or_default();
        words.extend(line.trim_end_matches('\\').split_whitespace());
        if line.ends_with('\\') && lines.peek().is_some() {
            continue;
        }
        let fault = |cause| Fault::at(number, cause);
        match words.as_slice() {
            [] => {}
            ["v", numbers @ ..] => vertices.push(vertex(numbers).map_err(fault)?),
            ["f", references @ ..] => {
                if !(3..=MAX_FACE_CORNERS).contains(&references.len()) {
                    let count = references.len();
                    return Err(fault(format!(
                        "a face has {count} corners; it needs 3 to {MAX_FACE_CORNERS}"
                    )));
                }
                let start = corners.len();
                for reference in references {
                    corners.push(corner(reference, vertices.len()).map_err(fault)?);
                }
                faces.push((number, start..corners.len()));
            }
            [keyword, ..] if IGNORED.split(' ').any(|known| known == *keyword) => {}
            [keyword, ..] => {
                return Err(fault(format!("`{}` is not an OBJ statement", excerpt(keyword))));
            }
        }
        words.clear();
    }

    let count = corners.len() - 2 * faces.len();
    if count > Shape::MAX_TRIANGLES {
        return Err(BakeError::TooManyTriangles { count }.into());
    }
    let mut triangles = Vec::with_capacity(count);
    for (number, face) in faces {
        if let Some(missing) =
            corners[face.clone()].iter().find(|&&index| index as usize >= vertices.len())
        {
            let cause =
                format!("a face uses vertex {}, but the file has {}", missing + 1, vertices.len());
            return Err(Fault::at(number, cause));
        }
        triangulate(&corners[face], &vertices, &mut triangles);
    }
    Ok(Shape::mesh(vertices, triangles)?)
}

fn vertex(numbers: &[&str]) -> Result<Vec3, String> {
    let coordinate = |word: &str| {
        let hint = if word.contains(',') { "; write decimals with a point" } else { "" };
        let finite = word.parse().ok().filter(|value: &f32| value.is_finite());
        finite.ok_or_else(|| format!("`{}` is not a finite number{hint}", excerpt(word)))
    };
    // A weight or a colour may follow.
    let [x, y, z, rest @ ..] = numbers else {
        return Err(format!("a vertex needs 3 coordinates, not {}", numbers.len()));
    };
    rest.iter().try_for_each(|word| coordinate(word).map(drop))?;
    Ok(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))
}

/// A vertex index from `7`, `7/2/3`, or `-1` for the latest vertex.
fn corner(reference: &str, vertices_so_far: usize) -> Result<u32, String> {
    let number = reference.split('/').next().and_then(|digits| digits.parse::<i32>().ok());
    let index =
        number.map(i64::from).map(|n| if n < 0 { vertices_so_far as i64 + n } else { n - 1 });
    let index = index.and_then(|index| index.try_into().ok());
    index.ok_or_else(|| format!("`{}` names no vertex; they count from 1", excerpt(reference)))
}

/// Cuts off ears, so that an L-shaped floor does not spill over its notch as a fan would.
fn triangulate(face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let at = |index: u32| vertices[index as usize] - vertices[face[0] as usize];
    let normal: Vec3 = sides(face).map(|(a, b)| at(a).cross(at(b))).sum();
    let turn = |a, b, c| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal);
    let mut ring: smallvec::SmallVec<[u32; 16]> = face.into();
    // Going on from the last ear, and giving up after one fruitless lap, bounds the work.
    let (mut tip, mut misses) = (1, 0);
    while ring.len() > 3 && misses < ring.len() {
        tip %= ring.len();
        let ear @ [a, b, c] =
            [ring.len() - 1, 0, 1].map(|offset| ring[(tip + offset) % ring.len()]);
        let inside = |&other: &u32| {
            ear.iter().all(|&corner| at(corner) != at(other))
                && sides(&ear).all(|(from, to)| turn(from, to, other) >= 0.0)
        };
        if turn(a, b, c) > 0.0 && !ring.iter().any(inside) {
            triangles.push(ear);
            ring.remove(tip);
            misses = 0;
        } else {
            (tip, misses) = (tip + 1, misses + 1);
        }
    }
    triangles.extend(ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]));
}
