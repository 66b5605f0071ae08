//! Blows, shots and wounds. The library says when a guard fires; what that does is decided here.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses::{combat::Strike, prelude::*, senses::Known, sim::SimId, walls::Walls};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Heist, HeistDef, KNOCK_OUT, SHOOT, reach::give_away};
use crate::kit::{Aim, Intent, Player, Round, Story};

/// From a guard's feet to its chest.
pub(super) const CHEST: Vec3 = Vec3::new(0.0, 1.2, 0.0);

/// On a guard who is knocked out.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stunned {
    since: f32,
    before: Condition,
}

/// The player has fired, and the shot ended here.
#[derive(Message, Clone, Debug)]
pub(super) struct PlayerShot(pub Vec3);

/// Finds whom the player could knock out.
#[derive(SystemParam)]
pub(super) struct Cosh<'w, 's> {
    player: Single<'w, 's, (Entity, &'static Player)>,
    guards: Query<'w, 's, (&'static Pose, &'static Memory)>,
    walls: Walls<'w, 's>,
    defs: Res<'w, Defs>,
}

impl Cosh<'_, '_> {
    /// The nearest guard in front and in reach, unless that guard has the player in its sights.
    pub fn victim(&self) -> Option<Entity> {
        let (def, (me, player)) = (HeistDef::of(&self.defs), *self.player);
        let offset = |pose: &Pose| pose.position() + CHEST - player.eye();
        let open = self.guards.iter().filter(|(pose, memory)| {
            pose.is_up()
                && offset(pose).length() <= def.knock_out_reach
                && offset(pose).xz().angle_to(player.aim().xz()).abs().to_degrees()
                    <= def.reach_degrees
                && !memory.of(me).is_some_and(Known::in_sights)
                && self.walls.solid_between(player.eye(), pose.position() + CHEST).is_none()
        });
        let nearest = open.min_by(|a, b| offset(a.0).length().total_cmp(&offset(b.0).length()));
        nearest.map(|(pose, _)| pose.who().entity)
    }
}

pub(super) fn knock_out(
    cosh: Cosh,
    mut guards: Query<(&Name, &mut Condition, Option<&Machine<GuardState>>)>,
    (intent, round): (Res<Intent>, Res<Round>),
    mut story: ResMut<Story>,
    mut commands: Commands,
) -> Result {
    let Some(victim) = intent.pressed(KNOCK_OUT).then(|| cosh.victim()).flatten() else {
        return Ok(());
    };
    let (name, mut condition, machine) = guards.get_mut(victim)?;
    commands.entity(victim).insert(Stunned { since: round.seconds(), before: *condition });
    *condition = Condition::Down;
    give_away(cosh.player.0, &mut commands);
    story.tell(match machine.map(Machine::state) {
        Some(GuardState::RaiseAlarm) => {
            format!("The player knocks out {name}, and stops the alarm.")
        }
        _ => format!("The player knocks out {name}."),
    });
    Ok(())
}

pub(super) fn shoot(
    player: Single<(Entity, &Player)>,
    aim: Aim,
    mut guards: Query<(&Name, &mut Condition, &mut Memory)>,
    (intent, defs, round): (Res<Intent>, Res<Defs>, Res<Round>),
    (mut heist, mut story): (ResMut<Heist>, ResMut<Story>),
    mut shots: MessageWriter<PlayerShot>,
    mut commands: Commands,
) {
    let (def, (me, player)) = (HeistDef::of(&defs), *player);
    let ready = heist.last_shot.is_none_or(|time| round.seconds() - time >= def.shot_interval);
    if !intent.pressed(SHOOT) || !ready || heist.shots >= def.bullets {
        return;
    }
    heist.shots += 1;
    heist.last_shot = Some(round.seconds());
    commands.emit(Interest::on("gunshot", me));
    let hit = aim.trace(me, player.eye(), player.aim(), def.shot_range);
    shots.write(PlayerShot(hit.point));
    match hit.character.and_then(|guard| guards.get_mut(guard).ok()) {
        Some((name, mut condition, mut memory)) => {
            *condition = match *condition {
                Condition::Healthy => Condition::Injured,
                _ => Condition::Dead,
            };
            memory.hurt_from(player.eye(), Some(me));
            story.tell(format!("The player shoots {name}."));
        }
        None => story.tell("The player shoots, and hits nobody."),
    }
}

pub(super) fn take_fire(
    (mut shots, mut strikes): (MessageReader<Shot>, MessageReader<Strike>),
    player: Single<Entity, With<Player>>,
    shooters: Query<(&Name, &SimId)>,
    aim: Aim,
    (defs, sim, round): (Res<Defs>, Res<Simulation>, Res<Round>),
    (mut heist, mut story): (ResMut<Heist>, ResMut<Story>),
) {
    let def = HeistDef::of(&defs);
    for _ in strikes.read().filter(|strike| strike.lands && strike.target == *player) {
        heist.wounds += 1;
        heist.last_wound = Some(round.seconds());
    }
    for shot in shots.read() {
        let Ok((name, &id)) = shooters.get(shot.shooter) else { continue };
        let mut rng = sim.rng(id, "spread");
        let stray = Vec3::from_array([(); 3].map(|()| rng.random_range(-1.0..1.0)));
        let direction = (shot.toward - shot.from).normalize_or_zero()
            + stray.clamp_length_max(1.0) * def.guard_spread.to_radians().tan();
        if aim.trace(shot.shooter, shot.from, direction, def.shot_range).character == Some(*player)
        {
            heist.wounds += 1;
            heist.last_wound = Some(round.seconds());
            story.tell(format!("{name} hits the player."));
        }
    }
}

/// The health station heals, and a knock-out wears off.
pub(super) fn recover(
    mut needs_met: MessageReader<NeedMet>,
    mut guards: Query<(Entity, &mut Condition, Option<&Stunned>)>,
    (defs, round): (Res<Defs>, Res<Round>),
    mut commands: Commands,
) {
    for met in needs_met.read().filter(|met| met.need == "healing") {
        if let Ok((_, mut condition, _)) = guards.get_mut(met.user)
            && *condition == Condition::Injured
        {
            *condition = Condition::Healthy;
        }
    }
    let over =
        |stunned: &&Stunned| round.seconds() - stunned.since >= HeistDef::of(&defs).knock_out_time;
    for (guard, mut condition, stunned) in &mut guards {
        if let Some(stunned) = stunned.filter(over) {
            if *condition == Condition::Down {
                *condition = stunned.before;
            }
            commands.entity(guard).remove::<Stunned>();
        }
    }
}
