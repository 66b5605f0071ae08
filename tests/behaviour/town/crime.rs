//! Passers-by, witnesses, warnings, keys and hostages.

use bevy_npc_senses::{
    crime::{Holding, Witness},
    guard::Warned,
    senses::Restricted,
    why::Verdict,
};

use super::*;

fn commit(stage: &mut Stage, kind: &str, culprit: Entity) {
    stage.command(|it| it.commit_crime(Crime::new(kind, culprit)));
}

fn walk(stage: &mut Stage, walker: Entity, seconds: f32) {
    stage.run_watching(seconds, |it| it.get_mut::<Transform>(walker).translation.x += 4.0 * TICK);
}

#[test]
fn a_passer_by_and_its_steps_are_let_be_in_public_but_not_on_restricted_ground() {
    let mut stage = square("12:00");
    let (guard, baker) = (
        stage.guard_at(Vec3::ZERO),
        stage.character(Civilian::default(), at(2.0, 0.0), Vec3::NEG_Z),
    );
    let player = stage.passer_by(at(-6.0, -2.0));
    walk(stage.insert(player, Emitter::of("footsteps")), player, 2.0);
    assert_eq!((stage.noticed_by(guard), stage.noticed_by(baker)), (vec![], vec![]));
    assert_eq!(stage.state_of::<CivilianState>(baker), CivilianState::Routine);
    let step = stage.point(Interest::on("footsteps", player));
    assert_eq!(stage.tick().why(guard, step).verdict, Verdict::Tolerated);
    stage.spawn((
        Restricted::to(["guards"], Vec3::new(20.0, 2.0, 2.0)),
        Transform::from_xyz(0.0, 0.0, 3.0),
    ));
    walk(stage.teleport(player, at(-3.0, 3.0)), player, 1.0);
    assert!(stage.noticed_by(guard).contains(&"footsteps"));
}

#[test]
fn townsfolk_walk_round_a_passer_by() {
    let mut stage = square("08:00");
    let (anvil, smith, player) = (
        stage.prop("work_spot", at(8.0, 0.0)),
        stage.resident("smith", Vec3::ZERO),
        stage.passer_by(at(4.0, 0.0)),
    );
    stage.run_until(15.0, |it| {
        assert!(apart(it.position_of(smith), it.position_of(player)) > 0.45);
        it.prop_of(smith) == Some(anvil)
    });
}

#[test]
fn an_attack_makes_an_enemy_only_of_those_who_see_it_and_those_whom_they_call() {
    let mut stage = square("12:00");
    let sees = stage.guard_at(Vec3::ZERO);
    let [in_earshot, far] =
        [at(10.0, 5.0), at(25.0, 25.0)].map(|it| stage.character(Guard::default(), it, Vec3::X));
    let (player, victim) = (
        stage.passer_by(at(0.0, -8.0)),
        stage.character(Civilian::default(), at(1.0, -8.0), Vec3::X),
    );
    stage
        .run_for(1.0)
        .insert(victim, Condition::Down)
        .command(|it| it.commit_crime(Crime::new("attack", player).against(victim)));
    stage.run_until_state(sees, GuardState::Combat, 0.5);
    // The first shot will be heard further off than the call.
    stage.run_for(0.4);
    assert!(stage.is_enemy(in_earshot, player) && !stage.is_enemy(far, player));
    stage.run_until(6.0, |it| it.messages::<Shot>().any(|it| it.shooter == in_earshot));
    let told: Vec<_> =
        stage.messages::<Witnessed>().map(|it| (it.witness, it.told_by)).take(2).collect();
    assert_eq!(told, [(sees, None), (in_earshot, Some(sees))]);
}

#[test]
fn a_hit_by_a_passer_by_is_a_crime_by_itself_unless_it_falls_on_an_enemy() {
    for (victims, is_crime) in [("household", true), ("player", false)] {
        let mut stage = square("12:00");
        let (guard, player) = (stage.guard_at(Vec3::ZERO), stage.passer_by(at(0.0, -8.0)));
        let victim = stage.character(
            (Perceiver::default(), Faction::named(victims)),
            at(0.0, -9.0),
            Vec3::NEG_Z,
        );
        stage.run_for(0.5).get_mut::<Memory>(victim).hurt_from(at(0.0, -8.0), Some(player));
        assert_eq!(stage.run_for(0.5).is_enemy(guard, player), is_crime);
    }
}

/// A baker sees a theft, round the corner from a guard.
fn theft() -> (Stage, Entity, Entity, Entity) {
    let mut stage = square("12:00");
    stage.wall(at(8.0, -20.0), at(8.0, 6.0));
    let guard = stage.character(Guard::from_def("watchman"), at(16.0, 10.0), Vec3::X);
    let (baker, thief) = (
        stage.character(Civilian::default(), Vec3::ZERO, Vec3::NEG_Z),
        stage.passer_by(at(0.0, -6.0)),
    );
    stage.record::<Warned>().settle();
    commit(&mut stage, "theft", thief);
    stage.run_until_state(baker, CivilianState::Flee, 1.0);
    (stage, guard, baker, thief)
}

