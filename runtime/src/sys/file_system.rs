//! Files and directories by name.

use super::memory::Reply;
use super::{Text, clear_errno, deliver, errno, failure, filled};
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

calls! {
    fn weft_sys_access(path: Text, mode: i32) = libc::access(path, mode);
    fn weft_sys_chdir(path: Text) = libc::chdir(path);
    fn weft_sys_chmod(path: Text, permissions: u32) = libc::chmod(path, permissions);
    fn weft_sys_chown(path: Text, user: u32, group: u32) = libc::chown(path, user, group);
    fn weft_sys_fchmod(fd: i32, permissions: u32) = libc::fchmod(fd, permissions);
    fn weft_sys_fchown(fd: i32, user: u32, group: u32) = libc::fchown(fd, user, group);
    fn weft_sys_link(old: Text, new: Text) = libc::link(old, new);
    fn weft_sys_mkdir(path: Text, permissions: u32) = libc::mkdir(path, permissions);
    fn weft_sys_mkfifo(path: Text, permissions: u32) = libc::mkfifo(path, permissions);
    fn weft_sys_mkstemps(template: *mut c_char, suffix_length: i32) = libc::mkstemps(template, suffix_length);
    fn weft_sys_rename(old: Text, new: Text) = libc::rename(old, new);
    fn weft_sys_rmdir(path: Text) = libc::rmdir(path);
    fn weft_sys_symlink(old: Text, new: Text) = libc::symlink(old, new);
    fn weft_sys_umask(mask: u32) = libc::umask(mask);
    fn weft_sys_unlink(path: Text) = libc::unlink(path);
    fn weft_sys_touch(path: Text) = libc::utimensat(libc::AT_FDCWD, path, std::ptr::null(), 0);
    fn weft_sys_set_times(path: Text, accessed: i64, accessed_part: i64, modified: i64, modified_part: i64) = {
        let time = |tv_sec, tv_nsec| libc::timespec { tv_sec, tv_nsec };
        libc::utimensat(libc::AT_FDCWD, path, [time(accessed, accessed_part), time(modified, modified_part)].as_ptr(), 0)
    };
    fn weft_sys_closedir(directory: *mut libc::DIR) = libc::closedir(directory);
    fn weft_sys_opendir(path: Text) = match libc::opendir(path) as i64 { 0 => -1, directory => directory };
}

/// The reply is empty at the end.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_readdir(directory: *mut libc::DIR) -> i64 {
    clear_errno();
    // SAFETY: the Basis passes an open stream, under its lock.
    let entry = unsafe { libc::readdir(directory) };
    if entry.is_null() {
        return if errno() == 0 { Reply::default().send() } else { failure(errno()) };
    }
    // SAFETY: the entry stays until the next call, and its name is NUL-terminated.
    unsafe { Reply::default().text((&raw const (*entry).d_name).cast()) }.send()
}

/// # Safety
/// `text` is NUL-terminated and stays during `'a`.
unsafe fn path<'a>(text: Text) -> &'a Path {
    // SAFETY: the caller's promise.
    Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()))
}

fn reply(path: io::Result<PathBuf>) -> i64 {
    Reply::of(path.map(|path| path.into_os_string().into_vec()))
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_getcwd() -> i64 {
    reply(env::current_dir())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_readlink(link: Text) -> i64 {
    // SAFETY: Note [Calls].
    reply(fs::read_link(unsafe { path(link) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_realpath(file: Text) -> i64 {
    // SAFETY: Note [Calls].
    reply(fs::canonicalize(unsafe { path(file) }))
}

fn status_fields(status: libc::stat) -> [i64; 13] {
    [
        status.st_mode.into(),
        status.st_dev as i64,
        status.st_ino as i64,
        status.st_nlink as i64,
        status.st_uid.into(),
        status.st_gid.into(),
        status.st_size,
        status.st_atime,
        status.st_atime_nsec,
        status.st_mtime,
        status.st_mtime_nsec,
        status.st_ctime,
        status.st_ctime_nsec,
    ]
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_stat(file: Text, follow_links: i32, fields: *mut i64) -> i64 {
    let call = if follow_links != 0 { libc::stat } else { libc::lstat };
    // SAFETY: `stat` is plain data; Note [Calls].
    unsafe { deliver(fields, filled(|status| call(file, status)).map(status_fields)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_fstat(fd: i32, fields: *mut i64) -> i64 {
    // SAFETY: `stat` is plain data; Note [Calls].
    unsafe { deliver(fields, filled(|status| libc::fstat(fd, status)).map(status_fields)) }
}

/// The reply is empty when there is no limit.
pub fn limit(query: impl FnOnce() -> i64) -> i64 {
    clear_errno();
    match query() {
        -1 if errno() != 0 => failure(errno()),
        -1 => Reply::default().send(),
        value => Reply::default().number(value).send(),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_pathconf(file: Text, property: i32) -> i64 {
    // SAFETY: Note [Calls].
    limit(|| unsafe { libc::pathconf(file, property) })
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_fpathconf(fd: i32, property: i32) -> i64 {
    // SAFETY: no pointers.
    limit(|| unsafe { libc::fpathconf(fd, property) })
}
