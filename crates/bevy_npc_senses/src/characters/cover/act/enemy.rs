//! Whom a gunman fights, and where it takes the danger to be.

use bevy::{math::FloatOrd, prelude::*};

use super::{Context, GunmanPartsItem};
use crate::{
    cover::{CoverRequest, Gunman, GunmanDef, gunman::Flank},
    machine::{Reason, because},
    senses::{Known, Memory, Sense},
    sim::{Pose, Simulation},
};

impl Gunman {
    /// The enemy to fight, or why there is none.
    pub(in super::super) fn enemy<'a>(
        &self,
        pose: &Pose,
        memory: &'a Memory,
        def: &GunmanDef,
        sim: &Simulation,
    ) -> Result<&'a Known, Reason> {
        let threat =
            memory.threat().ok_or(because("enemy_gone", "the enemy is dead or forgotten"))?;
        let margin = if self.fight.enemy_stay.is_some() { def.disengage_margin } else { 0.0 };
        let is_far = threat.position.distance(pose.position()) > def.engage_distance + margin;
        match is_far && sim.now() >= self.fight.grudge_until {
            true => Err(because("enemy_too_far", "the enemy is too far away")),
            false => Ok(threat),
        }
    }
}

impl<'w> GunmanPartsItem<'w, '_> {
    pub(super) fn enemy(&self, context: &Context) -> Result<&'w Known, Reason> {
        self.gunman.enemy(self.pose, self.memory, context.def, context.sim)
    }

    /// Notes whether the enemy stays put, and whether its own spot still counts.
    pub(super) fn keep_track(&mut self, enemy: &Known, context: &Context) {
        let hit_at = (enemy.sense == Sense::Damage).then_some(enemy.time);
        if hit_at != self.gunman.fight.sniper.map(|(time, _)| time) {
            self.gunman.fight.sniper = hit_at.map(|time| (time, self.trace_back(enemy, context)));
        }
        if let Some(time) = hit_at {
            self.gunman.fight.grudge_until = time + f64::from(context.def.grudge_time);
        }
        let (request, def) = (self.request(enemy, context), context.def);
        let fight = &mut self.gunman.fight;
        if fight.enemy_stay.is_none_or(|(at, _)| at.distance(enemy.position) > def.stay_put_radius)
        {
            fight.enemy_stay = Some((enemy.position, context.sim.now()));
            if fight.flank == Flank::Taken {
                fight.flank = Flank::No;
            }
        }
        if context.sim.every(def.check_interval, self.pose.id()) {
            let check = |cover| context.finder.check(cover, &self.agent, &request).err();
            fight.fault = self.seeker.cover().and_then(check);
        }
    }

    pub(super) fn request(&self, enemy: &Known, context: &Context) -> CoverRequest {
        let others =
            self.memory.threats().filter(|other| other.who.is_some() && other.who != enemy.who);
        let nearness = |place: &Vec3| FloatOrd(place.distance(self.pose.position()));
        let request = CoverRequest {
            other_threat: others.map(|other| other.position).min_by_key(nearness),
            ..CoverRequest::new(context.def.cover, enemy, context.eye_height)
        };
        match self.gunman.fight.sniper {
            Some((_, threat)) => CoverRequest { threat, aim: None, ..request },
            None => request,
        }
    }

    /// A hit tells only a direction. Cover is sought from the far end of the clear line that way,
    /// since the memory's guess may be short of good cover, or behind a wall.
    fn trace_back(&self, enemy: &Known, context: &Context) -> Vec3 {
        let (feet, up) = (self.pose.position(), Vec3::Y * context.eye_height);
        let way = (enemy.position - feet).normalize_or_zero();
        let line = (1..=context.def.unseen_range as u32).map(|metres| feet + way * metres as f32);
        let is_open =
            |end: &Vec3| context.finder.walls.solid_between(feet + up, end + up).is_none();
        line.take_while(is_open).last().unwrap_or(enemy.position)
    }
}
