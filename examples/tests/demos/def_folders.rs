//! Which of a demo's def files are loaded.

use std::fs;

use bevy_npc_senses::prelude::*;
use npc_senses_demos::{
    kit::{Game, Options},
    sheep::SheepDemo,
};

#[test]
fn rules_in_a_subfolder_are_loaded() {
    let (usual, copy) = (Options::default().assets_folder(), tempfile::tempdir().unwrap());
    for (from, to) in [
        ("levels/sheep.level.ron", "levels"),
        ("levels/sheep_pasture.obj", "levels"),
        ("defs/sheep/farm.defs.ron", "defs/sheep/animals"),
        ("defs/sheep/game.rules.ron", "defs/sheep/rules/easy"),
    ] {
        let (from, to) = (usual.join(from), copy.path().join(to));
        fs::create_dir_all(&to).unwrap();
        fs::copy(&from, to.join(from.file_name().unwrap())).unwrap();
    }
    // The usual farm is built in too, so only a new one shows that the folder was read.
    let extra = copy.path().join("defs/sheep/rules/easy/extra.rules.ron");
    fs::write(extra, r#"(farms: {"extra": (bullets: 9)})"#).unwrap();
    let options = Options { assets: Some(copy.path().to_owned()), ..Options::default() };
    let game = Game::<SheepDemo>::new(options);
    let defs = game.world().resource::<Defs>();
    assert_eq!(defs.faults().to_string(), "");
    assert!(defs.names("farms").into_iter().any(|name| name == "extra"));
}
