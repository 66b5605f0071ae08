//! Asks of a level whether it is sound, where it is watched, and whether it can be sneaked through.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! use bevy_npc_senses::audit::{AuditSettings, Survey, find_mistakes};
//!
//! /// A game whose level is baked, and its player. Each call gives the same run.
//! fn new_game() -> (App, Entity) {
//!     # unimplemented!()
//! }
//!
//! let (mut app, player) = new_game();
//! assert!(find_mistakes(app.world_mut()).is_empty());
//! let settings = AuditSettings::default().with_trip(Vec3::ZERO, Vec3::new(20.0, 0.0, 5.0));
//! let survey = Survey::take(&mut app, Some(player), &settings, |_| {})?;
//! let route = survey.sneak(|route| {
//!     let (mut app, player) = new_game();
//!     route.play(&mut app, player)
//! })?;
//! # Ok::<(), BevyError>(())
//! ```

mod body;
mod changes;
mod gait;
mod ground;
mod mistakes;
mod none_found;
mod proof;
mod route;
mod search;
mod sneaking;
mod survey;
mod watch;
mod ways;

use bevy::prelude::*;

#[cfg(feature = "scenario")]
pub(crate) use self::proof::Proof;
pub use self::{
    mistakes::{Mistake, find_mistakes},
    none_found::NoneFound,
    proof::Seen,
    route::{Route, Step},
    survey::{Survey, SurveyError},
};
use crate::{defs::DefName, sim::Problems};

/// The share of its height that is left to one who crouches, unless the settings or a scenario say otherwise.
pub(crate) const CROUCH_STATURE: f32 = 0.55;

/// How finely and for how long a level is watched, and what the sneak can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditSettings {
    /// Seconds of play that are watched. A route must end within them.
    pub seconds: f32,
    /// Seconds between looks, from 0.05 to 5.
    pub interval: f32,
    /// Metres between the places that are tried, from 0.25 to 10.
    pub spacing: f32,
    /// The most metres a second at which the sneak walks, from 0.1 to 20.
    pub speed: f32,
    /// The most at which it moves while crouched, from 0.1 to 20.
    pub crouch_speed: f32,
    /// The share of its height that is left when it crouches, from 0.3 to 1.
    pub crouch_stature: f32,
    /// The noise that its feet repeat, which nobody may hear. With `None` it is silent.
    pub footsteps: Option<DefName>,
    /// The keys that it carries.
    pub keys: Vec<DefName>,
    /// The names of doors that it never opens.
    pub barred_doors: Vec<String>,
    /// How many routes are played before it gives up.
    pub attempts: u32,
    /// Where its feet start and end.
    pub trip: Option<(Vec3, Vec3)>,
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self {
            seconds: 120.0,
            interval: 0.25,
            spacing: 0.75,
            speed: 3.0,
            crouch_speed: 1.5,
            crouch_stature: CROUCH_STATURE,
            footsteps: Some("footsteps".into()),
            keys: Vec::new(),
            barred_doors: Vec::new(),
            attempts: 32,
            trip: None,
        }
    }
}

impl AuditSettings {
    /// Sets where the sneak's feet start and end.
    pub fn with_trip(self, from: Vec3, to: Vec3) -> Self {
        Self { trip: Some((from, to)), ..self }
    }
}

fn name_of(entity: Entity, names: &Query<&Name>) -> String {
    Problems::name(entity, names.get(entity).ok()).to_string()
}

/// A place as it is written in a file.
fn written(place: Vec3) -> String {
    // Adding zero takes the sign off -0.
    let [x, y, z] = ((place * 10.0).round() / 10.0 + 0.0).to_array();
    format!("({x:.1}, {y:.1}, {z:.1})")
}
