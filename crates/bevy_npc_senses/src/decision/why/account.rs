//! Everything about one character, in words. The inspector and the recorder both show this.

use std::fmt::{self, Write};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Verdict, Why};
use crate::{
    annotate::{Annotations, TimeOrigin},
    attention::Attention,
    defs::DefName,
    interest::{InterestDef, InterestPoint},
    machine::{Activity, StateLabel},
    navigation::{NavAgent, NavStatus},
    senses::{Known, Memory, Sense, Viewer},
    sim::{Neighbours, Pose, Who},
    verdict::coordinates,
};

/// Seconds for which a point that is gone is still accounted for.
const HINDSIGHT: f64 = 5.0;
/// Metres past the reach of the senses within which something is still worth explaining.
const MARGIN: f32 = 20.0;
/// The most targets, and the most points, that an account lists.
const MOST_LISTED: usize = 8;

/// Reads all that an [`Account`] tells of.
#[derive(SystemParam)]
pub(crate) struct AccountReader<'w, 's> {
    pub why: Why<'w, 's>,
    characters: Query<
        'w,
        's,
        (
            &'static Pose,
            Option<&'static Activity>,
            Option<&'static Attention>,
            Option<&'static Memory>,
            Option<&'static NavAgent>,
        ),
    >,
    neighbours: Res<'w, Neighbours>,
    pub origin: Res<'w, TimeOrigin>,
}

/// One character's state, role, memory and verdicts. Updated every tick, it also remembers why
/// points that have since expired were or were not noticed.
#[derive(Default)]
pub(crate) struct Account {
    origin: f64,
    heading: String,
    body: String,
    targets: Vec<Entity>,
    points: Vec<PointNote>,
}

/// What came of one point.
pub(crate) struct PointNote {
    pub point: Who,
    pub position: Vec3,
    pub noticed: bool,
    /// The latest verdict while it was there.
    pub verdict: Verdict,
    first_noticed: Option<f64>,
    last_there: f64,
    def: DefName,
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.heading, self.body.trim_end())
    }
}

