//! A person whose head follows `Gaze`, and whose legs follow the ground.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use super::{Follows, Model, Models};

/// Metres from the feet to the hips, and from the hips to the neck.
const HIPS: f32 = 0.86;
const TORSO: f32 = 0.6;
/// Radians of the walk cycle for each metre walked.
const STRIDE: f32 = 4.2;
/// How fast a pose gives way to the next, in shares of the difference each second.
const EASING: f32 = 12.0;

/// What a person wears.
#[derive(Clone, Copy, Debug)]
pub struct Outfit {
    /// The jacket.
    pub top: Color,
    /// The trousers.
    pub legs: Color,
    /// The face and hands.
    pub skin: Color,
    /// The peaked cap.
    pub cap: Color,
    /// Whether there is a gun in the right hand.
    pub armed: bool,
}

/// On the root of a person's model, beside [`Follows`]. It crouches and leans by its character's
/// `Gaze::offset`, and lies down when it is down or asleep.
#[derive(Component, Clone, Debug)]
pub struct Humanoid {
    /// Set this to raise the arms and point the gun.
    pub aiming: bool,
    parts: [Entity; 7],
    phase: f32,
}

impl Humanoid {
    /// Spawns a model for a character. Returns its root, and its head, to which more can be added.
    pub fn spawn(
        commands: &mut Commands,
        models: &mut Models,
        character: Entity,
        outfit: Outfit,
    ) -> (Entity, Entity) {
        let root = commands.spawn(Follows::new(character)).id();
        let mut part = |model: Model, at: (f32, f32, f32), parent: Entity| {
            let place = Transform::from_translation(at.into());
            commands.spawn((models.add(model), place, ChildOf(parent))).id()
        };
        let pelvis = Model::new().cuboid((0.38, 0.16, 0.24), (0.0, 0.0, 0.0), outfit.legs);
        let hips = part(pelvis, (0.0, HIPS, 0.0), root);
        let torso = part(outfit.torso(), (0.0, 0.0, 0.0), hips);
        let head = part(outfit.head(), (0.0, TORSO, 0.0), torso);
        let parts = [
            hips,
            torso,
            head,
            part(outfit.leg(), (-0.1, 0.0, 0.0), hips),
            part(outfit.leg(), (0.1, 0.0, 0.0), hips),
            part(outfit.arm(false), (-0.29, TORSO - 0.08, 0.0), torso),
            part(outfit.arm(outfit.armed), (0.29, TORSO - 0.08, 0.0), torso),
        ];
        commands.entity(root).insert(Self { aiming: false, parts, phase: 0.0 });
        (root, head)
    }

    /// Its right arm, which hangs along negative Y from the shoulder.
    pub fn right_arm(&self) -> Entity {
        self.parts[6]
    }
}

const DARK: Color = Color::srgb(0.09, 0.09, 0.11);

impl Outfit {
    fn torso(&self) -> Model {
        Model::new()
            .cuboid((0.39, 0.3, 0.24), (0.0, 0.2, 0.0), self.top)
            .cuboid((0.46, 0.28, 0.28), (0.0, 0.44, 0.0), self.top)
            .cuboid((0.41, 0.07, 0.26), (0.0, 0.08, 0.0), DARK)
            .cuboid((0.07, 0.08, 0.02), (-0.12, 0.46, -0.145), Color::srgb(0.95, 0.8, 0.3))
    }

    fn head(&self) -> Model {
        Model::new()
            .cuboid((0.27, 0.28, 0.27), (0.0, 0.14, 0.0), self.skin)
            .cuboid((0.05, 0.07, 0.06), (0.0, 0.12, -0.15), self.skin.darker(0.08))
            .cuboid((0.05, 0.05, 0.02), (-0.07, 0.18, -0.135), DARK)
            .cuboid((0.05, 0.05, 0.02), (0.07, 0.18, -0.135), DARK)
            .cuboid((0.29, 0.14, 0.06), (0.0, 0.18, 0.12), Color::srgb(0.2, 0.14, 0.1))
            .cuboid((0.31, 0.1, 0.31), (0.0, 0.29, 0.0), self.cap)
            .cuboid((0.29, 0.03, 0.17), (0.0, 0.25, -0.22), DARK)
    }

    fn leg(&self) -> Model {
        Model::new()
            .cuboid((0.16, HIPS - 0.12, 0.18), (0.0, 0.06 - HIPS / 2.0, 0.0), self.legs)
            .cuboid((0.17, 0.12, 0.28), (0.0, 0.06 - HIPS, -0.04), DARK)
    }

    fn arm(&self, armed: bool) -> Model {
        let arm = Model::new()
            .cuboid((0.12, 0.52, 0.14), (0.0, -0.21, 0.0), self.top.darker(0.02))
            .cuboid((0.1, 0.11, 0.11), (0.0, -0.52, 0.0), self.skin);
        if armed { arm.cuboid((0.05, 0.34, 0.08), (0.0, -0.66, -0.07), DARK) } else { arm }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, animate);
}

fn animate(
    mut people: Query<(&Follows, &mut Humanoid)>,
    characters: Query<(&Pose, &Condition, Option<&Gaze>, Option<&Perceiver>)>,
    mut parts: Query<&mut Transform>,
    (game_time, real_time): (Res<Time>, Res<Time<Real>>),
) {
    let ease = (EASING * real_time.delta_secs()).min(1.0);
    for (follows, mut person) in &mut people {
        let Ok((pose, condition, gaze, senses)) = characters.get(follows.target()) else {
            continue;
        };
        let is_up = condition.is_up() && !senses.is_some_and(Perceiver::is_asleep);
        let speed = if is_up { pose.velocity().xz().length() } else { 0.0 };
        person.phase += speed.min(3.0) * STRIDE * game_time.delta_secs();
        let swing = person.phase.sin() * (speed * 0.25).min(0.7);
        let gaze = gaze.filter(|_| is_up);
        let (offset, look) = gaze.map_or(default(), |gaze| (gaze.offset, gaze.rotation()));

        // The legs part to let the hips down, and the back bends for the rest.
        let drop = (-offset.y).clamp(0.0, HIPS * 0.7);
        let splay = (1.0 - drop / HIPS).acos();
        let stoop = drop * 0.7 + if *condition == Condition::Injured { 0.3 } else { 0.0 };
        let lean = (offset.x / 2.0 / TORSO).clamp(-0.8, 0.8).asin();
        let pitch = Quat::from_rotation_x;
        let (place, tilt) = match is_up {
            true => (Vec3::new(offset.x / 2.0, HIPS - drop, 0.0), Quat::IDENTITY),
            false => (Vec3::Y * 0.15, pitch(FRAC_PI_2)),
        };
        let torso = Quat::from_rotation_z(-lean) * pitch(-stoop);
        let arm = |side: f32| match person.aiming && is_up {
            true => Quat::from_rotation_y(side * 0.35) * pitch(FRAC_PI_2 + stoop),
            false if is_up => pitch(-side * swing),
            false => Quat::from_rotation_z(side * 0.7),
        };
        let legs = (pitch(splay - swing), pitch(swing - splay));
        let wanted = [tilt, torso, torso.inverse() * look, legs.0, legs.1, arm(-1.0), arm(1.0)];
        for (part, rotation) in person.parts.into_iter().zip(wanted) {
            if let Ok(mut transform) = parts.get_mut(part) {
                transform.rotation = transform.rotation.slerp(rotation, ease);
            }
        }
        if let Ok(mut hips) = parts.get_mut(person.parts[0]) {
            hips.translation = hips.translation.lerp(place, ease);
        }
    }
}
