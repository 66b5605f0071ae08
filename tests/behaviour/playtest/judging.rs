//! Each check finds its bug in a sound run that has been doctored, and nothing before.

use std::sync::LazyLock;

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::{
    at,
    playtest::{Prop, *},
};

const ANN: usize = 0;
const BOB: usize = 1;
const PLAYER: usize = 2;

/// Ann holds a post, while Bob walks through a door in the wall at x = 0 and stays beyond it.
const QUIET: &str = r#"(
    seconds: 80,
    level: (
        boxes: [
            (center: (0, -0.5, 0), size: (12, 1, 12)),
            (name: "wall", center: (0, 1.5, -3.25), size: (0.2, 3, 5.5)),
            (center: (0, 1.5, 3.25), size: (0.2, 3, 5.5)),
        ],
        doors: [(name: "door", center: (0, 1.5, 0), size: (0.1, 3, 1))],
    ),
    actors: [
        (name: "ann", kind: Guard, at: (-3, 0, -3)),
        (name: "bob", kind: Guard, at: (-3, 0, 0), patrol: [(4, 0, 0)]),
    ],
)"#;

/// Ann fires at a player, while Bob, who is deaf, has his back to them. A wall stands to one side.
pub const DUEL: &str = r#"(
    seconds: 10,
    defs: (perceivers: {"deaf": (hearing: 0)}, guards: {"deaf": (senses: "deaf")}),
    level: (boxes: [(center: (0, -0.5, 0), size: (12, 1, 12)), (name: "wall", center: (3, 1.5, 0), size: (0.2, 3, 8))]),
    actors: [
        (name: "ann", kind: Guard, at: (0, 0, 3)),
        (name: "bob", kind: Guard, def: "deaf", at: (-4, 0, 4), facing: (0, 0, 1)),
        (name: "player", kind: Player, at: (0, 0, -3)),
    ],
)"#;

fn sound(text: &str) -> Recording {
    let run = play(&Plan::parse(text).unwrap());
    assert_eq!(judge(&run), []);
    run
}

fn quiet() -> Recording {
    static RUN: LazyLock<Recording> = LazyLock::new(|| sound(QUIET));
    RUN.clone()
}

fn duel() -> Recording {
    static RUN: LazyLock<Recording> = LazyLock::new(|| sound(DUEL));
    RUN.clone()
}

/// Changes an actor over a span of seconds. `change` is also given the ticks since the span began.
fn doctor(
    mut run: Recording,
    actor: usize,
    seconds: std::ops::Range<f32>,
    change: impl Fn(&mut Body, usize),
) -> Recording {
    let frames = run.frames.iter_mut().take(tick_at(seconds.end)).skip(tick_at(seconds.start));
    frames.enumerate().for_each(|(ticks, frame)| change(&mut frame.bodies[actor], ticks));
    run
}

fn kinds(run: &Recording) -> Vec<&'static str> {
    judge(run).iter().map(|finding| finding.kind).collect()
}

fn hit(mut run: Recording, seconds: f32, name: &str, from: Vec3) -> Recording {
    run.plan.timeline.push((seconds, Action::Hit { name: name.to_owned(), from, by: None }));
    run
}

fn door_used(mut run: Recording, uses: &[(f32, bool)]) -> Recording {
    for &(seconds, opened) in uses {
        let tick = tick_at(seconds);
        run.door_uses.push(DoorUse { tick, by: ANN, door: 0, opened });
        let state = if opened { DoorState::Open } else { DoorState::Closed };
        run.frames[tick..].iter_mut().for_each(|frame| frame.doors[0] = state);
    }
    run
}

fn deed(seconds: f32, actor: usize) -> Deed {
    Deed { tick: tick_at(seconds), actor }
}

const NONE: [&str; 0] = [];

#[test]
fn standing_with_somewhere_to_go_is_frozen_unless_it_is_brief() {
    let trying =
        |body: &mut Body, _| (body.walk, body.goal) = (NavStatus::Walking, Some(at(-3.0, 3.0)));
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..24.0, trying)), ["frozen"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, trying)), NONE);
}

#[test]
fn quick_steps_to_and_fro_are_shaking_but_slow_ones_are_not() {
    let rock = |period: usize| {
        move |body: &mut Body, ticks: usize| body.position.x += 0.1 * (ticks / period % 2) as f32
    };
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..25.0, rock(8))), ["shaking"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..25.0, rock(64))), NONE);
}