impl Account {
    /// All but the first line, which gives the name, place and time.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.body.lines()
    }

    /// The characters and points that it lists.
    #[cfg(feature = "debug")]
    pub fn subjects(&self) -> (&[Entity], &[PointNote]) {
        (&self.targets, &self.points[..self.points.len().min(MOST_LISTED)])
    }

    /// Brings it up to the last tick.
    pub fn update(&mut self, character: Entity, reader: &AccountReader, notes: &Annotations) {
        let Ok((pose, activity, attention, memory, agent)) = reader.characters.get(character)
        else {
            return;
        };
        let why = &reader.why;
        let (name, place) = (why.name(character), coordinates(pose.position()));
        self.origin = reader.origin.0;
        self.heading = format!("{name} at {place}, at {}", self.clock(why.sim.now()));
        self.body.clear();
        if !pose.is_active() {
            self.say(format_args!("It is down, suspended or without a valid position."));
        }
        let remarks = notes.subjects.get(&character);
        let machines =
            activity.iter().flat_map(|activity| activity.labels()).map(StateLabel::words);
        let lanes =
            remarks.iter().flat_map(|it| &it.lanes).map(|it| it.each_ref().map(String::as_str));
        for [machine, state, reason] in machines.chain(lanes) {
            self.say(format_args!("State ({machine}): {state}, because {reason}"));
        }
        attention.inspect(|attention| self.tell_role(attention));
        remarks.iter().flat_map(|it| &it.lines).for_each(|line| self.say(format_args!("{line}")));
        agent.inspect(|agent| self.tell_walk(agent));
        if let Some((viewer, memory)) = why.viewer(character).zip(memory) {
            self.tell_targets(&viewer, memory, reader);
            self.note_points(&viewer, why);
            self.tell_points(why);
        }
    }

    fn clock(&self, time: f64) -> String {
        format!("{:.2} s", (time - self.origin).max(0.0))
    }

    fn say(&mut self, line: fmt::Arguments) {
        _ = self.body.write_fmt(line);
        self.body.push('\n');
    }

    fn tell_role(&mut self, attention: &Attention) {
        let Some((role, task)) = attention.role().zip(attention.task()) else {
            return self.say(format_args!("Role: none"));
        };
        let (def, place, priority) = (task.def, coordinates(task.position), task.priority);
        self.say(format_args!("Role: {role:?}, for {def:?} at {place}, priority {priority}"));
    }

    fn tell_walk(&mut self, agent: &NavAgent) {
        let Some(goal) = agent.goal().map(coordinates) else { return };
        match agent.status() {
            NavStatus::Failed(why) => self.say(format_args!("Walk: to {goal}, given up: {why}")),
            status => self.say(format_args!("Walk: to {goal}, {status:?}")),
        }
    }

    fn tell_targets(&mut self, viewer: &Viewer, memory: &Memory, reader: &AccountReader) {
        let (why, me) = (&reader.why, viewer.pose);
        let mut known: Vec<_> = memory.iter().collect();
        known.sort_by(|a, b| b.awareness.total_cmp(&a.awareness));
        let mut strangers: Vec<_> = reader
            .neighbours
            .within(me.position(), viewer.def.sight_range() + MARGIN)
            .filter(|other| other.who != me.who() && memory.of(other.who.entity).is_none())
            .filter(|other| why.looks_out_for(viewer, other))
            .map(|other| (other.position.distance_squared(me.position()).to_bits(), other.who))
            .collect();
        strangers.sort_unstable();
        let total = known.len() + strangers.len();
        let known = known.into_iter().map(|known| (known.entity(), Some(known)));
        let strangers = strangers.into_iter().map(|(_, who)| (Some(who.entity), None));

        self.say(format_args!("Targets:{}", if total == 0 { " none near" } else { "" }));
        self.targets.clear();
        for (target, known) in known.chain(strangers).take(MOST_LISTED) {
            let name = target.map_or("somebody unknown".to_owned(), |target| why.name(target));
            let memory = known.map(|known| recall(known, &self.clock(known.time)));
            self.say(format_args!("  {name}: {}", memory.as_deref().unwrap_or("not in memory")));
            if let Some(target) = target {
                self.targets.push(target);
                let (noticed, verdict) = why.judge(me.who().entity, target);
                self.tell_verdict(noticed, verdict, why);
            }
        }
        self.tell_unlisted(total);
    }

    fn note_points(&mut self, viewer: &Viewer, why: &Why) {
        let (me, now) = (viewer.pose, why.sim.now());
        let keenness = viewer.def.hearing.max(viewer.def.smell).max(1.0);
        let concerns_me = |point: &&InterestPoint| {
            let radius = point.radius(why.defs.of::<InterestDef>().get(point.def()));
            let near = point.position().distance(me.position()) <= radius * keenness + MARGIN;
            if point.is_public() { near } else { point.is_live() && point.is_told_to(me.who()) }
        };
        self.points.retain(|note| (0.0..=HINDSIGHT).contains(&(now - note.last_there)));
        for point in why.points.iter().filter(concerns_me) {
            let earlier = self.points.iter().position(|note| note.point == point.who());
            let earlier = earlier.map(|index| self.points.swap_remove(index));
            let (noticed, verdict) = why.judge(me.who().entity, point.who().entity);
            // What was in mind before the account began was noticed at an unknown time.
            let witnessed = earlier.as_ref().map_or(point.is_new(&why.sim), |note| !note.noticed);
            let noticed_now = (noticed && witnessed).then_some(now);
            self.points.push(PointNote {
                point: point.who(),
                position: point.position(),
                noticed,
                verdict,
                first_noticed: earlier.and_then(|note| note.first_noticed).or(noticed_now),
                last_there: now,
                def: point.def(),
            });
            if self.points.len() > 8 * MOST_LISTED {
                self.rank_points();
                self.points.truncate(4 * MOST_LISTED);
            }
        }
        self.rank_points();
    }

    /// A trail of footsteps, or allies' chatter, must not crowd out the one noise that matters.
    fn rank_points(&mut self) {
        self.points.sort_unstable_by_key(|note| std::cmp::Reverse(note.point));
        let mut seen = Vec::new();
        self.points.sort_by_cached_key(|note| {
            let kind = (note.def, std::mem::discriminant(&note.verdict));
            let repeats = seen.iter().filter(|other| **other == kind).count();
            seen.push(kind);
            (repeats, note.verdict == Verdict::FromAlly, !note.noticed)
        });
    }

    fn tell_points(&mut self, why: &Why) {
        let notes = std::mem::take(&mut self.points);
        self.say(format_args!("Points:{}", if notes.is_empty() { " none near" } else { "" }));
        for note in notes.iter().take(MOST_LISTED) {
            let mut line = format!("{:?} at {}", note.def, coordinates(note.position));
            if let Some(time) = note.first_noticed {
                _ = write!(line, ", first noticed at {}", self.clock(time));
            }
            if note.last_there < why.sim.now() {
                _ = write!(line, ", gone since {}", self.clock(note.last_there));
            }
            self.say(format_args!("  {line}"));
            self.tell_verdict(note.noticed, note.verdict, why);
        }
        self.tell_unlisted(notes.len());
        self.points = notes;
    }

    fn tell_verdict(&mut self, noticed: bool, verdict: Verdict, why: &Why) {
        let outcome = if noticed { "noticed" } else { "not noticed" };
        self.say(format_args!("    {outcome}{}", why.reason(noticed, verdict)));
    }

    fn tell_unlisted(&mut self, total: usize) {
        if total > MOST_LISTED {
            self.say(format_args!("  and more"));
        }
    }
}

fn recall(known: &Known, time: &str) -> String {
    let how = match known.sense {
        Sense::Sight => "seen",
        Sense::Hearing => "heard",
        Sense::Smell => "smelt",
        Sense::Touch => "touched",
        Sense::Damage => "guessed from a hit to be",
        Sense::Report => "reported",
        Sense::Custom(sense) => &format!("sensed by {sense:?}"),
    };
    let when = if known.visible { "now".to_owned() } else { format!("at {time}") };
    format!(
        "awareness {:.0}%, {:?}{}; {how} at {} {when}",
        known.awareness * 100.0,
        known.alertness,
        if known.is_threat { ", a threat" } else { "" },
        coordinates(known.position),
    )
}
