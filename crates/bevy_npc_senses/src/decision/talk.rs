//! Conversations. Two idle characters who meet, or share a prop, exchange lines in turn, and pass on
//! the crimes and disguises that they know of. Each line is a [`Barked`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! // talks: {"gossip": (lines: ["heard_the_news", "do_tell"])}
//! fn populate(mut commands: Commands) {
//!     commands.spawn((Civilian::default(), Talker::about("gossip")));
//! }
//! ```

use bevy::{ecs::query::QueryData, math::FloatOrd, prelude::*};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    animation::AnimationCues,
    annotate::{Annotate, Annotations},
    bark::Barked,
    brain::{Activities, BrainSet, BrainState, DailyLife},
    crime::{CrimePlugin, Witness, pass_on},
    defs::{Checked, DefName, Defs, DefsAppExt, def_kind},
    faction::{Relation, Relations},
    interest::InterestDef,
    navigation::{NavAgent, NavMode, Paths},
    props::{PropUser, Seating},
    save::SaveAppExt,
    schedule::CatchingUp,
    senses::{Alertness, Eye, Leads, Memory, Perceiver},
    sim::{AddToStep, Neighbours, PluginNeeds, Pose, Simulation, TurnTakers, Who},
};

/// Seconds between looks for someone to talk to.
const INTERVAL: f32 = 0.5;
/// Metres within which those who share a prop are looked for.
const ACROSS_A_PROP: f32 = 6.0;

def_kind! {
    /// A conversation.
    pub struct TalkDef in "talks" {
        /// The keys of its lines. The one who starts it says the first, the other the second, and so on.
        lines: Vec<DefName> = vec!["greeting".into(), "reply".into()] => Checked("1 to 64", |lines: &Vec<DefName>| match lines.len() {
            1..=64 => Ok(()),
            count => Err(format!("must list from 1 to 64 lines, not {count}")),
        }),
        /// Seconds for each line.
        line_time: f32 = 3.0 => 0.1..=600.0,
        /// Metres within which two have met.
        distance: f32 = 2.5 => 0.5..=50.0,
        /// The share of meetings at which it starts. One who knows of a crime always starts.
        chance: f32 = 0.5 => 0.0..=1.0,
        /// Seconds before one who has let a meeting pass may start at another.
        retry_time: f32 = 10.0 => 0.0..=3600.0,
        /// Seconds after it in which neither talks again.
        cooldown: f32 = 60.0 => 0.0..=86_400.0,
        /// Metres from a door within which nobody stops to talk.
        door_clearance: f32 = 2.0 => 0.0..=100.0,
    }
}

/// Has a character with any brain talk to others who have one.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(DailyLife)]
#[serde(default)]
#[doc(alias = "conversation", alias = "dialogue", alias = "gossip")]
pub struct Talker {
    /// The name of the [`TalkDef`] that it starts.
    pub def: DefName,
    #[reflect(ignore)]
    talk: Option<Conversation>,
    /// When it may talk again.
    #[reflect(ignore)]
    free_at: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Conversation {
    with: Who,
    /// Where the other's eyes are.
    face: Vec3,
    def: DefName,
    /// For the one who started it: the lines said, and when the next is due.
    lead: Option<(usize, f64)>,
}

impl Default for Talker {
    fn default() -> Self {
        Self::about("small_talk")
    }
}

impl Talker {
    /// One who starts the conversation of this name. `"small_talk"` is built in.
    pub fn about(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), talk: None, free_at: 0.0 }
    }

    /// Whom it is talking to, and where that one's eyes are.
    pub fn partner(&self) -> Option<(Entity, Vec3)> {
        self.talk.map(|talk| (talk.with.entity, talk.face))
    }
}

/// [`Talker`]. Add it after [`CrimePlugin`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct TalkPlugin {}

