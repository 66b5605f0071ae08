//! Plays many games, on several threads, and reports.

use std::{
    collections::BTreeMap,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{CHECKS, Check, Finding, Plan, play, shrink};

/// How to play a batch of games.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// What to look for.
    pub checks: Vec<Check>,
    /// How many games are played at once.
    pub threads: usize,
    /// How many failures of each kind are shrunk and written out, first games first.
    pub shrink: usize,
    /// Where the scenario files go.
    pub folder: PathBuf,
}

/// A bug in one game of a batch.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The game's name.
    pub game: String,
    /// The bug, as it showed in the whole game.
    pub finding: Finding,
    /// The scenario file that shows it, if one was written.
    pub file: Option<PathBuf>,
}

impl Campaign {
    /// Every check on one thread, shrinking one failure of each kind into a folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { checks: CHECKS.to_vec(), threads: 1, shrink: 1, folder: folder.into() }
    }

    /// The failures of these named games, in their order. A panic is one, of the kind `"panic"`.
    pub fn run(&self, games: &[(String, Plan)]) -> Vec<Failure> {
        let findings = self.share_out(games, |(_, plan)| self.test(plan));
        let (mut counts, mut jobs) = (BTreeMap::<_, usize>::new(), Vec::new());
        for (game, findings) in games.iter().zip(findings) {
            for finding in findings {
                let count = counts.entry(finding.kind).or_default();
                *count += 1;
                jobs.push((game, finding, *count <= self.shrink));
            }
        }
        self.share_out(&jobs, |((game, plan), finding, is_shrunk)| Failure {
            game: game.clone(),
            finding: finding.clone(),
            file: is_shrunk.then(|| self.write(game, plan, finding)),
        })
    }

    fn test(&self, plan: &Plan) -> Vec<Finding> {
        match catch_unwind(AssertUnwindSafe(|| play(plan))) {
            Ok(recording) => self.checks.iter().filter_map(|check| check.run(&recording)).collect(),
            Err(panic) => {
                let what = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                vec![Finding {
                    kind: "panic",
                    seconds: 0.0,
                    what: what.unwrap_or("no message").to_owned(),
                }]
            }
        }
    }

    /// A game that panics is written whole.
    fn write(&self, game: &str, plan: &Plan, finding: &Finding) -> PathBuf {
        let check = self.checks.iter().find(|check| check.kind == finding.kind);
        let shrunk = check.and_then(|check| shrink(plan, check));
        let (plan, finding) =
            shrunk.as_ref().map_or((plan, finding), |(plan, finding)| (plan, finding));
        let file = self.folder.join(format!("{}-{game}.scenario.ron", finding.kind));
        let text = format!("// {}\n{}", finding.to_string().replace('\n', "\n// "), plan.to_text());
        let written =
            std::fs::create_dir_all(&self.folder).and_then(|()| std::fs::write(&file, text));
        written.unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        file
    }

    /// Not on Bevy's pools, whose threads the games themselves wait for.
    fn share_out<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
        std::thread::scope(|scope| {
            for _ in 0..self.threads.max(1) {
                scope.spawn(|| {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(result) = jobs.get(index).map(&work) else { break };
                        results
                            .lock()
                            .expect("no thread panics with the lock")
                            .insert(index, result);
                    }
                });
            }
        });
        results.into_inner().expect("no thread panics with the lock").into_values().collect()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.game, self.finding)?;
        self.file.iter().try_for_each(|file| write!(f, " ({})", file.display()))
    }
}

/// A line for each failure, and then how many games had each kind.
pub fn summary(failures: &[Failure]) -> String {
    let kinds = CHECKS.iter().map(|check| check.kind).chain(["panic"]);
    let counts = kinds.map(|kind| {
        format!(
            "{:6} {kind}\n",
            failures.iter().filter(|failure| failure.finding.kind == kind).count()
        )
    });
    failures.iter().map(|failure| format!("{failure}\n")).chain(counts).collect()
}
