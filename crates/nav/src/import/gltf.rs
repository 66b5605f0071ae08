//! glTF 2: every mesh of the default scene, placed by its nodes.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use gltf::json::{
    Node, Root,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked::Valid,
};

use super::{
    Fault,
    gltf_data::{Data, item},
    text,
};
use crate::{BakeError, Shape};

/// Extensions that change how geometry is stored or placed.
const UNSUPPORTED: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];

pub(super) fn read(bytes: &[u8], folder: &Path) -> Result<Vec<Shape>, Fault> {
    let (json, blob) = split_container(bytes)?;
    let root = Root::from_str(&text::read(json)?)
        .map_err(|error| Fault::at(error.line(), format!("not valid glTF: {error}")))?;
    if let Some(name) =
        root.extensions_required.iter().find(|name| UNSUPPORTED.contains(&name.as_str()))
    {
        return Err(format!("it needs the extension {name}; export it without that").into());
    }
    let data = Data::load(&root, blob, folder)?;

    let scene = item(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene")?;
    let mut pending: Vec<_> =
        scene.nodes.iter().rev().map(|node| (node.value(), Mat4::IDENTITY)).collect();
    let mut placed = vec![false; root.nodes.len()];
    let (mut shapes, mut triangles, mut vertices) = (Vec::new(), 0, 0);
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut placed[index], true) {
            return Err(format!("node {index} has two parents, or is its own ancestor").into());
        }
        let transform = parent * local_transform(node);
        pending
            .extend(node.children.iter().flatten().rev().map(|child| (child.value(), transform)));
        let Some(mesh) = node.mesh else { continue };
        for primitive in &item(&root.meshes, mesh.value(), "mesh")?.primitives {
            let in_mesh = |cause| format!("mesh {}: {cause}", mesh.value());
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

fn local_transform(node: &Node) -> Mat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix);
    }
    let rotation =
        node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0).normalize());
    Mat4::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from),
        rotation,
        node.translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// `None` for points and lines.
fn shape(primitive: &Primitive, transform: Mat4, data: &Data) -> Result<Option<Shape>, String> {
    let Valid(mode) = primitive.mode else {
        return Err("a primitive has an unknown mode".to_owned());
    };
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(None);
    }
    let positions = primitive
        .attributes
        .get(&Valid(Semantic::Positions))
        .ok_or("a primitive has no POSITION")?;
    let mut vertices = data.positions(positions.value())?;
    vertices.iter_mut().for_each(|vertex| *vertex = transform.transform_point3(*vertex));
    let indices = match primitive.indices {
        Some(accessor) => data.indices(accessor.value())?,
        None => (0..vertices.len() as u32).collect(),
    };
    let mut triangles: Vec<[u32; 3]> = match mode {
        Mode::TriangleFan => indices.windows(3).map(|w| [indices[0], w[1], w[2]]).collect(),
        Mode::TriangleStrip => indices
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
