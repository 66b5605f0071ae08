//! Low-poly models, built in code from coloured shapes.

use bevy::{
    asset::RenderAssetUsages, ecs::system::SystemParam, mesh::PrimitiveTopology, prelude::*,
};

/// Faces round a cylinder, cone or ball.
const SIDES: u32 = 8;

/// Flat-shaded shapes in one mesh. Each is placed by its centre, in metres; a model faces negative Z.
#[derive(Clone, Debug, Default)]
pub struct Model {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Model {
    /// An empty model.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a box.
    pub fn cuboid(self, size: impl Into<Vec3>, at: impl Into<Vec3>, color: Color) -> Self {
        self.shape(Cuboid::from_size(size.into()), Transform::from_translation(at.into()), color)
    }

    /// Adds a ball, stretched to this full size.
    pub fn ball(self, size: impl Into<Vec3>, at: impl Into<Vec3>, color: Color) -> Self {
        let place = Transform::from_translation(at.into()).with_scale(size.into());
        self.shape(Sphere::new(0.5).mesh().uv(SIDES, 5), place, color)
    }

    /// Adds an upright cylinder.
    pub fn cylinder(self, radius: f32, height: f32, at: impl Into<Vec3>, color: Color) -> Self {
        let (at, half) = (at.into(), Vec3::Y * height / 2.0);
        self.rod(at - half, at + half, (radius, radius), color)
    }

    /// Adds an upright cone.
    pub fn cone(self, radius: f32, height: f32, at: impl Into<Vec3>, color: Color) -> Self {
        let (at, half) = (at.into(), Vec3::Y * height / 2.0);
        self.rod(at - half, at + half, (radius, 0.0), color)
    }

    /// Adds a rod between two points, with a radius for each end.
    pub fn rod(
        self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        (radius_bottom, radius_top): (f32, f32),
        color: Color,
    ) -> Self {
        let (from, to) = (from.into(), to.into());
        let rod = ConicalFrustum { radius_bottom, radius_top, height: from.distance(to) };
        let tilt = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        let place = Transform::from_translation(from.midpoint(to)).with_rotation(tilt);
        self.shape(rod.mesh().resolution(SIDES), place, color)
    }

    /// Adds any mesh.
    pub fn shape(mut self, mesh: impl Into<Mesh>, place: Transform, color: Color) -> Self {
        for triangle in mesh.into().triangles().into_iter().flatten() {
            self.triangle(triangle.vertices.map(|corner| place * corner), color);
        }
        self
    }

    /// Adds another model.
    pub fn with(mut self, part: &Self, place: Transform) -> Self {
        self.positions.extend(part.positions.iter().map(|corner| place * *corner));
        self.colors.extend(&part.colors);
        self
    }

    /// Adds one face, with its corners anticlockwise as seen from outside.
    pub fn triangle(&mut self, corners: [Vec3; 3], color: Color) {
        if (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize().is_some() {
            self.positions.extend(corners);
            self.colors.extend([color.to_linear().to_f32_array(); 3]);
        }
    }

    fn into_mesh(self) -> Mesh {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
            .with_computed_flat_normals()
    }
}

#[derive(Resource)]
struct Finishes {
    matt: Handle<StandardMaterial>,
    glowing: Handle<StandardMaterial>,
    clear: Handle<StandardMaterial>,
}

impl FromWorld for Finishes {
    fn from_world(world: &mut World) -> Self {
        let matt = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
        let glowing = StandardMaterial { unlit: true, ..default() };
        let clear = StandardMaterial { alpha_mode: AlphaMode::Blend, ..glowing.clone() };
        Self {
            matt: world.add_asset(matt),
            glowing: world.add_asset(glowing),
            clear: world.add_asset(clear),
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Finishes>();
}

type Drawn = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// Turns [`Model`]s into bundles. Clone a bundle to use one mesh many times.
#[derive(SystemParam)]
pub struct Models<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    finishes: Res<'w, Finishes>,
}

impl Models<'_> {
    /// A lit model.
    pub fn add(&mut self, model: Model) -> Drawn {
        (Mesh3d(self.meshes.add(model.into_mesh())), self.finishes.matt.clone().into())
    }

    /// A model that shows its own colours whatever the light.
    pub fn glowing(&mut self, model: Model) -> Drawn {
        (self.add(model).0, self.finishes.glowing.clone().into())
    }

    /// The same, and as see-through as its colours are.
    pub fn clear(&mut self, model: Model) -> Drawn {
        (self.add(model).0, self.finishes.clear.clone().into())
    }
}
