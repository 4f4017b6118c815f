//! The example language, from its source to a running program.

use crate::support::{BACKENDS, Expect, Sandbox};

fn compiled(source: &str) -> Sandbox {
    Sandbox::with(&[("p.cps", &weft_scheme::compile(source).unwrap().to_string())])
}

#[test]
fn the_tour_runs_on_every_back_end() {
    let sandbox = compiled(include_str!("../../../examples/scheme/tour.scm"));
    for backend in BACKENDS.iter().chain(&["interp"]) {
        for level in ["-O0", "-O2"] {
            let mut run = sandbox.weft(&format!("run p.cps --verify {level} --backend {backend}"));
            assert_eq!(run.prints(), "42\n500500\n-7\n3\n(610 #t () #<procedure>)\n");
        }
    }
}

#[test]
fn mistakes_are_reported() {
    compiled("(par 1 (+ 1 #t))").weft("run p.cps").refuses("expected an integer");
    for (source, message) in [("(f 1)", "`f` is unbound"), ("(if 1", "a `(` is never closed")] {
        assert_eq!(weft_scheme::compile(source).err().unwrap().to_string(), message);
    }
}
