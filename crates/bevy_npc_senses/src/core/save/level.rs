//! Notes what a level holds to begin with, and how that was authored. A load compares the saved
//! level's record with this one's, which is how it tells a patch from play.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        world::DeferredWorld,
    },
    platform::collections::HashSet,
    prelude::*,
};

use super::{
    WorldPart,
    body::Body,
    hierarchy::ancestors,
    registry::Registry,
    take::describe,
    thing::{Standing, Table, Thing},
};
use crate::{
    physics,
    sim::{NpcStage, Problems, SimId, SimIndex, Who},
};

/// Says that something is the level's, although it was spawned after the level became ready. A load
/// then keeps it even if the save has never heard of it, as it keeps what a patch has added.
///
/// On the root of a scene, it covers the first entities to appear under it.
/// When such a root is despawned, they count as unloaded and not as destroyed.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_npc_senses::save"]
pub struct PartOfLevel;

/// One of the level's things, in this run.
#[derive(Clone)]
pub(super) struct Member {
    pub thing: Thing,
    pub standing: Standing,
    /// `None` once it is destroyed.
    pub entity: Option<Entity>,
    /// The marked ancestor that it came under, or else its topmost, if that is not saved itself.
    pub root: Option<Entity>,
    /// What it had when it was destroyed.
    pub remains: Option<Box<Body>>,
}

impl Member {
    pub fn came_with(&self, world: &World, part: Entity) -> bool {
        let mut above = self.root.into_iter().flat_map(|root| lineage(world, root));
        above.find(|it| world.get::<WorldPart>(*it).is_some()) == Some(part)
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Looking;

#[derive(Resource, Default)]
pub(super) struct LevelRecord {
    members: Vec<Member>,
    index: EntityHashMap<usize>,
    /// Those that have got an id or a mark since the last look.
    arrivals: Vec<Entity>,
    phase: Phase,
    /// The walls and floors that it had when it became ready.
    scenery: Vec<Entity>,
    /// The roots of its parts: those that are marked, and those that had scenery under them.
    parts: EntityHashSet,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Loading,
    /// It is ready at the end of this frame, so that a cast spawned on the news still belongs.
    Closing,
    Ready,
}

pub(super) fn plugin(app: &mut App) {
    let look = || look.run_if(|level: Res<LevelRecord>| !level.arrivals.is_empty());
    let is = |phase| move |level: Res<LevelRecord>| level.phase == phase;
    app.init_resource::<LevelRecord>()
        .init_resource::<SimIndex>()
        .register_type::<PartOfLevel>()
        .add_observer(|added: On<Add, SimId>, mut level: ResMut<LevelRecord>| {
            level.arrivals.push(added.entity);
        })
        .add_observer(note_mark)
        .add_observer(note_despawn)
        // Before any system of a tick can have changed them.
        .add_systems(FixedFirst, look().in_set(Looking))
        .add_systems(
            FixedUpdate,
            look().in_set(Looking).before(physics::PhysicsStep::Sync).before(NpcStage::Prepare),
        )
        .add_systems(FixedPostUpdate, watch_loading.run_if(is(Phase::Loading)))
        .add_systems(Last, close.run_if(is(Phase::Closing)));
}

fn note_mark(
    marked: On<Add, PartOfLevel>,
    below: Query<&Children>,
    mut level: ResMut<LevelRecord>,
) {
    level.parts.remove(&marked.entity);
    level.arrivals.extend([marked.entity].into_iter().chain(below.iter_descendants(marked.entity)));
}

fn note_despawn(despawned: On<Despawn, SimId>, mut world: DeferredWorld) {
    let Some(index) = world.resource_mut::<LevelRecord>().index.remove(&despawned.entity) else {
        return;
    };
    let level = world.resource::<LevelRecord>();
    let is_unloaded = level.has_left(&level.members[index], &world);
    let remains = (!is_unloaded).then(|| Box::new(Body::of(&world, despawned.entity)));
    let member = &mut world.resource_mut::<LevelRecord>().into_inner().members[index];
    (member.entity, member.remains) = (None, remains);
}

fn watch_loading(world: &mut World) {
    let is_busy = world.resource::<Registry>().is_loading.iter().any(|check| check(world));
    if !is_busy
        && (world.resource::<LevelRecord>().has_fixtures() || scenery(world).next().is_some())
    {
        world.resource_mut::<LevelRecord>().phase = Phase::Closing;
    }
}

fn close(world: &mut World) {
    look(world);
    if world.resource::<LevelRecord>().phase == Phase::Closing {
        world.resource_scope(|world, mut level: Mut<LevelRecord>| level.become_ready(world));
    }
}

/// The colliders that belong to nothing that is saved.
fn scenery(world: &World) -> impl Iterator<Item = Entity> {
    physics::solid_entities(world)
        .filter(|solid| lineage(world, *solid).all(|it| world.get::<SimId>(it).is_none()))
}

fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    [entity].into_iter().chain(ancestors(world, entity))
}

fn mark_over(world: &World, entity: Entity) -> Option<Entity> {
    lineage(world, entity).find(|above| world.get::<PartOfLevel>(*above).is_some())
}

fn is_gone(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_err()
}

/// Brings the record up to date, for a save or a load.
pub(super) fn catch_up(world: &mut World) {
    let mut level = world.get_resource_or_init::<LevelRecord>();
    let arrivals = std::mem::take(&mut level.arrivals);
    take_in(world, arrivals, true);
    world.resource_scope(|world, mut level: Mut<LevelRecord>| {
        if level.phase == Phase::Closing {
            level.become_ready(world);
        }
        for member in &mut level.members {
            let id = member.entity.and_then(|entity| world.get::<SimId>(entity));
            member.thing.id = id.copied().unwrap_or(member.thing.id);
        }
    });
}

fn look(world: &mut World) {
    let arrivals = std::mem::take(&mut world.resource_mut::<LevelRecord>().arrivals);
    take_in(world, arrivals, false);
}

fn take_in(world: &mut World, mut arrivals: Vec<Entity>, is_thorough: bool) {
    let (level, registry) = (world.resource::<LevelRecord>(), world.resource::<Registry>());
    arrivals.retain(|&entity| {
        world.get::<SimId>(entity).is_some()
            && !level.index.contains_key(&entity)
            && !registry.is_fleeting(world, entity)
    });
    if arrivals.is_empty() && !is_thorough {
        return;
    }
    arrivals.sort_unstable_by_key(|entity| world.get::<SimId>(*entity).copied());
    arrivals.dedup();
    world.resource_scope(|world, mut level: Mut<LevelRecord>| {
        level.forget_what_has_left(world, &arrivals);
        let is_marked =
            |entity| mark_over(world, entity).is_some_and(|mark| !level.parts.contains(&mark));
        arrivals.retain(|entity| level.phase != Phase::Ready || is_marked(*entity));
    });
    if !arrivals.is_empty() {
        let registry = world.resource::<Registry>().clone();
        registry.finish_authoring.iter().for_each(|finish| finish(world));
        world.resource_scope(|world, mut level: Mut<LevelRecord>| level.record(world, &arrivals));
    }
}

/// What makes two things the same one, spawned twice.
fn twin_key(thing: &Thing) -> impl Eq + std::hash::Hash + use<> {
    let authored = thing.authored();
    let place = authored.position().map(|it| it.to_array().map(f32::to_bits));
    (authored.key, authored.name, place, authored.components.into_keys().collect::<Vec<_>>())
}

impl LevelRecord {
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Ready
    }

