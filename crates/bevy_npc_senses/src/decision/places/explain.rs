//! Why a query chose its place, in words and in the overlay.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;

use super::{Offer, PlaceSeeker, PlaceTest, Ranking};
use crate::{
    annotate::{Annotations, coordinates},
    defs::DefName,
    sim::{Pose, Simulation, Who},
};

/// What a query made of one candidate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PlaceVerdict {
    /// There is no walk to it, or that is too long.
    OutOfReach,
    /// It is another's place, or an ally stands there.
    Taken,
    /// It failed this `must`.
    Failed(PlaceTest),
    /// Another had a better score than it could have got, so its costly tests were not tried.
    CouldNotWin,
    /// It passed. This is each term of `prefer`, with its weighted score.
    Scored(Vec<(PlaceTest, f32)>),
}

impl PlaceVerdict {
    /// The sum of its terms, if it passed.
    pub fn score(&self) -> Option<f32> {
        if let Self::Scored(terms) = self { Some(PlaceAnswer::total(terms)) } else { None }
    }
}

/// Each candidate of one query, and what became of it. Its text is a sentence that says so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlaceAnswer {
    /// The name of the query's def.
    pub def: DefName,
    /// The winner is first, if there is one.
    pub candidates: Vec<(Vec3, PlaceVerdict)>,
}

/// The last few answers that behaviours were given, each with its asker and time.
#[derive(Resource, Default)]
pub(super) struct RecentAnswers(Mutex<Vec<(Who, f64, PlaceAnswer)>>);

impl RecentAnswers {
    const MOST: usize = 16;
    /// Seconds for which one is shown.
    const SHOWN_FOR: f32 = 5.0;

    pub fn note(&self, asker: Who, answer: PlaceAnswer, sim: &Simulation) {
        let mut recent = self.lock();
        recent.retain(|it| it.0 != asker);
        recent.truncate(Self::MOST - 1);
        recent.insert(0, (asker, sim.now(), answer));
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Who, f64, PlaceAnswer)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PlaceAnswer {
    pub(super) fn new(def: DefName, offers: &[Offer], ranking: Ranking) -> Self {
        let places = offers.iter().map(|it| it.place.position);
        let mut candidates: Vec<_> = places.zip(ranking.verdicts).collect();
        ranking.winner.into_iter().for_each(|winner| candidates.swap(0, winner));
        Self { def, candidates }
    }

    /// The place that was chosen.
    pub fn winner(&self) -> Option<Vec3> {
        self.candidates.first().filter(|it| matches!(it.1, PlaceVerdict::Scored(_))).map(|it| it.0)
    }

    pub(super) fn total(terms: &[(PlaceTest, f32)]) -> f32 {
        terms.iter().map(|(_, score)| score).sum()
    }
}

impl fmt::Display for PlaceAnswer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.candidates.first() {
            Some((place, PlaceVerdict::Scored(terms))) => {
                write!(f, "\"{}\" chose {}", self.def, coordinates(*place))?;
                terms.iter().try_for_each(|(test, score)| write!(f, ", {test:?} {score:.2}"))?;
            }
            _ => write!(f, "\"{}\" found no place", self.def)?,
        }
        let mut rejected = BTreeMap::<_, usize>::new();
        for (_, verdict) in &self.candidates {
            let words = match verdict {
                PlaceVerdict::OutOfReach => "out of reach".to_owned(),
                PlaceVerdict::Taken => "taken".to_owned(),
                PlaceVerdict::Failed(test) => format!("failed {test:?}"),
                PlaceVerdict::CouldNotWin | PlaceVerdict::Scored(_) => continue,
            };
            *rejected.entry(words).or_default() += 1;
        }
        write!(f, "; {} candidates", self.candidates.len())?;
        rejected.iter().try_for_each(|(words, count)| write!(f, ", {count} {words}"))
    }
}

/// A larger, greener ring is a better score, and a small grey one was rejected or not tried.
pub(super) fn annotate(
    seekers: Query<(&Pose, &PlaceSeeker)>,
    (recent, sim): (Res<RecentAnswers>, Res<Simulation>),
    mut notes: ResMut<Annotations>,
) {
    let answers = seekers.iter().filter_map(|(pose, seeker)| Some((pose.who(), seeker.answer()?)));
    let recent = recent.lock();
    let fresh =
        recent.iter().filter(|it| (0.0..RecentAnswers::SHOWN_FOR).contains(&sim.since(it.1)));
    let mut answers: Vec<_> = answers.chain(fresh.map(|it| (it.0, &it.2))).collect();
    let inspected = notes.viewer().and_then(|viewer| viewer.inspected);
    answers.sort_by_key(|(who, _)| (Some(who.entity) != inspected, *who));
    for (index, (who, answer)) in answers.into_iter().enumerate() {
        notes.line(who.entity, format_args!("Place: {answer}"));
        if !notes.wants_shapes() {
            continue;
        }
        answer.winner().into_iter().for_each(|it| notes.ring(it, 0.5, [252, 211, 77, 255]));
        // A score depends on who asks, so only one seeker's can be shown.
        let score = PlaceVerdict::score;
        let scores = answer.candidates.iter().filter_map(|it| score(&it.1));
        let (least, most) = scores.fold((f32::MAX, f32::MIN), |it, x| (it.0.min(x), it.1.max(x)));
        for (place, verdict) in answer.candidates.iter().filter(|_| index == 0) {
            match score(verdict)
                .map(|it| if most > least { (it - least) / (most - least) } else { 1.0 })
            {
                Some(share) => notes.ring(
                    *place,
                    0.15 + 0.2 * share,
                    [134, 239, 172, (110.0 + 145.0 * share) as u8],
                ),
                None => notes.ring(*place, 0.06, [148, 163, 184, 150]),
            }
        }
    }
}
