//! Follows `inherit` through one section's defs.

use std::collections::BTreeMap;

use crate::{Def, Fault, Faults, Field, Names, Node, did_you_mean};

/// The most ancestors that a def may have.
const MAX_INHERITANCE_DEPTH: usize = 64;
/// The most bytes of text in one section's defs, counting what each inherits.
const MAX_SECTION_BYTES: usize = 16 << 20;

/// A def as written: only the fields that it overrides.
#[derive(Debug)]
pub(crate) struct Patch {
    key: Node,
    built_in: bool,
    parent: Option<(String, Node)>,
    fields: Vec<Field>,
}

impl Patch {
    pub fn written(&self, field: &str) -> Option<&Node> {
        self.fields.iter().rfind(|it| it.name == field).map(|it| &it.value)
    }
}

pub(crate) type Patches = BTreeMap<String, Patch>;

/// A def, and then its ancestors.
pub(crate) fn lineage<'a>(
    patches: &'a Patches,
    name: &str,
) -> impl Iterator<Item = (&'a String, &'a Patch)> + use<'a> {
    let parent = |(_, patch): &(&String, &Patch)| patches.get_key_value(&patch.parent.as_ref()?.0);
    std::iter::successors(patches.get_key_value(name), parent).take(MAX_INHERITANCE_DEPTH + 1)
}

pub(crate) fn duplicate(name: &str, first: &Node, again: &Node) -> Fault {
    let Fault { file, line, .. } = first.fault("");
    again.fault(format!("duplicate name \"{name}\"; it is first used at {file}:{line}"))
}

/// Adds a def. One with a built-in's name amends that built-in.
pub(crate) fn add_patch(patches: &mut Patches, entry: Field, built_in: bool, faults: &mut Faults) {
    let Field { name, key, value } = entry;
    let mut patch = Patch { key, built_in, parent: None, fields: value.fields(faults) };
    if let Some(index) = patch.fields.iter().position(|field| field.name == "inherit") {
        let node = patch.fields.remove(index).value;
        patch.parent =
            faults.keep(node.parse::<Option<String>>()).flatten().map(|parent| (parent, node));
    }
    match patches.remove(&name) {
        Some(first) if !first.built_in => {
            faults.push(duplicate(&name, &first.key, &patch.key));
            patch = first;
        }
        Some(original) if patch.parent.as_ref().is_none_or(|(parent, _)| *parent == name) => {
            patch.parent = original.parent;
            patch.fields.splice(0..0, original.fields);
        }
        _ => {}
    }
    patches.insert(name, patch);
}

/// Applies each def's fields over its parent's. A def with a broken ancestry is still checked,
/// over the defaults, so that all faults show at once.
pub(crate) fn resolve<T: Def>(
    section: &str,
    defaults: &T,
    names: &Names,
    faults: &mut Faults,
    warnings: &mut Faults,
) -> BTreeMap<String, T> {
    let patches = &names.patches[section];
    let mut lineages: Vec<_> =
        patches.keys().map(|name| (depth(name, patches, faults), name)).collect();
    lineages.sort();
    let mut defs = BTreeMap::<String, T>::new();
    let (mut sizes, mut total) = (BTreeMap::new(), 0);
    for (_, name) in lineages {
        let patch = &patches[name];
        let inherited =
            patch.parent.as_ref().and_then(|(parent, _)| sizes.get(parent)).unwrap_or(&0);
        let size = inherited + patch.fields.iter().map(|it| it.value.text().len()).sum::<usize>();
        sizes.insert(name, size);
        total += size;
        if total > MAX_SECTION_BYTES {
            faults.push(patch.key.fault(format!(
                "with all that they inherit, the defs in `{section}` are larger than the limit of {} MiB",
                MAX_SECTION_BYTES >> 20
            )));
            break;
        }
        let parent = patch.parent.as_ref().and_then(|(parent, _)| defs.get(parent));
        let mut def = parent.unwrap_or(defaults).clone();
        for field in &patch.fields {
            if !faults.is_full() {
                faults.keep(def.set(name, field, names));
            }
        }
        if !faults.is_full() {
            def.check(&patch.key, names, faults, warnings);
        }
        defs.insert(name.clone(), def);
    }
    T::check_all(&defs, faults);
    defs
}

/// Counts ancestors. A fault is reported by the def that causes it, not by its descendants.
fn depth(name: &str, patches: &Patches, faults: &mut Faults) -> usize {
    let Some((parent, written)) = patches[name].parent.as_ref().filter(|_| !faults.is_full())
    else {
        return 0;
    };
    if !patches.contains_key(parent) {
        let hint =
            did_you_mean(parent, patches.keys().map(String::as_str).filter(|other| *other != name));
        faults.push(
            written.fault(format!("\"{name}\" inherits from unknown def \"{parent}\"{hint}")),
        );
        return 0;
    }
    let mut chain = vec![name];
    while let Some((next, _)) =
        patches.get(chain[chain.len() - 1]).and_then(|patch| patch.parent.as_ref())
    {
        if next == name {
            faults.push(
                written.fault(format!("inheritance cycle: {} -> {name}", chain.join(" -> "))),
            );
            break;
        }
        if chain.contains(&next.as_str()) {
            break;
        }
        if chain.len() > MAX_INHERITANCE_DEPTH {
            faults.push(
                written
                    .fault(format!("\"{name}\" has more than {MAX_INHERITANCE_DEPTH} ancestors")),
            );
            break;
        }
        chain.push(next);
    }
    chain.len() - 1
}
