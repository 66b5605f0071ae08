//! Work on all cores whose results do not depend on how it was shared out.

use std::sync::{Mutex, PoisonError};

use bevy::{
    ecs::{
        batching::BatchingStrategy,
        query::{IterQueryData, QueryFilter, QueryItem},
    },
    prelude::*,
    tasks::ComputeTaskPool,
};

use super::SimId;

/// About how long the work on one entity takes. Waking other threads takes some 50 µs, so there
/// must be a few times that to share.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Effort {
    /// 40 ns.
    Slight,
    /// 100 ns.
    Moderate,
    /// 400 ns.
    Great,
}

impl Effort {
    fn fewest_worth_sharing(self) -> usize {
        match self {
            // Such a build is slower, and its tests of thread counts then cover every system.
            _ if cfg!(debug_assertions) => 256,
            Self::Slight => 4096,
            Self::Moderate => 1536,
            Self::Great => 384,
        }
    }
}

/// Runs `work` on each entity, on all cores if there are enough. It must write only to that entity or to an [`Outbox`].
pub fn for_each_parallel<'s, D: IterQueryData, F: QueryFilter>(
    query: &mut Query<'_, 's, D, F>,
    effort: Effort,
    work: impl Fn(QueryItem<'_, 's, D>) + Send + Sync,
) {
    for_each_due(query, effort, |_| true, work);
}

/// The same for those that are due. A small test apart from the work makes the rest cheap to pass over.
#[doc(hidden)]
pub fn for_each_due<'s, D: IterQueryData, F: QueryFilter>(
    query: &mut Query<'_, 's, D, F>,
    effort: Effort,
    is_due: impl Fn(&QueryItem<'_, 's, D>) -> bool + Send + Sync,
    work: impl Fn(QueryItem<'_, 's, D>) + Send + Sync,
) {
    let fewest = effort.fewest_worth_sharing();
    let has_helpers = ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 1);
    if !has_helpers || query.iter().size_hint().1.is_some_and(|count| count < fewest) {
        // `for_each` would make a call for each item, due or not.
        for item in query.iter_mut().filter(
            #[inline(always)]
            |item| is_due(item),
        ) {
            work(item);
        }
    } else {
        let batches = BatchingStrategy::new().min_batch_size(fewest / 4).batches_per_thread(4);
        query.par_iter_mut().batching_strategy(batches).for_each(
            #[inline(always)]
            |item| {
                if is_due(&item) {
                    work(item);
                }
            },
        );
    }
}

/// Runs `work` on each job in place. Threads take `batch` jobs at a time, this one among them, so a
/// slow job or a thread that wakes late holds up little.
pub(crate) fn map_parallel<T: Send>(jobs: &mut [T], batch: usize, work: impl Fn(&mut T) + Sync) {
    let pool = ComputeTaskPool::try_get();
    let threads = pool.map_or(1, |pool| pool.thread_num()).min(jobs.len().div_ceil(batch));
    let Some(pool) = pool.filter(|_| threads > 1) else { return jobs.iter_mut().for_each(work) };
    let batches = Mutex::new(jobs.chunks_mut(batch));
    let take = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_on = || std::iter::from_fn(take).flatten().for_each(&work);
    pool.scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(async { work_on() }));
        work_on();
    });
}

/// Collects what entities produce, on any thread, and hands it over in order of id.
pub struct Outbox<T>(Mutex<Vec<(SimId, T)>>);

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Outbox<T> {
    /// Adds what the entity with this id has produced.
    pub fn push(&self, from: SimId, item: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((from, item));
    }

    /// Empties it. One entity's items keep the order in which it pushed them.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        // Its buffer goes too, or it would stay as large as on the tick when everyone was spawned.
        let mut items = std::mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        items.sort_by_key(|(id, _)| *id);
        items.into_iter().map(|(_, item)| item)
    }
}
