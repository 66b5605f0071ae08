use bevy_npc_senses::scenario::Happening;

use super::*;
use crate::{
    replay::{assert_same, play_out},
    saves::save,
};

fn yard() -> Stage {
    scenario(include_str!("../../../assets/scenarios/yard.scenario.ron"))
}

#[test]
fn the_yard_plays_the_same_at_any_frame_rate() {
    let expected = play_out(&mut yard(), |_| {});
    let journal: String = expected.iter().map(ToString::to_string).collect();
    assert!(journal.contains("ladder") && journal.contains("lift"), "{journal}");
    for rate in [20, 144] {
        assert_same(
            &play_out(yard().at_frame_rate(rate), |_| {}),
            &expected,
            &format!("{rate} a second"),
        );
    }
}

#[test]
fn it_goes_on_the_same_from_a_save_made_on_a_ladder_on_a_lift_or_in_a_queue() {
    let moments: [fn(&NavAgent) -> bool; 3] = [
        |it| it.crossing().is_some_and(|it| it.link().kind == "ladder" && it.elapsed > 1.0),
        |it| it.boarded_at().is_some() && it.desired_velocity() == Vec3::ZERO,
        NavAgent::is_giving_way,
    ];
    for (index, has_come) in moments.into_iter().enumerate() {
        let mut original = yard();
        original.run_until(50.0, |stage| {
            stage.ask(move |all: Query<&NavAgent>| all.iter().any(has_come))
        });
        let text = save(original.run_for(0.5));
        let expected = play_out(original.forget::<Happening>(), |_| {});
        let mut fresh = yard();
        fresh.app.update();
        Snapshot::from_text(&text).unwrap().restore(fresh.world()).unwrap();
        assert_same(&play_out(&mut fresh, |_| {}), &expected, &format!("moment {index}"));
    }
}

#[test]
fn a_save_made_beside_or_on_a_moving_lift_goes_on_exactly() {
    let text = r#"(
        seconds: 24,
        level: (
            boxes: [
                (center: (0, -0.5, 0), size: (24, 1, 24)),
                (center: (4, 1.5, 0), size: (8, 3, 12)),
                (center: (-1.05, -0.05, -4), size: (2, 0.2, 2), moves: (to: (-1.05, 2.9, -4))),
            ],
            links: [(from: (-2.5, 0, -4), to: (0.5, 3, -4), kind: "lift")],
        ),
        actors: [
            (name: "ann", kind: Guard, at: (-1, 0, -10), patrol: [(-1, 0, -10), (-1, 0, 1)]),
            (name: "bob", kind: Guard, at: (-6, 0, -4), patrol: [(-6, 0, -4), (4, 3, -4)]),
        ],
    )"#;
    assert_saves_repeat(text, &[1.4; 14]);
}
