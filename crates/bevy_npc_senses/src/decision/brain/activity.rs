//! What a character does while it is in a state.

use std::any::{Any, TypeId};

use bevy::{
    ecs::{
        query::{IterQueryData, QueryItem},
        system::SystemParam,
    },
    prelude::*,
};
use bevy_npc_senses_defs::{Field, Member, Names, Node, Shape};
use ron::value::RawValue;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{BrainState, Next, Situation, Then};
use crate::{
    defs::{Def, Faults, FieldInfo, def_kind},
    machine::{Reason, because},
    sim::Simulation,
};

/// Something that a state `does`. The type itself is what one character keeps in mind while it does
/// it, and is saved.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_npc_senses::{brain::*, defs::def_kind, prelude::*};
/// # use serde::{Deserialize, Serialize};
/// def_kind! {
///     /// How it spins.
///     pub struct SpinConfig in "Spin" {
///         /// Degrees a second.
///         rate: f32 = 90.0 => 0.0..=720.0,
///     }
/// }
///
/// #[derive(Default, Serialize, Deserialize)]
/// struct Spin;
///
/// impl BrainActivity for Spin {
///     type Config = SpinConfig;
/// }
///
/// fn spin(mut spinners: Doing<Spin, &mut NavAgent>) {
///     spinners.for_each(|doer, mut agent| {
///         let turn = Quat::from_rotation_y((doer.config.rate * doer.elapsed).to_radians());
///         agent.face(Some(turn * Vec3::NEG_Z));
///     });
/// }
///
/// # fn build(app: &mut App) {
/// // A state can now say `does: Spin(rate: 180)`.
/// app.add_activity::<Spin, _>(spin);
/// # }
/// ```
pub trait BrainActivity: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its numbers. Each is what the state gives, or else the field of that name in the character's
    /// def, or else its default.
    type Config: Def;

    /// Its name in RON.
    const NAME: &str = Self::Config::SECTION;

    /// What it does, which an editor shows.
    const DOC: &str = Self::Config::DOC;

    /// Each field of its config that has another name in a character's def, and that name.
    const FROM_DEF: &[(&str, &str)] = &[];

    /// Fields of its config that are the whole character's, and that a state may not give.
    #[doc(hidden)]
    const NOT_PER_STATE: &[&str] = &[];

    /// False if it goes on with the walk and the gaze that it finds, which otherwise end as it begins.
    const STOPS: bool = true;

    /// Gives a character whose brain has this activity any component that it needs.
    fn equip(_character: &mut EntityWorldMut) {}

    /// Begins it. `me` is still in the state that it is leaving.
    fn start(_config: &Self::Config, _me: &Situation) -> Self {
        Self::default()
    }

    /// How it is going, for the conditions `Done` and `Failed`.
    fn progress(&self, _config: &Self::Config, _me: &Situation) -> Progress {
        Progress::Running
    }

    /// When it next needs a turn. Until then, an idle character costs next to nothing.
    fn next(&self, _config: &Self::Config, _me: &Situation) -> Next {
        Next::EachTick
    }

    /// What to do as the character leaves it, for whatever reason.
    fn end(&self, _config: &Self::Config, _me: &Situation) -> Option<Then> {
        None
    }
}

/// How an activity is going. The reason is given for a change of state whose rule has no `because`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// It goes on.
    Running,
    /// It has done what it set out to.
    Done(Reason),
    /// It cannot.
    Failed(Reason),
}

impl Progress {
    /// `Done` if `is_done`, and else `Running`.
    pub fn done_if(is_done: bool, reason: Reason) -> Self {
        if is_done { Self::Done(reason) } else { Self::Running }
    }
}

/// One character's turn at an activity.
#[non_exhaustive]
pub struct Doer<'a, A: BrainActivity> {
    /// Its numbers.
    pub config: &'a A::Config,
    /// What it keeps in mind while it does it.
    pub work: &'a mut A,
    /// Seconds since it began. It is 0 on the first tick.
    pub elapsed: f32,
    /// Whether the game has finished, if the game or a brain that the state `runs` has taken over.
    pub handed_over: Option<bool>,
}

