//! Plays a plan, with the same result as `npc-senses run`, and records it.

use bevy::{ecs::message::MessageCursor, prelude::*};
use bevy_npc_senses::{
    brain::BrainState,
    civilian::CivilianState,
    combat::Strike,
    guard::{GuardDef, Warned},
    navigation::{DoorUsed, LinkMover},
    prelude::*,
    props::PropUser,
    scenario::{Scenario, ScenarioRun},
    senses::{Eye, Leads, PerceiverDef},
};

use super::{
    AnyState, Body, Character, Deed, DoorUse, Frame, Plan, Recording, ShotFired, shortcuts, tick_at,
};
use crate::headless_app;

/// Plays a plan's text to its end.
///
/// # Panics
/// If the library refuses the text.
pub fn play(plan: &Plan) -> Recording {
    let mut app = headless_app(1);
    shortcuts::rest_physics(&mut app);
    record(plan, app, shortcuts::tick)
}

/// Like [`play`], but with every system on every tick, which takes longer.
pub fn play_in_full(plan: &Plan) -> Recording {
    record(plan, headless_app(1), App::update)
}

fn record(plan: &Plan, mut app: App, run_tick: fn(&mut App)) -> Recording {
    let text = plan.to_text();
    let scenario = Scenario::parse("playtest", &text, &mut app.world_mut().resource_mut());
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}\n{text}")));
    while app.world().resource::<ScenarioRun>().time().is_none() {
        app.update();
    }
    let mut recorder = Recorder::new(app.world_mut(), plan);
    let cast = recorder.actors.iter().map(|actor| character(app.world(), *actor)).collect();
    let mut recording = Recording::new(plan, cast);
    let mut away: Vec<_> = recording.guards().collect();
    loop {
        let tick = recording.frames.len();
        // Those who have streamed out and in are new entities.
        if recorder.actors.iter().any(|it| app.world().get_entity(*it).is_err()) {
            recorder.actors = named(app.world_mut(), plan.actors.iter().map(|it| &it.name));
        }
        recorder.record(app.world(), &mut recording);
        let may_end = plan.may_end_after.is_some_and(|seconds| tick >= tick_at(seconds));
        if may_end {
            away.retain(|&guard| {
                recording.body(guard, tick).is_up && recording.stop_reached(guard, tick).is_none()
            });
        }
        if may_end && away.is_empty() || app.world().resource::<ScenarioRun>().is_over() {
            return recording;
        }
        run_tick(&mut app);
    }
}

fn character(world: &World, actor: Entity) -> Character {
    let defs = world.resource::<Defs>().of::<GuardDef>();
    let def = world.get::<Guard>(actor).map(|guard| defs.get(guard.def));
    let senses = world.get::<Perceiver>(actor);
    let senses = senses.map(|it| world.resource::<Defs>().of::<PerceiverDef>().get(it.def));
    Character {
        can_see: senses.is_some_and(|it| !it.zones.is_empty()),
        can_hear: senses.is_some_and(|it| it.hearing > 0.0),
        climbs: world.get::<NavAgent>(actor).is_none_or(|agent| agent.def != "dog"),
        answers_alarm: def.is_some_and(|def| def.answers_alarm),
        faction: *world.get(actor).expect("every actor has a faction"),
        is_rooted: def.is_some_and(|def| def.stationary),
        reach: def.filter(|def| def.armed).map(|def| def.attack_range),
    }
}

struct Recorder {
    actors: Vec<Entity>,
    doors: Vec<Entity>,
    props: Vec<Entity>,
    shots: MessageCursor<Shot>,
    strikes: MessageCursor<Strike>,
    door_uses: MessageCursor<DoorUsed>,
    alarms: MessageCursor<AlarmRaised>,
    warnings: MessageCursor<Warned>,
}

impl Recorder {
    fn new(world: &mut World, plan: &Plan) -> Self {
        Self {
            actors: named(world, plan.actors.iter().map(|it| &it.name)),
            doors: named(world, plan.level.doors.iter().map(|it| &it.name)),
            props: named(world, plan.level.props.iter().map(|it| &it.name)),
            shots: default(),
            strikes: default(),
            door_uses: default(),
            alarms: default(),
            warnings: default(),
        }
    }

