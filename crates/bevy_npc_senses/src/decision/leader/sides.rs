//! Who is whose enemy, where a companion is concerned.

use bevy::prelude::*;

use super::{CompanionSettings, Leader};
use crate::{
    faction::{OpinionIndex, Relation, Relations},
    senses::{Memory, Perceivable},
    sim::{Neighbours, Pose, Who},
};

pub(super) fn take_sides(
    companions: Query<(&Pose, &Leader)>,
    others: Query<(Entity, &Memory, Has<Perceivable>)>,
    (neighbours, settings): (Res<Neighbours>, Res<CompanionSettings>),
    mut relations: ParamSet<(Relations, ResMut<OpinionIndex>)>,
    mut commands: Commands,
) {
    let mut opinions = Vec::new();
    for (pose, leader) in &companions {
        let (me, Some(Who { entity: led_by, .. })) = (pose.who().entity, leader.who) else {
            continue;
        };
        opinions.extend([((me, led_by), Relation::Friendly), ((led_by, me), Relation::Friendly)]);
        let near = neighbours.within(pose.position(), settings.range).map(|it| it.who.entity);
        let relations = relations.p0();
        for (enemy, memory, is_perceivable) in others.iter_many(near) {
            if enemy == me || relations.between(enemy, led_by) != Some(Relation::Hostile) {
                continue;
            }
            let is_alerted =
                [led_by, me].iter().any(|it| memory.of(*it).is_some_and(|known| known.is_threat));
            let regard = if is_alerted || !leader.is_ignored {
                Relation::Hostile
            } else {
                Relation::Neutral
            };
            opinions.extend([((me, enemy), Relation::Hostile), ((enemy, me), regard)]);
            // Guards are no targets by default, as nobody else looks out for them.
            if !is_perceivable {
                commands.entity(enemy).try_insert_if_new(Perceivable::default());
            }
        }
    }
    let mut index = relations.p1();
    for (pair, relation) in opinions {
        index.relations.entry(pair).or_insert(relation);
    }
}
