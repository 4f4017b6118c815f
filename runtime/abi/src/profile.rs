//! What a profiled program and `weft profile` agree on.
//!
//! The program appends records to the file that [`VARIABLE`] names. A record is [`HEAD_WORDS`] words: its kind, the
//! worker's index, two values, and how many more words follow.

/// `fn()`; never collects. A program that reaches this import is profiled.
pub const START: &str = "weft_profile_start";
pub const VARIABLE: &str = "WEFT_PROFILE";

pub const HEAD_WORDS: usize = 5;

/// The nanoseconds that a worker has used since its last such record, and the address of its instruction, or 0 if it
/// is looking for work. The worker's next [`STACK`] gives the callers.
pub const TIME: u64 = 0;
/// The bytes that this sample stands for, maybe none, and the place of the latest allocation. The places of the calls in
/// progress follow, innermost first.
pub const STACK: u64 = 1;
/// The work and the span, in nanoseconds, of a program that has forked.
pub const PARALLELISM: u64 = 2;

/// Ends a stack that was too deep to walk.
pub const CUT: u64 = u64::MAX;
