//! The level's boxes and doors, the sky and the sun.

use bevy::{
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    prelude::*,
};
use bevy_npc_senses::{prelude::*, scenario::LevelBlock};

use super::{Follows, Lens, Model, Models};

/// Metres across one facet of a box, and the most facets along one side.
const FACETS: (f32, f32) = (1.5, 40.0);
/// The most that a facet is darker than its box.
const MOTTLE: f32 = 0.07;
/// Radians that an open door stands at, and that it swings in a second.
const SWING: (f32, f32) = (1.65, 7.0);

/// The light. Insert one in [`Demo::visuals`](crate::kit::Demo::visuals) to replace the default day.
#[derive(Resource, Clone, Debug)]
pub struct Sky {
    /// The colour overhead.
    pub zenith: Color,
    /// The colour at the horizon, and of the haze.
    pub horizon: Color,
    /// Metres at which the haze hides everything.
    pub visibility: f32,
    /// The way that sunlight travels.
    pub sun_direction: Vec3,
    /// The sun's colour. White shows a face turned to it in its own colour.
    pub sun: Color,
    /// The light in the shade, on the same scale.
    pub shade: Color,
    /// Metres from the camera within which the sun casts shadows. At 0 it casts none.
    pub shadow_range: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Color::srgb(0.3, 0.55, 0.9),
            horizon: Color::srgb(0.78, 0.87, 0.94),
            visibility: 400.0,
            sun_direction: Vec3::new(-0.5, -0.8, -0.35),
            sun: Color::srgb(0.87, 0.83, 0.74),
            shade: Color::srgb(0.62, 0.66, 0.74),
            shadow_range: 80.0,
        }
    }
}

/// On the sun and the dome, which are made afresh when the [`Sky`] changes.
#[derive(Component)]
struct OfTheSky;

/// The hinge of a door's model.
#[derive(Component)]
struct Hinge {
    door: Entity,
    closed: Quat,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Sky>()
        .add_systems(Update, light.run_if(resource_changed::<Sky>))
        .add_systems(Update, (draw_blocks, draw_doors, swing_doors).chain());
}

fn light(
    sky: Res<Sky>,
    camera: Single<Entity, With<Lens>>,
    old: Query<Entity, With<OfTheSky>>,
    mut models: Models,
    mut commands: Commands,
) {
    /// The light that shows a colour as it is at the camera's default exposure.
    const FULL: f32 = 1000.0;
    old.iter().for_each(|it| commands.entity(it).despawn());
    commands.insert_resource(ClearColor(sky.horizon));
    commands.insert_resource(GlobalAmbientLight {
        color: sky.shade,
        brightness: FULL,
        ..default()
    });
    let sun = DirectionalLight {
        color: sky.sun,
        illuminance: FULL * std::f32::consts::PI,
        shadow_maps_enabled: sky.shadow_range > 0.0,
        ..default()
    };
    let range = sky.shadow_range.max(1.0);
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: range / 4.0,
        maximum_distance: range,
        ..default()
    };
    let turned = Transform::default().looking_to(sky.sun_direction, Vec3::Y);
    commands.spawn((OfTheSky, sun, cascades.build(), turned));
    let falloff = FogFalloff::Linear { start: sky.visibility / 8.0, end: sky.visibility };
    commands.entity(*camera).insert(DistanceFog { color: sky.horizon, falloff, ..default() });
    let (mesh, _) = models.glowing(dome(&sky));
    commands.queue(move |world: &mut World| {
        let paint =
            world.add_asset(StandardMaterial { unlit: true, fog_enabled: false, ..default() });
        world.spawn((OfTheSky, mesh, MeshMaterial3d::<StandardMaterial>(paint), NotShadowCaster));
    });
}

