//! Expands intrinsics in place. Those on numbers are in [`super::numbers`].

use super::Translator;
use super::data::Generated;
use super::emit::Dest;
use super::types::MlType;
use crate::typed::{Helper, Intrinsic, TyConDef};
use smallvec::smallvec;
use weft_cps::ir::*;

impl Intrinsic {
    /// Whether a tuple is one argument to it, rather than several.
    pub(super) fn takes_any_value(self) -> bool {
        use Intrinsic::*;
        matches!(self, Cast | IsObject | IsScalar | IsReal | Touch)
    }
}

impl Translator<'_> {
    /// Applies `intrinsic`, at type `ty`, to the fields of its argument.
    pub fn intrinsic(&mut self, which: Intrinsic, ty: MlType, args: &[Value], dest: Dest) -> Value {
        use Intrinsic::*;
        let (param, result) = self.types.arrow(ty);
        let first = self.spread_types(param).first().copied().unwrap_or(param);
        let lowered = self.lower(result);
        let value = match (which, args) {
            (Equal, &[a, b]) => return self.equal(first, a, b, dest),
            (NotEqual, &[a, b]) if let Dest::Branch(yes, no) = dest => {
                return self.equal(first, a, b, Dest::Branch(no, yes));
            }
            (NotEqual, &[a, b]) => {
                let same = self.equal(first, a, b, Dest::Here);
                Some(self.choose(same, Value::FALSE, Value::TRUE))
            }
            (Hash, &[value, state]) => return self.hash(first, value, state, dest),
            (ExnName, [_]) => return self.call_generated(Generated::ExnName, args, dest),
            (Fork, &[left, right, unstolen, joined]) => {
                let fork =
                    |this: &mut Self, dest| this.fork([left, right], [unstolen, joined], dest);
                return self.joined(dest, lowered, fork);
            }
            (Capture, [_]) => return self.call(Callee::Capture, args.into(), lowered, dest),
            (MayResume, []) => Some(self.analysis.resumes_twice.into()),
            (Resume, &[cont, thunk]) => {
                let awaited = self.lower(self.types.parts(first)[0]);
                let args = smallvec![cont, self.without_argument(thunk, awaited)];
                return self.call(Callee::Resume, args, lowered, dest);
            }
            _ if let Some((helper, swap)) = self.helper_for(which, first) => {
                let args = if swap { &[args[1], args[0]] } else { args };
                return self.call_helper(helper, args, dest);
            }
            _ => self
                .storage(which, first, result, args)
                .or_else(|| self.numeric(which, first, result, args)),
        };
        let value = value.unwrap_or_else(|| {
            self.unsupported(format!("`{}` is not defined at this type", which.name()), lowered)
        });
        self.deliver(value, dest)
    }

    /// The Basis function for an operator on `ty`, and whether it takes the arguments swapped.
    fn helper_for(&self, which: Intrinsic, ty: MlType) -> Option<(Helper, bool)> {
        use {Helper::*, Intrinsic::*};
        let (less, at_most) = match self.types.def(ty)? {
            TyConDef::IntInf => (IntInfLt, IntInfLe),
            TyConDef::Vector => match self.types.def(self.types.parts(ty)[0])? {
                TyConDef::Char(8) => (StringLt, StringLe),
                _ => (WideStringLt, WideStringLe),
            },
            _ => return None,
        };
        let helper = match which {
            Lt | Gt => less,
            Le | Ge => at_most,
            _ if less != IntInfLt => return None,
            Add | WrapAdd => IntInfAdd,
            Sub | WrapSub => IntInfSub,
            Mul | WrapMul => IntInfMul,
            Div => IntInfDiv,
            Mod => IntInfMod,
            Quot | UncheckedQuot => IntInfQuot,
            Rem | UncheckedRem => IntInfRem,
            Neg => IntInfNeg,
            Abs => IntInfAbs,
            _ => return None,
        };
        Some((helper, matches!(which, Gt | Ge)))
    }

    /// The intrinsics on cells, sequences, memory and values of any type.
    fn storage(
        &mut self,
        which: Intrinsic,
        first: MlType,
        result: MlType,
        args: &[Value],
    ) -> Option<Value> {
        use Intrinsic::*;
        let ty = self.lower(result);
        let is_sequence = matches!(self.types.def(first), Some(TyConDef::Array | TyConDef::Vector));
        let (prim, indices): (_, &[usize]) = match (which, args) {
            (Not, &[test]) => return Some(self.choose(test, Value::FALSE, Value::TRUE)),
            (Choose, &[test, yes, no]) => return Some(self.choose(test, yes, no)),
            (Undefined, []) => return Some(self.out.consts.undefined(ty)),
            (Cast, &[value]) if self.type_of(value) == ty => return Some(value),
            (IsScalar, &[value]) => {
                let ty = self.type_of(value);
                let is_number = matches!(self.out.types[ty], TypeKind::Int(_) | TypeKind::Real(_));
                return Some((is_number || ty == Type::BOOL || ty == Type::UNIT).into());
            }
            (IsReal, &[value]) => {
                return Some(
                    matches!(self.out.types[self.type_of(value)], TypeKind::Real(_)).into(),
                );
            }
            (IsObject, &[value]) => return Some(self.is_object(self.type_of(value)).into()),
            (Cast, &[value]) if !self.can_cast(self.type_of(value), ty) => {
                return Some(self.out.consts.undefined(ty));
            }
            (Peek, &[address]) => return Some(self.peek(address, result)),
            (Poke, &[address, value]) => return Some(self.poke(address, value)),
            (PeekArguments, &[values]) => return Some(self.peek_arguments(values, result)),
            (PokeResult, &[values, value]) => return Some(self.poke_result(values, value)),
            (InBounds, &[index, length]) => return Some(self.in_bounds(index, length)),
            (Length, &[seq]) => {
                let length = self.prim(Type::I64, Prim::SeqLength, &[seq]);
                return Some(match ty {
                    Type::INT_INF => self.prim(ty, Prim::ToSmall, &[length]),
                    _ => self.resize(length, ty, false),
                });
            }
            (Cast, [_]) => (Prim::Cast, &[]),
            (Touch, [_]) => (Prim::Touch, &[]),
            (Backtrace, [_, _]) => (Prim::Backtrace, &[]),
            (Cold, []) => (Prim::Cold, &[]),
            (Identical, [_, _]) => (Prim::Identical, &[]),
            (IsSmall, [_]) => (Prim::IsSmall, &[]),
            (FromSmall, [_]) => (Prim::FromSmall, &[]),
            (ToSmall, [_]) => (Prim::ToSmall, &[]),
            (Deref, [_]) => (Prim::RefGet(0), &[]),
            (Assign, [_, _]) => (Prim::RefSet(0), &[]),
            (RefCas, [_, _, _]) => (Prim::RefCompareSwap, &[]),
            (RefFetchAdd, [_, _]) => (Prim::RefFetchAdd, &[]),
            (Freeze, [_]) => (Prim::SeqFreeze, &[]),
            (Alloc, [_]) => (Prim::SeqNew, &[0]),
            (Sub, [_, _]) if is_sequence => (Prim::SeqGet(0), &[1]),
            (Update, [_, _, _]) => (Prim::SeqSet(0), &[1]),
            (ArrayCas, [_, _, _, _]) => (Prim::SeqCompareSwap, &[1]),
            (ArrayFetchAdd, [_, _, _]) => (Prim::SeqFetchAdd, &[1]),
            (GetBytes, [_, _]) => (Prim::BytesGet, &[1]),
            (SetBytes, [_, _, _]) => (Prim::BytesSet, &[1]),
            (Copy, [_, _, _, _, _]) => (Prim::SeqCopy, &[1, 3, 4]),
            _ => return None,
        };
        let mut args = Values::from_slice(args);
        indices.iter().for_each(|&at| args[at] = self.index(args[at]));
        Some(match which {
            Touch | Cold | Assign | Update | SetBytes | Copy => self.perform(prim, &args),
            _ => self.prim(ty, prim, &args),
        })
    }

    /// Whether every value of `ty` is one word that the runtime can look at, whatever the optimiser does.
    fn can_cast(&self, from: Type, to: Type) -> bool {
        let hides = |opaque, ty| {
            opaque == Type::OPAQUE
                && matches!(self.out.types[ty], TypeKind::Data(_) | TypeKind::Cont(_))
        };
        self.is_object(from) && self.is_object(to) || hides(from, to) || hides(to, from)
    }

    fn is_object(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.out.types[ty], Ref(_) | Seq { .. } | IntInf | Opaque)
    }

    /// An index or a length, which is in range, as an `I64`.
    fn index(&mut self, value: Value) -> Value {
        match self.type_of(value) {
            Type::INT_INF => self.prim(Type::I64, Prim::FromSmall, &[value]),
            _ => self.resize(value, Type::I64, true),
        }
    }

    /// Compares at the width of indices, so that the test is about the very values that are used.
    fn in_bounds(&mut self, index: Value, length: Value) -> Value {
        let below = |this: &mut Self| {
            let (index, length) = (this.index(index), this.index(length));
            this.compare(CompareOp::ULt, index, length)
        };
        if self.type_of(index) != Type::INT_INF {
            return below(self);
        }
        self.joined(Dest::Here, Type::BOOL, |this, dest| {
            let outside = this.outcome(false, dest);
            let is_small = this.prim(Type::BOOL, Prim::IsSmall, &[index]);
            this.leave_if(is_small, false, outside);
            let inside = below(this);
            this.deliver(inside, dest);
        })
    }

    fn fork(&mut self, branches: [Value; 2], [alone, both]: [Value; 2], dest: Dest) {
        let results = branches.map(|branch| match &self.out.types[self.type_of(branch)] {
            TypeKind::Func { results, .. } => results[0],
            _ => panic!("a branch of a fork is a function"),
        });
        let [left, right] = branches
            .map(|branch| Call { callee: Callee::Closure, args: smallvec![branch, Value::UNIT] });
        let (unstolen, joined) = (self.new_cont(&results[..1]), self.new_cont(&results));
        let exn = self.frame.handler;
        self.exit(Exit::Fork(Box::new(Fork { left, right, unstolen, joined, exn })));
        let result = self.enter(unstolen);
        self.call_closure(alone, result, dest);
        let pair = [self.enter(joined), self.func().conts[joined].params[1].into()];
        let pair = self.tuple(&pair);
        self.call_closure(both, pair, dest);
    }
}
