//! The types that make up a Flat module.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "f");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataId(u32);
entity_impl!(DataId, "d");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExternId(u32);
entity_impl!(ExternId, "x");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(u32);
entity_impl!(Local, "v");

/// How many parameters a back end passes in registers, not counting the worker. No function or call
/// of the jump or native convention has more.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub ints: usize,
    pub floats: usize,
    /// The same for the results of a native function.
    pub int_results: usize,
    pub float_results: usize,
}

#[derive(Default)]
pub struct Module {
    /// Neighbours tend to call each other, so a unit of code generation is a run of them.
    pub funcs: PrimaryMap<FuncId, Func>,
    pub data: PrimaryMap<DataId, Data>,
    /// The names of C symbols.
    pub externs: PrimaryMap<ExternId, String>,
    /// The paths that [`Pos::file`] indexes.
    pub files: Vec<String>,
    /// The functions that a listing leaves out. Object code needs them all.
    pub left_out: cranelift_entity::EntitySet<FuncId>,
    /// The offset in the worker of a byte that says how many steps the processor is above x86-64-v2.
    pub cpu_level: i32,
}

/// Static data, aligned to a word.
#[derive(Default)]
pub struct Data {
    /// The symbol under which the runtime finds this, if it does.
    pub export: Option<&'static str>,
    pub bytes: Vec<u8>,
    /// Words of `bytes` to replace with an address: the offset, the symbol and what to add to it.
    pub addresses: Vec<(u32, Symbol, i32)>,
    pub writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Func(FuncId),
    Data(DataId),
    Extern(ExternId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

/// A source position; line 0 means none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    pub file: u32,
    pub line: u32,
}

pub struct Func {
    /// The ML name, in any characters and not unique. The symbol is made from it and the id.
    pub name: String,
    pub pos: Pos,
    pub convention: Convention,
    /// Only `I64` and `F64`. The nth of each type travels in the nth register of its class.
    pub params: Vec<Local>,
    pub locals: PrimaryMap<Local, Ty>,
    /// The first is the entry, which nothing jumps to. All are reachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub effort: Effort,
}

/// Every convention carries [`Operand::Worker`] along unasked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Entered by [`Exit::Jump`] or by the runtime. It keeps nothing on the machine stack when it exits.
    Jump,
    /// Entered by [`Inst::Call`], and left by [`Exit::Return`] with values of these types (`I64`, `F64`).
    Native(Vec<Ty>),
    /// The registers of `Jump`, with results. Entered by [`Callee::Stacked`], and left by [`Exit::Return`] or
    /// by [`Exit::Jump`] to another stacked function with the same results.
    Stacked(Vec<Ty>),
}

/// How much optimisation a function is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    RunsOnce,
    Straight,
    Loops,
    /// It has a loop that may be vectorised.
    Vectors,
}

pub struct BlockData {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// Rarely reached: lay it out of line and spill here rather than elsewhere.
    pub cold: bool,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Local(Local),
    /// The bits of a value of this type, zero-extended.
    Const(Ty, u64),
    /// An address plus an offset.
    Symbol(Symbol, i32),
    /// The address of the running worker.
    Worker,
}

impl Operand {
    pub fn local(self) -> Option<Local> {
        if let Operand::Local(local) = self { Some(local) } else { None }
    }
}

impl From<Local> for Operand {
    fn from(local: Local) -> Self {
        Operand::Local(local)
    }
}

pub type Operands = SmallVec<[Operand; 4]>;

/// `base + index * scale + offset`, within one object.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Operand,
    pub index: Option<(Operand, u32)>,
    pub offset: i32,
}

/// Accesses of different classes never overlap, unless a call lies between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    Worker,
    /// Written once, when its object is made: headers, lengths, fields and frames.
    Immutable,
    /// The contents of a `ref` or a global.
    Cell(Ty),
    /// An element of a sequence.
    Element(Ty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// May be unaligned.
    Plain,
    /// Atomic, and done every time: never merged, hoisted or split.
    Relaxed,
    /// For a store: as `Relaxed`, and ordered after every earlier access.
    Release,
}

