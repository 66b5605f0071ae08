//! Areas that the library makes itself: round sentries, under lifts, and on restricted ground.

use std::sync::LazyLock;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_nav::Volume;
use serde::{Deserialize, Serialize};

use super::{
    LinkMover, Motion, NavAgent, NavSettings, Navigation, Passages,
    def::AREA_COSTS,
    platform::{Deck, Decks, STEP},
};
use crate::{
    defs::DefName,
    sim::{Pose, SimId, Simulation},
};

/// Metres that a sentry or a shaft may shift before its area follows.
const SHIFT: f32 = 0.1;
/// Seconds for which a sentry that the game has moved must stand again.
const SETTLING: f32 = 1.0;
/// Metres below a lift's top stop at which its shaft ends, clear of that landing.
const HEADROOM: f32 = 1.0;
/// What a metre counts as in a shaft that a link ends in, which cannot be forbidden.
const SHARED_SHAFT: f32 = 100.0;

static SENTRY: LazyLock<DefName> = LazyLock::new(|| "sentry".into());
static SHAFT: LazyLock<DefName> = LazyLock::new(|| "shaft".into());

static RESTRICTED: LazyLock<DefName> = LazyLock::new(|| "restricted".into());

/// Ground where only some factions may be, in an order that is the same in every run.
#[derive(Resource, Default)]
pub(crate) struct OffLimits(pub Vec<(Volume, Vec<DefName>)>);

/// On an agent that is [`Motion::Rooted`].
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Sentry {
    /// `None` until its first tick.
    place: Option<Vec3>,
    /// Seconds until it counts as standing still.
    settling: f32,
    is_on_ground: bool,
}

pub(super) fn watch_sentries(
    mut sentries: Query<(&Pose, &NavAgent, &mut Sentry)>,
    (navigation, sim): (Res<Navigation>, Res<Simulation>),
    mut commands: Commands,
) {
    let mesh_changed = navigation.former.iter().any(Option::is_some);
    for (pose, agent, mut sentry) in &mut sentries {
        let feet = pose.position();
        if agent.motion != Motion::Rooted {
            commands.entity(pose.who().entity).try_remove::<Sentry>();
        }
        let has_moved = sentry.place.is_none_or(|place| place.distance(feet) > SHIFT);
        if has_moved {
            sentry.settling = if sentry.place.is_some() { SETTLING } else { 0.0 };
            sentry.place = Some(feet);
        } else if sentry.settling > 0.0 {
            sentry.settling -= sim.dt();
        }
        if has_moved || mesh_changed {
            let ground = navigation.mesh().and_then(|it| it.locate(feet, 2.0 * agent.radius, STEP));
            sentry.is_on_ground = ground.is_some();
        }
    }
}

#[derive(SystemParam)]
pub(super) struct KeepOuts<'w, 's> {
    sentries: Query<'w, 's, (&'static SimId, &'static Pose, &'static NavAgent, &'static Sentry)>,
    decks: Res<'w, Decks>,
    off_limits: Res<'w, OffLimits>,
}

impl KeepOuts<'_, '_> {
    /// `before` is what is in force.
    pub fn add_to(&self, passages: &mut Passages, before: &Passages, settings: &NavSettings) {
        let Some(radius) = settings.sizes.first().map(|size| size.agent_radius) else { return };
        let [cost, trespass_cost] = [settings.sentry_cost, settings.trespass_cost]
            .map(|cost| cost.max(*AREA_COSTS.start()).min(*AREA_COSTS.end()));
        for (volume, factions) in &self.off_limits.0 {
            passages.restricted.push((
                passages.areas.len() as u32,
                factions.clone(),
                trespass_cost,
            ));
            passages.areas.push(steadied(*volume, before));
            passages.area_notes.push((*RESTRICTED, 1.0));
        }
        for (_, pose, agent, sentry) in self.sentries.iter().sort::<&SimId>() {
            let stands = sentry.is_on_ground && sentry.settling <= 0.0 && agent.ride.is_none();
            let side = agent.radius + radius;
            if let Some(place) = sentry.place.filter(|_| stands && pose.is_up() && side.is_finite())
            {
                passages.areas.push(Volume::new(
                    place,
                    Vec3::new(side, STEP, side),
                    Quat::IDENTITY,
                ));
                passages.area_notes.push((*SENTRY, cost));
            }
        }
        let links = passages.links.iter().zip(&passages.link_notes);
        let rides = links.filter(|(_, note)| note.kind.mover == LinkMover::Platform);
        let rides = || rides.clone().map(|(link, _)| [link.from, link.to]);
        for deck in self.decks.0.iter().filter(|deck| deck.is_platform) {
            let Some(shaft) = shaft_of(deck, rides(), radius, settings) else { continue };
            let shaft = steadied(shaft, before);
            let holds = |end: Vec3| {
                let local = shaft.rotation.inverse() * (end - shaft.center);
                local.abs().cmple(shaft.half_size + Vec3::Y * STEP).all()
            };
            let is_shared = passages.links.iter().any(|link| holds(link.from) || holds(link.to));
            let cost = if is_shared { SHARED_SHAFT } else { f32::INFINITY };
            passages.areas.push(shaft);
            passages.area_notes.push((*SHAFT, cost));
        }
    }
}

/// The area in force, if it is about the same. Rounding moves things a little, which must not lay the
/// mesh out again.
fn steadied(area: Volume, before: &Passages) -> Volume {
    let is_same = |old: &&Volume| {
        old.center.distance(area.center) < SHIFT
            && old.half_size.distance(area.half_size) < SHIFT
            && old.rotation.angle_between(area.rotation) < SHIFT
    };
    *before.areas.iter().find(is_same).unwrap_or(&area)
}

/// The room under a deck that goes straight up and down, as its stops or a link's ends show.
fn shaft_of(
    deck: &Deck,
    mut rides: impl Iterator<Item = [Vec3; 2]>,
    radius: f32,
    settings: &NavSettings,
) -> Option<Volume> {
    let middle = deck.place * deck.top;
    let is_beside =
        |end: &Vec3| deck.offset_to(end.with_y(middle.y)).xz().length() <= settings.platform_reach;
    let ends = match deck.to_stops {
        Some(ways) => {
            Some(ways.map(|way| middle + way)).filter(|[a, b]| a.xz().distance(b.xz()) < SHIFT)
        }
        None => rides.find(|ends| ends.iter().all(is_beside)),
    };
    let [a, b] = ends.filter(|[a, b]| (a.y - b.y).abs() > STEP)?;
    let (low, high) = (a.y.min(b.y) - STEP, a.y.max(b.y) - HEADROOM);
    let high = high.max(low + STEP);
    let across = (deck.place.rotation * deck.axes.x_axis).xz();
    Some(Volume::new(
        middle.with_y(low.midpoint(high)),
        Vec3::new(deck.half.x + radius, (high - low) / 2.0, deck.half.y + radius),
        Quat::from_rotation_y(-across.to_angle()),
    ))
}
