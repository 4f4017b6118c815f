//! The process's identity, environment and limits.

use super::file_system::limit;
use super::memory::Reply;
use super::{bytes, deliver, failure, filled, restart};
use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

calls! {
    fn weft_sys_getpid() = libc::getpid();
    fn weft_sys_getppid() = libc::getppid();
    fn weft_sys_getpgrp() = libc::getpgrp();
    fn weft_sys_getuid() = libc::getuid();
    fn weft_sys_geteuid() = libc::geteuid();
    fn weft_sys_getgid() = libc::getgid();
    fn weft_sys_getegid() = libc::getegid();
    fn weft_sys_setuid(user: u32) = libc::setuid(user);
    fn weft_sys_setgid(group: u32) = libc::setgid(group);
    fn weft_sys_setgroups(groups: *const u32, count: usize) = libc::setgroups(count, groups);
    fn weft_sys_setsid() = libc::setsid();
    fn weft_sys_setpgid(process: i32, group: i32) = libc::setpgid(process, group);
    fn weft_sys_setrlimit(resource: u32, rlim_cur: u64, rlim_max: u64) =
        libc::setrlimit(resource, &libc::rlimit { rlim_cur, rlim_max });
    fn weft_sys_random(to: *mut u8, count: usize) = libc::getrandom(to.cast(), count, 0);
}

/// Fills `limits` with the soft and the hard limit.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_getrlimit(resource: u32, limits: *mut i64) -> i64 {
    let fields = |limit: libc::rlimit| [limit.rlim_cur as i64, limit.rlim_max as i64];
    // SAFETY: `rlimit` is plain data; Note [Calls].
    unsafe { deliver(limits, filled(|limit| libc::getrlimit(resource, limit)).map(fields)) }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_getgroups() -> i64 {
    // SAFETY: a size of zero only asks for the count.
    let mut groups = vec![0; unsafe { libc::getgroups(0, std::ptr::null_mut()) }.max(0) as usize];
    // SAFETY: the size is the vector's.
    match restart(|| unsafe { libc::getgroups(groups.len() as i32, groups.as_mut_ptr()) }) {
        failed @ ..0 => failed,
        count => {
            groups.into_iter().take(count as usize).fold(Reply::default(), Reply::number).send()
        }
    }
}

/// Replies with the system's name, node, release, version and machine.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_uname() -> i64 {
    // SAFETY: `utsname` is plain data, and is what the call fills.
    match unsafe { filled(|names| libc::uname(names)) } {
        Ok(names) => [names.sysname, names.nodename, names.release, names.version, names.machine]
            .iter()
            // SAFETY: each name is NUL-terminated.
            .fold(Reply::default(), |reply, name| unsafe { reply.text(name.as_ptr()) })
            .send(),
        Err(failed) => failed,
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_sysconf(variable: i32) -> i64 {
    // SAFETY: no pointers.
    limit(|| unsafe { libc::sysconf(variable) })
}

/// The reply is empty for a variable that is not set.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_getenv(name: *const u8, length: i64) -> i64 {
    // SAFETY: Note [Calls].
    let value = env::var_os(OsStr::from_bytes(unsafe { bytes(name, length) }));
    value.map(OsStringExt::into_vec).into_iter().fold(Reply::default(), Reply::field).send()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_setenv(
    name: *const u8,
    name_length: i64,
    value: *const u8,
    value_length: i64,
) -> i64 {
    // SAFETY: Note [Calls].
    let (name, value) = unsafe { (bytes(name, name_length), bytes(value, value_length)) };
    if name.is_empty() || name.contains(&b'=') || name.contains(&0) || value.contains(&0) {
        return failure(libc::EINVAL);
    }
    // SAFETY: the Basis reads the environment through the standard library, which locks it. Setting a
    // variable while another worker is inside libc's own readers is the program's race, as it is in C.
    unsafe { env::set_var(OsStr::from_bytes(name), OsStr::from_bytes(value)) };
    0
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_environ() -> i64 {
    let entries =
        env::vars_os().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
    entries.fold(Reply::default(), Reply::field).send()
}
