//! What happens, as one ordered stream that reads as sentences or as JSON.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    alarm::AlarmRaised,
    attention::{Role, RoleChanged},
    bark::{Barked, Speaking},
    combat::{Shot, Strike},
    crime::Witnessed,
    defs::DefName,
    evidence::PutRight,
    guard::{UneaseChanged, UneaseLevel, Warned},
    interest::NeedMet,
    light::LampSwitched,
    machine::StateChanged,
    navigation::{DoorState, DoorUsed, Fell, LinkUsed},
    props::PropUsed,
    save::SaveAppExt,
    senses::{Noticed, Spotted},
    sim::{Condition, NpcStage, PluginNeeds, Pose, SimId, Simulation, SimulationPlugin},
};

/// One line of the journal. It displays as a sentence, and serializes as one flat object.
#[derive(Message, Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Happening {
    /// Seconds since the run began.
    pub t: f64,
    /// What happened.
    #[serde(flatten)]
    pub event: JournalEvent,
}

/// What happened. A character goes by its `Name`, or else by its id, as in `#7`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of the messages that each variant names")]
pub enum JournalEvent {
    /// See [`Noticed`].
    Noticed { actor: String, def: DefName },
    /// See [`Spotted`].
    Spotted { actor: String, target: String },
    /// See [`RoleChanged`].
    Role { actor: String, role: Option<Role> },
    /// See [`StateChanged`].
    State { actor: String, state: DefName, reason: String },
    /// See [`Shot`].
    Shot { actor: String, from: Vec3, toward: Vec3 },
    /// See [`DoorUsed`].
    Door { actor: String, door: String, state: DoorState },
    /// See [`AlarmRaised`].
    Alarm { actor: String },
    /// See [`NeedMet`].
    NeedMet { actor: String, need: DefName },
    /// A character's [`Condition`] has changed.
    Condition { actor: String, condition: Condition },
    /// Where an actor of a scenario is, four times a second.
    Position { actor: String, at: Vec3 },
    /// See [`LampSwitched`]. It has an actor if a character put it right.
    Lamp { actor: Option<String>, lamp: String, lit: bool },
    /// See [`Strike`].
    Strike { actor: String, target: String, lands: bool },
    /// See [`Barked`].
    Bark { actor: String, line: DefName },
    /// See [`UneaseChanged`].
    Unease { actor: String, level: UneaseLevel },
    /// See [`PutRight`].
    PutRight { actor: String, thing: String },
    /// See [`Warned`].
    Warned { actor: String, target: String },
    /// See [`LinkUsed`].
    Link { actor: String, kind: DefName, is_over: bool },
    /// See [`Fell`].
    Fell { actor: String, metres: f32 },
    /// See [`PropUsed`].
    Use { actor: String, prop: String, is_over: bool },
    /// See [`Witnessed`].
    Witnessed { actor: String, culprit: String, kind: DefName, told_by: Option<String> },
}

impl fmt::Display for Happening {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:7.2} s  {}", self.t, self.event)
    }
}

