//! The built-in kinds of character, and which of them, with which brain, one entity is.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Brain, BrainDef, BrainState, DailyLife, fit,
    program::DOWN,
    view,
    vocabulary::{Vocabulary, extend},
};
use crate::{
    defs::{Def, DefName, Defs, FieldInfo},
    machine::MachineState,
    sim::Problems,
};

/// A built-in kind of character, such as `Guard`: a component that names a def, with a brain and a
/// typed `Machine` of its own.
pub trait Character: Component {
    /// The kind of def that it names.
    type Def: Def;
    /// The states of its built-in brain, by the same names. With no `Down`, the default shows that.
    type State: MachineState + serde::de::DeserializeOwned;
    /// The name of its built-in brain, and of its usual def.
    const NAME: &str;
    /// How its machine shows a state that an heir has added.
    const CUSTOM: Self::State;
    /// Beside another's brain, its own runs in each state that does this activity.
    const TAKES_OVER: Option<&str> = None;

    /// Makes a character one of this kind, with this def.
    fn give(character: &mut EntityWorldMut, def: DefName);

    /// The name of its def.
    fn def(&self) -> DefName;

    /// What its activities take their numbers from. Of two with one name, the first counts.
    fn numbers(defs: &Defs, def: DefName) -> Vec<FieldInfo> {
        defs.of::<Self::Def>().get(def).fields()
    }

    /// For one from a scene or an older save, whose other components hold all its work: the state
    /// that it is in, and for how many seconds it has been.
    fn resumed(_character: EntityRef) -> Option<(String, f32)> {
        None
    }
}

#[derive(Clone, Copy)]
pub(super) struct CharacterKind {
    pub name: &'static str,
    pub section: &'static str,
    pub takes_over: Option<&'static str>,
    pub def_of: fn(EntityRef) -> Option<DefName>,
    pub give: fn(&mut EntityWorldMut, DefName),
    pub has_def: fn(&Defs, DefName) -> bool,
    pub numbers: fn(&Defs, DefName) -> Vec<FieldInfo>,
    pub resumed: fn(EntityRef) -> Option<(String, f32)>,
}

/// Registers a kind of character. Of two that one entity is, the earlier has the brain.
pub fn add_character<C: Character>(app: &mut App) {
    let kind = CharacterKind {
        name: C::NAME,
        section: C::Def::SECTION,
        takes_over: C::TAKES_OVER,
        def_of: |entity| entity.get::<C>().map(C::def),
        give: C::give,
        has_def: |defs, name| defs.of::<C::Def>().find(name).is_some(),
        numbers: C::numbers,
        resumed: C::resumed,
    };
    let index = app.world_mut().get_resource_or_init::<Vocabulary>().characters.len();
    extend(app, |vocabulary| vocabulary.characters.push(kind));
    // Some change on every tick, and only their def matters.
    fit::watch::<C>(app, move |it, brain| {
        it.is_added() || !brain.cast.contains(&(index, it.def()))
    });
    view::add::<C::State>(app, Some(index), |name| {
        ron::from_str(name.as_str()).unwrap_or(if name == DOWN { default() } else { C::CUSTOM })
    });
}

/// The index of each kind that a character is, with its def.
pub(super) type Cast = SmallVec<[(usize, DefName); 2]>;

/// All that a character's program depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub brain: DefName,
    /// The kind whose numbers and machine that brain has.
    pub kind: Option<usize>,
    pub cast: Cast,
    pub has_daily_life: bool,
}

impl Vocabulary {
    pub fn cast_of(&self, character: EntityRef) -> Cast {
        let kinds = self.characters.iter().enumerate();
        kinds.filter_map(|(at, kind)| Some((at, (kind.def_of)(character)?))).collect()
    }

    /// The def that a brain names, and its kind.
    pub fn def_of(&self, brain: &BrainDef, defs: &Defs) -> Option<(usize, DefName)> {
        let def = brain.def?;
        Some((self.characters.iter().position(|kind| (kind.has_def)(defs, def))?, def))
    }

