//! Moving AI grid maps: a header, then a row of characters for each metre along Z.

use glam::{IVec2, Vec3};

use super::{
    Fault,
    text::{excerpt, numbered_lines},
};
use crate::{BakeError, Shape, plane::lift};

const WALL_HEIGHT: f32 = 3.0;
const MAX_SIDE: usize = 2048;

pub(super) fn read(text: &str) -> Result<Shape, Fault> {
    let mut lines = numbered_lines(text);
    let (width, height) = header(&mut lines)?;
    let mut open = Vec::with_capacity(width * height);
    for (number, row) in lines {
        if open.len() == width * height {
            return Err(Fault::at(number, format!("more rows than the height, {height}")));
        }
        if row.chars().count() != width {
            let cause = format!("a row of {} cells, but the width is {width}", row.chars().count());
            return Err(Fault::at(number, cause));
        }
        for cell in row.chars() {
            if !".GS@OTW".contains(cell) {
                let cause =
                    format!("{cell:?} is not a cell; `.GS` are ground and `@OTW` are blocked");
                return Err(Fault::at(number, cause));
            }
            open.push(".GS".contains(cell));
        }
    }
    if open.len() < width * height {
        return Err(format!("it ends after {} of its {height} rows", open.len() / width).into());
    }
    Ok(floor_and_walls(&open, IVec2::new(width as i32, height as i32))?)
}

fn header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<(usize, usize), Fault> {
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let side = |word: &str| {
            let side = word.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
            side.ok_or_else(|| {
                Fault::at(number, format!("`{}` is not a size from 1 to {MAX_SIDE}", excerpt(word)))
            })
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", cells] => width = Some(side(cells)?),
            ["height", cells] => height = Some(side(cells)?),
            ["map"] => {
                return width
                    .zip(height)
                    .ok_or(Fault::at(number, "`width` and `height` must come before `map`"));
            }
            [first, ..] if first.starts_with("//") || first.starts_with('{') => {
                let cause = "`.map` here means a Moving AI grid, and this looks like a TrenchBroom or \
                             Quake map: export it as OBJ or glTF";
                return Err(Fault::at(number, cause));
            }
            _ => {
                let cause =
                    format!("expected `type`, `height`, `width` or `map`, not `{}`", excerpt(line));
                return Err(Fault::at(number, cause));
            }
        }
    }
    Err("it has no `map` line".to_owned().into())
}

/// Floor under the open cells, and walls round them. Walls have no top, so nobody can stand there.
fn floor_and_walls(open: &[bool], size: IVec2) -> Result<Shape, BakeError> {
    let is_open = |cell: IVec2| {
        cell.min_element() >= 0
            && cell.cmplt(size).all()
            && open[(cell.y * size.x + cell.x) as usize]
    };
    let point = |cell: IVec2, height| lift(cell.as_vec2(), height);
    let mut quads: Vec<[Vec3; 4]> = Vec::new();
    for (along, across) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
        for start in (0..=size.dot(across)).map(|line| across * line) {
            if along == IVec2::X {
                for (a, b) in runs(start, along, size.x, is_open) {
                    quads.push([a, a + across, b + across, b].map(|corner| point(corner, 0.0)));
                }
            }
            for (a, b) in
                runs(start, along, size.dot(along), |cell| is_open(cell) != is_open(cell - across))
            {
                quads.push([
                    point(a, 0.0),
                    point(b, 0.0),
                    point(b, WALL_HEIGHT),
                    point(a, WALL_HEIGHT),
                ]);
            }
            if 2 * quads.len() > Shape::MAX_TRIANGLES {
                return Err(BakeError::TooManyTriangles { count: 2 * quads.len() });
            }
        }
    }
    let firsts = (0..quads.len() as u32).map(|quad| 4 * quad);
    let triangles = firsts.flat_map(|i| [[i, i + 1, i + 2], [i, i + 2, i + 3]]).collect();
    Shape::mesh(quads.into_flattened(), triangles)
}

/// The first cell of each run of wanted cells on a line, and the one past its last.
fn runs(
    start: IVec2,
    step: IVec2,
    length: i32,
    wanted: impl Fn(IVec2) -> bool,
) -> Vec<(IVec2, IVec2)> {
    let mut runs: Vec<(IVec2, IVec2)> = Vec::new();
    for cell in (0..length).map(|steps| start + step * steps).filter(|&cell| wanted(cell)) {
        match runs.last_mut() {
            Some((_, end)) if *end == cell => *end += step,
            _ => runs.push((cell, cell + step)),
        }
    }
    runs
}
