//! Checks one function: scopes, and the types of its statements and exits.

use super::rules::{Rules, param_types, require};
use super::{Fault, Place};
use crate::analysis::Cfg;
use crate::eval::truncate;
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};

pub(super) fn check(program: &Program, listed: &EntitySet<Con>, id: FuncId) -> Result<(), Fault> {
    let func = &program.funcs[id];
    let cfg = Cfg::of(func);
    let homes = SecondaryMap::with_capacity(func.vars.len());
    let mut checker =
        Checker { rules: Rules { program }, listed, func, cfg: &cfg, homes, cont: Cont::ENTRY };
    // Dominators come first in this order, so a definition in scope has always been seen.
    for &cont in &cfg.order {
        let data = &func.conts[cont];
        let at = |term| move |message| (Place { func: id, cont, term }, message);
        checker.cont = cont;
        checker.header(data).map_err(at(None))?;
        for (index, stmt) in data.stmts.iter().enumerate() {
            checker.stmt(stmt).map_err(at(Some(index)))?;
        }
        checker.exit(data).map_err(at(Some(data.stmts.len())))?;
    }
    Ok(())
}

struct Checker<'a> {
    rules: Rules<'a>,
    listed: &'a EntitySet<Con>,
    func: &'a Func,
    cfg: &'a Cfg,
    /// Where each variable seen so far is defined.
    homes: SecondaryMap<Var, Option<Cont>>,
    cont: Cont,
}

impl Checker<'_> {
    fn header(&mut self, data: &ContData) -> Result<(), String> {
        if self.cont == Cont::ENTRY {
            self.pos(self.func.pos)?;
            for (place, &pos) in &self.func.places {
                self.pos(pos)?;
                let is_ordered =
                    pos.caller.expand().is_none_or(|caller| caller.as_u32() < place.as_u32());
                require!(is_ordered, "a place comes before its caller");
            }
        }
        data.params.iter().try_for_each(|&var| self.define(var).map(drop))
    }

    fn pos(&self, pos: Pos) -> Result<(), String> {
        let known = (pos.source as usize) < self.rules.program.sources.len();
        require!(pos.line == 0 || known, "there is no file {}", pos.source);
        pos.caller.expand().map_or(Ok(()), |caller| self.place(caller))
    }

    fn place(&self, place: PlaceId) -> Result<(), String> {
        require!(self.func.places.is_valid(place), "the function has no place {place}");
        Ok(())
    }

    fn define(&mut self, var: Var) -> Result<Type, String> {
        require!(self.func.vars.is_valid(var), "a variable has no type");
        require!(self.homes[var].replace(self.cont).is_none(), "a variable is defined twice");
        Ok(self.func.vars[var])
    }

    fn types(&self, values: &[Value]) -> Result<TypeList, String> {
        let consts = &self.rules.program.consts;
        let ty = |(index, value): (usize, &Value)| match (value.var(), value.constant()) {
            (Some(var), _)
                if self.homes[var].is_some_and(|home| self.cfg.dominates(home, self.cont)) =>
            {
                Ok(self.func.vars[var])
            }
            (_, Some(constant)) => {
                if let ConstKind::Construct(con, _) = consts[constant] {
                    self.con(con)?;
                }
                Ok(consts.ty(constant))
            }
            _ => Err(format!("operand {} is not defined on every path to here", index + 1)),
        };
        values.iter().enumerate().map(ty).collect()
    }

    fn con(&self, con: Con) -> Result<Type, String> {
        let ConDef { name, ty, .. } = &self.rules.program.types.cons[con];
        require!(self.listed.contains(con), "its datatype does not list the constructor `{name}`");
        Ok(*ty)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        let args = self.types(&stmt.args)?;
        let result = stmt.var.map(|var| self.define(var)).transpose()?;
        if let Op::Construct(con) | Op::Field(con, _) | Op::Fill(con, _) = stmt.op {
            self.con(con)?;
        }
        stmt.raising().map(|place| self.place(place)).transpose()?;
        self.rules.op(stmt.op, &args, result)
    }

    fn exit(&self, data: &ContData) -> Result<(), String> {
        self.pos(data.pos)?;
        let reenters = data.exit.successors().any(|next| next == Cont::ENTRY);
        require!(!reenters, "an exit cannot name the function's entry");
        let exception = [self.rules.program.exn];
        match &data.exit {
            Exit::Jump { to, args } => {
                self.rules.same("the arguments", &self.takes(*to), &self.types(args)?)
            }
            Exit::Switch { on, cases, .. } => {
                let plain = |to: Cont| to.is_local() && self.func.conts[to].params.is_empty();
                let all_plain = data.exit.successors().all(plain);
                require!(all_plain, "the targets of a switch are local and take no parameters");
                self.cases(self.types(&[*on])?[0], cases)
            }
            Exit::Call { ret: Cont::RAISE, .. } | Exit::Call { exn: Cont::RETURN, .. } => {
                Err("a call cannot return to `raise` or raise to `return`".to_owned())
            }
            Exit::Call { call, ret, exn } => {
                if let Some(results) = self.rules.call(call.callee, &self.types(&call.args)?)? {
                    self.receives("ret", *ret, results)?;
                }
                self.receives("exn", *exn, &exception)
            }
            Exit::Fork(fork) => {
                let (left, right) = (self.branch(&fork.left)?, self.branch(&fork.right)?);
                self.receives("unstolen", fork.unstolen, left)?;
                self.receives("joined", fork.joined, &[left, right].concat())?;
                self.receives("exn", fork.exn, &exception)
            }
            Exit::Unreachable => Ok(()),
        }
    }

    fn takes(&self, cont: Cont) -> TypeList {
        match cont {
            Cont::RETURN => self.func.results.clone(),
            Cont::RAISE => smallvec![self.rules.program.exn],
            _ => param_types(self.func, cont),
        }
    }

    fn receives(&self, role: &str, cont: Cont, given: &[Type]) -> Result<(), String> {
        let takes = self.takes(cont);
        require!(
            *takes == *given,
            "the `{role}` continuation takes {}, but is given {}",
            self.rules.show(&takes),
            self.rules.show(given)
        );
        Ok(())
    }

    fn branch(&self, call: &Call) -> Result<&[Type], String> {
        let results = self.rules.call(call.callee, &self.types(&call.args)?)?;
        let results = results.filter(|_| call.callee != Callee::Capture);
        results.ok_or_else(|| "a branch of a fork calls a function or a closure".to_owned())
    }

    fn cases(&self, ty: Type, cases: &[(Case, Cont)]) -> Result<(), String> {
        let kind = self.rules.kind(ty);
        let switchable = matches!(kind, TypeKind::Int(_) | TypeKind::Data(_));
        require!(switchable, "a switch cannot be on {}", self.rules.show(&[ty]));
        for (index, (case, _)) in cases.iter().enumerate() {
            let fits = match (*case, kind) {
                (Case::Con(con), _) => self.con(con)? == ty,
                (Case::Int(bits), &TypeKind::Int(width)) => truncate(bits, width) == bits,
                _ => false,
            };
            require!(fits, "case {} is not a value of {}", index + 1, self.rules.show(&[ty]));
        }
        let mut sorted: SmallVec<[Case; 8]> = cases.iter().map(|case| case.0).collect();
        sorted.sort_unstable();
        require!(sorted.is_sorted_by(|a, b| a < b), "a case appears twice");
        Ok(())
    }
}
