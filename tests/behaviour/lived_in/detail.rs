use bevy_npc_senses::sim::LowDetail;

use super::*;

fn is_low(stage: &Stage, character: Entity) -> bool {
    stage.app.world().get::<LowDetail>(character).is_some()
}

fn anchor_at(stage: &mut Stage, place: Vec3) -> Entity {
    stage.spawn((DetailAnchor::within(8.0), Transform::from_translation(place)))
}

#[test]
fn a_distant_guard_keeps_its_timetable() {
    let arrivals = |is_watched: bool| {
        let mut stage = Stage::floor(30.0);
        stage.wall(at(0.0, -5.0), at(0.0, 5.0));
        let stops = [at(-6.0, 0.0), at(6.0, 1.0), at(5.0, 9.0)];
        let patrol = Patrol(stops.map(|it| Waypoint::at(it).wait(1.3)).into());
        let guard = stage.settle().character((Guard::default(), patrol), stops[0], Vec3::X);
        if !is_watched {
            anchor_at(&mut stage, at(90.0, 0.0));
        }
        let mut low = 0;
        let times = stops.repeat(3).into_iter().skip(1).map(|stop| {
            stage.run_until(20.0, |stage| {
                low += usize::from(is_low(stage, guard));
                stage.position_of(guard).distance(stop) < 0.03
            });
            stage.now()
        });
        (times.collect::<Vec<_>>(), low)
    };
    let ((near, never), (far, mostly)) = (arrivals(true), arrivals(false));
    assert!(never == 0 && mostly > 4000, "{never}, {mostly}");
    assert!(near.iter().zip(&far).all(|(a, b)| (a - b).abs() < 0.4), "{near:?}\n{far:?}");
}

#[test]
fn a_noise_a_hit_or_the_game_wakes_a_distant_guard_on_time() {
    let stirs: [fn(&mut Stage, Entity); 3] = [
        |stage, _| _ = stage.emit("flush", at(0.0, 5.0)),
        |stage, guard| stage.get_mut::<Memory>(guard).hurt_from(at(0.0, 5.0), None),
        |stage, guard| _ = stage.insert(guard, Condition::Down),
    ];
    for (index, stir) in stirs.into_iter().enumerate() {
        let delay = |is_watched: bool| {
            let mut stage = Stage::floor(30.0);
            let guard = stage.settle().guard_at(Vec3::ZERO);
            anchor_at(&mut stage, at(if is_watched { 0.0 } else { 90.0 }, 0.0));
            assert_eq!(is_low(stage.run_for(2.3), guard), !is_watched);
            stir(&mut stage, guard);
            stage.run_until(2.0, |it| it.state_of::<GuardState>(guard) != GuardState::Routine)
        };
        assert_eq!(delay(false), delay(true), "{index}");
    }
}

#[test]
fn a_distant_guard_still_sees_an_enemy_and_all_is_in_detail_without_an_anchor() {
    let mut stage = Stage::floor(60.0);
    let [first, second] = [-20.0, 20.0].map(|x| stage.guard_at(at(x, 0.0)));
    let anchor = anchor_at(stage.settle(), at(190.0, 0.0));
    assert!(is_low(stage.run_for(1.5), first) && is_low(&stage, second));
    stage.player_at(at(-20.0, -5.0));
    stage.run_until_state(first, GuardState::Combat, 3.0);
    stage.despawn(anchor).run_until(1.1, |stage| !is_low(stage, second));
    stage.spawn(DetailAnchor::within(f32::NAN));
    stage.run_for(0.1).assert_reported("its radius must be 0 or more");
}

/// A street 120 m long, with a locked wall across it, and a player of the guards' own side.
/// Nobody calls for help, so the door is never opened for one who has no key.
fn street(seconds: u32) -> String {
    let guards = (0..36).map(|index| {
        let (x, z) = (-56.0 + 3.1 * index as f32, [-1.5, 0.0, 1.5][index % 3]);
        let x = if x.abs() < 1.0 { 1.0 } else { x };
        let far = (x + if index % 2 == 0 { 14.0 } else { -14.0 }).clamp(-58.0, 58.0);
        let keys = if index % 4 == 0 { r#"["brass"]"# } else { "[]" };
        format!(
            r#"(name: "g{index}", kind: Guard, at: ({x}, 0, {z}), patrol: [({x}, 0, {z}), ({far}, 0, {z})], wait: 0.5, keys: {keys}),"#
        )
    });
    format!(
        r#"(seconds: {seconds}, detail: 8, defs: (guards: {{"guard": (help: None)}}), level: (
            boxes: [
                (center: (0, -0.5, 0), size: (120, 1, 8)),
                (center: (0, 1.5, 2.5), size: (0.2, 3, 3)), (center: (0, 1.5, -2.5), size: (0.2, 3, 3)),
            ],
            doors: [(center: (0, 1.5, 0), size: (0.1, 3, 2), state: Locked, key: "brass")]),
        actors: [{} (name: "player", kind: Player, faction: "guards", at: (-58, 0, 3.6))],
        timeline: [
            (4, Walk(name: "player", to: (58, 0, 3.6), speed: 4)),
            (9, Emit(def: "flush", at: (40, 0, 2))),
            (34, Walk(name: "player", to: (-58, 0, 3.6), speed: 6)),
        ])"#,
        guards.collect::<String>()
    )
}

