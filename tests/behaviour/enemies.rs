//! Whom guards and gunmen fight, and how they learn that an enemy has fallen.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

fn target_of(stage: &Stage, fighter: Entity) -> Option<Entity> {
    stage.get::<Memory>(fighter).threat()?.entity()
}

fn shot_at(stage: &Stage) -> Vec<Entity> {
    let mut targets: Vec<_> = stage.messages::<Shot>().filter_map(|shot| shot.target).collect();
    targets.dedup();
    targets
}

#[test]
fn it_fights_the_enemy_that_it_can_hit_whoever_is_nearer_or_was_spawned_first() {
    for (fighter, caged_first) in Fighter::BOTH.into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let mut stage = Stage::floor(40.0);
        let pane = stage.block(Vec3::new(-1.0, 1.0, -4.0), Vec3::new(1.0, 2.0, 1.0));
        let shooter = fighter.spawn(stage.insert(pane, Glass).settle(), Vec3::ZERO, Vec3::NEG_Z);
        let mut places = [at(-1.0, -4.0), at(0.5, -7.0)];
        places.rotate_left(usize::from(!caged_first));
        let open = places.map(|place| stage.player_at(place))[usize::from(caged_first)];
        stage.run_for(6.0);
        assert_eq!(
            (shot_at(&stage), target_of(&stage, shooter)),
            (vec![open], Some(open)),
            "{fighter:?}"
        );
    }
}

#[test]
fn it_keeps_to_its_enemy_until_another_is_clearly_nearer() {
    for fighter in Fighter::BOTH {
        let mut stage = Stage::floor(40.0);
        let shooter = fighter.spawn(stage.settle(), Vec3::ZERO, Vec3::NEG_Z);
        let [other, first] = [at(1.0, -9.5), at(-1.0, -8.0)].map(|place| stage.player_at(place));
        assert_eq!(target_of(stage.run_for(3.0), shooter), Some(first), "{fighter:?}");
        assert_eq!(
            target_of(stage.teleport(other, at(1.0, -7.0)).run_for(2.0), shooter),
            Some(first)
        );
        assert_eq!(
            target_of(stage.teleport(other, at(0.5, -3.0)).run_for(0.2), shooter),
            Some(other)
        );
    }
}

#[test]
fn hit_from_behind_in_a_fight_it_turns_on_the_attacker() {
    for (fighter, is_named) in Fighter::BOTH.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut stage = Stage::floor(40.0);
        let shooter = fighter.spawn(stage.settle(), Vec3::ZERO, Vec3::NEG_Z);
        let [decoy, attacker] = [at(0.0, -6.0), at(1.0, 8.0)].map(|place| stage.player_at(place));
        stage.run_for(3.0);
        for _ in 0..4 {
            stage
                .get_mut::<Memory>(shooter)
                .hurt_from(at(1.0, 8.0) + Vec3::Y, is_named.then_some(attacker));
            stage.run_for(1.0);
        }
        assert_eq!(shot_at(&stage), [decoy, attacker], "{fighter:?}");
    }
}

#[test]
fn a_hit_from_the_enemy_in_view_distracts_nobody() {
    let mut stage = Stage::floor(40.0);
    let (guard, player) = (stage.settle().guard_at(Vec3::ZERO), stage.player_at(at(0.0, -6.0)));
    stage.run_for(2.0).get_mut::<Memory>(guard).hurt_from(at(0.3, -6.0), None);
    stage.run_watching(1.0, |stage| assert_eq!(target_of(stage, guard), Some(player)));
}

#[test]
fn a_blink_with_a_footstep_in_it_does_not_end_combat() {
    let mut stage = Stage::two_rooms();
    let guard = stage.settle().character(Guard::default(), WEST_ROOM, Vec3::X);
    let player = stage.player_at(at(1.0, 0.0));
    stage
        .run_for(2.0)
        .teleport(player, at(1.0, 3.0))
        .tick()
        .point(Interest::on("footsteps", player));
    let is_fighting =
        |stage: &mut Stage| assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Combat);
    stage
        .run_watching(0.3, is_fighting)
        .teleport(player, at(1.0, 0.0))
        .run_watching(1.0, is_fighting);
}

#[test]
fn an_enemy_who_dies_unseen_is_hunted_until_the_body_is_seen_or_an_ally_tells() {
    for fighter in Fighter::BOTH {
        let mut stage = Stage::two_rooms();
        let hunter = fighter.spawn(stage.settle(), at(-6.0, 0.0), Vec3::X);
        let deaf_to_it = stage.perceiver_at(at(-7.0, -7.0));
        let player = stage.player_at(at(2.0, 0.0));
        stage.run_for(2.0).teleport(player, at(1.0, 2.0)).tick().insert(player, Condition::Dead);
        stage.run_for(0.5);
        assert_eq!(
            [hunter, deaf_to_it].map(|it| target_of(&stage, it)),
            [Some(player); 2],
            "{fighter:?}"
        );
        stage.teleport(player, at(2.0, 0.0)).run_for(0.2);
        assert_eq!(
            [hunter, deaf_to_it].map(|it| stage.get::<Memory>(it).threats().count()),
            [0; 2]
        );
    }
}

#[test]
fn the_games_own_wariness_and_motion_are_not_overwritten() {
    let mut stage = Stage::floor(40.0);
    let (guard, player) = (stage.settle().guard_at(Vec3::ZERO), stage.player_at(at(0.0, -6.0)));
    stage
        .run_for(2.0)
        .teleport(player, at(500.0, 0.0))
        .run_for(1.0)
        .get_mut::<Memory>(guard)
        .stand_down(600.0);
    assert!(stage.run_for(40.0).get::<Memory>(guard).is_wary());

    let body = NavAgent::default().with_motion(Motion::Game);
    let sentry = stage.character((Guard::from_def("sentry"), body), at(9.0, 9.0), Vec3::X);
    assert_eq!(stage.tick().get::<NavAgent>(sentry).motion, Motion::Rooted);
    stage.get_mut::<Guard>(sentry).def = "guard".into();
    assert_eq!(stage.tick().get::<NavAgent>(sentry).motion, Motion::Game);
}

#[test]
fn watching_agrees_with_the_senses_on_a_faint_target() {
    for visibility in [0.0, 0.04, 0.06, 1.0] {
        let mut stage = Stage::floor(20.0);
        let (lookout, player) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -5.0)));
        stage.get_mut::<Perceivable>(player).visibility = visibility;
        let is_watched =
            stage.run_for(0.1).ask(move |watching: Watching| watching.sees(lookout, player));
        assert_eq!(
            [is_watched, stage.sees(lookout, player)],
            [visibility > 0.05; 2],
            "{visibility}"
        );
    }
}
