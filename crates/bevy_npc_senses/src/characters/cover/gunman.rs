//! A gunman, and what it keeps in mind.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{CoverFault, CoverSeeker, Stance, bodies::Bodies};
use crate::{
    brain::{Brain, BrainState, Character},
    combat::{Attacker, OwnTactics},
    defs::DefName,
    faction::Faction,
    machine::Machine,
    navigation::NavAgent,
    save::{Patched, SaveError, SavedParts},
    senses::Perceiver,
};

/// What a gunman is doing. Read it from its [`Machine<GunmanState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GunmanState {
    /// Strolling about, or fighting in the open for want of cover.
    #[default]
    Wander,
    /// Choosing a spot, and running there.
    LookForCover,
    /// Peeking.
    LookForEnemy,
    /// Turning to the target, and firing.
    Shoot,
    /// Hiding.
    TakeCover,
    /// A state that its brain has added. [`BrainState`] has the name.
    Custom,
}

/// Fights from cover. Its faction is `"cartel"` unless it is given another.
///
/// It runs the built-in brain `"gunman"`, unless it is given another [`Brain`]. Together with a
/// [`Guard`](crate::guard::Guard), it takes over only for the guard's combat.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceiver, CoverSeeker, Stance, OwnTactics, Attacker, Bodies, Machine<GunmanState>)]
#[require(Brain)]
#[component(on_add = side_with_cartel)]
#[doc(alias = "cover shooter", alias = "flanking", alias = "attack token")]
pub struct Gunman {
    /// The name of its [`GunmanDef`](super::GunmanDef).
    pub def: DefName,
    /// Gunmen of one faction and squad who fight the same enemy take turns to shoot, and send one
    /// of their number round the flank.
    pub squad: Option<DefName>,
    pub(super) notes: Notes,
    pub(super) fight: Fight,
    /// Where it wanders around.
    pub(super) home: Option<Vec3>,
}

fn side_with_cartel(world: DeferredWorld, context: HookContext) {
    Faction::named("cartel").suggest(world, context.entity, 20);
}

/// What a gunman keeps in mind for the length of one state.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
pub(super) struct Notes {
    /// Seconds into the state at which its rest, peek, hiding or walk to cover ends.
    pub until: Option<f32>,
    /// Whether it has fired.
    pub fired: bool,
}

/// What it keeps in mind for the length of one fight. Times are by `Simulation::now`.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) struct Fight {
    /// Where the enemy has stayed, and since when. `None` outside a fight.
    pub enemy_stay: Option<(Vec3, f64)>,
    /// When it was last hit by someone unseen, and where it supposes the shot came from.
    pub sniper: Option<(f64, Vec3)>,
    /// Until when no distance is too far, since it has been hit.
    pub grudge_until: f64,
    /// What the last check found wrong with its spot.
    pub fault: Option<CoverFault>,
    /// The spot that it has just given up on.
    pub avoid: Option<Vec3>,
    pub empty_peeks: u32,
    /// When it may look for cover again.
    pub retry_at: f64,
    /// Until when it stays at the spot that it has just got to.
    #[serde(default)]
    #[reflect(default)]
    pub steady_until: f64,
    pub wants_turn: bool,
    pub has_turn: bool,
    /// When it was last given a turn to shoot.
    pub last_turn: f64,
    pub next_shot: f64,
    /// Whether a wall or an ally was in the way of its last try at a shot.
    pub masked: bool,
    pub next_call: f64,
    pub flank: Flank,
    /// When it was last sent round the flank.
    pub last_flank: f64,
}

/// How far it has got with going round the flank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) enum Flank {
    #[default]
    No,
    /// Its squad, which is in this direction from the enemy, has sent it.
    Sent(Vec3),
    /// It stays where it is until it knows of a spot.
    Asked,
    /// It holds a spot on the flank.
    Taken,
}

impl Default for Gunman {
    fn default() -> Self {
        Self::from_def("gunman")
    }
}

impl Gunman {
    /// A gunman as the [`GunmanDef`](super::GunmanDef) of this name describes it. `"gunman"` is
    /// built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), squad: None, notes: default(), fight: default(), home: None }
    }

    /// Puts it in a squad.
    pub fn in_squad(self, squad: impl Into<DefName>) -> Self {
        Self { squad: Some(squad.into()), ..self }
    }

    /// Whether it is the one that its squad has sent round the flank.
    pub fn is_flanking(&self) -> bool {
        self.fight.flank == Flank::Taken
    }
}

impl Character for Gunman {
    type Def = super::GunmanDef;
    type State = GunmanState;
    const NAME: &str = "gunman";
    const CUSTOM: GunmanState = GunmanState::Custom;
    const TAKES_OVER: Option<&str> = Some("Attack");

    fn give(character: &mut EntityWorldMut, def: DefName) {
        character.entry::<Self>().or_default().get_mut().def = def;
    }

    fn def(&self) -> DefName {
        self.def
    }

    fn resumed(gunman: EntityRef) -> Option<(String, f32)> {
        let machine = gunman.get::<Machine<GunmanState>>().filter(|it| !it.is_new())?;
        let is_down = gunman.get::<Bodies>()?.fallen;
        Some((
            if is_down { "Down".into() } else { format!("{:?}", machine.state()) },
            machine.elapsed(),
        ))
    }
}

/// From before gunmen had brains.
pub(super) fn add_brain(old: Gunman, parts: &mut SavedParts) -> Result<(), SaveError> {
    BrainState::add_to(parts)?;
    parts.set("gunman", &old)
}

/// Its home is where it was spawned, so that follows a patch.
pub(super) fn follow_patch(patched: On<Patched>, mut gunmen: Query<(&mut Gunman, &mut NavAgent)>) {
    if let Some((mut gunman, mut agent)) = patched.entity.and_then(|it| gunmen.get_mut(it).ok()) {
        gunman.home = gunman.home.map(|home| patched.follow(home));
        agent.home = agent.home.map(|home| patched.follow(home));
    }
}
