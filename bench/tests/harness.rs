//! Runs the harness with a stand-in for each compiler, whose "programs" are shell scripts.

use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

/// Logs its arguments, and makes its input the executable, with `$COMPILER` set to its own name.
const COMPILER: &str = r#"#!/bin/sh
echo "${0##*/} $*" >> "${0%/*}/builds"
while [ $# -gt 2 ]; do shift; done
printf '#!/bin/sh\nCOMPILER=%s\n' "${0##*/}" | cat - "$2" > "$1" && chmod +x "$1"
"#;

/// A script cannot start while a process forked by another test still holds it open for writing.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Bench(tempfile::TempDir);

struct Outcome {
    status: i32,
    text: String,
}

impl Bench {
    fn with(files: &[(&str, &str)]) -> Bench {
        let _turn = ONE_AT_A_TIME.lock().unwrap();
        let bench = Bench(tempfile::tempdir().unwrap());
        for name in ["weft", "mlton"] {
            bench.write(name, COMPILER);
            fs::set_permissions(bench.0.path().join(name), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
        files.iter().for_each(|(name, text)| bench.write(name, text));
        bench
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, args: &str) -> Outcome {
        let _turn = ONE_AT_A_TIME.lock().unwrap();
        let usual =
            "--weft ./weft --mlton ./mlton --compilers mlton,cranelift --workers 1 --runs 2";
        let output = Command::new(env!("CARGO_BIN_EXE_weft-bench"))
            .args(usual.split(' ').chain(args.split(' ')))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Outcome { status: output.status.code().unwrap(), text }
    }
}

impl Outcome {
    #[track_caller]
    fn expect(&self, status: i32, part: &str) {
        assert!(
            self.status == status && self.text.contains(part),
            "{}: {}",
            self.status,
            self.text
        );
    }
}

#[test]
fn a_peer_that_fails_is_reported_and_left_out_of_the_mean() {
    let bench = Bench::with(&[
        ("a<&>.sml", "echo same"),
        ("b.sml", "echo $COMPILER"),
        ("b.ok", "weft\n"),
        ("c.sml", "[ $COMPILER = weft ] || { echo broken >&2; exit 3; }"),
    ]);
    let outcome = bench.run(". --json out.json --svg out.svg");
    outcome.expect(0, "FAILED b under mlton: the output has `mlton` where");
    outcome.expect(0, "FAILED c under mlton: exit status: 3: broken");
    let report: Value = serde_json::from_str(&bench.read("out.json")).unwrap();
    let wall = |entry: usize| {
        report["programs"][0]["entries"][entry]["median"]["wall_seconds"].as_f64().unwrap()
    };
    let mut means = report["means"].as_array().unwrap().iter();
    let mean = means.find(|mean| mean["column"]["compiler"] == "cranelift").unwrap();
    assert_eq!(mean["programs"], 1);
    assert!((mean["ratio"].as_f64().unwrap() / (wall(0) / wall(1)) - 1.0).abs() < 1e-9);
    assert!(bench.read("out.svg").contains(">a&lt;&amp;&gt;<"));
}

#[test]
fn weft_fails_when_it_disagrees_with_a_peer_or_hangs() {
    let bench = Bench::with(&[
        ("p.sml", "echo $COMPILER"),
        ("q.sml", "[ $COMPILER = mlton ] || sleep 600"),
    ]);
    bench.run("p.sml").expect(1, "the output has `weft` where mlton has `mlton`");
    bench.run("q.sml --timeout 2").expect(1, "FAILED q under cranelift/1: no result after 2 s");
}

#[test]
fn a_manifest_shapes_the_build_and_the_run() {
    let manifest = r#"
        [defaults]
        ignore = ['^time \d+']
        path_vars = { KIND = "any" }
        [programs.p]
        args = ["two words"]
        append = "cat data - > result; echo spoilt > data"
        copy = ["data"]
        stdin = "data"
        outputs = ["result"]
        path_vars_for.mlton = { KIND = "sequential" }
    "#;
    let bench = Bench::with(&[
        ("bench.toml", manifest),
        ("data", "input\n"),
        ("p.sml", "echo time $$; echo \"$1\""),
        ("p.ok", "two words\ninput\ninput\n"),
    ]);
    let outcome = bench.run(". --workers 2");
    outcome.expect(0, "cranelift/2 is");
    assert!(!outcome.text.contains("FAILED"), "{}", outcome.text);
    assert_eq!(bench.read("data"), "input\n");
    let builds = bench.read("builds");
    assert!(
        builds.contains(
            "mlton -default-type int64 -default-type word64 -mlb-path-var KIND sequential"
        )
    );
    assert!(builds.contains("--default-type word64 --mlb-path-var KIND any"));
}

#[test]
fn a_peer_builds_again_only_when_the_source_changes() {
    let bench = Bench::with(&[]);
    for (source, peer_builds) in [("echo 1", 1), ("echo 1", 1), ("echo 2", 2)] {
        bench.write("p.sml", source);
        bench.run("p.sml --cache cache").expect(0, "compile time");
        assert_eq!(
            bench.read("builds").lines().filter(|line| line.starts_with("mlton")).count(),
            peer_builds
        );
    }
}

#[test]
fn mistakes_are_explained_before_anything_is_built() {
    let bench = Bench::with(&[("p.sml", ""), ("typo.toml", "programs.p.arg = []")]);
    bench.run("typo.toml").expect(2, "unknown field `arg`");
    bench.run("absent.sml").expect(2, "absent.sml: No such file");
    bench.run("p.sml --only q").expect(2, "no program has the name or tag `q`");
    bench.run("p.sml --weft ./absent").expect(2, "give its path with --weft");
    assert!(!bench.0.path().join("builds").exists());
}

#[test]
fn every_bundled_program_has_its_expected_output() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        assert!(path.ends_with("bench.toml") || path.with_extension("ok").exists(), "{path:?}");
    }
}

#[test]
fn operations_are_listed_worst_first_and_must_agree() {
    let times = "[ $COMPILER = weft ] && echo 'fast 1 A\nslow 16 B' || echo 'fast 8 A\nslow 8 B'";
    let bench = Bench::with(&[("p.sml", times), ("q.sml", "echo \"sum 1 $COMPILER\"")]);
    let table = "| `slow` | 8.0 | 0.50x |\n| `fast` | 8.0 | 8.00x |\n\
        | **Geometric mean of 2** | | **2.00x** |";
    bench.run("p.sml --operations").expect(0, table);
    bench.run("q.sml --operations").expect(2, "sum has the checksum weft, and first had mlton");
}
