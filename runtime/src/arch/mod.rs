//! What must be written for each processor: the way into ML code, and stubs that keep every register.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod native;

pub use native::{cpu_level, enter, instruction, prefetch};

native::preserving_stub!(weft_collect_preserving, crate::entry::weft_collect);
native::preserving_stub!(weft_remember_preserving, crate::entry::weft_remember);
native::preserving_stub!(weft_fold_trail_preserving, crate::entry::weft_fold_trail);
