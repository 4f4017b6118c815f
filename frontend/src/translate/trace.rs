//! `--trace-calls`: logs each entry to a chosen function, and each way out of it.
//!
//! A tail call that can lead back to its caller through tail calls alone stays one, and the function at
//! the end of the chain logs the result. Any other waits for its result: a chain passes through each
//! cycle at most once, so it gains a bounded number of frames.

use super::Translator;
use super::emit::{Dest, Frame};
use super::types::{Env, MlType};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::Helper;
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use weft_cps::analysis::{Reach, components};
use weft_cps::ir::*;

pub type Traced = IndexMap<FuncId, Activation, FxBuildHasher>;

/// What the exits of a traced function need from its entry.
#[derive(Clone, Copy)]
pub struct Activation {
    /// The first continuation of the source's code.
    body: Cont,
    /// How many traced calls were open at the entry.
    depth: Value,
    result: MlType,
    span: Span,
}

impl Translator<'_> {
    /// Logs the curried `args` of the current function, which has type `ty`, if it is a chosen one.
    pub fn trace_entry(&mut self, args: &[Value], mut ty: MlType) {
        let Some(tracing) = &self.program.tracing else { return };
        let (name, span) = (self.func().name.clone(), self.span);
        if span.start >= self.program.libraries_start
            || name.starts_with("fn in ")
            || !tracing.matches(&name)
        {
            return;
        }
        let depth = self.call_helper(Helper::TraceEnter, &[], Dest::Here);
        let line = self.start_line(depth, &format!("-> {name}"));
        for &arg in args {
            let param;
            (param, ty) = self.types.arrow(ty);
            self.add_text(line, " ");
            self.add_value(line, arg, param, true);
        }
        self.call_helper(Helper::TraceWrite, &[line], Dest::Here);
        let body = self.new_cont(&[]);
        self.jump(body, &[]);
        self.frame.at = body;
        self.traced.insert(self.frame.id, Activation { body, depth, result: ty, span });
    }

    /// Runs once all of the user's functions are written, since it needs all their tail calls.
    pub fn trace_exits(&mut self) {
        let (Some(tracing), None) = (&self.program.tracing, &self.error) else { return };
        if self.traced.is_empty() {
            let message = format!("no function to trace is called `{}`", tracing);
            let error = Diagnostic::error(Code("nothing-to-trace"), message)
                .note("only functions that the program declares and uses can be traced");
            self.error = Some(error);
            return;
        }
        let cycles = TailCycles::of(&self.out);
        for (func, activation) in self.traced.clone() {
            (self.frame, self.span) = (Frame::new(func, Env::TOP), activation.span);
            self.log_exits(activation, &cycles);
        }
    }

    fn log_exits(&mut self, activation: Activation, cycles: &TailCycles) {
        let Activation { body, depth, result, .. } = activation;
        let (id, name) = (self.frame.id, self.func().name.clone());
        let conts: Vec<_> = self.func().conts.keys().skip(body.index()).collect();
        let [returned, raised] =
            [(Cont::RETURN, "=", result), (Cont::RAISE, "raised", MlType::EXN)].map(
                |(to, verb, ty)| {
                    let lowered = self.lower(ty);
                    let cont = self.new_cont(&[lowered]);
                    let value = self.enter(cont);
                    self.log_leaving(depth, &format!("<- {name} {verb} "), Some((value, ty)));
                    self.jump(to, &[value]);
                    cont
                },
            );
        for cont in conts {
            let exit = &self.out.funcs[id].conts[cont].exit;
            if !cycles.must_stay(&self.out, id, exit) {
                self.func().conts[cont].exit.retarget(|to| match to {
                    Cont::RETURN => returned,
                    Cont::RAISE => raised,
                    local => local,
                });
                continue;
            }
            let callee = exit.calls().find_map(Call::known);
            let exit = std::mem::take(&mut self.func().conts[cont].exit);
            self.frame.at = cont;
            if callee.is_some_and(|callee| self.traced.contains_key(&callee)) {
                self.call_helper(Helper::TraceLeave, &[depth], Dest::Here);
            } else {
                self.log_leaving(depth, &format!("<- {name} by a tail call"), None);
            }
            self.exit(exit);
        }
    }

    fn log_leaving(&mut self, depth: Value, text: &str, outcome: Option<(Value, MlType)>) {
        self.call_helper(Helper::TraceLeave, &[depth], Dest::Here);
        let line = self.start_line(depth, text);
        if let Some((value, ty)) = outcome {
            self.add_value(line, value, ty, false);
        }
        self.call_helper(Helper::TraceWrite, &[line], Dest::Here);
    }

    fn start_line(&mut self, depth: Value, text: &str) -> Value {
        let text = self.string(text);
        self.call_helper(Helper::TraceLine, &[depth, text], Dest::Here)
    }

    /// Each value has a length limit of its own.
    fn add_value(&mut self, line: Value, value: Value, ty: MlType, is_operand: bool) {
        self.call_helper(Helper::TraceLimit, &[line], Dest::Here);
        self.show(line, value, ty, is_operand);
        self.call_helper(Helper::TraceUnlimit, &[line], Dest::Here);
    }
}

/// The cycles of the graph of tail calls. Past the functions it has a node for each closure type,
/// which leads to every function that has a closure of that type.
struct TailCycles {
    funcs: usize,
    cycle: SecondaryMap<FuncId, usize>,
}

impl TailCycles {
    fn of(program: &Program) -> TailCycles {
        let mut cycles = TailCycles { funcs: program.funcs.len(), cycle: SecondaryMap::new() };
        let mut edges = SecondaryMap::<FuncId, Vec<FuncId>>::new();
        let reach = Reach::of(program);
        for &id in &reach.funcs {
            for &captures in &reach.closures[id] {
                edges[cycles.closures_of(program.closure_type(id, captures))].push(id);
            }
            let exits = program.funcs[id].conts.values().map(|cont| &cont.exit);
            edges[id].extend(exits.filter_map(|exit| cycles.target(program, id, exit)));
        }
        let found = components(program.funcs.keys(), |node| &edges[node]);
        for (index, component) in found.into_iter().enumerate() {
            component.into_iter().for_each(|node| cycles.cycle[node] = index + 1);
        }
        cycles
    }

    fn closures_of(&self, ty: Type) -> FuncId {
        FuncId::new(self.funcs + ty.index())
    }

    /// Where `exit` leads, if it is a tail call.
    fn target(&self, program: &Program, caller: FuncId, exit: &Exit) -> Option<FuncId> {
        let call = exit.calls().next().filter(|_| exit.is_tail_call())?;
        let type_of = |closure| program.consts.type_of(&program.funcs[caller], closure);
        call.known().or_else(|| Some(self.closures_of(type_of(call.closure()?))))
    }

    fn must_stay(&self, program: &Program, caller: FuncId, exit: &Exit) -> bool {
        self.target(program, caller, exit).is_some_and(|to| self.cycle[to] == self.cycle[caller])
    }
}
