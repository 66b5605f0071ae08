//! Which doors, links and areas an agent may use, and what they cost it.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Access, AreaId, DoorId, LinkId, NoWayBack};

use serde::{Deserialize, Serialize};

use super::{Door, DoorState, NavAgent, NavAgentDef, Navigation, link::LinkNote};
use crate::defs::{DefName, Defs};

/// What paths need to know of a door.
#[derive(Clone, Copy)]
pub(super) struct Lock {
    pub state: DoorState,
    /// Its state once whoever holds it open has shut it.
    pub at_rest: DoorState,
    pub key: Option<DefName>,
}

impl Lock {
    pub fn of(door: &Door) -> Self {
        let at_rest = door.held_by.map_or(door.state, |(_, found)| found);
        Self { state: door.state, at_rest, key: door.key }
    }
}

/// The parts of an agent that get it through doors.
#[derive(Clone, Copy)]
pub(super) struct Keyring<'a> {
    pub opens_doors: bool,
    pub keys: &'a [DefName],
}

impl Keyring<'_> {
    pub fn can_pass(self, door: DoorState, key: Option<DefName>) -> bool {
        match door {
            DoorState::Open => true,
            DoorState::Closed => self.opens_doors,
            DoorState::Locked => {
                self.opens_doors && key.is_some_and(|key| self.keys.contains(&key))
            }
        }
    }
}

/// An agent that keeps off ground where its faction may not be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outsider {
    pub faction: DefName,
    /// Until it is warned, it crosses such ground where there is no good way round.
    pub is_warned: bool,
}

impl NavAgent {
    pub(crate) fn heed_bounds(agent: &mut Mut<Self>, outsider: Option<Outsider>) {
        if agent.outsider != outsider {
            agent.outsider = outsider;
            agent.plan_afresh();
        }
    }

    /// All that decides what links and areas cost it.
    #[inline]
    pub(super) fn habits(&self) -> Habits {
        (self.def, self.outsider)
    }
}

pub(super) type Habits = (DefName, Option<Outsider>);

/// The doors that `doors` allows, less `traps`, and the links and areas of an agent's def.
pub(super) struct AgentAccess<'a, D> {
    navigation: &'a Navigation,
    def: DefName,
    outsider: Option<Outsider>,
    doors: D,
    traps: NoWayBack,
    distrusted: &'a [(Vec3, f64)],
}

/// What a metre of a link counts as to one whom it has failed.
const DISTRUSTED: f32 = 1000.0;

impl<D: Fn(DoorId) -> bool + Sync> Access for AgentAccess<'_, D> {
    fn may_pass(&self, door: DoorId) -> bool {
        (self.doors)(door) && self.traps.doors.binary_search(&door).is_err()
    }

    fn may_use(&self, link: LinkId) -> bool {
        let uses = |note: &LinkNote| self.navigation.agent_def(self.def).uses(note.kind.kind);
        self.navigation.link_note(link).is_none_or(uses)
            && self.traps.links.binary_search(&link).is_err()
            && self.navigation.doors_across(link).all(&self.doors)
    }

    fn link_cost(&self, link: LinkId) -> f32 {
        let cost = self.navigation.link_note(link).map_or(1.0, |note| note.kind.cost);
        if self.navigation.is_among(link, self.distrusted) { cost.max(DISTRUSTED) } else { cost }
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        let note = self.navigation.passages.area_notes.get(area.0 as usize);
        let Some(&(kind, cost)) = note else { return 1.0 };
        let cost_of = |cost| self.navigation.agent_def(self.def).cost_of(kind, cost);
        let restricted = &self.navigation.passages.restricted;
        let Ok(index) = restricted.binary_search_by_key(&area.0, |it| it.0) else {
            return cost_of(cost);
        };
        let (_, factions, cost) = &restricted[index];
        match self.outsider.filter(|it| !factions.contains(&it.faction)) {
            Some(outsider) => cost_of(if outsider.is_warned { f32::INFINITY } else { *cost }),
            None => 1.0,
        }
    }
}

/// A copy of the defs, so that an [`Access`] needs nothing but the [`Navigation`].
#[derive(Default)]
pub(super) struct AgentDefs {
    pub revision: u64,
    named: Vec<(DefName, NavAgentDef)>,
    fallback: NavAgentDef,
}

