//! Levels and scenarios in RON, and a journal of what happens in any game.
//!
//! A scenario is a level, actors, a timeline of inputs and expectations. The same file runs in a
//! test, from the command line and in a window:
//!
//! ```
//! use bevy_npc_senses::{prelude::*, scenario::*};
//!
//! let text = r#"(
//!     seconds: 3.0,
//!     level: (boxes: [(center: (0, -0.5, 0), size: (20, 1, 20))]),
//!     actors: [(name: "ann", kind: Guard, at: (0, 0, 0))],
//!     timeline: [(1.0, Emit(def: "flush", at: (5, 0, 5)))],
//!     expect: [Role(actor: "ann", role: Investigator, at: 2.0)],
//! )"#;
//! let mut app = headless_app(1);
//! let scenario = Scenario::parse("flush.scenario.ron", text, &mut app.world_mut().resource_mut())?;
//! app.add_plugins(scenario);
//! while !app.world().resource::<ScenarioRun>().is_over() {
//!     app.update();
//! }
//! assert!(app.world().resource::<ScenarioRun>().failures().is_empty());
//! # Ok::<(), bevy_npc_senses::defs::Faults>(())
//! ```

mod auditing;
mod bake;
mod cast;
mod check;
mod expect;
mod fittings;
mod journal;
mod level;
mod level_file;
mod run;
mod script;
mod shape;
mod town;
mod with_route;

use bevy::{
    app::TaskPoolThreadAssignmentPolicy,
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
};

#[doc(hidden)]
pub use self::shape::{level_shape, library_docs, scenario_shape, section_of_actor};
pub use self::{
    auditing::ScenarioAudit,
    check::{FileKind, check_files},
    journal::{Happening, JournalEvent, JournalPlugin},
    level::{BlockMaterial, Level, LevelBlock, Marker},
    run::ScenarioRun,
    script::Scenario,
};
use crate::{NpcSensesPlugins, physics::PhysicsEngine};

/// An app with no window: time, transforms, physics and this library. The engine is Rapier, if that feature is on. Each
/// `update` runs one tick.
///
/// Thread pools belong to the process, so only the first call's `threads` counts.
pub fn headless_app(threads: usize) -> App {
    headless_app_on(PhysicsEngine::default(), threads)
}

/// Like [`headless_app`], on this engine.
pub fn headless_app_on(engine: PhysicsEngine, threads: usize) -> App {
    let pool = |threads: usize| TaskPoolThreadAssignmentPolicy {
        min_threads: threads,
        max_threads: threads,
        percent: 1.0,
        on_thread_spawn: None,
        on_thread_destroy: None,
    };
    let task_pool_options = TaskPoolOptions {
        io: pool(1),
        async_compute: pool(threads.max(1)),
        compute: pool(threads.max(1)),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin { task_pool_options }, TimePlugin, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    engine.add_to(&mut app);
    app.add_plugins(NpcSensesPlugins::default());
    // The systems form one chain, so handing each to another thread only adds delay. Those with
    // much to do still share it among the pool.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}
