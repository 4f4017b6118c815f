//! What parallel loops need of the scheduler. See Note [Sharing a loop] in basis/internal/fork.sml.

use crate::stats::Counter;
use crate::worker::Worker;

/// A 64-bit count that grows before this worker runs again, whenever one of its forks is offered.
#[unsafe(no_mangle)]
extern "C" fn weft_offer_counter() -> *const Counter {
    &Worker::current().stats.offers
}
