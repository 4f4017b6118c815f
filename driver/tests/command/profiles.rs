//! `weft profile`.

use crate::support::{BACKENDS, Expect, HELLO, Sandbox};

/// `hot` is straight-line code that is inlined into a loop, and `hoard` makes nearly all the garbage.
const PLANTED: &str = r#"fun hot (x : word) =
  let val x = Word.xorb (x * 0w6364136223846793005, Word.>> (x, 0w29))
      val x = Word.xorb (x * 0w1442695040888963407, Word.>> (x, 0w31))
  in (x div 0w1000003) * (x mod 0w998244353) + x end
fun drive (0, x) = x
  | drive (n, x) = drive (n - 1, hot x)
val kept = ref [0]
fun hoard 0 = () | hoard n = (kept := [n, n, hd (!kept)]; hoard (n - 1))
fun main n = (hoard n; print (Word.toString (drive (40 * n, 0w1)) ^ "\n"); hoard 1)
val () = main (valOf (Int.fromString (hd (CommandLine.arguments ()))))
val () = if foldl op + 0 (!kept) > 0 then OS.Process.exit OS.Process.failure else ()"#;

/// The rows of the table: four percentages and a function.
fn rows(said: &str) -> Vec<(Vec<f64>, &str)> {
    let rows = said.lines().filter_map(|line| line.rsplit_once("%  "));
    let numbers = |cells: &str| cells.split('%').map(|cell| cell.trim().parse().unwrap()).collect();
    rows.map(|(cells, name)| (numbers(cells), name)).collect()
}

fn heaviest_stack(sandbox: &Sandbox, file: &str) -> String {
    let text = String::from_utf8(sandbox.read(file)).unwrap();
    let lines = text.lines().map(|line| line.rsplit_once(' ').unwrap());
    lines.max_by_key(|line| line.1.parse::<u64>().unwrap()).unwrap().0.to_owned()
}

#[test]
fn planted_functions_top_time_and_allocation() {
    let sandbox = Sandbox::with(&[("p.sml", PLANTED)]);
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            let words =
                format!("profile p.sml --verify --backend {backend} --target {arch} -- 1000000");
            let said = sandbox.weft(&words).says(1, "of processor time");
            let rows = rows(&said);
            // An emulator delivers signals only between its blocks of code.
            if arch == std::env::consts::ARCH {
                assert!(rows[0].1 == "hot (p.sml:1)" && rows[0].0[0] > 50.0, "{said}");
                let stack = heaviest_stack(&sandbox, "p.time.folded");
                assert!(
                    stack.ends_with(";main (p.sml:9);drive (p.sml:5);hot (p.sml:1)"),
                    "{stack}"
                );
            }
            assert!(rows.iter().any(|row| row.1 == "main (p.sml:9)" && row.0[1] > 50.0), "{said}");
            assert!(rows.iter().any(|row| row.1 == "hoard (p.sml:8)" && row.0[2] > 90.0), "{said}");
            let stack = heaviest_stack(&sandbox, "p.allocation.folded");
            assert!(stack.ends_with(";main (p.sml:9);hoard (p.sml:8)"), "{stack}");
            assert!(!said.contains("span"), "{said}");
        }
    }
}

fn parallelism(said: &str) -> f64 {
    said.lines().find_map(|line| line.split_once(", parallelism ")).unwrap().1.parse().unwrap()
}

#[test]
fn work_and_span_tell_parallel_programs_from_lopsided_ones() {
    let program = r#"fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
fun both n = if n < 2 then n else op + (ForkJoin.par (fn () => both (n - 1), fn () => both (n - 2)))
val cells = Array.array (4000, 0)
val () = print (Int.toString (case CommandLine.arguments () of
    ["tree"] => both 40
  | ["loop"] => (ForkJoin.parfor 1 (0, 4000) (fn i => Array.update (cells, i, fib (23 + i mod 2))); Array.sub (cells, 7))
  | _ => op + (ForkJoin.par (fn () => fib 41, fn () => fib 30))))"#;
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    for workers in ["1", "2"] {
        let measure = |shape: &str| {
            let mut weft = sandbox.weft(&format!("profile p.sml -- {shape}"));
            weft.env("WEFT_WORKERS", workers).says(0, "that allows a speed-up of")
        };
        for said in [measure("tree"), measure("loop")] {
            assert!(parallelism(&said) > 4.0, "{said}");
            assert!(said.contains(&format!("samples on {workers} worker")), "{said}");
        }
        let said = measure("lopsided");
        assert!(parallelism(&said) < 1.5, "{said}");
    }
}

#[test]
fn names_stay_text_in_the_flame_graph_and_the_stacks() {
    let program = "val kept = ref [0]\nfun <&> 0 = () | <&> n = (kept := [n + hd (!kept)]; <&> (n - 1))\nval () = <&> 1000000";
    let name = "a;<script>\n.sml";
    let sandbox = Sandbox::with(&[(name, program)]);
    sandbox.weft("profile -o out").arg(name).says(0, "out.allocation.svg");
    let stack = heaviest_stack(&sandbox, "out.allocation.folded");
    assert!(stack.ends_with(";<&> (a,<script>?.sml:2)"), "{stack}");
    let svg = String::from_utf8(sandbox.read("out.allocation.svg")).unwrap();
    assert!(svg.contains("&lt;&amp;&gt; (a,&lt;script&gt;?.sml:2)"), "{svg}");
    assert!(!svg.contains("<script>") && !svg.contains("<&>"), "{svg}");
}

#[test]
fn a_program_too_short_to_sample_still_gets_a_report() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    assert_eq!(sandbox.weft("profile p.sml").prints(), "hello\n");
    let written =
        ["p.allocation.folded", "p.allocation.svg", "p.sml", "p.time.folded", "p.time.svg"];
    assert_eq!(sandbox.list(""), written);
    assert!(sandbox.list("../tmp").is_empty());
    sandbox.weft("profile p.sml -o missing/out").refuses("there is no folder missing");
}

#[test]
fn a_program_that_fails_keeps_its_backtrace_and_its_profile() {
    let program = "fun down n = if n = 0 then raise Div else 1 + down (n - 1)\nval _ = print (Int.toString (down 3000000))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    let trace = "Div\n  at down (p.sml:1), 3000001 times\n  at top level (p.sml:2)\n";
    let said = sandbox.weft("profile p.sml").env_remove("WEFT_BACKTRACE").says(1, trace);
    assert!(said.contains("wrote p.time.svg"), "{said}");
}
