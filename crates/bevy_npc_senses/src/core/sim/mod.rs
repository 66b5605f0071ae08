//! What every layer shares: the stages of a tick, the clock, identities and poses.

mod carrier;
mod detail;
mod drift;
mod frame;
mod grid;
pub(crate) mod identity;
mod neighbours;
mod pace;
mod parallel;
mod plugin_needs;
mod pose;
mod step;
mod who;

use bevy::{ecs::system::SystemChangeTick, prelude::*};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::detail::{InTurn, Turns};
pub(crate) use self::{
    carrier::Carries, detail::TurnTakers, drift::Drift, frame::Mount, identity::insert_from_scenes,
    pace::Pace, parallel::map_parallel,
};
pub use self::{
    detail::{DetailAnchor, DetailSettings, LowDetail},
    frame::{BodyFrame, Poses},
    grid::Grid,
    identity::{SimId, SimIndex},
    neighbours::{Neighbour, Neighbours},
    parallel::{Effort, Outbox, for_each_due, for_each_parallel},
    plugin_needs::PluginNeeds,
    pose::{Condition, Pose, Suspended},
    step::AddToStep,
    who::Who,
};
pub use crate::problems::Problems;
use crate::{
    defs::{Defs, DefsPlugin},
    physics::{self, WallSettings},
};

/// The stages of one tick. They run in this order in `FixedUpdate`, after any physics there.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NpcStage {
    /// The clock, poses and navmesh catch up with the world.
    Prepare,
    /// Interest points appear, move and expire.
    Emit,
    /// Sight, hearing and smell. A game's own senses go here.
    Sense,
    /// Awareness and memory take in what was sensed.
    Remember,
    /// Characters take tasks and are given roles.
    Assign,
    /// State machines. A game's own behaviours go here.
    Decide,
    /// Paths are planned and doors are worked.
    Navigate,
    /// Bodies and heads move, and state changes are announced.
    Move,
}

impl NpcStage {
    /// Every stage, in order.
    pub const ALL: &[Self] = &[
        Self::Prepare,
        Self::Emit,
        Self::Sense,
        Self::Remember,
        Self::Assign,
        Self::Decide,
        Self::Navigate,
        Self::Move,
    ];
}

/// The steps of [`NpcStage::Prepare`]. They run in the order `Poses`, `Bodies`, `Mesh`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(hidden)]
pub enum PrepareSet {
    /// After it, the clock, [`Pose`] and [`Neighbours`] are current.
    Poses,
    /// After it, the navmesh and agents' places on it are.
    Mesh,
    /// Defs are applied to bodies.
    Bodies,
}

/// The stock systems of [`PrepareSet::Poses`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Posing;

/// Before those, it is settled whose turn it is among those in low detail.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TakingTurns;

/// The steps of [`NpcStage::Decide`], in order, so that what they spawn gets the same ids each run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecideSet {
    /// Brains, and other behaviours that may hand a character's fighting to another.
    Lead,
    /// Those that may take it over: a game's own tactics.
    Tactics,
    /// All others.
    Rest,
}

/// The clock and the seed. The same seed and inputs give the same run.
#[derive(Resource, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
pub struct Simulation {
    seed: u64,
    tick: u64,
    now: f64,
    dt: f32,
    last_id: u64,
}

