//! One place query for somewhere to hide, beside two rays and a path for each candidate.

use bevy::prelude::*;
use bevy_npc_senses::{places::*, prelude::*, walls::Walls};
use bevy_npc_senses_nav::Scratch;

use crate::{
    measure::*,
    places::{length_from_above, open},
    town::Town,
};

const QUERIES: usize = 300;
/// About 200 candidates.
const DEFS: &str =
    r#"(places: {"hiding": (radius: 12, must: [HiddenFrom(Enemy)], prefer: [(ShortWalk, 1)])})"#;
/// Metres: the query's radius and its detour.
const LONGEST_WALK: f32 = 22.0;

pub fn run() -> Result {
    let mut app = empty_town(1000)?;
    app.world_mut().resource_mut::<Defs>().load("hiding", DEFS)?;
    let (mut ours, mut theirs, mut counts, mut agreed) = (vec![], vec![], vec![], 0);
    for _ in 0..QUERIES {
        let mut town = app.world_mut().resource_mut::<Town>();
        let pose = town.any_pose();
        let enemy = town.near(pose.translation, 0);
        let asker =
            app.world_mut().spawn((Perceiver::default(), PlaceSeeker::default(), pose)).id();
        let news = Stimulus::new(None, enemy, Sense::Report).with_awareness(1.0);
        app.world_mut().get_mut::<Memory>(asker).ok_or("no memory")?.sense(news);
        (0..3).for_each(|_| app.update());
        let idle = stage_time(&app, NpcStage::Assign);
        app.world_mut().get_mut::<PlaceSeeker>(asker).ok_or("no seeker")?.ask("hiding");
        app.update();
        ours.push(stage_time(&app, NpcStage::Assign) - idle);
        let (time, count, agrees) =
            app.world_mut().run_system_cached_with::<_, (f64, usize, bool), _, _>(peer, enemy)?;
        theirs.push(time);
        counts.push(count as f64);
        agreed += usize::from(agrees);
        app.world_mut().despawn(asker);
    }
    require(agreed == QUERIES, "a query's place is not the nearest that is hidden")?;
    let work = format!("A hiding place among {} candidates", median(&counts));
    compare(&work, median(&ours), "rays and a path for each", median(&theirs));
    Ok(())
}

/// Milliseconds, the number of candidates, and whether the query's walk is the shortest.
fn peer(
    In(enemy): In<Vec3>,
    asker: Single<(&NavAgent, &PlaceSeeker)>,
    (navigation, walls): (Res<Navigation>, Walls),
    mut scratch: Local<Scratch>,
) -> Result<(f64, usize, bool)> {
    let (mesh, from) = navigation.mesh().zip(asker.0.place()).ok_or("no ground")?;
    let answer = asker.1.answer().ok_or("no answer")?;
    let mut walk_to_hide = |place: Vec3| {
        let is_hidden =
            |up| walls.solid_between(enemy + Vec3::Y * 1.6, place + Vec3::Y * up).is_some();
        let to = (is_hidden(1.6) && is_hidden(0.8)).then(|| mesh.locate(place, 0.1, 0.5))??;
        let walk = length_from_above(&mesh.find_path(&mut scratch, from, to, &open));
        (walk <= LONGEST_WALK).then_some(walk)
    };
    let (least, time) =
        timed(|| answer.candidates.iter().filter_map(|it| walk_to_hide(it.0)).reduce(f32::min));
    let [chosen, least] =
        [answer.winner().and_then(walk_to_hide), least].map(|it| it.unwrap_or(-1.0));
    Ok((time, answer.candidates.len(), (chosen - least).abs() < 0.05))
}
