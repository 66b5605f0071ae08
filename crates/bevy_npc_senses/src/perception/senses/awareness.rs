//! Awareness fills, holds, decays and is forgotten.

use bevy::prelude::*;

use super::{
    Alertness, CommitCrime, Crime, Known, Memory, PerceiverDef, Sense, SightChecks, Sighted,
    Stimulus, Viewer, focus,
    recognition::{Recognition, Sighting},
    sight::View,
    trespass::Areas,
};
use crate::{
    defs::Defs,
    faction::{Faction, Opinions, Party, Relation, RelationTable, Relations},
    interest::{EmitInterest, Interest},
    light::Lights,
    sim::{Effort, LowDetail, Outbox, Pose, Simulation, Who, for_each_due},
    walls::Walls,
};

/// The share of eye height at which an unseen target's chest is supposed to be.
const CHEST: f32 = 0.7;
const TOP_OF_HEAD: f32 = 1.125;

/// A character sees or touches a target and is certain of it. It is not sent again until the
/// character has calmed down.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Spotted {
    /// Who saw.
    pub perceiver: Entity,
    /// Who was seen.
    pub target: Entity,
    /// Where.
    pub position: Vec3,
}

/// A character's alertness to a target has changed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlertnessChanged {
    /// Whose alertness.
    pub perceiver: Entity,
    /// To whom; `None` is somebody unknown.
    pub target: Option<Entity>,
    /// The level before.
    pub from: Alertness,
    /// The level now.
    pub to: Alertness,
    /// How the target was last sensed.
    pub sense: Sense,
}

pub(super) enum Outcome {
    Spotted(Spotted),
    Changed(AlertnessChanged),
    Glimpse(Interest),
    /// Whose, and against whom.
    Grudge(Entity, Who),
    Assault(Crime),
}

/// One perceiver's side of remembering.
struct Mind<'a, 'w, 's> {
    pose: &'a Pose,
    faction: Faction,
    def: &'a PerceiverDef,
    keenness: f32,
    areas: &'a Areas,
    others: &'a Query<'w, 's, (&'static Pose, &'static Faction)>,
    relations: RelationTable<'a>,
    sim: &'a Simulation,
    outcomes: &'a Outbox<Outcome>,
}

pub(super) fn remember(
    mut perceivers: Query<(Sighted, &SightChecks, &mut Memory), Without<LowDetail>>,
    others: Query<(&'static Pose, &'static Faction)>,
    (defs, relations, walls, sim): (Res<Defs>, Relations, Walls, Res<Simulation>),
    (areas, lights): (Res<Areas>, Lights),
    mut outbox: Local<Outbox<Outcome>>,
    (mut spotted, mut changed): (MessageWriter<Spotted>, MessageWriter<AlertnessChanged>),
    mut commands: Commands,
) {
    let (defs, relations, outcomes) = (defs.of::<PerceiverDef>(), relations.table(), &*outbox);
    for_each_due(
        &mut perceivers,
        Effort::Moderate,
        |(_, checks, memory)| !memory.is_blank() || memory.wary > 0.0 || !checks.0.is_empty(),
        |(sighted, checks, mut memory)| {
            if memory.is_blank() && checks.0.is_empty() && memory.focus.is_none() {
                memory.wary -= sim.dt();
                return;
            }
            let (pose, eye, perceiver, &faction) = sighted;
            let (def, memory) = (defs.get(perceiver.def), &mut *memory);
            let (keenness, areas, others, sim) = (perceiver.keenness(), &*areas, &others, &*sim);
            let mind =
                Mind { pose, faction, def, keenness, areas, others, relations, sim, outcomes };
            let mut fallen = mind.take_in_sights(memory, checks);
            mind.take_in_news(memory, &mut fallen);
            let is_accounted_for = focus::blame(memory, eye, def, sim);
            mind.fade(memory, &fallen, is_accounted_for);
            mind.recognition().fade(memory, |who| others.contains(who.entity));
            focus::choose(memory, eye, def, &walls, sim);
            let viewer = Viewer::new(sighted, defs, relations);
            for known in &mut memory.known {
                known.is_tracked = known.is_threat
                    && memory.focus == Some(known.id())
                    && viewer.tracks(known, &walls, &lights, sim)
                    && known.entity().is_none_or(|target| others.contains(target));
            }
            memory.stood_down &= memory.focus.is_none();
        },
    );
    for outcome in outbox.drain() {
        match outcome {
            Outcome::Spotted(message) => _ = spotted.write(message),
            Outcome::Changed(message) => _ = changed.write(message),
            Outcome::Glimpse(interest) => _ = commands.emit(interest),
            Outcome::Assault(crime) => commands.commit_crime(crime),
            Outcome::Grudge(holder, enemy) => {
                let mut holder = commands.entity(holder);
                let mut opinions = holder.entry::<Opinions>();
                opinions
                    .or_try_insert(default())
                    .and_modify(move |mut it| it.set(enemy, Relation::Hostile));
            }
        }
    }
}

