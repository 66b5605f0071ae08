//! The activity `UseCover`, and the conditions that go with it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Gunman, GunmanDef,
    gunman::Fight,
    outcome::{Outcome, SpotOutcome},
};
use crate::{
    activities::Stroll,
    brain::{BrainActivity, BrainCondition, Next, Progress, Situation, Step, Steps},
    combat::reason_to_fight,
    defs::{apply, documented},
    machine::{Reason, because},
    senses::Known,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum CoverStep {
    InTheOpen,
    #[default]
    Seek,
    Peek,
    Shoot,
    Hide,
}

impl Step for CoverStep {
    type Def = GunmanDef;
    const DOC: &str = "`Seek` runs to a spot, and `Peek`, `Shoot` and `Hide` use it. `InTheOpen` strolls, or fights without one. Any field of [`gunmen`](gunmen.md) may stand beside it, but for `senses`, `nav_agent`, `body` and `wakes_alerted`.";
}

/// What lasts beyond one tick is kept in the `Gunman`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct UseCover {
    /// How this step has ended, as of this tick.
    #[serde(skip)]
    pub outcome: Option<Outcome>,
    /// The step that led to this one, and what that means for its spot.
    #[serde(skip)]
    pub came_from: Option<(CoverStep, SpotOutcome)>,
}

impl BrainActivity for UseCover {
    type Config = Steps<CoverStep>;
    const NAME: &str = "UseCover";
    const DOC: &str = "Takes one `step` of a gunman's fight from cover.";
    const STOPS: bool = false;
    const NOT_PER_STATE: &[&str] = &["senses", "nav_agent", "body", "wakes_alerted"];

    fn equip(character: &mut EntityWorldMut) {
        character.insert_if_new(Gunman::default());
    }

    fn start(config: &Self::Config, me: &Situation) -> Self {
        let came_from = me.brain.doing::<Self>(me.sim).and_then(|(left, work, _)| {
            let (next, _, spot) = work.outcome?;
            (next == config.step && !me.is_forced).then_some((left.step, spot))
        });
        Self { outcome: None, came_from }
    }

    fn progress(&self, _: &Self::Config, _: &Situation) -> Progress {
        match self.outcome {
            Some((CoverStep::Peek | CoverStep::Hide, why, _)) => Progress::Done(why),
            Some((CoverStep::Seek | CoverStep::InTheOpen, why, _)) => Progress::Failed(why),
            Some((CoverStep::Shoot, ..)) | None => Progress::Running,
        }
    }

    fn next(&self, Steps { step, def }: &Self::Config, me: &Situation) -> Next {
        let is_calm = |it: &&Gunman| *step == CoverStep::InTheOpen && it.fight == Fight::default();
        let calm = me.get::<Gunman>().filter(is_calm).filter(|it| it.home.is_some());
        calm.map_or(Next::EachTick, |it| Stroll::next(it.notes.until, def.wander_radius, me))
    }
}

#[apply(documented)]
#[derive(Deserialize)]
pub(super) enum AboutCover {
    /// It has no enemy near enough to fight.
    OutOfFight,
    /// It is time to look for cover.
    WantsCover,
    /// It is peeking, and may fire.
    TurnToShoot,
}

impl BrainCondition for AboutCover {
    fn holds(&self, me: &Situation) -> bool {
        self.reason(me).is_some()
    }

    fn reason(&self, me: &Situation) -> Option<Reason> {
        let enemy = || -> Option<(&Gunman, &GunmanDef, Result<&Known, Reason>)> {
            let (gunman, def) = (me.get::<Gunman>()?, &me.config::<UseCover>()?.def);
            Some((gunman, def, gunman.enemy(me.pose, me.memory, def, me.sim)))
        };
        match self {
            Self::OutOfFight => enemy()?.2.err(),
            Self::WantsCover => {
                let (gunman, def, enemy) = enemy()?;
                let why = match gunman.fight.retry_at > 0.0 {
                    true => because("retry_cover", "it is time to try for cover again"),
                    false => reason_to_fight(enemy.ok()?.sense),
                };
                (enemy.is_ok() && def.takes_cover && me.sim.now() >= gunman.fight.retry_at)
                    .then_some(why)
            }
            Self::TurnToShoot => {
                let (next, why, _) = me.doing::<UseCover>()?.outcome?;
                (next == CoverStep::Shoot).then_some(why)
            }
        }
    }

    fn needs_news(&self) -> bool {
        !matches!(self, Self::OutOfFight)
    }
}
