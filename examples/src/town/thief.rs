//! What the player can do, and how the round ends.

use std::f32::consts::FRAC_PI_3;

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use bevy_npc_senses::{combat::Strike, guard::Warned, prelude::*, sim::SimId, walls::Walls};
use serde::{Deserialize, Serialize};

use super::{DIFFICULTY, Folk, MarketDef, STRIKE, USE, WAIT};
use crate::kit::{Intent, Layout, Player, Round, Story};

/// The layers that the difficulty key goes through.
const DIFFICULTIES: [&str; 2] = ["hard", "easy"];

/// What the player has.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Thief {
    /// At 0 the round is lost.
    pub health: u32,
    /// Whether it has the purse.
    pub has_purse: bool,
}

/// The purse, while it lies in its house.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[require(SimId)]
pub struct Purse;

/// Finds what is in front of the player, and in reach.
#[derive(SystemParam)]
pub(super) struct Hands<'w, 's> {
    player: Single<'w, 's, &'static Player>,
    purses: Query<'w, 's, (Entity, &'static Transform), With<Purse>>,
    doors: Query<'w, 's, (Entity, &'static Transform), With<Door>>,
    people: Query<'w, 's, &'static Pose, (With<Folk>, Without<Leader>)>,
    walls: Walls<'w, 's>,
    defs: Res<'w, Defs>,
}

impl Hands<'_, '_> {
    fn nearest(&self, things: impl Iterator<Item = (Entity, Vec3)>) -> Option<Entity> {
        let (eye, reach) = (self.player.eye(), MarketDef::of(&self.defs).reach);
        let near = things.filter(|&(thing, place)| {
            let offset = (place - eye).xz();
            offset.length() <= reach
                && offset.angle_to(self.player.aim().xz()).abs() < FRAC_PI_3
                && self.walls.solid_between(eye, place).is_none_or(|it| it == thing)
        });
        near.min_by_key(|(_, place)| FloatOrd(place.distance(eye))).map(|it| it.0)
    }

    pub fn purse(&self) -> Option<Entity> {
        self.nearest(self.purses.iter().map(|(entity, place)| (entity, place.translation)))
    }

    pub fn door(&self) -> Option<Entity> {
        self.nearest(self.doors.iter().map(|(entity, place)| (entity, place.translation)))
    }

    pub fn victim(&self) -> Option<Entity> {
        self.nearest(
            self.people
                .iter()
                .filter(|it| it.is_up())
                .map(|it| (it.who().entity, it.position() + Vec3::Y)),
        )
    }
}

pub(super) fn act(
    thief: Single<(Entity, &mut Thief)>,
    (hands, intent, mut story): (Hands, Res<Intent>, ResMut<Story>),
    mut commands: Commands,
) {
    let (player, mut thief) = thief.into_inner();
    if let Some(victim) = intent.pressed(STRIKE).then(|| hands.victim()).flatten() {
        commands.entity(victim).insert(Condition::Down);
        commands.commit_crime(Crime::new("attack", player).against(victim));
    }
    if !intent.pressed(USE) {
        return;
    }
    if let Some(purse) = hands.purse() {
        commands.entity(purse).despawn();
        commands.commit_crime(Crime::new("theft", player));
        thief.has_purse = true;
        story.tell("The player takes the purse.");
    } else if let Some(door) = hands.door() {
        commands.entity(door).entry::<Door>().and_modify(|mut door| {
            let state = if door.is_open() { DoorState::Closed } else { DoorState::Open };
            door.set_state(state);
        });
    }
}

pub(super) fn wait(
    intent: Res<Intent>,
    defs: Res<Defs>,
    mut clock: ResMut<DayClock>,
    mut story: ResMut<Story>,
) {
    let stops = &MarketDef::of(&defs).stops;
    let next = stops.iter().filter(|it| **it > clock.time()).min().or(stops.iter().min());
    if let Some(&next) = next.filter(|_| intent.pressed(WAIT)) {
        clock.skip_to(next);
        story.tell(format!("The player waits until {next}."));
    }
}

pub(super) fn change_difficulty(
    intent: Res<Intent>,
    mut defs: ResMut<Defs>,
    mut story: ResMut<Story>,
) {
    if intent.pressed(DIFFICULTY) {
        let now = DIFFICULTIES.iter().position(|it| defs.layers().iter().any(|on| on == it));
        let next = DIFFICULTIES.get(now.map_or(0, |index| index + 1));
        let changes =
            now.map(|it| (DIFFICULTIES[it], false)).into_iter().chain(next.map(|it| (*it, true)));
        story.tell(
            match changes.into_iter().try_for_each(|(layer, is_on)| defs.set_layer(layer, is_on)) {
                Ok(()) => format!("The difficulty is {}.", next.unwrap_or(&"normal")),
                Err(faults) => faults.to_string(),
            },
        );
    }
}

pub(super) fn judge(
    thief: Single<(&Pose, &mut Thief)>,
    (mut strikes, mut warnings): (MessageReader<Strike>, MessageReader<Warned>),
    (layout, defs, clock): (Res<Layout>, Res<Defs>, Res<DayClock>),
    mut round: ResMut<Round>,
) {
    let ((pose, mut thief), def) = (thief.into_inner(), MarketDef::of(&defs));
    let blows = strikes.read().filter(|it| it.lands && it.target == pose.who().entity).count();
    thief.health = thief.health.saturating_sub(blows as u32);
    let is_stopped = warnings.read().filter(|it| it.trespasser == pose.who().entity).count() > 0;
    let is_out =
        layout.marker("way out").is_some_and(|it| pose.position().x <= it.at.x + def.reach);
    if thief.health == 0 {
        round.lose("The watch has struck you down.");
    } else if is_stopped && thief.has_purse {
        round.lose("The watch has heard of the theft, and finds the purse on you.");
    } else if is_out
        && thief.has_purse
        && (def.gate_hours.0..def.gate_hours.1).contains(&clock.time())
    {
        round.win("You are out of the gate with the morning's carts, and nobody is the wiser.");
    }
}
