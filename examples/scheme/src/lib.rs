//! A small Scheme on weft's back end: integers, booleans, pairs, closures, `call/cc` and a parallel pair.
//!
//! The types and primitives are CPS text, in `prelude.cps`. This file adds the user's code to that program
//! through the Rust API. Every value has the one datatype `value`, and a procedure takes a list.

mod read;

use anyhow::{Context, Result, bail};
use read::Form::{self, Atom, List};
use std::collections::HashMap;
use weft_cps::ir::*;

pub fn compile(source: &str) -> Result<Program> {
    let forms = read::read(source)?;
    let mut compiler = Compiler::new();
    let (mut definitions, mut expressions) = (Vec::new(), Vec::new());
    // Every name is declared before any body is written, so definitions can be mutually recursive.
    for form in &forms {
        if let List(items) = form
            && let [Atom("define"), List(header), body] = &items[..]
            && let [Atom(name), params @ ..] = &header[..]
        {
            let func = compiler.declare(name);
            compiler.procedures.insert(name.to_string(), func);
            definitions.push((func, params, body));
        } else {
            expressions.push(form);
        }
    }
    for (func, params, body) in definitions {
        compiler.define(func, &[], params, body)?;
    }
    for form in expressions {
        let value = compiler.value(form)?;
        compiler.call("%print", &[value]);
    }
    compiler.exit(Exit::Jump { to: Cont::RETURN, args: Values::new() });
    weft_cps::verify(&compiler.program).expect("the compiler writes well-typed CPS");
    Ok(compiler.program)
}

struct Compiler<'a> {
    program: Program,
    value: Type,
    /// The type of a procedure's closure.
    code: Type,
    prelude: HashMap<String, FuncId>,
    procedures: HashMap<String, FuncId>,
    /// Where the next statement goes, and the variables in scope there, innermost last.
    func: FuncId,
    at: Cont,
    scope: Vec<(&'a str, Value)>,
}

impl<'a> Compiler<'a> {
    /// Starts in the prelude's empty `%program`, which `main` calls.
    fn new() -> Self {
        let program = weft_cps::text::parse(include_str!("prelude.cps")).expect("a valid prelude");
        let prelude: HashMap<_, _> =
            program.funcs.iter().map(|(id, func)| (func.name.to_string(), id)).collect();
        let mut procedures = prelude.clone();
        procedures.retain(|name, &mut id| {
            !name.starts_with('%') && id != program.main && id != program.on_exhausted
        });
        let (value, code) =
            (program.funcs[prelude["list"]].results[0], program.closure_type(prelude["list"], 0));
        let (func, at, scope) = (prelude["%program"], Cont::ENTRY, Vec::new());
        Compiler { program, value, code, prelude, procedures, func, at, scope }
    }

    fn declare(&mut self, name: &str) -> FuncId {
        let results = TypeList::from_slice(&[self.value]);
        self.program.funcs.push(Func::new(name.into(), Pos::default(), results))
    }

