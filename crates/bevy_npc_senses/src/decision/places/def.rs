//! What a place query looks for.

use serde::{Deserialize, Serialize};

use crate::defs::{Checked, DefName, apply, def_kind, documented};

/// The most tests in one list.
const MOST_TESTS: usize = 32;

def_kind! {
    /// A question about where to stand. The answer can be reached, and is nobody else's place.
    #[doc(alias = "EQS")]
    pub struct PlaceDef in "places" {
        /// What the candidates lie round.
        around: Anchor = Anchor::Me,
        /// Where they lie.
        candidates: Candidates = Candidates::Ground,
        /// Metres from that within which they lie.
        radius: f32 = 10.0 => 0.5..=200.0,
        /// Metres between them. It is widened if there would be over 1,000.
        spacing: f32 = 1.5 => 0.25..=50.0,
        /// Metres of walking, beyond the straight way to the farthest candidate, that it will go.
        detour: f32 = 10.0 => 0.0..=200.0,
        /// Metres round another's place, or round an ally, in which no place will do.
        personal_space: f32 = 1.0 => 0.0..=100.0,
        /// The tests that a place must pass.
        must: Vec<PlaceTest> = Vec::new() => Checked("up to 32", |tests: &Vec<_>| check_length(tests.len())),
        /// Tests, each with its weight. The place with the highest weighted sum wins, and of equals the nearest.
        prefer: Vec<(PlaceTest, f32)> = Vec::new() => Checked("up to 32", |terms: &Vec<_>| check_length(terms.len())),
    }
}

fn check_length(length: usize) -> Result<(), String> {
    match length {
        ..=MOST_TESTS => Ok(()),
        _ => Err(format!("has {length} tests; the limit is {MOST_TESTS}")),
    }
}

/// Something that the asker knows the place of.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// Where it stands.
    Me,
    /// Where it last knew its enemy to be, or else whoever it most suspects.
    Enemy,
    /// The point that it is looking into.
    Task,
    /// Its post.
    Post,
    /// Its leader, if it is a companion.
    Leader,
}

/// Where a query's candidates lie.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Candidates {
    /// All over the ground within the radius.
    Ground,
    /// On a ring at the radius.
    Ring,
    /// At each [`PlaceMark`](super::PlaceMark) of this name within the radius.
    Marked(DefName),
    /// At each cover spot within the radius.
    Cover,
    /// Wherever, within the radius, its faction's searchers think that their quarry may be.
    Search,
    /// Where the behaviour that asks has put them. The built-in queries have this, and ignore any other.
    Offered,
}

/// Scores a place from 0 to 1. As a `must`, it is passed by half or more. Distances are in metres.
///
/// A test that keeps away from something unknown is passed, and one that seeks it is failed.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PlaceTest {
    /// 1 where it stands, and 0 at the longest walk that the query allows.
    ShortWalk,
    /// The walk is no longer than this.
    WalkUnder(f32),
    /// 1 at it, and 0 at twice the query's radius.
    Near(Anchor),
    /// The reverse.
    FarFrom(Anchor),
    /// No farther from it than this.
    Within(Anchor, f32),
    /// At least this far from it.
    Beyond(Anchor, f32),
    /// Someone standing there could not see the asker's head or waist.
    HiddenFrom(Anchor),
    /// The asker would have a clear line of sight to it.
    InSightOf(Anchor),
    /// No wall or ally would be in the way of a shot at it.
    LineOfFire(Anchor),
    /// The walk does not pass within this distance of it.
    KeepsClear(Anchor, f32),
    /// 1 in the dark, and 0 in full light.
    Dark,
    /// The reverse.
    Lit,
    /// A half at the asker's own height, and 1 at half the radius above that.
    High,
    /// 1 at this distance from the nearest ally or ally's place, and 0 on it.
    ApartFromAllies(f32),
    /// How likely the quarry is to be there, for the candidates of a `Search`. For others it is 1.
    Likely,
    /// At least the first distance from any door, and from any opening that is narrower than the second.
    ClearOfDoorways(f32, f32),
    /// For a companion: neither in its leader's way nor in its line of fire.
    OutOfLeadersWay,
    /// For a companion: in the field of view of no enemy that it knows of.
    Unwatched,
    /// For a companion: 1 if all of the walk is so, and less the more of it is not.
    UnwatchedWalk,
    /// For a companion: behind something, for every enemy that it knows of.
    HiddenFromAll,
    /// The tests and the score of the behaviour that asks. They always count, so a def need not name this.
    Suits,
    /// One that the game has added to [`PlaceTests`](super::PlaceTests).
    Custom(DefName),
}

impl PlaceTest {
    pub(super) fn needs_walk(self) -> bool {
        matches!(
            self,
            Self::ShortWalk
                | Self::WalkUnder(_)
                | Self::KeepsClear(..)
                | Self::UnwatchedWalk
                | Self::Custom(_)
        )
    }

    /// Metres within which it minds allies.
    pub(super) fn spacing(&self) -> Option<f32> {
        if let Self::ApartFromAllies(metres) = self { Some(*metres) } else { None }
    }

    /// Whether it needs rays or a route, and so is tried last, and only on places that could still win.
    pub(super) fn is_costly(self) -> bool {
        use PlaceTest::*;
        matches!(
            self,
            HiddenFrom(_)
                | InSightOf(_)
                | LineOfFire(_)
                | KeepsClear(..)
                | Dark
                | Lit
                | ClearOfDoorways(..)
                | Unwatched
                | UnwatchedWalk
                | HiddenFromAll
                | Custom(_)
        )
    }
}
