//! Everything that can be seen this tick, indexed by place.

use std::ops::Range;

use bevy::{ecs::entity_disabling::Disabled, math::bounding::BoundingSphere, prelude::*};

use super::{Eye, Perceivable, disguise::Guise, worth_seeing::WorthSeeing};
use crate::{
    defs::Defs,
    faction::Faction,
    interest::{InterestDef, InterestKind, InterestPoint},
    light::{Lamp, LightReading, Lights, Shining},
    sim::{Grid, Pose, Poses, Who},
};

/// The one sample of a character who lies on the ground.
const LYING: Vec3 = Vec3::new(0.0, 0.3, 0.0);

/// A character or a visual point.
pub(crate) struct Target {
    pub who: Who,
    /// The entity whose colliders do not hide it.
    pub body: Entity,
    /// `None` for a point.
    pub faction: Option<Faction>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub visibility: f32,
    pub concealed: bool,
    /// A character who is down or dead. Only those who have it in mind look for it.
    pub fallen: bool,
    /// Metres beyond which nobody sees it.
    pub range: f32,
    /// From 0 to 1.
    pub light: f32,
    /// Whether darkness hides it.
    pub needs_light: bool,
    /// Whether smoke and foliage leave it plain to see.
    pub shows_in_smoke: bool,
    /// For a point on a lamp, the light that it gives when it is on.
    pub glow: Option<Box<Shining>>,
    pub guise: Option<Guise>,
    /// Whether anyone would look at it, as it is where its true faction may not be, or is a culprit.
    pub stands_out: bool,
    /// Holds all its samples.
    pub bounds: BoundingSphere,
    samples: Range<usize>,
}

