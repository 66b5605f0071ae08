//! Gives a character its program, and the components that that needs, whenever its brain, its def or
//! the def files change.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_npc_senses_defs::Names;

use super::{
    Brain, BrainDef, BrainState, DailyLife, StateName,
    cast::Part,
    daily_life::DAILY_LIFE,
    def::DEEPEST,
    program::{Program, Shared, State},
    state::{Loan, Work},
    vocabulary::Vocabulary,
};
use crate::{
    attention::Attention,
    defs::{DefName, Defs, FieldInfo},
    faction::Faction,
    interest::{InterestDef, Needs},
    machine::Machine,
    navigation::NavAgent,
    routine::Post,
    save::entities_with,
    senses::Perceiver,
    sim::{AddToStep, Pose, PrepareSet, Problems, SimId, SimIndex, Simulation, Who},
};

/// Above that of any component, so that only the game's own choice of faction comes before a brain's.
const FACTION_RANK: u8 = 40;

/// A character's brain and def have been applied to it.
#[derive(EntityEvent)]
pub struct BrainFitted {
    /// The character.
    pub entity: Entity,
}

#[derive(Resource, Default)]
struct Fitting {
    due: Vec<Entity>,
    /// The revision of the defs that `programs` were made from.
    revision: u64,
    /// `None` for one that cannot be made.
    programs: HashMap<Part, Option<Shared>>,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Fit;

pub(super) fn plugin(app: &mut App) {
    let is_due =
        |it: Res<Fitting>, defs: Res<Defs>| !it.due.is_empty() || it.revision != defs.revision();
    app.init_resource::<Fitting>()
        .add_observer(
            |it: On<Insert, (BrainState, NavAgent, Perceiver, Attention)>,
             mut fitting: ResMut<Fitting>| {
                fitting.due.push(it.entity);
            },
        )
        .add_to_step(PrepareSet::Bodies, fit_all.run_if(is_due).in_set(Fit))
        .add_to_step(PrepareSet::Bodies, check_needs.after(Fit));
    watch::<Brain>(app, |_, _| true);
    watch::<DailyLife>(app, |_, _| true);
}

/// Fits a character again when its `C` goes, is replaced, or changes in a way that `matters`.
pub(super) fn watch<C: Component>(
    app: &mut App,
    matters: impl Fn(Ref<C>, &BrainState) -> bool + Send + Sync + 'static,
) {
    let note = move |changed: Query<(Entity, Ref<C>, &BrainState), Changed<C>>,
                     mut fitting: ResMut<Fitting>| {
        let due =
            changed.iter().filter_map(|(entity, it, brain)| matters(it, brain).then_some(entity));
        fitting.due.extend(due);
    };
    app.add_to_step(PrepareSet::Bodies, note.before(Fit)).add_observer(
        |it: On<Discard, C>, mut fitting: ResMut<Fitting>| fitting.due.push(it.entity),
    );
}

fn fit_all(world: &mut World) {
    let revision = world.resource::<Defs>().revision();
    let mut fitting = world.resource_mut::<Fitting>();
    let mut due = std::mem::take(&mut fitting.due);
    if std::mem::replace(&mut fitting.revision, revision) != revision {
        fitting.programs.clear();
        due.extend(entities_with::<BrainState>(world));
    }
    due.retain(|entity| world.get::<BrainState>(*entity).is_some());
    due.sort_by_cached_key(|entity| world.get::<SimId>(*entity).copied());
    due.dedup();
    let vocabulary = world.resource::<Vocabulary>().clone();
    let is_loaded = |it: &Entity| {
        matches!(world.get::<BrainState>(*it).map(|it| &it.work), Some(Work::Loaded(..)))
    };
    let known = due.iter().any(is_loaded).then(|| world.resource::<SimIndex>().entities.clone());
    Who::translating(known.into_iter().flatten(), || {
        for &entity in &due {
            vocabulary.check_cast(world, entity);
            fit(world, entity, &vocabulary);
        }
    });
    world.flush();
    // What has just been given to them is no news.
    let done: bevy::ecs::entity::EntityHashSet = due.into_iter().collect();
    world.resource_mut::<Fitting>().due.retain(|entity| !done.contains(entity));
}

fn fit(world: &mut World, entity: Entity, vocabulary: &Vocabulary) -> Option<()> {
    let part = vocabulary.assign_part(world, entity);
    let program = part.as_ref().and_then(|part| program_for(world, part, vocabulary));
    let now = world.resource::<Simulation>().now();
    let mut character = world.get_entity_mut(entity).ok()?;
    character.get_mut::<Attention>().into_iter().for_each(|mut attention| attention.wants = None);
    program.iter().for_each(|program| program.equip(&mut character));
    let cast = vocabulary.cast_of(character.as_readonly());
    // An activity may have made it one of another kind.
    if part.is_some_and(|part| part.cast != cast) {
        return fit(world, entity, vocabulary);
    }
    let mut state = std::mem::take(&mut *character.get_mut::<BrainState>()?);
    state.cast = cast;
    state.run(program.clone(), now, &|kind| {
        (vocabulary.characters[kind].resumed)(character.as_readonly())
    });
    *character.get_mut()? = state;
    let program = program?;

    if program.shows_names {
        let mut machine = Machine::default();
        machine.arrive_in(StateName(program.states[program.start].name));
        character.insert_if_new(machine);
    } else {
        character.remove::<Machine<StateName>>();
    }
    let brain = character.world().resource::<Defs>().of::<BrainDef>().find(program.name)?;
    let (senses, faction) = (brain.senses.or(program.find(|it| it.senses)), brain.faction);
    let mut loans = character.get_mut::<BrainState>()?.loans.take().unwrap_or_default();
    lend(
        character.get_mut::<Perceiver>()?.map_unchanged(|it| &mut it.def),
        senses,
        &mut loans.senses,
    );
    let nav_agent = program.find(|it| it.nav_agent);
    lend(
        character.get_mut::<NavAgent>()?.map_unchanged(|it| &mut it.def),
        nav_agent,
        &mut loans.nav_agent,
    );
    character.get_mut::<BrainState>()?.loans = Some(loans).filter(|it| **it != default());
    let pose = character.get::<Pose>().filter(|pose| pose.is_up());
    if let Some(here) = pose.map(|it| Post { position: it.position(), facing: it.facing() })
        && let Some(mut post) = character.get_mut::<Post>().filter(|post| !post.is_taken())
    {
        *post = here;
    }
    if let Some(faction) = faction {
        Faction(faction).suggest(world.into(), entity, FACTION_RANK);
    }
    world.trigger(BrainFitted { entity });
    Some(())
}

/// Gives a component the def that a brain names. Once none does, it has its own back, unless the game
/// has changed it since.
fn lend(mut def: Mut<DefName>, wanted: Option<DefName>, loan: &mut Option<Loan>) {
    let own = loan.take().filter(|loan| loan.lent == *def).map_or(*def, |loan| loan.own);
    *loan = wanted.filter(|lent| *lent != own).map(|lent| Loan { own, lent });
    def.set_if_neq(wanted.unwrap_or(own));
}

fn check_needs(
    needy: Query<(NameOrEntity, &Needs), (Changed<Needs>, With<Brain>, Without<Attention>)>,
    (problems, defs): (Res<Problems>, Res<Defs>),
) {
    // Daily life takes it to a prop, but to no other point.
    let has_prop = |need: &DefName| {
        let ways = || defs.of::<InterestDef>().iter().filter(|(_, it)| it.need == Some(*need));
        ways().next().is_some() && ways().all(|(_, it)| it.is_prop())
    };
    for (character, _) in needy.iter().filter(|(_, needs)| !needs.0.iter().all(has_prop)) {
        problems.report_once("unheeded needs", || {
            let name = Problems::name(character.entity, character.name);
            format!("{name} has `Needs`, but its brain never acts on them: give that a rule with `HasNeed`")
        });
    }
}

fn program_for(world: &mut World, part: &Part, vocabulary: &Vocabulary) -> Option<Shared> {
    if let Some(known) = world.resource::<Fitting>().programs.get(part) {
        return known.clone();
    }
    let linker = Linker { part, vocabulary, defs: world.resource(), problems: world.resource() };
    let numbers = part.kind.and_then(|kind| linker.own_numbers(kind)).unwrap_or_default();
    let program = linker.link(part.brain, &[part.kind], &numbers, part.has_daily_life);
    world.resource_mut::<Fitting>().programs.insert(part.clone(), program.clone());
    program
}

/// Makes the program of a brain, and those of the brains within it.
struct Linker<'a> {
    part: &'a Part,
    vocabulary: &'a Vocabulary,
    defs: &'a Defs,
    problems: &'a Problems,
}

