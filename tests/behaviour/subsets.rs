//! Each layer runs without those above it. A plugin that lacks one that it needs says so.

use bevy::{app::PluginGroupBuilder, prelude::*};
use bevy_npc_senses::{
    alarm::AlarmPlugin,
    attention::AttentionPlugin,
    combat::CombatPlugin,
    cover::CoverPlugin,
    debug::{DebugView, NpcDebugPlugin},
    defs::DefsPlugin,
    diagnostics::NpcDiagnosticsPlugin,
    flock::FlockPlugin,
    guard::{GuardPlugin, UneasePlugin},
    interest::InterestPlugin,
    navigation::NavigationPlugin,
    prelude::*,
    recorder::{Recorder, RecorderPlugin},
    routine::RoutinePlugin,
    senses::SensesPlugin,
    sim::{PluginNeeds, SimulationPlugin},
};
use npc_senses_tests::*;

type Disable = fn(PluginGroupBuilder) -> PluginGroupBuilder;

/// Each plugin, and those that it needs.
const PLUGINS: [(&str, Disable, &[&str]); 9] = [
    ("Simulation", |all| all.disable::<SimulationPlugin>(), &[]),
    ("Defs", |all| all.disable::<DefsPlugin>(), &[]),
    ("Navigation", |all| all.disable::<NavigationPlugin>(), &["Simulation"]),
    ("Interest", |all| all.disable::<InterestPlugin>(), &["Simulation"]),
    ("Senses", |all| all.disable::<SensesPlugin>(), &["Interest"]),
    ("Attention", |all| all.disable::<AttentionPlugin>(), &["Senses"]),
    ("Guard", |all| all.disable::<GuardPlugin>(), &["Attention", "Navigation"]),
    ("Cover", |all| all.disable::<CoverPlugin>(), &["Senses", "Navigation"]),
    ("Flock", |all| all.disable::<FlockPlugin>(), &["Senses", "Navigation"]),
];

fn only(names: &[&str]) -> Stage {
    let left_out = PLUGINS.iter().filter(|(name, ..)| !names.contains(name));
    Stage::with_plugins(left_out.fold(NpcSensesPlugins::default().build(), |all, it| it.1(all)))
}

#[test]
fn in_every_supported_subset_each_plugin_does_its_work() {
    let mut supported = 0;
    for bits in (1..1 << PLUGINS.len()).step_by(2) {
        let chosen = || PLUGINS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
        let names: Vec<_> = chosen().map(|(_, (name, ..))| *name).collect();
        if chosen().all(|(_, (.., needs))| needs.iter().all(|need| names.contains(need))) {
            play(&names);
            supported += 1;
        }
    }
    assert_eq!(supported, 36);
}

fn play(names: &[&str]) {
    let mut stage = only(names);
    let mut spawn = |plugin: &str, x: f32, add: fn(&mut EntityWorldMut)| {
        let entity = stage.spawn(Transform::from_xyz(x, 0.0, 0.0));
        names.contains(&plugin).then(|| add(&mut stage.world().entity_mut(entity))).map(|()| entity)
    };
    let walker = spawn("Navigation", -9.0, |it| _ = it.insert(NavAgent::default()));
    let listener = spawn("Senses", -6.0, |it| _ = it.insert(Perceiver::default()));
    let watcher = spawn("Attention", -3.0, |it| {
        _ = it.insert((Attention::default(), Faction::named("animals")))
    });
    let guard = spawn("Guard", 0.0, |it| _ = it.insert(Guard::default()));
    let gunman = spawn("Cover", 3.0, |it| _ = it.insert(Gunman::default()));
    let sheep = spawn("Flock", 6.0, |it| _ = it.insert(Sheep::default()));
    walker.inspect(|it| stage.get_mut::<NavAgent>(*it).go_to(at(-9.0, 5.0), 3.0));
    gunman.inspect(|it| stage.get_mut::<Memory>(*it).hurt_from(at(3.0, 9.0), None));
    stage.run_for(0.5);
    let noise =
        names.contains(&"Interest").then(|| stage.point(Interest::at("explosion", at(0.0, -12.0))));
    stage.run_for(0.25);

    assert_eq!((stage.now(), stage.problems()), (0.75, vec![]), "{names:?}");
    let holds = [
        walker.map(|it| stage.position_of(it).z > 0.5),
        noise.map(|it| stage.get::<InterestPoint>(it).is_live()),
        listener.map(|it| stage.noticed_by(it).contains(&"explosion")),
        watcher.map(|it| stage.role_of(it).is_some()),
        guard.map(|it| stage.state_of::<GuardState>(it) == GuardState::Investigate),
        gunman.map(|_| stage.journal().iter().any(|line| line.contains("LookForCover"))),
        sheep.map(|it| stage.state_of::<SheepState>(it) == SheepState::Moving),
    ];
    assert!(!holds.contains(&Some(false)), "{names:?}: {holds:?}");
}

