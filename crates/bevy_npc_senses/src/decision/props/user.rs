//! One character's use of props: what it wants, the slot that it holds, and when a use starts and ends.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Prop, PropSettings, PropUsed,
    index::{PropIndex, Slot, place_of},
    sleep::Disturbances,
};
use crate::{
    animation::AnimationCues,
    annotate::{Annotations, coordinates},
    brain::{BrainState, DailyLife},
    defs::{DefName, Defs},
    faction::Faction,
    interest::{InterestDef, NeedMet, Needs},
    navigation::{NavAgent, NavStatus},
    routine::Post,
    save::PartLoaded,
    senses::{Leads, Memory, Perceiver, PerceiverDef},
    sim::{Condition, InTurn, LowDetail, Outbox, Pose, Poses, SimId, Simulation, Who},
};

/// The props that it has had enough of, and goes back to last.
const MOST_RECENT: usize = 4;

/// What a character wants of props, and which it has. The library gives it one when it needs one.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(DailyLife)]
#[serde(default)]
pub struct PropUser {
    /// The need that its schedule calls for.
    #[reflect(ignore)]
    pub(crate) scheduled: Option<DefName>,
    #[reflect(ignore)]
    wanted: Option<DefName>,
    #[reflect(ignore)]
    seat: Option<Seat>,
    /// For each need, the prop and slot that it last had.
    #[reflect(ignore)]
    pub(super) usual: Vec<(DefName, SimId, usize)>,
    #[reflect(ignore)]
    pub(super) recent: Vec<SimId>,
    /// Those that it could not reach, and until when it passes them over.
    #[reflect(ignore)]
    pub(super) refused: Vec<(SimId, f64)>,
    #[reflect(ignore)]
    pub(super) ask_at: f64,
    #[reflect(ignore)]
    pub(super) waits_at: Option<Vec3>,
    #[reflect(ignore)]
    pub(super) awake_until: f64,
}

/// A slot that a character holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Seat {
    /// The prop.
    pub prop: Who,
    /// The name of its def.
    pub def: DefName,
    /// The need that it meets.
    pub need: DefName,
    /// The index of the slot.
    pub slot: usize,
    /// Where the slot is. If that is on furniture, draw the user there.
    pub position: Vec3,
    /// The level direction that the user faces.
    pub facing: Vec3,
    /// When the use began, by [`Simulation::now`]. It is `None` on the way there.
    pub since: Option<f64>,
    /// From the slot to the nearest ground.
    to_ground: Vec3,
}

impl Seat {
    pub(super) fn on(slot: &Slot, ground: Vec3) -> Self {
        let &Slot { prop, def, need, index, position, .. } = slot;
        Self {
            prop,
            def,
            need,
            slot: index,
            position,
            facing: Vec3::NEG_Z,
            since: None,
            to_ground: ground - position,
        }
    }

    /// Where its user stands.
    pub fn ground(&self) -> Vec3 {
        self.position + self.to_ground
    }
}

impl PropUser {
    /// The need that it wants a prop for.
    pub fn wanted(&self) -> Option<DefName> {
        self.wanted
    }

    /// The slot that it is using, or on its way to.
    pub fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }

    /// The slot that it is using.
    pub fn in_use(&self) -> Option<&Seat> {
        self.seat().filter(|seat| seat.since.is_some())
    }

    /// The place that it waits near, if it has found no free slot.
    pub fn waits_at(&self) -> Option<Vec3> {
        self.waits_at
    }

    pub(super) fn take(&mut self, seat: Seat) {
        self.usual.retain(|it| it.0 != seat.need);
        self.usual.push((seat.need, seat.prop.id, seat.slot));
        (self.seat, self.waits_at, self.ask_at) = (Some(seat), None, 0.0);
    }
}

/// Gives a [`PropUser`] to each who has a need that a prop meets.
pub(super) fn enlist(
    needy: Query<(Entity, &Needs), (With<BrainState>, Without<PropUser>)>,
    others: Query<(Entity, &Condition), (With<BrainState>, Without<PropUser>)>,
    index: Res<PropIndex>,
    mut commands: Commands,
) {
    let is_met = |need: &DefName| index.supply(*need).is_some();
    let needy = needy.iter().filter(|(_, needs)| needs.0.iter().any(is_met)).map(|it| it.0);
    let patients = is_met(&Needs::healing()).then_some(&others).into_iter().flatten();
    for entity in needy.chain(patients.filter(|it| *it.1 == Condition::Injured).map(|it| it.0)) {
        commands.entity(entity).try_insert_if_new(PropUser::default());
    }
}

