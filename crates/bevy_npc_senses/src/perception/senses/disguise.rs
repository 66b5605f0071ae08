//! Coats that make their wearer seem to be of another faction.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Memory, Perceivable, Sense, SensesPlugin, SightSet, Targets};
use crate::{
    annotate::{Annotate, Annotations},
    defs::{DefName, Defs},
    faction::{Faction, FactionDef},
    interest::{InterestDef, InterestPoint},
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, PluginNeeds, Pose, Simulation},
};

/// Metres from where a hit came from within which a wearer is taken to have dealt it.
const AT_THE_SPOT: f32 = 1.5;

/// Whoever sees the wearer takes it for one of this faction, until the disguise is blown for them.
/// Inserting it again, or changing the faction, is putting on another.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceivable)]
pub struct Disguise {
    /// The name of the faction.
    pub faction: DefName,
    #[reflect(ignore)]
    worn: Option<Guise>,
    #[reflect(ignore)]
    is_attacking: bool,
}

impl Disguise {
    /// The coat of this faction.
    pub fn of(faction: impl Into<DefName>) -> Self {
        Self { faction: faction.into(), ..default() }
    }

    /// Blows it for whoever is looking, as for a knock-out or a theft. Shots that are the wearer's
    /// doing, and hits told to [`Memory::hurt_from`], do so by themselves.
    pub fn give_away(&mut self) {
        self.is_attacking = true;
    }
}

/// What a disguise shows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Guise {
    pub faction: Faction,
    /// The tick on which it was put on, which tells it from any other of the wearer's.
    pub coat: u64,
    pub attacked_at: Option<f64>,
}

/// [`Disguise`]. Without it, a coat fools nobody.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct DisguisePlugin {}

impl Plugin for DisguisePlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().withdraws::<Disguise>() {
            return;
        }
        app.register_type::<Disguise>()
            .save_component::<Disguise>("npc_disguise")
            .add_systems(Annotate, annotate)
            .add_to_step(
                NpcStage::Sense,
                dress.in_set(SightSet::Describe).run_if(any_with_component::<Disguise>),
            );
    }
}

fn dress(
    mut wearers: Query<(&Pose, &mut Disguise)>,
    (points, memories): (Query<&InterestPoint>, Query<&Memory>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut targets: ResMut<Targets>,
) {
    for (pose, mut disguise) in &mut wearers {
        let (who, faction) = (pose.who(), Faction(disguise.faction));
        if defs.of::<FactionDef>().require(faction.0).is_none() {
            continue;
        }
        let has_fired = points.iter().any(|point| {
            point.is_new(&sim)
                && point.is_made_by(who)
                && defs.of::<InterestDef>().get(point.def()).starts_combat
        });
        let mut news = memories.iter().flat_map(|memory| &memory.pending);
        let has_hit = news.any(|it| {
            let is_there = || it.position.xz().distance(pose.position().xz()) < AT_THE_SPOT;
            it.sense == Sense::Damage && it.target.map_or_else(is_there, |it| it == who.entity)
        });
        let new = Guise { faction, coat: sim.tick(), attacked_at: None };
        let mut guise = disguise.worn.filter(|worn| worn.faction == faction).unwrap_or(new);
        if std::mem::take(&mut disguise.is_attacking) || has_fired || has_hit {
            guise.attacked_at = Some(sim.now());
        }
        disguise.worn = Some(guise);
        if let Some(index) = targets.index_at(who.entity, pose.position()) {
            targets.get_mut(index).guise = Some(guise);
        }
    }
}

fn annotate(
    wearers: Query<(&Pose, &Disguise, Option<&Name>)>,
    observers: Query<(Entity, &Memory)>,
    mut notes: ResMut<Annotations>,
) {
    for (pose, disguise, name) in &wearers {
        let (wearer, name) = (pose.who().entity, name.map_or("someone", Name::as_str));
        let words = format!("disguised as {:?}", disguise.faction);
        notes.text(pose.position() + Vec3::Y * 2.0, words, [196, 181, 253, 255]);
        for (observer, memory) in &observers {
            match memory.impression_of(wearer) {
                Some(it) if it.is_fooled() => {
                    let (seems, doubt) = (it.seems.0, it.scrutiny * 100.0);
                    let line =
                        format!("Takes {name:?} for one of {seems:?}, with {doubt:.0}% doubt");
                    notes.line(observer, line);
                }
                Some(it) if it.blown != 0 => {
                    notes.line(observer, format_args!("Knows {name:?} in that coat"));
                }
                _ => {}
            }
        }
    }
}