    /// The same for each brain that runs within this one.
    fn defs_within(&self, brain: &BrainDef, defs: &Defs) -> Cast {
        let (mut names, mut cast): (Vec<_>, _) =
            (brain.nested().map(|it| it.0).collect(), Cast::new());
        let mut seen = Vec::new();
        while let Some(name) = names.pop() {
            if let Some(inner) = defs.of::<BrainDef>().find(name).filter(|_| !seen.contains(&name))
            {
                seen.push(name);
                cast.extend(self.def_of(inner, defs));
                names.extend(inner.nested().map(|it| it.0));
            }
        }
        cast
    }

    /// Only one built-in brain leads, so a newcomer who is of two kinds and names no brain is a mistake.
    pub fn check_cast(&self, world: &World, entity: Entity) -> Option<()> {
        let character = world.get_entity(entity).ok()?;
        let state = character.get::<BrainState>()?;
        (state.state == "" && character.get::<Brain>()?.def == "").then_some(())?;
        let kinds = self.characters.iter().filter(|kind| kind.takes_over.is_none());
        let mut kinds = kinds.filter(|kind| (kind.def_of)(character).is_some());
        let (first, second) = (kinds.next()?.name, kinds.next()?.name);
        world.resource::<Problems>().report_once(("two kinds", first, second), || {
            format!(
                "{} is both a {first} and a {second}, and acts only as a {first}: remove one, or give \
                 it a `Brain` with a state that `runs` each",
                Problems::name(entity, character.get())
            )
        });
        Some(())
    }

    /// A brain that names a def makes the character one of that kind, unless the game has given it a
    /// def of its own.
    pub fn assign_part(&self, world: &mut World, entity: Entity) -> Option<Part> {
        let (character, defs) = (world.get_entity(entity).ok()?, world.resource::<Defs>());
        let (kinds, state) = (&self.characters, character.get::<BrainState>()?);
        let cast = self.cast_of(character);
        let is_helper = |kind: usize| kinds[kind].takes_over.is_some();
        let first = cast.iter().min_by_key(|it| is_helper(it.0)).copied();
        let named = Some(character.get::<Brain>()?.def).filter(|name| *name != "");
        let Some(name) = named.or(first.map(|(kind, _)| kinds[kind].name.into())) else {
            if state.state == "" {
                let name = Problems::name(entity, character.get());
                world.resource::<Problems>().report(format!("the `Brain` of {name} needs a name"));
            }
            return None;
        };
        let brain = defs.of::<BrainDef>().require(name)?;
        let (lent, within) = (named.and(self.def_of(brain, defs)), self.defs_within(brain, defs));
        let leads = |kind: usize| !is_helper(kind) && within.iter().all(|it| it.0 != kind);
        let find = |holds: &dyn Fn(usize) -> bool| cast.iter().find(|it| holds(it.0)).copied();
        let own = match named {
            Some(_) => find(&|kind| lent.is_some_and(|it| it.0 == kind)).or(find(&leads)),
            None => first,
        };
        let gives_way =
            |(kind, def): (usize, DefName)| def == kinds[kind].name || Some(def) == state.lent_def;
        let lent = lent
            .filter(|lent| own.is_none_or(|own| own != *lent && own.0 == lent.0 && gives_way(own)));
        let kind = lent.or(own).map(|it| it.0);
        let lacks = |inner: &(usize, DefName)| {
            Some(inner.0) != kind
                && find(&|kind| kind == inner.0)
                    .is_none_or(|own| own != *inner && own.1 == kinds[own.0].name)
        };
        let given: Cast = lent.into_iter().chain(within.iter().copied().filter(lacks)).collect();
        let mut character = world.entity_mut(entity);
        given.into_iter().for_each(|(kind, def)| (kinds[kind].give)(&mut character, def));
        if let Some((_, def)) = lent {
            character.get_mut::<BrainState>()?.lent_def = Some(def);
        }
        let has_daily_life = character.contains::<DailyLife>();
        Some(Part {
            brain: name,
            kind,
            has_daily_life,
            cast: self.cast_of(character.as_readonly()),
        })
    }
}
