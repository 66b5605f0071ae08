//! The first-person player's body.

use bevy::prelude::*;
use bevy_npc_senses::{defs::def_kind, prelude::*, save::SaveAppExt};
use bevy_rapier3d::{
    parry::{
        math::Pose as Placement,
        query::{DefaultQueryDispatcher, Ray},
        shape::Capsule,
    },
    plugin::{PhysicsSet, ReadRapierContext},
    prelude::Velocity,
    rapier::{
        control::{CharacterLength, KinematicCharacterController},
        geometry::Collider as Solid,
        pipeline::{QueryFilter, QueryPipeline},
    },
};
use serde::{Deserialize, Serialize};

use super::{Hitbox, Intent, Options, Round, Turn};

def_kind! {
    /// How the player moves. The demos use the one called `"player"`.
    pub struct PlayerDef in "players" {
        /// Metres a second.
        walk_speed: f32 = 2.8 => 0.0..=30.0,
        /// Metres a second.
        run_speed: f32 = 5.5 => 0.0..=30.0,
        /// Metres a second.
        crouch_speed: f32 = 1.7 => 0.0..=30.0,
        /// Metres a second gained or lost each second.
        acceleration: f32 = 35.0 => 1.0..=1000.0,
        /// Metres.
        radius: f32 = 0.25 => 0.1..=0.4,
        /// Metres.
        height: f32 = 1.75 => 1.4..=2.5,
        /// The share of its height that its eye is at.
        eye_share: f32 = 0.93 => 0.5..=1.0,
        /// The share of its height that is left when it crouches.
        crouch_stature: f32 = 0.58 => 0.3..=1.0,
        /// Seconds that it takes to crouch or stand.
        crouch_time: f32 = 0.2 => 0.01..=5.0,
        /// Metres that it steps up or down.
        step_height: f32 = 0.38 => 0.0..=0.6,
        /// Metres a second at which it rises and sinks over steps.
        step_speed: f32 = 5.0 => 0.5..=100.0,
        /// Metres a second gained each second of a fall.
        gravity: f32 = 15.0 => 0.0..=100.0,
    }
}

/// The player, whose `Transform` is at its feet. It has a [`Hitbox`] but no collider.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[require(Perceivable, Hitbox)]
pub struct Player {
    /// Keeps it where it is, as in a hiding place. It still looks about.
    pub rooted: bool,
    /// Scales its speed.
    pub pace: f32,
    velocity: Vec3,
    crouch: f32,
    eye: Vec3,
    aim: Vec3,
}

/// A child of the [`Player`], at its eye and looking where it looks: the place for a `Watcher`.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct PlayerHead;

impl Player {
    /// Spawns the player, called "player", with its head. Returns the body and the head.
    pub fn spawn(commands: &mut Commands, at: Vec3, facing: Vec3) -> (Entity, Entity) {
        let def = PlayerDef::default();
        let eye = Vec3::Y * def.height * def.eye_share;
        let mut intent = Intent::default();
        intent.face(facing);
        let aim = intent.rotation() * Vec3::NEG_Z;
        let player = Self { pace: 1.0, eye: at + eye, aim, ..default() };
        let transform = Transform::from_translation(at).with_rotation(intent.heading());
        let body = commands.spawn((Name::new("player"), player, transform)).id();
        let head = commands.spawn((PlayerHead, Transform::from_translation(eye), ChildOf(body)));
        let head = head.id();
        commands.insert_resource(intent);
        (body, head)
    }

    /// Its eye, in the world.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// Where it looks, of length 1.
    pub fn aim(&self) -> Vec3 {
        self.aim
    }

    /// From 0 standing to 1 crouched.
    pub fn crouch(&self) -> f32 {
        self.crouch
    }