    pub fn has_fixtures(&self) -> bool {
        self.fixtures().next().is_some()
    }

    /// Takes the state that a load has left the level in.
    pub fn replace(&mut self, world: &World, members: Vec<Member>, is_ready: bool) {
        self.set_members(members);
        self.arrivals.clear();
        match (is_ready, self.phase) {
            (true, Phase::Ready) => {}
            (true, _) => self.become_ready(world),
            (false, _) => (self.phase, self.scenery) = default(),
        }
    }

    /// Takes out the things of one part of the world, as a level of their own.
    pub fn split_off(&mut self, world: &World, part: Entity) -> Self {
        let (own, rest) =
            std::mem::take(&mut self.members).into_iter().partition(|it| it.came_with(world, part));
        let mut level = Self { phase: Phase::Ready, ..default() };
        level.set_members(own);
        self.set_members(rest);
        level
    }

    /// Puts them back. Whoever was away in another part, or is elsewhere in the game, is found by its id.
    pub fn join(&mut self, part: Self, world: &World) {
        let mut members = std::mem::take(&mut self.members);
        members.extend(part.members);
        for member in members.iter_mut().filter(|it| it.entity.is_none()) {
            member.entity = world.resource::<SimIndex>().entity(member.thing.id);
            member.remains.take_if(|_| member.entity.is_some());
        }
        self.set_members(members);
    }

