//! Builds a case, runs it, and compares what happens with what is expected.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};

use crate::case::{Case, Expectation};
use crate::settings::Setting;

/// Only there to end a program that hangs.
const TIME_LIMIT_SECONDS: &str = "600";
/// The status of `timeout` when the limit is reached.
const TIMED_OUT: i32 = 124;

#[derive(Clone, Copy)]
pub struct Build {
    pub backend: &'static str,
    pub flags: &'static [&'static str],
    /// Write the CPS as text, and build that.
    pub through_text: bool,
    /// Another architecture to build for, and to run under qemu.
    pub emulated: Option<&'static str>,
}

/// How many programs have been small enough for the interpreter.
pub static INTERPRETED: AtomicUsize = AtomicUsize::new(0);

pub fn check_rejection(case: &Case) -> Result<()> {
    let Expectation::Rejected { position } = &case.expectation else { bail!("it should run") };
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("program");
    let messages = compile(case, source_name(case)?, &[], &executable, 1)?;
    let from_first_error = messages.lines().skip_while(|line| !line.starts_with("error"));
    let found = from_first_error.filter_map(|line| line.trim_start().strip_prefix("--> ")).next();
    let is_right = found.is_some_and(|found| found.starts_with(&format!("{position}:")));
    ensure!(is_right, "the first error is not at {position}:\n{messages}");
    ensure!(!executable.exists(), "a rejected program left an executable");
    expect_texts(&messages, &case.directives.diagnostics, "the compiler's messages")
}

pub fn check_runs(case: &Case, build: Build, settings: &[Setting]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (text, executable) = (scratch.path().join("program.cps"), scratch.path().join("program"));
    let mut flags = [&["--verify", "--backend", build.backend], build.flags].concat();
    flags.extend(build.emulated.iter().flat_map(|&arch| ["--target", arch]));
    let messages = if build.through_text {
        let messages = compile(case, source_name(case)?, &["--emit", "cps"], &text, 0)?;
        compile(case, text.as_os_str(), &flags, &executable, 0)?;
        messages
    } else {
        compile(case, source_name(case)?, &flags, &executable, 0)?
    };
    expect_texts(&messages, &case.directives.diagnostics, "the compiler's messages")?;
    settings.iter().try_for_each(|setting| {
        let shown: String =
            setting.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        run(case, build, &executable, setting)
            .with_context(|| format!("running the program{shown}"))
    })
}

/// Interprets the text of the CPS. A program that is too long for that, or needs more of the system than the
/// interpreter has, must agree as far as it gets.
pub fn check_interpreted(case: &Case) -> Result<()> {
    let Expectation::Prints(expected) = &case.expectation else { bail!("it should not compile") };
    let directives = &case.directives;
    let scratch = tempfile::tempdir()?;
    let text = scratch.path().join("program.cps");
    compile(case, source_name(case)?, &["--emit", "cps"], &text, 0)?;
    let mut weft = command("prlimit".as_ref());
    weft.args(["--core=0", "--cpu=1:2", env!("CARGO_BIN_EXE_weft"), "run"]).arg(text);
    let output = weft.args(["--backend", "interp", "--verify", "-O0"]).output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    if output.status.signal() == Some(libc::SIGXCPU) || stderr.contains("the interpreter cannot") {
        return expect_output(&output.stdout, &expected[..output.stdout.len().min(expected.len())]);
    }
    ensure!(output.status.code() == Some(directives.status), "{}\n{stderr}", output.status);
    INTERPRETED.fetch_add(1, Relaxed);
    expect_output(&output.stdout, expected)
}

fn source_name(case: &Case) -> Result<&OsStr> {
    case.program.file_name().context("a program has a name")
}

/// Runs `weft build` in the case's folder, and gives its messages.
fn compile(
    case: &Case,
    input: &OsStr,
    flags: &[&str],
    output: &Path,
    status: i32,
) -> Result<String> {
    let mut weft = command(env!("CARGO_BIN_EXE_weft").as_ref());
    weft.arg("build").arg(input).args(flags).args(&case.directives.flags).arg("-o").arg(output);
    weft.current_dir(case.program.parent().context("a program has a folder")?);
    weft.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let output = finish(&mut weft, status).context("compiling")?;
    Ok(String::from_utf8_lossy(&output.stderr).into_owned())
}

fn run(case: &Case, build: Build, executable: &Path, setting: &Setting) -> Result<()> {
    let Expectation::Prints(expected) = &case.expectation else { bail!("it should not compile") };
    let (directives, folder) = (&case.directives, tempfile::tempdir()?);
    let mut program = match build.emulated {
        None => command(executable),
        Some(arch) => {
            let mut qemu = command(format!("qemu-{arch}").as_ref());
            qemu.args(["-L", &format!("/usr/{arch}-linux-gnu")]).arg(executable);
            qemu
        }
    };
    program.args(&directives.args).current_dir(&folder);
    program.envs(setting.iter().cloned()).envs(directives.env.iter().cloned());
    let input = case.program.with_extension("in");
    if input.exists() {
        program.stdin(File::open(input)?);
    }
    let output = finish(&mut program, directives.status)?;
    expect_output(&output.stdout, expected)?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(stderr.is_empty() || !directives.stderr.is_empty(), "it wrote to stderr:\n{stderr}");
    expect_texts(&stderr, &directives.stderr, "stderr")
}

/// A command with a time limit, and without the caller's settings for the runtime.
fn command(program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--kill-after=5", TIME_LIMIT_SECONDS]).arg(program);
    for name in ["WORKERS", "MAX_HEAP", "NURSERY", "STATS", "STRESS", "STRESS_SEED", "BACKTRACE"] {
        command.env_remove(format!("WEFT_{name}"));
    }
    command
}

fn finish(command: &mut Command, status: i32) -> Result<Output> {
    let output = command.output().context("cannot start `timeout`")?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(found) if found == status => Ok(output),
        Some(TIMED_OUT) => bail!("it did not end in {TIME_LIMIT_SECONDS} seconds\n{stderr}"),
        _ => bail!("it ended with {}, not {status}\n{stderr}", output.status),
    }
}

fn expect_output(found: &[u8], expected: &[u8]) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let [found, expected] = [found, expected]
        .map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let same = found.iter().zip(&expected).take_while(|(a, b)| a == b).count();
    let [found, expected] = [found, expected].map(|lines| match lines.get(same) {
        Some(line) => line.escape_ascii().to_string(),
        None => "(the end of the output)".to_owned(),
    });
    bail!("line {} differs\nexpected: {expected}\n   found: {found}", same + 1)
}

fn expect_texts(found: &str, texts: &[String], what: &str) -> Result<()> {
    match texts.iter().find(|&text| !found.contains(text)) {
        Some(missing) => bail!("`{missing}` is missing from {what}:\n{found}"),
        None => Ok(()),
    }
}
