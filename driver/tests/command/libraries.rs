//! `--format archive` and `--format library`.

use crate::support::*;

const SOURCES: &[(&str, &str)] = &[
    ("sums.sml", include_str!("c/sums.sml")),
    ("squares.sml", include_str!("c/squares.sml")),
    ("squares.c", include_str!("c/squares.c")),
    ("host.c", include_str!("c/host.c")),
];

fn two_libraries_serve_a_c_main(format: &str, extension: &str) {
    let sandbox = Sandbox::with(SOURCES);
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            let options = format!("--format {format} --target {arch} --backend {backend} --verify");
            for inputs in ["sums.sml", "squares.sml squares.c"] {
                assert_eq!(sandbox.weft(&format!("build {inputs} {options}")).says(0, ""), "");
            }
            let mut link = sandbox.command(format!("{arch}-linux-gnu-gcc"));
            link.args(["-Wall", "-Werror", "host.c", "-o", "host"]);
            link.args(["sums", "squares"].map(|name| format!("./lib{name}.{extension}")));
            link.arg("-lm").exits(0);
            for nursery in ["", "64K"] {
                let printed =
                    sandbox.executable(arch, "host").env("WEFT_NURSERY", nursery).prints();
                assert_eq!(printed, "311760 144 1 2\nclosed\n", "{options}");
            }
        }
    }
}

#[test]
fn two_archives_serve_a_c_main() {
    two_libraries_serve_a_c_main("archive", "a");
}

#[test]
fn two_shared_libraries_serve_a_c_main() {
    two_libraries_serve_a_c_main("library", "so");
}

#[test]
fn an_archive_serves_a_rust_main() {
    let main = r#"
        unsafe extern "C" { safe fn sums_fib(n: i32) -> i32; }
        fn main() {
            let threads = [20, 21, 22].map(|n| std::thread::spawn(move || sums_fib(n)));
            assert!(std::panic::catch_unwind(|| panic!("unwinding still works")).is_err());
            print!("{:?}", threads.map(|thread| thread.join().unwrap()));
        }"#;
    let sandbox = Sandbox::with(&[SOURCES[0], ("main.rs", main)]);
    sandbox.weft("-format archive -libname ml -output libsums.a sums.sml").exits(0);
    assert!(String::from_utf8(sandbox.read("ml.h")).unwrap().contains("void ml_open("));
    sandbox.command("rustc").args(["--edition=2024", "main.rs", "-L.", "-lstatic=sums"]).exits(0);
    assert_eq!(sandbox.execute("main"), "[6765, 10946, 17711]");
}

#[test]
fn a_library_shows_only_its_public_names() {
    let sandbox = Sandbox::with(SOURCES);
    for (format, list) in [("library", "-D libsums.so"), ("archive", "-g libsums.a")] {
        sandbox.weft("build sums.sml --backend cranelift --format").arg(format).exits(0);
        let names =
            sandbox.command("nm").args(["--defined-only", "-j"]).args(list.split(' ')).prints();
        let names: Vec<_> =
            names.lines().filter(|line| !line.is_empty() && !line.ends_with(':')).collect();
        assert_eq!(names, ["sums_arguments", "sums_close", "sums_fib", "sums_open", "sums_text"]);
    }
}

#[test]
fn a_refused_library_leaves_the_folder_as_it_was() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO), ("p.h", "mine")]);
    sandbox.weft("build p.sml --format library").refuses("p.h exists and weft did not write it");
    sandbox.weft("build p.sml --format library -o 9.so").refuses("give another with --libname");
    sandbox.weft("build p.sml --format archive --static").refuses("--static is for executables");
    sandbox.weft("run p.sml --format library").refuses("`weft build`");
    sandbox.weft("build p.sml --format library -o q.so --link-opt -lnowhere").says(1, "nowhere");
    assert_eq!(sandbox.list(""), ["p.h", "p.sml"]);
    assert_eq!(sandbox.read("p.h"), b"mine");
}