impl Plugin for TalkPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<CrimePlugin>().withdraws::<Talker>() {
            return;
        }
        let converse = converse.run_if(any_with_component::<Talker>);
        app.register_type::<Talker>()
            .add_def_kind::<TalkDef>()
            .add_built_in_defs("built-in talks", r#"(talks: {"small_talk": ()})"#)
            .add_message::<Barked>()
            .save_component::<Talker>("npc_talker")
            .add_systems(Annotate, annotate)
            .add_to_step(BrainSet::Act, converse.after(Seating).before(Activities));
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Person {
    pose: &'static Pose,
    eye: &'static Eye,
    agent: &'static NavAgent,
    senses: (&'static Perceiver, &'static Memory, &'static Leads),
    user: Option<&'static PropUser>,
    has_news: Has<Witness>,
    is_catching_up: Has<CatchingUp>,
    talker: &'static mut Talker,
    brain: &'static mut BrainState,
    cues: Option<&'static mut AnimationCues>,
}

impl PersonReadOnlyItem<'_, '_> {
    fn is_at_leisure(&self, defs: &Defs) -> bool {
        let (perceiver, memory, leads) = self.senses;
        self.pose.is_active()
            && self.brain.daily_life().is_some()
            && !perceiver.is_asleep()
            && !self.is_catching_up
            && self.agent.mode() == NavMode::OnFoot
            && memory.threat().is_none()
            && memory.prime_suspect().is_none_or(|it| it.alertness == Alertness::Unaware)
            && leads
                .iter()
                .all(|it| it.dismissed || defs.of::<InterestDef>().get(it.def).need.is_some())
    }

    fn is_free(&self, defs: &Defs, sim: &Simulation) -> bool {
        self.talker.talk.is_none() && sim.now() >= self.talker.free_at && self.is_at_leisure(defs)
    }

    fn is_within(&self, metres: f32, other: &Self) -> bool {
        let prop = |it: &Self| Some(it.user?.in_use()?.prop);
        self.pose.position().distance(other.pose.position()) <= metres
            || prop(self).is_some_and(|it| Some(it) == prop(other))
    }
}

fn set_talk(people: &mut Query<Person>, entity: Entity, talk: Option<Conversation>, free_at: f64) {
    if let Ok(mut person) = people.get_mut(entity) {
        (person.talker.talk, person.talker.free_at) = (talk, free_at);
        person.cues.iter_mut().for_each(|cues| cues.is_talking = talk.is_some());
        person.brain.wake();
    }
}

fn converse(
    (takers, mut people): (TurnTakers<Talker>, Query<Person>),
    (neighbours, relations, paths): (Res<Neighbours>, Relations, Paths),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    (mut barked, mut commands): (MessageWriter<Barked>, Commands),
) {
    let (talks, is_due) = (defs.of::<TalkDef>(), sim.turns(INTERVAL));
    // Far from the player, only talk that passes on news matters.
    let due = takers.iter().filter_map(|(entity, is_distant)| {
        let me = people.get(entity).ok()?;
        (me.talker.talk.is_some() || if is_distant { me.has_news } else { is_due(me.pose.id()) })
            .then(|| me.pose.who())
    });
    let mut due: Vec<_> = due.collect();
    due.sort_unstable();
    for who in due {
        let Ok(me) = people.get(who.entity) else { continue };
        let Some(talk) = me.talker.talk else {
            let Some(def) = talks.require(me.talker.def).filter(|_| me.is_free(&defs, &sim)) else {
                continue;
            };
            let here = me.pose.position();
            let is_friendly = |a, b| relations.between(a, b) != Some(Relation::Hostile);
            let near =
                neighbours.within(here, def.distance.max(ACROSS_A_PROP)).filter(|it| it.who != who);
            let met = people.iter_many(near.map(|it| it.who.entity)).filter(|other| {
                let them = other.pose.who().entity;
                me.is_within(def.distance, other)
                    && other.is_free(&defs, &sim)
                    && is_friendly(who.entity, them)
                    && is_friendly(them, who.entity)
                    && [here, other.pose.position()]
                        .iter()
                        .all(|it| !paths.navigation().near_door(*it, def.door_clearance))
                    && paths
                        .walls()
                        .solid_between(me.eye.position(), other.eye.position())
                        .is_none()
            });
            let nearest = met.min_by_key(|it| {
                (it.has_news, FloatOrd(it.pose.position().distance(here)), it.pose.id())
            });
            let Some(other) = nearest else { continue };
            let has_news = me.has_news && !other.has_news;
            if !has_news && sim.rng(who.id, "talk").random::<f32>() >= def.chance {
                let retry_at = sim.now() + f64::from(def.retry_time);
                people
                    .get_mut(who.entity)
                    .into_iter()
                    .for_each(|mut it| it.talker.free_at = retry_at);
                continue;
            }
            let ours = Conversation {
                with: other.pose.who(),
                face: other.eye.position(),
                def: me.talker.def,
                lead: Some((0, sim.now())),
            };
            let theirs = Conversation { with: who, face: me.eye.position(), lead: None, ..ours };
            set_talk(&mut people, who.entity, Some(ours), 0.0);
            set_talk(&mut people, ours.with.entity, Some(theirs), 0.0);
            continue;
        };
        let def = talks.get(talk.def);
        let other = people
            .get(talk.with.entity)
            .ok()
            .filter(|it| it.talker.talk.is_some_and(|it| it.with == who));
        let goes_on = other.as_ref().is_some_and(|it| {
            me.is_at_leisure(&defs)
                && it.is_at_leisure(&defs)
                && me.is_within(2.0 * def.distance, it)
        });
        let next = talk
            .lead
            .filter(|(_, due)| sim.now() >= *due)
            .map(|(said, _)| (said, def.lines.get(said)));
        match next {
            None if goes_on => {}
            Some((said, Some(&line))) if goes_on => {
                let [speaker, hearer] =
                    if said % 2 == 0 { [who, talk.with] } else { [talk.with, who] };
                barked.write(Barked { speaker: speaker.entity, line });
                commands.run_system_cached_with(pass_on, (speaker, hearer));
                let lead = Some((said + 1, sim.now() + f64::from(def.line_time)));
                people
                    .get_mut(who.entity)
                    .into_iter()
                    .for_each(|mut it| it.talker.talk = Some(Conversation { lead, ..talk }));
            }
            _ => {
                for entity in
                    [who.entity].into_iter().chain(other.is_some().then_some(talk.with.entity))
                {
                    set_talk(&mut people, entity, None, sim.now() + f64::from(def.cooldown));
                }
            }
        }
    }
}

fn annotate(
    talkers: Query<(&Pose, &Eye, &Talker)>,
    names: Query<&Name>,
    mut notes: ResMut<Annotations>,
) {
    let talking =
        talkers.iter().filter_map(|(pose, eye, talker)| Some((pose.who(), eye, talker.talk?)));
    let mut talking: Vec<_> = talking.collect();
    talking.sort_by_key(|it| it.0);
    for (who, eye, talk) in talking {
        let name = names.get(talk.with.entity).map_or("someone", Name::as_str);
        notes.line(who.entity, format_args!("Talks with {name:?}: {:?}", talk.def));
        notes.segment(eye.position(), talk.face, [196, 181, 253, 200]);
    }
}
