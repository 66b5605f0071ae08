//! Who is on which deck, and keeping them there as it moves.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Motion, NavAgent, NavSettings, NotCarried,
    platform::{Deck, Decks, STEP, TELEPORT, is_on},
    walk::put,
};
use crate::{
    physics::Bodies,
    sim::{InTurn, LowDetail, Neighbours, Pose, Poses},
};

/// Seconds for which a deck that is no platform must stand before it is baked again.
pub(super) const PARKED: f32 = 0.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ride {
    /// After a load it is found again by its place.
    #[serde(skip)]
    pub deck: Option<Entity>,
    /// Its feet, in the deck's frame.
    pub local: Vec3,
    pub boarded_at: Vec3,
    /// Seconds for which the deck has stood still.
    pub stood: f32,
    /// Seconds for which it has looked for a way off.
    pub looked: f32,
}

impl Ride {
    pub fn on(deck: &Deck, local: Vec3, feet: Vec3) -> Option<Box<Self>> {
        let (local, deck) = (deck.level(local), Some(deck.entity));
        Some(Box::new(Self { deck, local, boarded_at: feet, stood: 0.0, looked: 0.0 }))
    }
}

/// The decks that are left as they were baked, as they are under way with someone on them.
#[derive(Resource, Default)]
pub(super) struct Laden(pub Vec<Entity>);

/// Keeps riders on their decks. It also runs before each frame is drawn, for decks that the game
/// moves once a frame.
pub(super) fn carry_agents(
    mut agents: Query<(Entity, &Pose, &mut NavAgent), Without<LowDetail>>,
    mut transforms: ParamSet<(Poses, Query<&mut Transform>)>,
    (decks, settings): (Res<Decks>, Res<NavSettings>),
) {
    for (entity, pose, mut agent) in agents.iter_mut().filter(|(.., agent)| agent.ride.is_some()) {
        let (agent, poses) = (&mut *agent, transforms.p0());
        let (Some(ride), Some(world)) = (&mut agent.ride, poses.of(entity)) else { continue };
        let feet = pose.feet_under(world.translation);
        let spot = |deck: Entity| Some(poses.of(deck)?.to_isometry() * ride.local);
        let is_under = |deck: &Entity| spot(*deck).is_some_and(|it| it.distance(feet) < STEP);
        let deck = ride.deck.or_else(|| decks.0.iter().map(|deck| deck.entity).find(is_under));
        let was_moved = agent.expected.distance(feet) > settings.snap_sideways;
        let Some(spot) = deck.and_then(spot).filter(|_| !was_moved) else {
            agent.get_off();
            if !was_moved {
                agent.let_go();
            }
            continue;
        };
        ride.deck = deck;
        if agent.motion != Motion::Game
            && spot != agent.expected
            && let Ok(mut transform) = transforms.p1().get_mut(entity)
        {
            put(&mut transform, pose, (feet, spot));
            agent.expected = spot;
        }
    }
}

/// The same for characters who are no agents, unless something else carries them.
pub(super) fn carry_others(
    characters: Query<(Entity, &Pose), (Without<NavAgent>, Without<NotCarried>)>,
    mut transforms: ParamSet<(Poses, Query<&mut Transform>)>,
    (bodies, parents, mut decks): (Bodies, Query<&ChildOf>, ResMut<Decks>),
) {
    // A platform of several colliders carries each of them once.
    let mut carried = Vec::new();
    for deck in decks.0.iter_mut().filter(|deck| deck.is_platform) {
        let Some(place) = transforms.p0().of(deck.entity).map(|it| it.to_isometry()) else {
            continue;
        };
        let before = std::mem::replace(&mut deck.carried_to, place);
        if before == place || before.translation.distance(place.translation) > TELEPORT {
            continue;
        }
        for (entity, pose) in &characters {
            let Some(world) = transforms.p0().of(entity) else { continue };
            let feet = pose.feet_under(world.translation);
            let (local, mut upwards) = (
                Deck::local(before, feet),
                [entity].into_iter().chain(parents.iter_ancestors(entity)),
            );
            // One who jumps, or stands on a floor just over the deck, is left alone.
            let offset = deck.offset_of(local);
            if is_on(offset)
                && offset.y.abs() < STEP / 4.0
                && !carried.contains(&entity)
                && !upwards.any(|it| it == deck.root || bodies.is_moved_by_physics(it))
                && let Ok(mut transform) = transforms.p1().get_mut(entity)
            {
                pose.mount()
                    .copied()
                    .unwrap_or_default()
                    .shift(&mut transform, place * local - feet);
                carried.push(entity);
            }
        }
    }
}

/// Takes on whoever has been put on a platform, or stands or lies on a deck that starts to move.
pub(super) fn board(
    mut agents: InTurn<(&'static Pose, &'static mut NavAgent)>,
    (decks, neighbours): (Res<Decks>, Res<Neighbours>),
    mut laden: ResMut<Laden>,
    mut commands: Commands,
) {
    laden.0.clear();
    let mut fallen = Vec::new();
    agents.visit(
        |it| it.0.has_fallen(),
        |(pose, _)| fallen.push((pose.who().entity, pose.position())),
    );
    for deck in decks.0.iter().filter(|deck| deck.is_platform || deck.has_moved()) {
        let near = neighbours.within(deck.before * deck.top, deck.half.length());
        for (entity, feet) in
            near.map(|it| (it.who.entity, it.position)).chain(fallen.iter().copied())
        {
            let local = Deck::local(deck.before, feet);
            let offset = deck.offset_of(local);
            let Some((_, mut agent)) = agents.get_mut(entity).ok().filter(|_| is_on(offset)) else {
                continue;
            };
            let is_new = agent.walker.is_none() || agent.expected.distance(feet) > 1.0;
            // One that sinks away leaves them standing on whatever ground is there.
            let is_lifted = deck.has_moved() && offset.y < STEP / 4.0;
            let is_free = agent.ride.is_none() && agent.fall.is_none() && !agent.is_on_link();
            if is_free && (is_new || is_lifted) {
                (agent.ride, agent.expected) = (Ride::on(deck, local, feet), feet);
                commands.entity(entity).try_remove::<LowDetail>();
                laden.0.push(deck.entity);
            }
        }
    }
    agents.visit(
        |(_, agent)| agent.ride.as_ref().is_some_and(|ride| ride.stood < PARKED),
        |(_, agent)| laden.0.extend(agent.ride.as_ref().and_then(|ride| ride.deck)),
    );
}
