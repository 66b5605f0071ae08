//! The plugin's modules import one way, and keep what is to be in one place there.

use std::path::{Path, PathBuf};

/// Lowest first. A module imports only from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["problems"],
    &["defs", "physics"],
    &["sim"],
    &["save", "faction"],
    &["door"],
    &["walls"],
    &["navigation", "memory"],
    &["verdict"],
    &["interest", "annotate"],
    &["light"],
    &["senses", "machine"],
    &["attention", "authoring", "firing_line", "alarm"],
    &["routine", "leader"],
    &["places"],
    &["combat"],
    &["why", "animation", "evidence", "bark"],
    &["brain", "network"],
    &["props", "crime"],
    &["schedule"],
    &["talk"],
    &["activities"],
    &["guard", "civilian", "companion", "cover", "flock", "diagnostics", "recorder", "debug"],
    &["audit"],
    &["scenario"],
];

/// The folders of `src`, lowest first.
const FOLDERS: [&str; 8] =
    ["core", "world", "movement", "perception", "decision", "activities", "characters", "tools"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/bevy_npc_senses/src")
}

/// Each source file's top-level module and its path from there, with its code but not its comments.
pub fn sources() -> Vec<(String, PathBuf, String)> {
    let (mut found, mut paths) = (Vec::new(), vec![root()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("lib.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let path = path.strip_prefix(root()).unwrap();
            let path: PathBuf =
                path.iter().skip(usize::from(!path.starts_with("activities"))).collect();
            let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
            found.push((module.to_string_lossy().into_owned(), path, code.collect()));
        }
    }
    found
}

/// The first name of each path after `prefix`, as `a` and `d` in `crate::{a::{b, c}, d}`.
fn imports<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let word = |text: &'a str| {
        text.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
    };
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.push(word(rest));
        let mut depth = 0;
        for (index, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| name.starts_with(char::is_lowercase));
    names
}

#[test]
fn imports_point_down() {
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|row| row.contains(&module));
        found.unwrap_or_else(|| panic!("give `{module}` a layer"))
    };
    let folder = |module: &str| {
        let holds = |it: &&str| {
            *it == module
                || [module.to_owned(), format!("{module}.rs")]
                    .iter()
                    .any(|name| root().join(it).join(name).exists())
        };
        FOLDERS.iter().position(holds).unwrap()
    };
    let mut count = 0;
    for (module, path, code) in sources() {
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for used in ["crate::", &"super::".repeat(depth)].map(|root| imports(&code, root)).concat()
        {
            assert!(used == module || layer(used) < layer(&module), "{path:?} imports `{used}`");
            assert!(
                folder(used) <= folder(&module),
                "{path:?} imports `{used}`, from a higher folder"
            );
            count += 1;
        }
    }
    assert!(count > 300, "only {count} imports were found");
}

#[test]
fn physics_and_relations_each_have_one_home() {
    let users = |text: &str| {
        let found = sources().into_iter().filter(|(.., code)| code.contains(text));
        found.map(|(module, ..)| module).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(users("bevy_rapier3d"), ["physics".into()].into());
    assert_eq!(users("avian3d"), ["physics".into()].into());
    assert_eq!(users(".relation("), ["faction".into()].into());
}
