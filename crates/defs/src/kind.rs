//! Kinds of def. Each field is declared once, with its doc, default and rule.

use crate::{Fault, Faults, Field, Limit, Names, Node, Shape};

/// A kind of def. Implement it with [`def_kind!`](crate::def_kind).
pub trait Def: Clone + Default + Send + Sync + 'static {
    /// The section of a defs file that holds this kind.
    const SECTION: &'static str;
    /// What the kind is for, which an editor shows.
    const DOC: &str = "";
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
    /// The allowed values, as far as data can say.
    pub limit: Limit,
    /// Finds what may be written for it.
    pub shape: fn() -> Shape,
}

/// Declares a kind of def: a struct of public fields, its defaults and its [`Def`] impl.
///
/// A field is `name: Type = default`, optionally followed by `=> rule` (see [`Rule`](crate::Rule)).
/// Its type must implement serde's traits. The [crate's front page](crate) has an example.
#[macro_export]
macro_rules! def_kind {
    (
        $(#[$($meta:tt)*])*
        $vis:vis struct $kind:ident in $section:literal {
            $($(#[doc = $doc:literal])* $field:ident: $type:ty = $default:expr $(=> $rule:expr)?),* $(,)?
        }
    ) => {
        $(#[$($meta)*])*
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
            const DOC: &'static str = concat!($($crate::doc_line!($($meta)*)),*);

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

    use crate::{Fault, Field, FieldInfo, Names, Rule, Shape};

    pub fn read<T: DeserializeOwned>(
        def_name: &str,
        field: &Field,
        names: &Names,
        rules: &[&dyn Rule<T>],
    ) -> Result<T, Fault> {
        checked(def_name, field, field.value.parse(), names, rules)
    }

    pub(crate) fn checked<T>(
        def_name: &str,
        field: &Field,
        parsed: Result<T, Fault>,
        names: &Names,
        rules: &[&dyn Rule<T>],
    ) -> Result<T, Fault> {
        let subject = format!("`{}` in \"{def_name}\"", field.name);
        let value = parsed.map_err(|mut fault| {
            fault.message = format!("{subject}: {}", fault.message);
            fault
        })?;
        for rule in rules {
            rule.check(&value, names)
                .map_err(|rest| field.value.fault(format!("{subject} {rest}")))?;
        }
        Ok(value)
    }

    pub fn describe<T: Serialize + DeserializeOwned>(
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
            limit: rules.first().map(|rule| rule.limit()).unwrap_or_default(),
            shape: Shape::of::<T>,
        }
    }
}
