//! Checks the rules that [`crate::ir`] states, on whatever `main` and `on_exhausted` reach.

mod func;
mod prim;
mod rules;
#[cfg(test)]
mod tests;

use crate::ir::*;
use crate::text;
use cranelift_entity::EntitySet;
use rayon::prelude::*;
use rules::{Rules, require};
use std::fmt;

/// A statement or an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub func: FuncId,
    pub cont: Cont,
    /// Indexes the statements; one past them is the exit. `None` is the continuation's header.
    pub term: Option<usize>,
}

impl Place {
    pub(crate) fn header(func: FuncId) -> Place {
        Place { func, cont: Cont::ENTRY, term: None }
    }
}

/// The first broken rule. `Debug` adds the text around the place, for failing tests and bug reports.
pub struct VerifyError {
    pub place: Place,
    pub message: String,
    /// The place, in the names of the text form.
    description: String,
    excerpt: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.description, self.message)
    }
}

impl fmt::Debug for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}\n{}", self.excerpt)
    }
}

impl std::error::Error for VerifyError {}

type Fault = (Place, String);

pub fn verify(program: &Program) -> Result<(), VerifyError> {
    check_program(program).map_err(|(place, message)| {
        let (description, excerpt) = text::describe(program, place);
        VerifyError { place, message, description, excerpt }
    })
}

fn check_program(program: &Program) -> Result<(), Fault> {
    let mut walk = Walk {
        rules: Rules { program },
        funcs: Vec::new(),
        seen_funcs: EntitySet::new(),
        seen_consts: EntitySet::new(),
        set_globals: EntitySet::new(),
    };
    for root in program.roots() {
        walk.root(root).map_err(|message| (Place::header(root), message))?;
    }
    let mut next = 0;
    while let Some(&func) = walk.funcs.get(next) {
        walk.func(func)?;
        next += 1;
    }
    let listed = listed_cons(&program.types);
    let check = |&func| func::check(program, &listed, func).err();
    walk.funcs.par_iter().find_map_first(check).map_or(Ok(()), Err)
}

fn listed_cons(types: &Types) -> EntitySet<Con> {
    let mut listed = EntitySet::new();
    for &con in types.datas.values().flat_map(|data| &data.cons) {
        listed.insert(con);
    }
    listed
}

/// Finds the reachable functions, and checks the rules that span them.
struct Walk<'a> {
    rules: Rules<'a>,
    funcs: Vec<FuncId>,
    seen_funcs: EntitySet<FuncId>,
    seen_consts: EntitySet<Const>,
    set_globals: EntitySet<Global>,
}

impl Walk<'_> {
    fn root(&mut self, func: FuncId) -> Result<(), String> {
        let program = self.rules.program;
        let exn = &program.types[program.exn];
        require!(matches!(exn, TypeKind::Data(_)), "the type of exceptions is not a datatype");
        let takes_nothing = program.funcs[func].params().is_empty();
        require!(takes_nothing, "`main` and `on_exhausted` take no parameters");
        if self.seen_funcs.insert(func) {
            self.funcs.push(func);
        }
        Ok(())
    }

    fn func(&mut self, func: FuncId) -> Result<(), Fault> {
        let body = &self.rules.program.funcs[func];
        for cont in body.reverse_postorder() {
            let ContData { stmts, exit, .. } = &body.conts[cont];
            let at = |term| move |message| (Place { func, cont, term: Some(term) }, message);
            for (index, stmt) in stmts.iter().enumerate() {
                self.stmt(stmt).map_err(at(index))?;
            }
            self.exit(exit).map_err(at(stmts.len()))?;
        }
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        match stmt.op {
            Op::Closure(func) => self.mention(func)?,
            Op::SetGlobal(global) => {
                require!(self.set_globals.insert(global), "this global is set in two places");
            }
            _ => {}
        }
        stmt.args.iter().try_for_each(|&arg| self.value(arg))
    }

    fn exit(&mut self, exit: &Exit) -> Result<(), String> {
        for call in exit.calls() {
            if let Callee::Func(func) = call.callee {
                self.mention(func)?;
            }
        }
        exit.values().try_for_each(|value| self.value(value))
    }

    fn mention(&mut self, func: FuncId) -> Result<(), String> {
        let Some(Func { name, top_level, .. }) = self.rules.program.funcs.get(func) else {
            return Err(format!("there is no function {func}"));
        };
        if self.seen_funcs.insert(func) {
            self.funcs.push(func);
        } else {
            require!(!top_level, "the top-level function `{name}` is named in two places");
        }
        Ok(())
    }

    fn value(&mut self, value: Value) -> Result<(), String> {
        let mut pending: smallvec::SmallVec<[Const; 8]> = value.constant().into_iter().collect();
        while let Some(constant) = pending.pop() {
            if !self.seen_consts.insert(constant) {
                continue;
            }
            match &self.rules.program.consts[constant] {
                ConstKind::Tuple(parts) | ConstKind::Construct(_, parts) => {
                    pending.extend_from_slice(parts);
                }
                ConstKind::Closure(func, parts) => {
                    self.mention(*func)?;
                    pending.extend_from_slice(parts);
                }
                _ => {}
            }
            self.rules.constant(constant).map_err(|why| format!("in a constant, {why}"))?;
        }
        Ok(())
    }
}
