//! Guards whose role can be read at a glance: by a word, a meter and the colour of their lamp.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::{
    civilian::{Civilian, CivilianState},
    combat::Melee,
    guard::{GuardDef, Unease, UneaseLevel},
    prelude::*,
};

use super::{GOLD, LIVERY, RED, UNIFORM};
use crate::kit::view::{Follows, Humanoid, Label, Labels, Model, Models, Outfit};

const CALM: Color = Color::srgb(0.85, 0.9, 0.95);
const BLUE: Color = Color::srgb(0.35, 0.8, 1.0);
const ORANGE: Color = Color::srgb(1.0, 0.55, 0.2);
const GREEN: Color = Color::srgb(0.45, 1.0, 0.55);
const SKINS: [Color; 3] =
    [Color::srgb(0.95, 0.76, 0.62), Color::srgb(0.56, 0.38, 0.27), Color::srgb(0.82, 0.6, 0.42)];

/// The lamp on a guard's cap, and its beam.
#[derive(Component)]
struct CapLamp(Entity);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (dress, dress_servants, signal, signal_servants, mark_points));
}

fn dress(
    guards: Query<(Entity, &Name, &Guard), Added<Guard>>,
    defs: Res<Defs>,
    mut models: Models,
    mut commands: Commands,
) {
    for (guard, name, rank) in &guards {
        let has_sword = defs.of::<GuardDef>().get(rank.def).melee;
        let outfit = Outfit {
            top: UNIFORM,
            legs: Color::srgb(0.15, 0.18, 0.3),
            skin: SKINS[name.bytes().map(usize::from).sum::<usize>() % SKINS.len()],
            cap: if rank.def == "captain" { GOLD } else { Color::srgb(0.15, 0.18, 0.3) },
            armed: !has_sword,
        };
        let (root, head) = Humanoid::spawn(&mut commands, &mut models, guard, outfit);
        if has_sword {
            let sword = Model::new().cuboid((0.02, 0.85, 0.06), (0.0, -1.0, 0.0), CALM).cuboid(
                (0.04, 0.04, 0.22),
                (0.0, -0.6, 0.0),
                GOLD,
            );
            let sword = models.add(sword);
            commands.queue(move |world: &mut World| {
                let arm = world.get::<Humanoid>(root).map(Humanoid::right_arm);
                world.spawn_batch(arm.map(|arm| (sword, ChildOf(arm))));
            });
        }
        let beam = Color::WHITE.with_alpha(0.07);
        let lamp = Model::new()
            .cuboid((0.33, 0.05, 0.33), (0.0, 0.28, 0.0), Color::WHITE)
            .cuboid((0.1, 0.08, 0.05), (0.0, 0.31, -0.18), Color::WHITE)
            .rod((0.0, 0.31, -0.2), (0.0, 0.2, -1.9), (0.04, 0.36), beam);
        let (mesh, _) = models.clear(lamp);
        commands.queue(move |world: &mut World| {
            let paint = StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..default() };
            let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(paint));
            world.spawn((CapLamp(guard), mesh, paint, NotShadowCaster, ChildOf(head)));
        });
    }
}

fn dress_servants(
    servants: Query<Entity, Added<Civilian>>,
    mut models: Models,
    mut commands: Commands,
) {
    for servant in &servants {
        let outfit = Outfit { top: LIVERY, legs: CALM, skin: SKINS[2], cap: CALM, armed: false };
        Humanoid::spawn(&mut commands, &mut models, servant, outfit);
    }
}

fn signal_servants(
    servants: Query<(&Name, &Machine<CivilianState>)>,
    people: Query<(&Follows, &Transform), With<Humanoid>>,
    mut labels: ResMut<Labels>,
) {
    for (follows, transform) in &people {
        let Ok((name, machine)) = servants.get(follows.target()) else { continue };
        let over =
            |height, text, color| Label::new(transform.translation + Vec3::Y * height, text, color);
        labels.show(match machine.state() {
            CivilianState::Startled => over(2.0, "OH!", ORANGE),
            CivilianState::Flee => over(2.0, "RUNNING FOR HELP", RED).through_walls(),
            CivilianState::Cower => over(2.0, "COWERING", BLUE),
            CivilianState::Down => over(0.6, name.as_str(), CALM),
            _ => over(2.0, name.as_str(), CALM).size(13.0),
        });
    }
}

