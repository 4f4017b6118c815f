//! Rust's own allocations. A failure ends the process here, because the standard library's report of one may ask for
//! a backtrace, whose code driver/build.rs removes.

use std::alloc::{GlobalAlloc, Layout, System};

struct OrExit;

#[global_allocator]
static ALLOCATOR: OrExit = OrExit;

pub fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let message = "weft: out of memory outside the heap\n";
        // SAFETY: the message has this length, and `_exit` has no preconditions.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1)
        }
    }
    memory
}

// SAFETY: every call goes on to `System`.
unsafe impl GlobalAlloc for OrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}