impl Target {
    /// One that is not in the world, in full light. Its samples are the caller's.
    pub(super) fn supposed(
        body: &Perceivable,
        faction: Faction,
        position: Vec3,
        bounds: BoundingSphere,
    ) -> Self {
        Self {
            who: default(),
            body: Entity::PLACEHOLDER,
            faction: Some(faction),
            position,
            velocity: Vec3::ZERO,
            visibility: body.visibility,
            concealed: body.concealed,
            fallen: false,
            range: f32::INFINITY,
            light: 1.0,
            needs_light: true,
            shows_in_smoke: false,
            glow: None,
            guise: None,
            stands_out: false,
            bounds,
            samples: 0..0,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Targets {
    list: Vec<Target>,
    samples: Vec<Vec3>,
    grid: Grid<(Vec2, u32)>,
    /// The farthest that a sample or a glow lies from its target, on the ground plane.
    spread: f32,
    /// Holds every target's position.
    area: Rect,
    /// The rays that measuring their light has taken this tick.
    pub(super) light_rays: usize,
    pub(super) readings: Vec<(Entity, LightReading)>,
}

impl Targets {
    pub fn get(&self, index: u32) -> &Target {
        &self.list[index as usize]
    }

    pub(super) fn get_mut(&mut self, index: u32) -> &mut Target {
        &mut self.list[index as usize]
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut Target)> {
        (0..).zip(&mut self.list)
    }

    /// The target that is this entity, given where it is.
    pub fn find_at(&self, entity: Entity, position: Vec3) -> Option<&Target> {
        self.index_at(entity, position).map(|index| self.get(index))
    }

    pub(super) fn index_at(&self, entity: Entity, position: Vec3) -> Option<u32> {
        let mut here = self.within(Rect::from_center_size(position.xz(), Vec2::ZERO));
        here.find(|index| self.get(*index).who.entity == entity)
    }

    /// Has everyone look at a character, whatever its faction.
    pub fn point_out(&mut self, character: &Pose) {
        if let Some(index) = self.index_at(character.who().entity, character.position()) {
            self.get_mut(index).stands_out = true;
        }
    }

    /// The average of its samples.
    pub(super) fn middle(&self, target: &Target) -> Vec3 {
        let samples = self.samples(target);
        samples.iter().sum::<Vec3>() / samples.len().max(1) as f32
    }

    pub fn samples(&self, target: &Target) -> &[Vec3] {
        &self.samples[target.samples.clone()]
    }

    /// Whether every sample is more than `reach` metres from an eye and its feet, along X or Z.
    #[inline]
    pub(super) fn are_all_beyond(&self, eye: &Eye, reach: f32) -> bool {
        let (head, feet) = (eye.position().xz(), eye.feet().xz());
        let gap = (self.area.min - head.max(feet)).max(head.min(feet) - self.area.max);
        gap.max_element() > reach + self.spread
    }

    /// The targets that may have a sample in the rectangle.
    pub(super) fn within(&self, area: Rect) -> impl Iterator<Item = u32> {
        let (min, max) = (area.min - self.spread, area.max + self.spread);
        self.grid
            .around(min, max)
            .filter(move |(at, _)| (at.cmpge(min) & at.cmple(max)).all())
            .map(|(_, index)| *index)
    }

    fn add_samples(
        &mut self,
        position: Vec3,
        samples: impl Iterator<Item = Vec3>,
    ) -> (Range<usize>, BoundingSphere) {
        /// Metres, for rounding.
        const MARGIN: f32 = 0.01;
        let (mut min, mut max) = (position, position);
        let start = self.samples.len();
        for sample in samples.filter(|sample| sample.is_finite()) {
            self.spread = self.spread.max((sample - position).xz().abs().max_element());
            (min, max) = (min.min(sample), max.max(sample));
            self.samples.push(sample);
        }
        (
            start..self.samples.len(),
            BoundingSphere::new(min.midpoint(max), min.distance(max) / 2.0 + MARGIN),
        )
    }
}

pub(super) fn list_targets(
    characters: WorthSeeing,
    points: Query<&InterestPoint>,
    sources: Query<(Option<&Perceivable>, Option<&Lamp>, Has<Disabled>)>,
    (defs, poses, lights): (Res<Defs>, Poses, Lights),
    mut targets: ResMut<Targets>,
) {
    let targets = &mut *targets;
    targets.list.clear();
    targets.samples.clear();
    (targets.spread, targets.light_rays) = (0.0, 0);
    characters.for_each(|(pose, perceivable, faction)| {
        if !pose.is_up() && !pose.has_fallen() {
            return;
        }
        let (samples, bounds) = match pose.is_up() {
            true => targets.add_samples(pose.position(), perceivable.samples_at(pose)),
            false => targets.add_samples(pose.position(), [pose.position() + LYING].into_iter()),
        };
        targets.list.push(Target {
            who: pose.who(),
            body: pose.who().entity,
            velocity: pose.velocity(),
            fallen: !pose.is_up(),
            samples,
            ..Target::supposed(perceivable, *faction, pose.position(), bounds)
        });
    });
    let defs = defs.of::<InterestDef>();
    for point in points.iter().filter(|point| point.is_public()) {
        let def = defs.get(point.def());
        let source = point.source().and_then(|it| sources.get(it).ok());
        let (body, lamp, is_disabled) = source.unwrap_or_default();
        // Only a point that follows its source stands for it.
        let body = body.filter(|_| def.follows_source);
        if def.kind == InterestKind::Visual
            && !def.is_prop()
            && !(is_disabled && def.follows_source)
        {
            let lamp =
                lamp.zip(point.anchor()).filter(|_| def.seen_in_dark && lights.ambient().is_some());
            let glow = lamp.and_then(|(lamp, who)| Shining::of(who, lamp, &poses)).map(Box::new);
            if glow.is_some() {
                targets.spread = targets.spread.max(point.radius(def));
            }
            let (samples, bounds) =
                targets.add_samples(point.position(), [point.origin(def)].into_iter());
            targets.list.push(Target {
                who: point.who(),
                body: point.source().unwrap_or(Entity::PLACEHOLDER),
                faction: None,
                position: point.position(),
                velocity: Vec3::ZERO,
                visibility: body.map_or(1.0, |it| it.visibility),
                concealed: body.is_some_and(|it| it.concealed),
                fallen: false,
                range: point.radius(def),
                light: 1.0,
                needs_light: !def.seen_in_dark,
                shows_in_smoke: def.seen_in_smoke,
                glow,
                guise: None,
                stands_out: false,
                samples,
                bounds,
            });
        }
    }
    let places = targets
        .list
        .iter()
        .zip(0..)
        .map(|(target, index)| (target.position.xz(), (target.position.xz(), index)));
    targets.area = places.clone().fold(Rect::EMPTY, |area, (place, _)| area.union_point(place));
    targets.grid.rebuild(places);
}
