//! Records each change of state in a brain, with the rule that fired. `brain.js` draws them.

use super::chunk::{Chunk, json};
use crate::{
    brain::{BrainState, Position, ProgramId, Transition},
    sim::SimId,
};

/// What was last recorded of one character: for each nested brain, its state and when it was entered.
#[derive(Default)]
pub(super) struct BrainLog(Vec<(ProgramId, usize, Option<f64>)>);

impl BrainLog {
    /// Adds a row to `chunk` if anything has changed. `origin` is the time that the recording calls 0.
    pub fn update(
        &mut self,
        (character, brain): (SimId, Option<&BrainState>),
        (time, origin): (f64, f64),
        chunk: &mut Chunk,
    ) {
        let positions = || brain.into_iter().flat_map(BrainState::positions);
        let summary = |it: Position| (it.program_id(), it.state, it.transition.map(|it| it.time));
        if positions().map(summary).eq(self.0.iter().cloned()) {
            return;
        }
        self.0 = positions().map(summary).collect();
        let levels = positions().map(|position| {
            let outline = chunk.outline(position.program_id(), || json(&position.outline()));
            let transition = position.transition.cloned().map(|mut it: Transition| {
                it.time -= origin;
                it
            });
            (outline, position.state, transition)
        });
        let row = (time, character, levels.collect::<Vec<_>>());
        chunk.add_brain_change(&row);
    }
}
