//! Lamps, and sight in the dark.

use bevy_npc_senses::{light::*, prelude::*, senses::SightLoad, sim::Budgets, why::Verdict};
use rand::{RngExt, SeedableRng};

use super::*;

fn in_light(ambient: f32, metres: f32) -> (Stage, Entity, Entity) {
    let mut stage = Stage::floor(60.0);
    stage.spawn(Ambient::new(ambient));
    let (guard, player) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -metres)));
    (stage, guard, player)
}

fn light_on(stage: &mut Stage, target: Entity) -> f32 {
    stage.ask(move |lights: Lights| lights.on(target))
}

#[test]
fn sight_shortens_smoothly_from_its_whole_range_to_two_metres() {
    for (ambient, range) in [(0.0, 2.0), (0.049, 3.18), (0.05, 3.2), (0.5, 14.0), (0.9, 23.6)] {
        for (metres, is_seen) in [(range - 0.1, true), (range + 0.1, false)] {
            let (mut stage, guard, player) = in_light(ambient, metres);
            assert_eq!(stage.run_for(0.2).sees(guard, player), is_seen, "{ambient} at {metres} m");
            assert_eq!(stage.ask(move |it: Watching| it.sees(guard, player)), is_seen);
        }
    }
}

#[test]
fn why_says_how_dark_it_is_and_a_def_can_see_in_the_dark() {
    let (mut stage, guard, player) = in_light(0.25, 12.0);
    let why = stage.run_for(0.2).why(guard, player);
    assert!(matches!(why.verdict, Verdict::TooDark { light: 0.25, by: 4.0 }), "{why}");
    assert!(why.to_string().contains("25% light"), "{why}");
    stage.defs(r#"perceivers: {"guard": (sees_in_dark: true)}"#);
    assert!(stage.run_for(0.2).sees(guard, player));
}

#[test]
fn a_lamp_lights_what_its_ray_reaches_through_glass_but_not_walls() {
    let (mut stage, guard, player) = in_light(0.0, 15.0);
    let lamp = stage.spawn((Lamp::point(8.0), Transform::from_xyz(3.0, 2.0, -15.0)));
    assert!(stage.run_for(0.3).sees(guard, player));
    let wall = stage.wall(at(1.5, -13.0), at(1.5, -17.0));
    assert_eq!(light_on(stage.run_for(0.3), player), 0.0);
    assert_eq!(light_on(stage.insert(wall, Glass).run_for(0.3), player), 1.0);
    stage.get_mut::<Lamp>(lamp).lit = false;
    assert!(!stage.run_for(0.3).sees(guard, player));
}

#[test]
fn a_spot_lights_its_cone_and_a_roof_shades_the_sun() {
    let (mut stage, _, player) = in_light(0.0, 5.0);
    let root = stage.spawn(Transform::from_scale(Vec3::splat(0.01)));
    let spot =
        stage.spawn((Lamp::spot(20.0, 40.0), Transform::from_xyz(0.0, 100.0, 0.0), ChildOf(root)));
    assert_eq!(light_on(stage.run_for(0.3), player), 1.0);
    assert_eq!(light_on(stage.teleport(player, at(4.0, -5.0)).tick(), player), 0.0);
    stage
        .despawn(spot)
        .spawn((Lamp::sun(0.4), Transform::default().looking_to(Vec3::NEG_Y, Vec3::X)));
    assert_eq!(light_on(stage.run_for(0.3), player), 0.4);
    stage.block(Vec3::new(4.0, 30.0, -5.0), Vec3::new(3.0, 0.2, 3.0));
    assert_eq!(light_on(stage.run_for(0.3), player), 0.0);
}

#[test]
fn light_is_the_sum_of_the_lamps_in_view_and_keeps_to_the_budget() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    let mut place = |y| at(rng.random_range(-12.0..12.0), rng.random_range(-11.0..11.0)).with_y(y);
    let mut stage = Stage::floor(40.0);
    stage.spawn(Ambient::new(0.1));
    stage.block(Vec3::Y * 5.0, Vec3::new(0.02, 10.0, 40.0));
    stage.world().resource_mut::<Budgets>().sight_rays = 40;
    let lamps = [(); 20].map(|()| place(2.5));
    for position in lamps {
        let mut lamp = Lamp::point(7.0);
        lamp.brightness = 0.3;
        stage.spawn((lamp, Transform::from_translation(position)));
    }
    let players = [(); 60].map(|()| place(0.0)).map(|feet| (stage.player_at(feet), feet));
    stage.run_watching(1.0, |stage| assert!(stage.world().resource::<SightLoad>().rays <= 40));
    for (player, feet) in players {
        let chest = feet.with_y(2.9 / 3.0);
        let shares = lamps.iter().filter(|lamp| lamp.x * chest.x > 0.0).map(|lamp| {
            let left = ((7.0 - lamp.distance(chest)) / 3.5).clamp(0.0, 1.0);
            0.3 * left * left * (3.0 - 2.0 * left)
        });
        let (found, expected) =
            (light_on(&mut stage, player), (0.1 + shares.sum::<f32>()).min(1.0));
        assert!((found - expected).abs() < 1e-3, "{found} and not {expected} at {feet}");
    }
}

#[test]
fn a_body_in_the_dark_is_found_only_from_close_by() {
    let story = |level| Story {
        level,
        actors: r#"(name: "ann", kind: Guard, at: (0, 0, 0)), (name: "bob", kind: Guard, at: (0, 0, -15))"#,
        timeline: r#"(1, Kill(name: "bob"))"#,
        ..default()
    };
    story("ambient: 0").play(5.0).never("notices");
    story("ambient: 0, lamps: [(at: (0, 2.5, -15))]").play(5.0).when("ann notices \"body\"");
}

