//! Thousands of characters seen from above, with the time of each stage on screen.

mod town;
mod trouble;

use bevy::{diagnostic::DiagnosticsStore, log::LogPlugin, prelude::*};
use bevy_npc_senses::{diagnostics::NpcDiagnosticsPlugin, prelude::*, scenario::headless_app};
use bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin, TimestepMode};
use clap::Parser;

use self::{
    town::{Kind, Town},
    trouble::{Intruder, is_engaged, make_trouble},
};
use crate::kit::{require_display, view::text};

/// Ticks that a headless run lasts.
const HEADLESS_TICKS: u32 = 640;
/// Screens a second that the view moves at.
const PAN_SPEED: f32 = 0.6;
const KEYS: &str = "WASD move   Q E zoom   Space explosion   Esc quit";

/// Thousands of characters, with the time of each stage.
#[derive(Parser, Resource, Clone)]
struct Flags {
    /// How many characters
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=50_000))]
    count: u32,
    /// Which kind
    #[arg(long, value_enum, default_value_t)]
    kind: Kind,
    /// The seed of all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run for ten seconds with no window, and print the times
    #[arg(long)]
    headless: bool,
}

/// The colours of the calm, the engaged and intruders.
#[derive(Resource)]
struct Looks {
    body: Handle<Mesh>,
    colours: [Handle<StandardMaterial>; 3],
}

/// Reads the command line, and runs.
pub fn run() -> AppExit {
    let flags = Flags::parse();
    if flags.headless {
        let mut app = headless_app(bevy::tasks::available_parallelism());
        add_town(&mut app, flags);
        (0..HEADLESS_TICKS).for_each(|_| app.update());
        println!("{}", report(app.world_mut()));
        return AppExit::Success;
    }
    if let Err(message) = require_display("To print the times instead, add --headless.") {
        eprintln!("{message}");
        return AppExit::error();
    }
    let mut app = App::new();
    let window = WindowPlugin {
        primary_window: Some(Window { title: "Crowd".into(), ..default() }),
        ..default()
    };
    app.add_plugins(
        DefaultPlugins.set(window).set(LogPlugin { level: bevy::log::Level::WARN, ..default() }),
    )
    .insert_resource(TimestepMode::Fixed {
        dt: Time::<Fixed>::default().timestep().as_secs_f32(),
        substeps: 1,
    })
    .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
    .add_plugins(
        NpcSensesPlugins::default().set(bevy_npc_senses::defs::DefsPlugin::from_files([""; 0])),
    )
    .add_systems(Startup, draw_town)
    .add_systems(Update, (dress, steer, show_report));
    add_town(&mut app, flags);
    app.run()
}

fn add_town(app: &mut App, flags: Flags) {
    let set_up = |mut town: ResMut<Town>,
                  flags: Res<Flags>,
                  mut defs: ResMut<Defs>,
                  mut commands: Commands|
     -> Result {
        defs.load("town", town::DEFS)?;
        town.build(&mut commands);
        town.populate(&mut commands, flags.kind, flags.count as usize);
        Ok(())
    };
    app.insert_resource(Town::for_population(flags.count as usize, flags.seed))
        .insert_resource(Simulation::seeded(flags.seed))
        .insert_resource(flags)
        .add_plugins(NpcDiagnosticsPlugin::default())
        .add_systems(Startup, set_up)
        .add_systems(FixedPreUpdate, make_trouble);
}