/// The characters who are doing the activity `A`, each with the components `D`. Those who are down or
/// suspended are left out.
#[derive(SystemParam)]
pub struct Doing<'w, 's, A: BrainActivity, D: IterQueryData + 'static> {
    roster: Res<'w, Roster>,
    characters: Query<'w, 's, (&'static mut BrainState, D)>,
    sim: Res<'w, Simulation>,
    activity: std::marker::PhantomData<fn() -> A>,
}

impl<'s, A: BrainActivity, D: IterQueryData> Doing<'_, 's, A, D> {
    /// Calls `act` for each, in no set order, unless the game has taken its activity over.
    pub fn for_each(&mut self, mut act: impl FnMut(Doer<A>, QueryItem<'_, 's, D>)) {
        self.for_all(|doer, parts| {
            if doer.handed_over.is_none() {
                act(doer, parts);
            }
        });
    }

    /// The same, for those too whose activity the game has taken over.
    pub fn for_all(&mut self, mut act: impl FnMut(Doer<A>, QueryItem<'_, 's, D>)) {
        for &character in self.roster.doing::<A>() {
            if let Ok((mut state, parts)) = self.characters.get_mut(character)
                && let Some(doer) = state.bypass_change_detection().doer(&self.sim)
            {
                act(doer, parts);
            }
        }
    }

    /// One of them.
    pub fn get_mut(&mut self, character: Entity) -> Option<(Doer<'_, A>, QueryItem<'_, 's, D>)> {
        let (state, parts) = self.characters.get_mut(character).ok()?;
        Some((state.into_inner().doer(&self.sim)?, parts))
    }
}

/// The systems of every activity, in [`BrainSet::Act`](super::BrainSet::Act).
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Activities;

/// What several activities do together, once each has had its turn.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AfterActivities;

/// Who is doing what on this tick, so that each activity visits only its own.
#[derive(Resource, Default)]
pub struct Roster {
    activities: Vec<TypeId>,
    pub(super) doers: Vec<Vec<Entity>>,
}

impl Roster {
    /// Those who are doing `A`, in no set order.
    pub fn doing<A: BrainActivity>(&self) -> &[Entity] {
        let index = self.activities.iter().position(|known| *known == TypeId::of::<A>());
        index.map_or(&[], |index| self.at(index))
    }

    pub(super) fn at(&self, index: usize) -> &[Entity] {
        self.doers.get(index).map_or(&[], Vec::as_slice)
    }

    pub(super) fn add<A: BrainActivity>(&mut self) -> usize {
        self.activities.push(TypeId::of::<A>());
        self.doers.push(Vec::new());
        self.doers.len() - 1
    }
}

pub(super) type AnyConfig = dyn Any + Send + Sync;

/// An activity under way, whichever it is.
pub(super) trait AnyActivity: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn to_ron(&self) -> Result<Box<RawValue>, ron::Error>;
    fn progress(&self, config: &AnyConfig, me: &Situation) -> Progress;
    fn next(&self, config: &AnyConfig, me: &Situation) -> Next;
    fn end(&self, config: &AnyConfig, me: &Situation) -> Option<Then>;
}

impl<A: BrainActivity> AnyActivity for A {
    fn name(&self) -> &'static str {
        A::NAME
    }

    fn to_ron(&self) -> Result<Box<RawValue>, ron::Error> {
        RawValue::from_rust(self)
    }

    fn progress(&self, config: &AnyConfig, me: &Situation) -> Progress {
        config.downcast_ref().map_or(Progress::Running, |it| BrainActivity::progress(self, it, me))
    }

    fn next(&self, config: &AnyConfig, me: &Situation) -> Next {
        config.downcast_ref().map_or(Next::EachTick, |it| BrainActivity::next(self, it, me))
    }

    fn end(&self, config: &AnyConfig, me: &Situation) -> Option<Then> {
        BrainActivity::end(self, config.downcast_ref()?, me)
    }
}

