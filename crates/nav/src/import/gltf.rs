//! glTF 2: every mesh of the default scene, placed by its nodes.

use std::path::{Path, PathBuf};

use glam::Mat4;
use gltf::json::{
    deserialize,
    mesh::{TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES},
};

use super::{
    Fault,
    gltf_data::{Data, item},
    gltf_json::{Primitive, Root},
    text,
};
use crate::{BakeError, Shape};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// Extensions that change how geometry is stored or placed.
const UNSUPPORTED: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    INSTANCING,
];

pub(super) fn read(
    bytes: &[u8],
    folder: &Path,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Shape>, Fault> {
    let (json, blob) = split_container(bytes)?;
    let root: Root = deserialize::from_str(&text::read(json)?)
        .map_err(|error| Fault::at(error.line(), format!("not valid glTF: {error}")))?;
    if let Some(name) =
        root.extensions_required.iter().find(|name| UNSUPPORTED.contains(&name.as_str()))
    {
        return Err(format!("it needs the extension {name}; export it without that").into());
    }
    let data = Data::load(&root, blob, folder, files)?;

    let scene = item(&root.scenes, root.scene.unwrap_or(0), "scene")?;
    let mut pending: Vec<_> =
        scene.nodes.iter().rev().map(|&node| (node, Mat4::IDENTITY)).collect();
    let mut placed = vec![false; root.nodes.len()];
    let (mut shapes, mut triangles, mut vertices) = (Vec::new(), 0, 0);
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut placed[index], true) {
            return Err(format!("node {index} has two parents, or is its own ancestor").into());
        }
        let transform = parent * node.local_transform();
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
        let Some(mesh) = node.mesh else { continue };
        if node.extensions.as_ref().is_some_and(|used| used.contains_key(INSTANCING)) {
            return Err(format!("node {index} uses {INSTANCING}; export it without that").into());
        }
        // The specification has a skinned mesh ignore its node's transform.
        let transform = if node.skin.is_some() { Mat4::IDENTITY } else { transform };
        for primitive in &item(&root.meshes, mesh, "mesh")?.primitives {
            let in_mesh = |cause| format!("mesh {mesh}: {cause}");
            let Some(shape) = shape(primitive, transform, &data).map_err(in_mesh)? else {
                continue;
            };
            triangles += shape.triangles().len();
            vertices += shape.vertices().len();
            if triangles > Shape::MAX_TRIANGLES {
                return Err(BakeError::TooManyTriangles { count: triangles }.into());
            }
            if vertices > 3 * Shape::MAX_TRIANGLES {
                return Err(
                    format!("it has more than {} vertices", 3 * Shape::MAX_TRIANGLES).into()
                );
            }
            shapes.push(shape);
        }
    }
    Ok(shapes)
}

/// The JSON, and the binary chunk of a `.glb`.
fn split_container(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    if bytes.get(4) != Some(&2) {
        return Err("only version 2 of binary glTF can be read".to_owned());
    }
    let (json, rest) = bytes
        .get(12..)
        .and_then(|body| chunk(body, b"JSON"))
        .ok_or("its JSON chunk is missing or cut short")?;
    Ok((json, chunk(rest, b"BIN\0").map(|(blob, _)| blob)))
}

/// `None` for points and lines, and for a primitive with no positions.
fn shape(primitive: &Primitive, transform: Mat4, data: &Data) -> Result<Option<Shape>, String> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    if mode > TRIANGLE_FAN {
        return Err("a primitive has an unknown mode".to_owned());
    }
    let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES)
    else {
        return Ok(None);
    };
    let mut vertices = data.positions(positions)?;
    vertices.iter_mut().for_each(|vertex| *vertex = transform.transform_point3(*vertex));
    let indices = match primitive.indices {
        Some(accessor) => data.indices(accessor)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let mut triangles: Vec<[u32; 3]> = match mode {
        TRIANGLE_FAN => indices.windows(3).map(|w| [indices[0], w[1], w[2]]).collect(),
        TRIANGLE_STRIP => indices
            .windows(3)
            .enumerate()
            .map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]])
            .collect(),
        _ => match indices.as_chunks() {
            (triangles, []) => triangles.to_vec(),
            _ => {
                return Err(format!("{} corners do not make whole triangles", indices.len()));
            }
        },
    };
    // A mirror turns a closed mesh inside out.
    if transform.determinant() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    Shape::mesh(vertices, triangles).map(Some).map_err(|error| error.to_string())
}
