//! The names that files declare and use, and which of them a word can mean.

use std::{ops::Range, path::PathBuf, rc::Rc};

use bevy_npc_senses::scenario::FileKind;

use super::{
    grammar::Grammar,
    roles::{Group, Role},
    text::Text,
    words::{Word, words},
};

/// Where a text comes from.
#[derive(Clone, PartialEq)]
pub enum Origin {
    File(PathBuf),
    /// Built-in defs, by the name that faults give them.
    BuiltIn(String),
}

/// A string that has a role.
pub struct Mention {
    pub name: String,
    pub role: Role,
    pub span: Range<usize>,
    /// The end of what it declares.
    pub end: usize,
    /// The def that it lies in.
    pub def: Option<Rc<str>>,
}

/// One text, and the names in it.
pub struct Outline {
    pub origin: Origin,
    pub text: Text,
    pub mentions: Vec<Mention>,
}

impl Outline {
    pub fn new(origin: Origin, text: Text, kind: FileKind, grammar: &Grammar) -> Self {
        let strings =
            words(&text.content, kind, grammar).into_iter().filter(|it| it.token.is_string());
        let mention = |Word { token, role, end, def, .. }| {
            Some(Mention { name: token.value(), role: role?, span: token.span, end, def })
        };
        let mentions = strings.filter_map(mention).collect();
        Self { origin, text, mentions }
    }

    /// The section and the name of each def that it declares.
    pub fn declared_defs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.mentions.iter().filter_map(|it| match &it.role {
            Role::Declares(Group::Defs(section)) => Some((section.as_str(), it.name.as_str())),
            _ => None,
        })
    }
}

/// All that one file can refer to, with the built-in defs last.
pub struct Names(pub Vec<Rc<Outline>>);

impl Names {
    /// The declarations of each name that may stand at a word. Of two with one name, the first counts.
    pub fn in_reach(&self, word: &Word) -> Vec<(&Outline, &Mention)> {
        let groups = word.role.as_ref().map(Role::groups).unwrap_or_default();
        let declares = |it: &Mention| matches!(&it.role, Role::Declares(it) if groups.contains(it));
        let mut found: Vec<_> = self.mentions().filter(|(_, it)| declares(it)).collect();
        if let (Some(brain), [Group::States]) = (&word.def, &groups[..]) {
            let lineage = self.lineage(brain);
            let rank =
                |it: &Mention| lineage.iter().position(|name| it.def.as_deref() == Some(name));
            found.retain(|(_, it)| rank(it).is_some());
            found.sort_by_key(|(_, it)| rank(it));
        }
        found
    }

    /// Where the name that a word says is declared.
    pub fn declaration(&self, word: &Word) -> Option<(&Outline, &Mention)> {
        let name = word.token.is_string().then(|| word.token.value())?;
        let mut found = self.in_reach(word).into_iter().filter(|(_, it)| it.name == name);
        // A def that inherits from its own name amends the built-in one.
        let amends =
            matches!(word.role, Some(Role::Inherits(_))) && word.def.as_deref() == Some(&name);
        if amends { found.next_back() } else { found.next() }
    }

    fn mentions(&self) -> impl Iterator<Item = (&Outline, &Mention)> {
        self.0.iter().flat_map(|outline| outline.mentions.iter().map(|it| (&**outline, it)))
    }

    /// A brain, and then its ancestors.
    fn lineage<'a>(&'a self, brain: &'a str) -> Vec<&'a str> {
        /// As many as a def may have. It also ends a cycle.
        const MOST_ANCESTORS: usize = 64;
        let inherits = Role::Inherits("brains".into());
        let parent = |heir: &&str| {
            let mut links = self.mentions().map(|(_, it)| it).filter(|it| it.role == inherits);
            let link = links.find(|it| it.def.as_deref() == Some(heir) && it.name != *heir)?;
            Some(link.name.as_str())
        };
        std::iter::successors(Some(brain), parent).take(MOST_ANCESTORS + 1).collect()
    }
}
