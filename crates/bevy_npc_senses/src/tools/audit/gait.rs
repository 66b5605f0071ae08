//! How the sneak may move, and what may keep it from doing so at a place.

use super::body::Stance;

/// A set of things that are wrong with a place at one look.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Risks(u8);

impl Risks {
    pub const NONE: Self = Self(0);
    /// No body fits, in either stance.
    pub const BLOCKED: Self = Self(0b11);
    pub const SEEN: Self = Self(0b1100);
    pub const HEARD: Self = Self(0b111_0000);

    pub fn blocked(stance: Stance) -> Self {
        Self(0b1 << stance as u8)
    }

    pub fn seen(stance: Stance) -> Self {
        Self(0b100 << stance as u8)
    }

    /// Footsteps are heard at this one of the [`Paces`], and so at each faster one.
    pub fn heard(pace: usize) -> Self {
        Self(((2 << pace) - 1) << 4)
    }

    /// What one who waits in this stance must keep clear of.
    pub fn of_waiting(stance: Stance) -> Self {
        Self::blocked(stance) | Self::seen(stance)
    }

    pub fn any_of(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }
}

impl std::ops::BitOr for Risks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Risks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Metres a second, fastest first: its full speed, that of a crouch, and one too slow for footsteps.
pub(super) type Paces = [f32; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gait {
    pub stance: Stance,
    /// An index into the [`Paces`].
    pub pace: usize,
}

impl Gait {
    /// In order of preference.
    pub const ALL: [Self; 5] = [
        Self { stance: Stance::Upright, pace: 0 },
        Self { stance: Stance::Upright, pace: 1 },
        Self { stance: Stance::Crouched, pace: 1 },
        Self { stance: Stance::Upright, pace: 2 },
        Self { stance: Stance::Crouched, pace: 2 },
    ];

    /// What one who moves so must keep clear of.
    pub fn risks(self) -> Risks {
        Risks::of_waiting(self.stance) | Risks(0b1_0000 << self.pace)
    }
}
