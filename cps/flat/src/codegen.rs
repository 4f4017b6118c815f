//! What the back ends agree on: their options, symbol names, and units of work.

use crate::{Effort, Func, FuncId, Module};
use std::fmt::Write;
use target_lexicon::{Architecture, Triple};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86_64,
    Aarch64,
}

impl Arch {
    pub const ALL: [Arch; 2] = [Arch::X86_64, Arch::Aarch64];

    pub fn of(triple: &Triple) -> Option<Arch> {
        match triple.architecture {
            Architecture::X86_64 => Some(Arch::X86_64),
            Architecture::Aarch64(target_lexicon::Aarch64Architecture::Aarch64) => {
                Some(Arch::Aarch64)
            }
            _ => None,
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Arch::X86_64 => "x86_64-unknown-linux-gnu",
            Arch::Aarch64 => "aarch64-unknown-linux-gnu",
        }
    }
}

/// Whose instructions the code may use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cpu {
    /// `x86-64-v2` or `armv8-a`.
    Baseline,
    /// The machine that is compiling, which is of the target's architecture.
    Native,
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    pub cpu: Cpu,
    /// No function gets more than this.
    pub max_effort: Effort,
    /// Code that can go into a shared library.
    pub position_independent: bool,
    pub line_tables: bool,
    /// Runs the back end's own verifier.
    pub verify: bool,
}

/// What a back end is asked for. Each comes as a list of pieces: texts to join, or files to link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Ir,
    Assembly,
    Objects,
}

/// The back end does not know the CPU of this name.
#[derive(Debug)]
pub struct UnknownCpu(pub String);

/// Functions that one thread compiles together.
pub struct Unit {
    pub effort: Effort,
    pub funcs: Vec<FuncId>,
}

/// A unit is closed once it has this many instructions: enough to repay starting one, and few enough
/// for a small program to use several cores.
const UNIT_SIZE: usize = 3000;
/// Large programs get larger units, up to this, and so fewer files and symbols to link.
const LARGEST_UNIT_SIZE: usize = 40_000;
/// What a function costs beyond its instructions.
const FUNC_OVERHEAD: usize = 10;

/// Divides the module into units of one effort each, the slowest kind first. The number of threads plays
/// no part, so the output does not depend on it.
pub fn units(module: &Module, effort_of: impl Fn(&Func) -> Effort) -> Vec<Unit> {
    let limit = (module.size() / 32).clamp(UNIT_SIZE, LARGEST_UNIT_SIZE);
    let (efforts, mut units): (Vec<_>, _) =
        (module.funcs.values().map(effort_of).collect(), Vec::new());
    for effort in [Effort::Vectors, Effort::Loops, Effort::Straight, Effort::RunsOnce] {
        let mut size = limit;
        let funcs = module.funcs.iter().filter(|(id, _)| !module.left_out.contains(*id));
        for (id, func) in funcs.filter(|(id, _)| efforts[id.as_u32() as usize] == effort) {
            if size >= limit {
                units.push(Unit { effort, funcs: Vec::new() });
                size = 0;
            }
            size += func.size() + FUNC_OVERHEAD;
            units.last_mut().expect("a unit was just opened").funcs.push(id);
        }
    }
    units
}

/// `ml.NAME.ID`, with `$` and two hex digits for each byte that an assembler might not take. The dots
/// keep it apart from every C name.
pub fn func_symbol(module: &Module, id: FuncId) -> String {
    const LONGEST_NAME: usize = 80;
    let mut symbol = String::from("ml.");
    for byte in module.funcs[id].name.bytes().take(LONGEST_NAME) {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.') {
            symbol.push(char::from(byte));
        } else {
            write!(symbol, "${byte:02x}").expect("a string takes any text");
        }
    }
    write!(symbol, ".{}", id.as_u32()).expect("a string takes any text");
    symbol
}
