//! A sense of the game's own: a guard feels the tremor of running feet, through any wall. It feeds
//! the same memory as sight, so the guard reacts with no other change.

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    scenario::{Happening, JournalPlugin, headless_app},
    sim::Neighbours,
};
use bevy_rapier3d::prelude::Collider;

#[derive(Component)]
struct TremorSense {
    name: DefName,
    /// Metres.
    range: f32,
    /// Metres a second below which feet make no tremor.
    least_speed: f32,
    /// Seconds of tremor that make it certain.
    fill_time: f32,
}

fn feel_tremors(
    mut feelers: Query<(&Pose, &TremorSense, &mut Memory)>,
    targets: Query<&Pose, With<Perceivable>>,
    (neighbours, sim): (Res<Neighbours>, Res<Simulation>),
) {
    for (pose, tremor, mut memory) in &mut feelers {
        let near = neighbours.within(pose.position(), tremor.range);
        for target in targets.iter_many(near.map(|neighbour| neighbour.who.entity)) {
            if target.velocity().length() >= tremor.least_speed {
                let sense = Sense::Custom(tremor.name);
                let stimulus = Stimulus::new(Some(target.who().entity), target.position(), sense);
                memory.sense(stimulus.with_awareness(sim.dt() / tremor.fill_time));
            }
        }
    }
}

fn main() {
    let mut app = headless_app(1);
    app.add_plugins(JournalPlugin::default())
        .add_systems(Startup, set_up)
        .add_systems(FixedPreUpdate, creep_then_run)
        .add_systems(FixedUpdate, feel_tremors.in_set(NpcStage::Sense))
        .add_systems(FixedLast, narrate);
    while app.world().resource::<Simulation>().now() < 12.0 {
        app.update();
    }
}

fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(15.0, 0.5, 15.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Collider::cuboid(6.0, 1.5, 0.2), Transform::from_xyz(0.0, 1.5, -3.0)));
    let tremor =
        TremorSense { name: "tremor".into(), range: 10.0, least_speed: 2.0, fill_time: 1.0 };
    commands.spawn((Name::new("guard"), Guard::default(), tremor));
    let behind_the_wall = Transform::from_xyz(-4.0, 0.0, -5.0);
    commands.spawn((Name::new("thief"), Perceivable::default(), behind_the_wall));
}

fn creep_then_run(mut thief: Single<&mut Transform, With<Perceivable>>, sim: Res<Simulation>) {
    let speed = match sim.now() {
        ..3.0 => 0.5,
        ..4.5 => 4.0,
        _ => 0.0,
    };
    thief.translation.x += speed * sim.dt();
}

fn narrate(mut changes: MessageReader<AlertnessChanged>, mut journal: MessageReader<Happening>) {
    for AlertnessChanged { to, sense, .. } in changes.read() {
        println!("           ({to:?}, by {sense:?})");
    }
    journal.read().for_each(|happening| println!("{happening}"));
}
