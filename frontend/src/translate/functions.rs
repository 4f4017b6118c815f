//! Instances of functions, made on demand, and the closures and wrappers around them.

use super::Translator;
use super::analysis::{Body, Function};
use super::calls::Operator;
use super::captures::{Group, Slot};
use super::emit::Dest;
use super::patterns::Subject;
use super::types::{Env, MlType};
use crate::typed::{self, Match, Var};
use crate::with_stack;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::collections::VecDeque;
use std::sync::Arc;
use weft_cps::ir::*;

#[derive(Default)]
pub struct Instances<'a> {
    funcs: FxHashMap<(Function, Env), FuncId>,
    /// Saves matching the type again. The `Env` is that of the declaration.
    uses: FxHashMap<(Function, Env, MlType), FuncId>,
    pending: VecDeque<(FuncId, Function, Env, MlType)>,
    thunks: FxHashMap<(Function, Env, Option<Var>), Thunk>,
    operators: FxHashMap<(Operator<'a>, MlType), FuncId>,
    /// By function and the number of arguments already given.
    curried: FxHashMap<(FuncId, usize), FuncId>,
    pub pack_types: FxHashMap<(Group, Env), Type>,
}

#[derive(Clone, Copy)]
enum Thunk {
    Constant(Value),
    Func(FuncId),
}

/// A function that takes its captures and then all of its curried arguments.
pub struct Known {
    pub func: FuncId,
    pub captures: Values,
    pub arity: usize,
    /// Its curried type.
    pub ty: MlType,
}

impl<'a> Translator<'a> {
    /// How many curried arguments `function` takes; none if it is a thunk.
    pub fn arity(&self, function: Function) -> usize {
        let arity = |rules: &Match| self.program.matches[*rules].rules[0].pats.len();
        match &self.analysis.functions[function].body {
            Body::Clauses(chain) => chain.iter().map(arity).sum(),
            Body::Thunk(..) => 0,
        }
    }

    /// The instance of `function` at `ty`. `var` is its name, unless it is anonymous.
    pub fn known(&mut self, function: Function, var: Option<Var>, ty: MlType) -> Known {
        let group = &self.analysis.groups[self.analysis.group(function)];
        let outer = self.types.ancestor(self.frame.env, group.depth);
        let func = self.functions.uses.get(&(function, outer, ty)).copied().unwrap_or_else(|| {
            let env = self.instance_env(function, var.map(|var| (var, ty)));
            let func = self.instance(function, var, env, ty);
            self.functions.uses.insert((function, outer, ty), func);
            func
        });
        Known { func, captures: self.slots(&group.captures), arity: self.arity(function), ty }
    }

    fn instance_env(&mut self, function: Function, used: Option<(Var, MlType)>) -> Env {
        let depth = self.analysis.groups[self.analysis.group(function)].depth;
        let outer = self.types.ancestor(self.frame.env, depth);
        let params = self.analysis.functions[function].params;
        let used = used.filter(|_| !params.is_empty());
        self.types.instantiate(outer, params, used.map(|(var, ty)| (self.program.vars[var].ty, ty)))
    }

    fn instance(&mut self, function: Function, var: Option<Var>, env: Env, ty: MlType) -> FuncId {
        if let Some(&func) = self.functions.funcs.get(&(function, env)) {
            return func;
        }
        let (_, result) = self.signature(ty, self.arity(function));
        let span = std::mem::replace(&mut self.span, self.analysis.functions[function].span);
        let func = self.declare(self.name(var), Some(result));
        self.span = span;
        self.functions.funcs.insert((function, env), func);
        self.functions.pending.push_back((func, function, env, ty));
        func
    }

