//! Says what the instruction at an address of a profiled executable belongs to.

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

pub struct Code<'a> {
    /// The start, end and name of each function, in order.
    symbols: Vec<(u64, u64, &'a str)>,
    /// Where each run of instructions starts, in order, and its line. The lines of such a program number its spots.
    lines: Vec<(u64, usize)>,
}

pub enum Owner<'a> {
    /// ML code, with its spot if it has one.
    Ml(Option<usize>),
    Collector,
    Scheduler,
    /// A function in C, or one of the runtime's for the Basis.
    Named(&'a str),
    Runtime,
    SharedLibrary,
}

impl<'a> Code<'a> {
    pub fn of(executable: &'a [u8]) -> Result<Code<'a>> {
        let file = object::File::parse(executable)?;
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let mut symbols: Vec<_> = functions
            .filter_map(|symbol| {
                Some((symbol.address(), symbol.address() + symbol.size(), symbol.name().ok()?))
            })
            .collect();
        symbols.sort_unstable();
        let dwarf = gimli::Dwarf::load(|id| {
            let data =
                file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
            data.map(|data| gimli::EndianSlice::new(data, gimli::LittleEndian))
        })?;
        let (mut units, mut lines) = (dwarf.units(), Vec::new());
        while let Some(header) = units.next()? {
            let Some(program) = dwarf.unit(header)?.line_program else { continue };
            let mut rows = program.rows();
            while let Some((_, row)) = rows.next_row()? {
                let line = row.line().filter(|_| !row.end_sequence());
                lines.extend(line.map(|line| (row.address(), line.get() as usize)));
            }
        }
        lines.sort_by_key(|line| line.0);
        Ok(Code { symbols, lines })
    }

    pub fn owner(&self, address: u64) -> Owner<'a> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.0 <= address)];
        let Some(&(start, _, name)) = before.last().filter(|symbol| address < symbol.1) else {
            return Owner::SharedLibrary;
        };
        let is_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        // Rust's symbols spell out their modules.
        let is_rust = name.starts_with("_ZN") || name.starts_with("_R");
        if name.starts_with("ml.") {
            let line = self.lines[..self.lines.partition_point(|line| line.0 <= address)].last();
            Owner::Ml(line.filter(|line| line.0 >= start).map(|line| line.1))
        } else if is_rust && is_any(&["heap"])
            || is_any(&["weft_collect", "weft_unwound", "weft_remember"])
        {
            Owner::Collector
        } else if is_rust && is_any(&["sched"]) {
            Owner::Scheduler
        } else if is_rust {
            Owner::Runtime
        } else {
            Owner::Named(name)
        }
    }
}
