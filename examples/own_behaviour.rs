//! A game's own state machine, driven by the library's senses and walked by its navigation: a cat
//! that comes to see what a noise was, and bolts from anyone it sees.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::headless_app, senses::Leads};
use bevy_rapier3d::prelude::Collider;

/// A plain component. The library knows nothing of it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
enum Cat {
    Dozing,
    Curious { about: Vec3 },
    Bolting { to: Vec3 },
}

/// The cat acts only on what it has sensed: its [`Memory`] of others and its [`Leads`] on points.
fn next_state(cat: Cat, at: Vec3, memory: &Memory, leads: &Leads, walk: NavStatus) -> Option<Cat> {
    let stranger = memory.iter().find(|known| known.in_sights());
    match (cat, stranger) {
        (Cat::Dozing | Cat::Curious { .. }, Some(stranger)) => {
            Some(Cat::Bolting { to: at + (at - stranger.position).normalize_or_zero() * 8.0 })
        }
        (Cat::Dozing, None) => {
            leads.iter().last().map(|lead| Cat::Curious { about: lead.position })
        }
        _ => walk.is_over().then_some(Cat::Dozing),
    }
}

fn decide(
    mut cats: Query<(&Pose, &Memory, &Leads, &mut Cat, &mut NavAgent)>,
    sim: Res<Simulation>,
) {
    for (pose, memory, leads, mut cat, mut agent) in &mut cats {
        let Some(next) = next_state(*cat, pose.position(), memory, leads, agent.status()) else {
            continue;
        };
        match next {
            Cat::Dozing => agent.stop(),
            Cat::Curious { about } => agent.go_near(about, 1.0, 1.5),
            Cat::Bolting { to } => agent.go_to(to, 5.0),
        }
        *cat = next;
        println!("{:4.1} s  At {:.1}: {next:.1?}", sim.now(), pose.position());
    }
}

fn main() {
    let mut app = headless_app(1);
    app.add_systems(Startup, set_up)
        .add_systems(FixedPreUpdate, make_a_noise)
        .add_systems(FixedUpdate, decide.in_set(NpcStage::Decide));
    while app.world().resource::<Simulation>().now() < 15.0 {
        app.update();
    }
}

fn set_up(mut commands: Commands, mut defs: ResMut<Defs>) -> Result {
    // A game keeps this in assets/defs/cat.defs.ron, where saving it takes effect at once.
    let cat = r#"(perceivers: {"cat": (
        zones: [Cone(range: 6.0, degrees: 160.0)], eye_height: 0.3, hearing: 2.0, sees_neutrals: true,
    )})"#;
    defs.load("cat.defs.ron", cat)?;
    commands.spawn((Collider::cuboid(15.0, 0.5, 15.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    let senses = (Perceiver::from_def("cat"), Faction::named("animals"));
    commands.spawn((Cat::Dozing, senses, NavAgent::sized(0.2, 0.4)));
    commands.spawn((Perceivable::default(), Transform::from_xyz(12.0, 0.0, 0.0)));
    Ok(())
}

fn make_a_noise(sim: Res<Simulation>, mut commands: Commands) {
    if sim.tick() == 64 {
        commands.emit_interest("flush", Vec3::new(11.0, 0.0, 1.0));
    }
}
