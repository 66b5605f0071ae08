//! The language server, driven as an editor would.

mod editor;
mod faults;
mod help;
mod own_kinds;
mod protocol;
