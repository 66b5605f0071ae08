//! The known kinds of def, and the loading of files against them.

use std::{any::Any, collections::BTreeMap, sync::Arc};

use crate::{
    Def, DescribedDef, Faults, FieldInfo, Member, Names, Node,
    inherit::{self, Patches},
    layer::{self, Layer, Layers},
    shaped::intern,
};

const NEWEST_VERSION: u32 = 1;

/// The kinds of def that files may hold.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    kinds: BTreeMap<&'static str, Entry>,
    context: Option<Arc<dyn Any + Send + Sync>>,
    /// The names of the layers that are on, lowest first.
    pub layers: Vec<String>,
}

/// A kind of def, whatever its type. Its value is the def with every default.
trait Kind: Send + Sync {
    fn defaults(&self) -> Vec<FieldInfo>;

    fn resolve(
        &self,
        section: &str,
        layers: (&Layers, &[String]),
        names: &Names,
        faults: &mut Faults,
        warnings: &mut Faults,
    ) -> Box<dyn Section>;
}

impl<T: Def> Kind for T {
    fn defaults(&self) -> Vec<FieldInfo> {
        self.fields()
    }

    fn resolve(
        &self,
        section: &str,
        (layers, on): (&Layers, &[String]),
        names: &Names,
        faults: &mut Faults,
        warnings: &mut Faults,
    ) -> Box<dyn Section> {
        let mut defs = inherit::resolve(section, self, names, faults, warnings);
        let concerns = |layer: &&Layer| layer.changes(section);
        // A fault shows when the layer is written, and not only once a player picks it.
        for layer in layers.values().filter(concerns) {
            layer.apply(section, &mut defs.clone(), names, faults);
        }
        for layer in on.iter().filter_map(|name| layers.get(name)).filter(concerns) {
            layer.apply(section, &mut defs, names, faults);
        }
        Box::new(defs)
    }
}

#[derive(Clone)]
struct Entry {
    kind: Arc<dyn Kind>,
    /// A function, so that a game which never asks pays nothing.
    describe: Arc<dyn Fn() -> Member + Send + Sync>,
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind.defaults().fmt(f)
    }
}

impl Catalog {
    /// Makes a kind known.
    pub fn add<T: Def>(&mut self) {
        let entry =
            Entry { kind: Arc::new(T::default()), describe: Arc::new(Member::of_kind::<T>) };
        self.kinds.insert(T::SECTION, entry);
    }

    /// Makes a kind known that another program has described.
    pub fn add_described(&mut self, kind: Member) {
        let (section, defaults) = (intern(&kind.name), Arc::new(DescribedDef::new(&kind)));
        self.kinds
            .insert(section, Entry { kind: defaults, describe: Arc::new(move || kind.clone()) });
    }

    /// Each kind, under the name of its section.
    pub fn describe(&self) -> impl Iterator<Item = Member> {
        self.kinds.values().map(|entry| (entry.describe)())
    }

    /// What [`Self::set_context`] was given, if that is a `T`.
    pub fn context<T: Any>(&self) -> Option<&T> {
        self.context.as_ref()?.downcast_ref()
    }

    /// Keeps something that kinds need to check their fields: see [`Names::context`].
    pub fn set_context(&mut self, context: impl Any + Send + Sync) {
        self.context = Some(Arc::new(context));
    }

    /// Each section's name and its fields with their defaults.
    pub fn schema(&self) -> impl Iterator<Item = (&'static str, Vec<FieldInfo>)> {
        self.kinds.iter().map(|(section, entry)| (*section, entry.kind.defaults()))
    }

    /// Merges and checks all defs. `files` may amend `built_in` defs, but not each other's.
    pub fn resolve(&self, built_in: &[Node], files: &[Node]) -> Result<Resolved, Faults> {
        let (mut faults, mut layers) = (Faults::default(), Vec::new());
        let mut patches: BTreeMap<_, _> =
            self.kinds.keys().map(|section| (*section, Patches::new())).collect();
        for (index, file) in built_in.iter().chain(files).enumerate() {
            for section in file.fields(&mut faults) {
                if section.name == "version" {
                    faults.keep(section.value.check_version(NEWEST_VERSION));
                } else if let Some(patches) = patches.get_mut(section.name.as_str()) {
                    for entry in section.value.entries(&mut faults) {
                        inherit::add_patch(patches, entry, index < built_in.len(), &mut faults);
                    }
                } else if section.name == layer::SECTION {
                    layers.extend(section.value.entries(&mut faults));
                } else {
                    let known = self.kinds.keys().copied().chain(["version", layer::SECTION]);
                    faults.push(section.unknown("the defs", known));
                }
            }
        }
        let names = Names { patches, context: self.context.clone(), allows_any: false };
        let layers = layer::read(layers, &names, &mut faults);
        let mut warnings = Faults::default();
        let sections = self.kinds.iter().map(|(section, Entry { kind, .. })| {
            let layers = (&layers, &self.layers[..]);
            (*section, kind.resolve(section, layers, &names, &mut faults, &mut warnings))
        });
        let sections = sections.collect();
        faults.or(Resolved { sections, layers, warnings })
    }
}

/// One section's defs, whatever their kind.
trait Section: Any + Send + Sync {
    fn names(&self) -> Vec<&str>;

    fn describe(&self) -> Vec<(&str, Vec<FieldInfo>)>;
}

impl<T: Def> Section for BTreeMap<String, T> {
    fn names(&self) -> Vec<&str> {
        self.keys().map(String::as_str).collect()
    }

    fn describe(&self) -> Vec<(&str, Vec<FieldInfo>)> {
        self.iter().map(|(name, def)| (name.as_str(), def.fields())).collect()
    }
}

/// Defs that have passed every check, with inheritance applied.
#[derive(Default)]
pub struct Resolved {
    sections: BTreeMap<&'static str, Box<dyn Section>>,
    layers: Layers,
    warnings: Faults,
}

impl Resolved {
    /// What is allowed, but looks like a mistake.
    pub fn warnings(&self) -> &Faults {
        &self.warnings
    }

    /// The defs of one kind, in order of name.
    pub fn defs<T: Def>(&self) -> impl Iterator<Item = (&str, &T)> {
        let section = self.sections.get(T::SECTION).map(|section| section.as_ref() as &dyn Any);
        let defs = section.and_then(|section| section.downcast_ref::<BTreeMap<String, T>>());
        defs.into_iter().flatten().map(|(name, def)| (name.as_str(), def))
    }

    /// The names in one section, in order.
    pub fn names(&self, section: &str) -> Vec<&str> {
        match self.sections.get(section) {
            Some(defs) => defs.names(),
            None if section == layer::SECTION => self.layers.keys().map(String::as_str).collect(),
            None => Vec::new(),
        }
    }

    /// Everything, as `{section: {name: {field: value}}}`.
    pub fn to_json(&self) -> serde_json::Value {
        let def = |fields: Vec<FieldInfo>| {
            serde_json::Value::from_iter(fields.into_iter().map(|field| (field.name, field.json)))
        };
        let section = |defs: &dyn Section| {
            serde_json::Value::from_iter(
                defs.describe().into_iter().map(|(name, fields)| (name, def(fields))),
            )
        };
        let layers = self.layers.iter().map(|(name, layer)| (name, layer.to_json()));
        let layers = (!self.layers.is_empty()).then(|| (layer::SECTION, layers.collect()));
        self.sections
            .iter()
            .map(|(name, defs)| (*name, section(defs.as_ref())))
            .chain(layers)
            .collect()
    }
}

impl std::fmt::Debug for Resolved {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.to_json().fmt(f)
    }
}
