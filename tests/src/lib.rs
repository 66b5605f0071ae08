//! The stage that whole-app tests play on: a headless `App` with real physics and a real navmesh.

mod fighter;
mod physics;
pub mod playtest;
mod random_level;

use bevy::{app::Plugins, ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{
    prelude::*,
    scenario::{Happening, JournalPlugin},
    sim::Problems,
    walls::WallSettings,
    why::Explanation,
};
pub use fighter::Fighter;
pub use physics::*;
pub use random_level::RandomLevel;

/// Seconds in a tick.
pub const TICK: f32 = 1.0 / 64.0;
/// The middle of the west room of [`Stage::two_rooms`].
pub const WEST_ROOM: Vec3 = Vec3::new(-4.0, 0.0, 0.0);
/// The middle of its east room.
pub const EAST_ROOM: Vec3 = Vec3::new(4.0, 0.0, 0.0);
const WALL_HEIGHT: f32 = 3.0;
const WALL_THICKNESS: f32 = 0.3;

/// A place on the ground.
pub const fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// Metres between two places on the ground plane.
pub fn apart(a: Vec3, b: Vec3) -> f32 {
    a.xz().distance(b.xz())
}

/// An app, with words for setting up a story and reading how it went.
pub struct Stage {
    /// The app itself.
    pub app: App,
}

#[derive(Resource)]
struct Log<M>(Vec<(f64, M)>);

impl Stage {
    /// No level at all.
    pub fn bare() -> Self {
        Self::on(headless_app(1))
    }

    /// A stage on an app of the test's own making.
    pub fn on(mut app: App) -> Self {
        app.add_plugins(JournalPlugin::default());
        let mut stage = Self { app };
        stage
            .record::<Happening>()
            .record::<Noticed>()
            .record::<Spotted>()
            .record::<RoleChanged>()
            .record::<Shot>();
        stage
    }

    /// A floor 30 m square, in an app with physics and only these of the library's plugins.
    pub fn with_plugins<M>(plugins: impl Plugins<M>) -> Self {
        // This settles the thread pools as every other test has them.
        drop(Self::bare());
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .add_plugins((add_physics, plugins));
        let mut stage = Self::on(app);
        stage.block(Vec3::NEG_Y * 0.5, Vec3::new(30.0, 1.0, 30.0));
        stage
    }

    /// A square floor, with its top at height 0.
    pub fn floor(side: f32) -> Self {
        let mut stage = Self::bare();
        stage.block(Vec3::NEG_Y * 0.5, Vec3::new(side, 1.0, side));
        stage
    }

    /// A floor 16 m square, split along x = 0 by a wall with a doorway 1.4 m wide at z = 0.
    pub fn two_rooms() -> Self {
        let mut stage = Self::floor(16.0);
        stage.wall(at(0.0, -8.0), at(0.0, -0.7));
        stage.wall(at(0.0, 0.7), at(0.0, 8.0));
        stage.indoors();
        stage
    }

    /// Has sound behave as if every wall reached a roof.
    pub fn indoors(&mut self) -> &mut Self {
        self.world().resource_mut::<WallSettings>().sound_over_walls = false;
        self
    }

    /// Hangs a door in the doorway of [`Self::two_rooms`].
    pub fn door(&mut self, state: DoorState) -> Entity {
        let size = Vec3::new(0.1, WALL_HEIGHT, 1.4);
        let door = self.block(Vec3::Y * WALL_HEIGHT / 2.0, size);
        self.insert(door, (Door::new(size, state), Name::new("door")));
        door
    }

    /// A solid box.
    pub fn block(&mut self, center: Vec3, size: Vec3) -> Entity {
        self.spawn((
            Transform::from_translation(center),
            Shapes::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            STILL,
        ))
    }

    /// A wall 3 m high between two places on the ground.
    pub fn wall(&mut self, from: Vec3, to: Vec3) -> Entity {
        let middle = from.midpoint(to) + Vec3::Y * WALL_HEIGHT / 2.0;
        let wall = self.block(middle, Vec3::new(WALL_THICKNESS, WALL_HEIGHT, from.distance(to)));
        self.get_mut::<Transform>(wall).look_to(to - from, Vec3::Y);
        wall
    }

    /// Loads the sections of a defs file, given without the outer brackets. It replaces any earlier.
    #[track_caller]
    pub fn defs(&mut self, sections: &str) -> &mut Self {
        if let Err(faults) =
            self.world().resource_mut::<Defs>().load("test.defs.ron", format!("({sections})"))
        {
            panic!("{faults}");
        }
        self
    }

    /// Sets the seed. Call it before spawning any character.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.app.insert_resource(Simulation::seeded(seed));
        self
    }

    /// Makes each update a frame of this rate, where it was one tick.
    pub fn at_frame_rate(&mut self, frames_a_second: u32) -> &mut Self {
        let frame = std::time::Duration::from_secs(1) / frames_a_second;
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        self
    }

    /// Runs until the navmesh matches the colliders.
    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        self.tick().run_until(5.0, |stage| stage.app.world().resource::<Navigation>().is_settled());
        self
    }

    /// Spawns anything.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    /// Spawns a character, facing a direction.
    pub fn character(&mut self, bundle: impl Bundle, position: Vec3, facing: Vec3) -> Entity {
        self.spawn((bundle, Transform::from_translation(position).looking_to(facing, Vec3::Y)))
    }

    /// A guard who faces negative Z.
    pub fn guard_at(&mut self, position: Vec3) -> Entity {
        self.character(Guard::default(), position, Vec3::NEG_Z)
    }

    /// Senses with no behaviour, facing negative Z.
    pub fn perceiver_at(&mut self, position: Vec3) -> Entity {
        self.character(Perceiver::default(), position, Vec3::NEG_Z)
    }

    /// A player who stands still.
    pub fn player_at(&mut self, position: Vec3) -> Entity {
        self.character(Perceivable::default(), position, Vec3::NEG_Z)
    }

    /// Emits a point at a position.
    pub fn emit(&mut self, def: &str, position: Vec3) -> &mut Self {
        self.point(Interest::at(def, position));
        self
    }

    /// Emits any point, and returns it.
    pub fn point(&mut self, interest: Interest) -> Entity {
        self.command(|commands| commands.emit(interest))
    }

    /// Runs commands now.
    pub fn command<T>(&mut self, work: impl FnOnce(&mut Commands) -> T) -> T {
        let result = work(&mut self.world().commands());
        self.world().flush();
        result
    }

    /// Adds or replaces components.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> &mut Self {
        self.world().entity_mut(entity).insert(bundle);
        self
    }

    /// Despawns an entity.
    pub fn despawn(&mut self, entity: Entity) -> &mut Self {
        self.world().despawn(entity);
        self
    }

    /// Moves an entity at once.
    pub fn teleport(&mut self, entity: Entity, to: Vec3) -> &mut Self {
        self.get_mut::<Transform>(entity).translation = to;
        self
    }

    /// Runs one tick.
    pub fn tick(&mut self) -> &mut Self {
        let before = self.app.world().resource::<Time<Fixed>>().elapsed();
        // An app's first update takes no time.
        while self.app.world().resource::<Time<Fixed>>().elapsed() == before {
            self.app.update();
        }
        self
    }

    /// Runs for a time.
    pub fn run_for(&mut self, seconds: f32) -> &mut Self {
        self.run_watching(seconds, |_| {})
    }

    /// Runs for a time, calling `watch` after each tick.
    pub fn run_watching(&mut self, seconds: f32, mut watch: impl FnMut(&mut Self)) -> &mut Self {
        for _ in 0..(seconds / TICK).round() as u32 {
            watch(self.tick());
        }
        self
    }

    /// Seconds until `done`, or `None` if that takes longer than `limit`.
    pub fn time_until(
        &mut self,
        limit: f32,
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> Option<f32> {
        (1..=(limit / TICK) as u32).find(|_| done(self.tick())).map(|ticks| ticks as f32 * TICK)
    }

    /// Like [`Self::time_until`], but fails the test, with the end of the journal, on running out of time.
    #[track_caller]
    pub fn run_until(&mut self, limit: f32, done: impl FnMut(&mut Self) -> bool) -> f32 {
        let Some(seconds) = self.time_until(limit, done) else {
            let journal = self.journal();
            panic!(
                "it did not happen within {limit} s\n{}",
                journal[journal.len().saturating_sub(30)..].join("\n")
            );
        };
        seconds
    }

    /// Runs until a character is in a state, and returns the seconds that it took.
    #[track_caller]
    pub fn run_until_state<S: bevy_npc_senses::machine::MachineState>(
        &mut self,
        entity: Entity,
        state: S,
        limit: f32,
    ) -> f32 {
        self.run_until(limit, |stage| stage.state_of::<S>(entity) == state)
    }

    /// The world.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// A component.
    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).expect("the entity has the component")
    }

    /// A component, to change.
    #[track_caller]
    pub fn get_mut<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world().get_mut(entity).expect("the entity has the component")
    }

    /// Seconds run so far.
    pub fn now(&self) -> f64 {
        self.app.world().resource::<Simulation>().now()
    }

    /// Where an entity is.
    pub fn position_of(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    /// Where a character's feet are in the world, whatever it is under.
    pub fn feet_of(&self, entity: Entity) -> Vec3 {
        self.get::<Pose>(entity).position()
    }

    /// The way that an entity faces.
    pub fn facing_of(&self, entity: Entity) -> Vec3 {
        *self.get::<Transform>(entity).forward()
    }

    /// A character's state.
    pub fn state_of<S: bevy_npc_senses::machine::MachineState>(&self, entity: Entity) -> S {
        self.get::<Machine<S>>(entity).state()
    }

    /// A character's role.
    pub fn role_of(&self, entity: Entity) -> Option<Role> {
        self.get::<Attention>(entity).role()
    }

    /// The def of a character's task.
    pub fn task_of(&self, entity: Entity) -> Option<&'static str> {
        self.get::<Attention>(entity).task().map(|task| task.def.as_str())
    }

    /// How aware one character is of another.
    pub fn awareness(&self, perceiver: Entity, target: Entity) -> f32 {
        self.get::<Memory>(perceiver).of(target).map_or(0.0, |known| known.awareness)
    }

    /// Whether one character senses another now.
    pub fn sees(&self, perceiver: Entity, target: Entity) -> bool {
        self.get::<Memory>(perceiver).of(target).is_some_and(|known| known.visible)
    }

    /// The defs of the points that a character has noticed, in order.
    pub fn noticed_by(&self, perceiver: Entity) -> Vec<&'static str> {
        self.messages::<Noticed>()
            .filter(|noticed| noticed.perceiver == perceiver)
            .map(|noticed| noticed.def.as_str())
            .collect()
    }

    /// Why a character does or does not notice a target or point.
    pub fn why(&mut self, perceiver: Entity, subject: Entity) -> Explanation {
        self.ask(move |why: Why| why.explain(perceiver, subject))
    }

    /// Runs a system once, for its answer.
    pub fn ask<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T {
        self.world().run_system_once(system).expect("the system can run")
    }

    /// The set-up mistakes reported so far.
    pub fn problems(&self) -> Vec<String> {
        self.app.world().resource::<Problems>().messages()
    }

    /// Starts keeping every message of a type.
    pub fn record<M: Message + Clone>(&mut self) -> &mut Self {
        let keep =
            |mut messages: MessageReader<M>, sim: Res<Simulation>, mut log: ResMut<Log<M>>| {
                log.0.extend(messages.read().map(|message| (sim.now(), message.clone())));
            };
        self.app.insert_resource(Log::<M>(Vec::new())).add_systems(FixedLast, keep);
        self
    }

    /// The recorded messages of a type, each with the time at which it was sent.
    pub fn timed_messages<M: Message>(&self) -> &[(f64, M)] {
        &self.app.world().resource::<Log<M>>().0
    }

    /// The recorded messages of a type.
    pub fn messages<M: Message>(&self) -> impl Iterator<Item = &M> {
        self.timed_messages().iter().map(|(_, message)| message)
    }

    /// Forgets the recorded messages of a type.
    pub fn forget<M: Message>(&mut self) -> &mut Self {
        self.world().resource_mut::<Log<M>>().0.clear();
        self
    }

    /// Everything that has happened, in sentences.
    pub fn journal(&self) -> Vec<String> {
        self.messages::<Happening>().map(ToString::to_string).collect()
    }
}
