//! glTF's buffers and accessors. The `gltf` crate's own readers panic on damaged files.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use glam::Vec3;
use gltf::json::accessor::{FLOAT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
use percent_encoding::percent_decode_str;

use super::{
    MAX_FILE_BYTES,
    gltf_json::{Accessor, Root, Sparse},
    read_bytes,
    text::excerpt,
};
use crate::Shape;

pub(super) fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {kind} {index}"))
}

pub(super) struct Data<'a> {
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Data<'a> {
    /// Adds each file that it reads to `files`.
    pub fn load(
        root: &'a Root,
        blob: Option<&'a [u8]>,
        folder: &Path,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, String> {
        let mut buffers = Vec::new();
        let mut allowance = MAX_FILE_BYTES;
        for (index, buffer) in root.buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => fetch(uri, folder, allowance, files).map(Cow::Owned),
                None => blob
                    .map(Cow::Borrowed)
                    .ok_or("the binary chunk is missing or cut short".to_owned()),
            };
            let bytes = bytes.map_err(|cause| format!("buffer {index}: {cause}"))?;
            allowance = allowance.saturating_sub(bytes.len() as u64);
            buffers.push(bytes);
        }
        Ok(Self { root, buffers })
    }

    pub fn positions(&self, index: usize) -> Result<Vec<Vec3>, String> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        if accessor.element_type != "VEC3" || accessor.component_type != FLOAT {
            return Err(format!("accessor {index} must hold three floats for each position"));
        }
        let vertex = |bytes: &[u8]| {
            Vec3::from(std::array::from_fn(|axis| f32::from_bits(integer(&bytes[4 * axis..][..4]))))
        };
        self.elements(accessor, 12, vertex).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>, String> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let size = index_size(accessor.component_type)
            .filter(|_| accessor.element_type == "SCALAR")
            .ok_or_else(|| format!("accessor {index} must hold unsigned indices"))?;
        self.elements(accessor, size, integer).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn elements<T: Default + Clone>(
        &self,
        accessor: &Accessor,
        size: usize,
        parse: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, String> {
        let count = accessor.count;
        if count > 3 * Shape::MAX_TRIANGLES {
            return Err(format!("{count} elements are more than a level may have"));
        }
        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => {
                self.slices(view, accessor.byte_offset, count, size)?.map(&parse).collect()
            }
            (None, Some(_)) => vec![T::default(); count],
            (None, None) => return Err("it has no data".to_owned()),
        };
        if let Some(Sparse { count, indices, values }) = &accessor.sparse {
            let index_size = indices
                .component_type
                .and_then(index_size)
                .ok_or("its sparse indices have an unknown type")?;
            let indices =
                self.slices(indices.buffer_view, indices.byte_offset, *count, index_size)?;
            let values = self.slices(values.buffer_view, values.byte_offset, *count, size)?;
            for (index, value) in indices.zip(values) {
                *elements
                    .get_mut(integer(index) as usize)
                    .ok_or("a sparse index is out of range")? = parse(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of each element in a buffer view.
    fn slices(
        &self,
        index: usize,
        offset: Option<usize>,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let stride = view.byte_stride.unwrap_or(size).max(size);
        let slices = || {
            let bytes = buffer.get(view.byte_offset.unwrap_or(0)..)?;
            let bytes = bytes.get(..view.byte_length)?.get(offset.unwrap_or(0)..)?;
            let available = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
            let elements = bytes.chunks(stride).take(count).map(move |element| &element[..size]);
            (count <= available).then_some(elements)
        };
        slices().ok_or_else(|| {
            format!("it runs past the end of buffer view {index}, or of that view's buffer")
        })
    }
}

/// The bytes in one value of an unsigned component type.
fn index_size(component_type: u32) -> Option<usize> {
    match component_type {
        UNSIGNED_BYTE => Some(1),
        UNSIGNED_SHORT => Some(2),
        UNSIGNED_INT => Some(4),
        _ => None,
    }
}

fn integer(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn fetch(
    uri: &str,
    folder: &Path,
    allowance: u64,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>, String> {
    if uri.starts_with("data:") {
        let (_, encoded) = uri.split_once(";base64,").ok_or("its data URI is not base64")?;
        return STANDARD_NO_PAD
            .decode(encoded.trim_end_matches('='))
            .map_err(|error| format!("bad base64: {error}"));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    if name.contains(':') || name.starts_with(['/', '\\']) {
        return Err(format!("`{}` must be a path relative to the level", excerpt(uri)));
    }
    let path = folder.join(&*name);
    files.push(path.clone());
    read_bytes(&path, allowance).map_err(|cause| format!("`{}` {cause}", excerpt(&name)))
}
