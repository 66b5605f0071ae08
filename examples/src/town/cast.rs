//! Who is in the town, and its light.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Flags, MarketDef, Thief,
    def::{FolkDef, HouseDef},
};
use crate::kit::{Hitbox, Layout, Player};

/// The name of the def that a character was spawned from.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[require(Hitbox)]
pub struct Folk(pub DefName);

pub(super) fn spawn(
    (layout, defs, flags): (Res<Layout>, Res<Defs>, Res<Flags>),
    mut commands: Commands,
) {
    let def = MarketDef::of(&defs);
    commands.insert_resource(DayClock::new(flags.time.unwrap_or(def.start), def.clock_rate));
    let start = layout.marker("player").map_or((Vec3::ZERO, Vec3::NEG_Z), |it| (it.at, it.facing));
    let (player, _) = Player::spawn(&mut commands, start.0, start.1);
    let thief = Thief { health: def.health, has_purse: false };
    commands.entity(player).insert((
        thief,
        Faction::named("passer_by"),
        Emitter::of("footsteps"),
        DetailAnchor::within(def.detail),
    ));
    let is_outdoors = |folk: &FolkDef| defs.of::<HouseDef>().find(folk.at.as_str()).is_none();
    for (name, folk) in defs.of::<FolkDef>().iter().filter(|it| is_outdoors(it.1)) {
        spawn_folk(name, folk, &layout, &mut commands);
    }
}

pub(super) fn spawn_folk(
    name: DefName,
    def: &FolkDef,
    layout: &Layout,
    commands: &mut Commands,
) -> Vec<Entity> {
    let markers = |name: &str| Vec::from_iter(layout.markers().iter().filter(|it| it.name == name));
    let homes = markers(&def.at);
    let people = homes.iter().cycle().take(def.count).enumerate().map(|(index, home)| {
        let name = Name::new(if def.count > 1 {
            format!("{name} {}", index + 1)
        } else {
            name.to_string()
        });
        // They stand in a row, until their schedules put them in their places.
        let turn = (index / homes.len()) as f32 - (def.count / homes.len() / 2) as f32;
        let place = home.transform().with_translation(home.at + Vec3::X * turn * 0.8);
        let mut person = commands.spawn((name, place, Brain::named(def.brain)));
        def.schedule
            .into_iter()
            .for_each(|it| _ = person.insert(DailySchedule::named(it).in_place()));
        def.talk.into_iter().for_each(|it| _ = person.insert(Talker::about(it)));
        if let Some(post) = def.post.as_ref().and_then(|it| layout.marker(it)) {
            person.insert(Post { position: post.at, facing: post.facing });
        }
        if let Some(stops) = &def.patrol {
            person.insert(Patrol::through(markers(stops).iter().map(|it| it.at)));
        }
        person.id()
    });
    let people: Vec<_> = people.collect();
    people.iter().for_each(|it| _ = commands.entity(*it).insert(Folk(name)));
    people
}

/// Characters see less far as the sun goes down.
pub(super) fn light_the_day(
    mut ambient: Single<&mut Ambient>,
    mut clock: ResMut<DayClock>,
    defs: Res<Defs>,
) {
    let def = MarketDef::of(&defs);
    clock.rate = def.clock_rate;
    **ambient = Ambient::new(def.moonlight.lerp(1.0, def.sunlight(clock.time())));
}
