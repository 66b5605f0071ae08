//! Scores one candidate by one test.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{Offer, PlaceTest, query::Search};
use crate::{defs::DefName, firing_line::passes_near, leader::Leader};

/// Metres above its feet that another is supposed to look from, and to be aimed at.
const EYE_AND_CHEST: (f32, f32) = (1.6, 1.2);

/// A place that is being scored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlaceCandidate {
    /// Who asks.
    pub asker: Entity,
    /// The place, on the asker's navmesh.
    pub position: Vec3,
    /// Metres of walking to it.
    pub walk: f32,
}

/// A game's own tests, which a def names as `Custom("name")`.
#[derive(Resource, Default)]
pub struct PlaceTests(BTreeMap<DefName, Box<dyn Fn(&PlaceCandidate) -> f32 + Send + Sync>>);

impl PlaceTests {
    /// Adds a test that scores from 0 to 1, or replaces it. Tests are not saved.
    pub fn set(
        &mut self,
        name: impl Into<DefName>,
        test: impl Fn(&PlaceCandidate) -> f32 + Send + Sync + 'static,
    ) {
        self.0.insert(name.into(), Box::new(test));
    }
}

impl Search<'_> {
    pub(super) fn score(&self, test: PlaceTest, offer: Offer, walk: f32) -> f32 {
        let (Self { ground, question, .. }, at) = (self, offer.place.position);
        let (me, radius, walls) = (question.asker.entity, self.radius, ground.paths.walls());
        let [eye, waist] = [1.0, 0.5].map(|share| at + Vec3::Y * question.eye_height * share);
        let sees = |from: Vec3, to: Vec3| walls.sight(from, to, &[me], |_| true).is_clear();
        let seeks = |anchor, holds: &dyn Fn(Vec3) -> bool| {
            f32::from(question.anchor(anchor).is_some_and(holds))
        };
        let shuns = |anchor, holds: &dyn Fn(Vec3) -> bool| {
            f32::from(question.anchor(anchor).is_none_or(holds))
        };
        let apart =
            |anchor| question.anchor(anchor).map_or(1.0, |it| it.distance(at) / (2.0 * radius));
        let (their_eye, their_chest) = (Vec3::Y * EYE_AND_CHEST.0, Vec3::Y * EYE_AND_CHEST.1);
        let score = match test {
            PlaceTest::ShortWalk => 1.0 - walk / self.longest_walk,
            PlaceTest::WalkUnder(metres) => f32::from(walk <= metres),
            PlaceTest::Near(anchor) => 1.0 - apart(anchor),
            PlaceTest::FarFrom(anchor) => apart(anchor),
            PlaceTest::Within(anchor, metres) => seeks(anchor, &|it| it.distance(at) <= metres),
            PlaceTest::Beyond(anchor, metres) => shuns(anchor, &|it| it.distance(at) >= metres),
            PlaceTest::HiddenFrom(anchor) => shuns(anchor, &|it| {
                [eye, waist].into_iter().all(|part| !sees(it + their_eye, part))
            }),
            PlaceTest::InSightOf(anchor) => seeks(anchor, &|it| sees(eye, it + their_chest)),
            PlaceTest::LineOfFire(anchor) => {
                seeks(anchor, &|it| ground.firing_line.is_clear(me, eye, it + their_chest))
            }
            PlaceTest::KeepsClear(anchor, metres) => shuns(anchor, &|it| {
                !passes_near(self.route(offer.place).into_iter(), it, metres, walls)
            }),
            PlaceTest::ClearOfDoorways(clearance, width) => {
                f32::from(!ground.paths.is_in_doorway(self.mesh, offer.place, clearance, width))
            }
            PlaceTest::OutOfLeadersWay
            | PlaceTest::Unwatched
            | PlaceTest::UnwatchedWalk
            | PlaceTest::HiddenFromAll => self.score_as_companion(test, offer),
            PlaceTest::Suits => 1.0,
            PlaceTest::Likely => offer.likelihood,
            PlaceTest::Dark => 1.0 - ground.lights.at(waist),
            PlaceTest::Lit => ground.lights.at(waist),
            PlaceTest::High => 0.5 + (at.y - question.here.position.y) / radius,
            PlaceTest::ApartFromAllies(metres) => {
                self.allies.iter().map(|it| it.distance(at) / metres).fold(1.0, f32::min)
            }
            PlaceTest::Custom(name) => match ground.tests.0.get(&name) {
                Some(test) => test(&PlaceCandidate { asker: me, position: at, walk }),
                None => {
                    ground.problems.report_once(("place test", name), || {
                        format!("a place query uses the test \"{name}\", which the game has not added: call `PlaceTests::set`, or correct the name")
                    });
                    0.0
                }
            },
        };
        if score.is_nan() { 0.0 } else { score.clamp(0.0, 1.0) }
    }

    fn score_as_companion(&self, test: PlaceTest, offer: Offer) -> f32 {
        let (Self { ground, question, .. }, at) = (self, offer.place.position);
        let (me, walls, (leaders, settings)) =
            (question.asker.entity, ground.paths.walls(), &ground.companions);
        let Some((leader, settings)) = leaders.get(me).ok().zip(settings.as_deref()) else {
            ground.problems.report_once(("no companion", question.def), || {
                format!(
                    "the place query \"{}\" has the test `{test:?}`, but its asker has no `Leader`",
                    question.def
                )
            });
            return 1.0;
        };
        let is_watched =
            |place: &Vec3| leader.is_watched((me, *place), walls, &ground.defs, settings);
        match test {
            PlaceTest::OutOfLeadersWay => f32::from(!leader.is_in_the_way(at, settings)),
            PlaceTest::Unwatched => f32::from(!is_watched(&at)),
            PlaceTest::HiddenFromAll => f32::from(leader.is_hidden((me, at), walls)),
            _ => {
                1.0 / (1.0
                    + Leader::steps(&self.route(offer.place)).filter(is_watched).count() as f32)
            }
        }
    }
}
