//! The change of the watch. One whose watch is over stays on until whoever has the same post or patrol
//! next has come.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    ScheduleDef, TimeOfDay,
    def::{PATROL, POST},
    keep::{KeeperReadOnlyItem, Keepers},
};
use crate::{
    defs::{DefName, DefTable},
    faction::{Relation, Relations},
    sim::{Simulation, Who},
};

/// Metres within which two posts, or two waypoints, are the same.
const SAME_PLACE: f32 = 1.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Relief {
    pub who: Who,
    /// When the wait for it began.
    since: f64,
}

fn is_watch(duty: &DefName) -> bool {
    *duty == POST || *duty == PATROL
}

impl KeeperReadOnlyItem<'_, '_> {
    pub fn is_on_watch(&self) -> bool {
        self.schedule.duty.as_ref().is_some_and(is_watch)
    }

    /// Where a duty has it stand or stop.
    fn stations(&self, duty: Option<DefName>) -> impl Iterator<Item = Vec3> {
        let patrol =
            self.patrol.filter(|it| duty.is_some_and(|duty| duty == PATROL) && !it.0.is_empty());
        let post =
            self.post.filter(|post| patrol.is_none() && post.is_taken()).map(|post| post.position);
        patrol.into_iter().flat_map(|it| &it.0).map(|stop| stop.position).chain(post)
    }
}

impl Relief {
    /// It does not know what has become of a relief who does not come, and waits out its time.
    pub fn is_awaited(
        &self,
        me: &KeeperReadOnlyItem,
        def: &ScheduleDef,
        keepers: &Keepers,
        sim: &Simulation,
    ) -> bool {
        let has_come = keepers.get(self.who.entity).is_ok_and(|relief| {
            let mut places = me.stations(me.schedule.duty).chain([me.pose.position()]);
            relief.pose.is_active()
                && relief.is_on_watch()
                && places.any(|place| place.distance(relief.pose.position()) <= def.relief_distance)
        });
        !has_come && sim.since(self.since) < def.relief_wait
    }
}

/// Everyone whom the hour has on watch, once for each of its stations.
pub(super) struct Rota(Vec<(Who, Vec3)>);

impl Rota {
    pub fn at(time: TimeOfDay, keepers: &Keepers, defs: &DefTable<ScheduleDef>) -> Self {
        let mut stations = Vec::new();
        for keeper in keepers {
            let duty = defs.find(keeper.schedule.def).and_then(|def| def.at(time)).map(|it| it.1);
            if duty.as_ref().is_some_and(is_watch) {
                stations.extend(keeper.stations(duty).map(|place| (keeper.pose.who(), place)));
            }
        }
        Self(stations)
    }

    pub fn relief_of(
        &self,
        me: &KeeperReadOnlyItem,
        relations: &Relations,
        now: f64,
    ) -> Option<Relief> {
        let own: Vec<_> = me.stations(me.schedule.duty).collect();
        let sharing = self.0.iter().filter(|(who, place)| {
            own.iter().any(|own| own.distance_squared(*place) <= SAME_PLACE * SAME_PLACE)
                && *who != me.pose.who()
                && relations.between(me.pose.who().entity, who.entity) == Some(Relation::Friendly)
        });
        sharing.map(|it| it.0).min().map(|who| Relief { who, since: now })
    }
}
