//! Runs a command under limits of time and memory.

use anyhow::{Context, Result};
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

/// What a command did.
#[derive(PartialEq, Eq)]
pub struct Outcome {
    /// As a shell gives it: 128 plus the signal, if one ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Time is counted on the processor, so a busy machine changes no verdict. The clock only ends a deadlock.
pub fn limited(program: impl AsRef<OsStr>, cpu_seconds: u32, limits: &[&str]) -> Command {
    let mut command = Command::new("timeout");
    command.args([
        "600",
        "prlimit",
        "--core=0",
        &format!("--cpu={cpu_seconds}:{}", cpu_seconds + 1),
    ]);
    command.args(limits).arg(program).env("WEFT_BACKTRACE", "0").env_remove("RUST_BACKTRACE");
    command
}

impl Outcome {
    pub fn of(command: &mut Command) -> Result<Outcome> {
        let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
        let status = output.status.code().or(output.status.signal().map(|signal| 128 + signal));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Ok(Outcome { status: status.context("the command has no status")?, stdout, stderr })
    }

    pub fn ran_out_of_time(&self) -> bool {
        const SIGXCPU: i32 = 24;
        self.status == 128 + SIGXCPU
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "status {}", self.status)?;
        let mut lines = self.stdout.lines().chain(self.stderr.lines().take(12));
        lines.try_for_each(|line| writeln!(f, "  {line:.200}"))
    }
}
