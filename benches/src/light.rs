//! The light on many targets among many lamps, beside the loop that a Bevy user would write.

use bevy::prelude::*;
use bevy_npc_senses::{
    light::{Ambient, Lamp, Lights},
    prelude::*,
};
use bevy_rapier3d::prelude::{QueryFilter, ReadRapierContext};

use crate::measure::*;

const TARGETS: usize = 200;
const LAMPS: usize = 200;
const TICKS: usize = 640;
/// Metres a second at which the targets walk.
const SPEED: f32 = 1.5;

pub fn run() -> Result {
    // The two towns take turns, so that a busy machine slows both alike.
    let (mut lit, mut dark) = (town(false)?, town(true)?);
    let (mut extra, mut by_hand, mut agreed) = (vec![], vec![], 0);
    for _ in 0..TICKS {
        let [with, without] = [&mut dark, &mut lit].map(|app| {
            app.update();
            NpcStage::ALL.iter().map(|stage| stage_time(app, *stage)).sum::<f64>()
        });
        let (time, same) = dark.world_mut().run_system_cached::<(f64, usize), _, _>(peer)?;
        extra.push(with - without);
        by_hand.push(time);
        agreed += same;
    }
    // Ours may be an eighth of a second behind, as someone steps into a shadow.
    require(agreed * 100 >= TICKS * TARGETS * 98, "light differs from the hand-written loop")?;
    let work = format!("Light, {TARGETS} targets among {LAMPS} lamps");
    compare(&work, median(&extra), "every pair by hand", median(&by_hand));
    Ok(())
}

fn town(is_dark: bool) -> Result<App> {
    let mut app = empty_town(TARGETS)?;
    settle(&mut app, |town, commands| {
        for _ in 0..TARGETS {
            let (pose, mut agent) = (town.any_pose(), NavAgent::default());
            agent.go_to(town.near(pose.translation, 2), SPEED);
            commands.spawn((Perceivable::default(), agent, pose));
        }
        if is_dark {
            commands.spawn(Ambient::new(0.0));
            for _ in 0..LAMPS {
                let place = Transform::from_translation(town.anywhere() + Vec3::Y * 2.5);
                commands.spawn((Lamp::point(8.0), place));
            }
        }
    });
    (0..64).for_each(|_| app.update());
    Ok(app)
}

/// Milliseconds, and for how many targets both sides agree on whether any light falls on them.
fn peer(
    targets: Query<(Entity, &Pose), With<Perceivable>>,
    lamps: Query<(&Transform, &Lamp)>,
    (physics, lights): (ReadRapierContext, Lights),
) -> Result<(f64, usize)> {
    let physics = physics.single()?;
    let light_on = |pose: &Pose| {
        let (chest, mut light) = (pose.position() + Vec3::Y, 0.0);
        for (place, lamp) in &lamps {
            let way = place.translation - chest;
            if light < 1.0
                && way.length() < lamp.range
                && physics.cast_ray(chest, way, 1.0, true, QueryFilter::new()).is_none()
            {
                light += 2.0 - 2.0 * way.length() / lamp.range;
            }
        }
        light
    };
    let (levels, time) =
        timed(|| targets.iter().map(|(it, pose)| (it, light_on(pose))).collect::<Vec<_>>());
    let same = levels.iter().filter(|(it, light)| (*light > 0.0) == (lights.on(*it) > 0.0));
    Ok((time, same.count()))
}
