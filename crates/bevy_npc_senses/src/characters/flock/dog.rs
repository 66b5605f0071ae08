//! The dog. It has no state machine: its errand is a short script, run from top to bottom.

use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{DogDef, Wolf, body};
use crate::{
    annotate::Annotations,
    defs::{DefName, Defs},
    faction::Faction,
    interest::{EmitInterest, Interest},
    navigation::{NavAgent, NavSettings, NavStatus, Navigation},
    senses::{Alertness, Memory, Perceiver, Sense},
    sim::{Pose, Simulation, Who},
};

/// Someone who can send a dog, one at a time.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose)]
pub struct DogHandler {
    /// The name of its dog's [`DogDef`].
    pub def: DefName,
    order: Option<Vec3>,
    out: bool,
}

impl Default for DogHandler {
    fn default() -> Self {
        Self::from_def("dog")
    }
}

impl DogHandler {
    /// The handler of a dog as the [`DogDef`] of this name describes it. `"dog"` is built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), order: None, out: false }
    }

    /// Sends the dog to sniff round a place; it appears on the next tick. False, and nothing
    /// happens, if it is already out or the place is not a number.
    pub fn send(&mut self, place: Vec3) -> bool {
        let sent = self.is_ready() && place.is_finite();
        if sent {
            self.order = Some(place);
        }
        sent
    }

    /// Whether the dog is home.
    pub fn is_ready(&self) -> bool {
        !self.out && self.order.is_none()
    }
}

/// A dog on an errand. The library spawns and despawns it; give it a model when this is added.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(NavAgent = body::legs(), Perceiver = body::ears(), Faction)]
#[component(on_add = body::side_with_animals)]
pub struct Dog {
    /// The name of its [`DogDef`].
    pub def: DefName,
    handler: Who,
    place: Vec3,
    /// Seconds on its way out, at the place, and on its way back. Each starts when it gets that far.
    outward: f32,
    sniffing: Option<f32>,
    homeward: Option<f32>,
    quarry: Option<Who>,
    /// Seconds until it may bark again.
    hush: f32,
}

impl Dog {
    /// Who sent it.
    pub fn handler(&self) -> Entity {
        self.handler.entity
    }

    /// Where it was sent.
    pub fn place(&self) -> Vec3 {
        self.place
    }

    /// Whether it is at that place or after a wolf, rather than on its way out or back.
    pub fn is_sniffing(&self) -> bool {
        self.sniffing.is_some() && !self.is_returning()
    }

    /// Whether it is on its way back.
    pub fn is_returning(&self) -> bool {
        self.homeward.is_some()
    }

    /// Whether it has found a wolf on this errand.
    pub fn has_found(&self) -> bool {
        self.quarry.is_some()
    }

    /// The wolf that it is following.
    pub fn quarry(&self) -> Option<Entity> {
        self.quarry.filter(|_| !self.is_returning()).map(|wolf| wolf.entity)
    }
}

/// A step of a dog's errand, for sounds and the screen.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct DogReport {
    /// The dog.
    pub dog: Entity,
    /// Who sent it.
    pub handler: Entity,
    /// What happened.
    pub news: DogNews,
}

/// What a dog has just done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DogNews {
    /// It has got to the place, and starts to sniff.
    Arrived,
    /// It cannot get to the place, and turns back.
    Unreachable,
    /// It has revealed this wolf.
    Found(Entity),
    /// It barks at its wolf.
    Barked,
    /// It has run out of patience, or its wolf is dead, and it turns back.
    TurnedBack,
    /// It is as near home as it can get, and is despawned.
    Left,
}

/// Spawns the dogs that have been sent for.
pub(super) fn let_out(
    mut handlers: Query<(&Pose, &mut DogHandler)>,
    dogs: Query<&Dog>,
    (navigation, settings, defs): (Res<Navigation>, Res<NavSettings>, Res<Defs>),
    mut commands: Commands,
) {
    // Counted afresh, as the game may have despawned a dog.
    handlers.iter_mut().for_each(|(_, mut handler)| handler.out = false);
    for dog in &dogs {
        if let Ok((_, mut handler)) = handlers.get_mut(dog.handler.entity) {
            handler.out = true;
        }
    }
    let mut senders: Vec<_> =
        handlers.iter_mut().filter(|(pose, it)| it.order.is_some() && pose.is_active()).collect();
    senders.sort_by_key(|(pose, _)| pose.id());
    for (pose, mut handler) in senders {
        let Some(place) = handler.order.take() else { continue };
        handler.out = true;
        // A handler may be a camera, or up a tower.
        let (def, reach) = (defs.of::<DogDef>().get(handler.def), settings.approach_reach);
        let mesh = navigation.mesh_for(&NavAgent::sized(def.radius, def.height));
        let ground = mesh.and_then(|mesh| mesh.locate(pose.position(), reach, reach));
        let start = ground.map_or(pose.position(), |ground| ground.position);
        commands.spawn((
            Name::new("dog"),
            Transform::from_translation(start).looking_to((place - start).with_y(0.0), Vec3::Y),
            Dog {
                def: handler.def,
                handler: pose.who(),
                place,
                outward: 0.0,
                sniffing: None,
                homeward: None,
                quarry: None,
                hush: 0.0,
            },
        ));
    }
}

struct Errand<'a> {
    pose: &'a Pose,
    dog: &'a mut Dog,
    agent: &'a mut NavAgent,
    memory: &'a Memory,
    def: &'a DogDef,
    navigation: &'a Navigation,
    sim: &'a Simulation,
}