impl Mind<'_, '_, '_> {
    fn recognition(&self) -> Recognition<'_> {
        let me = Party { entity: self.pose.who().entity, faction: self.faction };
        let &Self { def, relations, areas, sim, .. } = self;
        Recognition { me, def, relations, areas, sim }
    }

    /// A target that is still in the world, up or not.
    fn identify(&self, target: Entity) -> Option<(&Pose, Relation)> {
        let (other, &faction) = self.others.get(target).ok()?;
        let me = Party { entity: self.pose.who().entity, faction: self.faction };
        let relation = self.relations.regard(me, Party { entity: target, faction });
        (other.is_up() || other.has_fallen()).then_some((other, relation))
    }

    /// Gives those whom it sees to be down or dead.
    fn take_in_sights(&self, memory: &mut Memory, checks: &SightChecks) -> Vec<Entity> {
        let (def, sim) = (self.def, self.sim);
        let haste = if memory.is_wary() { def.wariness } else { 1.0 } * self.keenness;
        memory.wary -= sim.dt();
        // Whoever drops in front of it is seen to, even behind low cover.
        let mut fallen = Vec::new();
        for known in memory.known.iter_mut().filter(|known| known.visible) {
            known.visible = false;
            let has_fallen =
                |it: &Entity| self.identify(*it).is_some_and(|(other, _)| other.has_fallen());
            fallen.extend(known.entity().filter(has_fallen));
        }
        for check in &checks.0 {
            let Some(view) = &check.view else { continue };
            match self.others.get(check.who.entity) {
                Ok((other, _)) if other.has_fallen() => fallen.push(check.who.entity),
                Ok((other, &faction)) if other.is_up() => {
                    let seen_at = sim.now() - f64::from(check.age.unwrap_or(0) as f32 * sim.dt());
                    let distance = view.position.distance(self.pose.position());
                    let gain =
                        sim.dt() * haste * view.rate / def.fill_time(distance).max(f32::EPSILON);
                    let (who, party) = (other.who(), Party { entity: check.who.entity, faction });
                    let sighting = Sighting { who, party, view, distance, gain };
                    if let Some(relation) = self.recognition().size_up(memory, &sighting) {
                        see(memory.entry(Some(who), relation), view, seen_at, gain);
                    }
                }
                _ => {}
            }
        }
        let threats = memory.known.iter().filter(|known| known.is_threat).filter_map(Known::entity);
        memory.seen_fallen = threats.filter(|threat| fallen.contains(threat)).collect();
        fallen
    }

    fn take_in_news(&self, memory: &mut Memory, fallen: &mut Vec<Entity>) {
        let mut pending = std::mem::take(&mut memory.pending);
        pending
            .iter()
            .filter(|it| it.sense == Sense::Damage)
            .for_each(|hit| self.note_assault(hit));
        for stimulus in pending.drain(..).filter(|_| self.pose.is_active()) {
            let (who, relation) = match stimulus.target.map(|target| self.identify(target)) {
                Some(Some((other, relation))) => (Some(other.who()), relation),
                // Nobody knows that it has vanished, so news of it still counts.
                Some(None) => match stimulus.target.and_then(|target| memory.of(target)) {
                    Some(known) => (known.who, known.relation),
                    None if matches!(stimulus.sense, Sense::Damage | Sense::Report) => {
                        (None, Relation::Hostile)
                    }
                    None => continue,
                },
                None => (None, Relation::Hostile),
            };
            if stimulus.fallen {
                // Its own eyes know better.
                let is_seen = |target| memory.of(target).is_some_and(|known| known.visible);
                fallen.extend(stimulus.target.filter(|target| !is_seen(*target)));
            } else if stimulus.position.is_finite() && who != Some(self.pose.who()) {
                who.into_iter().for_each(|who| self.take_against(memory, who, relation, &stimulus));
                learn(memory.entry(who, relation), &stimulus, self.pose, self.def, self.sim.now());
            }
        }
        memory.pending = pending;
    }

    /// A hit by one who was let be is a crime, even if it fells the victim.
    fn note_assault(&self, hit: &Stimulus) {
        if let Some(entity) = hit.target
            && let Ok((_, &faction)) = self.others.get(entity)
            && self.relations.is_tolerated(faction)
        {
            self.outcomes.push(
                self.pose.id(),
                Outcome::Assault(Crime::new("attack", entity).against(self.pose.who().entity)),
            );
        }
    }

    /// News can blow a disguise, or make an enemy.
    fn take_against(&self, memory: &mut Memory, who: Who, relation: Relation, news: &Stimulus) {
        if news.coat != 0 {
            memory.see_through(who, self.faction, news.coat);
        }
        let is_grievance = news.sense == Sense::Damage
            || news.sense == Sense::Report && relation == Relation::Neutral;
        if relation != Relation::Hostile
            && (news.is_enemy || self.def.holds_grudges && is_grievance)
        {
            self.outcomes.push(self.pose.id(), Outcome::Grudge(self.pose.who().entity, who));
        }
    }

    /// Lets awareness decay, reacts to its level, and forgets.
    fn fade(&self, memory: &mut Memory, fallen: &[Entity], unknown_is_accounted_for: bool) {
        let (def, sim) = (self.def, self.sim);
        let seems_hostile = |target| {
            let mut believed = memory.impressions.iter().filter(|it| it.is_fooled());
            believed.any(|it| it.who.entity == target && it.relation == Relation::Hostile)
        };
        memory.known.retain_mut(|known| {
            let relation = match known.entity() {
                None => (!unknown_is_accounted_for).then_some(Relation::Hostile),
                Some(target) if fallen.contains(&target) => None,
                Some(target) if seems_hostile(target) => Some(Relation::Hostile),
                Some(target) => Some(self.identify(target).map_or(known.relation, |it| it.1)),
            };
            let kept =
                relation.is_some() && (known.visible || sim.since(known.time) <= def.forget_after);
            known.relation = relation.unwrap_or(known.relation);
            if !kept {
                known.awareness = 0.0;
            } else if !known.visible && sim.since(known.time) > def.hold_time {
                known.awareness = (known.awareness - def.decay * sim.dt()).max(0.0);
            }
            react(known, self.pose, def, sim, self.outcomes);
            kept
        });
    }
}