#[test]
fn darkness_breaks_a_chase_and_a_searchers_torch_finds_the_player_again() {
    let story = |actors| Story {
        level: r#"ambient: 0, lamps: [(name: "lamp", at: (0, 2.5, -9))]"#,
        actors,
        timeline: r#"(3, SetLamp(name: "lamp", lit: false)), (3.3, Teleport(name: "player", to: (0, 0, -16)))"#,
        defs: r#"guards: {"guard": (search_time: 0)}"#,
        ..default()
    };
    let cast = |def| {
        format!(
            r#"(name: "ann", kind: Guard, def: "{def}", at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -9))"#
        )
    };
    let (plain, with_torch) = (cast("guard"), cast("watchman"));
    let stage = story(&plain).play(15.0);
    assert!((3.0..4.0).contains(&stage.when("enters Pursue")));
    assert_eq!(stage.times("enters Combat").len(), 1);
    let stage = story(&with_torch).play(15.0);
    assert!(stage.times("enters Combat").last() > Some(&stage.when("enters LookRound")));
}

#[test]
fn a_level_is_fully_lit_without_an_ambient_or_without_the_plugin() {
    let mut unlit =
        Stage::with_plugins(NpcSensesPlugins::default().build().disable::<LightPlugin>());
    unlit.spawn(Ambient::new(0.0));
    let (guard, player) = (unlit.perceiver_at(Vec3::ZERO), unlit.player_at(at(0.0, -12.0)));
    assert!(unlit.run_for(0.2).sees(guard, player));
    let (mut stage, guard, player) = in_light(0.0, 12.0);
    let ambient = stage.run_for(0.2).ask(|it: Single<Entity, With<Ambient>>| *it);
    assert!(stage.despawn(ambient).run_for(0.1).sees(guard, player));
    assert_eq!(light_on(&mut stage, player), 1.0);
}

#[test]
fn a_lamp_and_the_bevy_light_that_it_follows_switch_each_other() {
    let (mut stage, _, player) = in_light(0.0, 5.0);
    let bulb = PointLight { range: 30.0, ..default() };
    let lamp = stage.spawn((bulb, FollowLight::default(), Transform::from_xyz(0.0, 2.0, 5.0)));
    assert_eq!(light_on(stage.run_for(0.3), player), 1.0);
    stage.get_mut::<PointLight>(lamp).intensity = 0.0;
    assert!(!stage.tick().get::<Lamp>(lamp).lit);
    stage.get_mut::<Lamp>(lamp).lit = true;
    assert_eq!(stage.tick().get::<PointLight>(lamp).intensity, bulb.intensity);
    stage.get_mut::<Lamp>(lamp).lit = false;
    assert_eq!(*stage.tick().get::<Visibility>(lamp), Visibility::Hidden);
}

#[test]
fn a_lamp_that_follows_a_light_is_as_bright_as_that_is_drawn() {
    use bevy::{camera::Exposure, light::RectLight};
    fn light_from(bundle: impl Bundle, metres: f32, ev100: Option<f32>) -> f32 {
        let (mut stage, _, player) = in_light(0.0, 5.0);
        let chest = stage.position_of(player) + Vec3::Y;
        let place = Transform::from_translation(chest + Vec3::new(0.8, 0.6, 0.0) * metres);
        stage.spawn((bundle, FollowLight::default(), place.looking_at(chest, Vec3::Y)));
        ev100
            .into_iter()
            .for_each(|ev100| _ = stage.spawn((Camera::default(), Exposure { ev100 })));
        light_on(stage.run_for(0.3), player)
    }
    let candle = PointLight { intensity: 12.0, ..default() };
    let moon = DirectionalLight { illuminance: 0.05, ..default() };
    assert_eq!(light_from(candle, 10.0, None), 0.0);
    assert!(light_from(moon, 10.0, None) < 0.02);
    // To a camera that is set for the night, both show.
    assert_eq!(light_from(candle, 1.5, Some(-2.0)), 1.0);
    assert_eq!(light_from(candle, 10.0, Some(-2.0)), 0.0);
    assert!((0.4..0.6).contains(&light_from(moon, 10.0, Some(-2.0))));
    assert_eq!(light_from(DirectionalLight::default(), 10.0, None), 1.0);
    assert_eq!(light_from(PointLight::default(), 8.0, None), 1.0);
    assert_eq!(light_from(RectLight::default(), 8.0, None), 1.0);
    assert_eq!(light_from(RectLight::default(), -8.0, None), 0.0, "it is under the floor");
    assert_eq!(light_from((), 2.0, None), 0.0, "there is no light to follow");
}

#[test]
fn a_lamp_follows_the_light_on_its_child_as_the_gltf_loader_puts_it() {
    let (mut stage, _, player) = in_light(0.0, 5.0);
    let place = Transform::from_translation(stage.position_of(player) + Vec3::Y * 9.0);
    let node = stage.spawn((FollowLight::default(), Visibility::default(), place));
    let down = Transform::default().looking_to(Vec3::NEG_Y, Vec3::X);
    let bulb = stage.spawn((SpotLight::default(), down, ChildOf(node)));
    assert_eq!(light_on(stage.run_for(0.3), player), 1.0);
    assert_eq!(light_on(stage.insert(node, Visibility::Hidden).run_for(0.3), player), 0.0);
    stage.insert(node, Visibility::Inherited).tick().get_mut::<Lamp>(node).lit = false;
    assert_eq!(*stage.tick().get::<Visibility>(bulb), Visibility::Hidden);
    assert_eq!(stage.problems(), [""; 0]);
}
