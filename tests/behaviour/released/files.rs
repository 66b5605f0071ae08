//! Files that use every field of the released formats mean what they meant.

use bevy::prelude::*;
use bevy_npc_senses::{
    alarm::{AlarmPanel, Alarms},
    civilian::Civilian,
    evidence::Expected,
    light::{Ambient, Lamp, LampKind},
    navigation::{BakedNavMesh, GeneratedLinks, LinkKind, LinkMover, NavArea, Shuttle},
    prelude::*,
    scenario::{BlockMaterial, Level, LevelBlock, ScenarioRun},
    senses::{Disguise, Restricted},
    walls::Opening,
};
use npc_senses_tests::*;
use serde_json::Value;

use super::{
    assert_near,
    levels::{run_to, scenario},
    named, released_file, text_of,
};

#[test]
fn every_field_of_a_def_has_the_value_that_the_release_read() {
    for (version, sections) in [(1, 9), (2, 12)] {
        let mut stage = Stage::bare();
        let mut defs = stage.world().resource_mut::<Defs>();
        defs.load("every-field.defs.ron", text_of(version, "every-field.defs.ron")).unwrap();
        let now: Value = serde_json::from_str(&defs.to_json()).unwrap();
        let then: Value = serde_json::from_str(&text_of(version, "every-field.defs.json")).unwrap();
        let entries = |object: &Value| object.as_object().unwrap().clone();
        assert_eq!(entries(&then).len(), sections);
        for (section, defs) in entries(&then) {
            for (name, fields) in entries(&defs) {
                for (field, value) in entries(&fields) {
                    assert_eq!(now[&section][&name][&field], value, "`{field}` of \"{name}\"");
                }
            }
        }
    }
}

#[test]
fn a_level_in_memory_is_the_one_on_disk() {
    let [level, mesh] = ["every-field.level.ron", "terrace.obj"]
        .map(|it| std::fs::read(released_file(1, it)).unwrap());
    let open = |mesh: Option<&[u8]>| {
        Level::open_in_memory("levels/a.level.ron", |path| {
            match path.to_str()?.replace('\\', "/") {
                path if path == "levels/a.level.ron" => Some(&level[..]),
                path => mesh.filter(|_| path == "levels/terrace.obj"),
            }
        })
    };
    let baked = |level: Level| {
        let mut stage = Stage::bare();
        stage.command(|commands| level.spawn(commands));
        BakedNavMesh::of(stage.settle().world()).unwrap().to_bytes()
    };
    let on_disk = Level::open(released_file(1, "every-field.level.ron")).unwrap();
    assert!(baked(open(Some(&mesh)).unwrap()) == baked(on_disk));

    let fault = |mesh| open(mesh).err().unwrap().to_string();
    assert!(fault(None).starts_with("levels/a.level.ron:21:11: there is no file"));
    assert!(fault(Some(b"v 0 0 0\nf 1 2 3\n")).contains("terrace.obj:2:"));
    let missing = Level::open_in_memory("b.level.ron", |_| None).err().unwrap();
    assert_eq!(missing.to_string().trim(), "b.level.ron: there is no such file");
}

fn every_field_level(version: u32) -> (Stage, Level) {
    let level = Level::open(released_file(version, "every-field.level.ron")).unwrap();
    let mut stage = Stage::bare();
    stage.command(|commands| level.spawn(commands));
    (stage, level)
}

#[test]
fn every_field_of_a_level_is_spawned() {
    for version in [1, 2] {
        let (mut stage, level) = every_field_level(version);
        let start = level.marker("start").unwrap();
        assert_eq!((start.at, start.facing), (at(-2.0, 3.0), Vec3::X));

        let [floor, wall, pane, smoke, ramp, gate] =
            named(&mut stage, ["floor", "north wall", "pane", "smoke", "ramp", "gate"]);
        let look = stage.get::<LevelBlock>(floor);
        assert_eq!(
            (look.size, look.color),
            (Vec3::new(24.0, 1.0, 24.0), Color::srgb(0.25, 0.5, 0.75))
        );
        let materials = [floor, wall, pane].map(|block| stage.get::<LevelBlock>(block).material);
        assert_eq!(
            materials,
            [BlockMaterial::Solid, BlockMaterial::Soundproof, BlockMaterial::Glass]
        );
        assert_eq!(stage.get::<Veil>(smoke).clarity, 0.25);
        assert!(
            [pane, gate]
                .iter()
                .all(|turned| stage.facing_of(*turned).abs_diff_eq(Vec3::NEG_X, 1e-4))
        );
        assert!((stage.facing_of(ramp).y - 10f32.to_radians().sin()).abs() < 1e-4);
        let door = stage.get::<Door>(gate);
        assert_eq!((door.state(), door.key), (DoorState::Locked, Some("brass".into())));

        let terrace = stage.settle().world().resource::<Navigation>().mesh().unwrap().locate(
            at(16.0, 2.0),
            0.1,
            0.2,
        );
        assert!(terrace.is_some(), "the mesh file is ground");
        let walker = stage.character(NavAgent::default(), at(10.0, -6.0), Vec3::NEG_Z);
        let mut takes_the_drop_to = |goal| {
            let mut has_dropped = false;
            stage.get_mut::<NavAgent>(walker).go_to(goal, 4.0);
            stage.run_until(10.0, |stage| {
                has_dropped |= stage.get::<NavAgent>(walker).is_on_link();
                stage.get::<NavAgent>(walker).status() == NavStatus::Arrived
            });
            has_dropped
        };
        assert!(!takes_the_drop_to(Vec3::new(10.0, 1.0, -9.0)), "the way up is by the stairs");
        assert!(takes_the_drop_to(at(10.0, -6.0)));
    }
}

