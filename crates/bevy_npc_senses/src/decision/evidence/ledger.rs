//! How each thing should be, and whether it is. It is kept apart from the things, which may be despawned.

use std::collections::BTreeMap;

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Expected, LeftToGame, PutRight};
use crate::{
    annotate::Annotations,
    attention::{TaskEnded, TaskOutcome},
    defs::DefName,
    faction::{Faction, Relation, Relations},
    interest::{EmitInterest, Interest, InterestPoint},
    light::Lamp,
    navigation::{Decks, Door, DoorState, DoorUsed, NavAgent},
    save::{Authored, Patched},
    senses::Perceiver,
    sim::{Pose, Poses, SimId, SimIndex, Simulation, Who},
    walls::Walls,
};

/// Metres above the floor that a lamp's point is at most, so that a head held level takes it in.
const OVERHEAD: f32 = 2.6;
/// Metres below a lamp that its floor is looked for.
const TALLEST_LAMP: f32 = 12.0;
/// Metres within which a prop shows by its own motion whether it is on a platform.
const IN_PLACE: f32 = 0.5;

#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    entries: BTreeMap<SimId, Entry>,
    /// When it was last brought up to date.
    time: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    thing: Who,
    norm: State,
    /// Where it should be.
    position: Vec3,
    faction: Faction,
    def: DefName,
    /// The newest character who was there while the thing was.
    known_up_to: SimId,
    /// Where its point is, while it has one.
    point: Option<Vec3>,
    /// Whether someone who belongs made the last change.
    is_excused: bool,
    /// Whether a platform carries it.
    #[serde(default)]
    rides: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum State {
    Door(DoorState),
    Lamp(bool),
    Item,
}

impl Entry {
    /// Its proper place goes with a platform, if the thing was last seen to. One that only hangs over
    /// the platform's way does not.
    fn ride(&mut self, decks: &Decks, place: Option<Vec3>) {
        let Some(carried) = decks.carry(self.position) else { return };
        if let Some(place) = place.filter(|_| self.point.is_none()) {
            let [if_carried, if_still] = [carried, self.position].map(|it| it.distance(place));
            // A thief's grab says nothing about the platform.
            if if_carried.min(if_still) < IN_PLACE {
                self.rides = if_carried < if_still;
            }
        }
        if self.rides {
            self.position = carried;
        }
    }
}

impl State {
    fn point_for(self, expected: &Expected) -> DefName {
        Some(expected.point).filter(|name| *name != "").unwrap_or_else(|| self.opposite().into())
    }

    /// The point for when it is no longer so.
    fn opposite(self) -> &'static str {
        match self {
            Self::Door(DoorState::Open) => "door_shut",
            Self::Door(_) => "door_open",
            Self::Lamp(true) => "lamp_out",
            Self::Lamp(false) => "lamp_on",
            Self::Item => "item_gone",
        }
    }
}

pub(super) fn is_open(ledger: Res<Ledger>) -> bool {
    !ledger.entries.is_empty()
}

#[derive(SystemParam)]
pub(super) struct Things<'w, 's> {
    parts: Query<'w, 's, (Option<&'static Door>, Option<&'static Lamp>, Option<&'static ChildOf>)>,
    poses: Poses<'w, 's>,
    walls: Walls<'w, 's>,
}

impl Things<'_, '_> {
    /// How and where a thing is, if it is there.
    fn look_at(&self, thing: Entity) -> Option<(State, Vec3)> {
        let origin = self.poses.of(thing)?.translation;
        Some(match self.parts.get(thing).ok()? {
            (Some(door), _, parent) => {
                let doorway = door.doorway(thing, parent, &self.poses);
                (State::Door(door.state()), doorway.map_or(origin, |it| it.center))
            }
            (_, Some(lamp), _) => (State::Lamp(lamp.lit && !lamp.broken), origin),
            _ => (State::Item, origin),
        })
    }

