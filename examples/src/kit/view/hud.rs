//! What is written on the screen.

use bevy::{prelude::*, ui::UiSystems};
use bevy_npc_senses::{debug::InspectorPanel, prelude::Defs};

use super::{Meter, gauges, keyboard};
use crate::kit::{Demo, Options, Round, round::Brake};

/// Seconds for which a toast shows.
const TOAST_TIME: f32 = 5.0;
/// Lines of def faults that fit on the screen.
const FAULT_LINES: usize = 12;
const PANEL: Color = Color::srgba(0.03, 0.04, 0.08, 0.72);
const GOLD: Color = Color::srgb(1.0, 0.85, 0.4);

/// The demo's part of the screen. Set the fields in `Update`; empty ones are hidden.
#[derive(Resource, Default)]
pub struct Hud {
    /// Top left, under the goal: health, bullets, score. It may have several lines.
    pub status: String,
    /// Under that: a meter to a line, each after its name.
    pub meters: Vec<(String, Meter)>,
    /// Under the crosshair: what a key would do now.
    pub prompt: String,
    /// At the bottom: what the scripted player is up to.
    pub caption: String,
    /// Above that: what characters are saying.
    pub subtitles: String,
    /// Laid over the whole view, as red for a wound.
    pub tint: Option<Color>,
}

/// A passing message at the top of the screen.
#[derive(Resource, Default)]
pub struct Toast {
    text: String,
    seconds_left: f32,
}

impl Toast {
    /// Shows a message for a few seconds.
    pub fn show(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), seconds_left: TOAST_TIME };
    }
}

/// Text in the HUD's style, `size` pixels high.
pub fn text(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    let shadow = TextShadow { offset: Vec2::splat(1.0 + size / 40.0), color: Color::BLACK };
    (Text::new(text), TextFont::from_font_size(size), TextColor(color), shadow)
}

#[derive(Component, Clone, Copy)]
enum Field {
    Status,
    Prompt,
    Caption,
    Subtitles,
    Toast,
    Faults,
    Headline,
    Verdict,
}

#[derive(Component)]
struct Tint;

/// The column at the top left, which narrows to leave the inspector its room.
#[derive(Component)]
struct BesideInspector;

/// The list of keys.
#[derive(Component)]
pub(super) struct KeyList;

pub(super) fn plugin<D: Demo>(app: &mut App) {
    app.init_resource::<Hud>()
        .init_resource::<Toast>()
        .add_systems(Startup, lay_out::<D>)
        .add_systems(
            PostUpdate,
            (age_toast, write, tint, make_room).chain().before(UiSystems::Prepare),
        );
}

fn lay_out<D: Demo>(options: Res<Options>, mut commands: Commands) {
    let padded =
        Node { padding: UiRect::axes(px(10), px(5)), max_width: percent(100), ..default() };
    let panel = |content: String, size, color, background| {
        (padded.clone(), BackgroundColor(background), children![text(content, size, color)])
    };
    let field = |field: Field, size, color| (field, panel(String::new(), size, color, PANEL));
    let column = |top: Val, justify_content, align_items| Node {
        position_type: PositionType::Absolute,
        left: px(0),
        right: px(0),
        top,
        bottom: px(0),
        padding: px(10).all(),
        row_gap: px(4),
        flex_direction: FlexDirection::Column,
        justify_content,
        align_items,
        ..default()
    };
    let (start, end) = (JustifyContent::Start, JustifyContent::End);
    commands.spawn((Tint, column(px(0), start, AlignItems::Start), GlobalZIndex(-2)));
    commands.spawn((
        BesideInspector,
        column(px(0), start, AlignItems::Start),
        children![
            panel(D::GOAL.into(), 14.0, GOLD, PANEL),
            field(Field::Status, 15.0, Color::WHITE),
            (gauges::panel(padded.clone()), BackgroundColor(PANEL)),
            (
                Field::Faults,
                panel(String::new(), 14.0, Color::WHITE, Color::srgba(0.5, 0.04, 0.04, 0.92))
            ),
        ],
    ));
    commands.spawn((
        column(percent(20), start, AlignItems::Center),
        children![
            field(Field::Toast, 17.0, GOLD),
            field(Field::Headline, 52.0, GOLD),
            field(Field::Verdict, 18.0, Color::WHITE),
        ],
    ));
    commands.spawn((
        column(px(0), JustifyContent::Center, AlignItems::Center),
        children![text("+", 18.0, Color::WHITE.with_alpha(0.8))],
    ));
    commands.spawn((
        column(percent(56), start, AlignItems::Center),
        children![field(Field::Prompt, 16.0, Color::WHITE)],
    ));
    let keys = keyboard::describe::<D>(options.autoplay);
    commands.spawn((
        column(px(0), end, AlignItems::Center),
        children![
            field(Field::Subtitles, 17.0, Color::WHITE),
            field(Field::Caption, 17.0, GOLD),
            (KeyList, panel(keys, 13.0, Color::srgb(0.82, 0.86, 0.92), PANEL)),
        ],
    ));
}

