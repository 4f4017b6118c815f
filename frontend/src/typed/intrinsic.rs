//! The operations that the language and the Basis are built on. `docs/primitives.md` defines them.

use weft_cps::ir::ImportMode;

macro_rules! intrinsics {
    ($($variant:ident = $name:literal,)*) => {
        /// A function whose meaning depends on the type that it is used at.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            /// The intrinsic that `_prim` calls `name`.
            pub fn from_name(name: &str) -> Option<Intrinsic> {
                match name {
                    $($name => Some(Intrinsic::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Intrinsic::$variant => $name,)*
                }
            }
        }
    };
}

intrinsics! {
    Add = "add",
    Sub = "sub",
    Mul = "mul",
    Div = "div",
    Mod = "mod",
    Neg = "neg",
    Abs = "abs",
    Lt = "lt",
    Le = "le",
    Gt = "gt",
    Ge = "ge",
    Fdiv = "fdiv",
    Equal = "equal",
    NotEqual = "notEqual",
    Hash = "hash",
    Not = "not",
    Quot = "quot",
    Rem = "rem",
    WrapAdd = "wrapAdd",
    WrapSub = "wrapSub",
    WrapMul = "wrapMul",
    UncheckedQuot = "uncheckedQuot",
    UncheckedRem = "uncheckedRem",
    AddOverflows = "addOverflows",
    SubOverflows = "subOverflows",
    MulOverflows = "mulOverflows",
    Ltu = "ltu",
    Leu = "leu",
    Andb = "andb",
    Orb = "orb",
    Xorb = "xorb",
    Notb = "notb",
    Shl = "shl",
    Shr = "shr",
    Ashr = "ashr",
    Clz = "clz",
    Ctz = "ctz",
    Popcount = "popcount",
    Precision = "precision",
    Convert = "convert",
    ConvertSigned = "convertSigned",
    ConvertChecked = "convertChecked",
    Bitcast = "bitcast",
    Sqrt = "sqrt",
    Floor = "floor",
    Ceil = "ceil",
    Trunc = "trunc",
    Nearest = "nearest",
    Feq = "feq",
    Choose = "choose",
    Identical = "identical",
    IsSmall = "isSmall",
    FromSmall = "fromSmall",
    ToSmall = "toSmall",
    Deref = "deref",
    Assign = "assign",
    RefCas = "refCas",
    RefFetchAdd = "refFetchAdd",
    Alloc = "alloc",
    Length = "length",
    Update = "update",
    InBounds = "inBounds",
    ArrayCas = "arrayCas",
    ArrayFetchAdd = "arrayFetchAdd",
    Copy = "copy",
    Freeze = "freeze",
    GetBytes = "getBytes",
    SetBytes = "setBytes",
    Cast = "cast",
    IsObject = "isObject",
    IsScalar = "isScalar",
    IsReal = "isReal",
    Peek = "peek",
    Poke = "poke",
    PeekArguments = "peekArguments",
    PokeResult = "pokeResult",
    Touch = "touch",
    Backtrace = "backtrace",
    Cold = "cold",
    ExnName = "exnName",
    Undefined = "undefined",
    Fork = "fork",
    Capture = "capture",
    Resume = "resume",
    MayResume = "mayResume",
}

/// A reference to C. Its expression's type is the one that MLton gives the form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Foreign {
    /// `_import "symbol"` is a function; `_import *` takes a pointer and gives one.
    Import { symbol: Option<String>, mode: ImportMode },
    /// `_address "symbol"` is a pointer, which is a `word64`.
    Address(String),
    /// `_symbol "symbol"` is `(unit -> t) * (t -> unit)`; `_symbol *` is `(ptr -> t) * (ptr * t -> unit)`.
    Symbol(Option<String>),
}
