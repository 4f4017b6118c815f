//! Where an executable or a library starts.

use std::ffi::{CStr, c_char};
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use weft_abi::Program;

use crate::sched::Guests;
use crate::worker::Worker;
use crate::{Runtime, options, os, sched, services};

/// C's `main`.
///
/// # Safety
/// `argv` holds `argc` strings.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn main(argc: i32, argv: *const *const c_char) -> i32 {
    // SAFETY: as the caller promises.
    let worker = unsafe { start(argc, argv) };
    Guests::admit(worker.runtime);
    // SAFETY: `main` takes a null frame.
    unsafe { worker.run(worker.runtime.program.main, 0) };
    // `main` has left at a join, so another worker goes on with the program and ends the process.
    sched::seek_work(worker)
}

/// Set once C has opened the library itself. Calls then do not wait for the top level, which may be waiting for them.
static OPENED_BY_NAME: AtomicBool = AtomicBool::new(false);

/// Runs a library's top level, the first time.
///
/// # Safety
/// `argv` holds `argc` strings.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn weft_open_library(argc: i32, argv: *const *const c_char) {
    OPENED_BY_NAME.store(true, Relaxed);
    // SAFETY: as the caller promises.
    unsafe { open(argc, argv) }
}

/// Comes before each call of a library's function.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn weft_open_on_demand() {
    if !OPENED_BY_NAME.load(Relaxed) {
        // SAFETY: there are no arguments.
        unsafe { open(0, std::ptr::null()) }
    }
}

/// # Safety
/// `argv` holds `argc` strings.
unsafe fn open(argc: i32, argv: *const *const c_char) {
    static OPEN: Once = Once::new();
    if Worker::of_this_thread().is_none() {
        OPEN.call_once(|| {
            // SAFETY: as the caller promises.
            let first = unsafe { start(argc, argv) };
            Guests::admit(first.runtime).run_top_level(first);
        });
    }
}

/// Makes the runtime, with this thread as its first worker.
///
/// # Safety
/// `argv` holds `argc` strings.
unsafe fn start(argc: i32, argv: *const *const c_char) -> &'static Worker {
    unsafe extern "C" {
        static weft_program: Program;
    }
    // driver/build.rs removes what the default hook needs.
    std::panic::set_hook(Box::new(|bug| os::report(format_args!("weft: the runtime {bug}"))));
    // SAFETY: as the caller promises.
    let argument = |index| unsafe { CStr::from_ptr(*argv.add(index as usize)) };
    let mut arguments =
        (0..argc).map(|index| &*Box::<CStr>::leak(argument(index).into())).collect();
    let variable =
        |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let options = options::Options::parse(variable, &mut arguments);
    let options = options.unwrap_or_else(|message| os::fail(format_args!("weft: {message}")));
    services::ARGUMENTS.get_or_init(|| arguments);
    // SAFETY: the compiler defines the symbol with this type, and nothing writes to it.
    Runtime::start(&options, unsafe { &weft_program })
}
