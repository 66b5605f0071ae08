//! Every slot, by need and by place, and who holds it. Each user keeps its own claim, and this is made
//! afresh from those whenever props come or go.

use std::ops::Range;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{Prop, PropUser, Seat};
use crate::{
    annotate::Annotations,
    defs::{DefName, Defs},
    interest::{InterestDef, InterestPoint},
    sim::{Grid, Poses, Problems, SimId, Simulation, Who},
};

/// Ticks between looks at whether a prop has moved. Its users follow it on every turn.
const TURNS: usize = 64;

pub(super) struct Slot {
    pub prop: Who,
    pub index: usize,
    pub def: DefName,
    pub need: DefName,
    pub position: Vec3,
    /// Metres within which it is known.
    pub known_within: f32,
    pub user: Option<Entity>,
}

/// The slots that meet one need.
pub(super) struct Supply {
    need: DefName,
    slots: Range<usize>,
    pub grid: Grid<u32>,
    pub bounds: Rect,
    pub free: usize,
}

#[derive(Resource, Default)]
pub(super) struct PropIndex {
    /// In order of need, prop and index.
    pub slots: Vec<Slot>,
    supplies: Vec<Supply>,
    /// Each prop and its def, by the tick on which it is looked at.
    turns: Vec<Vec<(Who, DefName)>>,
    revision: u64,
    is_stale: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PropIndex>()
        .add_observer(|_: On<Insert, Prop>, mut index: ResMut<PropIndex>| index.is_stale = true)
        .add_observer(|_: On<Discard, Prop>, mut index: ResMut<PropIndex>| index.is_stale = true)
        .add_observer(|it: On<Insert, PropUser>, users: Users, mut index: ResMut<PropIndex>| {
            index.is_stale |= users.get(it.entity).is_ok_and(|(_, user)| user.seat().is_some());
        })
        .add_observer(|it: On<Discard, PropUser>, users: Users, mut index: ResMut<PropIndex>| {
            if let Some(seat) = users.get(it.entity).ok().and_then(|(_, user)| user.seat()) {
                index.release(seat, it.entity);
            }
        })
        .add_observer(adopt_point);
}

