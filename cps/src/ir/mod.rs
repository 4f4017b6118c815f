//! Monomorphic CPS with explicit return and handler continuations.
//!
//! A function is closed: it sees its parameters, constants and globals. What a source function captures
//! becomes leading parameters, and [`Op::Closure`] applies a function to those. Inside a function,
//! continuations are blocks with parameters, and a variable is in scope wherever its definition dominates.

mod constant;
mod func;
mod pos;
mod prim;
mod types;
mod visit;

pub use constant::*;
pub use func::*;
pub use pos::*;
pub use prim::*;
pub use types::*;
pub use weft_flat::{BinaryOp, CompareOp, UnaryOp};

use cranelift_entity::{PrimaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "f");

/// A top-level value. One [`Op::SetGlobal`] defines it, which runs at most once and before any read,
/// except that `on_exhausted` may run before a global is set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Global(u32);
entity_impl!(Global, "g");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ImportId(u32);
entity_impl!(ImportId, "import");

#[derive(Clone)]
pub struct Program {
    pub types: Types,
    pub consts: Consts,
    pub funcs: PrimaryMap<FuncId, Func>,
    pub globals: PrimaryMap<Global, Type>,
    pub imports: PrimaryMap<ImportId, Import>,
    /// The type of what every handler continuation takes: an ordinary datatype.
    pub exn: Type,
    /// Takes nothing, and ends the process through an import rather than return or raise.
    pub main: FuncId,
    /// Like `main`; runs in place of the program when the heap is exhausted.
    pub on_exhausted: FuncId,
    /// Takes nothing, and runs for each call from C, on any worker. It returns, as does a library's `main`.
    pub on_call: Option<FuncId>,
    /// What [`Pos::source`] indexes.
    pub sources: Vec<Source>,
}

/// A C symbol. A sequence or `ref` argument arrives as the address of its contents; an `IntInf`,
/// and any other boxed value, as it is. `bool` is C's `int32_t`. A boxed result is the object itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// `None` calls through a pointer, which is the first argument.
    pub symbol: Option<String>,
    pub mode: ImportMode,
    /// Which integer parameters are sign-extended to C's `int`; the others are zero-extended.
    pub signed: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImportMode {
    /// A function of its arguments alone, so a call can be shared or dropped.
    Pure,
    Plain,
    /// A runtime function that may allocate or collect.
    Collects,
    /// Other workers collect meanwhile, so it takes and returns only scalars.
    Blocking,
}

impl Program {
    /// The functions that the runtime calls.
    pub fn roots(&self) -> Vec<FuncId> {
        [self.main, self.on_exhausted].into_iter().chain(self.on_call).collect()
    }

    /// The type of the closures, which must exist, of `func` with this many captures.
    pub fn closure_type(&self, func: FuncId, captures: usize) -> Type {
        let func = &self.funcs[func];
        let params = func.params()[captures..].iter().map(|&param| func.vars[param]).collect();
        self.types
            .find(&TypeKind::Func { params, results: func.results.clone() })
            .expect("a closure has a type")
    }

    /// What a call inside `func` returns. For `Resume`, that is what it returns to its continuation.
    pub fn results_of(&self, func: &Func, call: &Call) -> &[Type] {
        let Some(closure) = call.closure() else {
            return &self.funcs[call.known().expect("a call names a function or a closure")]
                .results;
        };
        match &self.types[self.consts.type_of(func, closure)] {
            TypeKind::Func { results, .. } => results,
            other => panic!("{other:?} is not a function"),
        }
    }
}
