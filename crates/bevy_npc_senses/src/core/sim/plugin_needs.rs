//! Which plugins need which. While one is missing, nothing runs, and a message says why.

use std::any::type_name;

use bevy::prelude::*;

use super::{DecideSet, NpcStage, PrepareSet, Problems};

/// Declares a plugin, and those that it cannot do without, in its `build`.
pub struct PluginNeeds<'a> {
    plugin: &'static str,
    app: &'a mut App,
}

#[derive(Resource, Default)]
struct Declared {
    plugins: Vec<&'static str>,
    /// Each plugin that is needed, and who needs it.
    needs: Vec<(&'static str, &'static str)>,
    /// Those of `needs` that are not met.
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
        let plugin = type_name::<P>();
        Self { plugin, app }.declare(|declared| declared.plugins.push(plugin))
    }

    /// It needs `P`: one of this library's, or any that declares itself. The order of adding is free.
    pub fn needs<P: Plugin>(self) -> Self {
        let need = (type_name::<P>(), self.plugin);
        self.declare(|declared| declared.needs.push(need))
    }

    /// For a plugin that only serves the component `C`, and so should not stop a game that leaves
    /// out what it needs. If a need has not been added by now, this withdraws the plugin and is true,
    /// and `build` should return. A game that then uses `C` is told what is missing.
    #[must_use]
    pub fn withdraws<C: Component>(self) -> bool {
        let plugin = self.plugin;
        let unmet = &self.app.world().resource::<Declared>().missing;
        let Some(&(missing, _)) = unmet.iter().find(|(_, user)| *user == plugin) else {
            return false;
        };
        self.app.add_observer(move |_: On<Add, C>, problems: Res<Problems>| {
            let [part, missing] = [type_name::<C>(), missing].map(ShortName);
            problems.report(format!("`{part}` does nothing without `{missing}`: add that first"));
        });
        self.declare(|declared| {
            declared.plugins.retain(|other| *other != plugin);
            declared.needs.retain(|(_, user)| *user != plugin);
        });
        true
    }

    fn declare(self, change: impl FnOnce(&mut Declared)) -> Self {
        let declared = self.app.world_mut().resource_mut::<Declared>().into_inner();
        change(declared);
        declared.missing.clone_from(&declared.needs);
        declared.missing.retain(|(needed, _)| !declared.plugins.contains(needed));
        self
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
