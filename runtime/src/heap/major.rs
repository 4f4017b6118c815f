//! Major collections: mark, sweep, compact if that pays, and decide how far the heap may grow before the next.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::mark::{Evacuation, mark_all};
use super::space::Buffer;
use super::sweep::{BLOCK, sweep};
use super::{verify, weak};
use crate::Runtime;
use crate::options::Config;
use crate::os::{MIB, lock};
use crate::sched::Stopped;
use crate::stats::Counter;

/// The heap grows so that major collections take about one part in this many of the time, within limits.
const TIME_SHARE: usize = 25;

/// When the last major collection ended, in nanoseconds from the start, and the budget that it gave.
#[derive(Default)]
pub struct Pace {
    ended: Counter,
    budget: Counter,
}

/// What may be allocated in the old generation between collections, however little is live.
pub fn smallest_budget(config: &Config, forks: bool) -> usize {
    // Stopping several workers costs more than marking a small heap.
    let wanted = if forks { 3 * MIB * config.workers.min(config.cores) } else { MIB };
    wanted.min(config.ceiling / 4)
}

/// The old generation after one pass of marking and sweeping. Sizes are in bytes.
struct Census {
    live_by_block: Vec<u32>,
    live: usize,
    scanned: usize,
    in_holes: usize,
    /// All but the runs.
    occupied: usize,
    /// The runs, and the longest of them.
    vacant: usize,
    longest_run: usize,
}

/// Collects the old generation while the nurseries are empty. Says whether the program can go on, given that it is
/// about to allocate an object of `request` bytes.
pub fn collect(world: &Stopped, request: usize) -> bool {
    let runtime = world.leader.runtime;
    let (config, stats, old) = (&runtime.config, &runtime.stats, &runtime.heap.old);
    let (start, parallel_before) = (Instant::now(), runtime.gang.parallel_time.get());
    let size_before = old.occupied.load(Relaxed);
    stats.peak_heap.raise_to(super::size(runtime));

    let mutators = config.workers.max(runtime.workers.all().count());
    let nurseries = mutators * (config.largest_nursery + config.overshoot());
    let limit = config
        .ceiling
        .saturating_sub(runtime.workers.all().map(|worker| worker.nursery.size()).sum());
    // What is left after the request. Address space must also remain for one promotion of everything young.
    let room = |census: &Census| {
        let room = limit
            .saturating_sub(census.occupied)
            .min(census.vacant.saturating_sub(nurseries + MIB));
        room.checked_sub(request).filter(|_| census.longest_run >= request)
    };
    let holes_left_unused: usize = lock(&old.free).holes.iter().map(|hole| hole.len()).sum();
    let mut census = take_census(world, &None);
    let cramped = config.stress || room(&census).is_none_or(|room| room < limit / 8);
    let stranded =
        census.occupied - census.live - census.in_holes.saturating_sub(holes_left_unused);
    if cramped || stranded > census.scanned / 2 + MIB {
        let fullest = if cramped { BLOCK / 8 * 7 } else { BLOCK / 2 };
        if let Some(blocks) =
            choose_blocks(world, &census, if config.stress { BLOCK } else { fullest })
        {
            census = take_census(world, &Some(blocks));
            stats.compactions.add(1);
        }
    }

    let room = room(&census).map(|room| room + census.in_holes / 2);
    let wanted = wanted_budget(runtime, &census, start.elapsed());
    let budget = wanted.max(runtime.heap.smallest_budget).min(room.unwrap_or(0));
    old.budget.store((budget + request) as isize, Relaxed);
    runtime.heap.pace.budget.set(budget + request);
    // A heap that has just been large is likely to be so again, so it shrinks by halves.
    let spare = (2 * budget + request + 16 * MIB).max(size_before / 2);
    lock(&old.free).release_beyond(spare.min(limit.saturating_sub(census.occupied)));
    runtime.workers.all().for_each(|worker| worker.nursery.trim());
    if config.stress {
        verify::check(world);
    }

    stats.live.set(census.live);
    stats.most_live.raise_to(census.live);
    let time = start.elapsed();
    stats.major.record(time);
    stats.major_serial.add(
        (time.as_nanos() as usize)
            .saturating_sub(runtime.gang.parallel_time.get() - parallel_before),
    );
    // With less room than this, the program would do little but collect.
    room.is_some_and(|room| room >= limit / 32)
}

