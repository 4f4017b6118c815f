use std::arch::naked_asm;
use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

use weft_abi::Convention;

/// Calls ML code and returns when it leaves. The two conventions use different registers, so both sets are filled.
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
        ".irp reg, rbp, rbx, r12, r13, r14, r15",
        r"push \reg",
        ".endr",
        "sub rsp, 8",
        "mov r12, rdi",
        "mov r13, rsi",
        "mov r14, rdx",
        "mov r15, rdi",
        "mov rdi, rsi",
        "mov rsi, rdx",
        "call rcx",
        "add rsp, 8",
        ".irp reg, r15, r14, r13, r12, rbx, rbp",
        r"pop \reg",
        ".endr",
        "ret",
    )
}

/// Defines `$name`, which calls `$target` and keeps the registers that C lets a callee change.
macro_rules! preserving_stub {
    ($name:ident, $target:path) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(worker: *mut weft_abi::Worker) {
            std::arch::naked_asm!(
                // Nine pushes and the return address leave the stack aligned.
                ".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
                r"push \reg",
                ".endr",
                "sub rsp, 256",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                r"movups [rsp + 16 * \n], xmm\n",
                ".endr",
                "call {target}",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                r"movups xmm\n, [rsp + 16 * \n]",
                ".endr",
                "add rsp, 256",
                ".irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
                r"pop \reg",
                ".endr",
                "ret",
                target = sym $target,
            )
        }
    };
}
pub(super) use preserving_stub;

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and every x86-64 has SSE.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}

/// See [`weft_abi::Worker::cpu_level`].
pub fn cpu_level() -> usize {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let v3 = has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave");
    // The processors from before VBMI2 lower their clock for 512-bit instructions.
    let v4 = v3 && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vbmi2");
    usize::from(v3) + usize::from(v4)
}

/// The address at which a signal interrupted a thread.
pub fn instruction(context: &libc::ucontext_t) -> u64 {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as u64
}
