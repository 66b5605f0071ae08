//! Slots, who gets which, and sleep.

use bevy_npc_senses::{alarm::Alarms, animation::AnimationCues, why::Verdict};
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn two_share_a_table_face_to_face_and_the_third_waits_nearby_for_a_seat() {
    let mut stage = square("12:00");
    let table = stage.prop("table", at(10.0, 0.0));
    let diners = [0.0, -2.0, -4.0].map(|x| stage.resident("smith", at(x, 0.0)));
    stage.run_until_using(diners[0], table).run_until_using(diners[1], table).run_for(12.0);
    for diner in &diners[..2] {
        let offset = stage.position_of(*diner) - at(10.0, 0.0);
        assert!(offset.x.abs() < 0.36 && (offset.z.abs() - 1.0).abs() < 0.36, "{offset}");
        assert!(stage.facing_of(*diner).z * offset.z < -0.6);
    }
    assert_eq!(stage.prop_of(diners[2]), None);
    assert!(apart(stage.position_of(diners[2]), at(10.0, 0.0)) < 5.5);
    stage.despawn(diners[0]).run_until_using(diners[2], table);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn every_kind_of_character_keeps_a_schedule_and_stays_at_its_prop() {
    let kinds: [fn(&mut EntityWorldMut); 7] = [
        |it| _ = it.insert(Guard::default()),
        |it| _ = it.insert(Civilian::default()),
        |it| _ = it.insert(Gunman::default()),
        |it| _ = it.insert((Guard::default(), Gunman::default())),
        |it| _ = it.insert(Sheep::default()),
        |it| _ = it.insert(Wolf::default()),
        |it| _ = it.insert(Brain::named("fidget")),
    ];
    for (index, kind) in kinds.into_iter().enumerate() {
        println!("kind {index}");
        let mut stage = square("08:00");
        let (anvil, table) =
            (stage.prop("work_spot", at(5.0, 0.0)), stage.prop("table", at(-3.0, 3.0)));
        let worker = stage.character(DailySchedule::named("smith"), Vec3::ZERO, Vec3::X);
        kind(&mut stage.world().entity_mut(worker));
        stage
            .run_until_using(worker, anvil)
            .run_for(15.0)
            .set_time("12:00")
            .run_until_using(worker, table);
        let uses: Vec<_> = stage.messages::<PropUsed>().map(|it| (it.prop, it.is_over)).collect();
        assert_eq!(uses, [(anvil, false), (anvil, true), (table, false)]);
        assert_eq!(stage.problems(), [""; 0]);
    }
}

#[test]
fn after_a_distraction_it_goes_back_to_the_same_prop_though_another_is_nearer() {
    let mut stage = square("08:00");
    let own = stage.prop("work_spot", at(2.0, 0.0));
    stage.prop("work_spot", at(12.0, 2.0));
    let guard = stage.character(
        (Guard::default(), DailySchedule::named("smith"), AnimationCues::default()),
        Vec3::ZERO,
        Vec3::X,
    );
    stage.run_until_using(guard, own);
    assert_eq!(stage.get::<AnimationCues>(guard).prop, Some("work_spot".into()));
    stage.emit("flush", at(13.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);
    assert_eq!((stage.prop_of(guard), stage.get::<AnimationCues>(guard).prop), (None, None));
    stage.run_until_using(guard, own);
}

#[test]
fn it_takes_the_shortest_walk_and_never_a_prop_behind_a_locked_door() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Locked);
    stage.defs(DEFS).set_time("08:00").prop("work_spot", at(1.0, 5.0));
    let far = stage.prop("work_spot", at(-7.0, -7.0));
    let smith = stage.resident("smith", at(-1.0, 5.0));
    stage.run_until_using(smith, far);
}

