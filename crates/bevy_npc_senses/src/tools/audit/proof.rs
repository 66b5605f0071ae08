//! Watches a route being played, tick by tick, in the level as it then is. It takes nothing from the
//! survey, so a fault in the search can lose a route but cannot pass a false one.

use std::fmt;

use bevy::prelude::*;

use super::{
    Route, Step,
    body::{Body, Hindrance, Stance},
    name_of,
};
use crate::{
    navigation::{Door, DoorState, NavAgent, Navigation},
    senses::{Leads, Memory, Perceivable},
    sim::{Pose, Problems, Simulation},
    walls::Walls,
};

/// Metres from its end within which a route has got there.
const THERE: f32 = 0.1;

/// What went wrong with a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mishap {
    Seen,
    Heard,
    Blocked,
    Unsupported,
    LockedOut,
    /// It is despawned, struck down or carried off.
    Stopped,
}

/// The moment at which a route failed: the sneak was seen or heard, or could not go on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seen {
    /// Seconds from the start.
    pub seconds: f32,
    /// Where the sneak's feet were.
    pub at: Vec3,
    /// The name of whoever noticed it or whatever stopped it, in quotes. Empty if there is none.
    pub by: String,
    pub(super) mishap: Mishap,
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { seconds, by, .. } = self;
        match self.mishap {
            Mishap::Seen => write!(f, "{by} sees it"),
            Mishap::Heard => write!(f, "{by} hears it"),
            Mishap::Blocked => write!(f, "it runs into {by}"),
            Mishap::Unsupported => write!(f, "it has nothing under its feet"),
            Mishap::LockedOut => write!(f, "it finds {by} locked"),
            Mishap::Stopped => write!(f, "the game stops it"),
        }?;
        write!(f, " after {seconds:.1} s")
    }
}

pub(crate) struct Proof<'a> {
    route: &'a Route,
    player: Entity,
    sneak: Sneak,
    /// How many steps have been checked for their doors.
    steps_checked: usize,
    has_arrived: bool,
}

/// The sneak as of the last tick.
#[derive(Clone, Copy)]
struct Sneak {
    feet: Vec3,
    floor: f32,
}

impl<'a> Proof<'a> {
    /// A step begins on the tick after it is due, so a route may be this many behind its plan.
    pub const LATE_TICKS: u32 = 3;

    pub fn of(route: &'a Route, player: Entity) -> Self {
        let sneak = Sneak { feet: route.start, floor: route.start.y };
        Self { route, player, sneak, steps_checked: 0, has_arrived: false }
    }

    fn failure(&self, seconds: f32, (mishap, by): (Mishap, String)) -> Seen {
        Seen { seconds, at: self.sneak.feet, by, mishap }
    }

    /// Before the tick at `seconds`: no step of it may undo a lock that the sneak has no key to.
    pub fn check_doors(&mut self, world: &World, seconds: f32) -> Result<(), Seen> {
        let Route { steps, settings, .. } = self.route;
        while let Some((_, step)) = steps.get(self.steps_checked).filter(|(due, _)| *due <= seconds)
        {
            self.steps_checked += 1;
            if let Step::SetDoor { center, state, .. } = *step
                && let Some(entity) = door_at(world, center)
                && let Some(door) = world.get::<Door>(entity)
                && state != DoorState::Locked
                && !door.opens_with(&settings.keys)
            {
                let name = Problems::name(entity, world.get(entity));
                return Err(self.failure(seconds, (Mishap::LockedOut, name)));
            }
        }
        Ok(())
    }

