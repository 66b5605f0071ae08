//! Dresses and animates the animals. A disguised wolf wears the very same model as a sheep.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_npc_senses::{
    flock::{Dog, Flocking, Wolf, WolfState},
    prelude::*,
    sim::SimId,
};

use super::{
    breeds::{self, Breed},
    kills::Kills,
};
use crate::kit::{
    Round,
    view::{Follows, Model, Models},
};

/// Metres a second from which an animal walks, and from which it runs.
const GAITS: (f32, f32) = (0.25, 2.0);
/// Radians a second at which heads dip and bodies fall.
const EASING: f32 = 5.0;

type Drawn = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// A [`Breed`], with its meshes made.
struct Skin {
    parts: [Drawn; 3],
    neck: Vec3,
    hip: Vec3,
}

#[derive(Resource)]
struct Skins {
    sheep: Skin,
    wolf: Skin,
    dog: Skin,
    blood: Drawn,
}

/// On a model's body.
#[derive(Component)]
struct Rig {
    animal: Entity,
    head: Entity,
    legs: [Entity; 4],
    is_fleece: bool,
}

/// Shown under an animal once it is dead.
#[derive(Component)]
struct Blood(Entity);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, make_skins).add_systems(Update, (dress, animate, bleed).chain());
}

fn make_skins(mut models: Models, mut commands: Commands) {
    let red = Color::srgb(0.6, 0.07, 0.06);
    let pool = Model::new().ball((1.3, 0.2, 1.1), (0.0, 0.0, -0.3), red);
    let blood = models.add(pool);
    let [sheep, wolf, dog] = [breeds::sheep(), breeds::wolf(), breeds::dog()].map(|breed| {
        let Breed { body, head, leg, neck, hip } = breed;
        Skin { parts: [body, head, leg].map(|part| models.add(part)), neck, hip }
    });
    commands.insert_resource(Skins { sheep, wolf, dog, blood });
}

fn dress(
    animals: Query<(Entity, Has<Wolf>, Has<Dog>), Or<(Added<Flocking>, Added<Dog>)>>,
    skins: Res<Skins>,
    mut commands: Commands,
) {
    for (animal, is_wolf, is_dog) in &animals {
        let root = commands.spawn(Follows::new(animal)).id();
        commands.spawn((Blood(animal), skins.blood.clone(), Visibility::Hidden, ChildOf(root)));
        let worn = [
            (!is_dog, &skins.sheep, true),
            (is_wolf, &skins.wolf, false),
            (is_dog, &skins.dog, false),
        ];
        for (_, skin, is_fleece) in worn.into_iter().filter(|(worn, ..)| *worn) {
            let [body, head, leg] = &skin.parts;
            let body = commands.spawn((body.clone(), ChildOf(root))).id();
            let mut joint = |part: &Drawn, at| {
                commands.spawn((part.clone(), Transform::from_translation(at), ChildOf(body))).id()
            };
            // Diagonal pairs, which swing together, are next to each other.
            let corners = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)];
            let legs = corners.map(|(x, z)| joint(leg, skin.hip * Vec3::new(x, 1.0, z)));
            let head = joint(head, skin.neck);
            commands.entity(body).insert(Rig { animal, head, legs, is_fleece });
        }
    }
}

fn shows_itself(wolf: &Wolf, state: WolfState, just_killed: bool) -> bool {
    wolf.is_berserk() || state == WolfState::Hunting || just_killed && state != WolfState::Acting
}

fn animate(
    mut rigs: Query<(&Rig, &mut Transform, &mut Visibility)>,
    mut joints: Query<&mut Transform, Without<Rig>>,
    animals: Query<(&Pose, &SimId, &Condition, Option<(&Wolf, &Machine<WolfState>)>, Option<&Dog>)>,
    (kills, round, time): (Res<Kills>, Res<Round>, Res<Time<Real>>),
) {
    let ease = EASING * time.delta_secs();
    for (rig, mut body, mut visibility) in &mut rigs {
        let Ok((pose, id, condition, wolf, dog)) = animals.get(rig.animal) else { continue };
        let up = condition.is_up();
        let hidden = wolf.is_some_and(|(wolf, machine)| {
            let just_killed = kills.has_just_killed(rig.animal);
            rig.is_fleece == (!up || shows_itself(wolf, machine.state(), just_killed))
        });
        visibility.set_if_neq(if hidden { Visibility::Hidden } else { Visibility::Inherited });

        let speed = if up { pose.velocity().length() } else { 0.0 };
        let (strides, swing) = match speed {
            _ if speed > GAITS.1 => (3.2, 0.8),
            _ if speed > GAITS.0 => (1.6, 0.45),
            _ => (0.0, 0.0),
        };
        let clock = round.seconds() + id.get() as f32 * 0.37;
        let stride = (clock * strides * TAU).sin() * swing;
        for (leg, side) in rig.legs.into_iter().zip([1.0, 1.0, -1.0, -1.0]) {
            if let Ok(mut leg) = joints.get_mut(leg) {
                leg.rotation = Quat::from_rotation_x(stride * side);
            }
        }
        let grazing = up && rig.is_fleece && swing == 0.0 && (clock * 0.9).sin() > -0.5;
        let sniffing = dog.is_some_and(|dog| dog.is_sniffing() && dog.quarry().is_none());
        let dip = if grazing || sniffing { -1.05 + 0.07 * (clock * 9.0).sin() } else { 0.0 };
        if let Ok(mut head) = joints.get_mut(rig.head) {
            head.rotation = head.rotation.rotate_towards(Quat::from_rotation_x(dip), ease);
        }
        let fall = Quat::from_rotation_z(if up { 0.0 } else { FRAC_PI_2 });
        body.rotation = body.rotation.rotate_towards(fall, ease);
        let fallen = body.rotation.angle_between(Quat::IDENTITY) / FRAC_PI_2;
        body.translation = Vec3::new(0.55, 0.25, 0.0) * fallen + Vec3::Y * stride.abs() * 0.09;
    }
}

fn bleed(mut pools: Query<(&Blood, &mut Visibility)>, animals: Query<&Condition>) {
    for (blood, mut visibility) in &mut pools {
        let dead = animals.get(blood.0).is_ok_and(|condition| !condition.is_up());
        visibility.set_if_neq(if dead { Visibility::Inherited } else { Visibility::Hidden });
    }
}
