//! Which of a folder's files hold defs. A game and `npc-senses check` both go by this.

use std::path::Path;

use crate::Fault;

/// Whether a file holds defs: it is called `*.defs.ron` or `defs.ron`, in any case, and is not hidden.
pub fn is_defs(path: &Path) -> bool {
    !is_hidden(path) && dotted_name(path).ends_with(".defs.ron")
}

/// Whether the name of a file or folder starts with a dot, as those of editors' locks and backups do.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A warning for a file that is passed over, but was probably meant to hold defs: `a.def.ron`,
/// `a.defs`, `a.defs.ron.txt`, or a plain `a.ron` under a folder called `defs`.
pub fn misnamed(path: &Path) -> Option<Fault> {
    let name = dotted_name(path);
    let is_near = [".def.ron", ".defs", ".defs.ron.txt"].iter().any(|end| name.ends_with(end));
    let is_plain_ron = name[1..].strip_suffix(".ron").is_some_and(|stem| !stem.contains('.'));
    let is_among_defs = path.iter().any(|folder| folder.eq_ignore_ascii_case("defs"));
    let cause = "is passed over; if it holds defs, end its name in `.defs.ron`";
    (!is_defs(path) && (is_near || is_plain_ron && is_among_defs))
        .then(|| Fault::in_file(path.display(), cause))
}

/// In lower case, with a dot in front so that a whole name counts as an ending.
fn dotted_name(path: &Path) -> String {
    format!(".{}", path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())
}
