//! What the player can use, and what using it does.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses::{alarm::AlarmPanel, light::Lamp, prelude::*, senses::Disguise, walls::Walls};

use super::{Heist, HeistDef, Item, USE};
use crate::kit::{Hitbox, Intent, Layout, Player, Round, Story};

/// The smell that the chute leaves on the player.
pub(super) const STENCH: &str = "stench";

/// Where the goose is kept once it is stolen. That it has left its place is what guards notice.
const IN_THE_BAG: Vec3 = Vec3::new(0.0, -100.0, 0.0);

/// A part of the house that can be used.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fixture {
    Toilet,
    Sink,
    Chute,
    Loot,
    /// The coat of this faction.
    Clothes(&'static str),
}

impl Fixture {
    /// From its marker to the part that one looks at.
    pub fn handle(self) -> Vec3 {
        Vec3::Y * if matches!(self, Self::Sink | Self::Loot) { 0.2 } else { 0.9 }
    }
}

/// What the use key would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    PickUp,
    Open,
    Shut,
    /// Lights it if true.
    Switch(bool),
    Cut,
    Work(Fixture),
}

impl Use {
    /// As an order, given the name of the thing.
    pub fn describe(self, name: &str) -> String {
        match self {
            Self::PickUp => format!("pick up the {name}"),
            Self::Open => format!("open {name}"),
            Self::Shut => format!("shut {name}"),
            Self::Switch(true) => format!("light {name}"),
            Self::Switch(false) => format!("put out {name}"),
            Self::Cut => format!("cut the wires of {name}"),
            Self::Work(Fixture::Clothes(_)) => format!("put on the {name}"),
            Self::Work(Fixture::Toilet) => "pull the chain".into(),
            Self::Work(Fixture::Sink) => "wash".into(),
            Self::Work(Fixture::Chute) => "dive down the rubbish chute".into(),
            Self::Work(Fixture::Loot) => "steal the golden goose".into(),
        }
    }
}

/// Finds what is in the player's reach.
#[derive(SystemParam)]
pub(super) struct Reach<'w, 's> {
    player: Single<'w, 's, (&'static Player, &'static Hitbox)>,
    things: Query<
        'w,
        's,
        (
            Entity,
            &'static Transform,
            AnyOf<(
                &'static Item,
                &'static Door,
                &'static Lamp,
                &'static AlarmPanel,
                &'static Fixture,
            )>,
        ),
        Without<Guard>,
    >,
    walls: Walls<'w, 's>,
    heist: Res<'w, Heist>,
    defs: Res<'w, Defs>,
}

impl Reach<'_, '_> {
    /// Everything that could be used from near enough, and where to look to do so.
    pub fn usable(&self) -> impl Iterator<Item = (Entity, Use, Vec3)> {
        let (player, body) = *self.player;
        self.things.iter().filter_map(move |(entity, transform, thing)| {
            let at = transform.translation;
            let in_doorway = |door: &Door| {
                let local = transform.rotation.inverse() * (player.eye() - at);
                (local.abs() - door.size() / 2.0).max_element() < body.radius
            };
            let (usage, at) = match thing {
                (Some(item), ..) if !item.is_held() && !item.is_spent() => (Use::PickUp, at),
                (_, Some(door), ..) if door.state() == DoorState::Closed => (Use::Open, at),
                (_, Some(door), ..) if door.is_open() && !in_doorway(door) => (Use::Shut, at),
                (_, _, Some(lamp), ..) => (Use::Switch(!lamp.lit), at),
                (.., Some(panel), _) if panel.working => (Use::Cut, at),
                (.., Some(Fixture::Loot)) if self.heist.has_loot => return None,
                (.., Some(&fixture)) => (Use::Work(fixture), at + fixture.handle()),
                _ => return None,
            };
            Some((entity, usage, at))
        })
    }

