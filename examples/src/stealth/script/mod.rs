//! The scripted player. It has only a person's controls, though it knows where the guards are.

mod plan;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses::{prelude::*, senses::Known};
use serde::{Deserialize, Serialize};

pub use self::plan::Approach;
pub(super) use self::plan::PlanDef;
use self::plan::{Cue, Step};
use super::{
    Flags, HeistDef, KNOCK_OUT, SHOOT, THROW, USE,
    fight::{CHEST, Cosh},
    reach::{Reach, Use},
};
use crate::kit::{Intent, Layout, Player, Round, Story, Walk};

/// Metres within which a guard is near a place, and beyond which it is not about.
const NEAR: (f32, f32) = (4.0, 8.0);
/// Metres of height past which two places are on different storeys.
const STOREY: f32 = 2.0;
/// Seconds after which a step that does not wait for a cue is given up.
const PATIENCE: f32 = 40.0;
/// Metres a second gained each second by what is thrown.
const GRAVITY: f32 = 9.81;

/// How far the scripted player has got.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Script {
    step: usize,
    since: f32,
    walk: Walk,
}

impl Script {
    /// What it last said that it is doing.
    pub fn caption<'a>(&self, defs: &'a Defs, approach: Approach) -> &'a str {
        let said =
            PlanDef::steps(defs, approach).iter().take(self.step).rev().find_map(
                |step| match step {
                    Step::Say(caption) => Some(caption.as_str()),
                    _ => None,
                },
            );
        said.unwrap_or_default()
    }
}

/// All that the script looks at.
#[derive(SystemParam)]
pub(super) struct Scene<'w, 's> {
    player: Single<'w, 's, (Entity, &'static Player, &'static Transform)>,
    guards: Query<
        'w,
        's,
        (&'static Pose, &'static Machine<GuardState>, &'static Condition, &'static Memory),
    >,
    names: Query<'w, 's, &'static Name>,
    reach: Reach<'w, 's>,
    cosh: Cosh<'w, 's>,
    paths: Paths<'w, 's>,
    layout: Res<'w, Layout>,
    defs: Res<'w, Defs>,
}

pub(super) fn play(
    scene: Scene,
    (round, flags): (Res<Round>, Res<Flags>),
    (mut script, mut intent, mut story): (ResMut<Script>, ResMut<Intent>, ResMut<Story>),
) {
    let Some(step) = PlanDef::steps(&scene.defs, flags.plan).get(script.step) else { return };
    let (elapsed, intent) = (round.seconds() - script.since, &mut *intent);
    if let Some(attacker) =
        scene.attacker().filter(|_| !matches!(step, Step::Run(_) | Step::Use(_)))
    {
        scene.shoot_at(attacker, intent);
        return;
    }
    intent.crouch = step.is_crouched();
    intent.run = matches!(step, Step::Run(_));
    let mut next = script.step + 1;
    let done = match *step {
        Step::Say(ref caption) => {
            story.tell(format!("-- {caption}"));
            true
        }
        Step::Creep(place) | Step::Walk(place) | Step::Run(place) => {
            scene.go(scene.place(place), &mut script.walk, intent) || elapsed > PATIENCE
        }
        Step::Use(name) => scene.use_named(name.as_str(), intent) || elapsed > PATIENCE,
        Step::Throw(place) => scene.throw_at(scene.place(place), intent),
        Step::Watch(place, cue, most) | Step::Lurk(place, cue, most) => {
            intent.look_at(scene.eye(), scene.place(place) + CHEST);
            scene.holds(cue) || elapsed > most
        }
        Step::RetryUnless(cue, back) => {
            next = if scene.holds(cue) { next } else { script.step.saturating_sub(back) };
            true
        }
        Step::KnockOut => scene.knock_out(&mut script.walk, intent) || elapsed > PATIENCE,
        Step::Wound => {
            scene.nearest(|at| scene.in_view(at)).is_none_or(|at| scene.shoot_at(at, intent))
        }
    };
    if done {
        *script = Script { step: next, since: round.seconds(), walk: default() };
    }
}

impl Scene<'_, '_> {
    fn eye(&self) -> Vec3 {
        self.player.1.eye()
    }

    fn feet(&self) -> Vec3 {
        self.player.2.translation
    }

    fn place(&self, name: DefName) -> Vec3 {
        self.layout.marker(name.as_str()).map_or(self.feet(), |marker| marker.at)
    }

    fn in_view(&self, feet: Vec3) -> bool {
        self.paths.walls().solid_between(self.eye(), feet + CHEST).is_none()
    }

    /// The feet of the nearest guard who is up, among those that pass a test.
    fn nearest(&self, test: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let up = self.guards.iter().filter(|(pose, ..)| pose.is_up());
        up.map(|(pose, ..)| pose.position())
            .filter(|at| test(*at))
            .min_by(|a, b| a.distance(self.feet()).total_cmp(&b.distance(self.feet())))
    }