#[test]
fn a_searcher_may_watch_from_one_place_for_five_seconds_only() {
    let search = |body: &mut Body, _| body.state = AnyState::Guard(GuardState::Search);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..27.0, search)), ["idle_searcher"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..25.0, search)), NONE);
}

#[test]
fn a_state_that_comes_straight_back_flips_unless_there_is_a_new_cause() {
    let pursue = |body: &mut Body, _| body.state = AnyState::Guard(GuardState::Pursue);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..20.5, pursue)), ["state_flips"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..21.5, pursue)), NONE);
    assert_eq!(kinds(&hit(doctor(quiet(), ANN, 20.0..20.5, pursue), 20.0, "ann", Vec3::Y)), NONE);
}

#[test]
fn an_enemy_who_comes_back_into_view_is_a_new_cause_unless_he_only_flickered() {
    let lose_sight_from = |seconds| {
        let run = doctor(duel(), ANN, seconds..5.0, |body, _| body.sees = 0);
        doctor(run, ANN, 4.95..5.0, |body, _| body.state = AnyState::Guard(GuardState::Pursue))
    };
    assert_eq!(kinds(&lose_sight_from(4.9)), ["state_flips"]);
    assert_eq!(kinds(&lose_sight_from(4.4)), NONE);
}

#[test]
fn a_role_held_for_a_moment_flips() {
    let run = doctor(quiet(), ANN, 20.0..20.5, |body, _| body.role = Some(Role::Overwatch));
    assert_eq!(kinds(&run), ["role_flips"]);
}

#[test]
fn a_body_that_swings_from_side_to_side_flips_but_one_that_steers_does_not() {
    let swing = |radians: f32| {
        move |body: &mut Body, ticks: usize| {
            body.facing = Vec2::from_angle(radians * (ticks as f32 / 5.0).sin()).rotate(body.facing)
        }
    };
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, swing(0.5))), ["heading_flips"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, swing(0.1))), NONE);
}

#[test]
fn a_door_may_not_flap_or_be_left_open() {
    assert_eq!(kinds(&door_used(quiet(), &[(20.0, true), (22.0, false)])), NONE);
    assert_eq!(kinds(&door_used(quiet(), &[(20.0, true), (20.5, false)])), ["door_flips"]);
    assert_eq!(
        kinds(&door_used(quiet(), &[(20.0, true), (22.0, false), (22.5, true), (24.0, false)])),
        ["door_flips"]
    );
    assert_eq!(kinds(&door_used(quiet(), &[(20.0, true)])), ["door_left_open"]);
}

#[test]
fn a_door_may_not_be_shut_on_the_fallen() {
    let run = doctor(quiet(), BOB, 21.0..99.0, |body, _| {
        (body.position, body.is_up, body.state) =
            (at(0.1, 0.0), false, AnyState::Guard(GuardState::Down))
    });
    assert_eq!(
        kinds(&door_used(run.clone(), &[(20.0, true), (22.0, false)])),
        ["door_shut_on_body"]
    );
    assert_eq!(kinds(&door_used(run, &[(20.0, true)])), NONE);
}

#[test]
fn only_a_sentry_in_a_narrow_way_may_be_overlapped() {
    let both_at = |place: Vec3| {
        let run = doctor(duel(), ANN, 0.0..99.0, |body, _| body.position = place);
        doctor(run, BOB, 0.0..99.0, |body, _| body.position = place + Vec3::Z * 0.2)
    };
    assert!(kinds(&both_at(at(2.5, 0.0))).contains(&"overlap"), "one wall makes no narrow way");
    let in_the_quiet = |place: Vec3, is_sentry| {
        let mut run = doctor(quiet(), ANN, 0.0..1.0, |body, _| body.position = place);
        run.cast[ANN].is_rooted = is_sentry;
        kinds(&doctor(run, BOB, 0.0..1.0, |body, _| body.position = place + Vec3::Z * 0.2))
    };
    assert_eq!(in_the_quiet(at(-3.0, 0.0), true), ["overlap"]);
    assert_eq!(in_the_quiet(at(-0.5, 0.0), false), ["overlap"]);
    assert_eq!(in_the_quiet(at(-0.5, 0.0), true), NONE);
}

#[test]
fn nobody_may_stand_in_a_fire() {
    let standing_in = |kind: &str| {
        let (mut run, kind) = (quiet(), Some(kind.to_owned()));
        run.plan.level.areas.push(Area {
            center: at(-3.0, -3.0),
            size: Vec3::ONE,
            kind,
            ..default()
        });
        kinds(&run)
    };
    assert_eq!((standing_in("fire"), standing_in("water")), (vec!["in_fire"], vec![]));
}

