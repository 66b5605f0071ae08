//! What may be written in levels and scenarios, for an editor.

use bevy_npc_senses_defs::{Docs, Member, Shape};

use super::{
    BlockMaterial, Marker,
    expect::Expectation,
    fittings::{AreaEntry, LampEntry, OpeningEntry, PanelEntry, PropEntry},
    level::{Block, DoorEntry, LinkEntry, Shuttling, Stairs},
    script::{Action, Actor, ActorKind},
    town::{Clock, PartEntry},
};
use crate::{
    attention::Role,
    crime::Response,
    interest::{InterestKind, Lifetime, Propagation},
    light::LampKind,
    navigation::{DoorState, GeneratedLinks},
    places::{Anchor, Candidates, PlaceTest},
    senses::Zone,
};

const VERSION: &str = "The version of the file's format. It is 1 if left out.";

/// The doc comments of the library's types that defs, levels and scenarios hold.
pub fn library_docs() -> Docs {
    let mut docs = Docs::default();
    macro_rules! add {
        ($($type:ty),*) => { $(docs.add::<$type>();)* };
    }
    add!(InterestKind, Lifetime, Propagation, Zone, Response, Anchor, Candidates, PlaceTest);
    add!(Block, BlockMaterial, Shuttling, Stairs, DoorEntry, DoorState, LinkEntry, Marker);
    add!(AreaEntry, LampEntry, LampKind, OpeningEntry, PanelEntry, PropEntry, GeneratedLinks);
    add!(Actor, ActorKind, Action, Expectation, Role, Clock, PartEntry);
    docs
}

/// A level file.
pub fn level_shape() -> Shape {
    Shape::fields([
        Member::new("version", VERSION, Shape::U32),
        Member::new("boxes", "Floors, walls, crates and lifts.", Shape::of::<Vec<Block>>()),
        Member::new("stairs", "Flights of stairs.", Shape::of::<Vec<Stairs>>()),
        Member::new(
            "doors",
            "Doors, which may be open, closed or locked.",
            Shape::of::<Vec<DoorEntry>>(),
        ),
        Member::new(
            "links",
            "Ways between two places that are no plain walk, such as ladders.",
            Shape::of::<Vec<LinkEntry>>(),
        ),
        Member::new(
            "markers",
            "Named places, for the game to put things at.",
            Shape::of::<Vec<Marker>>(),
        ),
        Member::new(
            "mesh",
            "An OBJ, glTF or Moving AI `.map` file to add, beside this one.",
            Shape::Text,
        ),
        Member::new(
            "ambient",
            "The light away from any lamp, from 0 to 1. If left out, all is lit.",
            Shape::of::<Option<f32>>(),
        ),
        Member::new(
            "lamps",
            "Lights, which make characters easier to see.",
            Shape::of::<Vec<LampEntry>>(),
        ),
        Member::new("panels", "Alarm panels.", Shape::of::<Vec<PanelEntry>>()),
        Member::new(
            "openings",
            "Windows and hatches, which sound passes through.",
            Shape::of::<Vec<OpeningEntry>>(),
        ),
        Member::new(
            "areas",
            "Ground that costs more to cross, or is out of bounds.",
            Shape::of::<Vec<AreaEntry>>(),
        ),
        Member::new(
            "props",
            "Things that characters use, such as beds and tables.",
            Shape::of::<Vec<PropEntry>>(),
        ),
        Member::new(
            "generated_links",
            "Finds drops and vaults, up to these heights.",
            Shape::of::<GeneratedLinks>(),
        ),
    ])
}

/// A scenario file, given the shape of a defs file.
pub fn scenario_shape(defs: Shape) -> Shape {
    let defs = Shape::Either(vec![defs, Shape::Text]);
    Shape::fields([
        Member::new("version", VERSION, Shape::U32),
        Member::new("seed", "The seed of the run. It is 0 if left out.", Shape::U64),
        Member::new("seconds", "Seconds that it runs for. It is 30 if left out.", Shape::F64),
        Member::new(
            "defs",
            "The sections of a defs file, or a file's name, or a list of those.",
            Shape::Either(vec![defs.clone(), defs.list()]),
        ),
        Member::new(
            "level",
            "A level, or the name of its file.",
            Shape::Either(vec![level_shape(), Shape::Text]),
        ),
        Member::new("actors", "The characters.", Shape::of::<Vec<Actor>>()),
        Member::new(
            "timeline",
            "What is made to happen, as `(seconds, action)` pairs.",
            Shape::of::<Vec<(f64, Action)>>(),
        ),
        Member::new("expect", "The scenario's own checks.", Shape::of::<Vec<Expectation>>()),
        Member::new(
            "detail",
            "Metres round each `Player` beyond which characters lose detail.",
            Shape::F32,
        ),
        Member::new("clock", "The time of day, for schedules.", Shape::of::<Clock>()),
        Member::new("parts", "Boxes whose actors can be unloaded.", Shape::of::<Vec<PartEntry>>()),
    ])
}

/// The section that holds the defs of an actor whose `kind` is written so.
pub fn section_of_actor(kind: &str) -> Option<&'static str> {
    Some(ron::from_str::<ActorKind>(kind).ok()?.defs()?.0)
}
