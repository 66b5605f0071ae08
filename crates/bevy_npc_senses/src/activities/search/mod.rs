//! A group's search: all who lost the same target share one map, clear what they see, and split up.

mod likelihood;
mod map;
mod searcher;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use self::map::SearchMap;
use super::{Body, attack::ENEMY_GONE, inspect::MOVED_ON, pursue::in_view};
use crate::{
    annotate::{Annotate, Annotations},
    attention::Attention,
    brain::{
        Activities, AfterActivities, BrainActivity, BrainAppExt, BrainSet, Doing, Progress,
        Situation,
    },
    defs::def_kind,
    faction::Faction,
    machine::{Reason, because},
    places::{Candidates, PlaceSources},
    save::{LoadAppExt, SaveAppExt},
    senses::Memory,
    sim::{AddToStep, SimId, Simulation, Who},
};

const FOUND_NOBODY: Reason = because("found_nobody", "it found nobody, and calmed down");

def_kind! {
    /// Looks for an enemy that it has lost, or with none for whoever may be about.
    pub struct SearchConfig in "Search" {
        /// Metres a second.
        speed: f32 = 2.2 => 0.1..=100.0,
        /// Seconds for which `LookRound` lasts.
        look_round_time: f32 = 2.5 => 0.0..=600.0,
        /// Seconds for which `Search` lasts.
        search_time: f32 = 20.0 => 0.0..=3600.0,
        /// Metres of walking from the last known position that it covers.
        search_radius: f32 = 22.0 => 0.0..=60.0,
        /// Metres between the places that it tells apart.
        search_cell: f32 = 1.5 => 0.75..=10.0,
        /// Metres that searchers try to keep between their goals.
        search_spacing: f32 = 8.0 => 0.1..=100.0,
        /// Metres a second at which it supposes that the target got away.
        quarry_speed: f32 = 4.0 => 0.1..=100.0,
        /// Seconds for a searched place to become as likely as it was before.
        search_doubt: f32 = 120.0 => 1.0..=3600.0,
        /// Degrees to each side that its head sweeps.
        search_sweep: f32 = 60.0 => 0.0..=180.0,
        /// Seconds for one sweep to both sides.
        sweep_time: f32 = 4.0 => 0.1..=600.0,
        /// Seconds for which it keeps to a look round, or to a place to search.
        steady_time: f32 = 1.0 => 0.0..=600.0,
    }
}

/// One searcher's part, whether it stands or walks.
#[derive(Default, Serialize, Deserialize)]
pub struct Seeker {
    /// Where and when it began to look for nobody in particular.
    pub ordered: Option<(Vec3, f64)>,
    /// The place that it is making for.
    pub goal: Option<Vec3>,
    /// Seconds into the state until which it keeps to that.
    pub keep_until: Option<f32>,
    /// Whether that has been looked at before.
    pub old_ground: bool,
    /// An unsearched place that it has turned its head to.
    pub peek: Option<Vec3>,
}

/// Stands and looks about.
#[derive(Default, Serialize, Deserialize)]
pub struct LookRound(pub Seeker);

/// Sweeps where the enemy can have gone.
#[derive(Default, Serialize, Deserialize)]
pub struct Search(pub Seeker);

impl Seeker {
    fn of<'a>(me: &Situation<'a>) -> Option<&'a Self> {
        me.doing::<LookRound>().map(|it| &it.0).or(me.doing::<Search>().map(|it| &it.0))
    }

    /// One that the game forces, or that begins with no enemy, is round where it stands.
    fn start(me: &Situation) -> Self {
        let going_on = Self::of(me).and_then(|seeker| seeker.ordered).filter(|_| !me.is_forced);
        let needs_no_enemy = me.is_forced || me.memory.threat().is_none();
        let here = needs_no_enemy.then(|| (me.pose.position(), me.sim.now()));
        Self { ordered: going_on.or(here), ..default() }
    }

    fn progress(&self, is_over: bool, me: &Situation) -> Progress {
        match self.ordered.is_none() && me.memory.threat().is_none() {
            true => Progress::Failed(ENEMY_GONE),
            false => Progress::done_if(is_over, FOUND_NOBODY),
        }
    }
}

impl BrainActivity for LookRound {
    type Config = SearchConfig;
    const NAME: &str = "LookRound";
    const DOC: &str = "Looks about where it stands.";
    const FROM_DEF: &[(&str, &str)] = Search::FROM_DEF;

    fn start(_: &SearchConfig, me: &Situation) -> Self {
        Self(Seeker::start(me))
    }

    fn progress(&self, config: &SearchConfig, me: &Situation) -> Progress {
        // The enemy has just been there, so it goes on looking.
        let is_warm = |time| is_same_place(me) && me.sim.since(time) < config.look_round_time;
        let goes_on = me.has_fresh_news()
            && (is_too_soon(config, me) || me.memory.threat().is_some_and(|it| is_warm(it.time)));
        self.0.progress(me.is_over_after(config.look_round_time) && !goes_on, me)
    }
}

