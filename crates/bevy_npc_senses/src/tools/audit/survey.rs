//! Plays a level with nobody in it, and notes who would see each place when.

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};

use super::{AuditSettings, Route, ground::Ground, name_of, written};
use crate::{
    defs::Defs,
    faction::{Faction, Relations},
    light::Lights,
    navigation::{Door, DoorState, Navigation},
    recorder::Recorder,
    senses::{Perceivable, PerceiverDef, Sighted, Viewer},
    sim::Simulation,
    walls::Walls,
};

/// The most places, times the looks at each.
const MOST_LOOKS: usize = 40_000_000;

/// Why a level cannot be surveyed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SurveyError {
    /// A number in [`AuditSettings`] is out of its range.
    #[error("`{0}` is out of range")]
    Setting(&'static str),
    /// There is nothing to walk on, or the simulation does not run.
    #[error("there is no navmesh, or the game is paused")]
    NotRunning,
    /// An end of the trip is not on it.
    #[error("there is no ground at {}", written(*.0))]
    OffMesh(Vec3),
    /// It would take too much memory.
    #[error(
        "it would take more than {MOST_LOOKS} looks, which is the limit: watch for less time, or space the places more widely"
    )]
    TooLarge,
}

pub(super) struct DoorLog {
    pub name: String,
    pub center: Vec3,
    /// The state at each look, and whether the sneak could get through then.
    pub states: Vec<(DoorState, bool)>,
}

/// Who would see each place of a level at each moment, had nothing disturbed them.
pub struct Survey {
    pub(super) settings: AuditSettings,
    pub(super) ground: Ground,
    /// For each look and spot: 0, or one more than an index into `watchers`.
    pub(super) seen_by: Vec<Vec<u16>>,
    pub(super) watchers: Vec<(Entity, String)>,
    pub(super) doors: Vec<DoorLog>,
}

impl Survey {
    /// Plays a game whose level is baked, calling `progress` with the share that is done. The sneak
    /// has the body and faction of `player`, who is made imperceptible, or else the defaults.
    pub fn take(
        app: &mut App,
        player: Option<Entity>,
        settings: &AuditSettings,
        mut progress: impl FnMut(f32),
    ) -> Result<Self, SurveyError> {
        let looks = count_looks(settings)?;
        let world = app.world_mut();
        let (mut survey, doors) = Self::lay_out(world, settings, MOST_LOOKS / looks)?;
        let faction =
            player.and_then(|it| world.get(it).copied()).unwrap_or(Faction::named("player"));
        let body: Perceivable =
            player.and_then(|it| world.get_entity_mut(it).ok()?.take()).unwrap_or_default();
        let start = world.resource::<Simulation>().now();
        for look in 0..looks {
            run_until(app, start + f64::from(survey.time_of(look)))?;
            survey.note_doors(app.world(), &doors);
            let noted =
                app.world_mut().run_system_once_with(note_watchers, (&mut survey, &body, faction));
            noted.map_err(|_| SurveyError::NotRunning)?;
            progress((look + 1) as f32 / looks as f32);
        }
        Ok(survey)
    }

    fn lay_out(
        world: &World,
        settings: &AuditSettings,
        most: usize,
    ) -> Result<(Self, Vec<Entity>), SurveyError> {
        let navigation = world.get_resource::<Navigation>().ok_or(SurveyError::NotRunning)?;
        let mesh = navigation.mesh().ok_or(SurveyError::NotRunning)?;
        let ends = settings.trip.into_iter().flat_map(|(from, to)| [from, to]);
        let ends: Result<Vec<_>, _> =
            ends.map(|it| navigation.footing(mesh, it).ok_or(SurveyError::OffMesh(it))).collect();
        let (entities, doorways): (Vec<_>, Vec<_>) = navigation.doorways().unzip();
        let mut ground = Ground::lay(mesh, &doorways, &ends?, settings.spacing, most)
            .ok_or(SurveyError::TooLarge)?;
        if settings.trip.is_some() {
            ground.join(mesh);
        }
        let doors = entities.iter().zip(doorways).map(|(door, doorway)| {
            let name = world.get::<Name>(*door).map_or_else(String::new, Name::to_string);
            DoorLog { name, center: doorway.center, states: Vec::new() }
        });
        let (settings, doors) = (settings.clone(), doors.collect());
        Ok((Self { settings, ground, seen_by: Vec::new(), watchers: Vec::new(), doors }, entities))
    }

