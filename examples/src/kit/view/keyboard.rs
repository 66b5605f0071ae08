//! The keyboard and mouse.

use bevy::{
    input::{InputSystems, mouse::AccumulatedMouseMotion},
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use bevy_npc_senses::debug::DebugView;

use super::{Lens, hud::KeyList};
use crate::kit::{Binding, Demo, Intent, Options, Round, host, round::Brake};

/// Radians for each pixel that the mouse moves.
const MOUSE_TURN: f32 = 0.0022;
/// Radians a second for the arrow keys.
const ARROW_TURN: f32 = 1.8;

pub(super) fn plugin<D: Demo>(app: &mut App) {
    let in_control = |options: Res<Options>, round: Res<Round>, brake: Res<Brake>| {
        !options.autoplay && round.has_begun() && !brake.holds(&round)
    };
    let show_overlay =
        |options: Res<Options>, mut debug: ResMut<DebugView>| debug.overlay = options.overlay;
    app.add_systems(Startup, show_overlay).add_systems(
        PreUpdate,
        (command, steer::<D>.run_if(in_control), grab_mouse).chain().after(InputSystems),
    );
}

/// The list of keys, as shown on screen.
pub(super) fn describe<D: Demo>(autoplay: bool) -> String {
    let general = "Tab overlay | I inspector | P pause | R restart | H hide keys";
    if autoplay {
        return format!("Autoplay | {general}");
    }
    let own: Vec<_> = D::KEYS.iter().map(describe_binding).collect();
    let moving = "WASD move | mouse or arrows look | Shift run | C crouch | click grabs the mouse, Esc frees it";
    [&own.join(" | "), moving, general].join("\n")
}

fn describe_binding(binding: &Binding) -> String {
    let key = format!("{:?}", binding.key);
    let key = key.trim_start_matches("Key").trim_start_matches("Digit");
    match binding.button {
        Some(MouseButton::Left) => format!("{key}/click {}", binding.label),
        Some(button) => {
            format!("{key}/{} click {}", format!("{button:?}").to_lowercase(), binding.label)
        }
        None => format!("{key} {}", binding.label),
    }
}

fn command(
    keys: Res<ButtonInput<KeyCode>>,
    (mut round, mut brake, mut debug): (ResMut<Round>, ResMut<Brake>, ResMut<DebugView>),
    mut key_list: Single<&mut Visibility, With<KeyList>>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Tab => debug.overlay ^= true,
            KeyCode::KeyI => debug.inspector ^= true,
            KeyCode::KeyP => brake.paused ^= true,
            KeyCode::KeyR => round.restart(),
            KeyCode::KeyH => key_list.toggle_inherited_hidden(),
            _ => {}
        }
    }
}

fn steer<D: Demo>(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (mouse, time): (Res<AccumulatedMouseMotion>, Res<Time>),
    (lens, cursor): (Single<&Lens>, Single<&CursorOptions>),
    mut intent: ResMut<Intent>,
) {
    use KeyCode::*;
    // On a slow frame a key can go down and come up again.
    let down = |key| keys.pressed(key) || keys.just_pressed(key);
    let axis = |less, more| f32::from(down(more)) - f32::from(down(less));
    let grabbed = host::has_mouse(&cursor);

    let arrows = Vec2::new(axis(ArrowRight, ArrowLeft), axis(ArrowDown, ArrowUp));
    let swipe = if grabbed { -mouse.delta * MOUSE_TURN } else { Vec2::ZERO };
    intent.turn((arrows * ARROW_TURN * time.delta_secs() + swipe) * lens.degrees / Lens::WIDE);

    intent.relax();
    let way = intent.heading() * Vec3::new(axis(KeyA, KeyD), 0.0, axis(KeyW, KeyS));
    intent.walk = way.xz().normalize_or_zero();
    intent.run = down(ShiftLeft) || down(ShiftRight);
    // Ctrl, Alt and Meta are never used: with W or the like they make shortcuts that close the tab.
    intent.crouch = down(KeyC);
    for binding in D::KEYS {
        let button = binding.button.filter(|_| grabbed);
        if keys.just_pressed(binding.key) || button.is_some_and(|it| buttons.just_pressed(it)) {
            intent.press(binding.action);
        }
        if down(binding.key) || button.is_some_and(|it| buttons.pressed(it)) {
            intent.hold(binding.action);
        }
    }
}

/// A click takes the mouse. Escape, a pause or the end of the round gives it back, and a browser may
/// take it back at any time.
fn grab_mouse(
    (keys, mut buttons): (Res<ButtonInput<KeyCode>>, ResMut<ButtonInput<MouseButton>>),
    (options, round, brake): (Res<Options>, Res<Round>, Res<Brake>),
    window: Single<(&Window, &mut CursorOptions)>,
) {
    let (window, mut cursor) = window.into_inner();
    let let_go = options.autoplay
        || brake.holds(&round)
        || !window.focused
        || keys.just_pressed(KeyCode::Escape);
    let has_mouse = host::has_mouse(&cursor);
    let was_taken_away = !has_mouse && !cursor.visible;
    // Each write to `cursor` asks the browser again, so there is one only when something happens.
    if !let_go && !has_mouse && buttons.just_pressed(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, true);
        // This click must not fire, however long it is held.
        buttons.reset(MouseButton::Left);
    } else if was_taken_away || let_go && has_mouse {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    } else if has_mouse && cursor.visible {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    }
}
