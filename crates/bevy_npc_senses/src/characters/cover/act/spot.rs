//! How a gunman asks for a spot, and gives one up.

use super::{Context, GunmanPartsItem};
use crate::{
    cover::{CoverRequest, CoverStatus, gunman::Flank, outcome},
    senses::Known,
};

impl GunmanPartsItem<'_, '_> {
    /// A spot that stops counting on the way there is swapped for another without a change of state.
    pub(super) fn seek_cover(&mut self, enemy: &Known, context: &Context) {
        if let Some(position) = self.seeker.cover().map(|cover| cover.position) {
            if outcome::is_blocked(self.agent.status()) {
                self.gunman.fight.avoid = Some(position);
            } else if self.gunman.fight.fault.is_none() {
                return;
            }
            self.leave_spot();
            self.agent.stop();
        }
        let avoid = self.gunman.fight.avoid;
        let request = CoverRequest { avoid, ..self.request(enemy, context) };
        self.seeker.seek(request);
    }

    pub(super) fn seek_flank(&mut self, enemy: &Known, context: &Context) {
        match self.gunman.fight.flank {
            Flank::Sent(front) => {
                let avoid = self.seeker.cover().map(|cover| cover.position);
                let request =
                    CoverRequest { flank: Some(front), avoid, ..self.request(enemy, context) };
                self.seeker.seek(request);
                self.gunman.fight.flank = Flank::Asked;
            }
            Flank::Asked if self.seeker.status() != CoverStatus::Seeking => {
                self.gunman.fight.flank = Flank::No;
            }
            _ => {}
        }
    }

    pub(super) fn leave_spot(&mut self) {
        self.seeker.release();
        let fight = &mut self.gunman.fight;
        (fight.flank, fight.fault, fight.empty_peeks) = (Flank::No, None, 0);
    }
}
