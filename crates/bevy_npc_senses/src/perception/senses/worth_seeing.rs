//! Which characters are listed as targets. A distant one whom nobody looks out for is not, so that
//! a town of them costs sight nothing.

use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use super::{Disguise, Perceivable, Perceiver, PerceiverDef, trespass::Areas};
use crate::{
    defs::{DefName, Defs},
    faction::{Faction, Relations},
    sim::{LowDetail, Pose},
};

type Target = (&'static Pose, &'static Perceivable, &'static Faction);

#[derive(SystemParam)]
pub(super) struct WorthSeeing<'w, 's> {
    near: Query<'w, 's, Target, Without<LowDetail>>,
    far_in_disguise: Query<'w, 's, Target, (With<LowDetail>, With<Disguise>)>,
    far: Query<'w, 's, Target, (With<LowDetail>, Without<Disguise>)>,
    viewers: Query<'w, 's, (&'static Faction, &'static Perceiver)>,
    relations: Relations<'w, 's>,
    areas: Res<'w, Areas>,
    defs: Res<'w, Defs>,
}

impl WorthSeeing<'_, '_> {
    /// In no set order.
    pub fn for_each(&self, mut list: impl FnMut((&Pose, &Perceivable, &Faction))) {
        self.near.iter().for_each(&mut list);
        self.far_in_disguise.iter().for_each(&mut list);
        if self.far.is_empty() {
            return;
        }
        let (relations, senses) = (self.relations.table(), self.defs.of::<PerceiverDef>());
        let mut outlooks = SmallVec::<[(Faction, DefName); 8]>::new();
        self.viewers.iter().for_each(|(&faction, perceiver)| {
            if !outlooks.contains(&(faction, perceiver.def)) {
                outlooks.push((faction, perceiver.def));
            }
        });
        let mut known = SmallVec::<[(Faction, bool); 8]>::new();
        let mut is_sought = |(pose, _, &theirs): (&Pose, &Perceivable, &Faction)| {
            let seeks = |&(ours, def): &(Faction, DefName)| {
                senses.get(def).looks_out_for(relations.of_factions(ours, theirs))
            };
            let found = known.iter().find(|it| it.0 == theirs).map(|it| it.1);
            let by_faction = found.unwrap_or_else(|| {
                let is_sought = outlooks.iter().any(seeks);
                known.push((theirs, is_sought));
                is_sought
            });
            by_faction || !self.areas.is_empty() && self.areas.bar(pose.position(), theirs)
        };
        self.far.iter().for_each(|target| {
            if is_sought(target) {
                list(target);
            }
        });
        let mut singled_out: Vec<_> = relations.singled_out().collect();
        singled_out.sort_unstable();
        singled_out.dedup();
        self.far.iter_many(singled_out).filter(|target| !is_sought(*target)).for_each(list);
    }
}
