//! Characters on a server: what its clients are told, and players whose positions arrive now and then.

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_npc_senses::{interest::InterestDef, network::ClientView, prelude::*, sim::SimId};
use bevy_replicon::{
    prelude::*, shared::backend::server_messages::ServerMessages, test_app::ServerTestAppExt,
};
use npc_senses_tests::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Player(u8);

/// A server, and two clients that have none of the library's plugins.
struct Session {
    server: Stage,
    clients: [App; 2],
}

impl Session {
    fn new(side: f32, sends_transforms: bool) -> Self {
        let (mut server, mut clients) = (Stage::floor(side), [(); 2].map(|()| App::new()));
        clients.iter_mut().for_each(|client| _ = client.add_plugins(MinimalPlugins));
        for app in clients.iter_mut().chain([&mut server.app]) {
            app.add_plugins((StatesPlugin, RepliconPlugins)).replicate::<Player>();
            app.replicate::<ClientView>();
            if sends_transforms {
                app.replicate::<Transform>();
            }
            app.finish();
        }
        // So that the two sides number their entities differently.
        clients[1].world_mut().spawn_batch([(); 7]);
        clients.iter_mut().for_each(|client| server.app.connect_client(client));
        Self { server, clients }
    }

    /// Gives the bytes sent to each client.
    fn tick(&mut self) -> usize {
        let messages = self.server.tick().world().resource::<ServerMessages>();
        let bytes: usize = messages.iter_sent().map(|(.., message)| message.len()).sum();
        for client in &mut self.clients {
            self.server.app.exchange_with_client(client);
            client.update();
        }
        bytes / self.clients.len()
    }
}

fn seen_by(client: &mut App, number: u8) -> (ClientView, f32) {
    let world = client.world_mut();
    let mut players = world.query::<(Entity, &Player)>();
    let (player, _) = players.iter(world).find(|it| *it.1 == Player(number)).unwrap();
    let view = world.query::<&ClientView>().single(world).unwrap().clone();
    let awareness = view.awareness_of(player);
    (view, awareness)
}

#[test]
fn each_client_knows_what_a_guard_does_and_how_aware_it_is_of_each_player() {
    let mut session = Session::new(60.0, true);
    let server = &mut session.server;
    let guard = server.character(
        (Guard::default(), ClientView::default(), Replicated),
        Vec3::ZERO,
        Vec3::NEG_Z,
    );
    let players = [0, 1].map(|number| {
        server.character(
            (Perceivable::default(), Player(number), Replicated),
            at(25.0, 25.0),
            Vec3::Z,
        )
    });
    server.settle().emit("flush", at(-3.0, -6.0));
    let (mut states, mut has_walked) = (Vec::new(), false);
    for tick in 0..900 {
        if tick == 256 {
            let (feet, facing) = (session.server.feet_of(guard), session.server.facing_of(guard));
            session.server.teleport(players[1], feet + facing * 9.0);
        }
        session.tick();
        let server = &session.server;
        for (client, number) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (view, awareness) = seen_by(&mut session.clients[client], number);
            if tick > 2 {
                assert!(
                    (awareness - server.awareness(guard, players[usize::from(number)])).abs()
                        < 0.04
                );
                assert_eq!(
                    (view.state(), view.role()),
                    (server.get::<BrainState>(guard).state(), server.role_of(guard))
                );
                let eye = server.get::<bevy_npc_senses::senses::Eye>(guard).forward();
                let gaze = server.get::<Pose>(guard).rotation() * view.gaze() * Vec3::NEG_Z;
                assert!(gaze.angle_between(eye) < 0.03);
                has_walked |= view.cues().velocity.z < -2.0;
                states.push(view.state().as_str());
            }
        }
    }
    states.dedup();
    assert!(
        has_walked
            && states.starts_with(&["Investigate", "Inspect"])
            && states.ends_with(&["Combat"]),
        "{states:?}"
    );
    let (view, awareness) = seen_by(&mut session.clients[1], 1);
    assert_eq!(
        (awareness, usize::from(view.shots())),
        (1.0, session.server.messages::<Shot>().count())
    );
    assert!(view.shots() > 1, "{}", view.shots());
    assert_eq!(session.server.problems(), [""; 0]);
}

/// Run it with `--nocapture` for the figures in the manual.
#[test]
fn the_views_of_a_hundred_guards_take_few_bytes_and_none_while_nothing_changes() {
    let bytes_a_second = |patrols: bool, sends_transforms| {
        let mut session = Session::new(120.0, sends_transforms);
        for index in 0..100 {
            let start = at((index % 10) as f32 * 10.0 - 50.0, (index / 10) as f32 * 10.0 - 50.0);
            let guard = (Guard::default(), ClientView::default(), Replicated);
            let guard = session.server.character(guard, start, Vec3::X);
            if patrols {
                let stops =
                    [start, start + at(4.0 + index as f32 / 30.0, 0.0), start + at(0.0, 6.0)];
                session.server.insert(guard, Patrol(stops.map(Waypoint::at).into()));
            }
        }
        session.server.settle();
        (0..128).for_each(|_| _ = session.tick());
        (0..640).map(|_| session.tick()).sum::<usize>() / 10
    };
    let [standing, walking, whole] = [(false, false), (true, false), (true, true)]
        .map(|(patrols, whole)| bytes_a_second(patrols, whole));
    println!(
        "bytes a second to each client: {standing} standing, {walking} on patrol, {whole} with transforms"
    );
    assert!(standing == 0 && walking > 0 && walking * 8 < whole);
}

#[test]
fn footsteps_are_as_loud_however_often_a_position_arrives() {
    // The metres that each footstep carries, in a walk that starts from rest.
    let loudness = |speed: f32, updates: f64, frames: Option<u32>| {
        let mut stage = Stage::floor(60.0);
        let player = stage.character(
            (Perceivable::default(), Emitter::of("footsteps")),
            Vec3::ZERO,
            Vec3::Z,
        );
        let receive = move |mut all: Query<&mut Transform>, time: Res<Time>| {
            let sent = ((time.elapsed_secs_f64() - 1.0).max(0.0) * updates).floor() / updates;
            let place = all.get_mut(player).unwrap().map_unchanged(|it| &mut it.translation.x);
            { place }.set_if_neq(speed * sent as f32);
        };
        match frames {
            Some(rate) => stage.at_frame_rate(rate).app.add_systems(PreUpdate, receive),
            None => stage.app.add_systems(FixedPreUpdate, receive),
        };
        let mut found = std::collections::BTreeMap::new();
        while stage.tick().now() < 5.0 {
            found.extend(stage.ask(|points: Query<(&SimId, &InterestPoint)>, defs: Res<Defs>| {
                let def = defs.of::<InterestDef>().get("footsteps".into());
                Vec::from_iter(points.iter().map(|(id, it)| (*id, it.radius(def))))
            }));
        }
        Vec::from_iter(found.into_values())
    };
    for speed in [1.5, 3.0] {
        let smooth = loudness(speed, 64.0, None);
        assert!(smooth.len() > 4 && smooth[0] < 6.0, "{smooth:?}");
        for (updates, frames) in [10.0, 20.0, 30.0]
            .into_iter()
            .flat_map(|it| [None, Some(60), Some(144)].map(|rate| (it, rate)))
        {
            let found = loudness(speed, updates, frames);
            let is_alike = |it: &f32| (it / smooth[1] - 1.0).abs() < 0.15;
            assert!(
                found.len().abs_diff(smooth.len()) <= 1 && found.iter().all(is_alike),
                "{updates} Hz, {frames:?}: {found:?}, not {smooth:?}"
            );
        }
    }
}