/// Bands of colour, seen from inside.
fn dome(sky: &Sky) -> Model {
    const RADIUS: f32 = 800.0;
    let mut dome = Model::new();
    for face in Sphere::new(RADIUS).mesh().uv(24, 96).triangles().into_iter().flatten() {
        // The sphere's poles are on Z.
        let [a, b, c] = face.vertices.map(|corner| corner.yzx());
        let height = (a.y.min(b.y).min(c.y) / RADIUS).max(0.0);
        dome.triangle([a, c, b], sky.horizon.mix(&sky.zenith, height.powf(0.6)));
    }
    dome
}

fn draw_blocks(
    blocks: Query<(Entity, &LevelBlock, Has<Glass>, Has<Veil>), (Added<LevelBlock>, Without<Door>)>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, block, glass, veil) in &blocks {
        let mut model = commands.spawn(Follows::new(entity));
        let color = block.color;
        if glass || veil {
            let color = color.with_alpha(if glass { 0.04 } else { 0.6 });
            let pane = Model::new().cuboid(block.size, Vec3::ZERO, color);
            model.insert((models.clear(pane), NotShadowCaster));
        } else {
            model.insert(models.add(faceted(block.size, color)));
        }
    }
}

/// A box whose faces are tiled in slightly different shades, which gives a sense of distance.
fn faceted(size: Vec3, color: Color) -> Model {
    let mut model = Model::new();
    let counts = (size / FACETS.0).round().clamp(Vec3::ONE, Vec3::splat(FACETS.1));
    let cell = size / counts;
    for axis in 0..3 {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        for (side, across, along) in [(1.0, next, last), (-1.0, last, next)] {
            let (u, v) = (Vec3::AXES[across] * cell, Vec3::AXES[along] * cell);
            let origin = (Vec3::AXES[axis] * side - Vec3::AXES[across] - Vec3::AXES[along]) * size;
            for i in 0..counts[across] as u32 {
                for j in 0..counts[along] as u32 {
                    let corner = origin / 2.0 + u * i as f32 + v * j as f32;
                    let noise = (corner.dot(Vec3::new(12.99, 37.72, 78.23)).sin() * 437.58).fract();
                    let shade = color.mix(&Color::BLACK, MOTTLE * noise.abs());
                    model.triangle([corner, corner + u, corner + u + v], shade);
                    model.triangle([corner, corner + u + v, corner + v], shade);
                }
            }
        }
    }
    model
}

fn draw_doors(
    doors: Query<(Entity, &Door, &LevelBlock), Added<Door>>,
    mut models: Models,
    mut commands: Commands,
) {
    let brass = Color::srgb(0.95, 0.78, 0.3);
    for (entity, door, block) in &doors {
        let (size, wood) = (door.size(), block.color);
        let (width, depth) = (size.x.max(size.z), size.x.min(size.z));
        let closed =
            Quat::from_rotation_arc(Vec3::X, if size.x < size.z { Vec3::Z } else { Vec3::X });
        let panel = (width * 0.66, size.y * 0.32, depth + 0.03);
        let leaf = Model::new()
            .cuboid((width, size.y, depth), (width / 2.0, 0.0, 0.0), wood)
            .cuboid(panel, (width / 2.0, size.y * 0.23, 0.0), wood.darker(0.03))
            .cuboid(panel, (width / 2.0, size.y * -0.25, 0.0), wood.darker(0.03))
            .cuboid((0.07, 0.07, depth + 0.16), (width - 0.12, -0.05, 0.0), brass);
        let hinge = Transform::from_translation(closed * Vec3::NEG_X * width / 2.0);
        let leaf = (Hinge { door: entity, closed }, hinge.with_rotation(closed), models.add(leaf));
        commands.spawn((Follows::new(entity), children![leaf]));
    }
}

fn swing_doors(
    mut hinges: Query<(&Hinge, &mut Transform)>,
    doors: Query<&Door>,
    time: Res<Time<Real>>,
) {
    for (hinge, mut transform) in &mut hinges {
        let open = doors.get(hinge.door).is_ok_and(Door::is_open);
        let wanted = hinge.closed * Quat::from_rotation_y(if open { SWING.0 } else { 0.0 });
        transform.rotation = transform.rotation.rotate_towards(wanted, SWING.1 * time.delta_secs());
    }
}
