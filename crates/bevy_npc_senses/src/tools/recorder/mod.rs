//! Records what characters do and why, in bounded memory and with no renderer.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! use bevy_npc_senses::recorder::{Recorder, RecorderPlugin};
//!
//! fn write_report(recorder: Res<Recorder>) -> Result {
//!     Ok(std::fs::write("report.html", recorder.to_html())?)
//! }
//! # let mut app = App::new();
//! app.add_plugins(RecorderPlugin).add_systems(Last, write_report.run_if(on_message::<AppExit>));
//! ```

mod brains;
mod chunk;
mod frame;
mod page;

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;

use self::{
    brains::BrainLog,
    chunk::Chunk,
    frame::{Floor, Scene},
};
use crate::{
    annotate::{self, Annotations, TimeOrigin},
    brain::BrainState,
    machine::{Activity, StateChanged},
    navigation::Navigation,
    senses::{Perceiver, SensesPlugin},
    sim::{PluginNeeds, Pose, Simulation, Who},
    why::{Account, AccountReader},
};

/// The recording is kept in this many parts, and the oldest is dropped whole.
const CHUNKS: usize = 8;

/// The recording, and its settings. It starts afresh when the clock goes back, as on a restart.
#[derive(Resource)]
pub struct Recorder {
    /// Whether it records. While it does not, its system does not run.
    pub enabled: bool,
    /// Seconds between pictures of the map. Changes of state are kept to the tick regardless.
    pub interval: f32,
    /// Bytes of history to keep. Past this the oldest is dropped.
    pub most_bytes: usize,
    /// How many characters it follows: named ones first, then those that sense or have a state.
    pub most_characters: usize,
    /// How many interest points each picture holds, newest first.
    pub most_points: usize,
    followed: BTreeMap<Who, Followed>,
    /// The most characters that there has been no room for at once.
    left_out: usize,
    /// Each finished chunk, as JSON.
    archive: VecDeque<Box<str>>,
    chunk: Chunk,
    floor: Floor,
    /// The simulation's time that the recording calls 0.
    origin: f64,
    last_tick: u64,
    next_picture: f64,
}

#[derive(Default)]
struct Followed {
    name: String,
    account: Account,
    /// What its behaviours that have no machine said last tick.
    lanes: Vec<[String; 3]>,
    brain: BrainLog,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            enabled: true,
            interval: 0.1,
            most_bytes: 16 << 20,
            most_characters: 256,
            most_points: 256,
            followed: default(),
            left_out: 0,
            archive: default(),
            chunk: default(),
            floor: default(),
            origin: 0.0,
            last_tick: 0,
            next_picture: 0.0,
        }
    }
}

impl Recorder {
    /// The recording as one page that needs no other file: a map, a time slider, and each
    /// character's states, reasons and brain diagram.
    pub fn to_html(&self) -> String {
        self.to_html_with(0.0, std::iter::empty(), &[], &[])
    }

    /// With squares of `side` metres on the map, each watched for a share of the time, and notes.
    /// `route` has each corner's seconds, feet, and how it goes on: "walk", "crouch", "wait" or a
    /// link's kind.
    pub(crate) fn to_html_with(
        &self,
        side: f32,
        shares: impl Iterator<Item = (Vec3, f32)>,
        notes: &[String],
        route: &[(f32, Vec3, &str)],
    ) -> String {
        let squares: Vec<_> = shares
            .map(|(place, share)| (frame::spot(place), (share * 100.0).ceil() as u8))
            .collect();
        let route: Vec<_> =
            route.iter().map(|(time, feet, how)| (time, frame::spot(*feet), how)).collect();
        let audit = chunk::json(&(side * 100.0, squares, notes, route));
        let open = self.chunk.to_json();
        let chunks = self.archive.iter().map(|chunk| &**chunk).chain([open.as_str()]);
        page::render(chunks, &self.floor, self.left_out, &audit)
    }

    /// All about the character with this `Name` as of the last tick: its state and the reason,
    /// its role, its memory, and why it did or did not notice each target and recent point.
    /// One with no `Name` goes by its [`SimId`](crate::sim::SimId), as `#7`.
    pub fn why(&self, actor_name: &str) -> Option<String> {
        let actor = self.followed.values().find(|followed| followed.name == actor_name)?;
        Some(actor.account.to_string())
    }

    /// Bytes of history held, which is at most [`Self::most_bytes`].
    pub fn bytes(&self) -> usize {
        self.chunk.bytes() + self.archive.iter().map(|chunk| chunk.len()).sum::<usize>()
    }

    /// Forgets what has been recorded, and keeps the settings.
    pub fn clear(&mut self) {
        self.followed.clear();
        self.archive.clear();
        (self.chunk, self.floor) = default();
        (self.left_out, self.next_picture) = (0, 0.0);
    }

    fn finish_chunk(&mut self) {
        self.archive.push_back(std::mem::take(&mut self.chunk).to_json().into());
    }

