//! What compiled code and the runtime agree on: object layout, the worker, and entry points.
//!
//! # Values
//! A pointer slot holds one of three things:
//! - an *immediate*: bit 0 is set (nullary constructors, small `IntInf`s), or the word is 0;
//! - the address of an object's header, whose bits 1 and 2 ([`POINTER_TAG_MASK`]) may hold a
//!   constructor tag that the collector keeps;
//! - the same for a *static* object in the executable's data. Static objects lie outside the heap
//!   and point only to static objects, except through slots listed in [`Program`].
//!
//! # Entering ML code
//! Every code address is a Flat function of the jump convention. It takes the worker, then the
//! allocation pointer, then a frame, in the registers that [`Program::convention`] names. The
//! runtime's trampoline saves C's registers and *calls* the code. ML code leaves by storing its
//! allocation pointer in the worker and returning to that trampoline.

#![no_std]

pub mod constants;
pub mod entry;
mod header;
pub mod profile;
pub mod threads;
pub mod trail;

pub use header::{Header, Kind};

pub const WORD: usize = 8;
pub const POINTER_TAG_MASK: usize = 0b110;

/// A sequence is a header, its length in elements, and then the elements.
pub const SEQUENCE_LENGTH: usize = 8;
pub const SEQUENCE_DATA: usize = 16;

/// A frame is its descriptor, the next frame (0 at the end of the chain), its other pointers,
/// and then its scalars.
pub const FRAME_PARENT: usize = 8;
/// The second pointer slot of a fork frame belongs to the runtime. Compiled code leaves it
/// uninitialised, so the collector must write it, before scanning, when it promotes the frame.
pub const FRAME_JOIN: usize = 16;

/// After seeing `alloc <= limit`, compiled code may allocate this many bytes with no other check.
pub const ALLOCATION_SLACK: usize = 4096;

/// How many live pointers compiled code can hand to the collector, and how many arguments or
/// results can pass outside registers.
pub const WORKER_SLOTS: usize = 1 << 15;

/// How many scratch sequences a worker has, and how many elements each holds.
pub const SCRATCH_SLOTS: usize = 4;
pub const SCRATCH_LENGTH: usize = 1024;

/// How many bytes of the machine stack hot recursive code may take before it writes its frames to the heap.
pub const MACHINE_STACK: usize = 232 << 10;

/// The most that those frames can take.
pub const UNWOUND_BYTES: usize = 4 << 20;

/// How far past its limit a nursery may be filled: by those frames, and by what such code allocates after its calls.
pub const OVERSHOOT: usize = UNWOUND_BYTES + (8 << 20);

/// A program that runs on one thread, with room to spare, has this many times those three sizes.
pub const DEEP_SCALE: usize = 16;

/// The part of a worker that compiled code reads and writes.
#[repr(C)]
pub struct Worker {
    /// Compiled code calls [`entry::COLLECT`] when its allocation pointer is above this. Any thread
    /// may lower it to 0 to interrupt the worker.
    pub limit: core::sync::atomic::AtomicUsize,
    /// The allocation pointer, which grows upward. Valid only while ML code is not running or is
    /// inside a call that may collect.
    pub alloc: usize,
    /// `address - young_base < young_size` says that `address` lies in some worker's nursery.
    pub young_base: usize,
    pub young_size: usize,
    /// The write barrier's buffer. See [`entry::REMEMBER`].
    pub remembered_top: *mut usize,
    pub remembered_end: *mut usize,
    /// During a call that may collect, `roots[..root_count]` are all the live pointer slots.
    pub root_count: usize,
    /// A function on the machine stack unwinds when it is entered below this address. Any thread may
    /// raise it to the maximum to interrupt the worker.
    pub stack_limit: core::sync::atomic::AtomicUsize,
    /// The frame that the bottom of the machine stack returns to.
    pub base_frame: usize,
    pub trail: trail::Trail,
    /// In a profiled program, the place of the latest allocation.
    pub allocator: usize,
    /// How much of the machine stack may be used.
    pub stack_bytes: usize,
    /// Unwinding writes frames downward from here. See [`entry::UNWOUND`].
    pub unwound_end: usize,
    /// Only compiled code uses the fields from here to `surplus`, to enter and resume such functions.
    pub stack_floor: usize,
    pub callee: usize,
    pub resuming: usize,
    pub resume_point: usize,
    pub resumed: [usize; 32],
    /// What the threads that run here keep in the worker. See [`threads`].
    pub locals: [usize; threads::LOCALS],
    /// On x86-64, 1 if code for x86-64-v3 should run here and 2 if code for x86-64-v4 should; else 0.
    pub cpu_level: usize,
    /// Arguments and results that do not fit in registers. No collection happens while they are here.
    pub surplus: [usize; WORKER_SLOTS],
    pub roots: [usize; WORKER_SLOTS],
    pub trail_entries: [u32; trail::LAST_ENTRY / trail::ENTRY_BYTES + 2],

    pub scratch: Scratch,
}

/// Where a vectorised loop keeps its results until it knows that none overflowed.
#[repr(C, align(64))]
pub struct Scratch([[u64; SCRATCH_LENGTH]; SCRATCH_SLOTS]);

/// What the first word of a frame points to.
#[repr(C)]
pub struct Descriptor {
    /// Takes the frame and the results.
    pub on_return: usize,
    /// Takes the frame and the exception.
    pub on_raise: usize,
    /// The frame's size in words, not counting the first.
    pub words: u32,
    /// How many of those are pointer slots.
    pub pointers: u32,
    /// For a fork frame that no thief can see yet, the descriptor to swap in when the frame is
    /// offered; else null. The two have the same layout. The code of an offered frame calls
    /// [`entry::RECLAIM`] first.
    pub offered: *const Descriptor,
    /// In an offered descriptor, the code that a thief enters with the frame; else 0.
    pub on_steal: usize,
    /// For the frame of a function that runs on the machine stack, that function and where it goes on.
    pub stacked: usize,
    pub resume_point: usize,
    /// Whether resuming such a frame must check the heap, and which results are then pointers.
    pub unchecked_results: u32,
    /// The call that pushed the frame. See [`trail`].
    pub place: u32,
}

/// Which registers carry the worker, the allocation pointer and the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Convention {
    /// The first three integer parameters of LLVM's `preserve_nonecc`.
    Llvm,
    /// Cranelift's pinned register, then the first two integer parameters of its `tail`.
    Cranelift,
}

/// The symbol of the one [`Program`], which the compiler defines.
pub const PROGRAM_SYMBOL: &str = "weft_program";

#[repr(C)]
pub struct Program {
    pub convention: Convention,
    /// Entered once, with a null frame. It ends the process itself.
    pub main: usize,
    /// Entered with a null frame and an empty nursery when the heap has reached its ceiling, with
    /// every other worker stopped for good. It flushes output and ends the process.
    pub on_exhausted: usize,
    /// Entered for each call from C, with a frame that leaves ML code; 0 if nothing is exported. A library's `main`
    /// is entered in the same way.
    pub on_call: usize,
    /// Non-zero if the program holds a fork or an export. Without one, loops do not poll.
    pub forks: u64,
    /// The pointer slots of globals. Stores to them go through the write barrier, so only a major
    /// collection reads them all.
    pub globals: *mut usize,
    pub global_count: usize,
    /// The table of source positions.
    pub places: *const trail::Place,
}
