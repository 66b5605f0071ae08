//! Places where the alarm is raised.

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    annotate::Annotations,
    defs::DefName,
    faction::Faction,
    navigation::{NavAgent, Paths},
    sim::{Poses, SimId, Who},
};

/// Once a faction has any panel, its alarm can be raised only at one that works.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[non_exhaustive]
pub struct AlarmPanel {
    /// The name of the faction whose alarm it raises.
    pub faction: DefName,
    /// False once it has been cut. Nobody knows that until they try it.
    pub working: bool,
}

/// A working panel of the guards'.
impl Default for AlarmPanel {
    fn default() -> Self {
        Self { faction: "guards".into(), working: true }
    }
}

/// Finds panels, for a behaviour.
#[derive(SystemParam)]
pub struct Panels<'w, 's> {
    panels: Query<'w, 's, (Entity, &'static SimId, &'static AlarmPanel)>,
    poses: Poses<'w, 's>,
}

impl Panels<'_, '_> {
    /// Each panel, its place and the faction whose it is, working or not, in no set order.
    pub fn iter(&self) -> impl Iterator<Item = (Who, Vec3, Faction)> {
        self.panels.iter().filter_map(|(entity, &id, panel)| {
            Some((Who { id, entity }, self.poses.of(entity)?.translation, Faction(panel.faction)))
        })
    }

    /// The faction whose alarm a panel raises, if it is there and works.
    pub fn try_out(&self, panel: Entity) -> Option<Faction> {
        let (.., panel) = self.panels.get(panel).ok()?;
        panel.working.then_some(Faction(panel.faction))
    }

    /// The panel with the shortest walk for an agent, among those that `suit`, and its place.
    pub fn nearest(
        &self,
        agent: &NavAgent,
        paths: &Paths,
        suit: impl Fn(Who, Faction) -> bool,
    ) -> Option<(Who, Vec3)> {
        let (mesh, here) = paths.navigation().mesh_for(agent).zip(agent.place())?;
        let walks = self.iter().filter(|it| suit(it.0, it.2)).filter_map(|(who, place, _)| {
            let goal = paths.standing_place(mesh, place, Some(here))?;
            let path = paths.find(agent, here.position, goal.position).ok()?;
            path.complete.then_some((FloatOrd(path.cost), who, place))
        });
        walks.min_by_key(|(length, who, _)| (*length, *who)).map(|(_, who, place)| (who, place))
    }
}

pub(super) fn annotate(panels: Panels, mut notes: ResMut<Annotations>) {
    let mut all: Vec<_> = panels.iter().collect();
    all.sort_by_key(|(who, ..)| *who);
    for (who, place, _) in all {
        let words = if panels.try_out(who.entity).is_some() { "panel" } else { "panel, cut" };
        notes.text(place, words, [239, 68, 68, 255]);
    }
}
