//! Builds the runtime for each target that the toolchain can, and writes `embedded.rs`, which puts the
//! archives and the runtime's sources inside `weft`.

#[path = "src/runtime/recipe.rs"]
mod recipe;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TRIPLES: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let driver =
        PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    let workspace = driver.parent().expect("the driver is in the workspace");
    let mut sources = vec![workspace.join("Cargo.toml"), workspace.join("Cargo.lock")];
    sources.push(workspace.join("runtime"));
    sources.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));

    let mut code = String::from("const ARCHIVES: &[(&str, &[u8])] = &[\n");
    for triple in TRIPLES {
        if let Some(archive) = archive(triple, workspace, &out) {
            code += &format!("({triple:?}, include_bytes!({archive:?})),\n");
        }
    }
    code += "];\nconst SOURCES: &[(&str, &[u8])] = &[\n";
    while let Some(path) = sources.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            let mut entries: Vec<_> =
                entries.map(|entry| entry.expect("the folder is readable").path()).collect();
            entries.sort();
            sources.extend(entries);
        } else {
            let name = path.strip_prefix(workspace).expect("the file is in the workspace");
            code += &format!("({name:?}, include_bytes!({path:?})),\n");
        }
    }
    fs::write(out.join("embedded.rs"), code + "];\n").expect("OUT_DIR is writable");
}

fn archive(triple: &str, workspace: &Path, out: &Path) -> Option<PathBuf> {
    let variable = recipe::variable(triple);
    println!("cargo::rerun-if-env-changed={variable}");
    if let Some(prebuilt) = env::var_os(&variable) {
        let prebuilt =
            fs::canonicalize(prebuilt).unwrap_or_else(|error| panic!("{variable}: {error}"));
        println!("cargo::rerun-if-changed={}", prebuilt.display());
        return Some(prebuilt);
    }
    standard_library(triple).is_dir().then(|| {
        // Beside `OUT_DIR` and not in it, so that `check`, `clippy` and every set of features share one build.
        let builds = out.ancestors().nth(2).expect("OUT_DIR is build/PACKAGE/out");
        let built = recipe::build(workspace, triple, &builds.join("weft-runtime"));
        stripped(built.unwrap_or_else(|error| panic!("{error}")), out.join(format!("{triple}.a")))
    })
}

/// Three quarters of the archive is debug information, bitcode, and unwind tables for panics that only ever
/// abort. rustup's toolchains have a tool that removes them; without it, files are only larger.
fn stripped(archive: PathBuf, to: PathBuf) -> PathBuf {
    let objcopy = standard_library(&env::var("HOST").expect("cargo sets HOST"))
        .with_file_name("bin/rust-objcopy");
    let status = Command::new(objcopy)
        .args(["--strip-debug", "--remove-section=.llvmbc", "--remove-section=.eh_frame"])
        // The runtime has its own panic hook, so nothing calls the 170 KB that turn a backtrace into names. With its
        // references cut, the linker drops it.
        .arg("--remove-section=.rela.text.*backtrace_rs*symbolize*")
        .args([&archive, &to])
        .status();
    if status.is_ok_and(|status| status.success()) { to } else { archive }
}

/// Where it is, if it is installed.
fn standard_library(triple: &str) -> PathBuf {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc)
        .args(["--print", "target-libdir", "--target", triple])
        .output()
        .expect("rustc runs");
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}
