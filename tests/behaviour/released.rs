//! What the first release wrote or read still loads: saves, scenes, defs, levels and scenarios.

mod files;
mod levels;
mod saves;
mod scenes;

use bevy::prelude::*;
use bevy_npc_senses::save::Snapshot;
use npc_senses_tests::*;

pub use self::levels::level_of;
use self::levels::released_file;

/// The names of the saves that the release wrote.
pub const SAVES: [&str; 5] = ["version-1", "mid-fight", "mid-search", "mid-hunt", "mid-bake"];

/// One of [`SAVES`].
pub fn fixture(name: &str) -> Snapshot {
    Snapshot::read(released_file(&format!("{name}.snapshot.ron"))).unwrap()
}

fn text_of(file: &str) -> String {
    std::fs::read_to_string(released_file(file)).unwrap()
}

#[track_caller]
fn named<const N: usize>(stage: &mut Stage, names: [&str; N]) -> [Entity; N] {
    let mut query = stage.world().query::<(Entity, &Name)>();
    names.map(|wanted| {
        let all = query.iter(stage.app.world()).filter(|(_, name)| name.as_str() == wanted);
        let found: Vec<_> = all.map(|(entity, _)| entity).collect();
        assert_eq!(found.len(), 1, "entities called {wanted}");
        found[0]
    })
}