pub(super) fn copy_defs(defs: Res<Defs>, mut navigation: ResMut<Navigation>) {
    if navigation.defs.revision != defs.revision() {
        let named = defs.of::<NavAgentDef>().iter().map(|(name, def)| (name, def.clone()));
        (navigation.defs.revision, navigation.defs.named) = (defs.revision(), named.collect());
    }
}

impl Navigation {
    /// The doors that stand open.
    pub fn open_doors(&self) -> impl Access {
        |door: DoorId| self.lock(door).is_some_and(|lock| lock.state == DoorState::Open)
    }

    /// Whether each door stands open, by its id.
    pub(crate) fn doors_open(&self) -> Vec<bool> {
        self.locks.iter().map(|lock| lock.state == DoorState::Open).collect()
    }

    /// The doors that are not locked.
    pub fn unlocked_doors(&self) -> impl Access {
        |door: DoorId| self.lock(door).is_some_and(|lock| lock.state != DoorState::Locked)
    }

    /// What areas cost an agent, and the doors and links that it can get through, less any that would cut it off from its
    /// [`home`](NavAgent::home).
    pub fn access<'a>(&'a self, agent: &'a NavAgent) -> impl Access + 'a {
        let keyring = agent.keyring();
        let doors =
            move |door| self.lock(door).is_some_and(|it| keyring.can_pass(it.state, it.key));
        let (traps, distrusted) = (self.no_way_back(agent), &agent.distrusted[..]);
        AgentAccess { traps, distrusted, ..self.access_by(agent.habits(), doors) }
    }

    /// The least that a metre of any ground counts as for an agent.
    #[doc(hidden)]
    pub fn cheapest_ground(&self, agent: &NavAgent) -> f32 {
        let def = self.agent_def(agent.def);
        self.passages.area_notes.iter().map(|it| def.cost_of(it.0, it.1)).fold(1.0, f32::min)
    }

    /// Whether two agents have one mesh, and the same use of its doors, links and areas. Where their
    /// homes are is left aside.
    pub(crate) fn get_about_alike(&self, a: &NavAgent, b: &NavAgent) -> bool {
        (a.habits(), a.opens_doors, &a.keys) == (b.habits(), b.opens_doors, &b.keys)
            && a.distrusted == b.distrusted
            && self.size_of(a) == self.size_of(b)
    }

    /// The links and areas of a def, with these doors.
    pub(super) fn access_by<D>(&self, (def, outsider): Habits, doors: D) -> AgentAccess<'_, D> {
        AgentAccess {
            navigation: self,
            def,
            outsider,
            doors,
            traps: NoWayBack::default(),
            distrusted: &[],
        }
    }

    fn agent_def(&self, name: DefName) -> &NavAgentDef {
        self.defs
            .named
            .iter()
            .find(|(other, _)| *other == name)
            .map_or(&self.defs.fallback, |it| &it.1)
    }

    /// A link's number may change, so it is known by its middle.
    pub(super) fn middle_of(&self, link: LinkId) -> Option<Vec3> {
        self.passages.links.get(link.0 as usize).map(|link| link.from.midpoint(link.to))
    }

    pub(super) fn is_among(&self, link: LinkId, distrusted: &[(Vec3, f64)]) -> bool {
        distrusted.iter().any(|(middle, _)| Some(*middle) == self.middle_of(link))
    }

    pub(super) fn link_note(&self, link: LinkId) -> Option<&LinkNote> {
        self.passages.link_notes.get(link.0 as usize)
    }

    /// The doors and links that would cut an agent off from its home.
    pub(crate) fn no_way_back(&self, agent: &NavAgent) -> NoWayBack {
        let keyring = agent.keyring();
        let lasts = |lock: Lock| keyring.can_pass(lock.at_rest, lock.key);
        let has_traps = || {
            self.passages.links.iter().any(|link| !link.two_way)
                || self.locks.iter().any(|&lock| lock.state == DoorState::Open && !lasts(lock))
        };
        let find = || {
            let (home, mesh) = (agent.home.filter(|_| has_traps())?, self.mesh_for(agent)?);
            let access = self.access_by(agent.habits(), |door| self.lock(door).is_some_and(lasts));
            Some(mesh.no_way_back(agent.place()?, self.footing(mesh, home)?, &access))
        };
        find().unwrap_or_default()
    }

    pub(super) fn lock(&self, door: DoorId) -> Option<Lock> {
        self.locks.get(door.0 as usize).copied()
    }
}
