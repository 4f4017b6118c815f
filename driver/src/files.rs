//! Temporary folders that outlive no signal, output that appears all at once, and the user's private folders.

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::hash::Hash;
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{env, thread};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

static SCRATCH_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Whoever makes something in a scratch folder holds this, so that nothing appears after the clean-up.
fn scratch_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    SCRATCH_FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A private folder that is removed when dropped, and when a signal ends the process.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = env::temp_dir();
        Self::inside(&parent).with_context(|| {
            format!("cannot make a temporary folder in {}; set TMPDIR", parent.display())
        })
    }

    fn inside(parent: &Path) -> Result<Self> {
        static WATCHING: Once = Once::new();
        WATCHING.call_once(clean_up_on_signals);
        let mut folders = scratch_folders();
        let made = tempfile::Builder::new()
            .prefix(".weft-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent);
        // The kind alone, since the random name would mean nothing to the user.
        let path = made.map_err(|error| std::io::Error::from(error.kind()))?.keep();
        folders.push(path.clone());
        Ok(Scratch(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf> {
        self.write_with_mode(name, contents, 0o600).context("cannot write a temporary file")
    }

    pub fn write_with_mode(&self, name: &str, contents: &[u8], mode: u32) -> Result<PathBuf> {
        let (_held, path) = (scratch_folders(), self.0.join(name));
        fs::create_dir_all(path.parent().expect("the file is in this folder"))?;
        OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(&path)?
            .write_all(contents)?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut folders = scratch_folders();
        folders.retain(|folder| *folder != self.0);
        _ = fs::remove_dir_all(&self.0);
    }
}

fn clean_up_on_signals() {
    let wanted =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals =
        signal_hook::iterator::Signals::new(wanted).expect("these signals can be handled");
    thread::spawn(move || {
        for signal in signals.forever() {
            let folders = scratch_folders();
            // The linker may make its one output file during the first attempt.
            folders.iter().for_each(|folder| {
                _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_dir_all(folder))
            });
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// As under `nohup`.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Replaces the file in one step. `mode` is subject to the umask.
pub fn write_atomically(path: &Path, contents: &[u8], mode: u32) -> Result<()> {
    let write = || -> Result<()> {
        // Renaming would replace a device or a pipe, such as /dev/null.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok(fs::write(path, contents)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let scratch = Scratch::inside(path.parent().context("it is not a file name")?)?;
        Ok(fs::rename(scratch.write_with_mode("output", contents, mode)?, path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// `weft` in the XDG folder that `variable` names, provided that nobody else can write there.
pub fn private_folder(variable: &str, under_home: &str) -> Result<PathBuf> {
    let named =
        |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = || named("HOME").filter(|home| home.is_dir()).map(|home| home.join(under_home));
    let folder = named(variable)
        .or_else(home)
        .with_context(|| format!("there is no home folder; set {variable}"))?
        .join("weft");
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    let found = fs::metadata(&folder)?;
    // SAFETY: `geteuid` has no preconditions.
    let is_private = found.uid() == unsafe { libc::geteuid() } && found.mode() & 0o022 == 0;
    ensure!(is_private, "others can write to {}; set {variable}", folder.display());
    Ok(folder)
}

pub fn digest(value: impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// Writes a private file with a checksum at its end.
pub fn write_sealed(path: &Path, mut contents: Vec<u8>) -> Result<()> {
    contents.extend(xxh3_128(&contents).to_le_bytes());
    write_atomically(path, &contents, 0o600)
}

/// What [`write_sealed`] wrote, unless the file is missing or damaged.
pub fn read_sealed(path: &Path) -> Option<Vec<u8>> {
    let mut contents = fs::read(path).ok()?;
    let checksum = contents.split_off(contents.len().checked_sub(size_of::<u128>())?);
    (checksum == xxh3_128(&contents).to_le_bytes()).then_some(contents)
}

pub fn find_on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}