impl fmt::Display for JournalEvent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = |at: &Vec3| format!("({:.1}, {:.1}, {:.1})", at.x, at.y, at.z);
        match self {
            JournalEvent::Noticed { actor, def } => write!(f, "{actor} notices \"{def}\"."),
            JournalEvent::Spotted { actor, target } => write!(f, "{actor} spots {target}."),
            JournalEvent::Role { actor, role: Some(Role::Investigator) } => {
                write!(f, "{actor} is the investigator.")
            }
            JournalEvent::Role { actor, role: Some(Role::Overwatch) } => {
                write!(f, "{actor} is on overwatch.")
            }
            JournalEvent::Role { actor, role: None } => write!(f, "{actor} has no role any more."),
            JournalEvent::State { actor, state, reason } => {
                write!(f, "{actor} enters {state}: {reason}.")
            }
            JournalEvent::Shot { actor, toward, .. } => {
                write!(f, "{actor} fires towards {}.", place(toward))
            }
            JournalEvent::Door { actor, door, state: DoorState::Open } => {
                write!(f, "{actor} opens {door}.")
            }
            JournalEvent::Door { actor, door, .. } => write!(f, "{actor} shuts {door}."),
            JournalEvent::Alarm { actor } => write!(f, "{actor} raises the alarm."),
            JournalEvent::NeedMet { actor, need } => {
                write!(f, "{actor} meets its need for {need}.")
            }
            JournalEvent::Condition { actor, condition } => {
                write!(f, "{actor} is {}.", format!("{condition:?}").to_lowercase())
            }
            JournalEvent::Position { actor, at } => write!(f, "{actor} is at {}.", place(at)),
            JournalEvent::Lamp { lamp, lit: true, .. } => write!(f, "{lamp} is lit."),
            JournalEvent::Lamp { lamp, .. } => write!(f, "{lamp} goes out."),
            JournalEvent::Strike { actor, target, lands: true } => {
                write!(f, "{actor} strikes {target}.")
            }
            JournalEvent::Strike { actor, target, .. } => {
                write!(f, "{actor} strikes at {target}, and misses.")
            }
            JournalEvent::Bark { actor, line } => write!(f, "{actor} says \"{line}\"."),
            JournalEvent::Unease { actor, level } => {
                write!(f, "{actor} is {}.", format!("{level:?}").to_lowercase())
            }
            JournalEvent::PutRight { actor, thing } => write!(f, "{actor} sees to {thing}."),
            JournalEvent::Warned { actor, target } => write!(f, "{actor} warns {target}."),
            JournalEvent::Fell { actor, metres } => write!(f, "{actor} falls {metres:.1} m."),
            JournalEvent::Use { actor, prop, is_over: false } => write!(f, "{actor} uses {prop}."),
            JournalEvent::Use { actor, prop, .. } => write!(f, "{actor} stops using {prop}."),
            JournalEvent::Witnessed { actor, culprit, kind, told_by: None } => {
                write!(f, "{actor} witnesses {kind} by {culprit}.")
            }
            JournalEvent::Witnessed { actor, culprit, kind, told_by: Some(teller) } => {
                write!(f, "{teller} tells {actor} of {kind} by {culprit}.")
            }
            JournalEvent::Link { actor, kind, is_over } => {
                let kind = Some(kind.as_str()).filter(|it| !it.is_empty()).unwrap_or("link");
                write!(f, "{actor} {} the {kind}.", if *is_over { "is off" } else { "takes" })
            }
        }
    }
}

/// Sends a [`Happening`] for each thing that characters notice and do, in an order that is the same
/// in every run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct JournalPlugin {}

#[derive(Resource, Clone, Serialize, Deserialize)]
pub(super) struct Journal {
    /// The [`Simulation::now`] that is time 0. Nothing is written while it is `None`.
    pub origin: Option<f64>,
    pub position_interval: Option<f32>,
}

/// The condition that the journal last gave for a character.
#[derive(Component, Default, Serialize, Deserialize)]
struct Reported(Condition);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Writing;

impl Plugin for JournalPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        PluginNeeds::of::<Self>(app).needs::<SimulationPlugin>();
        let write = write_journal.run_if(PluginNeeds::are_met());
        // It reads these whether or not the plugins that send them are there.
        app.add_message::<Noticed>().add_message::<Spotted>().add_message::<RoleChanged>();
        app.add_message::<StateChanged>().add_message::<DoorUsed>().add_message::<NeedMet>();
        app.add_message::<Shot>().add_message::<AlarmRaised>().add_message::<Strike>();
        app.add_message::<LampSwitched>().add_message::<Barked>().add_message::<UneaseChanged>();
        app.add_message::<PutRight>().add_message::<Warned>().add_message::<LinkUsed>();
        app.insert_resource(Journal { origin: Some(0.0), position_interval: None })
            .add_message::<Fell>()
            .add_message::<PropUsed>()
            .add_message::<Witnessed>()
            .add_message::<Happening>()
            .save_resource::<Journal>("journal")
            .save_component::<Reported>("reported_condition")
            .add_systems(FixedUpdate, write.in_set(Writing).after(NpcStage::Move).after(Speaking));
    }
}

