//! Address space, and the limits that the system puts on this process.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const HUGE_PAGE: usize = 2 * MIB;

/// Writes a line to standard error, and carries on if that is closed.
pub fn report(message: impl Display) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Ends the process when ML code cannot run to do so.
pub fn fail(message: impl Display) -> ! {
    report(message);
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(1) }
}

/// A panic ends the process, so no lock is ever found poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps zeroed memory for the life of the process. A page costs nothing until it is touched.
pub fn reserve(bytes: usize) -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping overlaps nothing.
    let start = unsafe {
        libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
    };
    if start == libc::MAP_FAILED {
        fail(format_args!(
            "weft: cannot reserve {} MiB of address space; set a lower WEFT_MAX_HEAP",
            bytes / MIB
        ));
    }
    #[cfg(all(test, feature = "model"))]
    crate::sync::unmap_afterwards(start, bytes);
    start as usize
}

/// Like [`reserve`], and the result is a multiple of [`HUGE_PAGE`].
pub fn reserve_aligned(bytes: usize) -> usize {
    reserve(bytes + HUGE_PAGE).next_multiple_of(HUGE_PAGE)
}

pub fn prefer_huge_pages(range: Range<usize>) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_HUGEPAGE) };
}

/// Has the system supply the pages now rather than on first use.
pub fn populate(range: Range<usize>) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_POPULATE_WRITE) };
}

/// Gives pages back to the system. They read as zero afterwards if this returns true.
///
/// # Safety
/// The range came from [`reserve`] and holds nothing that is still needed.
pub unsafe fn release(range: Range<usize>) -> bool {
    // SAFETY: as the caller promises.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_DONTNEED) == 0 }
}

pub fn keeping_errno<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: this is the thread's own `errno`, which lives as long as the thread.
    let errno = unsafe { &*libc::__errno_location().cast::<std::cell::Cell<i32>>() };
    let saved = errno.get();
    let result = action();
    errno.set(saved);
    result
}

/// What the machine lets this process use.
pub struct Machine {
    pub cores: usize,
    pub memory: usize,
    /// `ulimit -v` or `ulimit -d`, whichever is lower.
    pub address_space: usize,
    /// `ulimit -s`.
    pub stack: usize,
    /// 0 if unknown.
    pub level_2_cache: usize,
}

impl Machine {
    pub fn limits_address_space(&self) -> bool {
        self.address_space != usize::MAX
    }

    pub fn probe() -> Machine {
        // SAFETY: `sysconf` has no preconditions.
        let query = |name| usize::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
        let limit = |resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: `limit` is writable.
            unsafe { libc::getrlimit(resource, &mut limit) };
            limit.rlim_cur as usize
        };
        let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let physical = query(libc::_SC_PHYS_PAGES) * query(libc::_SC_PAGESIZE);
        Machine {
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory: cgroup_memory(Path::new("/sys/fs/cgroup"), &groups)
                .map_or(physical, |limit| limit.min(physical)),
            address_space: limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA)),
            stack: limit(libc::RLIMIT_STACK),
            level_2_cache: query(libc::_SC_LEVEL2_CACHE_SIZE),
        }
    }
}

/// The lowest memory limit on the control groups that `groups` lists, and on their ancestors.
fn cgroup_memory(root: &Path, groups: &str) -> Option<usize> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("", "memory.max"),
            "memory" => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group| {
            std::fs::read_to_string(root.join(mount).join(group).join(file))
                .ok()?
                .trim()
                .parse()
                .ok()
        };
        Path::new(group).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_among_a_group_and_its_ancestors_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "5000\n"),
            ("memory/c/memory.limit_in_bytes", "70\n"),
        ] {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_memory(root.path(), "0::/a/b\n"), Some(5000));
        assert_eq!(cgroup_memory(root.path(), "3:cpu:/a\n2:memory:/c\n"), Some(70));
        assert_eq!(cgroup_memory(root.path(), "0::/\n"), None);
    }
}
