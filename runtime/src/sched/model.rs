//! Runs the scheduler and the collector themselves under loom. `docs/testing.md` gives the command.

use std::sync::atomic::Ordering::{Relaxed, Release};

use loom::cell::UnsafeCell;
use loom::thread::JoinHandle;
use weft_abi::entry::RAISED;
use weft_abi::threads::REQUEST;

use super::signal::Signal;
use super::{fork, reclaim};
use crate::heap::{self, Slot};
use crate::mutator::{self, Mutator, numbers, object};
use crate::options::{Config, Options};
use crate::os::{KIB, MIB, Machine};
use crate::sync::{self, AtomicBool};
use crate::worker::Worker;
use crate::{Runtime, entry};

/// Runs `test` on fresh workers, of which the first is running, with up to `preemptions` forced switches of thread,
/// or as many more as `WEFT_MODEL_DEPTH` says.
fn check<const WORKERS: usize>(preemptions: usize, test: fn([Mutator; WORKERS])) {
    let depth = std::env::var("WEFT_MODEL_DEPTH").map_or(0, |text| text.parse().unwrap());
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(preemptions + depth), 100_000);
    let run = move || {
        let options = Options {
            workers: Some(WORKERS),
            max_heap: Some(64 * MIB),
            nursery: Some(64 * KIB),
            ..Options::default()
        };
        let machine = Machine {
            cores: WORKERS,
            memory: 64 * MIB,
            address_space: usize::MAX,
            stack: 0,
            level_2_cache: 0,
        };
        let runtime = Runtime::new(Config::new(&options, &machine), mutator::program(true));
        let workers = [(); WORKERS].map(|()| Mutator(runtime.workers.add(runtime).unwrap()));
        for ml in workers {
            ml.0.root_count().set(4);
            (0..4).for_each(|index| ml.root(index).set(1));
            ml.0.stack_limit().set(0);
        }
        workers[0].0.start_running();
        test(workers);
        // SAFETY: the test has joined its threads, and the runtime was leaked from a box.
        unsafe {
            workers
                .iter()
                .for_each(|ml| std::ptr::from_ref::<Worker>(ml.0).cast_mut().drop_in_place());
            drop(Box::from_raw(std::ptr::from_ref(runtime).cast_mut()));
            sync::unmap_all();
        }
    };
    let runs = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counted = runs.clone();
    model.check(move || {
        counted.fetch_add(1, Relaxed);
        spawn(run).join().unwrap();
    });
    println!("{} executions", runs.load(Relaxed));
}

fn spawn<T: 'static + Send>(body: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    loom::thread::Builder::new().stack_size(32 * KIB).spawn(body).unwrap()
}

/// Runs `body` on a thread of its own, as ML code.
fn beside<T: 'static + Send>(
    ml: Mutator,
    body: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    spawn(move || {
        ml.0.start_running();
        let result = body();
        ml.0.stop_running();
        result
    })
}

/// Leaves ML code, so that no collection waits for this worker, until the other has ended.
fn wait<T>(ml: Mutator, other: JoinHandle<T>) -> T {
    ml.0.stop_running();
    other.join().unwrap()
}

/// The first field of the record in a root.
fn field(ml: Mutator, root: usize) -> Slot {
    object(ml.root(root).get()).word(1)
}

/// Gives every worker one old cell in root 3.
fn share_a_cell(workers: &[Mutator]) {
    workers[0].cons(3, 0);
    heap::collect_nursery(workers[0].0);
    // Workers may race on a word once it has been stored to.
    field(workers[0], 3).set(1);
    workers.iter().for_each(|ml| ml.root(3).set(workers[0].root(3).get()));
}

/// The number in the oldest fork that the victim offers.
fn steal(victim: Mutator) -> Option<usize> {
    if victim.0.deque.is_empty() { None } else { fork::steal(victim.0) }
        .map(|frame| frame.word(4).get())
}

#[test]
fn each_offered_fork_is_run_once_and_thieves_take_the_oldest() {
    check(2, |[owner, first, second]| {
        let thieves = [first, second].map(|thief| beside(thief, move || steal(owner)));
        (0..2).for_each(|number| mutator::fork(owner, 0, owner.root(1), number));
        heap::collect_nursery(owner.0);
        let newer = object(owner.root(0).get());
        let frames = [newer, object(newer.word(1).get())];
        let kept = frames.into_iter().filter(|&frame| reclaim(owner.0, frame));
        let kept: Vec<_> = kept.map(|frame| frame.word(4).get()).collect();
        let mut run: Vec<_> = thieves.into_iter().filter_map(|thief| wait(owner, thief)).collect();
        run.sort_unstable();
        run.extend(kept.iter().rev());
        assert_eq!(run, [0, 1]);
        assert!(owner.0.deque.is_empty());
    });
}

#[test]
fn a_fork_that_is_resumed_on_another_worker_is_run_once() {
    check(3, |[first_owner, owner, thief]| {
        mutator::fork(first_owner, 0, first_owner.root(1), 0);
        heap::collect_nursery(first_owner.0);
        let frame = object(first_owner.root(0).get());
        let stealing = beside(thief, move || steal(first_owner));
        owner.0.start_running();
        assert_eq!(reclaim(owner.0, frame), wait(owner, stealing).is_none());
    });
}