    fn name(&self, var: Option<Var>) -> Arc<str> {
        let outer = &self.out.funcs[self.frame.id].name;
        match var.map(|var| &self.program.vars[var]) {
            Some(typed::VarData { name, structure: Some(path), .. }) => {
                format!("{path}.{name}").into()
            }
            Some(data) => data.name.as_str().into(),
            None if outer.starts_with("fn in ") => outer.clone(),
            None => format!("fn in {outer}").into(),
        }
    }

    /// The types of the first `arity` arguments of a curried function, and of what they give.
    fn signature(&mut self, mut ty: MlType, arity: usize) -> (TypeList, Type) {
        let mut params = TypeList::new();
        for _ in 0..arity {
            let (param, result) = self.types.arrow(ty);
            params.push(self.lower(param));
            ty = result;
        }
        (params, self.lower(ty))
    }

    /// Translates the functions asked for so far, and those that they ask for. Says if there were any.
    pub fn define_pending(&mut self) -> bool {
        let any = !self.functions.pending.is_empty();
        while let Some((func, function, env, mut ty)) = self.functions.pending.pop_front() {
            let Body::Clauses(chain) = &self.analysis.functions[function].body else {
                unreachable!("thunks are translated at once")
            };
            let (params, _) = self.signature(ty, self.arity(function));
            self.define_lifted(func, function, env, &params, |this, mut args| {
                this.trace_entry(args, ty);
                for (index, &rules) in chain.iter().enumerate() {
                    let first = &this.program.matches[rules].rules[0];
                    let subject = |&arg| {
                        let param;
                        (param, ty) = this.types.arrow(ty);
                        Subject::whole(arg, param)
                    };
                    let taken = args.split_off(..first.pats.len()).expect("counted in the arity");
                    let subjects: Vec<_> = taken.iter().map(subject).collect();
                    if index + 1 < chain.len() {
                        this.destructure(&first.pats, &subjects, typed::Con::MATCH);
                    } else {
                        this.rules(rules, &subjects, None, Dest::Jump(Cont::RETURN));
                    }
                }
            });
        }
        any
    }

    /// Writes a function that takes the captures of `function` and then `params`.
    fn define_lifted(
        &mut self,
        func: FuncId,
        function: Function,
        env: Env,
        params: &[Type],
        body: impl FnOnce(&mut Self, &[Value]),
    ) {
        self.span = self.analysis.functions[function].span;
        if !self.is_within_limit() {
            return;
        }
        let group = self.analysis.group(function);
        let captures = &self.analysis.groups[group].captures;
        let mut types: TypeList = captures.iter().map(|&slot| self.slot_type(slot, env)).collect();
        types.extend_from_slice(params);
        self.define(func, env, &types, |this, values| {
            this.frame.locals.extend(captures.iter().copied().zip(values.iter().copied()));
            this.frame.pack = Some(group);
            body(this, &values[captures.len()..]);
        });
    }

    /// The value of one variable of a polymorphic binding at a type; with none, just matches its pattern.
    pub fn force(&mut self, function: Function, used: Option<(Var, MlType)>, dest: Dest) -> Value {
        let Body::Thunk(pat, expr) = self.analysis.functions[function].body else {
            unreachable!("only thunks are forced")
        };
        let (var, env) = (used.map(|used| used.0), self.instance_env(function, used));
        let result = self.lower(used.map_or(MlType::UNIT, |used| used.1));
        let thunk =
            self.functions.thunks.get(&(function, env, var)).copied().unwrap_or_else(|| {
                let (func, span) = (self.declare(self.name(var), Some(result)), self.span);
                let mut thunk = Thunk::Func(func);
                with_stack(|| {
                    self.define_lifted(func, function, env, &[], |this, _| {
                        this.val(pat, expr);
                        let value = var.map_or(Value::UNIT, |var| this.slot(Slot::Var(var)));
                        if value.constant().is_some() && this.program.is_inert(pat) {
                            thunk = Thunk::Constant(value);
                        }
                        this.jump(Cont::RETURN, &[value]);
                    })
                });
                self.span = span;
                self.functions.thunks.insert((function, env, var), thunk);
                thunk
            });
        match thunk {
            Thunk::Constant(value) => self.deliver(value, dest),
            Thunk::Func(func) => {
                let args =
                    self.slots(&self.analysis.groups[self.analysis.group(function)].captures);
                self.call(Callee::Func(func), args, result, dest)
            }
        }
    }

