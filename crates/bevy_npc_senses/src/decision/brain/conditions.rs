//! The conditions that need no activity.

use bevy::prelude::*;
use serde::Deserialize;

use super::{BrainCondition, Situation};
use crate::{
    alarm::Alarms,
    attention::{Attention, Role, Wants},
    combat::{passes_near, reason_to_attack, reason_to_fight},
    defs::{DefName, apply, documented},
    faction::{Faction, Relation},
    interest::InterestKind,
    machine::{Reason, because},
    senses::{Alertness, Known, Sense},
    sim::Condition,
};

#[apply(documented)]
#[derive(Deserialize)]
pub(super) enum Basic {
    /// An enemy is in sight.
    SeesEnemy,
    /// It knows of an enemy.
    KnowsEnemy,
    /// An enemy was last known to be within so many metres.
    EnemyWithin(f32),
    /// It has sensed the enemy since entering its state.
    FreshNews,
    /// Its path leads past an enemy that it sees.
    EnemyInTheWay,
    /// It has half sensed someone.
    Suspects,
    /// It sees someone who is out of bounds, or is to be warned of a crime.
    SeesTrespasser,
    /// It has a task: a noise or the like to look into.
    HasTask,
    /// Its task is a point of this def.
    TaskIs(DefName),
    /// It has another task than it entered its state with.
    NewTask,
    /// It knows of something else to look into when its task is over.
    TaskWaiting,
    /// It is the one to go and look at its task.
    Investigator,
    /// Its task meets a need.
    HasNeed,
    /// Nobody has come to look into its task.
    TaskUnattended,
    /// The place of its task is in sight.
    SeesTask,
    /// It has seen the point of its task.
    SawTask,
    /// The body that is its task is on its feet.
    BodyGotUp,
    /// Its `Condition` is `Injured`.
    Injured,
    /// It was hit within so many seconds.
    HurtWithin(f32),
    /// The light on it, from 0 to 1, is more than this.
    LightOver(f32),
    /// A `Watcher` sees it.
    Watched,
    /// A friend is within so many metres.
    AllyWithin(f32),
    /// Its faction's alarm is on.
    AlarmIsOn,
    /// It only turns, and cannot walk.
    Rooted,
    /// Its brain has yet to enter a state. This is for the `instead` of the first.
    Starting,
    /// It has fired so many shots in this state.
    ShotsFired(u32),
    /// A number from 0 to 1, drawn on entering the state, is less than this.
    Chance(f32),
    /// A rule or the game has set this flag.
    Flag(DefName),
}

impl BrainCondition for Basic {
    fn holds(&self, me: &Situation) -> bool {
        let (threat, entity) = (|| me.memory.threat(), me.pose.who().entity);
        match *self {
            Self::SeesEnemy => threat().is_some_and(Known::in_sights),
            Self::KnowsEnemy => threat().is_some(),
            Self::EnemyWithin(metres) => {
                me.memory.threats().any(|it| it.position.distance(me.pose.position()) <= metres)
            }
            Self::FreshNews => me.has_fresh_news(),
            Self::EnemyInTheWay => me.memory.threats().filter(|it| it.in_sights()).any(|enemy| {
                let corners = [me.pose.position()].into_iter().chain(me.agent.path());
                passes_near(corners, enemy.position, me.temperament().keep_clear, me.walls())
            }),
            Self::Suspects => suspect(me).is_some(),
            Self::SeesTrespasser => me.memory.trespasser().is_some(),
            Self::HasTask => me.task().is_some(),
            Self::TaskIs(def) => me.task().is_some_and(|(task, _)| task.def == def),
            Self::NewTask => me.has_new_task(),
            Self::TaskWaiting => me.attention.is_some_and(|it| it.has_next),
            Self::Investigator => {
                me.attention.and_then(Attention::role) == Some(Role::Investigator)
            }
            Self::HasNeed => me.task().is_some_and(|(task, _)| task.need.is_some()),
            Self::TaskUnattended => {
                me.task().is_some_and(|(it, def)| it.unattended > def.inspect_time)
            }
            Self::SeesTask => can_see_task(me),
            Self::SawTask => me.task().is_some_and(|(task, _)| task.seen_at.is_some()),
            Self::BodyGotUp => body_got_up(me),
            Self::Injured => me.get() == Some(&Condition::Injured),
            Self::HurtWithin(seconds) => {
                me.memory.iter().any(|it| it.has_hurt_within(seconds, me.sim))
            }
            Self::LightOver(level) => {
                me.around.lights.at(me.pose.position().midpoint(me.eye.position())) > level
            }
            Self::Watched => me.around.watching.is_watched_at(entity, me.eye.position()),
            Self::AllyWithin(metres) => {
                me.around.neighbours.within(me.pose.position(), metres).any(|it| {
                    it.who.entity != entity
                        && it.position.distance(me.pose.position()) <= metres
                        && me.around.relations.between(entity, it.who.entity)
                            == Some(Relation::Friendly)
                })
            }
            Self::AlarmIsOn => me
                .resource::<Alarms>()
                .zip(me.get::<Faction>())
                .is_some_and(|(it, side)| it.is_on(*side)),
            Self::Rooted => me.is_rooted(),
            Self::Starting => me.level.state == "",
            Self::ShotsFired(count) => me.level.shots >= count,
            Self::Chance(share) => me.level.luck < share,
            Self::Flag(name) => me.brain.has_flag(name),
        }
    }

