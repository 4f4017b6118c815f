//! Closure and frame conversion: typed CPS to Flat.

mod body;
mod builder;
mod calls;
mod convention;
mod data;
mod fork;
mod heap;
mod layout;
mod natives;
mod plan;
mod statics;
mod stmts;

use crate::analysis::Reach;
use crate::ir::*;
use builder::Builder;
use convention::{ON_RAISE, ON_RETURN};
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use layout::Layouts;
use natives::{Native, Natives};
use plan::{Entry, Plan};
use rayon::prelude::*;
use statics::{Section, Statics, describe, extend, word, write};
use std::mem::offset_of;
use weft_abi::{Descriptor, WORD, entry};
use weft_flat::{self as flat, Data, ExternId, Operand, Order, Registers, Symbol, Ty};

/// What the back end's calling convention offers.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub registers: Registers,
    pub convention: weft_abi::Convention,
}

pub fn lower(program: &Program, target: &Target) -> flat::Module {
    let shared = Shared::of(program, target.registers);
    let plans: Vec<Plan> = shared.reach.funcs.par_iter().map(|&id| Plan::of(&shared, id)).collect();
    let links = Links::of(&shared, &plans);
    let mut funcs: Vec<flat::Func> =
        Common::ALL.iter().map(|common| common.lower(&shared)).collect();
    funcs.par_extend(plans.par_iter().flat_map_iter(|plan| {
        plan.entries.iter().map(|&entry| body::lower(&shared, &links, plan, entry))
    }));
    let (descriptors, header) =
        (descriptors(&shared, &links, &plans), program_header(&shared, &links, target));
    let Statics { constants, pointer_globals, scalar_globals, .. } = shared.statics;
    flat::Module {
        funcs: funcs.into(),
        data: vec![constants, descriptors, pointer_globals, scalar_globals, header].into(),
        externs: shared.externs.into_iter().collect(),
        files: program.files.clone(),
    }
}

/// What is known of the whole program before any function is planned.
struct Shared<'a> {
    program: &'a Program,
    registers: Registers,
    reach: Reach,
    layouts: Layouts,
    natives: Natives,
    statics: Statics,
    externs: IndexSet<String>,
    /// The index of each function's cycle of direct calls.
    component: SecondaryMap<FuncId, usize>,
}

impl<'a> Shared<'a> {
    fn of(program: &'a Program, registers: Registers) -> Shared<'a> {
        let (reach, layouts) = (Reach::of(program), Layouts::of(program));
        let components = reach.call_components();
        let natives = natives::choose(program, &reach, &layouts, &components);
        let statics = Statics::of(program, &reach, &layouts);
        let mut component = SecondaryMap::new();
        for (index, members) in components.iter().enumerate() {
            members.iter().for_each(|&member| component[member] = index);
        }
        let mut externs: IndexSet<String> = entry::ALL.map(str::to_owned).into();
        externs.extend(
            [entry::COLLECT, entry::REMEMBER]
                .map(|name| format!("{name}{}", entry::PRESERVING_SUFFIX)),
        );
        externs.extend(program.imports.values().filter_map(|import| import.symbol.clone()));
        Shared { program, registers, reach, layouts, natives, statics, externs, component }
    }

    fn extern_id(&self, name: &str) -> ExternId {
        ExternId::new(self.externs.get_index_of(name).expect("every C symbol is listed"))
    }

    fn native(&self, call: &Call) -> Option<Native> {
        let Callee::Func(callee) = call.callee else { return None };
        self.natives[callee]
    }

    /// Every cycle of calls has a call for which this holds.
    fn may_lead_back(&self, caller: FuncId, call: &Call) -> bool {
        !matches!(call.callee, Callee::Func(callee) if self.component[callee] != self.component[caller])
    }

    /// A loop that waits on a shared cell must see another worker's write.
    fn mutable_load_order(&self) -> Order {
        if self.reach.forks { Order::Relaxed } else { Order::Plain }
    }
}

/// Where each planned function's code and descriptors go.
struct Links<'a> {
    /// A function's plan, its first Flat function, and the offset of its first descriptor.
    places: SecondaryMap<FuncId, Option<(&'a Plan<'a>, usize, usize)>>,
    descriptor_bytes: usize,
}

