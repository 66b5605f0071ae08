//! Walking up to a trespasser, warning them, and turning on one who stays.

use bevy::{math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use super::Body;
use crate::{
    bark::Voice,
    brain::{BrainActivity, Doing, Progress, Situation},
    crime::give_warning,
    defs::def_kind,
    faction::{Relation, Relations},
    machine::because,
    navigation::NavAgent,
    senses::{Impression, Memory, WarnedOff},
    sim::{Outbox, Simulation, Who},
};

def_kind! {
    /// Walks up to each trespasser and warns them. One who stays becomes its enemy, unless they are a friend.
    pub struct ChallengeConfig in "Challenge" {
        /// Metres a second.
        speed: f32 = 2.2 => 0.1..=100.0,
        /// Metres from the trespasser that it walks up to.
        challenge_distance: f32 = 2.0 => 0.0..=1000.0,
        /// Seconds after which it gives its warning, even if it has not got there.
        challenge_time: f32 = 6.0 => 0.0..=600.0,
        /// Seconds that the trespasser then has.
        warning_time: f32 = 5.0 => 0.0..=600.0,
        /// Seconds for which a character who has been warned keeps off restricted ground.
        stay_out_time: f32 = 120.0 => 0.0..=86_400.0,
        /// Seconds for which it keeps watch after the trespasser has left, in case they step back.
        steady_time: f32 = 1.0 => 0.0..=600.0,
    }
}

/// Warns a trespasser.
#[derive(Default, Serialize, Deserialize)]
pub struct Challenge {
    /// Whom it has warned, and the seconds into the state at which each one's time runs out. A save may
    /// not say who.
    pub warned: Vec<(Option<Who>, f32)>,
    /// Whom it is walking up to, and the seconds into the state at which it set out.
    pub approaching: Option<(Who, f32)>,
    /// The seconds into the state at which a trespasser was last there.
    #[serde(default)]
    pub last_present: f32,
    /// Whether its last warning was about a crime.
    #[serde(default)]
    pub is_about_crime: bool,
}

impl BrainActivity for Challenge {
    type Config = ChallengeConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn progress(&self, config: &ChallengeConfig, me: &Situation) -> Progress {
        let has_left = me.elapsed() >= self.last_present + config.steady_time
            && me.memory.trespasser().is_none();
        let reason = match self.is_about_crime {
            true => because("gave_warning", "it has given its warning"),
            false => because("trespasser_left", "the trespasser has left"),
        };
        Progress::done_if(has_left, reason)
    }
}

/// A guard has told a trespasser to leave, or has warned the culprit of a crime.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Warned {
    /// The guard.
    pub guard: Entity,
    /// The trespasser.
    pub trespasser: Entity,
    /// Seconds that they have.
    pub seconds: f32,
}

pub(super) fn challenge(
    mut guards: Doing<Challenge, (Body, &mut Memory, Option<&mut Voice>)>,
    walkers: Query<(), (With<NavAgent>, With<Memory>)>,
    (sim, relations): (Res<Simulation>, Relations),
    (mut warned, mut commands): (MessageWriter<Warned>, Commands),
) {
    let mut warnings = Outbox::default();
    guards.for_each(|doer, (mut body, mut memory, voice)| {
        let (config, work, elapsed) = (doer.config, doer.work, doer.elapsed);
        let (guard, present) =
            (body.pose.who().entity, Vec::from_iter(memory.trespassers().cloned()));
        let Some(seen) = work.next_of(&present) else { return };
        work.last_present = elapsed;
        if !body.is_rooted() {
            body.agent.go_near(seen.position, config.challenge_distance, config.speed);
        }
        let is_there = body.is_rooted() || body.agent.status().is_over();
        body.agent.face(is_there.then_some(seen.position - body.pose.position()));
        body.look_towards(seen.position);
        if work.due_for(seen).is_none() {
            let since = work.approaching.filter(|it| it.0 == seen.who).map_or(elapsed, |it| it.1);
            work.approaching = Some((seen.who, since));
            if is_there || elapsed - since >= config.challenge_time {
                let (trespasser, seconds) = (seen.who.entity, config.warning_time);
                work.warned.push((Some(seen.who), elapsed + seconds));
                work.approaching = None;
                work.is_about_crime = seen.crime.is_some();
                let line = if work.is_about_crime { "not_again" } else { "get_out" };
                voice.into_iter().for_each(|mut voice| voice.say(line));
                let until =
                    (!work.is_about_crime).then(|| sim.now() + f64::from(config.stay_out_time));
                warnings.push(body.pose.id(), (Warned { guard, trespasser, seconds }, until));
            }
        }
        let is_overdue = |it: &&Impression| work.due_for(it).is_some_and(|due| elapsed >= due);
        for it in present
            .iter()
            .filter(is_overdue)
            .filter(|it| it.seen_at == sim.now() && it.crime.is_none())
        {
            match relations.between(guard, it.who.entity) {
                Some(Relation::Friendly) => memory.excuse(it.who.entity),
                _ => memory.turn_on(it.who.entity, it.position),
            }
        }
    });
    for (warning, until) in warnings.drain() {
        match until {
            None => {
                commands.run_system_cached_with(give_warning, (warning.guard, warning.trespasser))
            }
            Some(until) if walkers.contains(warning.trespasser) => {
                _ = commands.entity(warning.trespasser).try_insert(WarnedOff { until })
            }
            Some(_) => {}
        }
        warned.write(warning);
    }
}

impl Challenge {
    fn due_for(&self, trespasser: &Impression) -> Option<f32> {
        self.warned.iter().find(|(who, _)| *who == Some(trespasser.who)).map(|(_, due)| *due)
    }

    /// Forgets those who have left, and gives the one to attend to: any not yet warned, and else the one
    /// with the least time left.
    fn next_of<'a>(&mut self, present: &'a [Impression]) -> Option<&'a Impression> {
        for (who, _) in &mut self.warned {
            *who = who.or(present.first().map(|it| it.who));
        }
        self.warned.retain(|(who, _)| present.iter().any(|it| Some(it.who) == *who));
        let is_put_off = |it: &Impression| self.approaching.is_none_or(|(who, _)| who != it.who);
        present.iter().min_by_key(|it| (self.due_for(it).map(FloatOrd), is_put_off(it)))
    }
}
