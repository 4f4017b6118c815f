//! The one system thread that waits for time slices to end, for the earliest timer, and for descriptors.

use std::collections::HashSet;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use weft_abi::threads::TICK;

use super::threads::threads;
use crate::Runtime;
use crate::os::{self, KIB, lock};
use crate::worker::Worker;

/// How long anything sleeps while every worker is idle.
pub const IDLE_PERIOD: Duration = Duration::from_millis(200);
const DEFAULT_QUANTUM: Duration = Duration::from_millis(4);

pub struct Watcher {
    epoll: i32,
    /// An eventfd that makes the watcher think again.
    bell: i32,
    /// In nanoseconds.
    quantum: AtomicU64,
    rests: AtomicBool,
    events: Mutex<Events>,
}

#[derive(Default)]
struct Events {
    /// The earliest timer, on the runtime's clock.
    alarm: Option<usize>,
    /// When the watcher will next wake by itself.
    sleeps_until: usize,
    watched: HashSet<i32>,
    ready: Vec<i32>,
}

fn required(result: i32) -> i32 {
    if result < 0 {
        os::fail(format_args!("weft: cannot start threads: {}", io::Error::last_os_error()));
    }
    result
}

impl Watcher {
    pub fn new() -> Watcher {
        // SAFETY: neither call takes a pointer.
        let [epoll, bell] = unsafe {
            [libc::epoll_create1(libc::EPOLL_CLOEXEC), libc::eventfd(0, libc::EFD_CLOEXEC)]
        }
        .map(required);
        let quantum = AtomicU64::new(DEFAULT_QUANTUM.as_nanos() as u64);
        Watcher { epoll, bell, quantum, rests: AtomicBool::new(false), events: Mutex::default() }
    }

    pub fn start(runtime: &'static Runtime) {
        let thread = std::thread::Builder::new().stack_size(128 * KIB);
        if let Err(error) = thread.spawn(move || threads().watcher.run(runtime)) {
            os::fail(format_args!("weft: cannot start threads: {error}"));
        }
    }

    /// An event that is no longer expected has been posted.
    pub fn expects_events(&self) -> bool {
        let events = lock(&self.events);
        events.alarm.is_some() || !events.watched.is_empty()
    }

    fn run(&self, runtime: &'static Runtime) -> ! {
        let (threads, mut next_tick) = (threads(), 0);
        loop {
            // Set before the workers are counted, so that one that starts after that rings.
            self.rests.store(true, SeqCst);
            let (now, is_quiet) = (runtime.stats.nanoseconds(), threads.is_quiet());
            let mut events = lock(&self.events);
            let rings = events.alarm.take_if(|alarm| *alarm <= now).is_some();
            if self.collect_ready(&mut events) || rings {
                threads.post(runtime);
            }
            let posted = threads.posted.load(SeqCst);
            if now >= next_tick {
                next_tick = now + self.quantum.load(Relaxed) as usize;
                let contended = |worker: &&Worker| posted || worker.has_other_work();
                runtime.workers.all().filter(contended).for_each(|worker| worker.call_for(TICK));
            }
            let rests = is_quiet && !posted;
            self.rests.store(rests, SeqCst);
            let until = if rests { now + IDLE_PERIOD.as_nanos() as usize } else { next_tick };
            let until = events.alarm.map_or(until, |alarm| alarm.min(until));
            events.sleeps_until = until;
            drop(events);
            self.sleep(Duration::from_nanos((until - now) as u64));
        }
    }

    /// Notes the watched descriptors that have become ready, and says whether there were any.
    fn collect_ready(&self, events: &mut Events) -> bool {
        if events.watched.is_empty() {
            return false;
        }
        let mut found = [libc::epoll_event { events: 0, u64: 0 }; 256];
        // SAFETY: the kernel writes at most this many events.
        let count =
            unsafe { libc::epoll_wait(self.epoll, found.as_mut_ptr(), found.len() as i32, 0) };
        for fd in found[..count.max(0) as usize].iter().map(|event| event.u64 as i32) {
            events.watched.remove(&fd);
            events.ready.push(fd);
        }
        count > 0
    }

    fn sleep(&self, time: Duration) {
        let mut sources =
            [self.bell, self.epoll].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        let time =
            libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos().into() };
        // SAFETY: the entries, the timeout and the count are locals.
        unsafe {
            libc::ppoll(sources.as_mut_ptr(), 2, &time, std::ptr::null());
            if sources[0].revents != 0 {
                libc::eventfd_read(self.bell, &mut 0);
            }
        }
    }

    /// Ends a rest that began while every worker was idle.
    pub fn resume_ticks(&self) {
        if self.rests.load(SeqCst) {
            self.ring();
        }
    }

    fn ring(&self) {
        // SAFETY: no pointers.
        unsafe { libc::eventfd_write(self.bell, 1) };
    }
}

/// Nanoseconds since the program started.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_now() -> i64 {
    Worker::current().runtime.stats.nanoseconds() as i64
}

#[unsafe(no_mangle)]
extern "C" fn weft_threads_set_quantum(nanoseconds: u64) {
    threads().watcher.quantum.store(nanoseconds, Relaxed);
}

/// Replaces the time at which to post. A negative one is none.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_set_alarm(time: i64) {
    let watcher = &threads().watcher;
    let mut events = lock(&watcher.events);
    events.alarm = usize::try_from(time).ok();
    if events.alarm.is_some_and(|alarm| alarm < events.sleeps_until) {
        watcher.ring();
    }
}

/// Posts once, when `fd` has one of these events of `poll`, or at once if it cannot be watched. With no events, it
/// posts at once too.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_watch(fd: i32, wanted: u32) {
    let watcher = &threads().watcher;
    let mut events = lock(&watcher.events);
    let mut event =
        libc::epoll_event { events: wanted | libc::EPOLLONESHOT as u32, u64: fd as u64 };
    // SAFETY: the event is a local.
    let mut control =
        |operation| unsafe { libc::epoll_ctl(watcher.epoll, operation, fd, &mut event) } == 0;
    if wanted != 0 && (control(libc::EPOLL_CTL_MOD) || control(libc::EPOLL_CTL_ADD)) {
        events.watched.insert(fd);
    } else {
        control(libc::EPOLL_CTL_DEL);
        events.watched.remove(&fd);
        events.ready.push(fd);
        threads().post(Worker::current().runtime);
    }
}

/// A descriptor that has been posted for, or -1.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_next_ready() -> i64 {
    lock(&threads().watcher.events).ready.pop().map_or(-1, i64::from)
}