fn sign(state: GuardState, condition: Condition, on_errand: bool) -> (&'static str, Color) {
    match state {
        GuardState::Down if condition == Condition::Dead => ("dead", CALM),
        GuardState::Down => ("z z z", CALM),
        GuardState::Investigate | GuardState::Inspect if on_errand => ("FIRST AID", GREEN),
        GuardState::Investigate | GuardState::Inspect => ("INVESTIGATOR", GOLD),
        GuardState::Overwatch => ("OVERWATCH", BLUE),
        GuardState::Suspicious => ("HUH?", ORANGE),
        GuardState::Challenge => ("HALT!", ORANGE),
        GuardState::RaiseAlarm => ("RAISING THE ALARM", RED),
        GuardState::Combat => ("ATTACKING", RED),
        GuardState::Pursue => ("CHASING", RED),
        GuardState::LookRound | GuardState::Search => ("SEARCHING", ORANGE),
        _ => ("", CALM),
    }
}

fn signal(
    guards: Query<(&Name, &Guard, &Machine<GuardState>, &Condition, &Attention, &Memory)>,
    moods: Query<(Option<&Unease>, Option<&Melee>)>,
    mut people: Query<(&Follows, &Transform, &mut Humanoid)>,
    mut lamps: Query<(&CapLamp, &MeshMaterial3d<StandardMaterial>, &mut Visibility)>,
    (mut labels, mut paints): (ResMut<Labels>, ResMut<Assets<StandardMaterial>>),
    defs: Res<Defs>,
) {
    for (follows, transform, mut person) in &mut people {
        let Ok((name, guard, machine, &condition, attention, memory)) =
            guards.get(follows.target())
        else {
            continue;
        };
        let state = machine.state();
        let on_errand = attention.task().is_some_and(|task| task.need.is_some());
        let (word, color) = sign(state, condition, on_errand);
        let (unease, melee) = moods.get(follows.target()).unwrap_or_default();
        let is_on_guard = state.is_hunting() || state == GuardState::Overwatch;
        person.aiming = melee.map_or(is_on_guard, Melee::is_winding_up);

        let title = if guard.def == "captain" { "Captain " } else { "" };
        let text = &match unease.map(Unease::level) {
            _ if !word.is_empty() => word.to_owned(),
            Some(UneaseLevel::Uneasy) => format!("{title}{name}, uneasy"),
            Some(UneaseLevel::Alarmed) => format!("{title}{name}, alarmed"),
            _ => format!("{title}{name}"),
        };
        let over = |height: f32| Label::new(transform.translation + Vec3::Y * height, text, color);
        let awareness = memory.prime_suspect().map_or(0.0, |suspect| suspect.awareness);
        let delay = defs.of::<GuardDef>().get(guard.def).alarm_delay;
        labels.show(match state {
            GuardState::Down => over(0.6),
            GuardState::Routine => over(2.0).size(13.0).meter(awareness),
            GuardState::RaiseAlarm => over(2.0).meter(machine.elapsed() / delay).through_walls(),
            _ => over(2.0).meter(awareness).through_walls(),
        });

        for (_, paint, mut shown) in lamps.iter_mut().filter(|it| it.0.0 == follows.target()) {
            shown.set_if_neq(if condition.is_up() { default() } else { Visibility::Hidden });
            if let Some(mut paint) = paints.get_mut(paint).filter(|it| it.base_color != color) {
                paint.base_color = color;
            }
        }
    }
}

fn mark_points(guards: Query<&Attention>, mut labels: ResMut<Labels>, time: Res<Time>) {
    let investigators = guards.iter().filter(|guard| guard.role() == Some(Role::Investigator));
    let bob = 0.35 + 0.06 * (time.elapsed_secs() * 5.0).sin();
    for task in investigators.filter_map(Attention::task).filter(|task| task.need.is_none()) {
        labels
            .show(Label::new(task.position + Vec3::Y * bob, "?", GOLD).size(48.0).through_walls());
    }
}
