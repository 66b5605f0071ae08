//! Sight follows an animated head. A clip turns the neck, and the lookout spots a thief who stands
//! at its side.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field},
    prelude::*,
};
use bevy_npc_senses::{prelude::*, scenario::headless_app};

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    app.add_plugins((AssetPlugin::default(), AnimationPlugin)).add_systems(Startup, set_up);
    app
}

fn set_up(
    mut clips: ResMut<Assets<AnimationClip>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) -> Result {
    // The head looks ahead for two seconds, to the left until the seventh, and then ahead again.
    let (ahead, left) = (Quat::IDENTITY, Quat::from_rotation_y(90_f32.to_radians()));
    let keys = [(0.0, ahead), (2.0, ahead), (3.0, left), (7.0, left), (8.0, ahead)];
    let turn = AnimatableKeyframeCurve::new(keys)?;
    let (mut clip, head_id) = (AnimationClip::default(), AnimationTargetId::from_iter(["head"]));
    clip.add_curve_to_target(
        head_id,
        AnimatableCurve::new(animated_field!(Transform::rotation), turn),
    );
    let (graph, node) = AnimationGraph::from_clip(clips.add(clip));
    let mut player = AnimationPlayer::default();
    player.play(node);

    let lookout = commands
        .spawn((Perceiver::default(), player, AnimationGraphHandle(graphs.add(graph))))
        .id();
    // As exported rigs often are, this one is in centimetres and faces along positive Z.
    let rig = Transform::from_scale(Vec3::splat(0.01)).looking_to(Vec3::Z, Vec3::Y);
    let rig = commands.spawn((rig, ChildOf(lookout))).id();
    let head = (Transform::from_xyz(0.0, 160.0, 0.0), head_id, AnimatedBy(lookout), ChildOf(rig));
    let head = commands.spawn(head).id();
    // Sight runs along negative Z, so a child of the bone turns it to where the face is.
    let eyes = Transform::from_xyz(0.0, 5.0, 10.0).looking_to(Vec3::Z, Vec3::Y);
    let eyes = commands.spawn((eyes, ChildOf(head))).id();
    commands.entity(lookout).insert(HeadBone(eyes));

    commands.spawn((Perceivable::default(), Transform::from_xyz(-8.0, 0.0, 0.0)));
    Ok(())
}

fn main() {
    let mut app = game();
    app.add_systems(
        Update,
        |mut changes: MessageReader<AlertnessChanged>, sim: Res<Simulation>| {
            changes.read().for_each(|change| println!("{:4.1} s  {:?}", sim.now(), change.to));
        },
    );
    (0..20 * 64).for_each(|_| app.update());
}
