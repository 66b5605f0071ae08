use bevy_npc_senses::{
    save::Snapshot,
    scenario::{Happening, Scenario, headless_app},
};

use super::*;
use crate::{
    replay::{assert_same, play_out},
    saves::save,
};

fn yard() -> Stage {
    let (mut app, text) =
        (headless_app(1), include_str!("../../../assets/scenarios/yard.scenario.ron"));
    let scenario = Scenario::parse("yard", text, &mut app.world_mut().resource_mut());
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}")));
    Stage::on(app)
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
