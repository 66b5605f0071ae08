//! Where those go whose ground an update has taken away.

use std::sync::Arc;

use super::{NavMesh, Place};
use crate::{Access, DoorId, Flood, LinkId};

/// The ground before a [`NavMesh::replace`] or a [`NavMesh::changed`].
#[derive(Debug, Clone)]
pub struct FormerMesh(Arc<NavMesh>);

impl From<Arc<NavMesh>> for FormerMesh {
    fn from(mesh: Arc<NavMesh>) -> Self {
        Self(mesh)
    }
}

struct NoDoorsOrLinks;

impl Access for NoDoorsOrLinks {
    fn may_pass(&self, _: DoorId) -> bool {
        false
    }

    fn may_use(&self, _: LinkId) -> bool {
        false
    }
}

impl FormerMesh {
    /// The places on `mesh` that someone at `from` could have stepped aside to before the change,
    /// in a walk of at most `reach` metres through no door or link. The shortest walk is first.
    pub fn ways_out(&self, mesh: &NavMesh, from: Place, reach: f32) -> Vec<Place> {
        let (former, settings) = (&self.0, mesh.settings());
        // Whoever comes to a mesh as it first has ground has a place from another.
        if former.is_empty() {
            return Vec::new();
        }
        let mut flood = Flood::default();
        former.flood(&mut flood, from, reach, &NoDoorsOrLinks);
        let mut found = Vec::new();
        mesh.locate_where(from.position, reach, reach, |place| {
            // Each bake straightens outlines in its own way, by about a cell.
            let before =
                former.locate(place.position, 1.5 * settings.cell_size, settings.max_rise());
            let walk = before.and_then(|before| flood.reach(former, before));
            found.extend(walk.map(|walk| (walk.distance, place)));
            false
        });
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, place)| place).collect()
    }
}
