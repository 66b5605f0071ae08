//! Writes a scenario again, with a route in its timeline.

use std::path::Path;

use bevy::prelude::*;
use bevy_npc_senses_defs::{Faults, Field, Node};
use ron::value::RawValue;

use super::{Scenario, level_file::named_file, script::Action};
use crate::audit::{Route, Step};

/// Seconds for which the player stays at a goal that will be watched, before it is despawned.
const STAY: f32 = 0.25;

/// `new_file` is where the result is to be.
pub(super) fn with_route(
    scenario: &Scenario,
    (player, route): (&str, &Route),
    new_file: &Path,
) -> String {
    let file = &scenario.source;
    let folder = |file: &Path| std::path::absolute(file).map(|it| it.with_file_name("")).ok();
    let has_moved = folder(Path::new(file.file())) != folder(new_file);
    let (mut text, mut timeline) = ("(\n".to_owned(), Vec::new());
    for field in file.fields(&mut Faults::default()) {
        let value = match field.name.as_str() {
            "seconds" => continue,
            "timeline" => {
                let stays =
                    |it: &&Node| it.parse::<(f64, Action)>().is_ok_and(|it| !it.1.moves(player));
                timeline.extend(field.value.items(&mut default()).iter().filter(stays).map(bare));
                continue;
            }
            "actors" => with_footsteps(&field.value, player, route),
            "defs" | "level" if has_moved => with_full_paths(&field.value),
            _ => bare(&field.value),
        };
        text += &format!("    {}: {value},\n", field.name);
    }
    timeline.extend(actions(scenario, player, route));
    let seconds = scenario.seconds.max(f64::from(route.arrival + 2.0 * STAY));
    format!(
        "{text}    seconds: {seconds},\n    timeline: [\n        {},\n    ],\n)\n",
        timeline.join(",\n        ")
    )
}

fn actions(scenario: &Scenario, player: &str, route: &Route) -> Vec<String> {
    let (name, place) = (quoted(player), |it: Vec3| format!("({}, {}, {})", it.x, it.y, it.z));
    let mut actions = vec![format!("(0, Teleport(name: {name}, to: {}))", place(route.start))];
    actions.extend(route.steps.iter().map(|(time, step)| match step {
        Step::Walk { to, speed } => {
            format!("({time}, Walk(name: {name}, to: {}, speed: {speed}))", place(*to))
        }
        Step::SetDoor { name, center, state } => {
            let namesakes = scenario.level.doors.iter().filter(|door| door.name() == name).count();
            let at =
                if namesakes > 1 { format!(", at: {}", place(*center)) } else { String::new() };
            format!("({time}, SetDoor(name: {}, state: {state:?}{at}))", quoted(name))
        }
        Step::Crouch { on: false } => format!("({time}, Crouch(name: {name}, on: false))"),
        Step::Crouch { on: true } => {
            format!("({time}, Crouch(name: {name}, stature: {}))", route.settings.crouch_stature)
        }
        Step::Cross { .. } => String::new(),
    }));
    // A link is crossed by the walks that follow.
    actions.retain(|it| !it.is_empty());
    actions.extend(
        route.is_end_watched.then(|| format!("({}, Despawn(name: {name}))", route.arrival + STAY)),
    );
    actions
}

/// The list of actors, in which the player makes the noise that the route has allowed for.
fn with_footsteps(actors: &Node, player: &str, route: &Route) -> String {
    let actors = actors.items(&mut default()).into_iter().map(|actor| {
        let mut fields = actor.fields(&mut default());
        let is_player = |it: &Field| {
            it.name == "name" && it.value.parse::<String>().is_ok_and(|it| it == player)
        };
        if !fields.iter().any(is_player) {
            return bare(&actor);
        }
        fields.retain(|it| it.name != "footsteps");
        let fields: Vec<_> =
            fields.iter().map(|it| format!("{}: {}", it.name, bare(&it.value))).collect();
        format!("({}, footsteps: {})", fields.join(", "), route.settings.footsteps.is_some())
    });
    format!("[\n        {},\n    ]", actors.collect::<Vec<_>>().join(",\n        "))
}

fn quoted(text: &str) -> String {
    ron::to_string(text).expect("text can be written")
}

/// A value with no comment after it.
fn bare(node: &Node) -> String {
    RawValue::from_ron(node.text()).map_or(node.text(), |it| it.trim().get_ron()).to_owned()
}

/// `defs` or `level`, naming each of its files from the root.
fn with_full_paths(node: &Node) -> String {
    if let Some(path) = named_file(node).ok().and_then(|it| std::path::absolute(it).ok()) {
        return quoted(&path.to_string_lossy());
    }
    if node.text().starts_with('[') {
        let items: Vec<_> = node.items(&mut default()).iter().map(with_full_paths).collect();
        return format!("[{}]", items.join(", "));
    }
    let fields = node.fields(&mut default()).into_iter().map(|it| {
        format!(
            "{}: {}",
            it.name,
            if it.name == "mesh" { with_full_paths(&it.value) } else { bare(&it.value) }
        )
    });
    format!("({})", fields.collect::<Vec<_>>().join(", "))
}
