//! One round: loading, playing, winning or losing, and starting again.

use std::{collections::VecDeque, fmt, time::Duration};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_npc_senses::{
    prelude::*,
    save::{SaveAppExt, Snapshot},
    scenario::{Happening, Level, LevelBlock},
    senses::Restricted,
};
use bevy_rapier3d::{
    plugin::context::{
        RapierContextColliders, RapierContextJoints, RapierContextSimulation, RapierRigidBodySet,
    },
    prelude::Collider,
};
use serde::{Deserialize, Serialize};

use super::{Demo, Intent, Options};

/// Seconds after which a headless round is given up.
pub(super) const LONGEST: f32 = 900.0;
/// Lines of the story that are kept.
const STORY_LENGTH: usize = 20_000;

/// Runs at the start of each round, once the level and its navmesh are there.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setup;

/// A demo's parts of a tick. They run only while the round is being played.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// In `FixedPreUpdate`, with `--autoplay` only: the scripted player fills [`Intent`].
    Script,
    /// In `FixedPreUpdate`, after that: the player's actions take effect.
    Act,
    /// In `FixedPostUpdate`: damage, winning and losing.
    Rules,
}

/// The demo's level.
#[derive(Resource, Deref)]
pub struct Layout(pub Level);

/// Despawned when the round restarts. What has a `SimId` or a `Collider` goes without this.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct InRound;

/// How a round ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Whether the player won.
    pub won: bool,
    /// A sentence that says why.
    pub why: String,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "The player {}. {}", if self.won { "wins" } else { "loses" }, self.why)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Due,
    Loading,
    Begun,
}

/// The round being played.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Round {
    phase: Phase,
    seconds: f64,
    outcome: Option<Outcome>,
}

impl Round {
    /// Ends the round in the player's favour, unless it is already over.
    pub fn win(&mut self, why: impl Into<String>) {
        self.outcome.get_or_insert(Outcome { won: true, why: why.into() });
    }

    /// Ends the round against the player, unless it is already over.
    pub fn lose(&mut self, why: impl Into<String>) {
        self.outcome.get_or_insert(Outcome { won: false, why: why.into() });
    }

    /// Starts again on the next frame.
    pub fn restart(&mut self) {
        self.phase = Phase::Due;
    }

    /// How it ended, if it has.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Seconds played.
    pub fn seconds(&self) -> f32 {
        self.seconds as f32
    }

    /// Whether [`Setup`] has run.
    pub fn has_begun(&self) -> bool {
        self.phase == Phase::Begun
    }

    /// Whether it has begun, and is not over.
    pub fn is_playing(&self) -> bool {
        self.has_begun() && self.outcome.is_none()
    }
}

/// What has happened this round: the library's journal, and the demo's own lines.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Story {
    lines: VecDeque<(f32, String)>,
    untimed: Vec<String>,
}

impl Story {
    /// Adds a sentence.
    pub fn tell(&mut self, sentence: impl Into<String>) {
        self.untimed.push(sentence.into());
    }

    /// Each sentence, after its time in seconds.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = (f32, &str)> {
        self.lines.iter().map(|(seconds, line)| (*seconds, line.as_str()))
    }
}

/// What holds the clock. It stops between two ticks, however many the frame had left.
#[derive(Resource, Default)]
pub(super) struct Brake {
    pub paused: bool,
    /// Seconds into the round.
    pub stop_at: Option<f32>,
    /// Seconds into the round up to which ticks run without waiting for frames.
    pub skip_to: Option<f32>,
}

impl Brake {
    pub fn holds(&self, round: &Round) -> bool {
        let at_stop = self.stop_at.is_some_and(|stop| round.seconds() >= stop);
        round.has_begun() && (self.paused || at_stop || round.outcome.is_some())
    }
}

/// Everything that can be saved, as it was before the first round.
#[derive(Resource)]
struct Pristine(Snapshot);

