//! A load never harms the level.

mod bodies;
mod identity;
mod levels;
mod patches;
mod props;
mod random_patches;
mod schema;
mod strict;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_npc_senses::{
    prelude::*,
    save::{Loaded, Snapshot},
};
use npc_senses_tests::*;

/// Stands for a mesh: the game's, and in no save.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Model(&'static str);

/// A save that has been through its text.
fn snapshot(stage: &mut Stage) -> Snapshot {
    Snapshot::from_text(&crate::saves::save(stage)).unwrap()
}

/// The same save as version 2 would have it: with no level, and no bodies.
fn as_version_2(saved: &Snapshot) -> Snapshot {
    let text = ron::to_string(saved).unwrap();
    let text =
        text.replacen(",level:Some(", ",unknown:Some(", 1).replace(",body:Some(", ",no:Some(");
    ron::from_str(&text).unwrap()
}

/// Everything that has this name, disabled or not.
fn all_named(stage: &mut Stage, name: &str) -> Vec<Entity> {
    let mut all = stage.world().query_filtered::<(Entity, &Name), Allow<Disabled>>();
    all.iter(stage.world()).filter(|it| it.1.as_str() == name).map(|it| it.0).collect()
}

#[track_caller]
fn named(stage: &mut Stage, name: &str) -> Entity {
    let found = all_named(stage, name);
    assert_eq!(found.len(), 1, "entities called {name}");
    found[0]
}

/// Restores, and gives what the game is told of it.
fn restore(stage: &mut Stage, saved: &Snapshot) -> Loaded {
    #[derive(Resource)]
    struct Told(Loaded);
    let keep = |loaded: On<Loaded>, mut commands: Commands| {
        commands.insert_resource(Told(loaded.clone()));
    };
    let observer = stage.world().add_observer(keep).id();
    saved.restore(stage.world()).unwrap();
    stage.despawn(observer).world().remove_resource::<Told>().expect("`Loaded` is triggered").0
}

fn count<C: Component>(stage: &mut Stage) -> usize {
    stage.ask(|all: Query<(), (With<C>, Allow<Disabled>)>| all.iter().count())
}

fn parent_of(stage: &mut Stage, entity: Entity) -> Option<Entity> {
    stage.world().get::<ChildOf>(entity).map(ChildOf::parent)
}

#[test]
fn a_game_that_animates_from_entered_hears_what_a_load_changes() {
    #[derive(Component, Default)]
    struct Clips(Vec<(GuardState, bool)>);
    let mut stage = Stage::floor(20.0);
    stage.app.add_observer(|entered: On<Entered<GuardState>>, mut clips: Query<&mut Clips>| {
        clips.get_mut(entered.entity).unwrap().0.push((entered.state, entered.loaded));
    });
    let [fallen, bystander] = [-8.0, 8.0]
        .map(|x| stage.character((Guard::default(), Clips::default()), at(x, 0.0), Vec3::Z));
    let saved = snapshot(stage.settle());
    stage.insert(fallen, Condition::Dead).run_for(0.5);
    restore(&mut stage, &saved);
    use GuardState::*;
    assert_eq!(
        stage.run_for(0.5).get::<Clips>(fallen).0,
        [(Routine, false), (Down, false), (Routine, true)]
    );
    assert_eq!(stage.get::<Clips>(bystander).0, [(Routine, false)]);
}

#[test]
fn a_disabled_guard_is_saved_and_matched_like_any_other() {
    let mut stage = Stage::floor(20.0);
    let guard = stage.guard_at(Vec3::ZERO);
    let enabled = snapshot(stage.settle());
    let disabled = snapshot(stage.insert(guard, Disabled).tick());
    restore(&mut stage, &enabled);
    assert_eq!(count::<Guard>(&mut stage), 1);
    assert!(!stage.world().entity(guard).contains::<Disabled>());
    restore(&mut stage, &disabled);
    assert_eq!(count::<Guard>(&mut stage), 1);
    assert!(stage.world().entity(guard).contains::<Disabled>());
}
