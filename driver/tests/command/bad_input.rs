//! Each mistake gets a clear message, and leaves nothing behind.

use crate::support::*;
use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};

#[test]
fn a_rejected_program_gives_its_position_and_keeps_the_old_output() {
    let sources = [
        ("syntax.sml", "val x = 1\nval = 2", "syntax.sml:2:5"),
        ("types.sml", "val x = 1\nval y = nowhere", "types.sml:2:9"),
        ("text.cps", "fun main() {\n  jump nowhere()\n}", "text.cps:2:"),
    ];
    for (name, text, position) in sources {
        let sandbox = Sandbox::with(&[(name, text), ("out", "old")]);
        for words in ["check", "run", "build -o out", "build"] {
            sandbox.weft(words).arg(name).says(1, position);
        }
        assert_eq!((sandbox.list(".").len(), sandbox.read("out")), (2, b"old".to_vec()));
    }
}

#[test]
fn a_missing_file_or_tool_is_one_line() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO), ("notes.txt", "")]);
    sandbox.weft("build absent.sml").refuses("absent.sml");
    sandbox.weft("build notes.txt").refuses(".sml, .pml, .mlb or .cps");
    sandbox.weft("build p.sml absent.c").refuses("cannot read absent.c");
    sandbox.weft("run p.sml notes.txt").refuses("after --");
    sandbox.weft("build p.sml -o absent/p").refuses("there is no folder absent");
    sandbox.weft("build p.sml").env("PATH", "").refuses("apt-get install gcc");
    sandbox.weft("build p.sml --linker ./absent").refuses("cannot run `./absent`");
    sandbox.weft("build p.sml").env("TMPDIR", "absent").refuses("set TMPDIR");
    assert_eq!(sandbox.list("."), ["notes.txt", "p.sml"]);
}

#[test]
fn a_missing_cross_tool_names_its_package() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    let other = ARCHITECTURES.into_iter().find(|&arch| arch != std::env::consts::ARCH).unwrap();
    sandbox
        .weft("build p.sml --target")
        .arg(other)
        .env("PATH", "")
        .refuses("-linux-gnu libc6-dev-");
    sandbox.weft("run p.sml --target").arg(other).env("PATH", "").refuses("qemu-user");
    sandbox.weft("build p.sml --cpu native --target").arg(other).refuses("means this machine");
    assert!(sandbox.weft("targets").env("PATH", "").prints().contains("apt-get install qemu-user"));
}

#[cfg(not(feature = "llvm"))]
#[test]
fn a_missing_back_end_says_how_to_add_it() {
    Sandbox::with(&[("p.sml", HELLO)])
        .weft("build p.sml --backend llvm")
        .refuses("--features llvm");
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    for triple in [
        "riscv64gc-unknown-linux-gnu",
        "x86_64-apple-darwin",
        "aarch64-unknown-linux-musl",
        "toaster",
    ] {
        sandbox
            .weft("build p.sml --target")
            .arg(triple)
            .says(2, "x86_64-unknown-linux-gnu and aarch64-unknown-linux-gnu");
    }
    sandbox.weft("build p.sml --skip-pass absent").refuses("inline");
    sandbox.weft("build p.sml --emit-after absent").refuses("inline");
    for backend in BACKENDS {
        sandbox.weft("build p.sml --cpu toaster --backend").arg(backend).refuses("or native");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::with(&[
        ("p.sml", HELLO),
        ("p.mlb", "$(SML_LIB)/basis/basis.mlb p.sml"),
        ("c.c", ""),
    ]);
    std::os::unix::fs::symlink("p.sml", sandbox.path("link")).unwrap();
    for output in ["p.sml", "./p.mlb", "link", "c.c"] {
        sandbox.weft("build p.mlb c.c -o").arg(output).refuses("is an input");
    }
    assert_eq!(sandbox.read("p.sml"), HELLO.as_bytes());
}

#[test]
fn a_failed_link_shows_the_linker_and_leaves_nothing() {
    let sandbox = Sandbox::with(&[(
        "p.cps",
        "fun main() { import \"not_defined_anywhere\" () unreachable }",
    )]);
    sandbox.weft("build p.cps").says(1, "not_defined_anywhere");
    assert_eq!((sandbox.list("."), sandbox.list("../tmp")), (vec!["p.cps".into()], vec![]));
}

#[test]
fn an_interrupted_build_leaves_nothing() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let sandbox = Sandbox::with(&[
            ("p.sml", HELLO),
            ("slow", "#!/bin/sh\necho started > started\nexec sleep 60\n"),
        ]);
        sandbox.set_mode("slow", 0o755);
        sandbox.command("mkfifo").arg("started").exits(0);
        let mut weft = sandbox.weft("build p.sml --linker ./slow");
        // SAFETY: `signal` may be called between `fork` and `exec`. A background job starts with SIGINT ignored.
        unsafe {
            weft.pre_exec(move || {
                libc::signal(signal, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut weft = weft.process_group(0).spawn().unwrap();
        BufReader::new(std::fs::File::open(sandbox.path("started")).unwrap())
            .read_line(&mut String::new())
            .unwrap();
        assert_eq!(sandbox.list("../tmp").len(), 1);
        // SAFETY: the group holds only the child and its linker.
        unsafe { libc::killpg(weft.id() as i32, signal) };
        assert_eq!(weft.wait().unwrap().signal(), Some(signal));
        assert_eq!(sandbox.list("../tmp"), [""; 0]);
        assert_eq!(sandbox.list("."), ["p.sml", "slow", "started"]);
    }
}
