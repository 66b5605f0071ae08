//! Whatever a game does, on any tick: no panic, no stale claim, and no growth.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::Snapshot};
use npc_senses_tests::*;
use rand::RngExt;

const POPULATION: usize = 24;
const DEFS: [&str; 5] = [
    r#"(interests: {"flush": (priority: 5, notice_radius: 30)}, guards: {"guard": (walk_speed: 3, search_time: 4)})"#,
    r#"(interests: {"flush": (kind: Visual, lifetime: Seconds(0))}, perceivers: {"guard": (zones: [], near_time: 0, forget_after: 0)})"#,
    r#"(guards: {"guard": (stationary: true, search_radius: 0)})"#,
    r#"(interests: {"flush": (priority: 11, inherit: "flush2")})"#,
    "(interests: {",
];

struct Storm {
    stage: Stage,
    level: RandomLevel,
    /// Characters, doors and crates.
    things: Vec<Entity>,
    roles_seen: usize,
}

impl Storm {
    fn new(seed: u64) -> Self {
        let level = RandomLevel::new(seed, 28.0, 10);
        let mut stage = level.stage();
        stage.seed(seed);
        Self { stage, level, things: Vec::new(), roles_seen: 0 }
    }

    fn spawn(&mut self, place: Vec3) -> Entity {
        let (stage, other) = (&mut self.stage, self.level.clear_place());
        let transform = Transform::from_translation(place);
        match self.level.rng.random_range(0..12) {
            0..=2 => stage.spawn((Guard::default(), transform)),
            3 => stage.spawn((
                Guard::default(),
                Patrol::through([place, other]),
                Emitter::of("footsteps"),
                transform,
            )),
            4 => stage.spawn((
                Perceivable::default(),
                Watcher::default(),
                Emitter::of("stench"),
                transform,
            )),
            5 => stage.spawn((
                Door::new(Vec3::new(2.0, 2.0, 0.1), DoorState::Closed),
                Shapes::cuboid(1.0, 1.0, 0.05),
                transform,
            )),
            6 => stage.spawn((Shapes::cuboid(0.8, 1.1, 0.8), transform)),
            7 => stage.spawn((Guard::from_def("sentry"), transform)),
            8 => stage.spawn((Gunman::default(), transform)),
            9 => stage.spawn((Guard::default(), Gunman::default(), transform)),
            10 => stage.spawn((Sheep::default(), transform)),
            _ => stage.spawn((Wolf::default(), transform)),
        }
    }

