//! Functions, their continuations, and the terms inside them.

use super::{Con, Const, FuncId, Global, PlaceId, Pos, Prim, Type, TypeList};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "v");

/// A join point, loop header, return point or handler. It is not a `Var`, so it cannot escape.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cont(u32);
entity_impl!(Cont, "k");

impl Cont {
    /// The function's return continuation. Its slot in [`Func::conts`] is empty.
    pub const RETURN: Cont = Cont(0);
    /// The function's handler continuation, which takes one exception. Its slot is empty too.
    pub const RAISE: Cont = Cont(1);
    /// Its parameters are the function's. No exit names it.
    pub const ENTRY: Cont = Cont(2);

    /// Whether this belongs to the function's body rather than to its caller.
    pub fn is_local(self) -> bool {
        self >= Cont::ENTRY
    }
}

/// A variable or a constant, in one word.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

const CONST_BIT: u32 = 1 << 31;

impl Value {
    pub const FALSE: Value = Value(Const::FALSE.0 | CONST_BIT);
    pub const TRUE: Value = Value(Const::TRUE.0 | CONST_BIT);
    pub const UNIT: Value = Value(Const::UNIT.0 | CONST_BIT);

    pub fn var(self) -> Option<Var> {
        (self.0 & CONST_BIT == 0).then_some(Var(self.0))
    }

    pub(super) fn index(self) -> u32 {
        self.0 & !CONST_BIT
    }

    pub fn constant(self) -> Option<Const> {
        (self.0 & CONST_BIT != 0).then_some(Const(self.index()))
    }
}

impl From<Var> for Value {
    fn from(var: Var) -> Self {
        Value(var.0)
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Self {
        Value(constant.0 | CONST_BIT)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { Value::TRUE } else { Value::FALSE }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.var() {
            Some(var) => var.fmt(f),
            None => Const(self.index()).fmt(f),
        }
    }
}

pub type Values = SmallVec<[Value; 4]>;
pub type Vars = SmallVec<[Var; 4]>;

#[derive(Clone, Debug)]
pub struct Func {
    pub name: Arc<str>,
    pub pos: Pos,
    /// The positions of raises, and of the calls that have been inlined here.
    pub places: PrimaryMap<PlaceId, Pos>,
    pub results: TypeList,
    pub vars: PrimaryMap<Var, Type>,
    /// May hold continuations that nothing reaches; their contents mean nothing.
    pub conts: PrimaryMap<Cont, ContData>,
    /// Holds top-level declarations: one call names it, which runs at most once.
    pub top_level: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ContData {
    pub params: Vars,
    pub stmts: Vec<Stmt>,
    pub exit: Exit,
    /// Where its call is in the source, or else most of its code.
    pub pos: Pos,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    /// `None` exactly when the operation gives no value.
    pub var: Option<Var>,
    pub op: Op,
    pub args: Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(fields...)`
    Tuple,
    /// `(tuple)`
    Select(u32),
    /// `(fields...)`
    Construct(Con),
    /// `(value)`: a field of a value that is known to have this constructor.
    Field(Con, u32),
    /// `(object, value)`: writes a field that `Construct` left undefined, before anything reads it. The
    /// constructor has other fields too.
    Fill(Con, u32),
    /// `(captures...)`: the function applied to its leading parameters.
    Closure(FuncId),
    GetGlobal(Global),
    /// `(value)`
    SetGlobal(Global),
    Prim(Prim),
}

/// How control leaves a continuation. `verify` checks the rules stated here.
#[derive(Clone, Debug, Default)]
pub enum Exit {
    /// `args` agree with the parameters of `to`. A jump to `RETURN` returns and one to `RAISE` raises.
    Jump {
        to: Cont,
        args: Values,
    },
    /// On a datatype or an integer. The targets are local and take no parameters. The cases are
    /// distinct, and without a default one of them matches.
    Switch {
        on: Value,
        cases: Vec<(Case, Cont)>,
        default: Option<Cont>,
    },
    /// `ret` takes the results and `exn` an exception. A tail call names `RETURN` and `RAISE`.
    Call {
        call: Call,
        ret: Cont,
        exn: Cont,
    },
    Fork(Box<Fork>),
    #[default]
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Case {
    Con(Con),
    /// Zero-extended.
    Int(u64),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Func(FuncId),
    /// `(closure, args...)`
    Closure,
    /// `(closure)`: calls the closure with this call's continuation as its argument.
    Capture,
    /// `(cont, closure)`: calls the closure, which takes nothing, with `cont` in place of this call's
    /// continuations. It never returns or raises here, so `ret` may take anything.
    Resume,
}

/// Calls `left`, and meanwhile lets another worker take `right`.
#[derive(Clone, Debug)]
pub struct Fork {
    pub left: Call,
    /// The thief's entry.
    pub right: Call,
    /// Takes the results of `left` when `right` has not started and never will.
    pub unstolen: Cont,
    /// Takes the results of `left` and then those of `right`, once both have returned.
    pub joined: Cont,
    /// Takes the exception of `left`, or else that of `right`, once neither is running.
    pub exn: Cont,
}

impl Func {
    /// A function with an empty entry.
    pub fn new(name: Arc<str>, pos: Pos, results: TypeList) -> Func {
        let conts = std::iter::repeat_with(ContData::default).take(3).collect();
        let (places, vars) = Default::default();
        Func { name, pos, places, results, vars, conts, top_level: false }
    }

    pub fn params(&self) -> &[Var] {
        &self.conts[Cont::ENTRY].params
    }

    /// A new, empty continuation with parameters of these types.
    pub fn add_cont(&mut self, params: impl IntoIterator<Item = Type>) -> Cont {
        let params = params.into_iter().map(|ty| self.vars.push(ty)).collect();
        self.conts.push(ContData { params, ..ContData::default() })
    }

    /// Adds an operation that gives a value to the end of `cont`.
    pub fn bind(&mut self, cont: Cont, ty: Type, op: Op, args: Values) -> Value {
        let var = self.vars.push(ty);
        self.conts[cont].stmts.push(Stmt { var: Some(var), op, args });
        var.into()
    }

    /// Adds an operation that gives none.
    pub fn perform(&mut self, cont: Cont, op: Op, args: Values) {
        self.conts[cont].stmts.push(Stmt { var: None, op, args });
    }
}
