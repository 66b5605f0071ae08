//! Inheritance, built-in defs, and files as people save them.

use bevy_npc_senses::{
    defs::def_kind,
    guard::GuardDef,
    interest::{InterestDef, InterestKind, Lifetime},
    prelude::*,
};
use npc_senses_tests::*;

const NOISES: &str = r#"(
    // A comment, with a "quote" and é.
    interests: {
        "house": (kind: Noise, priority: 2, notice_radius: 10, duplicate_radius: 2.5, lifetime: Seconds(3)),
        /* another */ "tap": ( /* inside */ inherit: "house", notice_radius: /* before */ 13.0 /* after */ ),
        "bare": ( ),
    },
) // no line break after this"#;

fn interest(stage: &mut Stage, name: &str) -> InterestDef {
    stage
        .world()
        .resource::<Defs>()
        .of::<InterestDef>()
        .find(name)
        .expect("the def is there")
        .clone()
}

fn load(stage: &mut Stage, file: &str, text: impl AsRef<[u8]>) {
    stage
        .world()
        .resource_mut::<Defs>()
        .load(file, text)
        .unwrap_or_else(|faults| panic!("{faults}"));
}

#[test]
fn a_def_inherits_across_files_and_overrides_single_fields() {
    let mut stage = Stage::bare();
    load(&mut stage, "z.defs.ron", NOISES);
    load(&mut stage, "a.defs.ron", r#"(interests: {"drip": (inherit: "tap", priority: 1)})"#);
    let drip = interest(&mut stage, "drip");
    assert_eq!(
        (drip.priority, drip.notice_radius, drip.duplicate_radius, drip.lifetime),
        (1, 13.0, 2.5, Lifetime::Seconds(3.0))
    );
    assert_eq!((drip.arrival_distance, drip.inspect_time), (2.0, 8.0));
}

#[test]
fn the_built_in_flush_is_a_short_unlisted_noise() {
    let flush = interest(Stage::bare().tick(), "flush");
    assert_eq!(
        (flush.kind, flush.priority, flush.notice_radius, flush.duplicate_radius),
        (InterestKind::Noise, 0, 13.0, 3.25)
    );
    assert_eq!((flush.lifetime, flush.listed), (Lifetime::Seconds(1.0), false));
}

#[test]
fn a_file_amends_a_built_in_def_and_its_heirs() {
    let mut stage = Stage::bare();
    stage.defs(r#"guards: {"guard": (run_speed: 9)}, interests: {"flush": (priority: 4)}"#);
    let sentry = stage.world().resource::<Defs>().of::<GuardDef>().find("sentry").unwrap().clone();
    assert_eq!((sentry.run_speed, sentry.stationary), (9.0, true));
    let flush = interest(&mut stage, "flush");
    assert_eq!((flush.priority, flush.notice_radius), (4, 13.0));
}

#[test]
fn files_load_alike_however_they_were_saved() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{NOISES}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let variants = [
        format!("\u{feff}{NOISES}").into_bytes(),
        NOISES.replace('\n', "\r\n").into_bytes(),
        NOISES.replace('\n', "\r").into_bytes(),
        NOISES.replace("    ", "\t").into_bytes(),
        format!("#![enable(implicit_some)]\n{NOISES}").into_bytes(),
        format!("// A title.\nDefs{NOISES}").into_bytes(),
        format!("Defs // A title.\n/* More. */{NOISES}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let resolved = |text: &[u8]| {
        let mut stage = Stage::bare();
        load(&mut stage, "noises.defs.ron", text);
        stage.world().resource::<Defs>().to_json()
    };
    let clean = resolved(NOISES.as_bytes());
    assert!(clean.contains("\"tap\""));
    for (index, variant) in variants.iter().enumerate() {
        assert!(resolved(variant) == clean, "variant {index} differs");
    }
}

#[test]
fn defs_loaded_before_start_up_are_resolved_again_only_for_a_later_built_in() {
    for (adds_built_in, revision) in [(false, 1), (true, 2)] {
        let mut stage = Stage::bare();
        stage.defs(r#"interests: {"clang": ()}"#);
        if adds_built_in {
            stage.app.add_built_in_defs("late", r#"(interests: {"late": ()})"#);
        }
        let defs = stage.tick().world().resource::<Defs>();
        assert_eq!(defs.revision(), revision);
        assert_eq!(defs.names("interests").contains(&"late"), adds_built_in);
    }
}

#[test]
fn a_deleted_def_stays_valid_for_those_who_use_it() {
    let mut stage = Stage::floor(20.0);
    stage.defs(r#"guards: {"sprinter": (investigate_speed: 8)}"#).settle();
    let guard = stage.character(Guard::from_def("sprinter"), at(-6.0, 0.0), bevy::math::Vec3::X);
    stage.defs("").emit("flush", at(6.0, 0.0));
    assert!(stage.run_until_state(guard, GuardState::Inspect, 10.0) < 2.0);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_game_adds_its_own_kind_of_def() {
    def_kind! {
        /// A lamp.
        pub struct LampDef in "lamps" {
            /// Watts.
            power: f32 = 40.0 => 0.0..=100.0,
        }
    }
    let mut stage = Stage::bare();
    stage.app.add_def_kind::<LampDef>();
    stage.defs(r#"lamps: {"desk": (), "flood": (power: 99), "spare": (inherit: "flood")}"#);
    let lamps = stage.world().resource::<Defs>().of::<LampDef>();
    assert_eq!(lamps.iter().map(|(_, lamp)| lamp.power).collect::<Vec<_>>(), [40.0, 99.0, 99.0]);
}
