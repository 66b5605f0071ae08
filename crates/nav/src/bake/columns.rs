//! What is solid above each cell.

const END: u32 = u32::MAX;

/// A solid stretch of a column, in metres.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub bottom: f32,
    pub top: f32,
    /// The highest surface in it that is flat enough to walk on; minus infinity if none is.
    pub ground: f32,
}

impl Span {
    pub const EMPTY: Self = Self::steep(f32::INFINITY, f32::NEG_INFINITY);

    pub const fn steep(bottom: f32, top: f32) -> Self {
        Self { bottom, top, ground: f32::NEG_INFINITY }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            bottom: lower(self.bottom, other.bottom),
            top: higher(self.top, other.top),
            ground: higher(self.ground, other.ground),
        }
    }
}

// Unlike `f32::min` and `max`, these are single instructions: nothing here is NaN.
pub(super) fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

pub(super) fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A square of columns, each a list of spans from the bottom up.
pub(super) struct Columns {
    pub side: i32,
    pub headroom: f32,
    first: Vec<u32>,
    spans: Vec<(Span, u32)>,
}

impl Columns {
    pub fn new(side: i32, headroom: f32) -> Self {
        let count = (side * side) as usize;
        Self { side, headroom, first: vec![END; count], spans: Vec::with_capacity(count) }
    }

    /// Adds a span. Gaps too low to stand in become solid, so every top has headroom.
    pub fn add(&mut self, column: usize, mut span: Span) {
        let (mut below, mut above, mut spare) = (END, self.first[column], END);
        while let Some(&(other, next)) = self.spans.get(above as usize) {
            if other.bottom - span.top >= self.headroom {
                break;
            }
            if span.bottom - other.top >= self.headroom {
                below = above;
            } else {
                span = span.union(other);
                spare = above;
            }
            above = next;
        }
        if let Some(slot) = self.spans.get_mut(spare as usize) {
            *slot = (span, above);
        } else {
            spare = self.spans.len() as u32;
            self.spans.push((span, above));
        }
        match self.spans.get_mut(below as usize) {
            Some((_, next)) => *next = spare,
            None => self.first[column] = spare,
        }
    }

    /// Each span of a column, with the height of the ceiling over it.
    pub fn spans(&self, column: usize) -> impl Iterator<Item = (Span, f32)> {
        let mut at = self.first[column];
        std::iter::from_fn(move || {
            let (span, next) = *self.spans.get(at as usize)?;
            at = next;
            let ceiling = self.spans.get(at as usize).map_or(f32::INFINITY, |(s, _)| s.bottom);
            Some((span, ceiling))
        })
    }
}
