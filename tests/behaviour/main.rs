//! Whole-app tests: a headless `App` with real Rapier and a real navmesh.

mod awareness;
mod bad_defs;
mod combat;
mod cover;
mod defs;
mod diagnostics;
mod doors;
mod flock;
mod hearing;
mod hot_reload;
mod interest;
mod layers;
mod machines;
mod navigation;
mod own_activity;
mod priority;
mod replay;
mod roles;
mod routine;
mod saves;
mod search;
mod setup;
mod sight;
mod storm;
mod subsets;
mod tools;