    /// A CPS function is closed, so what it captures comes first among its parameters.
    fn define(
        &mut self,
        func: FuncId,
        captures: &[&'a str],
        params: &[Form<'a>],
        body: &Form<'a>,
    ) -> Result<()> {
        let outer = (self.func, self.at, std::mem::take(&mut self.scope));
        (self.func, self.at) = (func, Cont::ENTRY);
        self.scope = captures.iter().map(|&name| (name, self.add_param())).collect();
        let mut args = self.add_param();
        for param in params {
            let Atom(name) = param else { bail!("a parameter must be a name") };
            let arg = self.call("%head", &[args]);
            self.scope.push((name, arg));
            args = self.call("%tail", &[args]);
        }
        self.call("%no_more", &[args]);
        self.deliver(body, Cont::RETURN)?;
        (self.func, self.at, self.scope) = outer;
        Ok(())
    }

    /// Passes the value of `form` to `to`. A call that is given `Cont::RETURN` is a tail call.
    fn deliver(&mut self, form: &Form<'a>, to: Cont) -> Result<()> {
        let items = match form {
            Atom(atom) => return self.atom(atom).map(|value| self.jump(to, value)),
            List(items) => &items[..],
        };
        match items {
            [Atom("lambda"), List(params), body] => {
                let closure = self.lambda(params, body)?;
                self.jump(to, closure);
            }
            [Atom("if"), test, yes, no] => {
                let test = self.value(test)?;
                let test = self.call("%is_true", &[test]);
                let arms = [(); 2].map(|()| self.program.funcs[self.func].add_cont([]));
                self.exit(Exit::branch(test, arms[0], arms[1]));
                for (arm, form) in arms.into_iter().zip([yes, no]) {
                    self.at = arm;
                    self.deliver(form, to)?;
                }
            }
            [Atom("let"), List(bindings), body] => {
                let mut bound = Vec::new();
                for binding in bindings {
                    let List(binding) = binding else { bail!("`let` binds (NAME VALUE) lists") };
                    let [Atom(name), form] = &binding[..] else { bail!("`let` binds one name") };
                    bound.push((*name, self.value(form)?));
                }
                let outer = self.scope.len();
                self.scope.extend(bound);
                self.deliver(body, to)?;
                self.scope.truncate(outer);
            }
            [Atom("begin"), effects @ .., last] => {
                effects.iter().try_for_each(|form| self.value(form).map(drop))?;
                self.deliver(last, to)?;
            }
            [Atom("par"), left, right] => {
                let thunks = [self.lambda(&[], left)?, self.lambda(&[], right)?];
                self.call_to("%par", &thunks, to);
            }
            [Atom(keyword @ ("lambda" | "if" | "let" | "begin" | "par" | "define")), ..] => {
                bail!("this `{keyword}` is malformed or misplaced")
            }
            [procedure, args @ ..] => {
                let procedure = self.value(procedure)?;
                let args = args.iter().map(|arg| self.value(arg)).collect::<Result<Vec<_>>>()?;
                let nil = self.construct("Nil", &[]);
                let list =
                    args.iter().rfold(nil, |rest, &arg| self.construct("Pair", &[arg, rest]));
                self.call_to("%apply", &[procedure, list], to);
            }
            [] => bail!("`()` is not an expression; write `(list)`"),
        }
        Ok(())
    }

    /// Goes on in a new continuation that takes the value of `form`.
    fn value(&mut self, form: &Form<'a>) -> Result<Value> {
        let next = self.program.funcs[self.func].add_cont([self.value]);
        self.deliver(form, next)?;
        Ok(self.enter(next))
    }

    fn atom(&mut self, atom: &str) -> Result<Value> {
        if let Ok(number) = atom.parse::<i64>() {
            let number = self.program.consts.bits(Type::I64, number as u64);
            Ok(self.construct("Int", &[number]))
        } else if let "#t" | "#f" = atom {
            Ok(self.construct("Bool", &[(atom == "#t").into()]))
        } else if let Some(&(_, value)) = self.scope.iter().rfind(|(name, _)| *name == atom) {
            Ok(value)
        } else {
            let func = self.procedures.get(atom).with_context(|| format!("`{atom}` is unbound"))?;
            Ok(self.procedure(*func, &[]))
        }
    }

    fn lambda(&mut self, params: &[Form<'a>], body: &Form<'a>) -> Result<Value> {
        let used = self.scope.iter().copied().filter(|(name, _)| body.mentions(name));
        let (names, values): (Vec<_>, Vec<_>) = used.unzip();
        let func = self.declare("lambda");
        self.define(func, &names, params, body)?;
        Ok(self.procedure(func, &values))
    }

    fn procedure(&mut self, func: FuncId, captures: &[Value]) -> Value {
        let closure = self.bind(self.code, Op::Closure(func), captures);
        self.construct("Procedure", &[closure])
    }

    fn construct(&mut self, name: &str, fields: &[Value]) -> Value {
        let types = &self.program.types;
        let con = types.cons_of(self.value).iter().find(|&&con| types.cons[con].name == name);
        self.bind(self.value, Op::Construct(*con.expect("the prelude declares it")), fields)
    }

    /// Calls a function of the prelude, and goes on with its one result.
    fn call(&mut self, name: &str, args: &[Value]) -> Value {
        let results = self.program.funcs[self.prelude[name]].results.clone();
        let next = self.program.funcs[self.func].add_cont(results);
        self.call_to(name, args, next);
        self.enter(next)
    }

    fn call_to(&mut self, name: &str, args: &[Value], ret: Cont) {
        let call = Call { callee: Callee::Func(self.prelude[name]), args: args.into() };
        self.exit(Exit::Call { call, ret, exn: Cont::RAISE });
    }

    fn add_param(&mut self) -> Value {
        let func = &mut self.program.funcs[self.func];
        let param = func.vars.push(self.value);
        func.conts[Cont::ENTRY].params.push(param);
        param.into()
    }

    fn bind(&mut self, ty: Type, op: Op, args: &[Value]) -> Value {
        self.program.funcs[self.func].bind(self.at, ty, op, args.into())
    }

    fn enter(&mut self, cont: Cont) -> Value {
        self.at = cont;
        self.program.funcs[self.func].conts[cont].params[0].into()
    }

    fn jump(&mut self, to: Cont, value: Value) {
        self.exit(Exit::Jump { to, args: Values::from_slice(&[value]) });
    }

    fn exit(&mut self, exit: Exit) {
        self.program.funcs[self.func].conts[self.at].exit = exit;
    }
}
