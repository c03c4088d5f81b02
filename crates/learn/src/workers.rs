//! Threads, and their shares of the memory.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use dreamcoder_language::{Interrupt, Task};
use dreamcoder_search::Domain;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Cluster, Error, Model};

/// The smallest memory limit that can be kept.
pub const MIN_MEMORY: usize = 64_000_000;
/// The bytes reserved for the process itself and for the sleep phases.
const RESERVED: usize = 40_000_000;
const LEAST_PER_SEARCH: usize = 12_000_000;
const DEFAULT_PER_SEARCH: usize = 1_800_000_000;
/// The most searches that wait for a cluster at once.
const MAX_SLOTS: usize = 4096;
/// The least number of jobs queued on a cluster, when jobs do not share a deadline.
const LEAST_BACKLOG: usize = 64;
/// The evaluator recurses; untouched stack costs nothing.
const STACK: usize = 64 << 20;

/// Limits on threads and memory. They do not change a result whose budget is in steps, except that
/// a search with less `memory` stores fewer programs.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// The number of threads; by default, one per core.
    pub threads: Option<NonZero<usize>>,
    /// The total memory in bytes; by default 1.8 GB per thread, within half the computer's memory.
    pub memory: Option<usize>,
    /// Stops the work when raised.
    pub interrupt: Interrupt,
}

impl Resources {
    /// The total memory limit in bytes.
    #[doc(hidden)]
    pub fn total_memory(&self) -> usize {
        self.memory.unwrap_or_else(|| installed_memory() / 2)
    }

    /// Runs `work`, and any parallel iterators in it, on this many threads.
    #[doc(hidden)]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        Ok(pool(self.thread_count())?.install(work))
    }

    fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

#[derive(Clone)]
pub struct Workers {
    pool: Arc<ThreadPool>,
    domain: Arc<dyn Domain>,
    cluster: Option<Arc<dyn Cluster>>,
    /// How many of the threads queue jobs ahead on the cluster.
    backlog: usize,
    /// How many of the last jobs are never queued ahead, as waiting would pass their deadline.
    unqueued: usize,
    /// The bytes for each search.
    pub memory: usize,
}

impl Workers {
    /// If searches are `counted` in steps, their memory must not depend on the thread count, so the
    /// number of threads is reduced to fit instead.
    pub fn new<'a>(
        resources: &Resources,
        model: &Model,
        tasks: impl Iterator<Item = &'a Task>,
        counted: bool,
    ) -> Result<Self, Error> {
        let threads = resources.thread_count();
        let total = resources
            .total_memory()
            .saturating_sub(RESERVED + tasks.map(Task::bytes).sum::<usize>());
        let memory = match (resources.memory, counted) {
            (None, true) => DEFAULT_PER_SEARCH,
            (None, false) => DEFAULT_PER_SEARCH.min(total / threads),
            (Some(_), true) => DEFAULT_PER_SEARCH.min(total / 4),
            (Some(_), false) => total / threads,
        };
        let memory = memory.max(LEAST_PER_SEARCH);
        let pool = pool((total / memory).clamp(1, threads))?.into();
        let (domain, cluster) = (model.domain.clone(), model.cluster.clone());
        Ok(Self { pool, domain, cluster, backlog: 0, unqueued: 0, memory })
    }

    /// The workers to search with. With a cluster, that is one waiting thread per slot, plus
    /// threads that queue jobs ahead, since an autoscaling cluster grows with its backlog. If the
    /// jobs `share` a deadline, only a few are queued.
    pub fn for_searches(&self, share: bool) -> Self {
        let Some(cluster) = &self.cluster else { return self.clone() };
        let slots = cluster.slots().clamp(1, MAX_SLOTS);
        let backlog = if share { slots.div_ceil(4) } else { slots.max(LEAST_BACKLOG) };
        let waiting = |pool| Self {
            pool: Arc::new(pool),
            backlog,
            unqueued: if share { 2 * slots } else { 0 },
            ..self.clone()
        };
        pool(slots + backlog).map_or_else(|_| self.clone(), waiting)
    }

    /// How many jobs run at once.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads() - self.backlog
    }

    /// Runs `work`, and any parallel iterators in it, on these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Starts the jobs `0..count` in order, and hands their results to `receive` in order, on the
    /// calling thread.
    pub fn run<T: Send>(
        &self,
        count: usize,
        job: impl Fn(usize) -> T + Sync,
        mut receive: impl FnMut(usize, T),
    ) {
        let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
        self.pool.in_place_scope(|scope| {
            for (thread, sender) in
                vec![sender; self.pool.current_num_threads()].into_iter().enumerate()
            {
                let (next, job, domain) = (&next, &job, &self.domain);
                let end =
                    count.saturating_sub(if thread < self.threads() { 0 } else { self.unqueued });
                let claim = move |index| (index < end).then_some(index + 1);
                let mut work = move || {
                    while let Ok(index) =
                        next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim)
                        && sender.send((index, job(index))).is_ok()
                    {}
                };
                scope.spawn(move |_| domain.host(&mut work));
            }
            let (mut waiting, mut due) = (BTreeMap::new(), 0);
            for (index, result) in receiver {
                waiting.insert(index, result);
                while let Some(result) = waiting.remove(&due) {
                    receive(due, result);
                    due += 1;
                }
            }
        });
    }
}

fn pool(threads: usize) -> Result<ThreadPool, Error> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK);
    builder.build().map_err(|error| Error::Threads(error.to_string()))
}

fn installed_memory() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let bytes = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    usize::try_from(bytes).unwrap_or(usize::MAX)
}