#[test]
fn a_player_who_walks_through_sees_no_overlap_no_jump_and_nobody_past_a_lock() {
    let mut stage = scenario(&street(56));
    let player = stage.named("player");
    let guards: Vec<_> = (0..36).map(|index| stage.named(&format!("g{index}"))).collect();
    let places = |stage: &Stage| Vec::from_iter(guards.iter().map(|it| stage.position_of(*it)));
    let (starts, mut before, mut low) = (places(&stage), places(&stage), 0);
    stage.run_watching(55.0, |stage| {
        let now = places(stage);
        let is_near = |index: &usize| apart(now[*index], stage.position_of(player)) < 8.0;
        let near: Vec<_> = (0..guards.len()).filter(is_near).collect();
        assert!(near.iter().all(|it| now[*it].distance(before[*it]) < 0.1), "at {}", stage.now());
        let gap = closest(stage, &Vec::from_iter(near.iter().map(|it| guards[*it])));
        assert!(gap > 0.54, "{gap} m at {}", stage.now());
        let has_crossed = |index: usize| now[index].x * starts[index].x < 0.0;
        assert!((0..guards.len()).all(|it| it % 4 == 0 || !has_crossed(it)));
        low += guards.iter().filter(|it| is_low(stage, **it)).count();
        before = now;
    });
    assert!(low > 55 * 64 * guards.len() / 3, "{low}");
}

#[test]
fn such_a_run_saves_and_replays_exactly() {
    use crate::replay::{assert_same, play_out};
    let others = r#"actors: [
        (name: "gunman", kind: Gunman, faction: "guards", at: (20, 0, -3)),
        (name: "gunman2", kind: Gunman, faction: "guards", at: (50, 0, -3)),
        (name: "civilian", kind: Civilian, at: (30, 0, -3)),
        (name: "sheep", kind: Sheep, at: (10, 0, -3)),"#;
    let text = street(16).replace("actors: [", others);
    assert_saves_repeat(&text, &[2.3, 0.8, 0.9, 1.7, 3.9]);
    let expected = play_out(&mut scenario(&text), |_| {});
    assert_same(&play_out(scenario(&text).at_frame_rate(20), |_| {}), &expected, "20 a second");
}

#[test]
fn a_distant_guard_goes_with_a_deck_that_starts_to_move() {
    let mut stage = Stage::floor(30.0);
    let deck = super::platforms::deck(&mut stage, Vec3::Y * 0.6);
    let guard = stage.settle().guard_at(Vec3::Y * 0.6);
    anchor_at(&mut stage, at(90.0, 0.0));
    assert!(is_low(stage.run_for(2.0), guard));
    for _ in 0..200 {
        stage.get_mut::<Transform>(deck).translation.x += 0.02;
        stage.tick();
    }
    assert!(apart(stage.position_of(guard), stage.position_of(deck)) < 0.1);
}

#[test]
fn the_neighbours_of_any_place_are_those_that_a_look_at_everyone_finds() {
    use bevy::ecs::entity_disabling::Disabled;
    use bevy_npc_senses::sim::Neighbours;
    use rand::{RngExt, SeedableRng};
    let (mut stage, mut rng) = (Stage::floor(70.0), rand_pcg::Pcg32::seed_from_u64(3));
    let mut anywhere = || at(rng.random_range(-33.0..33.0), rng.random_range(-33.0..33.0));
    stage.settle();
    let guards = [(); 40].map(|()| {
        let stops = [anywhere(), anywhere()];
        stage.character((Guard::default(), Patrol::through(stops)), stops[0], Vec3::X)
    });
    let (anchor, mut distant) = (anchor_at(&mut stage, at(-30.0, 0.0)), 0);
    for tick in 0..1200 {
        stage.teleport(anchor, at(tick as f32 / 20.0 - 30.0, 0.0));
        let guard = guards[tick / 40];
        match (tick % 40, tick / 40 % 3) {
            (0, 0) => _ = stage.despawn(guard),
            (0, 1) => _ = stage.insert(guard, Disabled),
            (20, 1) => _ = stage.world().entity_mut(guard).remove::<Disabled>(),
            (0, _) => _ = stage.teleport(guard, anywhere()),
            _ => {}
        }
        distant += guards.iter().filter(|it| is_low(&stage, **it)).count();
        let (center, radius) = (anywhere(), [5.0, 20.0, 1e4][tick % 3]);
        let world = stage.tick().world();
        let listed = world.resource::<Neighbours>().within(center, radius);
        let mut listed = Vec::from_iter(listed.map(|it| (it.who, it.position)));
        let mut poses = world.query::<&Pose>();
        let all = poses.iter(world).map(|it| (it.who(), it.position()));
        let mut truth = Vec::from_iter(all.filter(|it| apart(it.1, center) <= radius));
        [&mut listed, &mut truth].into_iter().for_each(|list| list.sort_by_key(|it| it.0));
        assert_eq!(listed, truth, "on tick {tick}");
    }
    assert!(distant > 15_000, "{distant}");
}
