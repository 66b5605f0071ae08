//! Following, keeping out of the way, and hiding.

use bevy_npc_senses::senses::Watching;

use super::*;
use crate::lived_in::{Errands, scenario};

fn companion(stage: &mut Stage, leader: Entity, place: Vec3) -> Entity {
    stage.insert(leader, Name::new("player")).character(
        Brain::named("companion"),
        place,
        Vec3::NEG_Z,
    )
}

/// Walks the leader through some places, at 2 m a second.
fn lead(stage: &mut Stage, leader: Entity, way: &[Vec3], mut watch: impl FnMut(&mut Stage)) {
    for &goal in way {
        while stage.position_of(leader) != goal {
            let mut body = stage.get_mut::<Transform>(leader);
            body.look_at(goal, Vec3::Y);
            body.translation = body.translation.move_towards(goal, 2.0 * TICK);
            watch(stage.tick());
        }
    }
}

#[test]
fn it_keeps_a_comfortable_distance_and_steps_out_of_the_line_of_fire() {
    let mut stage = square("12:00");
    let player = stage.player_at(Vec3::ZERO);
    let friend = companion(&mut stage, player, at(0.0, 3.0));
    lead(&mut stage, player, &[at(0.0, -15.0), at(15.0, -15.0)], |it| {
        assert!((1.2..6.0).contains(&apart(it.position_of(friend), it.position_of(player))));
    });
    let place = stage.run_for(3.0).position_of(friend);
    stage.get_mut::<Transform>(player).look_at(place, Vec3::Y);
    let offset = stage.run_for(3.0).position_of(friend) - stage.position_of(player);
    assert!(
        offset.reject_from(stage.facing_of(player)).length() > 0.9 && offset.length() < 4.6,
        "{offset}"
    );
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn it_never_stands_in_a_doorway_nor_meets_its_leader_in_one() {
    for (depth, pause) in [(1.5, 3.0), (2.5, 0.0), (2.5, 3.0), (3.5, 0.5), (5.0, 0.0)] {
        let mut stage = Stage::two_rooms();
        let player = stage.player_at(WEST_ROOM);
        let friend = companion(stage.settle(), player, at(-6.5, 0.0));
        lead(&mut stage, player, &[at(depth, 0.0)], |_| {});
        let place = stage.run_for(pause).position_of(friend);
        assert!(pause < 3.0 || place.length() > 1.2, "{depth} m in, it stands at {place}");
        lead(&mut stage, player, &[WEST_ROOM], |it| {
            let (ours, theirs) = (it.position_of(friend), it.position_of(player));
            assert!(apart(ours, theirs) > 0.6, "{depth} m in after {pause} s, they meet at {ours}");
        });
    }
}

#[test]
fn it_is_left_behind_by_neither_a_ladder_nor_a_lift() {
    let lift = r#"(name: "lift", center: (-1.2, -0.05, 0), size: (2.2, 0.2, 2.2), moves: (to: (-1.2, 2.9, 0), wait: 2))"#;
    let ways = [
        ("", r#"(from: (-0.8, 0, 0), to: (0.8, 3, 0), kind: "ladder")"#),
        (lift, r#"(from: (-3.0, 0, 0), to: (0.8, 3, 0), kind: "lift")"#),
    ];
    for (lift, link) in ways {
        let mut stage = scenario(&format!(
            r#"(seconds: 90, level: (links: [{link}], boxes: [(center: (0, -0.5, 0), size: (30, 1, 30)), (center: (6, 1.5, 0), size: (12, 3, 12)), {lift}]),
            actors: [(name: "player", kind: Player, at: (-6, 0, 0)), (name: "friend", kind: Character, leader: "player", at: (-9, 0, 0))],
            timeline: [(0, Walk(name: "player", to: (-1, 0, 0), speed: 3)), (2, Walk(name: "player", to: (-1, 3, 0), speed: 1.5)),
                (4, Walk(name: "player", to: (8, 3, 0), speed: 3)), (40, Teleport(name: "player", to: (-8, 0, 4)))])"#
        ));
        let (player, friend) = (stage.named("player"), stage.named("friend"));
        for seconds in [39.0, 39.0] {
            let offset = stage.run_for(seconds).position_of(friend) - stage.position_of(player);
            assert!(
                offset.length() < 4.6 && offset.y.abs() < 0.3,
                "{offset} with {link}\n{}",
                stage
                    .journal()
                    .iter()
                    .filter(|it| !it.contains(" is at "))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join("\n")
            );
        }
    }
}

#[test]
fn enemies_ignore_it_until_they_spot_its_leader() {
    let mut stage = square("12:00");
    let (guard, player) = (
        stage.character(Guard::from_def("sentry"), Vec3::ZERO, Vec3::NEG_Z),
        stage.player_at(at(0.0, 20.0)),
    );
    let friend = companion(&mut stage, player, at(0.0, -6.0));
    stage.insert(friend, Suspended).run_for(4.0);
    assert!(!stage.is_enemy(guard, friend) && stage.awareness(guard, friend) == 0.0);
    stage.teleport(player, at(1.0, -6.0));
    stage.run_until(4.0, |it| {
        it.messages::<Spotted>().any(|it| (it.perceiver, it.target) == (guard, friend))
    });
}

#[test]
fn it_crouches_and_hides_when_its_leader_does() {
    let mut stage = square("12:00");
    let player = stage.player_at(Vec3::ZERO);
    let friend = companion(&mut stage, player, at(0.0, 3.0));
    let mut body = stage.run_for(2.0).get_mut::<Perceivable>(player);
    (body.stature, body.concealed) = (0.6, true);
    assert_eq!(stage.run_for(3.0).get::<BrainState>(friend).state(), "Hide");
    assert!(
        stage.get::<Perceivable>(friend).concealed
            && stage.get::<Perceivable>(friend).stature == 0.6
    );
}

/// The leader keeps behind a row of walls, and times its dash over the gap that a patrol watches. The
/// straight way to it is in plain view of a sentry.
#[test]
fn over_a_heist_it_is_in_a_guards_sight_for_under_one_percent_of_the_time() {
    for lead_time in [0.0, 1.5, 3.0, 4.5] {
        let mut stage = square("12:00");
        for (from, to) in [
            ((-20.0, 0.0), (-6.0, 0.0)),
            ((-2.0, 0.0), (14.0, 0.0)),
            ((14.0, 0.0), (14.0, -12.0)),
            ((4.0, 0.0), (4.0, 8.0)),
        ] {
            stage.wall(at(from.0, from.1), at(to.0, to.1));
        }
        let round = Patrol(vec![
            Waypoint::at(at(-4.0, -4.0)).wait(1.0),
            Waypoint::at(at(-4.0, -20.0)).wait(1.0),
        ]);
        let guards = [
            stage.character((Guard::default(), round), at(-4.0, -20.0), Vec3::Z),
            stage.character(Guard::default(), at(-12.0, -6.0), Vec3::X),
            stage.character(Guard::default(), at(24.0, -16.0), Vec3::NEG_X),
        ];
        let player = stage.player_at(at(-18.0, 3.0));
        let friend = companion(stage.settle(), player, at(-20.0, 4.0));
        let (mut seen, mut ticks) = (0, 0);
        let mut watch = |stage: &mut Stage| {
            seen += u32::from(
                stage.ask(move |it: Watching| guards.iter().any(|guard| it.sees(*guard, friend))),
            );
            ticks += 1;
        };
        lead(&mut stage, player, &[at(-8.5, 1.5)], &mut watch);
        while stage.facing_of(guards[0]).z > -0.9 {
            watch(stage.tick());
        }
        stage.run_watching(lead_time, &mut watch);
        lead(
            &mut stage,
            player,
            &[at(2.0, 1.5), at(2.5, 9.5), at(6.0, 9.5), at(16.0, 1.5), at(16.0, -8.0)],
            &mut watch,
        );
        stage.run_watching(25.0, &mut watch);
        let story = stage.journal().join("\n");
        assert!(guards.iter().all(|it| stage.awareness(*it, player) == 0.0), "{story}");
        assert!(seen * 100 < ticks, "it is seen on {seen} of {ticks} ticks\n{story}");
        assert!(apart(stage.position_of(friend), stage.position_of(player)) < 9.0, "{story}");
    }
}
