//! A def whose kind is known only from a [`Schema`](crate::Schema), and has no type in this program.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Def, Fault, Field, FieldInfo, Interval, Limit, Member, Names, Node, Rule, shaped::intern,
    support,
};

/// Stands in for one of a game's own defs, or for the config of one of its activities.
#[derive(Clone, Debug, Default)]
pub struct DescribedDef {
    kind: Arc<Member>,
    /// For each of the kind's fields.
    values: Vec<Value>,
}

impl DescribedDef {
    /// One with the defaults of `kind`.
    pub fn new(kind: &Member) -> Self {
        let default = |field: &Member| {
            let node = Node::read("", field.default.as_bytes());
            node.and_then(|node| node.parse_as(&field.shape)).unwrap_or_default()
        };
        let values = kind.shape.members().iter().map(default).collect();
        Self { kind: Arc::new(kind.clone()), values }
    }
}

impl Def for DescribedDef {
    /// The catalog keeps the section that each stands in for.
    const SECTION: &'static str = "";

    fn fields(&self) -> Vec<FieldInfo> {
        let fields = self.kind.shape.members().iter().zip(&self.values);
        fields.map(|(it, value)| support::describe(intern(&it.name), &it.doc, value, &[])).collect()
    }

    fn set(&mut self, def_name: &str, field: &Field, names: &Names) -> Result<(), Fault> {
        let members = self.kind.shape.members();
        let Some(index) = members.iter().position(|it| it.name == field.name) else {
            let known = ["inherit"].into_iter().chain(members.iter().map(|it| it.name.as_str()));
            return Err(field.unknown(&format!("\"{def_name}\""), known));
        };
        let Member { shape, limit, .. } = &members[index];
        let value = field.value.parse_as(shape);
        self.values[index] = support::checked(def_name, field, value, names, &[limit])?;
        Ok(())
    }
}

impl Rule<Value> for Limit {
    fn describe(&self) -> String {
        String::new()
    }

    fn check(&self, value: &Value, names: &Names) -> Result<(), String> {
        match (self, value) {
            (Self::Range(least, most), _) => {
                value.as_f64().map_or(Ok(()), |number| (*least..=*most).check(&number, names))
            }
            (Self::Interval(least, most), _) => serde_json::from_value(value.clone())
                .map_or(Ok(()), |pair| Interval(*least..=*most).check(&pair, names)),
            (Self::Names(section), Value::String(name)) => names.require(intern(section), name),
            (Self::Names(_), Value::Array(items)) => {
                items.iter().try_for_each(|item| self.check(item, names))
            }
            _ => Ok(()),
        }
    }
}
