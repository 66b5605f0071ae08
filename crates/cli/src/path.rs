//! `npc-senses path`

use std::{
    io::{self, BufRead, Write},
    path::PathBuf,
    time::Duration,
};

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::{
        BakedNavMesh, NavSettings,
        mesh::{Access, BakeSettings, NavMesh, Scratch},
    },
    scenario::{FileKind, Level},
};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

use crate::{
    Failure,
    bake::{Size, bake_for_game},
    output::{self, Output, Outputs},
    svg,
};

/// A bake that is over sooner shows no bar.
const LONG_BAKE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    /// A level in RON, an OBJ or glTF mesh, a Moving AI `.map`, or a baked `.navmesh`
    level: PathBuf,
    #[command(flatten)]
    size: Size,
    /// Draw the mesh and the paths from above
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

#[derive(Serialize)]
struct Answer {
    status: &'static str,
    length: f32,
    points: Vec<Vec3>,
}

pub fn answer(args: &Args) -> Result<(), Failure> {
    let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", args.level.display());
    let claim_svg = |inputs: &[PathBuf]| {
        Outputs::sparing(inputs).and_standard_input().claim_if_named(&args.svg)
    };
    let (baked, svg) = if FileKind::of(&args.level) == Some(FileKind::NavMesh) {
        let baked = BakedNavMesh::open(&args.level).map_err(|error| in_file(&error))?;
        (baked, claim_svg(std::slice::from_ref(&args.level))?)
    } else {
        let level = Level::open(&args.level)?;
        let svg = claim_svg(level.files())?;
        if !level.generates_links() {
            let mesh = bake(&level, &args.size.settings()).map_err(|error| in_file(&error))?;
            return answer_on(&mesh, &level.unlocked_doors(), svg, args);
        }
        (bake_for_game(&level, &args.size).map_err(|error| in_file(&error))?, svg)
    };
    let mesh = baked.meshes().find(|mesh| args.size.fits(mesh.settings()));
    let mesh =
        mesh.ok_or_else(|| in_file(&"was baked for another size of agent, or by another baker"))?;
    answer_on(&mesh, &baked.access(), svg, args)
}

fn bake(level: &Level, settings: &BakeSettings) -> Result<NavMesh, Failure> {
    let bar = ProgressBar::hidden().with_style(ProgressStyle::with_template(
        "baking {wide_bar} {pos}/{len} tiles, {eta} left",
    )?);
    let mesh = level.bake(settings, |done, total| {
        if bar.is_hidden() && bar.elapsed() > LONG_BAKE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    Ok(mesh?)
}

fn answer_on(
    mesh: &NavMesh,
    access: &impl Access,
    svg: Option<Output>,
    args: &Args,
) -> Result<(), Failure> {
    if mesh.is_empty() {
        eprintln!(
            "{}: warning: there is no ground that an agent of this size can walk on",
            args.level.display()
        );
    }

    let (mut out, mut scratch, mut drawn) =
        (output::stdout(svg.is_some()), Scratch::default(), Vec::new());
    for (index, line) in io::stdin().lock().split(b'\n').enumerate() {
        let query = parse_query(&String::from_utf8_lossy(&line?))
            .map_err(|cause| format!("standard input:{}: {cause}", index + 1))?;
        if let Some([from, to]) = query {
            let answer = find(mesh, &mut scratch, from, to, access);
            writeln!(out, "{}", serde_json::to_string(&answer)?)?;
            drawn.extend(svg.is_some().then_some(answer.points));
        }
    }
    svg.map_or(Ok(()), |file| file.write(svg::draw(mesh, &drawn)))
}

/// `None` for a blank line or a comment.
fn parse_query(line: &str) -> Result<Option<[Vec3; 2]>, String> {
    let text = line.trim_start_matches('\u{feff}').split('#').next().unwrap_or_default();
    let number = |word: &str| {
        word.parse()
            .ok()
            .filter(|number: &f32| number.is_finite())
            .ok_or_else(|| format!("`{word}` is not a finite number"))
    };
    let numbers: Vec<_> = text
        .split_whitespace()
        .map(|word| number(word.trim_end_matches(',')))
        .collect::<Result<_, _>>()?;
    match numbers[..] {
        [] => Ok(None),
        [x, y, z, to_x, to_y, to_z] => Ok(Some([Vec3::new(x, y, z), Vec3::new(to_x, to_y, to_z)])),
        _ => Err(format!("expected six numbers, `x y z x y z`, but found {}", numbers.len())),
    }
}

fn find(
    mesh: &NavMesh,
    scratch: &mut Scratch,
    from: Vec3,
    to: Vec3,
    doors: &impl Access,
) -> Answer {
    // A point against a wall is on the floor, although the mesh keeps its distance. One inside is not.
    let sideways = mesh.settings().agent_radius + 2.0 * mesh.settings().cell_size;
    let vertical = NavSettings::default().snap_vertical;
    let off_mesh = |status| Answer { status, length: 0.0, points: Vec::new() };
    match (mesh.locate(from, sideways, vertical), mesh.locate(to, sideways, vertical)) {
        (None, _) => off_mesh("start_off_mesh"),
        (_, None) => off_mesh("goal_off_mesh"),
        (Some(from), Some(to)) => {
            let path = mesh.find_path(scratch, from, to, doors);
            Answer {
                status: if path.complete { "complete" } else { "partial" },
                length: path.length,
                points: path.points().collect(),
            }
        }
    }
}
