//! Answers one query. Candidates are tried in order of the best score that each could get, so rays and
//! walks are spent only on those that could still win.

use std::cell::RefCell;

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};

use super::{
    Offer, PlaceAnswer, PlaceDef, PlaceTest, PlaceTests, PlaceVerdict, Purpose, Question,
    explain::RecentAnswers,
};
use crate::{
    defs::Defs,
    faction::{Relation, Relations},
    firing_line::FiringLine,
    leader::{CompanionSettings, Leader},
    light::Lights,
    navigation::{
        Paths,
        mesh::{Access, Flood, NavMesh, Place},
        with_flood,
    },
    sim::{Neighbours, Problems, Simulation, Who},
};

/// The score that passes a `must`.
const PASS: f32 = 0.5;

/// Answers at once. Whoever asks keeps to a budget of its own, and claims the place.
#[derive(SystemParam)]
pub struct Places<'w, 's> {
    pub paths: Paths<'w, 's>,
    pub firing_line: FiringLine<'w, 's>,
    pub(super) lights: Lights<'w, 's>,
    pub(super) tests: Res<'w, PlaceTests>,
    pub(super) problems: Res<'w, Problems>,
    pub(super) defs: Res<'w, Defs>,
    pub(super) companions: (Query<'w, 's, &'static Leader>, Option<Res<'w, CompanionSettings>>),
    relations: Relations<'w, 's>,
    neighbours: Res<'w, Neighbours>,
    recent: Res<'w, RecentAnswers>,
    sim: Res<'w, Simulation>,
}

/// What became of each candidate, in the order in which they were offered.
#[derive(Default)]
pub struct Ranking {
    pub verdicts: Vec<PlaceVerdict>,
    pub winner: Option<usize>,
}

pub(super) struct Search<'a> {
    pub ground: &'a Places<'a, 'a>,
    pub question: &'a Question<'a>,
    pub radius: f32,
    pub longest_walk: f32,
    /// Where allies stand, and the places that they hold.
    pub allies: Vec<Vec3>,
    def: &'a PlaceDef,
    pub mesh: &'a NavMesh,
    /// Places that are others'.
    taken: Vec<Vec3>,
    /// With whether it has been begun.
    flood: RefCell<(Flood, bool)>,
}

impl Places<'_, '_> {
    /// The best of some candidates. The tools are shown why.
    pub fn choose(
        &self,
        question: &Question,
        offers: &[Offer],
        purpose: &impl Purpose,
    ) -> Option<Vec3> {
        let answer = PlaceAnswer::new(question.def, offers, self.rank(question, offers, purpose));
        let winner = answer.winner();
        self.recent.note(question.asker, answer, &self.sim);
        winner
    }

    /// Tries the candidates.
    pub fn rank(&self, question: &Question, offers: &[Offer], purpose: &impl Purpose) -> Ranking {
        self.search(question, offers, purpose, |it| it.rank(offers, purpose)).unwrap_or_default()
    }

    /// Whether the place where it stands is free, and passes the def's `must`.
    pub fn allows_here(&self, question: &Question, purpose: &impl Purpose) -> bool {
        let here = Offer::from(question.here);
        let passes = |it: &Search| {
            !it.is_taken(here.place)
                && it.def.must.iter().all(|test| it.score(*test, here, 0.0) >= PASS)
        };
        self.search(question, &[here], purpose, passes).unwrap_or(true)
    }

    fn search<P: Purpose, T>(
        &self,
        question: &Question,
        offers: &[Offer],
        purpose: &P,
        work: impl FnOnce(&Search) -> T,
    ) -> Option<T> {
        let def = self.defs.of::<PlaceDef>().require(question.def)?;
        let mesh = self.paths.navigation().mesh_for(question.agent)?;
        let (me, here) = (question.asker, question.here.position);
        let spacings = def.must.iter().chain(def.prefer.iter().map(|it| &it.0));
        let spacing = spacings.filter_map(PlaceTest::spacing).reduce(f32::max);
        let farthest = offers.iter().map(|it| it.place.position.distance(here)).fold(0.0, f32::max);
        let span = farthest + def.personal_space.max(spacing.unwrap_or(0.0));
        let held =
            |except| question.claims.except(except, here, span).map(|it| (it.user, it.place));
        let is_ally = |it: &(Who, Vec3)| {
            it.0 != me && self.relations.between(me.entity, it.0.entity) == Some(Relation::Friendly)
        };
        let mut allies = Vec::new();
        if P::USE.is_none() && def.personal_space > 0.0 || spacing.is_some() {
            let standing = self.neighbours.within(here, span).map(|it| (it.who, it.position));
            allies.extend(standing.chain(held(None)).filter(is_ally).map(|it| it.1));
        }
        let taken = held(P::USE).filter(|it| it.0 != me).map(|it| it.1);
        let taken = taken.chain(allies.iter().copied().filter(|_| P::USE.is_none())).collect();
        let (radius, longest_walk) = purpose.extent(def.detour);
        with_flood(|spare| {
            let flood = RefCell::new((std::mem::take(spare), false));
            let search = Search {
                ground: self,
                question,
                radius,
                longest_walk,
                allies,
                def,
                mesh,
                taken,
                flood,
            };
            let result = work(&search);
            *spare = search.flood.into_inner().0;
            Some(result)
        })
    }
}

