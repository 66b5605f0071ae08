//! Keeping track of an enemy without sight: in the dark, in smoke or blind.

use super::{Known, Sense, Viewer};
use crate::{
    light::Lights,
    sim::Simulation,
    walls::{SightLine, Walls},
};

impl Viewer<'_> {
    /// Whether it has fresh word of an enemy from its own senses, at a place that it could hit but
    /// not see. One that it would see by turning or by walking round something is looked for instead.
    pub(super) fn tracks(
        &self,
        enemy: &Known,
        walls: &Walls,
        lights: &Lights,
        sim: &Simulation,
    ) -> bool {
        let (eye, distance) = (self.eye.position(), enemy.position.distance(self.eye.feet()));
        let is_hidden = || {
            let own = [Some(self.pose.who().entity), enemy.entity()]
                .map(|it| it.unwrap_or(self.pose.who().entity));
            self.perceiver.is_blind()
                || self.def.zones.is_empty()
                || distance > self.def.range_in(lights.at(enemy.aim))
                || matches!(walls.sight(eye, enemy.aim, &own, |_| true), SightLine::Clear(clarity) if clarity < self.def.faintest)
        };
        !enemy.visible
            && matches!(enemy.sense, Sense::Hearing | Sense::Smell | Sense::Custom(_))
            && sim.since(enemy.time) < self.def.track_time
            // Any nearer, and it would feel one who was still there.
            && distance >= self.def.touch_distance
            && is_hidden()
            && walls.solid_between(eye, enemy.aim).is_none()
    }
}
