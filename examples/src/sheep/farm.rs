//! Stocking the pasture, sending the dog, and winning and losing.

use bevy::prelude::*;
use bevy_npc_senses::{
    defs::{def_kind, named},
    flock::{Disarmed, Dog, DogHandler, DogNews, DogReport, Flocking, Frail, Sheep, Wolf},
    interest::InterestDef,
    prelude::*,
    sim::SimId,
};
use rand::{RngExt, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{Flags, MOST_SHEEP, Rifle};
use crate::kit::{Aim, Hitbox, Intent, Layout, Player, PlayerHead, Round, Story};

/// Radians between neighbours in a sunflower's spiral, which packs a flock evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// Metres between the turns of that spiral.
const SPIRAL: f32 = 1.15;

def_kind! {
    /// The game's own numbers. The demo uses the one called `"farm"`.
    pub struct FarmDef in "farms" {
        /// The size of the herd, shared among the level's `flock` markers.
        sheep: u32 = 32 => 1..=MOST_SHEEP,
        /// Wolves hidden in it.
        wolves: u32 = 3 => 1..=100,
        /// Bullets in the rifle.
        bullets: u32 = 5 => 1..=100,
        /// Seconds between shots.
        reload_time: f32 = 1.0 => 0.0..=60.0,
        /// Metres that the rifle and the eye reach.
        range: f32 = 200.0 => 1.0..=1000.0,
        /// The noise of a shot.
        shot: DefName = "gunshot".into() => named::<InterestDef>(),
        /// Degrees in the middle of the view within which an animal is observed.
        view_degrees: f32 = 20.0 => 1.0..=60.0,
        /// The same through the scope, which shows no more than that.
        scope_degrees: f32 = 11.0 => 1.0..=50.0,
        /// The share of the player's speed that is left with the scope up.
        scope_pace: f32 = 0.4 => 0.0..=1.0,
        /// Seconds for which the wolves run wild after the last bullet.
        finale: f32 = 8.0 => 0.0..=600.0,
        /// Metres from an animal's middle within which a bullet hits it.
        girth: f32 = 0.55 => 0.1..=2.0,
    }
}

impl FarmDef {
    pub(super) fn of(defs: &Defs) -> &Self {
        defs.of::<Self>().get("farm".into())
    }
}

/// The score.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Farm {
    /// Sheep at the start.
    pub herd: usize,
    /// Sheep alive.
    pub sheep: usize,
    /// Wolves alive.
    pub wolves: usize,
    /// Seconds since the last bullet was fired.
    pub finale: Option<f32>,
}

/// A sentence for the story and the screen.
#[derive(Message, Clone, Debug)]
pub(super) struct News(pub String);

pub(super) fn stock(
    (layout, flags): (Res<Layout>, Res<Flags>),
    (defs, sim, navigation): (Res<Defs>, Res<Simulation>, Res<Navigation>),
    mut round: ResMut<Round>,
    mut commands: Commands,
) {
    let def = FarmDef::of(&defs);
    let (at, facing) =
        layout.marker("lookout").map_or((Vec3::ZERO, Vec3::NEG_Z), |it| (it.at, it.facing));
    let (body, head) = Player::spawn(&mut commands, at, facing);
    commands.entity(body).insert((Rifle::loaded(def.bullets), DogHandler::default()));
    commands.entity(head).insert(Watcher::new(def.view_degrees, def.range));
    let herd = flags.sheep.unwrap_or(def.sheep) as usize;
    let wolves = def.wolves as usize;
    commands.insert_resource(Farm { herd, sheep: herd, wolves, finale: None });

    let markers = layout.markers().iter().filter(|marker| marker.name == "flock");
    let mesh = navigation.mesh();
    let homes: Vec<_> =
        markers.filter_map(|it| navigation.footing(mesh?, it.at)).take(herd).collect();
    let Some(mesh) = mesh.filter(|_| !homes.is_empty()) else {
        return round.lose("The level has no \"flock\" marker on its ground.");
    };
    let mut rng = sim.rng(SimId::default(), "stock");
    let mut animals: Vec<_> = (0..herd).map(|n| (n, false, n % homes.len())).collect();
    animals.extend((0..wolves).map(|n| (n, true, rng.random_range(0..homes.len()))));
    // Or the wolves would always start at the edge.
    animals.shuffle(&mut rng);

    let mut placed = vec![0.0_f32; homes.len()];
    for (n, is_wolf, flock) in animals {
        let offset = Vec2::from_angle(placed[flock] * GOLDEN_ANGLE) * placed[flock].sqrt() * SPIRAL;
        placed[flock] += 1.0;
        let place = mesh.slide(homes[flock], offset, &navigation.open_doors()).position;
        let turned = Quat::from_rotation_y(rng.random::<f32>() * std::f32::consts::TAU);
        let mut animal = commands.spawn((
            Transform::from_translation(place).with_rotation(turned),
            Flocking::in_flock(flock as u32),
            Hitbox { radius: def.girth, height: 2.0 * def.girth },
        ));
        match is_wolf {
            true => animal.insert((Name::new(format!("wolf {}", n + 1)), Wolf::default())),
            false => {
                animal.insert((Name::new(format!("sheep {}", n + 1)), Sheep::default(), Frail))
            }
        };
    }
}