#[test]
fn nobody_may_be_in_a_wall_or_pass_through_one_or_leap() {
    let put = |place| move |body: &mut Body, _| body.position = place;
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, put(at(-0.15, -3.0)))), ["inside_wall"]);
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, put(at(1.0, -3.0)))), ["displaced"]);
    assert_eq!(
        kinds(&doctor(quiet(), ANN, 20.0..22.0, put(Vec3::new(-3.0, 2.0, -3.0)))),
        ["displaced", "link_misused"]
    );
    assert_eq!(kinds(&doctor(quiet(), ANN, 20.0..22.0, put(at(-0.4, -3.0)))), NONE);
}

#[test]
fn a_shot_may_pass_no_wall_and_no_ally() {
    let aimed_at = |toward| {
        let mut run = duel();
        run.shots[0].toward = toward;
        kinds(&run)
    };
    assert_eq!(aimed_at(Vec3::new(5.0, 1.0, 0.0)), ["shot_through_wall"]);
    assert_eq!(aimed_at(Vec3::new(-8.0, 1.0, 5.0)), ["shot_through_ally"]);
    assert_eq!(aimed_at(Vec3::new(-8.0, 1.0, 7.0)), NONE);
}

#[test]
fn an_enemy_straight_ahead_may_not_be_ignored_unless_a_wall_hides_him() {
    let calm =
        doctor(duel(), ANN, 0.0..99.0, |body, _| body.state = AnyState::Guard(GuardState::Routine));
    assert_eq!(kinds(&calm), ["enemy_ignored"]);
    let hidden = doctor(calm, PLAYER, 0.0..99.0, |body, _| body.position = at(4.0, -3.0));
    let looking =
        doctor(hidden, ANN, 0.0..99.0, |body, _| body.gaze = Vec2::new(4.0, -6.0).normalize());
    assert_eq!(kinds(&looking), NONE);
}

#[test]
fn whoever_is_hit_by_a_player_in_the_open_must_look() {
    let gun = Vec3::new(0.0, 1.6, -3.0);
    assert_eq!(kinds(&hit(duel(), 3.0, "bob", gun)), ["hit_ignored"]);
    assert_eq!(kinds(&hit(duel(), 3.0, "ann", gun)), NONE);
}

#[test]
fn a_guard_in_combat_must_attack() {
    let mut run = duel();
    run.shots.truncate(1);
    assert_eq!(kinds(&run), ["never_attacks"]);
    let with_bob_at =
        |x| kinds(&doctor(run.clone(), BOB, 0.0..99.0, |it, _| it.position = at(x, -3.0)));
    assert!(
        with_bob_at(0.55).contains(&"never_attacks")
            && !with_bob_at(0.2).contains(&"never_attacks")
    );
}

#[test]
fn blows_may_miss_only_a_player_who_runs() {
    let mut run = duel();
    run.misses = [2.0, 3.0, 4.0].map(|seconds| deed(seconds, ANN)).into();
    assert_eq!(kinds(&run), NONE, "her shots hit meanwhile");
    run.shots.retain(|shot| shot.tick > tick_at(4.0));
    assert_eq!(kinds(&run), ["never_hits"]);
    assert_eq!(kinds(&doctor(run, PLAYER, 2.5..2.6, |body, _| body.position.x += 0.1)), NONE);
}

#[test]
fn nobody_may_attack_a_friend() {
    let mut run = duel();
    run.shots[0].target = Some(BOB);
    assert_eq!(kinds(&run), ["friendly_fire"]);
}

#[test]
fn an_alarm_needs_a_cause_and_any_panel_and_reaches_every_guard() {
    let sounded = |mut run: Recording| {
        run.alarms.push(deed(5.0, ANN));
        kinds(&run)
    };
    assert_eq!(sounded(quiet()), ["false_alarm", "news_lost"]);
    assert_eq!(sounded(duel()), ["news_lost"]);
    let mut told = doctor(duel(), BOB, 5.1..99.0, |body, _| body.belief = Some(Vec3::ZERO));
    assert_eq!(sounded(told.clone()), NONE);
    told.plan.level.panels.push(Fitting { at: at(-5.0, -5.0), ..default() });
    assert_eq!(sounded(told), ["false_alarm"]);
}

