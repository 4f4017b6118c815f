//! The table of source positions that an executable holds. See Note [The trail] in `weft_abi::trail`.

use super::layout::Layouts;
use super::natives;
use crate::analysis::Reach;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use weft_flat::Data;

const ROW_BYTES: usize = size_of::<weft_abi::trail::Place>();

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Row {
    source: u32,
    line: u32,
    caller: u32,
}

#[derive(Clone, Default)]
struct Numbers {
    entry: u32,
    conts: SecondaryMap<Cont, u32>,
    places: SecondaryMap<PlaceId, Option<u32>>,
}

/// Numbers the positions at which code may raise, call or collect.
pub struct Places {
    /// The first stands for no place.
    rows: IndexSet<Row, FxBuildHasher>,
    funcs: SecondaryMap<FuncId, Numbers>,
}

impl Places {
    pub fn of(program: &Program, reach: &Reach, layouts: &Layouts) -> Places {
        let mut places = Places { rows: IndexSet::default(), funcs: SecondaryMap::new() };
        places.rows.insert(Row::default());
        for &id in &reach.funcs {
            let (func, mut numbers) = (&program.funcs[id], Numbers::default());
            numbers.entry = places.number(program, func, &mut numbers, func.pos);
            for (cont, data) in func.conts.iter() {
                let allocates = |stmt: &Stmt| natives::allocates(program, layouts, stmt.op);
                if data.exit.calls().next().is_some() || data.stmts.iter().any(allocates) {
                    let pos = if data.pos.is_known() { data.pos } else { func.pos };
                    numbers.conts[cont] = places.number(program, func, &mut numbers, pos);
                }
                for place in data.stmts.iter().filter_map(Stmt::raising) {
                    places.number_place(program, func, &mut numbers, place);
                }
            }
            places.funcs[id] = numbers;
        }
        places
    }

    /// A position that is not shown stands for its caller.
    fn number(&mut self, program: &Program, func: &Func, numbers: &mut Numbers, pos: Pos) -> u32 {
        let caller = pos.caller.map(|place| self.number_place(program, func, numbers, place));
        let caller = caller.unwrap_or(0);
        if !is_shown(program, pos) {
            return caller;
        }
        let row = Row { source: pos.source, line: pos.single_line(), caller };
        (self.rows.insert_full(row).0 * ROW_BYTES) as u32
    }

    fn number_place(
        &mut self,
        program: &Program,
        func: &Func,
        numbers: &mut Numbers,
        place: PlaceId,
    ) -> u32 {
        numbers.places[place].unwrap_or_else(|| {
            let number = stacker::maybe_grow(1 << 16, 1 << 20, || {
                self.number(program, func, numbers, func.places[place])
            });
            *numbers.places[place].insert(number)
        })
    }

    pub fn of_entry(&self, func: FuncId) -> u32 {
        self.funcs[func].entry
    }

    pub fn of_cont(&self, func: FuncId, cont: Cont) -> u32 {
        self.funcs[func].conts[cont]
    }

    pub fn of_raise(&self, func: FuncId, place: PlaceId) -> u32 {
        self.funcs[func].places[place].expect("every raise is numbered")
    }

    /// The rows, and then the names that they use.
    pub fn table(&self, program: &Program) -> Data {
        let mut bytes = vec![0; self.rows.len() * ROW_BYTES];
        let mut offsets = FxHashMap::default();
        for (index, row) in self.rows.iter().enumerate().skip(1) {
            let Source { path, function } = &program.sources[row.source as usize];
            let [function, file] = [function.as_ref().expect("a row is shown"), path].map(|text| {
                *offsets.entry(text).or_insert_with(|| {
                    let start = bytes.len() as u32;
                    bytes.extend(text.bytes().chain([0]));
                    start
                })
            });
            let fields = [function, file, row.line, row.caller].map(u32::to_le_bytes);
            bytes[index * ROW_BYTES..][..ROW_BYTES].copy_from_slice(fields.as_flattened());
        }
        Data { bytes, ..Data::default() }
    }
}

pub fn is_shown(program: &Program, pos: Pos) -> bool {
    pos.is_known() && program.sources[pos.source as usize].function.is_some()
}

/// What a line table says of `pos`.
pub fn flat(pos: Pos) -> weft_flat::Pos {
    weft_flat::Pos { file: pos.source, line: pos.single_line() }
}
