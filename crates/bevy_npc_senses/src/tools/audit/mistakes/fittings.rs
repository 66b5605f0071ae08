//! Panels, hiding places and doors that nobody can use.

use bevy::prelude::*;
use bevy_npc_senses_nav::{DoorId, Doorway, Scratch};

use super::Inspector;
use crate::{
    audit::{
        ground::{DOOR_ROOM, STOREY, sides_of},
        name_of,
        ways::OnFoot,
        written,
    },
    navigation::{Motion, NavAgent},
    sim::Pose,
};

/// Metres by which a panel may be sunk into its wall.
const FLUSH: f32 = 0.06;

impl Inspector<'_, '_> {
    /// Panels and hiding places.
    pub(super) fn places(&self) -> impl Iterator<Item = (Entity, String)> {
        let walkers = || self.guards.iter().filter(|(_, agent)| agent.motion != Motion::Rooted);
        self.places.iter().filter_map(move |(entity, is_panel)| {
            let place = self.poses.of(entity)?.translation;
            let is_cut_off = |(pose, agent): (&Pose, &NavAgent)| {
                self.walk(agent, pose.position(), place).is_none()
            };
            let fault = match is_panel.then(|| self.wall_round(entity, place)).flatten() {
                Some(wall) => format!("is inside {}", name_of(wall, &self.names)),
                None if walkers().next().is_some() && walkers().all(is_cut_off) => {
                    "cannot be reached by any guard".to_owned()
                }
                None => return None,
            };
            Some((entity, format!("at {} {fault}", written(place))))
        })
    }

    /// What a panel is buried in on every side, other than its own colliders.
    fn wall_round(&self, panel: Entity, place: Vec3) -> Option<Entity> {
        let is_own = |solid: Entity| {
            solid == panel || self.parents.iter_ancestors(solid).any(|it| it == panel)
        };
        let wall_at = |point: Vec3| {
            self.paths
                .walls()
                .solid_between(point, point + Vec3::Y * 1e-3)
                .filter(|it| !is_own(*it))
        };
        let mut sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        wall_at(place).filter(|_| sides.all(|side| wall_at(place + side * FLUSH).is_some()))
    }

    pub(super) fn doors(&self) -> impl Iterator<Item = (Entity, String)> {
        let doorways = (0..).map(DoorId).zip(self.paths.navigation().doorways());
        doorways.filter(|(door, (_, doorway))| !self.is_passable(*door, doorway)).map(
            |(_, (entity, it))| {
                (
                    entity,
                    format!(
                        "at {} is too narrow or too low to pass, or leads nowhere",
                        written(it.center)
                    ),
                )
            },
        )
    }

    fn is_passable(&self, door: DoorId, doorway: &Doorway) -> bool {
        let navigation = self.paths.navigation();
        let Some(mesh) = navigation.mesh() else { return true };
        let sides = sides_of(doorway);
        // A lift's gate has a shaft behind it, and a hatch a ladder.
        let is_on_deck = |side: &Vec3| {
            let mut stops = self.decks.platforms().flat_map(|it| it.offsets_at_stops(*side));
            stops.any(|offset| offset.xz().length() <= DOOR_ROOM && offset.y.abs() <= STOREY)
        };
        if navigation.is_across_a_link(door) || sides.iter().any(is_on_deck) {
            return true;
        }
        let [Some(a), Some(b)] = sides.map(|it| mesh.locate(it, DOOR_ROOM * 0.8, STOREY)) else {
            return false;
        };
        // The other door of an airlock may be on the way too.
        let path = mesh.find_path(&mut Scratch::default(), a, b, &OnFoot);
        let local = |point: Vec3| (doorway.rotation.inverse() * (point - doorway.center)).xz();
        let mut points =
            (0..=(path.length / FLUSH) as u32).map(|it| path.point_at(it as f32 * FLUSH));
        path.complete
            && points.any(|it| local(it).abs().cmple(doorway.half_size.xz() + FLUSH).all())
    }
}