    fn fixtures(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.standing == Standing::Fixture)
    }

    fn set_members(&mut self, members: Vec<Member>) {
        let living = members.iter().enumerate().filter_map(|(at, it)| Some((it.entity?, at)));
        (self.index, self.members) = (living.collect(), members);
    }

    fn keep_members(&mut self, keep: impl Fn(&Self, &Member) -> bool) {
        if !self.members.iter().all(|member| keep(self, member)) {
            let mut members = std::mem::take(&mut self.members);
            members.retain(|member| keep(self, member));
            self.set_members(members);
        }
    }

    fn become_ready(&mut self, world: &World) {
        // A level does not end when its parts are unloaded.
        let lasts =
            |it: &Entity| lineage(world, *it).all(|it| world.get::<WorldPart>(it).is_none());
        (self.phase, self.scenery) = (Phase::Ready, scenery(world).filter(lasts).collect());
        self.parts.extend(self.scenery.iter().filter_map(|it| ancestors(world, *it).last()));
    }

    /// Whether the part of the level that it came with has been taken down.
    fn has_left(&self, member: &Member, world: &World) -> bool {
        member.root.is_some_and(|root| self.parts.contains(&root) && is_gone(world, root))
    }

    fn forget_what_has_left(&mut self, world: &mut World, arrivals: &[Entity]) {
        let (had_fixtures, is_over) = (self.has_fixtures(), self.is_over(world, arrivals));
        let is_unloaded =
            |it: &&Member| it.entity.is_none() && it.remains.is_none() && self.has_left(it, world);
        let unloaded = self.members.iter().filter(is_unloaded).map(|it| it.thing.authored());
        for label in unloaded.filter_map(|it| it.key.or(it.name)).collect::<Vec<_>>() {
            world.resource_mut::<SimIndex>().despawned.remove(&label);
        }
        // In a level that never gets ready, all that is spawned in play is late.
        self.keep_members(|level, member| {
            member.entity.is_some()
                || !level.has_left(member, world) && (level.is_ready() || !member.thing.is_late)
        });
        self.parts.retain(|root| !is_gone(world, *root));
        if is_over || had_fixtures && !self.has_fixtures() {
            // Whoever goes on to the next level is none of its own.
            self.keep_members(|_, it| it.entity.and_then(|it| mark_over(world, it)).is_some());
            (self.phase, self.scenery) = default();
            world.resource_mut::<SimIndex>().despawned.clear();
        }
    }

    /// Whether the level has been taken down. A player who destroys all that is in it does not end it.
    fn is_over(&self, world: &World, arrivals: &[Entity]) -> bool {
        let all = self.fixtures().count();
        let left = self.fixtures().filter(|member| member.entity.is_some()).count();
        if 2 * left > all {
            return false;
        }
        let standing = self.scenery.iter().filter(|it| !is_gone(world, **it));
        if !self.scenery.is_empty() && standing.clone().nth((self.scenery.len() - 1) / 2).is_none()
        {
            return true;
        }
        // What follows is for a level on ground that stays.
        if all == 0 || left > 0 {
            return false;
        }
        let lost_root = |member: &Member| member.root.is_some_and(|root| is_gone(world, root));
        let has_root = |entity: &Entity| root_of(world, *entity).is_some();
        if self.fixtures().all(lost_root) && arrivals.iter().any(has_root) {
            return true;
        }
        self.index.is_empty() && !arrivals.is_empty() && {
            let known: HashSet<_> = self.members.iter().map(|it| twin_key(&it.thing)).collect();
            members_of(world, arrivals).iter().any(|it| known.contains(&twin_key(&it.thing)))
        }
    }

    fn record(&mut self, world: &World, arrivals: &[Entity]) {
        let (is_late, new) = (self.has_fixtures(), members_of(world, arrivals));
        if self.index.len() < self.members.len() {
            let twins: HashSet<_> = new.iter().map(|member| twin_key(&member.thing)).collect();
            self.keep_members(|_, it| it.entity.is_some() || !twins.contains(&twin_key(&it.thing)));
        }
        for mut member in new {
            let mark = member.entity.and_then(|entity| mark_over(world, entity));
            member.thing.is_late = is_late && mark.is_none();
            self.parts.extend(mark);
            self.index.extend(member.entity.map(|entity| (entity, self.members.len())));
            self.members.push(member);
        }
    }
}

fn root_of(world: &World, entity: Entity) -> Option<Entity> {
    let mark = mark_over(world, entity).filter(|mark| *mark != entity);
    mark.or(ancestors(world, entity).last()).filter(|root| world.get::<SimId>(*root).is_none())
}

/// How these entities are now, taken as how they were authored.
fn members_of(world: &World, entities: &[Entity]) -> Vec<Member> {
    let (registry, mut shared) = (world.resource::<Registry>(), Table::default());
    let with_id = |entity: &Entity| Some((*world.get::<SimId>(*entity)?, *entity));
    let member = |(id, entity)| {
        let authored = describe(world, registry, entity)
            .inspect_err(|error| world.resource::<Problems>().report(error.to_string()))
            .ok()?;
        let standing = authored.standing();
        let thing = Thing::new(id, authored, &mut shared);
        let root = root_of(world, entity);
        Some(Member { thing, standing, entity: Some(entity), root, remains: None })
    };
    let found = entities.iter().filter_map(with_id);
    Who::translating(found.clone(), || found.filter_map(member).collect())
}
