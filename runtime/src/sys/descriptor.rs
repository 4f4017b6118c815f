//! Reading, writing and waiting on file descriptors.

use super::clock::timespec;
use super::{Text, deliver, failure, filled, outcome, restart};
use std::ffi::c_void;
use std::ptr;
use std::time::{Duration, Instant};

calls! {
    fn weft_sys_open(path: Text, flags: i32, permissions: u32) = libc::open(path, flags, permissions);
    fn weft_sys_seek(fd: i32, offset: i64, whence: i32) = libc::lseek(fd, offset, whence);
    fn weft_sys_dup2(old: i32, new: i32) = libc::dup2(old, new);
    fn weft_sys_fcntl(fd: i32, command: i32, argument: i32) = libc::fcntl(fd, command, argument);
    fn weft_sys_fsync(fd: i32) = libc::fsync(fd);
    fn weft_sys_ftruncate(fd: i32, size: i64) = libc::ftruncate(fd, size);
    fn weft_sys_read_at(fd: i32, to: *mut c_void, count: usize, offset: i64) = libc::pread(fd, to, count, offset);
}

/// Linux releases the descriptor even when the call is interrupted, so it is never restarted.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_close(fd: i32) -> i64 {
    // SAFETY: no pointers, and the runtime keeps no descriptors of its own open.
    let result = outcome(unsafe { libc::close(fd) });
    if result == failure(libc::EINTR) { 0 } else { result }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_is_terminal(fd: i32) -> i32 {
    // SAFETY: no pointers.
    unsafe { libc::isatty(fd) }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_regular_size(fd: i32) -> i64 {
    // SAFETY: `stat` is plain data, and is what the call fills.
    match unsafe { filled(|status| libc::fstat(fd, status)) } {
        Ok(status) if status.st_mode & libc::S_IFMT == libc::S_IFREG => status.st_size,
        Ok(_) => failure(libc::ESPIPE),
        Err(failed) => failed,
    }
}

/// Fills `ends` with the reading and the writing end.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_pipe(flags: i32, ends: *mut i64) -> i64 {
    // SAFETY: the call fills two ints; Note [Calls].
    unsafe {
        deliver(
            ends,
            filled(|fds: *mut [i32; 2]| libc::pipe2(fds.cast(), flags))
                .map(|fds| fds.map(i64::from)),
        )
    }
}

/// `fields` holds, and receives, the lock's type, whence, start, length and process.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_lock(fd: i32, command: i32, fields: &mut [i64; 5]) -> i64 {
    let [kind, whence, l_start, l_len, _] = *fields;
    let mut lock =
        libc::flock { l_type: kind as i16, l_whence: whence as i16, l_start, l_len, l_pid: 0 };
    // SAFETY: the lock commands take a `flock`.
    let result = restart(|| unsafe { libc::fcntl(fd, command, &raw mut lock) });
    *fields =
        [lock.l_type.into(), lock.l_whence.into(), lock.l_start, lock.l_len, lock.l_pid.into()];
    result
}

/// A negative timeout is none.
fn poll(entries: &mut [libc::pollfd], timeout_nanoseconds: i64) -> i64 {
    let timeout = u64::try_from(timeout_nanoseconds).ok().map(Duration::from_nanos);
    let start = Instant::now();
    restart(|| {
        let left = timeout.map(|timeout| timespec(timeout.saturating_sub(start.elapsed())));
        let left = left.as_ref().map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the entries are a slice, and the timeout is a local or null.
        unsafe {
            libc::ppoll(entries.as_mut_ptr(), entries.len() as libc::nfds_t, left, ptr::null())
        }
    })
}