impl Simulation {
    /// A run from its start. Insert it before spawning characters, or once they are all despawned.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..default() }
    }

    /// The seed of all randomness.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Ticks run so far.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Seconds run so far.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// Seconds in a tick.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Seconds since an earlier [`Self::now`].
    pub fn since(&self, time: f64) -> f32 {
        (self.now - time) as f32
    }

    /// True on one tick in each `seconds`. Ids take turns, which spreads periodic work evenly.
    #[inline]
    pub fn every(&self, seconds: f32, id: SimId) -> bool {
        self.turns(seconds)(id)
    }

    /// [`Self::every`] for one interval, worked out once for many ids.
    #[inline]
    #[doc(hidden)]
    pub fn turns(&self, seconds: f32) -> impl Fn(SimId) -> bool + Copy + use<> {
        let (tick, period) = (self.tick, self.period(seconds));
        move |id| (tick + id.0).is_multiple_of(period)
    }

    /// Seconds until [`Self::every`] is next true, after this tick.
    pub(crate) fn until_turn(&self, seconds: f32, id: SimId) -> f32 {
        let period = self.period(seconds);
        (period - (self.tick + id.0) % period) as f32 * self.dt
    }

    #[inline]
    fn period(&self, seconds: f32) -> u64 {
        u64::from((seconds / self.dt) as u32).max(1)
    }

    /// A random stream that depends only on the seed, the tick, `id` and `purpose`. It has no
    /// state to save, and asking twice in a tick gives the same stream.
    pub fn rng(&self, id: SimId, purpose: &str) -> Pcg32 {
        let words = [self.tick, id.0].into_iter().chain(purpose.bytes().map(u64::from));
        Pcg32::seed_from_u64(words.fold(mix(self.seed, 0), mix))
    }
}

/// Folds a word into a hash that is the same in every run and release, unlike the standard one.
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mixed = (hash ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ (mixed >> 29)
}

/// Caps on work per tick. They count work, never time, so that runs repeat exactly.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct Budgets {
    /// Rays cast for sight.
    pub sight_rays: usize,
    /// How many times as often a near or alert pair is looked at when rays run short.
    pub urgent_share: u32,
    /// Metres within which a pair counts as near.
    pub near_distance: f32,
    /// Listeners that one noise or smell is offered to, nearest first. The rest follow as it gets to
    /// them, at [`Self::sound_speed`]. `usize::MAX` lifts the cap.
    #[reflect(default = "usual_listeners")]
    pub listeners: usize,
    /// Metres a second, in a straight line, for those past the nearest [`Self::listeners`].
    #[reflect(default = "usual_sound_speed")]
    pub sound_speed: f32,
    /// Searches for agents' paths.
    pub paths: usize,
    /// Paths of each kind that need no search of their own: straight ones, and those of a crowd that
    /// is bound for one place.
    #[reflect(default = "usual_quick_paths")]
    pub quick_paths: usize,
    /// Investigators chosen. Each choice is one flood of the navmesh.
    pub elections: usize,
    /// Searchers who pick a new place to look. Each pick is one flood of the navmesh.
    pub search_picks: usize,
    /// Place queries answered. Each is one flood of the navmesh, and some rays.
    #[reflect(default = "usual_place_queries")]
    pub place_queries: usize,
    /// Characters who turn to the next thing in their schedules. A whole town's change of shift is spread out so.
    #[reflect(default = "usual_schedule_changes")]
    pub schedule_changes: usize,
    /// Props chosen, each by a few searches for a path. As many characters catch up with time that was skipped.
    #[reflect(default = "usual_prop_choices")]
    pub prop_choices: usize,
    /// Seconds between a lasting noise or smell's checks for newcomers.
    pub recheck_interval: f32,
    /// Agents, or guards, past which they are a crowd: those with room coast, and routines are seen
    /// to at intervals. Senses and reactions are never put off. `usize::MAX` switches it off.
    #[reflect(default = "usual_crowd")]
    pub crowd: usize,
    /// Metres a second that others are taken to stay under. An agent in a crowd coasts only for as
    /// long as nobody so fast, and too far off to be minded, could get to it.
    #[reflect(default = "usual_top_speed")]
    pub top_speed: f32,
    /// Seconds between checks of its post or patrol by a guard in a crowd.
    #[reflect(default = "usual_routine_interval")]
    pub routine_interval: f32,
}

fn usual_place_queries() -> usize {
    2
}

fn usual_schedule_changes() -> usize {
    8
}

fn usual_prop_choices() -> usize {
    32
}