impl Search<'_> {
    fn rank<P: Purpose>(&self, offers: &[Offer], purpose: &P) -> Ranking {
        let mut verdicts = vec![PlaceVerdict::CouldNotWin; offers.len()];
        let (mut hopeful, cheapest) =
            (Vec::new(), self.ground.paths.navigation().cheapest_ground(self.question.agent));
        for (index, offer) in offers.iter().enumerate() {
            let straight =
                cheapest * offer.place.position.xz().distance(self.question.here.position.xz());
            let walk = if P::WALKS_FIRST { self.walk(offer.place) } else { Some(straight) };
            match self.hope(index, *offer, walk.filter(|it| *it <= self.longest_walk), purpose) {
                Ok((hope, walk)) => hopeful.push((hope, walk, index)),
                Err(verdict) => verdicts[index] = verdict,
            }
        }
        hopeful.sort_by_key(|(hope, walk, _)| (FloatOrd(-hope), FloatOrd(*walk)));
        let (mut best, mut passed) = (None::<((f32, f32), usize)>, 0);
        for (tried, (hope, walk, index)) in hopeful.into_iter().enumerate() {
            if purpose.is_done(tried, passed, best.is_none_or(|(rank, _)| rank < (hope, -walk))) {
                break;
            }
            verdicts[index] = match self.try_out(index, offers[index], walk, purpose) {
                Ok((terms, walk)) => {
                    let rank = (PlaceAnswer::total(&terms), -walk);
                    best = best.filter(|(other, _)| *other >= rank).or(Some((rank, index)));
                    passed += 1;
                    PlaceVerdict::Scored(terms)
                }
                Err(verdict) => verdict,
            };
        }
        Ranking { verdicts, winner: best.map(|it| it.1) }
    }

    /// The most that it could score, by the cheap tests. The real walk is no shorter than `walk`.
    fn hope(
        &self,
        index: usize,
        offer: Offer,
        walk: Option<f32>,
        purpose: &impl Purpose,
    ) -> Result<(f32, f32), PlaceVerdict> {
        let walk = walk.ok_or(PlaceVerdict::OutOfReach)?;
        if self.is_taken(offer.place) {
            return Err(PlaceVerdict::Taken);
        }
        self.must(offer, walk, |test| !test.is_costly())?;
        let own = purpose.hope(index, walk).ok_or(PlaceVerdict::Failed(PlaceTest::Suits))?;
        let best_case = |&(test, weight): &(PlaceTest, f32)| match test.is_costly()
            || test.needs_walk() && weight < 0.0
        {
            true => weight.max(0.0),
            false => weight * self.score(test, offer, walk),
        };
        Ok((self.def.prefer.iter().map(best_case).sum::<f32>() + own, walk))
    }

    /// Its terms, and its walk.
    fn try_out<P: Purpose>(
        &self,
        index: usize,
        offer: Offer,
        least_walk: f32,
        purpose: &P,
    ) -> Result<(Vec<(PlaceTest, f32)>, f32), PlaceVerdict> {
        const UNSUITED: PlaceVerdict = PlaceVerdict::Failed(PlaceTest::Suits);
        self.must(offer, least_walk, |test| test.is_costly() && !test.needs_walk())?;
        purpose.suits(index, offer.place).then_some(()).ok_or(UNSUITED)?;
        let walk = if P::WALKS_FIRST { Some(least_walk) } else { self.walk(offer.place) };
        let walk = walk.filter(|it| *it <= self.longest_walk).ok_or(PlaceVerdict::OutOfReach)?;
        self.must(offer, walk, PlaceTest::needs_walk)?;
        let toll = || purpose.toll(index, offer.place, &|| self.route(offer.place));
        let own =
            purpose.hope(index, walk).and_then(|hope| Some(hope - toll()?)).ok_or(UNSUITED)?;
        let terms =
            self.def.prefer.iter().map(|&(test, it)| (test, it * self.score(test, offer, walk)));
        Ok((terms.chain((own != 0.0).then_some((PlaceTest::Suits, own))).collect(), walk))
    }

    fn must(
        &self,
        offer: Offer,
        walk: f32,
        is_due: impl Fn(PlaceTest) -> bool,
    ) -> Result<(), PlaceVerdict> {
        let fails = |test: &&PlaceTest| is_due(**test) && self.score(**test, offer, walk) < PASS;
        self.def.must.iter().find(fails).map_or(Ok(()), |test| Err(PlaceVerdict::Failed(*test)))
    }

    fn is_taken(&self, place: Place) -> bool {
        self.taken.iter().any(|it| it.distance(place.position) < self.def.personal_space)
    }

    fn access(&self) -> impl Access {
        self.ground.paths.navigation().access(self.question.agent)
    }

    /// Whether the way is a straight line, so that a flood can be put off.
    fn is_straight(&self, place: Place) -> bool {
        !self.flood.borrow().1
            && self.ground.paths.navigation().areas().next().is_none()
            && self.mesh.can_walk_straight(self.question.here, place.position, &self.access())
    }

    fn flood_to<T>(&self, place: Place, read: impl FnOnce(&Flood) -> T) -> T {
        let ((flood, is_begun), access) = (&mut *self.flood.borrow_mut(), self.access());
        if !std::mem::replace(is_begun, true) {
            self.mesh.begin_flood(flood, self.question.here, self.longest_walk, &access);
        }
        flood.spread_to(self.mesh, &[place], &access);
        read(flood)
    }

    fn walk(&self, place: Place) -> Option<f32> {
        match self.is_straight(place) {
            true => Some(place.position.xz().distance(self.question.here.position.xz())),
            false => self.flood_to(place, |it| Some(it.reach(self.mesh, place)?.distance)),
        }
    }

    pub(super) fn route(&self, place: Place) -> Vec<Vec3> {
        match self.is_straight(place) {
            true => vec![self.question.here.position, place.position],
            false => self.flood_to(place, |flood| flood.route(self.mesh, place)),
        }
    }
}
