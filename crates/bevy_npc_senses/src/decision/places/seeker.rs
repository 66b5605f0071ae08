//! Who asks, and who holds which place. Queries are answered one after another, within a budget, so
//! no place is given out twice.

use std::cmp::Reverse;

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    Anchors, Candidates, Claim, Claims, PlaceAnswer, PlaceDef, PlaceMark, PlaceSources, Places,
    Purpose, Question, Use, candidates::lay_out,
};
use crate::{
    defs::DefName,
    leader::Leader,
    navigation::NavAgent,
    senses::Eye,
    sim::{Budgets, Pose, Poses, Who},
};

/// What has come of a seeker's last question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PlaceStatus {
    /// It has asked nothing since it last let go.
    #[default]
    Idle,
    /// It is waiting for its turn.
    Asking,
    /// It holds this place against all others.
    Found(Vec3),
    /// No place would do.
    NothingFound,
}

/// Asks for a place, and holds it. Walking there is up to its owner. The place is freed when the
/// character goes down or is despawned, and when its brain changes state.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(NavAgent)]
#[doc(alias = "EQS", alias = "Environment Query System")]
pub struct PlaceSeeker {
    def: DefName,
    status: PlaceStatus,
    /// Ticks that the question has waited.
    waited: u32,
    #[serde(skip)]
    #[reflect(ignore)]
    answer: Option<Box<PlaceAnswer>>,
}

impl PlaceSeeker {
    /// Asks by the [`PlaceDef`] of this name, and lets go of any place. The answer comes on a later
    /// tick: the next, unless more are asking than [`Budgets::place_queries`].
    pub fn ask(&mut self, def: impl Into<DefName>) {
        if self.status != PlaceStatus::Asking {
            self.waited = 0;
        }
        (self.def, self.status) = (def.into(), PlaceStatus::Asking);
    }

    /// Lets go of its place, and withdraws its question.
    pub fn release(&mut self) {
        (self.status, self.answer) = (PlaceStatus::Idle, None);
    }

    /// What has come of its last question.
    pub fn status(&self) -> PlaceStatus {
        self.status
    }

    /// Why it was given its place, or none. This is not saved.
    pub fn answer(&self) -> Option<&PlaceAnswer> {
        self.answer.as_deref()
    }
}

/// A seeker's question has no purpose beyond its def.
struct Plain {
    radius: f32,
    /// Metres from the asker to what the candidates lie round.
    distance: f32,
}

impl Purpose for Plain {
    const USE: Option<Use> = None;

    fn extent(&self, detour: f32) -> (f32, f32) {
        (self.radius, self.distance + self.radius + detour)
    }
}

#[derive(SystemParam)]
pub(super) struct Answerer<'w, 's> {
    world: &'w World,
    places: Places<'w, 's>,
    marks: Query<'w, 's, (Entity, &'static PlaceMark)>,
    poses: Poses<'w, 's>,
}

impl Answerer<'_, '_> {
    fn answer(&self, asker: Who, name: DefName) -> Option<PlaceAnswer> {
        let (me, def) = (
            self.world.get_entity(asker.entity).ok()?,
            self.places.defs.of::<PlaceDef>().require(name)?,
        );
        let agent = me.get::<NavAgent>()?;
        let (mesh, here) = self.places.paths.navigation().mesh_for(agent).zip(agent.place())?;
        let mut anchors = Anchors::of(me.get(), (me.get(), me.get()));
        anchors.leader = me.get().and_then(Leader::whereabouts).map(|it| it.position);
        let question = Question {
            asker,
            def: name,
            agent,
            here,
            eye_height: me.get::<Eye>().map_or(agent.height, |eye| eye.position().y - eye.feet().y),
            anchors,
            claims: self.world.resource(),
        };
        let center = question.anchor(def.around)?;
        let offers = lay_out(def, center, self.listed(&question, def, center), (agent, mesh, here));
        let purpose = Plain { radius: def.radius, distance: here.position.distance(center) };
        Some(PlaceAnswer::new(name, &offers, self.places.rank(&question, &offers, &purpose)))
    }

    fn listed(&self, question: &Question, def: &PlaceDef, center: Vec3) -> Vec<(Vec3, f32)> {
        let source =
            self.world.resource::<PlaceSources>().0.iter().find(|it| it.0 == def.candidates);
        match (def.candidates, source) {
            (_, Some((_, source))) => source(self.world, question.asker.entity, center, def.radius),
            (Candidates::Ground | Candidates::Ring, _) => Vec::new(),
            (Candidates::Marked(name), _) => {
                let marks = self.marks.iter().filter(|(_, mark)| mark.0 == name);
                marks.filter_map(|it| Some((self.poses.of(it.0)?.translation, 1.0))).collect()
            }
            (kind, None) => {
                self.places.problems.report_once(("candidates", question.def), || {
                    format!("the place query \"{}\" has `candidates: {kind:?}`, which nothing supplies to a `PlaceSeeker` or a `GoTo` here", question.def)
                });
                Vec::new()
            }
        }
    }
}

pub(super) fn answer(
    mut parts: ParamSet<(
        (Query<(&Pose, &NavAgent, &mut PlaceSeeker)>, ResMut<Claims>, Res<Budgets>),
        Answerer,
    )>,
) {
    let (mut queue, mut held) = (Vec::new(), Vec::new());
    let (mut seekers, mut claims, budgets) = parts.p0();
    for (pose, agent, mut seeker) in &mut seekers {
        match seeker.status {
            PlaceStatus::Found(_) if pose.has_fallen() => seeker.release(),
            PlaceStatus::Found(place) => held.push(Claim::new(pose.who(), place)),
            // One who has no ground yet waits for it.
            PlaceStatus::Asking if pose.is_active() && agent.place().is_some() => {
                seeker.waited = seeker.waited.saturating_add(1);
                queue.push((Reverse(seeker.waited), pose.who(), seeker.def));
            }
            _ => {}
        }
    }
    claims.list(Use::Query, held);
    queue.sort_unstable();
    queue.truncate(budgets.place_queries.max(1));
    for (_, asker, def) in queue {
        let answer =
            parts.p1().answer(asker, def).unwrap_or(PlaceAnswer { def, candidates: Vec::new() });
        let (mut seekers, mut claims, _) = parts.p0();
        let Ok((.., mut seeker)) = seekers.get_mut(asker.entity) else { continue };
        claims.replace(Use::Query, asker, answer.winner().map(|place| Claim::new(asker, place)));
        seeker.status = answer.winner().map_or(PlaceStatus::NothingFound, PlaceStatus::Found);
        seeker.answer = Some(Box::new(answer));
    }
}
