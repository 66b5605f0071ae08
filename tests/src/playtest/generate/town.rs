//! Gives a game a day: props, schedules, talk, a theft, a layer, a companion and a part that streams.

use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use ron::value::RawValue;

use super::{generate, pick};
use crate::playtest::{Action, Actor, ActorKind, Part, Plan, Prop};

/// The evening puts everyone back on its round, where the judge expects it in the end.
const DEFS: &str = r#"
    schedules: {"day": (day: [("06:00", "work"), ("12:00", "eat"), ("14:00", "sleep"), ("18:00", "patrol")])},
    talks: {"small_talk": (chance: 1)},
    layers: {"hard": (guards: {"*": (run_speed: Times(1.1))}, perceivers: {"*": (far_time: Times(0.5))})}"#;

/// The game of a seed, with town life added.
pub fn generate_town(seed: u64) -> Plan {
    let (mut plan, rng) = (generate(seed), &mut Pcg32::seed_from_u64(!seed));
    let defs = plan.defs.as_ref().map_or("()", |it| it.get_ron());
    let defs = defs.strip_suffix(')').unwrap_or(defs).trim_end().trim_end_matches(',');
    plan.defs =
        Some(RawValue::from_boxed_ron(format!("{defs},{DEFS})").into()).expect("it is RON"));

    let Plan { level, actors, timeline, parts, .. } = &mut plan;
    let end = timeline.last().map_or(1.0, |(time, _)| time.max(1.0));
    let moment = |rng: &mut Pcg32| (rng.random_range(0.5..end) * 10.0).floor() / 10.0;
    let set_clock = |time: &str| Action::SetClock { time: time.into(), rate: 0.0 };
    let noon = set_clock(pick(&["12:00", "14:00"], rng));
    timeline.extend([(0.0, set_clock("06:00")), (moment(rng), noon), (end, set_clock("18:00"))]);

    // Where anyone starts or stops there is clear ground.
    let places = actors.iter().flat_map(|actor| actor.patrol.iter().skip(1).chain([&actor.at]));
    for (index, &at) in places.enumerate() {
        let def = pick(&["work_spot", "eating_spot", "sleeping_spot"], rng).into();
        level.props.push(Prop { name: format!("prop{index}"), def, at });
    }
    for actor in actors.iter_mut().filter(|it| it.kind != ActorKind::Player) {
        actor.schedule = rng.random_bool(0.7).then(|| "day".into());
        actor.talk = rng.random_bool(0.7).then(|| "small_talk".into());
    }
    if rng.random_bool(0.4) {
        timeline.push((moment(rng), Action::SetLayer { name: "hard".into(), on: true }));
    }
    if rng.random_bool(0.5) {
        let (part, time) = ("part".to_owned(), moment(rng));
        parts.push(Part { name: part.clone(), center: actors[0].at, size: Vec3::splat(10.0) });
        timeline
            .extend([(time, Action::Unload { part: part.clone() }), (time, Action::Load { part })]);
    }
    let is_alone = actors.iter().filter(|it| it.kind == ActorKind::Player).count() == 1;
    if let Some(player) = actors.iter_mut().find(|it| it.kind == ActorKind::Player) {
        let name = player.name.clone();
        if is_alone && player.disguise.is_none() && rng.random_bool(0.5) {
            player.faction = Some("passer_by".into());
            for (_, action) in timeline.iter_mut() {
                if let Action::Hit { by, .. } = action {
                    *by = Some(name.clone());
                }
            }
            timeline
                .push((moment(rng), Action::Crime { name: name.clone(), kind: "theft".into() }));
        }
        // It starts at the end of someone's round, which is clear and nobody's start.
        let free = actors.iter().find_map(|it| it.patrol.iter().skip(1).next_back().copied());
        actors.extend(free.filter(|_| rng.random_bool(0.5)).map(|at| Actor {
            name: "friend".into(),
            kind: ActorKind::Character,
            brain: Some("companion".into()),
            leader: Some(name),
            at,
            ..default()
        }));
    }
    plan.timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
    plan
}
