//! The animals' models.

use bevy::prelude::*;

use crate::kit::view::Model;

const WOOL: Color = Color::srgb(0.97, 0.95, 0.88);
const SOOT: Color = Color::srgb(0.17, 0.15, 0.16);
const GREY: Color = Color::srgb(0.3, 0.31, 0.36);
const ASH: Color = Color::srgb(0.55, 0.56, 0.6);
const TAN: Color = Color::srgb(0.85, 0.48, 0.16);

/// The parts of a four-legged animal. The head and the leg have their joints at the origin.
pub struct Breed {
    pub body: Model,
    pub head: Model,
    pub leg: Model,
    pub neck: Vec3,
    /// The right hind hip; the others mirror it.
    pub hip: Vec3,
}

fn both_sides(model: Model, part: impl Fn(Model, f32) -> Model) -> Model {
    [-1.0, 1.0].into_iter().fold(model, part)
}

pub fn sheep() -> Breed {
    let body = Model::new().ball((0.8, 0.68, 1.1), (0.0, 0.68, 0.0), WOOL).ball(
        (0.2, 0.2, 0.22),
        (0.0, 0.72, 0.58),
        WOOL,
    );
    let body = [-0.27, 0.0, 0.28].into_iter().fold(body, |body, z| {
        let curls =
            both_sides(body, |it, side| it.ball(Vec3::splat(0.46), (side * 0.2, 0.66, z), WOOL));
        curls.ball(Vec3::splat(0.44), (0.0, 0.84, z), WOOL)
    });
    let head = Model::new().ball((0.27, 0.29, 0.42), (0.0, 0.02, -0.24), SOOT).ball(
        (0.3, 0.2, 0.26),
        (0.0, 0.14, -0.14),
        WOOL,
    );
    let head = both_sides(head, |head, side| {
        head.ball((0.2, 0.07, 0.1), (side * 0.19, 0.06, -0.15), SOOT).ball(
            Vec3::splat(0.05),
            (side * 0.1, 0.08, -0.32),
            Color::WHITE,
        )
    });
    let leg = Model::new().rod((0.0, -0.45, 0.0), Vec3::ZERO, (0.045, 0.065), SOOT);
    Breed { body, head, leg, neck: Vec3::new(0.0, 0.74, -0.42), hip: Vec3::new(0.19, 0.45, 0.3) }
}

/// A wolf, with the rags of its fleece on its back.
pub fn wolf() -> Breed {
    let mut wolf = hound(1.0, GREY, ASH, Color::srgb(1.0, 0.2, 0.1));
    wolf.body = wolf.body.ball((0.44, 0.2, 0.4), (0.03, 0.88, 0.12), WOOL);
    wolf
}

pub fn dog() -> Breed {
    hound(0.72, TAN, Color::WHITE, SOOT)
}

fn hound(scale: f32, coat: Color, trim: Color, eyes: Color) -> Breed {
    let body = Model::new()
        .ball((0.48, 0.56, 0.7), (0.0, 0.7, -0.2), coat)
        .ball((0.38, 0.42, 0.75), (0.0, 0.7, 0.2), coat)
        .ball((0.38, 0.44, 0.34), (0.0, 0.66, -0.42), trim)
        .rod((0.0, 0.76, 0.5), (0.0, 0.72, 0.82), (0.05, 0.11), coat)
        .rod((0.0, 0.72, 0.82), (0.0, 0.64, 1.08), (0.11, 0.0), trim);
    let head = Model::new()
        .ball((0.36, 0.34, 0.38), (0.0, 0.08, -0.14), coat)
        .rod((0.0, 0.04, -0.26), (0.0, 0.0, -0.54), (0.11, 0.06), trim)
        .ball(Vec3::splat(0.09), (0.0, 0.02, -0.55), SOOT);
    let head = both_sides(head, |head, side| {
        head.cone(0.08, 0.2, (side * 0.11, 0.3, -0.08), coat).ball(
            Vec3::splat(0.07),
            (side * 0.1, 0.15, -0.28),
            eyes,
        )
    });
    let leg = Model::new().rod((0.0, -0.58, 0.0), Vec3::ZERO, (0.045, 0.09), coat).ball(
        (0.12, 0.09, 0.17),
        (0.0, -0.55, -0.02),
        trim,
    );
    let sized = |part: Model| Model::new().with(&part, Transform::from_scale(Vec3::splat(scale)));
    Breed {
        body: sized(body),
        head: sized(head),
        leg: sized(leg),
        neck: Vec3::new(0.0, 0.84, -0.46) * scale,
        hip: Vec3::new(0.13, 0.6, 0.35) * scale,
    }
}
