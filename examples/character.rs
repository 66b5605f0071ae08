//! Any glTF character as a guard: `cargo run --example character -- MODEL.glb`. It stands, walks to a
//! noise, inspects it, runs at a thief, shoots, and falls. Clips and the head are found by their names.

use std::{path::PathBuf, time::Duration};

use bevy::{
    camera::primitives::MeshAabb, core_pipeline::tonemapping::Tonemapping, prelude::*,
    world_serialization::WorldInstanceReady,
};
use bevy_npc_senses::{animation::*, prelude::*};
use bevy_rapier3d::prelude::*;
use bevy_transform_interpolation::prelude::TransformInterpolationPlugin;
use clap::Parser;

/// Each clip, and what its name may hold, best first.
const CLIPS: [(&str, &[&str]); 6] = [
    ("idle", &["idle", "stand"]),
    ("walk", &["walk"]),
    ("run", &["run", "jog", "sprint"]),
    ("inspect", &["inspect", "kneel", "pick", "interact"]),
    ("shoot", &["pistol_shoot", "shoot", "fire", "attack"]),
    ("fall", &["death", "die", "fall"]),
];
/// Metres. The model is scaled to this.
const HEIGHT: f32 = 1.8;
/// Where the thief turns up.
const THIEF: Vec3 = Vec3::new(-10.0, 0.0, 0.0);

#[derive(Parser)]
struct Options {
    /// A .glb or .gltf file, whose character faces along positive Z.
    model: PathBuf,
}

#[derive(Resource)]
struct Model(Handle<Gltf>);

/// On the model's `AnimationPlayer`: the node for each of `CLIPS`, and which is playing.
#[derive(Component)]
struct Clips([Option<AnimationNodeIndex>; 6], Option<usize>);

fn main() -> Result<AppExit> {
    let path = Options::parse().model;
    let path = path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))?;
    npc_senses_demos::kit::require_display("This example only shows a model.")?;
    let folder = path.parent().unwrap_or(&path).display().to_string();
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(AssetPlugin { file_path: folder, ..default() }))
        .insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_plugins((NpcSensesPlugins::default(), TransformInterpolationPlugin::interpolate_all()))
        .add_systems(Update, (set_up.run_if(not(any_with_component::<Guard>)), animate, follow))
        .add_systems(FixedPreUpdate, direct.run_if(any_with_component::<Clips>));
    let file = PathBuf::from(path.file_name().unwrap_or_default());
    app.add_systems(Startup, move |server: Res<AssetServer>, mut commands: Commands| {
        commands.insert_resource(Model(server.load(file.clone())));
    });
    Ok(app.run())
}

fn set_up(
    (model, gltfs, server): (Res<Model>, Res<Assets<Gltf>>, Res<AssetServer>),
    mut commands: Commands,
) {
    if server.load_state(&model.0).is_failed() {
        commands.write_message(AppExit::error());
    }
    let Some(scene) = gltfs.get(&model.0).and_then(|gltf| gltf.scenes.first()) else { return };
    let model = (WorldAssetRoot(scene.clone()), Transform::default().looking_to(Vec3::Z, Vec3::Y));
    // An observer gives a model to a guard whom a load spawns, too.
    commands.add_observer(move |guard: On<Add, Guard>, mut commands: Commands| {
        commands.entity(guard.entity).insert((AnimationCues::default(), Visibility::default()));
        commands.spawn((model.clone(), ChildOf(guard.entity))).observe(fit_out);
    });
    commands.spawn((Guard::default(), Transform::default().looking_to(Vec3::NEG_X, Vec3::Y)));
    commands.spawn((
        Collider::cuboid(20.0, 0.5, 20.0),
        Mesh3d(server.add(Cuboid::new(40.0, 1.0, 40.0).into())),
        MeshMaterial3d::<StandardMaterial>(server.add(Color::srgb(0.3, 0.36, 0.3).into())),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.7), Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard));
    commands.spawn(Text::default());
}

