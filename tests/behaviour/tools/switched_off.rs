//! The tools change nothing in a run, and do no work while they are off.

use std::time::Instant;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_npc_senses::{
    debug::{DebugView, NpcDebugPlugin},
    prelude::*,
    recorder::{Recorder, RecorderPlugin},
    save::Snapshot,
};
use npc_senses_tests::{RandomLevel, Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tools {
    Absent,
    Off,
    Inspector,
    Recorder,
}

const ALL: [Tools; 4] = [Tools::Absent, Tools::Off, Tools::Inspector, Tools::Recorder];

fn busy_stage(tools: Tools, side: f32, guards: usize) -> Stage {
    let mut level = RandomLevel::new(3, side, guards);
    let mut stage = level.stage();
    if tools != Tools::Absent {
        stage.app.add_plugins((NpcDebugPlugin, RecorderPlugin));
        stage.world().resource_mut::<DebugView>().inspector = tools == Tools::Inspector;
        stage.world().resource_mut::<Recorder>().enabled = tools == Tools::Recorder;
    }
    // The same executor for all, including for schedules that only the tools use.
    stage.app.init_schedule(Update).edit_schedule(Update, |schedule| {
        schedule.set_executor(SingleThreadedExecutor::new());
    });
    for _ in 0..guards {
        stage.character(Guard::default(), level.clear_place(), level.direction());
    }
    stage.player_at(level.clear_place());
    stage.settle().emit("teapot_crash", level.clear_place()).emit("stench", level.clear_place());
    stage
}

/// How many systems run in one tick and its frame.
fn systems_run(stage: &mut Stage) -> usize {
    let last_runs = |stage: &mut Stage| {
        let schedules = stage.world().resource::<Schedules>();
        let systems = schedules.iter().flat_map(|(_, all)| all.systems().into_iter().flatten());
        systems.map(|(_, system)| system.get_last_run().get()).collect::<Vec<_>>()
    };
    let before = last_runs(stage);
    last_runs(stage.tick()).iter().filter(|tick| !before.contains(tick)).count()
}

#[test]
fn a_run_is_the_same_with_the_tools_absent_off_or_on() {
    let [absent, others @ ..] = ALL.map(|tools| {
        let mut stage = busy_stage(tools, 30.0, 8);
        let journal = stage.run_for(12.0).journal();
        (journal, Snapshot::take(stage.world()).unwrap().to_text().unwrap())
    });
    assert!(absent.0.len() > 20);
    for other in others {
        assert_eq!(absent.0, other.0);
        assert!(absent.1 == other.1, "the final states differ");
    }
}

#[test]
fn no_system_of_the_tools_runs_while_they_are_off() {
    let [absent, off, inspector, recorder] =
        ALL.map(|tools| systems_run(busy_stage(tools, 20.0, 2).tick()));
    assert_eq!(off, absent);
    assert!(inspector > absent && recorder > absent, "{absent}, {inspector}, {recorder}");
}

#[test]
#[ignore = "a measurement"]
fn measure_what_the_tools_cost() {
    let mut stages = ALL.map(|tools| (tools, busy_stage(tools, 80.0, 100), Vec::new()));
    // Taking turns shares any noise from the machine evenly.
    for _ in 0..2000 {
        for (_, stage, times) in &mut stages {
            let start = Instant::now();
            stage.tick();
            times.push(start.elapsed());
        }
    }
    for (tools, stage, times) in &mut stages {
        times.sort();
        let bytes = stage.world().get_resource::<Recorder>().map_or(0, Recorder::bytes);
        println!("{tools:?}: median tick {:.2?}, {bytes} bytes", times[times.len() / 2]);
    }
}
