//! Tests of baking, searching and walking, through the public API.

mod doors;
mod stage;
mod walking;