type Users<'w, 's> = Query<'w, 's, (Entity, &'static PropUser), Allow<Disabled>>;

/// A point that is emitted with a prop's def is a prop for as long as it lasts.
fn adopt_point(
    added: On<Add, InterestPoint>,
    points: Query<&InterestPoint>,
    defs: Res<Defs>,
    mut commands: Commands,
) {
    let Ok(def) = points.get(added.entity).map(InterestPoint::def) else { return };
    // Until the defs are read, any point may turn out to be one.
    if !defs.is_ready() || defs.of::<InterestDef>().find(def).is_some_and(InterestDef::is_prop) {
        commands.entity(added.entity).try_insert(MayBeProp);
    }
}

#[derive(Component)]
#[component(storage = "SparseSet")]
pub(super) struct MayBeProp;

/// Keeps each such point's transform on its source.
pub(super) fn place_points(
    points: Query<(Entity, &InterestPoint, Option<&Transform>), With<MayBeProp>>,
    (poses, defs): (Poses, Res<Defs>),
    mut commands: Commands,
) {
    for (entity, point, before) in points.iter().filter(|it| it.1.is_live()) {
        let turn =
            point.source().and_then(|it| poses.of(it)).map_or_else(default, |it| it.rotation);
        let place = Transform::from_translation(point.position()).with_rotation(turn);
        if !defs.of::<InterestDef>().get(point.def()).is_prop() {
            commands.entity(entity).try_remove::<MayBeProp>();
        } else if before != Some(&place) {
            commands
                .entity(entity)
                .try_insert(place)
                .try_insert_if_new(Prop::from_def(point.def()));
        }
    }
}

/// Where a slot's user stands, and the way that it faces.
pub(super) fn place_of(
    (origin, turn): (Vec3, Quat),
    def: &InterestDef,
    slot: usize,
) -> Option<(Vec3, Vec3)> {
    let offset = *def.slots.get(slot)?;
    let inwards = (-offset).with_y(0.0).normalize_or(Vec3::NEG_Z);
    let facing = turn * def.slot_facings.get(slot).copied().unwrap_or(inwards);
    Some((origin + turn * offset, facing.with_y(0.0).normalize_or(Vec3::NEG_Z)))
}

pub(super) fn is_in_use(index: Res<PropIndex>) -> bool {
    index.is_stale || !index.turns.is_empty()
}

pub(super) fn update(
    mut props: Query<(Entity, &SimId, &mut Prop, Option<&Name>), Allow<Disabled>>,
    (users, poses): (Users, Poses),
    (defs, sim, problems): (Res<Defs>, Res<Simulation>, Res<Problems>),
    mut index: ResMut<PropIndex>,
) {
    let (index, interests) = (&mut *index, defs.of::<InterestDef>());
    let place_now = |prop| poses.of(prop).map(|it| (it.translation, it.rotation));
    let turn = sim.tick() as usize % TURNS;
    if index.is_stale || index.revision != defs.revision() {
        index.turns.clear();
        for (entity, &id, mut prop, _) in &mut props {
            index.turns.resize(TURNS, Vec::new());
            index.turns[id.get() as usize % TURNS].push((Who { id, entity }, prop.def));
            prop.place = prop.place.or_else(|| place_now(entity));
        }
        index.is_stale = true;
    }
    let mut moved = Vec::new();
    for (who, listed) in index.turns.get_mut(turn).into_iter().flatten() {
        let Ok((.., mut prop, _)) = props.get_mut(who.entity) else { continue };
        let place = place_now(who.entity);
        index.is_stale |= std::mem::replace(listed, prop.def) != prop.def
            || place.is_some() != prop.place.is_some();
        if prop.place != place {
            prop.place = place;
            moved.extend(place.map(|place| (who.id, prop.def, place)));
        }
    }
    if !std::mem::take(&mut index.is_stale) {
        return index.follow(&moved, &defs);
    }
    index.revision = defs.revision();
    index.slots.clear();
    for (entity, &id, prop, name) in &props {
        let Some(def) = interests.require(prop.def) else { continue };
        let Some(need) = def.need.filter(|_| def.is_prop()) else {
            problems.report_once(("no prop", prop.def), || {
                let name = Problems::name(entity, name);
                format!("nobody can use {name}: \"{}\" must inherit from \"usable_prop\", and have a `need`", prop.def)
            });
            continue;
        };
        index.slots.extend((0..def.slots.len()).filter_map(|slot| {
            let (position, _) = place_of(prop.place?, def, slot)?;
            let (def, known_within) = (prop.def, def.notice_radius);
            Some(Slot {
                prop: Who { id, entity },
                index: slot,
                def,
                need,
                position,
                known_within,
                user: None,
            })
        }));
    }
    index.sort();
    for (entity, user) in &users {
        user.seat().into_iter().for_each(|seat| index.claim(seat, entity));
    }
}

impl PropIndex {
    fn sort(&mut self) {
        self.slots.sort_unstable_by_key(|slot| (slot.need, slot.prop, slot.index));
        self.supplies.clear();
        for group in self.slots.chunk_by(|a, b| a.need == b.need) {
            let start = self.supplies.last().map_or(0, |before| before.slots.end);
            let (need, free, slots) = (group[0].need, group.len(), start..start + group.len());
            let supply = self.supplies.push_mut(Supply {
                need,
                slots,
                free,
                grid: default(),
                bounds: default(),
            });
            supply.file(&self.slots);
        }
    }

    fn follow(&mut self, moved: &[(SimId, DefName, (Vec3, Quat))], defs: &Defs) {
        let mut needs = Vec::new();
        for &(prop, def, place) in moved {
            let def = defs.of::<InterestDef>().get(def);
            for slot in 0..def.slots.len() {
                let found = def.need.and_then(|need| self.find(need, prop, slot));
                if let Some((found, (position, _))) = found.zip(place_of(place, def, slot)) {
                    self.slots[found].position = position;
                }
            }
            needs.extend(def.need);
        }
        let changed = self.supplies.iter_mut().filter(|supply| needs.contains(&supply.need));
        changed.for_each(|supply| supply.file(&self.slots));
    }

    pub fn supply(&self, need: DefName) -> Option<&Supply> {
        self.supplies.iter().find(|supply| supply.need == need)
    }

    pub fn find(&self, need: DefName, prop: SimId, slot: usize) -> Option<usize> {
        let range = self.supply(need)?.slots.clone();
        let found = self.slots[range.clone()]
            .binary_search_by_key(&(prop, slot), |it| (it.prop.id, it.index));
        Some(range.start + found.ok()?)
    }

    pub fn claim(&mut self, seat: &Seat, user: Entity) {
        self.hand_over(seat, None, Some(user));
    }

    pub fn release(&mut self, seat: &Seat, user: Entity) {
        self.hand_over(seat, Some(user), None);
    }

    fn hand_over(&mut self, seat: &Seat, from: Option<Entity>, to: Option<Entity>) {
        let found = self.find(seat.need, seat.prop.id, seat.slot);
        if let Some(slot) = found.map(|it| &mut self.slots[it]).filter(|it| it.user == from)
            && let Some(supply) = self.supplies.iter_mut().find(|it| it.need == seat.need)
        {
            slot.user = to;
            supply.free = supply.free + usize::from(from.is_some()) - usize::from(to.is_some());
        }
    }
}

impl Supply {
    fn file(&mut self, slots: &[Slot]) {
        let places = self.slots.clone().map(|at| (slots[at].position.xz(), at as u32));
        self.bounds = places.clone().fold(Rect::EMPTY, |bounds, it| bounds.union_point(it.0));
        self.grid.rebuild(places);
    }
}

/// A slot that is held is amber.
pub(super) fn annotate(index: Res<PropIndex>, mut notes: ResMut<Annotations>) {
    /// Metres from the camera, and the most for a recording.
    const SHOWN_WITHIN: f32 = 40.0;
    const MOST_SHOWN: usize = 400;
    let camera = notes.viewer().map(|viewer| viewer.position);
    let near = index
        .slots
        .iter()
        .filter(|it| camera.is_none_or(|at| at.distance(it.position) < SHOWN_WITHIN));
    for slot in near.take(MOST_SHOWN) {
        let color = if slot.user.is_some() { [252, 211, 77, 220] } else { [125, 211, 252, 150] };
        notes.ring(slot.position, 0.3, color);
    }
}
