//! Which strings give something a name, and which refer to one.
//!
//! A def's field says so itself, by its rule `named`. To serde, the rest are all just text.

use std::rc::Rc;

use bevy_npc_senses::scenario::{FileKind, section_of_actor};
use bevy_npc_senses_defs::{Limit, Member};

/// What `Teleport` and `Despawn` act on.
const MOVABLE: [&str; 6] = ["actors", "doors", "boxes", "lamps", "panels", "props"];
/// The kinds of actor whose defs a brain's `def` may name.
const CHARACTERS: [&str; 5] = ["Guard", "Gunman", "Civilian", "Sheep", "Wolf"];

/// A set of names.
#[derive(Clone, Debug, PartialEq)]
pub enum Group {
    /// The defs of a section.
    Defs(String),
    /// One of the lists in a level or a scenario, such as `doors`.
    Things(String),
    /// The states of a brain.
    States,
    /// Names that exist by being used: needs, flags and keys.
    Free(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Declares(Group),
    /// It is a name from any of these.
    Refers(Vec<Group>),
    /// It is the parent of a def in this section.
    Inherits(String),
    /// It is what a layer changes in this section: a def, or `"*"`.
    Changes(String),
    /// It is a need, or one of a schedule's own duties.
    Duty,
    /// It is the name of a file beside this one.
    File(FileKind),
}

impl Role {
    pub fn groups(&self) -> Vec<Group> {
        match self {
            Self::Declares(group) => vec![group.clone()],
            Self::Refers(groups) => groups.clone(),
            Self::Inherits(section) | Self::Changes(section) => vec![Group::Defs(section.clone())],
            Self::Duty => vec![Group::Free("needs")],
            Self::File(_) => Vec::new(),
        }
    }

    /// The names that it takes although nothing declares them, each with its meaning.
    pub fn fixed_names(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Changes(_) => &[("*", "Every def of the section.")],
            Self::Duty => &[
                ("post", "It holds its post."),
                ("patrol", "It walks its patrol."),
                ("free", "It does what its brain does by itself."),
            ],
            Self::Refers(groups) if groups == &[Group::States] => {
                &[("Down", "The state of one who is knocked out or dead. Every brain has it.")]
            }
            _ => &[],
        }
    }
}

/// The way from the top of a file to a value.
pub struct Trail<'a> {
    file: FileKind,
    pub members: Vec<&'a Member>,
    pub def: Option<Rc<str>>,
    pub index_in_tuple: usize,
    /// The `kind` in the same brackets, which tells what an actor's `def` is.
    pub kind_beside: Option<&'a str>,
}

impl<'a> Trail<'a> {
    pub fn new(file: FileKind) -> Self {
        Self { file, members: Vec::new(), def: None, index_in_tuple: 0, kind_beside: None }
    }

    /// Whether the keys here are the names of defs.
    pub fn is_in_section(&self) -> bool {
        matches!(self.role_of_key(), Some(Role::Declares(Group::Defs(_)) | Role::Changes(_)))
    }

    pub fn role_of_key(&self) -> Option<Role> {
        let (FileKind::Defs, path) = self.path() else { return None };
        match path[..] {
            [section] => Some(Role::Declares(Group::Defs(section.into()))),
            ["layers", section] => Some(Role::Changes(section.into())),
            [.., "brains", "states"] => Some(Role::Declares(Group::States)),
            _ => None,
        }
    }

    pub fn role_of_value(&self) -> Option<Role> {
        if let Limit::Names(section) = &self.members.last()?.limit {
            return defs(section);
        }
        match self.path() {
            (FileKind::Defs, path) => self.in_defs(path.strip_prefix(&["layers"]).unwrap_or(&path)),
            (FileKind::Level, path) => in_level(&path),
            (_, path) => self.in_scenario(&path),
        }
    }

