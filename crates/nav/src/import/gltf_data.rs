//! glTF's buffers and accessors. The `gltf` crate's own readers panic on damaged files.

use std::{borrow::Cow, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use glam::Vec3;
use gltf::json::{
    Accessor, Root,
    accessor::{ComponentType, GenericComponentType, Type},
    buffer::View,
    validation::{Checked::Valid, USize64},
};
use percent_encoding::percent_decode_str;

use super::{MAX_FILE_BYTES, read_bytes, text::excerpt};
use crate::Shape;

pub(super) fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {kind} {index}"))
}

pub(super) struct Data<'a> {
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Data<'a> {
    pub fn load(root: &'a Root, blob: Option<&'a [u8]>, folder: &Path) -> Result<Self, String> {
        let mut buffers = Vec::new();
        let mut allowance = MAX_FILE_BYTES;
        for (index, buffer) in root.buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => fetch(uri, folder, allowance).map(Cow::Owned),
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
        let (Valid(Type::Vec3), Valid(GenericComponentType(ComponentType::F32))) =
            (accessor.type_, accessor.component_type)
        else {
            return Err(format!("accessor {index} must hold three floats for each position"));
        };
        let vertex = |bytes: &[u8]| {
            Vec3::from(std::array::from_fn(|axis| f32::from_bits(integer(&bytes[4 * axis..][..4]))))
        };
        self.elements(accessor, 12, vertex).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>, String> {
        use ComponentType::{U8, U16, U32};
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (Valid(Type::Scalar), Valid(GenericComponentType(kind @ (U8 | U16 | U32)))) =
            (accessor.type_, accessor.component_type)
        else {
            return Err(format!("accessor {index} must hold unsigned indices"));
        };
        self.elements(accessor, kind.size(), integer)
            .map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn elements<T: Default + Clone>(
        &self,
        accessor: &Accessor,
        size: usize,
        parse: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, String> {
        let count = accessor.count;
        if count.0 > 3 * Shape::MAX_TRIANGLES as u64 {
            return Err(format!("{} elements are more than a level may have", count.0));
        }
        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => {
                let offset = accessor.byte_offset.unwrap_or_default();
                self.slices(view.value(), offset, count, size)?.map(&parse).collect()
            }
            (None, Some(_)) => vec![T::default(); count.0 as usize],
            (None, None) => return Err("it has no data".to_owned()),
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let Valid(kind) = &indices.component_type else {
                return Err("its sparse indices have an unknown type".to_owned());
            };
            let indices = self.slices(
                indices.buffer_view.value(),
                indices.byte_offset,
                sparse.count,
                kind.0.size(),
            )?;
            let values =
                self.slices(values.buffer_view.value(), values.byte_offset, sparse.count, size)?;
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
        offset: USize64,
        count: USize64,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, String> {
        let view: &View = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer.value(), "buffer")?;
        let stride = view.byte_stride.map_or(size, |stride| stride.0).max(size);
        let whole = |number: USize64| usize::try_from(number.0).ok();
        let slices = || {
            let bytes = buffer.get(whole(view.byte_offset.unwrap_or_default())?..)?;
            let bytes = bytes.get(..whole(view.byte_length)?)?.get(whole(offset)?..)?;
            let available = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
            let count = whole(count).filter(|&count| count <= available)?;
            Some(bytes.chunks(stride).take(count).map(move |element| &element[..size]))
        };
        slices().ok_or_else(|| {
            format!("it runs past the end of buffer view {index}, or of that view's buffer")
        })
    }
}

fn integer(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn fetch(uri: &str, folder: &Path, allowance: u64) -> Result<Vec<u8>, String> {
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
    read_bytes(&folder.join(&*name), allowance)
        .map_err(|cause| format!("`{}` {cause}", excerpt(&name)))
}
