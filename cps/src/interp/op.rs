//! What statements and constants mean.

use super::value::Kind;
use super::{Host, Interpreter, Stop, Val, fault};
use crate::eval::{self, sign_extend, truncate};
use crate::ir::*;
use cranelift_entity::EntityRef;
use dashu_int::IBig;
use smallvec::SmallVec;

/// The most slots in one sequence: 4 GiB of them.
const MOST_SLOTS: u64 = 1 << 28;

/// The value of every constant, by index.
pub(super) fn constants(program: &Program) -> Vec<Val> {
    let Program { consts, types, .. } = program;
    let mut values: Vec<Val> = Vec::new();
    for constant in consts.all() {
        let all = |parts: &[Const]| parts.iter().map(|part| values[part.index()].clone()).collect();
        values.push(match &consts[constant] {
            ConstKind::Bits(bits) => Val::Bits(*bits),
            ConstKind::IntInf(number) => number.clone().into(),
            ConstKind::Bytes(bytes) => {
                let element = types.fields(consts.ty(constant)).first();
                let size = element.map_or(1, |&ty| width(&types[ty]) / 8);
                Val::vector(bytes.chunks(size.into()).map(little_endian).collect())
            }
            ConstKind::Tuple(parts) => Val::tuple(all(parts)),
            ConstKind::Construct(con, parts) => Val::construct(*con, all(parts)),
            ConstKind::Closure(func, parts) => Val::new(Kind::Closure(*func), all(parts)),
            ConstKind::Undefined => Val::Undefined,
        });
    }
    values
}

