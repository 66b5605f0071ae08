//! Plays a scenario: spawns its level, then its actors, and follows its timeline.

use std::collections::BTreeMap;

use bevy::{math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    JournalPlugin, Scenario,
    expect::{self, Outcome},
    journal::{Journal, Writing},
    script::{Action, Actor, ActorKind},
    town,
};
use crate::{
    alarm::{AlarmPanel, Alarms},
    annotate::TimeOrigin,
    audit::CROUCH_STATURE,
    brain::Brain,
    civilian::Civilian,
    combat::{Shot, Strike},
    cover::Gunman,
    defs::Faults,
    faction::Faction,
    flock::{Frail, Sheep, Wolf},
    guard::Guard,
    interest::{EmitInterest, Emitter, Interest},
    leader::Leader,
    light::Lamp,
    navigation::{Door, NavAgent, Navigation, NavigationPlugin},
    routine::{Patrol, Post, Waypoint},
    save::{SaveAppExt, wait_for_level},
    schedule::DailySchedule,
    senses::{Disguise, Memory, Perceivable, SensesPlugin, Watcher},
    sim::{Condition, DetailAnchor, PluginNeeds, Pose, SimId, Simulation, Suspended},
    talk::Talker,
    walls::Opening,
};

/// Metres from a player's feet to the eyes that it watches from.
const EYE_HEIGHT: f32 = 1.6;
/// Metres on the ground plane by which a shot may miss its target's middle and still hit.
const HIT_RADIUS: f32 = 0.5;
const POSITION_INTERVAL: f32 = 0.25;

/// How far a [`Scenario`] has got.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScenarioRun {
    /// `None` until the navmesh is ready.
    time: Option<f64>,
    over: bool,
    next_action: usize,
    /// The goal and speed of each actor that the timeline is walking.
    walks: BTreeMap<String, (Vec3, f32)>,
    health: BTreeMap<String, u32>,
    pub(super) outcomes: Vec<Outcome>,
    #[serde(skip)]
    pub(super) failures: Faults,
}

impl ScenarioRun {
    /// Seconds since the actors appeared, as of the last tick. `None` while the level is baking.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// Whether its last tick has run.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// Once it is over, the expectations that failed, each with the reason.
    pub fn failures(&self) -> &Faults {
        &self.failures
    }
}

impl Plugin for Scenario {
    fn build(&self, app: &mut App) {
        app.add_plugins(JournalPlugin::default());
        PluginNeeds::of::<Self>(app).needs::<NavigationPlugin>().needs::<SensesPlugin>();
        // Its actors are part of its level.
        wait_for_level(app, |world| world.resource::<ScenarioRun>().time.is_none());
        let running = |run: Res<ScenarioRun>| run.time.is_some() && !run.over;
        app.insert_resource(self.clone())
            .insert_resource(Simulation::seeded(self.seed))
            .insert_resource(Journal { origin: None, position_interval: Some(POSITION_INTERVAL) })
            .init_resource::<ScenarioRun>()
            .init_resource::<TimeOrigin>()
            .save_resource::<ScenarioRun>("scenario")
            .add_systems(Startup, spawn_level)
            .add_systems(
                FixedPreUpdate,
                (advance, town::carry).chain().run_if(PluginNeeds::are_met()),
            )
            .add_systems(
                FixedUpdate,
                (set_time_origin, take_hits, expect::watch, finish)
                    .chain()
                    .after(Writing)
                    .run_if(running),
            );
    }
}

fn spawn_level(world: &mut World) {
    world.resource_scope(|world, scenario: Mut<Scenario>| {
        scenario.level.spawn(&mut world.commands());
        scenario.parts.iter().for_each(|part| part.spawn(world));
        world.flush();
        // Whatever the timeline changes needs an id, to be in a save.
        for name in scenario.timeline.iter().filter_map(|(_, action)| action.subject()) {
            named(world, name)
                .into_iter()
                .for_each(|entity| _ = world.entity_mut(entity).insert_if_new(SimId::default()));
        }
    });
}

/// Characters of this name if there are any, and else the parts of the level, in order of place.
pub(super) fn named(world: &mut World, name: &str) -> Vec<Entity> {
    let mut query = world.query::<(Entity, &Name, Has<Pose>, &Transform)>();
    let mut found: Vec<_> =
        query.iter(world).filter(|(_, other, ..)| other.as_str() == name).collect();
    found.sort_by_key(|(.., transform)| transform.translation.to_array().map(f32::to_bits));
    let is_actor = found.iter().any(|(_, _, actor, _)| *actor);
    found
        .into_iter()
        .filter(|(_, _, actor, _)| *actor == is_actor)
        .map(|(entity, ..)| entity)
        .collect()
}

