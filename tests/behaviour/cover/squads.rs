//! Gunmen together.

use super::*;

/// Gunmen south of a long low wall, with the player to the north.
fn line_up(gunmen: &[Gunman]) -> (Stage, Vec<Entity>, Entity) {
    let mut stage = Stage::yard();
    stage.crate_at(Vec3::ZERO, 9.0);
    let places = (0..).map(|index| at(index as f32 * 1.5 - 3.0, 3.0));
    let spawn = |(gunman, place): (&Gunman, _)| stage.character(gunman.clone(), place, NORTH);
    let gunmen = gunmen.iter().zip(places).map(spawn).collect();
    let player = stage.settle().player_at(NORTH);
    (stage, gunmen, player)
}

fn most_shooting_at_once(stage: &mut Stage, gunmen: &[Entity]) -> usize {
    let mut most = 0;
    stage.run_watching(20.0, |stage| {
        let able = |gunman: &&Entity| stage.get::<Stance>(**gunman).able_to_shoot;
        most = most.max(gunmen.iter().filter(able).count());
        let mut new_shots = stage.timed_messages::<Shot>().iter().filter(|it| it.0 == stage.now());
        assert!(new_shots.all(|(_, shot)| able(&&shot.shooter)));
    });
    most
}

#[test]
fn a_squad_lets_two_shoot_at_once_and_everyone_gets_a_turn() {
    for takes_cover in [true, false] {
        let (mut stage, gunmen, _) = line_up(&vec![Gunman::default(); 5]);
        stage.defs(&format!(r#"gunmen: {{ "gunman": (takes_cover: {takes_cover}) }}"#));
        assert_eq!(most_shooting_at_once(&mut stage, &gunmen), 2);
        assert!(gunmen.iter().all(|&gunman| stage.shots_by(gunman) >= 4));
    }
}

#[test]
fn two_squads_do_not_wait_for_each_other() {
    let (mut stage, gunmen, _) =
        line_up(&["red", "red", "blue", "blue"].map(|name| Gunman::default().in_squad(name)));
    stage.defs(r#"gunmen: { "gunman": (shooters: 1) }"#);
    assert_eq!(most_shooting_at_once(&mut stage, &gunmen), 2);
}

#[test]
fn one_goes_round_the_flank_of_a_target_who_stays_put_but_not_of_one_who_moves() {
    for moves in [false, true] {
        let (mut stage, gunmen, player) = line_up(&vec![Gunman::default(); 3]);
        for x in [-9.0, 9.0] {
            stage.block(Vec3::new(x, 0.55, -10.0), Vec3::new(1.0, 1.1, 1.5));
        }
        let flankers = |stage: &Stage| -> Vec<_> {
            gunmen.iter().copied().filter(|&it| stage.get::<Gunman>(it).is_flanking()).collect()
        };
        for spell in 0..8 {
            let x = if moves { [-1.5, 1.5][spell % 2] } else { 0.0 };
            stage.teleport(player, NORTH.with_x(x)).run_watching(5.0, |stage| {
                assert!(flankers(stage).len() <= usize::from(!moves && spell >= 2));
            });
        }
        if !moves {
            let flanker = flankers(&stage)[0];
            assert!(stage.position_of(flanker).x.abs() > 9.0);
            assert!(stage.messages::<Shot>().any(|shot| shot.from.x.abs() > 9.0));
        }
    }
}

#[test]
fn nobody_fires_through_an_ally_or_a_window() {
    let obstacles: [fn(&mut Stage) -> Entity; 2] = [
        |stage| stage.character((Pose::default(), Faction::named("cartel")), Vec3::ZERO, NORTH),
        |stage| {
            let pane = stage.wall(at(-12.5, 0.0), at(12.5, 0.0));
            stage.insert(pane, Glass);
            pane
        },
    ];
    for obstruct in obstacles {
        let mut stage = Stage::yard();
        let obstacle = obstruct(&mut stage);
        let rooted = (Gunman::default(), NavAgent::default().with_motion(Motion::Rooted));
        let gunman = stage.settle().character(rooted, at(0.0, 4.0), NORTH);
        let player = stage.player_at(NORTH);
        assert!(stage.run_for(6.0).sees(gunman, player));
        assert_eq!(stage.shots_by(gunman), 0);
        assert!(stage.despawn(obstacle).run_for(2.0).shots_by(gunman) > 0);
    }
}

#[test]
fn shots_are_noises_that_bring_in_an_ally_who_saw_nothing() {
    let Duel { mut stage, gunman, player, .. } = Duel::new();
    stage.defs(r#"gunmen: { "gunman": (call: None, wander_radius: 0) }"#);
    let ally = stage.character(Gunman::default(), at(-9.0, 9.0), Vec3::Z);
    let why = "an ally told it of trouble";
    assert_eq!(stage.next_state(ally, 6.0), (GunmanState::LookForCover, why.into()));
    assert_eq!(stage.shots_by(gunman), 1);
    assert!(stage.get::<Memory>(ally).of(player).is_some());
}
