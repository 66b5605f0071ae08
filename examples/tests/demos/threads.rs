//! Thread pools belong to the process, so each thread count is played in a process of its own.

use std::process::Command;

use bevy::{prelude::*, tasks::ComputeTaskPool};
use bevy_npc_senses::prelude::*;
use npc_senses_demos::{
    cover::CoverDemo,
    kit::{Demo, Game, Options},
    sheep::SheepDemo,
    stealth::Stealth,
};

const THREADS: &str = "DEMO_THREADS";

fn print_trace<D: Demo>(threads: u8) {
    let mut game =
        Game::<D>::new(Options { threads: Some(threads), ..Options::seeded(3).autoplay() });
    assert_eq!(ComputeTaskPool::get().thread_num(), usize::from(threads));
    game.play_until(40.0).transcript().lines().for_each(|line| println!("{}: {line}", D::NAME));
    let mut poses: Vec<_> = game.world_mut().query::<&Pose>().iter(game.world()).collect();
    poses.sort_by_key(|pose| pose.id());
    poses.iter().for_each(|pose| println!("{}: {}", D::NAME, pose.position()));
}

#[test]
fn each_demo_is_the_same_on_one_thread_and_on_four() {
    if let Ok(threads) = std::env::var(THREADS) {
        let traces = [print_trace::<Stealth>, print_trace::<SheepDemo>, print_trace::<CoverDemo>];
        return traces.iter().for_each(|print| print(threads.parse().unwrap()));
    }
    let [one, four] = ["1", "4"].map(|threads| {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        let output =
            this_test.args(["threads::", "--nocapture"]).env(THREADS, threads).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    });
    for name in [Stealth::NAME, SheepDemo::NAME, CoverDemo::NAME] {
        let [one, four] = [&one, &four]
            .map(|output| output.lines().filter(|line| line.starts_with(name)).collect::<Vec<_>>());
        assert!(one.len() > 30, "{name} gave {} lines", one.len());
        assert_eq!(one.iter().zip(&four).find(|(one, four)| one != four), None);
        assert_eq!(one.len(), four.len());
    }
}
