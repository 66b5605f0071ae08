//! The manual is true to the source, its links lead somewhere, and its pages stay short.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

/// Ten minutes' reading.
const MOST_WORDS: usize = 2200;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<PathBuf> {
    let (mut pages, mut folders) = (vec![root().join("README.md")], vec![root().join("docs")]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    pages
}

/// Set `UPDATE_DOCS=1` to rewrite the page.
fn assert_page_is(name: &str, text: &str) {
    let path = root().join("docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(read(&path) == text, "docs/{name} is out of date; run the tests with UPDATE_DOCS=1");
}

#[test]
fn it_lists_every_field_and_built_in_def_as_they_are() {
    let mut index = String::from(
        "# Def fields\n\nEach kind of def, with a link to its fields, and the values of the defs that are built in. Any def may also have\n`inherit`. A test generates these pages from the source; run the tests with `UPDATE_DOCS=1` to rewrite them.\n",
    );
    let mut stage = Stage::bare();
    let defs = stage.tick().world().resource::<Defs>();
    let built_in: serde_json::Value = serde_json::from_str(&defs.to_json()).unwrap();
    for (section, fields) in defs.schema() {
        let mut page = format!(
            "# The fields of `{section}`\n\n[Def fields](../def-fields.md#{section}) has the built-in defs of this kind.\n\n| Field | Default | Allowed | Meaning |\n|---|---|---|---|\n"
        );
        for field in &fields {
            assert!(!field.doc.is_empty(), "`{}` in `{section}` has no documentation", field.name);
            page += &format!(
                "| `{}` | `{}` | {} | {} |\n",
                field.name, field.ron, field.allowed, field.doc
            );
        }
        assert_page_is(&format!("def-fields/{section}.md"), &page);

        index += &format!(
            "\n## `{section}`\n\n[Its fields and their defaults](def-fields/{section}.md)\n\n| Built in | Differs from the defaults in, as JSON |\n|---|---|\n"
        );
        for name in defs.names(section) {
            let values = fields.iter().map(|field| (field, &built_in[section][name][field.name]));
            let own = values.filter(|(field, value)| field.json != **value);
            let own: Vec<_> =
                own.map(|(field, value)| format!("`{}: {value}`", field.name)).collect();
            index += &format!("| `{name}` | {} |\n", own.join(", "));
        }
    }
    assert_page_is("def-fields.md", &index);
}

#[test]
fn it_lists_every_field_of_each_activity() {
    let mut page = String::from(
        "# The fields of activities\n\n[Brains](../brains.md#activities) says what each activity does. A field that a state leaves out is taken from the\nbrain's `def`, by the same name or by the one in brackets. If the def has no such field, it is the default.\n",
    );
    for (activity, fields) in bevy_npc_senses::brain::activity_schema(Stage::bare().world()) {
        if fields.is_empty() {
            continue;
        }
        page += &format!("\n## `{activity}`\n\n| Field | Default | Meaning |\n|---|---|---|\n");
        // The rest of an activity that has steps is a whole kind of def, which has its own page.
        let listed = if fields[0].0.name == "step" { 1 } else { fields.len() };
        for (field, in_def) in fields.into_iter().take(listed) {
            let other = if in_def == field.name { String::new() } else { format!(" (`{in_def}`)") };
            page += &format!("| `{}`{other} | `{}` | {} |\n", field.name, field.ron, field.doc);
        }
    }
    assert_page_is("def-fields/activities.md", &page);
}

#[test]
fn no_page_takes_over_ten_minutes_to_read() {
    for page in pages() {
        let text = read(&page);
        let words = text.split_whitespace().filter(|it| it.contains(char::is_alphanumeric)).count();
        assert!(words <= MOST_WORDS, "{} has {words} words", page.display());
    }
}

#[test]
fn every_line_that_depends_on_the_library_gives_it_a_physics_engine() {
    for page in pages() {
        for line in read(&page).lines().filter(|it| it.starts_with("bevy_npc_senses = ")) {
            let names_one = line.contains("\"rapier\"") || line.contains("\"avian\"");
            assert!(names_one || !line.contains("default-features = false"), "{page:?}: {line}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchors = |page: &Path| -> Vec<String> {
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        let anchor = |line: &str| line.chars().filter(is_kept).collect::<String>().to_lowercase();
        let text = read(page);
        let headings = text.lines().filter(|line| line.starts_with('#'));
        headings.map(|line| anchor(line).trim().replace(' ', "-")).collect()
    };
    let mut followed = 0;
    for page in pages().into_iter().chain([root().join("CHANGELOG.md")]) {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists()
                && (heading.is_empty() || anchors(&target).contains(&heading.into()));
            assert!(is_there, "{} links to {link}, which is not there", page.display());
            followed += 1;
        }
    }
    assert!(followed > 100);
}

#[test]
fn the_blender_pages_code_is_that_of_the_example_which_is_tested() {
    let [page, example] =
        ["docs/blender.md", "examples/blender_level.rs"].map(|it| read(&root().join(it)));
    let code = page[page.find("fn solidify").unwrap()..].split("```").next().unwrap();
    assert!(code.lines().count() > 8 && example.contains(code.replace("\n   ", "\n").trim()));
}

#[test]
fn a_term_from_another_engine_leads_to_its_page_and_its_type() {
    let terms = [
        ("vision cone", "senses.md", "Zone`"),
        ("field of view", "senses.md", "Zone`"),
        ("ORCA", "navigation.md", "NavAgent`"),
        ("elevator", "getting-about.md", "Platform`"),
        ("flashlight", "stealth.md", "Torch`"),
        ("behaviour tree", "brains.md", "Brain`"),
        ("smart object", "town-life.md", "Prop`"),
        ("EQS", "places.md", "PlaceSeeker`"),
    ];
    for index in ["README.md", "docs/concepts.md"] {
        let text = read(&root().join(index));
        for (term, page, item) in terms {
            let leads_there = |row: &str| [term, page, item].iter().all(|it| row.contains(it));
            assert!(text.lines().any(leads_there), "no row of {index} leads from {term} to {page}");
        }
    }
}