fn report(world: &mut World) -> String {
    let engaged = world
        .query_filtered::<EntityRef, With<Pose>>()
        .iter(world)
        .filter(|character| is_engaged(*character))
        .count();
    let (flags, store) = (world.resource::<Flags>(), world.resource::<DiagnosticsStore>());
    let average =
        |path| store.get(&path).and_then(|diagnostic| diagnostic.average()).unwrap_or(0.0);
    let mut lines = vec![format!(
        "{} {:?}, {engaged} engaged, {} square metres each",
        flags.count,
        flags.kind,
        town::FLOOR_EACH
    )];
    lines.extend(NpcStage::ALL.iter().map(|stage| {
        format!(
            "{:<10}{:6.2} ms",
            format!("{stage:?}"),
            average(NpcDiagnosticsPlugin::stage(*stage))
        )
    }));
    lines.push(format!("{:<10}{:6.2} ms", "Whole tick", average(NpcDiagnosticsPlugin::TICK)));
    lines.push(format!(
        "{:.0} rays; {:.0} pairs and {:.0} paths waiting",
        average(NpcDiagnosticsPlugin::SIGHT_RAYS),
        average(NpcDiagnosticsPlugin::SIGHT_WAITING),
        average(NpcDiagnosticsPlugin::PATHS_WAITING)
    ));
    lines.join("\n")
}

fn draw_town(
    town: Res<Town>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let cube = meshes.add(Cuboid::from_length(1.0));
    let mut paint = |red, green, blue| {
        materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            ..Color::srgb(red, green, blue).into()
        })
    };
    let (floor, wall) = (paint(0.2, 0.24, 0.28), paint(0.6, 0.58, 0.52));
    for (index, &(center, size)) in town.boxes.iter().enumerate() {
        let material = if index == 0 { &floor } else { &wall };
        commands.spawn((
            Mesh3d(cube.clone()),
            MeshMaterial3d(material.clone()),
            Transform::from_translation(center).with_scale(size),
        ));
    }
    let body = meshes.add(Mesh::from(Cuboid::new(0.8, 1.8, 0.8)).translated_by(Vec3::Y * 0.9));
    commands.insert_resource(Looks {
        body,
        colours: [paint(0.35, 0.7, 1.0), paint(1.0, 0.25, 0.15), paint(1.0, 0.95, 0.2)],
    });
    let middle = Vec3::new(town.side(), 0.0, town.side()) / 2.0;
    let eye = middle + Vec3::new(0.0, 0.42, 0.3) * town.side().min(250.0);
    let no_tonemapping = bevy::core_pipeline::tonemapping::Tonemapping::None;
    commands.spawn((
        Camera3d::default(),
        no_tonemapping,
        Transform::from_translation(eye).looking_at(middle, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        Transform::from_xyz(1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let panel = (
        Node { padding: UiRect::all(px(10)), ..default() },
        BackgroundColor(Color::BLACK.with_alpha(0.75)),
    );
    commands.spawn(text("", 16.0, Color::WHITE)).insert(panel);
}

fn dress(characters: Query<EntityRef, With<Pose>>, looks: Res<Looks>, mut commands: Commands) {
    for character in &characters {
        let colour = &looks.colours
            [if character.contains::<Intruder>() { 2 } else { is_engaged(character).into() }];
        if character.get::<MeshMaterial3d<StandardMaterial>>().is_none_or(|worn| worn.0 != *colour)
        {
            commands
                .entity(character.id())
                .insert((Mesh3d(looks.body.clone()), MeshMaterial3d(colour.clone())));
        }
    }
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time<Real>>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut commands: Commands,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let zoom = camera.forward() * axis(KeyCode::KeyQ, KeyCode::KeyE);
    let way =
        Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS))
            + zoom;
    let stride = camera.translation.y * PAN_SPEED * time.delta_secs().min(1.0);
    camera.translation += way * stride;
    if keys.just_pressed(KeyCode::Space) {
        commands.emit_interest(
            "explosion",
            camera.translation - camera.forward() * (camera.translation.y / camera.forward().y),
        );
    }
    if keys.just_pressed(KeyCode::Escape) {
        commands.write_message(AppExit::Success);
    }
}

fn show_report(world: &mut World) {
    let report = format!("{}\n\n{KEYS}", report(world));
    world.query::<&mut Text>().iter_mut(world).for_each(|mut text| text.0.clone_from(&report));
}
