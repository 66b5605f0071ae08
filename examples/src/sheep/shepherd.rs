//! The scripted player. It plays fair: it knows a wolf only once the fleece is off and it is in
//! sight, it takes time to react, and its hand shakes.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_npc_senses::{
    flock::{Dog, DogHandler, Flock, FlockId, Flocking, Flocks, Wolf},
    prelude::*,
    walls::Walls,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Rifle;
use crate::kit::{Intent, Player};

/// Metres above an animal's feet that it looks and aims at.
const FLANK: Vec3 = Vec3::new(0.0, 0.55, 0.0);
/// Seconds from seeing a wolf to raising the scope, and to firing.
const REACTION: (f32, f32) = (0.7, 1.8);
/// Metres by which a shot may be off, along each axis.
const SHAKE: f32 = 0.5;
/// Seconds for which it watches one flock.
const WATCH: f32 = 3.0;
/// A head gone missing from a flock counts as much as this many seconds since the dog was there.
const SUSPICION: f32 = 30.0;

#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shepherd {
    /// For each flock, when the dog was last sent to it, and its heads then.
    visits: BTreeMap<FlockId, (f64, u32)>,
    /// Seconds with a wolf in sight, since the last shot.
    aiming: f32,
    shake: Vec3,
    pub doing: String,
}

impl Shepherd {
    fn suspicion(&self, flock: &Flock, sim: &Simulation) -> f32 {
        let (time, heads) = self.visits[&flock.id];
        sim.since(time) + SUSPICION * heads.abs_diff(flock.members) as f32
    }
}

pub(super) fn wake(mut commands: Commands) {
    commands.insert_resource(Shepherd::default());
}

pub(super) fn play(
    player: Single<(&Player, &Pose, &Rifle, &DogHandler)>,
    (animals, dogs): (Query<(&Pose, &Flocking, Option<&Wolf>)>, Query<&Dog>),
    (flocks, sim, walls): (Res<Flocks>, Res<Simulation>, Walls),
    (mut shepherd, mut intent): (ResMut<Shepherd>, ResMut<Intent>),
) {
    let (player, own, rifle, handler) = *player;
    // Before the first tick, `Flocks` is still the last round's.
    if !own.is_up() {
        return;
    }
    let eye = player.eye();
    let in_sight =
        |pose: &Pose| pose.is_up() && walls.solid_between(eye, pose.position() + FLANK).is_none();
    let revealed = animals
        .iter()
        .filter(|(pose, _, wolf)| wolf.is_some_and(Wolf::is_berserk) && in_sight(pose))
        .map(|(pose, ..)| pose)
        .min_by_key(|pose| pose.id());

    shepherd.aiming = revealed.map_or(0.0, |_| shepherd.aiming + sim.dt());
    if rifle.scoped != (shepherd.aiming >= REACTION.0) {
        intent.press("scope");
    }
    if let Some(wolf) = revealed {
        shepherd.doing = "Taking aim at the wolf".into();
        if !rifle.scoped {
            let mut rng = sim.rng(own.id(), "shake");
            shepherd.shake = Vec3::from_array([(); 3].map(|()| rng.random_range(-SHAKE..SHAKE)));
        }
        let steady = intent.look_at(eye, wolf.position() + FLANK + shepherd.shake);
        if steady && shepherd.aiming >= REACTION.1 {
            intent.press("fire");
            shepherd.aiming = 0.0;
        }
        return;
    }

    for flock in flocks.iter() {
        shepherd.visits.entry(flock.id).or_insert((sim.now(), flock.members));
    }
    // The animal in sight that is nearest the middle of a flock.
    let mark = |flock: &Flock| {
        let off_center = |pose: &Pose| (pose.position().distance(flock.center), pose.id());
        let members = animals.iter().filter(|(_, flocking, _)| flocking.flock == Some(flock.id));
        let seen = members.map(|(pose, ..)| pose).filter(|pose| in_sight(pose));
        let best = seen.min_by(|a, b| {
            off_center(a).partial_cmp(&off_center(b)).unwrap_or(a.id().cmp(&b.id()))
        });
        best.map(|pose| (flock.id, flock.members, pose.position() + FLANK))
    };
    if handler.is_ready() {
        let mut suspects: Vec<_> = flocks.iter().collect();
        suspects
            .sort_by(|a, b| shepherd.suspicion(b, &sim).total_cmp(&shepherd.suspicion(a, &sim)));
        if let Some((id, heads, place)) = suspects.into_iter().find_map(mark) {
            shepherd.doing = "Sending the dog to the most suspect flock".into();
            if intent.look_at(eye, place) {
                intent.press("dog");
                shepherd.visits.insert(id, (sim.now(), heads));
            }
            return;
        }
    }

    let sniffed = dogs.iter().find(|dog| dog.is_sniffing()).map(Dog::place);
    let turn = (sim.now() as f32 / WATCH) as usize % flocks.iter().count().max(1);
    if let Some(place) = sniffed.or(flocks.iter().nth(turn).map(|flock| flock.center)) {
        let watching = if sniffed.is_some() { "the dog at work" } else { "each flock in turn" };
        shepherd.doing = format!("Watching {watching}");
        intent.look_at(eye, place + FLANK);
    }
}
