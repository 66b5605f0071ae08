//! Which spot is chosen, and by whom.

use npc_senses_tests::apart;

use super::*;

const WEST: Vec3 = at(-5.0, 0.0);
const EAST: Vec3 = at(5.0, 0.0);

/// The best cover against the north for a plain agent, who has no state machine and claims nothing.
fn best_from(stage: &mut Stage, place: Vec3) -> Option<Cover> {
    stage.world().resource_mut::<CoverSettings>().always = true;
    let agent = stage.character(NavAgent::default(), place, Vec3::NEG_Z);
    let best = stage.settle().run_for(0.1).ask(
        move |finder: CoverFinder, agents: Query<(&Pose, &NavAgent)>| {
            let (pose, agent) = agents.get(agent).unwrap();
            let request = CoverRequest::against(NORTH);
            let best = finder.best(pose, agent, &request);
            assert_eq!(best.as_ref(), finder.ranked(pose, agent, &request).first());
            best
        },
    );
    stage.despawn(agent);
    best
}

/// The x of the best spot, under a def in which only these fields weigh anything.
fn best_x(stage: &mut Stage, from: Vec3, fields: &str) -> f32 {
    stage.defs(&format!(
        r#"cover: {{
            "flat": (walk_weight: 0.01, range_weight: 0, exposure_weight: 0, spacing_weight: 0, crossfire_weight: 0),
            "cover": (inherit: "flat", {fields}),
        }}"#
    ));
    best_from(stage, from).expect("there is cover").position.x
}

fn two_crates() -> Stage {
    let mut stage = Stage::yard();
    stage.crate_at(WEST, 1.5);
    stage.crate_at(EAST, 1.5);
    stage
}

#[test]
fn two_gunmen_who_choose_on_one_tick_get_different_spots() {
    let mut stage = two_crates();
    let gunmen = [5.0, 6.0].map(|z| stage.gunman_at(at(4.0, z)));
    stage.settle().run_for(0.1);
    gunmen.iter().for_each(|&it| stage.get_mut::<Memory>(it).hurt_from(at(4.0, -11.0), None));
    stage.run_until(1.0, |stage| gunmen.iter().any(|&it| stage.cover_of(it).is_some()));
    let [one, other] = gunmen.map(|it| stage.cover_of(it).expect("both chose on this tick"));
    assert!(apart(one.position, other.position) >= 1.0);
}

#[test]
fn the_only_spot_has_one_user_and_is_freed_when_he_dies_or_is_despawned() {
    let removals: [fn(&mut Stage, Entity) -> &mut Stage; 3] = [
        |stage, user| stage.insert(user, Condition::Dead),
        |stage, user| stage.despawn(user),
        |stage, user| stage.teleport(user, Vec3::NAN),
    ];
    for remove in removals {
        let mut stage = Stage::yard();
        stage.crate_at(Vec3::ZERO, 0.9);
        let gunmen = [-2.0, 2.0].map(|x| stage.gunman_at(at(x, 5.0)));
        stage.settle().player_at(NORTH);
        let users = |stage: &Stage| gunmen.map(|it| stage.cover_of(it).is_some());
        stage.run_watching(8.0, |stage| assert_ne!(users(stage), [true, true]));
        let user = users(&stage).iter().position(|&holds| holds).expect("one has the spot");
        remove(&mut stage, gunmen[user]).run_until_hidden(gunmen[1 - user]);
    }
}

#[test]
fn nobody_hides_on_the_threats_side_of_a_crate() {
    for threat in [NORTH, -NORTH, at(11.0, 0.0), at(-8.0, 8.0)] {
        let mut stage = Stage::yard();
        stage.block(Vec3::Y * 0.5, Vec3::ONE);
        let gunman = stage.settle().character(Gunman::default(), threat.normalize() * 1.2, threat);
        let player = stage.player_at(threat);
        stage.run_until_hidden(gunman);
        assert!(stage.position_of(gunman).dot(threat.normalize()) < -0.5, "against {threat}");
        assert!(!stage.sees(gunman, player));
    }
}

#[test]
fn a_flanked_gunman_moves() {
    let Duel { mut stage, gunman, player, .. } = Duel::new();
    assert!(stage.run_until_hidden(gunman).position.z > 0.5);
    stage.teleport(player, at(10.0, 3.0)).point(Interest::on("gunshot", player));
    let why = "its cover no longer hides it";
    assert_eq!(stage.next_state(gunman, 0.3), (GunmanState::LookForCover, why.into()));
    assert!(stage.run_until_hidden(gunman).position.x < -0.75);
}

#[test]
fn a_hit_from_an_unseen_shooter_sends_him_to_cover_from_that_direction() {
    for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z] {
        let mut stage = Stage::yard();
        stage.block(Vec3::Y * 0.55, Vec3::new(1.5, 1.1, 1.5));
        let start = direction.cross(Vec3::Y) * 2.5;
        let gunman = stage.settle().gunman_at(start);
        stage.get_mut::<Memory>(gunman).hurt_from(start + direction * 30.0, None);
        assert_eq!(stage.next_state(gunman, 0.1), (GunmanState::LookForCover, "it was hit".into()));
        stage.run_until_hidden(gunman);
        assert!(stage.position_of(gunman).dot(direction) < -0.75, "hit from {direction}");
    }
}

