//! Plays a level with nobody in it, and notes where a sneak could be, unnoticed, and when.

use bevy::{prelude::*, time::TimeUpdateStrategy};

use super::{
    AuditSettings, Route,
    body::{Body, Hindrance, Stance},
    changes::Changes,
    gait::{Paces, Risks},
    ground::{Ground, Scene, SpotKind},
    watch::{Senses, Sighting, Watch},
    written,
};
use crate::{
    defs::Defs,
    faction::{Faction, Party},
    interest::{InterestDef, Lifetime},
    navigation::{Decks, Door, DoorState, Navigation},
    recorder::Recorder,
    senses::Perceivable,
    sim::{Problems, Simulation},
    walls::Walls,
};

/// The most places, times the looks at each.
const MOST_LOOKS: usize = 40_000_000;
/// The share of the footsteps' `least_speed` at which the sneak creeps.
const CREEP: f32 = 0.9;

/// Why a level cannot be surveyed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SurveyError {
    /// A number in [`AuditSettings`] is out of its range, or a name there is that of no def.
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
    entity: Entity,
    pub name: String,
    /// The state at each look, and whether the sneak could get through then.
    pub states: Vec<(DoorState, bool)>,
}

/// Who would notice a sneak at each place of a level at each moment, had nothing disturbed them.
pub struct Survey {
    pub(super) settings: AuditSettings,
    pub(super) ground: Ground,
    pub(super) watch: Watch,
    /// For each look, and each spot that there was by then. A look also holds the glances since the last.
    pub(super) looks: Vec<Vec<Sighting>>,
    /// In the order of the ground's doorways.
    pub(super) doors: Vec<DoorLog>,
    pub(super) paces: Paces,
    /// Seconds for which a footstep can still be heard by one who comes near.
    pub(super) echo: f32,
    /// The name of each collider that has blocked a way.
    pub(super) blockers: Vec<(Entity, String)>,
    changes: Changes,
    glances: Vec<Sighting>,
}

impl Survey {
    /// Plays a game whose level is baked, calling `progress` with the share that is done. The sneak has
    /// the shape, faction and disguise of `player`, who is made imperceptible, or else the defaults.
    pub fn take(
        app: &mut App,
        player: Option<Entity>,
        settings: &AuditSettings,
        mut progress: impl FnMut(f32),
    ) -> Result<Self, SurveyError> {
        let looks = count_looks(settings)?;
        let mut survey = Self::new(app.world_mut(), player, settings, MOST_LOOKS / looks)?;
        let stopped = |_| SurveyError::NotRunning;
        app.world_mut()
            .run_system_cached_with::<_, Laid, _, _>(lay_out, &mut survey)
            .map_err(stopped)?
            .0?;
        let start = now(app);
        for look in 0..looks {
            let due = start + f64::from(survey.time_of(look)) - 1e-4;
            loop {
                if now(app) < due {
                    run_tick(app)?;
                }
                let is_between = now(app) < due;
                if !is_between || settings.trip.is_some() {
                    let noted =
                        app.world_mut().run_system_cached_with(note, (&mut survey, is_between));
                    noted.map_err(|_| SurveyError::NotRunning)?;
                }
                if !is_between {
                    break;
                }
            }
            progress((look + 1) as f32 / looks as f32);
        }
        survey.name_blockers(app.world());
        Ok(survey)
    }

    fn new(
        world: &mut World,
        player: Option<Entity>,
        settings: &AuditSettings,
        most: usize,
    ) -> Result<Self, SurveyError> {
        let navigation = world.get_resource::<Navigation>().ok_or(SurveyError::NotRunning)?;
        let size = navigation.mesh().ok_or(SurveyError::NotRunning)?.settings();
        let (doors, doorways): (Vec<_>, _) = navigation.doorways().unzip();
        let body = Body::of(size, settings.crouch_stature).for_survey();
        let doors = doors.into_iter().map(|entity| {
            let name = world.get::<Name>(entity).map_or_else(String::new, Name::to_string);
            DoorLog { entity, name, states: Vec::new() }
        });
        let doors = doors.collect();

        let known = world.resource::<Defs>().of::<InterestDef>();
        let footsteps =
            settings.footsteps.map(|it| known.find(it).ok_or(SurveyError::Setting("footsteps")));
        let (footsteps, slow) = (footsteps.transpose()?, settings.crouch_speed.min(settings.speed));
        let creep = footsteps.map(|def| def.least_speed * CREEP).filter(|it| *it > 0.0);
        let paces = [settings.speed, slow, creep.unwrap_or(slow / 3.0).min(slow)];
        let echo = match footsteps.map(|def| def.lifetime) {
            Some(Lifetime::Seconds(seconds)) => seconds.min(settings.seconds),
            Some(_) => settings.seconds,
            None => 0.0,
        };

        let faction =
            player.and_then(|it| world.get(it).copied()).unwrap_or(Faction::named("player"));
        let mut upright: Perceivable =
            player.and_then(|it| world.get_entity_mut(it).ok()?.take()).unwrap_or_default();
        let mut crouched = upright.clone();
        (upright.stature, crouched.stature) = (1.0, settings.crouch_stature);
        let watch = Watch {
            party: Party { entity: player.unwrap_or(Entity::PLACEHOLDER), faction },
            bodies: [upright, crouched],
            paces: settings.trip.map(|_| paces),
            footsteps: settings.footsteps,
            watchers: Vec::new(),
        };
        Ok(Self {
            settings: settings.clone(),
            ground: Ground::new(body, doorways, settings.spacing, most),
            watch,
            looks: Vec::new(),
            doors,
            paces,
            echo,
            blockers: Vec::new(),
            changes: default(),
            glances: Vec::new(),
        })
    }

