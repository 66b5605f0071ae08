//! Parts of a world that come and go while the rest carries on.

use bevy_npc_senses::{
    crime::Witness,
    evidence::Expected,
    save::SaveKey,
    save::{PartLoaded, StoredParts, UnloadPart, WorldPart},
};

use super::*;

/// A town with a player, a companion and a watchman, and a house that is not loaded.
fn town() -> Stage {
    let mut stage = square_before_its_first_tick();
    let player = stage.passer_by(at(-20.0, -20.0));
    stage.insert(player, DetailAnchor::within(100.0));
    stage.character((Name::new("friend"), Brain::named("companion")), at(-22.0, -20.0), Vec3::X);
    stage.character((Name::new("watchman"), Guard::from_def("watchman")), at(-10.0, 10.0), Vec3::X);
    stage.settle().run_for(0.1);
    stage
}

fn square_before_its_first_tick() -> Stage {
    let mut stage = Stage::floor(60.0);
    stage
        .defs(&format!(r#"{DEFS} guards: {{"guard": (roll_call_interval: 3)}}"#))
        .record::<PropUsed>();
    stage.app.insert_resource(DayClock::new(TimeOfDay::at(8, 0), 1.0));
    stage
}

/// A room 12 m square round (10, 0, 10), under a root with a scale. A `patch` gives it a cook.
fn load_house(stage: &mut Stage, is_patched: bool) -> Entity {
    let part = WorldPart::new("house", Vec3::ZERO, Vec3::splat(6.0));
    let house = stage.spawn((
        part,
        Name::new("house"),
        Transform::from_xyz(10.0, 0.0, 10.0).with_scale(Vec3::splat(2.0)),
    ));
    let inside = |name: &'static str, x: f32, z: f32| {
        (Name::new(name), ChildOf(house), Transform::from_xyz(x / 2.0, 0.0, z / 2.0))
    };
    stage.spawn((
        inside("butler", 0.0, 0.0),
        Guard::from_def("watchman"),
        DailySchedule::named("smith"),
    ));
    stage.spawn((inside("anvil", 0.0, -2.0), Prop::from_def("work_spot")));
    stage.spawn((inside("bed", 4.0, 4.0), Prop::from_def("sleeping_spot")));
    stage.spawn((inside("statue", -4.0, 0.0), Expected::default()));
    stage.spawn((inside("vase", -4.0, 2.0), SaveKey::new("vase")));
    stage.spawn((
        inside("door", -5.0, -4.0),
        Door::new(Vec3::new(0.1, 2.0, 1.0), DoorState::Closed),
        Shapes::cuboid(0.05, 1.0, 0.5),
        STILL,
    ));
    if is_patched {
        stage.spawn((inside("cook", 3.0, -4.0), Civilian::default()));
    }
    stage.run_for(0.5);
    house
}

fn unload(stage: &mut Stage, part: Entity) {
    stage.command(|it| it.unload_part(part));
}

fn all_named(stage: &mut Stage, name: &str) -> Vec<Entity> {
    let world = stage.world();
    world
        .query::<(Entity, &Name)>()
        .iter(world)
        .filter(|it| it.1.as_str() == name)
        .map(|it| it.0)
        .collect()
}

#[track_caller]
fn the(stage: &mut Stage, name: &str) -> Entity {
    let found = all_named(stage, name);
    assert_eq!(found.len(), 1, "how many are called {name}");
    found[0]
}

/// The door is locked, the vase is gone, and the butler has seen a theft.
fn play_in_house(stage: &mut Stage) {
    let [door, vase, player] = ["door", "vase", "player"].map(|it| the(stage, it));
    stage.get_mut::<Door>(door).set_state(DoorState::Locked);
    stage
        .despawn(vase)
        .run_for(3.0)
        .teleport(player, at(10.0, 6.0))
        .tick()
        .command(|it| it.commit_crime(Crime::new("theft", player)));
    stage.run_for(3.0).teleport(player, at(-20.0, -20.0)).run_for(3.0);
}

#[track_caller]
fn assert_house_is_played(stage: &mut Stage) {
    let [door, butler, player] = ["door", "butler", "player"].map(|it| the(stage, it));
    assert_eq!(
        (stage.get::<Door>(door).state(), all_named(stage, "vase")),
        (DoorState::Locked, vec![])
    );
    assert_eq!(
        stage.get::<Witness>(butler).iter().map(|it| it.culprit.entity).collect::<Vec<_>>(),
        [player]
    );
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_house_comes_back_as_it_was_left_while_the_clock_the_player_and_the_companion_carry_on() {
    for rate in [20, 144] {
        let mut stage = town();
        let house = load_house(stage.at_frame_rate(rate), false);
        play_in_house(&mut stage);
        unload(&mut stage, house);
        assert_eq!(all_named(&mut stage, "butler"), []);
        let (player, friend) = (the(&mut stage, "player"), the(&mut stage, "friend"));
        stage.insert(player, Condition::Injured).run_for(10.0).set_time("15:00");
        let before = stage.now();
        load_house(&mut stage, false);
        assert_house_is_played(&mut stage);
        assert!(
            stage.now() > before
                && stage.world().resource::<DayClock>().time() >= TimeOfDay::at(15, 0)
        );
        assert_eq!(
            (*stage.get::<Condition>(player), the(&mut stage, "friend")),
            (Condition::Injured, friend)
        );
    }
}

#[test]
fn nobody_and_nothing_is_missed_for_being_unloaded_but_a_theft_after_that_is() {
    let mut stage = town();
    let (house, watchman) = (load_house(&mut stage, false), the(&mut stage, "watchman"));
    unload(stage.run_for(4.0), house);
    stage
        .teleport(watchman, at(0.0, 10.0))
        .insert(watchman, Post { position: at(0.0, 10.0), facing: Vec3::X })
        .run_for(15.0);
    load_house(&mut stage, false);
    assert_eq!(stage.run_for(10.0).noticed_by(watchman), [""; 0]);
    let statue = the(&mut stage, "statue");
    assert_eq!(stage.despawn(statue).run_for(1.0).noticed_by(watchman), ["item_gone"]);
}

#[test]
fn it_comes_back_at_the_place_that_its_schedule_calls_for_by_then() {
    let mut stage = town();
    let house = load_house(&mut stage, false);
    unload(stage.run_for(3.0), house);
    stage.run_for(20.0).set_time("23:00");
    load_house(&mut stage, false);
    let (butler, bed) = (the(&mut stage, "butler"), the(&mut stage, "bed"));
    assert_eq!(stage.run_for(0.5).prop_of(butler), Some(bed));
}

#[test]
fn one_who_crosses_from_one_part_to_another_exists_once() {
    let mut stage = town();
    let house = load_house(&mut stage, false);
    let (butler, watchman) = (the(&mut stage, "butler"), the(&mut stage, "watchman"));
    stage
        .world()
        .entity_mut(butler)
        .remove::<DailySchedule>()
        .insert(Post { position: at(0.0, 0.0), facing: Vec3::X });
    stage.insert(watchman, Post { position: at(12.0, 8.0), facing: Vec3::X }).run_for(20.0);
    for _ in 0..2 {
        let house = all_named(&mut stage, "house").pop().unwrap_or(house);
        unload(&mut stage, house);
        assert_eq!(
            (the(stage.run_for(1.0), "butler"), all_named(&mut stage, "watchman")),
            (butler, vec![])
        );
        assert!(stage.feet_of(butler).length() < 0.5);
        load_house(&mut stage, false);
        let watchman = the(&mut stage, "watchman");
        assert!(
            the(&mut stage, "butler") == butler
                && apart(stage.feet_of(watchman), at(12.0, 8.0)) < 0.5
        );
    }
    let saved = Snapshot::take(stage.world()).unwrap();
    let mut fresh = town();
    load_house(&mut fresh, false);
    saved.restore(fresh.world()).unwrap();
    let [butler, watchman] = ["butler", "watchman"].map(|it| the(fresh.run_for(0.5), it));
    assert!(
        fresh.feet_of(butler).length() < 0.5 && apart(fresh.feet_of(watchman), at(12.0, 8.0)) < 0.5
    );
}

#[test]
fn a_whole_save_holds_every_part_whichever_are_loaded_at_the_save_or_at_the_load() {
    for (is_in_at_save, is_in_at_load, is_fresh) in
        (0..8).map(|bits| (bits & 1 > 0, bits & 2 > 0, bits & 4 > 0))
    {
        println!(
            "loaded at the save: {is_in_at_save}, at the load: {is_in_at_load}; a fresh app: {is_fresh}"
        );
        let mut stage = town();
        let house = load_house(&mut stage, false);
        play_in_house(&mut stage);
        if !is_in_at_save {
            unload(&mut stage, house);
        }
        let text = Snapshot::take(stage.tick().world()).unwrap().to_text().unwrap();
        let mut stage = if is_fresh { town() } else { stage };
        let house =
            all_named(&mut stage, "house").pop().unwrap_or_else(|| load_house(&mut stage, false));
        let door = the(&mut stage, "door");
        stage.get_mut::<Door>(door).set_state(DoorState::Open);
        if !is_in_at_load {
            unload(&mut stage, house);
        }
        Snapshot::from_text(&text).unwrap().restore(stage.world()).unwrap();
        assert_eq!(all_named(stage.run_for(1.0), "butler").len(), usize::from(is_in_at_load));
        if !is_in_at_load {
            load_house(&mut stage, false);
        }
        assert_house_is_played(&mut stage);
        assert_eq!(stage.world().resource::<StoredParts>().names().count(), 0);
    }
}

#[test]
fn a_patch_to_a_stored_part_is_kept_and_the_game_is_told_of_the_load() {
    let mut stage = town();
    let house = load_house(&mut stage, false);
    play_in_house(&mut stage);
    unload(&mut stage, house);
    stage.app.add_observer(|part: On<PartLoaded>, mut commands: Commands| {
        commands.spawn(Name::new(format!("{} after {:.0} s", part.name, part.seconds)));
    });
    load_house(stage.run_for(5.0), true);
    assert_house_is_played(&mut stage);
    _ = ["cook", "house after 5 s"].map(|it| the(&mut stage, it));
}

#[test]
fn a_body_is_still_there_to_be_found() {
    let mut stage = town();
    let house = load_house(&mut stage, false);
    let (butler, watchman) = (the(&mut stage, "butler"), the(&mut stage, "watchman"));
    stage.insert(watchman, Suspended).insert(butler, Condition::Dead).run_for(1.0);
    unload(&mut stage, house);
    load_house(stage.run_for(2.0), false);
    stage.teleport(watchman, at(0.0, 10.0)).world().entity_mut(watchman).remove::<Suspended>();
    stage.run_until(2.0, |it| it.noticed_by(watchman).contains(&"body"));
}

#[test]
fn a_new_run_forgets_the_stored_parts_and_two_of_one_name_are_reported() {
    let mut stage = town();
    let house = load_house(&mut stage, false);
    unload(&mut stage, house);
    assert_eq!(stage.seed(1).tick().world().resource::<StoredParts>().names().count(), 0);
    load_house(&mut stage, false);
    load_house(&mut stage, false);
    assert!(stage.problems().iter().any(|it| it.contains("two parts have that name")));
}
