//! What compiled code and the runtime agree on for backtraces.
//!
//! # Note [The trail]
//! A raise stores its place in the worker's [`Trail`], with one store that also empties it. Each frame that the
//! exception then leaves adds the place of its call. So a trail holds numbers alone and keeps no data alive, and
//! nothing is recorded until there is a raise.
//!
//! A handler that gives the exception a name stores it in `caught`. A raise of that same value goes on with the trail
//! instead of starting one.
//!
//! A *place* is the byte offset of a [`Place`] in the program's table, or 0 for none. Its low bits hold flags.

/// A line of source, and the calls that were inlined on the way to it.
#[repr(C)]
pub struct Place {
    /// The offsets, from the start of the table, of two strings that end in a zero byte.
    pub function: u32,
    pub file: u32,
    /// 0 if unknown.
    pub line: u32,
    pub caller: u32,
}

pub const FLAGS: u32 = size_of::<Place>() as u32 - 1;
/// In an entry: the exception was raised again from here, or from a library function called here.
pub const REJOINS: u32 = 1;
/// In an entry: it was from here.
pub const AGAIN: u32 = 2;
/// In the origin: `caught` is this trail's exception.
pub const CAUGHT: u32 = 4;
/// In the origin: the runtime holds the earlier entries.
pub const FOLDED: u32 = 8;

#[repr(C)]
pub struct Trail {
    pub origin: u32,
    /// How many bytes of [`crate::Worker::trail_entries`] are in use, once masked with [`LENGTH_MASK`].
    pub length: u32,
    /// A weak pointer.
    pub caught: usize,
    /// Where the code is that calls the runtime, during a call that may collect. 0 if it has a frame.
    pub here: usize,
}

pub const ENTRY_BYTES: usize = size_of::<u32>();
/// A heap frame calls [`crate::entry::FOLD_TRAIL`] when the trail is longer than this.
pub const LONGEST: usize = 32 << 10;
/// Bounds the length whatever a program does. Only raising one value again and again gets this far.
pub const LENGTH_MASK: usize = (2 << 20) - ENTRY_BYTES;
/// The offset of the last entry. Frames on the machine stack, which do not check the length, cannot reach it.
pub const LAST_ENTRY: usize = 4 << 20;
/// What the frames on the machine stack can add.
const STACKED: usize = 2 * crate::DEEP_SCALE * crate::MACHINE_STACK / 16 * ENTRY_BYTES;
const _: () = assert!(LONGEST + STACKED < LENGTH_MASK && LENGTH_MASK + STACKED < LAST_ENTRY);

/// `fn()`; never collects. Keeps the trail of the exception that was just caught for as long as that lives.
pub const KEEP: &str = "weft_keep_trail";
