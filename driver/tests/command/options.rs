//! The commands and their options, in weft's spelling and in MLton's.

use crate::support::*;

const WIDTHS: &str = "val () = print (Int.toString (getOpt (Int.precision, 0)) ^ \" \" ^ Int.toString Word.wordSize)";

#[test]
fn build_writes_beside_the_source_and_check_writes_nothing() {
    let sandbox = Sandbox::with(&[("a dir/café.sml", HELLO)]);
    assert_eq!(sandbox.weft("check").arg("a dir/café.sml").says(0, ""), "");
    assert_eq!(sandbox.list("a dir"), ["café.sml"]);
    assert_eq!(sandbox.weft("build").arg("a dir/café.sml").says(0, ""), "");
    assert_eq!(sandbox.list("a dir"), ["café", "café.sml"]);
    assert_eq!(sandbox.execute("a dir/café"), "hello\n");
    assert_eq!(sandbox.list("../tmp"), [""; 0]);
}

#[test]
fn extensions_may_be_in_capitals() {
    let sandbox = Sandbox::with(&[("P.SML", HELLO), ("P.MLB", "$(SML_LIB)/basis/basis.mlb P.SML")]);
    for file in ["P.SML", "P.MLB"] {
        assert_eq!(sandbox.weft("run").arg(file).prints(), "hello\n");
    }
}

#[test]
fn run_passes_on_arguments_and_the_exit_status() {
    let program =
        "val () = print (String.concatWith \"|\" (CommandLine.name () :: CommandLine.arguments ()))
                   val () = OS.Process.exit OS.Process.failure";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    assert_eq!(sandbox.weft("run p.sml -- -O0 --").arg("a b").exits(1).stdout, b"p|-O0|--|a b");
}

#[test]
fn the_interpreter_runs_a_program() {
    assert_eq!(
        Sandbox::with(&[("p.sml", HELLO)]).weft("run p.sml --backend interp").prints(),
        "hello\n"
    );
}

#[test]
fn each_stage_can_be_written_out() {
    let sandbox =
        Sandbox::with(&[("p.sml", "val greeting = \"hello\\n\" val () = print greeting")]);
    let mut stages = vec![
        ("ast", "greeting"),
        ("typed", "greeting"),
        ("cps", "fun main"),
        ("flat", "weft_program"),
    ];
    stages.extend([("clif", "return_call"), ("asm", "ml.main.")]);
    stages.extend(cfg!(feature = "llvm").then_some(("llvm", "musttail call preserve_nonecc")));
    for (stage, text) in stages {
        let printed = sandbox.weft("build p.sml --emit").arg(stage).prints();
        assert!(printed.contains(text), "{stage}: {printed}");
        assert_eq!(sandbox.weft("build p.sml -o out --emit").arg(stage).prints(), "");
        assert_eq!(sandbox.read("out"), printed.as_bytes());
    }
    for backend in BACKENDS {
        sandbox.weft("build p.sml --emit obj --backend").arg(backend).exits(0);
        assert!(
            sandbox.command("nm").args(["--defined-only", "p.o"]).prints().contains("weft_program")
        );
    }
}

#[test]
fn emitted_cps_is_a_program() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    for option in ["--emit cps", "--emit-after inline"] {
        sandbox.weft(&format!("build p.sml {option} -o p.cps")).exits(0);
        assert_eq!(sandbox.weft("run p.cps --verify").prints(), "hello\n");
    }
}

#[test]
fn timings_list_the_passes_that_ran() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    let table = sandbox.weft("build p.sml --timings").says(0, "\ninline ");
    assert!(
        ["parse", "check", "translate", "lower", "link", "total"]
            .iter()
            .all(|pass| table.contains(&format!("\n{pass} ")))
    );
    assert!(
        !sandbox
            .weft("build p.sml --timings --skip-pass inline")
            .says(0, "total")
            .contains("\ninline ")
    );
}