fn see(known: &mut Known, view: &View, time: f64, gain: f32) {
    known.visible = true;
    known.glimpsed = true;
    known.seen_at = Some(time);
    known.coat = view.guise.map_or(0, |guise| guise.coat);
    known.awareness = if view.touched { 1.0 } else { (known.awareness + gain).min(1.0) };
    known.sense = if view.rate > 0.0 { Sense::Sight } else { Sense::Touch };
    (known.position, known.velocity, known.aim, known.time) =
        (view.position, view.velocity, view.aim, time);
}

fn learn(known: &mut Known, stimulus: &Stimulus, pose: &Pose, def: &PerceiverDef, now: f64) {
    known.awareness = (known.awareness + stimulus.awareness.max(0.0)).min(1.0);
    let time = stimulus.time.unwrap_or(now);
    if stimulus.sense == Sense::Damage {
        known.hurt_at = Some(time);
    }
    // What an ally knows of somebody unknown may be about another than the one who has just hit it.
    let knows_better = known.who.is_none()
        && (known.sense, stimulus.sense) == (Sense::Damage, Sense::Report)
        && now - known.time < f64::from(def.hurt_time);
    if known.visible || time < known.time || knows_better {
        return;
    }
    known.position = match stimulus.sense {
        Sense::Damage => {
            // A hit from anywhere between its own feet and the top of its head is a level one.
            let offset = stimulus.position - pose.position();
            let rise = offset.y - offset.y.clamp(0.0, def.eye_height * TOP_OF_HEAD);
            let direction = offset.with_y(rise).normalize_or(-pose.facing());
            pose.position() + direction * def.attacker_guess
        }
        _ => stimulus.position,
    };
    known.aim = known.position + Vec3::Y * def.eye_height * CHEST;
    (known.velocity, known.sense, known.time) = (stimulus.velocity, stimulus.sense, time);
    // News that is already stale still alerts: it must not decay before it has counted.
    if known.awareness >= 1.0 {
        known.is_threat |= known.relation == Relation::Hostile;
    }
}

fn react(
    known: &mut Known,
    pose: &Pose,
    def: &PerceiverDef,
    sim: &Simulation,
    outcomes: &Outbox<Outcome>,
) {
    let (perceiver, from) = (pose.who().entity, known.alertness);
    known.alertness = match known.awareness {
        1.0.. => Alertness::Alerted,
        awareness if awareness >= def.suspicious_at => from.max(Alertness::Suspicious),
        awareness if awareness > def.calm_at => from.min(Alertness::Suspicious),
        _ => Alertness::Unaware,
    };
    if known.alertness != from {
        let change = AlertnessChanged {
            perceiver,
            target: known.entity(),
            from,
            to: known.alertness,
            sense: known.sense,
        };
        outcomes.push(pose.id(), Outcome::Changed(change));
    }
    let alerted = known.alertness == Alertness::Alerted;
    known.is_threat = (known.is_threat || alerted) && known.relation == Relation::Hostile;
    if let Some(target) = known.entity().filter(|_| known.in_sights() && !known.spotted) {
        outcomes.push(
            pose.id(),
            Outcome::Spotted(Spotted { perceiver, target, position: known.position }),
        );
    }
    known.spotted = alerted && (known.spotted || known.visible);

    let lost = !known.visible
        && (known.sense != Sense::Sight || sim.since(known.time) >= def.glimpse_delay);
    if lost
        && std::mem::take(&mut known.glimpsed)
        && known.awareness > def.glimpse_above
        && !alerted
        && !known.is_threat
        && let Some(glimpse) = def.glimpse
    {
        outcomes.push(
            pose.id(),
            Outcome::Glimpse(Interest::at(glimpse, known.position).told_to(perceiver)),
        );
    }
}
