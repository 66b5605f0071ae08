//! The scripted officer. He fights from the level's posts in turn, then mops up.

use bevy::{math::FloatOrd, prelude::*};
use bevy_npc_senses::{cover::Gunman, prelude::*, senses::Eye, walls::SightLine};

use super::{Objective, Officer, RELOAD, RaidDef, SHOOT, THROW, gunfire::Loot};
use crate::kit::{Aim, Intent, Layout, Player, Round, Walk};

/// The share of sight below which he does not see a target through smoke.
const FAINTEST: f32 = 0.1;
/// The shares of the way from a gunman's feet to his eye that are tried as marks: chest, then head.
const MARKS: [f32; 2] = [0.8, 1.0];

#[derive(Resource, Default)]
pub(super) struct Script {
    /// What he is up to.
    pub caption: &'static str,
    post: usize,
    walk: Walk,
    /// Whether he has thrown the smoke for this post.
    screened: bool,
    /// Seconds at this post without a target.
    quiet: f32,
    /// Whom he aims at, and for how many seconds he has.
    target: Option<(Entity, f32)>,
}

pub(super) fn begin(mut commands: Commands) {
    commands.insert_resource(Script::default());
}

pub(super) fn play(
    officer: Single<(Entity, &Transform, &Player, &Officer)>,
    gunmen: Query<(&Pose, &Eye, Has<Loot>), With<Gunman>>,
    objectives: Query<(&Transform, &Objective)>,
    (aim, paths): (Aim, Paths),
    (layout, defs, round, time): (Res<Layout>, Res<Defs>, Res<Round>, Res<Time>),
    (mut script, mut intent): (ResMut<Script>, ResMut<Intent>),
) {
    let ((me, body, player, officer), def) = (*officer, RaidDef::of(&defs));
    let (script, feet, eye) = (&mut *script, body.translation, player.eye());
    let has_rounds = officer.loaded + officer.spare > 0;

    let in_view = gunmen.iter().filter(|(pose, ..)| pose.is_up() && has_rounds).filter_map(
        |(pose, head, _)| {
            let gunman = pose.who().entity;
            let shows = |&mark: &Vec3| {
                let line = paths.walls().sight(eye, mark, &[], |_| true);
                matches!(line, SightLine::Clear(clarity) if clarity >= FAINTEST)
                    && aim.trace(me, eye, mark - eye, def.bullet_range).character == Some(gunman)
            };
            let mark = MARKS
                .map(|share| head.feet().lerp(head.position(), share))
                .into_iter()
                .find(shows)?;
            let is_new = script.target.is_none_or(|(target, _)| target != gunman);
            Some((is_new, FloatOrd(mark.distance(eye)), pose.who(), mark))
        },
    );
    let target = in_view.min_by_key(|&(is_new, distance, who, _)| (is_new, distance, who));
    script.target = target.map(|(is_new, _, who, _)| {
        let aimed = script.target.filter(|_| !is_new).map_or(0.0, |(_, seconds)| seconds);
        (who.entity, aimed + time.delta_secs())
    });
    if let Some(((.., mark), (_, aimed))) = target.zip(script.target) {
        let waver = Vec3::from_array([3.1, 4.3, 2.3].map(|pace| (round.seconds() * pace).sin()));
        let mark = mark + waver * def.script_waver.to_radians() * mark.distance(eye);
        intent.look_at(eye, mark);
        let is_on = player.aim().angle_between(mark - eye) < def.script_waver.max(1.0).to_radians();
        let rested =
            officer.fired_at.is_none_or(|at| round.seconds() - at >= def.script_shot_interval);
        if is_on && rested && aimed >= def.script_reaction {
            intent.press(SHOOT);
        }
        script.quiet = 0.0;
    } else if officer.loaded < def.magazine / 2 {
        intent.press(RELOAD);
    }

    let mut posts = layout.markers().iter().filter(|marker| marker.name.starts_with("post"));
    let post = posts.nth(script.post);
    let nearest = |places: &mut dyn Iterator<Item = Vec3>| {
        places.min_by_key(|place| (FloatOrd(place.distance(feet)), place.to_array().map(FloatOrd)))
    };
    let mut quarry = gunmen.iter().filter_map(|(pose, _, has_loot)| {
        (if has_rounds { pose.is_up() } else { has_loot }).then_some(pose.position())
    });
    let mut unsecured = objectives.iter().filter(|(_, it)| !it.held).map(|(at, _)| at.translation);
    let (goal, errand) = match (post, nearest(&mut quarry), nearest(&mut unsecured)) {
        (Some(post), Some(_), _) if has_rounds => (post.at, "Moving up"),
        (_, Some(gunman), _) if has_rounds => (gunman, "Looking for the last of them"),
        (_, Some(body), _) => (body, "Looking for rounds"),
        (.., objective) => (objective.unwrap_or(feet), "Securing the depot"),
    };
    let post = post.filter(|post| post.at == goal);

    if post.is_some_and(|post| post.name.ends_with("smoke")) && !script.screened && target.is_none()
    {
        script.caption = "Smoke, to cross the open ground";
        script.screened = intent.look_at(eye, goal.with_y(eye.y));
        if script.screened {
            intent.press(THROW);
        }
        return;
    }
    let has_arrived = script.walk.to(goal, feet, &paths, &mut intent);
    intent.crouch = has_arrived && officer.reloading.is_some();
    script.caption = match (target, has_arrived) {
        _ if officer.reloading.is_some() => "Reloading",
        (Some(_), _) => "Returning fire",
        (None, true) if post.is_some() => "Waiting for them to show",
        (None, _) => errand,
    };
    match post.filter(|_| has_arrived) {
        Some(post) if target.is_none() && officer.reloading.is_none() => {
            intent.look_at(eye, eye + post.facing);
            script.quiet += time.delta_secs();
            if script.quiet >= def.script_patience {
                (script.post, script.quiet, script.screened) = (script.post + 1, 0.0, false);
            }
        }
        None if target.is_none() => script.walk.look_ahead(eye, &mut intent),
        _ => {}
    }
}
