//! Whether one character sees one target: first the shapes, then the rays.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Eye, Memory, Perceiver, PerceiverDef, Sense, Targets, Zone, disguise::Guise, targets::Target,
};
use crate::{
    defs::{DefTable, Defs},
    faction::{Faction, Party, Relation, RelationTable, Relations},
    sim::{Effort, InTurn, Pose, Who},
    verdict::Verdict,
    walls::{LastBlocker, SightLine, Walls},
};

/// The targets inside a perceiver's zones, in order of id, and what its last look at each showed.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(crate) struct SightChecks(#[reflect(ignore)] pub(super) Vec<SightCheck>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SightCheck {
    pub(super) who: Who,
    /// Ticks since rays were last cast; `None` if they never were.
    pub(super) age: Option<u32>,
    /// Ticks that it has been in want of rays.
    pub(super) waited: u32,
    pub(super) view: Option<View>,
    #[serde(skip)]
    pub(super) verdict: Verdict,
    #[serde(skip)]
    pub(super) frame: Option<Frame>,
    #[serde(skip)]
    pub(super) target: u32,
    #[serde(skip)]
    pub(super) last_blocker: LastBlocker,
}

/// What a look showed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct View {
    /// Exposure, times the zone's strength and the target's visibility.
    pub rate: f32,
    pub position: Vec3,
    pub velocity: Vec3,
    /// A sample point that was clear.
    pub aim: Vec3,
    pub touched: bool,
    #[serde(default)]
    pub guise: Option<Guise>,
}

/// What the shape tests left for the rays to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// How many samples are in view.
    samples: u32,
    strength: f32,
    pub(super) touching: bool,
}

impl Frame {
    pub(super) fn rays(self) -> usize {
        self.samples as usize + usize::from(self.touching)
    }
}

impl SightChecks {
    /// Whether nothing that it looks out for is inside its zones.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What it sees of a target, if anything. A touch shows nothing.
    pub fn view_of(&self, target: Who) -> Option<&View> {
        let index = self.0.binary_search_by_key(&target, |check| check.who).ok()?;
        self.0[index].view.as_ref().filter(|view| view.rate > 0.0)
    }

    /// The verdict of the last look at a target that is inside the zones.
    pub fn verdict(&self, target: Who) -> Option<Verdict> {
        self.0
            .binary_search_by_key(&target, |check| check.who)
            .ok()
            .map(|index| self.0[index].verdict)
    }
}

/// One perceiver's side of seeing. Sight and its explanations both go through here.
pub(crate) struct Viewer<'a> {
    pub pose: &'a Pose,
    pub eye: &'a Eye,
    pub perceiver: &'a Perceiver,
    pub def: &'a PerceiverDef,
    pub faction: Faction,
    pub(super) relations: RelationTable<'a>,
}

/// The components that make a [`Viewer`].
pub(crate) type Sighted<'a> = (&'a Pose, &'a Eye, &'a Perceiver, &'a Faction);

impl<'a> Viewer<'a> {
    pub fn new(
        (pose, eye, perceiver, &faction): Sighted<'a>,
        senses: &'a DefTable<PerceiverDef>,
        relations: RelationTable<'a>,
    ) -> Self {
        Self { pose, eye, perceiver, def: senses.get(perceiver.def), faction, relations }
    }

    /// Everything that can be decided without a ray.
    pub fn frame(&self, target: &Target, samples: &[Vec3]) -> Result<Frame, Verdict> {
        if !self.pose.is_active() {
            return Err(Verdict::Inactive);
        }
        let party = target.faction.map(|faction| Party { entity: target.who.entity, faction });
        let wanted = party.is_none_or(|party| self.def.looks_out_for(self.regard(party)))
            || target.guise.is_some()
            || target.stands_out;
        if !wanted || target.who == self.pose.who() {
            return Err(Verdict::NotAnEnemy);
        }
        let offset = target.position - self.eye.feet();
        let touching = target.faction.is_some()
            && offset.xz().length() < self.def.touch_distance
            && offset.y.abs() < self.def.eye_height;
        let refusal = self.refusal(target.position, target.range, target.concealed, target.light);
        let (mut inside, mut strength) = (0, 0.0f32);
        if refusal.is_none() && self.may_face(target) {
            for found in samples.iter().filter_map(|sample| self.strength_of(target, *sample)) {
                (inside, strength) = (inside + 1, strength.max(found));
            }
        }
        let samples = inside;
        let frame = Frame { samples, strength, touching };
        let outside = || match offset.length() - self.def.sight_range() {
            by if by > 0.0 => Verdict::OutOfRange { by },
            _ => Verdict::OutsideShape,
        };
        if frame.rays() > 0 { Ok(frame) } else { Err(refusal.unwrap_or_else(outside)) }
    }

