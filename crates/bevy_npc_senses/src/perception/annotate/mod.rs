//! What a behaviour adds to the inspector, the overlay and the recorder. The tools know of no
//! behaviour: the built-in ones use this too.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{annotate::*, prelude::*};
//! #[derive(Component)]
//! struct Leash(f32);
//!
//! fn annotate_leashes(dogs: Query<(Entity, &Pose, &Leash)>, mut notes: ResMut<Annotations>) {
//!     for (dog, pose, leash) in &dogs {
//!         notes.line(dog, format_args!("Leash: {} m", leash.0));
//!         notes.ring(pose.position(), leash.0, [255, 200, 0, 255]);
//!     }
//! }
//! App::new().add_systems(Annotate, annotate_leashes);
//! ```

mod ways;

use std::fmt::Display;

use bevy::{
    ecs::{
        entity::EntityHashMap,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    prelude::*,
};

pub use crate::verdict::coordinates;

/// The schedule whose systems fill [`Annotations`]. It runs only while a tool is on, and must
/// change nothing else.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotate;

/// Red, green, blue and opacity, in sRGB.
pub type Rgba = [u8; 4];

/// What a tool asks for, and the answers. It is there only while [`Annotate`] runs, and drops
/// whatever was not asked for.
#[derive(Resource, Default)]
pub struct Annotations {
    pub(crate) subjects: EntityHashMap<Remarks>,
    pub(crate) shapes: Option<Vec<(Shape, Rgba)>>,
    pub(crate) viewer: Option<Viewer>,
}

/// Whoever is looking at the overlay.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Viewer {
    /// The camera.
    pub position: Vec3,
    /// The character in the inspector.
    pub inspected: Option<Entity>,
    /// How many characters are worth drawing.
    pub most_drawn: usize,
}

#[derive(Default)]
pub(crate) struct Remarks {
    pub lines: Vec<String>,
    /// Name, state and reason.
    pub lanes: Vec<[String; 3]>,
}

pub(crate) enum Shape {
    Ring(Vec3, f32),
    Line(Vec3, Vec3),
    Text(Vec3, String),
}

impl Annotations {
    /// Whether shapes are wanted. Ask before any that are costly to work out.
    pub fn wants_shapes(&self) -> bool {
        self.shapes.is_some()
    }

    /// `None` for the recorder, which keeps shapes ten times a second: give it only a few.
    pub fn viewer(&self) -> Option<Viewer> {
        self.viewer
    }

    /// Whether a character's account is wanted. Ask before lines that are costly to work out.
    pub fn is_about(&self, character: Entity) -> bool {
        self.subjects.contains_key(&character)
    }

    /// Adds a line to a character's account.
    pub fn line(&mut self, character: Entity, text: impl Display) {
        if let Some(remarks) = self.subjects.get_mut(&character) {
            remarks.lines.push(text.to_string());
        }
    }

    /// Gives the state of a behaviour that has no [`Machine`](crate::machine::Machine), for the
    /// account and for a lane of the report's timeline.
    pub fn lane(
        &mut self,
        character: Entity,
        name: &str,
        state: impl Display,
        reason: impl Display,
    ) {
        if let Some(remarks) = self.subjects.get_mut(&character) {
            remarks.lanes.push([name.to_owned(), state.to_string(), reason.to_string()]);
        }
    }

    /// Draws a level circle, of `radius` metres.
    pub fn ring(&mut self, center: Vec3, radius: f32, color: Rgba) {
        self.draw(|| Shape::Ring(center, radius), color);
    }

    /// Draws a straight line.
    pub fn segment(&mut self, from: Vec3, to: Vec3, color: Rgba) {
        self.draw(|| Shape::Line(from, to), color);
    }

    /// Writes at a place. The overlay leaves it out if it would cover what was written before.
    pub fn text(&mut self, at: Vec3, text: impl Display, color: Rgba) {
        self.draw(|| Shape::Text(at, text.to_string()), color);
    }

    fn draw(&mut self, shape: impl FnOnce() -> Shape, color: Rgba) {
        if let Some(shapes) = &mut self.shapes {
            shapes.push((shape(), color));
        }
    }

    pub(crate) fn about(characters: impl Iterator<Item = Entity>) -> Self {
        Self { subjects: characters.map(|entity| (entity, default())).collect(), ..default() }
    }
}

/// The simulation's time that accounts and recordings call 0.
#[derive(Resource, Default)]
pub(crate) struct TimeOrigin(pub f64);

/// Every tool calls this. On one thread, the answers come in the same order each run.
pub(crate) fn set_up(app: &mut App) {
    #[derive(Resource)]
    struct IsSetUp;
    if app.world().contains_resource::<IsSetUp>() {
        return;
    }
    app.insert_resource(IsSetUp).add_systems(Annotate, ways::annotate);
    app.init_resource::<TimeOrigin>().edit_schedule(Annotate, |schedule| {
        schedule.set_executor(SingleThreadedExecutor::new());
    });
}

/// Has a request answered.
pub(crate) fn collect(In(request): In<Annotations>, world: &mut World) -> Annotations {
    world.insert_resource(request);
    world.run_schedule(Annotate);
    world.remove_resource().unwrap_or_default()
}
