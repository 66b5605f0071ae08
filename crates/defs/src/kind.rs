//! Kinds of def. Each field is declared once, with its doc, default and rule.

use crate::{Fault, Faults, Field, Names, Node};

/// A kind of def. Implement it with [`def_kind!`](crate::def_kind).
pub trait Def: Clone + Default + Send + Sync + 'static {
    /// The section of a defs file that holds this kind.
    const SECTION: &'static str;
    /// The fields whose values an heir adds to, where it replaces those of others.
    const ADDS_UP: &[&str] = &[];

    /// Every field, in the order declared, with this def's values.
    fn fields(&self) -> Vec<FieldInfo>;

    /// Overrides one field of the def called `def_name`.
    fn set(&mut self, def_name: &str, field: &Field, names: &Names) -> Result<(), Fault>;

    /// Checks what no one field can tell, once all are set. `key` is where its name is written.
    fn check(&self, _key: &Node, _names: &Names, _faults: &mut Faults, _warnings: &mut Faults) {}

    /// Checks what no one def can tell, once all of its section are known.
    fn check_all(_defs: &std::collections::BTreeMap<String, Self>, _faults: &mut Faults) {}
}

/// One field of a def, described.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// Its name in RON.
    pub name: &'static str,
    /// Its documentation, on one line.
    pub doc: String,
    /// The allowed values; empty if its type says it all.
    pub allowed: String,
    /// Its value as RON.
    pub ron: String,
    /// Its value as JSON.
    pub json: serde_json::Value,
}

/// Declares a kind of def: a struct of public fields, its defaults and its [`Def`] impl.
///
/// A field is `name: Type = default`, optionally followed by `=> rule` (see [`Rule`](crate::Rule)).
/// Its type must implement serde's traits. The [crate's front page](crate) has an example.
#[macro_export]
macro_rules! def_kind {
    (
        $(#[$meta:meta])*
        $vis:vis struct $kind:ident in $section:literal {
            $($(#[doc = $doc:literal])* $field:ident: $type:ty = $default:expr $(=> $rule:expr)?),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $vis struct $kind {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl ::core::default::Default for $kind {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::Def for $kind {
            const SECTION: &'static str = $section;

            fn fields(&self) -> ::std::vec::Vec<$crate::FieldInfo> {
                ::std::vec![$($crate::support::describe(
                    stringify!($field),
                    concat!($($doc),*),
                    &self.$field,
                    &[$(&$rule)?],
                )),*]
            }

            fn set(
                &mut self,
                def_name: &str,
                field: &$crate::Field,
                names: &$crate::Names,
            ) -> ::core::result::Result<(), $crate::Fault> {
                // A kind may have no fields.
let _ = names;
                match field.name.as_str() {
                    $(stringify!($field) => {
                        self.$field = $crate::support::read::<$type>(def_name, field, names, &[$(&$rule)?])?;
                        Ok(())
                    })*
                    _ => {
                        let known = ["inherit", $(stringify!($field)),*];
                        Err(field.unknown(&::std::format!("\"{def_name}\""), known))
                    }
                }
            }
        }
    };
}

/// What the macro expands to.
#[expect(missing_docs, reason = "only the macro calls these")]
pub mod support {
    use serde::{Serialize, de::DeserializeOwned};

    use crate::{Fault, Field, FieldInfo, Names, Rule};

    pub fn read<T: DeserializeOwned>(
        def_name: &str,
        field: &Field,
        names: &Names,
        rules: &[&dyn Rule<T>],
    ) -> Result<T, Fault> {
        let subject = format!("`{}` in \"{def_name}\"", field.name);
        let value = field.value.parse().map_err(|mut fault| {
            fault.message = format!("{subject}: {}", fault.message);
            fault
        })?;
        for rule in rules {
            rule.check(&value, names)
                .map_err(|rest| field.value.fault(format!("{subject} {rest}")))?;
        }
        Ok(value)
    }

    pub fn describe<T: Serialize>(
        name: &'static str,
        doc: &str,
        value: &T,
        rules: &[&dyn Rule<T>],
    ) -> FieldInfo {
        let one_line = ron::ser::PrettyConfig::new().depth_limit(0);
        // By way of text, so that an `f32` keeps its short decimal form.
        let json = serde_json::to_string(value).and_then(|text| serde_json::from_str(&text));
        FieldInfo {
            name,
            doc: doc.trim().to_owned(),
            allowed: rules.iter().map(|rule| rule.describe()).collect(),
            ron: ron::ser::to_string_pretty(value, one_line).unwrap_or_default(),
            json: json.unwrap_or_default(),
        }
    }
}