fn little_endian(bytes: &[u8]) -> Val {
    Val::Bits(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

fn width(ty: &TypeKind) -> u8 {
    match *ty {
        TypeKind::Int(width) | TypeKind::Real(width) => width,
        _ => 64,
    }
}

impl<'a, H: Host> Interpreter<'a, H> {
    /// A statement with no result gives an undefined one.
    pub(super) fn stmt(&mut self, stmt: &Stmt) -> Result<Val, Stop> {
        let mut args: SmallVec<[Val; 4]> = stmt.args.iter().map(|&arg| self.value(arg)).collect();
        Ok(match stmt.op {
            Op::Tuple => Val::tuple(args.into_vec()),
            Op::Select(index) => args[0].slot(index as usize)?,
            Op::Construct(con) => Val::construct(con, args.into_vec()),
            Op::Field(con, index) if args[0].con()? == con => args[0].slot(index as usize)?,
            Op::Fill(con, index) if args[0].con()? == con => {
                args[0].fill(index as usize, args[1].clone())?
            }
            Op::Field(..) | Op::Fill(..) => return fault("the value has another constructor"),
            Op::Closure(func) => Val::new(Kind::Closure(func), args.into_vec()),
            Op::GetGlobal(global) => self.globals[global].clone().unwrap_or(Val::Undefined),
            Op::SetGlobal(global) => match self.globals[global].replace(args.remove(0)) {
                Some(_) => return fault("a global is set twice"),
                None => Val::Undefined,
            },
            Op::Prim(prim) => self.prim(prim, stmt, &args)?,
        })
    }

    fn result_type(&self, stmt: &Stmt) -> Type {
        stmt.var.map_or(Type::UNIT, |var| self.func().vars[var])
    }

    fn last_arg_type(&self, stmt: &Stmt) -> &'a TypeKind {
        let arg = stmt.args.last();
        let var = arg.and_then(|arg| arg.var()).map(|var| self.func().vars[var]);
        let constant = arg.and_then(|arg| arg.constant()).map(|c| self.program.consts.ty(c));
        &self.program.types[var.or(constant).unwrap_or(Type::UNIT)]
    }

    fn prim(&mut self, prim: Prim, stmt: &Stmt, args: &[Val]) -> Result<Val, Stop> {
        let types = &self.program.types;
        let result = self.result_type(stmt);
        let result_size = u64::from(width(&types[result]) / 8);
        let last_size = usize::from(width(self.last_arg_type(stmt)) / 8);
        let last_bytes = || Ok(args[args.len() - 1].bits()?.to_le_bytes()[..last_size].to_vec());
        let element = || Ok(args[0].span(args[1].bits()?, 1)?.start);
        let written = |()| Val::Undefined;
        Ok(match prim {
            Prim::Unary(_) | Prim::Binary(_) | Prim::Compare(_) | Prim::Overflows(_) => {
                self.scalar(prim, stmt, args)?
            }
            Prim::Choose if matches!(args[0], Val::Undefined) => Val::Undefined,
            Prim::Choose => args[if args[0].bits()? == 1 { 1 } else { 2 }].clone(),
            Prim::Identical => args[0].is_identical(&args[1])?.into(),
            Prim::ConIndex => {
                let con = args[0].con()?;
                let index = types.cons_of(types.cons[con].ty).iter().take_while(|&&c| c != con);
                Val::Bits(index.count() as u64)
            }
            Prim::IsSmall => args[0].small()?.is_some().into(),
            Prim::FromSmall => args[0].small()?.map_or(Val::Undefined, Val::from),
            Prim::ToSmall => match args[0].bits()? {
                bits if sign_extend(bits, 63) == bits as i64 => IBig::from(bits as i64).into(),
                _ => Val::Undefined,
            },
            Prim::RefNew => Val::new(Kind::Ref, args.to_vec()),
            Prim::RefGet(field) => args[0].slot(field.into())?,
            Prim::RefSet(field) => written(args[0].write(field.into(), &args[1..])?),
            Prim::RefCompareSwap => compare_swap(&args[0], 0, &args[1..])?,
            Prim::RefFetchAdd => fetch_add(&args[0], 0, &args[1], &types[result])?,
            Prim::SeqNew => new_sequence(args[0].bits()?, types.fields(result).len() as u64)?,
            Prim::Scratch => new_sequence(weft_abi::SCRATCH_LENGTH as u64, 1)?,
            Prim::SeqLength if matches!(args[0], Val::Undefined) => Val::Undefined,
            Prim::SeqLength => Val::Bits(args[0].length()? as u64),
            Prim::SeqGet(field) => args[0].slot(element()? + usize::from(field))?,
            Prim::SeqSet(field) => {
                written(args[0].write(element()? + usize::from(field), &args[2..])?)
            }
            Prim::SeqCompareSwap => compare_swap(&args[0], element()?, &args[2..])?,
            Prim::SeqFetchAdd => fetch_add(&args[0], element()?, &args[2], &types[result])?,
            Prim::SeqCopy => {
                let count = args[4].bits()?;
                let from = args[2].span(args[3].bits()?, count)?;
                let values = args[2].object()?.slots.borrow()[from].to_vec();
                written(args[0].write(args[0].span(args[1].bits()?, count)?.start, &values)?)
            }
            Prim::SeqFreeze => {
                args[0].object()?.kind.set(Kind::Seq { length: args[0].length()?, mutable: false });
                args[0].clone()
            }
            Prim::BytesGet => little_endian(&args[0].bytes(args[1].bits()?, result_size)?),
            Prim::BytesSet => written(args[0].set_bytes(args[1].bits()?, &last_bytes()?)?),
            Prim::Peek => little_endian(self.host.memory(args[0].bits()?, result_size)?),
            Prim::Poke => {
                self.host
                    .memory(args[0].bits()?, last_size as u64)?
                    .copy_from_slice(&last_bytes()?);
                Val::Undefined
            }
            Prim::Aliased => false.into(),
            Prim::Address(_) => return fault("the interpreter cannot find a C symbol"),
            Prim::Import(import) => self.import(import, result, args)?,
            Prim::Unpolled | Prim::Cold | Prim::Raising(_) | Prim::Caught => Val::Undefined,
            Prim::Backtrace => Val::Bits(0),
            Prim::Touch | Prim::Cast => args[0].clone(),
        })
    }

    fn scalar(&self, prim: Prim, stmt: &Stmt, args: &[Val]) -> Result<Val, Stop> {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let result = self.result_type(stmt);
        let bits: Option<SmallVec<[u64; 2]>> = args.iter().map(|arg| arg.bits().ok()).collect();
        let (from, to) = (self.last_arg_type(stmt), &self.program.types[result]);
        match bits.and_then(|bits| eval::scalar(prim, from, to, &bits)) {
            Some(bits) if result == Type::BOOL => Ok((bits == 1).into()),
            Some(bits) => Ok(Val::Bits(bits)),
            // Of the scalar operations, only these can trap.
            None if matches!(prim, Prim::Binary(SDiv | SRem | UDiv | URem)) => {
                fault("this division is undefined")
            }
            None => Ok(Val::Undefined),
        }
    }

    fn import(&mut self, import: ImportId, result: Type, args: &[Val]) -> Result<Val, Stop> {
        let Some(symbol) = &self.program.imports[import].symbol else {
            return fault("the interpreter cannot call C through a pointer");
        };
        Ok(match (self.host.call(symbol, args)?, result) {
            (_, Type::UNIT) => Val::tuple(Vec::new()),
            (Some(Val::Bits(bits)), Type::BOOL) => (bits != 0).into(),
            (Some(Val::Bits(bits)), _) => {
                Val::Bits(truncate(bits, width(&self.program.types[result])))
            }
            (reply, _) => reply.unwrap_or(Val::Undefined),
        })
    }
}

fn new_sequence(length: u64, fields: u64) -> Result<Val, Stop> {
    match length.checked_mul(fields).filter(|&slots| slots <= MOST_SLOTS && length as i64 >= 0) {
        Some(slots) => {
            let kind = Kind::Seq { length: length as usize, mutable: true };
            Ok(Val::new(kind, vec![Val::Undefined; slots as usize]))
        }
        None => fault(format!("the interpreter cannot make a sequence of {}", length as i64)),
    }
}

/// `values` are the expected one and the new one.
fn compare_swap(object: &Val, slot: usize, values: &[Val]) -> Result<Val, Stop> {
    let old = object.slot(slot)?;
    if old.is_identical(&values[0])? {
        object.write(slot, &values[1..])?;
    }
    Ok(old)
}

fn fetch_add(object: &Val, slot: usize, amount: &Val, ty: &TypeKind) -> Result<Val, Stop> {
    let old = object.slot(slot)?;
    let sum = truncate(old.bits()?.wrapping_add(amount.bits()?), width(ty));
    object.write(slot, &[Val::Bits(sum)])?;
    Ok(old)
}
