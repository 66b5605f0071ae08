//! Layers: named changes to defs, such as a difficulty, that are put on top of the files.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Def, Fault, Faults, Field, Names, Node, did_you_mean, inherit};

pub(crate) const SECTION: &str = "layers";
/// Each is tried on every load.
const MOST_LAYERS: usize = 64;
/// Stands for every def of a section.
const ALL: &str = "*";

#[derive(Debug)]
pub(crate) struct Layer {
    key: Node,
    changes: Vec<Change>,
}

/// What a layer does to one def, or to all of a section.
#[derive(Debug)]
struct Change {
    section: String,
    target: String,
    fields: Vec<Field>,
}

pub(crate) type Layers = BTreeMap<String, Layer>;

/// Reads the entries of every file's `layers`.
pub(crate) fn read(entries: Vec<Field>, names: &Names, faults: &mut Faults) -> Layers {
    let mut layers = Layers::new();
    for Field { name, key, value } in entries {
        if let Some(first) = layers.get(&name) {
            faults.push(inherit::duplicate(&name, &first.key, &key));
        } else if layers.len() == MOST_LAYERS {
            faults.push(key.fault(format!("there are at most {MOST_LAYERS} layers")));
            break;
        } else {
            let changes = read_changes(&name, &value, names, faults);
            layers.insert(name, Layer { key, changes });
        }
    }
    layers
}

fn read_changes(layer: &str, node: &Node, names: &Names, faults: &mut Faults) -> Vec<Change> {
    let mut changes = Vec::new();
    for section in node.fields(faults) {
        let Some(defs) = names.patches.get(section.name.as_str()) else {
            let place = format!("the layer \"{layer}\"");
            faults.push(section.unknown(&place, names.patches.keys().copied()));
            continue;
        };
        for Field { name, key, value } in section.value.entries(faults) {
            if name != ALL && !defs.contains_key(&name) {
                let hint = did_you_mean(&name, defs.keys().map(String::as_str));
                faults.push(key.fault(format!(
                    "the layer \"{layer}\" changes \"{name}\", which is not in `{}`{hint}",
                    section.name
                )));
            }
            let mut fields = value.fields(faults);
            for field in fields.extract_if(.., |field| field.name == "inherit") {
                faults.push(field.key.fault("a layer cannot change what a def inherits from"));
            }
            changes.push(Change { section: section.name.clone(), target: name, fields });
        }
    }
    changes
}

impl Layer {
    pub fn changes(&self, section: &str) -> bool {
        self.changes.iter().any(|change| change.section == section)
    }

    /// Changes one section's defs. A change to a def reaches its heirs, as one in a file would, and
    /// comes after any change to all.
    pub fn apply<T: Def>(
        &self,
        section: &str,
        defs: &mut BTreeMap<String, T>,
        names: &Names,
        faults: &mut Faults,
    ) {
        let patches = &names.patches[section];
        let mut changes: Vec<_> = self.changes.iter().filter(|it| it.section == section).collect();
        changes.sort_by_key(|it| inherit::lineage(patches, &it.target).count());
        let mut changed = BTreeMap::new();
        for Change { target, fields, .. } in changes {
            for field in fields {
                let reaches = |name: &str| {
                    let stops = |patch: &inherit::Patch| {
                        patch.written(&field.name).is_some()
                            && !T::ADDS_UP.contains(&field.name.as_str())
                    };
                    let mut lineage = inherit::lineage(patches, name);
                    target == ALL
                        || lineage
                            .find(|it| it.0 == target || stops(it.1))
                            .is_some_and(|it| it.0 == target)
                };
                let mut reached = defs.iter_mut().filter(|(name, _)| reaches(name)).peekable();
                let is_idle = reached.peek().is_none();
                let has_effect = reached.try_fold(is_idle, |has_effect, (name, def)| {
                    changed.insert(name.clone(), &field.key);
                    Ok::<_, Fault>(change(def, name, field, names)? || has_effect)
                });
                if faults.keep(has_effect) == Some(false) {
                    let message =
                        format!("`{}` in \"{target}\" holds no number to multiply", field.name);
                    faults.push(field.value.fault(message));
                }
            }
        }
        for (name, key) in changed {
            defs[&name].check(key, names, faults, &mut Faults::default());
        }
        T::check_all(defs, faults);
    }

    /// As `{section: {name: {field: text}}}`.
    pub fn to_json(&self) -> Value {
        let mut json = Value::Object(Default::default());
        for Change { section, target, fields } in &self.changes {
            json[section][target] =
                fields.iter().map(|it| (&it.name, it.value.text().trim())).collect();
        }
        json
    }
}

/// Sets or multiplies one field. False if there was no number to multiply, as in `None`.
fn change<T: Def>(def: &mut T, name: &str, field: &Field, names: &Names) -> Result<bool, Fault> {
    let is_product = field.value.head() == "Times";
    let Some(old) =
        is_product.then(|| def.fields().into_iter().find(|it| it.name == field.name)).flatten()
    else {
        return def.set(name, field, names).map(|()| true);
    };
    let Some(product) = times(&old.json, field.value.argument()?.parse()?) else {
        return Ok(false);
    };
    let value = Node::read("", product.as_bytes());
    let set = value.and_then(|value| def.set(name, &Field { value, ..field.clone() }, names));
    set.map(|()| true).map_err(|fault| field.value.fault(fault.message))
}

/// The product as RON, for a number, a pair of them, or a variant that holds one.
fn times(value: &Value, factor: f64) -> Option<String> {
    match value {
        Value::Number(number) if number.is_f64() => {
            Some(format!("{:?}", (number.as_f64()? * factor) as f32))
        }
        Value::Number(whole) => Some(format!("{}", (whole.as_f64()? * factor).round())),
        Value::Array(pair) => match &pair[..] {
            [a @ Value::Number(_), b] => {
                Some(format!("({}, {})", times(a, factor)?, times(b, factor)?))
            }
            _ => None,
        },
        Value::Object(variant) if variant.len() == 1 => {
            let (name, number) = variant.iter().next()?;
            Some(format!("{name}({})", times(number, factor)?))
        }
        _ => None,
    }
}