#[test]
fn a_need_of_its_own_comes_before_its_schedule_and_lasts_until_it_is_dropped() {
    let mut stage = square("08:00");
    let (anvil, table) =
        (stage.prop("work_spot", at(3.0, 0.0)), stage.prop("table", at(-4.0, 0.0)));
    let (smith, guard) = (stage.resident("smith", Vec3::ZERO), stage.guard_at(at(0.0, 8.0)));
    stage.run_until_using(smith, anvil);
    for diner in [smith, guard] {
        stage.insert(diner, Needs(vec!["eat".into()])).run_until_using(diner, table);
    }
    stage.run_for(12.0).insert(smith, Needs::default()).insert(guard, Needs::default());
    stage.run_until_using(smith, anvil).run_for(8.0);
    assert!(apart(stage.position_of(guard), at(0.0, 8.0)) < 0.4);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_shopper_goes_from_stall_to_stall() {
    let mut stage = square("08:00");
    let stalls = [3.0, 5.0, 9.0].map(|x| stage.prop("stall", at(x, 0.0)));
    let shopper = stage.resident("shopper", Vec3::ZERO);
    stalls
        .into_iter()
        .chain([stalls[1]])
        .for_each(|stall| _ = stage.run_until_using(shopper, stall));
}

#[test]
fn a_prop_under_a_turned_and_scaled_parent_can_be_moved_edited_and_despawned() {
    let mut stage = square("12:00");
    let turned = Transform::from_xyz(4.0, 0.0, 0.0)
        .looking_to(Vec3::X, Vec3::Y)
        .with_scale(Vec3::splat(3.0));
    let room = stage.spawn(turned);
    let table = stage.spawn((Prop::from_def("table"), ChildOf(room)));
    let diner = stage.resident("smith", Vec3::ZERO);
    let is_at = |stage: &mut Stage, x| {
        stage.prop_of(diner) == Some(table) && apart(stage.position_of(diner), at(x, 0.0)) < 0.36
    };
    stage.run_until(10.0, |it| is_at(it, 3.0));
    stage.teleport(room, at(10.0, 0.0)).run_until(10.0, |it| is_at(it, 9.0));
    stage
        .defs(&DEFS.replace("[(0, 0, 1), (0, 0, -1)]", "[(0, 0, 3)]"))
        .run_until(10.0, |it| is_at(it, 7.0));
    stage.despawn(room).run_for(0.1);
    assert!(stage.messages::<PropUsed>().last().unwrap().is_over);
}

#[test]
fn a_point_that_is_emitted_with_a_props_def_is_a_prop_until_it_is_cancelled() {
    let mut stage = square("08:00");
    let point = stage.point(Interest::at("work_spot", at(4.0, 0.0)));
    let smith = stage.resident("smith", Vec3::ZERO);
    stage.run_until_using(smith, point).command(|it| it.cancel_interest(point));
    assert_eq!(stage.run_for(0.1).prop_of(smith), None);
}

fn sleeping_guard() -> (Stage, Entity) {
    let mut stage = square("23:00");
    let bed = stage.prop("sleeping_spot", Vec3::ZERO);
    let guard = stage.character(
        (Guard::default(), DailySchedule::named("smith")),
        at(0.0, 1.0),
        Vec3::NEG_Z,
    );
    stage.run_until_using(guard, bed).run_for(1.0);
    (stage, guard)
}

#[test]
fn a_sleeper_sees_nothing_and_sleeps_through_what_is_quiet_or_smells() {
    let (mut stage, guard) = sleeping_guard();
    let player = stage.player_at(at(0.0, -3.0));
    stage.emit("flush", at(9.0, 0.0)).emit("stench", at(1.0, 0.0)).run_for(5.0);
    assert!(stage.get::<Perceiver>(guard).is_asleep() && stage.noticed_by(guard).is_empty());
    assert_eq!(stage.why(guard, player).verdict, Verdict::Asleep);
}

#[test]
fn a_sleeper_wakes_to_a_loud_noise_a_touch_a_hit_or_an_alarm_and_goes_back_to_bed() {
    let causes: [fn(&mut Stage, Entity); 4] = [
        |stage, _| _ = stage.emit("firecracker", at(6.0, 0.0)),
        |stage, guard| {
            let player = stage.passer_by(stage.position_of(guard) + at(0.5, 0.0));
            stage.tick().tick().teleport(player, at(20.0, 20.0));
        },
        |stage, guard| stage.get_mut::<Memory>(guard).hurt_from(at(3.0, 0.0), None),
        |stage, guard| {
            stage.world().resource_mut::<Alarms>().raise(
                guard,
                Faction::named("guards"),
                at(5.0, 5.0),
            )
        },
    ];
    for cause in causes {
        let (mut stage, guard) = sleeping_guard();
        cause(&mut stage, guard);
        assert!(!stage.run_for(0.25).get::<Perceiver>(guard).is_asleep());
        assert!(stage.messages::<PropUsed>().last().unwrap().is_over);
        stage.run_until(90.0, |it| it.get::<Perceiver>(guard).is_asleep());
    }
}

#[test]
fn on_open_ground_it_takes_the_nearest_of_many_as_brute_force_does() {
    for seed in 0..6 {
        let (mut stage, mut rng) = (square("08:00"), rand_pcg::Pcg32::seed_from_u64(seed));
        let mut anywhere = || at(rng.random_range(-28.0..28.0), rng.random_range(-28.0..28.0));
        let mut free: Vec<_> = (0..5 + 8 * seed)
            .map(|_| anywhere())
            .map(|it| (stage.prop("work_spot", it), it))
            .collect();
        while !free.is_empty() {
            let place = anywhere();
            let smith = stage.resident("smith", place);
            stage.run_until(1.0, |it| it.get::<PropUser>(smith).seat().is_some());
            free.sort_by(|a, b| b.1.distance(place).total_cmp(&a.1.distance(place)));
            assert_eq!(
                stage.get::<PropUser>(smith).seat().unwrap().prop.entity,
                free.pop().unwrap().0
            );
        }
    }
}

#[test]
fn bad_slots_are_located_and_a_def_that_is_no_prop_is_reported() {
    for (slots, words) in [
        ("[]", "from 1 to 32"),
        ("[(0, 0, 1), (0, 0, 1)]", "twice"),
        ("[(0, 99, 0)]", "50 m"),
        ("[(1, 2)]", "slots"),
    ] {
        let fault = faults_in(&format!(
            r#"interests: {{"bench": (inherit: "usable_prop", slots: {slots})}}"#
        ));
        assert!(fault.starts_with("town.defs.ron:2:") && fault.contains(words), "{fault}");
    }
    let mut stage = square("08:00");
    stage.prop("flush", Vec3::ZERO);
    assert!(stage.tick().problems()[0].contains("must inherit from \"usable_prop\""));
}

#[test]
fn it_takes_its_slot_from_however_near_it_starts() {
    let mut stage = square("08:00");
    let pairs: Vec<_> = (0..12)
        .map(|step| {
            let place = at(step as f32 * 4.0 - 22.0, 0.0);
            (
                stage.resident("smith", place + at(0.0, step as f32 * 0.1)),
                stage.prop("work_spot", place),
            )
        })
        .collect();
    stage.run_until(5.0, |it| pairs.iter().all(|&(smith, anvil)| it.prop_of(smith) == Some(anvil)));
}
