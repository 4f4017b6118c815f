//! The traces of exceptions that are no longer a worker's latest, by the exception's address.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use super::Step;
use crate::os::lock;

type Survivor<'a> = &'a dyn Fn(usize) -> usize;
type Find = fn(usize) -> Option<Vec<Step>>;

static KEPT: Mutex<BTreeMap<usize, Vec<Step>>> = Mutex::new(BTreeMap::new());
/// Set by the first `keep`, so that other programs neither take the lock nor link the map.
static UPDATE: OnceLock<fn(Range<usize>, Survivor)> = OnceLock::new();
static FIND: OnceLock<Find> = OnceLock::new();

pub fn keep(exception: usize, steps: Vec<Step>) {
    UPDATE.get_or_init(|| move_keys);
    FIND.get_or_init(|| |exception| lock(&KEPT).get(&exception).cloned());
    lock(&KEPT).insert(exception, steps);
}

pub fn find(exception: usize) -> Option<Vec<Step>> {
    FIND.get()?(exception)
}

/// After a collection of `range`. `survivor` gives an object's new address, or 0 if it is dead.
pub fn update(range: Range<usize>, survivor: Survivor) {
    UPDATE.get().inspect(|update| update(range, survivor));
}

fn move_keys(range: Range<usize>, survivor: Survivor) {
    let mut kept = lock(&KEPT);
    let moved: Vec<_> =
        kept.extract_if(range, |&exception, _| survivor(exception) != exception).collect();
    let moved = moved.into_iter().map(|(exception, steps)| (survivor(exception), steps));
    kept.extend(moved.filter(|entry| entry.0 != 0));
}
