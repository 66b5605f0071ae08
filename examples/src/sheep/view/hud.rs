//! The score, the news, and labels over the pasture.

use bevy::prelude::*;
use bevy_npc_senses::{
    flock::{Dog, Wolf},
    prelude::*,
};

use super::kills::Kills;
use crate::{
    kit::{
        Round,
        view::{Hud, Label, Labels, Meter, Toast},
    },
    sheep::{Farm, Rifle, farm::News, shepherd::Shepherd},
};

const ALARM: Color = Color::srgb(1.0, 0.3, 0.22);
const AMBER: Color = Color::srgb(1.0, 0.8, 0.3);
/// Metres above an animal's feet.
const OVERHEAD: Vec3 = Vec3::new(0.0, 1.3, 0.0);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedLast, announce).add_systems(Update, (keep_score, label));
}

fn announce(mut news: MessageReader<News>, mut toast: ResMut<Toast>) {
    news.read().for_each(|news| toast.show(&news.0));
}

fn keep_score(
    (rifle, dogs): (Single<&Rifle>, Query<&Dog>),
    (farm, shepherd, round): (If<Res<Farm>>, If<Res<Shepherd>>, Res<Round>),
    mut hud: ResMut<Hud>,
) {
    let dog = match dogs.iter().next() {
        None => "at heel",
        Some(dog) if dog.is_returning() => "coming back",
        Some(dog) if dog.quarry().is_some() => "after a wolf",
        Some(dog) if dog.is_sniffing() => "sniffing",
        Some(_) => "on its way",
    };
    let Farm { sheep, herd, wolves, finale } = **farm;
    let bullets = rifle.bullets;
    hud.status = format!("Wolves   {wolves}\nBullets  {bullets}\nDog      {dog}");
    let flock = Meter::new(sheep as f32 / herd as f32, Color::WHITE);
    hud.meters = vec![(format!("Sheep    {sheep} of {herd}"), flock)];
    hud.caption = if round.is_playing() { shepherd.doing.clone() } else { String::new() };
    hud.tint = finale.map(|seconds| Color::srgba(0.7, 0.0, 0.0, (seconds * 0.1).min(0.16)));
}

fn label(
    dogs: Query<(&Transform, &Dog)>,
    wolves: Query<(&Transform, &Wolf, &Condition)>,
    kills: Res<Kills>,
    mut labels: ResMut<Labels>,
) {
    for (place, dog) in &dogs {
        let says = match dog.quarry() {
            Some(_) => "Woof!",
            None if dog.is_sniffing() => "sniff",
            None => "dog",
        };
        // Under the dog, or it would cover the label of the wolf that it is at.
        labels.show(Label::new(place.translation - OVERHEAD, says, AMBER).through_walls());
    }
    for (place, ..) in wolves.iter().filter(|(_, wolf, it)| wolf.is_berserk() && it.is_up()) {
        labels.show(Label::new(place.translation + OVERHEAD, "WOLF", ALARM).size(17.0));
    }
    for place in kills.places() {
        labels.show(Label::new(place + OVERHEAD * 0.7, "!", ALARM).size(26.0).through_walls());
    }
}
