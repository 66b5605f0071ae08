//! Starting at a noise or at someone half seen, and taking a body for a threat.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Body, equip_with};
use crate::{
    brain::{
        BrainActivity, BrainAppExt, BrainSet, BrainState, Choosing, Doing, Progress, Situation,
    },
    defs::{Defs, def_kind},
    interest::InterestDef,
    machine::because,
    save::SaveAppExt,
    senses::{Alertness, Leads, Memory, Sense, Stimulus},
    sim::{AddToStep, LowDetail, Pose, SimId},
};

/// The bodies that it remembers having run from.
const MOST_BODIES: usize = 32;

def_kind! {
    /// Stops, and faces what has startled it.
    pub struct StartleConfig in "Startle" {
        /// Seconds after the last such thing at which it is done.
        startle_time: f32 = 2.0 => 0.0..=600.0,
    }
}

/// Faces what has startled it.
#[derive(Default, Serialize, Deserialize)]
pub struct Startle {
    /// Seconds into the state at which it is over.
    pub until: Option<f32>,
}

/// What has startled a character whose brain can be.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Nerves {
    /// The newest point that has startled it.
    startled_by: SimId,
    stares_at: Vec3,
    /// The incidents of the bodies that it knows of.
    bodies: Vec<SimId>,
    /// On this tick.
    #[serde(skip)]
    pub(super) is_startled: bool,
}

impl BrainActivity for Startle {
    type Config = StartleConfig;

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Nerves>(character);
    }

    fn progress(&self, config: &StartleConfig, me: &Situation) -> Progress {
        let is_over = me.elapsed() >= self.until.unwrap_or(config.startle_time)
            && me.get::<Nerves>().is_none_or(|nerves| !nerves.is_startled);
        Progress::done_if(is_over, because("was_nothing", "it was nothing"))
    }
}

pub(super) fn plugin(app: &mut App) {
    let take_in = take_in.run_if(any_with_component::<Nerves>);
    app.save_component::<Nerves>("npc_nerves")
        .add_activity::<Startle, _>(stare)
        .add_to_step(BrainSet::Choose, take_in.after(super::flee::Planning).before(Choosing));
}

fn take_in(
    mut characters: Query<
        (&Pose, &Leads, &mut Nerves, &mut Memory, &mut BrainState),
        Without<LowDetail>,
    >,
    defs: Res<Defs>,
) {
    let interests = defs.of::<InterestDef>();
    for (pose, leads, mut nerves, mut memory, mut brain) in &mut characters {
        if !pose.is_active() && !pose.has_fallen() {
            continue;
        }
        let mut is_startled = false;
        for lead in leads.iter() {
            let def = interests.get(lead.def);
            if def.raises_alarm && !nerves.bodies.contains(&lead.incident) {
                nerves.bodies.truncate(MOST_BODIES);
                nerves.bodies.insert(0, lead.incident);
                memory.sense(Stimulus::new(None, lead.position, Sense::Sight).with_awareness(1.0));
            } else if !def.raises_alarm && def.need.is_none() && lead.point.id > nerves.startled_by
            {
                (nerves.startled_by, nerves.stares_at) = (lead.point.id, lead.position + Vec3::Y);
                is_startled = true;
            }
        }
        let suspect = memory.prime_suspect();
        if let Some(suspect) = suspect.filter(|it| it.visible && it.alertness > Alertness::Unaware)
        {
            (nerves.stares_at, is_startled) = (suspect.aim, true);
        }
        nerves.bypass_change_detection().is_startled = is_startled;
        if is_startled {
            brain.bypass_change_detection().wake();
        }
    }
}

fn stare(mut starers: Doing<Startle, (Body, &Nerves)>) {
    starers.for_each(|doer, (mut body, nerves)| {
        if nerves.is_startled {
            doer.work.until = Some(doer.elapsed + doer.config.startle_time);
        }
        body.turn_to(nerves.stares_at);
    });
}
