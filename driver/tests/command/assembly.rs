//! What the generated code must look like.

use crate::support::*;

/// The instructions of each Flat function that comes from the CPS function `name`.
fn pieces(program: &str, name: &str, backend: &str, arch: &str) -> Vec<Vec<String>> {
    let sandbox = Sandbox::with(&[("p.cps", program)]);
    // Nothing reads what these programs store, so `useless` would remove the stores.
    let text = sandbox
        .weft(&format!("build p.cps --verify --emit asm --backend {backend} --target {arch}"))
        .args(["--skip-pass", "useless"])
        .prints();
    let named = text.split("\nml.").filter(|piece| piece.starts_with(&format!("{name}.")));
    let is_instruction = |line: &&str| line.starts_with(char::is_lowercase);
    let instructions = |piece: &str| {
        piece
            .lines()
            .skip(1)
            .map(str::trim)
            .filter(is_instruction)
            .map(|line| line.replace('\t', " "))
            .collect()
    };
    let pieces: Vec<_> = named.map(instructions).collect();
    assert!(!pieces.is_empty(), "{text}");
    pieces
}

fn holds(pieces: &[Vec<String>], wanted: &str) -> bool {
    pieces.iter().flatten().any(|instruction| instruction.contains(wanted))
}

/// Two calls of an unknown function, each with a frame and a heap check.
const TWICE: &str = "
    fun twice(f: fn(i64) -> (i64), x: i64) -> (i64) {
      apply(f, x) ret once
    once(y: i64):
      apply(f, y) ret again
    again(z: i64):
      sum: i64 = add(x, z)
      return(sum)
    }";

#[cfg(feature = "llvm")]
#[test]
fn llvm_functions_that_spill_nothing_have_no_prologue() {
    let x86 = pieces(TWICE, "twice", "llvm", "x86_64");
    assert!(holds(&x86, "weft_collect"), "{x86:#?}");
    assert!(
        !["push", "pop", "%rsp", "%rbp", "ret"].iter().any(|frame| holds(&x86, frame)),
        "{x86:#?}"
    );
    // On aarch64 the cold call saves two registers itself, and nothing else touches the stack.
    let arm = pieces(TWICE, "twice", "llvm", "aarch64");
    assert!(holds(&arm, "weft_collect"), "{arm:#?}");
    let mut on_stack = arm.iter().flatten().filter(|instruction| instruction.contains("sp"));
    assert!(on_stack.all(|instruction| instruction.contains("p x0, x30, [sp")), "{arm:#?}");
}

#[test]
fn calls_and_returns_are_jumps() {
    for (backend, arch) in
        BACKENDS.iter().flat_map(|backend| ARCHITECTURES.map(|arch| (backend, arch)))
    {
        let pieces = pieces(TWICE, "twice", backend, arch);
        let is_native = |instruction: &String| {
            ["ret", "retq", "blr"].contains(&instruction.split(' ').next().unwrap())
        };
        assert!(
            !pieces.iter().flatten().any(is_native) && !holds(&pieces, "callq *"),
            "{pieces:#?}"
        );
    }
}

