//! The library inside every weft executable: heap, collector, scheduler and primitives.
//!
//! Compiled code calls the functions in `entry`, and the Basis those in `services`, `prims` and `sys`.
//! docs/runtime.md describes the design.

mod allocator;
mod arch;
mod entry;
pub mod heap;
#[cfg(test)]
mod mutator;
mod options;
mod os;
mod prims;
mod profile;
mod sched;
mod services;
pub mod start;
mod stats;
#[cfg_attr(all(test, feature = "model"), path = "sync/model.rs")]
mod sync;
mod sys;
#[cfg(test)]
mod tests;
mod trace;
mod worker;

use std::sync::atomic::AtomicBool;

use weft_abi::Program;

/// Everything that the workers of one program share.
struct Runtime {
    config: options::Config,
    program: &'static Program,
    heap: heap::Heap,
    workers: sched::Workers,
    world: sched::World,
    gang: sched::Gang,
    stats: stats::CollectorStats,
    /// Set once the heap has reached its ceiling. From then on one worker runs, only to end the process.
    exhausted: AtomicBool,
}

// SAFETY: `Program` is never written, and the globals that it points to are accessed atomically.
unsafe impl Sync for Runtime {}

impl Runtime {
    /// Makes a runtime, and the calling thread its first worker.
    fn start(options: &options::Options, program: &'static Program) -> &'static worker::Worker {
        let machine = os::Machine::probe();
        if machine.limits_address_space() {
            // SAFETY: this only stops `malloc` from reserving 64 MiB for each thread.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        }
        let config = options::Config::new(options, &machine);
        let config = match (program.forks, program.on_call) {
            (0, _) => config.with_deep_stack(&machine),
            (_, 0) => config,
            _ => config.with_guests(&machine),
        };
        sched::start(Runtime::new(config, program))
    }

    fn new(config: options::Config, program: &'static Program) -> &'static Runtime {
        Box::leak(Box::new(Runtime {
            program,
            heap: heap::Heap::new(&config, program.forks != 0),
            workers: sched::Workers::new(config.workers + config.guests),
            world: sched::World::default(),
            gang: sched::Gang::default(),
            stats: stats::CollectorStats::new(),
            exhausted: AtomicBool::new(false),
            config,
        }))
    }
}
