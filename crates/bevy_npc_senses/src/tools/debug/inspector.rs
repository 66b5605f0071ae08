//! The inspector's choice of character, its notes and its panel.

use bevy::{ecs::entity::EntityHashMap, math::FloatOrd, prelude::*};

use super::{DebugView, keep_best, viewpoint::Viewpoint};
use crate::{
    annotate::Annotations,
    machine::Activity,
    navigation::NavAgent,
    senses::Perceiver,
    sim::Pose,
    why::{Account, AccountReader},
};

/// How many characters near the aim have notes kept, so that pointing at one just after a noise
/// still explains the noise.
const FOLLOWED: usize = 16;
/// Another character takes the panel only when it is at less than this share of the angle.
const STICKINESS: f32 = 0.7;

#[derive(Resource, Default)]
pub(super) struct Inspection {
    pub accounts: EntityHashMap<Account>,
    /// The way that each noise or smell took to the character shown.
    pub routes: EntityHashMap<Vec<Vec3>>,
}

/// On the inspector's UI node while it is open, so that a game's own UI can keep clear of it.
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct InspectorPanel;

#[derive(Component)]
pub(super) struct PanelText;

pub(super) fn pick(
    characters: Query<(Entity, &Pose), Or<(With<Perceiver>, With<Activity>, With<NavAgent>)>>,
    viewpoint: Viewpoint,
    mut view: ResMut<DebugView>,
    mut inspection: ResMut<Inspection>,
) {
    let aim = viewpoint.aim();
    let rank = |(entity, pose): (Entity, &Pose)| {
        let offset = pose.position() + Vec3::Y - aim.origin;
        let angle = offset.normalize_or(-*aim.direction).angle_between(*aim.direction);
        let favour = if view.shown == Some(entity) { STICKINESS } else { 1.0 };
        (view.inspected != Some(entity), FloatOrd(angle * favour), entity)
    };
    let mut followed: Vec<_> = characters.iter().map(rank).collect();
    keep_best(&mut followed, FOLLOWED, |rank| *rank);
    let followed: Vec<_> = followed.into_iter().map(|(.., entity)| entity).collect();
    inspection.accounts.retain(|entity, _| followed.contains(entity));
    for &entity in &followed {
        inspection.accounts.entry(entity).or_default();
    }
    if view.shown != followed.first().copied() {
        view.shown = followed.first().copied();
        inspection.routes.clear();
    }
}

pub(super) fn ask(inspection: Res<Inspection>) -> Annotations {
    Annotations::about(inspection.accounts.keys().copied())
}

pub(super) fn take_notes(
    In(annotations): In<Annotations>,
    reader: AccountReader,
    view: Res<DebugView>,
    inspection: ResMut<Inspection>,
) {
    let Inspection { accounts, routes } = inspection.into_inner();
    for (&character, account) in accounts.iter_mut() {
        account.update(character, &reader, &annotations);
    }
    let Some((shown, account)) = view.shown.and_then(|shown| Some((shown, accounts.get(&shown)?)))
    else {
        return;
    };
    let (_, notes) = account.subjects();
    routes.retain(|point, _| notes.iter().any(|note| note.point.entity == *point));
    for point in notes.iter().filter(|note| note.noticed).map(|note| note.point.entity) {
        if !routes.contains_key(&point) {
            routes.insert(point, reader.why.sound_route(shown, point).unwrap_or_default());
        }
    }
}

pub(super) fn fill_panel(
    panel: Option<Single<&mut Text, With<PanelText>>>,
    (view, inspection): (Res<DebugView>, Res<Inspection>),
    mut commands: Commands,
) {
    let account = view.shown.and_then(|shown| inspection.accounts.get(&shown));
    let text = Text(account.map_or("There is nobody to inspect.".into(), Account::to_string));
    if let Some(mut panel) = panel {
        panel.set_if_neq(text);
        return;
    }
    let node = Node {
        position_type: PositionType::Absolute,
        top: px(8),
        right: px(8),
        width: px(500),
        max_width: percent(50),
        padding: UiRect::all(px(8)),
        ..default()
    };
    commands.spawn((
        InspectorPanel,
        Name::new("NPC inspector"),
        node,
        BackgroundColor(Color::BLACK.with_alpha(0.97)),
        GlobalZIndex(1000),
        children![(PanelText, text, TextFont::from_font_size(12.0))],
    ));
}

pub(super) fn is_open(panels: Query<(), With<InspectorPanel>>) -> bool {
    !panels.is_empty()
}

pub(super) fn close(panel: Single<Entity, With<InspectorPanel>>, mut commands: Commands) {
    commands.entity(*panel).despawn();
    commands.insert_resource(Inspection::default());
}
