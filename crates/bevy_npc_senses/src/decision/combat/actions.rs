//! Aiming, firing and calling out.

use bevy::prelude::*;

use super::{FiringLine, Shot};
use crate::{
    defs::DefName,
    interest::{EmitInterest, Interest},
    senses::{Eye, Known, Memory, Sense, Stimulus},
    sim::{Outbox, Pose, Simulation},
};

/// Whether a character's body faces a place to within `tolerance` degrees.
pub fn is_aimed(pose: &Pose, at: Vec3, tolerance: f32) -> bool {
    let way = (at - pose.position()).xz().try_normalize();
    way.is_none_or(|way| way.angle_to(pose.facing().xz()).abs() <= tolerance.to_radians())
}

impl FiringLine<'_, '_> {
    /// `None` unless the enemy has no hostage, and is in view or tracked, within `range` metres and `tolerance` degrees. Then it is
    /// whether the line from the eye is clear.
    #[doc(hidden)]
    pub fn take_aim(
        &self,
        (pose, eye): (&Pose, &Eye),
        enemy: &Known,
        (range, tolerance): (f32, f32),
    ) -> Option<bool> {
        let bears = (enemy.visible || enemy.is_tracked())
            && enemy.position.distance(pose.position()) <= range
            && is_aimed(pose, enemy.position, tolerance)
            && !enemy.entity().is_some_and(|it| self.has_hostage(pose.who().entity, it));
        bears.then(|| self.is_clear(pose.who().entity, eye.position(), enemy.aim))
    }
}

/// How a character tells its allies of an enemy.
#[derive(Clone, Copy, Debug)]
pub struct Calling {
    noise: Option<DefName>,
    interval: f32,
    hit_time: f32,
}

impl Calling {
    /// It makes this noise every `interval` seconds while it sees the enemy, and for `hit_time`
    /// seconds after it is hit.
    pub fn new(noise: Option<DefName>, interval: f32, hit_time: f32) -> Self {
        Self { noise, interval, hit_time }
    }
}

/// What characters do to the world in this tick. It is filled from any thread, and carried out in
/// order of id: after each [`DecideSet`](crate::sim::DecideSet), and at the latest when bodies move.
#[derive(Resource, Default)]
pub struct Actions(Outbox<Action>);

enum Action {
    Emit(Interest),
    Fire(Shot),
}

impl Actions {
    /// Makes a point of this def, if there is one, on the character.
    pub fn emit(&self, pose: &Pose, def: Option<DefName>) {
        if let Some(def) = def {
            self.0.push(pose.id(), Action::Emit(Interest::on(def, pose.who().entity)));
        }
    }

    /// The same, for some listeners alone.
    pub fn emit_to(&self, pose: &Pose, def: Option<DefName>, listeners: Vec<Entity>) {
        if let Some(def) = def {
            let word = Interest::on(def, pose.who().entity).told_to_all(listeners);
            self.0.push(pose.id(), Action::Emit(word));
        }
    }

    /// Sends a [`Shot`] at where an enemy is known to be, and makes its noise.
    pub fn fire(&self, pose: &Pose, from: Vec3, enemy: &Known, noise: Option<DefName>) {
        let shot =
            Shot { shooter: pose.who().entity, target: enemy.entity(), from, toward: enemy.aim };
        self.0.push(pose.id(), Action::Fire(shot));
        self.emit(pose, noise);
    }

    /// Calls out if [`Simulation::now`] has reached `next_call`, which it then moves on. Second-hand
    /// news is not passed on, or two allies would keep each other alerted for ever.
    pub fn call_out(
        &self,
        pose: &Pose,
        enemy: &Known,
        calling: Calling,
        next_call: &mut f64,
        sim: &Simulation,
    ) {
        let just_hit = enemy.sense == Sense::Damage && sim.since(enemy.time) <= calling.hit_time;
        if (enemy.in_sights() || just_hit) && sim.now() >= *next_call {
            *next_call = sim.now() + f64::from(calling.interval);
            self.emit(pose, calling.noise);
        }
    }

    /// Tells allies, by this noise, of each enemy that the character has just seen to be down or dead.
    pub fn report_fallen(&self, pose: &Pose, memory: &Memory, noise: Option<DefName>) {
        for &enemy in memory.seen_fallen() {
            self.tell(pose, noise, Stimulus::fallen(enemy, Sense::Report));
        }
    }

    /// Makes this noise, if there is one, and gives some news to the allies who hear it.
    pub fn tell(&self, pose: &Pose, noise: Option<DefName>, news: Stimulus) {
        if let Some(noise) = noise {
            let call = Interest::on(noise, pose.who().entity).telling(news);
            self.0.push(pose.id(), Action::Emit(call));
        }
    }
}

pub(super) fn carry_out(
    mut actions: ResMut<Actions>,
    mut shots: MessageWriter<Shot>,
    mut commands: Commands,
) {
    for action in actions.0.drain() {
        match action {
            Action::Emit(interest) => _ = commands.emit(interest),
            Action::Fire(shot) => _ = shots.write(shot),
        }
    }
}
