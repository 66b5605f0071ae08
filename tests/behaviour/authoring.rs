//! Components as an editor places them.

use bevy::{
    prelude::*,
    reflect::{TypeInfo, TypeRegistry, serde::TypedReflectDeserializer},
};
use bevy_npc_senses::{
    authoring::*,
    prelude::*,
    routine::{PatrolRoute, PatrolStop, PostAt},
};
use npc_senses_tests::*;
use serde::de::DeserializeSeed;

/// Those that only the library makes, or that are nothing without an entity.
const NOT_PLACED: [&str; 8] = [
    "Attacker",
    "Bodies",
    "Dog",
    "HeadBone",
    "InterestPoint",
    "LevelBlock",
    "SightChecks",
    "SimId",
];

/// Inserts a component from JSON, as Skein does.
fn author(stage: &mut Stage, entity: Entity, name: &str, json: &str) {
    let types = stage.world().resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let is_it = |it: &&bevy::reflect::TypeRegistration| {
        let path = it.type_info().type_path_table();
        path.short_path() == name && path.path().starts_with("bevy_npc_senses")
    };
    let kind = types.iter().find(is_it).unwrap();
    let value = TypedReflectDeserializer::new(kind, &types)
        .deserialize(&mut serde_json::Deserializer::from_str(json))
        .unwrap_or_else(|error| panic!("{name}: {error}"));
    kind.data::<ReflectComponent>().unwrap().insert(
        &mut stage.world().entity_mut(entity),
        &*value,
        &types,
    );
}

fn components(types: &TypeRegistry) -> Vec<&'static TypeInfo> {
    let all = types
        .iter()
        .filter(|it| it.contains::<ReflectComponent>() && !it.contains::<ReflectResource>());
    all.map(|it| it.type_info())
        .filter(|it| it.type_path().starts_with("bevy_npc_senses"))
        .collect()
}

#[test]
fn the_plugins_register_every_component_and_each_can_be_placed_blank() {
    let (mut by_hand, mut stage) = (App::new(), Stage::floor(20.0));
    by_hand.insert_resource(AppTypeRegistry::default()).add_plugins(NpcSensesPlugins::default());
    let types = stage.world().resource::<AppTypeRegistry>().clone();
    let all = components(&types.read());
    assert!(all.len() > 50, "{}", all.len());
    for info in all {
        let name = info.type_path_table().short_path();
        let is_registered =
            by_hand.world().resource::<AppTypeRegistry>().read().contains(info.type_id());
        assert!(is_registered || ["LevelBlock"].contains(&name), "{name} is not registered");
        if !NOT_PLACED.contains(&name) {
            assert!(
                types.read().get_type_data::<ReflectDefault>(info.type_id()).is_some(),
                "{name}"
            );
            if let TypeInfo::Struct(_) = info {
                let entity = stage.spawn(Transform::default());
                author(&mut stage, entity, name, "{}");
                stage.run_for(0.1).despawn(entity);
            }
        }
    }
}

