use avian3d::{
    collider_tree::ColliderTreeDiagnostics, collision::CollisionDiagnostics,
    dynamics::solver::SolverDiagnostics, prelude::*, spatial_query::SpatialQueryDiagnostics,
};
pub use avian3d::{
    parry,
    prelude::{Collider, ColliderDisabled, CollisionLayers as Groups, RigidBody, Sensor},
};
use bevy::prelude::*;
use bevy_npc_senses::walls::{PhysicsEngine, WallSettings};
use parry::{shape::SharedShape, utils::Array2};

pub const ENGINE: PhysicsEngine = PhysicsEngine::Avian;
pub const FIXED: RigidBody = RigidBody::Static;
pub const KINEMATIC: RigidBody = RigidBody::Kinematic;
/// What a collider needs for a crate to rest on it.
pub const STILL: RigidBody = FIXED;

/// With what `App::finish` would add, so that a test can add more plugins.
pub fn add_physics(app: &mut App) {
    app.add_plugins(PhysicsPlugins::default())
        .init_resource::<ColliderTreeDiagnostics>()
        .init_resource::<CollisionDiagnostics>()
        .init_resource::<SolverDiagnostics>()
        .init_resource::<SpatialQueryDiagnostics>();
}

pub fn moving(velocity: Vec3) -> impl Bundle {
    LinearVelocity(velocity)
}

pub fn groups(memberships: u32, filters: u32) -> Groups {
    Groups::from_bits(memberships, filters)
}

pub fn heed_only(settings: &mut WallSettings, groups: Groups) {
    settings.layers = Some(groups);
}

pub fn shape_of(collider: &Collider) -> &SharedShape {
    collider.shape_scaled()
}

/// A body that physics moves, and that stays where it is put.
pub fn moved_by_physics() -> impl Bundle {
    (RigidBody::Dynamic, GravityScale(0.0), Mass(80.0), LockedAxes::ROTATION_LOCKED)
}

pub fn pause_physics(world: &mut World) {
    world.resource_mut::<Time<Physics>>().pause();
}

/// Makes colliders from the numbers that Rapier takes, such as half lengths.
pub struct Shapes;

macro_rules! as_in_parry {
    ($($name:ident($($argument:ident: $kind:ty),*);)*) => {$(
        pub fn $name($($argument: $kind),*) -> Collider {
            SharedShape::$name($($argument),*).into()
        }
    )*};
}

impl Shapes {
    as_in_parry! {
        ball(radius: f32);
        cuboid(x: f32, y: f32, z: f32);
        round_cuboid(x: f32, y: f32, z: f32, border: f32);
        capsule_x(half_height: f32, radius: f32);
        capsule_y(half_height: f32, radius: f32);
        cylinder(half_height: f32, radius: f32);
        round_cylinder(half_height: f32, radius: f32, border: f32);
        cone(half_height: f32, radius: f32);
        segment(a: Vec3, b: Vec3);
        triangle(a: Vec3, b: Vec3, c: Vec3);
        polyline(vertices: Vec<Vec3>, lines: Option<Vec<[u32; 2]>>);
        voxels(size: Vec3, filled: &[IVec3]);
    }

    pub fn halfspace(normal: Vec3) -> Option<Collider> {
        normal.try_normalize().map(Collider::half_space)
    }

    pub fn convex_hull(points: &[Vec3]) -> Option<Collider> {
        SharedShape::convex_hull(points).map(Collider::from)
    }

    pub fn round_convex_hull(points: &[Vec3], border: f32) -> Option<Collider> {
        SharedShape::round_convex_hull(points, border).map(Collider::from)
    }

    pub fn trimesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Collider> {
        SharedShape::trimesh(vertices, triangles).ok().map(Collider::from)
    }

    pub fn heightfield(heights: Vec<f32>, rows: usize, columns: usize, scale: Vec3) -> Collider {
        SharedShape::heightfield(Array2::new(rows, columns, heights), scale).into()
    }

    pub fn compound(parts: Vec<(Vec3, Quat, Collider)>) -> Collider {
        Collider::compound(parts)
    }
}
