//! Which doors and links an agent may use.

use bevy_npc_senses_nav::{Access, DoorId, LinkId, NoWayBack};

use super::{Door, DoorState, NavAgent, Navigation};
use crate::defs::DefName;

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

struct AgentAccess<'a> {
    navigation: &'a Navigation,
    keyring: Keyring<'a>,
    no_way_back: NoWayBack,
}

impl Access for AgentAccess<'_> {
    fn may_pass(&self, door: DoorId) -> bool {
        self.navigation.lock(door).is_some_and(|lock| self.keyring.can_pass(lock.state, lock.key))
            && self.no_way_back.doors.binary_search(&door).is_err()
    }

    fn may_use(&self, link: LinkId) -> bool {
        self.no_way_back.links.binary_search(&link).is_err()
    }
}

impl Navigation {
    /// The doors that stand open.
    pub fn open_doors(&self) -> impl Access {
        |door: DoorId| self.lock(door).is_some_and(|lock| lock.state == DoorState::Open)
    }

    /// The doors that are not locked.
    pub fn unlocked_doors(&self) -> impl Access {
        |door: DoorId| self.lock(door).is_some_and(|lock| lock.state != DoorState::Locked)
    }

    /// The doors and links that an agent can get through, less any that would cut it off from its
    /// [`home`](NavAgent::home).
    pub fn access<'a>(&'a self, agent: &'a NavAgent) -> impl Access + 'a {
        AgentAccess {
            navigation: self,
            keyring: agent.keyring(),
            no_way_back: self.no_way_back(agent),
        }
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
            let access = |door| self.lock(door).is_some_and(lasts);
            Some(mesh.no_way_back(agent.place()?, self.footing(mesh, home)?, &access))
        };
        find().unwrap_or_default()
    }

    pub(super) fn lock(&self, door: DoorId) -> Option<Lock> {
        self.locks.get(door.0 as usize).copied()
    }
}
