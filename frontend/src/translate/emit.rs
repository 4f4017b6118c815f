//! Writing terms into the current function.

use super::Translator;
use super::captures::{Group, Slot};
use super::types::{Env, MlType};
use crate::typed::{self, Expr};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::sync::Arc;
use weft_cps::ir::*;

/// What a function counts for in the size of the output, apart from its terms.
const FUNCTION_SIZE: usize = 8;

/// Where the value of an expression goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Dest {
    /// To the caller, who goes on writing where the expression ends. With the other destinations the
    /// current continuation is finished, and the `Value` given back means nothing.
    Here,
    Jump(Cont),
    /// To the first if it is true, else to the second.
    Branch(Cont, Cont),
}

pub struct Frame {
    pub id: FuncId,
    pub at: Cont,
    pub handler: Cont,
    pub env: Env,
    pub locals: FxHashMap<Slot, Value>,
    /// The group whose pack holds the slots that are not in `locals`.
    pub pack: Option<Group>,
    /// What jumps and switches have named so far.
    targeted: EntitySet<Cont>,
    raises: FxHashMap<(Cont, typed::Con, Pos), Cont>,
}

impl Frame {
    pub fn new(id: FuncId, env: Env) -> Frame {
        Frame {
            id,
            at: Cont::ENTRY,
            handler: Cont::RAISE,
            env,
            locals: FxHashMap::default(),
            pack: None,
            targeted: EntitySet::new(),
            raises: FxHashMap::default(),
        }
    }
}

