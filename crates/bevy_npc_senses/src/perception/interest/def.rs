//! What a kind of interest point is like.

use bevy::math::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    defs::{Checked, DefName, apply, def_kind, documented, named},
    memory::Sense,
};

/// The sense that notices a point.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum InterestKind {
    /// Heard through walls and round corners, but not through closed doors.
    Noise,
    /// Smelt through anything.
    Smell,
    /// Seen.
    Visual,
}

impl From<InterestKind> for Sense {
    fn from(kind: InterestKind) -> Self {
        match kind {
            InterestKind::Noise => Self::Hearing,
            InterestKind::Smell => Self::Smell,
            InterestKind::Visual => Self::Sight,
        }
    }
}

/// How long a point can be noticed for.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lifetime {
    /// This many seconds.
    Seconds(f32),
    /// Until it is cancelled.
    Forever,
}

/// How a noise travels.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "sound propagation")]
pub enum Propagation {
    /// Straight through walls, or the walkable way round them, whichever is louder.
    Routed,
    /// To everyone in range, whatever is between.
    Range,
}

fn check_lifetime(lifetime: &Lifetime) -> Result<(), String> {
    match lifetime {
        Lifetime::Seconds(seconds) if *seconds < 0.0 => {
            Err(format!("must not be negative, but is {seconds}"))
        }
        _ => Ok(()),
    }
}

fn check_slots(slots: &[Vec3]) -> Result<(), String> {
    const MOST: usize = 32;
    /// Metres.
    const FARTHEST: f32 = 50.0;
    const CLOSEST: f32 = 0.1;
    if !(1..=MOST).contains(&slots.len()) {
        return Err(format!("must list from 1 to {MOST} places, not {}", slots.len()));
    }
    slots.iter().enumerate().try_for_each(|(index, slot)| {
        if slot.length() > FARTHEST {
            Err(format!("has {slot}, which is more than {FARTHEST} m from the prop"))
        } else if slots[..index].iter().any(|other| other.distance(*slot) < CLOSEST) {
            Err(format!("has {slot} twice; two users cannot share a place"))
        } else {
            Ok(())
        }
    })
}

fn check_facings(ways: &[Vec3]) -> Result<(), String> {
    let upright = ways.iter().find(|way| way.xz().try_normalize().is_none());
    upright.map_or(Ok(()), |way| Err(format!("has {way}, which points to no side")))
}

def_kind! {
    /// A kind of noise, smell or sight.
    pub struct InterestDef in "interests" {
        /// `Noise`, `Smell` or `Visual`.
        kind: InterestKind = InterestKind::Noise,
        /// A busy character ignores a lower priority and switches to a higher. Only 10 interrupts a fight.
        priority: u8 = 0 => 0..=10,
        /// Metres within which it is noticed, at a loudness of 1.
        notice_radius: f32 = 10.0 => 0.0..=10_000.0,
        /// Metres within which it is taken for the same thing as an earlier point of this def.
        duplicate_radius: f32 = 2.0 => 0.0..=10_000.0,
        /// How long it can be noticed for: `Seconds(n)` or `Forever`.
        lifetime: Lifetime = Lifetime::Seconds(1.0) => Checked("not negative", check_lifetime),
        /// A localisation key, for the game to show.
        display_name: String = String::new(),
        /// Whether editors should list it.
        listed: bool = true,
        /// Metres from it at which an investigator stops.
        arrival_distance: f32 = 2.0 => 0.0..=1000.0,
        /// Metres more that one who can get no nearer reaches across, as over a table.
        reach: f32 = 0.0 => 0.0..=100.0,
        /// Seconds for which it is inspected or used. At 0, a prop is used for as long as it is wanted.
        inspect_time: f32 = 8.0 => 0.0..=3600.0,
        /// Whether it moves with the entity that it was emitted on, and ends when that is despawned.
        follows_source: bool = false,
        /// Whether noticing it alerts at once, unless a neutral made it. From an ally it passes on what that ally knows.
        starts_combat: bool = false,
        /// Whether it is investigated even when an ally made it.
        distracts_allies: bool = false,
        /// Whether a guard raises the alarm on reaching it, or on seeing it if it cannot. It alerts a gunman who sees it.
        raises_alarm: bool = false,
        /// Other points that are emitted with it, as one incident. Their own `also` is not followed.
        also: Vec<DefName> = Vec::new() => named::<InterestDef>(),
        /// Makes it a reusable place that only an idle character with this need wants.
        need: Option<DefName> = None,
/// Makes it a prop, which is known without being sensed. Each is one user's place, in metres in the prop's frame.
slots: Vec<Vec3> = Vec::new() => Checked("1 to 32, within 50 m", |slots: &Vec<Vec3>| check_slots(slots)),
/// The direction that each slot's user faces. Without one it faces the prop, or the prop's way if it is on it.
slot_facings: Vec<Vec3> = Vec::new() => Checked("level directions", |ways: &Vec<Vec3>| check_facings(ways)),
/// Whether a prop's users sleep.
asleep: bool = false,
/// Whether it distracts nobody when someone of a `tolerated` faction makes it in public.
everyday: bool = false,
        /// Metres above its position from which it is heard or seen.
        height: f32 = 0.1 => -100.0..=100.0,
        /// How a noise travels: `Routed` through and round walls, or by plain `Range`.
        propagation: Propagation = Propagation::Routed,
        /// The share of its radius that a noise keeps at each wall or floor.
        through_walls: f32 = 0.5 => 0.0..=1.0,
        /// The share of its radius that a noise keeps at each closed door.
        through_doors: f32 = 0.0 => 0.0..=1.0,
        /// Whether a visual point needs no light on it, as a flame or a lamp that is out.
        seen_in_dark: bool = false,
        /// Whether a visual point shows through any `Veil`, as a cloud of smoke itself does.
        seen_in_smoke: bool = false,
        /// Whether it asks for the door that it is on to be unlocked. Only those with the key take it up.
        unlocks: bool = false,
        /// Its weight towards the unease of a guard who keeps count. An incident counts once.
        evidence: f32 = 1.0 => 0.0..=100.0,
        /// Seconds between an emitter's points.
        repeat: f32 = 1.0 => 0.01..=3600.0,
        /// Metres a second below which an emitter or an impact makes no point.
        least_speed: f32 = 0.0 => 0.0..=1000.0,
        /// Metres a second at which an emitter or an impact has a loudness of 1; slower is quieter. At 0, speed plays no part.
        full_speed: f32 = 0.0 => 0.0..=1000.0,
        /// Seconds after spawning in which a prop's impacts are silent, and within which its bounces are one incident.
        settle_time: f32 = 2.0 => 0.0..=600.0,
    }
}

impl InterestDef {
    /// The highest priority, and the only one that interrupts a fight.
    pub const TOP_PRIORITY: u8 = 10;

    /// Whether it describes a [`Prop`](crate::props::Prop).
    pub fn is_prop(&self) -> bool {
        !self.slots.is_empty()
    }

    /// `None` if something this slow makes no point.
    pub(crate) fn loudness_at(&self, speed: f32) -> Option<f32> {
        let loudness = if self.full_speed > 0.0 { (speed / self.full_speed).min(1.0) } else { 1.0 };
        (speed >= self.least_speed).then_some(loudness)
    }
}
