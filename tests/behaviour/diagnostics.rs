//! Stage times and budget use, as Bevy diagnostics.

use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use bevy_npc_senses::{diagnostics::NpcDiagnosticsPlugin, prelude::*, sim::Budgets};
use npc_senses_tests::*;

#[test]
fn every_stage_is_timed_and_the_use_of_the_ray_budget_is_counted() {
    let mut stage = Stage::bare();
    stage.app.add_plugins(NpcDiagnosticsPlugin::default());
    stage.world().resource_mut::<Budgets>().sight_rays = 6;
    stage.player_at(at(0.0, -10.0));
    (0..5).for_each(|_| _ = stage.perceiver_at(Vec3::ZERO));
    let store = stage.tick().tick().world().resource::<DiagnosticsStore>();
    let latest = |path| store.get_measurement(&path).map(|measurement| measurement.value);
    assert_eq!(
        [NpcDiagnosticsPlugin::SIGHT_RAYS, NpcDiagnosticsPlugin::SIGHT_WAITING].map(latest),
        [Some(6.0), Some(3.0)]
    );
    let timed = NpcStage::ALL.iter().map(|stage| NpcDiagnosticsPlugin::stage(*stage));
    assert!(timed.chain([NpcDiagnosticsPlugin::TICK]).all(|path| latest(path).is_some()));
}
