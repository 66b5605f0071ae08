//! Walking a path among other bodies.

mod avoid;
mod cells;
mod crowd;
mod follower;
mod free_circle;
mod link;
mod manners;
mod poise;
mod steer;
mod turns;
mod walker;

pub use crowd::{Body, Crowd};
pub use walker::{Progress, Walker};