    /// Metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

pub(super) fn plugin(app: &mut App) {
    let relax = |mut intent: ResMut<Intent>| intent.relax();
    app.add_def_kind::<PlayerDef>()
        .add_built_in_defs("built-in player", r#"(players: {"player": ()})"#)
        .init_resource::<Intent>()
        .save_resource::<Intent>("intent")
        .save_component::<Player>("player")
        .save_component::<Hitbox>("hitbox")
        .add_systems(
            FixedPreUpdate,
            relax.run_if(|options: Res<Options>| options.autoplay).before(Turn::Script),
        )
        // After Rapier's step, so that the first tick of a loaded game meets the loaded doors.
        .add_systems(
            FixedUpdate,
            walk.run_if(|round: Res<Round>| round.is_playing())
                .after(PhysicsSet::Writeback)
                .before(NpcStage::Prepare),
        );
}

fn walk(
    player: Single<(&mut Player, &mut Transform, &mut Perceivable, &mut Hitbox)>,
    mut head: Single<&mut Transform, (With<PlayerHead>, Without<Player>)>,
    others: Query<(&Pose, &Hitbox), Without<Player>>,
    physics: ReadRapierContext,
    (intent, defs, time): (Res<Intent>, Res<Defs>, Res<Time>),
    mut commands: Commands,
) -> Result {
    let (mut player, mut transform, mut perceivable, mut hitbox) = player.into_inner();
    let (def, dt) = (defs.of::<PlayerDef>().get("player".into()), time.delta_secs());
    let physics = physics.single()?;
    // A crate is in the way, and a teapot is not.
    let is_bulky =
        |it: &Solid| it.shape().compute_local_aabb().extents().min_element() > def.step_height;
    let is_fixed = |it: &Solid| {
        it.parent().is_none_or(|body| !physics.rigidbody_set.bodies[body].is_dynamic())
    };
    let blocks = |_, it: &Solid| is_fixed(it) || is_bulky(it);
    let level = physics.simulation.broad_phase.as_query_pipeline(
        &DefaultQueryDispatcher,
        &physics.rigidbody_set.bodies,
        &physics.colliders.colliders,
        QueryFilter::new().exclude_sensors().predicate(&blocks),
    );
    let feet = transform.translation;

    let overhead = Ray::new(feet + Vec3::Y * def.step_height, Vec3::Y);
    let cramped = level.cast_ray(&overhead, def.height - def.step_height, true).is_some();
    let crouching = intent.crouch || cramped && player.crouch > 0.0;
    let change = if crouching { dt } else { -dt } / def.crouch_time;
    player.crouch = (player.crouch + change).clamp(0.0, 1.0);
    perceivable.stature = 1.0.lerp(def.crouch_stature, player.crouch);
    *hitbox = Hitbox { radius: def.radius, height: def.height * perceivable.stature };

    if player.rooted {
        player.velocity = Vec3::ZERO;
    } else {
        let speed = match (crouching, intent.run) {
            (true, _) => def.crouch_speed,
            (false, true) => def.run_speed,
            (false, false) => def.walk_speed,
        };
        let wanted = intent.walk.clamp_length_max(1.0) * speed * player.pace;
        let velocity = player.velocity.xz().move_towards(wanted, def.acceleration * dt);
        let way = Vec3::new(wanted.x, 0.0, wanted.y).normalize_or_zero();
        let arm = Ray::new(feet + Vec3::Y * 2.0 * def.step_height, way);
        if let Some((handle, _)) =
            level.cast_ray(&arm, 1.5 * def.radius, true).filter(|_| way != Vec3::ZERO)
            && !is_fixed(&level.colliders[handle])
            && let Some(pushed) = physics.colliders.collider_entity(handle)
        {
            commands.entity(pushed).try_insert(Velocity::linear(way * def.crouch_speed));
        }
        let nudge = jostle(feet, &hitbox, &others).clamp_length_max(def.run_speed * dt);
        let feet = feet + slide(&level, feet, velocity * dt + nudge, &hitbox, def, dt);
        let (height, fall) = settle(&level, feet, player.velocity.y, def, dt);
        player.velocity = Vec3::new(velocity.x, fall, velocity.y);
        transform.translation = feet.with_y(height);
    }

    transform.rotation = intent.heading();
    head.translation = Vec3::Y * hitbox.height * def.eye_share;
    head.rotation = intent.heading().inverse() * intent.rotation();
    player.eye = transform.translation + head.translation;
    player.aim = intent.rotation() * Vec3::NEG_Z;
    Ok(())
}

/// The way out of the character that the player is deepest in.
fn jostle(feet: Vec3, own: &Hitbox, others: &Query<(&Pose, &Hitbox), Without<Player>>) -> Vec2 {
    let overlaps = others.iter().filter_map(|(pose, other)| {
        let offset = feet - pose.position();
        let depth = own.radius + other.radius - offset.xz().length();
        let level = (-own.height..other.height).contains(&offset.y);
        (pose.is_up() && level && depth > 0.0).then(|| (depth, pose.id(), offset.xz()))
    });
    let deepest = overlaps.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    deepest.map_or(Vec2::ZERO, |(depth, _, away)| away.normalize_or(Vec2::X) * depth)
}

/// The capsule floats a step above the feet. Rapier's own stepping catches on stairs at a creep.
fn slide(
    level: &QueryPipeline,
    feet: Vec3,
    step: Vec2,
    body: &Hitbox,
    def: &PlayerDef,
    dt: f32,
) -> Vec3 {
    const SKIN: f32 = 0.02;
    if step == Vec2::ZERO {
        return Vec3::ZERO;
    }
    let half = ((body.height - def.step_height) / 2.0).max(body.radius);
    let capsule = Capsule::new_y(half - body.radius, body.radius);
    let center = Placement::from_translation(feet + Vec3::Y * (def.step_height + half));
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        snap_to_ground: None,
        max_slope_climb_angle: 0.0,
        ..default()
    };
    let step = Vec3::new(step.x, 0.0, step.y);
    controller.move_shape(dt, level, &capsule, &center, step, |_| {}).translation.with_y(0.0)
}

/// The height of the feet and their upward speed, after a tick of stepping or falling.
fn settle(level: &QueryPipeline, feet: Vec3, rise: f32, def: &PlayerDef, dt: f32) -> (f32, f32) {
    let rise = rise - def.gravity * dt;
    // Twice a step, since the feet lag behind on stairs.
    let above = 2.0 * def.step_height;
    let down = Ray::new(feet + Vec3::Y * above, Vec3::NEG_Y);
    let most = def.step_speed * dt;
    match level.cast_ray(&down, above + def.step_height - rise * dt, true) {
        Some((_, distance)) => (feet.y + (above - distance).clamp(-most, most), 0.0),
        None => (feet.y + rise * dt, rise),
    }
}