    fn record(&mut self, world: &World, recording: &mut Recording) {
        let tick = recording.frames.len();
        let door_state = |door: &Entity| world.get(*door).map_or(DoorState::Open, Door::state);
        recording.frames.push(Frame {
            bodies: self.actors.iter().map(|actor| self.body(world.entity(*actor))).collect(),
            doors: self.doors.iter().map(door_state).collect(),
        });
        recording.shots.extend(self.shots.read(world.resource()).map(|shot| ShotFired {
            tick,
            by: index_of(shot.shooter, &self.actors),
            target: shot.target.map(|target| index_of(target, &self.actors)),
            from: shot.from,
            toward: shot.toward,
        }));
        for strike in self.strikes.read(world.resource()) {
            let [by, target] =
                [strike.attacker, strike.target].map(|it| index_of(it, &self.actors));
            if !strike.lands {
                recording.misses.push(Deed { tick, actor: by });
                continue;
            }
            // It is aimed at no one part, so the judge takes the eye's own level.
            let from = recording.body(by, tick).eye;
            let toward = recording.position(target, tick) + from - recording.position(by, tick);
            recording.shots.push(ShotFired { tick, by, target: Some(target), from, toward });
        }
        recording.door_uses.extend(self.door_uses.read(world.resource()).map(|used| DoorUse {
            tick,
            by: index_of(used.by, &self.actors),
            door: index_of(used.door, &self.doors),
            opened: used.state == DoorState::Open,
        }));
        let deed = |actor| Deed { tick, actor: index_of(actor, &self.actors) };
        recording.alarms.extend(self.alarms.read(world.resource()).map(|it| deed(it.guard)));
        recording
            .warnings
            .extend(self.warnings.read(world.resource()).map(|it| deed(it.trespasser)));
    }

    fn body(&self, actor: EntityRef) -> Body {
        let transform = actor.get::<Transform>().expect("every actor has a transform");
        let mut body = Body {
            position: transform.translation,
            facing: transform.forward().xz(),
            is_up: actor.get::<Condition>().is_some_and(|condition| condition.is_up()),
            ..default()
        };
        let Some((agent, eye, memory)) = actor.get_components::<(&NavAgent, &Eye, &Memory)>().ok()
        else {
            return body;
        };
        (body.walk, body.goal) = (agent.status(), agent.goal());
        body.is_crossing = agent.crossing().is_some();
        body.is_by_lift = agent.crossing().is_some_and(|it| it.link().mover == LinkMover::Platform);
        (body.eye, body.gaze) =
            (eye.position(), (eye.rotation() * Vec3::NEG_Z).xz().normalize_or_zero());
        let seat = actor.get::<PropUser>().and_then(PropUser::in_use);
        body.prop = seat.map(|it| index_of(it.prop.entity, &self.props));
        body.belief = memory.threat().map(|threat| threat.position);
        let seen = memory.iter().filter(|known| known.visible).filter_map(|known| known.entity());
        // One who has just been unloaded may still count as in sight.
        let seen = seen.filter_map(|other| self.actors.iter().position(|it| *it == other));
        body.sees = seen.map(|other| 1 << other).sum();
        if let Some(machine) = actor.get::<Machine<GuardState>>() {
            body.state = AnyState::Guard(machine.state());
        } else if let Some(machine) = actor.get::<Machine<GunmanState>>() {
            body.state = AnyState::Gunman(machine.state());
        } else if let Some(machine) = actor.get::<Machine<CivilianState>>() {
            body.state = AnyState::Civilian(machine.state());
        }
        if let AnyState::Player | AnyState::Guard(GuardState::Custom) = body.state
            && let Some(brain) = actor.get::<BrainState>()
        {
            body.state = AnyState::Named(brain.state());
        }
        // A civilian's attention is for its needs: what startles it is in its leads.
        let is_civilian = matches!(body.state, AnyState::Civilian(_));
        if let Some(attention) = actor.get::<Attention>().filter(|_| !is_civilian) {
            body.role = attention.role();
            body.task = attention.task().map(|task| (task.incident, task.priority));
        } else if let Some(leads) = actor.get::<Leads>() {
            body.task = leads.iter().map(|lead| (lead.point.id, 0)).max();
        }
        body
    }
}

fn named<'a>(world: &mut World, wanted: impl Iterator<Item = &'a String>) -> Vec<Entity> {
    let mut names = world.query::<(Entity, &Name)>();
    let only = |wanted: &String| {
        let found: Vec<_> = names.iter(world).filter(|it| it.1.as_str() == wanted).collect();
        assert_eq!(found.len(), 1, "{wanted} should exist once");
        found[0].0
    };
    wanted.map(only).collect()
}

fn index_of(entity: Entity, among: &[Entity]) -> usize {
    among.iter().position(|other| *other == entity).expect("it is in the plan")
}
