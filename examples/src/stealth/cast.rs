//! Puts people and things on the level's markers.

use bevy::prelude::*;
use bevy_npc_senses::{
    civilian::Civilian,
    evidence::Expected,
    light::{Ambient, Lamp},
    prelude::*,
    scenario::Marker,
    sim::SimId,
};
use rand::RngExt;

use super::{Heist, HeistDef, Item, ItemKind, reach::Fixture, script::Script};
use crate::kit::{Hitbox, InRound, Layout, Player};

/// Metres above a marker that an item's middle is.
const RESTING: f32 = super::items::HALF_SIZE;

pub(super) fn spawn(
    (layout, defs, sim): (Res<Layout>, Res<Defs>, Res<Simulation>),
    ambient: Query<(), With<Ambient>>,
    mut commands: Commands,
) {
    let def = HeistDef::of(&defs);
    if ambient.is_empty() {
        commands.spawn((Ambient::new(def.shadow_visibility), InRound));
    }
    commands.insert_resource(Heist::default());
    commands.insert_resource(Script::default());
    let (at, facing) = layout.marker("start").map_or(default(), |start| (start.at, start.facing));
    let (player, _) = Player::spawn(&mut commands, at, facing);
    commands.entity(player).insert(Emitter::of("footsteps"));
    spawn_people(&layout, def, &sim, &mut commands);
    for marker in layout.markers() {
        spawn_thing(marker, def, &mut commands);
    }
}

fn spawn_people(layout: &Layout, def: &HeistDef, sim: &Simulation, commands: &mut Commands) {
    let mut rng = sim.rng(SimId::default(), "patrols");
    let mut wait = || def.patrol_wait.0.lerp(def.patrol_wait.1, rng.random());
    for first in layout.markers() {
        let is_first = layout.marker(&first.name).is_some_and(|other| std::ptr::eq(other, first));
        let called = first.name.split_once(' ').filter(|_| is_first);
        let Some((job @ ("guard" | "servant"), name)) = called else { continue };
        let stops = layout.markers().iter().filter(|stop| stop.name == first.name);
        let patrol = stops.map(|stop| Waypoint::at(stop.at).wait(wait()).facing(stop.facing));
        let mut person = commands.spawn((
            Name::new(name.to_owned()),
            Patrol(patrol.collect()),
            Hitbox::default(),
            first.transform(),
        ));
        let rank = def.ranks.iter().find(|(other, _)| other == name);
        match job {
            "guard" => person.insert(Guard::from_def(rank.map_or("watchman".into(), |it| it.1))),
            _ => person.insert(Civilian::default()),
        };
        person.insert_if(Gunman::default(), || def.cover_guards.iter().any(|other| other == name));
    }
}

fn spawn_thing(marker: &Marker, def: &HeistDef, commands: &mut Commands) {
    let placed = (Name::new(marker.name.clone()), marker.transform(), InRound);
    let mut item = |kind| {
        let transform = marker.transform().with_translation(marker.at + Vec3::Y * RESTING);
        commands.spawn(placed.clone()).insert((Item::new(kind), transform));
    };
    match marker.name.as_str() {
        "teapot" => item(ItemKind::Teapot),
        "bottle" => item(ItemKind::Bottle),
        "firecrackers" => item(ItemKind::Firecrackers),
        "loot" => _ = commands.spawn((placed, Fixture::Loot, Expected::default())),
        "lamp" | "lamp post" => _ = commands.spawn((placed, Lamp::point(def.lamp_range.1))),
        "uniform" => _ = commands.spawn((placed, Fixture::Clothes("guards"))),
        "livery" => _ = commands.spawn((placed, Fixture::Clothes("household"))),
        "toilet" => _ = commands.spawn((placed, Fixture::Toilet)),
        "sink" => _ = commands.spawn((placed, Fixture::Sink)),
        "chute" => _ = commands.spawn((placed, Fixture::Chute)),
        "wardrobe" | "bush" => _ = commands.spawn((placed, HidingPlace)),
        "health station" => {
            let station = commands.spawn(placed).id();
            commands.emit(Interest::on("health_station", station));
        }
        _ => {}
    }
}