#[test]
fn the_fittings_of_the_second_release_are_spawned() {
    let (mut stage, _) = every_field_level(2);
    let [bulb, beam, moon, panel, hatch, pond] =
        named(&mut stage, ["bulb", "beam", "moon", "panel", "hatch", "pond"]);
    assert_eq!(stage.ask(|ambient: Single<&Ambient>| ambient.level), 0.875);
    let lamps = [bulb, beam, moon].map(|lamp| stage.get::<Lamp>(lamp));
    assert_eq!(lamps.map(|lamp| lamp.kind), [LampKind::Point, LampKind::Spot, LampKind::Sun]);
    assert_eq!(lamps.map(|lamp| lamp.lit), [true, false, true]);
    assert_eq!((lamps[0].range, lamps[0].brightness, lamps[1].degrees), (7.5, 0.75, 40.0));
    assert_near(stage.facing_of(beam), Vec3::X);
    assert!(!stage.get::<AlarmPanel>(panel).working);
    let opening = stage.get::<Opening>(hatch);
    assert_eq!((opening.size, opening.open), (Vec3::new(1.0, 0.5, 0.25), false));
    let area = stage.get::<NavArea>(pond);
    assert_eq!((area.kind, area.cost, area.size), ("water".into(), 4.0, Vec3::new(3.0, 2.0, 1.0)));
    assert_eq!(
        stage.get::<Restricted>(pond).to,
        Restricted::to(["guards", "household"], area.size).to
    );
    [hatch, pond].into_iter().for_each(|turned| assert_near(stage.facing_of(turned), Vec3::NEG_X));

    let [goose, gate, loose, lift, hoist] =
        named(&mut stage, ["goose", "gate", "crate", "lift", "hoist"]);
    assert!([goose, gate, bulb].iter().all(|it| stage.world().get::<Expected>(*it).is_some()));
    assert_eq!(*stage.get::<RigidBody>(loose), RigidBody::Dynamic);
    let shuttle = stage.get::<Shuttle>(lift);
    assert_eq!(
        (shuttle.stops.1, shuttle.speed, shuttle.wait),
        (Vec3::new(-13.05, 2.9, -3.0), 0.75, 2.5)
    );
    let link = stage.get::<LinkKind>(hoist);
    assert_eq!((link.kind, link.cost, link.mover), ("lift".into(), 2.5, LinkMover::Platform));
    let found = stage.ask(|it: Single<&GeneratedLinks>| {
        [it.drop, it.vault, it.vault_width, it.spacing, it.cost]
    });
    assert_eq!(found, [0.5, 0.25, 0.5, 3.0, 1.5]);
}

#[test]
fn every_action_of_a_scenario_is_played_and_every_expectation_holds() {
    for version in [1, 2] {
        let mut stage = scenario(version, "every-field");
        run_to(&mut stage, 2.5);
        let [ann, player, ewe, wolf, gate, barrel] =
            named(&mut stage, ["ann", "player", "ewe", "wolf", "gate", "barrel"]);
        assert_eq!(stage.get::<NavAgent>(ann).keys, [DefName::from("brass")]);
        assert_eq!(stage.get::<Patrol>(ann).0[1].wait, 1.5);
        assert_eq!(*stage.get::<Condition>(ewe), Condition::Injured);
        assert!(!stage.get::<Pose>(wolf).is_active());

        run_to(&mut stage, 3.05);
        assert_eq!(stage.get::<Door>(gate).state(), DoorState::Closed);

        run_to(&mut stage, 8.0);
        assert_eq!(
            [player, ewe].map(|actor| *stage.get::<Condition>(actor)),
            [Condition::Injured, Condition::Dead]
        );
        assert!(stage.get::<Pose>(wolf).is_active() && stage.world().get_entity(barrel).is_err());
        let run = stage.world().resource::<ScenarioRun>();
        assert!(run.is_over() && run.failures().is_empty(), "{}", run.failures());
    }
}

#[test]
fn the_actions_of_the_second_release_are_played() {
    let mut stage = scenario(2, "every-field");
    run_to(&mut stage, 6.0);
    let [beam, panel, hatch, spy, eve] =
        named(&mut stage, ["beam", "panel", "hatch", "spy", "eve"]);
    assert_eq!(stage.get::<Civilian>(eve).def, "old_civilian");
    let switches = |stage: &Stage| {
        let alarm = stage.app.world().resource::<Alarms>().is_on(Faction::named("guards"));
        let is_down = *stage.get::<Condition>(eve) == Condition::Down;
        let fittings = [
            stage.get::<Lamp>(beam).lit,
            stage.get::<AlarmPanel>(panel).working,
            stage.get::<Opening>(hatch).open,
        ];
        (fittings, stage.get::<Disguise>(spy).faction.as_str(), [alarm, is_down])
    };
    assert_eq!(switches(&stage), ([false; 3], "cartel", [false; 2]));
    run_to(&mut stage, 6.5);
    assert_eq!(switches(&stage), ([true; 3], "guards", [true; 2]));
    run_to(&mut stage, 7.75);
    assert_eq!(switches(&stage).2, [false; 2]);
}
