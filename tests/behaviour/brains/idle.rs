//! A game can use change detection on characters, as one with nothing to do changes nothing.

use bevy_npc_senses::animation::AnimationCues;

use super::*;

/// The components that a second of play marks as changed.
fn changed(stage: &mut Stage, character: Entity) -> Vec<&'static str> {
    let before = stage.world().increment_change_tick();
    let world = &*stage.run_for(1.0).world();
    let (entity, types) = (world.entity(character), world.resource::<AppTypeRegistry>().read());
    let is_changed = |id: &&_| {
        entity.get_change_ticks_by_id(**id).unwrap().is_changed(before, world.read_change_tick())
    };
    let name = |id: &_| {
        let known = types.get(world.components().get_info(*id)?.type_id()?)?;
        Some(known.type_info().type_path_table().short_path())
    };
    let all = entity.archetype().components().iter().filter(is_changed);
    all.map(|id| name(id).unwrap_or("one that is not reflected")).collect()
}

#[test]
fn an_idle_guard_marks_nothing_changed_and_its_clock_runs_on() {
    for def in ["guard", "watchman", "sentry"] {
        let mut stage = Stage::floor(30.0);
        let guard = (Guard::from_def(def), AnimationCues::default());
        let guard = stage.character(guard, Vec3::ZERO, Vec3::Z);
        let elapsed = |stage: &Stage| stage.get::<Machine<GuardState>>(guard).elapsed();
        let before = elapsed(stage.settle().run_for(1.0));
        assert_eq!(changed(&mut stage, guard), [""; 0], "{def}");
        assert!((elapsed(&stage) - before - 1.0).abs() < 0.02);

        let busy = changed(stage.emit("flush", at(5.0, 0.0)), guard);
        for name in ["Machine<GuardState>", "NavAgent", "Pose", "Eye", "AnimationCues"] {
            assert!(busy.contains(&name), "{def}: {name} is not among {busy:?}");
        }
        if def == "guard" {
            assert_eq!(changed(stage.run_for(25.0), guard), [""; 0], "back at its post");
        }
    }
}
