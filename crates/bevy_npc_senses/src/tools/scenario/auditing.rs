//! Audits a scenario file.

use std::path::Path;

use bevy::prelude::*;
use bevy_npc_senses_defs::{Fault, Faults, Node};

use super::{
    Scenario, ScenarioRun, headless_app,
    run::named,
    script::{Action, ActorKind},
    with_route::with_route,
};
use crate::{
    audit::{AuditSettings, NoneFound, Route, Seen, Survey, find_mistakes},
    recorder::{Recorder, RecorderPlugin},
    sim::Problems,
};

/// What an audit of a scenario came to.
#[non_exhaustive]
pub struct ScenarioAudit {
    /// What is wrong with the level and its cast.
    pub mistakes: Faults,
    /// For a trip: the route, and the text of the scenario in which its first `Player` walks it.
    pub route: Option<Result<(Route, String), NoneFound>>,
    /// The page, if one was asked for. It shows the route being walked, if there is one.
    pub report: Option<String>,
}

impl ScenarioAudit {
    /// Audits a scenario, calling `progress` with the share of the survey that is done. The files
    /// that the route's scenario names are found from beside `route_file`.
    pub fn of(
        scenario: &Scenario,
        (settings, route_file): (&AuditSettings, &Path),
        wants_report: bool,
        progress: impl FnMut(f32),
    ) -> Result<Self, Faults> {
        let node = &scenario.source;
        let in_file = |cause: &dyn std::fmt::Display| Fault::in_file(node.file(), cause);
        let mut app = start(node, false, |_| {})?;
        let mistakes = locate_mistakes(app.world_mut(), scenario);
        if settings.trip.is_none() && !wants_report {
            return Ok(Self { mistakes, route: None, report: None });
        }
        let player = scenario.actors.iter().find(|actor| actor.kind == ActorKind::Player);
        if player.is_none() && settings.trip.is_some() {
            return Err(in_file(&"there is no `Player` to walk the route").into());
        }
        let (name, mut settings) = (player.map(|it| it.name.as_str()), settings.clone());
        settings.keys.extend(player.iter().flat_map(|it| &it.keys));
        // A timeline can work only a door that has a name.
        if scenario.level.doors.iter().all(|door| door.name != "door") {
            settings.barred_doors.push("door".to_owned());
        }
        let mut app = start(node, wants_report, |scenario| {
            scenario.timeline.retain(|(_, action)| name.is_none_or(|name| !action.moves(name)));
            scenario.seconds = scenario.seconds.max(settings.seconds.into());
            // Out of the level, so that nobody has seen it by the first look.
            let away = |name: &str| {
                (0.0, Action::Teleport { name: name.to_owned(), to: Vec3::NEG_Y * 1e4 })
            };
            scenario.timeline.splice(0..0, name.map(away));
        })?;
        let entity = name.and_then(|name| named(app.world_mut(), name).pop());
        let survey =
            Survey::take(&mut app, entity, &settings, progress).map_err(|it| in_file(&it))?;
        let mut faults = Faults::default();
        let route = name.filter(|_| settings.trip.is_some()).map(|name| {
            let write = |route: &Route| with_route(scenario, (name, route), route_file);
            let route = survey.sneak(|route| {
                let written =
                    Node::read(&route_file.display().to_string(), write(route).as_bytes());
                let started =
                    written.map_err(Faults::from).and_then(|it| start(&it, wants_report, |_| {}));
                let Some(mut proof) = faults.keep(started) else { return Ok(()) };
                play_unseen(&mut proof, name).map(|()| app = proof)
            });
            route.map(|route| (route.clone(), write(&route)))
        });
        let mut notes: Vec<_> = mistakes.iter().map(Fault::to_string).collect();
        notes.extend(mistakes.is_empty().then(|| "No mistakes were found.".into()));
        notes.extend(route.iter().map(|route| match route {
            Ok((route, _)) => route.to_string(),
            Err(none) => none.to_string(),
        }));
        let found = route.as_ref().and_then(|it| it.as_ref().ok()).map(|it| &it.0);
        let report =
            app.world().get_resource::<Recorder>().map(|it| survey.to_html_with(it, &notes, found));
        faults.or(Self { mistakes, route, report })
    }
}

/// An app that has run the scenario's first tick.
fn start(file: &Node, records: bool, change: impl FnOnce(&mut Scenario)) -> Result<App, Faults> {
    let mut app = headless_app(bevy::tasks::available_parallelism());
    let mut scenario = Scenario::read(file, &mut app.world_mut().resource_mut())?;
    change(&mut scenario);
    if records {
        app.add_plugins(RecorderPlugin);
    }
    app.add_plugins(scenario);
    while app.world().resource::<ScenarioRun>().time().is_none() {
        app.update();
    }
    Ok(app)
}

fn locate_mistakes(world: &mut World, scenario: &Scenario) -> Faults {
    let file = scenario.source.file();
    // The first tick has stepped them out of any wall.
    for actor in &scenario.actors {
        for entity in named(world, &actor.name) {
            world
                .entity_mut(entity)
                .entry::<Transform>()
                .and_modify(|mut it| it.translation = actor.at);
        }
    }
    let mut faults = Faults::default();
    for mistake in find_mistakes(world) {
        let place = world.get::<Transform>(mistake.entity).map(|it| it.translation);
        faults.push(match scenario.level.written.iter().find(|it| Some(it.0) == place) {
            Some((_, node)) => node.fault(mistake.what),
            None => Fault::in_file(file, mistake.what),
        });
    }
    let problems = world.resource::<Problems>().messages();
    problems.iter().for_each(|it| faults.push(Fault::in_file(file, it)));
    faults
}

fn play_unseen(app: &mut App, player: &str) -> Result<(), Seen> {
    let Some(player) = named(app.world_mut(), player).pop() else { return Ok(()) };
    loop {
        let run = app.world().resource::<ScenarioRun>();
        let (is_over, seconds) = (run.is_over(), run.time().unwrap_or(0.0) as f32);
        Seen::check(app.world_mut(), player, seconds)?;
        if is_over {
            return Ok(());
        }
        app.update();
    }
}
