//! An overlay of gizmos, and an inspector that says why one character does what it does.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! use bevy_npc_senses::debug::{DebugView, NpcDebugPlugin};
//!
//! fn toggle(keys: Res<ButtonInput<KeyCode>>, mut view: ResMut<DebugView>) {
//!     view.overlay ^= keys.just_pressed(KeyCode::F1);
//!     view.inspector ^= keys.just_pressed(KeyCode::F2);
//! }
//! # let mut app = App::new();
//! app.add_plugins(NpcDebugPlugin).add_systems(Update, toggle);
//! ```

mod evidence;
mod inspector;
mod overlay;
mod shapes;
mod viewpoint;

use bevy::prelude::*;

pub use self::inspector::InspectorPanel;
use crate::{annotate, senses::SensesPlugin, sim::PluginNeeds};

/// What is shown. Everything starts off, and the game binds its own keys.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct DebugView {
    /// Draws sight shapes, points' radii, paths, roles, the navmesh's outline, and what behaviours
    /// [add](crate::annotate).
    pub overlay: bool,
    /// Shows one character's state and reasons in a panel, and draws its rays and what it hears.
    pub inspector: bool,
    /// The character to inspect. With `None`, or once it is gone, the inspector takes the one
    /// nearest the cursor, or the middle of the screen while the cursor is hidden.
    pub inspected: Option<Entity>,
    /// How many characters have their sight shapes and state drawn: busy ones, then the nearest.
    pub most_detailed: usize,
    /// How many characters, and how many points, are drawn at all.
    pub most_drawn: usize,
    /// How many edges of the navmesh are drawn, nearest first.
    pub most_edges: usize,
    shown: Option<Entity>,
}

impl Default for DebugView {
    fn default() -> Self {
        Self {
            overlay: false,
            inspector: false,
            inspected: None,
            most_detailed: 6,
            most_drawn: 150,
            most_edges: 4000,
            shown: None,
        }
    }
}

impl DebugView {
    /// The character in the inspector now. Copy it to [`Self::inspected`] to keep it there.
    pub fn shown(&self) -> Option<Entity> {
        self.shown.filter(|_| self.inspector)
    }
}

/// Adds [`DebugView`]. While both its switches are off, none of its systems runs.
#[derive(Debug, Default)]
pub struct NpcDebugPlugin;

impl Plugin for NpcDebugPlugin {
    fn build(&self, app: &mut App) {
        let overlay = |view: Res<DebugView>| view.overlay;
        let inspector = |view: Res<DebugView>| view.inspector;
        let can_draw = resource_exists::<GizmoConfigStore>;
        let take_notes = || inspector::ask.pipe(annotate::collect).pipe(inspector::take_notes);
        let inspect = (inspector::pick, take_notes(), inspector::fill_panel).chain();
        let annotations = overlay::ask.pipe(annotate::collect).pipe(overlay::draw_annotations);
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>();
        annotate::set_up(app);
        let draw = (
            (overlay::draw_floor, overlay::draw_points, overlay::draw_characters, annotations)
                .run_if(overlay),
            evidence::draw.run_if(inspector),
        );
        app.init_resource::<DebugView>()
            .init_resource::<inspector::Inspection>()
            // A short noise can come and go between two frames.
            .add_systems(FixedLast, take_notes().run_if(inspector).run_if(PluginNeeds::are_met()))
            .add_systems(
                Update,
                (
                    inspect.run_if(inspector),
                    inspector::close.run_if(not(inspector)).run_if(inspector::is_open),
                    draw.run_if(can_draw),
                )
                    .chain()
                    .run_if(PluginNeeds::are_met()),
            );
    }
}

/// Keeps the `most` items of lowest rank, in order.
fn keep_best<T, R: Ord>(items: &mut Vec<T>, most: usize, rank: impl Fn(&T) -> R) {
    if items.len() > most {
        items.select_nth_unstable_by_key(most, &rank);
        items.truncate(most);
    }
    items.sort_unstable_by_key(rank);
}
