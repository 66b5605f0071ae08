//! Difficulty and weather.

use bevy_npc_senses::{
    guard::GuardDef,
    interest::{InterestDef, Lifetime},
};

use super::*;

const LAYERS: &str = r#"
    guards: {"guard": (aim_time: 1.0), "sniper": (inherit: "guard", aim_time: 2.0)},
    layers: {
        "easy": (guards: {"*": (aim_time: Times(3)), "captain": (aim_time: 0.25)}),
        "slow": (guards: {"guard": (aim_time: Times(100))}),
        "rain": (interests: {"*": (lifetime: Times(0.5)), "flush": (priority: 4)}, gunmen: {"gunman": (rest_time: Times(2))}),
        "timid": (brains: {"guard": (states: {"Run": (does: Flee)}, rules: [(when: KnowsEnemy, to: "Run")])}),
    },
"#;

fn set(stage: &mut Stage, layer: &str, is_on: bool) {
    stage.world().resource_mut::<Defs>().set_layer(layer, is_on).unwrap();
}

fn aim_times(stage: &mut Stage) -> [f32; 4] {
    let guards = stage.world().resource::<Defs>().of::<GuardDef>();
    ["guard", "watchman", "captain", "sniper"].map(|it| guards.get(it.into()).aim_time)
}

#[test]
fn a_layer_goes_on_top_of_a_tuned_def_once_and_comes_off_exactly() {
    let mut stage = Stage::bare();
    let before = stage.defs(LAYERS).tick().world().resource::<Defs>().to_json();
    set(&mut stage, "easy", true);
    set(&mut stage, "easy", true);
    assert_eq!(aim_times(&mut stage), [3.0, 3.0, 0.25, 6.0]);
    set(&mut stage, "rain", true);
    let interests = stage.world().resource::<Defs>().of::<InterestDef>();
    assert_eq!(
        ["stench", "body"].map(|it| interests.get(it.into()).lifetime),
        [Lifetime::Seconds(4.0), Lifetime::Forever]
    );
    set(&mut stage, "easy", false);
    set(&mut stage, "rain", false);
    assert_eq!(stage.world().resource::<Defs>().to_json(), before);
}

#[test]
fn it_reaches_heirs_that_do_not_set_the_field_and_follows_a_reload() {
    let mut stage = Stage::bare();
    set(stage.defs(LAYERS).tick(), "slow", true);
    assert_eq!(aim_times(&mut stage), [100.0, 100.0, 100.0, 2.0]);
    assert_eq!(
        aim_times(stage.defs(&LAYERS.replace("aim_time: 1.0", "aim_time: 0.5"))),
        [50.0, 50.0, 50.0, 2.0]
    );
}

#[test]
fn layers_that_go_out_of_range_together_change_nothing() {
    let mut stage = Stage::bare();
    set(stage.defs(&LAYERS.replace("Times(100)", "Times(500)")).tick(), "slow", true);
    let mut defs = stage.world().resource_mut::<Defs>();
    assert!(
        defs.set_layer("easy", true).unwrap_err().to_string().contains("from 0 to 600, not 1500")
    );
    assert!(defs.set_layer("esy", true).unwrap_err().to_string().contains("did you mean `easy`"));
    assert_eq!(defs.layers(), ["slow"]);
}

#[test]
fn characters_go_by_it_at_once_and_a_save_holds_it() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.defs(LAYERS).guard_at(Vec3::ZERO);
    stage.player_at(at(0.0, -5.0));
    set(stage.settle(), "easy", true);
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    assert!((3.0..3.1).contains(&stage.run_until(5.0, |it| it.messages::<Shot>().count() > 0)));
    let saved = Snapshot::take(stage.world()).unwrap();
    set(&mut stage, "timid", true);
    assert_eq!(stage.run_for(0.1).get::<BrainState>(guard).state(), "Run");
    saved.restore(stage.world()).unwrap();
    assert_eq!(stage.world().resource::<Defs>().layers(), ["easy"]);
    stage.run_until_state(guard, GuardState::Combat, 0.1);
}

#[test]
fn a_bad_layer_is_located_though_it_is_off() {
    let cases = [
        (r#"gaurds: {"*": ()}"#, "did you mean `guards`"),
        (r#"guards: {"gaurd": ()}"#, "did you mean `guard`"),
        (r#"guards: {"*": (aim_tmie: Times(2))}"#, "did you mean `aim_time`"),
        (r#"guards: {"*": (aim_time: Times(-1))}"#, "from 0 to 600"),
        (r#"guards: {"*": (aim_time: Times("two"))}"#, "expected"),
        (r#"guards: {"*": (armed: Times(2))}"#, "no number"),
        (r#"guards: {"guard": (inherit: "sentry")}"#, "inherits"),
        (r#"brains: {"guard": (rules: [(when: Always, to: "Nap")])}"#, "unknown state"),
    ];
    for (layer, words) in cases {
        let fault = faults_in(&format!("layers: {{\"easy\": (\n{layer})}}"));
        assert!(fault.starts_with("town.defs.ron:3:") && fault.contains(words), "{fault}");
    }
}