fn age_toast(
    mut toast: ResMut<Toast>,
    (defs, round, time): (Res<Defs>, Res<Round>, Res<Time<Real>>),
    mut revision: Local<u64>,
) {
    toast.seconds_left -= time.delta_secs();
    let before = std::mem::replace(&mut *revision, defs.revision());
    if round.seconds() > 0.0 && before != defs.revision() {
        toast.show("Defs reloaded");
    }
}

fn write(
    mut fields: Query<(&Field, &Children, &mut Node)>,
    mut texts: Query<&mut Text>,
    (hud, toast, defs): (Res<Hud>, Res<Toast>, Res<Defs>),
    (round, brake): (Res<Round>, Res<Brake>),
) {
    let (headline, verdict) = match round.outcome() {
        _ if !round.has_begun() => ("LOADING", String::new()),
        Some(outcome) => (
            if outcome.won { "YOU WIN" } else { "YOU LOSE" },
            format!("{} Press R to play again.", outcome.why),
        ),
        None if brake.paused => ("PAUSED", "Press P to go on.".into()),
        None => ("", String::new()),
    };
    let faults = defs.faults().to_string();
    let faults = faults.lines().take(FAULT_LINES).collect::<Vec<_>>().join("\n");
    for (field, children, mut node) in &mut fields {
        let content = match field {
            Field::Status => &hud.status,
            Field::Prompt if round.is_playing() => &hud.prompt,
            Field::Subtitles => &hud.subtitles,
            Field::Caption => &hud.caption,
            Field::Toast if toast.seconds_left > 0.0 => &toast.text,
            Field::Faults if !faults.is_empty() => {
                &format!("The last good defs stay in force:\n{faults}")
            }
            Field::Headline => headline,
            Field::Verdict => &verdict,
            _ => "",
        };
        let display = if content.is_empty() { Display::None } else { Display::Flex };
        node.reborrow().map_unchanged(|node| &mut node.display).set_if_neq(display);
        if let Ok(mut text) = texts.get_mut(children[0]) {
            text.set_if_neq(Text::new(content));
        }
    }
}

fn make_room(
    inspector: Option<Single<(&ComputedNode, &UiGlobalTransform), With<InspectorPanel>>>,
    column: Single<&mut Node, With<BesideInspector>>,
    window: Single<&Window>,
) {
    // A panel has no size until it has been laid out.
    let taken =
        inspector.map(|it| *it).filter(|(node, _)| !node.is_empty()).map(|(node, place)| {
            let left_edge = place.translation.x - node.size().x / 2.0;
            window.width() - left_edge * node.inverse_scale_factor()
        });
    column.into_inner().map_unchanged(|node| &mut node.right).set_if_neq(px(taken.unwrap_or(0.0)));
}

fn tint(hud: Res<Hud>, mut tint: Single<&mut BackgroundColor, With<Tint>>) {
    tint.set_if_neq(BackgroundColor(hud.tint.unwrap_or(Color::NONE)));
}