#[test]
fn default_widths_are_64_bits_except_in_mltons_spelling() {
    let sandbox = Sandbox::with(&[("p.sml", WIDTHS)]);
    for (words, widths) in [
        ("build p.sml", "64 64"),
        ("build p.sml --default-type intinf --default-type word32", "0 32"),
        ("p.sml", "32 32"),
        ("-default-type int64 p.sml", "64 32"),
    ] {
        sandbox.weft(words).exits(0);
        assert_eq!(sandbox.execute("p"), widths, "{words}");
    }
}

#[test]
fn mltons_options_are_understood() {
    let project = "$(SML_LIB)/basis/basis.mlb $(HERE)/p.sml $(THERE)/p.sml";
    let sandbox = Sandbox::with(&[
        ("p.mlb", project),
        ("a/p.sml", "do print \"a\""),
        ("b/p.sml", "do print \"b\""),
        ("map", "THERE b\r\n\r\n"),
    ]);
    let mlton = |words| {
        let mut command = sandbox.weft("@MLton fixed-heap 1g -- -mlb-path-map map");
        command.args([
            "-mlb-path-var",
            "HERE a",
            "-default-ann",
            "allowDoDecls true",
            "-const",
            "Exn.keepHistory true",
        ]);
        command.args(str::split_whitespace(words));
        command
    };
    mlton("-stop tc -output out p.mlb").exits(0);
    assert!(!sandbox.path("out").exists());
    mlton("-codegen c -link-opt -lm -target-link-opt darwin -labsent -output out p.mlb")
        .says(0, "note: -codegen has no effect");
    assert_eq!(sandbox.execute("out"), "ab");
    mlton("-target-link-opt linux -labsent p.mlb").says(1, "absent");
    mlton("-stop g p.mlb").refuses("-stop g");
    mlton("p.mlb -output").refuses("-output needs a value");
}

#[test]
fn files_are_listed_before_the_generated_ones_exist() {
    let sandbox = Sandbox::with(&[
        ("p.mlb", "$(SML_LIB)/basis/basis.mlb lib/l.mlb a.lex.sml lib/l.mlb a.lex.sml"),
        ("lib/l.mlb", "local b.sig in ../c.sml end"),
        ("c.sml", "not a program"),
        ("broken.mlb", "absent.mlb"),
    ]);
    for words in ["files p.mlb", "-stop f -output p p.mlb"] {
        assert_eq!(sandbox.weft(words).prints(), "p.mlb\nlib/l.mlb\nlib/b.sig\nc.sml\na.lex.sml\n");
    }
    sandbox.weft("files broken.mlb").says(1, "broken.mlb:1:1");
}

/// `script` gives the command a terminal.
#[test]
fn a_long_build_shows_progress_only_on_a_terminal() {
    let sandbox =
        Sandbox::with(&[("p.sml", HELLO), ("slow", "#!/bin/sh\nsleep 3\nexec cc \"$@\"\n")]);
    sandbox.set_mode("slow", 0o755);
    let mut script = sandbox.command("script");
    script.args(["-qec", "\"$WEFT\" build p.sml --linker ./slow", "/dev/null"]);
    script.env("WEFT", env!("CARGO_BIN_EXE_weft")).env("TERM", "xterm").env("SHELL", "/bin/sh");
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(sandbox.weft("build p.sml --linker ./slow").says(0, ""), ""));
        let shown = script.prints();
        assert!(shown.contains("weft: linking (") && shown.ends_with("\r\x1b[K"), "{shown:?}");
    });
}

#[test]
fn completions_and_manual_pages_cover_the_options() {
    let sandbox = Sandbox::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.weft("completions").arg(shell).prints().contains("export-header"));
    }
    sandbox.weft("manual .").exits(0);
    assert!(String::from_utf8(sandbox.read("weft.1")).unwrap().contains(r"weft\-build(1)"));
    assert!(String::from_utf8(sandbox.read("weft-build.1")).unwrap().contains(r"\-\-target"));
}
