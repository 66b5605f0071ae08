//! Walking a path among other bodies.

mod anti_jitter;
mod avoid;
mod cells;
mod crowd;
mod follower;
mod free_circle;
mod held_up;
mod link;
mod right_of_way;
mod steer;
mod turns;
mod walker;

pub use crowd::{Body, Crowd};
pub use walker::{Progress, Walker};
