//! What a pass over one function may use of the rest of the program.

use crate::analysis::{Reach, identity_types};
use crate::ir::*;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

pub struct Context<'a> {
    pub types: &'a Types,
    pub consts: &'a mut Consts,
    pub imports: &'a PrimaryMap<ImportId, Import>,
    pub facts: &'a Facts,
}

/// What holds throughout a program.
pub struct Facts {
    /// Types whose values are never taken apart and rebuilt.
    pub pinned: EntitySet<Type>,
    /// The globals whose values are known.
    pub globals: SecondaryMap<Global, Option<Const>>,
    /// The functions that may capture a continuation, which could then be resumed twice.
    capturing: Option<EntitySet<FuncId>>,
    /// Functions made after the analysis are assumed to capture if any does.
    analysed: usize,
    pub forks: bool,
    /// Whether other code can run while the top level goes on setting globals.
    pub overlaps_top_level: bool,
}

impl Facts {
    pub fn of(program: &Program, reach: &Reach) -> Facts {
        Facts {
            pinned: identity_types(program, &reach.funcs),
            globals: SecondaryMap::new(),
            capturing: reach.captures.then(|| capturing(program, reach)),
            analysed: program.funcs.len(),
            forks: reach.forks,
            overlaps_top_level: reach.threads || program.on_call.is_some(),
        }
    }

    /// Whether control may come back from `exit` more than once.
    pub fn may_resume_twice(&self, exit: &Exit) -> bool {
        self.capturing.as_ref().is_some_and(|capturing| {
            exit.calls().any(|call| may_capture(call, capturing, self.analysed))
        })
    }
}

fn may_capture(call: &Call, capturing: &EntitySet<FuncId>, analysed: usize) -> bool {
    match call.callee {
        Callee::Func(callee) => capturing.contains(callee) || callee.as_u32() as usize >= analysed,
        Callee::Closure | Callee::Capture => true,
        Callee::Resume => false,
    }
}

fn capturing(program: &Program, reach: &Reach) -> EntitySet<FuncId> {
    let mut capturing = EntitySet::new();
    for component in reach.call_components() {
        let mut calls = component
            .iter()
            .flat_map(|&id| program.funcs[id].conts.values())
            .flat_map(|cont| cont.exit.calls());
        if calls.any(|call| may_capture(call, &capturing, program.funcs.len())) {
            capturing.extend(component);
        }
    }
    capturing
}

impl Program {
    /// One function, and beside it what a pass needs of the rest.
    pub(super) fn focus<'a>(
        &'a mut self,
        id: FuncId,
        facts: &'a Facts,
    ) -> (&'a mut Func, Context<'a>) {
        (
            &mut self.funcs[id],
            Context { types: &self.types, consts: &mut self.consts, imports: &self.imports, facts },
        )
    }
}

/// How many functions one task of a parallel pass takes.
const BATCH: usize = 32;

/// Runs a pass on each function that the program reaches, in parallel, and frees the others.
pub fn each_func(program: &mut Program, pass: impl Fn(FuncId, &mut Func, &mut Context) + Sync) {
    let reach = Reach::of(program);
    let (facts, mut reached) = (Facts::of(program, &reach), EntitySet::new());
    reached.extend(reach.funcs);
    let Program { types, consts, funcs, imports, .. } = program;
    let (mut live, dead): (Vec<_>, Vec<_>) =
        funcs.iter_mut().partition(|(id, _)| reached.contains(*id));
    dead.into_iter()
        .filter(|(_, func)| !func.vars.is_empty())
        .for_each(|(_, func)| *func = Func::new(func.name.clone(), func.pos, TypeList::new()));
    let run = |batch: &mut &mut [(FuncId, &mut Func)], consts: &mut Consts| {
        batch.iter_mut().for_each(|(id, func)| {
            pass(*id, func, &mut Context { types, consts, imports, facts: &facts })
        });
    };
    consts.extending(live.chunks_mut(BATCH).collect(), run, |batch, renamed| {
        let values = batch
            .iter_mut()
            .flat_map(|(_, func)| func.conts.values_mut())
            .flat_map(ContData::used_mut);
        values.for_each(|value| {
            *value = value.constant().map_or(*value, |constant| renamed(constant).into())
        });
    });
}
