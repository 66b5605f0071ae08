//! A long yard with barriers across it, as a scenario, and its audit.

use std::path::Path;

use bevy::prelude::*;
use bevy_npc_senses::{
    audit::{AuditSettings, NoneFound, Route},
    scenario::{Scenario, ScenarioAudit},
};
use npc_senses_tests::*;

pub const FROM: Vec3 = Vec3::new(-8.0, 0.0, 0.0);
pub const TO: Vec3 = Vec3::new(8.0, 0.0, 0.0);

/// What stands across the yard. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub enum Barrier {
    /// A wall with a gap of this width.
    Gap(f32),
    /// The gap is filled by a crate that starts just above the floor, until it is taken away.
    Crate {
        until: f32,
    },
    Portcullis {
        wait: f32,
    },
    Door {
        locked_at: f32,
    },
    LockedDoor,
    Airlock,
    Bridge {
        lost_at: f32,
    },
    LateBridge {
        laid_at: f32,
    },
    Ferry,
    /// A way through at the foot of a wall, of this height.
    Vent(f32),
    /// A block of this height, with nothing to climb by.
    Ledge(f32),
    Ladders,
    /// A ladder and a drop, both of which lead only back.
    OneWayBack,
    Lifts,
    /// A block drops into the gap.
    Rockfall {
        at: f32,
    },
}

/// Each list is RON without its brackets.
#[derive(Clone, Default)]
pub struct Yard {
    pub boxes: String,
    pub doors: String,
    pub links: String,
    pub level: String,
    pub player: String,
    pub others: String,
    pub timeline: String,
    /// Where the floor is cut, from west to east.
    chasms: Vec<f32>,
}

impl Yard {
    pub fn with(barrier: Barrier) -> Self {
        Self::default().and(barrier, (0.0, 0.0))
    }

    /// Adds a barrier east of the others at `x`, whose way through is at `z`.
    pub fn and(mut self, barrier: Barrier, (x, z): (f32, f32)) -> Self {
        use Barrier::*;
        let block = |name: &str, [x, y, z]: [f32; 3], [a, b, c]: [f32; 3], more: &str| {
            format!("(name: \"{name}\", center: ({x}, {y}, {z}), size: ({a}, {b}, {c}), {more}),")
        };
        let wall = |gap: f32, thick: f32| {
            [-1.0, 1.0]
                .map(|side| {
                    block("wall", [x, 1.5, z + side * (4.0 + gap / 2.0)], [thick, 3.0, 8.0], "")
                })
                .concat()
        };
        let door = |x: f32, more: &str| block("cell", [x, 1.1, z], [0.1, 2.2, 1.2], more);
        let link = |kind: &str, side: f32, more: &str| {
            let (foot, top) = (x + side * 1.5, x + side * 0.6);
            format!("(kind: \"{kind}\", from: ({foot}, 0, {z}), to: ({top}, 2.5, {z}), {more}),")
        };
        let (own, tower) =
            (&format!("thing {x}"), block("tower", [x, 1.25, 0.0], [2.0, 2.5, 12.0], ""));
        let mut at_time =
            |time: f32, action: String| self.timeline += &format!("({time}, {action}),");
        let boxes = match barrier {
            Gap(width) => wall(width, 0.3),
            Crate { until } => {
                at_time(until, format!("Despawn(name: \"{own}\")"));
                wall(1.2, 0.3) + &block(own, [x, 1.01, z], [1.0, 2.0, 1.1], "dynamic: true")
            }
            Portcullis { wait } => {
                let moves = format!("moves: (to: ({x}, 4.5, {z}), wait: {wait})");
                wall(1.2, 0.3) + &block(own, [x, 1.5, z], [0.3, 3.0, 1.2], &moves)
            }
            Door { locked_at } => {
                at_time(
                    locked_at,
                    format!("SetDoor(name: \"cell\", state: Locked, at: ({x}, 1, {z}))"),
                );
                self.doors += &door(x, "");
                wall(1.2, 0.3)
            }
            LockedDoor => {
                self.doors += &door(x, "state: Locked, key: \"iron\"");
                wall(1.2, 0.3)
            }
            Airlock => {
                self.doors += &(door(x - 0.35, "") + &door(x + 0.35, ""));
                wall(1.2, 1.0)
            }
            Bridge { lost_at } => {
                at_time(lost_at, format!("Despawn(name: \"{own}\")"));
                block(own, [x, -0.5, z], [4.0, 1.0, 2.0], "")
            }
            LateBridge { laid_at } => {
                at_time(laid_at, format!("Teleport(name: \"{own}\", to: ({x}, -0.5, {z}))"));
                block(own, [x, -20.0, z], [4.0, 1.0, 2.0], "")
            }
            Ferry => {
                let moves = format!("moves: (to: ({}, -0.1, {z}), wait: 3)", x + 1.2);
                block(own, [x - 1.2, -0.1, z], [1.5, 0.2, 1.5], &moves)
            }
            Vent(height) => {
                wall(1.0, 2.0) + &block("lintel", [x, height + 1.0, z], [2.0, 2.0, 1.0], "")
            }
            Ledge(height) => block("ledge", [x, height / 2.0, 0.0], [2.0, height, 12.0], ""),
            Ladders => {
                self.links += &(link("ladder", -1.0, "") + &link("ladder", 1.0, ""));
                tower
            }
            OneWayBack => {
                self.links += &(link("ladder", -1.0, "") + &link("ladder", 1.0, "one_way: true"));
                tower
            }
            Lifts => {
                let lift = |x: f32| {
                    block(
                        "lift",
                        [x, -0.05, z],
                        [1.5, 0.2, 1.5],
                        &format!("moves: (to: ({x}, 2.4, {z}), wait: 2)"),
                    )
                };
                tower + &lift(x - 1.8) + &lift(x + 1.8)
            }
            Rockfall { at } => {
                at_time(at, format!("Teleport(name: \"{own}\", to: ({x}, 1, {z}))"));
                wall(1.2, 0.3) + &block(own, [x, 20.0, z], [1.0, 2.0, 1.2], "")
            }
        };
        self.boxes += &boxes;
        self.chasms
            .extend(matches!(barrier, Bridge { .. } | LateBridge { .. } | Ferry).then_some(x));
        self
    }

