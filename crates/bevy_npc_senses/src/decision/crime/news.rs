//! How a crime comes to be known: by sight, from a call or a cry, or in talk.

use bevy::prelude::*;

use super::{
    CrimeDef, Holding, Offence, Witness, Witnessed,
    witness::{Stance, warns},
};
use crate::{
    brain::BrainState,
    defs::Defs,
    faction::{Faction, OpinionIndex, Party, Relation, RelationTable, Relations},
    interest::{EmitInterest, Interest, InterestPoint},
    senses::{Deed, Deeds, Memory, Sense, SightChecks, Stimulus, Targets},
    sim::{LowDetail, Neighbours, Pose, SimIndex, Simulation, Who},
};

/// Has everyone look at those who are committing a crime, or are wanted for one.
pub(super) fn point_out(
    (mut holders, poses): (Query<(&Pose, &mut Holding)>, Query<&Pose>),
    (defs, index, living): (Res<Defs>, Res<OpinionIndex>, Res<SimIndex>),
    (mut deeds, mut targets): (ResMut<Deeds>, ResMut<Targets>),
    mut commands: Commands,
) {
    let defs = defs.of::<CrimeDef>();
    deeds
        .under_way
        .retain(|deed| defs.require(deed.kind).is_some_and(|def| deed.age <= def.seen_for));
    for (holder, mut held) in holders.iter_mut().sort_by_key::<&Pose, _>(|it| it.id()) {
        living.follow(&mut held.bypass_change_detection().0);
        if let Some(held) = poses.get(held.0.entity).ok().filter(|_| holder.is_up()) {
            let kind = if held.has_fallen() { "carrying_body" } else { "hostage_taking" };
            deeds.renew(kind.into(), holder.who(), Some(held.who()));
        }
    }
    let culprits = deeds.under_way.iter().map(|deed| deed.culprit.entity);
    poses
        .iter_many(culprits.clone().chain(index.offences.keys().map(|it| it.1)))
        .for_each(|it| targets.point_out(it));
    // One in low detail may be no target.
    culprits.for_each(|culprit| {
        _ = commands.get_entity(culprit).map(|mut it| _ = it.try_remove::<LowDetail>())
    });
}

pub(super) struct News {
    hearer: Who,
    offence: Offence,
    /// Whether it sees the culprit now.
    is_seen: bool,
    /// Whether it comes with a cry for help, which must not start a fight over a small matter.
    is_cried: bool,
}

/// Whether a character holds a crime against its culprit.
fn minds(
    me: Party,
    offence: &Offence,
    party: impl Fn(Who) -> Option<Party>,
    relations: RelationTable,
    defs: &Defs,
) -> bool {
    let regard = |who: Who| party(who).map(|other| relations.regard(me, other));
    !defs.of::<CrimeDef>().get(offence.kind).ignored_by.contains(&me.faction.0)
        && regard(offence.culprit).is_some_and(|it| it != Relation::Friendly)
        && offence.victim.and_then(regard) != Some(Relation::Hostile)
}

pub(super) fn gather(
    viewers: Query<(&Pose, &Faction, &SightChecks), Without<LowDetail>>,
    (characters, points): (Query<(&Pose, &Faction)>, Query<&InterestPoint>),
    witnesses: Query<(&Witness, Option<&BrainState>)>,
    (defs, sim, living, relations): (Res<Defs>, Res<Simulation>, Res<SimIndex>, Relations),
    mut deeds: ResMut<Deeds>,
) -> Vec<News> {
    let (mut news, relations) = (Vec::new(), relations.table());
    let party = |who: Who| {
        characters.get(who.entity).ok().map(|(_, &faction)| Party { entity: who.entity, faction })
    };
    for deed in &mut deeds.under_way {
        let Deed { number, kind, culprit, victim, age } = *deed;
        deed.age += sim.dt();
        let Ok((pose, side)) = characters.get(culprit.entity) else { continue };
        let (position, time) = (pose.position(), sim.now() - f64::from(age));
        let offence = Offence {
            kind,
            culprit,
            position,
            time,
            told_by: None,
            warned_at: None,
            number,
            victim,
            coat: 0,
            is_defiant: false,
        };
        for (pose, faction, checks) in &viewers {
            let Some(view) = checks.view_of(culprit) else { continue };
            let coat = view.guise.map_or(0, |guise| guise.coat);
            // What a plain enemy does is no news.
            if coat != 0 || relations.of_factions(*faction, *side) != Relation::Hostile {
                news.push(News {
                    hearer: pose.who(),
                    offence: Offence { coat, ..offence.clone() },
                    is_seen: true,
                    is_cried: false,
                });
            }
        }
        let victim = victim.filter(|_| age == 0.0 && defs.of::<CrimeDef>().get(kind).victim_knows);
        let victim = victim.filter(|it| {
            characters.get(it.entity).is_ok_and(|(pose, ours)| {
                pose.is_up() && relations.of_factions(*ours, *side) != Relation::Hostile
            })
        });
        news.extend(victim.map(|hearer| News { hearer, offence, is_seen: false, is_cried: false }));
    }
    for point in points.iter().filter(|point| point.report().is_some()) {
        let Some((teller, (witness, brain))) =
            point.culprit().and_then(|it| Some((it, witnesses.get(it.entity).ok()?)))
        else {
            continue;
        };
        let told_by = characters.get(teller.entity).ok().map(|(pose, _)| pose.who());
        let hearers =
            point.sensed_by().filter_map(|id| Some(Who { id, entity: living.entity(id)? }));
        let friends = hearers.filter(|it| {
            Some(*it) != told_by
                && party(*it).is_some_and(|it| relations.regard(it, teller) == Relation::Friendly)
        });
        for hearer in friends {
            news.extend(witness.iter().map(|it| News {
                hearer,
                offence: Offence { told_by, ..it.clone() },
                is_seen: false,
                is_cried: !warns(brain),
            }));
        }
    }
    news.retain(|it| {
        party(it.hearer).is_some_and(|me| minds(me, &it.offence, party, relations, &defs))
    });
    news.sort_by_key(|it| (it.hearer, it.offence.number, !it.is_seen, it.offence.told_by));
    news
}

