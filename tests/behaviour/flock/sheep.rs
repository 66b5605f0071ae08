//! Resting, wandering, flocking and bolting.

use super::*;

fn flocks(stage: &Stage) -> Vec<Flock> {
    stage.app.world().resource::<Flocks>().iter().copied().collect()
}

#[test]
fn sheep_rests_for_a_random_time_then_walks_to_a_place_round_its_flock() {
    let mut stage = Stage::pasture();
    stage.defs(r#"sheep: { "sheep": (rest: (1, 3), roam: (2, 4), room: 0) }"#);
    let flock = stage.flock_at(Vec3::ZERO, 5);
    let (mut rests, mut offsets) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        rests.push(stage.run_until_state(flock[0], SheepState::Moving, 3.1));
        let goal = stage.get::<NavAgent>(flock[0]).goal().unwrap();
        offsets.push((goal - stage.center_of(&flock)).xz());
        stage.run_until_state(flock[0], SheepState::Idle, 15.0);
        // It stops behind any who stand there already.
        let short_by = |sheep: &Entity| apart(stage.position_of(*sheep), goal);
        let ahead = flock.iter().filter(|it| short_by(it) < short_by(&flock[0])).count();
        assert!(short_by(&flock[0]) < 0.5 + ahead as f32, "{} m, {ahead}", short_by(&flock[0]));
    }
    rests.sort_by(f32::total_cmp);
    assert!(rests[0] >= 1.0 && rests[11] - rests[0] > 1.0, "{rests:?}");
    assert!(offsets.iter().all(|offset| (1.9..4.1).contains(&offset.length())), "{offsets:?}");
    assert!(offsets.iter().any(|offset| offset.dot(offsets[0]) < 0.0), "{offsets:?}");
}

#[test]
fn sheep_with_no_flock_join_those_near_them() {
    let mut stage = Stage::pasture();
    let (west, east) = (stage.flock_at(at(-20.0, 0.0), 5), stage.flock_at(at(20.0, 0.0), 4));
    stage.run_for(0.1);
    let newcomer = stage.animal(Sheep::default(), at(10.0, 0.0));
    stage.run_for(20.0);
    assert_eq!(flocks(&stage).iter().map(|flock| flock.sheep).collect::<Vec<_>>(), [5, 5]);
    assert_eq!(stage.flock_of(newcomer), stage.flock_of(east[0]));
    assert!(apart(stage.position_of(newcomer), stage.center_of(&east)) < 7.0);
    assert!(spread(&stage, &west) < 7.0);
}

#[test]
fn lone_sheep_joins_a_flock_that_comes_near_but_not_one_beyond_a_fence() {
    let mut stage = Stage::pasture();
    stage.pen(at(-6.0, 0.0), 3.0);
    stage.settle();
    let penned = stage.animal(Sheep::default(), at(-6.0, 0.0));
    let loner = stage.animal(Sheep::default(), at(25.0, 25.0));
    let flock = stage.flock_at(at(2.0, 0.0), 4);
    assert_eq!(flocks(stage.run_for(3.0)).len(), 3);
    stage.teleport(loner, at(8.0, 0.0)).run_for(3.0);
    assert_eq!(stage.flock_of(loner), stage.flock_of(flock[0]));
    assert_ne!(stage.flock_of(penned), stage.flock_of(flock[0]));
}

#[test]
fn numbered_flock_gathers_from_afar() {
    let mut stage = Stage::pasture();
    let corners = [at(-15.0, -15.0), at(15.0, -15.0), at(15.0, 15.0), at(-15.0, 15.0)];
    let flock = corners.map(|place| stage.animal((Sheep::default(), Flocking::in_flock(7)), place));
    assert!(spread(stage.run_for(50.0), &flock) < 7.0);
}

