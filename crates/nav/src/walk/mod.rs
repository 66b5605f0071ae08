//! Walking a path among other bodies.

mod avoid;
mod clearing;
mod crowd;
mod journey;
mod steer;
mod walker;

pub use crowd::{Body, Crowd};
pub use walker::{Progress, Walker};
