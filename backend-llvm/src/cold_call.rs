//! Calls to the runtime's register-preserving stubs, written as inline assembly.
//!
//! An ordinary call needs a frame. LLVM moves that off the hot path only if no later access might touch the
//! stack, which it cannot tell of any access to the heap. A call that it does not see needs no frame at all.

use weft_flat::Effort;
use weft_flat::codegen::{Arch, Cpu, Options};

/// The text of one call. Its function must not keep anything below the stack pointer.
pub fn call(arch: Arch, stub: &str) -> String {
    match arch {
        Arch::X86_64 => format!("call {stub}.aligned"),
        Arch::Aarch64 => format!(
            "stp x0, x30, [sp, #-16]!\n\tmov x0, x20\n\tbl {stub}\n\tldp x0, x30, [sp], #16"
        ),
    }
}

/// What a module that holds [`call`] must define: on x86-64, a routine that aligns the stack for the stub.
pub fn support(arch: Arch, stub: &str) -> String {
    match arch {
        Arch::X86_64 => format!(
            ".text\n{stub}.aligned:\n\tpush %rdi\n\tpush %rbp\n\tmov %rsp, %rbp\n\tand $-16, %rsp\n\t\
             mov %r12, %rdi\n\tcall {stub}\n\tleave\n\tpop %rdi\n\tret\n"
        ),
        Arch::Aarch64 => String::new(),
    }
}

/// The worker goes in the register where a jump function has it already. The stubs keep only the registers of
/// the baseline processor, and wider vectors arise only in loops.
pub fn constraints(options: &Options, effort: Effort) -> String {
    let is_extended = options.cpu != Cpu::Baseline;
    let has_wide_vectors = is_extended && effort >= Effort::Loops;
    let (fixed, families) = match options.arch {
        Arch::X86_64 => (
            "{r12},~{flags},~{fpsr},~{dirflag}",
            vec![
                (has_wide_vectors, "xmm", 0..16),
                (is_extended, "xmm", 16..32),
                (is_extended, "k", 0..8),
            ],
        ),
        Arch::Aarch64 => (
            "{x20},~{x16},~{x17},~{cc}",
            vec![(has_wide_vectors, "v", 0..32), (has_wide_vectors, "p", 0..16)],
        ),
    };
    let lost = families.into_iter().filter(|(is_lost, ..)| *is_lost);
    let lost = lost.flat_map(|(_, family, numbers)| {
        numbers.map(move |number| format!(",~{{{family}{number}}}"))
    });
    format!("{fixed},~{{memory}}{}", lost.collect::<String>())
}
