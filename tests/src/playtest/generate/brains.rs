//! Gives some of the cast brains and bodies of the kinds that a game would write in RON.

use rand::RngExt;
use rand_pcg::Pcg32;

use crate::playtest::{Action, ActorKind, Plan};

/// A guard's def. It climbs no ladder, and rides no lift.
pub(super) const HOUND: &str = r#""hound": (inherit: "guard_dog", nav_agent: "dog")"#;

/// Sections of the defs.
pub(super) const DEFS: &str = r#"
        perceivers: {"blind": (zones: [], hearing: 2)},
        brains: {
            "coward": (inherit: "guard", states: {"Run": (does: Flee)}, rules: [(when: All([Injured, KnowsEnemy]), to: "Run")]),
            "soldier": (inherit: "guard", states: {"Combat": (runs: "gunman")}),
            "hunter": (senses: "blind", faction: "guards", start: "Lurk", rules: [(when: SeesEnemy, to: "Maul")], states: {
                "Lurk": (does: Routine, rules: [(when: HasTask, to: "Stalk")]),
                "Stalk": (does: GoTo(to: Task, speed: 2.5)),
                "Maul": (does: Attack(melee: true, attack_range: 1.8, close_range: 1.2)),
            }),
        }"#;

pub(super) fn recast(plan: &mut Plan, rng: &mut Pcg32) {
    let walks = |def: &Option<String>| def.as_deref() != Some("sentry");
    for actor in plan.actors.iter_mut().filter(|it| it.kind == ActorKind::Guard && walks(&it.def)) {
        match rng.random_range(0..12) {
            0 => actor.brain = Some("coward".into()),
            1 => actor.brain = Some("soldier".into()),
            2 => actor.def = Some("hound".into()),
            3 => {
                (actor.kind, actor.def) = (ActorKind::Character, None);
                actor.brain = Some("hunter".into());
            }
            _ => {}
        }
    }
    let wounds = plan.timeline.iter().filter_map(|(time, action)| {
        let Action::Hit { name, .. } = action else { return None };
        // The game would not wound the dead.
        let falls = |it: &Action| {
            matches!(it, Action::Kill { .. } | Action::KnockOut { .. })
                && it.subject() == Some(name)
        };
        let is_up = !plan.timeline.iter().any(|(when, it)| when <= time && falls(it));
        (is_up && rng.random_bool(0.5)).then(|| (*time, Action::Injure { name: name.clone() }))
    });
    let wounds: Vec<_> = wounds.collect();
    plan.timeline.extend(wounds);
}
