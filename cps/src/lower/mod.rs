//! Closure and frame conversion: typed CPS to Flat.

mod body;
mod builder;
mod calls;
mod continuations;
mod convention;
mod data;
mod effort;
mod fork;
mod heap;
mod hot;
mod layout;
mod natives;
mod places;
mod plan;
mod stack;
mod statics;
mod stmts;
mod threads;
mod trail;

use crate::analysis::Reach;
use crate::ir::*;
use builder::Builder;
use convention::{ON_RAISE, ON_RETURN};
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use layout::Layouts;
use natives::{Native, Natives};
use places::Places;
use plan::{Entry, Plan};
use rayon::prelude::*;
use stack::{WAYS, Way};
use statics::{Section, Statics, describe, extend, place_field, word, write};
use std::mem::offset_of;
use weft_abi::{Descriptor, WORD, entry};
use weft_flat::{self as flat, Data, ExternId, Operand, Order, Registers, Symbol, Ty};

/// What the back end's calling convention offers.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub registers: Registers,
    pub convention: weft_abi::Convention,
    /// Whether hot recursive code runs on the machine stack.
    pub stacks_hot_code: bool,
    /// Whether a raise leaves a trail for backtraces.
    pub leaves_trails: bool,
}

/// The module, and what the places in its backtraces and profiles stand for.
pub fn lower(program: &Program, target: &Target) -> (flat::Module, crate::profile::Map) {
    let analyse = |program| Shared::of(program, target);
    let shared = analyse(program);
    let direct = shared.reach.captures.then(|| continuations::prepare(program, &shared.reach));
    let shared = direct.as_ref().map_or(shared, analyse);
    let prepared = shared.reach.threads.then(|| threads::prepare(&shared));
    let shared = prepared.as_ref().map_or(shared, analyse);
    let plans: Vec<Plan> = shared.reach.funcs.par_iter().map(|&id| Plan::of(&shared, id)).collect();
    let links = Links::of(&shared, &plans);
    let lower_plan = |plan: &Plan| {
        plan.entries
            .iter()
            .map(|&entry| body::lower(&shared, &links, plan, entry))
            .collect::<Vec<_>>()
    };
    let (bodies, stacked_descriptors): (Vec<_>, Vec<_>) =
        plans.par_iter().flat_map_iter(lower_plan).unzip();
    let funcs: Vec<flat::Func> =
        Common::ALL.iter().map(|common| common.lower(&shared)).chain(bodies).collect();
    let (descriptors, header) =
        (descriptors(&shared, &links, &plans), program_header(&shared, &links, target));
    let places = shared.places.table(shared.program);
    let Statics { constants, pointer_globals, scalar_globals, .. } = shared.statics;
    let module = flat::Module {
        funcs: funcs.into(),
        data: [constants, descriptors, pointer_globals, scalar_globals, places, header]
            .into_iter()
            .chain(stacked_descriptors.into_iter().flatten())
            .collect(),
        externs: shared.externs.into_iter().collect(),
        files: shared.places.files(program),
        left_out: Default::default(),
        cpu_level: offset_of!(weft_abi::Worker, cpu_level) as i32,
    };
    (module, shared.places.into_map(program))
}

/// What is known of the whole program before any function is planned.
struct Shared<'a> {
    program: &'a Program,
    registers: Registers,
    reach: Reach,
    layouts: Layouts,
    natives: Natives,
    stacked: hot::Stacked,
    /// How many integer and float registers carry results.
    results: (usize, usize),
    statics: Statics,
    places: Places,
    /// Whether the runtime may hold the trail of an exception that is not the latest.
    keeps_trails: bool,
    leaves_trails: bool,
    externs: IndexSet<String>,
    /// The index of each function's cycle of direct calls.
    component: SecondaryMap<FuncId, usize>,
}

impl<'a> Shared<'a> {
    fn of(program: &'a Program, target: &Target) -> Shared<'a> {
        let Target { registers, stacks_hot_code: stacks, leaves_trails, .. } = *target;
        let (reach, layouts) = (Reach::of(program), Layouts::of(program));
        let components = reach.call_components();
        let natives = natives::choose(program, &reach, &layouts, &components);
        let stacked =
            if stacks { hot::choose(program, &reach, &natives) } else { hot::Stacked::default() };
        let results = match stacks {
            true => (
                (registers.int_results - 1).min(registers.ints - 2),
                registers.float_results.min(registers.floats),
            ),
            false => (registers.ints - 2, registers.floats),
        };
        let statics = Statics::of(program, &reach, &layouts);
        let mut component = SecondaryMap::new();
        for (index, members) in components.iter().enumerate() {
            members.iter().for_each(|&member| component[member] = index);
        }
        let mut externs: IndexSet<String> = entry::ALL.map(str::to_owned).into();
        externs.extend(
            [entry::COLLECT, entry::REMEMBER, entry::FOLD_TRAIL]
                .map(|name| format!("{name}{}", entry::PRESERVING_SUFFIX)),
        );
        externs.extend(program.imports.values().filter_map(|import| import.symbol.clone()));
        Shared {
            places: Places::of(program, &reach, &layouts),
            leaves_trails,
            keeps_trails: externs.contains(weft_abi::trail::KEEP),
            program,
            registers,
            reach,
            layouts,
            natives,
            stacked,
            results,
            statics,
            externs,
            component,
        }
    }

    fn extern_id(&self, name: &str) -> ExternId {
        ExternId::new(self.externs.get_index_of(name).expect("every C symbol is listed"))
    }

    fn machine_types(&self, types: &[Type]) -> Vec<Ty> {
        types.iter().map(|&ty| self.layouts.rep(ty).ty).collect()
    }

    fn is_stacked_closure(&self, func: FuncId, captures: usize) -> bool {
        self.stacked.closures.contains(self.program.closure_type(func, captures))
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
    places: SecondaryMap<FuncId, Option<Place<'a>>>,
    descriptor_bytes: usize,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    plan: &'a Plan<'a>,
    first_func: usize,
    /// The offset of its first descriptor.
    descriptors: usize,
    /// The data that it adds if it is stacked.
    data: usize,
}

impl<'a> Links<'a> {
    fn of(shared: &Shared, plans: &'a [Plan<'a>]) -> Links<'a> {
        let mut places = SecondaryMap::new();
        let (mut first_func, mut descriptors) =
            (Common::ALL.len(), shared.statics.closure_descriptor_bytes);
        let mut data = Section::Header as usize + 1;
        for plan in plans {
            places[plan.id] = Some(Place { plan, first_func, descriptors, data });
            first_func += plan.entries.len();
            descriptors += plan.descriptor_bytes;
            data += usize::from(plan.is_stacked);
        }
        Links { places, descriptor_bytes: descriptors }
    }

