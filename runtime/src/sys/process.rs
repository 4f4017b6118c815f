//! Starting, signalling and waiting for processes.

use super::{Text, bytes, failure, outcome, restart};
use std::ffi::c_char;
use std::ptr;

calls! {
    fn weft_sys_fork() = libc::fork();
    fn weft_sys_kill(target: i32, signal: i32) = libc::kill(target, signal);
    fn weft_sys_alarm(seconds: u32) = libc::alarm(seconds);
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_pause() -> i64 {
    // SAFETY: no pointers.
    unsafe { libc::pause() };
    0
}

/// An exit code, or 256 plus the signal that ended the process, or 512 plus the signal that stopped it.
fn ending(status: i32) -> i64 {
    i64::from(if libc::WIFEXITED(status) {
        libc::WEXITSTATUS(status)
    } else if libc::WIFSIGNALED(status) {
        256 + libc::WTERMSIG(status)
    } else {
        512 + libc::WSTOPSIG(status)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_system(command: Text) -> i64 {
    // SAFETY: Note [Calls].
    match outcome(unsafe { libc::system(command) }) {
        failed @ ..0 => failed,
        status => ending(status as i32),
    }
}

/// The child's id times 1024, plus its [`ending`]; zero if none is ready.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_wait(target: i32, flags: i32) -> i64 {
    let mut status = 0;
    // SAFETY: the status is a local.
    match restart(|| unsafe { libc::waitpid(target, &mut status, flags) }) {
        nobody @ ..=0 => nobody,
        child => child * 1024 + ending(status),
    }
}

/// An `argv` that points into consecutive NUL-terminated strings.
fn pointers(strings: &[u8]) -> Vec<*mut c_char> {
    let starts =
        strings.split_inclusive(|&byte| byte == 0).map(|text| text.as_ptr().cast_mut().cast());
    starts.chain([ptr::null_mut()]).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_exec(
    program: Text,
    search_path: i32,
    arguments: *const u8,
    arguments_size: i64,
    environment: *const u8,
    environment_size: i64,
) -> i64 {
    // SAFETY: Note [Calls].
    let lists = unsafe { [bytes(arguments, arguments_size), bytes(environment, environment_size)] };
    let [arguments, environment] = lists.map(pointers);
    let exec = if search_path != 0 { libc::execvpe } else { libc::execve };
    // SAFETY: both lists end in null, and hold NUL-terminated strings.
    outcome(unsafe { exec(program, arguments.as_ptr().cast(), environment.as_ptr().cast()) })
}

/// `streams` holds what become the child's descriptors 0, 1 and 2: each is that very descriptor, or above 2.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_spawn(
    program: Text,
    search_path: i32,
    arguments: *const u8,
    arguments_size: i64,
    environment: *const u8,
    environment_size: i64,
    streams: &[i64; 3],
) -> i64 {
    // SAFETY: Note [Calls].
    let lists = unsafe { [bytes(arguments, arguments_size), bytes(environment, environment_size)] };
    let [arguments, environment] = lists.map(pointers);
    let spawn = if search_path != 0 { libc::posix_spawnp } else { libc::posix_spawn };
    let mut child = 0;
    // SAFETY: the actions are initialised before use and destroyed after it. Both lists end in null.
    let error = unsafe {
        let mut actions = std::mem::zeroed();
        libc::posix_spawn_file_actions_init(&mut actions);
        let refused = (0..)
            .zip(streams.map(|fd| fd as i32))
            .filter(|(to, from)| to != from)
            .map(|(to, from)| libc::posix_spawn_file_actions_adddup2(&mut actions, from, to))
            .find(|&error| error != 0);
        let error = refused.unwrap_or_else(|| {
            spawn(
                &mut child,
                program,
                &actions,
                ptr::null(),
                arguments.as_ptr(),
                environment.as_ptr(),
            )
        });
        libc::posix_spawn_file_actions_destroy(&mut actions);
        error
    };
    if error == 0 { child.into() } else { failure(error) }
}
