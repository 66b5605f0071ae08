//! Whole-app tests: a headless `App` with real Rapier and a real navmesh.

mod cover;
mod flock;
mod tools;