/// Each request is a descriptor and its events, which are replaced by those that happened.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_poll(
    requests: *mut [i64; 2],
    count: usize,
    timeout_nanoseconds: i64,
) -> i64 {
    // SAFETY: Note [Calls].
    let requests = unsafe { std::slice::from_raw_parts_mut(requests, count) };
    let entry = |&[fd, events]: &[i64; 2]| libc::pollfd {
        fd: fd as i32,
        events: events as i16,
        revents: 0,
    };
    let mut entries: Vec<_> = requests.iter().map(entry).collect();
    let result = poll(&mut entries, timeout_nanoseconds);
    for (request, entry) in requests.iter_mut().zip(entries) {
        request[1] = entry.revents.into();
    }
    result
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_sys_ready(fd: i32, writing: i32, patient: i32) -> i64 {
    let events = if writing != 0 { libc::POLLOUT } else { libc::POLLIN };
    poll(&mut [libc::pollfd { fd, events, revents: 0 }], if patient != 0 { -1 } else { 0 })
}

/// A patient transfer waits even though the descriptor is non-blocking.
fn transfer(fd: i32, writing: bool, patient: i32, mut call: impl FnMut() -> isize) -> i64 {
    loop {
        let result = restart(&mut call);
        if patient == 0
            || result != failure(libc::EAGAIN)
            || weft_sys_ready(fd, writing.into(), 1) < 0
        {
            return result;
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_read(fd: i32, to: *mut c_void, count: usize, patient: i32) -> i64 {
    // SAFETY: Note [Calls].
    transfer(fd, false, patient, || unsafe { libc::read(fd, to, count) })
}

/// A closed pipe on standard output or error ends the process quietly, as `program | head` expects.
/// On any other descriptor it is an error that the program can handle.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_write(
    fd: i32,
    from: *const c_void,
    count: usize,
    patient: i32,
) -> i64 {
    // SAFETY: Note [Calls].
    let write = || transfer(fd, true, patient, || unsafe { libc::write(fd, from, count) });
    if matches!(fd, libc::STDOUT_FILENO | libc::STDERR_FILENO) {
        write()
    } else {
        without_sigpipe(count, write)
    }
}

/// Writes from a sequence in the heap, which is sound only if no other worker can collect meanwhile.
/// Only a pipe or a socket needs the two more system calls that guard against `SIGPIPE`.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_write_part(
    fd: i32,
    from: *const c_void,
    start: usize,
    count: usize,
    is_pipe: i32,
) -> i64 {
    // SAFETY: Note [Calls], for the part from `start`.
    unsafe {
        if is_pipe != 0 {
            weft_sys_write(fd, from.add(start), count, 1)
        } else {
            transfer(fd, true, 1, || libc::write(fd, from.add(start), count))
        }
    }
}

/// Whether writing to it may raise `SIGPIPE`.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_is_pipe(fd: i32) -> i32 {
    // SAFETY: `stat` is plain data, and is what the call fills.
    let kind =
        unsafe { filled(|status| libc::fstat(fd, status)) }.map(|s| s.st_mode & libc::S_IFMT);
    (!matches!(kind, Ok(libc::S_IFREG | libc::S_IFCHR))).into()
}

/// Masks the signal for this thread alone, so that neither children nor a host program see a change.
fn without_sigpipe(count: usize, write: impl FnOnce() -> i64) -> i64 {
    // SAFETY: signal sets are plain data, and both are locals.
    let (only_sigpipe, before) = unsafe {
        let (mut only_sigpipe, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigaddset(&mut only_sigpipe, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &only_sigpipe, &mut before);
        (only_sigpipe, before)
    };
    let result = write();
    // A reader that leaves midway raises the signal too, though the write reports progress.
    if result != count as i64 {
        // SAFETY: the set and the timeout are locals, and no details are asked for.
        restart(|| unsafe {
            libc::sigtimedwait(&only_sigpipe, ptr::null_mut(), &timespec(Duration::ZERO))
        });
    }
    // SAFETY: the set is a local.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut()) };
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_write_all(fd: i32, from: *const c_void, count: usize) -> i64 {
    let mut done = 0;
    while done < count {
        // SAFETY: Note [Calls], for the part that is left.
        match unsafe { weft_sys_write(fd, from.add(done), count - done, 1) } {
            failed @ ..0 => return failed,
            written => done += written as usize,
        }
    }
    0
}
