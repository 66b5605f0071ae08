//! The dog's errand.

use super::{DogNews::*, *};

const HOME: Vec3 = at(0.0, 28.0);

/// Sends a new handler's dog, and gives both.
fn send(stage: &mut Stage, place: Vec3) -> (Entity, Entity) {
    let handler = stage.animal(DogHandler::default(), HOME);
    assert!(stage.get_mut::<DogHandler>(handler).send(place));
    (handler, dogs(stage.tick())[0])
}

fn dogs(stage: &mut Stage) -> Vec<Entity> {
    stage.ask(|dogs: Query<Entity, With<Dog>>| dogs.iter().collect::<Vec<_>>())
}

fn news(stage: &Stage) -> Vec<DogNews> {
    let mut news: Vec<_> = stage.messages::<DogReport>().map(|report| report.news).collect();
    news.dedup();
    news
}

fn time_of(stage: &Stage, news: DogNews) -> f64 {
    stage.timed_messages::<DogReport>().iter().find(|(_, report)| report.news == news).unwrap().0
}

/// Where it was last.
fn run_until_gone(stage: &mut Stage, dog: Entity, limit: f32) -> Vec3 {
    let mut last = Vec3::NAN;
    stage.run_until(limit, |stage| {
        stage.world().get::<Transform>(dog).inspect(|place| last = place.translation).is_none()
    });
    last
}

#[test]
fn dog_goes_out_sniffs_until_its_patience_ends_and_comes_back() {
    let mut stage = Stage::pasture();
    stage.flock_at(Vec3::ZERO, 5);
    let (handler, dog) = send(&mut stage, Vec3::ZERO);
    assert!(apart(stage.position_of(dog), HOME) < 0.1);
    stage.run_until(6.0, |stage| stage.get::<Dog>(dog).is_sniffing());
    let mut farthest = 0.0_f32;
    stage.run_watching(11.0, |stage| farthest = farthest.max(stage.position_of(dog).length()));
    assert!((2.0..5.0).contains(&farthest), "{farthest}");

    assert!(apart(run_until_gone(&mut stage, dog, 8.0), HOME) < 1.8);
    assert_eq!(news(&stage), [Arrived, TurnedBack, Left]);
    assert!((time_of(&stage, TurnedBack) - time_of(&stage, Arrived) - 12.0).abs() < 0.1);
    assert!(stage.tick().get::<DogHandler>(handler).is_ready());
}

#[test]
fn dog_reveals_a_wolf_which_goes_berserk_and_is_followed_for_the_time_left() {
    let mut stage = Stage::pasture();
    stage.flock_at(Vec3::ZERO, 1);
    stage.flock_at(at(-25.0, 0.0), 4);
    let wolf = stage.animal(Wolf::default(), at(2.0, 0.0));
    let other = stage.animal(Wolf::default(), at(25.0, -25.0));
    let shepherd = stage.shepherd();
    stage.get_mut::<Watcher>(shepherd).degrees = 120.0;
    stage.look_at(shepherd, Vec3::ZERO);
    let (_, dog) = send(&mut stage, Vec3::ZERO);
    stage.run_until(8.0, |stage| stage.get::<Dog>(dog).quarry() == Some(wolf));
    assert!(stage.get::<Wolf>(wolf).is_berserk() && !stage.get::<Wolf>(other).is_berserk());

    stage.run_until(12.0, |stage| {
        assert_ne!(stage.state_of::<WolfState>(wolf), WolfState::Acting);
        assert!(apart(stage.position_of(dog), stage.position_of(wolf)) < 5.0);
        stage.get::<Dog>(dog).is_returning()
    });
    assert!(stage.position_of(dog).x < -10.0, "it followed the wolf to the other flock");
    assert_eq!(news(&stage), [Arrived, Found(wolf), Barked, TurnedBack]);
    assert!((time_of(&stage, TurnedBack) - time_of(&stage, Arrived) - 12.0).abs() < 0.1);
}

#[test]
fn bark_is_a_noise_and_the_dog_turns_back_when_its_wolf_dies() {
    let mut stage = Stage::pasture();
    let (wolf, listener) =
        (stage.animal(Wolf::default(), Vec3::ZERO), stage.perceiver_at(at(7.0, 0.0)));
    let (_, dog) = send(&mut stage, at(2.0, 0.0));
    stage.run_until(8.0, |stage| stage.noticed_by(listener) == ["bark"]);
    stage
        .insert(wolf, Condition::Dead)
        .run_until(0.1, |stage| stage.get::<Dog>(dog).is_returning());
}

#[test]
fn dog_ignores_a_wolf_that_it_only_passes_on_its_way() {
    let mut stage = Stage::pasture();
    stage.defs(r#"dogs: { "dog": (scent_time: 0, patience: 2) }"#);
    let wolf = stage.animal(Wolf::default(), at(1.0, 14.0));
    let (_, dog) = send(&mut stage, Vec3::ZERO);
    run_until_gone(&mut stage, dog, 12.0);
    assert!(!stage.get::<Wolf>(wolf).is_berserk());
}

#[test]
fn dog_returns_to_a_handler_who_has_moved_and_keeps_moving() {
    let mut stage = Stage::pasture();
    let (handler, dog) = send(&mut stage, Vec3::ZERO);
    stage.run_until(20.0, |stage| stage.get::<Dog>(dog).is_returning());
    stage.run_for(1.0).teleport(handler, at(-28.0, -20.0)).run_watching(2.0, |stage| {
        stage.get_mut::<Transform>(handler).translation.z += 0.06;
    });
    assert!(apart(run_until_gone(&mut stage, dog, 8.0), stage.position_of(handler)) < 2.0);
}

#[test]
fn dog_sent_somewhere_unreachable_comes_back() {
    for place in [Vec3::ZERO, at(500.0, 0.0), Vec3::new(20.0, 30.0, 0.0)] {
        let mut stage = Stage::pasture();
        stage.pen(Vec3::ZERO, 8.0);
        let (handler, dog) = send(stage.settle(), place);
        assert!(apart(run_until_gone(&mut stage, dog, 15.0), HOME) < 1.8);
        assert_eq!(news(&stage), [Unreachable, Left]);
        assert!(stage.tick().get::<DogHandler>(handler).is_ready());
    }
}

#[test]
fn one_dog_is_out_at_a_time() {
    let mut stage = Stage::pasture();
    let (handler, dog) = send(&mut stage, Vec3::ZERO);
    assert!(!stage.get_mut::<DogHandler>(handler).send(at(9.0, 9.0)));
    assert_eq!(dogs(stage.run_for(1.0)), [dog]);

    stage.despawn(dog).tick();
    assert!(!stage.get_mut::<DogHandler>(handler).send(Vec3::NAN));
    assert!(stage.get_mut::<DogHandler>(handler).send(at(9.0, 9.0)));
    assert_eq!(dogs(stage.tick()).len(), 1);
    assert_eq!(dogs(stage.despawn(handler).tick()), [], "with no handler, it leaves");
}

#[test]
fn dog_of_a_handler_in_the_air_starts_and_ends_on_the_ground_below() {
    let mut stage = Stage::pasture();
    let handler = stage
        .defs(r#"dogs: { "dog": (patience: 1) }"#)
        .animal(DogHandler::default(), HOME + Vec3::Y * 9.0);
    stage.get_mut::<DogHandler>(handler).send(at(0.0, 10.0));
    let dog = dogs(stage.tick())[0];
    assert!(run_until_gone(&mut stage, dog, 10.0).distance(HOME) < 1.8);
    assert_eq!(news(&stage), [Arrived, TurnedBack, Left]);
}
