//! DWARF line tables, so that debuggers and profilers show ML source.

use crate::machine_code::PlacedFunc;
use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, RelocateWriter,
    RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use object::write::{Relocation, SectionId};
use object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use weft_flat::Module;
use weft_flat::elf::ObjectFile;

/// The start of the text section, the only symbol that the tables mention.
const TEXT: Address = Address::Symbol { symbol: 0, addend: 0 };

pub fn add(file: &mut ObjectFile, module: &Module, text: SectionId, funcs: &[PlacedFunc]) {
    let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
    let name = |text: &str| LineString::String(text.into());
    let end = funcs.last().map_or(0, |func| func.start + func.size);
    let mut program =
        LineProgram::new(encoding, LineEncoding::default(), name("."), None, name("weft"), None);
    let directory = program.default_directory();
    let files: Vec<_> =
        module.files.iter().map(|path| program.add_file(name(path), directory, None)).collect();
    program.begin_sequence(Some(TEXT));
    for placed in funcs {
        let func = &module.funcs[placed.id];
        let blocks = placed.blocks.iter().map(|&(offset, block)| (offset, func.blocks[block].pos));
        for (offset, pos) in
            [(0, func.pos)].into_iter().chain(blocks.filter(|(_, pos)| pos.line != 0))
        {
            let Some(&source) = files.get(pos.file as usize) else { continue };
            let row = program.row();
            (row.address_offset, row.file, row.line) =
                (placed.start + u64::from(offset), source, pos.line.into());
            program.generate_row();
        }
    }
    program.end_sequence(end);

    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = program;
    let root = dwarf.unit.get_mut(dwarf.unit.root());
    root.set(gimli::DW_AT_name, AttributeValue::String(b"weft".to_vec()));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(TEXT));
    root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(end));
    let mut sections =
        Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).expect("the tables are well formed");
    add_sections(file, &sections, text);
}

fn add_sections(file: &mut ObjectFile, sections: &Sections<Section>, text: SectionId) {
    let object = &mut file.object;
    let mut added = Vec::new();
    let Ok(()) = sections.for_each(|kind, section| {
        if !section.bytes.slice().is_empty() {
            let id = object.add_section(Vec::new(), kind.name().into(), SectionKind::Debug);
            object.set_section_data(id, section.bytes.slice().to_vec(), 1);
            added.push((kind, id, section));
        }
        Ok::<_, std::convert::Infallible>(())
    });
    for &(_, id, section) in &added {
        for &write::Relocation { offset, size, target, addend, .. } in &section.relocations {
            let symbol = object.section_symbol(match target {
                RelocationTarget::Symbol(_) => text,
                RelocationTarget::Section(kind) => {
                    added.iter().find(|found| found.0 == kind).expect("it has data").1
                }
            });
            let (kind, encoding) = (RelocationKind::Absolute, RelocationEncoding::Generic);
            let flags = RelocationFlags::Generic { kind, encoding, size: size * 8 };
            let relocation = Relocation { offset: offset as u64, symbol, addend, flags };
            object.add_relocation(id, relocation).expect("both targets have absolute relocations");
        }
    }
}

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}
