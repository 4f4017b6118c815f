//! The table of source positions that an executable holds. See Note [The trail] in `weft_abi::trail`.

use super::layout::Layouts;
use super::natives;
use crate::analysis::Reach;
use crate::ir::*;
use crate::profile::{Map, SPOT_BYTES, Spot};
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use weft_flat::Data;

#[derive(Clone, Default)]
struct Numbers {
    entry: u32,
    conts: SecondaryMap<Cont, u32>,
    places: SecondaryMap<PlaceId, Option<u32>>,
}

/// Numbers the positions at which code may raise, call or collect, and in a profiled program all of them.
pub struct Places {
    /// The first stands for no place.
    spots: IndexSet<Spot, FxBuildHasher>,
    funcs: SecondaryMap<FuncId, Numbers>,
    is_profiled: bool,
}

impl Places {
    pub fn of(program: &Program, reach: &Reach, layouts: &Layouts) -> Places {
        let (spots, is_profiled) = (IndexSet::from_iter([Spot::default()]), reach.is_profiled);
        let mut places = Places { spots, funcs: SecondaryMap::new(), is_profiled };
        reach.funcs.iter().for_each(|&id| places.add_func(program, layouts, id));
        places
    }

    fn add_func(&mut self, program: &Program, layouts: &Layouts, id: FuncId) {
        let (func, mut numbers) = (&program.funcs[id], Numbers::default());
        let entry = self.number(program, func, &mut numbers, func.pos);
        numbers.entry = self.refine(entry, |spot| Spot { func: Some(id), is_entry: true, ..spot });
        // What a pass has added takes the position of the code before it.
        let mut before = SecondaryMap::with_default(func.pos);
        for cont in func.reverse_postorder() {
            let data = &func.conts[cont];
            let pos = if data.pos.is_known() { data.pos } else { before[cont] };
            data.exit.successors().for_each(|next| before[next] = pos);
            let allocates = |stmt: &Stmt| natives::allocates(program, layouts, stmt.op);
            let call = data.exit.calls().next();
            if self.is_profiled || call.is_some() || data.stmts.iter().any(allocates) {
                let callee = call
                    .and_then(Call::known)
                    .filter(|_| func.top_level || !data.exit.is_tail_call());
                let number = self.number(program, func, &mut numbers, pos);
                numbers.conts[cont] =
                    self.refine(number, |spot| Spot { func: Some(id), callee, ..spot });
            }
            for place in data.stmts.iter().filter_map(Stmt::raising) {
                self.number_place(program, func, &mut numbers, place);
            }
        }
        self.funcs[id] = numbers;
    }

    fn intern(&mut self, spot: Spot) -> u32 {
        (self.spots.insert_full(spot).0 * SPOT_BYTES) as u32
    }

    /// Adds what only a profile needs.
    fn refine(&mut self, number: u32, refine: impl FnOnce(Spot) -> Spot) -> u32 {
        if self.is_profiled {
            self.intern(refine(self.spots[number as usize / SPOT_BYTES]))
        } else {
            number
        }
    }

    /// A position that is not shown stands for its caller.
    fn number(&mut self, program: &Program, func: &Func, numbers: &mut Numbers, pos: Pos) -> u32 {
        let caller = pos.caller.map(|place| self.number_place(program, func, numbers, place));
        let caller = caller.unwrap_or(0);
        if !is_shown(program, pos) {
            return caller;
        }
        let caller = (caller != 0).then_some(caller as usize / SPOT_BYTES);
        self.intern(Spot {
            source: Some(pos.source),
            line: pos.single_line(),
            caller,
            ..Spot::default()
        })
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

    /// What a line table says of code at `pos`, which has this number.
    pub fn for_line_table(&self, pos: Pos, number: u32) -> weft_flat::Pos {
        match self.is_profiled {
            true => weft_flat::Pos { file: 0, line: number / SPOT_BYTES as u32 },
            false => weft_flat::Pos { file: pos.source, line: pos.single_line() },
        }
    }

    /// The paths that line tables name.
    pub fn files(&self, program: &Program) -> Vec<String> {
        match self.is_profiled {
            true => vec!["spots".to_owned()],
            false => program.sources.iter().map(|source| source.path.to_string()).collect(),
        }
    }

    /// A row for each spot, and then the names that they use.
    pub fn table(&self, program: &Program) -> Data {
        let mut bytes = vec![0; self.spots.len() * SPOT_BYTES];
        let mut offsets = FxHashMap::default();
        for (index, spot) in self.spots.iter().enumerate() {
            let Some(source) = spot.source else { continue };
            let Source { path, function, .. } = &program.sources[source as usize];
            let [function, file] =
                [function.as_ref().expect("the source is shown"), path].map(|text| {
                    *offsets.entry(text).or_insert_with(|| {
                        let start = bytes.len() as u32;
                        bytes.extend(text.bytes().chain([0]));
                        start
                    })
                });
            let caller = (spot.caller.unwrap_or(0) * SPOT_BYTES) as u32;
            let fields = [function, file, spot.line, caller].map(u32::to_le_bytes);
            bytes[index * SPOT_BYTES..][..SPOT_BYTES].copy_from_slice(fields.as_flattened());
        }
        Data { bytes, ..Data::default() }
    }

    pub fn into_map(self, program: &Program) -> Map {
        Map { sources: program.sources.clone(), spots: self.spots.into_iter().collect() }
    }
}

pub fn is_shown(program: &Program, pos: Pos) -> bool {
    pos.is_known() && program.sources[pos.source as usize].function.is_some()
}
