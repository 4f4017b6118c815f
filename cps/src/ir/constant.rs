//! Interned constants, which become immediates or static data.

use super::{Con, Func, FuncId, Type, Value};
use cranelift_entity::{EntityRef, entity_impl};
use dashu_int::IBig;
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// Equal constants have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Const(pub(super) u32);
entity_impl!(Const, "const");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer or a real, zero-extended.
    Bits(u64),
    IntInf(IBig),
    /// An immutable sequence of integers, little-endian.
    Bytes(Box<[u8]>),
    Tuple(Box<[Const]>),
    Construct(Con, Box<[Const]>),
    Closure(FuncId, Box<[Const]>),
    /// Fills a slot that is never read. The collector ignores it.
    Undefined,
}

impl ConstKind {
    /// The constants directly inside this one.
    pub fn parts(&self) -> &[Const] {
        match self {
            ConstKind::Tuple(parts)
            | ConstKind::Construct(_, parts)
            | ConstKind::Closure(_, parts) => parts,
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Consts {
    /// Constants that come before `own`, shared with other threads. See [`Consts::extending`].
    shared: Arc<Table>,
    own: Table,
}

type Table = IndexSet<(Type, ConstKind), FxBuildHasher>;

impl Const {
    pub const FALSE: Const = Const(0);
    pub const TRUE: Const = Const(1);
    pub const UNIT: Const = Const(2);
}

impl Default for Consts {
    fn default() -> Self {
        let bool = |con| (Type::BOOL, ConstKind::Construct(con, Box::default()));
        let unit = (Type::UNIT, ConstKind::Tuple(Box::default()));
        Consts {
            shared: Arc::default(),
            own: [bool(Con::FALSE), bool(Con::TRUE), unit].into_iter().collect(),
        }
    }
}

impl Consts {
    pub fn intern(&mut self, ty: Type, kind: ConstKind) -> Const {
        let entry = (ty, kind);
        Const::new(
            self.shared
                .get_index_of(&entry)
                .unwrap_or_else(|| self.shared.len() + self.own.insert_full(entry).0),
        )
    }

    fn entry(&self, constant: Const) -> &(Type, ConstKind) {
        constant
            .index()
            .checked_sub(self.shared.len())
            .map_or_else(|| &self.shared[constant.index()], |index| &self.own[index])
    }

    /// Runs `task` on each job in parallel, each with a table that extends this one, and then takes in what they
    /// added, in order, so that the ids do not depend on the threads. `rename` gives a job's constants their final ids.
    pub fn extending<J: Send>(
        &mut self,
        jobs: Vec<J>,
        task: impl Fn(&mut J, &mut Consts) + Sync,
        rename: impl Fn(J, &dyn Fn(Const) -> Const),
    ) {
        let shared = Arc::new(std::mem::take(&mut self.own));
        let run = |mut job| {
            let mut consts = Consts { shared: shared.clone(), own: Table::default() };
            task(&mut job, &mut consts);
            (job, consts.own)
        };
        let done: Vec<(J, Table)> = jobs.into_par_iter().map(run).collect();
        self.own = Arc::unwrap_or_clone(shared);
        let known = self.own.len();
        for (job, added) in done.into_iter().filter(|done| !done.1.is_empty()) {
            let mut ids: Vec<Const> = Vec::new();
            let renamed = |ids: &[Const], constant: Const| {
                constant.index().checked_sub(known).map_or(constant, |index| ids[index])
            };
            for (ty, mut kind) in added {
                if let ConstKind::Tuple(parts)
                | ConstKind::Construct(_, parts)
                | ConstKind::Closure(_, parts) = &mut kind
                {
                    parts.iter_mut().for_each(|part| *part = renamed(&ids, *part));
                }
                ids.push(self.intern(ty, kind));
            }
            rename(job, &|constant| renamed(&ids, constant));
        }
    }

    /// A scalar constant. `bits` must be zero above the width of `ty`.
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(ty, ConstKind::Bits(bits)).into()
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, ConstKind::Undefined).into()
    }

    pub fn ty(&self, constant: Const) -> Type {
        self.entry(constant).0
    }

    /// The type of a value inside `func`.
    pub fn type_of(&self, func: &Func, value: Value) -> Type {
        match value.var() {
            Some(var) => func.vars[var],
            None => self.ty(Const(value.index())),
        }
    }

    /// The bits of a scalar constant.
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        match self[value.constant()?] {
            ConstKind::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// Every constant, each after the constants inside it.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Const> + use<> {
        (0..self.shared.len() + self.own.len()).map(Const::new)
    }
}

impl std::ops::Index<Const> for Consts {
    type Output = ConstKind;

    fn index(&self, constant: Const) -> &ConstKind {
        &self.entry(constant).1
    }
}

/// The value of an `IntInf` that fits in 63 bits.
pub fn small_int_inf(value: &IBig) -> Option<i64> {
    i64::try_from(value).ok().filter(|&small| small << 1 >> 1 == small)
}
