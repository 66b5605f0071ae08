//! A ladder that the game animates. The library walks the guard to its foot, and says so. The game
//! moves it rung by rung, and the guard walks on once its feet are at the top.

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::{LinkKind, LinkMover, LinkUsed},
    prelude::*,
    scenario::headless_app,
};
use bevy_rapier3d::prelude::Collider;

/// Metres between rungs, and the seconds that each takes.
const RUNG: (f32, f32) = (0.3, 0.25);
/// Seconds that it takes to step between the ladder and the roof.
const DISMOUNT: f32 = 0.5;

/// A real game would play a clip here, and take these positions from its root motion.
fn climb(mut climbers: Query<(&mut NavAgent, &mut Transform)>) {
    for (mut agent, mut transform) in &mut climbers {
        let Some(crossing) = agent.crossing().filter(|it| it.link().kind == "ladder") else {
            continue;
        };
        let is_up = crossing.to.y > crossing.from.y;
        let (foot, top) =
            if is_up { (crossing.from, crossing.to) } else { (crossing.to, crossing.from) };
        let climb_time = (top.y - foot.y) / RUNG.0 * RUNG.1;
        let time = if is_up { crossing.elapsed } else { climb_time + DISMOUNT - crossing.elapsed };
        let rungs = time.clamp(0.0, climb_time) / RUNG.1;
        let pull = EaseFunction::SmoothStep.sample_clamped(rungs.fract());
        let on_ladder = foot + Vec3::Y * (rungs.floor() + pull) * RUNG.0;
        transform.translation =
            on_ladder.lerp(top, ((time - climb_time) / DISMOUNT).clamp(0.0, 1.0));
        agent.face(Some(top - foot));
    }
}

fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(12.0, 0.5, 12.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Collider::cuboid(4.0, 1.5, 4.0), Transform::from_xyz(4.0, 1.5, 0.0)));
    commands.spawn((
        NavLink::two_way(Vec3::new(-0.5, 0.0, 0.0), Vec3::new(0.5, 3.0, 0.0)),
        LinkKind::named("ladder").with_cost(1.5).moved_by(LinkMover::Game),
    ));
    let round = [Vec3::new(-5.0, 0.0, 0.0), Vec3::new(5.0, 3.0, 0.0)];
    commands.spawn((
        Guard::default(),
        Patrol::through(round),
        Transform::from_translation(round[0]),
    ));
}

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    app.add_systems(Startup, set_up).add_systems(FixedUpdate, climb.after(NpcStage::Move));
    app
}

fn main() {
    let mut app = game();
    app.add_systems(Update, |mut used: MessageReader<LinkUsed>, sim: Res<Simulation>| {
        for it in used.read() {
            println!(
                "{:4.1} s  {} the {}",
                sim.now(),
                if it.is_over { "off" } else { "onto" },
                it.kind
            );
        }
    });
    (0..20 * 64).for_each(|_| app.update());
}
