//! Each change of a gunman's state.

use GunmanState::*;
use npc_senses_tests::{TICK, apart};

use super::*;

fn vanish(stage: &mut Stage, player: Entity) {
    stage.get_mut::<Perceivable>(player).visibility = 0.0;
}

#[test]
fn a_gunman_wanders_near_home_until_he_senses_an_enemy() {
    let mut stage = Stage::yard();
    let gunman = stage.settle().gunman_at(SOUTH);
    let mut farthest = 0.0_f32;
    stage.run_watching(40.0, |stage| {
        assert_eq!(stage.state_of::<GunmanState>(gunman), Wander);
        farthest = farthest.max(apart(stage.position_of(gunman), SOUTH));
    });
    assert!((1.0..=5.1).contains(&farthest), "he strayed {farthest} m");
}

#[test]
fn seeing_the_enemy_sends_him_to_look_for_cover() {
    let Duel { mut stage, gunman, .. } = Duel::new();
    assert_eq!(stage.next_state(gunman, 3.0), (LookForCover, "it saw the enemy".into()));
}

#[test]
fn two_metres_from_his_spot_he_looks_for_the_enemy_and_finishes_the_walk() {
    let Duel { mut stage, gunman, .. } = Duel::in_state(LookForCover);
    assert_eq!(stage.next_state(gunman, 3.0).0, LookForEnemy);
    let spot = stage.cover_of(gunman).unwrap().position;
    let left = apart(stage.position_of(gunman), spot);
    assert!((1.7..=2.0).contains(&left), "{left} m were left");
    assert!(apart(stage.run_for(1.5).position_of(gunman), spot) < 0.15);
}

#[test]
fn he_shoots_on_sight_hides_for_a_while_and_peeks_again() {
    let Duel { mut stage, gunman, player, .. } = Duel::in_state(LookForEnemy);
    assert_eq!(stage.next_state(gunman, 0.2), (Shoot, "it sees the enemy".into()));
    assert_eq!(stage.next_state(gunman, 2.1), (TakeCover, "it has fired its burst".into()));
    assert!(stage.shots_by(gunman) >= 3);
    assert!(stage.messages::<Shot>().all(|shot| shot.target == Some(player)));

    let shots = stage.shots_by(gunman);
    let hidden_for = stage.run_until_state(gunman, LookForEnemy, 3.0);
    assert!((1.2..=2.45).contains(&hidden_for), "he hid for {hidden_for} s");
    assert_eq!(stage.shots_by(gunman), shots);
    assert_eq!(stage.next_state(gunman, 1.0).0, Shoot);
}

#[test]
fn he_stays_up_for_the_least_time_though_the_target_is_gone() {
    let Duel { mut stage, gunman, player, .. } = Duel::in_state(Shoot);
    vanish(&mut stage, player);
    let stayed = stage.run_until_state(gunman, TakeCover, 3.0);
    assert!((stayed - 1.0).abs() <= 2.0 * TICK, "he stayed for {stayed} s");
    assert_eq!(stage.shots_by(gunman), 0);
}

#[test]
fn three_empty_peeks_send_him_to_other_cover() {
    let Duel { mut stage, gunman, player, .. } = Duel::new();
    let first = stage.run_until_hidden(gunman);
    stage.crate_at(at(-6.0, 2.0), 1.5);
    vanish(&mut stage, player);
    let states = [(); 6].map(|()| stage.next_state(gunman, 3.0).0);
    assert_eq!(
        states,
        [LookForEnemy, TakeCover, LookForEnemy, TakeCover, LookForEnemy, LookForCover]
    );
    assert!(apart(stage.run_until_hidden(gunman).position, first.position) > 3.0);
}

#[test]
fn a_peek_from_cover_that_no_longer_counts_sends_him_to_look_for_more() {
    let Duel { mut stage, gunman, player, .. } = Duel::new();
    stage.run_until_hidden(gunman);
    vanish(&mut stage, player);
    stage.run_until_state(gunman, LookForEnemy, 3.0);
    stage.wall(at(-4.0, -5.0), at(4.0, -5.0));
    let why = "it has no line of fire from here";
    assert_eq!(stage.next_state(gunman, 0.4), (LookForCover, why.into()));
}

#[test]
fn with_no_cover_he_wanders_fires_and_tries_again_only_every_three_seconds() {
    let mut stage = Stage::yard();
    let (gunman, _) = (stage.settle().gunman_at(SOUTH), stage.player_at(NORTH));
    stage.run_until_state(gunman, LookForCover, 3.0);
    assert_eq!(stage.next_state(gunman, 0.1), (Wander, "it found no cover".into()));
    stage.forget::<StateChanged>().run_for(10.0);

    let changes = stage.timed_messages::<StateChanged>();
    let states: Vec<_> = changes.iter().map(|(_, change)| change.to.state.as_str()).collect();
    assert_eq!(states, ["LookForCover", "Wander"].repeat(3));
    assert!((changes[2].0 - changes[1].0 - 3.0).abs() < 0.05);
    assert!(stage.shots_by(gunman) >= 15, "he fired {} shots", stage.shots_by(gunman));
}

