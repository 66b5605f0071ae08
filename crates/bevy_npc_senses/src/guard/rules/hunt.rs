//! The rules for a guard who knows of an enemy.

use super::{Decision, MOVED_ON, Situation};
use crate::{
    combat::reason_to_fight, faction::Relation, guard::GuardState::*, machine::because,
    senses::Known,
};

impl Situation<'_> {
    pub(super) fn fight(&self, threat: &Known) -> Option<Decision> {
        let (unsensed, notes) = (self.sim.since(threat.time), &self.work.notes);
        if threat.in_sights() {
            return self.enter(Combat, because("sees_enemy", "it sees the enemy"));
        }
        let fresh_news = threat.time > notes.news;
        if self.own_tactics
            && unsensed < self.def.tactics_lose_time
            && (self.state == Combat || !self.state.is_hunting() || fresh_news)
        {
            return self.enter(Combat, reason_to_fight(threat.sense));
        }
        let walk_is_over =
            self.rooted && self.own.is_none() || self.walk.is_over() || self.walk_timed_out();
        let is_same_place =
            notes.news_at.is_some_and(|at| at.distance(threat.position) <= MOVED_ON);
        let has_settled = self.elapsed >= self.def.lose_time
            && !self.is_unsteady()
            && unsensed >= self.def.lose_time;
        match self.state {
            Combat if self.is_still_engaged(threat) => None,
            Combat => self.enter(Pursue, because("lost_sight", "it lost sight of the enemy")),
            Pursue if walk_is_over && !threat.visible && has_settled => self.enter(
                LookRound,
                because("enemy_not_there", "the enemy is not where it was last known"),
            ),
            Pursue => None,
            LookRound
                if fresh_news
                    && self.is_unsteady()
                    && !threat.has_hurt_within(self.elapsed, self.sim) =>
            {
                None
            }
            // It has just been there, so it goes on looking.
            LookRound if fresh_news && is_same_place && unsensed < self.def.look_round_time => None,
            LookRound if is_same_place => self.search(),
            LookRound | Search if !fresh_news => self.search(),
            _ => self.enter(Pursue, reason_to_fight(threat.sense)),
        }
    }

    /// Whether it has only just lost sight, is making out another enemy, or is turning to see who
    /// hit it.
    fn is_still_engaged(&self, threat: &Known) -> bool {
        let is_making_out = |it: &Known| it.visible && it.relation == Relation::Hostile;
        self.memory.threats().any(|enemy| enemy.was_seen_within(self.def.lose_time, self.sim))
            || self.sim.since(threat.time) < 2.0 * self.def.lose_time
                && self.memory.iter().any(is_making_out)
            || threat.has_hurt_within(self.def.hit_look_time, self.sim)
                && self.memory.threats().any(|enemy| {
                    enemy.was_seen_within(self.def.hit_look_time + self.def.lose_time, self.sim)
                })
    }

    pub(super) fn search(&self) -> Option<Decision> {
        let searches = self.def.search_time > 0.0 && !self.rooted;
        match self.state {
            LookRound if !self.is_over_after(self.def.look_round_time) => None,
            LookRound if searches => {
                self.enter(Search, because("enemy_not_far", "the enemy cannot have gone far"))
            }
            Search if !self.is_over_after(self.def.search_time) => None,
            _ => self.enter(Routine, because("found_nobody", "it found nobody, and calmed down")),
        }
    }
}
