//! A level from Blender: `cargo run --example blender_level -- RIG.glb IDLE_CLIP WALK_CLIP`.

use bevy::{asset::UnapprovedPathMode::Allow, core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_npc_senses::{animation::AnimationCues, prelude::*};
use bevy_rapier3d::prelude::*;
use bevy_transform_interpolation::prelude::TransformInterpolationPlugin;

fn main() -> Result<AppExit> {
    let arg = |n| std::env::args().nth(n).ok_or("give a rig, and its idle and walk clips' numbers");
    let (mut app, rig) = (App::new(), std::fs::canonicalize(arg(1)?)?.display().to_string());
    let plugins = DefaultPlugins.set(AssetPlugin { unapproved_path_mode: Allow, ..default() });
    let server = app.add_plugins(plugins).world().resource::<AssetServer>().clone();
    let clips = [arg(2)?, arg(3)?].map(|number| server.load(format!("{rig}#Animation{number}")));
    let graph = AnimationGraphHandle(server.add(AnimationGraph::from_clips(clips).0));
    let about_turn = Transform::default().looking_to(Vec3::Z, Vec3::Y);
    let model = (WorldAssetRoot(server.load(rig + "#Scene0")), about_turn);
    app.add_observer(move |guard: On<Add, Guard>, mut commands: Commands| {
        commands.entity(guard.entity).insert(AnimationCues::default()).with_child(model.clone());
    });
    app.add_observer(move |player: On<Add, AnimationPlayer>, mut commands: Commands| {
        commands.entity(player.entity).insert(graph.clone());
    });
    let plain_colours = |mut tones: Single<&mut Tonemapping>| **tones = Tonemapping::Reinhard;
    Ok(app.add_plugins(game).add_systems(Update, animate).add_systems(Last, plain_colours).run())
}

/// All but the models.
pub fn game(app: &mut App) {
    app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_plugins((NpcSensesPlugins::default(), bevy_skein::SkeinPlugin::default()))
        .add_plugins(TransformInterpolationPlugin::interpolate_all());
    let level = WorldAssetRoot(app.world().load_asset("courtyard.glb#Scene0"));
    app.world_mut().spawn(level).observe(solidify);
}

fn solidify(
    level: On<bevy::world_serialization::WorldInstanceReady>,
    (tree, parts): (Query<&Children>, Query<(Entity, &Mesh3d)>),
    (meshes, mut commands): (Res<Assets<Mesh>>, Commands),
) -> Result {
    for (part, mesh) in parts.iter_many(tree.iter_descendants(level.entity)) {
        let triangles = meshes.get(mesh).ok_or("a mesh is missing")?.triangles()?;
        let corners: Vec<_> = triangles.flat_map(|it| it.vertices).collect();
        let faces = (0..corners.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]).collect();
        commands.entity(part).insert(Collider::trimesh(corners, faces)?);
    }
    Ok(())
}

fn animate(
    (guards, tree): (Query<&AnimationCues>, Query<&ChildOf>),
    mut rigs: Query<(Entity, &mut AnimationPlayer)>,
) {
    for (part, mut rig) in &mut rigs {
        let speed = guards.iter_many(tree.iter_ancestors(part)).next().map_or(0.0, |it| it.speed);
        rig.play(1.into()).repeat().set_weight(1.0 - speed.min(1.0));
        rig.play(2.into()).repeat().set_weight(speed.min(1.0));
    }
}
