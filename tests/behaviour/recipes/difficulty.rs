use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::Loaded};

/// The name of a layer, or `None` for normal difficulty. Set it from your menu.
#[derive(Resource, Default)]
pub struct Difficulty(pub Option<&'static str>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Difficulty>()
        .add_systems(FixedPreUpdate, apply.run_if(resource_changed::<Difficulty>))
        // A load brings back the layers that were on when it was saved. This lets the menu win.
        .add_observer(|_: On<Loaded>, mut chosen: ResMut<Difficulty>| chosen.set_changed());
}

fn apply(chosen: Res<Difficulty>, mut defs: ResMut<Defs>) {
    for layer in ["easy", "hard"] {
        if let Err(faults) = defs.set_layer(layer, chosen.0 == Some(layer)) {
            error!("{faults}");
        }
    }
}
