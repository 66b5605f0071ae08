//! Settles who is in low detail: those asleep, with only plain walking to do, far from every anchor.

use bevy::{ecs::query::QueryData, prelude::*};

use super::BrainState;
use crate::{
    navigation::{NavAgent, NavSettings, Navigation, Walking},
    save::SaveAppExt,
    senses::{Leads, Memory, Perceiver, SightChecks},
    sim::{
        AddToStep, DetailAnchor, DetailSettings, LowDetail, Neighbours, NpcStage, Pose, Poses,
        Problems, Simulation, Turns,
    },
};

/// The share of the margin that one must be farther off before it loses detail again.
const HYSTERESIS: f32 = 0.25;

/// Between sensing and remembering.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Waking;

pub(super) fn plugin(app: &mut App) {
    let is_in_use = || any_with_component::<DetailAnchor>.or_else(any_with_component::<LowDetail>);
    let waking = Waking.after(NpcStage::Sense).before(NpcStage::Remember);
    app.save_component::<LowDetail>("npc_low_detail")
        .save_component::<DetailAnchor>("npc_detail_anchor")
        .configure_sets(FixedUpdate, waking.run_if(any_with_component::<LowDetail>))
        .add_to_step(Waking, wake_on_news)
        .add_to_step(NpcStage::Move, review.after(Walking).run_if(is_in_use()));
}

/// A noise or a hit is dealt with on its own tick.
fn wake_on_news(
    stirred: Query<
        (Entity, &Memory, &Leads),
        (With<LowDetail>, Or<(Changed<Memory>, Changed<Leads>)>),
    >,
    mut commands: Commands,
) {
    for (entity, memory, leads) in &stirred {
        if !is_at_peace(memory, leads) {
            commands.entity(entity).try_remove::<LowDetail>();
        }
    }
}

fn is_at_peace(memory: &Memory, leads: &Leads) -> bool {
    memory.is_blank() && !memory.is_wary() && leads.iter().next().is_none()
}

#[derive(QueryData)]
struct Character {
    pose: &'static Pose,
    transform: &'static Transform,
    brain: &'static BrainState,
    agent: &'static NavAgent,
    perceiver: &'static Perceiver,
    checks: &'static SightChecks,
    memory: &'static Memory,
    leads: &'static Leads,
}

impl CharacterItem<'_, '_> {
    fn is_calm(&self) -> bool {
        self.pose.is_active()
            && self.brain.is_asleep()
            && is_at_peace(self.memory, self.leads)
            && self.checks.is_empty()
            && !(self.perceiver.is_blind() || self.perceiver.is_deaf())
    }
}

fn review(
    near: Query<Character, Without<LowDetail>>,
    mut far: Query<(Character, &mut LowDetail)>,
    (anchors, poses): (Query<(Entity, &DetailAnchor)>, Poses),
    (turns, neighbours, navigation): (Res<Turns>, Res<Neighbours>, Res<Navigation>),
    (settings, walking): (Res<DetailSettings>, Res<NavSettings>),
    (sim, problems): (Res<Simulation>, Res<Problems>),
    mut commands: Commands,
) {
    let circles = anchors.iter().filter_map(|(entity, anchor)| {
        let radius = anchor.radius + settings.margin;
        if !(anchor.radius >= 0.0 && radius.is_finite()) {
            problems.report_once(("detail anchor", entity), || {
                format!("the `DetailAnchor` of {entity} is left out: its radius must be 0 or more")
            });
            return None;
        }
        Some((poses.of(entity)?.translation, radius))
    });
    let circles: Vec<_> = circles.collect();
    let may_lapse = |me: &CharacterItem, slack: f32| {
        let place = me.pose.position().xz();
        !circles.is_empty()
            && circles.iter().all(|(center, radius)| center.xz().distance(place) > radius + slack)
            && me.is_calm()
            && me.agent.may_glide(settings.interval, &navigation, &walking)
    };

    let mut takers = far.iter_many_mut(&turns.0);
    while let Some((me, mut low)) = takers.fetch_next() {
        if may_lapse(&me, 0.0) {
            low.end_turn(me.transform.translation);
            // Those who lapsed together lie together in memory, and so are kept to the same ticks.
            let usual = sim.until_turn(settings.interval, me.pose.id());
            low.turn_within(me.agent.time_to_arrive().min(usual), sim.dt());
        } else {
            commands.entity(me.pose.who().entity).try_remove::<LowDetail>();
        }
    }
    // One more turn brings each of these up to date.
    for other in circles.iter().flat_map(|(center, radius)| neighbours.within(*center, *radius)) {
        if let Ok((_, mut low)) = far.get_mut(other.who.entity) {
            low.turn_within(0.0, sim.dt());
        }
    }
    let is_due = sim.turns(settings.interval);
    for me in near.iter().filter(|me| is_due(me.pose.id())) {
        if may_lapse(&me, HYSTERESIS * settings.margin) {
            let low = LowDetail::at(me.transform.translation);
            commands.entity(me.pose.who().entity).try_insert(low);
        }
    }
}