impl<'a> Links<'a> {
    fn of(shared: &Shared, plans: &'a [Plan<'a>]) -> Links<'a> {
        let mut places = SecondaryMap::new();
        let (mut funcs, mut descriptor_bytes) =
            (Common::ALL.len(), shared.statics.closure_descriptor_bytes);
        for plan in plans {
            places[plan.id] = Some((plan, funcs, descriptor_bytes));
            funcs += plan.entries.len();
            descriptor_bytes += plan.descriptor_bytes;
        }
        Links { places, descriptor_bytes }
    }

    fn func(&self, func: FuncId, entry: Entry) -> flat::FuncId {
        let (plan, first, _) = self.places[func].expect("the function is reachable");
        flat::FuncId::new(first + plan.entries.get_index_of(&entry).expect("the entry is planned"))
    }

    fn code(&self, func: FuncId, entry: Entry) -> Operand {
        Operand::Symbol(Symbol::Func(self.func(func, entry)), 0)
    }

    fn descriptor_offset(&self, func: FuncId, offset: usize) -> usize {
        self.places[func].expect("the function is reachable").2 + offset
    }

    fn descriptor(&self, func: FuncId, offset: usize) -> Operand {
        Section::Descriptors.at(self.descriptor_offset(func, offset))
    }
}

/// Code that all frames share. These are the module's first functions.
#[derive(Clone, Copy, Debug)]
enum Common {
    PassReturn,
    PassRaise,
    LeftRaised,
    RightRaised,
    Arrive,
}

impl Common {
    const ALL: [Common; 5] = [
        Common::PassReturn,
        Common::PassRaise,
        Common::LeftRaised,
        Common::RightRaised,
        Common::Arrive,
    ];

    fn code(self) -> Operand {
        Operand::Symbol(Symbol::Func(flat::FuncId::new(self as usize)), 0)
    }

    fn lower(self, shared: &Shared) -> flat::Func {
        let mut b =
            Builder::new(shared, format!("{self:?}"), Pos::default(), flat::Effort::Straight);
        let mut pass_on = |way, ints, floats| {
            let values = b.enter([vec![Ty::I64; ints], vec![Ty::F64; floats]].concat());
            b.pop_frame();
            b.leave(way, values);
        };
        match self {
            Common::PassReturn => {
                pass_on(ON_RETURN, shared.registers.ints - 2, shared.registers.floats)
            }
            Common::PassRaise => pass_on(ON_RAISE, 1, 0),
            Common::LeftRaised => b.left_raised(),
            Common::RightRaised => b.right_raised(),
            Common::Arrive => b.arrive(),
        }
        b.func
    }
}

fn descriptors(shared: &Shared, links: &Links, plans: &[Plan]) -> Data {
    let mut data = Data::default();
    extend(&mut data, links.descriptor_bytes);
    for plan in plans {
        for &captures in &shared.reach.closures[plan.id] {
            let shape = &shared.statics.closures[&(plan.id, captures)];
            let code = links.code(plan.id, plan.closure_entry(captures));
            describe(&mut data, shape.descriptor, &shape.record, &[(ON_RETURN, code)]);
        }
        for (index, frame) in plan.frames.iter().enumerate() {
            let at = links.descriptor_offset(plan.id, frame.descriptor);
            let code = |entry, common: Common| {
                if plan.entries.contains(&entry) {
                    links.code(plan.id, entry)
                } else {
                    common.code()
                }
            };
            let mut addresses = vec![
                (ON_RETURN, code(Entry::Return(index), Common::PassReturn)),
                (ON_RAISE, code(Entry::Raise(index), Common::PassRaise)),
            ];
            if matches!(plan.func.conts[frame.site].exit, Exit::Fork(_)) {
                let offered = fork::describe_offered(&mut data, at, links, plan, index);
                addresses.push((offset_of!(Descriptor, offered), Section::Descriptors.at(offered)));
            }
            describe(&mut data, at, &frame.record, &addresses);
        }
    }
    data
}

fn program_header(shared: &Shared, links: &Links, target: &Target) -> Data {
    use weft_abi::Program as Header;
    let mut data = Data { export: Some(weft_abi::PROGRAM_SYMBOL), ..Data::default() };
    extend(&mut data, size_of::<Header>());
    let root = |func| links.code(func, Entry::Head(Cont::ENTRY));
    let fields = [
        (offset_of!(Header, convention), word(target.convention as u64)),
        (offset_of!(Header, main), root(shared.program.main)),
        (offset_of!(Header, on_exhausted), root(shared.program.on_exhausted)),
        (offset_of!(Header, forks), word(shared.reach.forks.into())),
        (offset_of!(Header, globals), Section::PointerGlobals.at(0)),
        (
            offset_of!(Header, global_count),
            word((shared.statics.pointer_globals.bytes.len() / WORD) as u64),
        ),
    ];
    fields.into_iter().for_each(|(offset, value)| write(&mut data, offset, value));
    data
}
