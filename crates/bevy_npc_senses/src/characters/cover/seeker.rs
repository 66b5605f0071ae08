//! Who uses which spot. Requests are answered one after another, so no spot is given out twice.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Cover, CoverDef, CoverFinder, CoverRequest, CoverSettings};
use crate::{
    defs::Defs,
    navigation::NavAgent,
    places::{Claim, Claims, Duties, Use},
    sim::{Pose, Who},
};

/// What became of a seeker's last request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CoverStatus {
    /// It has asked for nothing since it last let go.
    #[default]
    Idle,
    /// It is waiting for its turn.
    Seeking,
    /// It holds the best spot that there was.
    Found,
    /// No spot counted. It keeps any that it held.
    NothingFound,
}

/// Asks for cover, and holds one spot against all others. Walking there is up to its owner.
/// The spot is freed when the character goes down or is despawned.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(NavAgent)]
pub struct CoverSeeker {
    request: Option<CoverRequest>,
    status: CoverStatus,
    cover: Option<Cover>,
    /// Ticks that the request has waited.
    waited: u32,
}

impl CoverSeeker {
    /// Asks for the best spot. The answer comes in a later
    /// [`NpcStage::Assign`](crate::sim::NpcStage::Assign), the next unless many are asking.
    /// Asking again meanwhile updates the request, and keeps its place in the queue.
    pub fn seek(&mut self, request: CoverRequest) {
        if self.status != CoverStatus::Seeking {
            self.waited = 0;
        }
        (self.request, self.status) = (Some(request), CoverStatus::Seeking);
    }

    /// Frees its spot, and withdraws its request.
    pub fn release(&mut self) {
        *self = Self::default();
    }

    /// What became of its last request.
    pub fn status(&self) -> CoverStatus {
        self.status
    }

    /// Its last request.
    pub fn request(&self) -> Option<&CoverRequest> {
        self.request.as_ref()
    }

    /// The spot that it holds.
    pub fn cover(&self) -> Option<&Cover> {
        self.cover.as_ref()
    }
}

fn claim(pose: &Pose, cover: &Cover) -> Claim {
    Claim { mark: cover.eye, ..Claim::new(pose.who(), cover.position) }
}

pub(super) fn list_claims(
    mut seekers: Query<(&Pose, &mut CoverSeeker)>,
    mut claims: ResMut<Claims>,
) {
    for (pose, mut seeker) in &mut seekers {
        if !pose.is_up() && seeker.cover.is_some() {
            seeker.release();
        }
    }
    let held = seekers.iter().filter_map(|(pose, seeker)| Some(claim(pose, seeker.cover()?)));
    claims.list(Use::Cover, held);
}

pub(super) fn answer_requests(
    mut seekers: Query<(&Pose, &NavAgent, &mut CoverSeeker)>,
    duties: Query<Duties>,
    mut cover: ParamSet<(CoverFinder, ResMut<Claims>)>,
    (settings, defs): (Res<CoverSettings>, Res<Defs>),
    mut queue: Local<Vec<(std::cmp::Reverse<u32>, Who)>>,
) {
    let (finder, defs) = (cover.p0(), defs.of::<CoverDef>());
    for (pose, _, mut seeker) in &mut seekers {
        let asking = seeker.status == CoverStatus::Seeking && pose.is_active();
        let Some(request) = seeker.request.filter(|_| asking) else { continue };
        seeker.waited = seeker.waited.saturating_add(1);
        // Tiles that never stop changing must not keep it waiting for ever.
        if seeker.waited > settings.survey_patience
            || finder.spots.is_current(pose.position(), request.walk_limit(defs.get(request.def)))
        {
            queue.push((std::cmp::Reverse(seeker.waited), pose.who()));
        }
    }
    queue.sort_unstable();
    for (_, who) in queue.drain(..).take(settings.choices_per_tick.max(1)) {
        let Ok((pose, agent, mut seeker)) = seekers.get_mut(who.entity) else { continue };
        let duties = duties.get(who.entity).unwrap_or_default();
        let best = seeker.request.and_then(|it| cover.p0().best_for((pose, agent), duties, &it));
        seeker.status = if best.is_some() { CoverStatus::Found } else { CoverStatus::NothingFound };
        seeker.cover = best.or(seeker.cover);
        cover.p1().replace(Use::Cover, who, seeker.cover.map(|it| claim(pose, &it)));
    }
}
