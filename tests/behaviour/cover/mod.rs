//! Cover spots and gunmen.

mod choosing;
mod firefights;
mod repeating;
mod spots;
mod squads;
mod states;

use bevy::prelude::*;
use bevy_npc_senses::{cover::*, machine::StateChanged, prelude::*};
use npc_senses_tests::{Stage, at};

/// Where the player stands, north of everything else.
const NORTH: Vec3 = at(0.0, -11.0);
/// Where a gunman starts, in plain view of the player.
const SOUTH: Vec3 = at(2.0, 5.0);

/// The words that these tests add to the stage.
trait Fights {
    /// An empty floor 25 m square.
    fn yard() -> Self;
    /// A crate 1.1 m high, `width` metres from west to east.
    fn crate_at(&mut self, place: Vec3, width: f32) -> Entity;
    /// A gunman who faces north.
    fn gunman_at(&mut self, place: Vec3) -> Entity;
    fn cover_of(&self, gunman: Entity) -> Option<Cover>;
    /// Runs until a gunman is hiding, and gives the cover that he is in.
    fn run_until_hidden(&mut self, gunman: Entity) -> Cover;
    /// Runs until a gunman changes state, and gives the new state and the reason.
    fn next_state(&mut self, gunman: Entity, limit: f32) -> (GunmanState, String);
    fn shots_by(&self, gunman: Entity) -> usize;
}

impl Fights for Stage {
    fn yard() -> Self {
        let mut stage = Stage::floor(24.5);
        stage.record::<StateChanged>();
        stage
    }

    fn crate_at(&mut self, place: Vec3, width: f32) -> Entity {
        self.block(place.with_y(0.55), Vec3::new(width, 1.1, 1.0))
    }

    fn gunman_at(&mut self, place: Vec3) -> Entity {
        self.character(Gunman::default(), place, Vec3::NEG_Z)
    }

    fn cover_of(&self, gunman: Entity) -> Option<Cover> {
        self.get::<CoverSeeker>(gunman).cover().copied()
    }

    #[track_caller]
    fn run_until_hidden(&mut self, gunman: Entity) -> Cover {
        self.run_until(15.0, |stage| stage.get::<Stance>(gunman).taking_cover);
        self.run_for(0.6).cover_of(gunman).expect("he holds a spot")
    }

    #[track_caller]
    fn next_state(&mut self, gunman: Entity, limit: f32) -> (GunmanState, String) {
        let before = self.state_of::<GunmanState>(gunman);
        self.run_until(limit, |stage| stage.state_of::<GunmanState>(gunman) != before);
        let machine = self.get::<Machine<GunmanState>>(gunman);
        (machine.state(), machine.reason().to_owned())
    }

    fn shots_by(&self, gunman: Entity) -> usize {
        self.messages::<Shot>().filter(|shot| shot.shooter == gunman).count()
    }
}

/// A gunman and a player with one crate between them.
struct Duel {
    stage: Stage,
    gunman: Entity,
    player: Entity,
    cover: Entity,
}

impl Duel {
    fn new() -> Self {
        let mut stage = Stage::yard();
        let cover = stage.crate_at(Vec3::ZERO, 1.5);
        stage.settle();
        Self { gunman: stage.gunman_at(SOUTH), player: stage.player_at(NORTH), cover, stage }
    }

    #[track_caller]
    fn in_state(state: GunmanState) -> Self {
        let mut duel = Self::new();
        duel.stage.run_until_state(duel.gunman, state, 15.0);
        duel
    }
}
