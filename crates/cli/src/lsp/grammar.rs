//! The shape of each kind of file, for one game.

use bevy_npc_senses::{
    brain::whole_schema,
    defs::Defs,
    scenario::{FileKind, level_shape, library_docs, scenario_shape},
};
use bevy_npc_senses_defs::{BuiltInDefs, Compound, Member, Shape};

pub struct Grammar {
    defs: Shape,
    level: Shape,
    scenario: Shape,
    pub built_in: Vec<BuiltInDefs>,
}

impl Grammar {
    pub fn of(defs: &Defs) -> Self {
        let schema = whole_schema(defs);
        let layer = Shape::fields(schema.kinds.iter().map(changes));
        let others = [
            Member::new(
                "layers",
                "Named changes to defs, such as a difficulty, that the game puts on and takes off.",
                layer.by_name(),
            ),
            Member::new(
                "version",
                "The version of the file's format. It is 1 if left out.",
                Shape::U32,
            ),
        ];
        let mut defs = Shape::fields(schema.kinds.iter().map(section).chain(others));
        let (mut level, mut scenario) = (level_shape(), scenario_shape(defs.clone()));
        let docs = library_docs();
        [&mut defs, &mut level, &mut scenario].into_iter().for_each(|shape| shape.document(&docs));
        Self { defs, level, scenario, built_in: schema.built_in }
    }

    pub fn file(&self, kind: FileKind) -> &Shape {
        match kind {
            FileKind::Defs => &self.defs,
            FileKind::Level => &self.level,
            FileKind::Scenario => &self.scenario,
            _ => &Shape::Any,
        }
    }
}

/// The section that holds the defs of a kind.
fn section(kind: &Member) -> Member {
    let doc = "The def of this section that it starts from, in any file or built in.";
    let fields = kind.shape.members().iter().cloned();
    let def = Shape::fields(
        [Member::new("inherit", doc, Shape::of::<Option<String>>())].into_iter().chain(fields),
    );
    Member::new(&kind.name, &kind.doc, def.by_name())
}

/// The same section in a layer, where a number may be multiplied.
fn changes(kind: &Member) -> Member {
    let times =
        Member::new("Times", "Multiplies the value that the def has.", Shape::F64.in_brackets());
    let times = Shape::Enum(Compound { members: vec![times], ..Compound::default() });
    let fields = kind.shape.members().iter().cloned().map(|mut field| {
        if holds_number(&field.shape) {
            field.shape = Shape::Either(vec![field.shape, times.clone()]);
        }
        field
    });
    Member::new(&kind.name, &kind.doc, Shape::fields(fields).by_name())
}

fn holds_number(shape: &Shape) -> bool {
    use Shape::*;
    match shape {
        U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 | F32 | F64 => true,
        Option(inner) => holds_number(inner),
        Tuple(_, items) => items.len() <= 2 && items.iter().all(holds_number),
        Enum(variants) => variants.members.iter().any(|it| holds_number(&it.shape)),
        _ => false,
    }
}
