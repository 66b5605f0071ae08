//! Who is near a place.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};

use super::{Grid, LowDetail, Pose, Who};

/// The side of a cell of distant characters, in metres.
const CELL: f32 = 16.0;

/// A character that is up, as listed in [`Neighbours`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// The character.
    pub who: Who,
    /// Its feet.
    pub position: Vec3,
}

impl Neighbour {
    fn of(pose: &Pose) -> Option<Self> {
        pose.is_up().then(|| Self { who: pose.who(), position: pose.position() })
    }
}

/// Finds the characters near a place. These are true positions, so a behaviour that plays fair
/// uses them for friends only.
#[derive(Resource, Default)]
pub struct Neighbours {
    /// Those in full detail move on most ticks, so their grid is made afresh on each.
    near: Grid<Neighbour>,
    far: Distant,
    widest: f32,
}

impl Neighbours {
    /// Those who are up and within `radius` metres on the ground plane, in no set order.
    pub fn within(&self, center: Vec3, radius: f32) -> impl Iterator<Item = &Neighbour> {
        let center = center.xz();
        let (min, max) = (center - radius, center + radius);
        let far = (!self.far.cells.is_empty()).then(|| self.far.around(min, max));
        let all = self.near.around(min, max).chain(far.into_iter().flatten());
        all.filter(move |other| other.position.xz().distance_squared(center) <= radius * radius)
    }

    /// The greatest radius among those in full detail, in metres.
    pub(crate) fn widest(&self) -> f32 {
        self.widest
    }
}

/// Those in low detail, each filed again only when it moves.
#[derive(Default)]
struct Distant {
    cells: HashMap<IVec2, Vec<Neighbour>>,
    filed_in: EntityHashMap<IVec2>,
    /// Those who may have joined or left since the last tick.
    unsettled: Vec<Entity>,
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL).floor().as_ivec2()
}

impl Distant {
    fn around(&self, min: Vec2, max: Vec2) -> Box<dyn Iterator<Item = &Neighbour> + Send + '_> {
        let (first, last) = (cell_of(min), cell_of(max));
        if (last.as_vec2() - first.as_vec2() + 1.0).element_product() > self.cells.len() as f32 {
            return Box::new(self.cells.values().flatten());
        }
        let row = move |z| (first.x..=last.x).filter_map(move |x| self.cells.get(&ivec2(x, z)));
        Box::new((first.y..=last.y).flat_map(row).flatten())
    }

    fn file(&mut self, entity: Entity, neighbour: Option<Neighbour>) {
        let cell = neighbour.map(|it| cell_of(it.position.xz()));
        let before = match cell {
            Some(cell) => self.filed_in.insert(entity, cell),
            None => self.filed_in.remove(&entity),
        };
        if let Some(before) = before
            && let Some(others) = self.cells.get_mut(&before)
        {
            others.retain(|other| other.who.entity != entity);
            if others.is_empty() && cell != Some(before) {
                self.cells.remove(&before);
            }
        }
        if let Some((cell, neighbour)) = cell.zip(neighbour) {
            self.cells.entry(cell).or_default().push(neighbour);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    type Tier = (LowDetail, Disabled);
    app.init_resource::<Neighbours>()
        .add_observer(|it: On<Add, Tier>, mut all: ResMut<Neighbours>| {
            all.far.unsettled.push(it.entity)
        })
        .add_observer(|it: On<Remove, Tier>, mut all: ResMut<Neighbours>| {
            all.far.unsettled.push(it.entity)
        });
}

pub(super) fn list_neighbours(
    near: Query<&Pose, Without<LowDetail>>,
    far: Query<&Pose, With<LowDetail>>,
    moved: Query<(Entity, &Pose), (With<LowDetail>, Changed<Pose>)>,
    mut neighbours: ResMut<Neighbours>,
) {
    let mut widest = Pose::USUAL_BUILD.0;
    let near = near.iter().inspect(|pose| widest = widest.max(pose.build().0));
    neighbours.near.rebuild(near.filter_map(Neighbour::of).map(|it| (it.position.xz(), it)));
    neighbours.widest = widest;
    for entity in std::mem::take(&mut neighbours.far.unsettled) {
        neighbours.far.file(entity, far.get(entity).ok().and_then(Neighbour::of));
    }
    moved.iter().for_each(|(entity, pose)| neighbours.far.file(entity, Neighbour::of(pose)));
}
