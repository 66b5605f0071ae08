//! A sneak's timeline, and playing it with the real senses.

use std::fmt;

use bevy::prelude::*;

use super::survey::run_until;
use crate::{
    navigation::{Door, DoorState, Navigation},
    senses::Memory,
    sim::{Pose, Problems, Simulation},
};

/// One thing that the sneak does.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Step {
    /// Its feet go straight to a place, at so many metres a second.
    Walk { to: Vec3, speed: f32 },
    /// It opens the door of this name whose middle is here, or leaves it as it was found.
    SetDoor { name: String, center: Vec3, state: DoorState },
}

/// A walk from one place to another, with its waits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// Where the sneak's feet start.
    pub start: Vec3,
    /// Each with the seconds from the start at which it begins, in order.
    pub steps: Vec<(f32, Step)>,
    /// Seconds from the start at which it is there.
    pub arrival: f32,
    /// Whether anyone looks at its end after that.
    pub is_end_watched: bool,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.arrival;
        write!(
            f,
            "There is a way: played with the real senses, the player is there unseen after {seconds} s."
        )
    }
}

/// The moment at which a route failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seen {
    /// Seconds from the start.
    pub seconds: f32,
    /// Where the sneak's feet were.
    pub at: Vec3,
    /// The name of whoever saw or felt it, in quotes.
    pub by: String,
}

impl Seen {
    /// `Err` if anyone sees or feels `player` on this tick, which is so many seconds into its route.
    pub fn check(world: &mut World, player: Entity, seconds: f32) -> Result<(), Self> {
        let at = world.get::<Pose>(player).map_or(Vec3::ZERO, Pose::position);
        let mut minds = world.query::<(&Pose, &Memory, Option<&Name>)>();
        let seers =
            minds.iter(world).filter(|it| it.1.of(player).is_some_and(|known| known.visible));
        seers.min_by_key(|(pose, ..)| pose.id()).map_or(Ok(()), |(pose, _, name)| {
            Err(Self { seconds, at, by: Problems::name(pose.who().entity, name).to_string() })
        })
    }
}

impl Route {
    /// For the report: each corner's seconds, feet, and how the route goes on from there.
    pub(super) fn corners(&self) -> Vec<(f32, Vec3, &'static str)> {
        let (mut corners, mut feet, mut there) = (Vec::new(), self.start, 0.0);
        for (time, step) in &self.steps {
            if let Step::Walk { to, speed } = *step {
                corners.extend((*time > there + 0.05).then_some((there, feet, "wait")));
                corners.push((*time, feet, "walk"));
                (there, feet) = (time + feet.distance(to) / speed, to);
            }
        }
        corners.push((self.arrival, feet, "wait"));
        corners
    }

    /// Moves `player` along it, in a game that is at the moment at which the survey began.
    ///
    /// # Panics
    /// If the game's clock stops, or `player` has had no tick or is despawned.
    pub fn play(&self, app: &mut App, player: Entity) -> Result<(), Seen> {
        let sim = app.world().resource::<Simulation>();
        let (start, dt) = (sim.now(), sim.dt());
        let (mut steps, mut feet, mut walk) =
            (self.steps.iter().peekable(), self.start, (self.start, 0.0));
        for tick in 1..=(self.arrival / dt).ceil() as u32 {
            let (seconds, world) = (tick as f32 * dt, app.world_mut());
            while let Some((_, step)) = steps.next_if(|(due, _)| *due <= seconds) {
                match *step {
                    Step::Walk { to, speed } => walk = (to, speed),
                    Step::SetDoor { center, state, .. } => set_door(world, center, state),
                }
            }
            feet = feet.move_towards(walk.0, walk.1 * dt);
            let mut body = world.entity_mut(player);
            let (pose, mut transform) = body
                .get_components_mut::<(&Pose, &mut Transform)>()
                .expect("the player is a character");
            crate::navigation::put(&mut transform, pose, (pose.position(), feet));
            run_until(app, start + f64::from(seconds - dt / 2.0)).expect("the game runs");
            Seen::check(app.world_mut(), player, seconds)?;
        }
        Ok(())
    }
}

fn set_door(world: &mut World, center: Vec3, state: DoorState) {
    let found =
        world.resource::<Navigation>().doorways().find(|(_, doorway)| doorway.center == center);
    if let Some(mut door) = found.and_then(|(entity, _)| world.get_mut::<Door>(entity)) {
        door.set_state(state);
    }
}
