//! What gunmen who fight the same enemy settle between them: who shoots, and who flanks.

use bevy::prelude::*;

use super::{
    Gunman,
    activity::{CoverStep, UseCover},
    gunman::Flank,
};
use crate::{
    brain::BrainState,
    defs::DefName,
    faction::Faction,
    senses::Memory,
    sim::{Pose, Simulation, Who},
};

type Gunmen<'w, 's> = Query<
    'w,
    's,
    (&'static Pose, &'static Faction, &'static Memory, &'static BrainState, &'static mut Gunman),
>;

pub(super) struct Member {
    squad: (Option<Who>, Faction, Option<DefName>),
    who: Who,
    /// The level direction from the enemy to it.
    bearing: Vec3,
    shooters: usize,
    wants_turn: bool,
    has_turn: bool,
    last_turn: f64,
    is_flanking: bool,
    /// When it last flanked, if it is ready to now.
    ready_to_flank: Option<f64>,
}

pub(super) fn give_orders(
    mut gunmen: Gunmen,
    sim: Res<Simulation>,
    mut members: Local<Vec<Member>>,
) {
    members.clear();
    members.extend(gunmen.iter().filter_map(|(pose, &faction, memory, brain, gunman)| {
        let fight = &gunman.fight;
        let (_, since) = fight.enemy_stay.filter(|_| pose.is_active())?;
        let (enemy, (config, ..)) = (memory.threat()?, brain.doing::<UseCover>(&sim)?);
        let def = &config.def;
        let is_ready = def.flanks
            && enemy.who.is_some()
            && config.step == CoverStep::Hide
            && sim.since(since) >= def.flank_after;
        Some(Member {
            squad: (enemy.who, faction, gunman.squad),
            who: pose.who(),
            bearing: (pose.position() - enemy.position).with_y(0.0).normalize_or_zero(),
            shooters: def.shooters as usize,
            wants_turn: fight.wants_turn,
            has_turn: fight.has_turn,
            last_turn: fight.last_turn,
            is_flanking: fight.flank != Flank::No,
            ready_to_flank: is_ready.then_some(fight.last_flank),
        })
    }));
    // Those in mid-burst come first, then whoever has waited longest.
    members.sort_unstable_by(|a, b| {
        (a.squad, !a.has_turn)
            .cmp(&(b.squad, !b.has_turn))
            .then(a.last_turn.total_cmp(&b.last_turn))
            .then(a.who.cmp(&b.who))
    });
    for squad in members.chunk_by(|a, b| a.squad == b.squad) {
        share_turns(squad, &mut gunmen, sim.now());
        send_flanker(squad, &mut gunmen, sim.now());
    }
}

fn share_turns(squad: &[Member], gunmen: &mut Gunmen, now: f64) {
    let mut shooting = 0;
    for member in squad.iter().filter(|member| member.wants_turn) {
        let has_turn = shooting < member.shooters;
        shooting += usize::from(has_turn);
        if has_turn != member.has_turn
            && let Ok((.., mut gunman)) = gunmen.get_mut(member.who.entity)
        {
            gunman.fight.has_turn = has_turn;
            gunman.fight.last_turn = if has_turn { now } else { member.last_turn };
        }
    }
}

/// One goes at a time, and never the last one left.
fn send_flanker(squad: &[Member], gunmen: &mut Gunmen, now: f64) {
    if squad.len() < 2 || squad.iter().any(|member| member.is_flanking) {
        return;
    }
    let ready = squad.iter().filter_map(|member| Some((member.ready_to_flank?, member)));
    let Some((_, flanker)) = ready.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let others = squad.iter().filter(|member| member.who != flanker.who);
    let front = others.map(|member| member.bearing).sum::<Vec3>().normalize_or(flanker.bearing);
    for member in squad {
        let Ok((.., mut gunman)) = gunmen.get_mut(member.who.entity) else { continue };
        let fight = &mut gunman.fight;
        // If this one finds no way round, the next waits its full time.
        fight.enemy_stay = fight.enemy_stay.map(|(place, _)| (place, now));
        if member.who == flanker.who {
            (fight.flank, fight.last_flank) = (Flank::Sent(front), now);
        }
    }
}