fn usual_crowd() -> usize {
    256
}

fn usual_top_speed() -> f32 {
    8.0
}

fn usual_routine_interval() -> f32 {
    0.125
}

fn usual_listeners() -> usize {
    256
}

fn usual_sound_speed() -> f32 {
    343.0
}

fn usual_quick_paths() -> usize {
    256
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            sight_rays: 512,
            urgent_share: 5,
            near_distance: 10.0,
            listeners: usual_listeners(),
            sound_speed: usual_sound_speed(),
            paths: 32,
            quick_paths: usual_quick_paths(),
            elections: 4,
            search_picks: 1,
            place_queries: usual_place_queries(),
            schedule_changes: usual_schedule_changes(),
            prop_choices: usual_prop_choices(),
            recheck_interval: 0.25,
            crowd: usual_crowd(),
            top_speed: usual_top_speed(),
            routine_interval: usual_routine_interval(),
        }
    }
}

/// The schedule, clock, identities and poses. Every other plugin here needs it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SimulationPlugin;

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Problems>()
            .init_resource::<Defs>()
            .init_resource::<Simulation>()
            .init_resource::<SimIndex>()
            .init_resource::<Budgets>()
            .init_resource::<DetailSettings>()
            .init_resource::<Turns>()
            .init_resource::<WallSettings>();
        PluginNeeds::of::<Self>(app);
        app.register_type::<(BodyFrame, Condition, Pose, identity::SaveKey, Suspended)>()
            .register_type::<(Budgets, DetailAnchor, DetailSettings, Simulation, WallSettings)>()
            .add_plugins((drift::plugin, neighbours::plugin, physics::plugin));
        insert_from_scenes::<SimId>(app);
        for pair in NpcStage::ALL.windows(2) {
            app.configure_sets(FixedUpdate, pair[0].before(pair[1]));
        }
        for &stage in NpcStage::ALL {
            app.configure_sets(
                FixedUpdate,
                stage
                    .after(physics::PhysicsStep::Writeback)
                    .run_if(|defs: Res<Defs>| defs.is_ready()),
            );
        }
        let behaviours = (DecideSet::Lead, DecideSet::Tactics, DecideSet::Rest);
        let catching_up = (PrepareSet::Poses, PrepareSet::Bodies, PrepareSet::Mesh);
        let prepare = (
            advance_clock,
            pose::read_poses,
            neighbours::list_neighbours,
            carrier::find_carriers,
            carrier::check_feet,
        );
        let turns = (detail::wake_the_disturbed, detail::list_turns).chain().in_set(TakingTurns);
        app.add_to_step(PrepareSet::Poses, turns.before(Posing));
        // Reading def files takes a varying number of frames, in which physics must not run ahead.
        let ticks =
            RunFixedMainLoopSystems::FixedMainLoop.run_if(|defs: Res<Defs>| defs.is_ready());
        app.configure_sets(RunFixedMainLoop, ticks);
        app.configure_sets(FixedUpdate, behaviours.chain().in_set(NpcStage::Decide))
            .configure_sets(FixedUpdate, catching_up.chain().in_set(NpcStage::Prepare))
            .add_systems(PreStartup, use_built_in_defs.run_if(not(resource_exists::<DefsPlugin>)))
            .add_systems(PostStartup, (physics::check_physics, step::heed_outer_sets))
            .add_to_step(PrepareSet::Poses, prepare.chain().in_set(Posing));
    }
}

fn use_built_in_defs(mut defs: ResMut<Defs>) {
    defs.start_without_files();
}

fn advance_clock(
    (mut sim, mut index): (ResMut<Simulation>, ResMut<SimIndex>),
    time: Res<Time<Fixed>>,
    change_tick: SystemChangeTick,
) {
    index.last_seen = change_tick.this_run();
    sim.tick += 1;
    sim.now += time.timestep().as_secs_f64();
    sim.dt = time.timestep().as_secs_f32();
}
