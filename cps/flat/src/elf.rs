//! Writes a module's static data as an ELF object file, with room for a back end to add code.

use crate::codegen::{Arch, Options, func_symbol};
use crate::layout::{Contents, DataLayout, SegmentId};
use crate::{FuncId, Module, Symbol};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use object::write::{
    self, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection,
};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};

pub struct ObjectFile<'a> {
    pub object: Object<'static>,
    module: &'a Module,
    layout: &'a DataLayout,
    arch: Arch,
    funcs: SecondaryMap<FuncId, Option<SymbolId>>,
    segments: PrimaryMap<SegmentId, PlacedSegment>,
}

#[derive(Clone, Copy)]
struct PlacedSegment {
    symbol: SymbolId,
    section: SectionId,
    start: u64,
}

/// A symbol that this file does not define.
fn undefined(name: String, scope: SymbolScope) -> write::Symbol {
    let (kind, section, flags) = (SymbolKind::Unknown, SymbolSection::Undefined, SymbolFlags::None);
    write::Symbol {
        name: name.into_bytes(),
        value: 0,
        size: 0,
        kind,
        scope,
        weak: false,
        section,
        flags,
    }
}

fn defined(
    name: String,
    kind: SymbolKind,
    scope: SymbolScope,
    section: SectionId,
    at: (u64, u64),
) -> write::Symbol {
    write::Symbol {
        kind,
        section: SymbolSection::Section(section),
        value: at.0,
        size: at.1,
        ..undefined(name, scope)
    }
}

impl<'a> ObjectFile<'a> {
    pub fn new(module: &'a Module, layout: &'a DataLayout, options: &Options) -> Self {
        let architecture = match options.arch {
            Arch::X86_64 => Architecture::X86_64,
            Arch::Aarch64 => Architecture::Aarch64,
        };
        let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
        // Without this section the linker makes the stack executable.
        object.add_section(
            Vec::new(),
            b".note.GNU-stack".to_vec(),
            SectionKind::Elf(elf::SHT_PROGBITS),
        );
        let mut segments = PrimaryMap::new();
        for (id, segment) in &layout.segments {
            let section = object.section_id(match segment.contents {
                Contents::Constant if options.position_independent => {
                    StandardSection::ReadOnlyDataWithRel
                }
                Contents::Constant => StandardSection::ReadOnlyData,
                Contents::Writable => StandardSection::Data,
                Contents::Zeroed => StandardSection::UninitializedData,
            });
            let start = match segment.contents {
                Contents::Zeroed => object.append_section_bss(section, segment.size.into(), 8),
                _ => object.append_section_data(section, &vec![0; segment.size as usize], 8),
            };
            let at = (start, segment.size.into());
            let symbol = object.add_symbol(defined(
                id.to_string(),
                SymbolKind::Data,
                SymbolScope::Linkage,
                section,
                at,
            ));
            segments.push(PlacedSegment { symbol, section, start });
        }
        ObjectFile {
            object,
            module,
            layout,
            arch: options.arch,
            funcs: SecondaryMap::new(),
            segments,
        }
    }

    /// Says where in this file a function's code is. It comes before any mention of the function.
    pub fn define_func(&mut self, id: FuncId, section: SectionId, start: u64, size: u64) {
        let name = func_symbol(self.module, id);
        let symbol =
            defined(name, SymbolKind::Text, SymbolScope::Compilation, section, (start, size));
        self.funcs[id] = Some(self.object.add_symbol(symbol));
    }

    pub fn func(&mut self, id: FuncId) -> SymbolId {
        let import = || {
            self.object.add_symbol(undefined(func_symbol(self.module, id), SymbolScope::Linkage))
        };
        *self.funcs[id].get_or_insert_with(import)
    }

    pub fn segment(&self, id: SegmentId) -> SymbolId {
        self.segments[id].symbol
    }

    pub fn c_symbol(&mut self, name: &str) -> SymbolId {
        let known = self.object.symbol_id(name.as_bytes());
        known.unwrap_or_else(|| {
            self.object.add_symbol(write::Symbol {
                kind: SymbolKind::Text,
                ..undefined(name.into(), SymbolScope::Dynamic)
            })
        })
    }

    /// The ELF relocation type that stores a whole address.
    pub fn absolute(&self) -> u32 {
        match self.arch {
            Arch::X86_64 => elf::R_X86_64_64,
            Arch::Aarch64 => elf::R_AARCH64_ABS64,
        }
    }

    pub fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        r_type: u32,
        symbol: SymbolId,
        addend: i64,
    ) {
        let relocation =
            Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        self.object
            .add_relocation(section, relocation)
            .expect("ELF takes its own relocation types");
    }

    /// Fills in the static data and returns the file.
    pub fn finish(mut self) -> Vec<u8> {
        for (id, data) in &self.module.data {
            let (segment, offset) = self.layout.place(id);
            let PlacedSegment { section, start, .. } = self.segments[segment];
            let start = start + offset as u64;
            if self.layout.segments[segment].contents != Contents::Zeroed {
                self.object.section_mut(section).data_mut()[start as usize..][..data.bytes.len()]
                    .copy_from_slice(&data.bytes);
            }
            if let Some(name) = data.export {
                let at = (start, data.bytes.len() as u64);
                self.object.add_symbol(defined(
                    name.into(),
                    SymbolKind::Data,
                    SymbolScope::Linkage,
                    section,
                    at,
                ));
            }
            for &(at, target, addend) in &data.addresses {
                let (symbol, offset) = match target {
                    Symbol::Func(id) => (self.func(id), 0),
                    Symbol::Extern(id) => (self.c_symbol(&self.module.externs[id]), 0),
                    Symbol::Data(id) => {
                        let (segment, offset) = self.layout.place(id);
                        (self.segment(segment), offset)
                    }
                };
                self.relocate(
                    section,
                    start + u64::from(at),
                    self.absolute(),
                    symbol,
                    offset + i64::from(addend),
                );
            }
        }
        self.object.write().expect("the object file is well formed")
    }
}
