//! Whole fights on seeded random levels, judged by rays that owe nothing to the library.

use std::ops::Range;

use bevy_npc_senses::senses::Eye;
use npc_senses_tests::{RandomLevel, TICK, apart};
use rand::RngExt;

use super::*;

const EYE: Vec3 = Vec3::new(0.0, 1.6, 0.0);

/// Four gunmen who have just heard the player fire.
pub(super) struct Firefight {
    pub level: RandomLevel,
    pub stage: Stage,
    pub gunmen: [Entity; 4],
    pub player: Entity,
}

impl Firefight {
    /// The gunmen start at least 6 m from the player, and in plain view.
    pub fn new(seed: u64) -> Self {
        let mut level = RandomLevel::new(seed, 24.5, 14);
        let mut stage = level.stage();
        let (post, starts) = loop {
            let (post, starts) = (level.clear_place(), [(); 4].map(|()| level.clear_place()));
            let in_view = |start: &Vec3| !level.blocks(post + EYE, start + EYE / 2.0);
            if starts.iter().all(|start| apart(*start, post) > 6.0 && in_view(start)) {
                break (post, starts);
            }
        };
        stage.seed(seed).settle();
        let (gunmen, player) = (starts.map(|start| stage.gunman_at(start)), stage.player_at(post));
        stage.tick().point(Interest::on("gunshot", player));
        Self { level, stage, gunmen, player }
    }

    fn check_choice(&self, gunman: Entity, cover: &Cover, threat: Vec3, aim: Vec3) {
        let top = if cover.is_low() { 0.9 } else { 1.8 };
        for height in [0.1, top / 2.0, top] {
            let part = cover.position + Vec3::Y * height;
            assert!(self.level.blocks(threat + EYE, part), "{gunman} is exposed at {part}");
        }
        assert!(apart(cover.eye, cover.position) < 1.0);
        assert!(!self.level.blocks(cover.position + EYE, cover.eye));
        assert!([aim, threat + EYE].iter().any(|&mark| !self.level.blocks(cover.eye, mark)));
    }

    fn check_shot(&self, shot: &Shot) {
        let feet = |gunman| self.stage.get::<Pose>(gunman).position();
        assert!(
            !self.level.blocks(feet(shot.shooter) + EYE, shot.from),
            "{shot:?} leans through a wall"
        );
        assert!(!self.level.blocks(shot.from, shot.toward), "{shot:?} passes a wall");
        for &ally in self.gunmen.iter().filter(|&&ally| ally != shot.shooter) {
            let mut line = (0..=400).map(|step| shot.from.lerp(shot.toward, step as f32 / 400.0));
            assert!(line.all(|point| apart(point, feet(ally)) > 0.3), "{shot:?} passes an ally");
        }
    }

    /// The player fires twice a second at whoever shows most. One shot in four hits a man in full
    /// view, and three hits kill. Gives the gunmen's mean life in seconds, counting `limit` at most.
    fn mean_life(&mut self, limit: f32) -> f32 {
        let (mut health, mut lives) = ([3; 4], 0.0);
        let from = self.stage.position_of(self.player) + EYE;
        for _ in 0..(limit * 2.0) as u32 {
            let alive: Vec<_> = (0..4).filter(|&index| health[index] > 0).collect();
            if alive.is_empty() {
                break;
            }
            self.stage.run_for(0.5);
            lives += 0.5 * alive.len() as f32;
            let shown = |index: usize| {
                let eye = self.stage.get::<Eye>(self.gunmen[index]);
                let parts =
                    [0.2, 0.5, 0.8, 1.1].map(|share| eye.feet().lerp(eye.position(), share));
                parts.iter().filter(|&&part| !self.level.blocks(from, part)).count()
            };
            let (parts, index) = alive.iter().map(|&index| (shown(index), index)).max().unwrap();
            if self.level.rng.random_range(0..16) < parts {
                health[index] -= 1;
                let victim = self.gunmen[index];
                self.stage.get_mut::<Memory>(victim).hurt_from(from, Some(self.player));
                if health[index] == 0 {
                    self.stage.insert(victim, Condition::Dead);
                }
            }
            if parts > 0 {
                self.stage.point(Interest::on("gunshot", self.player));
            }
        }
        lives / 4.0
    }
}