impl Linker<'_> {
    fn own_numbers(&self, kind: usize) -> Option<Vec<FieldInfo>> {
        let (_, def) = self.part.cast.iter().find(|it| it.0 == kind)?;
        Some((self.vocabulary.characters[kind].numbers)(self.defs, *def))
    }

    /// The states of a brain that keep a routine, themselves or by a brain that they run. With none, its
    /// start is its idle state.
    fn idle_states(&self, brain: DefName) -> Vec<DefName> {
        let states = self.defs.of::<BrainDef>().find(brain).into_iter().flat_map(|it| &it.states);
        let idle = states.filter(|state| {
            match state.runs.as_ref().and_then(|it| it.parse::<DefName>().ok()) {
                Some(inner) => inner == DAILY_LIFE || !self.idle_states(inner).is_empty(),
                None => state.does.as_ref().is_some_and(|it| it.head() == "Routine"),
            }
        });
        idle.map(|state| state.name).collect()
    }

    /// `views` has the kind of each brain that it runs within, and then its own.
    fn link(
        &self,
        name: DefName,
        views: &[Option<usize>],
        numbers: &[FieldInfo],
        has_daily_life: bool,
    ) -> Option<Shared> {
        let (brains, kinds) = (self.defs.of::<BrainDef>(), &self.vocabulary.characters);
        let mut program =
            Program::compile(brains.find(name)?, self.vocabulary, numbers, &Names::any())
                .inspect_err(|it| {
                    self.problems.report(format!("the brain \"{name}\" cannot run: {it}"))
                })
                .ok()?;
        (program.name, program.view) = (name, *views.last()?);
        program.is_daily_life = name == DAILY_LIFE;
        program.shows_names = program.view.is_none() && !program.is_daily_life;
        let idle = (has_daily_life && !program.is_daily_life).then(|| self.idle_states(name));
        let start = program.states[program.start].name;
        let helpers = self.part.cast.iter().filter(|it| !views.contains(&Some(it.0)));
        for state in &mut program.states {
            let is_idle = idle.as_ref().is_some_and(|idle| {
                idle.contains(&state.name) || idle.is_empty() && state.name == start
            });
            let mut helpers =
                helpers.clone().map(|it| &kinds[it.0]).filter(|_| views.len() <= DEEPEST);
            let helper = helpers.find(|kind| kind.takes_over == Some(state.activity.name));
            let runs = state.runs.or(helper.map(|kind| kind.name.into()));
            let Some(name) = runs.or(is_idle.then(|| DAILY_LIFE.into())) else { continue };
            let def = self.vocabulary.def_of(brains.find(name)?, self.defs);
            // One who is not of that kind goes by the outer brain's numbers first.
            let numbers = def.and_then(|(kind, _)| self.own_numbers(kind)).unwrap_or_else(|| {
                let named = def.map_or(vec![], |(kind, def)| (kinds[kind].numbers)(self.defs, def));
                [numbers, &named].concat()
            });
            let view = def.map(|it| it.0).filter(|kind| !views.contains(&Some(*kind)));
            let inner = self.link(name, &[views, &[view]].concat(), &numbers, is_idle)?;
            program.shows_names |= inner.shows_names;
            state.inner = Some(inner);
        }
        Some(Arc::new(program))
    }
}

