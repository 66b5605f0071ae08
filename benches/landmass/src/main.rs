//! Reads one job as JSON, does it with landmass, and writes the times and answers as JSON.

use std::{collections::HashMap, error::Error, sync::Arc, time::Instant};

use landmass::*;
use serde::Deserialize;
use serde_json::{Value, json};

/// Metres, with Y up.
type Point = [f32; 3];

#[derive(Deserialize)]
struct Job {
    vertices: Vec<Point>,
    polygons: Vec<Vec<usize>>,
    radius: f32,
    trips: Vec<(Point, Point)>,
    /// Without it, the trips are path queries.
    walk: Option<Walk>,
}

#[derive(Deserialize)]
struct Walk {
    ticks: usize,
    dt: f32,
    speed: f32,
}

/// landmass has Z up.
fn z_up([x, y, z]: Point) -> Vec3 {
    Vec3::new(x, z, y)
}

fn main() -> Result<(), Box<dyn Error>> {
    let job: Job = serde_json::from_reader(std::io::stdin().lock())?;
    let mut options = ArchipelagoOptions::<XYZ>::from_agent_radius(job.radius);
    // Stairs leave the ground this far from the plane of a polygon's corners.
    options.point_sample_distance.distance_above = 1.0;
    options.point_sample_distance.distance_below = 1.0;
    options.point_sample_distance.horizontal_distance = job.radius;
    let mut level = Archipelago::new(options);
    level.add_island(Island::new(Transform::default(), Arc::new(validate(&job)?)));
    level.update(1.0);
    println!(
        "{}",
        match &job.walk {
            Some(pace) => walk(level, &job, pace),
            None => paths(&level, &job),
        }
    );
    Ok(())
}

/// Rounding bends a few straight sides inwards, which landmass refuses. Those polygons become fans.
fn validate(job: &Job) -> Result<ValidNavigationMesh<XYZ>, ValidationError> {
    let mut vertices: Vec<_> = job.vertices.iter().copied().map(z_up).collect();
    let mut polygons = job.polygons.clone();
    loop {
        let mesh = NavigationMesh {
            vertices: vertices.clone(),
            polygons: polygons.clone(),
            polygon_type_indices: vec![0; polygons.len()],
            height_mesh: None,
        };
        match mesh.validate() {
            Err(ValidationError::ConcavePolygon(index)) if polygons[index].len() > 3 => {
                let corners = polygons.remove(index);
                let sides = corners.iter().zip(corners.iter().cycle().skip(1));
                polygons.extend(sides.map(|(&from, &to)| vec![from, to, vertices.len()]));
                let sum: Vec3 = corners.iter().map(|&corner| vertices[corner]).sum();
                vertices.push(sum / corners.len() as f32);
            }
            outcome => {
                eprintln!(
                    "  (landmass needs {} polygons for our {})",
                    polygons.len(),
                    job.polygons.len()
                );
                return outcome;
            }
        }
    }
}

fn paths(level: &Archipelago<XYZ>, job: &Job) -> Value {
    let locate = |point| {
        level.sample_point(z_up(point), &level.archipelago_options.point_sample_distance).ok()
    };
    let length = |&(from, to): &(Point, Point)| {
        let (from, to) = locate(from).zip(locate(to))?;
        let steps =
            level.find_path(&from, &to, &HashMap::new(), PermittedAnimationLinks::All).ok()?;
        let legs = steps.windows(2).map(|leg| match leg {
            [PathStep::Waypoint(a), PathStep::Waypoint(b)] => (*a - *b).truncate().length(),
            _ => 0.0,
        });
        Some(legs.sum::<f32>())
    };
    let start = Instant::now();
    let lengths: Vec<_> = job.trips.iter().map(length).collect();
    json!([lengths, start.elapsed().as_secs_f64() * 1e3])
}

fn walk(mut level: Archipelago<XYZ>, job: &Job, &Walk { ticks, dt, speed }: &Walk) -> Value {
    let add = |&(from, to): &(Point, Point)| {
        let mut agent = Agent::create(z_up(from), Vec3::ZERO, job.radius, speed, speed);
        agent.current_target = Some(z_up(to));
        level.add_agent(agent)
    };
    let ids: Vec<_> = job.trips.iter().map(add).collect();
    let mut times = Vec::new();
    for _ in 0..ticks {
        let start = Instant::now();
        level.update(dt);
        times.push(start.elapsed().as_secs_f64() * 1e3);
        // Moving and keeping to the ground are the game's work, and are not timed.
        for &id in &ids {
            let Some(agent) = level.get_agent(id) else { continue };
            let velocity = *agent.get_desired_velocity();
            let moved = agent.position + velocity * dt;
            let ground =
                level.sample_point(moved, &level.archipelago_options.point_sample_distance);
            let position = ground.map_or(moved, |ground| ground.point());
            if let Some(agent) = level.get_agent_mut(id) {
                (agent.position, agent.velocity) = (position, velocity);
            }
        }
    }
    let ends = ids
        .iter()
        .filter_map(|&id| level.get_agent(id))
        .map(|agent| z_up(agent.position.into()).to_array());
    json!([times, ends.collect::<Vec<_>>()])
}
