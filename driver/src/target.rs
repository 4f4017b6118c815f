//! The machines that weft compiles for, and the tools that each needs.

use crate::{files, runtime};
use anyhow::{Context, Result};
use std::path::PathBuf;
use target_lexicon::{Environment, OperatingSystem, Triple};
use weft_flat::codegen::Arch;

pub const HOST: Arch = if cfg!(target_arch = "aarch64") { Arch::Aarch64 } else { Arch::X86_64 };

/// Takes a triple with or without its vendor, or the architecture alone.
pub fn parse(text: &str) -> Result<Arch, String> {
    let is_gnu_linux = |triple: &Triple| {
        let is_linux = triple.operating_system == OperatingSystem::Linux || !text.contains('-');
        is_linux && matches!(triple.environment, Environment::Gnu | Environment::Unknown)
    };
    let arch = text.parse().ok().filter(is_gnu_linux).and_then(|triple| Arch::of(&triple));
    arch.ok_or_else(|| {
        format!("the supported targets are {}", Arch::ALL.map(Arch::triple).join(" and "))
    })
}

/// The architecture as GNU tools name it, and as Debian and MLton do.
pub fn names(arch: Arch) -> (&'static str, &'static str) {
    match arch {
        Arch::X86_64 => ("x86_64", "amd64"),
        Arch::Aarch64 => ("aarch64", "arm64"),
    }
}

pub fn c_compiler(arch: Arch) -> Result<PathBuf> {
    let (gnu, debian) = names(arch);
    let (program, packages) = match arch {
        HOST => ("cc".into(), "gcc libc6-dev".into()),
        _ => (
            format!("{gnu}-linux-gnu-gcc"),
            format!("gcc-{}-linux-gnu libc6-dev-{debian}-cross", gnu.replace('_', "-")),
        ),
    };
    let advice = || {
        format!(
            "`{program}` is needed to link; run `apt-get install {packages}`, or name a C compiler with --linker"
        )
    };
    files::find_on_path(&program).with_context(advice)
}

/// The command that runs another architecture's executables: qemu, and where it finds that one's libc.
pub fn emulator(arch: Arch) -> Result<std::process::Command> {
    let (gnu, _) = names(arch);
    let qemu = files::find_on_path(&format!("qemu-{gnu}"));
    let mut command = std::process::Command::new(qemu.with_context(|| {
        format!("`qemu-{gnu}` is needed to run the program; run `apt-get install qemu-user`")
    })?);
    if std::env::var_os("QEMU_LD_PREFIX").is_none() {
        command.args(["-L", &format!("/usr/{gnu}-linux-gnu")]);
    }
    Ok(command)
}

/// The text of `weft targets`.
pub fn readiness() -> String {
    let mut text = String::new();
    for arch in Arch::ALL {
        text +=
            &format!("{}{}\n", arch.triple(), if arch == HOST { " (this machine)" } else { "" });
        let mut line = |part: &str, state: Result<()>| {
            text += &format!(
                "  {part:<10} {}\n",
                state.map_or_else(|error| format!("{error:#}"), |()| "ready".into())
            );
        };
        line("cranelift", Ok(()));
        line("llvm", crate::backend::Backend::llvm().map(drop));
        line("runtime", runtime::archive(arch).map(drop));
        line("linker", c_compiler(arch).map(drop));
        if arch != HOST {
            line("emulator", emulator(arch).map(drop));
        }
    }
    text
}