fn advance(world: &mut World) {
    let dt = world.resource::<Time<Fixed>>().timestep().as_secs_f64();
    world.resource_scope(|world, mut run: Mut<ScenarioRun>| {
        world.resource_scope(|world, scenario: Mut<Scenario>| {
            let time = match run.time {
                _ if run.over => return,
                Some(time) => time + dt,
                None if !world.resource::<Navigation>().is_settled() => return,
                None => {
                    scenario
                        .actors
                        .iter()
                        .for_each(|actor| spawn_actor(world, actor, scenario.detail));
                    scenario.clock.iter().for_each(|clock| world.insert_resource(clock.clone()));
                    run.health = scenario
                        .actors
                        .iter()
                        .filter_map(|actor| Some((actor.name.clone(), actor.health?)))
                        .collect();
                    world.resource_mut::<Journal>().origin =
                        Some(world.resource::<Simulation>().now() + dt);
                    0.0
                }
            };
            run.time = Some(time);
            while let Some((_, action)) =
                scenario.timeline.get(run.next_action).filter(|(due, _)| *due <= time + dt * 1e-3)
            {
                run.next_action += 1;
                perform(world, action, &mut run);
                town::perform(world, action, &scenario);
            }
            run.walks.retain(|name, (goal, speed)| {
                named(world, name)
                    .first()
                    .is_some_and(|&walker| step(world, walker, *goal, *speed * dt as f32))
            });
        });
    });
}

fn spawn_actor(world: &mut World, actor: &Actor, detail: Option<f32>) {
    let facing =
        if actor.kind == ActorKind::Player { actor.facing } else { actor.facing.with_y(0.0) };
    let transform = Transform::from_translation(actor.at).looking_to(facing, Vec3::Y);
    let mut entity = world.spawn((Name::new(actor.name.clone()), transform, Pose::default()));
    let def =
        actor.def.unwrap_or_else(|| actor.kind.defs().map_or("", |(_, built_in)| built_in).into());
    match actor.kind {
        ActorKind::Guard => _ = entity.insert(Guard::from_def(def)),
        ActorKind::Sheep => _ = entity.insert((Sheep::from_def(def), Frail)),
        ActorKind::Wolf => _ = entity.insert(Wolf::from_def(def)),
        ActorKind::Gunman => _ = entity.insert(Gunman::from_def(def)),
        ActorKind::Civilian => _ = entity.insert(Civilian::from_def(def)),
        ActorKind::Character => {}
        ActorKind::Player => {
            _ = entity.insert((
                Perceivable::default(),
                Watcher { offset: Vec3::Y * EYE_HEIGHT, ..default() },
            ))
        }
    }
    if let Some(metres) = detail.filter(|_| actor.kind == ActorKind::Player) {
        entity.insert(DetailAnchor::within(metres));
    }
    if let Some(leader) = &actor.leader {
        entity.insert(Leader::named(leader));
    }
    actor.schedule.into_iter().for_each(|it| _ = entity.insert(DailySchedule::named(it)));
    actor.talk.into_iter().for_each(|it| _ = entity.insert(Talker::about(it)));
    actor.post.into_iter().for_each(|position| _ = entity.insert(Post { position, facing }));
    if let Some(brain) = actor.brain.or(actor.leader.as_ref().map(|_| "companion".into())) {
        entity.insert(Brain::named(brain));
    }
    if let Some(faction) = actor.faction {
        // Or else those who are hostile to that faction could not see it.
        entity.insert(Faction(faction)).insert_if_new(Perceivable::default());
    }
    if actor.footsteps {
        entity.insert(Emitter::of("footsteps"));
    }
    if let Some(faction) = actor.disguise {
        entity.insert(Disguise::of(faction));
    }
    if !actor.patrol.is_empty() {
        entity.insert(Patrol(
            actor.patrol.iter().map(|place| Waypoint::at(*place).wait(actor.wait)).collect(),
        ));
    }
    if let Some(mut agent) = entity.get_mut::<NavAgent>() {
        agent.keys.clone_from(&actor.keys);
    }
}