    fn attacker(&self) -> Option<Vec3> {
        let attacks = |at: Vec3| {
            self.guards.iter().any(|(pose, .., memory)| {
                pose.position() == at && memory.of(self.player.0).is_some_and(Known::in_sights)
            })
        };
        self.nearest(|at| attacks(at) && self.in_view(at))
    }

    fn holds(&self, cue: Cue) -> bool {
        let mut up = self.guards.iter().filter(|(pose, ..)| pose.is_up());
        let within = |pose: &Pose, place: DefName, metres: f32| {
            let offset = pose.position() - self.place(place);
            offset.y.abs() < STOREY && offset.length() < metres
        };
        match cue {
            Cue::Never => false,
            Cue::Someone(state) => up.any(|(_, machine, ..)| machine.state() == state),
            Cue::SomeoneAt(state, place) => up
                .any(|(pose, machine, ..)| machine.state() == state && within(pose, place, NEAR.0)),
            Cue::AllCalm => up.all(|(_, machine, condition, _)| {
                machine.state() == GuardState::Routine && *condition == Condition::Healthy
            }),
            Cue::Deserted(place) => !up.any(|(pose, ..)| within(pose, place, NEAR.0)),
            Cue::LoneGuardAt(place) => {
                let mut about = up.filter(|(pose, ..)| within(pose, place, NEAR.1));
                let arriving = about.next().is_some_and(|(pose, machine, ..)| {
                    let closing = pose.velocity().dot(self.place(place) - pose.position()) > 0.0;
                    machine.state() == GuardState::Routine && closing && within(pose, place, NEAR.0)
                });
                arriving && about.next().is_none()
            }
        }
    }

    /// Walks, and opens any door that it comes to. True once there.
    fn go(&self, goal: Vec3, walk: &mut Walk, intent: &mut Intent) -> bool {
        let arrived = walk.to(goal, self.feet(), &self.paths, intent);
        let reach = HeistDef::of(&self.defs).reach;
        let ahead = Vec3::new(intent.walk.x, 0.0, intent.walk.y) * reach;
        let obstacle = self.paths.walls().solid_between(self.eye(), self.eye() + ahead);
        let door = self.reach.usable().find(|it| Some(it.0) == obstacle && it.1 == Use::Open);
        match door {
            Some((door, _, at)) => {
                intent.look_at(self.eye(), at);
                if self.reach.focus() == Some((door, Use::Open)) {
                    intent.press(USE);
                }
            }
            None => walk.look_ahead(self.eye(), intent),
        }
        arrived
    }

    fn use_named(&self, name: &str, intent: &mut Intent) -> bool {
        let named = |thing: Entity| self.names.get(thing).is_ok_and(|it| it.as_str() == name);
        let things = self.reach.usable().filter(|(thing, ..)| named(*thing));
        let nearest =
            things.min_by(|a, b| a.2.distance(self.eye()).total_cmp(&b.2.distance(self.eye())));
        let Some((thing, usage, at)) = nearest else { return true };
        let ready = intent.look_at(self.eye(), at) && self.reach.focus() == Some((thing, usage));
        press_if(ready, USE, intent)
    }

    fn throw_at(&self, target: Vec3, intent: &mut Intent) -> bool {
        let (offset, speed) = (target - self.eye(), HeistDef::of(&self.defs).throw_speed);
        // The lower of the two arcs that reach it, or the longest arc if none does.
        let reach = speed * speed / GRAVITY;
        let spare = reach * reach - offset.xz().length_squared() - 2.0 * offset.y * reach;
        let aim = self.eye() + offset.with_y(reach - spare.max(0.0).sqrt());
        let ready = intent.look_at(self.eye(), aim) && self.is_steady_on(aim);
        press_if(ready && self.player.1.crouch() == 0.0, THROW, intent)
    }

    fn shoot_at(&self, feet: Vec3, intent: &mut Intent) -> bool {
        intent.look_at(self.eye(), feet + CHEST);
        press_if(self.is_steady_on(feet + CHEST), SHOOT, intent)
    }

    /// Whether the body has caught up with the intent, which it does a tick later.
    fn is_steady_on(&self, point: Vec3) -> bool {
        const WOBBLE: f32 = 0.15;
        let offset = point - self.eye();
        (self.player.1.aim() * offset.length()).distance(offset) < WOBBLE
    }

    fn knock_out(&self, walk: &mut Walk, intent: &mut Intent) -> bool {
        let Some(guard) = self.nearest(|_| true) else { return true };
        walk.to(guard, self.feet(), &self.paths, intent);
        intent.look_at(self.eye(), guard + CHEST);
        press_if(self.cosh.victim().is_some(), KNOCK_OUT, intent)
    }
}

fn press_if(ready: bool, action: &str, intent: &mut Intent) -> bool {
    if ready {
        intent.press(action);
    }
    ready
}
