//! Switching layers on and off.

use bevy_npc_senses_defs::did_you_mean;

use super::{Defs, Fault, Faults};

impl Defs {
    /// Puts a layer from the `layers` section on top of the files and of other layers, or takes it
    /// off, which restores them exactly. On an error nothing changes. Saves hold which are on.
    #[doc(alias = "difficulty", alias = "weather")]
    pub fn set_layer(&mut self, name: &str, is_on: bool) -> Result<(), Faults> {
        if is_on
            && self.ready
            && let Some(mistake) = self.unknown_layer(name)
        {
            return Err(Fault::in_file("layers", mistake).into());
        }
        let mut layers = self.catalog.layers.clone();
        match (layers.iter().position(|it| it == name), is_on) {
            (None, true) => layers.push(name.to_owned()),
            (Some(index), false) => _ = layers.remove(index),
            _ => {}
        }
        self.set_layers(layers)
    }

    /// The names of the layers that are on, lowest first.
    pub fn layers(&self) -> &[String] {
        &self.catalog.layers
    }

    fn set_layers(&mut self, layers: Vec<String>) -> Result<(), Faults> {
        let before = std::mem::replace(&mut self.catalog.layers, layers);
        // Until the first load there is nothing to put them on.
        if before != self.catalog.layers && self.revision > 0 {
            let resolved = self.resolve(&self.good_assets, &self.texts);
            let resolved = resolved.inspect_err(|_| self.catalog.layers = before)?;
            self.install(resolved);
        }
        Ok(())
    }

    /// For a load, which goes on whatever has become of them.
    pub(crate) fn restore_layers(&mut self, layers: Vec<String>) {
        if let Err(faults) = self.set_layers(layers) {
            self.problems.report(format!("the save's layers cannot be put on: {faults}"));
        }
        self.check_layers();
    }

    /// A layer that was switched on before the files were read may not be in them.
    pub(super) fn check_layers(&self) {
        let mistakes = self.layers().iter().filter_map(|name| self.unknown_layer(name));
        mistakes.for_each(|mistake| self.problems.report(mistake));
    }

    fn unknown_layer(&self, name: &str) -> Option<String> {
        let known = self.names("layers");
        let is_unknown = !known.contains(&name);
        is_unknown
            .then(|| format!("there is no layer called \"{name}\"{}", did_you_mean(name, known)))
    }
}