#[test]
fn a_few_fields_are_enough_and_an_empty_list_of_samples_is_the_usual_one() {
    let mut stage = Stage::floor(20.0);
    let (guard, thief) =
        (stage.spawn(Transform::default()), stage.spawn(Transform::from_xyz(0.0, 0.0, -5.0)));
    author(
        &mut stage,
        guard,
        "Outfit",
        r#"{"keys": "cellar, gate", "emits": "stench", "needs": "ale"}"#,
    );
    author(&mut stage, guard, "Guard", r#"{"def": "sentry"}"#);
    author(&mut stage, guard, "NavAgent", r#"{"turn_speed": 90}"#);
    author(&mut stage, thief, "Perceivable", r#"{"samples": [], "visibility": 0.9}"#);
    assert!(stage.run_for(1.0).sees(guard, thief));
    let agent = stage.get::<NavAgent>(guard);
    assert_eq!((agent.turn_speed, agent.radius, agent.motion), (90.0, 0.3, Motion::Rooted));
    assert_eq!(agent.keys, ["cellar", "gate"]);
    assert!(stage.get::<Emitter>(guard).emits("stench") && stage.get::<Needs>(guard).0 == ["ale"]);
}

#[test]
fn the_faction_does_not_depend_on_the_order_of_components() {
    let mut stage = Stage::bare();
    let seen = Perceivable::default;
    for (entity, side) in [
        (stage.spawn((seen(), Guard::default())), "guards"),
        (stage.spawn((Guard::default(), seen())), "guards"),
        (stage.spawn((seen(), Perceiver::default(), Gunman::default())), "cartel"),
        (stage.spawn((Gunman::default(), Guard::default())), "guards"),
        (stage.spawn((seen(), Sheep::default())), "animals"),
        (stage.spawn((seen(), Guard::default(), Faction::named("player"))), "player"),
        (stage.spawn(seen()), "player"),
    ] {
        assert_eq!(stage.get::<Faction>(entity).0, side);
    }
    let (late, chosen) = (stage.spawn(seen()), stage.spawn(seen()));
    stage.insert(late, Guard::default());
    stage.insert(chosen, Faction::named("player")).insert(chosen, Guard::default());
    assert_eq!([late, chosen].map(|it| stage.get::<Faction>(it).0), ["guards", "player"]);
}

fn node(stage: &mut Stage, name: &'static str, parent: Entity, place: Vec3) -> Entity {
    stage.spawn((Name::new(name), ChildOf(parent), Transform::from_translation(place)))
}

#[test]
fn each_copy_of_a_prefab_has_its_own_patrol_which_moves_with_it() {
    let mut stage = Stage::floor(40.0);
    let copies = [-10.0, 10.0].map(|x| {
        let root = stage.spawn(Transform::from_xyz(x, 0.0, 0.0));
        let route = node(&mut stage, "Round", root, Vec3::ZERO);
        node(&mut stage, "Stop.10", route, at(0.0, 3.0));
        let first = node(&mut stage, "Stop.2", route, at(3.0, 0.0));
        stage.insert(first, PatrolStop::watch_for(2.0));
        (root, stage.spawn((Guard::default(), PatrolRoute("Round".into()), ChildOf(root))))
    });
    for ((_, guard), x) in copies.into_iter().zip([-10.0, 10.0]) {
        let stops = [
            Waypoint::at(at(x + 3.0, 0.0)).wait(2.0).facing(Vec3::NEG_Z),
            Waypoint::at(at(x, 3.0)),
        ];
        assert_eq!(stage.tick().get::<Patrol>(guard).0, stops);
    }
    let (root, guard) = copies[1];
    stage.teleport(root, at(10.0, 10.0));
    stage.run_until(12.0, |stage| apart(stage.feet_of(guard), at(10.0, 13.0)) < 0.1);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_guard_climbs_a_link_between_entities_to_its_post() {
    let mut stage = Stage::floor(20.0);
    let tower = stage.block(Vec3::new(0.0, 1.5, -5.0), Vec3::new(4.0, 3.0, 4.0));
    let post = node(&mut stage, "Lookout", tower, Vec3::Y * 1.5);
    node(&mut stage, "Top", tower, Vec3::new(0.0, 1.5, 1.5));
    let (up, down) = (LinkTo::two_way("Top"), Transform::from_xyz(0.0, 0.0, -2.5));
    stage.spawn((up, down));
    let guard = stage.spawn((Guard::default(), PostAt(post.into())));
    stage.run_until(10.0, |stage| stage.feet_of(guard).distance(Vec3::new(0.0, 3.0, -5.0)) < 0.2);
}

#[test]
fn references_that_lead_nowhere_are_reported() {
    let mut stage = Stage::floor(20.0);
    stage.spawn((Guard::default(), Name::new("Ann"), PatrolRoute("Ruond".into())));
    let bob = stage.character(
        (Guard::default(), Name::new("Bob"), PostAt("Spot".into())),
        at(3.0, 0.0),
        Vec3::Z,
    );
    node(&mut stage, "Spot", bob, Vec3::X);
    stage.spawn((Eyes, Name::new("Lens")));
    stage.spawn((Door::default(), Name::new("Hatch")));
    let problems = stage.run_for(9.0).problems();
    assert_eq!(problems.len(), 4, "{problems:?}");
    for words in [
        "\"Ann\" is not in the level",
        "\"Bob\" is under it",
        "\"Lens\" has `Eyes`",
        "\"Hatch\" bars nothing",
    ] {
        assert!(problems.iter().any(|it| it.contains(words)), "{words} in {problems:?}");
    }
}

#[test]
fn eyes_placed_under_a_perceiver_are_where_it_looks_from() {
    let mut stage = Stage::floor(20.0);
    let (lookout, thief) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, 5.0)));
    assert!(!stage.run_for(0.2).sees(lookout, thief));
    stage.spawn((
        Eyes,
        ChildOf(lookout),
        Transform::from_xyz(0.0, 1.6, 0.0).looking_to(Vec3::Z, Vec3::Y),
    ));
    assert!(stage.run_for(0.2).sees(lookout, thief));
}

/// A wall along z = 0, with a gate 2 m wide that hangs at x = -1. Gives the door and its leaf.
fn gate(stage: &mut Stage, door: Door, scale: f32) -> (Entity, Entity) {
    stage.wall(at(-10.0, 0.0), at(-1.0, 0.0));
    stage.wall(at(1.0, 0.0), at(10.0, 0.0));
    let door =
        stage.spawn((door, Transform::from_xyz(-1.0, 0.0, 0.0).with_scale(Vec3::splat(scale))));
    let leaf = node(stage, "Leaf", door, Vec3::new(1.0, 1.25, 0.0) / scale);
    stage.insert(leaf, Shapes::cuboid(1.0 / scale, 1.25 / scale, 0.05 / scale));
    (door, leaf)
}

#[test]
fn a_gate_with_its_origin_on_the_hinge_bars_the_whole_way_and_hides_nothing_when_open() {
    for (size, scale) in [(Vec3::ZERO, 1.0), (Vec3::ZERO, 0.01), (Vec3::new(2.0, 2.5, 0.1), 1.0)] {
        let mut stage = Stage::floor(20.0);
        let (door, _) = gate(&mut stage, Door::new(size, DoorState::Locked), scale);
        let (lookout, thief) = (stage.perceiver_at(at(-0.5, 5.0)), stage.player_at(at(-0.5, -3.0)));
        let agent = stage.character(NavAgent::default(), at(0.6, 3.0), Vec3::NEG_Z);
        stage.settle().get_mut::<NavAgent>(agent).go_to(at(0.6, -3.0), 2.0);
        assert!(stage.run_for(4.0).feet_of(agent).z > 0.2 && !stage.sees(lookout, thief));

        stage.get_mut::<Door>(door).set_state(DoorState::Open);
        stage.get_mut::<NavAgent>(agent).go_to(at(0.6, -5.0), 2.0);
        assert!(stage.run_for(4.0).feet_of(agent).z < -4.9 && stage.sees(lookout, thief));
        stage.get_mut::<Door>(door).set_state(DoorState::Closed);
        assert!(!stage.run_for(0.2).sees(lookout, thief));
    }
}

#[test]
fn a_door_that_the_game_swings_leaves_its_doorway_behind_and_is_solid_where_it_stands() {
    let mut stage = Stage::floor(20.0);
    let (door, leaf) = gate(&mut stage, Door::default(), 1.0);
    stage.settle().get_mut::<Door>(door).set_state(DoorState::Open);
    let revision = stage.tick().world().resource::<Navigation>().revision();
    stage.get_mut::<Transform>(door).rotate_y(90f32.to_radians());
    let across = |walls: bevy_npc_senses::walls::Walls| {
        walls.solid_between(Vec3::new(-2.0, 1.0, -1.0), Vec3::new(0.0, 1.0, -1.0))
    };
    assert_eq!(stage.run_for(1.0).ask(across), Some(leaf));
    assert_eq!(stage.world().resource::<Navigation>().revision(), revision);
}