#[test]
fn a_fighter_must_tell_a_guard_beside_it_who_can_hear() {
    let mut run = doctor(duel(), BOB, 0.0..99.0, |body, _| body.position = at(-2.0, 4.0));
    assert_eq!(kinds(&run), NONE);
    run.cast[BOB].can_hear = true;
    assert_eq!(kinds(&run), ["news_lost"]);
}

#[test]
fn a_body_straight_ahead_may_not_be_ignored() {
    let with_body_at = |z| {
        kinds(&doctor(quiet(), BOB, 0.0..99.0, |body, _| {
            (body.position, body.is_up, body.state) =
                (at(-3.0, z), false, AnyState::Guard(GuardState::Down))
        }))
    };
    assert_eq!((with_body_at(-5.5), with_body_at(3.0)), (vec!["body_ignored"], vec![]));
}

#[test]
fn only_a_climber_may_leave_the_ground_and_only_on_a_link_and_not_for_long() {
    let aloft = |until| {
        doctor(quiet(), ANN, 20.0..until, |body, _| {
            (body.position.y, body.is_crossing) = (0.65, true)
        })
    };
    let with_ladder = |mut run: Recording| {
        let (from, kind) = (at(-3.0, -3.0), "ladder".into());
        run.plan.level.links.push(Link { from, to: from + Vec3::ONE, kind, cost: 1.0 });
        run
    };
    assert_eq!(kinds(&aloft(22.0)), ["link_misused"]);
    assert_eq!(kinds(&with_ladder(aloft(22.0))), NONE);
    assert_eq!(kinds(&with_ladder(aloft(36.0))), ["link_misused"]);
    let mut dog = with_ladder(aloft(22.0));
    dog.cast[ANN].climbs = false;
    assert_eq!(kinds(&dog), ["link_misused"]);
}

#[test]
fn a_trespasser_in_view_must_be_warned_and_must_then_leave() {
    let place = at(-3.0, -5.0);
    let mut run = doctor(quiet(), BOB, 0.0..20.0, |body, _| {
        *body = Body { position: place, is_up: true, ..default() }
    });
    run.frames.truncate(tick_at(20.0));
    run.plan.actors[BOB].kind = ActorKind::Civilian;
    assert_eq!(kinds(&run), NONE);
    let restricted_to = vec!["guards".into()];
    run.plan.level.areas.push(Area {
        center: place,
        size: Vec3::splat(2.0),
        restricted_to,
        ..default()
    });
    assert_eq!(kinds(&run), ["trespass_ignored"]);
    run.warnings.push(deed(2.0, BOB));
    assert_eq!(kinds(&run), ["warning_ignored"]);
    assert_eq!(kinds(&doctor(run, BOB, 6.0..99.0, |body, _| body.position.x -= 1.5)), NONE);
}

#[test]
fn a_guard_must_calm_down_and_get_back_to_its_post() {
    let lost = doctor(quiet(), ANN, 10.0..99.0, |body, _| body.position = at(-3.0, 3.0));
    assert_eq!(kinds(&lost), ["never_back"]);
    let restless = doctor(quiet(), ANN, 5.0..99.0, |body, _| {
        body.state = AnyState::Guard(GuardState::LookRound)
    });
    assert_eq!(kinds(&restless), ["never_back"]);

    let mut locked_out = lost;
    locked_out
        .plan
        .timeline
        .push((9.0, Action::SetDoor { name: "door".to_owned(), state: DoorState::Locked }));
    locked_out.frames[tick_at(9.0)..]
        .iter_mut()
        .for_each(|frame| frame.doors[0] = DoorState::Locked);
    assert_eq!(kinds(&locked_out), NONE, "that is the game's doing");
}

#[test]
fn a_prop_that_is_shared_or_used_from_afar_is_misused() {
    let mut run = quiet();
    run.plan.level.props.push(Prop {
        name: "anvil".into(),
        def: "work_spot".into(),
        at: at(-3.0, -3.0),
    });
    let using = |body: &mut Body, _| body.prop = Some(0);
    assert_eq!(kinds(&doctor(run.clone(), BOB, 20.0..22.0, using)), ["prop_misused"]);
    let by_ann = doctor(run, ANN, 20.0..22.0, using);
    assert_eq!(kinds(&by_ann), NONE);
    assert_eq!(kinds(&doctor(by_ann, BOB, 21.0..21.1, using)), ["prop_misused"]);
}
