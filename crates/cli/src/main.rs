//! `npc-senses`.

fn main() {}