#[test]
fn flock_that_starts_on_one_spot_spreads_out() {
    let mut stage = Stage::pasture();
    let flock: Vec<_> = (0..20).map(|_| stage.animal(Sheep::default(), at(3.0, 3.0))).collect();
    stage.run_watching(15.0, |stage| assert!(stage.center_of(&flock).is_finite()));
    assert!(closest_pair(&stage, &flock) > 0.8, "{}", closest_pair(&stage, &flock));
    assert!(spread(&stage, &flock) < 10.0);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn big_flock_spreads_wider_than_its_roam() {
    let mut stage = Stage::pasture();
    let flock: Vec<_> = (0..120)
        .map(|n| stage.animal((Sheep::default(), Flocking::in_flock(1)), spiral(Vec3::ZERO, n)))
        .collect();
    stage.run_for(25.0);
    assert!((13.0..20.0).contains(&spread(&stage, &flock)), "{}", spread(&stage, &flock));
}

#[test]
fn loud_noise_startles_sheep_and_acting_wolves_away_from_it() {
    let mut stage = Stage::pasture();
    let mut animals = stage.flock_at(Vec3::ZERO, 5);
    animals.push(stage.animal(Wolf::default(), at(-2.5, -2.5)));
    let shepherd = stage.shepherd();
    stage.look_at(shepherd, Vec3::ZERO).run_for(0.5);
    let before: Vec<_> = animals.iter().map(|animal| stage.position_of(*animal)).collect();

    stage.emit("door", at(3.0, 0.0)).run_for(1.0);
    assert!(stage.noticed_by(animals[0]).contains(&"door"));
    assert_eq!(stage.position_of(animals[0]), before[0], "a quiet noise startles nobody");

    stage.emit("gunshot", at(20.0, 0.0)).tick();
    assert_eq!(stage.get::<Machine<SheepState>>(animals[0]).reason(), "a loud noise startled it");
    stage.run_for(2.0);
    for (animal, before) in animals.iter().zip(before) {
        assert!(stage.position_of(*animal).x < before.x - 2.5);
    }
    assert_eq!(stage.state_of::<WolfState>(animals[5]), WolfState::Acting);
}

#[test]
fn noise_right_on_a_sheep_sends_it_somewhere() {
    let mut stage = Stage::pasture();
    let sheep = stage.animal(Sheep::default(), Vec3::ZERO);
    let start = stage.tick().tick().position_of(sheep);
    stage.emit("gunshot", start).run_for(2.0);
    assert!(apart(stage.position_of(sheep), start) > 3.0);
}

#[test]
fn dead_sheep_leave_the_average_and_lie_still() {
    let mut stage = Stage::pasture();
    let sheep = [0.0, 2.0, 22.0]
        .map(|x| stage.animal((Sheep::default(), Flocking::in_flock(1)), at(x, 0.0)));
    assert!(apart(flocks(stage.tick())[0].center, at(8.0, 0.0)) < 0.01);
    stage.insert(sheep[2], Condition::Dead).tick();
    assert!(apart(flocks(&stage)[0].center, at(1.0, 0.0)) < 0.01);
    assert!(apart(stage.run_for(10.0).position_of(sheep[2]), at(22.0, 0.0)) < 0.01);

    stage.insert(sheep[2], Condition::Healthy).run_until_state(sheep[2], SheepState::Moving, 8.0);
}

#[test]
fn flock_that_all_dies_or_is_despawned_is_harmless() {
    let mut stage = Stage::pasture();
    stage.defs(r#"wolves: { "wolf": (aggression: (1, 1)) }"#);
    let flock = stage.flock_at(Vec3::ZERO, 6);
    let wolf = stage.animal(Wolf::default(), at(25.0, 0.0));
    stage.run_until_state(wolf, WolfState::Hunting, 2.0);
    flock[..3].iter().for_each(|sheep| _ = stage.despawn(*sheep));
    flock[3..].iter().for_each(|sheep| _ = stage.insert(*sheep, Condition::Dead));
    stage.run_for(5.0);
    assert!(flocks(&stage).is_empty());
    assert_eq!(stage.state_of::<WolfState>(wolf), WolfState::Idle);

    let shepherd = stage.shepherd();
    let place = stage.position_of(wolf);
    stage.look_at(shepherd, place).run_for(12.0);
    assert!((0.1..15.0).contains(&apart(stage.position_of(wolf), place)), "it grazes by itself");
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn sheep_with_a_nan_position_does_not_spoil_its_flock() {
    let mut stage = Stage::pasture();
    let flock = stage.flock_at(Vec3::ZERO, 5);
    stage.run_for(1.0).teleport(flock[0], Vec3::NAN).run_for(12.0);
    assert!(apart(flocks(&stage)[0].center, stage.center_of(&flock[1..])) < 0.1);
}

#[test]
fn sheep_open_no_doors() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Closed);
    stage.settle();
    let member = || (Sheep::default(), Flocking::in_flock(1));
    let stray = stage.animal(member(), at(-4.0, 0.0));
    (0..4).for_each(|n| _ = stage.animal(member(), spiral(at(6.0, 0.0), n)));
    stage.run_watching(30.0, |stage| {
        assert!(stage.position_of(stray).x < 0.0 && !stage.get::<Door>(door).is_open());
    });
}

#[test]
fn reloaded_def_changes_a_rest_that_is_under_way_and_the_body() {
    let mut stage = Stage::pasture();
    stage.defs(r#"sheep: { "sheep": (rest: (100, 200)) }"#);
    let sheep = stage.animal(Sheep::default(), Vec3::ZERO);
    assert_eq!(stage.run_for(10.0).state_of::<SheepState>(sheep), SheepState::Idle);
    stage.defs(r#"sheep: { "sheep": (rest: (1, 2), radius: 0.25) }"#).tick();
    assert_eq!(stage.state_of::<SheepState>(sheep), SheepState::Moving);
    assert_eq!(stage.get::<NavAgent>(sheep).radius, 0.25);
}

#[test]
fn game_can_force_a_sheep_to_move_and_suspend_it() {
    let mut stage = Stage::pasture();
    stage.defs(r#"sheep: { "sheep": (rest: (100, 200), roam: (4, 5)) }"#);
    let sheep = stage.animal(Sheep::default(), Vec3::ZERO);
    stage.tick().get_mut::<Machine<SheepState>>(sheep).go(SheepState::Moving, "the game says so");
    let place = stage.run_for(1.0).position_of(sheep);
    assert!(apart(place, Vec3::ZERO) > 0.5);
    assert_eq!(stage.insert(sheep, Suspended).run_for(30.0).position_of(sheep), place);
    assert_eq!(stage.state_of::<SheepState>(sheep), SheepState::Moving);
}
