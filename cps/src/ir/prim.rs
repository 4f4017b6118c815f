//! The table of primitives. None raises: a front end tests first and raises for itself.

use super::{BinaryOp, CompareOp, Import, ImportId, ImportMode, Op, PlaceId, Stmt, UnaryOp};
use cranelift_entity::PrimaryMap;

/// Indices, lengths and counts are `I64` and in range; no length exceeds 2^48. A `u16` says which field of a cell or element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    /// Scalar operations mean what they do in Flat. The result's type is that of its variable.
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// Gives a `bool`.
    Compare(CompareOp),
    /// Whether the signed `Add`, `Sub` or `Mul` of two integers overflows.
    Overflows(BinaryOp),
    /// `(test, a, b)`: `a` if the `bool` `test` holds, else `b`.
    Choose,
    /// Whether two values of one type are the same word: the same object, or the same bits.
    Identical,
    /// A short cut for equality: true only if two values are the same word. A pass may copy either,
    /// and so make it false.
    Aliased,
    /// The index of a value's constructor in its datatype's list, as an `I64`. Only equality of two
    /// such indices has a meaning, since passes renumber constructors.
    ConIndex,

    /// Whether an `IntInf` fits in 63 bits. If it does, it is always held that way.
    IsSmall,
    /// `IntInf` to `I64`, and back, for those that fit in 63 bits.
    FromSmall,
    ToSmall,

    /// `(fields...)`
    RefNew,
    /// `(ref)`
    RefGet(u16),
    /// `(ref, value)`
    RefSet(u16),
    /// `(ref, expected, new)`: compares as `Identical` does, and gives the old value. One field only.
    RefCompareSwap,
    /// `(ref, amount)`: gives the old value.
    RefFetchAdd,

    /// `(length)`: a mutable sequence whose elements must be written before they are read.
    SeqNew,
    /// `(slot)`: one of the worker's few short sequences of scalars, whose elements must be written before they are
    /// read. It has no length to ask for, and lasts until the next call, allocation or poll.
    Scratch,
    /// `(seq)`. It may be asked of an undefined sequence or an unset global, and is then undefined itself.
    SeqLength,
    /// `(seq, index)`
    SeqGet(u16),
    /// `(seq, index, value)`
    SeqSet(u16),
    /// `(seq, index, expected, new)`
    SeqCompareSwap,
    /// `(seq, index, amount)`
    SeqFetchAdd,
    /// `(to, to_index, from, from_index, count)`; the two may overlap, and `from` may be immutable.
    SeqCopy,
    /// `(seq)`: the same object as an immutable sequence. Nothing writes to it afterwards.
    SeqFreeze,
    /// `(bytes, offset)`: a little-endian scalar at any byte offset of a sequence of `I8`.
    BytesGet,
    /// `(bytes, offset, value)`
    BytesSet,

    /// `(address)`: a scalar in C's memory.
    Peek,
    /// `(address, value)`
    Poke,
    /// The address of a C symbol, as an `I64`.
    Address(ImportId),
    /// Calls a C function. It has one result or none.
    Import(ImportId),
    /// `(value)`: keeps the value alive up to here.
    Touch,
    /// `()`: a raise starts here, which begins a new backtrace. `(exception)`: the same, unless that is the
    /// exception last `Caught`, whose backtrace goes on.
    Raising(PlaceId),
    /// `(exception)`: says whose the current backtrace is. It follows the raise with no call between.
    Caught,
    /// `(exception, is_report)`: the lines of its backtrace as a C string to `free`, or 0.
    Backtrace,
    /// In a loop's header, says that the loop ends soon and so need not poll.
    Unpolled,
    /// Says that its continuation rarely runs.
    Cold,
    /// `(value)`: the same value, at its own type, or from a boxed type to `Opaque` or back.
    Cast,
}

/// What moving, sharing or dropping an operation could change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Its result depends on its arguments alone.
    None,
    /// It makes an immutable object.
    Builds,
    /// It makes a mutable object, or reads one.
    Reads,
    Writes,
}

impl Stmt {
    pub fn effect(&self, imports: &PrimaryMap<ImportId, Import>) -> Effect {
        use Prim::*;
        match self.op {
            Op::Select(_) | Op::Field(..) | Op::GetGlobal(_) => Effect::None,
            Op::Tuple | Op::Construct(_) | Op::Closure(_) => Effect::Builds,
            Op::SetGlobal(_) | Op::Fill(..) => Effect::Writes,
            Op::Prim(prim) => match prim {
                Unary(_) | Binary(_) | Compare(_) | Overflows(_) | Choose | Identical | Aliased
                | ConIndex => Effect::None,
                IsSmall | FromSmall | ToSmall | SeqLength | Address(_) | Cast => Effect::None,
                // It may read a sequence that it is given.
                Import(import)
                    if imports[import].mode == ImportMode::Pure && self.var.is_some() =>
                {
                    Effect::Reads
                }
                RefNew | RefGet(_) | SeqNew | Scratch | SeqGet(_) | SeqFreeze | BytesGet | Peek => {
                    Effect::Reads
                }
                RefSet(_) | RefCompareSwap | RefFetchAdd | SeqSet(_) | SeqCompareSwap
                | SeqFetchAdd => Effect::Writes,
                SeqCopy | BytesSet | Poke | Import(_) | Touch | Unpolled | Cold => Effect::Writes,
                Raising(_) | Caught | Backtrace => Effect::Writes,
            },
        }
    }
}