    fn keep_within_bounds(&mut self) {
        if self.chunk.bytes() > self.most_bytes / CHUNKS {
            self.finish_chunk();
        }
        while self.bytes() > self.most_bytes && self.archive.pop_front().is_some() {}
    }
}

/// Where the recorder takes in a tick, in `FixedLast`. Read it after these.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecorderSystems;

/// Adds a [`Recorder`], which records from the start. It changes nothing in the run.
#[derive(Debug, Default)]
pub struct RecorderPlugin;

impl Plugin for RecorderPlugin {
    fn build(&self, app: &mut App) {
        let due = |recorder: Res<Recorder>, sim: Option<Res<Simulation>>| {
            recorder.enabled && sim.is_some_and(|sim| recorder.last_tick != sim.tick())
        };
        let record = follow.pipe(annotate::collect).pipe(record).run_if(PluginNeeds::are_met());
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>();
        annotate::set_up(app);
        app.init_resource::<Recorder>()
            .add_message::<StateChanged>()
            .add_systems(FixedLast, record.in_set(RecorderSystems).run_if(due));
    }
}

/// Chooses whom to record, and asks about them.
fn follow(
    characters: Query<(&Pose, Option<&Name>, Has<Perceiver>, Has<Activity>)>,
    (origin, sim): (Res<TimeOrigin>, Res<Simulation>),
    mut recorder: ResMut<Recorder>,
    mut chosen: Local<Vec<(bool, bool, Who)>>,
) -> Annotations {
    let origin = origin.0;
    if sim.tick() < recorder.last_tick
        || (origin - recorder.origin).abs() > f64::from(sim.dt()) / 2.0
    {
        recorder.clear();
        recorder.origin = origin;
    } else if sim.tick() > recorder.last_tick + 1 && recorder.chunk.bytes() > 0 {
        // Changes were missed, and a new chunk starts by stating everyone's state.
        recorder.finish_chunk();
    }
    chosen.clear();
    let placed = characters.iter().filter(|(pose, ..)| pose.is_read());
    chosen.extend(
        placed.map(|(pose, name, senses, acts)| (name.is_none(), !(senses || acts), pose.who())),
    );
    let most = recorder.most_characters;
    if chosen.len() > most {
        recorder.left_out = recorder.left_out.max(chosen.len() - most);
        chosen.select_nth_unstable(most);
        chosen.truncate(most);
    }
    let mut before = std::mem::take(&mut recorder.followed);
    for &(.., who) in chosen.iter() {
        let mut followed = before.remove(&who).unwrap_or_default();
        let name = characters.get(who.entity).ok().and_then(|(_, name, ..)| name);
        followed.name = name.map_or_else(|| format!("#{}", who.id.get()), Name::to_string);
        recorder.followed.insert(who, followed);
    }
    let shapes = (sim.now() >= recorder.next_picture).then(Vec::new);
    Annotations { shapes, ..Annotations::about(chosen.iter().map(|(.., who)| who.entity)) }
}

fn record(
    In(mut notes): In<Annotations>,
    (characters, brains): (Query<(&Pose, &Activity)>, Query<&BrainState>),
    (scene, reader): (Scene, AccountReader),
    (navigation, sim): (Option<Res<Navigation>>, Res<Simulation>),
    mut changes: MessageReader<StateChanged>,
    recorder: ResMut<Recorder>,
) {
    let recorder = recorder.into_inner();
    let time = sim.now() - recorder.origin;
    for change in changes.read() {
        if let Ok((pose, _)) = characters.get(change.entity)
            && recorder.chunk.knows(pose.id())
        {
            recorder.chunk.add_change(time, pose.id(), change.to.words());
        }
    }
    for (who, followed) in &mut recorder.followed {
        followed.account.update(who.entity, &reader, &notes);
        if recorder.chunk.introduce(who.id) {
            followed.lanes.clear();
            followed.brain = default();
            for label in characters.get(who.entity).iter().flat_map(|(_, all)| all.labels()) {
                recorder.chunk.add_change(time, who.id, label.words());
            }
        }
        let lanes = notes.subjects.remove(&who.entity).unwrap_or_default().lanes;
        for lane in lanes.iter().filter(|lane| !followed.lanes.contains(lane)) {
            recorder.chunk.add_change(time, who.id, lane.each_ref().map(String::as_str));
        }
        followed.lanes = lanes;
        let brain = (who.id, brains.get(who.entity).ok());
        followed.brain.update(brain, (time, recorder.origin), &mut recorder.chunk);
    }
    if let Some(shapes) = &notes.shapes {
        recorder.next_picture = sim.now() + f64::from(recorder.interval - sim.dt() / 2.0);
        let (followed, chunk) = (&recorder.followed, &mut recorder.chunk);
        let frame = scene.frame(time, followed, recorder.most_points, shapes, chunk);
        recorder.chunk.add_frame(&frame);
        navigation.inspect(|navigation| recorder.floor.update(navigation));
    }
    recorder.last_tick = sim.tick();
    recorder.keep_within_bounds();
}
