//! The demo games, and the kit that they share. They use only the public API.

pub mod cover;
pub mod crowd;
pub mod kit;
pub mod sheep;
pub mod stealth;
pub mod town;
