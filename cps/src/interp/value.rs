//! The interpreter's values. Objects are reference-counted, so cycles are never freed.

use super::{Stop, fault};
use crate::eval::sign_extend;
use crate::ir::{Con, Cont, FuncId, Program};
use dashu_int::IBig;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// How many parts of a value [`Val::show`] prints, which also ends cycles.
const MOST_SHOWN: usize = 10_000;

#[derive(Clone)]
pub enum Val {
    /// An integer or a real, zero-extended.
    Bits(u64),
    IntInf(Rc<IBig>),
    /// A constructor with no fields.
    Con(Con),
    Object(Rc<Object>),
    /// Unwritten or unspecified. It may be passed around and computed with, but never decide anything.
    Undefined,
}

pub struct Object {
    pub(super) kind: Cell<Kind>,
    pub(super) slots: RefCell<Vec<Val>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Tuple,
    Con(Con),
    Closure(FuncId),
    Ref,
    /// The slots hold each element's fields in turn.
    Seq {
        length: usize,
        mutable: bool,
    },
    /// A suspended call or fork. The slots hold the caller's variables, then what `stage` says, then
    /// the next frame. A captured continuation is its top frame.
    Frame {
        func: FuncId,
        at: Cont,
        stage: Stage,
    },
    /// The frame under all others.
    Bottom,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Waits for a call, or for the left branch of a fork.
    First,
    /// Waits for the right branch, and holds what the left one returned or raised.
    Second { left_raised: bool },
}

impl Drop for Object {
    /// Frees a long chain without recursion.
    fn drop(&mut self) {
        let mut pending = self.slots.take();
        while let Some(value) = pending.pop() {
            if let Val::Object(object) = value
                && let Some(mut object) = Rc::into_inner(object)
            {
                pending.append(object.slots.get_mut());
            }
        }
    }
}

impl From<i64> for Val {
    fn from(number: i64) -> Val {
        Val::Bits(number as u64)
    }
}

impl From<bool> for Val {
    fn from(truth: bool) -> Val {
        Val::Con(if truth { Con::TRUE } else { Con::FALSE })
    }
}

impl From<IBig> for Val {
    fn from(number: IBig) -> Val {
        Val::IntInf(Rc::new(number))
    }
}

impl From<&[u8]> for Val {
    fn from(bytes: &[u8]) -> Val {
        Val::vector(bytes.iter().map(|&byte| Val::Bits(byte.into())).collect())
    }
}

impl Val {
    pub(super) fn new(kind: Kind, slots: Vec<Val>) -> Val {
        Val::Object(Rc::new(Object { kind: Cell::new(kind), slots: RefCell::new(slots) }))
    }

    pub fn tuple(fields: Vec<Val>) -> Val {
        Val::new(Kind::Tuple, fields)
    }

    pub fn construct(con: Con, fields: Vec<Val>) -> Val {
        if fields.is_empty() { Val::Con(con) } else { Val::new(Kind::Con(con), fields) }
    }

    /// An immutable sequence whose elements have one field.
    pub fn vector(elements: Vec<Val>) -> Val {
        Val::new(Kind::Seq { length: elements.len(), mutable: false }, elements)
    }

    /// Writes a field that must still be undefined, and gives what it held.
    pub(super) fn fill(&self, index: usize, value: Val) -> Result<Val, Stop> {
        let Val::Object(object) = self else { return self.not("an object") };
        match std::mem::replace(&mut object.slots.borrow_mut()[index], value) {
            Val::Undefined => Ok(Val::Undefined),
            _ => fault("a field is filled in twice"),
        }
    }

    fn not<T>(&self, wanted: &str) -> Result<T, Stop> {
        match self {
            Val::Undefined => fault("an undefined value is used"),
            _ => fault(format!("a value that is not {wanted} is used as one")),
        }
    }

    /// A `bool` counts as 0 or 1.
    pub fn bits(&self) -> Result<u64, Stop> {
        match *self {
            Val::Bits(bits) => Ok(bits),
            Val::Con(con @ (Con::FALSE | Con::TRUE)) => Ok((con == Con::TRUE).into()),
            _ => self.not("a scalar"),
        }
    }

    pub fn int_inf(&self) -> Result<&IBig, Stop> {
        if let Val::IntInf(number) = self { Ok(number) } else { self.not("an IntInf") }
    }

    /// The value of an `IntInf` that fits in 63 bits.
    pub(super) fn small(&self) -> Result<Option<i64>, Stop> {
        Ok(i64::try_from(self.int_inf()?).ok().filter(|&n| sign_extend(n as u64, 63) == n))
    }

    pub(super) fn object(&self) -> Result<&Object, Stop> {
        if let Val::Object(object) = self { Ok(object) } else { self.not("an object") }
    }

