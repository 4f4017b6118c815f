//! The library inside every weft executable: heap, collector, scheduler and primitives.

pub mod heap;
mod prims;
mod sys;