    pub fn text(&self) -> String {
        let Self { boxes, doors, links, level, player, others, timeline, chasms } = self;
        let edges: Vec<_> = [-10.0]
            .into_iter()
            .chain(chasms.iter().flat_map(|x| [x - 2.0, x + 2.0]))
            .chain([10.0])
            .collect();
        let floor = |ends: &[f32]| {
            format!(
                "(name: \"floor\", center: ({}, -0.5, 0), size: ({}, 1, 10)),",
                ends[0].midpoint(ends[1]),
                ends[1] - ends[0]
            )
        };
        let floors: String = edges.chunks(2).map(floor).collect();
        format!(
            "(seconds: 1, level: (boxes: [{floors}{boxes}],\n doors: [{doors}],\n links: [{links}],\n {level}),\n\
             actors: [(name: \"thief\", kind: Player, at: (-8, 0, 0), {player}),\n {others}],\n timeline: [{timeline}])"
        )
    }

    pub fn audit(&self, settings: &AuditSettings) -> ScenarioAudit {
        audit_of(&self.text(), settings)
    }

    /// The route across it within 40 s, and the scenario in which that is walked.
    pub fn route(&self) -> Result<(Route, String), NoneFound> {
        self.audit(&trip()).route.unwrap()
    }
}

pub fn trip() -> AuditSettings {
    let mut settings = AuditSettings::default().with_trip(FROM, TO);
    settings.seconds = 40.0;
    settings
}

pub fn audit_of(text: &str, settings: &AuditSettings) -> ScenarioAudit {
    let scenario = Scenario::parse("yard", text, &mut headless_app(1).world_mut().resource_mut());
    let scenario = scenario.unwrap_or_else(|faults| panic!("{faults}\n{text}"));
    let audit = ScenarioAudit::of(&scenario, (settings, Path::new("yard")), false, |_| {});
    audit.unwrap_or_else(|faults| panic!("{faults}\n{text}"))
}
