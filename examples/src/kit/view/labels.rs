//! Text and meters that hang over places in the world.

use bevy::{prelude::*, ui::UiSystems};
use bevy_npc_senses::walls::Walls;

use super::{Lens, Meter, Placed, meter::MetersDrawn, text};

/// Pixels.
const METER: Vec2 = Vec2::new(46.0, 7.0);
/// A letter's width and height, in units of the text's size.
const LETTER: Vec2 = Vec2::new(0.6, 1.2);
/// How many others a label climbs over, so that a huddle does not grow a tower.
const MOST_STACKED: usize = 3;

/// One label, for one frame. The font has ASCII only.
#[derive(Clone, Debug)]
pub struct Label {
    at: Vec3,
    text: String,
    color: Color,
    size: f32,
    meter: Option<f32>,
    through_walls: bool,
}

impl Label {
    /// Text that stands on a point, while that point is in view.
    pub fn new(at: Vec3, text: impl Into<String>, color: Color) -> Self {
        Self { at, text: text.into(), color, size: 15.0, meter: None, through_walls: false }
    }

    /// Sets the text's height in pixels.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Puts a bar under the text, filled from 0 to 1.
    pub fn meter(self, filled: f32) -> Self {
        Self { meter: Some(filled), ..self }
    }

    /// Shows it even behind a wall.
    pub fn through_walls(self) -> Self {
        Self { through_walls: true, ..self }
    }

    /// Its box on screen, standing on `pixel` or, where that is taken, on the labels there.
    fn free_box(&self, pixel: Vec2, taken: &[Rect]) -> Rect {
        let longest = self.text.lines().map(str::len).max().unwrap_or(0);
        let letters = Vec2::new(longest as f32, self.text.lines().count() as f32);
        let words = letters * LETTER * self.size;
        let size = self.meter.map_or(words, |_| Vec2::new(words.x.max(METER.x), words.y + METER.y));
        let on = |foot: f32| {
            Rect::new(pixel.x - size.x / 2.0, foot - size.y, pixel.x + size.x / 2.0, foot)
        };
        (0..MOST_STACKED).fold(on(pixel.y), |own, _| {
            let below = taken.iter().find(|other| !other.intersect(own).is_empty());
            below.map_or(own, |other| on(other.min.y))
        })
    }
}

/// The labels of this frame.
#[derive(Resource, Default)]
pub struct Labels(Vec<Label>);

impl Labels {
    /// Draws a label on this frame.
    pub fn show(&mut self, label: Label) {
        self.0.push(label);
    }
}

/// The nodes of one label, which are used again on each frame.
struct Slot {
    root: Entity,
    text: Entity,
    meter: Entity,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Labels>()
        .configure_sets(PostUpdate, Placed.before(UiSystems::Prepare))
        .add_systems(PostUpdate, draw.after(Placed).before(MetersDrawn));
}

fn draw(
    mut labels: ResMut<Labels>,
    camera: Single<(&Camera, &Transform), With<Lens>>,
    walls: Walls,
    mut slots: Local<Vec<Slot>>,
    mut commands: Commands,
) {
    let (camera, view) = *camera;
    let mut taken = Vec::new();
    for label in labels.0.drain(..) {
        let Ok(pixel) = camera.world_to_viewport(&(*view).into(), label.at) else { continue };
        if !label.through_walls
            && !walls.sight(view.translation, label.at, &[], |_| true).is_clear()
        {
            continue;
        }
        if taken.len() == slots.len() {
            slots.push(Slot::spawn(&mut commands));
        }
        let place = label.free_box(pixel, &taken);
        slots[taken.len()].fill(label, pixel.with_y(place.max.y), &mut commands);
        taken.push(place);
    }
    for slot in &slots[taken.len()..] {
        commands.entity(slot.root).insert(Node { display: Display::None, ..default() });
    }
}

impl Slot {
    fn spawn(commands: &mut Commands) -> Self {
        let standing = UiTransform::from_translation(Val2::percent(-50, -100));
        let root = commands.spawn((Node::default(), standing, GlobalZIndex(-1))).id();
        let text = commands.spawn((Node::default(), ChildOf(root))).id();
        let meter = commands.spawn(ChildOf(root)).id();
        Self { root, text, meter }
    }

    fn fill(&self, label: Label, pixel: Vec2, commands: &mut Commands) {
        commands.entity(self.root).insert(Node {
            position_type: PositionType::Absolute,
            left: px(pixel.x),
            top: px(pixel.y),
            flex_direction: FlexDirection::Column,
            align_items: AlignItems::Center,
            ..default()
        });
        let centred = TextLayout::new(Justify::Center, LineBreak::NoWrap);
        commands.entity(self.text).insert((text(label.text, label.size, label.color), centred));
        let display = if label.meter.is_some() { Display::Flex } else { Display::None };
        let meter = Meter::new(label.meter.unwrap_or(0.0), label.color);
        commands.entity(self.meter).insert((meter, Node { display, ..Meter::node(METER) }));
    }
}
