//! Fighting an enemy that is in sight, or that it keeps track of without.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ActivityMemory, Body, equip_with};
use crate::{
    brain::{
        BrainActivity, BrainAppExt, BrainSet, BrainState, Choosing, Doing, Progress, Situation,
        ViewSet,
    },
    combat::{Actions, Attacker, Calling, FiringLine, Melee, OwnTactics, Reach},
    defs::{DefName, Defs, def_kind, named},
    faction::Relation,
    interest::InterestDef,
    machine::{Reason, because},
    places::PlaceDef,
    senses::{Known, Memory, Perceiver, PerceiverDef, Sense},
    sim::{AddToStep, Simulation},
};

pub(super) const ENEMY_GONE: Reason = because("enemy_gone", "the enemy is gone");

/// Metres a second below which an enemy is standing.
const STILL: f32 = 0.2;
/// During a wind-up, how many times as fast as the enemy it follows, and to what share of its reach.
const GAINING: f32 = 1.5;
const CLOSE: f32 = 0.6;

def_kind! {
    /// Takes a place of its own in range of the enemy, and shoots or strikes.
    pub struct AttackConfig in "Attack" {
        /// Metres a second on its way to that place.
        speed: f32 = 4.0 => 0.1..=100.0,
        /// Whether it attacks at all, or only keeps close.
        armed: bool = true,
        /// Metres from which it attacks.
        attack_range: f32 = 10.0 => 0.5..=1000.0,
        /// Metres that it will close to for a clear shot.
        close_range: f32 = 2.0 => 0.0..=1000.0,
        /// Seconds to its first shot.
        aim_time: f32 = 0.7 => 0.0..=600.0,
        /// Degrees within which its body must face the target.
        aim_tolerance: f32 = 20.0 => 1.0..=180.0,
        /// Seconds between shots, or of rest after a blow.
        shot_interval: f32 = 0.9 => 0.02..=600.0,
        /// Whether it strikes and does not shoot.
        melee: bool = false,
        /// Seconds for which it winds up before a blow.
        wind_up: f32 = 0.6 => 0.0..=600.0,
        /// The query that chooses its place.
        place: DefName = "attack_position".into() => named::<PlaceDef>(),
        /// The noise of its shots.
        shot: Option<DefName> = Some("gunshot".into()) => named::<InterestDef>(),
        /// The noise with which it tells allies of the enemy.
        call: Option<DefName> = Some("call".into()) => named::<InterestDef>(),
        /// Seconds between calls.
        call_interval: f32 = 3.0 => 0.1..=600.0,
        /// Seconds without sight of the enemy after which it has failed.
        lose_time: f32 = 0.5 => 0.0..=600.0,
        /// Seconds for which it keeps to a fight without sight in any case.
        steady_time: f32 = 1.0 => 0.0..=600.0,
        /// Seconds more if it is turning to see who hit it.
        hit_look_time: f32 = 1.0 => 0.0..=600.0,
    }
}

/// Fights the enemy.
#[derive(Default, Serialize, Deserialize)]
pub struct Attack {
    /// Seconds into the state at which its next shot is due.
    pub next_shot: Option<f32>,
    /// Metres a second at which the enemy was moving as it began to wind up.
    #[serde(default)]
    pub enemy_speed: f32,
    /// Whether it last knew where to aim by something other than sight.
    #[serde(default)]
    pub is_blind: bool,
}

/// On one whose attacks the game has taken over, so that it keeps to a fight as one with tactics does.
#[derive(Component, Default)]
pub struct GameAttacks;

impl BrainActivity for Attack {
    type Config = AttackConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "run_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Attacker>(character);
    }

    fn progress(&self, config: &AttackConfig, me: &Situation) -> Progress {
        match me.memory.threat() {
            None => Progress::Done(ENEMY_GONE),
            Some(threat) if is_still_engaged(threat, config, me) => Progress::Running,
            Some(_) if self.is_blind && me.elapsed() < config.steady_time => Progress::Running,
            Some(_) if self.is_blind => {
                Progress::Failed(because("lost_track", "it lost track of the enemy"))
            }
            Some(_) => Progress::Failed(because("lost_sight", "it lost sight of the enemy")),
        }
    }
}