const SHARING: &str = "
    data list { Nil, Cons(i64, list) }
    fun assign(cell: ref(list), x: i64) { item: list = construct Cons(x, Nil)  ref_set(cell, item)  return() }
    fun update(items: array(list), x: i64) { item: list = construct Cons(x, Nil)  seq_set(items, x, item)  return() }
    fun swap(cell: ref(list), x: i64) -> (list) {
      item: list = construct Cons(x, Nil)  old: list = ref_compare_swap(cell, Nil, item)  return(old)
    }
    fun scalar(items: array(i64), x: i64) { seq_set(items, x, x)  return() }
    fun main() {
      touch(&assign()) touch(&update()) touch(&swap()) touch(&scalar())
      fork call side(), call side() unstolen done joined done
    done:
      import \"weft_exit\" (0:i32) unreachable
    }
    fun side() { import \"weft_worker_index\" ()  return() }";

/// An emulator hides a missing barrier, so only the instructions can show it.
#[test]
fn aarch64_publishes_pointers_with_release_order() {
    for backend in BACKENDS {
        let code = |name| pieces(SHARING, name, backend, "aarch64");
        assert!(
            holds(&code("assign"), "stlr ") && holds(&code("update"), "stlr "),
            "{:#?}",
            code("assign")
        );
        // Cranelift lists its loop of `ldaxr` and `stlxr` as one instruction.
        let swap = code("swap");
        assert!(
            holds(&swap, "ldaxr ") && holds(&swap, "stlxr ") || holds(&swap, "atomic_cas_loop"),
            "{swap:#?}"
        );
        assert!(!holds(&code("scalar"), "stlr "));
    }
}

#[test]
fn x86_64_stores_need_no_fence() {
    for backend in BACKENDS {
        let set = pieces(SHARING, "assign", backend, "x86_64");
        assert!(!["mfence", "lock ", "xchg"].iter().any(|fence| holds(&set, fence)), "{set:#?}");
        assert!(holds(&pieces(SHARING, "swap", backend, "x86_64"), "cmpxchg"));
    }
}

#[cfg(feature = "llvm")]
#[test]
fn llvm_vectorises_a_counted_loop() {
    let program = "
        fun scale(items: array(f64), by: f64) {
          count: i64 = seq_length(items)  jump test(0)
        test(i: i64):
          more: bool = slt(i, count)  switch more { true => step, false => stop }
        step:
          x: f64 = seq_get(items, i)  y: f64 = fmul(x, by)  seq_set(items, i, y)
          next: i64 = add(i, 1)  jump test(next)
        stop: return()
        }";
    assert!(holds(&pieces(program, "scale", "llvm", "x86_64"), "mulpd"));
    assert!(holds(&pieces(program, "scale", "llvm", "aarch64"), ".2d"));
}

/// Each is the body of a function of `k`.
#[cfg(feature = "llvm")]
const VECTOR_LOOPS: &[&str] = &[
    "Array.foldl op + k ints",
    "let fun go (i, s) = if i = k then s else go (i + 1, s + Array.sub (ints, i) * Array.sub (ints, i)) in go (0, 0) end",
    "Word8Array.foldl (fn (b, s) => s + Word8.toInt b) k bytes",
    "Word.toInt (Array.foldl (fn (x, s) => s + Word.fromInt x) 0w0 ints)",
    "(Array.modify (fn x => 3 * x + k) ints; 0)",
    "(Array.modify (fn x => x * real k) reals; 0)",
    "(Word8Array.modify (fn b => b + 0w1) bytes; 0)",
    "Array.sub (Array.tabulate (k, fn i => Array.sub (ints, i) - i), k div 2)",
    "(ForkJoin.parfor 1000 (0, k) (fn i => Array.update (ints, i, Array.sub (ints, i) + k)); 0)",
    "floor (Seq.reduce op + 0.0 (Seq.map (fn i => Array.sub (reals, 0) * real i) (Seq.range (0, k))))",
];

#[cfg(feature = "llvm")]
#[test]
fn loops_over_arrays_are_vectorised_at_every_width() {
    for body in VECTOR_LOOPS {
        let program = format!(
            "val n = length (CommandLine.arguments ())
             val (ints, reals, bytes) = (Array.array (n, n), Array.array (n, 1.0), Word8Array.array (n, 0w1))
             val () = print (Int.toString ((fn k => {body}) (n div 2)))
             val () = print (Int.toString (Array.sub (ints, 0) + floor (Array.sub (reals, 0))))
             val () = print (Word8.toString (Word8Array.sub (bytes, 0)))"
        );
        let sandbox = Sandbox::with(&[("p.sml", &program)]);
        // Filling the arrays takes vector stores, so only arithmetic counts.
        for (arch, operations, registers) in [
            ("x86_64", &["vpadd", "vpsub", "vaddpd", "vmulpd"][..], &["%ymm", "%zmm"][..]),
            ("aarch64", &["add", "sub", "fadd", "fmul", "uaddw"], &["\tv"]),
        ] {
            let text = sandbox.weft(&format!("build p.sml --emit asm --target {arch}")).prints();
            let computes = |line: &&str| operations.iter().any(|op| line.trim().starts_with(op));
            for register in registers {
                assert!(
                    text.lines().filter(computes).any(|line| line.contains(register)),
                    "{register}: {body}"
                );
            }
        }
    }
}

#[cfg(all(feature = "llvm", target_arch = "x86_64"))]
#[test]
fn one_executable_runs_on_processors_of_each_width() {
    let program = "val n = 5000 + length (CommandLine.arguments ())
        val () = print (Int.toString (Array.foldl op + 0 (Array.tabulate (n, fn i => 2 * i + 1))))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    sandbox.weft("build p.sml").exits(0);
    assert_eq!(sandbox.execute("p"), "25000000");
    // The emulator is there when the other architecture is tested.
    for cpu in ["Nehalem", "Haswell"].into_iter().filter(|_| sandbox.runnable().len() > 1) {
        let output = sandbox.command("qemu-x86_64").args(["-cpu", cpu, "p"]).output().unwrap();
        assert_eq!(output.stdout, b"25000000", "{cpu}");
    }
}

#[test]
fn any_name_makes_a_harmless_symbol() {
    let program = "fun `a b\\\"\\n%$\\x00é`(x: i64) -> (i64) { return(x) }";
    for backend in BACKENDS {
        let sandbox = Sandbox::with(&[("p.cps", program)]);
        let text = sandbox.weft(&format!("build p.cps --emit asm --backend {backend}")).prints();
        assert!(text.contains("ml.a$20b$22$0a$25$24$00$c3$a9."), "{text}");
        sandbox.weft(&format!("run p.cps -g --backend {backend}")).exits(0);
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn cranelift_objects_keep_no_frame_pointer() {
    let sandbox = Sandbox::with(&[("p.cps", TWICE)]);
    for level in ["-O0", "-O2"] {
        sandbox.weft("build p.cps --backend cranelift --emit obj").arg(level).exits(0);
        let listing = sandbox.command("objdump").args(["-d", "p.o"]).prints();
        assert!(listing.contains("<ml.twice.") && !listing.contains("%rbp"), "{listing}");
    }
}