/// Scales the model, and finds its clips and its head.
fn fit_out(
    ready: On<WorldInstanceReady>,
    (model, gltfs, meshes, server): (
        Res<Model>,
        Res<Assets<Gltf>>,
        Res<Assets<Mesh>>,
        Res<AssetServer>,
    ),
    parts: Query<(Entity, Option<&Name>, Option<&Mesh3d>, Has<AnimationPlayer>)>,
    (tree, guard): (Query<&Children>, Single<Entity, With<Guard>>),
    mut commands: Commands,
) -> Result {
    let parts: Vec<_> = parts.iter_many(tree.iter_descendants(ready.entity)).collect();
    let bounds = parts.iter().filter_map(|(_, _, mesh, _)| meshes.get((*mesh)?)?.compute_aabb());
    let scale =
        Vec3::splat(HEIGHT / bounds.map(|it| it.max().y).reduce(f32::max).unwrap_or(HEIGHT));
    commands.entity(ready.entity).entry::<Transform>().and_modify(move |mut it| it.scale = scale);
    if let Some(head) =
        best(parts.iter().filter_map(|(_, name, ..)| Some((*name)?.as_str())), &["head"])
    {
        commands.entity(*guard).insert(GazeBone::named(head));
    }
    let (clips, mut graph) =
        (&gltfs.get(&model.0).ok_or("it is not loaded")?.named_animations, AnimationGraph::new());
    let nodes = CLIPS.map(|(purpose, words)| {
        let name = best(clips.keys().map(|name| &**name), words);
        println!("{purpose}: {}", name.unwrap_or("there is no such clip"));
        Some(graph.add_clip(clips[name?].clone(), 1.0, graph.root))
    });
    let Some((player, ..)) = parts.iter().find(|(.., plays)| *plays) else {
        error!("the model has no animations");
        commands.write_message(AppExit::error());
        return Ok(());
    };
    let graph = AnimationGraphHandle(server.add(graph));
    commands.entity(*player).insert((graph, AnimationTransitions::new(), Clips(nodes, None)));
    Ok(())
}

/// The shortest name that holds the first word that any does.
fn best<'a>(names: impl Iterator<Item = &'a str>, words: &[&str]) -> Option<&'a str> {
    let rank = |name: &str| words.iter().position(|word| name.to_lowercase().contains(word));
    names.filter_map(|name| Some((rank(name)?, name.len(), name))).min().map(|(.., name)| name)
}

fn animate(
    player: Single<(&mut AnimationPlayer, &mut AnimationTransitions, &mut Clips)>,
    cues: Single<&AnimationCues>,
    mut caption: Single<&mut Text>,
) {
    let wanted = match cues.activity.as_str() {
        _ if !cues.is_up => "fall",
        _ if cues.speed > 3.0 => "run",
        _ if cues.speed > 0.2 => "walk",
        "Inspect" => "inspect",
        _ if cues.since_shot.is_some_and(|seconds| seconds < 1.0) => "shoot",
        _ => "idle",
    };
    let (mut player, mut transitions, mut clips) = player.into_inner();
    let index = CLIPS.iter().position(|(purpose, _)| *purpose == wanted);
    if std::mem::replace(&mut clips.1, index) != index {
        println!("playing {wanted}");
        caption.0 = format!("{}: {wanted}", cues.activity);
        if let Some(node) = index.and_then(|index| clips.0[index]).or(clips.0[0]) {
            let clip = transitions.play(&mut player, node, Duration::from_millis(200));
            if cues.is_up {
                clip.repeat();
            }
        }
    }
}

/// The story: a noise after 3 s, a thief after 12, and a fall after 20.
fn direct(guard: Single<Entity, With<Guard>>, mut ticks: Local<u32>, mut commands: Commands) {
    *ticks += 1;
    match (*ticks / 64, *ticks % 64) {
        (3, 0) => _ = commands.emit_interest("flush", Vec3::new(8.0, 0.0, 0.0)),
        (12, 0) => {
            let thief =
                commands.spawn((Perceivable::default(), Transform::from_translation(THIEF))).id();
            commands.emit(Interest::on("gunshot", thief));
        }
        (20, 0) => _ = commands.entity(*guard).insert(Condition::Dead),
        _ => {}
    }
}

fn follow(
    guard: Single<&Transform, With<Guard>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Guard>)>,
) {
    let chest = guard.translation + Vec3::Y * 0.9;
    **camera =
        Transform::from_translation(chest + Vec3::new(-1.5, 0.8, 3.5)).looking_at(chest, Vec3::Y);
}
