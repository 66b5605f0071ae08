//! Areas, links, and what keeps an agent from simply walking. Navigation lies below this module,
//! and so cannot say so itself.

use bevy::prelude::*;

use super::{Annotations, Rgba};
use crate::{
    navigation::{NavAgent, NavMode, Navigation},
    sim::{LowDetail, Pose},
};

const AREA: Rgba = [45, 212, 191, 200];
const LINK: Rgba = [232, 121, 249, 220];
const WAITING: Rgba = [250, 204, 21, 220];
const DISTANT: Rgba = [148, 163, 184, 160];
/// A level's generated links would swamp a recording.
const MOST_RECORDED_LINKS: usize = 32;

pub(super) fn annotate(
    navigation: If<Res<Navigation>>,
    agents: Query<(Entity, &Pose, &NavAgent, Has<LowDetail>)>,
    mut notes: ResMut<Annotations>,
) {
    for (entity, pose, agent, is_distant) in &agents {
        if let Some(crossing) = agent.crossing().filter(|it| !it.link().kind.as_str().is_empty()) {
            notes.line(
                entity,
                format_args!("Crossing: a link of the kind \"{}\"", crossing.link().kind),
            );
        }
        let (line, color) = match agent.mode() {
            _ if is_distant => {
                ("Low detail: it is calm, and far from every `DetailAnchor`", DISTANT)
            }
            NavMode::Riding => ("Riding: a platform carries it", LINK),
            NavMode::Falling => ("Falling: it has no ground under it", LINK),
            _ if agent.is_giving_way() => ("Waiting: another has the right of way", WAITING),
            _ => continue,
        };
        notes.line(entity, line);
        notes.ring(pose.position(), agent.radius, color);
    }
    if !notes.wants_shapes() {
        return;
    }
    for (area, kind) in navigation.areas() {
        let ground =
            navigation.mesh().and_then(|it| it.locate(area.center, 1.0, area.half_size.y + 0.5));
        let middle = area.center.with_y(ground.map_or(area.center.y, |it| it.position.y));
        let corners = [(-1., -1.), (1., -1.), (1., 1.), (-1., 1.), (-1., -1.)]
            .map(|(x, z)| middle + area.rotation * (area.half_size * Vec3::new(x, 0.0, z)));
        corners.windows(2).for_each(|side| notes.segment(side[0], side[1], AREA));
        notes.text(middle, kind, AREA);
    }
    let most = if notes.viewer().is_some() { usize::MAX } else { MOST_RECORDED_LINKS };
    for (from, to, kind) in navigation.links().take(most) {
        notes.segment(from, to, LINK);
        notes.text(from.midpoint(to), kind, LINK);
    }
}
