//! How the runtime is built, both by `build.rs` and by `weft targets --add`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// The environment variable that names a prebuilt archive, such as `WEFT_RUNTIME_AARCH64`.
pub fn variable(triple: &str) -> String {
    format!("WEFT_RUNTIME_{}", triple.split('-').next().unwrap_or(triple).to_uppercase())
}

/// Returns the path of the archive.
pub fn build(workspace: &Path, triple: &str, target_dir: &Path) -> io::Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args([
        "rustc",
        "--package",
        "weft-runtime",
        "--crate-type",
        "staticlib",
        "--profile",
        "runtime",
        "--target",
        triple,
    ]);
    cargo
        .arg("--manifest-path")
        .arg(workspace.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(target_dir);
    // Flags meant for the compiler, such as `target-cpu=native`, must not reach users' executables.
    cargo
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env("RUSTC_WRAPPER", "")
        .env("RUSTC_WORKSPACE_WRAPPER", "");
    if !cargo.stdout(io::stderr()).status()?.success() {
        return Err(io::Error::other(format!("cargo could not build the runtime for {triple}")));
    }
    Ok(target_dir.join(triple).join("runtime/libweft_runtime.a"))
}
