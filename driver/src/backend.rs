//! Chooses a back end and its options.

use crate::cli::{BackendName, Compile, Emit, Format};
use crate::target::HOST;
use anyhow::{Result, anyhow, bail};
use weft_abi::Convention;
use weft_flat::codegen::{Arch, Cpu, Options, Product, UnknownCpu};
use weft_flat::{Effort, Module, Registers};

type Pieces = Vec<Vec<u8>>;

pub struct Backend {
    pub vectorises: bool,
    convention: Convention,
    registers: fn(Arch) -> Registers,
    compile: fn(&Module, &Options, Product) -> Result<Pieces, UnknownCpu>,
}

impl Backend {
    const CRANELIFT: Backend = Backend {
        vectorises: false,
        convention: Convention::Cranelift,
        registers: weft_backend_cranelift::registers,
        compile: weft_backend_cranelift::compile,
    };

    #[cfg(feature = "llvm")]
    pub fn llvm() -> Result<Backend> {
        Ok(Backend {
            vectorises: true,
            convention: Convention::Llvm,
            registers: weft_backend_llvm::registers,
            compile: weft_backend_llvm::compile,
        })
    }

    #[cfg(not(feature = "llvm"))]
    pub fn llvm() -> Result<Backend> {
        bail!(
            "this weft has no LLVM back end; with llvm-22-dev installed, run `cargo install --locked --path driver --features llvm`"
        )
    }

    pub fn choose(name: Option<BackendName>, emit: Option<Emit>) -> Result<Backend> {
        match (name, emit) {
            (Some(BackendName::Interp), _) => {
                bail!("the interpreter builds nothing; use `weft run --backend interp`")
            }
            (Some(BackendName::Llvm), Some(Emit::Clif)) => {
                bail!("--emit clif needs --backend cranelift")
            }
            (Some(BackendName::Cranelift), Some(Emit::Llvm)) => {
                bail!("--emit llvm needs --backend llvm")
            }
            (Some(BackendName::Llvm), _) | (None, Some(Emit::Llvm)) => Backend::llvm(),
            (Some(BackendName::Cranelift), _) | (None, Some(Emit::Clif)) => Ok(Backend::CRANELIFT),
            (None, _) => Ok(Backend::llvm().unwrap_or(Backend::CRANELIFT)),
        }
    }

    pub fn target(&self, arch: Arch, compile: &Compile) -> weft_cps::Target {
        let runs = |name| compile.skip_pass.iter().all(|pass| pass != name);
        weft_cps::Target {
            registers: (self.registers)(arch),
            convention: self.convention,
            stacks_hot_code: compile.level >= 2 && runs("stack"),
            leaves_trails: runs("backtraces"),
        }
    }

    pub fn compile(&self, module: &Module, options: &Options, product: Product) -> Result<Pieces> {
        let known = match options.arch {
            Arch::X86_64 => "x86-64, x86-64-v2, x86-64-v3, x86-64-v4",
            Arch::Aarch64 => "armv8-a, armv8.2-a, armv9-a",
        };
        let explain = |UnknownCpu(name)| {
            anyhow!("this back end does not know the CPU `{name}`; try {known} or native")
        };
        (self.compile)(module, options, product).map_err(explain)
    }
}

/// `runs_here` says that the executable never leaves this machine.
pub fn options(compile: &Compile, runs_here: bool) -> Result<Options> {
    let arch = compile.arch();
    let cpu = match compile.cpu.as_deref() {
        None if runs_here && arch == HOST => Cpu::Native,
        None => Cpu::Baseline,
        Some("armv8-a") if arch == Arch::Aarch64 => Cpu::Baseline,
        Some("native") if arch == HOST => Cpu::Native,
        Some("native") => bail!("--cpu native means this machine, which is not {}", arch.triple()),
        Some(name) => Cpu::Named(name.into()),
    };
    let max_effort =
        [Effort::RunsOnce, Effort::Straight, Effort::Vectors][usize::from(compile.level)];
    Ok(Options {
        arch,
        cpu,
        max_effort,
        position_independent: compile.source.for_c.format != Format::Executable,
        line_tables: compile.line_tables,
        verify: compile.verify,
    })
}