fn check_random_fights(seeds: Range<u64>) {
    let (mut choices, mut high, mut shots, mut hiding, mut seen_hiding) = (0, 0, 0, 0, 0);
    for seed in seeds.clone() {
        println!("seed {seed}");
        let mut fight = Firefight::new(seed);
        for tick in 1..(18.0 / TICK) as u32 {
            if tick % 400 == 0 {
                let to = fight.level.clear_place();
                fight.stage.teleport(fight.player, to).point(Interest::on("gunshot", fight.player));
            }
            let before = fight.gunmen.map(|gunman| {
                (fight.stage.cover_of(gunman), fight.stage.get::<Memory>(gunman).threat().cloned())
            });
            fight.stage.forget::<Shot>().tick();
            for (gunman, (held, known)) in fight.gunmen.into_iter().zip(before) {
                let Some((cover, known)) = fight.stage.cover_of(gunman).zip(known) else {
                    continue;
                };
                if Some(cover) != held {
                    fight.check_choice(gunman, &cover, known.position, known.aim);
                    (choices, high) = (choices + 1, high + usize::from(!cover.is_low()));
                }
                let machine = fight.stage.get::<Machine<GunmanState>>(gunman);
                if fight.stage.get::<Stance>(gunman).taking_cover && machine.elapsed() > 0.6 {
                    let eye = fight.stage.get::<Eye>(gunman).position();
                    hiding += 1;
                    seen_hiding += usize::from(!fight.level.blocks(known.position + EYE, eye));
                }
            }
            fight.stage.messages::<Shot>().for_each(|shot| fight.check_shot(shot));
            shots += fight.stage.messages::<Shot>().count();
        }
        assert_eq!(fight.stage.problems(), Vec::<String>::new());
    }
    println!("{choices} spots ({high} high) and {shots} shots checked");
    println!("head in view on {seen_hiding} of {hiding} ticks spent hiding");
    assert!(choices > seeds.count() * 6 && high > choices / 10 && shots > choices);
    // A flanked gunman takes up to a quarter of a second to notice.
    assert!(seen_hiding * 20 < hiding);
}

#[test]
fn on_random_levels_every_spot_hides_and_has_a_line_of_fire_and_every_shot_is_clear() {
    check_random_fights(0..20);
}

#[test]
#[ignore = "a long measurement"]
fn on_200_random_levels_every_spot_hides_and_has_a_line_of_fire_and_every_shot_is_clear() {
    check_random_fights(0..200);
}

fn compare_lives(seeds: Range<u64>) {
    let life = |seed, takes_cover: bool| {
        let mut fight = Firefight::new(seed);
        fight.stage.defs(&format!(r#"gunmen: {{ "gunman": (takes_cover: {takes_cover}) }}"#));
        fight.mean_life(120.0)
    };
    let lives: Vec<_> = seeds.map(|seed| Vec2::new(life(seed, true), life(seed, false))).collect();
    let mean = lives.iter().sum::<Vec2>() / lives.len() as f32;
    let wins = lives.iter().filter(|life| life.x > life.y).count();
    println!(
        "mean life {:.1} s with cover, {:.1} s without; longer on {wins} of {} seeds",
        mean.x,
        mean.y,
        lives.len()
    );
    assert!(mean.x > 1.5 * mean.y);
}

#[test]
fn gunmen_who_use_cover_outlive_those_in_the_open() {
    compare_lives(0..6);
}

#[test]
#[ignore = "a long measurement"]
fn over_50_seeds_gunmen_who_use_cover_outlive_those_in_the_open() {
    compare_lives(0..50);
}
