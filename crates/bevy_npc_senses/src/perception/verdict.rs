//! The reasons that the deciding code gives.

use std::fmt;

use bevy::prelude::*;

use crate::{defs::DefName, memory::Sense};

/// Why something was noticed or not, and why it was not acted on. Distances are metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is sensed.
    Sensed {
        /// By what.
        sense: Sense,
        /// From 0 to 1: exposure for sight, and the share of the range left for a noise or smell.
        strength: f32,
    },
    /// It was sensed earlier, and is still in mind.
    Remembered,
    /// It was told to the character, who has since let it go.
    Forgotten,
    /// Its turn for a check has not come.
    #[default]
    NotYet,
    /// One of the two is gone, is down, or lacks the component for it.
    Absent,
    /// The perceiver is down, dead or suspended.
    Inactive,
    /// The perceiver is blinded.
    Blind,
    /// The perceiver is deafened.
    Deaf,
    /// The perceiver does not look out for that faction.
    NotAnEnemy,
    /// It is too far away.
    OutOfRange {
        /// By how much.
        by: f32,
    },
    /// It is in none of the zones of sight.
    OutsideShape,
    /// It is hiding, and not near enough.
    Concealed,
    /// Every line of sight is blocked.
    Blocked {
        /// By this collider or closed door.
        by: Entity,
    },
    /// Too little of it shows through smoke or camouflage.
    TooFaint,
    /// Sound cannot pass, and there is no way round within range.
    SoundStopped {
        /// The closed door or soundproof collider.
        by: Entity,
    },
    /// Walls use up the sound's range, and there is no way round within it.
    Muffled {
        /// How many.
        walls: u32,
        /// How far it falls short.
        by: f32,
    },
    /// The point was told to someone else.
    Private,
    /// The character or an ally made it.
    FromAlly,
    /// It meets a need that the character does not have.
    NotNeeded,
    /// The character's faction is done with it.
    AlreadyInspected,
    /// It is taken for an earlier point.
    Duplicate {
        /// That point's def.
        def: DefName,
        /// Where that point is.
        at: Vec3,
    },
    /// The character is busy with something at least as urgent.
    Outranked {
        /// That task's def.
        by: DefName,
    },
    /// The character has only just switched, and will take this next.
    CoolingDown {
        /// Seconds left.
        seconds: f32,
    },
    /// It is not urgent enough to leave a fight for.
    Fighting,
    /// Someone else is using it.
    InUse,
    /// The character has had enough of it.
    Dismissed,
    /// It has too little light on it to be seen from there.
    TooDark {
        /// From 0 to 1.
        light: f32,
        /// How much nearer it would have to be.
        by: f32,
    },
    /// It is in view, and passes for someone else.
    Disguised {
        /// The faction that it seems to be of.
        seems: DefName,
    },
    /// It is a call for a key that the character does not have.
    NoKey,
    /// The character is asleep.
    Asleep,
    /// It is an everyday noise, made by someone who is let be.
    Tolerated,
}

impl Verdict {
    pub(crate) fn is_sensed(self) -> bool {
        matches!(self, Self::Sensed { .. })
    }

    /// The verdict as a clause. `name` gives the words for an entity.
    pub fn describe(self, name: impl Fn(Entity) -> String) -> String {
        let fixed = match self {
            Self::Sensed { sense: Sense::Sight, strength } => {
                return format!("it is {:.0}% in view", strength * 100.0);
            }
            Self::Sensed { sense: Sense::Touch, .. } => "they are touching",
            Self::Sensed { strength, .. } => {
                return format!("it carries with {:.0}% of its range to spare", strength * 100.0);
            }
            Self::Remembered => "it was sensed earlier, and is still in mind",
            Self::Forgotten => "the character was told of it, and has since let it go",
            Self::NotYet => "its turn for a check has not come",
            Self::Absent => "it is not there to be sensed",
            Self::Inactive => "the character is down or suspended",
            Self::Blind => "the character is blinded",
            Self::Deaf => "the character is deafened",
            Self::Asleep => "the character is asleep",
            Self::Tolerated => "it is an everyday noise of a passer-by",
            Self::NotAnEnemy => "it is no enemy",
            Self::OutOfRange { by } => return format!("it is out of range by {by:.1} m"),
            Self::OutsideShape => "it is outside the shape of sight",
            Self::Concealed => "it is concealed",
            Self::Blocked { by } => return format!("sight is blocked by {}", name(by)),
            Self::TooFaint => "too little of it shows through smoke or camouflage",
            Self::SoundStopped { by } => {
                return format!(
                    "the sound is stopped by {}, and has no way round within range",
                    name(by)
                );
            }
            Self::Muffled { walls: 1, by } => {
                return format!(
                    "a wall leaves the sound {by:.1} m short, and it has no way round within range"
                );
            }
            Self::Muffled { walls, by } => {
                return format!(
                    "{walls} walls leave the sound {by:.1} m short, and it has no way round within range"
                );
            }
            Self::Private => "it was meant for someone else",
            Self::FromAlly => "it is no distraction, as its own side made it",
            Self::NoKey => "the character has no key to that door",
            Self::NotNeeded => "the character has no need of it",
            Self::AlreadyInspected => "it has already been inspected",
            Self::Duplicate { def, at } => {
                return format!("it is a duplicate of the {def:?} at {}", coordinates(at));
            }
            Self::Outranked { by } => return format!("it is outranked by {by:?}"),
            Self::CoolingDown { seconds } => {
                return format!("the character is cooling down for another {seconds:.1} s");
            }
            Self::Fighting => "it is not worth leaving a fight for",
            Self::InUse => "someone else is using it",
            Self::TooDark { light, by } => {
                let percent = light * 100.0;
                return format!("it is too dark: in {percent:.0}% light it is {by:.1} m too far");
            }
            Self::Disguised { seems } => {
                return format!("its disguise passes for one of {seems:?}");
            }
            Self::Dismissed => "the character has had enough of it",
        };
        fixed.to_owned()
    }
}

/// A position as it appears in a sentence, such as `(1.5, 0.0, -2.0)`.
#[doc(hidden)]
pub fn coordinates(position: Vec3) -> impl fmt::Display {
    // Adding zero turns a negative zero positive.
    let Vec3 { x, y, z } = (position * 10.0).round() / 10.0 + 0.0;
    fmt::from_fn(move |f| write!(f, "({x:.1}, {y:.1}, {z:.1})"))
}
