//! Finds the runtime's archive for a target, or builds it from the sources inside `weft`.

mod recipe;

use crate::files::{self, Scratch};
use anyhow::{Context, Result, bail};
use std::borrow::Cow;
use std::path::PathBuf;
use std::{env, fs};
use weft_flat::codegen::Arch;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub fn archive(arch: Arch) -> Result<Cow<'static, [u8]>> {
    let (triple, variable) = (arch.triple(), recipe::variable(arch.triple()));
    if let Some(path) = env::var_os(&variable) {
        return fs::read(&path)
            .map(Cow::Owned)
            .with_context(|| format!("cannot read {} ({variable})", path.display()));
    }
    if let Some(&(_, embedded)) = ARCHIVES.iter().find(|(built_for, _)| *built_for == triple) {
        return Ok(embedded.into());
    }
    let added = added_path(arch).ok().and_then(|path| files::read_sealed(&path));
    added.map(Cow::Owned).with_context(|| {
        format!("the runtime for {triple} is missing; run `{}`", add_command(arch))
    })
}

pub fn add_command(arch: Arch) -> String {
    format!("rustup target add {0} && weft targets --add {0}", arch.triple())
}

/// The name depends on the sources, so that another version of weft never picks it up.
fn added_path(arch: Arch) -> Result<PathBuf> {
    let folder = files::private_folder("XDG_DATA_HOME", ".local/share")?;
    Ok(folder.join(format!("runtime-{}-{:032x}", arch.triple(), files::digest(SOURCES))))
}

pub fn add(arch: Arch) -> Result<()> {
    let (destination, scratch) = (added_path(arch)?, Scratch::new()?);
    for &(name, contents) in SOURCES {
        let contents = if name == "Cargo.toml" {
            runtime_workspace(contents).into()
        } else {
            Cow::from(contents)
        };
        scratch.write(name, &contents)?;
    }
    match recipe::build(scratch.path(), arch.triple(), &scratch.path().join("target")) {
        Ok(archive) => files::write_sealed(&destination, fs::read(archive)?),
        Err(error) => bail!("{error}; with Rust installed, run `{}`", add_command(arch)),
    }
}

/// The workspace's manifest, with the runtime as its one member.
fn runtime_workspace(manifest: &[u8]) -> Vec<u8> {
    let manifest = String::from_utf8_lossy(manifest);
    let tables = manifest.find("\n[workspace.").expect("the manifest has tables after the members");
    format!("[workspace]\nresolver = \"3\"\nmembers = [\"runtime\"]\n{}", &manifest[tables..])
        .into_bytes()
}
