//! The demos, played headless by their scripted players.

mod cover;
mod sheep;
mod stealth;
mod threads;
