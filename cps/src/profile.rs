//! Makes a program sample itself, and says what the places in its samples are.

use crate::ir::*;

/// From here on the program polls after its loops, and its line tables give each instruction's spot in place of its line.
pub fn enable(program: &mut Program) {
    let symbol = Some(weft_abi::profile::START.to_owned());
    let start =
        program.imports.push(Import { symbol, mode: ImportMode::Plain, signed: Vec::new() });
    let call = Stmt { var: None, op: Op::Prim(Prim::Import(start)), args: Values::new() };
    program.funcs[program.main].conts[Cont::ENTRY].stmts.insert(0, call);
}

/// A row of an executable's table of places.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    /// An index into [`Map::sources`], unless this is code that is not shown.
    pub source: Option<u32>,
    pub line: u32,
    /// The spot of the call that this was inlined for.
    pub caller: Option<usize>,
    /// Only in a profiled program: the function that holds the code, and the one that it calls and waits for.
    pub func: Option<FuncId>,
    pub callee: Option<FuncId>,
    pub is_entry: bool,
}

pub struct Map {
    pub sources: Vec<Source>,
    /// The first stands for no place.
    pub spots: Vec<Spot>,
}

pub(crate) const SPOT_BYTES: usize = size_of::<weft_abi::trail::Place>();

impl Map {
    /// The index of the spot that a running program knows as `place`.
    pub fn spot_of(&self, place: u64) -> Option<usize> {
        Some(place as usize / SPOT_BYTES).filter(|index| (1..self.spots.len()).contains(index))
    }
}