#[test]
fn in_every_fighting_state_he_disengages_when_the_enemy_is_dead_too_far_or_forgotten() {
    type Ending = fn(&mut Stage, Entity);
    let endings: [(Ending, &str); 3] = [
        (|stage, player| _ = stage.insert(player, Condition::Dead), "dead"),
        (|stage, _| _ = stage.defs(r#"gunmen: { "gunman": (engage_distance: 2) }"#), "too far"),
        (
            |stage, player| {
                vanish(stage.defs(r#"perceivers: { "guard": (forget_after: 0) }"#), player)
            },
            "forgotten",
        ),
    ];
    for state in [LookForCover, LookForEnemy, Shoot, TakeCover] {
        for (end, cause) in endings {
            let Duel { mut stage, gunman, player, .. } = Duel::in_state(state);
            end(&mut stage, player);
            let (next, why) = stage.next_state(gunman, 0.1);
            assert!(next == Wander && why.contains(cause), "from {state:?} to {next:?}: {why}");
            assert_eq!(stage.cover_of(gunman), None);
        }
    }
}

#[test]
fn an_enemy_who_is_too_far_is_left_alone_except_for_a_while_after_a_hit() {
    let Duel { mut stage, gunman, player, .. } = Duel::new();
    stage.defs(
        r#"gunmen: { "gunman": (engage_distance: 9, disengage_margin: 1, wander_radius: 0) }"#,
    );
    assert_eq!(stage.run_for(3.0).shots_by(gunman), 0);
    assert!(stage.sees(gunman, player));
    stage.get_mut::<Perceiver>(gunman).blind_for(0.1);
    stage.get_mut::<Memory>(gunman).hurt_from(NORTH, Some(player));
    stage.run_until_state(gunman, LookForCover, 0.1);
    let fought_for = stage.run_until_state(gunman, Wander, 16.0);
    assert!(fought_for > 14.9 && stage.shots_by(gunman) > 0, "he fought for {fought_for} s");
}

#[test]
fn a_state_that_is_forced_on_him_without_a_spot_leads_back_to_cover() {
    let Duel { mut stage, gunman, .. } = Duel::in_state(LookForCover);
    stage.get_mut::<CoverSeeker>(gunman).release();
    stage.get_mut::<Machine<GunmanState>>(gunman).go(TakeCover, "the script says so");
    assert_eq!(stage.next_state(gunman, 0.1), (LookForCover, "it has no spot".into()));
    stage.run_until_hidden(gunman);
}

#[test]
fn the_three_flags_follow_his_run_his_burst_and_his_hiding() {
    let Duel { mut stage, gunman, .. } = Duel::in_state(LookForCover);
    let flags = |stage: &Stage| {
        let stance = stage.get::<Stance>(gunman);
        (stance.is_walking, stance.taking_cover, stance.able_to_shoot)
    };
    stage.insert(gunman, Perceivable::default());
    assert_eq!(flags(stage.run_for(0.3)), (true, false, false));
    stage.run_until_hidden(gunman);
    assert_eq!(flags(&stage), (false, true, false));
    assert_eq!(stage.get::<Perceivable>(gunman).stature, 0.5);
    assert!(stage.get::<bevy_npc_senses::senses::Eye>(gunman).position().y < 1.0);
    stage.run_until_state(gunman, Shoot, 3.0);
    assert_eq!(flags(stage.run_for(0.5)), (false, false, true));
    assert_eq!(stage.get::<Perceivable>(gunman).stature, 1.0);
}

#[test]
fn behind_high_cover_he_stands_and_leans_out_to_fire() {
    let mut stage = Stage::yard();
    stage.wall(at(-4.0, 0.0), at(0.0, 0.0));
    let (gunman, player) = (stage.settle().gunman_at(SOUTH), stage.player_at(NORTH));
    let cover = stage.run_until_hidden(gunman);
    assert!(!cover.is_low() && !stage.sees(gunman, player));
    assert_eq!(stage.get::<Stance>(gunman).crouch, 0.0);

    stage.forget::<Shot>().run_until(5.0, |stage| stage.shots_by(gunman) > 0);
    assert!(stage.get::<Stance>(gunman).lean.x.abs() > 0.25);
    assert!(stage.messages::<Shot>().all(|shot| shot.from.distance(cover.eye) < 0.2));
}

#[test]
fn a_guard_who_is_also_a_gunman_fights_from_cover_and_otherwise_keeps_his_routine() {
    let mut stage = Stage::yard();
    stage.crate_at(Vec3::ZERO, 1.5);
    let guard = stage.settle().character((Guard::default(), Gunman::default()), SOUTH, Vec3::NEG_Z);
    stage.run_watching(15.0, |stage| assert!(apart(stage.position_of(guard), SOUTH) < 0.1));
    stage.emit("flush", at(8.0, 8.0)).run_until_state(guard, GuardState::Inspect, 8.0);
    stage.run_until(20.0, |stage| apart(stage.position_of(guard), SOUTH) < 0.4);

    let player = stage.run_for(1.5).player_at(NORTH);
    let cover = stage.run_until_hidden(guard);
    assert!(apart(stage.position_of(guard), cover.position) < 0.15);
    stage.forget::<Shot>().run_watching(20.0, |stage| {
        assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Combat);
        assert!(apart(stage.position_of(guard), cover.position) < 0.15);
    });
    assert!(stage.shots_by(guard) > 10);

    vanish(&mut stage, player);
    stage.run_until_state(guard, GuardState::Pursue, 14.0);
    assert_eq!((stage.state_of(guard), stage.cover_of(guard)), (Wander, None));
    stage.command(|commands| commands.end_hunt(player));
    stage.despawn(player).run_for(15.0);
    assert!(apart(stage.position_of(guard), SOUTH) < 0.4);
    assert_eq!(stage.get::<Gaze>(guard).offset, Vec3::ZERO);
    assert_eq!(stage.problems(), Vec::<String>::new());
}
