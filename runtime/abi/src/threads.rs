//! What compiled code, the runtime and the Basis agree on in a program that has threads.
//!
//! Note [Switching threads]
//! The scheduler is ML code, which the runtime knows as one continuation that takes nothing. Wherever a worker holds
//! only a frame that also takes nothing, the runtime may put that frame in [`INTERRUPTED`] and return to the scheduler
//! instead. Stacked code is in that state whenever it unwinds. Other code gets there by calling a function whose whole
//! body is the import [`SWITCH`], which the compiler puts at loop headers and at the entries of recursive functions.
//! Neither way captures a continuation that the optimiser must know of, because each frame is resumed once.
//!
//! basis/internal/fiber.sml repeats the indices below.

/// `fn(scheduler)`; may collect. A program that reaches this import has threads.
pub const START: &str = "weft_threads_start";
/// `fn()`; may collect. Goes on with the scheduler.
pub const SWITCH: &str = "weft_threads_switch";
/// `fn()`; may collect. Leaves ML code.
pub const LEAVE: &str = "weft_threads_leave";

/// `fn(index) -> value` and `fn(index, value)` on [`crate::Worker::locals`], which the compiler expands in line.
pub const GET: &str = "weft_local_get";
pub const SET: &str = "weft_local_set";

pub const LOCALS: usize = 16;
/// The locals below this index are roots.
pub const POINTER_LOCALS: usize = 8;

/// The frame that the scheduler took the worker from, or 0.
pub const INTERRUPTED: usize = 0;
/// In the first worker, the scheduler's frame, which is old.
pub const SCHEDULER: usize = 1;
/// What the scheduler is asked to do, or 0.
pub const REQUEST: usize = 2;
/// The running thread's context and its effect handlers, which a call from C sets aside.
pub const INHERITED: [usize; 2] = [3, 4];

/// A multiple of [`MASK_STEP`]. The worker is not pre-empted unless it is 0.
pub const MASK: usize = 8;
/// Reasons to run the scheduler, as bits below [`MASK_STEP`]. Any thread may add to them.
pub const DUE: usize = 9;
/// Those that the scheduler was entered for.
pub const REASONS: usize = 10;
/// How many threads are in the worker's own queue, and how many it has ever taken from there.
pub const READY: usize = 11;
pub const SWITCHES: usize = 12;
/// Non-zero if a thread has blocked here since the worker last found no fork to take.
pub const BLOCKED: usize = 13;
/// Non-zero while the worker cannot run a thread's code without first looking whether it is cancelled.
pub const AWAY: usize = 14;

pub const MASK_STEP: usize = 256;

/// The reasons.
pub const TICK: usize = 1;
pub const HUNGER: usize = 2;
pub const CANCELLATION: usize = 4;
pub const DEADLOCK: usize = 8;
