//! Counts and times, for `WEFT_STATS` and for the Basis.

use std::fmt::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::worker::Worker;

/// A number that one thread at a time changes and any may read.
#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> usize {
        self.0.load(Relaxed) as usize
    }

    pub fn set(&self, value: usize) {
        self.0.store(value as u64, Relaxed);
    }

    pub fn add(&self, amount: usize) {
        self.set(self.get() + amount);
    }

    pub fn raise_to(&self, value: usize) {
        self.set(self.get().max(value));
    }

    pub fn add_time(&self, time: Duration) {
        self.add(time.as_nanos() as usize);
    }
}

/// The collections of one kind. Times are in nanoseconds.
#[derive(Default)]
pub struct Pauses {
    pub count: Counter,
    total: Counter,
    longest: Counter,
}

impl Pauses {
    pub fn record(&self, time: Duration) {
        self.count.add(1);
        self.total.add_time(time);
        self.longest.raise_to(time.as_nanos() as usize);
    }
}

#[derive(Default)]
pub struct WorkerStats {
    pub allocated: Counter,
    pub promoted: Counter,
    pub local_minor: Pauses,
    pub offers: Counter,
    pub steals: Counter,
    pub idle: Counter,
    /// When the worker last ran out of work, in nanoseconds from the start; 0 while it has some.
    pub idle_since: Counter,
}

/// Changed only by the worker that has stopped the world.
pub struct CollectorStats {
    started: Instant,
    pub global_minor: Pauses,
    pub major: Pauses,
    /// The part of each kind's time in which other workers could not have helped.
    pub global_minor_serial: Counter,
    pub major_serial: Counter,
    pub compactions: Counter,
    pub live: Counter,
    pub most_live: Counter,
    pub peak_heap: Counter,
}

impl CollectorStats {
    pub fn new() -> CollectorStats {
        CollectorStats {
            started: Instant::now(),
            global_minor: Pauses::default(),
            major: Pauses::default(),
            global_minor_serial: Counter::default(),
            major_serial: Counter::default(),
            compactions: Counter::default(),
            live: Counter::default(),
            most_live: Counter::default(),
            peak_heap: Counter::default(),
        }
    }

    pub fn nanoseconds(&self) -> usize {
        self.started.elapsed().as_nanos() as usize
    }
}

fn idle_time(worker: &Worker) -> usize {
    let since = worker.stats.idle_since.get();
    worker.stats.idle.get()
        + if since == 0 { 0 } else { worker.runtime.stats.nanoseconds().saturating_sub(since) }
}

/// The statistic that the Basis knows by this number, or 0 if there is none. Sizes are in bytes, times in nanoseconds.
pub fn statistic(asker: &Worker, index: i64) -> usize {
    let runtime = asker.runtime;
    let stats = &runtime.stats;
    let sum = |read: fn(&Worker) -> usize| runtime.workers.all().map(read).sum::<usize>();
    match index {
        0 => sum(|worker| worker.stats.allocated.get()) + asker.nursery_used(),
        1 => sum(|worker| worker.stats.promoted.get()),
        2 => sum(|worker| worker.stats.local_minor.count.get()) + stats.global_minor.count.get(),
        3 => stats.major.count.get(),
        4 => sum(|worker| worker.stats.local_minor.total.get()) + stats.global_minor.total.get(),
        5 => stats.major.total.get(),
        6 => stats.live.get(),
        7 => stats.most_live.get(),
        8 => crate::heap::size(runtime),
        9 => stats.peak_heap.get().max(crate::heap::size(runtime)),
        10 => sum(|worker| worker.stats.steals.get()),
        11 => sum(|worker| worker.stats.offers.get()),
        12 => sum(idle_time),
        _ => 0,
    }
}

/// What `WEFT_STATS=1` prints.
pub fn summary(asker: &Worker) -> String {
    let runtime = asker.runtime;
    let stats = &runtime.stats;
    let ms = |nanoseconds: usize| {
        format!("{}.{:03} ms", nanoseconds / 1_000_000, nanoseconds / 1000 % 1000)
    };
    let mib = |index| {
        let tenths = statistic(asker, index) * 10 / crate::os::MIB;
        format!("{}.{} MiB", tenths / 10, tenths % 10)
    };
    let pauses = |kind: &Pauses| {
        format!(
            "{} collections, {}, longest pause {}",
            kind.count.get(),
            ms(kind.total.get()),
            ms(kind.longest.get())
        )
    };
    let local = Pauses::default();
    for own in runtime.workers.all().map(|worker| &worker.stats.local_minor) {
        local.count.add(own.count.get());
        local.total.add(own.total.get());
        local.longest.raise_to(own.longest.get());
    }
    let elapsed = stats.nanoseconds();
    let stopped = stats.global_minor.total.get() + stats.major.total.get();
    let collecting = stopped + local.total.get() / runtime.workers.all().count();
    let mut text = String::from("weft statistics");
    let mut row = |label: &str, value: String| {
        write!(text, "\n  {label:<14}{value}").expect("a string takes any text")
    };
    row("elapsed", ms(elapsed));
    row("program", ms(elapsed.saturating_sub(collecting)));
    row("local minor", pauses(&local));
    row(
        "global minor",
        format!("{}, serial {}", pauses(&stats.global_minor), ms(stats.global_minor_serial.get())),
    );
    row("major", format!("{}, serial {}", pauses(&stats.major), ms(stats.major_serial.get())));
    row("compactions", stats.compactions.get().to_string());
    for (label, index) in [("allocated", 0), ("promoted", 1), ("most live", 7), ("peak heap", 9)] {
        row(label, mib(index));
    }
    for worker in runtime.workers.all() {
        let (offers, steals) = (worker.stats.offers.get(), worker.stats.steals.get());
        let counts =
            format!("{offers} forks offered, {steals} steals, idle {}", ms(idle_time(worker)));
        row(&format!("worker {}", worker.index), counts);
    }
    text
}
