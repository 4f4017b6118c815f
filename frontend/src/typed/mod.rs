//! The program after elaboration: free of modules, explicitly typed, and still polymorphic.
//!
//! Everything lives in tables, and may be added in any order. Each expression, pattern and match has one
//! parent, and each variable one binder. A functor's body appears once per application.
//!
//! A use of a polymorphic variable or constructor does not list its type arguments: they are found by
//! matching the declared type against the type of the use. So a variable that a signature gives a less
//! general type needs no declaration of its own.

mod interface;
mod intrinsic;
mod print;
mod query;
mod reentry;
mod terms;
mod types;

pub use interface::*;
pub use intrinsic::*;
pub use query::Label;
pub use terms::*;
pub use types::*;

use crate::source::Span;
use crate::symbol::Symbol;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub struct Program {
    /// Nothing reads this until elaboration is over, so it may be filled in last.
    pub types: PrimaryMap<Ty, TyKind>,
    pub tycons: PrimaryMap<TyCon, TyConData>,
    pub cons: PrimaryMap<Con, ConData>,
    pub vars: PrimaryMap<Var, VarData>,
    pub exprs: PrimaryMap<Expr, ExprData>,
    pub pats: PrimaryMap<Pat, PatData>,
    pub matches: PrimaryMap<Match, MatchData>,
    /// The top-level declarations of the Basis and then the user's, in the order that they run.
    pub decls: Vec<Decl>,
    /// Each is bound in `decls`.
    pub helpers: FxHashMap<Helper, Var>,
    pub interface: Interface,
    /// The functions whose calls are logged. The log is written by library code, which is never traced.
    pub tracing: Option<crate::NamePattern>,
    /// The offset of the first library file.
    pub libraries_start: u32,
    /// Whether every exception keeps its backtrace.
    pub keeps_history: bool,
}

impl Default for Program {
    /// Holds the type constructors and constructors that have constants.
    fn default() -> Self {
        Program {
            types: PrimaryMap::new(),
            tycons: builtin_tycons(),
            cons: builtin_cons(),
            vars: PrimaryMap::new(),
            exprs: PrimaryMap::new(),
            pats: PrimaryMap::new(),
            matches: PrimaryMap::new(),
            decls: Vec::new(),
            helpers: FxHashMap::default(),
            tracing: None,
            libraries_start: 0,
            keeps_history: false,
            interface: Interface::default(),
        }
    }
}

impl Program {
    pub fn add_var(&mut self, name: Symbol, structure: Option<Symbol>, ty: Ty) -> Var {
        self.vars.push(VarData { name, structure, ty })
    }

    pub fn add_expr(&mut self, kind: ExprKind, ty: Ty, span: Span) -> Expr {
        self.exprs.push(ExprData { kind, ty, span })
    }

    pub fn add_pat(&mut self, kind: PatKind, ty: Ty, span: Span) -> Pat {
        self.pats.push(PatData { kind, ty, span })
    }
}

/// A Basis function that translated code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Helper {
    Finish,
    Uncaught,
    Exhausted,
    BeforeBlocking,
    AfterBlocking,
    Serve,
    Opened,
    StringEqual,
    StringLt,
    StringLe,
    WideStringEqual,
    WideStringLt,
    WideStringLe,
    IntInfAdd,
    IntInfSub,
    IntInfMul,
    IntInfDiv,
    IntInfMod,
    IntInfQuot,
    IntInfRem,
    IntInfNeg,
    IntInfAbs,
    IntInfLt,
    IntInfLe,
    IntInfEqual,
    IntInfFromInt64,
    IntInfFromWord64,
    IntInfToInt64,
    IntInfToWord64,
    TraceEnter,
    TraceLeave,
    TraceLine,
    TraceLimit,
    TraceUnlimit,
    TraceIsFull,
    TraceText,
    TraceInt,
    TraceIntInf,
    TraceWord,
    TraceChar,
    TraceReal32,
    TraceReal64,
    TraceString,
    TraceArray,
    TraceWrite,
}

impl Helper {
    /// Each helper with its structure and its name there. Every program needs `WeftMain` and
    /// `WeftString`, and one that C calls `WeftCalls`; the others are needed once the program mentions their type.
    pub const ALL: [(Helper, &str, &str); 45] = [
        (Helper::Finish, "WeftMain", "finish"),
        (Helper::Uncaught, "WeftMain", "uncaught"),
        (Helper::Exhausted, "WeftMain", "exhausted"),
        (Helper::BeforeBlocking, "WeftMain", "beforeBlocking"),
        (Helper::AfterBlocking, "WeftMain", "afterBlocking"),
        (Helper::Serve, "WeftCalls", "serve"),
        (Helper::Opened, "WeftCalls", "opened"),
        (Helper::StringEqual, "WeftString", "equal"),
        (Helper::StringLt, "WeftString", "lt"),
        (Helper::StringLe, "WeftString", "le"),
        (Helper::WideStringEqual, "WeftWideString", "equal"),
        (Helper::WideStringLt, "WeftWideString", "lt"),
        (Helper::WideStringLe, "WeftWideString", "le"),
        (Helper::IntInfAdd, "WeftIntInf", "add"),
        (Helper::IntInfSub, "WeftIntInf", "sub"),
        (Helper::IntInfMul, "WeftIntInf", "mul"),
        (Helper::IntInfDiv, "WeftIntInf", "div"),
        (Helper::IntInfMod, "WeftIntInf", "mod"),
        (Helper::IntInfQuot, "WeftIntInf", "quot"),
        (Helper::IntInfRem, "WeftIntInf", "rem"),
        (Helper::IntInfNeg, "WeftIntInf", "neg"),
        (Helper::IntInfAbs, "WeftIntInf", "abs"),
        (Helper::IntInfLt, "WeftIntInf", "lt"),
        (Helper::IntInfLe, "WeftIntInf", "le"),
        (Helper::IntInfEqual, "WeftIntInf", "equal"),
        (Helper::IntInfFromInt64, "WeftIntInf", "fromInt64"),
        (Helper::IntInfFromWord64, "WeftIntInf", "fromWord64"),
        (Helper::IntInfToInt64, "WeftIntInf", "toInt64"),
        (Helper::IntInfToWord64, "WeftIntInf", "toWord64"),
        (Helper::TraceEnter, "WeftTrace", "enter"),
        (Helper::TraceLeave, "WeftTrace", "leave"),
        (Helper::TraceLine, "WeftTrace", "line"),
        (Helper::TraceLimit, "WeftTrace", "limit"),
        (Helper::TraceUnlimit, "WeftTrace", "unlimit"),
        (Helper::TraceIsFull, "WeftTrace", "isFull"),
        (Helper::TraceText, "WeftTrace", "text"),
        (Helper::TraceInt, "WeftTrace", "int"),
        (Helper::TraceIntInf, "WeftTrace", "intInf"),
        (Helper::TraceWord, "WeftTrace", "word"),
        (Helper::TraceChar, "WeftTrace", "char"),
        (Helper::TraceReal32, "WeftTrace", "real32"),
        (Helper::TraceReal64, "WeftTrace", "real64"),
        (Helper::TraceString, "WeftTrace", "string"),
        (Helper::TraceArray, "WeftTrace", "array"),
        (Helper::TraceWrite, "WeftTrace", "write"),
    ];
}
