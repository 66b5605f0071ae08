//! What a character's senses are like.

use bevy::math::FloatExt;

use super::Zone;
use crate::{
    defs::{Checked, def_kind},
    faction::Relation,
};

def_kind! {
    /// A set of senses.
    pub struct PerceiverDef in "perceivers" {
        /// The shapes that it sees within. A target in several takes the strongest.
        zones: Vec<Zone> = Zone::defaults() => Checked("up to 16", |zones: &Vec<Zone>| Zone::check_all(zones)),
        /// Metres from its feet up to its eyes and ears, unless it has a head bone.
        eye_height: f32 = 1.6 => 0.0..=100.0,
        /// Degrees a second at which its head turns.
        head_speed: f32 = 240.0 => 0.0..=10_000.0,
        /// Degrees that its head turns to either side.
        head_yaw: f32 = 80.0 => 0.0..=180.0,
        /// Degrees that its head tilts up or down.
        head_pitch: f32 = 40.0 => 0.0..=89.0,
        /// Seconds between looks at the slope of the ground ahead, which its head follows.
        slope_interval: f32 = 0.25 => 0.0..=600.0,
        /// Scales the radius of every noise. At 0 it is deaf.
        hearing: f32 = 1.0 => 0.0..=10.0,
/// Scales that again while it sleeps, so that only a loud noise wakes it.
sleep_hearing: f32 = 0.4 => 0.0..=1.0,
/// Seconds for which it stays awake after it has been disturbed.
waking_time: f32 = 10.0 => 0.1..=3600.0,
        /// Scales the radius of every smell. At 0 it smells nothing.
        smell: f32 = 1.0 => 0.0..=10.0,
        /// Metres within which a target is bumped into, and so always felt.
        touch_distance: f32 = 0.7 => 0.0..=10.0,
        /// Metres within which a concealed target can be seen.
        concealed_distance: f32 = 2.0 => 0.0..=1000.0,
        /// The least share of a target, after smoke and its visibility, that can be seen at all.
        faintest: f32 = 0.05 => 0.0..=1.0,
        /// Metres that it sees with no light at all. In between, its range grows with the light.
        dark_range: f32 = 2.0 => 0.0..=10_000.0,
        /// Whether darkness makes no difference to it.
        sees_in_dark: bool = false,
        /// Metres within which it sees through a disguise, given time. At 0 it never does.
        unmask_distance: f32 = 0.0 => 0.0..=1000.0,
        /// Seconds that that takes.
        unmask_time: f32 = 2.0 => 0.0..=600.0,
        /// Seconds out of its sight within which a change of coat counts as seen.
        change_time: f32 = 0.5 => 0.05..=600.0,
        /// Seconds for which it takes a trespasser who is out of sight to be there still.
        trespass_time: f32 = 6.0 => 0.0..=600.0,
        /// Seconds after an attack in which seeing the attacker blows its disguise.
        culprit_time: f32 = 1.5 => 0.05..=600.0,
        /// Seconds after seeing someone in a friend's coat in which their noises are a friend's.
        trust_time: f32 = 10.0 => 0.0..=3600.0,
        /// Whether whoever hurts it, or is called out by an ally, becomes its enemy.
        holds_grudges: bool = false,
        /// Whether it looks out for neutral characters as well as hostile ones.
        sees_neutrals: bool = false,
        /// Whether it looks out for friends as well.
        sees_friends: bool = false,
        /// Metres within which awareness fills in `near_time`.
        near_distance: f32 = 1.5 => 0.0..=1000.0,
        /// Seconds for awareness to fill at `near_distance`.
        near_time: f32 = 0.2 => 0.0..=600.0,
        /// Metres at which awareness fills in `mid_time`.
        mid_distance: f32 = 4.0 => 0.0..=1000.0,
        /// Seconds for awareness to fill at `mid_distance`.
        mid_time: f32 = 0.8 => 0.0..=600.0,
        /// Seconds for awareness to fill at the far end of its longest zone.
        far_time: f32 = 2.4 => 0.0..=600.0,
        /// How many times as fast awareness fills while it is wary or knows of a threat.
        wariness: f32 = 2.0 => 1.0..=100.0,
        /// Seconds for which awareness holds once a target is no longer sensed.
        hold_time: f32 = 2.0 => 0.0..=3600.0,
        /// Awareness lost each second after that.
        decay: f32 = 0.2 => 0.0..=100.0,
        /// The awareness at which it grows suspicious, and below which it stops being alerted.
        suspicious_at: f32 = 0.3 => 0.01..=1.0,
        /// The awareness below which it stops being suspicious.
        calm_at: f32 = 0.15 => 0.0..=1.0,
        /// A target lost with more awareness than this leaves an interest point.
        glimpse_above: f32 = 0.5 => 0.0..=1.0,
        /// Seconds out of sight after which a glimpse counts as lost.
        glimpse_delay: f32 = 0.3 => 0.0..=60.0,
        /// The interest point that a lost glimpse leaves.
        glimpse: Option<crate::defs::DefName> = Some("glimpse".into()) => crate::defs::named::<crate::interest::InterestDef>(),
        /// Metres away that it supposes an unseen attacker to be.
        attacker_guess: f32 = 8.0 => 0.0..=1000.0,
        /// Seconds after a hit in which the attacker is the enemy to deal with.
        hurt_time: f32 = 2.0 => 0.0..=3600.0,
        /// Degrees from the direction of a hit within which an enemy in view is taken to have done it.
        blame_angle: f32 = 30.0 => 0.0..=180.0,
        /// Seconds for which it keeps to an enemy that it has lost sight of, when it knows of another.
        focus_time: f32 = 1.0 => 0.0..=600.0,
        /// It turns from one enemy in view to another at less than this share of the distance.
        focus_share: f32 = 0.6 => 0.0..=1.0,
        /// Metres by which that other must also be nearer.
        focus_margin: f32 = 1.0 => 0.0..=1000.0,
        /// Seconds after hearing or smelling an enemy that it cannot see, for which it attacks that place.
        track_time: f32 = 3.0 => 0.0..=600.0,
        /// Metres from its feet up to its eyes when it crouches to look into a vent or under a table.
        crouched_eye_height: f32 = 0.5 => 0.0..=100.0,
        /// Metres from an enemy in such a place within which it crouches. At 0 it never does.
        crouch_range: f32 = 12.0 => 0.0..=1000.0,
        /// Seconds that it takes to crouch, or to stand up.
        crouch_time: f32 = 0.3 => 0.01..=60.0,
        /// Seconds after which it forgets a target that it has not sensed.
        forget_after: f32 = 60.0 => 0.0..=86_400.0,
        /// Seconds for which it keeps in mind a point that it no longer senses and is not working on.
        lead_time: f32 = 1.0 => 0.0..=3600.0,
    }
}

