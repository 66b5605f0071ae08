//! The demos, played headless by their scripted players.

mod blender;
mod cover;
mod def_folders;
mod fitting_in;
mod sheep;
mod sound;
mod stealth;
mod threads;
mod town;
mod tutorial;