#[derive(Clone, Copy)]
pub(super) struct ActivityKind {
    pub name: &'static str,
    /// Its place in the [`Roster`].
    pub index: usize,
    pub stops: bool,
    pub blank: fn() -> Box<dyn AnyActivity>,
    pub fields: fn() -> Vec<FieldInfo>,
    pub describe: fn() -> Member,
    pub from_def: &'static [(&'static str, &'static str)],
    pub equip: fn(&mut EntityWorldMut),
    pub configure: fn(&[FieldInfo], &Node, &Names, &mut Faults) -> Box<AnyConfig>,
    pub start: fn(&AnyConfig, &Situation) -> Box<dyn AnyActivity>,
    pub read: fn(&RawValue) -> Option<Box<dyn AnyActivity>>,
}

impl ActivityKind {
    pub fn of<A: BrainActivity>(index: usize) -> Self {
        Self {
            name: A::NAME,
            index,
            stops: A::STOPS,
            blank: || Box::new(A::default()),
            fields: || A::Config::default().fields(),
            describe: describe::<A>,
            from_def: A::FROM_DEF,
            equip: A::equip,
            configure: |numbers, does, names, faults| {
                let mut config = inherit::<A::Config>(A::FROM_DEF, numbers, faults);
                for field in own_fields(does, faults) {
                    faults.keep(match A::NOT_PER_STATE.contains(&field.name.as_str()) {
                        true => Err(field.key.fault(format!(
                            "`{}` is the same in every state: set it in the character's def",
                            field.name
                        ))),
                        false => config.set(does.head(), &field, names),
                    });
                }
                Box::new(config)
            },
            start: |config, me| {
                Box::new(config.downcast_ref().map_or_else(A::default, |it| A::start(it, me)))
            },
            read: |raw| Some(Box::new(raw.into_rust::<A>().ok()?)),
        }
    }
}

fn describe<A: BrainActivity>() -> Member {
    let mut shape = Member::of_kind::<A::Config>().shape;
    if let Shape::Struct(config) = &mut shape {
        config.rust_type = std::any::type_name::<A>().to_owned();
        config.members.retain(|field| !A::NOT_PER_STATE.contains(&field.name.as_str()));
    }
    Member::new(A::NAME, A::DOC.trim(), shape)
}

/// The fields that a state gives its activity, if it has brackets.
pub(super) fn own_fields(does: &Node, faults: &mut Faults) -> Vec<Field> {
    if does.text().trim_end() == does.head() { Vec::new() } else { does.fields(faults) }
}

/// The defaults, with the def's `numbers` over them.
pub(super) fn inherit<C: Def>(
    other_names: &[(&str, &str)],
    numbers: &[FieldInfo],
    faults: &mut Faults,
) -> C {
    let mut config = C::default();
    let inherited = config.fields().into_iter().filter_map(|field| {
        let name = other_names.iter().find(|it| it.0 == field.name).map_or(field.name, |it| it.1);
        Some(format!("{}: {}", field.name, numbers.iter().find(|it| it.name == name)?.ron))
    });
    let inherited = format!("({})", inherited.collect::<Vec<_>>().join(","));
    let inherited = faults.keep(Node::read("its def", inherited.as_bytes()));
    // A def's field may share no more than its name, as a sheep's range of speeds does.
    for field in inherited.iter().flat_map(|node| node.fields(faults)) {
        _ = config.set(C::SECTION, &field, &Names::any());
    }
    config
}

def_kind! {
    /// Stands still.
    pub struct WaitConfig in "Wait" {
        /// Seconds after which it is done. With `None` it never is.
        seconds: Option<f32> = None,
    }
}

/// Stands still.
#[derive(Default, Serialize, Deserialize)]
pub struct Wait;

impl BrainActivity for Wait {
    type Config = WaitConfig;

    fn progress(&self, config: &WaitConfig, me: &Situation) -> Progress {
        let is_done = config.seconds.is_some_and(|seconds| me.is_over_after(seconds));
        Progress::done_if(is_done, because("waited", "it has waited long enough"))
    }

    fn next(&self, config: &WaitConfig, me: &Situation) -> Next {
        Next::In(config.seconds.map_or(f32::MAX, |seconds| seconds - me.elapsed()))
    }
}