/// An action on something that has been despawned does nothing.
fn perform(world: &mut World, action: &Action, run: &mut ScenarioRun) {
    let mut subjects = action.subject().map_or_else(Vec::new, |name| named(world, name));
    if let Action::SetDoor { at: Some(at), .. } = action {
        let away = |it: &Entity| {
            world.get::<Transform>(*it).map(|it| FloatOrd(it.translation.distance(*at)))
        };
        let doors = subjects.into_iter().filter(|it| world.get::<Door>(*it).is_some());
        subjects = doors.min_by_key(away).into_iter().collect();
    }
    if let Action::Emit { def, at, loudness, .. } = action {
        let interest = Interest::at(*def, *at).loudness(loudness.unwrap_or(1.0));
        world.commands().emit(subjects.iter().fold(interest, |interest, by| interest.by(*by)));
        return world.flush();
    }
    if let Some(mut alarms) = world.get_resource_mut::<Alarms>() {
        match action {
            Action::RaiseAlarm { at } => {
                alarms.raise(Entity::PLACEHOLDER, Faction::named("guards"), *at)
            }
            Action::EndAlarm => alarms.end(Faction::named("guards")),
            _ => {}
        }
    }
    let other = action.other().and_then(|name| named(world, name).first().copied());
    for subject in subjects {
        let mut entity = world.entity_mut(subject);
        match action {
            Action::SetLamp { lit, broken, .. } => {
                _ = entity
                    .entry::<Lamp>()
                    .and_modify(|mut it| (it.lit, it.broken) = (*lit, *broken))
            }
            Action::SetPanel { working, .. } => {
                _ = entity.entry::<AlarmPanel>().and_modify(|mut it| it.working = *working)
            }
            Action::SetOpening { open, .. } => {
                _ = entity.entry::<Opening>().and_modify(|mut it| it.open = *open)
            }
            Action::Disguise { faction, .. } => _ = entity.insert(Disguise::of(*faction)),
            Action::KnockOut { .. } => _ = entity.insert(Condition::Down),
            Action::Wake { .. } => _ = entity.insert(Condition::Healthy),
            Action::SetDoor { state, .. } => {
                entity.get_mut::<Door>().into_iter().for_each(|mut door| door.set_state(*state))
            }
            Action::Teleport { name, to } => {
                run.walks.remove(name);
                entity.entry::<Emitter>().and_modify(|mut it| it.forget_place());
                entity.entry::<Transform>().and_modify(|mut transform| transform.translation = *to);
            }
            Action::Walk { name, to, speed } => _ = run.walks.insert(name.clone(), (*to, *speed)),
            Action::Crouch { on, stature, .. } => {
                let stature = if *on { stature.unwrap_or(CROUCH_STATURE) } else { 1.0 };
                entity.entry::<Perceivable>().or_default().get_mut().stature = stature;
            }
            Action::Face { facing, .. } => {
                _ = entity
                    .entry::<Transform>()
                    .and_modify(|mut transform| transform.look_to(*facing, Vec3::Y))
            }
            Action::Despawn { .. } => entity.despawn(),
            Action::Hit { from, .. } => entity
                .get_mut::<Memory>()
                .into_iter()
                .for_each(|mut memory| memory.hurt_from(*from, other)),
            Action::Injure { .. } => _ = entity.insert(Condition::Injured),
            Action::Kill { .. } => _ = entity.insert(Condition::Dead),
            Action::Suspend { .. } => _ = entity.insert(Suspended),
            Action::Resume { .. } => _ = entity.remove::<Suspended>(),
            _ => {}
        }
    }
}

/// Moves in a straight line, walls or not. False once it is there.
fn step(world: &mut World, walker: Entity, goal: Vec3, metres: f32) -> bool {
    world.get_mut::<Transform>(walker).is_some_and(|mut transform| {
        transform.translation = transform.translation.move_towards(goal, metres);
        transform.translation != goal
    })
}

/// Accounts and recordings count from when the level is baked.
fn set_time_origin(run: Res<ScenarioRun>, sim: Res<Simulation>, mut origin: ResMut<TimeOrigin>) {
    origin.0 = sim.now() - run.time.unwrap_or(0.0);
}

fn take_hits(
    (mut shots, mut strikes): (MessageReader<Shot>, MessageReader<Strike>),
    mut targets: Query<(&Name, &Pose, &mut Condition)>,
    mut run: ResMut<ScenarioRun>,
) {
    let shots = shots.read().filter_map(|shot| Some((shot.target?, Some(shot.toward))));
    let blows = strikes.read().filter(|strike| strike.lands).map(|strike| (strike.target, None));
    for (target, toward) in shots.chain(blows) {
        if let Ok((name, pose, mut condition)) = targets.get_mut(target)
            && let Some(health) = run.health.get_mut(name.as_str())
            && toward.is_none_or(|it| it.xz().distance(pose.position().xz()) <= HIT_RADIUS)
        {
            *health = health.saturating_sub(1);
            *condition = if *health == 0 { Condition::Dead } else { Condition::Injured };
        }
    }
}

fn finish(mut run: ResMut<ScenarioRun>, mut journal: ResMut<Journal>, scenario: Res<Scenario>) {
    if run.time.is_some_and(|time| time >= scenario.seconds) {
        run.over = true;
        run.failures = expect::failures(&scenario, &run.outcomes);
        journal.origin = None;
    }
}