    fn name_blockers(&mut self, world: &World) {
        for way in self.ground.spots.iter().flat_map(|spot| &spot.ways) {
            if let Some(Hindrance::Solid(entity)) = way.hindrance
                && self.blockers.iter().all(|(known, _)| *known != entity)
            {
                self.blockers.push((entity, Problems::name(entity, world.get(entity))));
            }
        }
    }

    pub(super) fn time_of(&self, look: usize) -> f32 {
        look as f32 * self.settings.interval
    }

    /// Each place of the grid, and the share of the time for which one who stood there would be
    /// seen, from 0 to 1.
    pub fn shares(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let mapped =
            self.ground.spots.iter().enumerate().filter(|it| it.1.kind == SpotKind::Mapped);
        mapped.map(|(index, spot)| {
            let is_seen =
                |look: &&Vec<Sighting>| look[index].risks.any_of(Risks::seen(Stance::Upright));
            (
                spot.position,
                self.looks.iter().filter(is_seen).count() as f32 / self.looks.len() as f32,
            )
        })
    }

    /// A recorder's page, with [`Self::shares`] and a route on its map, and these lines beside it.
    pub fn to_html(&self, recorder: &Recorder, route: Option<&Route>, notes: &[String]) -> String {
        let route = route.map(Route::corners).unwrap_or_default();
        recorder.to_html_with(self.settings.spacing, self.shares(), notes, &route)
    }
}

/// A system's own `Result` would be taken for its failure.
struct Laid(Result<(), SurveyError>);

fn lay_out(
    InMut(survey): InMut<Survey>,
    walls: Walls,
    navigation: Res<Navigation>,
    decks: Res<Decks>,
) -> Laid {
    let Some(mesh) = navigation.mesh() else { return Laid(Err(SurveyError::NotRunning)) };
    let (ground, scene) = (&mut survey.ground, Scene { walls: &walls, mesh, look: 0 });
    for end in survey.settings.trip.into_iter().flat_map(<[_; 2]>::from) {
        let on_mesh = || navigation.footing(mesh, end).map(|it| ground.nudge(&walls, it.position));
        let Some(feet) = ground.body.settle(&walls, end, (0.0, ground.body.step)).or_else(on_mesh)
        else {
            return Laid(Err(SurveyError::OffMesh(end)));
        };
        ground.add(feet, SpotKind::Landmark);
    }
    let first = ground.spots.len();
    ground.lay_grid(mesh);
    if survey.settings.trip.is_some() && !ground.is_overfull() {
        ground.lay_doors(mesh);
        for spot in first..ground.spots.len() {
            ground.spots[spot].position = ground.nudge(&walls, ground.spots[spot].position);
        }
        navigation.laid_links().for_each(|link| ground.lay_link(scene, link));
        let has_link = |spot: &usize| !ground.spots[*spot].ways.is_empty();
        survey.changes.link_starts = (0..ground.spots.len()).filter(has_link).collect();
        survey.changes.follow(ground, scene, &decks, survey.settings.interval);
        ground.grow(&walls, (0..ground.spots.len()).collect());
        (0..ground.spots.len()).for_each(|spot| ground.try_spot(&walls, spot));
        ground.join(scene, 0..ground.spots.len());
    }
    Laid(if ground.is_overfull() { Err(SurveyError::TooLarge) } else { Ok(()) })
}

fn note(
    (InMut(survey), In(is_between)): (InMut<Survey>, In<bool>),
    (senses, decks, doors): (Senses, Res<Decks>, Query<&Door>),
) {
    let Survey { settings, ground, watch, looks, changes, glances, .. } = survey;
    if is_between {
        return watch.look(&senses, ground, glances, true);
    }
    let mesh =
        senses.paths.navigation().mesh().filter(|_| settings.trip.is_some() && !looks.is_empty());
    if let Some(mesh) = mesh {
        let scene = Scene { walls: senses.paths.walls(), mesh, look: looks.len() };
        changes.follow(ground, scene, &decks, settings.interval);
    }
    watch.look(&senses, ground, glances, false);
    glances.iter_mut().zip(&ground.spots).for_each(|(it, spot)| it.risks |= spot.blocked);
    looks.push(std::mem::take(glances));
    for log in &mut survey.doors {
        let door = doors.get(log.entity).ok();
        let may_pass = door.is_none_or(|door| {
            door.is_open()
                || door.opens_with(&settings.keys) && !settings.barred_doors.contains(&log.name)
        });
        log.states.push((door.map_or(DoorState::Open, Door::state), may_pass));
    }
}

fn count_looks(settings: &AuditSettings) -> Result<usize, SurveyError> {
    let limits = [
        ("seconds", settings.seconds, 0.0..=86_400.0),
        ("interval", settings.interval, 0.05..=5.0),
        ("spacing", settings.spacing, 0.25..=10.0),
        ("speed", settings.speed, 0.1..=20.0),
        ("crouch_speed", settings.crouch_speed, 0.1..=20.0),
        ("crouch_stature", settings.crouch_stature, 0.3..=1.0),
    ];
    match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
        Some((name, ..)) => Err(SurveyError::Setting(name)),
        None => Ok((settings.seconds / settings.interval) as usize + 1),
    }
}

fn now(app: &App) -> f64 {
    app.world().resource::<Simulation>().now()
}

pub(super) fn run_tick(app: &mut App) -> Result<(), SurveyError> {
    let before = now(app);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).update();
    if now(app) > before { Ok(()) } else { Err(SurveyError::NotRunning) }
}
