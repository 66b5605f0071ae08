//! Crimes as the game tells of them, while they can still be seen.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    defs::DefName,
    navigation::StolenKeys,
    sim::{Pose, Problems, Who},
};

/// Something that a character does, and that those who see it hold against it.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "wanted level")]
pub struct Crime {
    kind: DefName,
    culprit: Entity,
    victim: Option<Entity>,
}

impl Crime {
    /// `kind` names a [`CrimeDef`](crate::crime::CrimeDef), such as `"attack"` or `"theft"`.
    pub fn new(kind: impl Into<DefName>, culprit: Entity) -> Self {
        Self { kind: kind.into(), culprit, victim: None }
    }

    /// Names the victim. Nobody minds what is done to an enemy of theirs.
    pub fn against(self, victim: Entity) -> Self {
        Self { victim: Some(victim), ..self }
    }

    fn begin(self, world: &mut World) {
        let who = |entity| {
            world.get::<Pose>(entity)?;
            Some(Who { id: *world.get(entity)?, entity })
        };
        let (culprit, victim) = (who(self.culprit), self.victim.and_then(who));
        let mistake = match (culprit, world.get_resource_mut::<Deeds>()) {
            (Some(culprit), Some(mut deeds)) => return deeds.renew(self.kind, culprit, victim),
            (None, _) => "the culprit of a crime must be a character: give it a `Perceivable`",
            (_, None) => "nobody witnesses a crime without `CrimePlugin`: add it",
        };
        if world.get_entity(self.culprit).is_ok() {
            world.get_resource_or_init::<Problems>().report(mistake);
        }
    }
}

/// Adds crimes to `Commands`.
pub trait CommitCrime {
    /// Whoever sees the culprit in the next moment is a witness. For a crime that goes on, call it on each tick.
    fn commit_crime(&mut self, crime: Crime);

    /// A theft of a key. The victim believes that it has the key until it comes to a door that needs it.
    fn pick_pocket(&mut self, thief: Entity, victim: Entity, key: impl Into<DefName>);
}

impl CommitCrime for Commands<'_, '_> {
    fn commit_crime(&mut self, crime: Crime) {
        self.queue(move |world: &mut World| crime.begin(world));
    }

    fn pick_pocket(&mut self, thief: Entity, victim: Entity, key: impl Into<DefName>) {
        let key = key.into();
        self.queue(move |world: &mut World| {
            if let Ok(mut victim) = world.get_entity_mut(victim) {
                victim.entry::<StolenKeys>().or_default().get_mut().0.push(key);
            }
        });
        self.commit_crime(Crime::new("theft", thief).against(victim));
    }
}

/// On a character who has hold of another. Moving that other is up to the game.
///
/// With one who is down or dead, this is the crime `"carrying_body"`. With one who is up, it is
/// `"hostage_taking"`, and only the hostage's enemies attack the holder.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[require(Pose)]
#[doc(alias = "hostage", alias = "human shield", alias = "carry")]
pub struct Holding(pub Who);

/// The crimes that can be seen now.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Deeds {
    pub under_way: Vec<Deed>,
    last_number: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Deed {
    /// Tells it from every other.
    pub number: u64,
    pub kind: DefName,
    pub culprit: Who,
    pub victim: Option<Who>,
    /// Seconds since it was last done.
    pub age: f32,
}

impl Deeds {
    /// The same again, while it can still be seen, is one crime that goes on.
    pub fn renew(&mut self, kind: DefName, culprit: Who, victim: Option<Who>) {
        let is_same = |it: &&mut Deed| (it.kind, it.culprit, it.victim) == (kind, culprit, victim);
        match self.under_way.iter_mut().find(is_same) {
            Some(deed) => deed.age = 0.0,
            None => {
                self.last_number += 1;
                self.under_way.push(Deed {
                    number: self.last_number,
                    kind,
                    culprit,
                    victim,
                    age: 0.0,
                });
            }
        }
    }
}