#[test]
fn a_hit_from_a_shooter_with_his_back_to_a_wall_still_sends_him_to_cover() {
    let mut stage = Stage::yard();
    stage.wall(at(-12.0, 6.5), at(12.0, 6.5));
    stage.crate_at(at(0.5, -1.5), 1.5);
    let gunman = stage.settle().gunman_at(Vec3::ZERO);
    stage.get_mut::<Memory>(gunman).hurt_from(at(0.0, 6.0), None);
    assert!(stage.run_until_hidden(gunman).position.z < -2.0);
}

#[test]
fn glass_an_unreachable_crate_and_a_crate_with_no_line_of_fire_are_no_cover() {
    let spoilers: [fn(&mut Stage, Entity); 3] = [
        |stage, cover| _ = stage.insert(cover, Glass),
        |stage, _| _ = stage.wall(at(-12.5, 3.0), at(12.5, 3.0)),
        |stage, _| _ = stage.wall(at(-12.5, -3.0), at(12.5, -3.0)),
    ];
    for spoil in spoilers {
        let mut stage = Stage::yard();
        let cover = stage.crate_at(Vec3::ZERO, 1.5);
        assert!(best_from(&mut stage, SOUTH).is_some());
        spoil(&mut stage, cover);
        assert_eq!(best_from(&mut stage, SOUTH), None);
    }
}

#[test]
fn the_weights_for_walking_and_range_sway_the_choice() {
    let mut stage = Stage::yard();
    stage.crate_at(at(-4.0, -5.0), 1.5);
    stage.crate_at(at(4.0, 5.0), 1.5);
    assert!(best_x(&mut stage, SOUTH, "walk_weight: 1") > 0.0);
    assert!(best_x(&mut stage, SOUTH, "range_weight: 1, best_range: 6") < 0.0);
    assert!(best_x(&mut stage, SOUTH, "range_weight: 1, best_range: 6, walk_weight: 9") > 0.0);
}

#[test]
fn the_weight_for_exposure_makes_him_take_the_longer_sheltered_way() {
    let mut stage = Stage::yard();
    stage.wall(at(-9.0, 0.0), at(0.0, 0.0));
    stage.crate_at(at(4.0, 0.0), 1.5);
    // An ally holds the wall's near end.
    let ally = stage.character(CoverSeeker::default(), at(-0.3, 0.6), Vec3::NEG_Z);
    stage.settle().get_mut::<CoverSeeker>(ally).seek(CoverRequest::against(NORTH));
    assert!(best_x(&mut stage, at(-1.5, 1.0), "") > 3.0);
    assert!(best_x(&mut stage, at(-1.5, 1.0), "exposure_weight: 1") < -8.0);
}

#[test]
fn the_weights_for_spacing_and_crossfire_keep_him_away_from_an_ally() {
    let mut stage = two_crates();
    let ally = stage.character(CoverSeeker::default(), EAST + Vec3::Z, Vec3::NEG_Z);
    stage.settle().get_mut::<CoverSeeker>(ally).seek(CoverRequest::against(NORTH));
    let in_front = stage.run_for(0.2).cover_of(ally).unwrap().position;
    stage.crate_at(NORTH.lerp(in_front, 1.2) + Vec3::X * 0.2, 1.0);
    let from = at(6.0, 6.0);
    assert!(best_x(&mut stage, from, "personal_space: 2") > 0.0);
    assert!(best_x(&mut stage, from, "personal_space: 2, spacing_weight: 1, spacing: 6") < 0.0);

    let mut off_the_allys_line = |weight: f32| {
        best_x(&mut stage, from, &format!("personal_space: 2, crossfire_weight: {weight}"));
        let eye = best_from(&mut stage, from).unwrap().eye;
        (in_front - NORTH).xz().normalize().perp_dot((eye - NORTH).xz()).abs()
    };
    assert!(off_the_allys_line(0.0) < 0.5);
    assert!(off_the_allys_line(1.0) > 0.6);
}

#[test]
fn a_games_own_term_sways_the_choice_by_its_weight_and_can_rule_spots_out() {
    let mut stage = two_crates();
    stage.world().resource_mut::<CoverTerms>().set("west", |it| -it.spot.position.x);
    assert!(best_x(&mut stage, SOUTH, "") < 0.0);
    assert!(best_x(&mut stage, SOUTH, r#"terms: { "west": -1 }"#) > 0.0);
    assert!(stage.problems().is_empty());

    best_x(&mut stage, SOUTH, r#"terms: { "wets": 2 }"#);
    assert!(stage.problems()[0].contains("\"wets\""));
    stage.world().resource_mut::<CoverTerms>().set("west", |_| f32::NAN);
    assert_eq!(best_from(&mut stage, SOUTH), None);
}

#[test]
fn seekers_beyond_the_budget_are_answered_in_the_order_that_they_asked() {
    let mut stage = two_crates();
    stage.world().resource_mut::<CoverSettings>().choices_per_tick = 1;
    let seekers =
        [0.0, 1.0, 2.0].map(|x| stage.character(CoverSeeker::default(), at(x, 5.0), NORTH));
    stage.settle().run_for(0.1);
    let mut answers = [0; 3];
    stage.run_watching(0.5, |stage| {
        for (&seeker, answers) in seekers.iter().zip(&mut answers) {
            let mut seeker = stage.get_mut::<CoverSeeker>(seeker);
            *answers +=
                usize::from(seeker.status() != CoverStatus::Seeking && seeker.request().is_some());
            seeker.seek(CoverRequest::against(NORTH));
        }
    });
    assert_eq!(answers, [11, 10, 10]);
}