impl Translator<'_> {
    pub fn func(&mut self) -> &mut Func {
        &mut self.out.funcs[self.frame.id]
    }

    /// Adds an empty function.
    pub fn declare(&mut self, name: Arc<str>, result: Option<Type>) -> FuncId {
        self.size += FUNCTION_SIZE;
        let pos = self.start_of(self.out.funcs.next_key(), &name);
        self.out.funcs.push(Func::new(name, pos, result.into_iter().collect()))
    }

    /// Writes the body of an empty function, and then returns to the current one.
    pub fn define<R>(
        &mut self,
        id: FuncId,
        env: Env,
        params: &[Type],
        body: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let (outer, span) = (std::mem::replace(&mut self.frame, Frame::new(id, env)), self.span);
        let func = self.func();
        func.conts[Cont::ENTRY].params = params.iter().map(|&ty| func.vars.push(ty)).collect();
        let params: Values = func.params().iter().map(|&var| var.into()).collect();
        let result = body(self, &params);
        self.size += self.func().vars.len() + self.func().conts.len();
        (self.frame, self.span) = (outer, span);
        result
    }

    pub fn ml_type(&mut self, expr: Expr) -> MlType {
        self.types.ground(self.frame.env, self.program.exprs[expr].ty)
    }

    pub fn lower(&mut self, ty: MlType) -> Type {
        self.types.lower(ty, &mut self.out.types)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.out.consts.type_of(&self.out.funcs[self.frame.id], value)
    }

    pub fn constant(&self, value: Value) -> Option<&ConstKind> {
        value.constant().map(|constant| &self.out.consts[constant])
    }

    pub fn new_cont(&mut self, params: &[Type]) -> Cont {
        self.func().add_cont(params.iter().copied())
    }

    /// Goes on in `cont`, and gives its first parameter.
    pub fn enter(&mut self, cont: Cont) -> Value {
        self.frame.at = cont;
        self.func().conts[cont].params[0].into()
    }

    /// Goes on in `cont`, and says whether any jump or switch leads there.
    pub fn enter_if_reached(&mut self, cont: Cont) -> bool {
        self.frame.at = cont;
        self.frame.targeted.contains(cont)
    }

    /// A new continuation that `body` fills, away from the current one.
    pub fn aside(&mut self, body: impl FnOnce(&mut Self)) -> Cont {
        let cont = self.new_cont(&[]);
        let at = std::mem::replace(&mut self.frame.at, cont);
        body(self);
        self.frame.at = at;
        cont
    }

    /// An operation that gives a value. Objects made of constants are constants.
    pub fn op(&mut self, ty: Type, op: Op, args: &[Value]) -> Value {
        let fields = || args.iter().map(|arg| arg.constant()).collect::<Option<Box<[_]>>>();
        let object = match op {
            Op::Tuple => fields().map(ConstKind::Tuple),
            Op::Construct(con) => fields().map(|fields| ConstKind::Construct(con, fields)),
            Op::Closure(func) => fields().map(|fields| ConstKind::Closure(func, fields)),
            Op::Select(index) if let Some(ConstKind::Tuple(fields)) = self.constant(args[0]) => {
                return fields[index as usize].into();
            }
            _ => None,
        };
        let at = self.frame.at;
        match object {
            Some(object) => self.out.consts.intern(ty, object).into(),
            None => self.func().bind(at, ty, op, args.into()),
        }
    }

    pub fn prim(&mut self, ty: Type, prim: Prim, args: &[Value]) -> Value {
        let prim = self.in_current_mode(prim, ty).unwrap_or(prim);
        self.op(ty, Op::Prim(prim), args)
    }

    /// An operation that gives no value, where ML gives `()`.
    pub fn perform(&mut self, prim: Prim, args: &[Value]) -> Value {
        let at = self.frame.at;
        self.func().perform(at, Op::Prim(prim), args.into());
        Value::UNIT
    }

    pub fn tuple(&mut self, fields: &[Value]) -> Value {
        let kind = TypeKind::Tuple(fields.iter().map(|&field| self.type_of(field)).collect());
        let ty = self.out.types.intern(kind);
        self.op(ty, Op::Tuple, fields)
    }

    pub fn select(&mut self, tuple: Value, index: u32) -> Value {
        let ty = self.out.types.fields(self.type_of(tuple))[index as usize];
        self.op(ty, Op::Select(index), &[tuple])
    }

    pub fn choose(&mut self, test: Value, yes: Value, no: Value) -> Value {
        match test {
            Value::TRUE => yes,
            Value::FALSE => no,
            _ => self.prim(self.type_of(yes), Prim::Choose, &[test, yes, no]),
        }
    }

    pub fn exit(&mut self, exit: Exit) {
        let (at, pos) = (self.frame.at, self.pos());
        let cont = &mut self.func().conts[at];
        (cont.exit, cont.pos) = (exit, pos);
    }

    pub fn jump(&mut self, to: Cont, args: &[Value]) {
        self.frame.targeted.insert(to);
        self.exit(Exit::Jump { to, args: args.into() });
    }

    /// A jump if `on` is a constant, so that code that it rules out need not be translated.
    pub fn switch(&mut self, on: Value, cases: Vec<(Case, Cont)>, default: Option<Cont>) {
        let known = match self.constant(on) {
            Some(ConstKind::Bits(bits)) => Some(Case::Int(*bits)),
            Some(ConstKind::Construct(con, _)) => Some(Case::Con(*con)),
            _ => None,
        };
        let taken =
            |known| cases.iter().find(|case| case.0 == known).map(|case| case.1).or(default);
        if let Some(to) = known.and_then(taken).or(default.filter(|_| cases.is_empty())) {
            return self.jump(to, &[]);
        }
        for to in cases.iter().map(|case| case.1).chain(default) {
            self.frame.targeted.insert(to);
        }
        self.exit(Exit::Switch { on, cases, default });
    }

    pub fn branch(&mut self, test: Value, yes: Cont, no: Cont) {
        self.switch(test, vec![(Case::Con(Con::TRUE), yes), (Case::Con(Con::FALSE), no)], None);
    }

    /// Leaves for `exit` if `test` is `truth`, and otherwise goes on.
    pub fn leave_if(&mut self, test: Value, truth: bool, exit: Cont) {
        let next = self.new_cont(&[]);
        if truth {
            self.branch(test, exit, next)
        } else {
            self.branch(test, next, exit)
        }
        self.frame.at = next;
    }

    pub fn deliver(&mut self, value: Value, dest: Dest) -> Value {
        match dest {
            Dest::Here => {}
            Dest::Jump(to) => self.jump(to, &[value]),
            Dest::Branch(yes, no) => self.branch(value, yes, no),
        }
        value
    }

    /// A continuation without parameters that delivers `truth` to `dest`, which is not `Here`.
    pub fn outcome(&mut self, truth: bool, dest: Dest) -> Cont {
        match dest {
            Dest::Branch(yes, no) => [no, yes][usize::from(truth)],
            _ => self.aside(|this| _ = this.deliver(truth.into(), dest)),
        }
    }

    /// Runs `body`, which delivers from several places, with a destination that is not `Here`.
    pub fn joined(&mut self, dest: Dest, ty: Type, body: impl FnOnce(&mut Self, Dest)) -> Value {
        if dest != Dest::Here {
            body(self, dest);
            return Value::UNIT;
        }
        let join = self.new_cont(&[ty]);
        body(self, Dest::Jump(join));
        self.enter(join)
    }

    pub fn call(&mut self, callee: Callee, args: Values, result: Type, dest: Dest) -> Value {
        let ret = if let Dest::Jump(to) = dest { to } else { self.new_cont(&[result]) };
        self.exit(Exit::Call { call: Call { callee, args }, ret, exn: self.frame.handler });
        if dest == Dest::Jump(ret) {
            return Value::UNIT;
        }
        let value = self.enter(ret);
        self.deliver(value, dest)
    }

    pub fn call_closure(&mut self, closure: Value, arg: Value, dest: Dest) -> Value {
        let TypeKind::Func { results, .. } = &self.out.types[self.type_of(closure)] else {
            panic!("only functions are applied")
        };
        self.call(Callee::Closure, smallvec![closure, arg], results[0], dest)
    }

    /// The continuation that raises the built-in exception `con` to the current handler.
    pub fn raiser(&mut self, con: typed::Con) -> Cont {
        let key = (self.frame.handler, con, self.pos());
        if let Some(&cont) = self.frame.raises.get(&key) {
            return cont;
        }
        let exn = self.construct(con, MlType::EXN, None);
        let cont = self.aside(|this| this.raise(exn, true));
        self.frame.raises.insert(key, cont);
        cont
    }

    pub fn raise_if(&mut self, test: Value, con: typed::Con) {
        let raise = self.raiser(con);
        self.leave_if(test, true, raise);
    }
}
