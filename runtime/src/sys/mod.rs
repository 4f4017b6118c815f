//! System calls that the Basis imports.
//!
//! Note [Calls]. Integers cross as `i64` and booleans as `i32`, so that the Basis knows no C layout. A
//! negative result is a negated errno, and an interrupted call is restarted. The only caller is the Basis,
//! which owes every function here this: a `Text` is NUL-terminated, any other pointer is valid for the
//! count beside it (or for the fields that the function names), and nothing moves during the call.

use std::ffi::c_char;
use std::io;

/// Defines functions that are one restartable C call each. See Note [Calls].
macro_rules! calls {
    ($(fn $name:ident($($argument:ident: $type:ty),*) = $call:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i64 {
            // SAFETY: the call takes integers, and pointers that are valid by Note [Calls].
            $crate::sys::restart(|| unsafe { $call })
        }
    )*};
}

pub(crate) mod clock;
mod constants;
mod databases;
mod descriptor;
mod environment;
mod file_system;
mod memory;
mod process;
mod socket;
mod terminal;

type Text = *const c_char;

fn errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)
}

fn clear_errno() {
    // SAFETY: this thread's errno is always writable.
    unsafe { *libc::__errno_location() = 0 };
}

fn failure(code: i32) -> i64 {
    -i64::from(code)
}

/// The result of a C call that returns -1 and sets errno when it fails.
fn outcome(result: impl TryInto<i64>) -> i64 {
    match result.try_into() {
        Ok(-1) => failure(errno()),
        Ok(value) => value,
        Err(_) => failure(libc::EOVERFLOW),
    }
}

fn restart<T: TryInto<i64>>(mut call: impl FnMut() -> T) -> i64 {
    loop {
        let result = outcome(call());
        if result != failure(libc::EINTR) {
            return result;
        }
    }
}

/// Has `call` fill in a C structure, and gives that or the failure.
///
/// # Safety
/// All zero bytes are a valid `T`.
unsafe fn filled<T>(mut call: impl FnMut(*mut T) -> i32) -> Result<T, i64> {
    // SAFETY: the caller's promise.
    let mut value = unsafe { std::mem::zeroed() };
    match restart(|| call(&raw mut value)) {
        failed @ ..0 => Err(failed),
        _ => Ok(value),
    }
}

/// Stores the fields of a result where the Basis reads them.
///
/// # Safety
/// `to` has room for them.
unsafe fn deliver<const N: usize>(to: *mut i64, fields: Result<[i64; N], i64>) -> i64 {
    match fields {
        Ok(fields) => {
            // SAFETY: the caller's promise.
            unsafe { to.cast::<[i64; N]>().write(fields) };
            0
        }
        Err(failed) => failed,
    }
}

/// # Safety
/// `start` is valid for `count` bytes during `'a`.
unsafe fn bytes<'a>(start: *const u8, count: i64) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(start, count as usize) }
}