    /// The members' names. Defs or a level within a scenario count as a file of their own.
    fn path(&self) -> (FileKind, Vec<&'a str>) {
        let path: Vec<_> = self.members.iter().map(|member| member.name.as_str()).collect();
        match (self.file, &path[..]) {
            (FileKind::Scenario, ["defs", rest @ ..]) => (FileKind::Defs, rest.to_vec()),
            (FileKind::Scenario, ["level", rest @ ..]) => (FileKind::Level, rest.to_vec()),
            _ => (self.file, path),
        }
    }

    fn in_defs(&self, path: &[&str]) -> Option<Role> {
        match *path {
            [] => Some(Role::File(FileKind::Defs)),
            [section, "inherit"] => Some(Role::Inherits(section.into())),
            ["brains", "def"] => {
                let sections = CHARACTERS.into_iter().filter_map(section_of_actor);
                Some(Role::Refers(sections.map(|it| Group::Defs(it.into())).collect()))
            }
            ["brains", "start"]
            | ["brains", .., "rules" | "instead", "to"]
            | ["brains", .., "In"] => Some(Role::Refers(vec![Group::States])),
            ["brains", "states", "runs"] => defs("brains"),
            ["brains", .., "Place"] => defs("places"),
            ["brains", .., "TaskIs"] => defs("interests"),
            ["brains", .., "SetFlag"] => Some(Role::Declares(Group::Free("flags"))),
            ["brains", .., "Flag" | "ClearFlag"] => Some(Role::Refers(vec![Group::Free("flags")])),
            ["brains", .., "DutyIs"] => Some(Role::Duty),
            ["schedules", "day"] if self.index_in_tuple == 1 => Some(Role::Duty),
            ["interests", "need"] => Some(Role::Declares(Group::Free("needs"))),
            _ => None,
        }
    }

    fn in_scenario(&self, path: &[&str]) -> Option<Role> {
        match *path {
            [list @ ("actors" | "parts"), "name"] => {
                Some(Role::Declares(Group::Things(list.into())))
            }
            ["actors", "def"] => defs(section_of_actor(self.kind_beside?)?),
            ["actors", "brain"] => defs("brains"),
            ["actors", "schedule"] => defs("schedules"),
            ["actors", "talk"] => defs("talks"),
            [.., "faction" | "disguise"] => defs("factions"),
            [.., "key" | "keys"] => Some(Role::Refers(vec![Group::Free("keys")])),
            [.., "def"] => defs("interests"),
            [.., "Crime", "kind"] => defs("crimes"),
            [.., "SetLayer", "name"] => defs("layers"),
            [.., "SetDoor", "name"] => things(&["doors"]),
            [.., "SetLamp", "name"] => things(&["lamps"]),
            [.., "SetPanel", "name"] => things(&["panels"]),
            [.., "SetOpening", "name"] => things(&["openings"]),
            [.., "Teleport" | "Despawn", "name"] => things(&MOVABLE),
            [.., "part"] => things(&["parts"]),
            [.., "name" | "by" | "against" | "leader" | "actor" | "target"] => things(&["actors"]),
            [.., "State", "state"] => Some(Role::Refers(vec![Group::States])),
            _ => None,
        }
    }
}

fn in_level(path: &[&str]) -> Option<Role> {
    match *path {
        [] => Some(Role::File(FileKind::Level)),
        ["mesh"] => Some(Role::File(FileKind::Mesh)),
        ["stairs", "name"] => Some(Role::Declares(Group::Things("boxes".into()))),
        [list, "name"] => Some(Role::Declares(Group::Things(list.into()))),
        ["doors", "key"] => Some(Role::Declares(Group::Free("keys"))),
        ["props", "def"] => defs("interests"),
        ["areas", "restricted_to"] => defs("factions"),
        _ => None,
    }
}

fn defs(section: &str) -> Option<Role> {
    Some(Role::Refers(vec![Group::Defs(section.into())]))
}

fn things(lists: &[&str]) -> Option<Role> {
    Some(Role::Refers(lists.iter().map(|list| Group::Things((*list).into())).collect()))
}
