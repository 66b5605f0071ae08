//! The conditions, activities and kinds of character that brains can name.

use std::collections::BTreeMap;

use bevy::{ecs::system::ScheduleSystem, prelude::*};
use bevy_npc_senses_defs::{Member, Names, Node, Shape, did_you_mean};

use super::{
    Activities, BrainActivity, BrainCondition, BrainSet, Roster, activity::ActivityKind,
    cast::CharacterKind, condition::AnyCondition,
};
use crate::{
    defs::{DefName, Defs, Fault, FieldInfo, Rule},
    sim::AddToStep,
};

type ReadCondition = fn(&Node) -> Result<Box<dyn AnyCondition>, Fault>;

#[derive(Resource, Clone, Default)]
pub(super) struct Vocabulary {
    pub conditions: BTreeMap<&'static str, ReadCondition>,
    /// In the order in which they act. `Wait` is first.
    pub activities: Vec<ActivityKind>,
    pub characters: Vec<CharacterKind>,
    /// Of each enum of conditions.
    pub condition_shapes: Vec<fn() -> Shape>,
    /// What a game's schema describes. Only tools have these, to check brains that they never run.
    pub described_conditions: Vec<Shape>,
    pub described_activities: Vec<Member>,
}

/// Lets brains use a game's own conditions and activities. Call these after adding the plugins.
pub trait BrainAppExt {
    /// Makes each variant of the enum `C` a condition. It replaces any of the same name.
    fn add_conditions<C: BrainCondition>(&mut self) -> &mut Self;

    /// Makes `A` an activity. `system` acts for those who are [`Doing`](super::Doing) it, and runs
    /// only while someone is. It replaces any activity of the same name.
    fn add_activity<A: BrainActivity, M>(
        &mut self,
        system: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

/// Activities act in the order in which they were added, so that what they emit has one order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Turn(usize);

impl BrainAppExt for App {
    fn add_conditions<C: BrainCondition>(&mut self) -> &mut Self {
        // Serde tells an enum's variants only in the error for an unknown one.
        let names = match ron::from_str::<C>("r#no.such.variant").map_err(|error| error.code) {
            Err(ron::Error::NoSuchEnumVariant { expected, .. }) => expected,
            _ => panic!("`{}` must be an enum, to be conditions", std::any::type_name::<C>()),
        };
        let read: ReadCondition = |node| Ok(Box::new(node.parse::<C>()?));
        extend(self, |vocabulary| {
            vocabulary.conditions.extend(names.iter().map(|name| (*name, read)));
            vocabulary.condition_shapes.push(Shape::of::<C>);
        });
        self
    }

    fn add_activity<A: BrainActivity, M>(
        &mut self,
        system: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let index = self.world_mut().get_resource_or_init::<Roster>().add::<A>();
        extend(self, |vocabulary| {
            vocabulary.activities.retain(|known| known.name != A::NAME);
            vocabulary.activities.push(ActivityKind::of::<A>(index));
        });
        let is_done = move |roster: Res<Roster>| !roster.at(index).is_empty();
        let system = system.run_if(is_done).in_set(Activities).in_set(Turn(index + 1));
        self.add_to_step(BrainSet::Act, system.after(Turn(index)))
    }
}

/// Each activity's name and its fields with their defaults, for an editor or a manual. With each field
/// is the name that it has in a character's def.
pub fn activity_schema(world: &World) -> Vec<(&'static str, Vec<(FieldInfo, &'static str)>)> {
    let activities = world.get_resource::<Vocabulary>().into_iter().flat_map(|it| &it.activities);
    let described = activities.map(|activity| {
        let with_source = |field: FieldInfo| {
            let source = activity.from_def.iter().find(|it| it.0 == field.name);
            let source = source.map_or(field.name, |it| it.1);
            (field, source)
        };
        (activity.name, (activity.fields)().into_iter().map(with_source).collect())
    });
    described.collect()
}

pub(super) fn extend(app: &mut App, change: impl FnOnce(&mut Vocabulary)) {
    let mut vocabulary = app.world_mut().get_resource_or_init::<Vocabulary>();
    change(&mut vocabulary);
    let vocabulary = vocabulary.clone();
    app.world_mut().get_resource_or_init::<Defs>().set_context(vocabulary);
}

/// The rule for a brain's `def`.
impl Rule<Option<DefName>> for Vocabulary {
    fn describe(&self) -> String {
        String::new()
    }

    fn check(&self, def: &Option<DefName>, names: &Names) -> Result<(), String> {
        let sections = || self.characters.iter().map(|kind| kind.section);
        let known = || sections().flat_map(|section| names.of(section));
        match def.map(DefName::as_str).filter(|def| known().all(|name| name != *def)) {
            None => Ok(()),
            Some(def) => Err(format!(
                "names \"{def}\", which is not in `{}`{}",
                sections().collect::<Vec<_>>().join("` or `"),
                did_you_mean(def, known())
            )),
        }
    }
}
