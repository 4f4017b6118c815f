//! C memory for the Basis, and replies: results of several strings, held until the Basis has copied them.

use super::{Text, failure};
use std::ffi::CStr;
use std::{io, ptr};

#[derive(Default)]
pub struct Reply(Vec<Vec<u8>>);

impl Reply {
    pub fn field(mut self, bytes: impl Into<Vec<u8>>) -> Reply {
        self.0.push(bytes.into());
        self
    }

    pub fn number(self, value: impl Into<i64>) -> Reply {
        self.field(value.into().to_le_bytes())
    }

    /// # Safety
    /// `text` is NUL-terminated, or null for an empty field.
    pub unsafe fn text(self, text: Text) -> Reply {
        // SAFETY: the caller's promise.
        self.field(if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() })
    }

    /// # Safety
    /// `list` is a null-terminated array of NUL-terminated strings.
    pub unsafe fn texts(self, list: *mut *mut libc::c_char) -> Reply {
        // SAFETY: the caller's promise.
        unsafe { entries(list).fold(self, |reply, text| reply.text(text)) }
    }

    pub fn send(self) -> i64 {
        Box::into_raw(Box::new(self)) as i64
    }

    pub fn of(result: io::Result<impl Into<Vec<u8>>>) -> i64 {
        match result {
            Ok(bytes) => Reply::default().field(bytes).send(),
            Err(error) => failure(error.raw_os_error().unwrap_or(libc::EINVAL)),
        }
    }
}

/// # Safety
/// `list` is a null-terminated array that outlives the iterator.
pub unsafe fn entries<T>(list: *mut *mut T) -> impl Iterator<Item = *mut T> {
    // SAFETY: the caller's promise; nothing past the null is read.
    (0..).map(move |index| unsafe { *list.add(index) }).take_while(|entry| !entry.is_null())
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_reply_count(reply: &Reply) -> i64 {
    reply.0.len() as i64
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_reply_field(reply: &Reply, index: usize) -> *const u8 {
    reply.0[index].as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_reply_length(reply: &Reply, index: usize) -> i64 {
    reply.0[index].len() as i64
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_reply_free(_reply: Box<Reply>) {}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_allocate(size: usize) -> *mut libc::c_void {
    // SAFETY: malloc takes any size.
    crate::allocator::or_exit(unsafe { libc::malloc(size.max(1)) }.cast()).cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_store(to: *mut u8, from: *const u8, start: usize, count: usize) {
    // SAFETY: Note [Calls]; one side is in the heap and the other is not.
    unsafe { ptr::copy_nonoverlapping(from.add(start), to, count) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_load(to: *mut u8, start: usize, from: *const u8, count: usize) {
    // SAFETY: Note [Calls]; one side is in the heap and the other is not.
    unsafe { ptr::copy_nonoverlapping(from, to.add(start), count) }
}
