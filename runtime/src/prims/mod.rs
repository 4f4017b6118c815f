//! Primitives that the Basis imports: `IntInf`, real conversions and byte searches.
//!
//! # Safety
//! Only compiled Basis code calls the `weft_*` functions here. An integer argument is a live
//! `IntInf`, and a pointer is the contents of a live sequence that holds the range passed with it.
//! Arguments are not roots, so each function has finished reading them before it allocates.

mod bytes;
mod int;
mod limbs;
mod real;
mod rounding;

use crate::heap::allocate_sequence;
use weft_abi::{Header, SEQUENCE_DATA};

/// A new ML string. May collect, so `text` must not lie in the heap.
fn new_string(text: &[u8]) -> *mut u64 {
    let object = allocate_sequence(Header::sequence(1, 0), text.len());
    // SAFETY: the fresh object has room for `text.len()` bytes after its header and length.
    unsafe {
        object.cast::<u8>().add(SEQUENCE_DATA).copy_from_nonoverlapping(text.as_ptr(), text.len())
    };
    object
}
