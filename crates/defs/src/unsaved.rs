//! Lets an editor's unsaved text stand in for files, wherever a reader follows a name to one.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Texts by their files' real paths, with symbolic links followed.
pub type Unsaved = BTreeMap<PathBuf, Arc<str>>;

thread_local! {
    static UNSAVED: RefCell<Unsaved> = const { RefCell::new(Unsaved::new()) };
}

/// While `read` runs, [`Node::open`](crate::Node::open) on this thread takes these texts in place of
/// what is on disk.
pub fn with_unsaved<T>(texts: Unsaved, read: impl FnOnce() -> T) -> T {
    let before = UNSAVED.replace(texts);
    let result = read();
    UNSAVED.set(before);
    result
}

pub(crate) fn text_of(path: &Path) -> Option<Arc<str>> {
    UNSAVED.with_borrow(|texts| {
        if texts.is_empty() {
            return None;
        }
        texts.get(path).or_else(|| texts.get(&path.canonicalize().ok()?)).cloned()
    })
}