impl BrainActivity for Search {
    type Config = SearchConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn start(_: &SearchConfig, me: &Situation) -> Self {
        Self(Seeker::start(me))
    }

    fn progress(&self, config: &SearchConfig, me: &Situation) -> Progress {
        self.0.progress(me.is_over_after(config.search_time), me)
    }
}

/// Whether it has news of the enemy that is worth leaving its search for.
pub(super) fn has_new_lead(me: &Situation) -> bool {
    let looking_round = me.brain.config::<LookRound>().filter(|_| me.brain.is_doing::<LookRound>());
    me.has_fresh_news() && looking_round.is_none_or(|it| !is_too_soon(it, me) && !is_same_place(me))
}

/// Whether to break off now would look like a twitch.
fn is_too_soon(config: &SearchConfig, me: &Situation) -> bool {
    let is_hurt = me.memory.threat().is_some_and(|it| it.has_hurt_within(me.elapsed(), me.sim));
    me.elapsed() < config.steady_time && !is_hurt
}

fn is_same_place(me: &Situation) -> bool {
    let places = me.news_on_entering().zip(me.memory.threat());
    places.is_some_and(|((_, was), threat)| was.distance(threat.position) <= MOVED_ON)
}

/// A place where someone could hide, such as a wardrobe. Searchers walk up to it to check.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[type_path = "bevy_npc_senses::guard::search"]
pub struct HidingPlace;

/// The searches under way.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Searches(Vec<SearchMap>);

impl Searches {
    /// Each place where guards think that their target may be, with a likelihood of about 1 for
    /// untouched floor. `now` is [`Simulation::now`].
    pub fn likelihoods(&self, now: f64) -> impl Iterator<Item = (Vec3, f32)> {
        self.0.iter().flat_map(move |search| search.likelihoods(now))
    }

    fn index_for(&self, faction: Faction, lost: &Lost) -> Option<usize> {
        self.0.iter().position(|search| {
            search.faction == faction
                && search.target == lost.who
                && search.origin.distance(lost.position) <= search.radius / 2.0
        })
    }
}

/// The last that is known of whoever is searched for.
struct Lost {
    who: Option<Who>,
    position: Vec3,
    velocity: Vec3,
    time: f64,
}

pub(super) fn plugin(app: &mut App) {
    let search = searcher::share_maps.pipe(searcher::search);
    app.world_mut().resource_mut::<PlaceSources>().0.push((Candidates::Search, likely_places));
    app.register_type::<HidingPlace>()
        .init_resource::<Searches>()
        .save_resource::<Searches>("searches")
        .save_component::<HidingPlace>("hiding_place")
        .identify_by::<HidingPlace>()
        .add_systems(Annotate, annotate)
        .add_activity::<LookRound, _>(look_about::<LookRound>)
        .add_activity::<Search, _>(look_about::<Search>)
        .add_to_step(BrainSet::Act, search.after(Activities).in_set(AfterActivities));
}

/// What its own faction's searches have yet to clear.
fn likely_places(world: &World, asker: Entity, _: Vec3, _: f32) -> Vec<(Vec3, f32)> {
    let (searches, now) = (world.resource::<Searches>(), world.resource::<Simulation>().now());
    let ours = searches.0.iter().filter(|search| Some(&search.faction) == world.get(asker));
    ours.flat_map(|search| search.likelihoods(now)).collect()
}

trait Seeks: BrainActivity<Config = SearchConfig> {
    fn seeker(&self) -> &Seeker;
}

impl Seeks for LookRound {
    fn seeker(&self) -> &Seeker {
        &self.0
    }
}

impl Seeks for Search {
    fn seeker(&self) -> &Seeker {
        &self.0
    }
}

/// Turns its head. One who is looking for nobody in particular leaves any task to others.
fn look_about<A: Seeks>(mut seekers: Doing<A, (Body, &Memory, Option<&mut Attention>)>) {
    seekers.for_all(|doer, (mut body, memory, attention)| {
        let (config, seeker) = (doer.config, doer.work.seeker());
        let is_starting = doer.elapsed == 0.0 && seeker.ordered.is_some();
        attention
            .filter(|it| is_starting && it.task().is_some())
            .into_iter()
            .for_each(|mut it| it.dismiss());
        match (in_view(memory), seeker.peek) {
            _ if doer.handed_over.is_some() => {}
            (Some(enemy), _) => body.gaze.look_at(enemy.aim),
            (None, Some(place)) => body.look_towards(place),
            (None, None) => body.sweep(config.search_sweep, config.sweep_time, doer.elapsed),
        }
    });
}

fn annotate(searches: Res<Searches>, sim: Res<Simulation>, mut notes: ResMut<Annotations>) {
    if !notes.wants_shapes() {
        return;
    }
    for (position, likelihood) in searches.likelihoods(sim.now()) {
        let share = likelihood.min(1.0);
        notes.ring(position, 0.1 + 0.25 * share, [232, 121, 249, (77.0 + 178.0 * share) as u8]);
    }
}
