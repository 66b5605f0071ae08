//! Calling everyone off one target.

use bevy::prelude::*;

use super::Memory;
use crate::{interest::InterestPoint, save::entities_with};

/// Adds [`end_hunt`](Self::end_hunt) to `Commands`.
pub trait EndHunt {
    /// Has everyone forget `target`, and takes back its points and the calls about it. Despawning alone
    /// does not: characters hunt on for someone who has vanished. An alarm is ended through `Alarms`.
    #[doc(alias = "forget")]
    fn end_hunt(&mut self, target: Entity);
}

impl EndHunt for Commands<'_, '_> {
    fn end_hunt(&mut self, target: Entity) {
        self.queue(move |world: &mut World| {
            for perceiver in Vec::from_iter(entities_with::<Memory>(world)) {
                let memory = world.get_mut::<Memory>(perceiver).filter(|it| !it.is_blank());
                memory.into_iter().for_each(|mut memory| memory.forget(target));
            }
            for point in Vec::from_iter(entities_with::<InterestPoint>(world)) {
                if world.get::<InterestPoint>(point).is_some_and(|it| it.tells_of(target)) {
                    world.despawn(point);
                }
            }
        });
    }
}