    /// The thing in reach that is nearest the crosshair.
    pub fn focus(&self) -> Option<(Entity, Use)> {
        let (def, player) = (HeistDef::of(&self.defs), self.player.0);
        let off_aim = |at: Vec3| player.aim().angle_between(at - player.eye()).to_degrees();
        let in_reach = self.usable().filter(|&(entity, _, at)| {
            at.distance(player.eye()) <= def.reach
                && off_aim(at) <= def.reach_degrees
                && self.walls.solid_between(player.eye(), at).is_none_or(|wall| wall == entity)
        });
        let nearest = in_reach.min_by(|a, b| off_aim(a.2).total_cmp(&off_aim(b.2)));
        nearest.map(|(entity, usage, _)| (entity, usage))
    }
}

pub(super) fn use_things(reach: Reach, intent: Res<Intent>, mut commands: Commands) {
    if let Some(focus) = intent.pressed(USE).then(|| reach.focus()).flatten() {
        commands.run_system_cached_with(use_thing, focus);
    }
}

fn use_thing(
    In((thing, usage)): In<(Entity, Use)>,
    player: Single<(Entity, &Player, &mut Transform, &mut Emitter)>,
    mut things: Query<
        (&Name, &mut Transform, Option<&mut Item>, Option<&mut Door>),
        Without<Player>,
    >,
    (layout, defs, round): (Res<Layout>, Res<Defs>, Res<Round>),
    (mut heist, mut story, mut intent): (ResMut<Heist>, ResMut<Story>, ResMut<Intent>),
    mut commands: Commands,
) -> Result {
    let (me, player, mut body, mut emitter) = player.into_inner();
    let (name, &place, ..) = things.get(thing)?;
    let deed = match usage {
        Use::PickUp => {
            let deed = format!("picks up the {name}");
            // What was in hand takes the place of what is picked up.
            for (_, mut transform, item, _) in &mut things {
                if let Some(mut held) = item.filter(|item| item.is_held()) {
                    held.put_down();
                    *transform = place;
                }
            }
            things.get_mut(thing)?.2.into_iter().for_each(|mut item| item.pick_up());
            commands.cancel_interests_on(thing);
            deed
        }
        Use::Open | Use::Shut => {
            let (state, deed) = match usage {
                Use::Open => (DoorState::Open, format!("opens {name}")),
                _ => (DoorState::Closed, format!("shuts {name}")),
            };
            things.get_mut(thing)?.3.into_iter().for_each(|mut door| door.set_state(state));
            if player.crouch() < 1.0 {
                commands.emit(Interest::on("door", thing).by(me));
            }
            deed
        }
        Use::Switch(lit) => {
            commands.entity(thing).entry::<Lamp>().and_modify(move |mut lamp| lamp.lit = lit);
            give_away(me, &mut commands);
            format!("{} {name}", if lit { "lights" } else { "puts out" })
        }
        Use::Cut => {
            commands.entity(thing).entry::<AlarmPanel>().and_modify(|mut it| it.working = false);
            give_away(me, &mut commands);
            format!("cuts the wires of {name}")
        }
        Use::Work(Fixture::Clothes(faction)) => {
            commands.entity(me).insert(Disguise::of(faction));
            format!("puts on the {name}")
        }
        Use::Work(fixture @ Fixture::Toilet) => {
            let due = round.seconds() + HeistDef::of(&defs).flush_delay;
            heist.flush.get_or_insert((due, place.translation + fixture.handle() / 2.0));
            "pulls the toilet's chain".into()
        }
        Use::Work(Fixture::Sink) => {
            emitter.stop(STENCH);
            "washes, and smells of nothing".into()
        }
        Use::Work(Fixture::Chute) => {
            if let Some(end) = layout.marker("chute end") {
                body.translation = end.at;
                intent.face(end.facing);
            }
            emitter.start(STENCH);
            "slides down the rubbish chute, and stinks".into()
        }
        Use::Work(Fixture::Loot) => {
            heist.has_loot = true;
            things.get_mut(thing)?.1.translation = IN_THE_BAG;
            give_away(me, &mut commands);
            "steals the golden goose".into()
        }
    };
    story.tell(format!("The player {deed}."));
    Ok(())
}

/// No coat explains this to anyone who sees it done.
pub(super) fn give_away(player: Entity, commands: &mut Commands) {
    commands.entity(player).entry::<Disguise>().and_modify(|mut disguise| disguise.give_away());
}
