//! Houses whose insides are there only while the player is near.

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    save::{UnloadPart, WorldPart},
};

use super::{
    MarketDef, Purse, cast,
    def::{FolkDef, HouseDef},
};
use crate::kit::{InRound, Layout, Player, Story};

pub(super) fn stream(
    player: Single<&Transform, With<Player>>,
    loaded: Query<(Entity, &WorldPart)>,
    (layout, defs): (Res<Layout>, Res<Defs>),
    mut story: ResMut<Story>,
    mut commands: Commands,
) {
    let (near, far) = MarketDef::of(&defs).house_range;
    for (name, house) in defs.of::<HouseDef>().iter() {
        let Some(middle) = layout.marker(name.as_str()).map(|it| it.at) else { continue };
        let distance = middle.distance(player.translation);
        match loaded.iter().find(|(_, part)| part.name == name.as_str()) {
            Some((root, _)) if distance > far.max(near) => {
                commands.unload_part(root);
                story.tell(format!("The {name} is unloaded."));
            }
            None if distance < near => {
                // It is always spawned as it was authored. The library gives it back what play has changed.
                let root = commands
                    .spawn((WorldPart::new(name.as_str(), middle, house.size), InRound))
                    .id();
                let inside = |name: &str, place: Vec3| {
                    (
                        Name::new(name.to_owned()),
                        Transform::from_translation(middle + place),
                        ChildOf(root),
                    )
                };
                for &(def, place) in &house.props {
                    commands.spawn((Prop::from_def(def), inside(def.as_str(), place)));
                }
                commands.spawn((Lamp::default(), inside("candle", Vec3::Y * 2.5)));
                house
                    .purse
                    .into_iter()
                    .for_each(|place| _ = commands.spawn((Purse, inside("purse", place))));
                for (folk, def) in defs.of::<FolkDef>().iter().filter(|it| it.1.at == name.as_str())
                {
                    let residents = cast::spawn_folk(folk, def, &layout, &mut commands);
                    commands.entity(root).add_children(&residents);
                }
                story.tell(format!("The {name} is loaded."));
            }
            _ => {}
        }
    }
}
