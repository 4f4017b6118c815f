//! Type expressions.

use super::{Parse, Parser};
use crate::ast::{Ident, LongId, Ty, TyKind};
use crate::lex::TokenKind as T;
use crate::source::Span;
use crate::symbol::Symbol;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parse<Ty> {
        self.nested(|parser| {
            let start = parser.token.span;
            let domain = parser.tuple_ty()?;
            if !parser.eat(T::Arrow) {
                return Ok(domain);
            }
            let kind = TyKind::Arrow(Box::new(domain), Box::new(parser.ty()?));
            Ok(parser.finish_ty(start, kind))
        })
    }

    /// `: ty`, if it is there.
    pub(super) fn type_constraint(&mut self) -> Parse<Option<Box<Ty>>> {
        if self.eat(T::Colon) { Ok(Some(Box::new(self.ty()?))) } else { Ok(None) }
    }

    fn finish_ty(&self, start: Span, kind: TyKind) -> Ty {
        Ty { kind, span: self.span_from(start) }
    }

    fn tuple_ty(&mut self) -> Parse<Ty> {
        let start = self.token.span;
        let first = self.applied_ty()?;
        if !self.at_name(Symbol::STAR) {
            return Ok(first);
        }
        let mut components = vec![first];
        while self.at_name(Symbol::STAR) {
            self.bump();
            components.push(self.applied_ty()?);
        }
        Ok(self.finish_ty(start, TyKind::Tuple(components)))
    }

    fn at_tycon(&self) -> bool {
        self.at_long_id() && !self.at_name(Symbol::STAR)
    }

    pub(super) fn long_tycon(&mut self) -> Parse<LongId> {
        if self.at_name(Symbol::STAR) {
            return Err(self.expected("the name of a type"));
        }
        self.long_id("the name of a type")
    }

    pub(super) fn tycon(&mut self) -> Parse<Ident> {
        if self.at_name(Symbol::STAR) {
            return Err(self.expected("a name for the type"));
        }
        self.ident("a name for the type")
    }

    fn applied_ty(&mut self) -> Parse<Ty> {
        let start = self.token.span;
        let mut ty = self.atomic_ty()?;
        while self.at_tycon() {
            self.deepen()?;
            let kind = TyKind::Con(vec![ty], self.long_tycon()?);
            ty = self.finish_ty(start, kind);
        }
        Ok(ty)
    }

    fn atomic_ty(&mut self) -> Parse<Ty> {
        let start = self.token.span;
        let kind = match self.token.kind {
            T::TyVar => TyKind::Var(self.take_ident()),
            T::LeftBrace => {
                let fields = self.bracketed(T::RightBrace, |parser| {
                    let label = parser.label()?;
                    parser.expect(T::Colon)?;
                    Ok((label, parser.ty()?))
                })?;
                self.check_labels(&fields);
                TyKind::Record(fields)
            }
            T::LeftParen => {
                let mut arguments = self.bracketed(T::RightParen, Self::ty)?;
                match arguments.len() {
                    1 => return Ok(arguments.remove(0)),
                    2.. if self.at_tycon() => TyKind::Con(arguments, self.long_tycon()?),
                    count => return Err(self.tuple_as_type(self.span_from(start), count)),
                }
            }
            _ if self.at_tycon() => TyKind::Con(Vec::new(), self.long_tycon()?),
            _ => return Err(self.expected("a type")),
        };
        Ok(self.finish_ty(start, kind))
    }

    /// Nothing, `'a`, or `('a, 'b)`.
    pub(super) fn tyvars(&mut self) -> Parse<Vec<Ident>> {
        let tyvar = |parser: &mut Self| match parser.token.kind {
            T::TyVar => Ok(parser.take_ident()),
            _ => Err(parser.expected("a type variable")),
        };
        let tyvars = match (self.token.kind, self.peek(1).kind) {
            (T::TyVar, _) => vec![self.take_ident()],
            (T::LeftParen, T::TyVar) => self.bracketed(T::RightParen, tyvar)?,
            _ => Vec::new(),
        };
        self.check_distinct("type variable", tyvars.iter().copied());
        Ok(tyvars)
    }
}
