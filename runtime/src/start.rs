//! Where an executable starts.

use weft_abi::Program;

use crate::{Runtime, options, os, sched, services, worker};

/// C's `main`.
///
/// # Safety
/// `argv` holds `argc` strings that live as long as the process.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn main(argc: i32, argv: *const *const std::ffi::c_char) -> i32 {
    unsafe extern "C" {
        static weft_program: Program;
    }
    // SAFETY: as the caller promises.
    let mut arguments =
        (0..argc as usize).map(|i| unsafe { std::ffi::CStr::from_ptr(*argv.add(i)) }).collect();
    let variable =
        |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let options = options::Options::parse(variable, &mut arguments);
    let options = options.unwrap_or_else(|message| os::fail(format_args!("weft: {message}")));
    services::ARGUMENTS.get_or_init(|| arguments);
    // SAFETY: the compiler defines the symbol with this type, and nothing writes to it.
    let program = unsafe { &weft_program };
    // SAFETY: `main` takes a null frame.
    unsafe { Runtime::start(&options, program).run(program.main, 0) };
    // `main` has left at a join, so another worker goes on with the program and ends the process.
    sched::seek_work(worker::Worker::current())
}
