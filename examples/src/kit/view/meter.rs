//! A bar that is drawn part full.

use bevy::{prelude::*, ui::UiSystems};

const TROUGH: Color = Color::srgba(0.0, 0.0, 0.0, 0.65);
/// How strongly the empty part shows the meter's colour, so that it can be seen on a dark panel.
const EMPTY_ALPHA: f32 = 0.12;

/// Draws a UI node as a bar. Spawn it beside [`Meter::node`], and change it or insert another at
/// any time. [`Hud::meters`](super::Hud::meters) and [`Label::meter`](super::Label::meter) do that
/// for you.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Node, BackgroundColor(TROUGH))]
pub struct Meter {
    /// From 0 for empty to 1 for full. Anything else is clamped, and NaN is empty.
    pub filled: f32,
    /// The colour of the full part.
    pub color: Color,
}

impl Meter {
    /// A meter that is filled from 0 to 1.
    pub fn new(filled: f32, color: Color) -> Self {
        Self { filled, color }
    }

    /// A node for a meter of this width and height, in pixels.
    pub fn node(size: Vec2) -> Node {
        Node { width: px(size.x), height: px(size.y), padding: px(1).all(), ..default() }
    }
}

/// In `PostUpdate`. A meter that is changed before this is drawn on the same frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MetersDrawn;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw.in_set(MetersDrawn).before(UiSystems::Prepare));
}

/// The full and the empty part of a meter.
#[derive(Component, Clone, Copy)]
struct Parts([Entity; 2]);

fn draw(meters: Query<(Entity, &Meter, Option<&Parts>), Changed<Meter>>, mut commands: Commands) {
    for (entity, meter, parts) in &meters {
        let Parts(parts) = parts.copied().unwrap_or_else(|| {
            let parts = Parts([(); 2].map(|()| commands.spawn(ChildOf(entity)).id()));
            commands.entity(entity).insert(parts);
            parts
        });
        let filled = if meter.filled.is_nan() { 0.0 } else { meter.filled.clamp(0.0, 1.0) };
        let looks = [(filled, meter.color), (1.0 - filled, meter.color.with_alpha(EMPTY_ALPHA))];
        for (part, (share, color)) in parts.into_iter().zip(looks) {
            let node = Node { width: percent(100.0 * share), ..default() };
            commands.entity(part).insert((node, BackgroundColor(color)));
        }
    }
}
