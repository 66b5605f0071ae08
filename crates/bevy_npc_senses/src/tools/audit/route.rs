//! A sneak's timeline, and playing it in a game.

use std::fmt;

use bevy::prelude::*;

use super::{
    AuditSettings, Seen,
    proof::{Proof, door_at},
    survey::run_tick,
};
use crate::{
    defs::DefName,
    interest::Emitter,
    navigation::{Door, DoorState, put},
    senses::Perceivable,
    sim::{Pose, Poses, Simulation},
};

/// One thing that the sneak does. To ride a lift, it walks onto the deck and waits.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Step {
    /// Its feet go straight to a place, at so many metres a second.
    Walk { to: Vec3, speed: f32 },
    /// It opens the door of this name whose middle is here, or leaves it as it was found.
    SetDoor { name: String, center: Vec3, state: DoorState },
    /// It crouches, or stands up again.
    Crouch { on: bool },
    /// The walks of the next `seconds` are along the link of this kind that has these ends.
    Cross { kind: DefName, ends: (Vec3, Vec3), seconds: f32 },
}

/// A walk from one place to another, with its waits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// Where the sneak's feet start.
    pub start: Vec3,
    /// Where they end.
    pub end: Vec3,
    /// Each with the seconds from the start at which it begins, in order.
    pub steps: Vec<(f32, Step)>,
    /// Seconds from the start at which it is there.
    pub arrival: f32,
    /// Whether it would be found at its end after that, or lose its footing there.
    pub is_end_watched: bool,
    pub(crate) settings: AuditSettings,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = (self.arrival * 10.0).ceil() / 10.0;
        write!(
            f,
            "There is a way: played with a solid body and the real senses, the player is there unseen and unheard after {seconds} s."
        )
    }
}

impl Route {
    /// Moves `player` along it with its footsteps on, in a game that is at the moment at which the
    /// survey began. `Err` as soon as it is noticed, meets something solid, or has no floor.
    ///
    /// # Panics
    /// If the game's clock stops, or `player` has had no tick.
    pub fn play(&self, app: &mut App, player: Entity) -> Result<(), Seen> {
        let (dt, mut proof) = (app.world().resource::<Simulation>().dt(), Proof::of(self, player));
        let (mut steps, mut walk) = (self.steps.iter().peekable(), None);
        move_feet(app.world_mut(), player, |_| self.start);
        let mut body = app.world_mut().entity_mut(player);
        let mut emitter = body.entry::<Emitter>().or_default();
        emitter.get_mut().forget_place();
        self.settings.footsteps.into_iter().for_each(|it| emitter.get_mut().start(it));
        let crouch = |world: &mut World, on: bool| {
            let stature = if on { self.settings.crouch_stature } else { 1.0 };
            world
                .get_mut::<Perceivable>(player)
                .into_iter()
                .for_each(|mut it| it.stature = stature);
        };
        crouch(app.world_mut(), false);

        for tick in 1..=(self.arrival / dt).ceil() as u32 + Proof::LATE_TICKS {
            let (seconds, world) = (tick as f32 * dt, app.world_mut());
            proof.check_doors(world, seconds)?;
            while let Some((_, step)) = steps.next_if(|(due, _)| *due <= seconds) {
                match *step {
                    Step::Walk { to, speed } => walk = Some((to, speed)),
                    Step::SetDoor { center, state, .. } => {
                        let door = door_at(world, center).and_then(|it| world.get_mut::<Door>(it));
                        door.into_iter().for_each(|mut door| door.set_state(state));
                    }
                    Step::Crouch { on } => crouch(world, on),
                    Step::Cross { .. } => {}
                }
            }
            // Between walks it is left alone, so that a lift can carry it.
            walk = walk.filter(|&(to, speed)| {
                move_feet(world, player, |feet| feet.move_towards(to, speed * dt))
                    .is_some_and(|it| it != to)
            });
            run_tick(app).expect("the game runs");
            proof.check(app.world_mut(), seconds)?;
        }
        Ok(())
    }

    /// Each corner: its seconds, its feet, and how it goes on from there.
    pub(super) fn corners(&self) -> Vec<(f32, Vec3, &'static str)> {
        let (mut corners, mut gait) = (vec![(0.0, self.start, "wait")], "walk");
        let mut link = ("", f32::MIN);
        for (time, step) in &self.steps {
            match *step {
                Step::Crouch { on } => gait = if on { "crouch" } else { "walk" },
                Step::Cross { kind, seconds, .. } => {
                    link = (
                        Some(kind.as_str()).filter(|it| !it.is_empty()).unwrap_or("link"),
                        time + seconds,
                    )
                }
                Step::Walk { to, speed } => {
                    let (since, from, _) = corners[corners.len() - 1];
                    corners.pop_if(|_| time - since < 1e-3);
                    corners.push((*time, from, if *time < link.1 - 1e-3 { link.0 } else { gait }));
                    corners.push((time + from.distance(to) / speed, to, "wait"));
                }
                Step::SetDoor { .. } => {}
            }
        }
        corners
    }
}

/// Gives where they are then.
fn move_feet(world: &mut World, player: Entity, to: impl FnOnce(Vec3) -> Vec3) -> Option<Vec3> {
    let origin = |In(player), poses: Poses| poses.of(player).map(|it| it.translation);
    let origin: Vec3 = world.run_system_cached_with(origin, player).ok().flatten()?;
    let mut body = world.entity_mut(player);
    let (pose, mut transform) =
        body.get_components_mut::<(&Pose, &mut Transform)>().expect("the player is a character");
    let from = pose.feet_under(origin);
    let to = to(from);
    put(&mut transform, pose, (from, to));
    Some(to)
}