#[test]
fn a_witness_fetches_a_guard_who_warns_the_thief_and_attacks_only_after_a_second_theft() {
    let (mut stage, guard, _, thief) = theft();
    assert!(stage.app.world().get::<Witness>(guard).is_none());
    stage.run_until(40.0, |it| it.messages::<Warned>().count() == 1);
    stage.run_for(1.0);
    assert!(
        !stage.is_enemy(guard, thief)
            && apart(stage.position_of(guard), stage.position_of(thief)) < 6.0
    );
    commit(&mut stage, "theft", thief);
    stage.run_until_state(guard, GuardState::Combat, 1.0);
    assert_eq!(stage.messages::<Warned>().count(), 1);
}

#[test]
fn a_thief_who_is_warned_and_behaves_is_left_alone() {
    let (mut stage, guard, _, thief) = theft();
    stage.run_until(40.0, |it| it.messages::<Warned>().count() == 1);
    stage.run_for(40.0);
    assert_eq!((stage.messages::<Warned>().count(), stage.messages::<Shot>().count()), (1, 0));
    assert!(!stage.is_enemy(guard, thief) && apart(stage.position_of(guard), at(16.0, 10.0)) < 0.5);
}

#[test]
fn stopping_the_witness_stops_the_news() {
    let (mut stage, guard, baker, _) = theft();
    stage.insert(baker, Condition::Down).run_for(30.0);
    assert!(stage.messages::<Witnessed>().all(|it| it.witness == baker));
    assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Routine);
}

#[test]
fn a_games_own_crime_is_remembered_for_as_long_as_its_def_says() {
    let mut stage = square("12:00");
    stage.defs(r#"crimes: {"heresy": (response: Attack, remember: 50)}, guards: {"guard": (search_time: 0)}"#);
    let (guard, heretic) = (stage.guard_at(Vec3::ZERO), stage.passer_by(at(0.0, -5.0)));
    commit(stage.tick(), "heresy", heretic);
    stage.run_until_state(guard, GuardState::Combat, 1.0);
    assert!(stage.teleport(heretic, at(0.0, 500.0)).run_for(48.0).is_enemy(guard, heretic));
    assert!(!stage.run_for(3.0).is_enemy(guard, heretic));
    commit(&mut stage, "hearsay", heretic);
    assert!(stage.tick().problems()[0].contains("\"hearsay\" in `crimes`"));
}

#[test]
fn a_carried_body_is_a_crime_and_blows_a_disguise() {
    let mut stage = square("12:00");
    let guard = stage.guard_at(Vec3::ZERO);
    let player = stage.character(Disguise::of("guards"), at(0.0, -8.0), Vec3::X);
    let body = stage.character(
        (Perceivable::default(), Faction::named("household"), Condition::Dead),
        at(0.0, -8.5),
        Vec3::X,
    );
    assert_eq!(stage.run_for(3.0).state_of::<GuardState>(guard), GuardState::Routine);
    let held = Holding(stage.get::<Pose>(body).who());
    stage.insert(player, held).run_until_state(guard, GuardState::Combat, 1.0);
    assert_eq!(stage.messages::<Witnessed>().next().unwrap().kind, "carrying_body");
}

#[test]
fn guards_and_gunmen_hold_fire_at_one_who_has_a_hostage() {
    let mut stage = square("12:00");
    stage.guard_at(Vec3::ZERO);
    stage.character(Gunman::default(), at(2.0, 0.0), Vec3::NEG_Z);
    let player = stage.player_at(at(0.0, -7.0));
    let hostage = stage.character((Civilian::default(), Suspended), at(-0.6, -7.0), Vec3::X);
    let held = Holding(stage.tick().get::<Pose>(hostage).who());
    assert_eq!(stage.insert(player, held).run_for(10.0).messages::<Shot>().count(), 0);
    stage.world().entity_mut(player).remove::<Holding>();
    stage.run_until(4.0, |it| it.messages::<Shot>().count() > 2);
}

#[test]
fn a_guard_whose_pocket_is_picked_misses_the_key_only_at_the_door() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Locked);
    stage.get_mut::<Door>(door).key = Some("iron".into());
    let (agent, post) =
        (NavAgent::default().with_key("iron"), Post { position: EAST_ROOM, facing: Vec3::X });
    let (guard, thief) = (
        stage.character((Guard::default(), agent, post), at(-6.0, 0.0), Vec3::X),
        stage.passer_by(at(-7.5, 0.0)),
    );
    stage.tick().command(|it| it.pick_pocket(thief, guard, "iron"));
    stage.run_until(8.0, |it| it.noticed_by(guard) == ["key_gone"]);
    assert!(stage.position_of(guard).x > -2.5 && stage.get::<NavAgent>(guard).keys.is_empty());
    stage.run_watching(15.0, |it| assert!(!it.get::<Door>(door).is_open()));
    assert!(!stage.is_enemy(guard, thief));
}