    /// A function that does what `operator` does in place.
    pub fn wrap(&mut self, operator: Operator<'a>, ty: MlType) -> Known {
        let stamp = match operator {
            Operator::Con(con) if self.analysis.is_stamped(con) => Some(Slot::Stamp(con)),
            _ => None,
        };
        let (captures, arity) = (self.slots(stamp.as_slice()), operator.arity());
        let func = self.functions.operators.get(&(operator, ty)).copied().unwrap_or_else(|| {
            let (mut params, result) = self.signature(ty, arity);
            params.insert_many(0, captures.iter().map(|&stamp| self.type_of(stamp)));
            // Every use shares it, so it has no position of its own.
            let span = std::mem::take(&mut self.span);
            let func = self.declare(operator.name(self.program).into(), Some(result));
            self.define(func, Env::TOP, &params, |this, values| {
                this.frame.locals.extend(stamp.map(|slot| (slot, values[0])));
                this.operate(operator, ty, &values[captures.len()..], Dest::Jump(Cont::RETURN));
            });
            self.span = span;
            self.functions.operators.insert((operator, ty), func);
            func
        });
        Known { func, captures, arity, ty }
    }

    /// Calls `known` if `args` are all that it takes, and otherwise makes a closure that awaits the rest.
    pub fn apply_known(&mut self, known: Known, args: &[Value], dest: Dest) -> Value {
        let Known { func, mut captures, arity, ty } = known;
        let (params, result) = self.signature(ty, args.len());
        captures.extend_from_slice(args);
        if args.len() == arity {
            return self.call(Callee::Func(func), captures, result, dest);
        }
        let mut types: TypeList = captures.iter().map(|&value| self.type_of(value)).collect();
        types.extend_from_slice(&self.signature(ty, arity).0[params.len()..]);
        let code = self.curried(func, &types, captures.len(), result);
        let closure = self.op(result, Op::Closure(code), &captures);
        self.deliver(closure, dest)
    }

    /// The code of a closure of type `ty` that holds the first `given` of the `params` of `func`.
    fn curried(&mut self, func: FuncId, params: &[Type], given: usize, ty: Type) -> FuncId {
        if given + 1 == params.len() {
            return func;
        }
        if let Some(&code) = self.functions.curried.get(&(func, given)) {
            return code;
        }
        let TypeKind::Func { results, .. } = &self.out.types[ty] else {
            unreachable!("a closure has a function type")
        };
        let result = results[0];
        let next = with_stack(|| self.curried(func, params, given + 1, result));
        // It only builds a closure, and every use shares it.
        let span = std::mem::take(&mut self.span);
        let code = self.declare(self.out.funcs[func].name.clone(), Some(result));
        self.define(code, Env::TOP, &params[..=given], |this, values| {
            let closure = this.op(result, Op::Closure(next), values);
            this.jump(Cont::RETURN, &[closure]);
        });
        self.span = span;
        self.functions.curried.insert((func, given), code);
        code
    }

    /// A closure that takes nothing and applies `thunk` to `()`.
    pub fn without_argument(&mut self, thunk: Value, result: Type) -> Value {
        let func = self.declare("resume".into(), Some(result));
        self.define(func, Env::TOP, &[self.type_of(thunk)], |this, values| {
            this.call_closure(values[0], Value::UNIT, Dest::Jump(Cont::RETURN));
        });
        let kind = TypeKind::Func { params: smallvec![], results: smallvec![result] };
        let ty = self.out.types.intern(kind);
        self.op(ty, Op::Closure(func), &[thunk])
    }
}
