//! One look: who would see, feel or hear the sneak at each spot, and whose body is in its way.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_nav::Flood;

use super::{
    body::Stance,
    gait::{Paces, Risks},
    ground::Ground,
    name_of,
};
use crate::{
    defs::{DefName, Defs},
    faction::{Faction, Party, Relations},
    interest::{InterestDef, InterestPoint},
    light::Lights,
    navigation::{NavAgent, Paths},
    senses::{
        Areas, Disguise, Listener, Perceivable, PerceiverDef, Sighted, Supposed, Viewer,
        least_audible,
    },
    sim::Pose,
    walls::Openings,
};

/// Radians that a head may turn between two looks. Past that, it gets an extra one.
const GLANCE: f32 = 0.15;
/// Footsteps are taken to be this much louder, as they also fall between spots.
const LOUDER: f32 = 1.15;

/// What is wrong with one spot at one look.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    pub risks: Risks,
    /// 0, or one more than the index of the first watcher who is the cause.
    pub by: u16,
}

pub(super) struct Watcher {
    entity: Entity,
    pub name: String,
    /// Its head, when it last looked.
    rotation: Quat,
}

/// The sneak as others sense it, and all who have had the chance to.
pub(super) struct Watch {
    pub party: Party,
    /// Upright, and crouched.
    pub bodies: [Perceivable; 2],
    /// `None` if only the heat map is wanted.
    pub paces: Option<Paces>,
    pub footsteps: Option<DefName>,
    pub watchers: Vec<Watcher>,
}

#[derive(SystemParam)]
pub(super) struct Senses<'w, 's> {
    perceivers: Query<'w, 's, Sighted<'static>>,
    bodies: Query<'w, 's, (&'static Pose, &'static NavAgent)>,
    disguises: Query<'w, 's, &'static Disguise>,
    names: Query<'w, 's, &'static Name>,
    areas: Option<Res<'w, Areas>>,
    defs: Res<'w, Defs>,
    relations: Relations<'w, 's>,
    lights: Lights<'w, 's>,
    openings: Openings<'w, 's>,
    pub paths: Paths<'w, 's>,
}

/// A character's index among the watchers, and the look that it adds to.
struct Notes<'a>(usize, &'a mut [Sighting]);

impl Notes<'_> {
    fn add(&mut self, spot: usize, risks: Risks) {
        let sighting = &mut self.1[spot];
        sighting.risks |= risks;
        if sighting.by == 0 {
            sighting.by = u16::try_from(self.0 + 1).unwrap_or(u16::MAX);
        }
    }
}

impl Watch {
    /// Adds to `row` what everyone makes of each spot; or between looks, only those whose heads have turned.
    pub fn look(
        &mut self,
        senses: &Senses,
        ground: &Ground,
        row: &mut Vec<Sighting>,
        is_between: bool,
    ) {
        row.resize(ground.spots.len(), default());
        let disguise = senses.disguises.get(self.party.entity).ok().map(|it| Faction(it.faction));
        let sneak = Supposed { party: self.party, disguise, areas: senses.areas.as_deref() };
        let mut perceivers: Vec<_> =
            senses.perceivers.iter().filter(|it| it.0.is_active()).collect();
        perceivers.sort_by_key(|(pose, ..)| pose.id());
        for sighted in perceivers.into_iter().filter(|it| it.0.who().entity != sneak.party.entity) {
            let viewer =
                Viewer::new(sighted, senses.defs.of::<PerceiverDef>(), senses.relations.table());
            let (index, rotation) = (self.index_of(viewer.pose, senses), viewer.eye.rotation());
            if !is_between || self.watchers[index].rotation.angle_between(rotation) > GLANCE {
                self.watchers[index].rotation = rotation;
                self.see(senses, ground, (&viewer, sneak), Notes(index, row));
            }
            if !is_between {
                self.hear(senses, ground, (&viewer, sneak), Notes(index, row));
            }
        }
        let others = senses
            .bodies
            .iter()
            .filter(|it| it.0.is_up() && it.0.who().entity != sneak.party.entity);
        for (pose, agent) in
            others.filter(|_| !is_between && self.paces.is_some()).collect::<Vec<_>>()
        {
            // Wide enough that no way passes through it between two spots.
            let size = (agent.radius + ground.spacing / 3.0, agent.height);
            let mut notes = Notes(self.index_of(pose, senses), row);
            for spot in ground.around(pose.position(), ground.body.radius + size.0) {
                if ground.body.bumps(ground.spots[spot].position, pose.position(), size) {
                    notes.add(spot, Risks::BLOCKED);
                }
            }
        }
    }

