use bevy::prelude::*;
use bevy_npc_senses::{crime::Holding, prelude::*};

/// Hides any body that lies within 1 m of it.
#[derive(Component)]
pub struct Haystack;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, (drag_bodies, conceal_bodies).chain());
}

pub fn pick_up(commands: &mut Commands, player: Entity, body: &Pose) {
    commands.entity(player).insert(Holding(body.who()));
}

pub fn put_down(commands: &mut Commands, player: Entity) {
    commands.entity(player).remove::<Holding>();
}

fn drag_bodies(holders: Query<(&Pose, &Holding)>, mut bodies: Query<&mut Transform>) {
    for (holder, Holding(held)) in &holders {
        if let Ok(mut body) = bodies.get_mut(held.entity) {
            body.translation = holder.position();
        }
    }
}

fn conceal_bodies(
    npcs: Query<(Entity, &Pose, &Condition, Option<&Perceivable>), With<Brain>>,
    haystacks: Query<&GlobalTransform, With<Haystack>>,
    mut commands: Commands,
) {
    for (npc, pose, condition, seen) in &npcs {
        let is_near = |hay: &GlobalTransform| hay.translation().distance(pose.position()) < 1.0;
        let is_hidden = !condition.is_up() && haystacks.iter().any(is_near);
        if is_hidden != seen.is_some_and(|seen| seen.concealed) {
            // A guard has no `Perceivable` until you give it one.
            let mut seen = seen.cloned().unwrap_or_default();
            seen.concealed = is_hidden;
            commands.entity(npc).insert(seen);
        }
    }
}
