//! Measures the light on what can be seen, within the budget that sight shares.

use bevy::{math::FloatOrd, prelude::*};

use super::Targets;
use crate::{
    light::{LightReading, LightSettings, Lights},
    sim::{Budgets, SimId, Simulation},
};

pub(super) fn light_targets(
    mut targets: ResMut<Targets>,
    lights: Lights,
    settings: Option<Res<LightSettings>>,
    (budgets, sim): (Res<Budgets>, Res<Simulation>),
    mut due: Local<Vec<(FloatOrd, SimId, u32)>>,
) {
    let Some((ambient, settings)) = lights.ambient().zip(settings) else { return };
    for (index, target) in targets.iter_mut().filter(|(_, target)| target.needs_light) {
        let reading = lights.reading(target.who.entity);
        target.light = reading.map_or(ambient, |it| it.level);
        let age = reading.map_or(f32::MAX, |it| sim.since(it.time));
        let has_moved =
            reading.is_some_and(|it| it.position.distance(target.position) > settings.stride);
        if has_moved || age > settings.interval || sim.every(settings.interval, target.who.id) {
            due.push((FloatOrd(-age), target.who.id, index));
        }
    }
    due.sort_unstable();
    let budget = (budgets.sight_rays as f32 * settings.ray_share) as usize;
    for (.., index) in due.drain(..) {
        if targets.light_rays > budget {
            break;
        }
        let target = targets.get(index);
        let (level, rays) = lights.measure(targets.middle(target), target.body);
        let reading = LightReading { level, time: sim.now(), position: target.position };
        let entity = target.who.entity;
        targets.readings.push((entity, reading));
        targets.get_mut(index).light = level;
        targets.light_rays += rays;
    }
}

/// Apart from measuring, so that no commands need applying in the middle of sensing.
pub(super) fn keep_readings(
    mut targets: ResMut<Targets>,
    mut readings: Query<&mut LightReading>,
    mut commands: Commands,
) {
    for (entity, reading) in targets.readings.drain(..) {
        match readings.get_mut(entity) {
            Ok(mut old) => *old = reading,
            Err(_) => _ = commands.entity(entity).try_insert(reading),
        }
    }
}
