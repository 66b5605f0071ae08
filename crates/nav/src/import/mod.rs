//! Reads level geometry from files: Wavefront OBJ, glTF and Moving AI grid maps.

mod gltf;
mod gltf_data;
mod gltf_json;
mod grid_map;
mod obj;
mod text;

use std::{
    fmt,
    ops::Deref,
    path::{Path, PathBuf},
};

use crate::{BakeError, BakeSettings, Shape};

/// The largest file that is read, in bytes. It also bounds a glTF file's buffers taken together.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Why a level could not be read. It prints as `file:line: cause`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub struct ImportError {
    /// The level's file.
    pub file: PathBuf,
    /// The line at fault, counted from 1, where the format has lines.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file.display(), self.cause),
            None => write!(f, "{}: {}", self.file.display(), self.cause),
        }
    }
}

/// An [`ImportError`] that does not know its file yet.
struct Fault {
    line: Option<usize>,
    cause: String,
}

impl Fault {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    fn in_file(self, path: &Path) -> ImportError {
        ImportError { file: path.to_owned(), line: self.line, cause: self.cause }
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self { line: None, cause }
    }
}

impl From<BakeError> for Fault {
    fn from(error: BakeError) -> Self {
        error.to_string().into()
    }
}

/// Reads an `.obj`, `.gltf`, `.glb` or `.map` file as shapes, in metres with Y up.
///
/// In a `.map`, the cell in a column and row covers the square metre from (column, 0, row), and
/// blocked cells are walled off to a height of 3 m.
///
/// A level has at least one triangle and at most [`Shape::MAX_TRIANGLES`], all within
/// [`BakeSettings::MAX_EXTENT`] of the origin.
pub fn read_level(path: &Path) -> Result<Vec<Shape>, ImportError> {
    read_level_noting_files(path, &mut Vec::new())
}

/// Like [`read_level`], and adds each file that it reads to `files`: `path`, and a glTF file's
/// buffers.
pub fn read_level_noting_files(
    path: &Path,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Shape>, ImportError> {
    files.push(path.to_owned());
    read(path, || read_bytes(path, MAX_FILE_BYTES), files).map_err(|fault| fault.in_file(path))
}

/// Like [`read_level`], for a file that is already in memory. `path` tells the format, and is where
/// the buffers that a glTF file names are looked for.
pub fn parse_level(path: &Path, bytes: &[u8]) -> Result<Vec<Shape>, ImportError> {
    read(path, || check_size(bytes.len() as u64, MAX_FILE_BYTES).map(|()| bytes), &mut Vec::new())
        .map_err(|fault| fault.in_file(path))
}

fn read<B: Deref<Target = [u8]>>(
    path: &Path,
    bytes: impl FnOnce() -> Result<B, String>,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Shape>, Fault> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut shapes = match extension.as_str() {
        "obj" => vec![obj::read(&text::read(&bytes()?)?)?],
        "map" => vec![grid_map::read(&text::read(&bytes()?)?)?],
        "gltf" | "glb" => gltf::read(&bytes()?, path.parent().unwrap_or(Path::new("")), files)?,
        _ => {
            return Err("not a level mesh: expected .obj, .gltf, .glb or .map".to_owned().into());
        }
    };
    shapes.retain(|shape| !shape.triangles().is_empty());
    let reach = |(min, max): (glam::Vec3, glam::Vec3)| min.abs().max(max.abs()).max_element();
    match shapes.iter().map(|shape| reach(shape.bounds())).reduce(f32::max) {
        None => Err("it holds no triangles".to_owned().into()),
        Some(distance) if distance > BakeSettings::MAX_EXTENT => {
            Err(format!("{}. Is it in metres?", BakeError::TooFar { distance }).into())
        }
        Some(_) => Ok(shapes),
    }
}

fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err("is not a file".to_owned());
    }
    check_size(metadata.len(), limit)?;
    std::fs::read(path).map_err(unreadable)
}

fn check_size(bytes: u64, limit: u64) -> Result<(), String> {
    if bytes > limit {
        return Err(format!("is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}
