//! Tests of baking, searching and walking, through the public API.

mod areas;
mod baking;
mod coasting;
mod doors;
mod import;
mod measure;
mod narrow_ways;
mod one_way;
mod peers;
mod places;
mod random_level;
mod reference;
mod searching;
mod stage;
mod truth;
mod updating;
mod walking;