    pub(super) fn con(&self) -> Result<Con, Stop> {
        match self {
            Val::Con(con) => Ok(*con),
            _ => match self.object()?.kind.get() {
                Kind::Con(con) => Ok(con),
                _ => self.not("a constructed value"),
            },
        }
    }

    pub(super) fn slot(&self, index: usize) -> Result<Val, Stop> {
        let slot = self.object()?.slots.borrow().get(index).cloned();
        slot.map_or_else(|| self.not("an object with this field"), Ok)
    }

    pub fn length(&self) -> Result<usize, Stop> {
        match self.object()?.kind.get() {
            Kind::Seq { length, .. } => Ok(length),
            _ => self.not("a sequence"),
        }
    }

    /// The slots of `count` elements of a sequence.
    pub(super) fn span(&self, start: u64, count: u64) -> Result<Range<usize>, Stop> {
        let length = self.length()?;
        let width = self.object()?.slots.borrow().len() / length.max(1);
        match start.checked_add(count).filter(|&end| end <= length as u64) {
            Some(end) => Ok(start as usize * width..end as usize * width),
            None => {
                let (start, count) = (start as i64, count as i64);
                fault(format!("{count} elements at {start} are not within a sequence of {length}"))
            }
        }
    }

    /// Overwrites slots of a cell or of a mutable sequence.
    pub(super) fn write(&self, start: usize, values: &[Val]) -> Result<(), Stop> {
        let object = self.object()?;
        let mutable = matches!(object.kind.get(), Kind::Ref | Kind::Seq { mutable: true, .. });
        let mut slots = object.slots.borrow_mut();
        let Some(slots) = slots.get_mut(start..start + values.len()).filter(|_| mutable) else {
            return fault("an immutable object is written to");
        };
        slots.clone_from_slice(values);
        Ok(())
    }

    /// Part of a sequence of `I8`.
    pub fn bytes(&self, start: u64, count: u64) -> Result<Vec<u8>, Stop> {
        let span = self.span(start, count)?;
        self.object()?.slots.borrow()[span].iter().map(|byte| Ok(byte.bits()? as u8)).collect()
    }

    pub fn set_bytes(&self, start: u64, bytes: &[u8]) -> Result<(), Stop> {
        let values: Vec<_> = bytes.iter().map(|&byte| Val::Bits(byte.into())).collect();
        self.write(self.span(start, bytes.len() as u64)?.start, &values)
    }

    pub(super) fn is_identical(&self, other: &Val) -> Result<bool, Stop> {
        let is_unit =
            |object: &Object| object.kind.get() == Kind::Tuple && object.slots.borrow().is_empty();
        Ok(match (self, other) {
            (Val::Undefined, _) | (_, Val::Undefined) => return Val::Undefined.not("defined"),
            (Val::Bits(a), Val::Bits(b)) => a == b,
            (Val::Con(a), Val::Con(b)) => a == b,
            (Val::IntInf(a), Val::IntInf(b)) => {
                Rc::ptr_eq(a, b) || self.small()?.is_some() && a == b
            }
            (Val::Object(a), Val::Object(b)) => Rc::ptr_eq(a, b) || is_unit(a) && is_unit(b),
            _ => false,
        })
    }

    /// The value's shape, with no ids in it, so that two programs' results can be compared.
    /// Scalars appear as 64-bit integers.
    pub fn show(&self, program: &Program) -> String {
        let mut text = String::new();
        let mut pending = vec![Ok(self.clone())];
        for _ in 0..MOST_SHOWN {
            match pending.pop() {
                None => return text,
                Some(Err(punctuation)) => text += punctuation,
                Some(Ok(Val::Bits(bits))) => text += &(bits as i64).to_string(),
                Some(Ok(Val::IntInf(number))) => text += &number.to_string(),
                Some(Ok(Val::Con(con))) => text += &program.types.cons[con].name,
                Some(Ok(Val::Undefined)) => text += "undefined",
                Some(Ok(Val::Object(object))) => {
                    let (head, open) = match object.kind.get() {
                        Kind::Tuple => ("", true),
                        Kind::Con(con) => (&*program.types.cons[con].name, true),
                        Kind::Ref => ("ref", true),
                        Kind::Seq { .. } => ("seq", true),
                        Kind::Closure(_) => ("fn", false),
                        Kind::Frame { .. } | Kind::Bottom => ("cont", false),
                    };
                    text += head;
                    if open {
                        let slots = object.slots.borrow();
                        let parts = slots.iter().take(MOST_SHOWN).rev();
                        pending.push(Err(")"));
                        pending
                            .extend(parts.flat_map(|slot| [Err(", "), Ok(slot.clone())]).skip(1));
                        text += "(";
                    }
                }
            }
        }
        text + "..."
    }
}