#[derive(Clone, Debug)]
pub enum Inst {
    Move {
        to: Local,
        from: Operand,
    },
    /// The result's type is that of `to`.
    Unary {
        to: Local,
        op: UnaryOp,
        arg: Operand,
    },
    /// Both operands have one type, that of shifts included.
    Binary {
        to: Local,
        op: BinaryOp,
        args: [Operand; 2],
    },
    /// `to` is an `I8`, 0 or 1.
    Compare {
        to: Local,
        op: CompareOp,
        args: [Operand; 2],
    },
    /// Signed `Add`, `Sub` or `Mul`: the wrapped result, and an `I8` that is 1 if it overflowed.
    Overflowing {
        to: Local,
        overflow: Local,
        op: BinaryOp,
        args: [Operand; 2],
    },
    /// `args[0]` if the `I8` `test` is 1, `args[1]` if it is 0.
    Select {
        to: Local,
        test: Operand,
        args: [Operand; 2],
    },
    Load {
        to: Local,
        from: Address,
        alias: Alias,
        order: Order,
    },
    Store {
        to: Address,
        value: Operand,
        alias: Alias,
        order: Order,
    },
    /// Sequentially consistent, on integers. `to` gets the old value.
    CompareSwap {
        to: Local,
        at: Address,
        expected: Operand,
        new: Operand,
    },
    FetchAdd {
        to: Local,
        at: Address,
        amount: Operand,
    },
    /// As C's `memmove`.
    CopyBytes {
        to: Operand,
        from: Operand,
        count: Operand,
    },
    /// As C's `memset` with 0.
    ZeroBytes {
        to: Operand,
        count: Operand,
    },
    /// In the entry block only: an address in this activation's machine frame, which is made at least
    /// `reserve` bytes large.
    StackAddress {
        to: Local,
        reserve: u32,
    },
    Call(Box<Call>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Operands,
    pub results: SmallVec<[Local; 2]>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Native(FuncId),
    /// A stacked function, by symbol or by address. It may have fewer parameters and fewer results of
    /// either class than the call; the other results are then unspecified.
    Stacked(Operand),
    /// A C function that is not variadic. Integer arguments are already extended to 32 bits or more.
    C(Operand),
    /// A runtime function of the worker alone, on a cold path. A back end calls either `plain`, a C
    /// function, or `preserving`, which changes no register.
    Cold {
        plain: ExternId,
        preserving: ExternId,
    },
}

#[derive(Clone, Debug)]
pub enum Exit {
    Goto(Block),
    /// `test` is an `I8`, 0 or 1.
    Branch {
        test: Operand,
        yes: Block,
        no: Block,
    },
    /// Cases are zero-extended and distinct. With no default, one of them matches.
    Switch {
        on: Operand,
        cases: Vec<(u64, Block)>,
        default: Option<Block>,
    },
    /// A tail call from a jump or stacked function to one of the same convention, by symbol or address. The
    /// target may have fewer parameters of either class than there are arguments, or more, which it only passes on.
    Jump {
        to: Operand,
        args: Operands,
    },
    /// From a native or stacked function to its caller; from a jump function, with no values, to the
    /// runtime.
    Return(Operands),
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    SignExtend,
    ZeroExtend,
    Truncate,
    /// Between an integer and a float of the same size.
    Bitcast,
    /// From signed, to nearest.
    IntToFloat,
    /// To signed, toward zero. The value is unspecified when out of range, but there is no trap.
    FloatToInt,
    /// Between `F32` and `F64`.
    FloatResize,
    /// The bit counts give the width for 0.
    LeadingZeros,
    TrailingZeros,
    PopCount,
    FNeg,
    FAbs,
    FSqrt,
    FFloor,
    FCeil,
    FTrunc,
    /// Ties go to even.
    FNearest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Divisions round toward zero. The divisor is not 0 and the quotient fits.
    SDiv,
    SRem,
    UDiv,
    URem,
    And,
    Or,
    Xor,
    /// A shift by the width or more gives an unspecified value.
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

/// Float comparisons are false when either side is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FLt,
    FLe,
}

impl CompareOp {
    /// The integer comparison that holds of `b` and `a` exactly when this one fails of `a` and `b`.
    pub fn reversed_negation(self) -> Option<CompareOp> {
        use CompareOp::*;
        let pairs = [(Eq, Ne), (Ne, Eq), (SLt, SLe), (SLe, SLt), (ULt, ULe), (ULe, ULt)];
        pairs.into_iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}
