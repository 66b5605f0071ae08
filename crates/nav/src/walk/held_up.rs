//! How long a walker has been held up, and what it does about that as time goes on.
//!
//! It first swerves, then claims the right of way, then squeezes past whatever makes no room, then
//! outranks everyone, and at last reports that it is stuck. All times are in seconds.

/// Of impatience: it swerves in full, it claims the right of way, and it starts to squeeze.
const SWERVE_AFTER: f32 = 0.3;
const INSIST_AFTER: f32 = 0.8;
const SQUEEZE_AFTER: f32 = 1.5;
/// Up to which it tries the other side of one who will not make way.
const GO_ROUND_UNTIL: f32 = 3.0;
/// The most impatience, at which it needs no room at all.
const MOST_IMPATIENCE: f32 = 4.0;
/// How many times as fast impatience grows when there is no way round.
const HEMMED_IN: f32 = 2.5;

/// Without headway: it counts as hindered however briskly it dodges, it gives up an errand of its
/// own, it outranks others, it is stuck, and on a link it goes on whoever is in its way.
const DITHER_AFTER: f32 = 1.0;
const GIVE_UP_AFTER: f32 = 3.0;
const DESPAIR_AFTER: f32 = 3.5;
const STUCK_AFTER: f32 = 5.0;
const BARGE_AFTER: f32 = 10.0;
/// How many times as long it puts up with waiting for others.
const PATIENCE: f32 = 12.0;
/// Metres of progress that count as headway.
pub(super) const HEADWAY: f32 = 0.05;

/// Of giving way in vain: it backs away as well, and it is cornered.
const BACK_OFF_AFTER: f32 = 0.5;
const CORNERED_AFTER: f32 = 2.0;
/// For which one who was cornered keeps the right of way, once nobody is in its lane.
const DESPERATION_LASTS: f32 = 2.0;

/// How a step went.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hindrance {
    None,
    /// It got on, but somebody is still in the lane that it claims.
    Pushing,
    Slowed,
    /// There was no way round.
    HemmedIn,
}

/// Every clock that a walker keeps on being held up.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct HeldUp {
    /// It grows while others hinder it, and wears off half as fast.
    pub impatience: f32,
    /// The least way left so far in metres, and the time since that last shrank.
    pub least_left: f32,
    pub stalled: f32,
    /// The time spent waiting for others, over `PATIENCE`. Headway pays it off.
    pub queued: f32,
    /// The time spent waiting for its turn at this narrow way.
    pub waited: f32,
    /// The time for which it has failed to make room.
    pub blocked: f32,
    /// More than that of whoever cornered it, and the time for which that lasts.
    pub desperation: u8,
    pub desperate_for: f32,
}

impl Default for HeldUp {
    fn default() -> Self {
        Self {
            impatience: 0.0,
            least_left: f32::MAX,
            stalled: 0.0,
            queued: 0.0,
            waited: 0.0,
            blocked: 0.0,
            desperation: 0,
            desperate_for: 0.0,
        }
    }
}

impl HeldUp {
    /// Headway is judged afresh on each path.
    pub fn set_out(&mut self) {
        (self.least_left, self.stalled, self.queued) = (f32::MAX, 0.0, 0.0);
    }

    /// After a step that leaves this many metres.
    #[inline]
    pub fn note_headway(&mut self, left: f32, dt: f32) {
        if left < self.least_left - HEADWAY {
            (self.least_left, self.stalled) = (left, 0.0);
            self.queued = (self.queued - HEADWAY).max(0.0);
        } else {
            self.stalled += dt;
        }
    }

    #[inline]
    pub fn note_step(&mut self, hindrance: Hindrance, dt: f32) {
        let change = match hindrance {
            Hindrance::None => -dt / 2.0,
            Hindrance::Pushing => 0.0,
            Hindrance::Slowed => dt,
            Hindrance::HemmedIn => HEMMED_IN * dt,
        };
        self.impatience = (self.impatience + change).clamp(0.0, MOST_IMPATIENCE);
    }

    /// It waits or gives way with this many metres left, which is no failure unless it lasts a minute.
    pub fn note_wait(&mut self, left: f32, dt: f32) {
        self.calm_down(dt);
        self.note_step(Hindrance::None, dt);
        self.least_left = self.least_left.max(left);
        self.queued += dt / PATIENCE;
    }

    /// After trying to make room. True if it is cornered.
    pub fn note_making_room(&mut self, is_in_vain: bool, dt: f32) -> bool {
        self.blocked =
            if is_in_vain { self.blocked + dt } else { (self.blocked - dt / 4.0).max(0.0) };
        self.blocked > CORNERED_AFTER
    }

    /// Takes the right of way from anyone who is no more desperate than this.
    pub fn outrank(&mut self, desperation: u8) {
        self.desperation = desperation.saturating_add(1);
        (self.desperate_for, self.blocked) = (DESPERATION_LASTS, 0.0);
    }

    /// Time passes with nobody in its lane.
    #[inline]
    pub fn calm_down(&mut self, dt: f32) {
        if self.desperation > 0 {
            self.desperate_for -= dt;
            if self.desperate_for <= 0.0 {
                (self.desperation, self.desperate_for) = (0, 0.0);
            }
        }
    }

    /// True if no clock needs seeing to on each step.
    #[inline]
    pub fn is_at_ease(&self) -> bool {
        self.impatience == 0.0 && self.desperation == 0 && self.is_getting_on()
    }

    #[inline]
    pub fn is_getting_on(&self) -> bool {
        self.stalled < SWERVE_AFTER
    }

    /// From 0 to 1.
    #[inline]
    pub fn swerve(&self) -> f32 {
        (self.impatience / SWERVE_AFTER).min(1.0)
    }

    #[inline]
    pub fn is_impatient(&self) -> bool {
        self.impatience > SWERVE_AFTER
    }

    #[inline]
    pub fn insists(&self) -> bool {
        self.impatience > INSIST_AFTER
    }

    /// From 0 to 1, the share of its usual room that it does without.
    #[inline]
    pub fn squeeze(&self) -> f32 {
        ((self.impatience - SQUEEZE_AFTER) / (MOST_IMPATIENCE - SQUEEZE_AFTER)).max(0.0)
    }

    #[inline]
    pub fn dithers(&self) -> bool {
        self.stalled > DITHER_AFTER
    }

    #[inline]
    pub fn seeks_way_round(&self) -> bool {
        self.is_impatient() && self.impatience < GO_ROUND_UNTIL
    }

    /// For when it has got clear of what it was squeezing past.
    pub fn stop_squeezing(&mut self) {
        self.impatience = self.impatience.min(SQUEEZE_AFTER);
    }

    pub fn gives_up_errand(&self) -> bool {
        self.stalled > GIVE_UP_AFTER
    }

    pub fn despairs(&self) -> bool {
        self.stalled > DESPAIR_AFTER && self.desperation == 0
    }

    #[inline]
    pub fn is_stuck(&self) -> bool {
        self.stalled > STUCK_AFTER
    }

    pub fn has_queued_too_long(&self) -> bool {
        self.queued > STUCK_AFTER
    }

    pub fn barges_over_link(&self) -> bool {
        self.stalled >= BARGE_AFTER
    }

    pub fn backs_off(&self) -> bool {
        self.blocked >= BACK_OFF_AFTER
    }
}
