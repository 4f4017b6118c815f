//! libc's searches, at offsets into strings. The Basis cannot pass an interior pointer itself.

/// Has the sign of the comparison of `a[a_start..][..count]` with `b[b_start..][..count]`.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_bytes_compare(
    a: *const u8,
    a_start: usize,
    b: *const u8,
    b_start: usize,
    count: usize,
) -> i64 {
    if (a, a_start) == (b, b_start) {
        return 0;
    }
    // SAFETY: both ranges lie in live strings.
    unsafe { libc::memcmp(a.add(a_start).cast(), b.add(b_start).cast(), count) }.into()
}

/// The index of the first `byte` in `text[start..][..count]`, or else `start + count`.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_bytes_find_byte(
    text: *const u8,
    start: usize,
    count: usize,
    byte: u8,
) -> usize {
    // SAFETY: the range lies in a live string.
    let found = unsafe { libc::memchr(text.add(start).cast(), byte.into(), count) };
    if found.is_null() { start + count } else { found.addr() - text.addr() }
}

/// The index of the first `part` in `text[start..][..count]`, or else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_bytes_find(
    text: *const u8,
    start: usize,
    count: usize,
    part: *const u8,
    part_length: usize,
) -> isize {
    // SAFETY: both ranges lie in live strings.
    let found = unsafe { libc::memmem(text.add(start).cast(), count, part.cast(), part_length) };
    if found.is_null() { -1 } else { (found.addr() - text.addr()) as isize }
}
