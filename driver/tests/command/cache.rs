//! `weft run` reuses an executable only when nothing has changed.

use crate::support::*;
use std::os::unix::fs::MetadataExt;

/// Runs with no C compiler in reach, which works only from the cache.
fn is_cached(sandbox: &Sandbox, words: &str) -> bool {
    sandbox.weft(words).env("PATH", "").output().unwrap().status.success()
}

#[test]
fn an_unchanged_program_is_not_compiled_again() {
    let sandbox = Sandbox::with(&[(
        "p.sml",
        "fun first (x :: _) = x\nval () = print (first (CommandLine.arguments ()))",
    )]);
    assert!(!is_cached(&sandbox, "run p.sml -- a"));
    let warnings = sandbox.weft("run p.sml -- a").says(0, "warning");
    assert!(is_cached(&sandbox, "run p.sml -- b"));
    assert_eq!(sandbox.weft("run p.sml -- b").prints(), "b");
    assert_eq!(sandbox.weft("run p.sml -- b").says(0, "warning"), warnings);
    for option in ["-O1", "--default-type int32", "--no-cache"] {
        assert!(!is_cached(&sandbox, &format!("run p.sml {option} -- a")), "{option}");
    }
    assert_eq!(std::fs::metadata(sandbox.path("../cache/weft")).unwrap().mode() & 0o077, 0);
}

#[test]
fn any_change_to_what_is_read_is_seen() {
    let project = "$(SML_LIB)/basis/basis.mlb $(SML_LIB)/extra/word.sml p.sml";
    let sandbox = Sandbox::with(&[
        ("p.mlb", project),
        ("p.sml", "val () = print word"),
        ("late/extra/word.sml", "val word = \"a\""),
    ]);
    let run = || sandbox.weft("run p.mlb --lib-dir early --lib-dir late").prints();
    assert_eq!(run(), "a");
    sandbox.write("late/extra/word.sml", "val word = \"b\"");
    assert_eq!(run(), "b");
    sandbox.write("early/extra/word.sml", "val word = \"c\"");
    assert_eq!(run(), "c");
    sandbox.write("p.mlb", &format!("{project} p.sml"));
    assert_eq!(run(), "cc");
}

#[test]
fn a_damaged_entry_is_replaced() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    sandbox.weft("run p.sml").exits(0);
    let entry = format!("../cache/weft/{}", sandbox.list("../cache/weft")[0]);
    let whole = sandbox.read(&entry);
    for length in [0, whole.len() / 2] {
        std::fs::write(sandbox.path(&entry), &whole[..length]).unwrap();
        assert_eq!(sandbox.weft("run p.sml").prints(), "hello\n");
        assert!(is_cached(&sandbox, "run p.sml"));
    }
}

#[test]
fn programs_run_without_a_usable_cache() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO), ("../cache/weft/other", "")]);
    assert_eq!(
        sandbox.weft("run p.sml").env_remove("XDG_CACHE_HOME").env_remove("HOME").prints(),
        "hello\n"
    );
    assert_eq!(
        sandbox.weft("run p.sml").env("XDG_CACHE_HOME", sandbox.path("p.sml")).prints(),
        "hello\n"
    );
    sandbox.set_mode("../cache/weft", 0o777);
    assert_eq!(sandbox.weft("run p.sml").prints(), "hello\n");
    assert_eq!(
        (sandbox.list("../cache/weft"), sandbox.list("../tmp")),
        (vec!["other".into()], vec![])
    );
}

#[test]
fn builds_at_the_same_time_all_succeed() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    std::thread::scope(|scope| {
        for words in ["run p.sml", "build p.sml", "run p.sml", "build p.sml"] {
            scope.spawn(|| sandbox.weft(words).exits(0));
        }
    });
    assert_eq!(
        (sandbox.execute("p"), sandbox.weft("run p.sml").prints()),
        ("hello\n".into(), "hello\n".into())
    );
}
