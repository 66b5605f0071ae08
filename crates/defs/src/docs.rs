//! Keeps the doc comments of fields and variants, which serde does not see, for an editor to show.

use std::collections::BTreeMap;

use crate::{Member, Shape};

/// A struct or enum that knows its members' doc comments. Implement it with
/// [`documented!`](crate::documented).
pub trait Documented {
    /// Each member's name and comment. A variant's field is called `Variant.field`.
    const DOCS: &[(&str, &str)];
}

/// The doc comments of several types, by their names in Rust.
#[derive(Clone, Debug, Default)]
pub struct Docs(BTreeMap<&'static str, &'static [(&'static str, &'static str)]>);

impl Docs {
    /// Adds those of `T`.
    pub fn add<T: Documented>(&mut self) -> &mut Self {
        self.0.insert(std::any::type_name::<T>(), T::DOCS);
        self
    }

    pub(crate) fn fill(&self, rust_type: &str, member: &mut Member) {
        let Some(docs) = self.0.get(rust_type) else { return };
        let find = |name: &str| docs.iter().find(|it| it.0 == name).map_or("", |it| it.1.trim());
        member.doc = find(&member.name).to_owned();
        if let Shape::Struct(variant) = &mut member.shape
            && variant.rust_type.is_empty()
        {
            for field in &mut variant.members {
                field.doc = find(&format!("{}.{}", member.name, field.name)).to_owned();
            }
        }
    }
}

/// Declares a struct or an enum as it is written, and implements [`Documented`] for it.
///
/// ```
/// use bevy_npc_senses_defs::{Documented, documented};
///
/// documented! {
///     enum Supplies {
///         /// It has fewer rounds than this.
///         AmmoUnder(u32),
///     }
/// }
/// assert_eq!(Supplies::DOCS, [("AmmoUnder", " It has fewer rounds than this.")]);
/// ```
#[macro_export]
macro_rules! documented {
    ($($item:tt)*) => {
        $($item)*
        $crate::implement_documented! { $($item)* }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! implement_documented {
    (
        $(#[$meta:meta])* $vis:vis struct $name:ident {
            $($(#[$($about:tt)*])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
    ) => {
        impl $crate::Documented for $name {
            const DOCS: &[(&str, &str)] =
                &[$((stringify!($field), concat!($($crate::doc_line!($($about)*)),*))),*];
        }
    };
    (
        $(#[$meta:meta])* $vis:vis enum $name:ident {
            $(
                $(#[$($about:tt)*])* $variant:ident
                $(($($items:tt)*))?
                $({ $($(#[$($about_field:tt)*])* $field:ident: $type:ty),* $(,)? })?
                $(= $number:expr)?
            ),* $(,)?
        }
    ) => {
        impl $crate::Documented for $name {
            const DOCS: &[(&str, &str)] = &[$(
                (stringify!($variant), concat!($($crate::doc_line!($($about)*)),*)),
                $($((
                    concat!(stringify!($variant), ".", stringify!($field)),
                    concat!($($crate::doc_line!($($about_field)*)),*),
                ),)*)?
            )*];
        }
    };
}

/// The text of an attribute that is a doc comment, and nothing for any other.
#[doc(hidden)]
#[macro_export]
macro_rules! doc_line {
    (doc = $line:literal) => {
        $line
    };
    ($($other:tt)*) => {
        ""
    };
}