    fn strike(&mut self) {
        let place = self.level.clear_place();
        if self.things.len() < POPULATION {
            let thing = self.spawn(place);
            return self.things.push(thing);
        }
        let (rng, stage) = (&mut self.level.rng, &mut self.stage);
        let index = rng.random_range(0..self.things.len());
        let thing = self.things[index];
        let is_character = stage.world().get::<Pose>(thing).is_some();
        match rng.random_range(0..16) {
            0..=2 => _ = stage.despawn(self.things.swap_remove(index)),
            3 | 4 => _ = stage.teleport(thing, place),
            5 if is_character => {
                _ = stage.teleport(
                    thing,
                    [Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e30), place * 9.0]
                        [rng.random_range(0..4)],
                )
            }
            6 if is_character => {
                stage.get_mut::<Transform>(thing).rotation =
                    [Quat::NAN, Quat::IDENTITY][rng.random_range(0..2)]
            }
            7 if is_character => {
                _ = stage.insert(
                    thing,
                    [Condition::Healthy, Condition::Injured, Condition::Down, Condition::Dead]
                        [rng.random_range(0..4)],
                )
            }
            8 if is_character && stage.world().entity_mut(thing).take::<Suspended>().is_none() => {
                _ = stage.insert(thing, Suspended)
            }
            9 => {
                _ = stage
                    .world()
                    .resource_mut::<Defs>()
                    .load("storm.defs.ron", DEFS[rng.random_range(0..DEFS.len())])
            }
            10 => {
                _ = stage
                    .point(Interest::on(["teapot_crash", "gunshot"][rng.random_range(0..2)], thing))
            }
            11 => stage.world().get_mut::<Memory>(thing).into_iter().for_each(|mut memory| {
                memory.hurt_from([place, Vec3::NAN][rng.random_range(0..2)], None)
            }),
            12 | 13 => {
                for thing in &self.things {
                    let state = [DoorState::Open, DoorState::Closed, DoorState::Locked]
                        [rng.random_range(0..3)];
                    stage
                        .world()
                        .get_mut::<Door>(*thing)
                        .into_iter()
                        .for_each(|mut door| door.set_state(state));
                }
            }
            _ => {
                _ = stage.emit(
                    ["flush", "firecracker", "explosion"][rng.random_range(0..3)],
                    if rng.random_bool(0.1) { Vec3::NAN } else { place },
                )
            }
        }
    }

    fn check_claims(&mut self) {
        let world = self.stage.world();
        let mut investigators = BTreeMap::new();
        for (pose, attention, faction, agent) in
            world.query::<(&Pose, &Attention, &Faction, &NavAgent)>().iter(world)
        {
            let Some(task) = attention.task() else { continue };
            assert!(pose.is_active(), "someone who cannot act holds a role");
            assert!(task.position.is_finite() && agent.desired_velocity().is_finite());
            let count = investigators.entry((task.incident, *faction)).or_insert(0);
            *count += usize::from(attention.role() == Some(Role::Investigator));
            assert!(*count <= 1, "an incident has two investigators");
            self.roles_seen += 1;
        }
    }

    /// Runs, and returns the bytes of state and the number of entities at the end.
    fn rage(&mut self, seconds: f32) -> (usize, usize) {
        for _ in 0..(seconds / TICK) as u32 {
            if self.level.rng.random_bool(0.08) {
                self.strike();
            }
            self.stage.tick();
            self.check_claims();
        }
        // What the stage keeps for tests to read is not the library's.
        self.stage
            .forget::<bevy_npc_senses::scenario::Happening>()
            .forget::<Noticed>()
            .forget::<Spotted>()
            .forget::<RoleChanged>()
            .forget::<Shot>();
        let world = self.stage.world();
        (
            Snapshot::take(world).unwrap().to_text().unwrap().len(),
            world.entities().count_spawned() as usize,
        )
    }

    fn assert_nothing_is_left(&mut self) {
        self.things.drain(..).for_each(|thing| _ = self.stage.despawn(thing));
        let text = Snapshot::take(self.stage.run_for(10.0).world()).unwrap().to_text().unwrap();
        assert!(
            text.contains("entities:{}")
                && text.contains(r#""incidents":Some(({}))"#)
                && text.contains(r#""searches":Some(([]))"#),
            "{}",
            &text[..400]
        );
    }
}

/// The later half of the samples must not stand well above the earlier.
#[track_caller]
fn assert_flat(samples: &[usize], slack: f32, what: &str) {
    let (early, late) = samples.split_at(samples.len() / 2);
    let mean = |samples: &[usize]| samples.iter().sum::<usize>() as f32 / samples.len() as f32;
    assert!(mean(late) <= mean(early) * slack, "{what} grew: {samples:?}");
}

#[test]
fn a_short_storm() {
    let mut storm = Storm::new(1);
    storm.rage(20.0);
    let (bytes, entities): (Vec<_>, Vec<_>) = (0..8).map(|_| storm.rage(20.0)).unzip();
    assert_flat(&bytes, 1.6, "the state");
    assert_flat(&entities, 1.2, "the number of entities");
    assert!(storm.roles_seen > 1000, "{}", storm.roles_seen);
    storm.assert_nothing_is_left();
}

#[test]
#[ignore = "it takes minutes, and reads the whole process's memory, so run it alone, on Linux"]
fn an_hour_of_storm() {
    let resident_kib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status
            .lines()
            .find_map(|line| {
                line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse::<usize>().ok()
            })
            .unwrap()
    };
    let mut storm = Storm::new(2);
    let samples: Vec<_> = (0..60).map(|_| (storm.rage(60.0), resident_kib())).collect();
    let memory: Vec<_> = samples.iter().map(|(_, kib)| *kib).collect();
    println!("resident KiB after each minute: {memory:?}");
    assert_flat(&memory[10..], 1.1, "resident memory");
    assert_flat(
        &samples.iter().map(|((bytes, _), _)| *bytes).collect::<Vec<_>>(),
        1.3,
        "the state",
    );
    storm.assert_nothing_is_left();
}
