//! The file in which a game tells `npc-senses` what it has added to the library.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Faults, Member, Node, Shape};

const NEWEST_VERSION: u32 = 1;
const HEADER: &str =
    "// The game writes this for `npc-senses check` and `npc-senses lsp`. Do not edit it.\n";

/// Kinds of def, conditions, activities and built-in defs, as data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Schema {
    version: u32,
    /// The asset paths of def files that the game loads by name, whatever those names end in.
    pub files: Vec<String>,
    /// Each is a struct, under the name of its section.
    pub kinds: Vec<Member>,
    /// Each is an enum, whose variants are conditions.
    pub conditions: Vec<Shape>,
    /// Each is a struct.
    pub activities: Vec<Member>,
    /// Defs that are there without any file.
    pub built_in: Vec<BuiltInDefs>,
}

/// A text of built-in defs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuiltInDefs {
    /// What faults call it.
    pub name: String,
    /// As in a defs file.
    pub text: String,
}

impl Default for Schema {
    fn default() -> Self {
        let (files, kinds, conditions, activities, built_in) = Default::default();
        Self { version: NEWEST_VERSION, files, kinds, conditions, activities, built_in }
    }
}

impl Schema {
    /// What the file is called. It lies in the folder of the game's defs.
    pub const FILE_NAME: &str = "npc-senses.schema.ron";

    /// Reads the file.
    pub fn open(path: &Path) -> Result<Self, Faults> {
        let (file, mut faults) = (Node::open(path)?, Faults::default());
        let fields = file.fields(&mut faults);
        let field = |name: &str| fields.iter().find(|it| it.name == name).map(|it| &it.value);
        // A later format may have fields that this build would call unknown.
        field("version").map_or(Ok(()), |version| version.check_version(NEWEST_VERSION))?;
        faults.or(())?;
        let schema: Self = file.parse()?;
        let mut faults = Faults::default();
        let texts = field("built_in").map(|list| list.items(&mut faults)).unwrap_or_default();
        for (node, BuiltInDefs { name, text }) in texts.iter().zip(&schema.built_in) {
            faults.keep(Node::read(name, text.as_bytes()).map_err(|fault| node.fault(fault)));
        }
        faults.or(schema)
    }

    /// The text of the file.
    pub fn to_ron(&self) -> Result<String, ron::Error> {
        // One line for each field of a kind, so that a change shows as one in version control.
        let style = ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n");
        Ok(format!("{HEADER}{}\n", ron::ser::to_string_pretty(self, style)?))
    }
}