    /// What keeps it from seeing something at `position`, whichever way it looks.
    pub(super) fn refusal(
        &self,
        position: Vec3,
        range: f32,
        concealed: bool,
        light: f32,
    ) -> Option<Verdict> {
        let (distance, lit_range) = (position.distance(self.eye.feet()), self.def.range_in(light));
        if self.perceiver.is_blind() {
            Some(Verdict::Blind)
        } else if self.perceiver.is_asleep() {
            Some(Verdict::Asleep)
        } else if distance > range {
            Some(Verdict::OutOfRange { by: distance - range })
        } else if distance > lit_range {
            Some(Verdict::TooDark { light, by: distance - lit_range })
        } else {
            (concealed && distance > self.def.concealed_distance).then_some(Verdict::Concealed)
        }
    }

    /// A quick test, false only if no sample is in view.
    fn may_face(&self, target: &Target) -> bool {
        target.glow.is_some()
            || self.def.zones.iter().any(|it| it.comes_near(self.eye, target.bounds))
    }

    /// The greatest strength among the zones that hold a point.
    pub(super) fn strength_at(&self, point: Vec3) -> Option<f32> {
        self.def.zones.iter().filter_map(|zone| zone.strength_at(self.eye, point)).reduce(f32::max)
    }

    /// One who stands in a lamp's light need not face the lamp to know that it has changed.
    fn strength_of(&self, target: &Target, sample: Vec3) -> Option<f32> {
        let is_bathed = || {
            let glow = target.glow.as_ref().filter(|_| !self.def.zones.is_empty());
            glow.is_some_and(|glow| glow.falls_on(self.eye.position()))
        };
        self.strength_at(sample).or_else(|| is_bathed().then_some(1.0))
    }

    pub(super) fn regard(&self, other: Party) -> Relation {
        self.relations
            .regard(Party { entity: self.pose.who().entity, faction: self.faction }, other)
    }

    /// The ray to each framed sample.
    pub fn lines(
        &self,
        frame: Frame,
        target: &Target,
        samples: &[Vec3],
        walls: &Walls,
        last_blocker: &mut LastBlocker,
    ) -> impl Iterator<Item = (Vec3, SightLine)> + use<> {
        let own = [self.pose.who().entity, target.body];
        let is_ally = |theirs| self.regard(theirs) == Relation::Friendly;
        let is_whole = frame.samples as usize == samples.len();
        let is_framed = |sample: &Vec3| {
            is_whole || frame.samples > 0 && self.strength_of(target, *sample).is_some()
        };
        let ends: SmallVec<[Vec3; 4]> = samples.iter().copied().filter(is_framed).collect();
        let lines = walls.sight_fan(self.eye.position(), &ends, &own, is_ally, last_blocker);
        ends.into_iter().zip(lines)
    }

