//! The same as `mod.rs` on loom, which runs a test under every interleaving and every stale read that it knows of.
//!
//! loom's threads are coroutines on one system thread, so a `thread_local!` here is shared by all of them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use std::time::Duration;

use loom::sync::{Condvar, MutexGuard, atomic};
pub use loom::sync::{Mutex, atomic::fence};

/// Polling again shows loom nothing new.
pub const SPINS: bool = false;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic ends the model")
}

/// loom orders a sequentially consistent load only among stores of that kind, so the first value must be one.
macro_rules! atomics {
    ($($name:ident: $ty:ty),*) => {$(
        pub struct $name(atomic::$name);

        impl $name {
            pub fn new(value: $ty) -> $name {
                let inner = atomic::$name::new(value);
                inner.store(value, SeqCst);
                $name(inner)
            }
        }

        impl Default for $name {
            fn default() -> $name {
                $name::new(Default::default())
            }
        }

        impl Deref for $name {
            type Target = atomic::$name;
            fn deref(&self) -> &atomic::$name {
                &self.0
            }
        }
    )*};
}

atomics!(AtomicBool: bool, AtomicU32: u32, AtomicUsize: usize);

/// The time is never up, so a lost wake-up shows as a deadlock.
#[derive(Default)]
pub struct Futex {
    pub word: AtomicU32,
    kernel: Mutex<()>,
    sleepers: Condvar,
}

impl Futex {
    pub fn wait(&self, seen: u32, _: Option<Duration>) {
        let kernel = lock(&self.kernel);
        if self.word.load(Relaxed) == seen {
            drop(self.sleepers.wait(kernel));
        }
    }

    pub fn wake(&self, count: usize) {
        let _kernel = lock(&self.kernel);
        if count == 1 { self.sleepers.notify_one() } else { self.sleepers.notify_all() }
    }
}

/// A word of mapped memory. Its first store gives it a shadow in loom, which reports a race if another thread comes
/// to the word without being ordered after that store. Memory holds the latest value too, for code that copies bytes.
#[repr(transparent)]
pub struct Word(Cell<usize>);

struct Shadow {
    atomic: atomic::AtomicUsize,
    latest: Cell<usize>,
}

thread_local! {
    static SHADOWS: RefCell<HashMap<*mut usize, Rc<Shadow>>> = RefCell::default();
    static MAPPINGS: RefCell<Vec<(*mut libc::c_void, usize)>> = RefCell::default();
}

impl Word {
    /// # Safety
    /// The address is aligned and stays mapped.
    pub unsafe fn from_ptr<'a>(address: *mut usize) -> &'a Word {
        // SAFETY: as the caller promises, and a model has one system thread.
        unsafe { &*address.cast() }
    }

    fn shadow(&self) -> Option<Rc<Shadow>> {
        let shadow = SHADOWS.with_borrow(|shadows| shadows.get(&self.0.as_ptr()).cloned())?;
        // Bytes have been copied over it.
        if shadow.latest.replace(self.0.get()) != self.0.get() {
            shadow.atomic.store(self.0.get(), Relaxed);
        }
        Some(shadow)
    }

    /// `change` gives its result, and the value that it has stored, if any.
    fn write<T>(&self, change: impl FnOnce(&atomic::AtomicUsize) -> (T, Option<usize>)) -> T {
        let shadow = self.shadow().unwrap_or_else(|| {
            let atomic = atomic::AtomicUsize::new(self.0.get());
            let shadow = Rc::new(Shadow { atomic, latest: self.0.clone() });
            SHADOWS.with_borrow_mut(|shadows| shadows.insert(self.0.as_ptr(), shadow.clone()));
            shadow
        });
        let (result, stored) = change(&shadow.atomic);
        if let Some(value) = stored {
            self.0.set(value);
            shadow.latest.set(value);
        }
        result
    }

    pub fn fetch_update(
        &self,
        success: Ordering,
        failure: Ordering,
        mut new: impl FnMut(usize) -> Option<usize>,
    ) -> Result<usize, usize> {
        let mut old = self.load(failure);
        while let Err(other) = self.compare_exchange(old, new(old).ok_or(old)?, success, failure) {
            old = other;
        }
        Ok(old)
    }

    fn update(&self, order: Ordering, new: impl Fn(usize) -> usize) -> usize {
        self.fetch_update(order, Relaxed, |old| Some(new(old))).expect("there is a new value")
    }

    pub fn load(&self, order: Ordering) -> usize {
        self.shadow().map_or(self.0.get(), |shadow| shadow.atomic.load(order))
    }

    pub fn store(&self, value: usize, order: Ordering) {
        self.write(|atomic| (atomic.store(value, order), Some(value)));
    }

    pub fn swap(&self, value: usize, order: Ordering) -> usize {
        self.update(order, |_| value)
    }

    pub fn fetch_or(&self, bits: usize, order: Ordering) -> usize {
        self.update(order, |old| old | bits)
    }

    pub fn compare_exchange(
        &self,
        old: usize,
        new: usize,
        success: Ordering,
        failure: Ordering,
    ) -> Result<usize, usize> {
        self.write(|atomic| {
            let result = atomic.compare_exchange(old, new, success, failure);
            (result, result.is_ok().then_some(new))
        })
    }
}

pub fn unmap_afterwards(start: *mut libc::c_void, bytes: usize) {
    MAPPINGS.with_borrow_mut(|mappings| mappings.push((start, bytes)));
}

/// # Safety
/// Nothing uses the memory that this run of the model has reserved.
pub unsafe fn unmap_all() {
    SHADOWS.with_borrow_mut(HashMap::clear);
    for (start, bytes) in MAPPINGS.take() {
        // SAFETY: as the caller promises.
        unsafe { libc::munmap(start, bytes) };
    }
}