    fn index_of(&mut self, pose: &Pose, senses: &Senses) -> usize {
        let entity = pose.who().entity;
        self.watchers.iter().position(|it| it.entity == entity).unwrap_or_else(|| {
            let name = name_of(entity, &senses.names);
            self.watchers.push(Watcher { entity, name, rotation: pose.rotation() });
            self.watchers.len() - 1
        })
    }

    fn see(
        &self,
        senses: &Senses,
        ground: &Ground,
        (viewer, sneak): (&Viewer, Supposed),
        mut notes: Notes,
    ) {
        let level = (senses.paths.walls(), &senses.lights);
        // A zone's far corners lie beyond its range.
        let range = 1.5 * viewer.def.sight_range().max(viewer.def.touch_distance);
        let stances = &[Stance::Upright, Stance::Crouched][..1 + usize::from(self.paces.is_some())];
        for spot in ground.around(viewer.eye.feet(), range) {
            let (feet, blocked) = (ground.spots[spot].position, ground.spots[spot].blocked);
            for &stance in stances {
                if notes.1[spot].risks.any_of(Risks::seen(stance)) {
                    continue;
                }
                if viewer.would_sense(&self.bodies[stance as usize], feet, level)
                    && viewer.would_mind(sneak, feet)
                {
                    notes.add(spot, Risks::seen(stance));
                } else if !blocked.any_of(Risks::blocked(stance)) {
                    // Crouching seldom shows more, and the proof would tell.
                    break;
                }
            }
        }
    }

    fn hear(
        &self,
        senses: &Senses,
        ground: &Ground,
        (viewer, sneak): (&Viewer, Supposed),
        mut notes: Notes,
    ) {
        let Some((paces, name)) = self.paces.zip(self.footsteps) else { return };
        let (def, walls) = (senses.defs.of::<InterestDef>().get(name), senses.paths.walls());
        let loudness = paces.map(|speed| def.loudness_at(speed).map_or(0.0, |it| it * LOUDER));
        let (feet, range) =
            (viewer.eye.feet(), def.notice_radius * loudness[0] * viewer.def.hearing);
        let listener = Listener {
            pose: viewer.pose,
            eye: viewer.eye,
            perceiver: viewer.perceiver,
            def: viewer.def,
        };
        // A sound's way over the floor is as long in either direction, so one flood serves every spot.
        let mut flood = Flood::default();
        let mesh = senses.paths.flood_sound(&mut flood, feet, range).map(|(mesh, _)| mesh);
        let gaps = senses.openings.near(feet, range);
        for spot in ground.around(feet, range) {
            let at = ground.spots[spot].position;
            let is_trusted = || {
                viewer.would_trust(sneak, at)
                    && viewer.would_sense(&self.bodies[0], at, (walls, &senses.lights))
            };
            let by_floor = || Some(flood.reach(mesh?, mesh?.locate(at, 0.5, 0.5)?)?.distance);
            let step = InterestPoint::supposed(name, at, loudness[0]);
            if let Some(share) = least_audible(&listener, (&step, def), (walls, &gaps), by_floor)
                && let Some(pace) = loudness.iter().rposition(|it| *it > share * loudness[0])
                && viewer.would_mind_noise(sneak, at)
                && !is_trusted()
            {
                notes.add(spot, Risks::heard(pace));
            }
        }
    }
}