    fn note_doors(&mut self, world: &World, doors: &[Entity]) {
        for (log, door) in self.doors.iter_mut().zip(doors) {
            let (state, key) =
                world.get::<Door>(*door).map_or((DoorState::Open, None), |it| (it.state(), it.key));
            let has_key = key.is_some_and(|key| self.settings.keys.contains(&key));
            let may_open = !self.settings.barred_doors.contains(&log.name)
                && (state != DoorState::Locked || has_key);
            log.states.push((state, state == DoorState::Open || may_open));
        }
    }

    pub(super) fn time_of(&self, look: usize) -> f32 {
        look as f32 * self.settings.interval
    }

    /// Each place of the grid, and the share of the time for which it is watched, from 0 to 1.
    pub fn shares(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.ground.spots.iter().enumerate().skip(self.ground.first_of_grid).map(|(spot, place)| {
            let watched = self.seen_by.iter().filter(|look| look[spot] != 0).count();
            (place.position, watched as f32 / self.seen_by.len() as f32)
        })
    }

    /// A recorder's page, with [`Self::shares`] on its map and these lines beside it.
    pub fn to_html(&self, recorder: &Recorder, notes: &[String]) -> String {
        self.to_html_with(recorder, notes, None)
    }

    pub(crate) fn to_html_with(
        &self,
        recorder: &Recorder,
        notes: &[String],
        route: Option<&Route>,
    ) -> String {
        let corners = route.map(Route::corners).unwrap_or_default();
        recorder.to_html_with(self.settings.spacing, self.shares(), notes, &corners)
    }
}

fn count_looks(settings: &AuditSettings) -> Result<usize, SurveyError> {
    let limits = [
        ("seconds", settings.seconds, 0.0..=86_400.0),
        ("interval", settings.interval, 0.05..=5.0),
        ("spacing", settings.spacing, 0.25..=10.0),
        ("speed", settings.speed, 0.1..=20.0),
    ];
    match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
        Some((name, ..)) => Err(SurveyError::Setting(name)),
        None => Ok((settings.seconds / settings.interval) as usize + 1),
    }
}

/// Runs one tick at a time, up to a time by the simulation's clock.
pub(super) fn run_until(app: &mut App, time: f64) -> Result<(), SurveyError> {
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let now = |app: &App| app.world().resource::<Simulation>().now();
    while now(app) < time - 1e-4 {
        let before = now(app);
        app.update();
        if now(app) <= before {
            return Err(SurveyError::NotRunning);
        }
    }
    Ok(())
}

fn note_watchers(
    (InMut(survey), InRef(body), In(faction)): (InMut<Survey>, InRef<Perceivable>, In<Faction>),
    (perceivers, names): (Query<Sighted>, Query<&Name>),
    (defs, relations): (Res<Defs>, Relations),
    (walls, lights): (Walls, Lights),
) {
    let mut seen_by = vec![0; survey.ground.spots.len()];
    let mut perceivers: Vec<_> = perceivers.iter().collect();
    perceivers.sort_by_key(|(pose, ..)| pose.id());
    for sighted in perceivers {
        let viewer = Viewer::new(sighted, defs.of::<PerceiverDef>(), relations.table());
        let entity = viewer.pose.who().entity;
        let index = survey.watchers.iter().position(|it| it.0 == entity).unwrap_or_else(|| {
            survey.watchers.push((entity, name_of(entity, &names)));
            survey.watchers.len() - 1
        });
        // A zone's far corners lie beyond its range.
        let range = 1.5 * viewer.def.sight_range().max(viewer.def.touch_distance);
        for spot in survey.ground.around(viewer.eye.feet(), range) {
            let feet = survey.ground.spots[spot].position;
            if seen_by[spot] == 0 && viewer.would_notice((body, faction), feet, (&walls, &lights)) {
                seen_by[spot] = u16::try_from(index + 1).unwrap_or(u16::MAX);
            }
        }
    }
    survey.seen_by.push(seen_by);
}
