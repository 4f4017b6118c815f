//! The executables of earlier runs. The cache only ever saves time: any trouble with it is a miss.

use crate::cli::Compile;
use crate::files;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_BYTES: u64 = 256 << 20;

pub struct Compiled {
    pub executable: Vec<u8>,
    /// Shown again each time the executable is used.
    pub warnings: String,
}

pub struct Entry(PathBuf);

impl Entry {
    /// `sources` is the digest of every file that the front end has just found and read. There is no entry for a
    /// program that depends on what weft cannot see: C headers, libraries, or a Basis or runtime on disk.
    pub fn of(compile: &Compile, sources: u128) -> Option<Entry> {
        let uses_c = !(compile.c_files.is_empty()
            && compile.link_opt.is_empty()
            && compile.link_opt_quote.is_empty());
        let is_override = |name: &str| name == "WEFT_BASIS" || name.starts_with("WEFT_RUNTIME_");
        let overridden =
            std::env::vars_os().any(|(name, _)| name.to_str().is_some_and(is_override));
        if uses_c || compile.linker.is_some() || compile.link_statically || overridden {
            return None;
        }
        let key = files::digest((
            sources,
            format!("{compile:?}"),
            compiler_identity()?,
            processor_features()?,
        ));
        Some(Entry(
            files::private_folder("XDG_CACHE_HOME", ".cache").ok()?.join(format!("{key:032x}")),
        ))
    }

    /// The file holds the warnings, a NUL and the executable.
    pub fn read(&self) -> Option<Compiled> {
        let contents = files::read_sealed(&self.0)?;
        let end = contents.iter().position(|&byte| byte == 0)?;
        _ = File::open(&self.0).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Compiled {
            warnings: String::from_utf8_lossy(&contents[..end]).into(),
            executable: contents[end + 1..].to_vec(),
        })
    }

    pub fn write(&self, compiled: &Compiled) {
        let warnings = compiled.warnings.replace('\0', "");
        _ = files::write_sealed(
            &self.0,
            [warnings.as_bytes(), &[0], &compiled.executable].concat(),
        );
        evict(self.0.parent().expect("the entry is in the cache"), MOST_BYTES);
    }
}

/// Any change to the file moves its `ctime`, which no program can set back.
fn compiler_identity() -> Option<impl std::hash::Hash> {
    let file = fs::metadata("/proc/self/exe").ok()?;
    Some((file.dev(), file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
}

/// `run` compiles for this processor, and several machines may share a home folder.
fn processor_features() -> Option<String> {
    let mut lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
    lines.find(|line| line.starts_with("flags") || line.starts_with("Features"))
}

/// Keeps the most recently used files that fit.
fn evict(folder: &Path, most_bytes: u64) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
    found.sort_by_key(|(file, _)| std::cmp::Reverse(file.modified().ok()));
    let mut total = 0;
    for (file, path) in found {
        total += file.len();
        if total > most_bytes {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn eviction_keeps_the_most_recently_used() {
        let folder = tempfile::tempdir().unwrap();
        for (name, age) in [("old", 30), ("new", 10), ("middle", 20)] {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        evict(folder.path(), 250);
        assert_eq!(
            ["old", "middle", "new"].map(|name| folder.path().join(name).exists()),
            [false, true, true]
        );
    }
}
