//! Parses the body of a function.

use super::lex::{BRACES, Cursor, Kind, PARENS, Parsed, Token};
use super::parse::Parser;
use super::parse_value::case_bits;
use super::words::{CALLEES, MODES, PRIMS, field_of, meaning};
use crate::ir::*;
use crate::verify::Place;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// The names inside one function.
pub(super) struct Locals<'a> {
    func: FuncId,
    vars: Forward<'a, Var>,
    conts: Forward<'a, Cont>,
}

impl Locals<'_> {
    pub fn new(func: FuncId) -> Self {
        let conts = [("return", (Cont::RETURN, None)), ("raise", (Cont::RAISE, None))];
        Locals {
            func,
            vars: Forward(IndexMap::default()),
            conts: Forward(conts.into_iter().collect()),
        }
    }
}

/// Names that may be used before they are defined. Until then, each keeps its first use.
struct Forward<'a, T>(IndexMap<&'a str, (T, Option<Token<'a>>), FxBuildHasher>);

impl<'a, T: Copy> Forward<'a, T> {
    fn mention(&mut self, name: Token<'a>, make: impl FnOnce() -> T) -> T {
        self.0.entry(name.text).or_insert_with(|| (make(), Some(name))).0
    }

    fn define(&mut self, name: Token<'a>, make: impl FnOnce() -> T) -> Parsed<T> {
        let id = self.mention(name, make);
        let first_use = self.0[name.text].1.take();
        first_use.map(|_| id).ok_or_else(|| name.error(format!("`{}` is defined twice", name.text)))
    }

    fn check_defined(&self) -> Parsed<()> {
        match self.0.values().find_map(|entry| entry.1) {
            Some(name) => Err(name.error(format!("`{}` is not defined", name.text))),
            None => Ok(()),
        }
    }
}

pub(super) fn position(func: &mut Func, cursor: &mut Cursor) -> Parsed<Pos> {
    let mut chain = Vec::new();
    while cursor.eat("@") {
        let source = cursor.index()?;
        cursor.expect(":")?;
        chain.push(Pos::at(
            source,
            if cursor.eat("*") { Pos::SEVERAL_LINES } else { cursor.index()? },
        ));
    }
    let called = |caller, pos| Pos { caller: func.places.push(caller).into(), ..pos };
    Ok(chain.into_iter().rev().reduce(called).unwrap_or_default())
}

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, locals: Locals<'a>, mut cursor: Cursor<'a>) -> Parsed<()> {
        let (mut body, cursor) = (Body { parser: self, locals }, &mut cursor);
        cursor.expect("{")?;
        body.terms(Cont::ENTRY, cursor)?;
        while !cursor.eat("}") {
            let cont = body.label(cursor)?;
            body.terms(cont, cursor)?;
        }
        body.locals.vars.check_defined()?;
        body.locals.conts.check_defined()?;
        cursor.finish()
    }

    /// `name: type`
    pub(super) fn binding(
        &mut self,
        locals: &mut Locals<'a>,
        cursor: &mut Cursor<'a>,
    ) -> Parsed<Var> {
        let name = cursor.take(Kind::Name, "a variable")?;
        self.check_unused(name)?;
        cursor.expect(":")?;
        let ty = self.ty(cursor)?;
        let vars = &mut self.program.funcs[locals.func].vars;
        let var = locals.vars.define(name, || vars.push(ty))?;
        vars[var] = ty;
        Ok(var)
    }
}

struct Body<'p, 'a> {
    parser: &'p mut Parser<'a>,
    locals: Locals<'a>,
}

