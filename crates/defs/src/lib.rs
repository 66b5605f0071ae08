//! Reads named definitions ("defs") from RON: inheritance across files, range checks, and errors
//! that give file, line and cause. It knows no engine and no kind of def.
//!
//! ```
//! use bevy_npc_senses_defs::{Catalog, Node, def_kind};
//!
//! def_kind! {
//!     /// Something that rings.
//!     pub struct Bell in "bells" {
//!         /// Metres over which it is heard.
//!         range: f32 = 10.0 => 0.0..=100.0,
//!     }
//! }
//!
//! let mut catalog = Catalog::default();
//! catalog.add::<Bell>();
//! let file = Node::read("town.defs.ron", br#"(bells: {"church": (range: -1)})"#).unwrap();
//! let faults = catalog.resolve(&[], &[file]).unwrap_err();
//! assert_eq!(
//!     faults.to_string(),
//!     r#"town.defs.ron:1:28: `range` in "church" must be from 0 to 100, not -1"#
//! );
//! ```

mod catalog;
mod described;
mod docs;
mod fault;
pub mod file_name;
mod inherit;
mod kind;
mod layer;
mod node;
mod probe;
mod rule;
mod schema;
mod shape;
mod shaped;
mod source;
mod unsaved;

pub use catalog::{Catalog, Resolved};
pub use described::DescribedDef;
pub use docs::{Docs, Documented};
pub use fault::{Fault, Faults, did_you_mean};
pub use kind::{Def, FieldInfo};
pub use node::{Field, Node};
pub use rule::{Checked, Interval, Names, Rule};
pub use schema::{BuiltInDefs, Schema};
pub use shape::{Compound, Limit, Member, Shape};
pub use source::{MAX_FILE_BYTES, decode_text};
pub use unsaved::{Unsaved, with_unsaved};

#[doc(hidden)]
pub use {kind::support, macro_rules_attribute::apply};
