//! Embeds the files under `basis/`, with an index of the names that they declare.

#[path = "src/library/scan.rs"]
mod scan;

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../basis");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../basis");
    let files = scan::read_files(&root)?;
    let mut code = String::from("static FILES: &[(&str, &[u8])] = &[\n");
    for (path, _) in &files {
        let file = format!("/../basis/{path}");
        writeln!(
            code,
            "({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),"
        )?;
    }
    code += "];\nstatic INDEX: &[Entry] = &[\n";
    for scan::Entry { name, kind, file } in scan::index(&files) {
        writeln!(
            code,
            "Entry {{ name: Cow::Borrowed({name:?}), kind: Kind::{kind:?}, file: {file} }},"
        )?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("basis.rs"), code + "];\n")?)
}
