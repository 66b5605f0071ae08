//! Judges a route's scenario with geometry of its own. It asks nothing of the audit, the navmesh or
//! the physics engine.

use bevy::prelude::*;
use bevy_npc_senses::{
    audit::Route,
    prelude::*,
    scenario::{LevelBlock, ScenarioRun},
    senses::Noticed,
};

use crate::lived_in::scenario;

/// Metres. A body may lean round a corner, and lifts its feet over a step.
const RADIUS: f32 = 0.2;
const HEIGHT: f32 = 1.8;
const STEP: f32 = 0.37;

struct Block {
    name: String,
    place: Transform,
    half: Vec3,
}

impl Block {
    fn distance(&self, point: Vec3) -> f32 {
        let local = self.place.rotation.inverse() * (point - self.place.translation);
        (local.abs() - self.half).max(Vec3::ZERO).length()
    }

    /// The height of its top, if that is under these feet. It must be upright.
    fn top_under(&self, feet: Vec3) -> Option<f32> {
        let top = self.place.translation.y + self.half.y;
        (self.distance(feet.with_y(top)) < RADIUS / 2.0 && (top - feet.y).abs() <= STEP)
            .then_some(top)
    }
}

/// Gives what is false about a route, whose links have these ends, for a player with no key.
pub fn fault_of(
    (route, text): &(Route, String),
    speed: f32,
    links: &[(Vec3, Vec3)],
) -> Option<String> {
    let mut stage = scenario(text);
    stage
        .record::<Noticed>()
        .run_until(5.0, |it| it.world().resource::<ScenarioRun>().time().is_some());
    let world = stage.world();
    let thief =
        world.query::<(Entity, &Name)>().iter(world).find(|it| it.1.as_str() == "thief").unwrap().0;
    let (mut before, mut floor, mut locked) = (route.start, None, Vec::new());
    loop {
        let (time, world) =
            (stage.world().resource::<ScenarioRun>().time().unwrap() as f32, stage.world());
        let feet = world.get::<Transform>(thief).map(|it| it.translation);
        let fault = |what: String| Some(format!("at {time} s, at {feet:?}, {what}"));
        let Some(feet) = feet else { return fault("it is gone".into()) };
        if !world.get::<Emitter>(thief).is_some_and(|it| it.emits("footsteps")) {
            return fault("it has no footsteps".into());
        }
        // A ferry adds a metre a second.
        if feet.distance(std::mem::replace(&mut before, feet)) > (speed + 1.01) / 64.0 {
            return fault("it is too fast".into());
        }

        let mut blocks = Vec::new();
        for (entity, name, &place, block, door) in
            world.query::<(Entity, &Name, &Transform, &LevelBlock, Option<&Door>)>().iter(world)
        {
            match door.map(Door::state) {
                Some(DoorState::Locked) => locked.push(entity),
                Some(_) if locked.contains(&entity) => {
                    return fault(format!("{name} has been unlocked"));
                }
                _ => {}
            }
            if door.is_none_or(|door| !door.is_open()) {
                blocks.push(Block { name: name.to_string(), place, half: block.size / 2.0 });
            }
        }
        let top = HEIGHT * world.get::<Perceivable>(thief).unwrap().stature - RADIUS - 0.05;
        let spine =
            || (0..=20).map(|it| feet + Vec3::Y * (STEP + RADIUS).lerp(top, it as f32 / 20.0));
        if let Some(block) =
            blocks.iter().find(|block| spine().any(|it| block.distance(it) < RADIUS))
        {
            return fault(format!("it is in {}", block.name));
        }
        let under = blocks.iter().filter_map(|it| it.top_under(feet)).reduce(f32::max);
        let is_on_link = links.iter().any(|(a, b)| {
            feet.cmpge(a.min(*b) - RADIUS).all() && feet.cmple(a.max(*b) + RADIUS).all()
        });
        let jumps = std::mem::replace(&mut floor, under)
            .zip(under)
            .is_some_and(|(a, b)| (a - b).abs() > STEP);
        if !is_on_link && (under.is_none() || jumps) {
            return fault("it is in the air".into());
        }

        if world.query::<&Memory>().iter(world).any(|it| it.of(thief).is_some()) {
            return fault("it is known".into());
        } else if stage.messages::<Noticed>().any(|it| it.def == "footsteps") {
            return fault("it is heard".into());
        } else if time > route.arrival + 0.1 {
            return (feet.distance(route.end) > 0.1).then(|| fault("it is not there".into()))?;
        }
        stage.tick();
    }
}

/// The ends of each link that is written in a scenario.
pub fn links_of(text: &str) -> Vec<(Vec3, Vec3)> {
    let place = |line: &str, field: &str| {
        let numbers = line.split_once(field)?.1.split_once(')')?.0;
        let numbers: Vec<_> = numbers.split(',').map(|it| it.trim().parse().unwrap()).collect();
        Some(Vec3::from_slice(&numbers))
    };
    let links = text.split("(kind: \"ladder\"").skip(1);
    links.filter_map(|link| place(link, "from: (").zip(place(link, "to: ("))).collect()
}