    /// After the tick at `seconds`.
    pub fn check(&mut self, world: &mut World, seconds: f32) -> Result<(), Seen> {
        let stopped = (Mishap::Stopped, String::new());
        let Some(pose) = world.get::<Pose>(self.player).filter(|pose| pose.is_active()) else {
            return if self.has_arrived { Ok(()) } else { Err(self.failure(seconds, stopped)) };
        };
        let late = Self::LATE_TICKS as f32 * world.resource::<Simulation>().dt();
        self.has_arrived |= pose.position().distance(self.route.end) < THERE;
        let input = (self.route, &mut self.sneak, (self.player, seconds, late));
        let found = world.run_system_cached_with(watch, input).unwrap_or(Some(stopped.clone()));
        let is_overdue = !self.has_arrived && seconds >= self.route.arrival + late;
        found.or(is_overdue.then_some(stopped)).map_or(Ok(()), |it| Err(self.failure(seconds, it)))
    }
}

pub(super) fn door_at(world: &World, center: Vec3) -> Option<Entity> {
    let mut doorways = world.resource::<Navigation>().doorways();
    doorways.find(|(_, doorway)| doorway.center == center).map(|(entity, _)| entity)
}

fn watch(
    (InRef(route), InMut(sneak), In((player, seconds, late))): (
        InRef<Route>,
        InMut<Sneak>,
        In<(Entity, f32, f32)>,
    ),
    (players, bodies): (Query<(&Pose, &Perceivable)>, Query<(&Pose, &NavAgent)>),
    (minds, doors, names): (Query<(&Pose, &Memory, Option<&Leads>)>, Query<&Door>, Query<&Name>),
    (walls, navigation): (Walls, Res<Navigation>),
) -> Option<(Mishap, String)> {
    let (Ok((pose, shape)), Some(mesh)) = (players.get(player), navigation.mesh()) else {
        return Some((Mishap::Stopped, String::new()));
    };
    let (body, feet) = (Body::of(mesh.settings(), route.settings.crouch_stature), pose.position());
    let stance = if shape.stature <= route.settings.crouch_stature {
        Stance::Crouched
    } else {
        Stance::Upright
    };
    let stride = (std::mem::replace(&mut sneak.feet, feet), feet);
    let is_on_link = route.steps.iter().any(|(due, step)| match *step {
        Step::Cross { ends, seconds: lasts, .. }
            if (*due..due + lasts + late).contains(&seconds) =>
        {
            navigation.links().any(|(from, to, _)| (from, to) == ends)
        }
        _ => false,
    });
    let moved = match is_on_link {
        true => body.climb(&walls, stride, stance).map(|()| feet.y),
        false => body.walk(&walls, stride, sneak.floor, stance),
    };
    let blocked = |by: Entity| Some((Mishap::Blocked, name_of(by, &names)));
    match moved {
        Ok(floor) => sneak.floor = floor,
        Err(Hindrance::Solid(solid)) => return blocked(solid),
        Err(Hindrance::NoFloor) => return Some((Mishap::Unsupported, String::new())),
    }
    let mut shut =
        navigation.doorways().filter(|(door, _)| doors.get(*door).is_ok_and(|it| !it.is_open()));
    if let Some((door, _)) =
        shut.find(|(_, it)| body.along(stride.0, feet).any(|at| body.meets(it, at, stance)))
    {
        return blocked(door);
    }
    let others = bodies.iter().filter(|(other, _)| other.is_up() && other.who().entity != player);
    let bumped =
        others.filter(|(other, it)| body.bumps(feet, other.position(), (it.radius, it.height)));
    if let Some(other) = bumped.map(|(other, _)| other.who()).min() {
        return blocked(other.entity);
    }

    let noticed = minds.iter().filter_map(|(pose, memory, leads)| {
        let sees = memory.of(player).is_some_and(|known| known.visible)
            || memory.impression_of(player).is_some_and(|it| it.trespass > 0.0);
        let hears = leads.into_iter().flat_map(Leads::iter).any(|lead| {
            Some(lead.def) == route.settings.footsteps
                && lead.source.is_some_and(|it| it.entity == player)
        });
        (sees || hears).then_some((pose.who(), if sees { Mishap::Seen } else { Mishap::Heard }))
    });
    noticed.min_by_key(|(who, _)| *who).map(|(who, mishap)| (mishap, name_of(who.entity, &names)))
}