impl<'a> Body<'_, 'a> {
    fn label(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Cont> {
        let name = cursor.take(Kind::Name, "a continuation or `}`")?;
        let params = match cursor.peek().text {
            "(" => cursor.list(PARENS, |cursor| self.parser.binding(&mut self.locals, cursor))?,
            _ => Vars::new(),
        };
        cursor.expect(":")?;
        let func = &mut self.parser.program.funcs[self.locals.func];
        let cont = self.locals.conts.define(name, || func.add_cont([]))?;
        func.conts[cont].params = params;
        self.parser.places.insert(Place { func: self.locals.func, cont, term: None }, name);
        Ok(cont)
    }

    fn terms(&mut self, cont: Cont, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let func = self.locals.func;
        let mut stmts = Vec::new();
        let exit = loop {
            self.parser.places.insert(Place { func, cont, term: Some(stmts.len()) }, cursor.peek());
            let var = if cursor.ahead(1).text == ":" {
                let var = self.parser.binding(&mut self.locals, cursor)?;
                cursor.expect("=")?;
                Some(var)
            } else if let Some(exit) = self.exit(cursor)? {
                break exit;
            } else {
                None
            };
            stmts.push(self.stmt(var, cursor)?);
        };
        let func = &mut self.parser.program.funcs[func];
        let pos = position(func, cursor)?;
        let data = &mut func.conts[cont];
        (data.stmts, data.exit, data.pos) = (stmts, exit, pos);
        Ok(())
    }

    fn value(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Value> {
        let token = cursor.peek();
        if token.kind != Kind::Name || self.parser.names_constant(token.text) {
            return self.parser.constant(cursor).map(Value::from);
        }
        let vars = &mut self.parser.program.funcs[self.locals.func].vars;
        Ok(self.locals.vars.mention(cursor.advance(), || vars.push(Type::UNIT)).into())
    }

    fn args(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Values> {
        cursor.list(PARENS, |cursor| self.value(cursor))
    }

    fn cont(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Cont> {
        let func = &mut self.parser.program.funcs[self.locals.func];
        let name = cursor.take(Kind::Name, "a continuation")?;
        Ok(self.locals.conts.mention(name, || func.add_cont([])))
    }

    fn stmt(&mut self, var: Option<Var>, cursor: &mut Cursor<'a>) -> Parsed<Stmt> {
        let name = cursor.take(Kind::Name, "an operation or an exit")?;
        let Parser { cons, funcs, globals, .. } = &*self.parser;
        let op = match name.text {
            "tuple" => Op::Tuple,
            "select" => Op::Select(cursor.index()?),
            "construct" => Op::Construct(cons.read(cursor)?),
            "field" => Op::Field(cons.read(cursor)?, cursor.index()?),
            "fill" => Op::Fill(cons.read(cursor)?, cursor.index()?),
            "closure" => Op::Closure(funcs.read(cursor)?),
            "get_global" => Op::GetGlobal(globals.read(cursor)?),
            "set_global" => Op::SetGlobal(globals.read(cursor)?),
            "raising" => {
                let func = &mut self.parser.program.funcs[self.locals.func];
                let pos = position(func, cursor)?;
                Op::Prim(Prim::Raising(func.places.push(pos)))
            }
            "address" => return self.import(var, Prim::Address, cursor),
            "import" => return self.import(var, Prim::Import, cursor),
            word => {
                let unknown = || name.error(format!("there is no operation `{word}`"));
                let mut prim = meaning(PRIMS, word).ok_or_else(unknown)?;
                if let Some(field) = field_of(&mut prim)
                    && cursor.peek().kind == Kind::Number
                {
                    *field = cursor.index()?;
                }
                Op::Prim(prim)
            }
        };
        Ok(Stmt { var, op, args: self.args(cursor)? })
    }

    fn import(
        &mut self,
        var: Option<Var>,
        prim: fn(ImportId) -> Prim,
        cursor: &mut Cursor<'a>,
    ) -> Parsed<Stmt> {
        let symbol = if cursor.eat("*") { None } else { Some(cursor.string()?) };
        let mode = MODES.iter().find(|mode| cursor.eat(mode.0));
        let mode = mode.map_or(ImportMode::Plain, |mode| mode.1);
        let clause = cursor.peek();
        let indices: Vec<usize> = if cursor.eat("signed") {
            cursor.list(PARENS, Cursor::index::<usize>)?
        } else {
            Vec::new()
        };
        let args = self.args(cursor)?;
        let mut signed = vec![false; args.len()];
        for index in indices {
            let missing = || clause.error(format!("there is no argument {index}"));
            *signed.get_mut(index).ok_or_else(missing)? = true;
        }
        let Parser { imports, program, .. } = &mut *self.parser;
        let entry = imports.entry(Import { symbol, mode, signed });
        let id = *entry.or_insert_with_key(|import| program.imports.push(import.clone()));
        Ok(Stmt { var, op: Op::Prim(prim(id)), args })
    }

    /// `None` if the next word does not start an exit.
    fn exit(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Option<Exit>> {
        let word = cursor.peek().text;
        Ok(Some(if cursor.eat("jump") || word == "return" || word == "raise" {
            Exit::Jump { to: self.cont(cursor)?, args: self.args(cursor)? }
        } else if cursor.eat("switch") {
            self.switch(cursor)?
        } else if word == "call" || meaning(CALLEES, word).is_some() {
            Exit::Call {
                call: self.call(cursor)?,
                ret: self.clause("ret", Cont::RETURN, cursor)?,
                exn: self.clause("exn", Cont::RAISE, cursor)?,
            }
        } else if cursor.eat("fork") {
            let left = self.call(cursor)?;
            cursor.expect(",")?;
            Exit::Fork(Box::new(Fork {
                left,
                right: self.call(cursor)?,
                unstolen: self.clause("unstolen", Cont::RETURN, cursor)?,
                joined: self.clause("joined", Cont::RETURN, cursor)?,
                exn: self.clause("exn", Cont::RAISE, cursor)?,
            }))
        } else if cursor.eat("unreachable") {
            Exit::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn switch(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Exit> {
        let on = self.value(cursor)?;
        let mut default = None;
        let cases: Vec<_> = cursor.list(BRACES, |cursor| {
            let case = if default.is_some() {
                return cursor.expected("`}` after the default");
            } else if cursor.eat("_") {
                None
            } else if cursor.peek().kind == Kind::Number {
                Some(Case::Int(case_bits(cursor.advance())?))
            } else {
                Some(Case::Con(self.parser.cons.read(cursor)?))
            };
            cursor.expect("=>")?;
            let to = self.cont(cursor)?;
            default = case.is_none().then_some(to);
            Ok(case.map(|case| (case, to)))
        })?;
        Ok(Exit::Switch { on, cases: cases.into_iter().flatten().collect(), default })
    }

    fn call(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Call> {
        let callee = match CALLEES.iter().find(|callee| cursor.eat(callee.0)) {
            Some(callee) => callee.1,
            None => {
                cursor.expect("call")?;
                Callee::Func(self.parser.funcs.read(cursor)?)
            }
        };
        Ok(Call { callee, args: self.args(cursor)? })
    }

    fn clause(&mut self, role: &str, usual: Cont, cursor: &mut Cursor<'a>) -> Parsed<Cont> {
        // A word that no name follows is the label of the next continuation.
        let present = cursor.ahead(1).kind == Kind::Name && cursor.eat(role);
        if present { self.cont(cursor) } else { Ok(usual) }
    }
}
