use std::arch::{asm, naked_asm};

use weft_abi::Convention;

/// Calls ML code and returns when it leaves.
///
/// # Safety
/// `code` is ML code that takes `frame`, and `worker` belongs to this thread, which is running.
#[unsafe(naked)]
pub unsafe extern "C" fn enter(
    worker: *mut weft_abi::Worker,
    alloc: usize,
    frame: usize,
    code: usize,
    _: Convention,
) {
    naked_asm!(
        "stp x29, x30, [sp, -160]!",
        "mov x29, sp",
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28",
        r"str x\n, [sp, 8 * (\n - 17)]",
        ".endr",
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
        r"str d\n, [sp, 8 * (\n + 4)]",
        ".endr",
        // LLVM takes the three values in x20, x21 and x22, and Cranelift in x21, x2 and x3.
        "mov x9, x3",
        "cmp x4, {llvm}",
        "mov x20, x0",
        "csel x21, x1, x0, eq",
        "mov x22, x2",
        "mov x3, x2",
        "mov x2, x1",
        "blr x9",
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28",
        r"ldr x\n, [sp, 8 * (\n - 17)]",
        ".endr",
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
        r"ldr d\n, [sp, 8 * (\n + 4)]",
        ".endr",
        "ldp x29, x30, [sp], 160",
        "ret",
        llvm = const Convention::Llvm as u64,
    )
}

/// Defines `$name`, which calls `$target` and keeps the registers that C lets a callee change.
macro_rules! preserving_stub {
    ($name:ident, $target:path) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(worker: *mut weft_abi::Worker) {
            std::arch::naked_asm!(
                "sub sp, sp, 672",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                r"str x\n, [sp, 8 * \n]",
                ".endr",
                "stp x18, x30, [sp, 128]",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                r"str q\n, [sp, 160 + 16 * \n]",
                ".endr",
                "bl {target}",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                r"ldr q\n, [sp, 160 + 16 * \n]",
                ".endr",
                "ldp x18, x30, [sp, 128]",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                r"ldr x\n, [sp, 8 * \n]",
                ".endr",
                "add sp, sp, 672",
                "ret",
                target = sym $target,
            )
        }
    };
}
pub(super) use preserving_stub;

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
    }
}

/// Vectors have one width here.
pub fn cpu_level() -> usize {
    0
}

/// The address at which a signal interrupted a thread.
pub fn instruction(context: &libc::ucontext_t) -> u64 {
    context.uc_mcontext.pc
}