    fn place(&self, func: FuncId) -> Place<'a> {
        self.places[func].expect("the function is reachable")
    }

    fn func(&self, func: FuncId, entry: Entry) -> flat::FuncId {
        let place = self.place(func);
        flat::FuncId::new(
            place.first_func
                + place.plan.entries.get_index_of(&entry).expect("the entry is planned"),
        )
    }

    fn code(&self, func: FuncId, entry: Entry) -> Operand {
        Operand::Symbol(Symbol::Func(self.func(func, entry)), 0)
    }

    fn data(&self, func: FuncId) -> flat::DataId {
        flat::DataId::new(self.place(func).data)
    }

    fn descriptor(&self, func: FuncId, offset: usize) -> Operand {
        Section::Descriptors.at(self.place(func).descriptors + offset)
    }

    /// What the descriptors of a planned frame need if its function is stacked.
    fn resume_fields(&self, plan: &Plan, frame: usize) -> Vec<(usize, Operand)> {
        let fields =
            || stack::resume_fields(self.code(plan.id, plan.entries[0]), WAYS * frame as u64);
        plan.is_stacked.then(fields).into_iter().flatten().collect()
    }
}

/// Code that all frames share. These are the module's first functions.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Common {
    PassReturn,
    PassRaise,
    LeftRaised,
    RightRaised,
    Arrive,
    CallStacked,
    Resume(Way),
}

impl Common {
    const ALL: [Common; 9] = {
        use Common::*;
        [
            PassReturn,
            PassRaise,
            LeftRaised,
            RightRaised,
            Arrive,
            CallStacked,
            Resume(Way::Return),
            Resume(Way::Raise),
            Resume(Way::Join),
        ]
    };

    fn code(self) -> Operand {
        let index = Common::ALL.iter().position(|&common| common == self).expect("all are listed");
        Operand::Symbol(Symbol::Func(flat::FuncId::new(index)), 0)
    }

    fn lower(self, shared: &Shared) -> flat::Func {
        let mut b =
            Builder::new(shared, format!("{self:?}"), flat::Pos::default(), flat::Effort::Straight);
        match self {
            Common::PassReturn => {
                let values = b.enter_returned(b.result_register_types());
                b.pop_frame();
                b.leave(ON_RETURN, values);
            }
            Common::PassRaise => b.pass_raise(),
            Common::LeftRaised | Common::RightRaised | Common::Arrive if !shared.reach.forks => {}
            Common::LeftRaised => b.left_raised(),
            Common::RightRaised => b.right_raised(),
            Common::Arrive => b.arrive(),
            Common::CallStacked | Common::Resume(_) if shared.stacked.is_empty() => {}
            Common::CallStacked => b.enter_call_stacked(),
            Common::Resume(way) => b.enter_resume(way),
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
        for &site in &plan.cfg.order {
            let Some(index) = plan.frame_at[site] else { continue };
            let frame = &plan.frames[index];
            let at = links.place(plan.id).descriptors + plan.descriptor_at[site];
            let place = place_field(shared.places.of_cont(plan.id, site));
            let code = |target: Cont, entry, way, pass_on: Common| match target.is_local() {
                true if plan.is_stacked => Common::Resume(way).code(),
                true => links.code(plan.id, entry),
                false => pass_on.code(),
            };
            let ((ret, exn), mut addresses) =
                (plan.targets(frame.site), links.resume_fields(plan, index));
            addresses.extend(frame.unchecked_results.map(|bits| {
                (offset_of!(Descriptor, unchecked_results), Operand::Const(Ty::I32, bits))
            }));
            addresses.push(place);
            addresses.push((
                ON_RETURN,
                code(ret, Entry::Return(index), Way::Return, Common::PassReturn),
            ));
            addresses
                .push((ON_RAISE, code(exn, Entry::Raise(index), Way::Raise, Common::PassRaise)));
            if matches!(plan.func.conts[frame.site].exit, Exit::Fork(_)) {
                let offered = fork::describe_offered(&mut data, at, links, plan, index, place);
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
        (offset_of!(Header, on_call), shared.program.on_call.map_or(word(0), root)),
        (offset_of!(Header, forks), word(shared.reach.forks.into())),
        (offset_of!(Header, places), Section::Places.at(0)),
        (offset_of!(Header, globals), Section::PointerGlobals.at(0)),
        (
            offset_of!(Header, global_count),
            word((shared.statics.pointer_globals.bytes.len() / WORD) as u64),
        ),
    ];
    fields.into_iter().for_each(|(offset, value)| write(&mut data, offset, value));
    data
}
