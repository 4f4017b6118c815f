//! Gathers compiled functions and writes them, with the static data, as one object file.

use crate::{Compiler, frame_pointer, lines};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, Function, LibCall, UserExternalName};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use object::elf;
use object::write::StandardSection;
use weft_flat::codegen::Arch;
use weft_flat::elf::ObjectFile;
use weft_flat::layout::SegmentId;
use weft_flat::{Block, ExternId, FuncId};

/// Something whose address the linker fills in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Func(FuncId),
    Segment(SegmentId),
    Extern(ExternId),
    Library(LibCall),
}

impl Target {
    pub fn name(self, func: &mut Function) -> ExternalName {
        let (namespace, index) = match self {
            Target::Func(id) => (0, id.as_u32()),
            Target::Segment(id) => (1, id.as_u32()),
            Target::Extern(id) => (2, id.as_u32()),
            Target::Library(call) => return ExternalName::LibCall(call),
        };
        ExternalName::User(
            func.declare_imported_user_function(UserExternalName { namespace, index }),
        )
    }

    fn named(name: &ExternalName, func: &Function) -> Target {
        match *name {
            ExternalName::User(name) => match func.params.user_named_funcs()[name] {
                UserExternalName { namespace: 0, index } => Target::Func(FuncId::from_u32(index)),
                UserExternalName { namespace: 1, index } => {
                    Target::Segment(SegmentId::from_u32(index))
                }
                UserExternalName { index, .. } => Target::Extern(ExternId::from_u32(index)),
            },
            ExternalName::LibCall(call) => Target::Library(call),
            _ => unreachable!("no other kind of name is made"),
        }
    }
}

pub struct PlacedFunc {
    pub id: FuncId,
    pub start: u64,
    pub size: u64,
    /// Where, from `start`, the code of each Flat block begins. Empty without line tables.
    pub blocks: Vec<(u32, Block)>,
}

struct Relocation {
    offset: u64,
    kind: Reloc,
    target: Target,
    addend: i64,
}

/// The code of one unit.
#[derive(Default)]
pub struct MachineCode {
    bytes: Vec<u8>,
    funcs: Vec<PlacedFunc>,
    relocations: Vec<Relocation>,
}

const FUNC_ALIGNMENT: usize = 16;
/// At least what any function asks for.
const UNIT_ALIGNMENT: u64 = 64;

impl MachineCode {
    /// Takes the function that `context` has just compiled.
    pub fn append(&mut self, id: FuncId, context: &Context, arch: Arch) {
        let buffer = &context.compiled_code().expect("the function is compiled").buffer;
        let start =
            self.bytes.len().next_multiple_of(FUNC_ALIGNMENT.max(buffer.alignment as usize));
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(buffer.data());
        if arch == Arch::X86_64 {
            frame_pointer::omit(&mut self.bytes[start..], &context.func);
        }
        let start = start as u64;
        let located = buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
        let blocks =
            located.map(|range| (range.start, Block::from_u32(range.loc.bits()))).collect();
        self.funcs.push(PlacedFunc { id, start, size: buffer.data().len() as u64, blocks });
        self.relocations.extend(buffer.relocs().iter().map(|reloc| {
            let (target, offset) = match &reloc.target {
                FinalizedRelocTarget::ExternalName(name) => (Target::named(name, &context.func), 0),
                FinalizedRelocTarget::Func(offset) => (Target::Func(id), i64::from(*offset)),
            };
            Relocation {
                offset: start + u64::from(reloc.offset),
                kind: reloc.kind,
                target,
                addend: reloc.addend + offset,
            }
        }));
    }
}

pub fn write_object(compiler: &Compiler, units: Vec<MachineCode>) -> Vec<u8> {
    let mut file = ObjectFile::new(compiler.module, &compiler.layout, compiler.options);
    let text = file.object.section_id(StandardSection::Text);
    let (mut funcs, mut relocations) = (Vec::new(), Vec::new());
    for unit in units {
        let base = file.object.append_section_data(text, &unit.bytes, UNIT_ALIGNMENT);
        funcs.extend(
            unit.funcs.into_iter().map(|func| PlacedFunc { start: base + func.start, ..func }),
        );
        relocations.push((base, unit.relocations));
    }
    for func in &funcs {
        file.define_func(func.id, text, func.start, func.size);
    }
    for (base, relocations) in relocations {
        for Relocation { offset, kind, target, addend } in relocations {
            let symbol = match target {
                Target::Func(id) => file.func(id),
                Target::Segment(id) => file.segment(id),
                Target::Extern(id) => file.c_symbol(&compiler.module.externs[id]),
                Target::Library(call) => file.c_symbol(library_name(call)),
            };
            file.relocate(text, base + offset, elf_type(kind, &file), symbol, addend);
        }
    }
    if compiler.options.line_tables {
        lines::add(&mut file, compiler.module, text, &funcs);
    }
    file.finish()
}

fn elf_type(kind: Reloc, file: &ObjectFile) -> u32 {
    match kind {
        Reloc::Abs8 => file.absolute(),
        Reloc::X86PCRel4 => elf::R_X86_64_PC32,
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => elf::R_X86_64_PLT32,
        Reloc::X86GOTPCRel4 => elf::R_X86_64_GOTPCREL,
        // Cranelift uses this for jumps too, and a linker treats the two alike.
        Reloc::Arm64Call => elf::R_AARCH64_CALL26,
        Reloc::Aarch64AdrPrelPgHi21 => elf::R_AARCH64_ADR_PREL_PG_HI21,
        Reloc::Aarch64AddAbsLo12Nc => elf::R_AARCH64_ADD_ABS_LO12_NC,
        Reloc::Aarch64AdrGotPage21 => elf::R_AARCH64_ADR_GOT_PAGE,
        Reloc::Aarch64Ld64GotLo12Nc => elf::R_AARCH64_LD64_GOT_LO12_NC,
        _ => unreachable!("Flat has no use for {kind}"),
    }
}

fn library_name(call: LibCall) -> &'static str {
    match call {
        LibCall::Memmove => "memmove",
        LibCall::Memset => "memset",
        LibCall::CeilF32 => "ceilf",
        LibCall::CeilF64 => "ceil",
        LibCall::FloorF32 => "floorf",
        LibCall::FloorF64 => "floor",
        LibCall::TruncF32 => "truncf",
        LibCall::TruncF64 => "trunc",
        LibCall::NearestF32 => "roundevenf",
        LibCall::NearestF64 => "roundeven",
        _ => unreachable!("Flat has no use for {call}"),
    }
}