#[test]
fn a_missing_plugin_is_named_and_nothing_panics() {
    for missing in ["Simulation", "Navigation", "Interest", "Senses", "Attention"] {
        let names: Vec<_> = PLUGINS.iter().map(|it| it.0).filter(|it| *it != missing).collect();
        let mut stage = only(&names);
        // The stage's own logs read the clock.
        stage.app.init_resource::<Simulation>().add_plugins((RecorderPlugin, NpcDebugPlugin));
        stage.world().resource_mut::<DebugView>().inspector = true;
        stage.perceiver_at(Vec3::ZERO);
        let problems = stage.run_for(0.2).problems();
        assert!(
            problems.len() == 1 && problems[0].contains(&format!("needs `{missing}Plugin`")),
            "{problems:?}"
        );
    }
}

#[test]
fn a_game_may_add_a_part_that_the_behaviours_have_added_already() {
    let parts = (CombatPlugin::default(), RoutinePlugin::default(), AlarmPlugin::default());
    let mut stage = Stage::with_plugins((NpcSensesPlugins::default(), parts));
    stage.guard_at(Vec3::ZERO);
    stage.player_at(at(0.0, -5.0));
    stage.run_until(5.0, |stage| stage.messages::<Shot>().count() > 0);
    assert_eq!((stage.messages::<Shot>().count(), stage.problems()), (1, vec![]));
}

#[test]
fn a_games_plugin_may_need_an_addition_and_is_told_if_that_has_withdrawn() {
    struct MoodMeter;
    impl Plugin for MoodMeter {
        fn build(&self, app: &mut App) {
            PluginNeeds::of::<Self>(app).needs::<UneasePlugin>();
        }
    }
    let all = || NpcSensesPlugins::default().build();
    assert_eq!(Stage::with_plugins((MoodMeter, all())).tick().problems(), [""; 0]);
    let problems =
        Stage::with_plugins((MoodMeter, all().disable::<GuardPlugin>())).tick().problems();
    assert!(
        problems.len() == 1 && problems[0].contains("`MoodMeter` needs `UneasePlugin`"),
        "{problems:?}"
    );
}

#[test]
fn without_navigation_doors_hearing_roles_and_the_tools_still_work() {
    let mut stage = only(&["Simulation", "Interest", "Senses", "Attention"]);
    stage.app.add_plugins((RecorderPlugin, NpcDiagnosticsPlugin::default()));
    let door = stage.door(DoorState::Closed);
    let [near, far] = [("near", WEST_ROOM), ("far", at(-6.0, 0.0))].map(|(name, place)| {
        stage.character((Attention::default(), Name::new(name)), place, Vec3::X)
    });
    assert_eq!(stage.tick().emit("flush", EAST_ROOM).run_for(1.5).noticed_by(near), [""; 0]);
    stage.get_mut::<Door>(door).set_state(DoorState::Open);
    stage.emit("flush", EAST_ROOM).run_for(0.1);
    assert_eq!(
        [near, far].map(|it| stage.role_of(it)),
        [Some(Role::Investigator), Some(Role::Overwatch)]
    );
    assert!(stage.world().resource::<Recorder>().why("near").unwrap().contains("Investigator"));

    stage.spawn(NavAgent::default());
    assert_eq!(
        stage.problems(),
        ["a `NavAgent` cannot walk without `NavigationPlugin`: add it first"]
    );
}