    fn reason(&self, me: &Situation) -> Option<Reason> {
        Some(match self {
            Self::SeesEnemy => reason_to_attack(me.memory.threat()?.sense)
                .unwrap_or(because("sees_enemy", "it sees the enemy")),
            Self::KnowsEnemy => reason_to_fight(me.memory.threat()?.sense),
            Self::Suspects if suspect(me)?.sense == Sense::Sight => {
                because("half_saw", "it half saw someone")
            }
            Self::Suspects => because("sensed_someone", "it sensed someone"),
            Self::SeesTrespasser if me.memory.trespasser()?.crime.is_some() => {
                because("saw_offender", "it sees the culprit of a crime")
            }
            Self::SeesTrespasser => because("saw_trespasser", "someone is where they may not be"),
            Self::EnemyInTheWay => because("enemy_in_way", "an enemy is in its way"),
            Self::BodyGotUp => because("body_got_up", "the body has got up"),
            _ => return None,
        })
    }

    fn needs_news(&self) -> bool {
        use Basic::*;
        !matches!(
            self,
            Injured
                | LightOver(_)
                | Watched
                | AllyWithin(_)
                | AlarmIsOn
                | Rooted
                | ShotsFired(_)
                | Chance(_)
        )
    }

    fn equip(&self, character: &mut EntityWorldMut) {
        let wants = match self {
            Self::HasTask | Self::TaskIs(_) | Self::NewTask | Self::Investigator => Wants::Anything,
            Self::HasNeed => Wants::Needs,
            _ => return,
        };
        if let Some(mut attention) =
            character.insert_if_new(Attention::default()).get_mut::<Attention>()
        {
            attention.wants = attention.wants.max(Some(wants));
        }
    }
}

/// Someone worth stopping for. Footsteps prolong that, but keep it from no task.
fn suspect<'a>(me: &Situation<'a>) -> Option<&'a Known> {
    let suspect = me.memory.prime_suspect().filter(|known| {
        known.alertness > Alertness::Unaware && known.awareness > 0.0 && !known.is_threat
    })?;
    let seconds = me.temperament().suspicion_time;
    let is_fresh = match suspect.sense {
        // With nothing else to do it dwells on one, but does not go back to one that it has let be.
        _ if me.task().is_none() => me.sim.since(suspect.time) <= seconds + me.elapsed(),
        Sense::Hearing => suspect.was_seen_within(seconds, me.sim),
        _ => me.sim.since(suspect.time) <= seconds,
    };
    is_fresh.then_some(suspect)
}

/// Whether the place of its task is in range, with nothing in the way of sight.
fn can_see_task(me: &Situation) -> bool {
    me.task().is_some_and(|(task, def)| {
        let own = [me.pose.who().entity, task.source.unwrap_or_default().entity];
        let point = task.position + Vec3::Y * def.height;
        task.position.distance(me.pose.position()) <= def.notice_radius
            && me.walls().sight(me.eye.position(), point, &own, |_| true).is_clear()
    })
}

fn body_got_up(me: &Situation) -> bool {
    me.task().is_some_and(|(task, def)| {
        let source = || me.around.characters.get(task.source?.entity).ok();
        def.raises_alarm
            && def.kind == InterestKind::Visual
            && source().is_some_and(|pose| pose.is_conscious())
            && me.around.points.iter().all(|point| point.incident() != task.incident)
            && can_see_task(me)
    })
}
