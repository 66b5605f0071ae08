//! The numbers of an activity that is done in steps, and goes by a whole kind of def.

use bevy_npc_senses_defs::{Field, Names, support};
use serde::{Serialize, de::DeserializeOwned};

use crate::defs::{Def, Fault, FieldInfo};

/// One of an activity's steps.
pub trait Step: Copy + Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The kind of def whose fields the activity has.
    type Def: Def;
    /// What the manual says of the field `step`.
    const DOC: &str;
}

/// A config with the field `step`, and every field of a def.
#[derive(Clone, Default)]
pub struct Steps<S: Step> {
    /// The step that the state does.
    pub step: S,
    /// The character's def, with what the state overrides.
    pub def: S::Def,
}

impl<S: Step> Def for Steps<S> {
    const SECTION: &'static str = S::Def::SECTION;

    fn fields(&self) -> Vec<FieldInfo> {
        let step = support::describe("step", S::DOC, &self.step, &[]);
        [step].into_iter().chain(self.def.fields()).collect()
    }

    fn set(&mut self, name: &str, field: &Field, names: &Names) -> Result<(), Fault> {
        match field.name.as_str() {
            "step" => support::read(name, field, names, &[]).map(|step| self.step = step),
            own => self.def.set(name, field, names).map_err(|fault| {
                let known: Vec<_> = self.fields().into_iter().map(|it| it.name).collect();
                if known.contains(&own) {
                    fault
                } else {
                    field.unknown(&format!("\"{name}\""), known)
                }
            }),
        }
    }
}
