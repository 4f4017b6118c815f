//! Runs `weft` in a folder of its own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

pub const BACKENDS: &[&str] =
    if cfg!(feature = "llvm") { &["cranelift", "llvm"] } else { &["cranelift"] };
pub const ARCHITECTURES: [&str; 2] = ["x86_64", "aarch64"];
pub const HELLO: &str = "val () = print \"hello\\n\"";

/// Holds `work`, where commands run, beside their `tmp` and `cache`.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        for folder in ["work", "tmp", "cache"] {
            fs::create_dir(sandbox.0.path().join(folder)).unwrap();
        }
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("TMPDIR", self.path("../tmp"))
            .env("XDG_CACHE_HOME", self.path("../cache"));
        command
    }

    /// `words` is split at spaces. Any other argument can be added to the result.
    pub fn weft(&self, words: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_weft"));
        command.args(words.split_whitespace());
        command
    }

    /// Runs an executable in the sandbox and returns what it prints.
    pub fn execute(&self, name: &str) -> String {
        self.command(self.path(name)).prints()
    }

    /// An executable in the sandbox, under qemu if it is for another architecture.
    pub fn executable(&self, arch: &str, name: &str) -> Command {
        let mut command = self.command("timeout");
        command.arg("60");
        if arch != std::env::consts::ARCH {
            command.args([format!("qemu-{arch}"), "-L".into(), format!("/usr/{arch}-linux-gnu")]);
        }
        command.arg(self.path(name));
        command
    }

    /// The architectures whose executables this machine can link and run.
    pub fn runnable(&self) -> Vec<&'static str> {
        let report = self.weft("targets").prints();
        let is_ready = |arch: &&str| {
            let lines = report.lines().skip_while(|line| !line.starts_with(arch)).skip(1);
            let parts = lines.take_while(|line| line.starts_with(' '));
            parts.filter(|line| !line.starts_with("  llvm")).all(|line| line.ends_with(" ready"))
        };
        let ready: Vec<_> = ARCHITECTURES.into_iter().filter(is_ready).collect();
        assert!(ready.contains(&std::env::consts::ARCH), "{report}");
        let needs_all = std::env::var_os("WEFT_CROSS_TESTS").is_some();
        assert!(!needs_all || ready == ARCHITECTURES, "{report}");
        ready
    }
}

pub trait Expect {
    /// Requires this exit status.
    fn exits(&mut self, status: i32) -> Output;

    /// Requires success, and returns stdout.
    fn prints(&mut self) -> String {
        String::from_utf8(self.exits(0).stdout).unwrap()
    }

    /// Requires this exit status and this text on stderr, all of which is returned.
    fn says(&mut self, status: i32, text: &str) -> String {
        let said = String::from_utf8(self.exits(status).stderr).unwrap();
        assert!(said.contains(text), "expected {text:?} in:\n{said}");
        said
    }

    /// Requires exit status 1 and one line that holds this text.
    fn refuses(&mut self, text: &str) {
        let said = self.says(1, text);
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

impl Expect for Command {
    fn exits(&mut self, status: i32) -> Output {
        let output = self.output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{self:?}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }
}
