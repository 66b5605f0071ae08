//! A walker as saves hold it. These names are a file format.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{OnLink, coasting::Coast};
use crate::{
    LinkId, Path, Place,
    walk::{
        anti_jitter::AntiJitter,
        follower::PathFollower,
        held_up::HeldUp,
        right_of_way::{Push, RightOfWay},
    },
};

#[derive(Serialize, Deserialize)]
pub(super) struct Walker {
    id: u64,
    radius: f32,
    height: f32,
    place: Place,
    velocity: Vec3,
    journey: Option<Journey>,
    #[serde(default)]
    broken_off: Option<(Journey, Vec3)>,
    link: Option<(LinkId, Vec3)>,
    #[serde(default)]
    link_top: Option<f32>,
    #[serde(default)]
    link_wait: f32,
    #[serde(default)]
    is_carried: bool,
    impatience: f32,
    #[serde(default)]
    poise: AntiJitter,
    #[serde(default)]
    bearing: Vec2,
    #[serde(default)]
    manners: Manners,
    #[serde(default)]
    spot: Option<(Vec3, f32)>,
    #[serde(default)]
    is_on_errand: bool,
    #[serde(default)]
    coast: Option<Coast>,
}

#[derive(Serialize, Deserialize)]
struct Journey {
    path: Path,
    stop_within: f32,
    target: usize,
    strayed: bool,
    drift: f32,
    least_left: f32,
    stalled: f32,
    #[serde(default)]
    queued: f32,
}

#[derive(Default, Serialize, Deserialize)]
struct Manners {
    push: Option<Push>,
    is_waiting: bool,
    turn: Option<(Vec3, bool)>,
    waited: f32,
    desperation: u8,
    desperate_for: f32,
    blocked: f32,
}

impl Journey {
    fn new(follower: PathFollower, &HeldUp { least_left, stalled, queued, .. }: &HeldUp) -> Self {
        let PathFollower { path, stop_within, target, strayed, drift } = follower;
        Self { path, stop_within, target, strayed, drift, least_left, stalled, queued }
    }

    fn follower(self) -> PathFollower {
        let Self { path, stop_within, target, strayed, drift, .. } = self;
        PathFollower { path, stop_within, target, strayed, drift }
    }
}

impl From<super::Walker> for Walker {
    fn from(it: super::Walker) -> Self {
        let RightOfWay { push, is_waiting, turn } = it.right_of_way;
        let HeldUp { impatience, waited, blocked, desperation, desperate_for, .. } = it.held_up;
        Self {
            id: it.id,
            radius: it.radius,
            height: it.height,
            place: it.place,
            velocity: it.velocity,
            journey: it.follower.map(|follower| Journey::new(follower, &it.held_up)),
            broken_off: it.broken_off.map(|it| (Journey::new(it.0, &HeldUp::default()), it.1)),
            link: it.link.as_ref().map(|link| (link.id, link.end)),
            link_top: it.link.as_ref().and_then(|link| link.top),
            link_wait: if it.link.is_some() { it.held_up.stalled } else { 0.0 },
            is_carried: it.is_carried,
            impatience,
            poise: it.anti_jitter,
            bearing: it.bearing,
            manners: Manners {
                push,
                is_waiting,
                turn,
                waited,
                desperation,
                desperate_for,
                blocked,
            },
            spot: it.spot,
            is_on_errand: it.is_on_errand,
            coast: it.coast,
        }
    }
}

impl From<Walker> for super::Walker {
    fn from(it: Walker) -> Self {
        let Manners { push, is_waiting, turn, waited, desperation, desperate_for, blocked } =
            it.manners;
        let (least_left, stalled, queued) = it
            .journey
            .as_ref()
            .map_or((f32::MAX, 0.0, 0.0), |it| (it.least_left, it.stalled, it.queued));
        let (impatience, stalled) =
            (it.impatience, if it.link.is_some() { it.link_wait } else { stalled });
        Self {
            velocity: it.velocity,
            bearing: it.bearing,
            link: it.link.map(|(id, end)| Box::new(OnLink { id, end, top: it.link_top })),
            coast: it.coast,
            is_carried: it.is_carried,
            is_on_errand: it.is_on_errand,
            follower: it.journey.map(Journey::follower),
            right_of_way: RightOfWay { push, is_waiting, turn },
            held_up: HeldUp {
                impatience,
                least_left,
                stalled,
                queued,
                waited,
                blocked,
                desperation,
                desperate_for,
            },
            anti_jitter: it.poise,
            spot: it.spot,
            broken_off: it.broken_off.map(|(journey, place)| Box::new((journey.follower(), place))),
            ..Self::new(it.id, it.radius, it.height, it.place)
        }
    }
}