/// Both branches end at once. With `shared`, their outcomes are remembered rather than promoted.
fn join_both([owner, thief]: [Mutator; 2], shared: bool) {
    share_a_cell(&[owner, thief]);
    mutator::fork(owner, 0, owner.root(1), 0);
    heap::collect_nursery(owner.0);
    thief.root(0).set(fork::steal(owner.0).unwrap().address());
    if shared {
        owner.0.remember(field(owner, 3));
    }
    let end = |ml: Mutator, number: usize| {
        let other = mutator::join(ml, number);
        if other.is_some() {
            heap::collect_nursery(ml.0);
            assert_eq!(other, Some(numbers(ml.root(2).get() | 2)));
        } else {
            // The worker goes on to other work, and reuses its nursery.
            ml.root(1).set(1);
            heap::collect_nursery(ml.0);
            ml.cons(1, 99);
        }
        other
    };
    let right = beside(thief, move || end(thief, 2));
    let seen = (end(owner, 1), wait(owner, right));
    assert!(seen == (Some(vec![2]), None) || seen == (None, Some(vec![1])), "{seen:?}");
}

#[test]
fn the_second_branch_to_end_gets_the_promoted_outcome_of_the_first() {
    check(3, |workers| join_both(workers, false));
}

#[test]
fn the_second_branch_to_end_gets_the_young_outcome_of_the_first() {
    check(2, |workers| join_both(workers, true));
}

#[test]
fn a_raise_cancels_a_guarded_thief_or_the_thief_sees_the_raise() {
    check(3, |[owner, thief]| {
        mutator::fork(owner, 1, owner.root(1), 0);
        heap::collect_nursery(owner.0);
        thief.root(0).set(fork::steal(owner.0).unwrap().address());
        let guarding = beside(thief, move || {
            thief.cons(1, 7);
            thief.0.make_current();
            // SAFETY: the first root is the stolen frame, and any object will do for a request.
            unsafe { fork::weft_guard_fork(object(thief.root(1).get()).address()) == 1 }
        });
        owner.cons(1, 0);
        assert!(!mutator::end_branch(owner, RAISED));
        let request = owner.0.local(REQUEST).get();
        assert!(request == 0 || numbers(request | 2) == [7]);
        assert_eq!(wait(owner, guarding), request == 0);
    });
}

#[test]
fn no_sleeper_misses_its_waking() {
    check(2, |[_]| {
        let state = std::sync::Arc::new((Signal::default(), AtomicBool::default()));
        let sleepers = [state.clone(), state.clone()].map(|state| {
            spawn(move || {
                while !state.1.load(Relaxed) {
                    state.0.sleep(None, || state.1.load(Relaxed));
                }
            })
        });
        state.1.store(true, Relaxed);
        state.0.wake(usize::MAX);
        sleepers.into_iter().for_each(|sleeper| sleeper.join().unwrap());
    });
}

/// Data that only one worker may touch at a time, which loom checks.
struct Guarded(UnsafeCell<()>);

// SAFETY: it holds nothing.
unsafe impl Sync for Guarded {}

/// Each worker touches its own data while it runs. A leader touches everyone's.
fn handshake<const WORKERS: usize>(workers: [Mutator; WORKERS], leaders: usize) {
    let data = std::sync::Arc::new([(); WORKERS].map(|()| Guarded(UnsafeCell::new(()))));
    let run = move |ml: Mutator| {
        let touch = |data: &Guarded| data.0.with_mut(|_| ());
        touch(&data[ml.0.index]);
        if ml.0.index >= leaders {
            // SAFETY: this is the thread's worker, and it has no frame.
            unsafe { entry::weft_collect(ml.0.abi()) };
        } else if let Some(_stopped) = ml.0.stop_world() {
            data.iter().for_each(touch);
        }
        touch(&data[ml.0.index]);
    };
    let start = |&ml: &Mutator| {
        let run = run.clone();
        beside(ml, move || run(ml))
    };
    let others: Vec<_> = workers[1..].iter().map(start).collect();
    run(workers[0]);
    others.into_iter().for_each(|other| wait(workers[0], other));
}

#[test]
fn a_leader_is_alone_while_another_worker_starts_polls_and_stops() {
    check::<2>(3, |workers| handshake(workers, 1));
}

#[test]
fn one_of_two_workers_leads() {
    check::<2>(3, |workers| handshake(workers, 2));
}

#[test]
fn two_leaders_both_wait_for_a_third_worker() {
    check::<3>(2, |workers| handshake(workers, 2));
}

#[test]
fn a_worker_that_has_read_a_young_pointer_does_not_collect_alone() {
    check(2, |[writer, reader]| {
        share_a_cell(&[writer, reader]);
        let reading = beside(reader, move || {
            reader.root(1).set(field(reader, 3).get());
            if reader.root(1).get() != 1 {
                heap::collect_nursery(reader.0);
                assert_eq!(reader.root(1).get(), field(reader, 3).get());
                assert_eq!(numbers(reader.root(1).get()), [7]);
            }
        });
        writer.cons(1, 7);
        writer.store(field(writer, 3), writer.root(1).get());
        wait(writer, reading);
    });
}

#[test]
fn an_object_that_two_workers_promote_at_once_gets_one_home() {
    check(2, |[leader, other]| {
        share_a_cell(&[leader, other]);
        (0..2).for_each(|number| leader.cons(1, number));
        leader.0.remember(field(leader, 3));
        field(leader, 3).atomic().store(leader.root(1).get(), Release);
        other.root(1).set(leader.root(1).get());
        let following = beside(other, move || assert_eq!(numbers(other.root(1).get()), [1, 0]));
        heap::collect_nursery(leader.0);
        let list = leader.root(1).get();
        assert_eq!(numbers(list), [1, 0]);
        wait(leader, following);
        assert!(!leader.0.runtime.heap.young.holds(list));
        assert_eq!([other.root(1).get(), field(leader, 3).get()], [list; 2]);
    });
}
