//! Turns a `capture` or a `resume` of a known closure into a read or a write of the frame register, and a jump.
//!
//! No closure is then built, and a small callee is copied in. So a handler that resumes at once runs as straight-line
//! code between one push and one return. The result is not typed CPS: after the write, a function returns whatever
//! its new frame takes.

use super::body::Body;
use super::threads::{add_import, call};
use crate::analysis::Reach;
use crate::ir::*;
use crate::opt::{Definitions, splice, tidy};
use rustc_hash::FxHashMap;
use weft_flat::{Operand, Operands};

const GET_FRAME: &str = "weft_frame_get";
const SET_FRAME: &str = "weft_frame_set";
/// The largest callee that is copied in.
const MAX_COPIED: usize = 120;

pub fn prepare(program: &Program, reach: &Reach) -> Program {
    let mut program = program.clone();
    let [get, set] = [GET_FRAME, SET_FRAME]
        .map(|symbol| Op::Prim(Prim::Import(add_import(&mut program, symbol, ImportMode::Plain))));
    let mut rewriter = Rewriter { program, get, set, capturers: FxHashMap::default() };
    // Callees come first, so that their copies are already rewritten.
    reach.funcs.iter().rev().for_each(|&id| rewriter.rewrite(id));
    rewriter.program
}

/// Whether the operation needs its function's continuation to be in the heap.
pub fn uses_frame(program: &Program, op: Op) -> bool {
    let Op::Prim(Prim::Import(import)) = op else { return false };
    matches!(program.imports[import].symbol.as_deref(), Some(GET_FRAME | SET_FRAME))
}

struct Rewriter {
    program: Program,
    get: Op,
    set: Op,
    /// For each function, one that takes all its arguments but the last, and passes its own continuation for that.
    capturers: FxHashMap<FuncId, FuncId>,
}

impl Rewriter {
    fn rewrite(&mut self, id: FuncId) {
        let sites = self.known_sites(id);
        if sites.is_empty() {
            return;
        }
        for (site, callee, args) in sites {
            let Exit::Call { call: old, ret, exn } =
                self.program.funcs[id].conts[site].exit.clone()
            else {
                panic!("{site} does not call")
            };
            if old.callee == Callee::Resume {
                self.program.funcs[id].perform(site, self.set, old.args[..1].into());
                self.go_on(id, site, callee, args);
            } else if (ret, exn) == (Cont::RETURN, Cont::RAISE) {
                self.capture(id, site, callee, args);
            } else {
                let call = Call { callee: Callee::Func(self.capturer(callee)), args };
                self.program.funcs[id].conts[site].exit = Exit::Call { call, ret, exn };
            }
        }
        tidy(&mut self.program.funcs[id], &self.program.imports);
    }

    /// Where the function captures or resumes with a known closure, and that closure's function and captures.
    fn known_sites(&self, id: FuncId) -> Vec<(Cont, FuncId, Values)> {
        let func = &self.program.funcs[id];
        let definitions = std::cell::LazyCell::new(|| Definitions::of(func));
        let known = |site: Cont| {
            let Exit::Call { call, .. } = &func.conts[site].exit else { return None };
            let closure = call.closure().filter(|_| call.callee != Callee::Closure)?;
            if let Some(constant) = closure.constant() {
                let ConstKind::Closure(callee, captures) = &self.program.consts[constant] else {
                    return None;
                };
                return Some((site, *callee, captures.iter().map(|&part| part.into()).collect()));
            }
            let stmt = definitions.stmt(func, closure)?;
            let Op::Closure(callee) = stmt.op else { return None };
            Some((site, callee, stmt.args.clone()))
        };
        func.conts.keys().filter_map(known).collect()
    }

    fn capturer(&mut self, callee: FuncId) -> FuncId {
        if let Some(&known) = self.capturers.get(&callee) {
            return known;
        }
        let model = &self.program.funcs[callee];
        let mut func = Func::new(model.name.clone(), model.pos, model.results.clone());
        let types = model.param_types(Cont::ENTRY);
        let params: Vars = types[..types.len() - 1].iter().map(|&ty| func.vars.push(ty)).collect();
        let args = params.iter().map(|&param| param.into()).collect();
        func.conts[Cont::ENTRY].params = params;
        let id = self.program.funcs.push(func);
        self.capture(id, Cont::ENTRY, callee, args);
        tidy(&mut self.program.funcs[id], &self.program.imports);
        *self.capturers.entry(callee).or_insert(id)
    }

    fn capture(&mut self, id: FuncId, site: Cont, callee: FuncId, mut args: Values) {
        let ty = self.program.funcs[callee].param_types(Cont::ENTRY)[args.len()];
        args.push(self.program.funcs[id].bind(site, ty, self.get, Values::new()));
        self.go_on(id, site, callee, args);
    }

    /// Ends `site` with a tail call, or with a copy of the callee.
    fn go_on(&mut self, id: FuncId, site: Cont, callee: FuncId, args: Values) {
        let exit = match self.program.funcs.get_disjoint_mut([id, callee]) {
            Ok([func, copied]) if !func.top_level && copied.size() <= MAX_COPIED => {
                Exit::Jump { to: splice(func, copied, Cont::RETURN, Cont::RAISE), args }
            }
            _ => call(callee, args, Cont::RETURN),
        };
        self.program.funcs[id].conts[site].exit = exit;
    }
}

impl Body<'_> {
    /// Expands the import if it reads or writes the frame register.
    pub fn access_frame(&mut self, import: &Import, args: &[Operand]) -> Option<Operands> {
        match import.symbol.as_deref()? {
            GET_FRAME => Some(Operands::from_elem(self.b.frame.into(), 1)),
            SET_FRAME => {
                // Throws can form a loop that never allocates.
                self.poll();
                self.b.assign(self.b.frame, args[0]);
                Some(Operands::new())
            }
            _ => None,
        }
    }
}
