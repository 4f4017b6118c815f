//! The target's C constants and error codes, by name.

use super::bytes;
use std::io::{self, Write};
use weft_abi::constants::{self, ERRORS};

/// Fails with `EINVAL` for a name that is not known.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_constant(name: *const u8, length: i64) -> i64 {
    // SAFETY: Note [Calls].
    constants::lookup(unsafe { bytes(name, length) })
}

/// Writes an error's message, or its name in the Basis, and gives the length.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_describe_error(
    code: i64,
    wants_message: i32,
    to: *mut u8,
    room: usize,
) -> i64 {
    let text = if wants_message != 0 { message(code) } else { name(code) };
    // SAFETY: Note [Calls].
    let mut to = unsafe { std::slice::from_raw_parts_mut(to, room) };
    to.write(text.as_bytes()).unwrap_or(0) as i64
}

fn message(code: i64) -> String {
    let text = io::Error::from_raw_os_error(code as i32).to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

fn name(code: i64) -> String {
    match ERRORS.iter().find(|&&(_, known)| known == code) {
        Some(("E2BIG", _)) => "toobig".to_owned(),
        Some((name, _)) => name[1..].to_ascii_lowercase(),
        None => format!("errno{code}"),
    }
}
