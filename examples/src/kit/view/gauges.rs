//! The HUD's panel of named meters.

use bevy::prelude::*;

use super::{Hud, Meter, meter::MetersDrawn, text};

/// Pixels.
const METER: Vec2 = Vec2::new(130.0, 12.0);

/// Holds a name and a meter for each of [`Hud::meters`].
#[derive(Component)]
struct Gauges;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, fill.before(MetersDrawn));
}

/// The empty panel, laid out like `node` but as two columns.
pub(super) fn panel(node: Node) -> impl Bundle {
    let grid_template_columns = RepeatedGridTrack::auto(2);
    let (column_gap, align_items) = (px(10), AlignItems::Center);
    (Gauges, Node { grid_template_columns, column_gap, align_items, ..node })
}

fn fill(
    hud: Res<Hud>,
    panel: Single<(Entity, &mut Node), With<Gauges>>,
    mut rows: Local<Vec<[Entity; 2]>>,
    mut commands: Commands,
) {
    let (panel, node) = panel.into_inner();
    let display = if hud.meters.is_empty() { Display::None } else { Display::Grid };
    node.map_unchanged(|node| &mut node.display).set_if_neq(display);
    let kept = rows.len().min(hud.meters.len());
    rows.drain(kept..).flatten().for_each(|cell| commands.entity(cell).despawn());
    rows.resize_with(hud.meters.len(), || {
        let name = commands.spawn((text("", 15.0, Color::WHITE), ChildOf(panel))).id();
        [name, commands.spawn((Meter::node(METER), ChildOf(panel))).id()]
    });
    for (&[name, bar], (words, meter)) in rows.iter().zip(&hud.meters) {
        commands.entity(name).insert(Text::new(words));
        commands.entity(bar).insert(*meter);
    }
}
