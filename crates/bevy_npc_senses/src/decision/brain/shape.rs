//! What may be written in a brain. States, rules and `When` are read by hand, so serde cannot tell.

use bevy_npc_senses_defs::{Compound, Docs, Member, Shape};

use super::{BrainDef, Then};

/// A brain, with these enums of conditions and these activities.
pub(super) fn brain(conditions: &[Shape], activities: &[Member]) -> Shape {
    let rules = rule(condition(conditions)).list();
    let does = one_of("Activity", activities.iter().cloned());
    let state = Shape::fields([
        Member::new("does", "The activity that it does in this state.", does),
        Member::new("runs", "Another brain, which has the body in this state.", Shape::Text),
        Member::new(
            "rules",
            "The rules that lead out of this state. The first that holds decides.",
            rules.clone(),
        ),
        Member::new(
            "instead",
            "Rules that are tried as the state is about to be entered, and lead elsewhere.",
            rules.clone(),
        ),
    ]);
    let fields = Member::of_kind::<BrainDef>().shape;
    Shape::fields(fields.members().iter().cloned().map(|field| match field.name.as_str() {
        "states" => Member { shape: state.clone().by_name(), ..field },
        "rules" => Member { shape: rules.clone(), ..field },
        _ => field,
    }))
}

fn rule(when: Shape) -> Shape {
    let mut then = Shape::of::<Vec<Then>>();
    then.document(Docs::default().add::<Then>());
    let required = |member| Member { required: true, ..member };
    Shape::fields([
        required(Member::new("when", "The condition on which the rule holds.", when)),
        required(Member::new("to", "The state that the rule leads to.", Shape::Text)),
        Member::new(
            "because",
            "The reason, for people. Without it, the condition or the activity gives one.",
            Shape::Text,
        ),
        Member::new("key", "The reason, for code and for barks.", Shape::Text),
        Member::new("then", "What the rule does beside changing the state.", then),
        Member::new(
            "restart",
            "Whether it enters the state afresh, even from itself.",
            Shape::Bool,
        ),
    ])
}

fn condition(enums: &[Shape]) -> Shape {
    const NAME: &str = "Condition";
    let inner = || Shape::Again(NAME.to_owned());
    let own = [
        Member::new("Always", "It always holds.", Shape::Unit),
        Member::new("Done", "Its activity has done what it set out to.", Shape::Unit),
        Member::new("Failed", "Its activity has failed.", Shape::Unit),
        Member::new(
            "After",
            "It has been in its state for so many seconds.",
            Shape::F32.in_brackets(),
        ),
        Member::new("In", "It is in one of these states.", Shape::Text.list().in_brackets()),
        Member::new("Not", "The condition in brackets does not hold.", inner().in_brackets()),
        Member::new("All", "Every one of these conditions holds.", inner().list().in_brackets()),
        Member::new("Any", "At least one of these conditions holds.", inner().list().in_brackets()),
    ];
    one_of(NAME, enums.iter().flat_map(Shape::members).cloned().chain(own))
}

/// An enum. Of two variants with one name, the later counts.
fn one_of(name: &str, variants: impl Iterator<Item = Member>) -> Shape {
    let mut members = Vec::<Member>::new();
    for variant in variants {
        members.retain(|it| it.name != variant.name);
        members.push(variant);
    }
    let (name, rust_type) = (name.to_owned(), name.to_owned());
    Shape::Enum(Compound { name, rust_type, members, ignores_unknown: false })
}