pub(super) fn take_in(In(news): In<Vec<News>>, mut commands: Commands) {
    if !news.is_empty() {
        commands.queue(|world: &mut World| news.into_iter().for_each(|it| _ = learn(world, it)));
    }
}

fn learn(world: &mut World, News { hearer, offence, is_seen, is_cried }: News) -> Option<()> {
    let (Offence { kind, culprit, position, coat, told_by, .. }, now) =
        (offence.clone(), world.resource::<Simulation>().now());
    let (side, def) = (
        *world.get::<Faction>(culprit.entity)?,
        world.resource::<Defs>().of::<CrimeDef>().get(kind).clone(),
    );
    let mut character =
        world.get_entity_mut(hearer.entity).ok().filter(|it| it.contains::<Memory>())?;
    let is_new = character.entry::<Witness>().or_default().get_mut().learn(offence, &def);
    let stance = character.get::<Witness>()?.stance(
        culprit,
        character.get(),
        character.resource::<Defs>().of(),
    );
    let mut memory = character.get_mut::<Memory>()?;
    if coat != 0 {
        memory.see_through(culprit, side, coat);
    }
    match stance {
        Stance::Enemy if is_seen => {
            let sight =
                Stimulus::new(Some(culprit.entity), position, Sense::Sight).with_awareness(1.0);
            memory.sense(Stimulus { coat, ..sight });
        }
        Stance::Warns(kind) if is_seen => {
            let impression = memory.impression(culprit, side);
            (impression.crime, impression.trespass, impression.is_excused) =
                (Some(kind), 1.0, false);
            (impression.position, impression.seen_at) = (position, now);
        }
        Stance::Warns(_) | Stance::HasWarned if is_cried => {
            memory
                .pending
                .retain(|it| it.sense != Sense::Report || it.target != Some(culprit.entity));
        }
        _ => {}
    }
    stance.note((hearer.entity, culprit.entity), &mut world.resource_mut());
    if is_new {
        world.write_message(Witnessed {
            witness: hearer.entity,
            culprit: culprit.entity,
            kind,
            told_by: told_by.map(|it| it.entity),
        });
        if let Some(report) = def.report.filter(|_| is_cried && matches!(stance, Stance::Warns(_)))
        {
            world.commands().emit(Interest::at(report, position).told_to(hearer.entity));
            world.flush();
        }
    }
    Some(())
}

/// One character tells another of the crimes that it knows of, and of the disguises that it has seen through.
pub(crate) fn pass_on(
    In((teller, hearer)): In<(Who, Who)>,
    (witnesses, factions): (Query<&Witness>, Query<&Faction>),
    mut memories: Query<&mut Memory>,
    (defs, relations): (Res<Defs>, Relations),
    commands: Commands,
) {
    if let Ok([teller, mut hearer]) = memories.get_many_mut([teller.entity, hearer.entity]) {
        let blown = teller.impressions.iter().filter(|it| it.blown != 0);
        blown.for_each(|it| hearer.see_through(it.who, it.seems, it.blown));
    }
    let party =
        |who: Who| Some(Party { entity: who.entity, faction: *factions.get(who.entity).ok()? });
    let known = witnesses.get(teller.entity).into_iter().flat_map(Witness::iter);
    let known = known.filter(|it| {
        party(hearer).is_some_and(|me| minds(me, it, party, relations.table(), &defs))
    });
    let news = known.map(|it| News {
        hearer,
        offence: Offence { told_by: Some(teller), ..it.clone() },
        is_seen: false,
        is_cried: false,
    });
    take_in(In(news.collect()), commands);
}

/// Has a guard, and those near it, count a culprit as warned.
pub fn give_warning(
    In((guard, culprit)): In<(Entity, Entity)>,
    mut witnesses: Query<(&mut Witness, &mut Memory, &Pose)>,
    (neighbours, defs, sim): (Res<Neighbours>, Res<Defs>, Res<Simulation>),
) {
    let Ok((witness, _, pose)) = witnesses.get(guard) else { return };
    let known = witness.iter().filter(|it| it.culprit.entity == culprit);
    let radius =
        known.map(|it| defs.of::<CrimeDef>().get(it.kind).warning_radius).fold(0.0, f32::max);
    for near in neighbours.within(pose.position(), radius) {
        let Ok((mut witness, mut memory, _)) = witnesses.get_mut(near.who.entity) else { continue };
        for offence in witness.0.iter_mut().filter(|it| it.culprit.entity == culprit) {
            offence.warned_at.get_or_insert(sim.now());
        }
        let impressions = memory
            .impressions
            .iter_mut()
            .filter(|it| it.who.entity == culprit && it.crime.is_some());
        impressions.for_each(|it| (it.crime, it.trespass) = (None, 0.0));
    }
}
