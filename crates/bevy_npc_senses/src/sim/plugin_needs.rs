//! Which plugins need which. While one is missing, nothing runs, and a message says why.

use std::any::type_name;

use bevy::prelude::*;

use super::{DecideSet, NpcStage, PrepareSet, Problems};

/// Declares a plugin, and those that it cannot do without, in its `build`.
pub struct PluginNeeds<'a> {
    plugin: &'static str,
    declared: Mut<'a, Declared>,
}

#[derive(Resource, Default)]
struct Declared {
    plugins: Vec<&'static str>,
    /// Each plugin that is missing, and who needs it.
    missing: Vec<(&'static str, &'static str)>,
}

impl<'a> PluginNeeds<'a> {
    /// Declares `P`, which meets any need for it.
    pub fn of<P: Plugin>(app: &'a mut App) -> Self {
        if !app.world().contains_resource::<Declared>() {
            app.init_resource::<Declared>()
                .init_resource::<Problems>()
                .add_systems(PreStartup, report);
            // Without `SimulationPlugin`, the steps are not inside their stages.
            let preparing = (PrepareSet::Poses, PrepareSet::Bodies, PrepareSet::Mesh);
            let deciding = (DecideSet::Lead, DecideSet::Tactics, DecideSet::Rest);
            app.configure_sets(FixedUpdate, (preparing, deciding).run_if(Self::are_met()));
            for &stage in NpcStage::ALL {
                app.configure_sets(FixedUpdate, stage.run_if(Self::are_met()));
            }
        }
        let (plugin, mut declared) = (type_name::<P>(), app.world_mut().resource_mut::<Declared>());
        declared.plugins.push(plugin);
        declared.missing.retain(|(missing, _)| *missing != plugin);
        Self { plugin, declared }
    }

    /// It needs `P`: one of this library's, or any that declares itself. The order of adding is free.
    pub fn needs<P: Plugin>(mut self) -> Self {
        if !self.declared.plugins.contains(&type_name::<P>()) {
            self.declared.missing.push((type_name::<P>(), self.plugin));
        }
        self
    }

    /// For a plugin that only adds to `P`, and should stay idle in a game that leaves `P` out. False
    /// if `P` has not been added before it; a game that then uses its component `C` is told so.
    pub fn extends<P: Plugin, C: Component>(app: &mut App) -> bool {
        let is_there = app.is_plugin_added::<P>();
        if !is_there {
            app.init_resource::<Problems>().add_observer(
                |_: On<Add, C>, problems: Res<Problems>| {
                    let [part, plugin] = [type_name::<C>(), type_name::<P>()].map(ShortName);
                    problems.report(format!(
                        "`{part}` does nothing without `{plugin}`: add that first"
                    ));
                },
            );
        }
        is_there
    }

    /// For systems outside the stages.
    pub(crate) fn are_met() -> impl SystemCondition<()> {
        IntoSystem::into_system(|declared: Res<Declared>| declared.missing.is_empty())
    }
}

fn report(declared: Res<Declared>, problems: Res<Problems>) {
    for &(missing, user) in &declared.missing {
        problems.report_once(missing, || {
            let [missing, user] = [missing, user].map(ShortName);
            format!(
                "`{user}` needs `{missing}`, so no character will act: add it, or leave both out"
            )
        });
    }
}