impl Errand<'_> {
    /// One tick of the script. `home` is where the handler is now.
    fn run(&mut self, home: Vec3) -> Option<DogNews> {
        let dt = self.sim.dt();
        if let Some(seconds) = &mut self.dog.homeward {
            *seconds += dt;
            let late = *seconds > self.def.walk_timeout;
            self.agent.go_near(home, self.def.heel_distance, self.def.run_speed);
            return (late || self.agent.status().is_over()).then_some(DogNews::Left);
        }
        let Some(seconds) = &mut self.dog.sniffing else { return self.go_out() };
        *seconds += dt;
        if *seconds >= self.def.patience {
            return self.turn_back(DogNews::TurnedBack);
        }
        match self.dog.quarry {
            None => self.sniff_about(),
            Some(wolf) => self.follow(wolf),
        }
    }

    fn go_out(&mut self) -> Option<DogNews> {
        self.dog.outward += self.sim.dt();
        self.agent.go_to(self.dog.place, self.def.run_speed);
        if !self.agent.status().is_over() && self.dog.outward <= self.def.walk_timeout {
            return None;
        }
        let short_by = self.pose.position().distance(self.dog.place);
        if self.agent.status() != NavStatus::Arrived && short_by > self.def.search_radius {
            return self.turn_back(DogNews::Unreachable);
        }
        self.dog.sniffing = Some(0.0);
        Some(DogNews::Arrived)
    }

    fn sniff_about(&mut self) -> Option<DogNews> {
        let scents = self.memory.iter().filter(|known| known.sense == Sense::Smell);
        let strongest = scents.min_by(|a, b| b.awareness.total_cmp(&a.awareness));
        if let Some(wolf) = strongest.filter(|it| it.alertness == Alertness::Alerted) {
            self.dog.quarry = wolf.who;
            return wolf.entity().map(DogNews::Found);
        }
        if let Some(whiff) = strongest.filter(|known| known.alertness == Alertness::Suspicious) {
            self.agent.go_near(whiff.position, self.def.follow_distance, self.def.sniff_speed);
        } else if self.agent.status().is_over() {
            let (mesh, own) = self.navigation.mesh_for(self.agent).zip(self.agent.place())?;
            let mut rng = self.sim.rng(self.pose.id(), "sniff");
            let offset = Vec2::from_angle(rng.random::<f32>() * TAU)
                * (self.def.search_radius * rng.random::<f32>().sqrt());
            let step = self.dog.place.xz() + offset - own.position.xz();
            let goal = mesh.slide(own, step, &self.navigation.open_doors());
            self.agent.stop();
            self.agent.go_to(goal.position, self.def.sniff_speed);
        }
        None
    }

    fn follow(&mut self, wolf: Who) -> Option<DogNews> {
        let Some(known) = self.memory.of(wolf.entity) else {
            return self.turn_back(DogNews::TurnedBack);
        };
        self.agent.go_near(known.position, self.def.follow_distance, self.def.run_speed);
        let standing = self.agent.status().is_over();
        self.agent.face(standing.then(|| known.position - self.pose.position()));
        self.dog.hush -= self.sim.dt();
        (self.dog.hush <= 0.0).then(|| {
            self.dog.hush = self.def.bark_interval;
            DogNews::Barked
        })
    }

    fn turn_back(&mut self, news: DogNews) -> Option<DogNews> {
        self.dog.homeward = Some(0.0);
        self.agent.stop();
        self.agent.face(None);
        Some(news)
    }
}

pub(super) fn run_errands(
    mut dogs: Query<(&Pose, &mut Dog, &mut NavAgent, &Memory)>,
    mut wolves: Query<&mut Wolf>,
    handlers: Query<&Pose, With<DogHandler>>,
    (navigation, defs, sim): (Res<Navigation>, Res<Defs>, Res<Simulation>),
    mut reports: MessageWriter<DogReport>,
    mut commands: Commands,
) {
    let active = dogs.iter_mut().sort_by_key::<&Pose, _>(|pose| pose.id());
    for (pose, mut dog, mut agent, memory) in active.filter(|(pose, ..)| pose.is_active()) {
        let (entity, handler) = (pose.who().entity, dog.handler());
        let def = defs.of::<DogDef>().get(dog.def);
        let (dog, agent, navigation, sim) = (&mut *dog, &mut *agent, &*navigation, &*sim);
        let news = match handlers.get(handler) {
            Ok(home) => {
                Errand { pose, dog, agent, memory, def, navigation, sim }.run(home.position())
            }
            Err(_) => Some(DogNews::Left),
        };
        let Some(news) = news else { continue };
        match (news, def.bark) {
            (DogNews::Found(wolf), _) => _ = wolves.get_mut(wolf).map(|mut it| it.go_berserk()),
            (DogNews::Barked, Some(bark)) => _ = commands.emit(Interest::on(bark, entity)),
            (DogNews::Left, _) => commands.entity(entity).try_despawn(),
            _ => {}
        }
        reports.write(DogReport { dog: entity, handler, news });
    }
}

pub(super) fn annotate(dogs: Query<(Entity, &Dog)>, mut notes: ResMut<Annotations>) {
    for (entity, dog) in &dogs {
        let (step, why) = match dog {
            _ if dog.is_returning() => ("Return", "its errand is over"),
            _ if dog.has_found() => ("Follow", "it has found a wolf"),
            _ if dog.is_sniffing() => ("Sniff", "it has got to the place"),
            _ => ("Run", "it was sent"),
        };
        notes.lane(entity, "dog", step, why);
    }
}
