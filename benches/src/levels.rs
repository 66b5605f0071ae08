//! The levels that navigation is measured on.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeSettings, NavMesh, Place, Shape, bake_level, import::read_level};

use crate::{places::connected_places, town::Town};

/// Queries on a level that comes with none.
const QUERIES: usize = 2000;

pub struct Level {
    pub name: &'static str,
    pub shapes: Vec<Arc<Shape>>,
    pub mesh: NavMesh,
    pub queries: Vec<(Place, Place)>,
}

impl Level {
    fn new(name: &'static str, shapes: Vec<Shape>) -> Result<Self> {
        let shapes: Vec<_> = shapes.into_iter().map(Arc::new).collect();
        let mesh = bake(&shapes)?;
        let ends = connected_places(&mesh, 2 * QUERIES, 1);
        let queries = ends.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Self { name, shapes, mesh, queries })
    }
}

pub fn bake(shapes: &[Arc<Shape>]) -> Result<NavMesh> {
    let mut mesh = NavMesh::new(BakeSettings::default());
    mesh.update(bake_level(shapes, mesh.settings())?, &[], &[]);
    Ok(mesh)
}

/// The town, and the public levels if there is a folder of them.
pub fn read(folder: Option<&Path>) -> Result<Vec<Level>> {
    let boxes = Town::for_population(2000, 1).boxes;
    let boxes =
        boxes.iter().map(|&(center, size)| Shape::cuboid(center, size / 2.0, Quat::IDENTITY));
    let town = Level::new("town", boxes.collect::<Result<_, _>>()?)?;
    let Some(folder) = folder else { return Ok(vec![town]) };
    let dungeon = Level::new("dungeon", read_level(&folder.join("dungeon.obj"))?)?;
    let mut maze = Level::new("maze", read_level(&folder.join("maze512-32-9.map"))?)?;
    let query = |line: &str| {
        let mut numbers =
            line.split_whitespace().skip(4).map_while(|word| word.parse::<f32>().ok());
        let mut end =
            || maze.mesh.locate(vec3(numbers.next()? + 0.5, 0.0, numbers.next()? + 0.5), 0.5, 1.0);
        end().zip(end())
    };
    let file = folder.join("maze512-32-9.map.scen");
    let text =
        std::fs::read_to_string(&file).map_err(|error| format!("{}: {error}", file.display()))?;
    let queries = text.lines().enumerate().skip(1).map(|(index, line)| {
        query(line)
            .ok_or_else(|| format!("{}:{}: not a query on the maze", file.display(), index + 1))
    });
    maze.queries = queries.collect::<Result<_, _>>()?;
    Ok(vec![town, dungeon, maze])
}