pub(super) fn send_dog(
    player: Single<(Entity, &Player, &mut DogHandler)>,
    (intent, defs, aim): (Res<Intent>, Res<Defs>, Aim),
    mut news: MessageWriter<News>,
) {
    let (entity, player, mut handler) = player.into_inner();
    if !intent.pressed("dog") {
        return;
    }
    let way = intent.rotation() * Vec3::NEG_Z;
    let hit = aim.trace(entity, player.eye(), way, FarmDef::of(&defs).range);
    let sentence = match hit.character.or(hit.collider) {
        None => "Aim at the pasture to send the dog.",
        Some(_) if handler.send(hit.point) => "The dog is on its way.",
        Some(_) => "The dog is not back yet.",
    };
    news.write(News(sentence.into()));
}

pub(super) fn hear_dog(
    mut reports: MessageReader<DogReport>,
    dogs: Query<&Dog>,
    mut news: MessageWriter<News>,
) {
    for report in reports.read() {
        let in_vain = || dogs.get(report.dog).is_ok_and(|dog| !dog.has_found());
        let sentence = match report.news {
            DogNews::Unreachable => "The dog cannot get there.",
            DogNews::Found(_) => "The dog has found a wolf!",
            DogNews::TurnedBack if in_vain() => "The dog found nothing there.",
            _ => continue,
        };
        news.write(News(sentence.into()));
    }
}

pub(super) fn judge(
    animals: Query<(&Condition, Has<Wolf>), With<Flocking>>,
    (rifle, head): (Single<&Rifle>, Single<Entity, With<PlayerHead>>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    (mut farm, mut round): (ResMut<Farm>, ResMut<Round>),
    mut news: MessageWriter<News>,
    mut commands: Commands,
) {
    let alive = |wolves| animals.iter().filter(|(it, wolf)| it.is_up() && *wolf == wolves).count();
    (farm.sheep, farm.wolves) = (alive(false), alive(true));
    if farm.sheep == 0 {
        round.lose("The last sheep is dead.");
    } else if farm.wolves == 0 {
        round.win(format!("Every wolf is dead, and {} of {} sheep live.", farm.sheep, farm.herd));
    } else if let Some(seconds) = &mut farm.finale {
        *seconds += sim.dt();
        if *seconds >= FarmDef::of(&defs).finale {
            round.lose("The bullets are gone, and a wolf lives.");
        }
    } else if rifle.bullets == 0 {
        farm.finale = Some(0.0);
        commands.entity(*head).insert(Disarmed);
        news.write(News("That was the last bullet, and the wolves know it.".into()));
    }
}

pub(super) fn tell(mut news: MessageReader<News>, mut story: ResMut<Story>) {
    news.read().for_each(|news| story.tell(&news.0));
}
