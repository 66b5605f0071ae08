//! A playtester: it makes up ordinary games, plays them, looks for what a player would call a bug,
//! and shrinks each to a small scenario file. See `docs/playtesting.md`.

mod campaign;
mod causes;
mod generate;
mod judge;
mod plan;
mod play;
mod recording;
mod shortcuts;
mod shrink;
mod solid;

pub use self::{
    campaign::{Campaign, Failure, summary},
    generate::{generate, generate_town},
    judge::{CHECKS, Check, Finding, judge},
    plan::{
        Action, Actor, ActorKind, Area, Block, DoorLeaf, Fitting, Layout, Link, Moves, Part, Plan,
        Prop,
    },
    play::{play, play_in_full},
    recording::{AnyState, Body, Character, Deed, DoorUse, Frame, Recording, ShotFired, tick_at},
    shrink::shrink,
};