impl BrainState {
    /// It keeps its state if the program has that, with the same activity. Or else it enters one on
    /// this tick. `resumed` is what a kind of character makes of one that has no state yet.
    fn run(
        &mut self,
        program: Option<Shared>,
        now: f64,
        resumed: &dyn Fn(usize) -> Option<(String, f32)>,
    ) {
        if let Some(program) = program.as_ref().filter(|_| self.state == "")
            && let Some((name, age)) = program.view.and_then(resumed)
            && let Some(state) = program.states.iter().find(|state| state.name == name.as_str())
        {
            (self.state, self.age) = (state.name, Some(age));
            self.work = Work::Live((state.activity.blank)());
        }
        if let Some(age) = self.age.take() {
            self.entered_at = now - f64::from(age);
        }
        self.index = program.as_ref().and_then(|program| {
            let index = program.index_of(self.state)?;
            let State { activity, inner, .. } = &program.states[index];
            if let Work::Loaded(name, raw) = &self.work {
                self.work = Work::Live((activity.read)(raw).filter(|_| name == activity.name)?);
            }
            let is_same = matches!(&self.work, Work::Live(work) if work.name() == activity.name);
            (is_same && (inner.is_some() || self.inner.is_none())).then_some(index)
        });
        if self.program.as_ref().map(Arc::as_ptr) != program.as_ref().map(Arc::as_ptr) {
            self.transition = None;
        }
        (self.program, self.sleep) = (program, None);
        match self.current().and_then(|state| state.inner.clone()) {
            Some(inner) => self.inner.get_or_insert_default().run(Some(inner), now, resumed),
            None => self.inner = None,
        }
    }
}