/// One who wants a slot. Those in full detail choose first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Asker {
    is_distant: bool,
    /// When it came to be due.
    since: u64,
    pub who: Who,
    pub need: DefName,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct User {
    pose: &'static Pose,
    agent: &'static NavAgent,
    condition: &'static Condition,
    mind: (&'static Memory, &'static Leads, &'static Faction),
    user: &'static mut PropUser,
    brain: &'static mut BrainState,
    perceiver: &'static mut Perceiver,
    needs: Option<&'static mut Needs>,
    cues: Option<&'static mut AnimationCues>,
    is_distant: Has<LowDetail>,
}

#[derive(SystemParam)]
pub(super) struct Round<'w, 's> {
    props: Query<'w, 's, &'static Prop>,
    poses: Poses<'w, 's>,
    disturbances: Disturbances<'w>,
    defs: Res<'w, Defs>,
    sim: Res<'w, Simulation>,
    settings: Res<'w, PropSettings>,
    index: ResMut<'w, PropIndex>,
    uses: Local<'s, Outbox<PropUsed>>,
    met: Local<'s, Outbox<NeedMet>>,
}

/// Starts and ends uses, and gives those who want a slot.
pub(super) fn review(
    mut users: InTurn<User>,
    mut round: Round,
    (mut uses, mut met): (MessageWriter<PropUsed>, MessageWriter<NeedMet>),
) -> Vec<Asker> {
    let mut askers = Vec::new();
    users.visit(
        |it| it.pose.is_active() || it.pose.has_fallen(),
        |mut it| askers.extend(it.review(&mut round)),
    );
    // A slot may change hands on one tick, but its new user has yet to start.
    uses.write_batch(round.uses.drain());
    met.write_batch(round.met.drain());
    askers
}

impl UserItem<'_, '_> {
    fn review(&mut self, round: &mut Round) -> Option<Asker> {
        let healing = (*self.condition == Condition::Injured).then(Needs::healing);
        let mut own =
            healing.into_iter().chain(self.needs.iter().flat_map(|it| it.0.iter().copied()));
        let wanted = own.find(|need| round.index.supply(*need).is_some()).or(self.user.scheduled);
        if wanted != self.user.wanted {
            if wanted.is_some() != self.user.wanted.is_some() {
                self.brain.wake();
            }
            (self.user.wanted, self.user.waits_at, self.user.ask_at) = (wanted, None, 0.0);
        }
        let need =
            wanted.filter(|_| self.brain.is_doing_one_called("UseProp") && self.pose.is_up());
        if self.user.seat.is_some() && self.keep_seat(need, round).is_none() {
            self.set_using(false, round);
            if let Some(seat) = self.user.seat.take() {
                round.index.release(&seat, self.pose.who().entity);
            }
            return None;
        }
        let (user, who) = (&self.user, self.pose.who());
        let need = need.filter(|_| user.seat.is_none() && round.sim.now() >= user.ask_at)?;
        Some(Asker { is_distant: self.is_distant, since: user.ask_at.to_bits(), who, need })
    }

    /// `None` if it is to let go of its slot.
    fn keep_seat(&mut self, need: Option<DefName>, round: &mut Round) -> Option<()> {
        let (seat, now) = (self.user.seat?, round.sim.now());
        let def = round.defs.of::<InterestDef>().get(seat.def);
        let is_same = round.props.get(seat.prop.entity).is_ok_and(|prop| prop.def == seat.def);
        let prop = round
            .poses
            .of(seat.prop.entity)
            .filter(|_| is_same && [need, def.need] == [Some(seat.need); 2])?;
        let (position, facing) = place_of((prop.translation, prop.rotation), def, seat.slot)?;
        if (position, facing) != (seat.position, seat.facing) {
            self.user.seat = Some(Seat { position, facing, ..seat });
        }
        let offset = position + seat.to_ground - self.pose.position();
        let is_near = offset.xz().length() <= def.arrival_distance.max(self.agent.radius)
            && offset.y.abs() < self.agent.height;
        let status = self.agent.status();
        if status.is_over() && !is_near && seat.since.is_none() && status != NavStatus::Arrived {
            self.user.refused.push((seat.prop.id, now + f64::from(round.settings.refusal_time)));
            return None;
        }
        if seat.since.is_some_and(|since| {
            def.inspect_time > 0.0 && round.sim.since(since) >= def.inspect_time
        }) {
            self.have_enough(&seat, round);
            return None;
        }
        if def.asleep && round.disturbances.reach(self.mind) {
            let waking_time = round.defs.of::<PerceiverDef>().get(self.perceiver.def).waking_time;
            self.user.awake_until = now + f64::from(waking_time);
        }
        let has_arrived = seat.since.is_some()
            || status.is_over()
            || status == NavStatus::Idle
                && Post { position: position + seat.to_ground, facing }
                    .is_held(self.pose, self.agent, 0.0);
        let is_using = is_near && has_arrived && !(def.asleep && now < self.user.awake_until);
        self.set_using(is_using, round);
        if self.perceiver.asleep != (is_using && def.asleep) {
            self.perceiver.asleep = is_using && def.asleep;
        }
        Some(())
    }

    fn have_enough(&mut self, seat: &Seat, round: &Round) {
        let (user, need) = (self.pose.who().entity, seat.need);
        round.met.push(self.pose.id(), NeedMet { user, need, source: Some(seat.prop.entity) });
        self.needs.iter_mut().for_each(|needs| needs.0.retain(|other| *other != need));
        self.user.usual.retain(|it| it.0 != need);
        self.user.recent.retain(|prop| *prop != seat.prop.id);
        self.user.recent.insert(0, seat.prop.id);
        self.user.recent.truncate(MOST_RECENT);
    }

    fn set_using(&mut self, is_using: bool, round: &Round) {
        let Some(seat) = self.user.seat else { return };
        let shown = is_using.then_some(seat.def);
        self.cues.iter_mut().filter(|it| it.prop != shown).for_each(|cues| cues.prop = shown);
        if seat.since.is_some() == is_using {
            return;
        }
        self.user.seat = Some(Seat { since: is_using.then(|| round.sim.now()), ..seat });
        if self.perceiver.asleep {
            self.perceiver.asleep = false;
        }
        let (user, Seat { prop, def, slot, .. }) = (self.pose.who().entity, seat);
        round.uses.push(
            self.pose.id(),
            PropUsed { user, prop: prop.entity, def, slot, is_over: !is_using },
        );
    }
}

/// Another may have taken a slot meanwhile, so each asks for its own again.
pub(super) fn stand_up_after_streaming(
    part: On<PartLoaded>,
    mut users: Query<(Entity, &mut PropUser, &mut Perceiver), Allow<Disabled>>,
    mut index: ResMut<PropIndex>,
) {
    let mut users = users.iter_many_mut(&part.entities);
    while let Some((entity, mut user, mut perceiver)) = users.fetch_next() {
        user.seat.take().iter().for_each(|seat| index.release(seat, entity));
        perceiver.asleep = false;
    }
}

pub(super) fn annotate(
    users: Query<(&Pose, &PropUser, &BrainState)>,
    (names, index): (Query<&Name>, Res<PropIndex>),
    mut notes: ResMut<Annotations>,
) {
    for (pose, user, brain) in &users {
        let (entity, Some(need)) = (pose.who().entity, user.wanted) else { continue };
        let name = |seat: &Seat| {
            let name = names.get(seat.prop.entity).map_or(seat.def.as_str(), Name::as_str);
            format!("{name:?} at {}", coordinates(seat.position))
        };
        if !notes.is_about(entity) {
            continue;
        }
        let (state, reason) = match user.seat() {
            Some(seat) if seat.since.is_some() => {
                ("Using", format!("{} meets its need for {need}", name(seat)))
            }
            Some(seat) => ("Going", format!("it holds a slot of {}, for {need}", name(seat))),
            None if !brain.is_doing_one_called("UseProp") => {
                ("Away", format!("its need for {need} must wait"))
            }
            None if index.supply(need).is_none() => {
                ("Waiting", format!("no prop here meets its need for {need}"))
            }
            None => ("Waiting", format!("no prop for {need} is both free and in reach")),
        };
        notes.lane(entity, "prop", state, reason);
    }
}