impl PerceiverDef {
    /// Metres to the far end of its longest zone.
    pub fn sight_range(&self) -> f32 {
        self.zones.iter().map(Zone::range).fold(0.0, f32::max)
    }

    /// Metres that it sees something that has this much light on it, from 0 to 1.
    pub fn range_in(&self, light: f32) -> f32 {
        if light >= 1.0 || self.sees_in_dark {
            return f32::INFINITY;
        }
        self.dark_range.lerp(self.sight_range().max(self.dark_range), light)
    }

    /// The share of its usual speed at which awareness fills in this light. What is at the end of
    /// its shortened sight is as slow to make out as what is at the far end in full light.
    pub(super) fn dimming(&self, distance: f32, light: f32) -> f32 {
        let (range, near) = (self.range_in(light), self.near_distance);
        if range.is_infinite() || distance <= near {
            return 1.0;
        }
        let share = (distance - near) / (range - near).max(f32::EPSILON);
        let as_if = near.lerp(self.sight_range(), share).max(distance);
        (self.fill_time(distance) / self.fill_time(as_if).max(f32::EPSILON)).clamp(0.01, 1.0)
    }

    pub(super) fn looks_out_for(&self, relation: Relation) -> bool {
        match relation {
            Relation::Hostile => true,
            Relation::Neutral => self.sees_neutrals,
            Relation::Friendly => self.sees_friends,
        }
    }

    /// Seconds for awareness of a fully exposed target this many metres away to fill.
    pub fn fill_time(&self, distance: f32) -> f32 {
        let share = |from: f32, to: f32| {
            ((distance - from) / (to - from).max(f32::EPSILON)).clamp(0.0, 1.0)
        };
        let near_to_mid =
            (self.mid_time - self.near_time) * share(self.near_distance, self.mid_distance);
        let mid_to_far =
            (self.far_time - self.mid_time) * share(self.mid_distance, self.sight_range());
        self.near_time + near_to_mid + mid_to_far
    }
}
