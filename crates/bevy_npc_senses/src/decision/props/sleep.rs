//! What wakes a sleeper: a loud noise, a touch or an alarm.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::PropUser;
use crate::{
    alarm::Alarms,
    brain::BrainState,
    defs::Defs,
    faction::{Faction, FactionDef},
    interest::{EmitInterest, Interest, InterestDef},
    senses::{Leads, Memory, Perceivable, Perceiver, PerceiverDef},
    sim::{Neighbours, Outbox, Pose},
    walls::Walls,
};

#[derive(SystemParam)]
pub(super) struct Disturbances<'w> {
    alarms: Res<'w, Alarms>,
    defs: Res<'w, Defs>,
}

impl Disturbances<'_> {
    /// Whether anything keeps a character from sleep.
    pub fn reach(&self, (memory, leads, faction): (&Memory, &Leads, &Faction)) -> bool {
        let is_ours = |theirs: Faction| {
            theirs == *faction
                || self.defs.of::<FactionDef>().get(faction.0).friendly.contains(&theirs.0)
        };
        memory.threat().is_some()
            || memory.iter().any(|known| known.hurt_at.is_some() && known.awareness > 0.0)
            || leads.iter().any(|lead| {
                !lead.dismissed && self.defs.of::<InterestDef>().get(lead.def).need.is_none()
            })
            || self.alarms.iter().any(|alarm| is_ours(alarm.faction))
    }
}

/// Sleepers feel a player of any faction who brushes against them. Other characters step round.
pub(super) fn nudge(
    players: Query<&Pose, (With<Perceivable>, Without<BrainState>)>,
    sleepers: Query<(&Pose, &Perceiver), With<PropUser>>,
    (neighbours, walls, defs): (Res<Neighbours>, Walls, Res<Defs>),
    mut commands: Commands,
) {
    /// The most that a def's `touch_distance` can be, in metres.
    const FARTHEST: f32 = 10.0;
    let mut nudges = Outbox::default();
    for player in players.iter().sort_by_key::<&Pose, _>(|it| it.id()).filter(|it| it.is_up()) {
        let near = neighbours.within(player.position(), FARTHEST).map(|it| it.who.entity);
        for (pose, perceiver) in sleepers.iter_many(near).filter(|it| it.1.is_asleep()) {
            let def = defs.of::<PerceiverDef>().get(perceiver.def);
            let (offset, waist) =
                (player.position() - pose.position(), Vec3::Y * def.eye_height / 2.0);
            if offset.xz().length() < def.touch_distance
                && offset.y.abs() < def.eye_height
                && walls.solid_between(pose.position() + waist, player.position() + waist).is_none()
            {
                nudges.push(
                    pose.id(),
                    Interest::at("nudge", player.position()).told_to(pose.who().entity),
                );
            }
        }
    }
    nudges.drain().for_each(|nudge| _ = commands.emit(nudge));
}

pub(super) fn wake_for_good(removed: On<Remove, PropUser>, mut perceivers: Query<&mut Perceiver>) {
    perceivers.get_mut(removed.entity).into_iter().for_each(|mut it| it.asleep = false);
}