/// Whether it has only just lost sight, is making out another enemy, or is turning to see who hit it.
fn is_still_engaged(threat: &Known, config: &AttackConfig, me: &Situation) -> bool {
    let AttackConfig { lose_time, hit_look_time, .. } = *config;
    let saw_any = |seconds| me.memory.threats().any(|enemy| enemy.was_seen_within(seconds, me.sim));
    let is_making_out = |it: &Known| {
        // One who is nearly made out is worth a longer look.
        let spells = if it.awareness > 0.5 { 8.0 } else { 2.0 };
        it.visible
            && it.relation == Relation::Hostile
            && me.sim.since(threat.time) < spells * lose_time
    };
    threat.is_tracked()
        || saw_any(lose_time)
        || me.memory.iter().any(is_making_out)
        || threat.has_hurt_within(hit_look_time, me.sim) && saw_any(hit_look_time + lose_time)
}

pub(super) fn plugin(app: &mut App) {
    let share = share_with_tactics.run_if(any_with_component::<OwnTactics>);
    app.add_activity::<Attack, _>(attack)
        .add_to_step(BrainSet::Choose, share.after(Choosing).before(ViewSet::Show));
}

/// Tactics have charge of a character while its brain attacks, or always if that never does.
fn share_with_tactics(
    mut characters: Query<
        (&BrainState, &mut OwnTactics),
        Or<(Changed<BrainState>, Changed<OwnTactics>)>,
    >,
) {
    for (brain, mut tactics) in &mut characters {
        let in_charge = brain.config::<Attack>().map(|_| brain.is_doing::<Attack>());
        match in_charge {
            _ if in_charge == tactics.is_shared().then_some(tactics.in_charge()) => {}
            Some(in_charge) => tactics.hand_over(in_charge),
            None => *tactics = OwnTactics::default(),
        }
    }
}

type Fighter = (Body, &'static mut Attacker, Option<&'static mut Melee>, Has<OwnTactics>);

fn attack(
    mut attackers: Doing<Attack, (Fighter, (&Memory, &Perceiver), &mut ActivityMemory)>,
    firing_line: FiringLine,
    (actions, sim, defs): (Res<Actions>, Res<Simulation>, Res<Defs>),
    mut commands: Commands,
) {
    attackers.for_all(
        |doer, ((mut body, mut attacker, melee, has_tactics), (memory, senses), mut own)| {
            let Some(threat) = memory.threat() else { return };
            let (config, pose, from) = (doer.config, body.pose, body.eye.position());
            // It calls out whoever does its fighting.
            let calling = Calling::new(config.call, config.call_interval, config.lose_time);
            actions.call_out(pose, threat, calling, &mut own.next_call, &sim);
            if threat.is_located() {
                doer.work.is_blind = threat.sense != Sense::Sight;
            }
            if has_tactics || doer.handed_over.is_some() {
                return;
            }
            let range = if config.armed { config.attack_range } else { config.close_range };
            body.turn_to(threat.aim);
            let is_committed = melee.as_ref().is_some_and(|melee| melee.is_winding_up());
            if !is_committed {
                doer.work.enemy_speed = threat.velocity.xz().length();
            }
            if is_committed && doer.work.enemy_speed > STILL && !body.is_rooted() {
                // It keeps up with one who was already on the move. A sudden start still dodges the blow.
                let speed = (doer.work.enemy_speed * GAINING).min(config.speed);
                body.agent.go_near(threat.position, config.close_range.min(range * CLOSE), speed);
            } else {
                // A step back from one whom it only feels would lose them.
                let touch = || defs.of::<PerceiverDef>().get(senses.def).touch_distance.min(range);
                let farthest = if threat.sense == Sense::Touch { touch() } else { range };
                let speed = if is_committed { 0.0 } else { config.speed };
                attacker.engage(
                    threat,
                    Reach::new(config.close_range, farthest, speed).with_place(config.place),
                );
            }
            let aim =
                || firing_line.take_aim((pose, body.eye), threat, (range, config.aim_tolerance));
            let can_hit = || config.armed && aim() == Some(true);
            match (config.melee, melee) {
                (true, Some(mut melee)) => {
                    melee.press(threat, can_hit(), config.wind_up, config.shot_interval);
                    melee.limit_reach(range);
                }
                (true, None) => _ = commands.entity(pose.who().entity).try_insert(Melee::default()),
                _ if doer.elapsed >= doer.work.next_shot.unwrap_or(config.aim_time)
                    && can_hit() =>
                {
                    doer.work.next_shot = Some(doer.elapsed + config.shot_interval);
                    actions.fire(pose, from, threat, config.shot);
                }
                _ => {}
            }
        },
    );
}
