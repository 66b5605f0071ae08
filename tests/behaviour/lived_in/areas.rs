use bevy_npc_senses::cover::CoverSeeker;

use super::*;

const WEST: Vec3 = at(-8.0, 0.0);
const EAST: Vec3 = at(8.0, 0.0);

/// A square of 6 m round the origin.
fn patch(kind: &str, cost: f32) -> NavArea {
    NavArea::new(kind, Vec3::new(6.0, 2.0, 6.0), cost)
}

fn is_in_patch(place: &Vec3) -> bool {
    place.xz().abs().max_element() < 2.9
}

#[test]
fn each_def_has_its_own_cost_for_a_pond_under_a_scaled_parent() {
    let mut stage = Stage::floor(24.0);
    stage.defs(r#"nav_agents: {"duck": (area_costs: {"water": 1.0})}"#);
    let scene = stage.spawn(Transform::from_scale(Vec3::splat(3.0)));
    stage.spawn((NavArea::new("water", Vec3::splat(2.0), 5.0), ChildOf(scene)));
    let (person, duck) = (stage.settle().agent_at(WEST), stage.agent_at(EAST + Vec3::Z));
    stage.get_mut::<NavAgent>(duck).def = "duck".into();
    let round = stage.arrive(person, EAST);
    assert!(!round.iter().any(is_in_patch));
    let length: f32 = round.array_windows().map(|[a, b]| a.distance(*b)).sum();
    assert!(length < 1.03 * (6.0 + 2.0 * 5.0_f32.hypot(3.0)), "{length}");
    assert!(stage.arrive(duck, WEST + Vec3::Z).iter().any(is_in_patch));
}

#[test]
fn a_new_fire_is_left_by_the_shortest_way_and_walked_round_with_no_bake() {
    let mut stage = Stage::floor(24.0);
    let (caught, passer) = (stage.settle().agent_at(at(0.5, 2.0)), stage.agent_at(WEST));
    let baked = stage.send(passer, EAST).run_for(0.5).navigation().tiles_baked();
    let fire = stage.spawn(patch("fire", 1.0));
    stage.run_watching(10.0, |stage| assert!(!is_in_patch(&stage.position_of(passer))));
    assert_eq!(stage.status_of(passer), NavStatus::Arrived);
    let safe = stage.position_of(caught);
    assert!(!is_in_patch(&safe) && apart(safe, at(0.5, 3.0)) < 0.7, "{safe}");
    assert!(!stage.trip(passer, Vec3::ZERO).iter().any(is_in_patch));
    assert_eq!(stage.status_of(passer), NavStatus::Short);
    stage.despawn(fire).tick().get_mut::<NavAgent>(passer).stop();
    stage.arrive(passer, Vec3::ZERO);
    assert_eq!(stage.navigation().tiles_baked(), baked);
}

#[test]
fn the_guard_with_the_cheaper_walk_investigates() {
    for (cost, chosen) in [(1.0, 0), (6.0, 1)] {
        let mut stage = Stage::floor(30.0);
        stage.spawn((
            NavArea::new("water", Vec3::new(3.0, 2.0, 40.0), cost),
            Transform::from_xyz(-2.5, 0.0, 0.0),
        ));
        let guards = [stage.settle().guard_at(at(-5.0, 0.0)), stage.guard_at(at(7.5, 0.0))];
        stage.run_for(0.5).emit("flush", Vec3::Y * 0.5).run_for(2.0);
        assert_eq!(stage.role_of(guards[chosen]), Some(Role::Investigator), "at a cost of {cost}");
    }
}

#[test]
fn a_gunman_takes_the_cover_that_is_cheaper_to_reach() {
    for side in [-1.0, 1.0] {
        let mut stage = Stage::floor(24.0);
        for x in [-4.0, 4.0] {
            stage.block(Vec3::new(x, 0.55, 3.0), Vec3::new(1.5, 1.1, 1.0));
        }
        let mire = NavArea::new("mud", Vec3::new(1.5, 2.0, 30.0), 8.0);
        stage.spawn((mire, Transform::from_xyz(side * 1.75, 0.0, 0.0)));
        let gunman = stage.settle().character(Gunman::default(), at(0.0, 5.0), Vec3::NEG_Z);
        stage.player_at(at(0.0, -11.0));
        stage.run_until(15.0, |stage| {
            stage.get::<CoverSeeker>(gunman).cover().is_some()
                && stage.get::<Stance>(gunman).taking_cover
        });
        assert!(stage.position_of(gunman).x * side < -2.0, "{}", stage.position_of(gunman));
    }
}

#[test]
fn an_area_or_a_def_that_cannot_work_is_reported() {
    let mut stage = Stage::floor(24.0);
    stage.spawn((patch("water", f32::NAN), Name::new("the moat")));
    let agent = stage.settle().agent_at(WEST);
    stage.get_mut::<NavAgent>(agent).def = "persn".into();
    stage.arrive(agent, EAST);
    stage.assert_reported("the moat");
    stage.assert_reported("persn");
    let text = "(nav_agents: {\n\"a\": (area_costs: {\"water\": 0.0})})";
    let fault =
        stage.world().resource_mut::<Defs>().load("a.defs.ron", text).unwrap_err().to_string();
    assert!(fault.contains("a.defs.ron:2") && fault.contains("0.01 to 1000"), "{fault}");
}
