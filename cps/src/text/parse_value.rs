//! Parses types and constants.

use super::lex::{Cursor, Kind, PARENS, Parsed, Token};
use super::parse::{Parser, closure_kind};
use super::words::TYPE_FORMERS;
use crate::eval::{sign_extend, truncate};
use crate::ir::*;
use dashu_int::IBig;

impl Parser<'_> {
    pub(super) fn ty(&mut self, cursor: &mut Cursor) -> Parsed<Type> {
        let former = cursor.peek().text;
        if TYPE_FORMERS.contains(&former) {
            cursor.advance();
        } else if former != "(" {
            return self.types.read(cursor);
        }
        let fields = self.type_list(cursor)?;
        let kind = match former {
            "fn" => {
                cursor.expect("->")?;
                TypeKind::Func { params: fields, results: self.type_list(cursor)? }
            }
            "ref" => TypeKind::Ref(fields),
            "array" | "vector" => TypeKind::Seq { fields, mutable: former == "array" },
            "cont" => TypeKind::Cont(fields),
            _ => TypeKind::Tuple(fields),
        };
        Ok(self.program.types.intern(kind))
    }

    pub(super) fn type_list(&mut self, cursor: &mut Cursor) -> Parsed<TypeList> {
        cursor.list(PARENS, |cursor| self.ty(cursor))
    }

    pub(super) fn constant(&mut self, cursor: &mut Cursor) -> Parsed<Const> {
        let token = cursor.peek();
        let (ty, kind) = match (token.kind, token.text) {
            (Kind::Number, text) => {
                cursor.advance();
                let is_real = !text.contains('x') && text.contains(['.', 'e', 'E']);
                let ty = self.suffix(cursor, if is_real { Type::F64 } else { Type::I64 })?;
                let misfit = || token.error("this is not a number of its type");
                (ty, number(text, &self.program.types[ty]).ok_or_else(misfit)?)
            }
            (Kind::String, _) => {
                let bytes = cursor.bytes()?;
                (self.suffix(cursor, Type::STRING)?, ConstKind::Bytes(bytes.into()))
            }
            (_, "undefined") => {
                cursor.advance();
                cursor.expect(":")?;
                (self.ty(cursor)?, ConstKind::Undefined)
            }
            (_, "(") => {
                let parts = self.constant_list(cursor)?;
                let fields = parts.iter().map(|&part| self.program.consts.ty(part)).collect();
                (self.program.types.intern(TypeKind::Tuple(fields)), ConstKind::Tuple(parts))
            }
            (_, "&") => {
                cursor.advance();
                let func = self.funcs.read(cursor)?;
                let captures = self.constant_list(cursor)?;
                let kind = closure_kind(&self.program.funcs[func], captures.len());
                (self.program.types.intern(kind), ConstKind::Closure(func, captures))
            }
            (Kind::Name, name) if self.cons.names.contains_key(name) => {
                let con = self.cons.read(cursor)?;
                (
                    self.program.types.cons[con].ty,
                    ConstKind::Construct(con, self.constant_list(cursor)?),
                )
            }
            _ => return self.consts.read(cursor),
        };
        Ok(self.program.consts.intern(ty, kind))
    }

    /// An empty list may be left out.
    fn constant_list(&mut self, cursor: &mut Cursor) -> Parsed<Box<[Const]>> {
        if cursor.peek().text != "(" {
            return Ok(Box::default());
        }
        cursor.list(PARENS, |cursor| self.constant(cursor)).map(Vec::into_boxed_slice)
    }

    fn suffix(&mut self, cursor: &mut Cursor, usual: Type) -> Parsed<Type> {
        if cursor.eat(":") { self.ty(cursor) } else { Ok(usual) }
    }
}

pub(super) fn case_bits(token: Token) -> Parsed<u64> {
    int_bits(token.text, 64).ok_or_else(|| token.error("this is not a 64-bit integer"))
}

fn number(text: &str, ty: &TypeKind) -> Option<ConstKind> {
    Some(ConstKind::Bits(match *ty {
        TypeKind::IntInf => return integer(text).map(ConstKind::IntInf),
        TypeKind::Int(width) => int_bits(text, width)?,
        TypeKind::Real(width) if text.starts_with("0x") => int_bits(text, width)?,
        TypeKind::Real(32) => text.parse::<f32>().ok()?.to_bits().into(),
        TypeKind::Real(_) => text.parse::<f64>().ok()?.to_bits(),
        _ => return None,
    }))
}

fn integer(text: &str) -> Option<IBig> {
    IBig::from_str_with_radix_prefix(text).ok().map(|(number, _radix)| number)
}

/// The number may be read as signed or as unsigned.
fn int_bits(text: &str, width: u8) -> Option<u64> {
    let number = i128::try_from(integer(text)?).ok()?;
    let bits = truncate(number as u64, width);
    (number == bits.into() || number == sign_extend(bits, width).into()).then_some(bits)
}