    pub(super) fn look(
        &self,
        frame: Frame,
        target: &Target,
        samples: &[Vec3],
        walls: &Walls,
        last_blocker: &mut LastBlocker,
    ) -> (Verdict, Option<View>) {
        let (mut clear, mut aim, mut blocker) = (0.0, None, None);
        let middle = samples.iter().sum::<Vec3>() / samples.len().max(1) as f32;
        for (sample, line) in self.lines(frame, target, samples, walls, last_blocker) {
            match line {
                SightLine::Blocked(entity) => blocker = blocker.or(Some(entity)),
                SightLine::Clear(clarity) => {
                    clear += if target.shows_in_smoke { 1.0 } else { clarity };
                    aim = aim
                        .filter(|best: &Vec3| {
                            best.distance_squared(middle) <= sample.distance_squared(middle)
                        })
                        .or(Some(sample));
                }
            }
        }
        let exposure = clear / samples.len().max(1) as f32;
        let shown = exposure * target.visibility;
        let waist = Vec3::Y * self.def.eye_height / 2.0;
        let wall = frame
            .touching
            .then(|| walls.solid_between(self.eye.feet() + waist, target.position + waist));
        let touched = wall == Some(None);
        let dimming = self.def.dimming(target.position.distance(self.eye.feet()), target.light);
        let view = View {
            rate: shown * frame.strength * dimming,
            guise: target.guise,
            position: target.position,
            velocity: target.velocity,
            aim: aim.unwrap_or(target.position + waist),
            touched,
        };
        let seen = shows_enough(clear * target.visibility, samples.len(), self.def.faintest);
        match blocker.or(wall.flatten()) {
            _ if seen => (Verdict::Sensed { sense: Sense::Sight, strength: exposure }, Some(view)),
            _ if touched => (
                Verdict::Sensed { sense: Sense::Touch, strength: 1.0 },
                Some(View { rate: 0.0, ..view }),
            ),
            Some(by) if aim.is_none() => (Verdict::Blocked { by }, None),
            _ => (Verdict::TooFaint, None),
        }
    }

    #[inline]
    fn is_out_of_reach(&self, targets: &Targets) -> bool {
        let reach = reach_of(self.def);
        reach <= 0.0 || targets.are_all_beyond(self.eye, reach)
    }

    fn footprint(&self) -> Rect {
        let touch =
            Rect::from_center_half_size(self.eye.feet().xz(), Vec2::splat(self.def.touch_distance));
        self.def.zones.iter().fold(touch, |area, zone| area.union(zone.footprint(self.eye)))
    }
}

/// Metres from its eye or its feet that it senses nothing beyond.
#[inline]
fn reach_of(def: &PerceiverDef) -> f32 {
    def.zones.iter().map(Zone::reach).fold(def.touch_distance, |a, b| if a > b { a } else { b })
}

/// `clear` is the sum of what gets through from each of so many samples.
pub(super) fn shows_enough(clear: f32, samples: usize, faintest: f32) -> bool {
    /// However many a body has, one in plain view is enough.
    const FINEST: usize = 16;
    let share = clear / samples.clamp(1, FINEST) as f32;
    share > 0.0 && share >= faintest
}

pub(super) fn frame_targets(
    mut perceivers: InTurn<(Sighted<'static>, &'static Memory, &'static mut SightChecks)>,
    targets: Res<Targets>,
    (defs, relations): (Res<Defs>, Relations),
    mut farthest: Local<(Option<u64>, f32)>,
) {
    let (perceiver_defs, relations) = (defs.of::<PerceiverDef>(), relations.table());
    if farthest.0 != Some(defs.revision()) {
        let reach = perceiver_defs.iter().map(|(_, def)| reach_of(def));
        *farthest = (Some(defs.revision()), reach.fold(reach_of(&default()), f32::max));
    }
    let (targets, reach) = (&*targets, farthest.1);
    perceivers.for_each_due(
        Effort::Moderate,
        |((_, eye, ..), _, checks)| !checks.0.is_empty() || !targets.are_all_beyond(eye, reach),
        |(sighted, memory, mut checks)| {
            let viewer = Viewer::new(sighted, perceiver_defs, relations);
            let checks = &mut checks.bypass_change_detection().0;
            if viewer.is_out_of_reach(targets) {
                return checks.clear();
            }
            checks.iter_mut().for_each(|check| check.frame = None);
            targets.within(viewer.footprint()).for_each(|index| {
                let target = targets.get(index);
                let is_wanted = !target.fallen || memory.of(target.who.entity).is_some();
                if is_wanted && let Ok(frame) = viewer.frame(target, targets.samples(target)) {
                    let slot = checks
                        .binary_search_by_key(&target.who, |check| check.who)
                        .unwrap_or_else(|slot| {
                            checks.reserve_exact(1);
                            checks.insert(slot, SightCheck { who: target.who, ..default() });
                            slot
                        });
                    let check = &mut checks[slot];
                    check.frame = Some(frame);
                    check.target = index;
                    check.age = check.age.map(|age| age + 1);
                }
            });
            checks.retain(|check| check.frame.is_some());
        },
    );
}