pub(super) fn plugin<D: Demo>(app: &mut App) {
    let playing = |round: Res<Round>| round.is_playing();
    let script = Turn::Script.run_if(|options: Res<Options>| options.autoplay);
    let end_tick = (keep_time::<D>.run_if(|round: Res<Round>| round.has_begun()), begin, brake);
    app.init_resource::<Round>()
        .init_resource::<Story>()
        .init_resource::<Brake>()
        .save_resource::<Round>("round")
        .save_resource::<Story>("story")
        .init_schedule(Setup)
        .configure_sets(FixedPreUpdate, (script, Turn::Act).chain().run_if(playing))
        .configure_sets(FixedPostUpdate, Turn::Rules.run_if(playing))
        .add_systems(First, (load, set_clock).chain().before(bevy::time::TimeSystems))
        .add_systems(FixedLast, end_tick.chain());
}

/// Puts the world back as it was at first, so that a restarted round replays exactly.
fn load(world: &mut World) -> Result {
    if world.resource::<Round>().phase != Phase::Due || !world.resource::<Defs>().is_ready() {
        return Ok(());
    }
    let pristine = match world.remove_resource::<Pristine>() {
        Some(pristine) => pristine,
        None => Pristine(Snapshot::take(world)?),
    };
    pristine.0.restore(world)?;
    world.insert_resource(pristine);
    let mut leftovers = world.query_filtered::<Entity, Or<(
        With<Collider>,
        With<LevelBlock>,
        With<Restricted>,
        With<InRound>,
    )>>();
    for entity in leftovers.iter(world).collect::<Vec<_>>() {
        _ = world.try_despawn(entity);
    }
    reset_physics(world);
    world.insert_resource(Simulation::seeded(world.resource::<Options>().seed));
    world.insert_resource(Round { phase: Phase::Loading, ..default() });
    world.resource_mut::<Brake>().paused = false;
    world.resource_scope(|world, layout: Mut<Layout>| {
        layout.spawn(&mut world.commands());
    });
    world.flush();
    Ok(())
}

/// Rapier's results depend on the order of its handles, and so on all that it has ever held.
fn reset_physics(world: &mut World) {
    let mut contexts = world.query_filtered::<Entity, With<RapierContextSimulation>>();
    for context in contexts.iter(world).collect::<Vec<_>>() {
        world.entity_mut(context).insert((
            RapierContextSimulation::default(),
            RapierContextColliders::default(),
            RapierContextJoints::default(),
            RapierRigidBodySet::default(),
        ));
    }
}

fn set_clock(
    (round, brake): (Res<Round>, Res<Brake>),
    mut clock: ResMut<Time<Virtual>>,
    mut ticks: ResMut<Time<Fixed>>,
) {
    if round.phase == Phase::Due || brake.holds(&round) {
        return clock.pause();
    }
    clock.unpause();
    if round.phase == Phase::Loading {
        ticks.accumulate_overstep(Duration::from_secs(1));
    } else if brake.skip_to.is_some() {
        ticks.accumulate_overstep(Duration::from_secs_f32(LONGEST));
    }
}

fn keep_time<D: Demo>(
    mut happenings: MessageReader<Happening>,
    (mut round, mut story, mut intent): (ResMut<Round>, ResMut<Story>, ResMut<Intent>),
    time: Res<Time<Fixed>>,
) {
    round.seconds += time.timestep().as_secs_f64();
    intent.end_tick();
    let Story { lines, untimed } = &mut *story;
    let news = happenings.read().filter(|happening| D::is_news(&happening.event));
    let told = untimed.drain(..).chain(news.map(|happening| happening.event.to_string()));
    lines.extend(told.map(|line| (round.seconds(), line)));
    lines.drain(..lines.len().saturating_sub(STORY_LENGTH));
}

fn begin(world: &mut World) {
    if world.resource::<Round>().phase == Phase::Loading
        && world.resource::<Navigation>().is_settled()
    {
        world.resource_mut::<Round>().phase = Phase::Begun;
        world.resource_mut::<Messages<Happening>>().clear();
        world.run_schedule(Setup);
    }
}

fn brake(round: Res<Round>, mut brake: ResMut<Brake>, mut ticks: ResMut<Time<Fixed>>) {
    if !round.has_begun() {
        return;
    }
    let skipped = brake.skip_to.take_if(|to| round.seconds() >= *to || !round.is_playing());
    if skipped.is_some() || round.seconds == 0.0 || brake.holds(&round) {
        let left = ticks.overstep();
        ticks.discard_overstep(left);
    }
}
