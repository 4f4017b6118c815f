//! Runs a command under a time limit, and measures it.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// What a process and its children used.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// The largest resident size of any one process.
    pub peak_mib: f64,
}

/// Gives the usage and standard output of a command that succeeds. `logs` is a scratch folder.
pub fn run(command: &mut Command, seconds: u64, logs: &Path) -> Result<(Usage, String)> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| logs.join(name));
    // In a group of its own, the time limit reaches the command's children too.
    command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).process_group(0);
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(die_with_parent) };
    let start = Instant::now();
    let child =
        command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let pid = child.id() as libc::pid_t;
    let (finished, waiting) = channel::<()>();
    let watchdog = std::thread::spawn(move || {
        let late =
            waiting.recv_timeout(Duration::from_secs(seconds)) == Err(RecvTimeoutError::Timeout);
        // SAFETY: `kill` touches no memory, and the group is the one made above.
        late && unsafe { libc::kill(-pid, libc::SIGKILL) } == 0
    });
    let (status, used) = wait(pid)?;
    let wall_seconds = start.elapsed().as_secs_f64();
    drop(finished);
    if watchdog.join().expect("the watchdog does not panic") {
        bail!("no result after {seconds} s");
    }
    let output = crate::read(&stdout)?;
    if !status.success() {
        let complaint = crate::read(&stderr)? + &output;
        let gist: Vec<_> = complaint.lines().map(str::trim).take(3).collect();
        bail!("{status}: {:.300}", gist.join(" "));
    }
    let time = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu_seconds = time(used.ru_utime) + time(used.ru_stime);
    Ok((Usage { wall_seconds, cpu_seconds, peak_mib: used.ru_maxrss as f64 / 1024.0 }, output))
}

/// An interrupt from the terminal does not reach another group.
fn die_with_parent() -> io::Result<()> {
    // SAFETY: this request takes a signal number and no pointers.
    let status = unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn wait(pid: libc::pid_t) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers.
    let mut used = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    if unsafe { libc::wait4(pid, &mut status, 0, &mut used) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), used))
}