fn write_journal(
    (mut noticed, mut spotted, mut roles, mut states): (
        MessageReader<Noticed>,
        MessageReader<Spotted>,
        MessageReader<RoleChanged>,
        MessageReader<StateChanged>,
    ),
    (mut shots, mut doors, mut alarms, mut needs): (
        MessageReader<Shot>,
        MessageReader<DoorUsed>,
        MessageReader<AlarmRaised>,
        MessageReader<NeedMet>,
    ),
    (mut falls, mut lamps, mut strikes, mut barks): (
        MessageReader<Fell>,
        MessageReader<LampSwitched>,
        MessageReader<Strike>,
        MessageReader<Barked>,
    ),
    (mut unease, mut put_right, mut warned, mut links): (
        MessageReader<UneaseChanged>,
        MessageReader<PutRight>,
        MessageReader<Warned>,
        MessageReader<LinkUsed>,
    ),
    (mut uses, mut crimes): (MessageReader<PropUsed>, MessageReader<Witnessed>),
    names: Query<(Option<&Name>, Option<&SimId>)>,
    characters: Query<(Entity, &SimId, &Pose, &Condition, Option<&Reported>)>,
    (journal, sim): (Res<Journal>, Res<Simulation>),
    mut happenings: MessageWriter<Happening>,
    mut commands: Commands,
) {
    let name = |entity: Entity| match names.get(entity) {
        Ok((Some(name), _)) => name.to_string(),
        Ok((None, Some(id))) => format!("#{}", id.get()),
        _ => "someone".to_owned(),
    };
    let mut changed: Vec<_> = characters
        .iter()
        .filter(|(.., condition, reported)| {
            **condition != reported.map_or_else(default, |reported| reported.0)
        })
        .collect();
    changed.sort_by_key(|(_, id, ..)| **id);
    let mut events = Vec::new();
    for (entity, _, _, &condition, _) in changed {
        commands.entity(entity).try_insert(Reported(condition));
        events.push(JournalEvent::Condition { actor: name(entity), condition });
    }
    events.extend(
        noticed.read().map(|it| JournalEvent::Noticed { actor: name(it.perceiver), def: it.def }),
    );
    events.extend(
        spotted
            .read()
            .map(|it| JournalEvent::Spotted { actor: name(it.perceiver), target: name(it.target) }),
    );
    events.extend(
        needs.read().map(|it| JournalEvent::NeedMet { actor: name(it.user), need: it.need }),
    );
    events.extend(
        roles.read().map(|it| JournalEvent::Role { actor: name(it.entity), role: it.role }),
    );
    events.extend(states.read().map(|it| JournalEvent::State {
        actor: name(it.entity),
        state: it.to.state,
        reason: it.to.reason.to_string(),
    }));
    events.extend(crimes.read().map(|it| JournalEvent::Witnessed {
        actor: name(it.witness),
        culprit: name(it.culprit),
        kind: it.kind,
        told_by: it.told_by.map(name),
    }));
    events.extend(uses.read().map(|it| {
        let prop = if names.contains(it.prop) { name(it.prop) } else { it.def.to_string() };
        JournalEvent::Use { actor: name(it.user), prop, is_over: it.is_over }
    }));
    events.extend(alarms.read().map(|it| JournalEvent::Alarm { actor: name(it.guard) }));
    events.extend(shots.read().map(|it| JournalEvent::Shot {
        actor: name(it.shooter),
        from: it.from,
        toward: it.toward,
    }));
    events.extend(doors.read().map(|it| JournalEvent::Door {
        actor: name(it.by),
        door: name(it.door),
        state: it.state,
    }));
    events.extend(links.read().map(|it| JournalEvent::Link {
        actor: name(it.by),
        kind: it.kind,
        is_over: it.is_over,
    }));
    events.extend(
        falls.read().map(|it| JournalEvent::Fell { actor: name(it.entity), metres: it.metres }),
    );
    events.extend(strikes.read().map(|it| JournalEvent::Strike {
        actor: name(it.attacker),
        target: name(it.target),
        lands: it.lands,
    }));
    let put_right: Vec<_> = put_right.read().collect();
    events.extend(
        put_right
            .iter()
            .map(|it| JournalEvent::PutRight { actor: name(it.by), thing: name(it.thing) }),
    );
    events.extend(lamps.read().map(|&LampSwitched { lamp, lit }| {
        let actor = put_right.iter().find(|it| it.thing == lamp).map(|it| name(it.by));
        JournalEvent::Lamp { actor, lamp: name(lamp), lit }
    }));
    events.extend(
        warned
            .read()
            .map(|it| JournalEvent::Warned { actor: name(it.guard), target: name(it.trespasser) }),
    );
    events.extend(
        unease.read().map(|it| JournalEvent::Unease { actor: name(it.guard), level: it.level }),
    );
    events.extend(
        barks.read().map(|it| JournalEvent::Bark { actor: name(it.speaker), line: it.line }),
    );

    let Some(t) = journal.origin.map(|origin| sim.now() - origin) else { return };
    let slot = |time: f64, interval: f32| (time / f64::from(interval) + 1e-6).floor();
    if journal
        .position_interval
        .is_some_and(|interval| slot(t, interval) > slot(t - f64::from(sim.dt()), interval))
    {
        events.extend(characters.iter().sort::<&SimId>().map(|(entity, _, pose, ..)| {
            JournalEvent::Position { actor: name(entity), at: pose.position() }
        }));
    }
    happenings.write_batch(events.into_iter().map(|event| Happening { t, event }));
}
