//! The runtime functions that the compiler itself calls. The Basis imports the others by name.
//!
//! Around a call that *may collect*, compiled code stores `alloc`, `roots` and `root_count` in the
//! worker before, and reloads `alloc` and `roots` after. Pointer arguments are not roots. No pointer
//! is live across such a call except through `roots`.

/// Added to the name of [`COLLECT`], [`REMEMBER`] or [`FOLD_TRAIL`], this names a stub that takes the worker in the
/// first C argument register and changes no general, floating-point or vector register.
pub const PRESERVING_SUFFIX: &str = "_preserving";

/// `fn(worker)`; may collect. Called when the allocation pointer is above the limit, for a full
/// nursery or an interrupt. On return there is room for [`crate::ALLOCATION_SLACK`] bytes.
pub const COLLECT: &str = "weft_collect";

/// `fn(worker)`; never collects. Before it stores a young pointer in a slot that is not young and
/// does not hold a young pointer yet, compiled code pushes the slot's address at `remembered_top`,
/// calling this first if `remembered_top >= remembered_end`. An immediate may look young.
pub const REMEMBER: &str = "weft_remember";

/// `fn(worker, header, length) -> object`; may collect. Allocates a sequence, or (with `length`
/// ignored) a record too large for the slack. Pointer slots are zeroed, and stores to them need the
/// barrier. `length` is not negative.
pub const ALLOCATE: &str = "weft_allocate";

/// `fn(worker, to, to_index, from, from_index, count)`; never collects. Copies elements that hold
/// pointers between two sequences of one layout, which may be the same one, with the barrier.
pub const COPY: &str = "weft_copy";

/// `fn(worker, frame, has_raised) -> u64`; never collects. Takes an offered fork frame back: 1 if no thief has it,
/// in which case none will.
pub const RECLAIM: &str = "weft_reclaim";

/// `fn(worker) -> u64`; may collect. One branch of a stolen fork has ended. `roots[0]` is the frame and
/// `roots[1]` a record with that branch's outcome. The first to arrive gets 0 and leaves ML code. The
/// second gets 1, with the first one's outcome in `roots[2]`. `root_count` is 2.
pub const JOIN: &str = "weft_join";
/// The bits in the header tag of an outcome.
pub const FROM_RIGHT: u16 = 1;
pub const RAISED: u16 = 2;

/// `fn(worker)`; both may collect, and the roots stay in the worker from one to the other. They
/// bracket a C call that may block, during which other workers collect without this one.
pub const ENTER_BLOCKING: &str = "weft_enter_blocking";
pub const LEAVE_BLOCKING: &str = "weft_leave_blocking";

/// `fn(worker, outermost) -> frame`; may collect, with no other roots. The machine stack has been unwound into the
/// frames from `outermost` to the end of the worker's `unwound`. Moves them to the nursery, links them above
/// `base_frame`, does what [`COLLECT`] does, and gives the innermost.
pub const UNWOUND: &str = "weft_unwound";

/// `fn(worker) -> IntInf`; may collect. A runtime function that gives an `IntInf` is called with `root_count` 0,
/// since handing over the roots costs more than most arithmetic. If it then lacks room it gives 0, and this
/// gives the result.
pub const DEFERRED_INT: &str = "weft_deferred_int";

/// `fn(worker)`; never collects. Takes over the entries of a long trail, and counts those that recur.
pub const FOLD_TRAIL: &str = "weft_fold_trail";

/// `fn(worker) -> object`; may collect. A copy of the trail, for an exception that another worker may go on with.
pub const SAVE_TRAIL: &str = "weft_save_trail";

/// `fn(worker, object)`; never collects. Makes such a copy this worker's trail.
pub const RESTORE_TRAIL: &str = "weft_restore_trail";

/// `fn(worker, exception) -> u64`; never collects. Makes the trail that [`crate::trail::KEEP`] kept for the exception
/// this worker's, or gives 0.
pub const RECALL_TRAIL: &str = "weft_recall_trail";

/// `fn(worker, exception, is_report) -> string`; never collects. The lines of the exception's trail in memory from
/// `malloc`, or 0 if there are none to show.
pub const BACKTRACE: &str = "weft_backtrace";

pub const ALL: [&str; 15] = [
    FOLD_TRAIL,
    SAVE_TRAIL,
    RESTORE_TRAIL,
    RECALL_TRAIL,
    BACKTRACE,
    DEFERRED_INT,
    UNWOUND,
    COLLECT,
    REMEMBER,
    ALLOCATE,
    COPY,
    RECLAIM,
    JOIN,
    ENTER_BLOCKING,
    LEAVE_BLOCKING,
];
