//! The time of each stage, and the use of the budgets, as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    platform::time::Instant,
    prelude::*,
};

use crate::{
    navigation::{NavAgent, NavStatus},
    physics,
    senses::SightLoad,
    sim::{AddToStep, NpcStage},
};

/// Measures every tick. Stage times include a game's own systems in those stages.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct NpcDiagnosticsPlugin {}

impl NpcDiagnosticsPlugin {
    /// Milliseconds for all stages together, without physics.
    pub const TICK: DiagnosticPath = DiagnosticPath::const_new("npc/tick");
    /// Rays cast for sight.
    pub const SIGHT_RAYS: DiagnosticPath = DiagnosticPath::const_new("npc/sight/rays");
    /// Pairs that wanted rays, and got none.
    pub const SIGHT_WAITING: DiagnosticPath = DiagnosticPath::const_new("npc/sight/waiting");
    /// Agents that are waiting for a path.
    pub const PATHS_WAITING: DiagnosticPath = DiagnosticPath::const_new("npc/paths/waiting");

    /// Milliseconds for one stage.
    pub fn stage(stage: NpcStage) -> DiagnosticPath {
        DiagnosticPath::new(format!("npc/stage/{stage:?}").to_lowercase())
    }
}

#[derive(Resource)]
struct Stopwatch {
    tick: Instant,
    stage: Instant,
}

/// Where the stopwatch is read: after a stage, or before the first.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Lap(Option<NpcStage>);

impl Plugin for NpcDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        let timed = |path| Diagnostic::new(path).with_suffix(" ms");
        let start = |mut watch: ResMut<Stopwatch>| {
            *watch = Stopwatch { tick: Instant::now(), stage: Instant::now() }
        };
        app.insert_resource(Stopwatch { tick: Instant::now(), stage: Instant::now() })
            .register_diagnostic(timed(Self::TICK))
            .configure_sets(
                FixedUpdate,
                Lap(None).after(physics::PhysicsStep::Writeback).before(NpcStage::Prepare),
            )
            .add_to_step(Lap(None), start)
            .add_systems(FixedPostUpdate, count_budgets);
        for path in [Self::SIGHT_RAYS, Self::SIGHT_WAITING, Self::PATHS_WAITING] {
            app.register_diagnostic(Diagnostic::new(path));
        }
        for (index, &stage) in NpcStage::ALL.iter().enumerate() {
            let (path, next) = (Self::stage(stage), NpcStage::ALL.get(index + 1));
            app.register_diagnostic(timed(path.clone()));
            let lap = move |mut watch: ResMut<Stopwatch>, mut diagnostics: Diagnostics| {
                let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1000.0;
                diagnostics.add_measurement(&path, || milliseconds(watch.stage));
                if next.is_none() {
                    diagnostics.add_measurement(&Self::TICK, || milliseconds(watch.tick));
                }
                watch.stage = Instant::now();
            };
            let set = Lap(Some(stage));
            app.configure_sets(FixedUpdate, set.after(stage)).add_to_step(set, lap);
            if let Some(&next) = next {
                app.configure_sets(FixedUpdate, set.before(next));
            }
        }
    }
}

fn count_budgets(
    sight: Option<Res<SightLoad>>,
    agents: Query<&NavAgent>,
    mut diagnostics: Diagnostics,
) {
    let sight = sight.as_deref().cloned().unwrap_or_default();
    let planning = || agents.iter().filter(|agent| agent.status() == NavStatus::Planning).count();
    diagnostics.add_measurement(&NpcDiagnosticsPlugin::SIGHT_RAYS, || sight.rays as f64);
    diagnostics.add_measurement(&NpcDiagnosticsPlugin::SIGHT_WAITING, || sight.waiting as f64);
    diagnostics.add_measurement(&NpcDiagnosticsPlugin::PATHS_WAITING, || planning() as f64);
}