/// How much to allocate before the next collection, given that this one took `time`.
fn wanted_budget(runtime: &Runtime, census: &Census, time: Duration) -> usize {
    let (pace, old) = (&runtime.heap.pace, &runtime.heap.old);
    let now = runtime.stats.nanoseconds();
    let allocated = pace.budget.get().saturating_add_signed(-old.budget.load(Relaxed));
    let interval = (now - pace.ended.get()).max(1);
    let paced =
        (allocated as u128 * time.as_nanos() * TIME_SHARE as u128 / interval as u128) as usize;
    pace.ended.set(now);
    // The lower limit bounds the marking per byte promoted, and the upper one the footprint.
    let (scanned, unscanned) = (census.scanned, census.live.saturating_sub(census.scanned));
    let generous = 2 * scanned + 16 * MIB;
    // A small heap takes all that it may only if it would otherwise spend several times its share.
    paced.clamp(scanned, (4 * scanned).max(paced / 4).min(generous)) + unscanned / 2
}

fn take_census(world: &Stopped, evacuation: &Evacuation) -> Census {
    let runtime = world.leader.runtime;
    let old = &runtime.heap.old;
    let scanned = mark_all(world, evacuation);
    weak::update(runtime);
    for worker in runtime.workers.all() {
        let mut tracer = lock(&worker.tracer);
        tracer.buffer = Buffer::default();
        tracer.work.stack.shrink_to(MIB / 8);
    }
    let used = old.region.base..lock(&old.free).top;
    let swept = sweep(world, used);
    let mut free = lock(&old.free);
    free.reset(swept.free);
    let vacant = free.runs().map(|run| run.len()).sum();
    old.occupied.store(old.region.size - vacant, Relaxed);
    Census {
        live: swept.live.iter().map(|&bytes| bytes as usize).sum(),
        live_by_block: swept.live,
        scanned,
        in_holes: free.holes.iter().map(|hole| hole.len()).sum(),
        occupied: old.region.size - vacant,
        vacant,
        longest_run: free.runs().map(|run| run.len()).max().unwrap_or(0),
    }
}

/// The blocks with at most `fullest` live bytes, as many as there is room to move.
fn choose_blocks(world: &Stopped, census: &Census, fullest: usize) -> Evacuation {
    let runtime = world.leader.runtime;
    let old = &runtime.heap.old;
    // The copies and the originals exist together for a moment, which may overshoot the ceiling by an eighth.
    let ceiling = runtime.config.ceiling;
    let allowance = (ceiling + ceiling / 8).saturating_sub(census.occupied).max(ceiling / 16);
    let mut room = allowance.min(census.vacant.saturating_sub(MIB) / 4);
    let mut blocks = vec![false; census.live_by_block.len()];
    // The sparsest first, as they free the most for the least copying.
    for limit in [fullest / 4, fullest / 2, fullest] {
        for (chosen, live) in
            blocks.iter_mut().zip(census.live_by_block.iter().map(|&live| live as usize))
        {
            if !*chosen && (1..=limit.min(room)).contains(&live) {
                *chosen = true;
                room -= live;
            }
        }
    }
    for pin in lock(&super::pins::PINS).iter().filter(|pin| old.region.holds(pin.object)) {
        blocks[(pin.object - old.region.base) / BLOCK] = false;
    }
    lock(&old.free)
        .holes
        .retain(|hole| blocks.get((hole.start - old.region.base) / BLOCK) != Some(&true));
    blocks.contains(&true).then(|| blocks.into())
}
