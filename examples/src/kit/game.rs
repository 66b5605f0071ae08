//! A demo with no window, stepped by hand: for tests and `--headless`.

use std::{io::Write, marker::PhantomData, time::Duration};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, time::TimeUpdateStrategy};

use super::{
    Demo, Layout, Options, Outcome, Round, Story, launch,
    round::{Brake, LONGEST},
};

/// Frames that loading may take before it counts as stuck. Each waits at least a millisecond.
const PATIENCE: usize = 60_000;

/// A demo with no window. It is handed over at 0 seconds, with [`Setup`](super::Setup) run.
pub struct Game<D> {
    app: App,
    /// The lengths of frames, used in turn.
    frames: Vec<Duration>,
    demo: PhantomData<D>,
}

impl<D: Demo> Game<D> {
    /// A game with the demo's own flags at their defaults.
    pub fn new(options: Options) -> Self {
        Self::with_flags(options, default())
    }

    /// A game with these flags.
    ///
    /// # Panics
    /// If the level cannot be read.
    pub fn with_flags(options: Options, flags: D::Flags) -> Self {
        let layout = options.layout::<D>().unwrap_or_else(|fault| panic!("{fault}"));
        Self::assemble(App::new(), options, flags, layout)
    }

    pub(super) fn assemble(
        mut app: App,
        options: Options,
        flags: D::Flags,
        layout: Layout,
    ) -> Self {
        let assets = options.asset_plugin();
        let threads = options.threads.map_or(1, usize::from);
        let mut task_pool_options = TaskPoolOptions::default();
        (task_pool_options.compute.min_threads, task_pool_options.compute.max_threads) =
            (threads, threads);
        app.add_plugins((
            MinimalPlugins.set(TaskPoolPlugin { task_pool_options }),
            assets,
            TransformPlugin,
        ));
        launch::add_rules::<D>(&mut app, options, flags, layout);
        // A tick's systems form one chain, so handing each to another thread only adds delay.
        for (_, schedule) in
            app.world_mut().resource_mut::<Schedules>().iter_mut().filter(|_| threads == 1)
        {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.finish();
        app.cleanup();
        let mut game = Self { app, frames: Vec::new(), demo: PhantomData }.at_fps(4.0);
        game.wait_for_round();
        game
    }

    /// Sets the frame rate, 4 or more. The default of 4 spends least on frames.
    pub fn at_fps(self, fps: f32) -> Self {
        self.with_frames([1.0 / fps])
    }

    /// Uses frames of these lengths in turn, in seconds.
    pub fn with_frames(self, seconds: impl IntoIterator<Item = f32>) -> Self {
        Self { frames: seconds.into_iter().map(Duration::from_secs_f32).collect(), ..self }
    }

    /// The world, to look at.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    /// The world, to meddle with between ticks.
    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// The entity with this `Name`.
    ///
    /// # Panics
    /// If there is none.
    pub fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world_mut().query::<(Entity, &Name)>();
        let found = names.iter(self.world()).find(|(_, other)| other.as_str() == name);
        found.unwrap_or_else(|| panic!("nothing is called \"{name}\"")).0
    }

    /// The round: its time and outcome.
    pub fn round(&self) -> &Round {
        self.world().resource()
    }

    /// Plays until the first tick this many seconds into the round, or until the round ends.
    pub fn play_until(&mut self, seconds: f32) -> &mut Self {
        self.world_mut().resource_mut::<Brake>().stop_at = Some(seconds);
        while !self.world().resource::<Brake>().holds(self.round()) {
            self.frame();
        }
        self
    }

    /// Plays this many seconds more, or until the round ends.
    pub fn play_for(&mut self, seconds: f32) -> &mut Self {
        self.play_until(self.round().seconds() + seconds)
    }

    /// Plays to the end. `None` if there is none in a quarter of an hour.
    pub fn play_out(&mut self) -> Option<Outcome> {
        self.play_until(LONGEST).round().outcome().cloned()
    }

    /// Pauses as the pause key does, for this many frames.
    pub fn pause_for(&mut self, frames: usize) -> &mut Self {
        *self.world_mut().resource_mut() = Brake { paused: true, ..default() };
        (0..frames).for_each(|_| self.frame());
        self.world_mut().resource_mut::<Brake>().paused = false;
        self
    }

    /// Restarts as the restart key does.
    pub fn restart(&mut self) -> &mut Self {
        self.world_mut().resource_mut::<Round>().restart();
        self.wait_for_round();
        self
    }

    /// The story so far, a timed sentence to a line.
    pub fn transcript(&self) -> String {
        self.transcript_after(-1.0)
    }

    fn transcript_after(&self, time: f32) -> String {
        let lines = self.world().resource::<Story>().lines().filter(|(seconds, _)| *seconds > time);
        lines.map(|(seconds, line)| format!("{seconds:7.2}  {line}\n")).collect()
    }

    /// Prints the story as it unfolds, and the outcome. Stops if nobody is reading any more.
    pub(super) fn narrate_until(&mut self, seconds: f32) {
        let mut out = std::io::stdout();
        while self.round().is_playing() && self.round().seconds() < seconds {
            let told = self.round().seconds();
            self.play_until(seconds.min(told + 1.0));
            if write!(out, "{}", self.transcript_after(told)).is_err() {
                return;
            }
        }
        let ending = self.round().outcome().map_or("Nobody has won.".into(), ToString::to_string);
        _ = writeln!(out, "{:7.2}  {ending}", self.round().seconds());
    }

    fn wait_for_round(&mut self) {
        for _ in 0..PATIENCE {
            self.frame();
            if self.round().has_begun() {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("the defs or the navmesh never finished loading");
    }

    fn frame(&mut self) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(self.frames[0]));
        self.frames.rotate_left(1);
        self.app.update();
    }
}