    /// Where a change to it shows.
    fn showing_at(&self, entry: &Entry) -> Vec3 {
        let (place, below) = (entry.position, entry.position - Vec3::Y * TALLEST_LAMP);
        let is_lamp = matches!(entry.norm, State::Lamp(_));
        let floor = is_lamp.then(|| self.walls.first_face(place, below, &[entry.thing.entity]));
        floor.flatten().map_or(place, |floor| place.with_y(place.y.min(floor.y + OVERHEAD)))
    }
}

pub(super) fn compare(
    mut marked: Query<(Entity, &SimId, &mut Expected)>,
    (things, relations, sim, index): (Things, Relations, Res<Simulation>, Res<SimIndex>),
    (characters, decks): (Query<&SimId, With<Perceiver>>, Option<Res<Decks>>),
    mut points: Query<(Entity, &mut InterestPoint)>,
    (mut used, factions): (MessageReader<DoorUsed>, Query<&Faction>),
    mut ledger: ResMut<Ledger>,
    mut commands: Commands,
) {
    let cancel = |entry: &mut Entry, commands: &mut Commands| {
        let Some(place) = entry.point.take() else { return };
        let own = points.iter().filter(|(_, it)| it.def() == entry.def && it.position() == place);
        own.for_each(|(point, _)| commands.cancel_interest(point));
    };
    let mut moved = Vec::new();
    // A new run hands out the same ids again.
    if std::mem::replace(&mut ledger.time, sim.now()) > sim.now() {
        ledger.entries.values_mut().for_each(|entry| cancel(entry, &mut commands));
        ledger.entries.clear();
    }
    for (entity, &id, mut expected) in &mut marked {
        if (expected.is_accepted || !ledger.entries.contains_key(&id))
            && let Some((norm, position)) = things.look_at(entity)
        {
            expected.is_accepted = false;
            let entry = Entry {
                thing: Who { id, entity },
                norm,
                position,
                faction: Faction(expected.faction),
                def: norm.point_for(&expected),
                known_up_to: default(),
                point: None,
                is_excused: false,
                rides: false,
            };
            ledger.entries.insert(id, entry).iter_mut().for_each(|old| cancel(old, &mut commands));
        }
    }
    for &DoorUsed { door, by, .. } in used.read() {
        let entry = marked.get(door).ok().and_then(|(_, id, _)| ledger.entries.get_mut(id));
        if let Some((entry, &theirs)) = entry.zip(factions.get(by).ok()) {
            let relation = relations.table().of_factions(entry.faction, theirs);
            entry.is_excused = relation == Relation::Friendly;
        }
    }
    let (oldest, newest) = (characters.iter().min(), characters.iter().max());
    ledger.entries.retain(|id, entry| {
        if index.follow(&mut entry.thing) && index.is_unloaded(*id) {
            return true;
        }
        let (now, expected) = (things.look_at(entry.thing.entity), marked.get(entry.thing.entity));
        // A level that is taken down leaves nobody who would miss it.
        let is_kept = match now {
            Some(_) => expected.is_ok(),
            None => oldest.is_some_and(|oldest| *oldest <= entry.known_up_to),
        };
        if now.is_some() {
            entry.known_up_to = newest.copied().unwrap_or_default();
        }
        let before = entry.position;
        decks.iter().for_each(|decks| entry.ride(decks, now.map(|(_, place)| place)));
        let is_right = match (entry.norm, now) {
            (State::Item, Some((_, place))) => {
                expected.is_ok_and(|(.., it)| place.distance(entry.position) <= it.leeway)
            }
            (norm, Some((state, place))) => {
                entry.position = place;
                norm.opposite() == state.opposite()
            }
            (_, None) => false,
        };
        entry.is_excused &= !is_right;
        if is_right || !is_kept {
            cancel(entry, &mut commands);
        } else if entry.point.is_none() && !entry.is_excused {
            let place = *entry.point.insert(things.showing_at(entry));
            let interest = match (entry.norm, now) {
                (State::Item, _) | (_, None) => Interest::at(entry.def, place),
                _ => Interest::on(entry.def, entry.thing.entity).placed(place),
            };
            commands.emit(interest.meant_for(entry.faction));
        } else if let Some(place) = entry.point.as_mut().filter(|_| entry.position != before) {
            let to = *place + (entry.position - before);
            moved.push((entry.def, std::mem::replace(place, to), to));
        }
        is_kept
    });
    for (def, from, to) in moved {
        let own = points.iter_mut().filter(|(_, it)| it.def() == def && it.position() == from);
        own.for_each(|(_, mut point)| point.move_to(to));
    }
}

pub(super) fn put_right(
    ended: On<TaskEnded>,
    ledger: Res<Ledger>,
    investigators: Query<(&Pose, Option<&NavAgent>)>,
    mut things: Query<(Option<&mut Door>, Option<&mut Lamp>, Has<LeftToGame>)>,
    mut messages: MessageWriter<PutRight>,
) {
    let source = ended.task.source.filter(|_| ended.outcome == TaskOutcome::Finished);
    let entry = source.and_then(|thing| ledger.entries.get(&thing.id));
    let Some(entry) = entry.filter(|it| it.point.is_some() && it.def == ended.task.def) else {
        return;
    };
    let (Ok((pose, agent)), Ok(thing)) =
        (investigators.get(ended.entity), things.get_mut(entry.thing.entity))
    else {
        return;
    };
    if thing.1.as_ref().is_some_and(|lamp| lamp.broken) {
        return;
    }
    messages.write(PutRight { by: ended.entity, thing: entry.thing.entity });
    match (entry.norm, thing) {
        (_, (.., true)) => {}
        (State::Lamp(lit), (_, Some(mut lamp), _)) => lamp.lit = lit,
        (State::Door(DoorState::Open), (Some(mut door), ..)) => {
            let has_key = agent.zip(door.key).is_some_and(|(it, key)| it.keys.contains(&key));
            if door.state() != DoorState::Locked || has_key {
                door.set_state(DoorState::Open);
            }
        }
        // As if it had opened the door itself, so that it shuts on nobody.
        (State::Door(shut), (Some(mut door), ..)) if agent.is_some() => {
            door.held_by = Some((pose.who(), shut));
        }
        (State::Door(_), (Some(mut door), ..)) => door.set_state(DoorState::Closed),
        _ => {}
    }
}

/// What a patch has moved, changed or taken out is no outsider's doing.
pub(super) fn follow_patch(patched: On<Patched>, mut ledger: ResMut<Ledger>) {
    let Some(after) = &patched.after else {
        ledger.entries.remove(&patched.id);
        return;
    };
    let Some(entry) = ledger.entries.get_mut(&patched.id) else { return };
    let norm = |level: &Authored| {
        let door = level.part::<Door>("door").map(|door| State::Door(door.state()));
        door.or(level.part::<Lamp>("npc_lamp").map(|it| State::Lamp(it.lit))).unwrap_or(State::Item)
    };
    entry.position = patched.follow(entry.position);
    if entry.norm == norm(&patched.before) {
        entry.norm = norm(after);
    }
    // A point that is out stays as it is until it is put right.
    if let Some(expected) = after.part::<Expected>("npc_expected").filter(|_| entry.point.is_none())
    {
        (entry.faction, entry.def) = (Faction(expected.faction), entry.norm.point_for(&expected));
    }
}

pub(super) fn annotate(ledger: Res<Ledger>, mut notes: ResMut<Annotations>) {
    for entry in ledger.entries.values() {
        let color = if entry.point.is_some() { [251, 146, 60, 255] } else { [134, 239, 172, 110] };
        notes.ring(entry.position, 0.25, color);
    }
}
